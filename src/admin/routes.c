/* All that the admin listener serves, and to whom. */
#include "admin/conversation.h"
#include "admin/handoffs.h"
#include "admin/route.h"
#include "admin/status.h"

/* clang-format off */
const struct route routes[] = {
    {"GET", "/api/v1/status", ACCESS_OPERATOR, .read = status_read},
    {"GET", "/api/v1/handoffs", ACCESS_OPERATOR, HANDOFFS_PARAMETERS, .read = handoffs_list},
    {"GET", "/api/v1/handoffs/*", ACCESS_OPERATOR, .read = handoffs_show},
    {"POST", "/api/v1/handoffs/*/offer", ACCESS_OPERATOR, .write = handoffs_offer},
    {"POST", "/api/v1/handoffs/*/reassign", ACCESS_OPERATOR, .write = handoffs_reassign},
    {"POST", "/api/v1/handoffs/*/cancel", ACCESS_OPERATOR, .write = handoffs_cancel},
    {"GET", "/api/v1/threads/*/*/*", ACCESS_OPERATOR, "cursor limit", .read = conversation_read},
    {0},
};
/* clang-format on */
