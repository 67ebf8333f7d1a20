/*
 * Structs to JSON and back, by a table of their members, so that what is stored is described once.
 * A member that is zero is left out and a missing one reads as zero, so members can be added later.
 */
#pragma once

#include "base/json.h"

enum member_type {
    MEMBER_TEXT,    /* const char * */
    MEMBER_NUMBER,  /* int64_t */
    MEMBER_FLAG,    /* bool */
    MEMBER_NAME,    /* an enum, written as its name */
    MEMBER_TEXTS,   /* struct texts */
    MEMBER_JSON,    /* json_object * */
    MEMBER_RECORD,  /* a struct */
    MEMBER_RECORDS, /* an ARRAY of structs */
};

struct member {
    const char *key;
    size_t offset;
    enum member_type type;
    const char *const *names;
    const struct shape *shape;
};

struct shape {
    size_t size;
    const struct member *members;
    size_t member_count;
};

/* The key is spelled out, so that renaming the member changes nothing that is stored. */
#define MEMBER(stored_key, record, name, ...)                                                                \
    {                                                                                                        \
        .key = stored_key, .offset = offsetof(struct record, name), .type = __VA_ARGS__                      \
    }
#define SHAPE(record, members)                                                                               \
    {                                                                                                        \
        sizeof(struct record), members, COUNT_OF(members)                                                    \
    }

char *record_print(struct arena *arena, const struct shape *shape, const void *record);
json_object *record_to_json(struct arena *arena, const struct shape *shape, const void *record);
/* For an object that starts with other members: begin it, write each key and its value, and last the record.
 */
struct buffer record_begin(struct arena *arena);
void record_write_key(struct buffer *out, const char *key);
void record_write(struct buffer *out, const struct shape *shape, const void *record);

/* The record's strings are copies, so that the JSON's many small parts can be freed at once. */
void record_from_json(struct arena *arena, const struct shape *shape, json_object *json, void *record);
bool record_parse(struct arena *arena, const struct shape *shape, const char *text, void *record,
                  struct error *error);
