/* Sends a parcel that holds one notice: as a push, a trigger or a repository_dispatch. */
#pragma once

#include "daemon/parcel.h"

void notices_send(struct parcel *parcel);
/* Makes each receiver's counters known, at 0 if they are new. */
void notices_declare_metrics(const struct policy *policy);
