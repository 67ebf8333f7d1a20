/* Loads configurations from a temporary folder that lasts for one test. */
#pragma once

#include "../fixtures.h"
#include "config/config.h"

/* All that a file needs, on one line. */
#define LEAST "repositories = \"acme/*\"; "

/* The path of a file in the folder. */
const char *in_folder(const char *name);
/* The path of a file of the source tree, which "make check" names in $srcdir. */
const char *in_sources(const char *name);
/* Makes the file's own folder too. */
void write_file(const char *name, const char *text);
void write_bytes(const char *name, const char *bytes, size_t length);

struct loaded {
    const struct config *config;
    const char *problems; /* one a line, with paths that start in the folder */
};

struct loaded load_path(const char *path, enum config_needs needs);
/* Loads the text as main.conf. */
struct loaded load_text(const char *text, enum config_needs needs);
/* Loads it without secrets, and ends the test at any problem. */
const struct config *load_clean(const char *text);

struct refusal {
    const char *text;
    const char *problem; /* a part of the only one */
};

/* Each text follows the start, in main.conf. */
void expect_refusals(const char *start, enum config_needs needs, const struct refusal *refusals,
                     size_t count);

/* The texts, with "|" between them. */
const char *joined(const struct texts *texts);
