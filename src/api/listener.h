/* The listener for operators and agents. */
#pragma once

#include "daemon/daemon.h"

bool admin_listen(struct daemon *daemon, struct error *error);
