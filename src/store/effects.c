#include "store/effects.h"

#include "base/clock.h"
#include "store/db/query.h"

const char *const effect_state_names[] = {"ready",  "waiting", "sending", "held", "paced",
                                          "parked", "done",    "dropped", NULL};

bool effect_state_is_final(enum effect_state state)
{
    return state == EFFECT_DONE || state == EFFECT_DROPPED;
}

bool effect_state_is_pending(enum effect_state state)
{
    return !effect_state_is_final(state) && state != EFFECT_PARKED;
}

static const char *print_labels(struct arena *arena, const struct effect *effect)
{
    struct buffer lines = {.arena = arena};
    ARRAY_EACH (label, &effect->remove)
        buffer_format(&lines, "-%s\n", *label);
    ARRAY_EACH (label, &effect->add)
        buffer_format(&lines, "%c%s\n", texts_has(&effect->if_known, *label) ? '?' : '+', *label);
    return lines.bytes;
}

/* A later change is appended to an unsent one, so the last line about a label counts. */
static void read_labels(struct arena *arena, const char *text, struct effect *effect)
{
    const struct texts lines = text ? texts_split(arena, text, "\n") : (struct texts){0};
    ARRAY_EACH (line, &lines) {
        struct texts *const wanted = **line == '-' ? &effect->remove : &effect->add;
        struct texts *const opposite = **line == '-' ? &effect->add : &effect->remove;
        const char *label = *line + (**line != '\0');
        if (texts_has(opposite, label))
            *opposite = texts_without(arena, opposite, &(struct texts){&label, 1, 0});
        if (**line == '?' && !texts_has(wanted, label))
            texts_include(arena, &effect->if_known, label);
        else if (**line == '+' && effect->if_known.count)
            effect->if_known = texts_without(arena, &effect->if_known, &(struct texts){&label, 1, 0});
        texts_include(arena, wanted, label);
    }
}

static struct stored_effect read_effect(struct arena *arena, const struct row *row)
{
    struct stored_effect stored = {
        .effect = {.kind = effect_kind_named(row_text(row, "kind")),
                   .key = row_text(row, "key"),
                   .agent = row_text(row, "agent"),
                   .offer = row_text(row, "offer"),
                   .priority = row_number(row, "priority"),
                   .text = row_text(row, "text"),
                   .quoted_thread = row_number(row, "quoted_thread_id"),
                   .quoted_post = row_text(row, "quoted_post"),
                   .handoff = row_text(row, "handoff"),
                   .named_as = row_text(row, "named_as"),
                   .not_before = row_number(row, "not_before")},
        .id = row_number(row, "id"),
        .thread_key = row_number(row, "thread_id"),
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
        .first_tried_at = row_number(row, "first_tried_at"),
        .ended_at = row_number(row, "ended_at"),
        .comment_id = row_number(row, "comment_id"),
        .comment_node_id = row_text(row, "comment_node_id"),
    };
    read_labels(arena, row_text(row, "labels"), &stored.effect);
    return stored;
}

static struct stored_effects read_all(struct db *db, struct arena *arena, const char *statement,
                                      struct values values)
{
    const struct rows rows = db_query(db, arena, statement, values);
    struct stored_effects effects = {0};
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &effects) = read_effect(arena, row);
    return effects;
}

static struct stored_effect read_one(struct db *db, struct arena *arena, const char *statement,
                                     struct values values)
{
    const struct stored_effects effects = read_all(db, arena, statement, values);
    return effects.count ? effects.items[0] : (struct stored_effect){0};
}

struct stored_effect effects_by_id(struct db *db, struct arena *arena, int64_t id)
{
    return read_one(db, arena, "effect_by_id", VALUES(id));
}

struct stored_effect effects_by_key(struct db *db, struct arena *arena, int64_t thread_key,
                                    enum effect_kind kind, const char *key)
{
    const char *const name = effect_types[kind].name;
    return read_one(db, arena, "effect_by_key", VALUES(thread_key, name, text_or(key, name)));
}

struct stored_effect effects_of_comment(struct db *db, struct arena *arena, int64_t thread_key,
                                        int64_t comment_id)
{
    return read_one(db, arena, "effect_of_comment", VALUES(thread_key, comment_id));
}

struct stored_effects effects_of_events(struct db *db, struct arena *arena, int64_t thread_key, int64_t first,
                                        int64_t last)
{
    return read_all(db, arena, "effects_of_events", VALUES(thread_key, first, last));
}

int64_t effects_find_recent(struct db *db, int64_t thread_key, enum effect_kind kind, const char *key_prefix,
                            int64_t since, bool dropped_too)
{
    return db_number(
        db, "same_write",
        VALUES(thread_key, effect_types[kind].name, key_prefix, since, dropped_too, CAUSE_LOCKED));
}

int64_t effects_told_at(struct db *db, int64_t thread_key, const char *key)
{
    SCOPED_ARENA(arena);
    const struct row row = db_first(db, arena, "when_told", VALUES(thread_key, key, db->now));
    return row.found ? row_number(&row, "told_at") : -1;
}

const char *effects_why_undelivered(struct db *db, struct arena *arena, int64_t thread_key, const char *key)
{
    const struct rows ways = db_query(db, arena, "ways_of_notice", VALUES(thread_key, key));
    const char *why = NULL;
    ARRAY_EACH (way, &ways) {
        if (row_number(way, "has_arrived"))
            return NULL;
        why = text_or(
            why, effect_failure(arena, effect_kind_named(row_text(way, "kind")), row_text(way, "cause")));
    }
    return why;
}

void effects_drop_unsent(struct db *db, int64_t thread_key, enum effect_kind kind, int64_t least_priority,
                         const char *cause)
{
    db_change(db, "drop_unsent", VALUES(thread_key, effect_types[kind].name, least_priority, cause, db->now));
}

void effects_add(struct db *db, const struct stored_effect *added)
{
    SCOPED_ARENA(arena);
    const struct effect *const effect = &added->effect;
    db_change(db, "add_effect",
              VALUES(added->thread_key, effect_types[effect->kind].name, effect->key, added->lane,
                     effect_types[effect->kind].folds, effect->priority, added->uncertain, db->now,
                     added->event_id, effect->agent, effect->offer, effect->not_before,
                     print_labels(arena, effect), effect->text, effect->quoted_thread, effect->quoted_post,
                     effect_types[effect->kind].is_notice, effect->handoff, effect->named_as));
    db_outdate(db, value_of_number(added->thread_key));
}

void effects_await_checks(struct db *db, const struct hint *hint, const char *lane, int64_t due_at,
                          int64_t *count)
{
    db_change_counted(db, "await_checks", VALUES(hint->repository_id, hint->commit, lane, due_at, db->now),
                      count);
}

struct hints effects_watched_heads(struct db *db, struct arena *arena, int64_t repository_id)
{
    const struct rows rows = db_query(db, arena, "watched_heads", VALUES(repository_id));
    struct hints heads = {0};
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &heads) = (struct hint){row_text(row, "repository"), row_text(row, "head_commit"),
                                                  row_number(row, "repository_id")};
    return heads;
}

void effects_rewrite(struct db *db, int64_t thread_key, const char *key, const char *text)
{
    db_change(db, "rewrite_comment", VALUES(thread_key, key, text));
    db_outdate(db, value_of_number(thread_key));
}

struct texts effects_addressees(struct db *db, struct arena *arena)
{
    return db_texts(db, arena, "agents_with_notices", NO_VALUES);
}

void effects_readdress(struct db *db, const char *from, const char *to)
{
    db_change(db, "readdress_notices", VALUES(from, to));
}

void effects_save_state(struct db *db, const struct stored_effect *stored)
{
    db_change(db, "set_effect_state",
              VALUES(stored->id, effect_state_names[stored->state],
                     stored->state == EFFECT_WAITING ? stored->due_at : 0, stored->cause, stored->uncertain,
                     stored->first_failed_at, effect_state_is_final(stored->state) ? db->now : 0,
                     stored->attempts));
    db_outdate(db, value_of_text(stored->lane));
    db_outdate(db, value_of_number(stored->thread_key));
}

void effects_set_comment(struct db *db, const struct stored_effect *stored, int64_t id, const char *node_id)
{
    db_change(db, "set_comment", VALUES(stored->id, id, node_id));
    db_outdate(db, value_of_text(stored->effect.key));
}

void effects_set_event(struct db *db, int64_t id, int64_t event_id)
{
    db_change(db, "set_event_of_effect", VALUES(id, event_id));
}

void effects_withdraw_offers(struct db *db, int64_t thread_key, const char *handoff_id)
{
    db_change(db, "withdraw_offers", VALUES(thread_key, handoff_id, db->now));
}

void effects_release_triggers(struct db *db, int64_t thread_key)
{
    db_change(db, "release_triggers", VALUES(thread_key));
}

void effects_drop(struct db *db, int64_t thread_key, bool only_changes, const char *cause)
{
    db_change(db, "drop_effects", VALUES(thread_key, only_changes, cause, db->now));
    db_outdate(db, value_of_number(thread_key));
}

static struct stored_effects read_candidates(struct db *db, struct arena *arena, const char *statement,
                                             struct values values)
{
    const struct rows rows = db_query(db, arena, statement, values);
    struct stored_effects candidates = {0};
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &candidates) =
            (struct stored_effect){.effect.kind = effect_kind_named(row_text(row, "kind")),
                                   .id = row_number(row, "id"),
                                   .thread_key = row_number(row, "thread_id"),
                                   .owner = row_number(row, "owner")};
    return candidates;
}

struct stored_effects effects_sending(struct db *db, struct arena *arena, const char *lane)
{
    return read_candidates(db, arena, "sending_effects", VALUES(lane));
}

struct stored_effects effects_ready(struct db *db, struct arena *arena, const char *lane, int64_t limit)
{
    return read_candidates(db, arena, "ready_effects", VALUES(lane, limit));
}

static int by_id(const void *a, const void *b)
{
    return COMPARE(((const struct stored_effect *)a)->id, ((const struct stored_effect *)b)->id);
}

struct stored_effects effects_ready_in_thread(struct db *db, struct arena *arena, int64_t thread_key)
{
    const struct stored_effects effects = read_all(db, arena, "ready_of_thread", VALUES(thread_key));
    ARRAY_SORT(&effects, by_id);
    return effects;
}

int64_t effects_next_uncertain(struct db *db, const char *lane, int64_t among)
{
    return db_number(db, "next_unsettled", VALUES(lane, db->now, among));
}

int64_t effects_first_due(struct db *db, const char *lane, enum effect_state state)
{
    SCOPED_ARENA(arena);
    const struct row row = db_first(db, arena, "first_due", VALUES(lane, effect_state_names[state]));
    return row.found ? row_number(&row, "due_at") : UNLIMITED;
}

void effects_promote(struct db *db, const char *lane, enum effect_state state, int64_t most)
{
    db_change(db, "promote_effects", VALUES(lane, effect_state_names[state], db->now, most));
    db_outdate(db, value_of_text(lane));
}

void effects_claim(struct db *db, int64_t id, int64_t replica)
{
    db_change(db, "claim_effect", VALUES(id, replica, db->now));
}

void effects_disown(struct db *db, int64_t id)
{
    db_change(db, "disown_effect", VALUES(id));
    db_change(db, "wake_lanes", VALUES(db->now));
}

void effects_finish(struct db *db, const struct stored_effect *stored, int64_t comment_id,
                    const char *node_id, int64_t *finished)
{
    db_change_counted(db, "finish_effect", VALUES(stored->id, stored->owner, db->now, comment_id, node_id),
                      finished);
}

struct stored_effect effects_inbox_notice(struct db *db, struct arena *arena, const char *agent,
                                          const char *key)
{
    return read_one(db, arena, "inbox_notice", VALUES(agent, key));
}

struct stored_effects effects_end_leases(struct db *db, struct arena *arena, const char *lane,
                                         int64_t attempts)
{
    const struct stored_effects spent =
        read_candidates(db, arena, "spent_leases", VALUES(lane, db->now, attempts));
    db_change(db, "end_leases", VALUES(lane, db->now, attempts));
    return spent;
}

struct stored_effect effects_lease_next(struct db *db, struct arena *arena, const char *lane, int64_t until)
{
    const struct stored_effect next = read_one(db, arena, "next_notice", VALUES(lane));
    if (next.id)
        db_change(db, "lease_notice", VALUES(next.id, db->now, until));
    return next;
}
