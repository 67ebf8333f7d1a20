/* Recalled posts as text for a language model: redacted, quoted, and under 600 tokens. */
#pragma once

#include "github/recall.h"
#include "protocol/redact.h"

/* Lines without a last line end. Empty if there are no posts. */
const char *recall_text(struct arena *arena, const struct recollection *found,
                        const struct redactor *redactor);
