#include "api/health.h"

bool health_answer(const struct workers *workers, struct request *request)
{
    const char *const method = request->method;
    const bool asks_readiness = text_equal(request->path, "/readyz");
    if ((!text_equal(method, "GET") && !text_equal(method, "HEAD")) ||
        (!asks_readiness && !text_equal(request->path, "/healthz")))
        return false;
    const char *const trouble = workers->stopping   ? "the router is stopping"
                                : !workers->storing ? "the store cannot be written"
                                : workers->stalled  ? "routing keeps failing; see the log"
                                                    : NULL;
    if (!asks_readiness)
        request_reply_reason(request, 200, "alive", "the router is running");
    else
        request_reply_reason(request, trouble ? 503 : 200, trouble ? "unavailable" : "ready",
                             text_or(trouble, "deliveries can be stored"));
    return true;
}
