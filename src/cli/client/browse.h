/* What the commands share that list a running router's things, show one, and give orders about them. */
#pragma once

#include "cli/client/remote.h"

/* clang-format off */
#define BROWSE_OPTIONS \
    {.name = "repository", .value = "OWNER/REPO", .help = "Only those in this repository."}, \
    {.name = "thread", .value = "THREAD", .help = "Only those in this discussion: OWNER/REPO#N, or its URL."}, \
    {.name = "limit", .value = "N", .help = "List this many, not 50."}, \
    {.name = "cursor", .value = "CURSOR", .help = "Go on where an earlier list ended."}, \
    OPTION_JSON
/* clang-format on */

typedef void browse_printer(struct arena *arena, json_object *answer);

struct collection {
    const char *path;    /* in the API */
    const char *list;    /* the member of a page that holds the items */
    const char *one;     /* as "an event" */
    const char *filters; /* options, joined by spaces */
    const char *verbs;   /* likewise: "list", "show", and each order */
    browse_printer *print_list, *print_one;
};

/* The first operand, or "list". NULL, with the misuse printed, if the collection has no such verb. */
const char *browse_verb(const struct call *call, const struct collection *collection);
/* Lists, shows or orders. An order's last operand is sent as the member "argument" names, unless that is
 * NULL. */
enum status browse(const struct call *call, const struct collection *collection, const char *verb,
                   const char *argument);
/* Prints an answer as JSON, if that was asked for, or else in words. NULL is a failure. */
enum status browse_report(const struct call *call, json_object *answer, browse_printer *print);
