/* A scratch copy of the rules: written out as text, and read back without a file being touched. */
#pragma once

#include "config/config.h"

/* The rules as "rules = ( ... );", in the order that they are tried, with each text redacted. */
const char *scratch_write(struct arena *arena, const struct policy *policy);

/*
 * The config's policy with the text's rules in place of its own, or NULL if there was an error. It lives as
 * long as both the arena and the config. Adds every error and warning to problems.
 */
const struct policy *scratch_read(struct arena *arena, const struct config *config, const char *text,
                                  struct problems *problems);
