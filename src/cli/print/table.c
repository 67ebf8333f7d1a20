#include "cli/print/table.h"

#include "base/clock.h"
#include "cli/command.h"

void table_add(struct table *table, const char *const *cells, size_t count)
{
    struct texts *const row = ARRAY_ADD(table->arena, &table->rows);
    for (size_t i = 0; i < count; i++)
        texts_add(table->arena, row, text_printable(table->arena, text_or(cells[i], "-"), false));
}

void table_print(const struct table *table)
{
    SCOPED_ARENA(arena);
    size_t columns = 0;
    ARRAY_EACH (row, &table->rows)
        columns = MAX(columns, row->count);
    size_t *const widths = arena_alloc(arena, (columns + 1) * sizeof *widths);
    ARRAY_EACH (row, &table->rows)
        for (size_t i = 0; i < row->count; i++)
            widths[i] = MAX(widths[i], text_characters(row->items[i]));
    ARRAY_EACH (row, &table->rows) {
        struct buffer line = {.arena = arena};
        for (size_t i = 0; i < row->count; i++) {
            const size_t padding = i + 1 < row->count ? widths[i] - text_characters(row->items[i]) + 2 : 0;
            buffer_format(&line, "%s%*s", row->items[i], (int)padding, "");
        }
        print_line("%s", buffer_text(&line));
    }
}

void table_print_or(const struct table *table, const char *line)
{
    if (table->rows.count > 1)
        table_print(table);
    else
        print_line("%s", line);
}

const char *cell_at(struct arena *arena, json_object *value, const char *path)
{
    if (json_object_is_type(json_at(value, path), json_type_int))
        return text_number(arena, json_number_at(value, path));
    const struct texts texts = json_texts_at(arena, value, path);
    return texts.count ? texts_join(arena, &texts, ", ") : NULL;
}

const char *cell_time_at(struct arena *arena, json_object *value, const char *path)
{
    int64_t time;
    if (!clock_parse(json_string_at(value, path), &time))
        return NULL;
    const int64_t ahead = (time - clock_now()) / SECOND * SECOND;
    return !ahead ? "now"
                  : text_format(arena, ahead > 0 ? "in %s" : "%s ago",
                                duration_format(arena, MAX(ahead, -ahead)));
}

void table_add_fields(struct table *table, json_object *object, const struct table_field *fields)
{
    for (; fields->name; fields++) {
        const char *const value = cell_at(table->arena, object, fields->path);
        if (value)
            TABLE_ROW(table, fields->name, value);
    }
}
