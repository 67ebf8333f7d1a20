#include "cli/print/table.h"

#include <ctype.h>

#include "cli/command.h"

void table_add_cell(struct table *table, const char *cell)
{
    texts_add(table->arena, &table->rows.items[table->rows.count - 1],
              text_printable(table->arena, text_or(cell, "-"), false));
}

void table_add(struct table *table, const char *const *cells, size_t count)
{
    *ARRAY_ADD(table->arena, &table->rows) = (struct texts){0};
    for (size_t i = 0; i < count; i++)
        table_add_cell(table, cells[i]);
}

void table_add_json(struct table *table, json_object *object, const char *paths)
{
    struct texts cells = texts_split(table->arena, paths, " ");
    ARRAY_EACH (cell, &cells)
        *cell = format_json(table->arena, object, text_format(table->arena, "{%s}", *cell));
    table_add(table, cells.items, cells.count);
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

static const char *name_from_path(struct arena *arena, const char *path)
{
    const struct texts keys = texts_split(arena, path, ".");
    struct texts words = texts_split(arena, keys.items[keys.count - 1], "_");
    words.count -= text_equal(words.items[words.count - 1], "at");
    char *const name = texts_join(arena, &words, " ");
    *name = (char)toupper((unsigned char)*name);
    return name;
}

void table_add_fields(struct table *table, json_object *object, const char *fields)
{
    const struct texts list = texts_split(table->arena, fields, ", ");
    ARRAY_EACH (field, &list) {
        const struct texts parts = texts_split(table->arena, *field, "=");
        const char *const value = format_value(table->arena, object, parts.items[parts.count - 1]);
        if (value)
            TABLE_ROW(table, parts.count > 1 ? parts.items[0] : name_from_path(table->arena, *field), value);
    }
}
