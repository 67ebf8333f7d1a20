#include "event/query.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONG_BODY = 1024
};
/* No UTF-8 has this byte. The string's offset and length follow it. */
#define REFERENCE "\xFF"

/* Turns off SQLite's count of its memory, which takes one lock for all threads at each allocation. */
__attribute__((constructor)) static void configure_sqlite(void)
{
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

static void close_database(void *database)
{
    sqlite3_close(database);
}

static void finalize(void *statement)
{
    sqlite3_finalize(statement);
}

sqlite3_stmt *query_prepare(const char *sql)
{
    static _Thread_local sqlite3 *database;
    if (!database) {
        sqlite3_open_v2(":memory:", &database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL);
        sqlite3_exec(memory_checked(database), "PRAGMA temp_store = MEMORY", NULL, NULL, NULL);
        arena_defer(arena_of_thread(), close_database, database);
    }
    sqlite3_stmt *statement;
    if (sqlite3_prepare_v2(database, sql, -1, &statement, NULL) != SQLITE_OK)
        abort();
    arena_defer(arena_of_thread(), finalize, statement);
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

/* A quick first check, which also looks inside strings. */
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

/* json-c, and SQLite before 3.45, cut a string at \u0000. */
static char *replace_escaped_nuls(char *json)
{
    for (char *at = strchr(json, '\\'); at && at[1]; at = strchr(at + 2, '\\'))
        if (text_after(at, "\\u0000"))
            mempcpy(at, "\\ufffd", 6);
    return json;
}

/* SQLite writes a lone surrogate as three bytes from ED A0 on, and takes JSON5's \0 for a NUL. */
static char *column_text(struct arena *arena, sqlite3_stmt *statement, int column)
{
    const char *at = (const char *)sqlite3_column_text(statement, column);
    if (!at)
        return NULL;
    struct buffer text = {.arena = arena};
    for (const char *const end = at + sqlite3_column_bytes(statement, column); at < end;) {
        const bool is_surrogate = *at == '\xED' && end - at >= 3 && (unsigned char)at[1] >= 0xA0;
        const size_t length = is_surrogate ? 3 : *at ? 1 + strcspn(at + 1, "\xED") : 1;
        if (is_surrogate || !*at)
            buffer_add(&text, "\uFFFD");
        else
            buffer_add_bytes(&text, at, length);
        at += length;
    }
    return buffer_text(&text);
}

/* Gives the new length. */
static size_t cut_long_bodies(char *json, size_t length)
{
    static const char key[] = "\"body\":\"";
    const char *const end = json + length, *unmoved = json;
    char *kept = json;
    for (const char *at = json; (at = strstr(at, key));) {
        const char *const quote = at + strlen(key) - 1;
        if (!(at = closing_quote(quote, end)))
            break;
        if (at - quote < LONG_BODY)
            continue;
        kept = (char *)memmove(kept, unmoved, (size_t)(quote - unmoved)) + (quote - unmoved);
        kept += snprintf(kept, LONG_BODY, "\"" REFERENCE "%td %td", quote - json, at + 1 - quote);
        unmoved = at;
    }
    memmove(kept, unmoved, (size_t)(end + 1 - unmoved));
    return (size_t)(kept - json + (end - unmoved));
}

/* Adds the row's columns, unless the JSON is malformed. */
static void run(struct arena *arena, sqlite3_stmt *statement, char *json, struct texts *columns)
{
    /* Bound with its closing NUL, or SQLite would copy it for each use of ?1. */
    sqlite3_bind_text(statement, 1, replace_escaped_nuls(json), -1, SQLITE_STATIC);
    if (sqlite3_step(statement) == SQLITE_ROW)
        for (int i = 0; i < sqlite3_column_count(statement); i++)
            texts_add(arena, columns, column_text(arena, statement, i));
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
}

json_object *query_json(struct arena *arena, sqlite3_stmt *statement, const char *json, size_t length,
                        struct texts *columns)
{
    SCOPED_ARENA(scratch);
    char *const copy = text_slice(scratch, json, length);
    struct texts row = {0};
    if (!has_container_as_key(copy, cut_long_bodies(copy, length)))
        run(arena, statement, copy, &row);
    if (!row.count)
        return NULL;
    *columns = (struct texts){row.items + 1, row.count - 1, 0};
    return json_parse_or_null(arena, replace_escaped_nuls(memory_checked((char *)row.items[0])));
}

bool query_is_reference(const char *column)
{
    return column && *column == *REFERENCE;
}

const char *query_text(struct arena *arena, const char *json, const char *column)
{
    static _Thread_local sqlite3_stmt *statement;
    if (!query_is_reference(column))
        return column;
    if (!statement)
        statement = query_prepare("SELECT json_extract(?1, '$')");
    SCOPED_ARENA(scratch);
    char *rest;
    const size_t offset = strtoul(column + 1, &rest, 10);
    struct texts row = {0};
    run(arena, statement, text_slice(scratch, json + offset, strtoul(rest, NULL, 10)), &row);
    return row.count ? row.items[0] : NULL;
}
