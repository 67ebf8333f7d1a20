/* A body that an agent wants posted: checked, redacted, and split so that a marker fits before its block. */
#pragma once

#include "mcp/tool.h"
#include "post/meta.h"

struct submission {
    const char *text;
    json_object *fields; /* of the block that counts; or NULL */
};

bool submission_read(const struct tool_call *call, const char *body, struct submission *submission,
                     struct error *error);
/* Text and block, to tell one write from another. */
const char *submission_content(struct arena *arena, const struct submission *submission);
/* As it goes to GitHub, showing the speaker unless that is NULL. Gives NULL if it is too long. */
const char *submission_compose(struct arena *arena, const struct submission *submission, const char *speaker,
                               int64_t thread_id, const char *effect, struct error *error);
