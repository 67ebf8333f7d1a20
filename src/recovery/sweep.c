#include "recovery/sweep.h"

#include <string.h>

#include "base/metrics.h"
#include "engine/enqueue.h"
#include "event/webhook.h"
#include "github/client/pacing.h"
#include "github/read/deliveries.h"
#include "net/alarm.h"
#include "recovery/echo_count.h"
#include "store/echoes.h"
#include "store/sweeps.h"

/* How late a row may appear in GitHub's log. */
#define LATE_ROWS (5 * MINUTE)
/* Longer than any GitHub keeps its log, so that nothing forgotten is asked for anew. */
#define REMEMBERED_FOR (8 * DAY)
#define REDELIVERY_WAIT (30 * SECOND)
#define CLAIM_AGAIN SECOND
/* How long a start waits for each page of the log, before it takes the store to be up to date. */
#define DOUBT_FOR (5 * SECOND)

enum {
    HTTP_OK = 200,
    HTTP_ACCEPTED = 202,
};

typedef void sweep_step(struct sweeper *sweeper);

/* One step runs at a time, on the loop or in a transaction. Only atomic members are shared beyond it. */
struct sweeper {
    struct workers *workers;
    struct github *github;
    struct alarm *timer;
    bool is_waiting; /* for the timer; only the loop uses it */

    atomic_bool has_swept; /* since the start, or since something else that calls for a sweep */
    /* Deadlines wait until the event with this id is decided; UNLIMITED during the first sweep. */
    _Atomic int64_t deadlines_follow;
    /* Effects wait as deadlines do, but no longer than this, by the steady clock. */
    _Atomic int64_t doubted_until;

    sweep_step *next;      /* after the timer or the transaction */
    struct arena *scratch; /* for one page or one delivery */
    int64_t failures;      /* in a row */
    int64_t pause;
    const char *cause;
    bool is_throttled;

    struct sweep {
        bool claimed;
        struct sweep_state state;
        int64_t began_at; /* by the steady clock */
        int64_t read_to;  /* the same by GitHub's */
        int64_t skew;     /* how far GitHub's clock is ahead */
        bool store_is_behind;
        int64_t pages; /* that have been read */
        struct delivery_page page;
        struct missed missed; /* the one in hand; its guid is NULL after the last */
        struct missed chosen; /* the next, until its transaction has ended */
        enum missed_state outcome;
        struct entry entry;
        int64_t recovered, wanted, newest_event;
    } sweep;
};

static sweep_step claim, list_page, fetch_next, ask, probe;

static void take_step(void *context)
{
    struct sweeper *const sweeper = context;
    sweeper->is_waiting = false;
    if (!sweeper->workers->stopping)
        sweeper->next(sweeper);
}

static void step_later(struct sweeper *sweeper, int64_t pause, sweep_step *next)
{
    sweeper->next = next;
    sweeper->is_waiting = true;
    alarm_set(sweeper->timer, pause);
}

static void release_deadlines(struct sweeper *sweeper, int64_t after_event)
{
    if (sweeper->deadlines_follow != UNLIMITED)
        return;
    sweeper->deadlines_follow = after_event;
    workers_write(sweeper->workers, (struct task){0});
}

bool sweep_holds_deadlines(struct sweeper *sweeper, struct db *db)
{
    const int64_t awaited = sweeper->deadlines_follow;
    if (!awaited || awaited == UNLIMITED)
        return awaited != 0;
    const int64_t first = journal_extent(db).first_undecided;
    if (first && first <= awaited)
        return true;
    sweeper->deadlines_follow = db_health(db) == DB_SOUND ? 0 : awaited;
    return false;
}

bool sweep_holds_effects(struct sweeper *sweeper, struct db *db)
{
    return clock_steady() < sweeper->doubted_until && sweep_holds_deadlines(sweeper, db);
}

static void transacted(const struct error *failure, void *context)
{
    struct sweeper *const sweeper = context;
    if (!failure) {
        take_step(sweeper);
    } else if (!sweeper->workers->stopping) {
        LOG(ERROR, "recovery_failed", "cause", failure->message);
        release_deadlines(sweeper, 0);
        step_later(sweeper, sweeper->workers->live->config->outbox.retry_max, claim);
    }
}

/* Runs a transaction, waiting for the store if need be, and then the step. */
static void transact(struct sweeper *sweeper, task_step *run, sweep_step *next)
{
    sweeper->next = next;
    workers_write(sweeper->workers,
                  (struct task){.run = run, .done = transacted, .context = sweeper, .insists = true});
}

/* Failures */

static void save_failure(struct transaction *tx, void *context)
{
    const struct sweeper *const sweeper = context;
    sweeps_fail(tx->db, redact_text(tx->arena, tx->config->policy.redactor, sweeper->cause),
                sweeper->is_throttled ? tx->now + sweeper->pause : 0);
    if (!sweeper->sweep.claimed)
        sweeps_assign(tx->db, 0, clock_after(tx->now, sweeper->pause));
}

static void failure_saved(UNUSED const struct error *failure, void *context)
{
    struct sweeper *const sweeper = context;
    if (!sweeper->workers->stopping)
        step_later(sweeper, sweeper->pause, sweeper->next);
}

static int64_t pause_after(const struct config *config, struct github_verdict verdict, int64_t failures)
{
    if (verdict.kind == GITHUB_WAIT && !verdict.wait)
        return pacing_limit_wait(config->github.limit_wait, failures);
    const int64_t most = MIN(config->outbox.retry_max, config->recovery.every);
    return MAX(verdict.wait, duration_doubled(config->outbox.retry_min, failures, most));
}

/* Records a failed request, and takes the step after a pause. A refusal ends the sweep instead. */
static void fail(struct sweeper *sweeper, const struct github_reply *reply, sweep_step *again)
{
    if (sweeper->workers->stopping)
        return;
    const struct config *const config = sweeper->workers->live->config;
    const struct github_verdict verdict = reply->verdict;
    const bool lacks_credentials =
        verdict.kind == GITHUB_WAIT && (!reply->response || reply->response->status == 401);
    const bool refused =
        verdict.kind == GITHUB_REFUSED || verdict.kind == GITHUB_MISSING || lacks_credentials;
    sweeper->cause = text_copy(sweeper->scratch, text_or(verdict.cause, "GitHub's log is unreadable"));
    sweeper->failures++;
    sweeper->is_throttled = !refused && (verdict.kind == GITHUB_WAIT || verdict.wait);
    sweeper->pause =
        refused ? MAX(config->recovery.every, verdict.wait) : pause_after(config, verdict, sweeper->failures);
    sweeper->next = refused ? claim : again;
    sweeper->sweep.claimed = !refused;
    LOG(WARNING, "recovery_failed", "cause", sweeper->cause);
    if (refused || sweeper->failures >= config->recovery.attempts)
        release_deadlines(sweeper, 0);
    workers_write(sweeper->workers,
                  (struct task){.run = save_failure, .done = failure_saved, .context = sweeper});
}

/* Fetching what is wanted */

static void save_finish(struct transaction *tx, void *context)
{
    struct sweeper *const sweeper = context;
    struct sweep *const sweep = &sweeper->sweep;
    echo_count_review(tx->db, sweep->read_to);
    sweep->wanted = sweeps_finish(tx->db, sweep->recovered);
    sweep->newest_event = journal_extent(tx->db).last_undecided;
    sweeper->pause = MIN(tx->config->recovery.every, sweep->wanted ? REDELIVERY_WAIT : UNLIMITED);
    sweeps_assign(tx->db, 0, clock_after(tx->now, sweeper->pause));
}

static void rest(struct sweeper *sweeper)
{
    const struct sweep *const sweep = &sweeper->sweep;
    log_write(sweep->recovered ? LOG_LEVEL_INFO : LOG_LEVEL_DEBUG, "swept",
              VALUES("recovered", sweep->recovered, "wanted", sweep->wanted));
    sweeper->has_swept = true;
    if (!sweep->wanted)
        release_deadlines(sweeper, sweep->newest_event);
    step_later(sweeper, sweeper->pause, claim);
}

static void save_missed(struct transaction *tx, void *context)
{
    struct sweeper *const sweeper = context;
    struct sweep *const sweep = &sweeper->sweep;
    /* With any other outcome the entry is an earlier delivery's, whose memory has been freed. */
    const struct event_type *const type = sweep->outcome == MISSED_STORED ? sweep->entry.event.type : NULL;
    /* It is the echo that it was taken for. Stored so late, it would pass for a write that has just been
     * applied. Still, another delivery may have been taken for it. */
    const bool is_old_echo = type && sweep->missed.was_passed_over &&
                             reading_is_by_router(&sweep->entry.event, tx->own_login) &&
                             event_only_repeats_text(&sweep->entry.event);
    if (is_old_echo) {
        echoes_note_fetched(tx->db, &sweep->entry.event);
    } else if (type && policy_serves_kind(&tx->config->policy, type->thread)) {
        sweep->entry.is_foreign = !policy_covers(&tx->config->policy, sweep->entry.event.repository);
        journal_add(tx->db, sweeper->scratch, &sweep->entry, tx->own_login);
        journal_queue(tx->db, sweep->entry.id, 0);
    }
    sweeps_save_missed(tx->db, &sweep->missed, sweep->outcome);
}

static void note_missed(struct sweeper *sweeper, enum missed_state outcome, sweep_step *next)
{
    sweeper->sweep.outcome = outcome;
    transact(sweeper, save_missed, next);
}

static void give_up(struct sweeper *sweeper, const char *cause)
{
    LOG(WARNING, "delivery_lost", "delivery", sweeper->sweep.missed.guid, "cause", cause);
    note_missed(sweeper, MISSED_LOST, fetch_next);
}

static void count_event(struct sweeper *sweeper)
{
    sweeper->sweep.recovered += sweeper->sweep.entry.added;
    metric_add(METRIC_RECOVERED, METRIC_UNLABELLED, sweeper->sweep.entry.added);
    fetch_next(sweeper);
}

static void take_probe(const struct github_reply *reply, void *context)
{
    struct sweeper *const sweeper = context;
    if (reply->verdict.kind != GITHUB_DONE)
        fail(sweeper, reply, probe);
    else if (!sweeper->workers->stopping)
        note_missed(sweeper, MISSED_WANTED, ask);
}

/* The next ask waits until the log answers again, so that an outage uses up only one. */
static void probe(struct sweeper *sweeper)
{
    deliveries_list(sweeper->github, NULL, take_probe, sweeper);
}

/* Deals with a failure, if it is one, and says so. */
static bool has_failed(struct sweeper *sweeper, const struct github_reply *reply)
{
    const enum github_kind kind = reply->verdict.kind;
    if (sweeper->workers->stopping || kind == GITHUB_DONE)
        return sweeper->workers->stopping;
    sweeper->sweep.missed.asks += kind != GITHUB_WAIT;
    /* What is wrong with one delivery must not end the sweep. */
    struct github_reply passing = *reply;
    if (kind == GITHUB_MISSING || kind == GITHUB_REFUSED)
        passing.verdict.kind = GITHUB_RETRY;
    fail(sweeper, &passing, probe);
    return true;
}

static void take_resent(const struct github_reply *reply, void *context)
{
    struct sweeper *const sweeper = context;
    if (has_failed(sweeper, reply))
        return;
    sweeper->failures = 0;
    sweeper->sweep.missed.asks++;
    note_missed(sweeper, MISSED_WANTED, fetch_next);
}

static void take_delivery(const struct github_reply *reply, void *context)
{
    struct sweeper *const sweeper = context;
    struct sweep *const sweep = &sweeper->sweep;
    json_object *const payload = json_at(reply->json, "request.payload");
    if (has_failed(sweeper, reply))
        return;
    if (!payload) {
        deliveries_resend(sweeper->github, sweep->missed.attempt_id, take_resent, sweeper);
        return;
    }
    const char *const json = json_print(sweeper->scratch, payload);
    struct error error;
    sweeper->failures = 0;
    sweep->entry = (struct entry){.source = SOURCE_RECOVERY, .delivery = sweep->missed.guid};
    if (webhook_read(sweeper->scratch, sweep->missed.event, json, strlen(json), &sweep->entry.event, &error))
        note_missed(sweeper, MISSED_STORED, count_event);
    else
        give_up(sweeper, error.message);
}

static void ask(struct sweeper *sweeper)
{
    if (sweeper->sweep.missed.asks >= sweeper->workers->live->config->recovery.attempts)
        give_up(sweeper, "it was asked for as often as recovery.attempts allows");
    else
        deliveries_get(sweeper->github, sweeper->sweep.missed.attempt_id, take_delivery, sweeper);
}

static void choose(struct transaction *tx, void *context)
{
    struct sweeper *const sweeper = context;
    struct sweep *const sweep = &sweeper->sweep;
    sweep->chosen = sweeps_next_missed(tx->db, sweeper->scratch, &sweep->missed);
}

static void take_chosen(struct sweeper *sweeper)
{
    sweeper->sweep.missed = sweeper->sweep.chosen;
    if (sweeper->sweep.missed.guid)
        ask(sweeper);
    else
        transact(sweeper, save_finish, rest);
}

static void fetch_next(struct sweeper *sweeper)
{
    arena_free(sweeper->scratch);
    sweeper->scratch = arena_new();
    transact(sweeper, choose, take_chosen);
}

/* Listing the log */

/* Of the open pull requests in that repository, or with 0 in all. */
static void read_checks_again(struct transaction *tx, int64_t repository_id)
{
    if (!policy_has_checks_rule(&tx->config->policy, NULL))
        return;
    const struct hints heads = effects_watched_heads(tx->db, tx->arena, repository_id);
    ARRAY_EACH (head, &heads)
        engine_wake_lane(tx->engine, enqueue_checks(tx->engine, head, NULL));
}

/* Two kinds of thread share a webhook. If one of them is not served, an answer of 200 says that it was of
 * that one. */
static bool is_wanted(const struct policy *policy, const struct logged_delivery *row)
{
    return policy_has_webhook(policy, row->event, true) &&
           !(row->status == HTTP_OK && policy_has_webhook(policy, row->event, false));
}

static void save_page(struct transaction *tx, void *context)
{
    struct sweep *const sweep = &((struct sweeper *)context)->sweep;
    struct map hinted = {0};
    if (sweep->pages == 1 && sweep->page.deliveries.count)
        sweeps_note_hook(tx->db, sweep->page.deliveries.items->status / 100 != 2);
    ARRAY_EACH (row, &sweep->page.deliveries) {
        const struct missed missed = {row->guid,
                                      row->event,
                                      row->id,
                                      row->delivered_at,
                                      .repository_id = row->repository_id,
                                      .action = row->action};
        if (is_wanted(&tx->config->policy, row))
            sweeps_add_missed(tx->db, &missed, row->status == HTTP_ACCEPTED);
        /* The newest of a repository's stands for the rest. */
        else if (hint_source_of(row->event) && row->status / 100 != 2 &&
                 map_add(tx->arena, &hinted, text_number(tx->arena, row->repository_id)) &&
                 sweeps_note_hint(tx->db, &missed))
            read_checks_again(tx, row->repository_id);
    }
    if (sweep->page.next)
        return;
    sweep->store_is_behind = sweeps_end_listing(tx->db, sweep->read_to, sweep->state.last_event,
                                                sweep->read_to - REMEMBERED_FOR) > 0;
    if (sweep->store_is_behind)
        read_checks_again(tx, 0);
    echo_count_pass_over(tx->db, sweep->read_to, sweep->skew);
}

/* A store that lacks what the router once accepted has been restored. What it would send may have been
 * overtaken. */
static void end_listing(struct sweeper *sweeper)
{
    if (sweeper->deadlines_follow == UNLIMITED && sweeper->sweep.store_is_behind)
        log_write(LOG_LEVEL_WARNING, "store_behind", NO_VALUES);
    sweeper->doubted_until = sweeper->sweep.store_is_behind ? UNLIMITED : 0;
    fetch_next(sweeper);
}

/* Leaves out the rows that earlier sweeps have seen or that precede the store, and the pages behind them. */
static void cut_page(struct sweep *sweep)
{
    const int64_t since = MAX(sweep->state.created_at + sweep->skew, sweep->state.read_to - LATE_ROWS);
    struct delivery_page *const page = &sweep->page;
    size_t kept = 0;
    bool ends = true;
    ARRAY_EACH (row, &page->deliveries) {
        ends = row->delivered_at + SECOND <= since;
        if (!ends)
            page->deliveries.items[kept++] = *row;
    }
    page->deliveries.count = kept;
    if (ends)
        page->next = NULL;
}

static void take_page(const struct github_reply *reply, void *context)
{
    struct sweeper *const sweeper = context;
    struct sweep *const sweep = &sweeper->sweep;
    if (sweeper->workers->stopping)
        return;
    const char *const asked = sweep->page.next;
    struct arena *const earlier = sweeper->scratch;
    sweeper->scratch = arena_new();
    const bool is_read = reply->verdict.kind == GITHUB_DONE &&
                         deliveries_read_page(sweeper->scratch, reply, &sweep->page) &&
                         !(asked && text_equal(asked, sweep->page.next));
    if (!is_read)
        sweep->page = (struct delivery_page){.next = text_copy(sweeper->scratch, asked)};
    arena_free(earlier);
    if (!is_read) {
        fail(sweeper, reply, list_page);
        return;
    }
    sweeper->failures = 0;
    sweep->skew = deliveries_skew(sweeper->github);
    sweep->read_to = clock_now() + sweep->skew - (clock_steady() - sweep->began_at);
    if (sweeper->doubted_until)
        sweeper->doubted_until = MAX(sweeper->doubted_until, clock_steady() + DOUBT_FOR);
    sweep->pages++;
    cut_page(sweep);
    transact(sweeper, save_page, sweep->page.next ? list_page : end_listing);
}

static void list_page(struct sweeper *sweeper)
{
    deliveries_list(sweeper->github, sweeper->sweep.page.next, take_page, sweeper);
}

/* A claim lasts as long as its replica shows that it is running. */
static void save_claim(struct transaction *tx, void *context)
{
    struct sweeper *const sweeper = context;
    const struct sweep_state state = sweeps_state(tx->db, tx->engine->replica);
    /* A plan that is further off than the interval was made under an older one. */
    const int64_t due_in = state.due_at - tx->now > tx->config->recovery.every ? 0 : state.due_at - tx->now;
    sweeper->pause = MAX(MAX(state.blocked_until - tx->now, sweeper->has_swept ? due_in : 0),
                         state.taken ? CLAIM_AGAIN : 0);
    sweeper->sweep =
        (struct sweep){.claimed = sweeper->pause <= 0, .state = state, .began_at = clock_steady()};
    if (sweeper->sweep.claimed)
        sweeps_assign(tx->db, tx->engine->replica, state.due_at);
}

static void begin(struct sweeper *sweeper)
{
    if (sweeper->sweep.claimed)
        list_page(sweeper);
    else
        step_later(sweeper, sweeper->pause, claim);
}

static void claim(struct sweeper *sweeper)
{
    if (!sweeper->github || sweeper->workers->live->config->github.token) {
        release_deadlines(sweeper, 0);
        step_later(sweeper, UNLIMITED, claim);
        return;
    }
    /* Deadlines still wait, so what another replica has fetched meanwhile has to be looked at. */
    if (sweeper->deadlines_follow == UNLIMITED)
        sweeper->has_swept = false;
    transact(sweeper, save_claim, begin);
}

static void free_scratch(void *context)
{
    arena_free(((struct sweeper *)context)->scratch);
}

struct sweeper *sweep_start(struct arena *arena, struct event_base *loop, struct workers *workers,
                            struct github *github)
{
    struct sweeper *const sweeper =
        ARENA_MAKE(arena, struct sweeper, workers, github, .deadlines_follow = UNLIMITED,
                   .doubted_until = clock_steady() + DOUBT_FOR, .scratch = arena_new());
    sweeper->timer = alarm_new_timer(arena, loop, take_step, sweeper);
    arena_defer(arena, free_scratch, sweeper);
    claim(sweeper);
    return sweeper;
}

void sweep_follow_config(struct sweeper *sweeper)
{
    if (!sweeper->is_waiting || sweeper->next != claim)
        return;
    /* The reload may have brought the credentials that the last sweep lacked. */
    if (sweeper->failures)
        sweeper->has_swept = false;
    step_later(sweeper, 0, claim);
}

void sweep_follow_outage(const struct error *failure, void *context)
{
    struct sweeper *const sweeper = context;
    if (failure)
        return;
    sweeper->has_swept = false;
    sweep_follow_config(sweeper);
}
