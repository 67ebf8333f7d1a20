#include "post/block.h"

#include <string.h>

#include "base/pattern.h"
#include "post/loose_json.h"
#include "post/outline.h"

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

/* Reads from the opener at *index, and moves that to the next block's. One inside a string is none. */
static struct block delimit(const char *text, const struct openers *openers, size_t *index)
{
    const struct opener *const opener = &openers->items[(*index)++];
    struct block block = {opener->after_name, opener->after_name, opener_fault(text, opener)};
    for (const char *next;; block.end = next) {
        while (*index < openers->count &&
               (openers->items[*index].start < block.end || !starts_block(&openers->items[*index])))
            ++*index;
        if (strncmp(block.end, "-->", 3) == 0) {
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
    const struct openers *const openers = outline_openers(outline);
    struct blocks blocks = {0};
    for (size_t index = 0; index < openers->count;)
        if (starts_block(&openers->items[index]))
            *ARRAY_ADD(arena, &blocks) = delimit(outline_text(outline), openers, &index);
        else
            index++;
    return blocks;
}

json_object *block_parse(struct arena *arena, const struct block *block, struct error *error)
{
    if (!block->fault)
        return loose_json_parse(arena, text_slice(arena, block->start, (size_t)(block->end - block->start)),
                                error);
    error_set(error, "%s", block->fault);
    return NULL;
}

const char *block_guess(struct arena *arena, const struct block *block, const char *key)
{
    static struct fixed_pattern field = {.source =
                                             "(?<![\\w-])(from|message_type)" QUOTE "{0,2} {0,9}: {0,9}" QUOTE
                                             "{0,2} {0,9}([\\w.\\[\\]-]{1,100}+)"};
    for (struct span spans[3] = {0};
         pattern_find(pattern_fixed(&field), block->start, (size_t)(block->end - block->start), spans[0].end,
                      spans, COUNT_OF(spans)) == PATTERN_FOUND;)
        if (strncmp(block->start + spans[1].start, key, strlen(key)) == 0)
            return text_slice(arena, block->start + spans[2].start, spans[2].end - spans[2].start);
    return NULL;
}
