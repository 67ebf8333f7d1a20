#include "mcp/tools/progress.h"

#include <inttypes.h>

#include "store/threads.h"

#define PATIENCE (5 * SECOND)
/* Another router on the same store may be the one that sends it. */
#define REREAD_AFTER (SECOND / 4)

struct progress {
    struct tool_call *call;
    int64_t effect_id, deadline;
    struct alarm *timer;
    bool reading, is_stale; /* a read is under way; the timer rang during it */

    /* As last read. */
    struct stored_effect stored;
    const char *ruling, *cause;
    int64_t waits_for; /* at least so long, before it is sent */
    struct stored_thread home;
};

static void read_state(struct transaction *tx, void *context)
{
    struct progress *const progress = context;
    struct arena *const arena = progress->call->arena;
    const struct stored_effect stored = progress->stored = effects_by_id(tx->db, arena, progress->effect_id);
    const struct entry entry = journal_entry(tx->db, arena, stored.event_id);
    const struct lane lane = lanes_load(tx->db, arena, stored.lane);
    progress->ruling = entry.ruling;
    progress->cause = text_or(stored.cause, lane.cause);
    progress->waits_for =
        stored.state == EFFECT_PACED ? UNLIMITED : MAX(MAX(stored.due_at, lane.blocked_until) - tx->now, 0);
    /* Only its event says which thread a creation has made. */
    const struct thread_request request = {.key = stored.thread_key ? stored.thread_key : entry.thread_key};
    if (stored.comment_id)
        threads_load(tx->db, arena, request, &progress->home, &(struct error){0});
}

static void put_post(const struct progress *progress)
{
    const struct tool_call *const call = progress->call;
    const struct stored_effect *const stored = &progress->stored;
    const struct thread *const thread = &progress->home.thread;
    const bool is_comment = stored->effect.kind == EFFECT_COMMENT;
    const struct thread_kind *const kind = call->history.thread.type->thread;
    json_object *const post = json_put_object(call->result, is_comment ? "comment" : kind->name);
    json_put_string(post, "id", stored->comment_node_id);
    if (is_comment) {
        json_put_string(post, "url",
                        text_format(call->arena, "%s%s%" PRId64, text_or(thread->url, ""),
                                    kind->comment_fragment, stored->comment_id));
    } else {
        json_put_string(post, "url", thread->url);
        json_put_number(post, "number", thread->number);
    }
}

static void succeed(const struct progress *progress, const char *status)
{
    struct tool_call *const call = progress->call;
    json_put_string(call->result, "status", status);
    if (text_equal(status, "queued") || text_equal(status, "not_posted"))
        json_put_string(call->result, "reason",
                        redact_text(call->arena, call->config->policy.redactor,
                                    text_or(progress->cause, "it is waiting for its turn")));
    if (progress->stored.comment_id)
        put_post(progress);
    if (progress->ruling)
        json_put(call->result, "routing", json_parse_or_null(call->arena, progress->ruling));
    tool_succeed(call);
}

/* An error would then make the agent call again, and so double the work. */
static bool has_had_consequences(const struct progress *progress)
{
    SCOPED_ARENA(arena);
    return text_equal(json_string_at(json_parse_or_null(arena, progress->ruling), "outcome"),
                      ruling_outcome_names[RULING_ROUTED]) ||
           text_equal(progress->stored.cause, CAUSE_LOCKED);
}

static void on_read(const struct error *failure, void *context)
{
    struct progress *const progress = context;
    struct tool_call *const call = progress->call;
    const enum effect_state state = progress->stored.state;
    progress->reading = false;
    if (call->api->dry_run)
        succeed(progress, "dry_run");
    else if (state == EFFECT_DONE || progress->stored.comment_id)
        succeed(progress, "done");
    else if (!effect_state_is_pending(state) && has_had_consequences(progress))
        succeed(progress, "not_posted");
    else if (state == EFFECT_PARKED)
        tool_fail(call, "it could not be sent, and waits for an operator as effect %" PRId64 ": %s",
                  progress->effect_id, text_or(progress->cause, "GitHub refused it"));
    else if (state == EFFECT_DROPPED)
        tool_fail(call, "it was not sent: %s", text_or(progress->cause, "it was dropped"));
    else if (failure || call->api->workers->stopping ||
             progress->waits_for >= progress->deadline - clock_steady())
        succeed(progress, "queued");
    else
        alarm_set(progress->timer, progress->is_stale ? 0 : REREAD_AFTER);
}

static void look(void *context)
{
    struct progress *const progress = context;
    progress->is_stale = progress->reading;
    if (progress->reading)
        return;
    progress->reading = true;
    workers_read(progress->call->api->workers,
                 (struct task){.run = read_state, .done = on_read, .context = progress});
}

void progress_report(struct tool_call *call, int64_t thread_key, int64_t effect_id)
{
    struct progress *const progress =
        ARENA_MAKE(call->arena, struct progress, call, effect_id, .deadline = clock_steady() + PATIENCE);
    if (!effect_id) {
        succeed(progress, "done");
        return;
    }
    progress->timer = alarm_new_timer(call->arena, call->api->loop, look, progress);
    sender_watch(call->api->sender, call->arena, thread_key, progress->timer);
    look(progress);
}
