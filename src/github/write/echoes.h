/*
 * Finds the deliveries that a write is sure to have caused. Setting a label that is there already causes
 * none, and GitHub's answer does not say which it was, so the thread is read first.
 */
#pragma once

#include "github/write/parts.h"

/* Whether the write counts its echoes, and has a part that needs that read. */
bool write_echoes_need_read(const struct thread_write *write);
void write_echoes_read(struct github *github, const struct thread_write *write, github_callback *callback,
                       void *context);
/* The thread in the answer to that read, kept in the write's arena; NULL if it is missing or incomplete. */
json_object *write_echoes_thread(const struct thread_write *write, const struct github_reply *reply);

/* Adds those of a mutation that has succeeded. before is from write_echoes_thread. */
void write_echoes_add(struct thread_write *write, const struct write_part *part, json_object *before,
                      json_object *input, json_object *result);
