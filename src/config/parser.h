/*
 * Parses a config file into nodes, by libconfig. By itself, libconfig loses text after an open comment, wraps
 * numbers, joins strings that lack a comma, exits on a bad include, and calls all else a "syntax error". So
 * it gets a rewritten text, in which includes are in place and harmless slips are mended. Other mistakes are
 * reported with their cause.
 */
#pragma once

#include "config/loader.h"

/* The file's top level, or NULL if it can't be parsed. If it can't be read, the error is at named_at. */
const struct node *parser_read_file(struct loader *loader, const char *path, struct place named_at);
