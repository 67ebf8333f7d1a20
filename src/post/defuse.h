/* Makes the copy of a post that cmark reads: the same lines and blocks, without what cmark is slow on. */
#pragma once

#include "post/outline.h"

/* In the copy, each opener is followed by this byte, its index in decimal, and a semicolon. */
enum {
    DEFUSE_TOKEN = '\1'
};

/* The text has LF line ends. Each block starts at the same line and column in the copy. */
const char *defuse_markdown(struct arena *arena, const char *text, const struct openers *openers);
