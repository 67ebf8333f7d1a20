#include "store/rows.h"

#include <stdlib.h>
#include <string.h>

static struct value cell(const struct row *row, const char *column)
{
    if (!row->found)
        return (struct value){0};
    for (size_t i = 0; i < row->columns->count; i++)
        if (*row->columns->items[i] == *column && strcmp(row->columns->items[i], column) == 0)
            return row->cells[i];
    abort();
}

int64_t row_number(const struct row *row, const char *column)
{
    return cell(row, column).number;
}

const char *row_text(const struct row *row, const char *column)
{
    return cell(row, column).text;
}

static void put_members(struct arena *arena, json_object *object, const char *text)
{
    json_object *const members = json_parse_or_null(arena, text);
    if (json_object_is_type(members, json_type_object)) {
        json_object_object_foreach (members, key, value)
            json_put(object, key, value);
    }
}

void row_to_json(struct arena *arena, const struct row *row, json_object *object)
{
    for (size_t i = 0; row->found && i < row->columns->count; i++) {
        const char *const name = row->columns->items[i];
        const char *const ending = strrchr(name, '_');
        const struct value *const value = &row->cells[i];
        if (value->is_number && text_equal(ending, "_at"))
            json_put_time(object, name, value->number);
        else if (value->is_number && text_starts(name, "is_"))
            json_put_bool(object, name + strlen("is_"), value->number != 0);
        else if (value->is_number)
            json_put_number(object, name, value->number);
        else if (value->text && text_equal(ending, "_json"))
            put_members(arena, object, value->text);
        else
            json_put_string(object, name, value->text);
    }
}

json_object *rows_to_json(struct arena *arena, const struct rows *rows, json_object *parent, const char *key)
{
    json_object *const array = json_put_array(parent, key);
    ARRAY_EACH (row, rows)
        row_to_json(arena, row, json_put_object(array, NULL));
    return array;
}
