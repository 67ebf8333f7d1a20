/* The /rj commands in a comment. */
#pragma once

#include "post/markdown.h"

enum verb {
    VERB_UNKNOWN,
    VERB_ASSIGN,
    VERB_RETRY,
    VERB_CANCEL,
    VERB_RESOLVE,
};
extern const char *const verb_names[];

struct rj_command {
    enum verb verb;
    const char *word;               /* the verb as it was typed; "" if there is none */
    const char *agent, *handoff_id; /* or NULL */
    const char *start, *end;        /* in the outline's text. Other words may follow on its line */
};

NAMED_ARRAY(rj_commands, struct rj_command);

struct rj_commands rj_commands_read(struct arena *arena, struct outline *outline);
/* The rest of the comment, trimmed. */
const char *rj_commands_remove(struct arena *arena, const char *body);
