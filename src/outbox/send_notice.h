/* Sends a batch that holds one notice: as a push, a trigger or a repository_dispatch. */
#pragma once

#include "outbox/sender.h"

void send_notice(struct send_batch *batch);
/* Makes each receiver's counters known, at 0 if they are new. */
void send_notice_declare_metrics(const struct policy *policy);
