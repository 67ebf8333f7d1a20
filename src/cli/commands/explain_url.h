/* Explains a post on GitHub, which it reads with the configuration's credentials. */
#pragma once

#include "cli/command.h"
#include "simulate/what_if.h"

/* The opening post, or the comment that "#discussioncomment-N" names. It exits on a failure. */
json_object *explain_url(const struct call *call, const char *url, const struct what_if *what_if);
