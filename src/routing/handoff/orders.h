/* Carries out a person's order, whether it came by command, by label or from an operator. For routing only.
 */
#pragma once

#include "routing/draft.h"

/* The order that the event's sender gives in the thread. */
struct handoff_order orders_of_sender(const struct draft *draft, enum verb verb, const char *agent);

/*
 * Gives the reason if it is refused. given_for is the name of the state that the order is meant for, or NULL.
 * An order from the thread is always meant for work that is unfinished or escalated.
 */
const char *orders_give(struct draft *draft, struct handoff *handoff, struct handoff_order order,
                        const char *given_for);
/* Whether the handoff has ended since that moment, so that an order of then is about it, and comes late. */
bool orders_ended_since(const struct handoff *handoff, struct moment moment);
/* Tells the event's sender, in one comment, why nothing came of an order. */
void orders_refuse(struct draft *draft, const char *reason);
