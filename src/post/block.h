/* The syntax of rj-meta blocks: where they are in a post, and whether they hold one unambiguous JSON object.
 */
#pragma once

#include "base/json.h"
#include "post/markdown.h"

struct block {
    const char *start, *end; /* of what should be the JSON */
    const char *fault;       /* what is wrong with the comment around it, or NULL */
};

struct blocks {
    struct block *items;
    size_t count, capacity;
};

/* Those outside code and quotations, in order. */
struct blocks block_find_all(struct arena *arena, struct outline *outline);

/* The block's object, or NULL with the fault and its likely cause. */
json_object *block_parse(struct arena *arena, const struct block *block, struct error *error);
/* What a block that can't be parsed seems to give as "from" or "message_type", or NULL. */
const char *block_guess(struct arena *arena, const struct block *block, const char *key);
