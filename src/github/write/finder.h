/* Finds out whether a write's uncertain posts were made after all. Internal to this layer. */
#pragma once

#include "github/write/parts.h"

bool finder_seeks(const struct write_part *part);
/*
 * Reads the thread's comments, or for an EFFECT_CREATE the repository's threads, from the newest back to the
 * earliest not_before. Fills in each part that it finds, but is complete only with GITHUB_DONE.
 */
void finder_start(struct github *github, struct thread_write *write, verdict_callback *callback,
                  void *context);
/* Fills in the part, and for an EFFECT_CREATE the write, from a GraphQL post. False if that has no id. */
bool finder_take_post(struct thread_write *write, struct write_part *part, json_object *node);
