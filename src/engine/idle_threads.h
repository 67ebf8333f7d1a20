/* Puts idle threads to the rules: the longest overdue first, within the hourly limit, each after one read. */
#pragma once

#include "engine/engine.h"
#include "store/effects.h"
#include "store/threads.h"

void idle_threads_take_due(struct engine *engine);
/* Has every thread's time worked out anew, a batch in each transaction, if the idle rules have changed. */
void idle_threads_follow_config(struct engine *engine);
/* With the thread as GitHub has just shown it. */
void idle_threads_take_answer(struct engine *engine, int64_t thread_key, struct event event);
/* Drops an idle rule's close or lock that is about to be sent, if it may no longer be right, and says so. */
bool idle_threads_withdraw(struct engine *engine, struct stored_effect *stored);

/* The rest foretells from the stored thread alone, and changes nothing. */

NAMED_ARRAY(due_rules, const struct rule *);

/* The rules as they would fare at that time. trace may be NULL. */
struct matches idle_threads_try(struct db *db, struct arena *arena, const struct policy *policy,
                                const struct stored_thread *stored, int64_t time, struct trace *trace);
/* The rules with actions that would match now, shadow rules too. */
struct due_rules idle_threads_due_rules(struct db *db, struct arena *arena, const struct policy *policy,
                                        const struct stored_thread *stored, int64_t now);
/* Adds its name, its actions in words, and whether it is a shadow. */
void idle_threads_put_rule(const struct rule *rule, json_object *object);
