#include "base/record.h"

#include <string.h>

/* Any ARRAY, seen as bytes. */
NAMED_ARRAY(any_array, char);

enum {
    USUAL_LENGTH = 800
};

static bool all_zero(const char *bytes, size_t size)
{
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static struct any_array array_at(const void *at)
{
    struct any_array array;
    memcpy(&array, at, sizeof array);
    return array;
}

static const char *text_at(const struct member *member, const void *at)
{
    return member->type == MEMBER_NAME ? text_or(member->names[*(const unsigned *)at], NULL)
                                       : *(const char *const *)at;
}

static bool is_set(const struct member *member, const void *at)
{
    switch (member->type) {
    case MEMBER_TEXT:
    case MEMBER_NAME:
        return text_at(member, at) != NULL;
    case MEMBER_NUMBER:
        return *(const int64_t *)at != 0;
    case MEMBER_FLAG:
        return *(const bool *)at;
    case MEMBER_JSON:
        return *(json_object *const *)at != NULL;
    case MEMBER_RECORD:
        return !all_zero(at, member->shape->size);
    default:
        return array_at(at).count > 0;
    }
}

static void add_byte(struct buffer *out, char byte)
{
    buffer_add_bytes(out, &byte, 1);
}

/* Before a member or an item. */
static void separate(struct buffer *out)
{
    if (out->bytes[out->length - 1] != '{' && out->bytes[out->length - 1] != '[')
        add_byte(out, ',');
}

static void write_array(struct buffer *out, const struct member *member, const void *at)
{
    const struct any_array array = array_at(at);
    add_byte(out, '[');
    for (size_t i = 0; i < array.count; i++) {
        const char *const text = member->shape ? NULL : ((const struct texts *)at)->items[i];
        if (!member->shape && !text)
            continue;
        separate(out);
        if (text) {
            json_quote(out, text);
        } else {
            add_byte(out, '{');
            record_write(out, member->shape, array.items + i * member->shape->size);
        }
    }
    add_byte(out, ']');
}

static void write_value(struct buffer *out, const struct member *member, const void *at)
{
    switch (member->type) {
    case MEMBER_TEXT:
    case MEMBER_NAME:
        json_quote(out, text_at(member, at));
        break;
    case MEMBER_NUMBER:
        buffer_add_number(out, *(const int64_t *)at);
        break;
    case MEMBER_FLAG:
        buffer_add(out, "true");
        break;
    case MEMBER_JSON:
        buffer_add(out, json_print(out->arena, *(json_object *const *)at));
        break;
    case MEMBER_RECORD:
        add_byte(out, '{');
        record_write(out, member->shape, at);
        break;
    case MEMBER_TEXTS:
    case MEMBER_RECORDS:
        write_array(out, member, at);
        break;
    }
}

struct buffer record_begin(struct arena *arena)
{
    struct buffer out = buffer_with_room(arena, USUAL_LENGTH);
    add_byte(&out, '{');
    return out;
}

void record_write_key(struct buffer *out, const char *key)
{
    separate(out);
    json_quote(out, key);
    add_byte(out, ':');
}

void record_write(struct buffer *out, const struct shape *shape, const void *record)
{
    for (const struct member *member = shape->members; member < shape->members + shape->member_count;
         member++) {
        const void *const at = (const char *)record + member->offset;
        if (is_set(member, at)) {
            record_write_key(out, member->key);
            write_value(out, member, at);
        }
    }
    add_byte(out, '}');
}

char *record_print(struct arena *arena, const struct shape *shape, const void *record)
{
    struct buffer out = record_begin(arena);
    record_write(&out, shape, record);
    return buffer_text(&out);
}

json_object *record_to_json(struct arena *arena, const struct shape *shape, const void *record)
{
    return json_parse_or_null(arena, record_print(arena, shape, record));
}

static void read_records(struct arena *arena, const struct shape *shape, json_object *list, void *at)
{
    const size_t count = json_length(list);
    const struct any_array array = {arena_alloc(arena, count * shape->size), count, count};
    JSON_EACH (item, list)
        record_from_json(arena, shape, item.value, array.items + item.index * shape->size);
    memcpy(at, &array, sizeof array);
}

static void read_member(struct arena *arena, const struct member *member, json_object *value, void *at)
{
    switch (member->type) {
    case MEMBER_TEXT:
        *(const char **)at = text_copy(arena, json_string_at(value, NULL));
        break;
    case MEMBER_NUMBER:
        *(int64_t *)at = json_number_at(value, NULL);
        break;
    case MEMBER_FLAG:
        *(bool *)at = json_true_at(value, NULL);
        break;
    case MEMBER_NAME: {
        const int named = names_find(member->names, json_string_at(value, NULL));
        *(unsigned *)at = (unsigned)MAX(named, 0);
        break;
    }
    case MEMBER_TEXTS:
        *(struct texts *)at = json_texts_at(arena, value, NULL);
        ARRAY_EACH (text, (struct texts *)at)
            *text = text_copy(arena, *text);
        break;
    case MEMBER_JSON:
        *(json_object **)at = json_own(arena, json_object_get(value));
        break;
    case MEMBER_RECORD:
        record_from_json(arena, member->shape, value, at);
        break;
    case MEMBER_RECORDS:
        read_records(arena, member->shape, value, at);
        break;
    }
}

/* Keys come in the table's order, so the search starts after the last one. NULL if the table has no such key.
 */
static const struct member *next_member(const struct shape *shape, size_t *position, const char *key)
{
    for (size_t tried = 0; tried < shape->member_count; tried++) {
        const struct member *const member = &shape->members[*position];
        *position = *position + 1 < shape->member_count ? *position + 1 : 0;
        if (*member->key == *key && strcmp(member->key, key) == 0)
            return member;
    }
    return NULL;
}

void record_from_json(struct arena *arena, const struct shape *shape, json_object *json, void *record)
{
    memset(record, 0, shape->size);
    if (!json_object_is_type(json, json_type_object))
        return;
    size_t position = 0;
    json_object_object_foreach (json, key, value) {
        const struct member *const member = next_member(shape, &position, key);
        if (member && value)
            read_member(arena, member, value, (char *)record + member->offset);
    }
}

bool record_parse(struct arena *arena, const struct shape *shape, const char *text, void *record,
                  struct error *error)
{
    SCOPED_ARENA(scratch);
    json_object *const json = json_parse(scratch, text, strlen(text), error);
    record_from_json(arena, shape, json, record);
    return json != NULL;
}
