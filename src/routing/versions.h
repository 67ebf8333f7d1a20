/*
 * Who wrote each version of a thread's title or opening post. Every webhook holds both texts, but names an
 * editor only of what it changed, and webhooks come in any order. So a text is known by its hash.
 */
#pragma once

#include "base/record.h"

struct version {
    const char *hash;
    const char *editor; /* NULL for the author, and for an agent's tool */
};
extern const struct shape version_shape;

/* The last few that were heard of. */
struct versions {
    struct version *items;
    size_t count, capacity;
};

/* Leaves the items that were there as they are, so that a copy of the list can be changed. */
void versions_add(struct arena *arena, struct versions *versions, struct version version);
/* Adds all who are known to have written that version. False if it is not known. */
bool versions_find_editors(struct arena *arena, const struct versions *versions, const char *hash,
                           struct texts *editors);
