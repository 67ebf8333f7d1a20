/* The completion for bash, from the commands' descriptors. */
#pragma once

#include "base/memory.h"

void completion_print(struct arena *arena);
