/* Lists a collection of the admin API, shows one of its items, or acts on one. */
#pragma once

#include "cli/client/remote.h"

/* clang-format off */
#define BROWSE_OPTIONS \
    OPTION("repository", "OWNER/REPO", "Only those in this repository."), \
    OPTION("thread", "THREAD", "Only those in this thread: OWNER/REPO#N, or its URL."), \
    OPTION("limit", "N", "List this many, not 50."), \
    OPTION("cursor", "CURSOR", "Go on where an earlier list ended."), \
    OPTION_JSON
/* clang-format on */

/* Its path in the API is the command's name. */
struct collection {
    const char *list;    /* the member of a page that holds the items */
    const char *one;     /* as "an event" */
    const char *filters; /* options, joined by spaces */
    const char *verbs;   /* likewise: "list", "show", and each action */
    json_object *order;  /* what each action sends, or NULL */
    call_printer *print_list, *print_one;
};

/* The first operand, or "list". Exits if the collection has no such verb. */
const char *browse_verb(const struct call *call, const struct collection *collection);
/* Does what the verb says. "reassign" also takes an agent. */
enum status browse(const struct call *call, const struct collection *collection);
