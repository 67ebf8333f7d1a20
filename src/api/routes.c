/* The admin API: all its paths, and who may call them. */
#include "api/backfill.h"
#include "api/conversation.h"
#include "api/effects.h"
#include "api/events.h"
#include "api/explain.h"
#include "api/handoffs.h"
#include "api/listener.h"
#include "api/metrics.h"
#include "api/overview.h"
#include "api/status.h"

/* clang-format off */
const struct route api_routes[] = {
    {"GET", "/metrics", ACCESS_ANYONE, .start = metrics_serve},
    {"GET", "/api/v1/status", ACCESS_OPERATOR, .read = status_read},
    {"GET", "/api/v1/overview", ACCESS_OPERATOR, .read = overview_read, .start = overview_start},
    {"GET", "/api/v1/handoffs", ACCESS_OPERATOR, HANDOFFS_PARAMETERS, .read = api_handoffs_list},
    {"GET", "/api/v1/handoffs/*", ACCESS_OPERATOR, .read = api_handoffs_show},
    {"POST", "/api/v1/handoffs/*/offer", ACCESS_OPERATOR, .write = api_handoffs_offer},
    {"POST", "/api/v1/handoffs/*/reassign", ACCESS_OPERATOR, .write = api_handoffs_reassign},
    {"POST", "/api/v1/handoffs/*/cancel", ACCESS_OPERATOR, .write = api_handoffs_cancel},
    {"GET", "/api/v1/threads/*/*/*", ACCESS_OPERATOR, "cursor limit", .read = conversation_read},
    {"GET", "/api/v1/events", ACCESS_OPERATOR, EVENTS_PARAMETERS, .read = api_events_list},
    {"GET", "/api/v1/events/*", ACCESS_OPERATOR, .read = api_events_show},
    {"POST", "/api/v1/events/*/retry", ACCESS_OPERATOR, .write = api_events_retry},
    {"POST", "/api/v1/events/*/drop", ACCESS_OPERATOR, .write = api_events_drop},
    {"GET", "/api/v1/events/*/explain", ACCESS_OPERATOR, .read = explain_event},
    {"POST", "/api/v1/explain", ACCESS_OPERATOR, .read = explain_trial},
    {"GET", "/api/v1/rules", ACCESS_OPERATOR, .read = explain_list_rules},
    {"GET", "/api/v1/outbox", ACCESS_OPERATOR, EFFECTS_PARAMETERS, .read = api_effects_list},
    {"POST", "/api/v1/outbox/retry", ACCESS_OPERATOR, PARKED_PARAMETERS, .write = api_effects_retry_parked},
    {"POST", "/api/v1/outbox/drop", ACCESS_OPERATOR, PARKED_PARAMETERS, .write = api_effects_drop_parked},
    {"GET", "/api/v1/outbox/*", ACCESS_OPERATOR, .read = api_effects_show},
    {"POST", "/api/v1/outbox/*/retry", ACCESS_OPERATOR, .write = api_effects_retry},
    {"POST", "/api/v1/outbox/*/drop", ACCESS_OPERATOR, .write = api_effects_drop},
    {"GET", "/api/v1/backfill/*/*", ACCESS_OPERATOR, "since cursor", .start = backfill_list},
    {"POST", "/api/v1/backfill/*/*", ACCESS_OPERATOR, .write = backfill_write, .start = backfill_run},
    {0},
};
/* clang-format on */
