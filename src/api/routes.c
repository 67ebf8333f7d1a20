/* All that the admin listener serves, and to whom. */
#include "api/backfill.h"
#include "api/conversation.h"
#include "api/effects.h"
#include "api/events.h"
#include "api/explain.h"
#include "api/handoffs.h"
#include "api/metrics.h"
#include "api/overview.h"
#include "api/route.h"
#include "api/status.h"
#include "dashboard/assets.h"
#include "mcp/mcp.h"

/* clang-format off */
const struct route routes[] = {
    {"GET", "/", ACCESS_ANYONE, .start = assets_serve},
    {"HEAD", "/", ACCESS_ANYONE, .start = assets_serve},
    {"GET", "/assets/*", ACCESS_ANYONE, .start = assets_serve},
    {"HEAD", "/assets/*", ACCESS_ANYONE, .start = assets_serve},
    {"GET", "/metrics", ACCESS_ANYONE, .start = metrics_serve},
    {"POST", "/mcp", ACCESS_AGENT, .start = mcp_serve},
    {"GET", "/api/v1/status", ACCESS_OPERATOR, .read = status_read},
    {"GET", "/api/v1/overview", ACCESS_OPERATOR, .start = overview_serve},
    {"GET", "/api/v1/handoffs", ACCESS_OPERATOR, HANDOFFS_PARAMETERS, .read = handoffs_list},
    {"GET", "/api/v1/handoffs/*", ACCESS_OPERATOR, .read = handoffs_show},
    {"POST", "/api/v1/handoffs/*/offer", ACCESS_OPERATOR, .write = handoffs_offer},
    {"POST", "/api/v1/handoffs/*/reassign", ACCESS_OPERATOR, .write = handoffs_reassign},
    {"POST", "/api/v1/handoffs/*/cancel", ACCESS_OPERATOR, .write = handoffs_cancel},
    {"GET", "/api/v1/threads/*/*/*", ACCESS_OPERATOR, "cursor limit", .read = conversation_read},
    {"GET", "/api/v1/events", ACCESS_OPERATOR, EVENTS_PARAMETERS, .read = events_list},
    {"GET", "/api/v1/events/*", ACCESS_OPERATOR, .read = events_show},
    {"POST", "/api/v1/events/*/retry", ACCESS_OPERATOR, .write = events_retry},
    {"POST", "/api/v1/events/*/drop", ACCESS_OPERATOR, .write = events_drop},
    {"GET", "/api/v1/events/*/explain", ACCESS_OPERATOR, .read = explain_event},
    {"POST", "/api/v1/explain", ACCESS_OPERATOR, .read = explain_trial},
    {"GET", "/api/v1/rules", ACCESS_OPERATOR, .read = explain_list_rules},
    {"GET", "/api/v1/outbox", ACCESS_OPERATOR, EFFECTS_PARAMETERS, .read = effects_list},
    {"POST", "/api/v1/outbox/retry", ACCESS_OPERATOR, PARKED_PARAMETERS, .write = effects_retry_parked},
    {"POST", "/api/v1/outbox/drop", ACCESS_OPERATOR, PARKED_PARAMETERS, .write = effects_drop_parked},
    {"GET", "/api/v1/outbox/*", ACCESS_OPERATOR, .read = effects_show},
    {"POST", "/api/v1/outbox/*/retry", ACCESS_OPERATOR, .write = effects_retry},
    {"POST", "/api/v1/outbox/*/drop", ACCESS_OPERATOR, .write = effects_drop},
    {"GET", "/api/v1/backfill/*/*", ACCESS_OPERATOR, "since cursor", .start = backfill_list},
    {"POST", "/api/v1/backfill/*/*", ACCESS_OPERATOR, .start = backfill_run},
    {0},
};
/* clang-format on */
