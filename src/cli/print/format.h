/* Puts the values of a JSON object into words, by a template. */
#pragma once

#include "base/json.h"

/*
 * In a template:
 *   {path}       is the string, number, or strings joined by commas, at that path. {} is the value itself.
 *   {path|text}  is that, or the text if the value is missing or empty.
 *   {@path}      is a time, as "5m ago" or "in 1h30m".
 *   {?path}      prints nothing, and counts as missing unless the value is true. {!path} is the opposite.
 *   <...>        is left out if a value in it is missing. These do not nest.
 * The template must be our own text, never a user's.
 */
const char *format_json(struct arena *arena, json_object *value, const char *template);
/* A template for the labels that an effect never creates. */
#define LABELS_IF_KNOWN "<; only if the repository has them: {only_if_known}>"
/* Prints that as one line. */
void print_template(json_object *value, const char *template);
/* What {path} stands for, or NULL if it is missing. */
const char *format_value(struct arena *arena, json_object *object, const char *path);
/* Adds a mark to an agent's name if the configuration no longer has it, and gives the agent. */
json_object *format_mark_removed(struct arena *arena, json_object *agent);
