#include "protocol/block.h"

#include <string.h>

#include "base/pattern.h"
#include "protocol/outline.h"
#include "protocol/query.h"

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* What follows the escape, the string or else the byte here. A string must end on its line. */
static const char *after_token(const char *at)
{
    if (*at == '\\')
        return at + (at[1] == '"' || at[1] == '\\' ? 2 : 1);
    if (*at != '"')
        return at + 1;
    const char *end = at + 1;
    while (*(end += strcspn(end, "\"\\\n")) == '\\')
        end += end[1] == '"' || end[1] == '\\' ? 2 : 1;
    return *end == '"' ? end + 1 : at + 1;
}

static const char *opener_fault(const char *text, const struct opener *opener)
{
    if (opener->start[1] == '\\')
        return "the block opens with <\\!-- instead of <!--; a shell probably added the backslash";
    if (opener->start > text && opener->start[-1] == '\\')
        return "the block opens with \\<!-- instead of <!--; leave out the backslash";
    return opener->start[2] == '-' ? NULL
                                   : "the block opens with a long dash instead of the two hyphens of <!--";
}

static bool starts_block(const struct opener *opener)
{
    return opener->after_name && !opener->in_code && !opener->quoted;
}

static bool starts_displayed_block(const struct opener *opener)
{
    return opener->after_name && opener->displayed && !opener->quoted;
}

typedef bool opener_test(const struct opener *opener);

/* Reads from the opener at *index, and moves that to the next block's. One inside a string is none. */
static struct block delimit(const char *text, const struct openers *openers, opener_test *wanted,
                            size_t *index)
{
    const struct opener *const opener = &openers->items[(*index)++];
    struct block block = {opener->after_name, opener->after_name, opener_fault(text, opener)};
    for (const char *next;; block.end = next) {
        while (*index < openers->count &&
               (openers->items[*index].start < block.end || !wanted(&openers->items[*index])))
            ++*index;
        if (starts(block.end, "-->"))
            return block;
        if (!*block.end || (*index < openers->count && openers->items[*index].start == block.end)) {
            block.fault = text_or(block.fault, "the block is never closed with -->");
            return block;
        }
        next = after_token(block.end);
        if (*block.end == '"' && memmem(block.end, (size_t)(next - block.end), "-->", 3))
            block.fault =
                text_or(block.fault, "a value holds -->, which ends the block early; write it as --\\u003e");
    }
}

static struct blocks find(struct arena *arena, struct outline *outline, opener_test *wanted)
{
    const struct openers *const openers = outline_openers(outline);
    struct blocks blocks = {0};
    for (size_t index = 0; index < openers->count;)
        if (wanted(&openers->items[index]))
            *ARRAY_ADD(arena, &blocks) = delimit(outline_text(outline), openers, wanted, &index);
        else
            index++;
    return blocks;
}

struct blocks block_find_all(struct arena *arena, struct outline *outline)
{
    return find(arena, outline, starts_block);
}

struct blocks block_find_displayed(struct arena *arena, struct outline *outline)
{
    return find(arena, outline, starts_displayed_block);
}

static const struct slip {
    const char *sign, *cause;
} slips[] = {
    {"'", "strings need double quotes, not single ones"},
    {"“", "strings need straight quotes, not curly ones"},
    {"”", "strings need straight quotes, not curly ones"},
    {"‘", "strings need straight quotes, not curly ones"},
    {"\\\"", "a quote outside a string has a backslash before it"},
    {"\\n", "\\n stands for a line end only inside a string"},
    {"//", "JSON has no comments"},
    {"/*", "JSON has no comments"},
    {"#", "JSON has no comments"},
    {"```", "the JSON must not be in a code fence"},
    {"NaN", "NaN is not a JSON number"},
    {"Infinity", "Infinity is not a JSON number"},
    {"True", "write true in lower case"},
    {"False", "write false in lower case"},
    {"None", "write null instead of None"},
    {"\xC2\xA0", "a no-break space stands where only a plain one may"},
};

static const char *slip_at(const char *at)
{
    if (*at == '"')
        return after_token(at) == at + 1 ? "a string is not closed on its line" : NULL;
    if (*at == ',') {
        const char next = at[1 + strspn(at + 1, " \t\n")];
        return next == '}' || next == ']' ? "a trailing comma" : NULL;
    }
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        if (*at == *slips[i].sign && starts(at, slips[i].sign))
            return slips[i].cause;
    return NULL;
}

/* Names the first familiar slip up to where json-c stopped, else what json-c said. */
static void explain_syntax(const char *json, const char *stop, const char *cause, struct error *error)
{
    const char *at = json;
    while (*at && at <= stop && !slip_at(at))
        at = after_token(at);
    const char *const slip = at <= stop ? slip_at(at) : NULL;
    size_t line = 1;
    for (const char *before = json; before < (slip ? at : stop); before++)
        line += *before == '\n';
    error_set(error, "bad JSON in line %zu of the block: %s", line, text_or(slip, cause));
}

static bool is_strict(struct arena *arena, const char *json)
{
    char *valid;
    return query_json(arena, "SELECT json_valid(?1)", json, strlen(json), &valid) && text_equal(valid, "1");
}

/* base's json_parse does not tell where it stopped. */
static json_object *parse_strictly(struct arena *arena, const char *json, struct error *error)
{
    json_tokener *const parser = memory_checked(json_tokener_new_ex(BLOCK_MAX_DEPTH));
    json_tokener_set_flags(parser, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    json_object *const value = json_own(arena, json_tokener_parse_ex(parser, json, -1));
    const enum json_tokener_error cause = json_tokener_get_error(parser);
    const char *const stop = json + strnlen(json, json_tokener_get_parse_end(parser));
    json_tokener_free(parser);

    if (cause == json_tokener_error_depth)
        error_set(error, "the block's JSON is nested more than %d deep", BLOCK_MAX_DEPTH);
    else if (cause != json_tokener_success)
        explain_syntax(json, stop,
                       *stop ? json_tokener_error_desc(cause) : "it ends too early; a } or ] is missing",
                       error);
    else if (!is_strict(arena, json))
        explain_syntax(json, stop, "a malformed number or word, or a raw tab in a string, there or above",
                       error);
    else if (!json_object_is_type(value, json_type_object))
        error_set(error, "the block must hold one JSON object");
    else
        return value;
    return NULL;
}

struct census {
    size_t members;
    bool has_extreme;
};

static void take_census(json_object *value, struct census *census)
{
    const int64_t number = json_number_at(value, NULL);
    census->has_extreme |= number == INT64_MIN || number == INT64_MAX;
    JSON_EACH (item, value)
        take_census(item.value, census);
    if (!json_object_is_type(value, json_type_object))
        return;
    census->members += (size_t)json_object_object_length(value);
    json_object_object_foreach (value, key, member) {
        (void)key;
        take_census(member, census);
    }
}

static size_t count_keys(const char *json)
{
    size_t count = 0;
    for (const char *at = json; *at; at = after_token(at))
        count += *at == ':';
    return count;
}

/* json-c would silently keep the last of two keys, cut a string, or saturate a number. SQLite finds where. */
static bool is_unambiguous(struct arena *arena, const char *json, json_object *parsed, struct error *error)
{
    static const char repeated_key[] =
        "SELECT key FROM json_tree(?1) WHERE typeof(key) = 'text' GROUP BY parent, key HAVING count(*) > 1";
    static const char huge_number[] =
        "SELECT fullkey FROM json_tree(?1) WHERE type = 'integer' AND typeof(atom) = 'real'";
    char *key;
    if (query_find_nul(json))
        return FAIL(error, "a string in the block holds \\u0000");
    struct census census = {0};
    take_census(parsed, &census);
    if (census.members != count_keys(json) && query_json(arena, repeated_key, json, strlen(json), &key) &&
        key)
        return FAIL(error, "the block has the key \"%s\" twice", text_shorten(arena, key, 60));
    if (census.has_extreme && query_json(arena, huge_number, json, strlen(json), &key) && key)
        return FAIL(error, "the number at %s does not fit in 64 bits; write it as a string",
                    text_shorten(arena, key + strspn(key, "$."), 60));
    return true;
}

json_object *block_parse(struct arena *arena, const struct block *block, struct error *error)
{
    const char *const json = text_slice(arena, block->start, (size_t)(block->end - block->start));
    if (block->fault || !json[strspn(json, " \t\n")]) {
        error_set(error, "%s", text_or(block->fault, "the block is empty; it must hold one JSON object"));
        return NULL;
    }
    json_object *const object = parse_strictly(arena, json, error);
    return object && is_unambiguous(arena, json, object, error) ? object : NULL;
}

const char *block_guess_sender(struct arena *arena, const struct block *block)
{
    static struct fixed_pattern from = {.source =
                                            "(?<![\\w-])from[\\\\\"'”’]{0,2} {0,9}: {0,9}[\\\\\"'“‘]{1,2} "
                                            "{0,9}([\\w.\\[\\]-]{1,100}+) {0,9}[\\\\\"'”’]"};
    struct span spans[2];
    if (pattern_find(pattern_fixed(&from), block->start, (size_t)(block->end - block->start), 0, spans,
                     COUNT_OF(spans)) != PATTERN_FOUND)
        return NULL;
    return text_slice(arena, block->start + spans[1].start, spans[1].end - spans[1].start);
}
