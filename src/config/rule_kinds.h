/* Refuses a rule that asks for what none of its kinds of thread has. */
#pragma once

#include "config/loader.h"

void rule_kinds_check(struct loader *loader, const struct rule *rule, const struct node *group);
