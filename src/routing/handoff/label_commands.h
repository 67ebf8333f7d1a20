/* What a trusted login means by setting one of the router's labels. For the routing layer only. */
#pragma once

#include "routing/draft.h"

void label_commands_take(struct draft *draft);
