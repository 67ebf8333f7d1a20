/* The newest trusted discussions of a category, by one query that is waited for. For commands. */
#pragma once

#include "base/texts.h"
#include "github/site.h"

enum {
    RECALL_POSTS = 5
};

struct recall_request {
    struct site site;
    const char *endpoint, *token, *category;
    struct texts authors; /* trusted besides owners, members and collaborators */
};

/* Its texts are not redacted. */
struct recalled {
    int64_t number, created;
    const char *title, *prose;
};

struct recollection {
    struct recalled posts[RECALL_POSTS]; /* newest first */
    size_t count;
    struct texts remarks; /* for the user: why a post that they may expect is missing */
};

bool recall_fetch(struct arena *arena, const struct recall_request *request, struct recollection *found,
                  struct error *error);
