/* Explains a post on GitHub, which it reads with the configuration's credentials. */
#pragma once

#include "cli/command.h"

/* The opening post, or the comment that "#discussioncomment-N" names. It exits on a failure. */
json_object *explain_url(const struct call *call, const char *url);
