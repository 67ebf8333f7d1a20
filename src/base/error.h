/* Why something failed, in words for a user. A function fills it when it returns false or NULL. */
#pragma once

#include "base/memory.h"

struct error {
    char message[600];
};

PRINTF_LIKE(2) void error_set(struct error *error, const char *format, ...);

/* Sets the message and is false: return FAIL(error, "..."). The old message may be among the arguments. */
#define FAIL(error, ...) (error_set(error, __VA_ARGS__), false)
/* Likewise, in a function that gives a pointer. */
#define FAIL_NULL(error, ...) (error_set(error, __VA_ARGS__), NULL)
