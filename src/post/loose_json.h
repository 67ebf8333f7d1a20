/*
 * JSON as people and models write it. json-c takes trailing commas and single quotes. Comments and fences are
 * removed first, and whatever json-c would silently guess at is a fault.
 */
#pragma once

#include "base/json.h"

/* What follows the string, the comment, the escape or else the byte here. No comment runs past its block. */
const char *loose_json_after_token(const char *at);
/* The one object that the text holds, or NULL with the fault and its likely cause. */
json_object *loose_json_parse(struct arena *arena, const char *text, struct error *error);
