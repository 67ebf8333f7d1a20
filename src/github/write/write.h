/*
 * Sends a thread's effects to GitHub, in at most one mutating request. Each part gets its own verdict, and
 * one that fails costs no other. Labels are removed, then added; then come the move, the edit, the answer,
 * comments, their edits, deletions and the close. Queries go first where ids are not cached, a post is
 * uncertain or a name is unconfirmed.
 */
#pragma once

#include "github/write/parts.h"

typedef void write_callback(void *context);

/* Once for each write. It, and all that it points to, must last until the callback, which may free it. */
void github_write(struct github *github, struct thread_write *write, write_callback *callback, void *context);
