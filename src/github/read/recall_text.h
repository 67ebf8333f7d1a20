/* Recalled posts for a language model: redacted, cut short, and without invisible characters. */
#pragma once

#include "github/read/recall.h"
#include "post/redact.h"

/* Quoted, and under 600 tokens. Lines without a last line end. Empty if there are no posts. */
const char *recall_text(struct arena *arena, const struct recollection *found,
                        const struct redactor *redactor);
/* Adds an object for each post to the array. */
void recall_put_posts(struct arena *arena, const struct recollection *found, const struct redactor *redactor,
                      json_object *list);
