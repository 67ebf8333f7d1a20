/* The admin API: all its paths, and who may call them. */
#include "api/handlers.h"
#include "api/listener.h"

#define EVENT_FILTERS "outcome kind source sender repository thread search echoes cursor limit total"
#define HANDOFF_FILTERS "state agent sender repository thread overdue unsettled cursor limit total"
#define EFFECT_FILTERS "kind agent lane repository thread cursor limit"

/* clang-format off */
const struct route api_routes[] = {
    {"GET", "/metrics", ACCESS_ANYONE, .start = metrics_serve},
    {"GET", "/api/v1/status", ACCESS_OPERATOR, .read = status_read},
    {"GET", "/api/v1/overview", ACCESS_OPERATOR, .read = overview_read, .start = overview_start},
    {"GET", "/api/v1/agents", ACCESS_OPERATOR, "period", .read = agents_compare},
    {"GET", "/api/v1/chains", ACCESS_OPERATOR, "stage cursor limit", .read = chains_list},
    {"GET", "/api/v1/chains/*", ACCESS_OPERATOR, .read = chains_show},
    {"GET", "/api/v1/handoffs", ACCESS_OPERATOR, HANDOFF_FILTERS, .read = api_handoffs_list},
    {"GET", "/api/v1/handoffs/*", ACCESS_OPERATOR, .read = api_handoffs_show},
    {"POST", "/api/v1/handoffs/*/offer", ACCESS_OPERATOR, .write = api_handoffs_show, .order = ORDER_RETRY},
    {"POST", "/api/v1/handoffs/*/reassign", ACCESS_OPERATOR, .write = api_handoffs_show, .order = ORDER_REASSIGN},
    {"POST", "/api/v1/handoffs/*/resolve", ACCESS_OPERATOR, .write = api_handoffs_show, .order = ORDER_RESOLVE},
    {"POST", "/api/v1/handoffs/*/cancel", ACCESS_OPERATOR, .write = api_handoffs_show, .order = ORDER_DROP},
    {"GET", "/api/v1/threads/*/*/*", ACCESS_OPERATOR, "cursor limit versions", .read = conversation_read},
    {"POST", "/api/v1/threads/*/*/*/forget", ACCESS_OPERATOR, .write = conversation_forget},
    {"GET", "/api/v1/events", ACCESS_OPERATOR, EVENT_FILTERS, .read = api_events_list},
    {"GET", "/api/v1/events/*", ACCESS_OPERATOR, "versions", .read = api_events_show},
    {"POST", "/api/v1/events/*/retry", ACCESS_OPERATOR, .write = api_events_show, .order = ORDER_RETRY},
    {"POST", "/api/v1/events/*/drop", ACCESS_OPERATOR, .write = api_events_show, .order = ORDER_DROP},
    {"GET", "/api/v1/events/*/explain", ACCESS_OPERATOR, .read = explain_event},
    {"POST", "/api/v1/explain", ACCESS_OPERATOR, .read = explain_playground},
    {"GET", "/api/v1/rules", ACCESS_OPERATOR, .read = status_list_rules},
    {"GET", "/api/v1/outbox", ACCESS_OPERATOR, "state total " EFFECT_FILTERS, .read = api_effects_list},
    {"POST", "/api/v1/outbox/retry", ACCESS_OPERATOR, EFFECT_FILTERS,
     .write = api_effects_list, .order = ORDER_RETRY},
    {"POST", "/api/v1/outbox/drop", ACCESS_OPERATOR, EFFECT_FILTERS,
     .write = api_effects_list, .order = ORDER_DROP},
    {"GET", "/api/v1/outbox/*", ACCESS_OPERATOR, .read = api_effects_show},
    {"POST", "/api/v1/outbox/*/retry", ACCESS_OPERATOR, .write = api_effects_show, .order = ORDER_RETRY},
    {"POST", "/api/v1/outbox/*/drop", ACCESS_OPERATOR, .write = api_effects_show, .order = ORDER_DROP},
    {"GET", "/api/v1/backfill/*/*", ACCESS_OPERATOR, "since cursor", .start = backfill_list},
    {"POST", "/api/v1/backfill/*/*", ACCESS_OPERATOR, .write = backfill_write, .start = backfill_run},
    {0},
};
/* clang-format on */
