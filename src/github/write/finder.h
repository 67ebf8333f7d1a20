/* Finds out whether a write's uncertain comments were posted after all. Internal to this layer. */
#pragma once

#include "github/client/waiters.h"
#include "github/write/write.h"

bool finder_seeks(const struct write_part *part);
/*
 * Reads the thread from its newest comment back to the earliest not_before, and fills in the comment of each
 * part that it seeks. Only with GITHUB_DONE is that complete. The arena is the caller's.
 */
void finder_start(struct arena *arena, struct github *github, struct thread_write *write,
                  verdict_callback *callback, void *context);

/* From a GraphQL DiscussionComment with id, databaseId and url. */
void finder_read_comment(struct arena *arena, json_object *node, struct posted_comment *comment);
/* The login of a GraphQL actor as webhooks spell it, or NULL for a deleted account. */
const char *finder_login(struct arena *arena, json_object *author);
/* Whether a GraphQL author, with __typename and login, is the account that webhooks call login. Pure. */
bool finder_is_author(json_object *author, const char *login);
