#include "base/record.h"

#include <string.h>

/* Any ARRAY, seen as bytes. */
NAMED_ARRAY(any_array, char);

static void write_records(json_object *json, const struct member *member, const void *at)
{
    struct any_array array;
    memcpy(&array, at, sizeof array);
    json_object *const list = array.count ? json_put_array(json, member->key) : NULL;
    for (size_t i = 0; i < array.count; i++)
        record_put(json_put_object(list, NULL), member->shape, array.items + i * member->shape->size);
}

static bool all_zero(const char *bytes, size_t size)
{
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void write_member(json_object *json, const struct member *member, const void *at)
{
    switch (member->type) {
    case MEMBER_TEXT:
        json_put_string(json, member->key, *(const char *const *)at);
        break;
    case MEMBER_NUMBER:
        if (*(const int64_t *)at)
            json_put_number(json, member->key, *(const int64_t *)at);
        break;
    case MEMBER_FLAG:
        if (*(const bool *)at)
            json_put_bool(json, member->key, true);
        break;
    case MEMBER_NAME:
        json_put_string(json, member->key, text_or(member->names[*(const unsigned *)at], NULL));
        break;
    case MEMBER_TEXTS:
        if (((const struct texts *)at)->count)
            json_put_texts(json, member->key, at);
        break;
    case MEMBER_JSON:
        json_put(json, member->key, *(json_object *const *)at);
        break;
    case MEMBER_RECORD:
        if (!all_zero(at, member->shape->size))
            record_put(json_put_object(json, member->key), member->shape, at);
        break;
    case MEMBER_RECORDS:
        write_records(json, member, at);
        break;
    }
}

void record_put(json_object *json, const struct shape *shape, const void *record)
{
    for (size_t i = 0; i < shape->member_count; i++)
        write_member(json, &shape->members[i], (const char *)record + shape->members[i].offset);
}

json_object *record_to_json(struct arena *arena, const struct shape *shape, const void *record)
{
    json_object *const json = json_new_object(arena);
    record_put(json, shape, record);
    return json;
}

char *record_print(struct arena *arena, const struct shape *shape, const void *record)
{
    SCOPED_ARENA(scratch);
    return json_print(arena, record_to_json(scratch, shape, record));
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
        *(const char **)at = json_string_at(value, NULL);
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
        break;
    case MEMBER_JSON:
        *(json_object **)at = value;
        break;
    case MEMBER_RECORD:
        record_from_json(arena, member->shape, value, at);
        break;
    case MEMBER_RECORDS:
        read_records(arena, member->shape, value, at);
        break;
    }
}

void record_from_json(struct arena *arena, const struct shape *shape, json_object *json, void *record)
{
    memset(record, 0, shape->size);
    for (size_t i = 0; i < shape->member_count; i++) {
        const struct member *const member = &shape->members[i];
        json_object *const value = json_object_object_get(json, member->key);
        if (value)
            read_member(arena, member, value, (char *)record + member->offset);
    }
}

bool record_parse(struct arena *arena, const struct shape *shape, const char *text, void *record,
                  struct error *error)
{
    json_object *const json = json_parse(arena, text, strlen(text), error);
    record_from_json(arena, shape, json, record);
    return json != NULL;
}
