/* Routes that read a repository's discussions from GitHub. */
#include "recovery/backfill.h"
#include "api/handlers.h"
#include "api/input.h"
#include "event/thread_name.h"
#include "store/repositories.h"

struct job {
    const char *repository;
    struct histories histories;
    struct history reading;
    size_t next; /* in the call's threads */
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

static void listed(struct github_verdict verdict, void *context)
{
    struct api_call *const call = context;
    const struct history_list *const list = call->context;
    json_object *const numbers = json_put_array(call->result, "threads");
    ARRAY_EACH (number, &list->numbers)
        json_put_number(numbers, NULL, *number);
    json_put_string(call->result, "next", list->cursor);
    if (verdict.kind != GITHUB_DONE)
        refuse_unread(call, list->repository, verdict);
    api_reply(call);
}

static void start_listing(struct api_call *call, const char *repository)
{
    struct history_list *const list = call->context = ARENA_NEW(call->arena, struct history_list);
    list->repository = repository;
    list->cursor = json_string_at(call->input, "cursor");
    if (clock_parse(json_string_at(call->input, "since"), &list->since) ||
        api_refuse(call, 400, "since must be a time in ISO 8601"))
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
    backfill_decide(tx->engine, &job->histories, applies, json_put_array(call->result, "threads"));
    json_put(call->result, "skipped", job->skipped);
}

static void read_next(struct api_call *call);

static void take_history(struct github_verdict verdict, void *context)
{
    struct api_call *const call = context;
    struct job *const job = call->context;
    if (verdict.kind == GITHUB_DONE) {
        *ARRAY_ADD(call->arena, &job->histories) = job->reading;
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
    json_object *const numbers = json_at(call->input, "threads");
    if (call->api->workers->stopping) {
        api_refuse(call, 503, "the router is stopping");
        api_reply(call);
    } else if (job->next == json_length(numbers)) {
        api_transact(call);
    } else {
        const int64_t number = json_number_at(json_object_array_get_idx(numbers, job->next++), NULL);
        job->reading = (struct history){.thread = {.repository = job->repository, .number = number},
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
    return valid ||
           api_refuse(call, 400, "threads must be 1 to %d discussion numbers, and apply true or false",
                      BACKFILL_THREADS_PER_CALL);
}

static void start_reading(struct api_call *call, const char *repository)
{
    struct job *const job = call->context = ARENA_NEW(call->arena, struct job);
    job->repository = repository;
    job->skipped = json_new_array(call->arena);
    if (check_input(call))
        read_next(call);
    else
        api_reply(call);
}

/* Decides the "threads" with those numbers; for good only with "apply". */
void backfill_run(struct api_call *call)
{
    admit(call, start_reading);
}
