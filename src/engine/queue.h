/*
 * Which events are decided next: those in the journal, then room at an agent, then deadlines. An event that
 * keeps spoiling its transaction is singled out and parked, so that the rest go on.
 */
#pragma once

#include "engine/engine.h"

/* Decides a batch of the undecided events. */
void queue_decide_journal(struct engine *engine);
/* Offers queued handoffs to each agent that has room. Unless they are held, it also decides due deadlines. */
void queue_decide_due(struct engine *engine, bool holds_deadlines);
/* Brings the stored work in line with the agents and repositories that the config has now, partly by
 * journaling events. */
void queue_follow_config(struct engine *engine);

/* After a transaction that one of those two spoiled: has each event that it could have been tried alone. */
void queue_blame_journal(struct engine *engine);
void queue_blame_due(struct engine *engine, bool holds_deadlines);
/* At a start, the events that were next may be what ended the last run. */
void queue_blame_crash(struct engine *engine);
/* For an effect whose result spoiled its transaction. Its lane goes on without it. */
void queue_blame_result(struct engine *engine, int64_t effect_id, int64_t thread_key);
