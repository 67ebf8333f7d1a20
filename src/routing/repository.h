/* A repository is its numeric id. Its name is a label, which can change and can pass to another. */
#pragma once

#include "event/event.h"

struct repository {
    int64_t id;
    const char *name;    /* "owner/name" */
    struct texts former; /* earlier names, the latest last */
    int64_t named_at;    /* by GitHub's clock, when the name was first seen */
    const char *node_id; /* NULL until an event has said */
    int64_t installation;
    bool is_public;
    int64_t hidden_at; /* by GitHub's clock, when it was first seen to be private */
    bool is_stored;    /* only one that has been served is */
};

/* Takes in what an event of that time shows. Says whether anything changed. */
bool repository_learn(struct arena *arena, struct repository *repository, const struct event *event,
                      int64_t at);

/* Its name, and then the earlier ones under the same owner. */
struct texts repository_names(struct arena *arena, const struct repository *repository);
/* Whether any pattern fits its name, or spells out one of those earlier names. */
bool repository_is_among(const struct repository *repository, const struct texts *patterns);
/* In lower case. */
const char *repository_owner(struct arena *arena, const char *name);
/* The URL of one of its posts, under its present name. */
const char *repository_url(struct arena *arena, const struct repository *repository, const char *url);

/* Whether a text, which may be NULL, fits a name with "*" in it, in any letter case. */
bool wildcard_fits(const char *wildcard, const char *text);
