/* Sends a parcel of one thread's changes, or of one new discussion, to GitHub. */
#pragma once

#include "daemon/parcel.h"

void writes_send(struct parcel *parcel);
