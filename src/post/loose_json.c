#include "post/loose_json.h"

#include <string.h>

#include "base/map.h"
#include "post/outline.h"
#include "post/search.h"

enum {
    MAX_DEPTH = 32,
    ECHOED_CHARACTERS = 60
};

static const char *after_escape(const char *at)
{
    return at + (*at == '\\' && at[1] && strchr("\"'\\", at[1]) ? 2 : 1);
}

const char *loose_json_after_token(const char *at)
{
    /* "#12" is more likely a value that lacks its quotes than a comment. */
    const char *const closer = text_starts(at, "/*")                            ? "*/"
                               : text_starts(at, "//") || text_starts(at, "# ") ? "\n"
                                                                                : NULL;
    const char *end = at + 1;
    if (closer) {
        for (end++; *end && !text_starts(end, "-->") && !text_starts(end, "\n<!--"); end++)
            if (text_starts(end, closer))
                return end + strlen(closer);
        return end;
    }
    if (*at != '"' && *at != '\'')
        return after_escape(at);
    while (*end && *end != '\n' && *end != *at)
        end = after_escape(end);
    return *end == *at ? end + 1 : at + 1;
}

struct scan {
    struct arena *arena;
    const char *text, *at, *end;
    struct buffer out;  /* what json-c gets: it has the same lines */
    const char *string; /* the last one, with its quotes */
    struct level {
        const char *key; /* NULL in an array */
        size_t index;
        struct map keys;
    } levels[MAX_DEPTH + 1], *level; /* the first is outside the object */
};

static bool fail_at(struct error *error, const char *text, const char *at, const char *cause)
{
    return FAIL(error, "bad JSON in line %" PRId64 " of the block: %s", text_line_number(text, at), cause);
}

/* json-c does not know the escape \', and cuts a string at \u0000. */
static bool take_string(struct scan *scan, const char *end, struct error *error)
{
    const size_t start = scan->out.length;
    for (const char *at = scan->at; at < end; at = after_escape(at))
        if (text_after(at, "\\u0000"))
            return FAIL(error, "a string in the block holds \\u0000");
        else if (text_starts(at, "\\'"))
            buffer_add(&scan->out, "\\u0027");
        else
            buffer_add_bytes(&scan->out, at, (size_t)(after_escape(at) - at));
    scan->string = text_copy(scan->arena, buffer_text(&scan->out) + start);
    return end > scan->at + 1 || fail_at(error, scan->text, end, "a string is not closed on its line");
}

/* json-c would keep the last of two equal keys. */
static bool take_sign(struct scan *scan, char sign, struct error *error)
{
    struct level *const level = scan->level;
    buffer_add_bytes(&scan->out, &sign, 1);
    level->index += sign == ',';
    scan->level -= strchr("]}", sign) && level > scan->levels;
    if (strchr("[{", sign) && level == scan->levels + MAX_DEPTH)
        return FAIL(error, "the block's JSON is nested more than %d deep", MAX_DEPTH);
    if (strchr("[{", sign))
        *++scan->level = (struct level){0};
    if (sign != ':' || !scan->string)
        return true;
    level->key = json_string_at(json_own(scan->arena, json_tokener_parse(scan->string)), NULL);
    scan->string = NULL;
    return !level->key || map_add(scan->arena, &level->keys, level->key) ||
           FAIL(error, "the block has the key \"%s\" twice",
                text_shorten(scan->arena, level->key, ECHOED_CHARACTERS));
}

/* json-c would take NaN or 1e for numbers, and its versions differ on those that do not fit. */
static bool take_word(struct scan *scan, const char *word, struct error *error)
{
    static struct fixed_pattern value = {
        .source = "(?i)\\A(?:true|false|null|none|-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:e[-+]?\\d++)?)\\z"};
    if (!PATTERN_FITS(&value, word))
        return fail_at(error, scan->text, scan->at,
                       text_format(scan->arena, "%s is not JSON; keys and strings need double quotes",
                                   text_shorten(scan->arena, word, ECHOED_CHARACTERS)));
    buffer_add(&scan->out, text_equal_nocase(word, "None") ? "null" : word);
    int64_t number;
    if (word[strspn(word, "-0123456789")] || text_to_number(word, &number))
        return true;
    struct buffer path = {.arena = scan->arena};
    for (const struct level *level = scan->levels + 1; level <= scan->level; level++)
        if (level->key)
            buffer_format(&path, "%s%s", path.length ? "." : "", level->key);
        else
            buffer_format(&path, "[%zu]", level->index);
    return FAIL(error, "the number at %s does not fit in 64 bits; write it as a string",
                text_shorten(scan->arena, buffer_text(&path), ECHOED_CHARACTERS));
}

static const char *cause_of_stray(const char *at)
{
    if (text_starts(at, "“") || text_starts(at, "”") || text_starts(at, "‘") || text_starts(at, "’"))
        return "strings need straight quotes, not curly ones";
    if (*at == '\\')
        return at[1] == 'n' ? "\\n stands for a line end only inside a string"
                            : "a backslash stands outside a string";
    return *at == '&' ? "an HTML entity stands outside a string; write quotes as they are"
                      : "unexpected character";
}

/* Moves *end on if the token is longer. Comments, odd spaces, and fences around the object become spaces. */
static bool take_token(struct scan *scan, const char **end, struct error *error)
{
    /* Group 1 is a word, and group 2 what may stand only around the object. */
    static struct fixed_pattern other = {.source =
                                             "(?i)\\G(?:([\\w.+-]++)|([`~]++ ?(?:json\\w?|js|javascript)?|:)|"
                                             "[ \\t\\n]++|" INVISIBLE "|&nbsp;)"};
    const char *const at = scan->at;
    const bool inside = scan->level > scan->levels, is_comment = strchr("/#", *at) && *end > at + 1;
    if (strchr("\"'", *at))
        return take_string(scan, *end, error);
    if (strchr(inside ? "{}[],:" : "{}[],", *at))
        return take_sign(scan, *at, error);
    if (text_starts(at, "/*") && (*end - at < 4 || !text_starts(*end - 2, "*/")))
        return fail_at(error, scan->text, at, "a comment is never closed with */");
    struct search found = {.text = scan->text, .from = at, .limit = scan->end};
    if (!is_comment) {
        if (!search_next(&found, &other) || (inside && search_first_group(&found) == 2))
            return fail_at(error, scan->text, at, cause_of_stray(at));
        *end = found.end[0];
        if (search_first_group(&found) == 1)
            return take_word(scan, search_group(scan->arena, &found, 1), error);
    }
    for (const char *blank = at; blank < *end; blank++)
        buffer_add(&scan->out, *blank == '\n' ? "\n" : " ");
    return true;
}

json_object *loose_json_parse(struct arena *arena, const char *text, struct error *error)
{
    struct scan scan = {.arena = arena,
                        .text = text,
                        .at = text,
                        .end = strchr(text, '\0'),
                        .out.arena = arena,
                        .level = scan.levels};
    for (const char *end; *scan.at; scan.at = end) {
        end = loose_json_after_token(scan.at);
        if (!take_token(&scan, &end, error))
            return NULL;
    }
    const char *const json = buffer_text(&scan.out);
    /* json-c counts the innermost value as a level too. */
    json_tokener *const parser = memory_checked(json_tokener_new_ex(MAX_DEPTH + 1));
    json_object *const value = json_own(arena, json_tokener_parse_ex(parser, json, -1));
    const enum json_tokener_error cause = json_tokener_get_error(parser);
    const char *const stop = json + strnlen(json, json_tokener_get_parse_end(parser));
    json_tokener_free(parser);

    if (!json[strspn(json, " \n")])
        error_set(error, "the block is empty; it must hold one JSON object");
    else if (cause != json_tokener_success)
        fail_at(error, json, stop,
                *stop ? json_tokener_error_desc(cause) : "it ends too early; a } or ] is missing");
    else if (stop[strspn(stop, " \n")])
        fail_at(error, json, stop, "more text follows the value");
    else if (!json_object_is_type(value, json_type_object))
        error_set(error, "the block must hold one JSON object");
    else
        return value;
    return NULL;
}
