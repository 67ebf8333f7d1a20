/* The App's log of webhook deliveries. Replies come as github_rest gives them. */
#pragma once

#include "github/client/client.h"

/* One attempt to deliver. A redelivery has the same guid and another id. */
struct logged_delivery {
    int64_t id;
    const char *guid, *event, *action;
    int64_t repository_id;
    int64_t status;       /* of the router's answer */
    int64_t delivered_at; /* by GitHub's clock, cut to whole seconds */
};

struct delivery_page {
    ARRAY(struct logged_delivery) deliveries; /* newest first */
    const char *next;                         /* NULL on the last page */
};

/* page is an earlier page's next, or NULL for the newest. */
void deliveries_list(struct github *github, const char *page, github_callback *callback, void *context);
/* Copies the page into the arena. False if the reply is no such list. */
bool deliveries_read_page(struct arena *arena, const struct github_reply *reply, struct delivery_page *page);
/* How far the log's clock is ahead of ours; 0 if it is too little to measure. */
int64_t deliveries_skew(const struct github *github);

void deliveries_get(struct github *github, int64_t id, github_callback *callback, void *context);
void deliveries_resend(struct github *github, int64_t id, github_callback *callback, void *context);
