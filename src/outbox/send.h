/* Sends each claimed batch on its way. */
#pragma once

#include "outbox/sender.h"

/* On the writer's thread: has the loop send what the transaction has claimed, if that is committed. */
void send_after_commit(struct transaction *tx, struct sender *sender);
