/* Picks what each lane sends next: by priority, one parcel a thread, within its limits. */
#pragma once

#include "daemon/round.h"

/* Ends a round. Unless it may send, the lanes that were touched are left for the next. */
void lanes_serve(struct round *round, bool may_send);
