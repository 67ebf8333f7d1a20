/* Makes the texts that the protocol's tests feed in. All live in the test's arena. */
#pragma once

#include "../fixtures.h"
#include "post/meta.h"

#define ZERO_WIDTH_SPACE "\xE2\x80\x8B"

const char *sample_repeat(const char *text, size_t times);
/* Ends the test if the text lacks the part. */
const char *sample_replace(const char *text, const char *part, const char *replacement);
const char *sample_crlf(const char *text);
struct outline *sample_outline(const char *body);
