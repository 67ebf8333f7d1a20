/* The running router: it builds the parts, joins them, and reloads and stops them. One thread, the loop, does
 * all HTTP. */
#pragma once

#include "config/config.h"

/* Until SIGTERM or SIGINT, and the drain that follows. Takes over the reference to the config. */
bool daemon_serve(const struct config *config, bool dry_run, struct error *error);
