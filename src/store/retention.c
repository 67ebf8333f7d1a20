#include "store/retention.h"

#include "base/clock.h"
#include "routing/handoff/notice.h"
#include "store/board.h"
#include "store/db/query.h"

enum {
    BATCH = 100
};
/* Limits look back a day at most. */
#define USAGE_KEPT (DAY + HOUR)

/* One call of retention_prune. */
struct pruning {
    struct db *db;
    struct arena *arena;
    int64_t before, repeats_since;
    struct map touched; /* the threads that may now be finished */
    ARRAY(int64_t) threads;
};

/* A version goes once no event, handoff or notice is left that needs it. */
static void release_texts(struct pruning *job, const struct row *rows, size_t count)
{
    for (const struct row *row = rows; count && row < rows + count; row++) {
        const int64_t home = row_number(row, "home");
        if (row_text(row, "post"))
            db_change(job->db, "release_texts", VALUES(row_number(row, "thread_id"), row_text(row, "post")));
        if (home && map_add(job->arena, &job->touched, text_number(job->arena, home)))
            *ARRAY_ADD(job->arena, &job->threads) = home;
    }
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
static size_t prune_events(struct pruning *job)
{
    struct db *const db = job->db;
    struct arena *const arena = job->arena;
    const int64_t before = job->before;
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
    release_texts(job, rows.items, count);
    return count;
}

static size_t prune_effects(struct pruning *job)
{
    struct db *const db = job->db;
    struct arena *const arena = job->arena;
    const int64_t before = job->before;
    db_change(db, "expire_inbox_notices", VALUES(before, BATCH));
    const struct rows rows = db_query(db, arena, "effects_to_prune", VALUES(before, BATCH));
    ARRAY_EACH (row, &rows) {
        db_change(db, "delete_notice", VALUES(row_number(row, "id")));
        db_change(db, "prune_effect", VALUES(row_number(row, "id")));
    }
    release_texts(job, rows.items, rows.count);
    return rows.count;
}

/* Saves the row's handoff without its titles, by that statement. False if its record is damaged. */
static bool save_untitled(struct db *db, struct arena *arena, const char *statement, const struct row *row,
                          struct handoff *handoff)
{
    struct handoff apart;
    struct error ignored;
    if (!record_parse(arena, &handoff_shape, row_text(row, "data"), handoff, &ignored) ||
        !record_parse(arena, &handoff_findings_shape, text_or(row_text(row, "findings"), ""), &apart,
                      &ignored))
        return false;
    handoff->findings = apart.findings;
    /* That there is a block shows that the sender was read from one. */
    handoff->message.meta = handoff->message.meta ? json_new_object(arena) : NULL;
    handoff->terms.instructions = handoff->terms.bare_instructions;
    handoff->run.note = NULL;
    handoff->terms.failed_checks = (struct checks){0};
    handoff->message.title = handoff->message.title ? TEXT_PRUNED : NULL;
    ARRAY_EACH (finding, &handoff->findings)
        *finding = (struct finding){finding->fingerprint, TEXT_PRUNED, .severity = finding->severity};
    db_change(db, statement,
              VALUES(row_number(row, "serial"), record_print(arena, &handoff_shape, handoff),
                     record_print(arena, &handoff_findings_shape, handoff)));
    return true;
}

static void prune_handoff(const struct pruning *job, const struct row *row)
{
    SCOPED_ARENA(arena);
    struct handoff handoff;
    if (!row_number(row, "is_finished") || !save_untitled(job->db, arena, "prune_handoff", row, &handoff))
        db_change(job->db, "keep_handoff", VALUES(row_number(row, "serial"), job->db->now));
    else if (handoff.ended_at < job->repeats_since)
        ARRAY_EACH (finding, &handoff.findings)
            db_change(job->db, "delete_fingerprint",
                      VALUES(row_number(row, "repository_id"), finding->fingerprint, handoff.id));
}

static size_t prune_handoffs(struct pruning *job)
{
    struct db *const db = job->db;
    struct arena *const arena = job->arena;
    const int64_t before = job->before;
    const struct rows rows = db_query(db, arena, "handoffs_to_prune", VALUES(before, BATCH));
    ARRAY_EACH (row, &rows)
        prune_handoff(job, row);
    release_texts(job, rows.items, rows.count);
    return rows.count;
}

/* Of a thread that has nothing left to prune, only what keeps a replay or a backfill harmless stays. */
static void shrink_threads(const struct pruning *job)
{
    static const char *const statements[] = {"outdate_blocks", "keep_digests",   "shrink_rulings",
                                             "shrink_events",  "shrink_effects", "forget_title",
                                             "forget_texts"};
    for (int passes = 1; job->threads.count && db_prefetch(job->db, &passes);)
        ARRAY_EACH (key, &job->threads)
            db_number(job->db, "thread_is_finished", VALUES(*key));
    ARRAY_EACH (key, &job->threads)
        if (db_number(job->db, "thread_is_finished", VALUES(*key)))
            for (size_t i = 0; i < COUNT_OF(statements); i++)
                db_change(job->db, statements[i], VALUES(*key));
    db_end_prefetch(job->db);
}

bool retention_prune(struct db *db, int64_t retention, int64_t repeat_after)
{
    SCOPED_ARENA(arena);
    db_change(db, "prune_tallies", VALUES(db->now - DAY));
    board_prune(db);
    bool more = db_count_changes(db, "prune_usage", VALUES(db->now - USAGE_KEPT, BATCH)) >= BATCH;
    if (retention >= db->now)
        return more;
    struct pruning job = {db, arena, db->now - retention,
                          .repeats_since = db->now - MIN(repeat_after, db->now)};
    more |= prune_events(&job) == BATCH;
    more |= prune_effects(&job) == BATCH;
    more |= prune_handoffs(&job) == BATCH;
    shrink_threads(&job);
    return more;
}

void retention_forget(struct db *db, int64_t thread_key, int64_t event_id)
{
    static const char *const statements[] = {"forget_title",    "outdate_blocks", "forget_texts",
                                             "forget_refusals", "forget_effects", "forget_creation"};
    SCOPED_ARENA(arena);
    db_change(db, "forget_events", VALUES(thread_key, event_id));
    db_change(db, "drop_effects_with_text", VALUES(thread_key, db->now));
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        db_change(db, statements[i], VALUES(thread_key));
    db_outdate(db, value_of_number(thread_key));
    const struct rows handoffs = db_query(db, arena, "handoffs_to_forget", VALUES(thread_key));
    ARRAY_EACH (row, &handoffs)
        if (!save_untitled(db, arena, "forget_handoff", row, &(struct handoff){0}))
            db_change(db, "forget_handoff", VALUES(row_number(row, "serial"), "{}", "{}"));
    const struct row thread = db_first(db, arena, "data_of_thread", VALUES(thread_key));
    if (thread.found)
        prune_early_answers(db, arena, &thread, UNLIMITED);
}

bool retention_has_undecided(struct db *db, int64_t thread_key)
{
    return db_number(db, "count_undecided_of_thread", VALUES(thread_key)) != 0;
}
