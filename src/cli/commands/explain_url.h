/* Explains a post on GitHub, which it reads with the configuration's credentials. */
#pragma once

#include "cli/command.h"

/* The opening post, or the comment that "#discussioncomment-N" names. On NULL the reason has been printed. */
json_object *explain_url(struct arena *arena, const struct config *config, const char *url);
