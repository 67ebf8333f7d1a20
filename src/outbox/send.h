/* Sends each claimed batch: as a write to GitHub, a look-up, a notice or a chat message. */
#pragma once

#include "outbox/sender.h"

/* On the writer's thread: has the loop send what the transaction has claimed, if that is committed. */
void send_after_commit(struct transaction *tx, struct sender *sender);
/* Makes each receiver's counters known, at 0 if they are new. */
void send_declare_metrics(const struct policy *policy);
