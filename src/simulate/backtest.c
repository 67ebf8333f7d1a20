#include "simulate/backtest.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include "store/journal.h"

enum {
    MOST_WORKERS = 4,
    IDS_PER_CLAIM = 512,
    EVENTS_PER_READ = 64,
};

struct job {
    const struct backtest_request *request;
    const char *own_login;
    int64_t first_id, last_id;

    pthread_mutex_t lock; /* over the rest */
    int64_t next_id;      /* ranges are handed out from the newest down */
    struct arena *arena;
    struct backtest *result;
    bool failed;
    struct error *error;
};

struct range {
    int64_t from, to;
    size_t room; /* for changed threads in the list */
};

static bool claim(struct job *job, struct range *range)
{
    pthread_mutex_lock(&job->lock);
    const bool more = !job->failed && job->next_id >= job->first_id;
    if (more) {
        const size_t most = job->request->most_listed;
        *range = (struct range){MAX(job->next_id - IDS_PER_CLAIM + 1, job->first_id), job->next_id,
                                most - MIN(most, job->result->changed.count)};
        job->next_id = range->from - 1;
        if (job->request->progress)
            job->request->progress(100 * (job->last_id - range->to) / (job->last_id - job->first_id + 1));
    }
    pthread_mutex_unlock(&job->lock);
    return more;
}

static void fail(struct job *job, const struct error *error)
{
    pthread_mutex_lock(&job->lock);
    job->failed = true;
    *job->error = *error;
    pthread_mutex_unlock(&job->lock);
}

/* Each read is a transaction of its own, so that a running router's log is never held back. */
static bool read_rows(struct db *db, struct arena *arena, const char *name, struct values values,
                      struct rows *rows, struct error *error)
{
    db_begin(db);
    *rows = db_query(db, arena, name, values);
    return db_commit(db, error);
}

static void feed(const struct job *job, struct comparison *comparison, const struct row *row,
                 struct backtest_counts *counts)
{
    /* The simulation makes the router's own events for itself. Pruning may just have deleted one. */
    if (!row->found || text_equal(row_text(row, "source"), SOURCE_ROUTER))
        return;
    SCOPED_ARENA(arena);
    const int64_t time = row_number(row, "received_at");
    const bool counted = time >= job->request->since;
    const char *const data = row_text(row, "data");
    struct event event;
    struct error ignored;
    if (!data || text_equal(row_text(row, "outcome"), "parked") ||
        !event_parse(arena, data, &event, &ignored)) {
        *(data ? &counts->skipped : &counts->pruned) += counted;
        counts->partial_threads = 1;
        return;
    }
    *(counted ? &counts->events : &counts->earlier) += 1;
    comparison_feed(comparison, &event, time);
}

static void add_thread(struct job *job, struct range *range, const struct row *thread,
                       const struct backtest_counts *counts, const struct deeds *deeds)
{
    struct backtest *const result = job->result;
    struct changed_thread changed = {.last_event = row_number(thread, "id")};
    bool differs = false;
    pthread_mutex_lock(&job->lock);
    ARRAY_EACH (deed, deeds) {
        if ((*deed)->kind < DEED_STATE)
            deeds_add(job->arena, &result->totals, *deed);
        differs |= deed_differs(*deed);
        if (range->room && deed_differs(*deed))
            deeds_add(job->arena, &changed.deeds, *deed);
    }
    if (changed.deeds.count) {
        changed.name = text_copy(job->arena, row_text(thread, "thread"));
        deeds_sort(&changed.deeds);
        *ARRAY_ADD(job->arena, &result->changed) = changed;
        range->room--;
    }
    const bool replayed = counts->events || counts->earlier;
    result->counts.events += counts->events;
    result->counts.earlier += counts->earlier;
    result->counts.pruned += counts->pruned;
    result->counts.skipped += counts->skipped;
    result->counts.threads += replayed;
    result->counts.partial_threads += replayed && counts->partial_threads;
    result->counts.changed_threads += differs;
    pthread_mutex_unlock(&job->lock);
}

static bool replay_thread(struct job *job, struct db *db, struct range *range, const struct row *thread,
                          struct error *error)
{
    SCOPED_ARENA(arena);
    struct comparison *const comparison =
        comparison_new(arena, job->request->policies, job->own_login, job->request->since);
    struct backtest_counts counts = {0};
    struct rows ids;
    if (!read_rows(db, arena, "backtest_event_ids", VALUES(row_number(thread, "thread_id"), job->last_id),
                   &ids, error))
        return false;
    int64_t until = 0;
    for (size_t next = 0; next < ids.count;) {
        SCOPED_ARENA(page);
        struct rows rows = {0};
        db_begin(db);
        for (; next < ids.count && rows.count < EVENTS_PER_READ; next++)
            *ARRAY_ADD(page, &rows) =
                db_first(db, page, "backtest_event", VALUES(row_number(&ids.items[next], "id")));
        if (!db_commit(db, error))
            return false;
        ARRAY_EACH (row, &rows) {
            feed(job, comparison, row, &counts);
            until = MAX(until, row_number(row, "received_at"));
        }
    }
    add_thread(job, range, thread, &counts, comparison_finish(comparison, until));
    return true;
}

static bool replay_range(struct job *job, struct db *db, struct range *range, struct error *error)
{
    SCOPED_ARENA(arena);
    struct rows threads;
    if (!read_rows(db, arena, "backtest_threads", VALUES(range->from, range->to, job->last_id), &threads,
                   error))
        return false;
    ARRAY_EACH (thread, &threads)
        if (!replay_thread(job, db, range, thread, error))
            return false;
    return true;
}

static void *work(void *context)
{
    struct job *const job = context;
    struct error error;
    struct db *const db = db_open(job->request->store, DB_READER, &error);
    bool sound = db != NULL;
    for (struct range range; sound && claim(job, &range);)
        sound = replay_range(job, db, &range, &error);
    if (!sound)
        fail(job, &error);
    db_close(db);
    return NULL;
}

static bool survey(struct job *job)
{
    struct db *const db = db_open(job->request->store, DB_READER, job->error);
    if (!db)
        return false;
    db_begin(db);
    const struct row window = db_first(db, job->arena, "backtest_window", VALUES(job->request->since));
    const struct row router = db_first(db, job->arena, "about_store", NO_VALUES);
    const bool read = db_commit(db, job->error);
    job->own_login = row_text(&router, "own_login");
    job->next_id = job->last_id = row_number(&window, "last_id");
    job->first_id = row_number(&window, "first_id");
    if (!job->first_id)
        job->first_id = job->last_id + 1;
    db_close(db);
    return read;
}

static int newest_first(const void *left, const void *right)
{
    const struct changed_thread *const a = left, *const b = right;
    return (a->last_event < b->last_event) - (a->last_event > b->last_event);
}

bool backtest_run(struct arena *arena, const struct backtest_request *request, struct backtest *result,
                  struct error *error)
{
    *result = (struct backtest){0};
    struct job job = {.request = request,
                      .lock = PTHREAD_MUTEX_INITIALIZER,
                      .arena = arena,
                      .result = result,
                      .error = error};
    if (!survey(&job))
        return false;

    const long workers = MIN(sysconf(_SC_NPROCESSORS_ONLN), MOST_WORKERS);
    pthread_t others[MOST_WORKERS];
    long started = 0;
    while (started + 1 < workers && pthread_create(&others[started], NULL, work, &job) == 0)
        started++;
    work(&job);
    while (started > 0)
        pthread_join(others[--started], NULL);

    deeds_sort(&result->totals);
    if (result->changed.count)
        qsort(result->changed.items, result->changed.count, sizeof *result->changed.items, newest_first);
    result->changed.count = MIN(result->changed.count, request->most_listed);
    return !job.failed;
}
