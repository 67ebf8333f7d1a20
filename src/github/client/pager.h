/* Reads a GraphQL connection page by page. */
#pragma once

#include "github/client/client.h"

enum page_result {
    PAGE_WANTS_MORE,
    PAGE_ENOUGH,
    PAGE_INCOMPLETE,
};

/* It, and all that it points to, must last until done is called, which may start it again. */
struct pager {
    struct arena *arena;
    struct github *github;
    struct github_place place;
    const char *query; /* takes $count and $cursor, beside the variables */
    json_object *variables;
    const char *connection; /* its path in the answer's data */
    const char *incomplete; /* the cause of the GITHUB_RETRY for an answer that lacks something */
    int64_t page_size;      /* it shrinks if a page is too long */
    bool backwards;         /* from the connection's last page to its first */
    bool retries;           /* a page that gets GITHUB_RETRY is asked for a few more times */
    bool reads_partial;     /* read is also given the data that came beside errors */
    const char *cursor;     /* where to start, or NULL */
    enum page_result (*read)(json_object *data, json_object *connection, void *reader);
    void *reader;
    verdict_callback *done;
    void *context;    /* for done */
    int64_t failures; /* private */
};

void pager_start(struct pager *pager);
/* The cursor of the page that follows this one of a connection, or NULL. */
const char *pager_next_cursor(struct arena *arena, json_object *connection);
