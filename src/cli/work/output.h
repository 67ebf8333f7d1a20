/* Keeps the start and the end of a command's output, in bounded memory, and makes an answer of them. */
#pragma once

#include "base/texts.h"

enum {
    OUTPUT_KEPT = 24 * 1024 /* bytes at each end */
};

/* Zeroed, it is empty. */
struct output {
    char head[OUTPUT_KEPT], tail[OUTPUT_KEPT]; /* the tail is a ring */
    uint64_t length;                           /* of all that was added */
};

void output_add(struct output *output, const char *bytes, size_t length);
/* Text that fits a comment and gives the router no orders, without these secrets. It may be empty. */
const char *output_answer(struct arena *arena, const struct output *output, const struct texts *secrets);
/* The values of those variables, each NAME=VALUE, that look like secrets. */
struct texts output_secrets(struct arena *arena, char *const *variables);
