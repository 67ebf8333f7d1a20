/* Explanations of stored events and made-up posts, and the rules that they try. None changes anything. */
#pragma once

#include "api/route.h"

void explain_event(struct round *round, struct api_call *call);
void explain_trial(struct round *round, struct api_call *call);
void explain_list_rules(struct round *round, struct api_call *call);
