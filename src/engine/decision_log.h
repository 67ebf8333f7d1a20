/* The record of each decision: its ruling in the store, the counters, the log and the conversation log. */
#pragma once

#include "engine/engine.h"

/* Both set the entry's outcome. facts may be NULL. */
void decision_log_add(struct engine *engine, struct entry *entry, const struct situation *situation,
                      const struct ruling *ruling, const char *facts);
void decision_log_park(struct engine *engine, struct entry *entry, const char *reason);
/* The first goes before the commit, and the second after one that succeeded. */
void decision_log_save(const struct engine *engine);
void decision_log_flush(struct engine *engine);
/* Whether the conversation log, if there is one, can be written. */
bool decision_log_check(const struct config *config, struct error *error);

/* Adds an object to the array with the counts of each of the last 24 hours, ending with the present one. */
void decision_log_put_hours(struct db *db, int64_t now, json_object *list);
/* Adds to the figures of the agents, with the other counts. */
void decision_log_measure(struct engine *engine, const struct measurements *measurements);
