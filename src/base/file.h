/* Whole small files. */
#pragma once

#include "base/error.h"

/* Reads a file or pipe of at most limit bytes, and adds a NUL. "-" is standard input. length may be NULL. */
char *file_read(struct arena *arena, const char *path, size_t limit, size_t *length, struct error *error);
/* Likewise for UTF-8 text, without its byte-order mark. Another encoding is an error that says so. */
char *file_read_text(struct arena *arena, const char *path, size_t limit, struct error *error);
/* Makes a file that only this user can read, whole or not at all. Never replaces one. */
bool file_create_private(const char *path, const char *text, struct error *error);
/* Likewise, with content that a function writes into an empty file, by its name or descriptor. */
typedef bool file_filler(const char *draft, int file, void *context, struct error *error);
bool file_create_private_by(const char *path, file_filler *fill, void *context, struct error *error);
