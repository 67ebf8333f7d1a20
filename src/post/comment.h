/* A comment as the router sends it: text, a hidden marker that names the effect, and perhaps a block. */
#pragma once

#include "base/memory.h"

enum {
    COMMENT_NO_THREAD = 0, /* the thread id in the marker of an opening post */
    COMMENT_MAX_CHARACTERS = 65536,
    COMMENT_MAX_BLOCK_CHARACTERS = 49152
};

/*
 * effect is letters, digits, "-" and "_". block may be NULL, and is never cut. Text that does not fit is cut,
 * saying so. A code fence that it leaves open is closed, so that marker and block stay hidden and count.
 */
const char *comment_compose(struct arena *arena, int64_t thread_id, const char *effect, const char *text,
                            const char *block);

/*
 * The effect that a comment's marker names, if the marker's hash fits this thread and all the rest of the
 * body, whatever its line ends and outer spaces; else NULL. Anyone can compute it: check the author too.
 */
const char *comment_effect(struct arena *arena, int64_t thread_id, const char *body);
/* The last paragraph of a routing comment starts so, once the work has gone to another agent. */
#define COMMENT_POSTSCRIPT "\n\n**Now with "
/* Both are composed. It gives the newer, but with the earlier's text before the postscript. */
const char *comment_amend(struct arena *arena, int64_t thread_id, const char *earlier, const char *newer);

/* Puts a line on top that shows whose words they are, since they stand under the router's login. */
const char *comment_sign(struct arena *arena, const char *speaker, const char *text);
/* The body without that line and its last marker, whether or not the marker fits. */
const char *comment_without_marker(struct arena *arena, const char *body);
/* The body without any block or marker, even a broken or quoted one. Those in code are examples, and stay. */
const char *comment_words(struct arena *arena, const char *body);
