#include "store/effects.h"

const char *const effect_state_names[] = {"ready",  "waiting", "sending", "held", "paced",
                                          "parked", "done",    "dropped", NULL};

static const char *print_labels(struct arena *arena, const struct effect *effect)
{
    struct buffer lines = {.arena = arena};
    ARRAY_EACH (label, &effect->remove)
        buffer_format(&lines, "-%s\n", *label);
    ARRAY_EACH (label, &effect->add)
        buffer_format(&lines, "+%s\n", *label);
    return lines.bytes;
}

static void read_labels(struct arena *arena, const char *text, struct effect *effect)
{
    const struct texts lines = text ? texts_split(arena, text, "\n") : (struct texts){0};
    ARRAY_EACH (line, &lines)
        if (**line)
            texts_add(arena, **line == '+' ? &effect->add : &effect->remove, *line + 1);
}

struct stored_effect effects_read(struct arena *arena, const struct row *row)
{
    if (!row->found)
        return (struct stored_effect){0};
    struct stored_effect stored = {
        .effect = {.kind = effect_kind_named(row_text(row, "kind")),
                   .key = row_text(row, "key"),
                   .agent = row_text(row, "agent"),
                   .offer = row_text(row, "offer"),
                   .priority = row_number(row, "priority"),
                   .text = row_text(row, "text"),
                   .not_before = row_number(row, "not_before")},
        .id = row_number(row, "id"),
        .thread_id = row_number(row, "thread_id"),
        .event_id = row_number(row, "event_id"),
        .lane = row_text(row, "lane"),
        .state = (enum effect_state)names_find(effect_state_names, row_text(row, "state")),
        .cause = row_text(row, "cause"),
        .owner = row_number(row, "owner"),
        .superseded = row_number(row, "superseded"),
        .uncertain = row_number(row, "uncertain"),
        .attempts = row_number(row, "attempts"),
        .created_at = row_number(row, "created_at"),
        .due_at = row_number(row, "due_at"),
        .first_failed_at = row_number(row, "first_failed_at"),
        .comment_id = row_number(row, "comment_id"),
        .comment_node_id = row_text(row, "comment_node_id"),
    };
    read_labels(arena, row_text(row, "labels"), &stored.effect);
    return stored;
}

struct stored_effect effects_by_id(struct db *db, struct arena *arena, int64_t id)
{
    const struct row row = db_first(db, arena, "effect_by_id", VALUES(id));
    return effects_read(arena, &row);
}

struct stored_effect effects_by_key(struct db *db, struct arena *arena, int64_t thread_id,
                                    enum effect_kind kind, const char *key)
{
    const struct row row =
        db_first(db, arena, "effect_by_key", VALUES(thread_id, effect_types[kind].name, key));
    return effects_read(arena, &row);
}

void effects_add(struct db *db, const struct stored_effect *added, int64_t now)
{
    SCOPED_ARENA(arena);
    struct effect effect = added->effect;
    const bool is_new = db_change(db, "add_effect",
                                  VALUES(added->thread_id, effect_types[effect.kind].name, effect.key,
                                         added->lane, effect_state_names[added->state], effect.priority,
                                         added->uncertain, now, added->event_id, effect.agent, effect.offer,
                                         effect.not_before, print_labels(arena, &effect), effect.text));
    if (is_new || !effect_types[effect.kind].folds)
        return;
    const struct stored_effect earlier = effects_by_key(db, arena, added->thread_id, effect.kind, effect.key);
    if (earlier.state != EFFECT_DONE)
        effect_fold(arena, &effect, &earlier.effect);
    db_change(db, "replace_effect",
              VALUES(earlier.id, effect.priority, added->event_id, print_labels(arena, &effect), effect.text,
                     now, added->lane));
}

void effects_save_state(struct db *db, const struct stored_effect *stored, int64_t now)
{
    db_change(db, "set_effect_state",
              VALUES(stored->id, effect_state_names[stored->state],
                     stored->state == EFFECT_WAITING ? stored->due_at : 0, stored->cause, stored->uncertain,
                     stored->first_failed_at, stored->state >= EFFECT_DONE ? now : 0, stored->attempts));
}
