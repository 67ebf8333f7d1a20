/* The newest trusted discussions of a category that still stand: one query, and what its answer means. */
#pragma once

#include "base/json.h"

#define RECALL_DEFAULT_CATEGORY "decisions"

enum {
    RECALL_POSTS = 5
};

extern const char recall_query[];

/* NULL for a category's name that no search can hold. repository is "owner/name". */
json_object *recall_variables(struct arena *arena, const char *repository, const char *category,
                              struct error *error);

struct recall_trust {
    struct texts logins;
    bool insiders; /* owners, members and collaborators are trusted too */
    /* If set, adds who wrote a title, which GraphQL does not say. False if the title was changed unseen. */
    bool (*find_title_editors)(int64_t number, const char *title, struct texts *editors, void *context);
    void *context;
};

/* Its texts are not redacted. */
struct recalled {
    int64_t number, created;
    const char *title, *status, *prose;
};

struct recollection {
    struct recalled posts[RECALL_POSTS]; /* newest first */
    size_t count;
    struct texts remarks; /* for the user: why a post that they may expect is missing */
    bool distrusted;      /* a remark is about an author or an editor */
};

/* From the answer's data, which must outlive the result. Fails if there is no such category. */
bool recall_choose(struct arena *arena, json_object *data, const char *category,
                   const struct recall_trust *trust, struct recollection *found, struct error *error);
