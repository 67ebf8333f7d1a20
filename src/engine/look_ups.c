#include "engine/look_ups.h"

#include "engine/batch.h"
#include "engine/idle_threads.h"
#include "routing/chain/head.h"
#include "store/threads.h"

struct look_up_request look_ups_request(struct arena *arena, const struct policy *policy,
                                        const struct effect *effect)
{
    struct look_up_request request = {.checks = true,
                                      .files = policy_has_checks_rule(policy, rule_tests_paths)};
    if (effect->text)
        record_parse(arena, &look_up_request_shape, effect->text, &request, &(struct error){0});
    return request;
}

static struct pull load_pull(struct engine *engine, struct arena *arena, int64_t thread_key)
{
    struct stored_thread stored;
    threads_load(engine->db, arena, (struct thread_request){.key = thread_key}, &stored, &(struct error){0});
    return stored.thread.pull;
}

static void take(struct engine *engine, struct event event)
{
    SCOPED_ARENA(arena);
    event.made_at = event.comment.id ? 0 : engine->now;
    batch_take(engine, arena, &(struct entry){event, .source = SOURCE_LOOK_UP});
}

bool look_ups_take(struct engine *engine, int64_t thread_key, const struct look_up_request *request,
                   const struct event *events, size_t count)
{
    SCOPED_ARENA(arena);
    const struct event *const last = &events[count - 1];
    if (request->idle) {
        idle_threads_take_answer(engine, thread_key, *last);
        return true;
    }
    if (request->event_id) {
        for (size_t i = 0; i < count; i++)
            take(engine, events[i]);
        if (text_equal(journal_entry(engine->db, arena, request->event_id).outcome,
                       ruling_outcome_names[RULING_WAITING]))
            journal_requeue(engine->db, request->event_id);
        engine_wake_at(engine, engine->now);
        return true;
    }
    /* Reading the checks leaves no trace unless it has brought news. */
    const struct pull before = load_pull(engine, arena, thread_key);
    const bool has_other_head = !text_equal(last->pull.head, before.state.head);
    if ((event_checks_result(last) || has_other_head) && head_has_news(&before, last)) {
        take(engine, *last);
        return true;
    }
    return !has_other_head || before.is_closed || last->closed;
}
