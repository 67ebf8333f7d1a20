/* The dashboard's files, which dashboard/files.am lists. They hold no data, so anyone may have them. */
#pragma once

#include "api/route.h"

extern const struct route dashboard_routes[];
