/* A scratch copy of the rules: written out as text, and read back without a file being touched. */
#pragma once

#include "config/config.h"

/* The rules as "rules = ( ... );", in the order that they are tried, with a stand-in for each text that has
 * something to redact. */
const char *scratch_write(struct arena *arena, const struct config *config);

/*
 * The config's policy with the text's rules in place of its own, or NULL if there was an error. It lives as
 * long as both the arena and the config. A stand-in has its real text again. Adds every error and warning to
 * problems, those of review_routing too.
 */
const struct policy *scratch_read(struct arena *arena, const struct config *config, const char *text,
                                  struct problems *problems);
