/* All that the admin listener serves, and to whom. */
#include "admin/route.h"
#include "admin/status.h"

/* clang-format off */
const struct route routes[] = {
    {"GET", "/api/v1/status", ACCESS_OPERATOR, .read = status_read},
    {0},
};
/* clang-format on */
