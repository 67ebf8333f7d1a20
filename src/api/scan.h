/* One page of a long list, the newest first, at a cost that does not depend on the filters. */
#pragma once

#include "api/route.h"

struct scan {
    const char *list; /* the result's member */
    /* Gives rows with an "id", falling. It takes the id to stay below, a number of rows, and the key if any.
     */
    const char *statement;
    struct value key;
    /* Each of these inputs that is given must equal the column of its name. Joined by spaces. */
    const char *filters;
    const char *searched; /* the columns in which the input "search" is looked for, likewise; or NULL */
    void (*view)(struct round *round, struct arena *arena, const struct row *row, json_object *object);
};

/* Also reads "cursor", "limit", and "repository", which it looks for at the start of the column "thread". */
void api_scan(struct round *round, struct api_call *call, const struct scan *scan);
