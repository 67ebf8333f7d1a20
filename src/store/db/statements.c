#include "store/db/statements.h"

#include <stdlib.h>
#include <string.h>

static const char source[] = {
#include "store/statements.sql.inc"
};

static void add(struct arena *arena, struct statements *list, struct statement statement, bool is_variant)
{
    ARRAY_EACH (earlier, list) {
        if (text_equal(earlier->name, statement.name)) {
            /* Two files have chosen one name, or a variant stands before its statement. */
            if (!is_variant)
                abort();
            *earlier = statement;
            return;
        }
    }
    *ARRAY_ADD(arena, list) = statement;
}

const struct statements *statements_for(struct arena *arena, const char *engine)
{
    static const char heading[] = "-- name: ";
    struct statements *const list = ARENA_NEW(arena, struct statements);
    for (const char *at = strstr(source, heading); at; at = strstr(at, heading)) {
        at += strlen(heading);
        const char *const sql = strchr(at, '\n') + 1;
        const char *const end = strstr(sql, ";\n");
        char *const name = text_slice(arena, at, (size_t)(sql - 1 - at));
        char *const dot = strchr(name, '.');
        if (dot)
            *dot = '\0';
        if (!dot || text_equal(dot + 1, engine))
            add(arena, list, (struct statement){name, text_slice(arena, sql, (size_t)(end - sql)), NULL},
                dot != NULL);
    }
    return list;
}
