/* Sends a parcel that holds one notice: as a push, a trigger or a repository_dispatch. */
#pragma once

#include "daemon/parcel.h"

void notices_send(struct parcel *parcel);
