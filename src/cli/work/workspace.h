/* A folder for each chain. It is locked while in use, against other jobs and other runners too. */
#pragma once

#include "base/error.h"

/* Makes the folder if need be. Gives a descriptor that holds its lock; or -1, and *busy if another has it. */
int workspace_take(const char *path, bool *busy, struct error *error);
/* Whether the text is a chain's id, and so safe as a folder's name. */
bool workspace_is_name(const char *name);
typedef bool chain_test(const char *chain, const void *context);
/* Removes those in the root that no job has had for a long time, and whose chains have ended. */
void workspace_sweep(const char *root, chain_test *has_ended, const void *context);
