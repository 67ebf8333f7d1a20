/* What a person who reads a post on GitHub can see of it. */
#pragma once

#include "base/memory.h"

/* Without invisible characters. That is all that a title can hide. NULL gives NULL. */
const char *shown_title(struct arena *arena, const char *title);
/* Also without HTML comments. Code stays as it is, since it is shown. */
const char *shown_body(struct arena *arena, const char *body);
