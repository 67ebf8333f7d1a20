/* Hears, on a thread of its own, of the notices that other replicas put in an inbox. */
#pragma once

#include "daemon/daemon.h"

struct announcements *announcements_start(struct daemon *daemon, const char *place, struct error *error);
/* Takes NULL. */
void announcements_stop(struct announcements *announcements);
