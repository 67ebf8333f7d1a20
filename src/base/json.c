#include "base/json.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/pattern.h"

enum {
    LONG_STRING = 256
};

static void release(void *value)
{
    json_object_put(value);
}

json_object *json_own(struct arena *arena, json_object *value)
{
    arena_defer(arena, release, value);
    return value;
}

json_object *json_new_object(struct arena *arena)
{
    return json_own(arena, memory_checked(json_object_new_object()));
}

json_object *json_new_array(struct arena *arena)
{
    return json_own(arena, memory_checked(json_object_new_array()));
}

static void free_parser(void *parser)
{
    json_tokener_free(parser);
}

static json_tokener *parser_of_thread(void)
{
    static _Thread_local json_tokener *parser;
    if (!parser)
        arena_defer(arena_of_thread(), free_parser,
                    parser = memory_checked(json_tokener_new_ex(JSON_MAX_DEPTH)));
    return parser;
}

json_object *json_parse(struct arena *arena, const char *text, size_t length, struct error *error)
{
    /* json-c's own check is slower, and takes overlong forms. */
    const size_t valid = pattern_valid_utf8(text, length);
    if (valid < length)
        return FAIL_NULL(error, "bad JSON at byte %zu: it is not UTF-8", valid + 1);
    /* Not with JSON_TOKENER_STRICT: under it, json-c 0.18 refuses every character beyond ASCII. */
    json_tokener *const parser = parser_of_thread();
    json_object *const value =
        json_own(arena, json_tokener_parse_ex(parser, text, (int)MIN(length, INT_MAX)));
    const enum json_tokener_error cause = json_tokener_get_error(parser);
    const size_t end = json_tokener_get_parse_end(parser);
    json_tokener_reset(parser);

    if (cause == json_tokener_continue)
        return FAIL_NULL(error, "the JSON ends too early");
    if (cause != json_tokener_success)
        return FAIL_NULL(error, "bad JSON at byte %zu: %s", end + 1, json_tokener_error_desc(cause));
    if (end < length)
        return FAIL_NULL(error, "bad JSON at byte %zu: more text follows the value", end + 1);
    if (!json_object_is_type(value, json_type_object) && !json_object_is_type(value, json_type_array))
        return FAIL_NULL(error, "the JSON is not an object");
    return value;
}

json_object *json_parse_or_null(struct arena *arena, const char *text)
{
    struct error ignored;
    return text ? json_parse(arena, text, strlen(text), &ignored) : NULL;
}

static char *print(struct arena *arena, json_object *value, int style)
{
    size_t length;
    const char *const text =
        json_object_to_json_string_length(value, style | JSON_C_TO_STRING_NOSLASHESCAPE, &length);
    return text_slice(arena, memory_checked((void *)text), length);
}

char *json_print(struct arena *arena, json_object *value)
{
    return print(arena, value, JSON_C_TO_STRING_PLAIN);
}

char *json_print_pretty(struct arena *arena, json_object *value)
{
    return print(arena, value, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED);
}

static size_t plain_length(const char *text)
{
    const char *at = text;
    while ((unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return (size_t)(at - text);
}

void json_quote(struct buffer *out, const char *text)
{
    static const char named[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    buffer_add_bytes(out, "\"", 1);
    for (;; text++) {
        const size_t plain = plain_length(text);
        buffer_add_bytes(out, text, plain);
        text += plain;
        if (!*text)
            break;
        const char *const name = strchr(named, *text);
        if (name)
            buffer_add_bytes(out, (const char[]){'\\', letters[name - named]}, 2);
        else
            buffer_format(out, "\\u%04x", (unsigned)*text);
    }
    buffer_add_bytes(out, "\"", 1);
}

static int print_long_string(json_object *string, struct printbuf *out, UNUSED int level, UNUSED int style)
{
    SCOPED_ARENA(arena);
    const size_t length = (size_t)json_object_get_string_len(string);
    struct buffer quoted = buffer_with_room(arena, length + length / 8);
    json_quote(&quoted, json_object_get_string(string));
    return printbuf_memappend(out, quoted.bytes, (int)quoted.length);
}

static json_object *child(json_object *parent, const char *name)
{
    int64_t index;
    if (json_object_is_type(parent, json_type_array))
        return text_to_number(name, &index) && index >= 0 ? json_object_array_get_idx(parent, (size_t)index)
                                                          : NULL;
    return json_object_object_get(parent, name);
}

json_object *json_at(json_object *value, const char *path)
{
    for (const char *dot; value && path && (dot = strchr(path, '.')); path = dot + 1) {
        char name[256];
        const size_t length = (size_t)(dot - path);
        if (length >= sizeof name)
            return NULL;
        *(char *)mempcpy(name, path, length) = '\0';
        value = child(value, name);
    }
    return value && path ? child(value, path) : value;
}

static json_object *typed_at(json_object *value, const char *path, json_type type)
{
    json_object *const found = json_at(value, path);
    return json_object_is_type(found, type) ? found : NULL;
}

const char *json_string_at(json_object *value, const char *path)
{
    return json_object_get_string(typed_at(value, path, json_type_string));
}

int64_t json_number_at(json_object *value, const char *path)
{
    return json_object_get_int64(typed_at(value, path, json_type_int));
}

bool json_true_at(json_object *value, const char *path)
{
    return json_object_get_boolean(typed_at(value, path, json_type_boolean));
}

size_t json_length(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

bool json_advance(struct json_cursor *cursor)
{
    const bool is_array = json_object_is_type(cursor->array, json_type_array);
    cursor->value = is_array ? json_object_array_get_idx(cursor->array, cursor->index) : cursor->array;
    return cursor->index < (is_array ? json_length(cursor->array) : cursor->takes_one && cursor->array);
}

struct texts json_texts_at(struct arena *arena, json_object *value, const char *path)
{
    struct texts list = {0};
    JSON_EACH (item, json_at(value, path), .takes_one = true)
        if (json_string_at(item.value, NULL))
            texts_add(arena, &list, json_string_at(item.value, NULL));
    return list;
}

static json_object *attach(json_object *parent, const char *key, json_object *value)
{
    if ((key ? json_object_object_add_ex(parent, key, value, JSON_C_OBJECT_ADD_CONSTANT_KEY)
             : json_object_array_add(parent, value)) != 0)
        abort();
    return value;
}

void json_put_string(json_object *parent, const char *key, const char *value)
{
    if (!value)
        return;
    json_object *const string = attach(parent, key, memory_checked(json_object_new_string(value)));
    if (json_object_get_string_len(string) >= LONG_STRING)
        json_object_set_serializer(string, print_long_string, NULL, NULL);
}

void json_put_number(json_object *parent, const char *key, int64_t value)
{
    attach(parent, key, memory_checked(json_object_new_int64(value)));
}

void json_put_bool(json_object *parent, const char *key, bool value)
{
    attach(parent, key, memory_checked(json_object_new_boolean(value)));
}

void json_put_time(json_object *parent, const char *key, int64_t time)
{
    if (time && time != UNLIMITED) {
        SCOPED_ARENA(arena);
        json_put_string(parent, key, clock_format(arena, time));
    }
}

void json_put_texts(json_object *parent, const char *key, const struct texts *values)
{
    json_object *const array = json_put_array(parent, key);
    ARRAY_EACH (value, values)
        json_put_string(array, NULL, *value);
}

void json_put_null(json_object *parent, const char *key)
{
    attach(parent, key, NULL);
}

void json_put(json_object *parent, const char *key, json_object *value)
{
    if (value)
        attach(parent, key, json_object_get(value));
}

json_object *json_put_object(json_object *parent, const char *key)
{
    return attach(parent, key, memory_checked(json_object_new_object()));
}

json_object *json_put_array(json_object *parent, const char *key)
{
    return attach(parent, key, memory_checked(json_object_new_array()));
}
