#include "event/query.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct workspace {
    struct arena *arena;
    sqlite3 *database;
    ARRAY(struct prepared) queries;
};

static pthread_key_t workspace_key;

/* SQLite's count of its memory takes one lock for all threads at each allocation. */
__attribute__((constructor)) static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static void free_workspace(void *object)
{
    const struct workspace *const workspace = object;
    ARRAY_EACH (query, &workspace->queries)
        sqlite3_finalize(query->statement);
    sqlite3_close(workspace->database);
    arena_free(workspace->arena);
}

static void make_workspace_key(void)
{
    pthread_key_create(&workspace_key, free_workspace);
}

static struct workspace *thread_workspace(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_workspace_key);
    struct workspace *workspace = pthread_getspecific(workspace_key);
    if (!workspace) {
        struct arena *const arena = arena_new();
        workspace = ARENA_NEW(arena, struct workspace);
        workspace->arena = arena;
        sqlite3_open_v2(":memory:", &workspace->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
        sqlite3_exec(memory_checked(workspace->database), "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
        pthread_setspecific(workspace_key, workspace);
    }
    return workspace;
}

static sqlite3_stmt *prepare(const char *sql)
{
    struct workspace *const workspace = thread_workspace();
    ARRAY_EACH (query, &workspace->queries)
        if (query->sql == sql)
            return query->statement;
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(workspace->database, sql, -1, &statement, NULL) != SQLITE_OK)
        abort();
    *ARRAY_ADD(workspace->arena, &workspace->queries) = (struct prepared){sql, statement};
    return statement;
}

/* The quote that closes the string opened at quote, or NULL. */
static const char *closing_quote(const char *quote, const char *end)
{
    while ((quote = memchr(quote + 1, '"', (size_t)(end - quote - 1)))) {
        const char *escapes = quote;
        while (escapes[-1] == '\\')
            escapes--;
        if ((quote - escapes) % 2 == 0)
            break;
    }
    return quote;
}

/* Anywhere, even in a string. */
static bool colon_follows(char closer, const char *at, const char *end)
{
    while ((at = memchr(at, closer, (size_t)(end - at)))) {
        while (++at < end && (unsigned char)*at <= ' ')
            continue;
        if (at < end && *at == ':')
            return true;
    }
    return false;
}

/* SQLite 3.40 takes {["a"]:0} for valid, and may then crash when it looks for a key in it. */
static bool has_container_as_key(const char *json, size_t length)
{
    const char *const end = json + length;
    if (!colon_follows('}', json, end) && !colon_follows(']', json, end))
        return false;
    bool after_container = false;
    for (const char *at = json; at < end; at++) {
        if (*at == ':' && after_container)
            return true;
        if ((unsigned char)*at > ' ')
            after_container = *at == ']' || *at == '}';
        if (*at == '"')
            at = closing_quote(at, end);
        if (!at)
            break;
    }
    return false;
}

bool query_json(struct arena *arena, const char *sql, const char *json, size_t length, char **answer)
{
    *answer = NULL;
    if (has_container_as_key(json, length))
        return false;
    sqlite3_stmt *const statement = prepare(sql);
    int status = sqlite3_bind_text64(statement, 1, json, length, SQLITE_STATIC, SQLITE_UTF8);
    if (status == SQLITE_OK)
        status = sqlite3_step(statement);
    *answer = status == SQLITE_ROW ? text_copy(arena, (const char *)sqlite3_column_text(statement, 0)) : NULL;
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return status == SQLITE_ROW || status == SQLITE_DONE;
}
