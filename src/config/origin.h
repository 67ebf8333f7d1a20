/* The files that one load read or looked for, and how to tell that they have changed. */
#pragma once

#include "base/texts.h"

struct origin {
    struct texts files, wildcards;
    uint64_t stamp; /* the sum of the files' stamps, each taken just before it was read */
};

/* Changes when the file is written or replaced, also behind a link. 0 if it is missing. */
uint64_t origin_file_stamp(const char *path);
/* The stamp as it is now, with the files that have come to fit a wildcard. */
uint64_t origin_present_stamp(const struct origin *origin);
struct origin origin_copy(struct arena *arena, const struct origin *origin);
