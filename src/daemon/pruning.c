#include "daemon/pruning.h"

#include "base/clock.h"
#include "daemon/hours.h"
#include "routing/thread.h"

enum {
    BATCH = 100,
    PAUSE = 20, /* milliseconds between batches, in which the writer is free for deliveries */
};
#define LOOK_EVERY MINUTE
/* Limits look back an hour. */
#define USAGE_KEPT (2 * HOUR)
#define PRUNED "(text pruned)"

static void prune_early_answers(struct round *round, const struct row *row, int64_t before)
{
    SCOPED_ARENA(arena);
    struct thread thread = {0};
    struct error ignored;
    if (!record_parse(arena, &thread_shape, row_text(row, "data"), &thread, &ignored))
        return;
    size_t kept = 0;
    ARRAY_EACH (answer, &thread.early_answers)
        if (answer->message.moment.at >= before)
            thread.early_answers.items[kept++] = *answer;
    if (kept == thread.early_answers.count)
        return;
    thread.early_answers.count = kept;
    db_change(round->db, "set_thread_data",
              VALUES(row_number(row, "id"), record_print(arena, &thread_shape, &thread)));
}

/* Each of these gives the size of its batch. */
static int64_t prune_events(struct round *round, int64_t before)
{
    struct db *const db = round->db;
    const int64_t after = db_number(db, "pruned_through", NO_VALUES);
    const struct rows rows = db_query(db, round->arena, "events_to_prune", VALUES(after, BATCH));
    size_t count = 0;
    while (count < rows.count && row_number(&rows.items[count], "decided_at") &&
           row_number(&rows.items[count], "received_at") < before)
        count++;
    if (!count)
        return 0;
    const int64_t through = row_number(&rows.items[count - 1], "id");
    const struct rows threads =
        db_query(db, round->arena, "threads_with_early_answers", VALUES(after, through));
    /* Answers are dated by GitHub's clock, which may be ahead of ours. */
    const int64_t skew = MIN(HOUR, round->config->store.retention / 2);
    ARRAY_EACH (thread, &threads)
        prune_early_answers(round, thread, before + skew);
    db_change(db, "delete_own_events", VALUES(after, through));
    db_change(db, "delete_orphaned_rulings", VALUES(after, through));
    db_change(db, "prune_events", VALUES(after, through));
    db_change(db, "set_pruned_through", VALUES(through));
    return (int64_t)count;
}

static int64_t prune_effects(struct round *round, int64_t before)
{
    db_change(round->db, "expire_inbox_notices", VALUES(before, BATCH));
    const struct rows rows = db_query(round->db, round->arena, "effects_to_prune", VALUES(before, BATCH));
    ARRAY_EACH (row, &rows)
        if (!db_change(round->db, "delete_notice", VALUES(row_number(row, "id"))))
            db_change(round->db, "prune_effect", VALUES(row_number(row, "id")));
    return (int64_t)rows.count;
}

/* An escalation is a person's unfinished work until its thread is closed or gone. */
static bool is_finished(struct arena *arena, const struct row *row)
{
    const int state = names_find(handoff_state_names, row_text(row, "state"));
    if (state != HANDOFF_ESCALATED)
        return state == HANDOFF_RESOLVED || state == HANDOFF_CANCELLED;
    struct thread thread = {0};
    struct error ignored;
    return record_parse(arena, &thread_shape, text_or(row_text(row, "thread_data"), ""), &thread, &ignored) &&
           (thread.gone || thread_is_closed(&thread));
}

static void prune_handoff(struct round *round, const struct row *row)
{
    SCOPED_ARENA(arena);
    struct handoff handoff = {0};
    struct error ignored;
    if (!is_finished(arena, row) ||
        !record_parse(arena, &handoff_shape, row_text(row, "data"), &handoff, &ignored)) {
        db_change(round->db, "keep_handoff", VALUES(row_number(row, "serial"), round->now));
        return;
    }
    handoff.message.body = PRUNED;
    handoff.message.meta = NULL;
    ARRAY_EACH (finding, &handoff.findings)
        finding->title = PRUNED;
    db_change(round->db, "prune_handoff",
              VALUES(row_number(row, "serial"), record_print(arena, &handoff_shape, &handoff)));
}

static int64_t prune_handoffs(struct round *round, int64_t before)
{
    const struct rows rows = db_query(round->db, round->arena, "handoffs_to_prune", VALUES(before, BATCH));
    ARRAY_EACH (row, &rows)
        prune_handoff(round, row);
    return (int64_t)rows.count;
}

void pruning_work(struct round *round, int64_t *due_at)
{
    const int64_t retention = round->config->store.retention;
    const int64_t interval = MIN(LOOK_EVERY, MAX(retention, SECOND / 4));
    /* A time further off than that comes from a clock that was set back, or from another configuration. */
    if (*due_at <= round->now || *due_at > round->now + interval) {
        bool more = db_change(round->db, "prune_usage", VALUES(round->now - USAGE_KEPT, BATCH)) >= BATCH;
        hours_prune(round);
        if (retention < round->now) {
            more |= prune_events(round, round->now - retention) == BATCH;
            more |= prune_effects(round, round->now - retention) == BATCH;
            more |= prune_handoffs(round, round->now - retention) == BATCH;
        }
        *due_at = round->now + (more && db_health(round->db) == DB_SOUND ? PAUSE : interval);
    }
    round_again_at(round, *due_at);
}

void pruning_revisit_event(struct round *round, int64_t id)
{
    db_change(round->db, "lower_pruned_through", VALUES(id - 1));
}
