/* Regular expressions, by PCRE2, with bounded work. A compiled pattern may be used on any thread. */
#pragma once

#include "base/error.h"

struct pattern;

/* Lives as long as the arena. "$" and "." take CRLF as a line end, like LF. */
const struct pattern *pattern_compile(struct arena *arena, const char *source, struct error *error);
/* Likewise, but \w, \d, \s and \b know all scripts, as people who search prose expect. */
const struct pattern *pattern_compile_unicode(struct arena *arena, const char *source, struct error *error);

enum pattern_result {
    PATTERN_ABSENT,
    PATTERN_FOUND,
    PATTERN_TOO_COSTLY, /* or the text is not UTF-8: either way, it could not be searched */
};

struct span {
    size_t start, end;
};

/*
 * spans[0] gets the match, and the rest its groups; an unset group is empty. from is 0, or else the end of an
 * earlier match in the same text: only a search from 0 checks that the text is UTF-8.
 */
enum pattern_result pattern_find(const struct pattern *pattern, const char *text, size_t length, size_t from,
                                 struct span *spans, size_t span_count);
/* Likewise, for a match that starts between those offsets, both included. The text must be valid UTF-8. */
enum pattern_result pattern_find_starting(const struct pattern *pattern, const char *text, size_t length,
                                          struct span starts, struct span *spans, size_t span_count);

/* A pattern of our own, compiled on first use: static struct fixed_pattern word = {.source = "\\w+"}; */
struct fixed_pattern {
    const char *source;
    _Atomic(const struct pattern *) compiled;
};

const struct pattern *pattern_fixed(struct fixed_pattern *fixed);

/* Whether a search of the whole text finds it. */
bool pattern_fixed_finds(struct fixed_pattern *fixed, const char *text, struct span *spans,
                         size_t span_count);
#define PATTERN_FITS(fixed, text) pattern_fixed_finds(fixed, text, NULL, 0)
/* A copy of what a group, from 1 to 9, matched: empty if the group is unset, and NULL without a match. */
char *pattern_group(struct arena *arena, struct fixed_pattern *fixed, const char *text, size_t group);

/* How many of the first bytes are valid UTF-8. */
size_t pattern_valid_utf8(const char *bytes, size_t length);
