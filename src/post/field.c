#include "post/field.h"

/* wanted is what the fault says of the path, up to the type that was found. */
static const char *read_scalar(struct fields *fields, json_object *value, const char *path,
                               const char *wanted)
{
    const json_type type = json_object_get_type(value);
    if (type == json_type_string || type == json_type_int || type == json_type_double)
        return text_or(text_trim(fields->arena, json_object_get_string(value)), NULL);
    if (value)
        FIELD_FAULT(fields, "\"%s\" must be %s %s", path, wanted,
                    type == json_type_array    ? "an array"
                    : type == json_type_object ? "an object"
                                               : json_object_get_string(value));
    return NULL;
}

const char *field_text(struct fields *fields, const char *path)
{
    return read_scalar(fields, json_at(fields->json, path), path, "a string, not");
}

struct texts field_list(struct fields *fields, const char *path)
{
    struct texts list = {0};
    JSON_EACH (item, json_at(fields->json, path), .takes_one = true)
        texts_add(fields->arena, &list,
                  read_scalar(fields, item.value, path, "a list of strings, but holds"));
    return list;
}

void field_labels(struct fields *fields, const char *path, struct texts *labels)
{
    const struct texts listed = field_list(fields, path);
    if (listed.count > FIELD_MAX_LABELS)
        FIELD_FAULT(fields, "\"%s\" has %zu labels; the most is %d", path, listed.count, FIELD_MAX_LABELS);
    else
        texts_include_all(fields->arena, labels, &listed);
}
