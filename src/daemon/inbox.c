#include "daemon/inbox.h"

#include <inttypes.h>
#include <sys/queue.h>

#include "base/clock.h"
#include "daemon/lane.h"
#include "daemon/state.h"
#include "net/alarm.h"
#include "store/effects.h"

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
    struct daemon *daemon;
    const char *agent;
    TAILQ_HEAD(waiters, waiter) waiters; /* the newest first: it is the likeliest to be still there */
    int64_t count;
    bool unheeded; /* a wake found no waiter free to look */
    struct alarm *lease_timer;
};

struct announcement {
    struct arena *arena;
    struct daemon *daemon;
    const char *agent;
};

static void hear(const struct error *failure, void *context)
{
    const struct announcement *const announcement = context;
    if (!failure)
        inbox_wake(announcement->daemon, announcement->agent);
    arena_free(announcement->arena);
}

void inbox_announce(struct round *round, const char *agent)
{
    struct arena *const arena = arena_new();
    struct announcement *const announcement = ARENA_NEW(arena, struct announcement);
    *announcement = (struct announcement){arena, round->daemon, text_copy(arena, agent)};
    round_then(round, hear, announcement);
    db_announce(round->db, agent);
}

void inbox_announce_thread(struct round *round, int64_t thread_id)
{
    const struct rows rows = db_query(round->db, round->arena, "inboxes_of_thread", VALUES(thread_id));
    ARRAY_EACH (row, &rows)
        inbox_announce(round, row_text(row, "agent"));
}

/* False if the agent was never handed such a notice. */
static bool confirm(struct round *round, const char *agent, const char *id)
{
    const struct row row = db_first(round->db, round->arena, "inbox_notice", VALUES(agent, id));
    if (!row_number(&row, "attempts"))
        return false;
    if (!row_number(&row, "ended_at")) {
        db_change(round->db, "confirm_notice", VALUES(row_number(&row, "id"), round->now));
        inbox_announce(round, agent);
    }
    return true;
}

static void end_leases(struct round *round, const char *agent, const char *lane)
{
    const struct rows ended = db_query(round->db, round->arena, "end_leases",
                                       VALUES(lane, round->now, round->config->inbox.attempts));
    ARRAY_EACH (row, &ended) {
        if (!text_equal(row_text(row, "state"), effect_state_names[EFFECT_PARKED]))
            continue;
        json_object *const line = log_begin(round->arena, LOG_LEVEL_ERROR, "notice_unconfirmed");
        json_put_string(line, "agent", agent);
        json_put_number(line, "effect", row_number(row, "id"));
        log_hold(&round->log, line);
    }
}

static void take(struct round *round, struct waiter *waiter)
{
    const char *const agent = waiter->visit.agent->name;
    const char *const lane =
        lane_name(round->arena, round->config, NULL, &(struct effect){.kind = EFFECT_INBOX, .agent = agent});
    end_leases(round, agent, lane);
    const struct row next = db_first(round->db, waiter->visit.arena, "next_notice", VALUES(lane));
    waiter->answer.notice = row_text(&next, "text");
    if (next.found) {
        db_change(round->db, "lease_notice",
                  VALUES(row_number(&next, "id"), round->now, round->now + round->config->inbox.lease));
        /* Another waiter takes what is left, or learns when this lease ends. */
        inbox_announce(round, agent);
    }
    const int64_t due_at =
        db_number(round->db, "first_due", VALUES(lane, effect_state_names[EFFECT_WAITING]));
    waiter->lease_ends_in = due_at ? due_at - round->now : UNLIMITED;
}

static void look_in_store(struct round *round, void *context)
{
    struct waiter *const waiter = context;
    const struct inbox_visit *const visit = &waiter->visit;
    if (visit->received)
        waiter->answer.unknown_receipt = !confirm(round, visit->agent->name, visit->received);
    if (visit->takes)
        take(round, waiter);
}

static void dismiss(struct waiter *waiter, const char *failure)
{
    TAILQ_REMOVE(&waiter->inbox->waiters, waiter, link);
    waiter->inbox->count--;
    alarm_set(waiter->deadline, UNLIMITED);
    waiter->answer.failure = failure;
    waiter->visit.answer(&waiter->answer, waiter->visit.context);
}

/* Whoever has one of the remaining tokens simply asks again. */
static bool has_lost_a_token(const struct waiter *waiter)
{
    const struct agent *const then = waiter->visit.agent;
    const struct agent *const now = policy_agent(&daemon_config(waiter->inbox->daemon)->policy, then->name);
    ARRAY_EACH (token, &then->tokens)
        if (!now || !texts_has(&now->tokens, *token))
            return true;
    return false;
}

static bool must_leave(const struct waiter *waiter)
{
    return waiter->expired || daemon_is_stopping(waiter->inbox->daemon) || has_lost_a_token(waiter) ||
           request_is_abandoned(waiter->visit.request);
}

static void dismiss_leavers(void *context)
{
    const struct inbox *const inbox = context;
    for (struct waiter *waiter = TAILQ_FIRST(&inbox->waiters), *next; waiter; waiter = next) {
        next = TAILQ_NEXT(waiter, link);
        if (!waiter->looking && must_leave(waiter))
            dismiss(waiter, NULL);
    }
}

/* The oldest give way, so that clients that vanished without a word can't keep live ones out. */
static void keep_within_limit(struct inbox *inbox)
{
    const int64_t most = daemon_config(inbox->daemon)->inbox.max_waiters;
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
    if (failure || inbox->unheeded)
        wake(inbox);
}

static void look(struct waiter *waiter)
{
    waiter->looking = true;
    if (waiter->visit.takes)
        waiter->inbox->unheeded = false;
    daemon_write(waiter->inbox->daemon,
                 (struct task){.run = look_in_store, .done = looked, .context = waiter});
}

static void wake(void *context)
{
    struct inbox *const inbox = context;
    inbox->unheeded = true;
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

void inbox_wake(struct daemon *daemon, const char *agent)
{
    struct inbox *const inbox = map_get(&daemon->inboxes, agent);
    if (inbox)
        wake(inbox);
}

static struct inbox *inbox_of(struct daemon *daemon, const char *agent)
{
    struct inbox *inbox = map_get(&daemon->inboxes, agent);
    if (inbox)
        return inbox;
    inbox = ARENA_NEW(daemon->arena, struct inbox);
    inbox->daemon = daemon;
    inbox->agent = text_copy(daemon->arena, agent);
    inbox->lease_timer = alarm_new_timer(daemon->arena, daemon->loop, wake, inbox);
    TAILQ_INIT(&inbox->waiters);
    map_put(daemon->arena, &daemon->inboxes, inbox->agent, inbox);
    daemon_on_stop(daemon, dismiss_leavers, inbox);
    daemon_on_reload(daemon, dismiss_leavers, inbox);
    return inbox;
}

static void expire(void *context)
{
    struct waiter *const waiter = context;
    waiter->expired = true;
    if (!waiter->looking)
        dismiss(waiter, NULL);
}

void inbox_visit(struct daemon *daemon, const struct inbox_visit *visit)
{
    struct waiter *const waiter = ARENA_NEW(visit->arena, struct waiter);
    waiter->visit = *visit;
    waiter->inbox = inbox_of(daemon, visit->agent->name);
    waiter->expired = !visit->takes || !visit->wait;
    waiter->deadline = alarm_new_timer(visit->arena, daemon->loop, expire, waiter);
    alarm_set(waiter->deadline, visit->wait);
    TAILQ_INSERT_HEAD(&waiter->inbox->waiters, waiter, link);
    waiter->inbox->count++;
    look(waiter);
}
