/* json-c, with values that an arena owns and getters that never coerce. Every getter takes NULL. */
#pragma once

#include <json-c/json.h>

#include "base/error.h"
#include "base/texts.h"

enum {
    JSON_MAX_DEPTH = 64
};

/* One whole object or array, or NULL. Like json-c, it takes comments, single quotes and trailing commas. */
json_object *json_parse(struct arena *arena, const char *text, size_t length, struct error *error);
/* Likewise, where it does not matter why there is none. Takes NULL. */
json_object *json_parse_or_null(struct arena *arena, const char *text);
/* Hands a reference to the arena. */
json_object *json_own(struct arena *arena, json_object *value);
json_object *json_new_object(struct arena *arena);
json_object *json_new_array(struct arena *arena);
/* On one line, or indented. */
char *json_print(struct arena *arena, json_object *value);
char *json_print_pretty(struct arena *arena, json_object *value);
/* Adds the text as a JSON string, byte for byte as json-c would print it, at several times its speed. */
void json_quote(struct buffer *out, const char *text);

/* The value at a dotted path of keys and array indexes. A NULL path is the value itself. */
json_object *json_at(json_object *value, const char *path);
/* NULL, 0 or false when the value at the path is missing or of another type. The string is not copied. */
const char *json_string_at(json_object *value, const char *path);
int64_t json_number_at(json_object *value, const char *path);
bool json_true_at(json_object *value, const char *path);
size_t json_length(json_object *array);
/* The strings of an array, or the one string. */
struct texts json_texts_at(struct arena *arena, json_object *value, const char *path);

/* With ", .takes_one = true" after the array, any other value than null stands for an array of one. */
/* NOLINTBEGIN(bugprone-macro-parentheses): item is the name of a variable. */
#define JSON_EACH(item, ...)                                                                                 \
    for (struct json_cursor item = {.array = __VA_ARGS__}; json_advance(&item); item.index++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct json_cursor {
    json_object *array;
    size_t index;
    json_object *value;
    bool takes_one;
};

bool json_advance(struct json_cursor *cursor);

/*
 * Each adds a member to an object or, with a NULL key, an item to an array. A NULL value adds no member.
 * The key is not copied, so it must outlive the object.
 */
void json_put_string(json_object *parent, const char *key, const char *value);
void json_put_number(json_object *parent, const char *key, int64_t value);
void json_put_bool(json_object *parent, const char *key, bool value);
/* In ISO 8601; 0 and UNLIMITED add nothing. */
void json_put_time(json_object *parent, const char *key, int64_t time);
void json_put_texts(json_object *parent, const char *key, const struct texts *values);
void json_put_null(json_object *parent, const char *key);
/* The parent takes a reference of its own. */
void json_put(json_object *parent, const char *key, json_object *value);
/* These give the new child, which the parent owns. */
json_object *json_put_object(json_object *parent, const char *key);
json_object *json_put_array(json_object *parent, const char *key);
