/* What a trusted login means by setting or removing one of the router's labels. For the routing layer only.
 */
#pragma once

#include "routing/draft.h"

void label_commands_take(struct draft *draft);
void label_commands_take_removal(struct draft *draft);
