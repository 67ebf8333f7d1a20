/* Sends a parcel of one thread's labels, comments, move and close to GitHub. */
#pragma once

#include "daemon/parcel.h"

void writes_send(struct parcel *parcel);
