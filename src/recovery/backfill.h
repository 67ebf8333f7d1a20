/* Decides threads from their history on GitHub, and strikes out the effects that it has overtaken. */
#pragma once

#include "engine/engine.h"
#include "github/read/history.h"

struct backfill_thread {
    struct history history;
    struct event checks; /* a pull request's checks.passed or checks.failed; zeroed if there is no result */
};
NAMED_ARRAY(backfill_threads, struct backfill_thread);

/*
 * Adds {thread, number, unclear, effects} for each to the array: what a person has to judge, and what is left
 * to be sent. Unless it applies, the store and the engine stay as they were. Pass an issue together with its
 * pull requests, or its finished work looks unfinished.
 */
void backfill_decide(struct engine *engine, const struct backfill_threads *threads, bool applies,
                     json_object *results);
