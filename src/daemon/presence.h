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
/* In the last round: others need not wait to see that this router is gone. */
void presence_end(struct round *round);
/* Goes on as another replica, so that the claims made so far run out like those of one that has died. */
void presence_disown(struct presence *presence);
