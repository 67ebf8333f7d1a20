#include "protocol/near_miss.h"

#include <inttypes.h>
#include <string.h>

#include "base/pattern.h"
#include "protocol/outline.h"

#define ESCAPED_BRACKET "&(?:amp;)?(?:lt|#0{0,4}60|#x0{0,4}3c);|\\\\u003c"
#define MANGLED_OPENER                                                                                       \
    "(?:(" ESCAPED_BRACKET ")|[<‹＜]|![-–—])(?:" ENTITY "|\\W){0,16}?" LOOSE_NAME "()(?=" FIELDS_FOLLOW ")"
#define BARE_NAME "^[^\\w\\n]{0,12}?()" LOOSE_NAME "()(?=[^\\w\\n`{]{0,8}+\\n? {0,8}+\\{\\s*+[\"'“])"
#define OTHER_COMMENT                                                                                        \
    "<!--()[^{<>]{0,40}+()(?=\\{[^<>]*?message_type\\W{1,8}+(?:report|handoff|acknowledge|response|"         \
    "escalate)\\b)"

enum {
    WHOLE,
    ESCAPE,
    CONTENT,
    SPAN_COUNT
};

/* Each longer run that nothing closes would cost another pass over its paragraph. */
enum {
    MOST_BACKTICKS = 8
};

/* The state of one pass over the text. */
struct search {
    struct outline *outline;
    const char *text;
    size_t length;
    size_t part, block; /* the first of each that does not end before the match */
    const char *passed; /* a place outside code spans, up to which they are known */
};

static const struct part *part_at(struct search *search, const char *at)
{
    const struct parts *const parts = outline_parts(search->outline);
    while (search->part < parts->count && parts->items[search->part].end < at)
        search->part++;
    return search->part < parts->count ? &parts->items[search->part] : NULL;
}

static bool in_real_block(struct search *search, const struct blocks *real, const char *at)
{
    while (search->block < real->count && real->items[search->block].end < at)
        search->block++;
    return search->block < real->count && real->items[search->block].start <= at;
}

/* The end of the code span that the backticks here open, or of the backticks if nothing closes it. */
static const char *after_span(const char *start, const char *end)
{
    const size_t length = strspn(start, "`");
    const char *at = start + length;
    while (length <= MOST_BACKTICKS && at < end && (at = memchr(at, '`', (size_t)(end - at)))) {
        const size_t closer = strspn(at, "`");
        at += closer;
        if (closer == length)
            return at;
    }
    return start + length;
}

static bool in_code_span(struct search *search, const struct part *part, const char *at)
{
    const char *next = MAX(search->passed, part->start);
    while (next < at)
        next = *next == '`' ? after_span(next, part->end) : next + 1;
    search->passed = next;
    return next > at;
}

/* Words lead up to it on its line, and the sentence goes on after it. */
static bool in_sentence(const struct search *search, const struct part *part, const struct span *spans)
{
    static struct fixed_pattern goes_on = {.source = "\\G[^\\n]{0,500}?--(?:>|" ENTITY ") ?[\\w.,;)]"};
    return !outline_opens_line(part->start, search->text + spans[WHOLE].start) &&
           pattern_find(pattern_fixed(&goes_on), search->text, search->length, spans[CONTENT].end, NULL, 0) ==
               PATTERN_FOUND;
}

/* Whether the name that ends here is a fence's language. */
static bool names_fence(const struct part *code, const char *at)
{
    const size_t length = (size_t)(at - code->start);
    return length <= strlen("````` rj-metadata") && strchr("`~", *code->start) &&
           strcspn(code->start, "<\n") >= length;
}

struct block near_miss_find(struct arena *arena, struct outline *outline, const struct blocks *real)
{
    static struct fixed_pattern near = {.source =
                                            "(?im)(?|" MANGLED_OPENER "|" BARE_NAME "|" OTHER_COMMENT ")"};
    const char *const text = outline_text(outline);
    struct search search = {.outline = outline, .text = text, .length = strlen(text), .passed = text};
    struct block last = {0};
    const struct part *open_fence = NULL;
    for (struct span spans[SPAN_COUNT] = {0};
         pattern_find(pattern_fixed(&near), text, search.length, spans[WHOLE].end, spans, SPAN_COUNT) ==
         PATTERN_FOUND;) {
        const char *const at = text + spans[CONTENT].end;
        const struct part *const part = part_at(&search, at);
        if (!part || at < part->start || part->quoted || in_real_block(&search, real, at))
            continue;
        const bool is_code = part->kind == PART_CODE;
        if (is_code && part->open_fence)
            last = (struct block){.start = at};
        else if (is_code && names_fence(part, at))
            last = (struct block){
                .start = at,
                .fault = "the block is a code fence; put its JSON between <!-- rj-meta and --> instead"};
        else if (is_code || in_code_span(&search, part, at) || in_sentence(&search, part, spans))
            continue;
        else
            last = (struct block){
                .start = at,
                .fault = spans[ESCAPE].end > spans[ESCAPE].start
                             ? "the block's < is escaped, as in &lt;!--; write <!-- and --> as they are"
                             : "the block must open with <!-- rj-meta, and close with -->"};
        open_fence = last.fault ? NULL : part;
    }
    if (open_fence)
        last.fault = text_format(
            arena, "the code fence in line %" PRId64 " is never closed, so the block is only code",
            outline_line_number(text, open_fence->start));
    if (last.start)
        last.end = text_or(strstr(last.start, "-->"), text + search.length);
    return last;
}
