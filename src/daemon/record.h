/* The account of each decision: its ruling in the store, the counters, the log and the conversation log. */
#pragma once

#include "daemon/round.h"
#include "routing/decide.h"
#include "store/journal.h"

/* The outcome of an event that could not be decided. */
#define OUTCOME_PARKED "parked"

void record_decision(struct round *round, const struct entry *entry, const struct situation *situation,
                     const struct ruling *ruling);
void record_parked(struct round *round, const struct entry *entry, const char *reason);

/* Appends a committed round's lines to the conversation log. */
void record_flush(const struct round *round);
/* Whether the conversation log, if there is one, can be written. */
bool record_check(const struct config *config, struct error *error);
