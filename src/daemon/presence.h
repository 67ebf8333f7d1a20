/* Shows in the store that this router runs, and makes up for the time in which none did. */
#pragma once

#include "daemon/round.h"

struct presence {
    int64_t replica;
    int64_t shown_at;      /* 0 before the first round */
    int64_t config_serial; /* of the last config that the stored work was checked against */
};

struct presence presence_new(void);
/* Comes first in a round, and sets its replica and own_login. It writes if it must, is due, or can cheaply.
 */
void presence_keep(struct round *round, struct presence *presence, bool must_write, bool round_writes);
