/*
 * Prepares a config file for libconfig, which by itself loses text after an open comment, wraps numbers,
 * joins strings that lack a comma, exits on a bad include, and calls all else a "syntax error". Here includes
 * are put in place, harmless slips are mended, and the rest are reported with their cause.
 */
#pragma once

#include "config/loader.h"

struct source {
    struct buffer text;
    ARRAY(struct place) lines; /* where each line of the text comes from */
};

/* False if the file can't be parsed. named_at is blamed if it can't be read at all. */
bool source_prepare(struct loader *loader, const char *path, struct place named_at, struct source *source);
/* Lines count from 1. */
struct place source_place(const struct source *source, size_t line);
