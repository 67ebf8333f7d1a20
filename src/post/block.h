/* The syntax of rj-meta blocks: where they are in a post, and whether each holds one JSON object. */
#pragma once

#include "base/json.h"
#include "post/markdown.h"

struct block {
    const char *start, *end; /* of what should be the JSON */
    const char *fault;       /* what is wrong with the comment around it, or NULL */
};

NAMED_ARRAY(blocks, struct block);

/* Those outside code and quotations, in order. */
struct blocks block_find_all(struct arena *arena, struct outline *outline);
/*
 * The last thing outside the real blocks that was meant as one, with the cause as its fault; else start is
 * NULL. It must not be acted on, since escaping is how quoted text is kept harmless.
 */
struct block block_find_near_miss(struct arena *arena, struct outline *outline, const struct blocks *real);

/* The block's object, or NULL with the fault and its likely cause. */
json_object *block_parse(struct arena *arena, const struct block *block, struct error *error);
/* The object of the last one, even if it is the router's own; NULL if there is none, or it is broken. */
json_object *block_last(struct arena *arena, struct outline *outline);
/* What a block that can't be parsed seems to give as "from" or "message_type", or NULL. */
const char *block_guess(struct arena *arena, const struct block *block, const char *key);
