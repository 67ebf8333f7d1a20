/* Why a decision came out as it did, as JSON. docs/reference/api.md describes the members. */
#pragma once

#include "simulate/simulation.h"
#include "simulate/what_if.h"

/*
 * The step must be of a traced simulation. The result is redacted, and outlives the step. Findings with the
 * same result at a rule share an entry, so each rule has only a few, however many findings there are.
 */
json_object *explanation_of(struct arena *arena, const struct simulation *simulation,
                            const struct step *step);
/* Decides the entry in the simulation, and ends that. The caller may add to the result's array "caveats". */
json_object *explanation_of_next(struct arena *arena, struct simulation *simulation,
                                 const struct entry *entry);
/* Adds "idle", if there are idle rules. The other arguments are those of forecast_of. */
void explanation_add_forecast(json_object *explanation, struct simulation *simulation,
                              const struct event *event, int64_t now);
/*
 * Explains an event of whose thread nothing is known, or else what is supposed to follow it. If its author
 * was only assumed, the explanation says so, and has as "public" the one for a stranger's post, where that
 * comes out differently. live_db is as in struct engine.
 */
json_object *explanation_alone(struct arena *arena, const struct policy *policy, const char *own_login,
                               struct db *live_db, const struct event *event, const struct what_if *what_if,
                               bool author_assumed, int64_t time);
