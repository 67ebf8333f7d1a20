/* What is wrong with a configuration, and where. */
#pragma once

#include <stdio.h>

#include "base/memory.h"

struct problem {
    const char *file;
    int line; /* 0 for the file as a whole */
    const char *message;
    bool is_warning;
    size_t file_rank, ordinal; /* the order in which a load read its file, and found it */
};

/* Zeroed, it is empty. */
NAMED_ARRAY(problems, struct problem);

/* "FILE:LINE: text" or "FILE:LINE: warning: text", on one line that is safe for a terminal. */
const char *problem_format(struct arena *arena, const struct problem *problem);
void problems_print(FILE *out, const struct problems *problems);
size_t problems_count_errors(const struct problems *problems);
