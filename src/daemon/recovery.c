#include "base/clock.h"
#include "daemon/recovery_state.h"
#include "daemon/state.h"
#include "event/webhook.h"
#include "github/client/pacing.h"
#include "net/alarm.h"
#include "net/http.h"

/* How late a row may appear in GitHub's log. */
#define LATE_ROWS (5 * MINUTE)
/* How much earlier than its row says a delivery may have been stored. */
#define STORED_EARLY MINUTE
/* Longer than any GitHub keeps its log, so that nothing forgotten is asked for anew. */
#define REMEMBERED_FOR (8 * DAY)
#define REDELIVERY_WAIT (30 * SECOND)
#define CLAIM_AGAIN SECOND

static void claim(struct recovery *recovery);

static void take_step(void *context)
{
    struct recovery *const recovery = context;
    recovery->is_waiting = false;
    if (!daemon_is_stopping(recovery->daemon))
        recovery->next(recovery);
}

static void step_later(struct recovery *recovery, int64_t pause, recovery_step *next)
{
    recovery->next = next;
    recovery->is_waiting = true;
    alarm_set(recovery->timer, pause);
}

static void release_deadlines(struct recovery *recovery, int64_t after_event)
{
    if (recovery->daemon->deadlines_follow != UNLIMITED)
        return;
    recovery->daemon->deadlines_follow = after_event;
    daemon_write(recovery->daemon, (struct task){0});
}

bool recovery_holds_deadlines(struct round *round)
{
    const int64_t awaited = round->daemon->deadlines_follow;
    if (!awaited || awaited == UNLIMITED)
        return awaited != 0;
    const int64_t first = db_number(round->db, "first_undecided", NO_VALUES);
    return first && first <= awaited;
}

static void transacted(const struct error *failure, void *context)
{
    struct recovery *const recovery = context;
    if (!failure) {
        take_step(recovery);
    } else if (!daemon_is_stopping(recovery->daemon)) {
        LOG(ERROR, "recovery_failed", "cause", failure->message);
        release_deadlines(recovery, 0);
        step_later(recovery, daemon_config(recovery->daemon)->outbox.retry_max, claim);
    }
}

void recovery_transact(struct recovery *recovery, void (*run)(struct round *round, void *recovery),
                       recovery_step *next)
{
    recovery->next = next;
    daemon_write(recovery->daemon,
                 (struct task){.run = run, .done = transacted, .context = recovery, .insists = true});
}

static void save_failure(struct round *round, void *context)
{
    const struct recovery *const recovery = context;
    db_change(round->db, "fail_sweep",
              VALUES(redact_text(round->arena, round->config->policy.redactor, recovery->cause),
                     recovery->is_throttled ? round->now + recovery->pause : 0));
    if (!recovery->sweep.claimed)
        db_change(round->db, "release_sweep", VALUES(clock_after(round->now, recovery->pause)));
}

static void failure_saved(UNUSED const struct error *failure, void *context)
{
    struct recovery *const recovery = context;
    if (!daemon_is_stopping(recovery->daemon))
        step_later(recovery, recovery->pause, recovery->next);
}

static int64_t pause_after(const struct config *config, struct github_verdict verdict, int64_t failures)
{
    if (verdict.kind == GITHUB_WAIT && !verdict.wait)
        return pacing_limit_wait(config->github.limit_wait, failures);
    const int64_t most = MIN(config->outbox.retry_max, config->recovery.every);
    return MAX(verdict.wait, duration_doubled(config->outbox.retry_min, failures, most));
}

void recovery_fail(struct recovery *recovery, const struct github_reply *reply, recovery_step *again)
{
    if (daemon_is_stopping(recovery->daemon))
        return;
    const struct config *const config = daemon_config(recovery->daemon);
    const struct github_verdict verdict = reply->verdict;
    const bool lacks_credentials =
        verdict.kind == GITHUB_WAIT && (!reply->response || reply->response->status == 401);
    const bool refused =
        verdict.kind == GITHUB_REFUSED || verdict.kind == GITHUB_MISSING || lacks_credentials;
    recovery->cause = text_copy(recovery->scratch, text_or(verdict.cause, "GitHub's log is unreadable"));
    recovery->failures++;
    recovery->is_throttled = !refused && (verdict.kind == GITHUB_WAIT || verdict.wait);
    recovery->pause = refused ? MAX(config->recovery.every, verdict.wait)
                              : pause_after(config, verdict, recovery->failures);
    recovery->next = refused ? claim : again;
    recovery->sweep.claimed = !refused;
    LOG(WARNING, "recovery_failed", "cause", recovery->cause);
    if (refused || recovery->failures >= config->recovery.attempts)
        release_deadlines(recovery, 0);
    daemon_write(recovery->daemon,
                 (struct task){.run = save_failure, .done = failure_saved, .context = recovery});
}

static void save_finish(struct round *round, void *context)
{
    struct recovery *const recovery = context;
    struct sweep *const sweep = &recovery->sweep;
    sweep->wanted = db_number(round->db, "count_wanted", NO_VALUES);
    sweep->newest_event = db_number(round->db, "newest_undecided", NO_VALUES);
    recovery->pause = MIN(round->config->recovery.every, sweep->wanted ? REDELIVERY_WAIT : UNLIMITED);
    db_change(round->db, "finish_sweep", VALUES(round->now, sweep->recovered));
    db_change(round->db, "release_sweep", VALUES(clock_after(round->now, recovery->pause)));
}

static void rest(struct recovery *recovery)
{
    const struct sweep *const sweep = &recovery->sweep;
    json_object *const line =
        log_begin(recovery->scratch, sweep->recovered ? LOG_LEVEL_INFO : LOG_LEVEL_DEBUG, "swept");
    json_put_number(line, "recovered", sweep->recovered);
    json_put_number(line, "wanted", sweep->wanted);
    log_write(line);
    recovery->has_swept = true;
    if (!sweep->wanted)
        release_deadlines(recovery, sweep->newest_event);
    step_later(recovery, recovery->pause, claim);
}

void recovery_finish(struct recovery *recovery)
{
    recovery_transact(recovery, save_finish, rest);
}

static void save_page(struct round *round, void *context)
{
    const struct sweep *const sweep = &((const struct recovery *)context)->sweep;
    ARRAY_EACH (row, &sweep->page.deliveries)
        if (webhook_is_routed(row->event))
            db_change(round->db, "add_missed", VALUES(row->guid, row->id, row->event, row->delivered_at));
    if (sweep->page.next)
        return;
    db_change(round->db, "drop_stored_missed", VALUES(sweep->skew + STORED_EARLY));
    db_change(round->db, "forget_missed", VALUES(sweep->began_at + sweep->skew - REMEMBERED_FOR));
    db_change(round->db, "set_read_to", VALUES(sweep->began_at + sweep->skew));
}

/* Leaves out the rows that earlier sweeps have seen or that precede the store, and the pages behind them. */
static void cut_page(struct sweep *sweep)
{
    const int64_t since = MAX(sweep->created_at + sweep->skew, sweep->read_to - LATE_ROWS);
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

static void list_page(struct recovery *recovery);

static void take_page(const struct github_reply *reply, void *context)
{
    struct recovery *const recovery = context;
    struct sweep *const sweep = &recovery->sweep;
    if (daemon_is_stopping(recovery->daemon))
        return;
    const char *const asked = sweep->page.next;
    struct arena *const earlier = recovery->scratch;
    recovery->scratch = arena_new();
    const bool is_read = reply->verdict.kind == GITHUB_DONE &&
                         deliveries_read_page(recovery->scratch, reply, &sweep->page) &&
                         !(asked && text_equal(asked, sweep->page.next));
    if (!is_read)
        sweep->page = (struct delivery_page){.next = text_copy(recovery->scratch, asked)};
    arena_free(earlier);
    if (!is_read) {
        recovery_fail(recovery, reply, list_page);
        return;
    }
    recovery->failures = 0;
    sweep->skew = deliveries_skew(recovery->daemon->github);
    cut_page(sweep);
    recovery_transact(recovery, save_page, sweep->page.next ? list_page : recovery_fetch);
}

static void list_page(struct recovery *recovery)
{
    deliveries_list(recovery->daemon->github, recovery->sweep.page.next, take_page, recovery);
}

/* A claim lasts as long as its replica shows that it is running. */
static void save_claim(struct round *round, void *context)
{
    struct recovery *const recovery = context;
    const struct row state = db_first(round->db, round->arena, "sweep_state", VALUES(round->replica));
    const int64_t planned_in = row_number(&state, "due_at") - round->now;
    /* A plan that is further off than the interval was made under an older one. */
    const int64_t due_in = planned_in > round->config->recovery.every ? 0 : planned_in;
    const int64_t blocked_for = row_number(&state, "blocked_until") - round->now;
    recovery->pause = MAX(blocked_for, recovery->has_swept ? due_in : 0);
    if (row_number(&state, "taken"))
        recovery->pause = MAX(recovery->pause, CLAIM_AGAIN);
    recovery->sweep = (struct sweep){
        .claimed = recovery->pause <= 0,
        .created_at = row_number(&state, "created_at"),
        .read_to = row_number(&state, "read_to"),
        .began_at = round->now,
    };
    if (recovery->sweep.claimed)
        db_change(round->db, "claim_sweep", VALUES(round->replica));
}

static void begin(struct recovery *recovery)
{
    if (recovery->sweep.claimed)
        list_page(recovery);
    else
        step_later(recovery, recovery->pause, claim);
}

static bool has_app(const struct daemon *daemon)
{
    return daemon->github && !daemon->config->github.token;
}

static void claim(struct recovery *recovery)
{
    if (!has_app(recovery->daemon)) {
        release_deadlines(recovery, 0);
        step_later(recovery, UNLIMITED, claim);
        return;
    }
    /* Deadlines still wait, so what another replica has fetched meanwhile has to be looked at. */
    recovery->has_swept &= recovery->daemon->deadlines_follow != UNLIMITED;
    recovery_transact(recovery, save_claim, begin);
}

static void free_scratch(void *context)
{
    arena_free(((struct recovery *)context)->scratch);
}

static struct recovery *recovery_new(struct daemon *daemon)
{
    struct recovery *const recovery = ARENA_NEW(daemon->arena, struct recovery);
    recovery->daemon = daemon;
    recovery->timer = alarm_new_timer(daemon->arena, daemon->loop, take_step, recovery);
    recovery->scratch = arena_new();
    arena_defer(daemon->arena, free_scratch, recovery);
    daemon->recovery = recovery;
    return recovery;
}

void recovery_start(struct daemon *daemon)
{
    if (!has_app(daemon))
        return;
    daemon->deadlines_follow = UNLIMITED;
    claim(recovery_new(daemon));
}

void recovery_follow_config(struct daemon *daemon)
{
    struct recovery *const recovery = daemon->recovery;
    if (!recovery && has_app(daemon)) {
        claim(recovery_new(daemon));
    } else if (recovery && recovery->is_waiting && recovery->next == claim) {
        /* The reload may have brought the credentials that the last sweep lacked. */
        recovery->has_swept &= !recovery->failures;
        step_later(recovery, 0, claim);
    }
}

void recovery_follow_outage(const struct error *failure, void *daemon)
{
    struct recovery *const recovery = ((struct daemon *)daemon)->recovery;
    if (failure || !recovery)
        return;
    recovery->has_swept = false;
    if (recovery->is_waiting && recovery->next == claim)
        step_later(recovery, 0, claim);
}
