/* The running router: it builds the parts, joins them, and reloads and stops them. */
#pragma once

#include "config/config.h"

/* Until SIGTERM or SIGINT, and the drain that follows. */
bool daemon_serve(const struct config *config, bool dry_run, struct error *error);
