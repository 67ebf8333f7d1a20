/* The second half of a sweep: asking GitHub for each delivery that is wanted. */
#include <string.h>

#include "base/metrics.h"
#include "daemon/daemon.h"
#include "daemon/recovery_state.h"
#include "event/webhook.h"

static void choose(struct round *round, void *context)
{
    struct recovery *const recovery = context;
    struct sweep *const sweep = &recovery->sweep;
    const struct row row = db_first(round->db, recovery->scratch, "next_missed",
                                    VALUES(sweep->missed.delivered_at, sweep->missed.id));
    sweep->chosen = (struct logged_delivery){row_number(&row, "attempt_id"), row_text(&row, "guid"),
                                             row_text(&row, "event"), row_number(&row, "delivered_at")};
    sweep->asks = row_number(&row, "asks");
}

static void save_state(struct round *round, const struct sweep *sweep, const char *state)
{
    db_change(round->db, "set_missed", VALUES(sweep->missed.guid, state, sweep->asks));
}

static void save_ask(struct round *round, void *context)
{
    save_state(round, &((const struct recovery *)context)->sweep, "wanted");
}

static void save_loss(struct round *round, void *context)
{
    save_state(round, &((const struct recovery *)context)->sweep, "lost");
}

static void give_up(struct recovery *recovery, const char *cause)
{
    LOG(WARNING, "delivery_lost", "delivery", recovery->sweep.missed.guid, "cause", cause);
    recovery_transact(recovery, save_loss, recovery_fetch);
}

static void save_event(struct round *round, void *context)
{
    struct sweep *const sweep = &((struct recovery *)context)->sweep;
    sweep->is_new = journal_add_undecided(round->db, &sweep->entry, round->now);
    save_state(round, sweep, "stored");
}

static void count_event(struct recovery *recovery)
{
    recovery->sweep.recovered += recovery->sweep.is_new;
    metric_add(METRIC_RECOVERED, METRIC_UNLABELLED, recovery->sweep.is_new);
    recovery_fetch(recovery);
}

static void take_payload(struct recovery *recovery, json_object *payload)
{
    struct sweep *const sweep = &recovery->sweep;
    const char *const json = json_print(recovery->scratch, payload);
    struct event event;
    struct error error;
    if (!webhook_read(recovery->scratch, sweep->missed.event, json, strlen(json), &event, &error)) {
        give_up(recovery, error.message);
        return;
    }
    sweep->entry = journal_entry(recovery->scratch, &event, SOURCE_RECOVERY);
    sweep->entry.delivery = sweep->missed.guid;
    recovery_transact(recovery, save_event, count_event);
}

static void ask(struct recovery *recovery);
static void probe(struct recovery *recovery);

static void take_probe(const struct github_reply *reply, void *context)
{
    struct recovery *const recovery = context;
    if (reply->verdict.kind != GITHUB_DONE)
        recovery_fail(recovery, reply, probe);
    else if (!daemon_is_stopping(recovery->daemon))
        recovery_transact(recovery, save_ask, ask);
}

/* The next ask waits until the log answers again, so that an outage uses up only one. */
static void probe(struct recovery *recovery)
{
    deliveries_list(daemon_github(recovery->daemon), NULL, take_probe, recovery);
}

/* Deals with a failure, if it is one, and says so. */
static bool has_failed(struct recovery *recovery, const struct github_reply *reply)
{
    const enum github_kind kind = reply->verdict.kind;
    if (daemon_is_stopping(recovery->daemon))
        return true;
    if (kind == GITHUB_DONE)
        return false;
    recovery->sweep.asks += kind != GITHUB_WAIT;
    /* What is wrong with one delivery must not end the sweep. */
    struct github_reply passing = *reply;
    if (kind == GITHUB_MISSING || kind == GITHUB_REFUSED)
        passing.verdict.kind = GITHUB_RETRY;
    recovery_fail(recovery, &passing, probe);
    return true;
}

static void take_resent(const struct github_reply *reply, void *context)
{
    struct recovery *const recovery = context;
    if (has_failed(recovery, reply))
        return;
    recovery->failures = 0;
    recovery->sweep.asks++;
    recovery_transact(recovery, save_ask, recovery_fetch);
}

static void take_delivery(const struct github_reply *reply, void *context)
{
    struct recovery *const recovery = context;
    if (has_failed(recovery, reply))
        return;
    json_object *const payload = json_at(reply->json, "request.payload");
    if (payload) {
        recovery->failures = 0;
        take_payload(recovery, payload);
    } else {
        deliveries_resend(daemon_github(recovery->daemon), recovery->sweep.missed.id, take_resent, recovery);
    }
}

static void ask(struct recovery *recovery)
{
    if (recovery->sweep.asks >= daemon_config(recovery->daemon)->recovery.attempts)
        give_up(recovery, "it was asked for as often as recovery.attempts allows");
    else
        deliveries_get(daemon_github(recovery->daemon), recovery->sweep.missed.id, take_delivery, recovery);
}

static void take_chosen(struct recovery *recovery)
{
    recovery->sweep.missed = recovery->sweep.chosen;
    if (recovery->sweep.missed.guid)
        ask(recovery);
    else
        recovery_finish(recovery);
}

void recovery_fetch(struct recovery *recovery)
{
    arena_free(recovery->scratch);
    recovery->scratch = arena_new();
    recovery_transact(recovery, choose, take_chosen);
}
