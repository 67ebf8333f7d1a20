/* Decides threads from their history on GitHub, and strikes out the effects that it has overtaken. */
#pragma once

#include "engine/engine.h"
#include "github/read/history.h"

NAMED_ARRAY(histories, struct history);

/*
 * Adds {thread, unclear, effects} for each to the array: what a person has to judge, and what is left to be
 * sent. Unless it applies, the store and the engine stay as they were.
 */
void backfill_decide(struct engine *engine, const struct histories *histories, bool applies,
                     json_object *threads);
