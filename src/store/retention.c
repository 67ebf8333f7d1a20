#include "store/retention.h"

#include "base/clock.h"
#include "routing/handoff/notice.h"
#include "store/db/query.h"

enum {
    BATCH = 100
};
/* Limits look back an hour. */
#define USAGE_KEPT (2 * HOUR)

/* A version goes once no event, handoff or notice is left that needs it. */
static void release_texts(struct db *db, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; count && row < rows + count; row++)
        if (row_text(row, "post"))
            db_change(db, "release_texts", VALUES(row_number(row, "thread_id"), row_text(row, "post")));
}

static void prune_early_answers(struct db *db, struct arena *arena, const struct row *row, int64_t before)
{
    struct thread thread;
    if (!record_parse(arena, &thread_shape, row_text(row, "data"), &thread, &(struct error){0}))
        return;
    size_t kept = 0;
    ARRAY_EACH (answer, &thread.early_answers)
        if (answer->message.moment.at >= before)
            thread.early_answers.items[kept++] = *answer;
    if (kept == thread.early_answers.count)
        return;
    thread.early_answers.count = kept;
    db_change(db, "set_thread_data",
              VALUES(row_number(row, "id"), record_print(arena, &thread_shape, &thread)));
}

/* Each of these gives the size of its batch. */
static size_t prune_events(struct db *db, struct arena *arena, int64_t before)
{
    const int64_t after = db_number(db, "pruned_through", NO_VALUES);
    const struct rows rows = db_query(db, arena, "events_to_prune", VALUES(after, BATCH));
    size_t count = 0;
    while (count < rows.count && row_number(&rows.items[count], "decided_at") &&
           row_number(&rows.items[count], "received_at") < before)
        count++;
    if (!count)
        return 0;
    const int64_t through = row_number(&rows.items[count - 1], "id");
    const struct rows threads = db_query(db, arena, "threads_with_early_answers", VALUES(after, through));
    /* Answers are dated by GitHub's clock, which may be ahead of ours. */
    const int64_t skew = MIN(HOUR, (db->now - before) / 2);
    ARRAY_EACH (thread, &threads)
        prune_early_answers(db, arena, thread, before + skew);
    db_change(db, "delete_own_events", VALUES(after, through));
    db_change(db, "delete_orphaned_rulings", VALUES(after, through));
    db_change(db, "prune_events", VALUES(after, through));
    db_change(db, "prune_facts", VALUES(after, through));
    db_change(db, "set_pruned_through", VALUES(through));
    release_texts(db, rows.items, count);
    return count;
}

static size_t prune_effects(struct db *db, struct arena *arena, int64_t before)
{
    db_change(db, "expire_inbox_notices", VALUES(before, BATCH));
    const struct rows rows = db_query(db, arena, "effects_to_prune", VALUES(before, BATCH));
    ARRAY_EACH (row, &rows) {
        db_change(db, "delete_notice", VALUES(row_number(row, "id")));
        db_change(db, "prune_effect", VALUES(row_number(row, "id")));
    }
    release_texts(db, rows.items, rows.count);
    return rows.count;
}

static void prune_handoff(struct db *db, struct arena *arena, const struct row *row)
{
    struct handoff handoff, apart;
    struct error ignored;
    if (!row_number(row, "is_finished") ||
        !record_parse(arena, &handoff_shape, row_text(row, "data"), &handoff, &ignored) ||
        !record_parse(arena, &handoff_findings_shape, text_or(row_text(row, "findings"), ""), &apart,
                      &ignored)) {
        db_change(db, "keep_handoff", VALUES(row_number(row, "serial"), db->now));
        return;
    }
    handoff.message.meta = NULL;
    ARRAY_EACH (finding, &apart.findings)
        finding->title = TEXT_PRUNED;
    db_change(db, "prune_handoff",
              VALUES(row_number(row, "serial"), record_print(arena, &handoff_shape, &handoff),
                     record_print(arena, &handoff_findings_shape, &apart)));
}

static size_t prune_handoffs(struct db *db, struct arena *arena, int64_t before)
{
    const struct rows rows = db_query(db, arena, "handoffs_to_prune", VALUES(before, BATCH));
    ARRAY_EACH (row, &rows) {
        SCOPED_ARENA(scratch);
        prune_handoff(db, scratch, row);
    }
    release_texts(db, rows.items, rows.count);
    return rows.count;
}

bool retention_prune(struct db *db, int64_t retention)
{
    SCOPED_ARENA(arena);
    db_change(db, "prune_tallies", VALUES(db->now - DAY));
    bool more = db_count_changes(db, "prune_usage", VALUES(db->now - USAGE_KEPT, BATCH)) >= BATCH;
    if (retention < db->now) {
        more |= prune_events(db, arena, db->now - retention) == BATCH;
        more |= prune_effects(db, arena, db->now - retention) == BATCH;
        more |= prune_handoffs(db, arena, db->now - retention) == BATCH;
    }
    return more;
}
