#include "store/db/statements.h"

#include <stdlib.h>
#include <string.h>

static const char source[] = {
#include "store/statements.sql.inc"
};

struct texts statements_read(struct arena *arena, const char *engine, struct map *by_name)
{
    static const char heading[] = "-- name: ";
    struct texts names = {0};
    for (const char *at = strstr(source, heading); at; at = strstr(at, heading)) {
        at += strlen(heading);
        const char *const sql = strchr(at, '\n') + 1;
        const char *const end = strstr(sql, ";\n");
        char *const name = text_slice(arena, at, (size_t)(sql - 1 - at));
        char *const dot = strchr(name, '.');
        if (dot)
            *dot = '\0';
        /* Two files have chosen one name, or a variant stands before its statement. */
        if (!dot && map_get(by_name, name))
            abort();
        if (dot && !text_equal(dot + 1, engine))
            continue;
        texts_add(arena, &names, name);
        map_put(arena, by_name, name,
                ARENA_MAKE(arena, struct statement, name, text_slice(arena, sql, (size_t)(end - sql)), NULL));
    }
    return names;
}
