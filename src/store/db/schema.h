/* The store's format version, and the migrations that lead to it. */
#pragma once

#include "store/db.h"

/* A writer brings the store up to date. Each role fails on a store that it can't use, leaving that as it is.
 */
void schema_ensure(struct db *db);
