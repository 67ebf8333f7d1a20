#include "outbox/inbox.h"

#include <inttypes.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "engine/enqueue.h"
#include "routing/handoff/notice.h"
#include "store/threads.h"

struct waiter {
    TAILQ_ENTRY(waiter) link;
    struct inbox_visit visit;
    struct inbox *inbox;
    struct alarm *deadline;
    bool looking; /* the store's thread has it, so it can't be answered yet */
    bool expired;

    /* What its last look found. */
    struct inbox_answer answer;
    int64_t lease_ends_in;
};

struct inbox {
    struct inboxes *all;
    const char *agent;
    TAILQ_HEAD(waiters, waiter) waiters; /* the newest first: it is the likeliest to be still there */
    int64_t count;
    bool wake_pending; /* a wake found no waiter free to look */
    struct alarm *lease_timer;
};

static void confirm(struct transaction *tx, struct waiter *waiter)
{
    struct stored_effect notice =
        effects_inbox_notice(tx->db, tx->arena, waiter->visit.agent->name, waiter->visit.received);
    waiter->answer.unknown_receipt = !notice.attempts;
    if (notice.attempts && !notice.ended_at)
        enqueue_set_state(tx->engine, &notice, EFFECT_DONE, NULL);
}

static void take(struct transaction *tx, struct waiter *waiter)
{
    const char *const agent = waiter->visit.agent->name;
    const char *const lane =
        enqueue_lane(tx->arena, tx->config, NULL, &(struct effect){.kind = EFFECT_INBOX, .agent = agent});
    const struct stored_effects parked =
        effects_end_leases(tx->db, tx->arena, lane, tx->config->inbox.attempts);
    ARRAY_EACH (notice, &parked)
        engine_log(tx->engine, LOG_LEVEL_ERROR, "notice_unconfirmed",
                   VALUES("agent", agent, "effect", notice->id));
    const struct stored_effect leased =
        effects_lease_next(tx->db, waiter->visit.arena, lane, tx->now + tx->config->inbox.lease);
    const struct effect next = leased.effect;
    waiter->answer.notice = NULL;
    if (leased.id) {
        const struct thread_address thread = threads_address(tx->db, tx->arena, leased.thread_key);
        const struct notice_parts parts = threads_notice_parts(tx->db, tx->arena, &thread, &next);
        waiter->answer.notice =
            notice_complete(waiter->visit.arena, &tx->config->policy, &next, &parts, false);
    }
    /* Another waiter takes what is left, or learns when this lease ends. */
    if (next.key)
        engine_wake_inbox(tx->engine, agent);
    const int64_t due_at = effects_first_due(tx->db, lane, EFFECT_WAITING);
    waiter->lease_ends_in = due_at == UNLIMITED ? UNLIMITED : due_at - tx->now;
}

static void look_in_store(struct transaction *tx, void *context)
{
    struct waiter *const waiter = context;
    if (waiter->visit.received)
        confirm(tx, waiter);
    waiter->lease_ends_in = UNLIMITED;
    if (waiter->visit.takes && !tx->holds_effects)
        take(tx, waiter);
}

static void dismiss(struct waiter *waiter, const char *failure)
{
    TAILQ_REMOVE(&waiter->inbox->waiters, waiter, link);
    waiter->inbox->count--;
    waiter->inbox->all->waiting--;
    alarm_set(waiter->deadline, UNLIMITED);
    waiter->answer.failure = failure;
    waiter->visit.answer(&waiter->answer, waiter->visit.context);
}

/* Whoever has one of the remaining tokens simply asks again. */
static bool has_lost_a_token(const struct waiter *waiter)
{
    const struct agent *const then = waiter->visit.agent;
    const struct agent *const now =
        policy_agent(&waiter->inbox->all->workers->live->config->policy, then->name);
    ARRAY_EACH (token, &then->tokens)
        if (!now || !texts_has(&now->tokens, *token))
            return true;
    return false;
}

static bool must_leave(const struct waiter *waiter)
{
    return waiter->expired || waiter->inbox->all->workers->stopping || has_lost_a_token(waiter) ||
           request_is_abandoned(waiter->visit.request);
}

static void dismiss_leavers(const struct inbox *inbox)
{
    for (struct waiter *waiter = TAILQ_FIRST(&inbox->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (!waiter->looking && must_leave(waiter))
            dismiss(waiter, NULL);
    }
}

/* The oldest give way, so that clients that vanished without a word can't keep live ones out. */
static void keep_within_limit(struct inbox *inbox)
{
    const int64_t most = inbox->all->workers->live->config->inbox.max_waiters;
    if (inbox->count <= most)
        return;
    dismiss_leavers(inbox);
    int64_t idle = 0;
    for (struct waiter *waiter = TAILQ_FIRST(&inbox->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (!waiter->looking && ++idle > most)
            dismiss(waiter, text_format(waiter->visit.arena,
                                        "too many calls wait for %s (inbox.max_waiters is %" PRId64
                                        "), and this one had waited longest; try again later",
                                        inbox->agent, most));
    }
}

/* Each waiter holds a connection, and operators need some too. The agent that has the most gives way. */
static void leave_room_for_others(const struct inboxes *inboxes)
{
    while (inboxes->waiting > inboxes->most_waiting) {
        const struct inbox *fullest = inboxes->each.items[0];
        ARRAY_EACH (inbox, &inboxes->each)
            fullest = (*inbox)->count > fullest->count ? *inbox : fullest;
        struct waiter *oldest = TAILQ_LAST(&fullest->waiters, waiters);
        while (oldest && oldest->looking)
            oldest = TAILQ_PREV(oldest, waiters, link);
        /* This runs again when their look in the store has ended. */
        if (!oldest)
            return;
        dismiss(oldest, "too many calls wait at the router, and this agent has the most; try again later");
    }
}

static void wake(void *context);

static void looked(const struct error *failure, void *context)
{
    struct waiter *const waiter = context;
    struct inbox *const inbox = waiter->inbox;
    waiter->looking = false;
    waiter->visit.received = NULL;
    if (failure || has_lost_a_token(waiter))
        waiter->answer.notice = NULL;
    if (!failure && waiter->visit.takes)
        alarm_set(inbox->lease_timer, waiter->lease_ends_in);
    if (failure || waiter->answer.notice || must_leave(waiter))
        dismiss(waiter, failure ? failure->message : NULL);
    else
        keep_within_limit(inbox);
    leave_room_for_others(inbox->all);
    if (failure || inbox->wake_pending)
        wake(inbox);
}

static void look(struct waiter *waiter)
{
    waiter->looking = true;
    if (waiter->visit.takes)
        waiter->inbox->wake_pending = false;
    workers_write(waiter->inbox->all->workers,
                  (struct task){.run = look_in_store, .done = looked, .context = waiter});
}

static void wake(void *context)
{
    struct inbox *const inbox = context;
    inbox->wake_pending = true;
    for (struct waiter *waiter = TAILQ_FIRST(&inbox->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (waiter->looking)
            continue;
        if (!must_leave(waiter)) {
            look(waiter);
            return;
        }
        dismiss(waiter, NULL);
    }
}

void inbox_dismiss_leavers(const struct inboxes *inboxes)
{
    ARRAY_EACH (inbox, &inboxes->each)
        dismiss_leavers(*inbox);
}

struct waking {
    struct arena *arena;
    const struct inboxes *inboxes;
    struct texts agents;
};

static void wake_each(const struct error *failure, void *context)
{
    const struct waking *const waking = context;
    ARRAY_EACH (inbox, &waking->inboxes->each)
        if (!failure && (texts_has(&waking->agents, "") || texts_has(&waking->agents, (*inbox)->agent)))
            wake(*inbox);
    arena_free(waking->arena);
}

struct task inbox_waking(struct inboxes *inboxes, const struct texts *agents)
{
    struct arena *const arena = arena_new();
    struct waking *const waking = ARENA_MAKE(arena, struct waking, arena, inboxes, texts_copy(arena, agents));
    return (struct task){.done = wake_each, .context = waking};
}

static struct inbox *inbox_of(struct inboxes *inboxes, const char *agent)
{
    ARRAY_EACH (known, &inboxes->each)
        if (text_equal((*known)->agent, agent))
            return *known;
    struct inbox *const inbox = *ARRAY_ADD(inboxes->arena, &inboxes->each) =
        ARENA_NEW(inboxes->arena, struct inbox);
    inbox->all = inboxes;
    inbox->agent = text_copy(inboxes->arena, agent);
    inbox->lease_timer = alarm_new_timer(inboxes->arena, inboxes->loop, wake, inbox);
    TAILQ_INIT(&inbox->waiters);
    return inbox;
}

static void expire(void *context)
{
    struct waiter *const waiter = context;
    waiter->expired = true;
    if (!waiter->looking)
        dismiss(waiter, NULL);
}

void inbox_visit(struct inboxes *inboxes, const struct inbox_visit *visit)
{
    struct waiter *const waiter = ARENA_NEW(visit->arena, struct waiter);
    waiter->visit = *visit;
    waiter->inbox = inbox_of(inboxes, visit->agent->name);
    waiter->expired = !visit->takes || !visit->wait;
    waiter->deadline = alarm_new_timer(visit->arena, inboxes->loop, expire, waiter);
    alarm_set(waiter->deadline, visit->wait);
    TAILQ_INSERT_HEAD(&waiter->inbox->waiters, waiter, link);
    waiter->inbox->count++;
    inboxes->waiting++;
    look(waiter);
}
