#include "store/echoes.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/json.h"
#include "store/db/query.h"

static const char *subject_of(struct arena *arena, const struct echo *echo)
{
    if (echo->comment_id)
        return text_format(arena, "comment:%" PRId64, echo->comment_id);
    if (!echo->label)
        return "";
    return text_format(arena, "\"label\":%s",
                       json_print(arena, json_own(arena, json_object_new_string(echo->label))));
}

void echoes_add(struct db *db, const struct echo *echo)
{
    SCOPED_ARENA(arena);
    db_change(db, "add_echo",
              VALUES(echo->thread_key, echo->kind.action, subject_of(arena, echo), echo->at,
                     echo->kind.repository_id, echo->kind.event, echo->at - MINUTE));
}

void echoes_note_stored(struct db *db)
{
    db_change(db, "note_stored_echoes", NO_VALUES);
}

void echoes_note_fetched(struct db *db, const struct event *event)
{
    SCOPED_ARENA(arena);
    const char *const subject = subject_of(arena, &(struct echo){.label = event->label});
    db_change(db, "note_fetched_echo",
              VALUES(event->number, event->repository_id, event->type->name, subject));
}

struct wanted_groups echoes_candidates(struct db *db, struct arena *arena, int64_t since)
{
    const struct rows rows = db_query(db, arena, "possible_echoes", VALUES(since));
    struct wanted_groups groups = {0};
    struct wanted_group *group = NULL;
    ARRAY_EACH (row, &rows) {
        const struct delivery_kind kind = {row_number(row, "repository_id"), row_text(row, "event"),
                                           row_text(row, "action")};
        if (!group || kind.repository_id != group->kind.repository_id ||
            !text_equal(kind.event, group->kind.event) || !text_equal(kind.action, group->kind.action)) {
            group = ARRAY_ADD(arena, &groups);
            group->kind = kind;
        }
        *ARRAY_ADD(arena, &group->delivered_at) = row_number(row, "delivered_at");
    }
    return groups;
}

struct moments echoes_due(struct db *db, struct arena *arena, const struct delivery_kind *kind, int64_t from,
                          int64_t to)
{
    const struct rows rows =
        db_query(db, arena, "due_echoes", VALUES(kind->repository_id, kind->event, kind->action, from, to));
    struct moments moments = {0};
    ARRAY_EACH (row, &rows)
        *ARRAY_ADD(arena, &moments) = row_number(row, "at");
    return moments;
}

void echoes_settle(struct db *db, const struct delivery_kind *kind, int64_t from, int64_t to)
{
    db_change(db, "settle_echoes", VALUES(kind->repository_id, kind->event, kind->action, from, to, db->now));
    db_change(db, "pass_over_echoes", VALUES(kind->repository_id, kind->event, kind->action, db->now));
}

void echoes_want_doubted(struct db *db, int64_t since)
{
    db_change(db, "want_doubted_echoes", VALUES(since));
    db_change(db, "forget_echoes", VALUES(since));
}
