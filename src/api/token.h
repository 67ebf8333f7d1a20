/* The operator's token, where the configuration names none: it is kept in a file beside the store. */
#pragma once

#include "base/error.h"
#include "config/config.h"

const char *token_path(struct arena *arena, const struct config *config);
/* Makes the file if it is missing and that is asked for. */
const char *token_read(struct arena *arena, const struct config *config, bool creates, struct error *error);
