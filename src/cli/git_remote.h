/* The remote of the checkout that holds the working directory. */
#pragma once

#include "base/error.h"

/* The URL of origin, else of the first remote, by one run of git that may take a second. Or NULL. */
const char *git_remote_url(struct arena *arena, struct error *error);
