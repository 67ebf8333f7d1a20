/* What follows from the answer to a parcel: each effect is done, tried again at some time, or parked. */
#pragma once

#include "daemon/parcel.h"

void results_record(struct round *round, const struct parcel *parcel);
