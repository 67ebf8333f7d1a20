/* Routes that read a repository's discussions from GitHub. */
#include "recovery/backfill.h"
#include "api/handlers.h"
#include "api/input.h"
#include "event/thread_name.h"

struct job {
    const char *repository;
    struct histories histories;
    struct history reading;
    size_t next; /* in the call's threads */
    json_object *skipped;
};

static bool check_repository(struct api_call *call, const char *repository)
{
    if (!thread_name_is_repository(repository))
        return api_refuse(call, 400, "the repository is not of the form OWNER/REPO");
    if (!policy_covers(&call->config->policy, repository))
        return api_refuse(call, 400, "%s is not in repositories", repository);
    return call->api->sender->github || api_refuse(call, 409, "a dry run does not talk to GitHub");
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

/* One page of the numbers of those that changed "since". */
void backfill_list(struct api_call *call)
{
    struct history_list *const list = call->context = ARENA_NEW(call->arena, struct history_list);
    list->repository = texts_join(call->arena, &call->operands, "/");
    list->cursor = json_string_at(call->input, "cursor");
    if (check_repository(call, list->repository) &&
        (clock_parse(json_string_at(call->input, "since"), &list->since) ||
         api_refuse(call, 400, "since must be a time in ISO 8601")))
        history_list(call->arena, call->api->sender->github, list, listed, call);
    else
        api_reply(call);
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
        job->reading = (struct history){.thread = {.repository = job->repository, .number = number}};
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

/* Decides the "threads" with those numbers; for good only with "apply". */
void backfill_run(struct api_call *call)
{
    struct job *const job = call->context = ARENA_NEW(call->arena, struct job);
    job->repository = texts_join(call->arena, &call->operands, "/");
    job->skipped = json_new_array(call->arena);
    if (check_repository(call, job->repository) && check_input(call))
        read_next(call);
    else
        api_reply(call);
}
