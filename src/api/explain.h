/* Explanations of stored events and made-up posts, and the rules that they try. None changes anything. */
#pragma once

#include "api/route.h"

api_step explain_event, explain_trial, explain_list_rules;
