#include "store/db/rows.h"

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

static void put_cell(json_object *object, const char *name, const struct value *value)
{
    if (!value->is_number)
        json_put_string(object, name, value->text);
    else if (text_equal(strrchr(name, '_'), "_at"))
        json_put_time(object, name, value->number);
    else if (text_starts(name, "is_"))
        json_put_bool(object, name + strlen("is_"), value->number != 0);
    else
        json_put_number(object, name, value->number);
}

json_object *rows_to_json(struct arena *arena, const struct rows *rows)
{
    json_object *const array = json_new_array(arena);
    ARRAY_EACH (row, rows) {
        json_object *const object = json_put_object(array, NULL);
        for (size_t i = 0; i < row->columns->count; i++)
            put_cell(object, row->columns->items[i], &row->cells[i]);
    }
    return array;
}
