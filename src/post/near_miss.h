/* What was meant as an rj-meta block, but is none. It is never read: escaping is how text is kept harmless.
 */
#pragma once

#include "post/block.h"

/* The last one outside the real blocks, with the cause as its fault. Without one, start is NULL. */
struct block near_miss_find(struct arena *arena, struct outline *outline, const struct blocks *real);
