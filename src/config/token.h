/*
 * Splits a config file into tokens, each spelled so that every version of libconfig reads it as it was meant.
 * Comments are dropped. What can't be such a token is reported with its cause.
 */
#pragma once

#include "config/loader.h"

enum token_kind {
    TOKEN_END,
    TOKEN_BROKEN, /* reported, and what follows can't be read */
    TOKEN_MARK,   /* one of { } ( ) [ ] = : , ; */
    TOKEN_STRING, /* with its quotes and escapes */
    TOKEN_WORD,   /* a name, a number, or anything else without quotes */
};

struct token {
    enum token_kind kind;
    const char *text;
    struct place place;
};

struct token_reader {
    struct loader *loader;
    const char *rest; /* its lines end in LF */
    struct place place;
};

struct token token_next(struct token_reader *reader);
