/* Why a decision came out as it did, as JSON. docs/reference/api.md describes the members. */
#pragma once

#include "simulate/simulation.h"

/*
 * The step must be of a traced simulation. The result is redacted, and outlives the step. Findings with the
 * same result at a rule share an entry, so each rule has only a few, however many findings there are.
 */
json_object *explanation_of(struct arena *arena, const struct simulation *simulation,
                            const struct step *step);
