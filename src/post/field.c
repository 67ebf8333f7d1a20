#include "post/field.h"

static bool read_scalar(struct arena *arena, json_object *value, const char **text)
{
    const json_type type = json_object_get_type(value);
    const bool is_text = type == json_type_string || type == json_type_int || type == json_type_double;
    *text = is_text ? text_or(text_trim(arena, json_object_get_string(value)), NULL) : NULL;
    return is_text || !value;
}

static const char *type_words(json_object *value)
{
    if (json_object_is_type(value, json_type_array))
        return "an array";
    return json_object_is_type(value, json_type_object) ? "an object" : json_object_get_string(value);
}

bool field_text(struct arena *arena, json_object *object, const char *path, const char **text,
                struct error *error)
{
    json_object *const value = json_at(object, path);
    return read_scalar(arena, value, text) ||
           FAIL(error, "\"%s\" must be a string, not %s", path, type_words(value));
}

bool field_list(struct arena *arena, json_object *object, const char *path, struct texts *list,
                struct error *error)
{
    json_object *const value = json_at(object, path);
    const bool is_array = json_object_is_type(value, json_type_array);
    *list = (struct texts){0};
    for (size_t i = 0; i < (is_array ? json_length(value) : value != NULL); i++) {
        json_object *const item = is_array ? json_object_array_get_idx(value, i) : value;
        if (!read_scalar(arena, item, ARRAY_ADD(arena, list)))
            return FAIL(error, "\"%s\" must be a list of strings, but holds %s", path, type_words(item));
    }
    return true;
}

bool field_labels(struct arena *arena, json_object *object, const char *path, struct texts *labels,
                  struct error *error)
{
    struct texts listed;
    if (!field_list(arena, object, path, &listed, error))
        return false;
    if (listed.count > FIELD_MAX_LABELS)
        return FAIL(error, "\"%s\" has %zu labels; the most is %d", path, listed.count, FIELD_MAX_LABELS);
    texts_include_all(arena, labels, &listed);
    return true;
}
