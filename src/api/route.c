#include "api/route.h"

static void reset(struct api_call *call)
{
    call->status = 200;
    call->result = json_new_object(call->arena);
}

bool api_refuse(struct api_call *call, int status, const char *format, ...)
{
    const char *const reason = TEXT_OF_ARGUMENTS(call->arena, format);
    reset(call);
    call->status = status;
    json_put_string(call->result, "status", status < 500 ? "refused" : "unavailable");
    json_put_string(call->result, "reason", reason);
    return false;
}

void api_forget(struct api_call *call)
{
    arena_free(call->arena);
}

void api_reply(struct api_call *call)
{
    request_add_header(call->request, "Cache-Control", "no-store");
    request_reply_json(call->request, call->status, call->result);
    api_forget(call);
}

static void run(struct transaction *tx, void *context)
{
    struct api_call *const call = context;
    reset(call);
    (call->route->write ? call->route->write : call->route->read)(tx, call);
}

static void done(const struct error *failure, void *context)
{
    struct api_call *const call = context;
    failure = *call->late_failure.message ? &call->late_failure : failure;
    if (failure)
        api_refuse(call, 503, "the store failed: %s", failure->message);
    api_reply(call);
}

void api_transact(struct api_call *call)
{
    (call->route->write ? workers_write : workers_read)(
        call->api->workers, (struct task){.run = run, .done = done, .context = call});
}
