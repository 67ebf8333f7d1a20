/* Every setting is one row. The rows drive loading, and hold all that the manual says of each. */
#pragma once

#include "config/loader.h"

/* The top level of a config file, in the order that it is read. */
extern const struct setting settings[];
