/* The webhook's listener: verifies each delivery, and answers once it is on disk. */
#pragma once

#include "daemon/daemon.h"

bool intake_listen(struct daemon *daemon, struct error *error);
