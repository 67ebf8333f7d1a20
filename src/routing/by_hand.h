/* What a trusted login means by setting one of the router's labels. For the routing layer only. */
#pragma once

#include "routing/draft.h"

void by_hand_take_label(struct draft *draft);
