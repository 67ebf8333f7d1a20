/* Writes an offer as a prompt in Markdown. Text that is not trusted is fenced off, and marked as data. */
#pragma once

#include "base/json.h"

/* offer is a notice's data. comments are those that thread_get gave, or NULL. */
const char *prompt_write(struct arena *arena, json_object *offer, json_object *comments);
