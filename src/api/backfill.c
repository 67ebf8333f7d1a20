/* Routes that read a repository's threads from GitHub. */
#include <string.h>

#include "api/handlers.h"
#include "api/input.h"
#include "engine/look_ups.h"
#include "event/thread_name.h"
#include "github/read/look_up.h"
#include "recovery/backfill.h"
#include "store/repositories.h"

enum {
    MOST_LINKED = 25 /* issues and pull requests that one call reads beside those asked for */
};

struct wanted {
    int64_t number;
    const struct thread_kind *kind; /* NULL if it is not known */
};

struct job {
    const char *repository;
    ARRAY(struct wanted) wanted;
    size_t next; /* among those */
    struct backfill_threads threads;
    struct history reading;
    struct look_up checks;
    json_object *skipped;
};

/* A call that waits to hear whether its repository is served, which only the store knows after a rename. */
struct admission {
    struct api_call *call;
    void (*proceed)(struct api_call *call, const char *repository);
    const char *repository;
    bool is_served;
};

static void look_in_store(struct transaction *tx, void *context)
{
    struct admission *const admission = context;
    const struct repository known = repositories_by_name(tx->db, tx->arena, admission->repository);
    admission->is_served = policy_covers(&tx->config->policy, admission->repository) ||
                           policy_serves(&tx->config->policy, &known);
}

static void conclude_admission(const struct error *failure, void *context)
{
    const struct admission *const admission = context;
    struct api_call *const call = admission->call;
    if (failure)
        api_refuse(call, 503, "%s", failure->message);
    else if (!thread_name_is_repository(admission->repository))
        api_refuse(call, 400, "the repository is not of the form OWNER/REPO");
    else if (!admission->is_served)
        api_refuse(call, 400, "%s is not in repositories", admission->repository);
    else if (!call->api->sender->github)
        api_refuse(call, 409, "a dry run does not talk to GitHub");
    else {
        admission->proceed(call, admission->repository);
        return;
    }
    api_reply(call);
}

static void admit(struct api_call *call, void (*proceed)(struct api_call *call, const char *repository))
{
    workers_read(
        call->api->workers,
        (struct task){.run = look_in_store,
                      .done = conclude_admission,
                      .context = ARENA_MAKE(call->arena, struct admission, call, proceed,
                                            .repository = texts_join(call->arena, &call->operands, "/"))});
}

static void refuse_unread(struct api_call *call, const char *repository, struct github_verdict verdict)
{
    api_refuse(call, 502, "%s cannot be read: %s%s%s", repository,
               redact_text(call->arena, call->config->policy.redactor, verdict.cause),
               verdict.wait ? "; GitHub asks to wait " : "",
               verdict.wait ? duration_format(call->arena, verdict.wait) : "");
}

/* The first that is served, from that one on; or NULL. */
static const struct thread_kind *served_from(const struct api_call *call, const struct thread_kind *kind)
{
    while (kind->name && !policy_serves_kind(&call->config->policy, kind))
        kind++;
    return kind->name ? kind : NULL;
}

static void listed(struct github_verdict verdict, void *context)
{
    struct api_call *const call = context;
    const struct history_list *const list = call->context;
    json_object *const numbers = json_put_array(call->result, "threads");
    ARRAY_EACH (number, &list->numbers)
        json_put_number(numbers, NULL, *number);
    const struct thread_kind *const next = list->cursor ? list->kind : served_from(call, list->kind + 1);
    json_put_string(call->result, "kind", list->kind->name);
    if (next)
        json_put_string(call->result, "next",
                        text_format(call->arena, "%s:%s", next->name, text_or(list->cursor, "")));
    if (verdict.kind != GITHUB_DONE)
        refuse_unread(call, list->repository, verdict);
    api_reply(call);
}

static void start_listing(struct api_call *call, const char *repository)
{
    struct history_list *const list = call->context = ARENA_NEW(call->arena, struct history_list);
    list->repository = repository;
    /* A cursor is a kind, a colon and GitHub's own cursor. */
    const char *const cursor = json_string_at(call->input, "cursor");
    const char *const colon = cursor ? strchr(cursor, ':') : NULL;
    list->kind = colon ? thread_kind_named(text_slice(call->arena, cursor, (size_t)(colon - cursor)))
                       : served_from(call, thread_kinds);
    list->cursor = colon && colon[1] ? colon + 1 : NULL;
    const bool is_valid =
        list->kind && policy_serves_kind(&call->config->policy, list->kind) && (colon || text_empty(cursor));
    if ((is_valid || api_refuse(call, 400, "cursor must be the \"next\" of an earlier page")) &&
        (clock_parse(json_string_at(call->input, "since"), &list->since) ||
         api_refuse(call, 400, "since must be a time in ISO 8601")))
        history_list(call->arena, call->api->sender->github, list, listed, call);
    else
        api_reply(call);
}

/* One page of the numbers of those that changed "since". */
void backfill_list(struct api_call *call)
{
    admit(call, start_listing);
}

void backfill_write(struct transaction *tx, struct api_call *call)
{
    const struct job *const job = call->context;
    const bool applies = json_true_at(call->input, "apply");
    json_put_bool(call->result, "applied", applies);
    backfill_decide(tx->engine, &job->threads, applies, json_put_array(call->result, "threads"));
    json_put(call->result, "skipped", job->skipped);
}

static void read_next(struct api_call *call);

static void want(struct api_call *call, int64_t number, const struct thread_kind *kind)
{
    struct job *const job = call->context;
    ARRAY_EACH (wanted, &job->wanted)
        if (wanted->number == number)
            return;
    if (job->wanted.count < BACKFILL_THREADS_PER_CALL + MOST_LINKED)
        *ARRAY_ADD(call->arena, &job->wanted) = (struct wanted){number, kind};
}

/* If this fails, the look-up that follows any new head tries again, and is parked with the cause. */
static void take_checks(struct github_verdict verdict, void *context)
{
    struct api_call *const call = context;
    const struct job *const job = call->context;
    if (verdict.kind == GITHUB_DONE && event_checks_result(job->checks.events.items))
        job->threads.items[job->threads.count - 1].checks = *job->checks.events.items;
    read_next(call);
}

static void read_checks(struct api_call *call)
{
    struct job *const job = call->context;
    const struct policy *const policy = &call->config->policy;
    const struct event *const pull = &job->reading.thread;
    job->checks =
        (struct look_up){call->arena,
                         job->reading.kind,
                         {0, pull->repository, pull->repository_id, .node_id = pull->repository_node},
                         pull->number,
                         look_ups_request(call->arena, policy, &(struct effect){0}),
                         .required_checks = &policy->checks.required};
    look_up_start(call->api->sender->github, &job->checks, take_checks, call);
}

static void take_history(struct github_verdict verdict, void *context)
{
    struct api_call *const call = context;
    struct job *const job = call->context;
    if (verdict.kind == GITHUB_DONE) {
        const struct history *const history = &job->reading;
        *ARRAY_ADD(call->arena, &job->threads) = (struct backfill_thread){.history = *history};
        ARRAY_EACH (number, &history->links)
            want(call, *number, history->kind == ISSUE ? PULL_REQUEST : ISSUE);
        if (history->kind->has_commits && !history->thread.closed && !call->api->workers->stopping &&
            policy_has_checks_rule(&call->config->policy, NULL)) {
            read_checks(call);
            return;
        }
    } else if (verdict.kind == GITHUB_MISSING || verdict.kind == GITHUB_REFUSED) {
        json_object *const item = json_put_object(job->skipped, NULL);
        json_put_string(item, "thread",
                        journal_thread_name(call->arena, job->repository, job->reading.thread.number));
        json_put_string(item, "cause", verdict.cause);
    } else {
        refuse_unread(call, job->repository, verdict);
        api_reply(call);
        return;
    }
    read_next(call);
}

static void read_next(struct api_call *call)
{
    struct job *const job = call->context;
    if (call->api->workers->stopping) {
        api_refuse(call, 503, "the router is stopping");
        api_reply(call);
    } else if (job->next == job->wanted.count) {
        api_transact(call);
    } else {
        const struct wanted wanted = job->wanted.items[job->next++];
        job->reading = (struct history){.kind = wanted.kind,
                                        .with_changes = true,
                                        .thread = {.repository = job->repository, .number = wanted.number},
                                        .kinds = &call->config->policy.threads,
                                        .complete_to = clock_now() - call->config->github.read_lag};
        history_read(call->arena, call->api->sender->github, &job->reading, take_history, call);
    }
}

static bool check_input(struct api_call *call)
{
    json_object *const numbers = json_at(call->input, "threads"), *const apply =
                                                                      json_at(call->input, "apply");
    bool valid = json_length(numbers) > 0 && json_length(numbers) <= BACKFILL_THREADS_PER_CALL &&
                 (!apply || json_object_is_type(apply, json_type_boolean));
    JSON_EACH (item, numbers)
        valid &= json_number_at(item.value, NULL) >= 1 && json_number_at(item.value, NULL) <= INT32_MAX;
    return valid || api_refuse(call, 400, "threads must be 1 to %d thread numbers, and apply true or false",
                               BACKFILL_THREADS_PER_CALL);
}

static void start_reading(struct api_call *call, const char *repository)
{
    struct job *const job = call->context = ARENA_NEW(call->arena, struct job);
    job->repository = repository;
    job->skipped = json_new_array(call->arena);
    const char *kind = NULL;
    if (!check_input(call) || !api_choice(call, "kind", &call->config->policy.threads, &kind)) {
        api_reply(call);
        return;
    }
    JSON_EACH (number, json_at(call->input, "threads"))
        want(call, json_number_at(number.value, NULL), thread_kind_named(kind));
    read_next(call);
}

/* Decides the "threads" with those numbers; for good only with "apply". */
void backfill_run(struct api_call *call)
{
    admit(call, start_reading);
}
