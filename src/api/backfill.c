#include "api/backfill.h"

#include <inttypes.h>

#include "base/clock.h"
#include "event/thread_name.h"
#include "recovery/backfill.h"

struct job {
    struct api_call *call;
    const char *repository;
    struct history_list list;
    struct histories histories;
    struct history reading;
    size_t next; /* in the call's threads */
    bool applies;
    json_object *skipped;
};

/* Ends the call if it gives NULL. */
static struct job *begin(struct api_call *call)
{
    struct job *const job = call->context = ARENA_NEW(call->arena, struct job);
    job->call = call;
    job->repository = texts_join(call->arena, &call->operands, "/");
    if (!thread_name_is_repository(job->repository))
        api_refuse(call, 400, "the repository is not of the form OWNER/REPO");
    else if (!policy_covers(&call->config->policy, job->repository))
        api_refuse(call, 400, "%s is not in repositories", job->repository);
    else if (!call->api->sender->github)
        api_refuse(call, 409, "a dry run does not talk to GitHub");
    else
        return job;
    api_reply(call);
    return NULL;
}

static void pass_on_failure(const struct job *job, struct github_verdict verdict)
{
    struct api_call *const call = job->call;
    api_refuse(call, 502, "%s cannot be read: %s%s%s", job->repository,
               redact_text(call->arena, call->config->policy.redactor, verdict.cause),
               verdict.wait ? "; GitHub asks to wait " : "",
               verdict.wait ? duration_format(call->arena, verdict.wait) : "");
    api_reply(call);
}

static void listed(struct github_verdict verdict, void *context)
{
    const struct job *const job = context;
    if (verdict.kind != GITHUB_DONE) {
        pass_on_failure(job, verdict);
        return;
    }
    json_object *const numbers = json_put_array(job->call->result, "threads");
    ARRAY_EACH (number, &job->list.numbers)
        json_put_number(numbers, NULL, *number);
    json_put_string(job->call->result, "next", job->list.cursor);
    api_reply(job->call);
}

void backfill_list(struct api_call *call)
{
    struct job *const job = begin(call);
    if (!job)
        return;
    job->list.repository = job->repository;
    job->list.cursor = json_string_at(call->input, "cursor");
    if (clock_parse(json_string_at(call->input, "since"), &job->list.since)) {
        history_list(call->arena, call->api->sender->github, &job->list, listed, job);
    } else {
        api_refuse(call, 400, "since must be a time in ISO 8601");
        api_reply(call);
    }
}

void backfill_write(struct transaction *tx, struct api_call *call)
{
    const struct job *const job = call->context;
    json_object *const result = call->result;
    json_put_bool(result, "applied", job->applies);
    backfill_decide(tx->engine, &job->histories, job->applies, json_put_array(result, "threads"));
    json_put(result, "skipped", job->skipped);
}

static void read_next(struct job *job);

static void take_history(struct github_verdict verdict, void *context)
{
    struct job *const job = context;
    if (verdict.kind == GITHUB_DONE) {
        *ARRAY_ADD(job->call->arena, &job->histories) = job->reading;
    } else if (verdict.kind == GITHUB_MISSING || verdict.kind == GITHUB_REFUSED) {
        json_object *const item = json_put_object(job->skipped, NULL);
        json_put_string(
            item, "thread",
            text_format(job->call->arena, "%s#%" PRId64, job->repository, job->reading.thread.number));
        json_put_string(item, "cause", verdict.cause);
    } else {
        pass_on_failure(job, verdict);
        return;
    }
    read_next(job);
}

static void read_next(struct job *job)
{
    struct api_call *const call = job->call;
    json_object *const numbers = json_at(call->input, "threads");
    if (call->api->workers->stopping) {
        api_refuse(call, 503, "the router is stopping");
        api_reply(call);
    } else if (job->next == json_length(numbers)) {
        api_transact(call);
    } else {
        const int64_t number = json_number_at(json_object_array_get_idx(numbers, job->next++), NULL);
        job->reading = (struct history){.thread = {.repository = job->repository, .number = number}};
        history_read(call->arena, call->api->sender->github, &job->reading, take_history, job);
    }
}

static bool are_numbers(json_object *numbers)
{
    JSON_EACH (item, numbers)
        if (json_number_at(item.value, NULL) < 1 || json_number_at(item.value, NULL) > INT32_MAX)
            return false;
    return json_length(numbers) > 0 && json_length(numbers) <= BACKFILL_THREADS_PER_CALL;
}

void backfill_run(struct api_call *call)
{
    struct job *const job = begin(call);
    if (!job)
        return;
    json_object *const apply = json_at(call->input, "apply");
    job->applies = json_true_at(apply, NULL);
    job->skipped = json_new_array(call->arena);
    if (are_numbers(json_at(call->input, "threads")) &&
        (!apply || json_object_is_type(apply, json_type_boolean))) {
        read_next(job);
    } else {
        api_refuse(call, 400, "threads must be 1 to %d discussion numbers, and apply true or false",
                   BACKFILL_THREADS_PER_CALL);
        api_reply(call);
    }
}
