/* Puts idle threads to the rules: the longest overdue first, within the hourly limit, each after one read. */
#pragma once

#include "engine/engine.h"

void idle_threads_take_due(struct engine *engine);
/* Has every thread's time worked out anew, a batch in each transaction, if the idle rules have changed. */
void idle_threads_follow_config(struct engine *engine);
/* With the thread as GitHub has just shown it. */
void idle_threads_take_answer(struct engine *engine, int64_t thread_key, struct event event);
/* The thread as the store has it, for when GitHub cannot be asked. Its type is NULL if there is none. */
struct event idle_threads_stored_event(struct db *db, struct arena *arena, int64_t thread_key);
