#include "simulate/backlog.h"

#include <string.h>

#include "base/clock.h"
#include "routing/rules/idle.h"
#include "store/idle.h"

enum {
    THREADS_PER_READ = 500
};

static void add_thread(struct arena *arena, struct db *db, const struct policy *policy, int64_t now,
                       int64_t key, struct backlog *backlog)
{
    SCOPED_ARENA(scratch);
    struct stored_thread stored;
    const struct thread *const thread = &stored.thread;
    if (!threads_load(db, scratch, (struct thread_request){.key = key}, &stored, &(struct error){0}))
        return;
    if (!thread_idle_since(thread)) {
        backlog->undated += idle_due_at(scratch, policy, thread) <= now;
        return;
    }
    const struct due_rules rules = idle_threads_due_rules(db, arena, policy, &stored, now);
    if (!rules.count)
        return;
    *ARRAY_ADD(arena, &backlog->threads) =
        (struct idle_thread){journal_thread_name(arena, thread->repository.name, thread->number),
                             thread_idle_since(thread), rules};
    bool acts = false;
    ARRAY_EACH (rule, &rules)
        acts |= !(*rule)->shadow;
    backlog->acted_on += acts;
}

static int oldest_first(const void *left, const void *right)
{
    const struct idle_thread *const a = left, *const b = right;
    return a->since != b->since ? COMPARE(a->since, b->since) : strcmp(a->name, b->name);
}

bool backlog_read(struct arena *arena, struct db *db, const struct policy *policy, int64_t now,
                  struct backlog *backlog, struct error *error)
{
    *backlog = (struct backlog){0};
    for (int64_t from = 1; from && policy->has_idle_rules;) {
        SCOPED_ARENA(scratch);
        db_begin(db);
        const struct thread_keys keys = idle_store_keys(db, scratch, from, THREADS_PER_READ);
        /* The first pass brings the threads, and the second the texts of those that are due. */
        for (int passes = 2; keys.count && db_prefetch(db, &passes);)
            ARRAY_EACH (key, &keys)
                add_thread(scratch, db, policy, now, *key, &(struct backlog){0});
        ARRAY_EACH (key, &keys)
            add_thread(arena, db, policy, now, *key, backlog);
        db_end_prefetch(db);
        if (!db_commit(db, error))
            return false;
        from = keys.count ? keys.items[keys.count - 1] + 1 : 0;
    }
    ARRAY_SORT(&backlog->threads, oldest_first);
    const int64_t limit = policy->limits.idle_actions_per_hour;
    if (backlog->acted_on)
        backlog->takes = limit ? (backlog->acted_on - 1) / limit * HOUR : UNLIMITED;
    return true;
}
