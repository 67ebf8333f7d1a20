#include "post/block.h"

#include <inttypes.h>
#include <string.h>

#include "post/loose_json.h"
#include "post/outline.h"
#include "post/search.h"

#define QUOTE "(?:[\\\\\"'“”‘’]|" ENTITY ")"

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
    return opener->after_name && !opener->in_code && !opener->quoted && !opener->mentioned;
}

/* Reads the block that opens at *index, and moves that to the next block. An opener in a string is text. */
static struct block delimit(const char *text, const struct openers *openers, size_t *index)
{
    const struct opener *const opener = &openers->items[(*index)++];
    struct block block = {opener->after_name, opener->after_name, opener_fault(text, opener)};
    for (const char *next;; block.end = next) {
        while (*index < openers->count &&
               (openers->items[*index].start < block.end || !starts_block(&openers->items[*index])))
            ++*index;
        if (text_after(block.end, "-->")) {
            while (block.end > block.start && block.end[-1] == '-')
                block.end--;
            return block;
        }
        if (!*block.end || (*index < openers->count && openers->items[*index].start == block.end)) {
            block.fault = text_or(block.fault, "the block is never closed with -->");
            return block;
        }
        next = loose_json_after_token(block.end);
        if (next - block.end > 3 && memmem(block.end, (size_t)(next - block.end), "-->", 3))
            block.fault =
                text_or(block.fault, "a value holds -->, which ends the block early; write it as --\\u003e");
    }
}

struct blocks block_find_all(struct arena *arena, struct outline *outline)
{
    struct blocks blocks = {0};
    if (!outline_names_block(outline))
        return blocks;
    const struct openers *const openers = outline_openers(outline);
    for (size_t index = 0; index < openers->count;)
        if (starts_block(&openers->items[index]))
            *ARRAY_ADD(arena, &blocks) = delimit(outline_text(outline), openers, &index);
        else
            index++;
    return blocks;
}

json_object *block_parse(struct arena *arena, const struct block *block, struct error *error)
{
    if (block->fault)
        return FAIL_NULL(error, "%s", block->fault);
    return loose_json_parse(arena, text_slice(arena, block->start, (size_t)(block->end - block->start)),
                            error);
}

const char *block_guess(struct arena *arena, const struct block *block, const char *key)
{
    static struct fixed_pattern field = {.source =
                                             "(?<![\\w-])(from|message_type)" QUOTE "{0,2} {0,9}: {0,9}" QUOTE
                                             "{0,2} {0,9}([\\w.\\[\\]-]{1,100}+)"};
    for (struct search found = {.text = block->start, .limit = block->end}; search_next(&found, &field);)
        if (text_starts(found.start[1], key))
            return search_group(arena, &found, 2);
    return NULL;
}

#define ESCAPED_BRACKET "&(?:amp;)?(?:lt|#0{0,4}60|#x0{0,4}3c);|\\\\u003c"
#define MANGLED_OPENER                                                                                       \
    "(?:(" ESCAPED_BRACKET ")|[<‹＜]|![-–—])(?:" ENTITY "|\\W){0,16}?" LOOSE_NAME "(?=" FIELDS_FOLLOW ")"
#define BARE_NAME                                                                                            \
    "^[^\\w\\n]{0,12}?" LOOSE_NAME                                                                           \
    "(?=[^\\w\\n`{]{0,8}+\\s{0,12}+(?:[`~]{3,8}+ ?\\w{0,5}+\\s++)?\\{\\s*+[\"'“])"
#define OTHER_COMMENT                                                                                        \
    "<!--[^{<>]{0,40}+(?=\\{[^<>]*?message_type\\W{1,8}+(?:report|handoff|acknowledge|response|"             \
    "escalate)\\b)"

/* spans is one search for all calls, which must come in the text's order. */
static bool in_code_span(struct search *spans, const struct part *part, const char *at)
{
    /* A span, or backticks that open none. Each longer run would cost another pass over the paragraph. */
    static struct fixed_pattern span = {.source =
                                            "\\G(?:(`{1,8}+)(?!`)(?:[^`]++|(?!\\1(?!`))`++)*+\\1|`++|[^`])"};
    spans->from = MAX(spans->from, part->start);
    spans->limit = part->end;
    while (spans->from < at && search_next(spans, &span))
        continue;
    return spans->from > at;
}

/* Words lead up to it on its line, and the sentence goes on after it. */
static bool in_sentence(struct search found, const struct part *part)
{
    static struct fixed_pattern goes_on = {.source = "\\G[^\\n]{0,500}?--(?:>|" ENTITY ") ?[\\w.,;)]"};
    return !outline_opens_line(part->start, found.start[0]) && search_next(&found, &goes_on);
}

/* Whether the name that ends here is a fence's language. */
static bool names_fence(const struct part *code, const char *at)
{
    const size_t length = (size_t)(at - code->start);
    return length <= strlen("````` rj-metadata") && strchr("`~", *code->start) &&
           strcspn(code->start, "<\n") >= length;
}

/* A bare fence left open at the end shows that an earlier one lacks its closer, and took the next opener. */
static bool ends_with_stray_closer(const struct parts *parts)
{
    const struct part *const last = &parts->items[parts->count - 1];
    return last->open_fence && !last->quoted && (!last->start[3] || last->start[3] == '\n');
}

struct block block_find_near_miss(struct arena *arena, struct outline *outline, const struct blocks *real)
{
    /* Group 1 is an escaped "<". The match ends where the fields would start. */
    static struct fixed_pattern near = {.source =
                                            "(?im)(?:" MANGLED_OPENER "|" BARE_NAME "|" OTHER_COMMENT ")"};
    const char *const text = outline_text(outline);
    struct search found = {.text = text}, spans = {.text = text, .from = text};
    struct block last = {0};
    const struct part *open_fence = NULL;
    for (size_t next_part = 0, next_block = 0; search_next(&found, &near);) {
        const char *const at = found.end[0];
        const struct parts *const parts = outline_parts(outline);
        while (next_part < parts->count && parts->items[next_part].end < at)
            next_part++;
        while (next_block < real->count && real->items[next_block].end < at)
            next_block++;
        if (next_part == parts->count)
            break;
        const struct part *const part = &parts->items[next_part];
        if (at < part->start || part->quoted ||
            (next_block < real->count && real->items[next_block].start <= at))
            continue;
        const bool is_code = part->kind == PART_CODE;
        if (is_code && (part->open_fence || ends_with_stray_closer(parts)))
            last.fault = NULL;
        else if (is_code && names_fence(part, at))
            last.fault = "the block is a code fence; put its JSON between <!-- rj-meta and --> instead";
        else if (is_code || in_code_span(&spans, part, at) || in_sentence(found, part))
            continue;
        else if (search_first_group(&found))
            last.fault = "the block's < is escaped, as in &lt;!--; write <!-- and --> as they are";
        else
            last.fault = "the block must open with <!-- rj-meta, and close with -->";
        last.start = at;
        open_fence = last.fault ? NULL : part;
    }
    if (open_fence)
        last.fault = text_format(
            arena, "the code fence in line %" PRId64 " is never closed, so the block is only code",
            text_line_number(text, open_fence->start));
    if (last.start)
        last.end = text_or(strstr(last.start, "-->"), found.limit);
    return last;
}

json_object *block_last(struct arena *arena, struct outline *outline)
{
    const struct blocks blocks = block_find_all(arena, outline);
    return blocks.count ? block_parse(arena, &blocks.items[blocks.count - 1], &(struct error){0}) : NULL;
}
