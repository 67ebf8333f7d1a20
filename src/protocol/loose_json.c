#include "protocol/loose_json.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "base/pattern.h"
#include "protocol/outline.h"
#include "protocol/query.h"

enum {
    ECHOED_CHARACTERS = 60
};

static bool starts(const char *text, const char *prefix)
{
    return *text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool is_quote(char byte)
{
    return byte == '"' || byte == '\'';
}

static const char *after_escape(const char *at)
{
    return at + (*at == '\\' && (is_quote(at[1]) || at[1] == '\\') ? 2 : 1);
}

/* What ends the comment that opens here, or NULL. "#12" is more likely a value that lacks its quotes. */
static const char *comment_closer(const char *at)
{
    return starts(at, "/*") ? "*/" : starts(at, "//") || starts(at, "# ") ? "\n" : NULL;
}

const char *loose_json_after_token(const char *at)
{
    const char *const closer = comment_closer(at), *end = at + 1;
    if (closer) {
        for (end++; *end && !starts(end, "-->") && !starts(end, "\n<!--"); end++)
            if (starts(end, closer))
                return end + strlen(closer);
        return end;
    }
    if (!is_quote(*at))
        return after_escape(at);
    while (*end && *end != '\n' && *end != *at)
        end = after_escape(end);
    return *end == *at ? end + 1 : at + 1;
}

/* An object or an array that is open. */
struct level {
    bool is_array;
    size_t index;
    const char *key;
    struct map keys;
};

struct scan {
    struct arena *arena;
    struct error *error;
    const char *text, *at;
    size_t length;
    struct buffer out;  /* what json-c gets: it has the same lines */
    struct span string; /* the last one in out */
    struct level levels[LOOSE_JSON_MAX_DEPTH];
    size_t depth;
};

static bool fail_at(struct error *error, const char *text, const char *at, const char *cause)
{
    return FAIL(error, "bad JSON in line %" PRId64 " of the block: %s", outline_line_number(text, at), cause);
}

static bool fail(const struct scan *scan, const char *cause)
{
    return fail_at(scan->error, scan->text, scan->at, cause);
}

static const char *path_of(const struct scan *scan)
{
    struct buffer path = {.arena = scan->arena};
    for (const struct level *level = scan->levels; level < scan->levels + scan->depth; level++)
        if (level->is_array)
            buffer_format(&path, "[%zu]", level->index);
        else
            buffer_format(&path, "%s%s", path.length ? "." : "", text_or(level->key, ""));
    return text_shorten(scan->arena, buffer_text(&path), ECHOED_CHARACTERS);
}

static bool take_string(struct scan *scan)
{
    const char *const end = loose_json_after_token(scan->at);
    if (end == scan->at + 1)
        return fail(scan, "a string is not closed on its line");
    scan->string.start = scan->out.length;
    /* json-c does not know the escape \'. */
    const char *done = scan->at;
    for (const char *at = done; at < end; at = after_escape(at))
        if (starts(at, "\\'")) {
            buffer_add_bytes(&scan->out, done, (size_t)(at - done));
            buffer_add(&scan->out, "\\u0027");
            done = at + 2;
        }
    buffer_add_bytes(&scan->out, done, (size_t)(end - done));
    scan->string.end = scan->out.length;
    scan->at = end;
    return !query_find_nul(buffer_text(&scan->out) + scan->string.start) ||
           FAIL(scan->error, "a string in the block holds \\u0000");
}

/* json-c would keep the last of two equal keys. */
static bool take_key(struct scan *scan, struct level *level)
{
    const struct span string = scan->string;
    scan->string = (struct span){0};
    if (!string.end)
        return true;
    const char *const written =
        text_slice(scan->arena, scan->out.bytes + string.start, string.end - string.start);
    level->key = strchr(written, '\\')
                     ? json_string_at(json_own(scan->arena, json_tokener_parse(written)), NULL)
                     : text_slice(scan->arena, written + 1, strlen(written) - 2);
    return !level->key || map_add(scan->arena, &level->keys, level->key) ||
           FAIL(scan->error, "the block has the key \"%s\" twice",
                text_shorten(scan->arena, level->key, ECHOED_CHARACTERS));
}

static bool take_punctuation(struct scan *scan)
{
    const char sign = *scan->at;
    struct level *const level = scan->depth ? &scan->levels[scan->depth - 1] : NULL;
    buffer_add_bytes(&scan->out, scan->at++, 1);
    if (sign == '{' || sign == '[') {
        if (scan->depth == LOOSE_JSON_MAX_DEPTH)
            return FAIL(scan->error, "the block's JSON is nested more than %d deep", LOOSE_JSON_MAX_DEPTH);
        scan->levels[scan->depth++] = (struct level){.is_array = sign == '['};
    } else if (level && sign == ':') {
        return take_key(scan, level);
    } else if (level && sign == ',') {
        level->index++;
    } else if (level) {
        scan->depth--;
    }
    return true;
}

/* json-c would take NaN or 1e for numbers, and its versions differ on those that do not fit. */
static bool take_word(struct scan *scan)
{
    static struct fixed_pattern value = {
        .source = "(?i)\\A(?:true|false|null|none|-?(?:0|[1-9]\\d*+)(?:\\.\\d++)?(?:e[-+]?\\d++)?)\\z"};
    const char *end = scan->at;
    while (isalnum((unsigned char)*end) || (*end && strchr("_.+-", *end)))
        end++;
    const char *const word = text_slice(scan->arena, scan->at, (size_t)(end - scan->at));
    int64_t number;
    if (!pattern_fixed_finds(&value, word, NULL, 0))
        return fail(scan, text_format(scan->arena, "%s is not JSON; keys and strings need double quotes",
                                      text_shorten(scan->arena, word, ECHOED_CHARACTERS)));
    if (!word[strspn(word, "-0123456789")] && !text_to_number(word, &number))
        return FAIL(scan->error, "the number at %s does not fit in 64 bits; write it as a string",
                    path_of(scan));
    buffer_add(&scan->out, text_same(word, "None") ? "null" : word);
    scan->at = end;
    return true;
}

/* The end of the comment, the unusual space or, around the object, the fence or colon here; else NULL. */
static const char *after_filler(const struct scan *scan)
{
    static struct fixed_pattern inside = {.source = "\\G(?:" INVISIBLE "|&nbsp;)"};
    static struct fixed_pattern around = {.source = "(?i)\\G(?:" INVISIBLE
                                                    "|&nbsp;|:|[`~]++ ?(?:json\\w?|js|javascript)?)"};
    struct span span;
    if (comment_closer(scan->at))
        return loose_json_after_token(scan->at);
    return pattern_find(pattern_fixed(scan->depth ? &inside : &around), scan->text, scan->length,
                        (size_t)(scan->at - scan->text), &span, 1) == PATTERN_FOUND
               ? scan->text + span.end
               : NULL;
}

static const char *cause_of_stray(const char *at)
{
    if (starts(at, "“") || starts(at, "”") || starts(at, "‘") || starts(at, "’"))
        return "strings need straight quotes, not curly ones";
    if (starts(at, "\\n"))
        return "\\n stands for a line end only inside a string";
    if (*at == '\\')
        return "a backslash stands outside a string";
    return *at == '&' ? "an HTML entity stands outside a string; write quotes as they are"
                      : "unexpected character";
}

static bool take_filler(struct scan *scan)
{
    const char *const end = after_filler(scan);
    if (!end)
        return fail(scan, cause_of_stray(scan->at));
    if (starts(scan->at, "/*") && (end - scan->at < 4 || !starts(end - 2, "*/")))
        return fail(scan, "a comment is never closed with */");
    for (; scan->at < end; scan->at++)
        buffer_add(&scan->out, *scan->at == '\n' ? "\n" : " ");
    return true;
}

static bool take_token(struct scan *scan)
{
    const char first = *scan->at;
    const size_t spaces = strspn(scan->at, " \t\n");
    if (spaces) {
        buffer_add_bytes(&scan->out, scan->at, spaces);
        scan->at += spaces;
        return true;
    }
    if (strchr("{}[],", first) || (first == ':' && scan->depth))
        return take_punctuation(scan);
    if (is_quote(first))
        return take_string(scan);
    return isalnum((unsigned char)first) || strchr("_.+-", first) ? take_word(scan) : take_filler(scan);
}

static bool is_blank(const char *text)
{
    return !text[strspn(text, " \t\n")];
}

json_object *loose_json_parse(struct arena *arena, const char *text, struct error *error)
{
    struct scan scan = {
        .arena = arena, .error = error, .text = text, .at = text, .length = strlen(text), .out.arena = arena};
    while (*scan.at)
        if (!take_token(&scan))
            return NULL;
    const char *const json = buffer_text(&scan.out);
    /* json-c counts the innermost value as a level too. */
    json_tokener *const parser = memory_checked(json_tokener_new_ex(LOOSE_JSON_MAX_DEPTH + 1));
    json_object *const value = json_own(arena, json_tokener_parse_ex(parser, json, -1));
    const enum json_tokener_error cause = json_tokener_get_error(parser);
    const char *const stop = json + strnlen(json, json_tokener_get_parse_end(parser));
    json_tokener_free(parser);

    if (is_blank(json))
        error_set(error, "the block is empty; it must hold one JSON object");
    else if (cause != json_tokener_success)
        fail_at(error, json, stop,
                *stop ? json_tokener_error_desc(cause) : "it ends too early; a } or ] is missing");
    else if (!is_blank(stop))
        fail_at(error, json, stop, "more text follows the value");
    else if (!json_object_is_type(value, json_type_object))
        error_set(error, "the block must hold one JSON object");
    else
        return value;
    return NULL;
}
