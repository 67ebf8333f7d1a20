/* An explanation (simulate/explanation.h) for a person to read. */
#pragma once

#include "base/json.h"

/* To standard output, with the indent before each line. */
void explanation_print(json_object *explanation, const char *indent);
