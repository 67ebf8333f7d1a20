#include "post/near_miss.h"

#include <inttypes.h>
#include <string.h>

#include "base/pattern.h"
#include "post/outline.h"

#define ESCAPED_BRACKET "&(?:amp;)?(?:lt|#0{0,4}60|#x0{0,4}3c);|\\\\u003c"
#define MANGLED_OPENER                                                                                       \
    "(?:(" ESCAPED_BRACKET ")|[<‹＜]|![-–—])(?:" ENTITY "|\\W){0,16}?" LOOSE_NAME "()(?=" FIELDS_FOLLOW ")"
#define BARE_NAME                                                                                            \
    "^[^\\w\\n]{0,12}?()" LOOSE_NAME                                                                         \
    "()(?=[^\\w\\n`{]{0,8}+\\s{0,12}+(?:[`~]{3,8}+ ?\\w{0,5}+\\s++)?\\{\\s*+[\"'“])"
#define OTHER_COMMENT                                                                                        \
    "<!--()[^{<>]{0,40}+()(?=\\{[^<>]*?message_type\\W{1,8}+(?:report|handoff|acknowledge|response|"         \
    "escalate)\\b)"

enum {
    WHOLE,
    ESCAPE,
    CONTENT,
    SPAN_COUNT
};

/* The state of one pass over the text. */
struct search {
    struct outline *outline;
    const char *text;
    size_t length;
    size_t part, block; /* the first of each that does not end before the match */
    size_t passed;      /* a place outside code spans, up to which they are known */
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

static bool in_code_span(struct search *search, const struct part *part, const char *at)
{
    /* A span, or backticks that open none. Each longer run would cost another pass over the paragraph. */
    static struct fixed_pattern span = {.source =
                                            "\\G(?:(`{1,8}+)(?!`)(?:[^`]++|(?!\\1(?!`))`++)*+\\1|`++|[^`])"};
    const size_t end = (size_t)(part->end - search->text), place = (size_t)(at - search->text);
    struct span passed = {.end = MAX(search->passed, (size_t)(part->start - search->text))};
    while (passed.end < place &&
           pattern_find(pattern_fixed(&span), search->text, end, passed.end, &passed, 1) == PATTERN_FOUND)
        search->passed = passed.end;
    return passed.end > place;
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

/* Then an earlier fence lacks its closer, and has taken the next one's opener for it. */
static bool ends_with_stray_closer(const struct parts *parts)
{
    const struct part *const last = &parts->items[parts->count - 1];
    return last->open_fence && !last->quoted && (!last->start[3] || last->start[3] == '\n');
}

struct block near_miss_find(struct arena *arena, struct outline *outline, const struct blocks *real)
{
    static struct fixed_pattern near = {.source =
                                            "(?im)(?|" MANGLED_OPENER "|" BARE_NAME "|" OTHER_COMMENT ")"};
    const char *const text = outline_text(outline);
    struct search search = {.outline = outline, .text = text, .length = strlen(text)};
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
        if (is_code && (part->open_fence || ends_with_stray_closer(outline_parts(outline))))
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
