#include "post/outline.h"

#include <cmark.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"
#include "post/defuse.h"

struct outline {
    struct arena *arena;
    const char *text, *end;
    struct openers openers;
    struct parts parts;
    bool searched, parsed;
};

static const char *with_lf(struct arena *arena, const char *text)
{
    if (!strchr(text, '\r'))
        return text;
    char *const copy = arena_alloc(arena, strlen(text) + 1);
    for (char *out = copy; *text; text++)
        if (*text != '\r')
            *out++ = *text;
        else if (text[1] != '\n')
            *out++ = '\n';
    return copy;
}

struct outline *markdown_outline(struct arena *arena, const char *body)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    body = text_or(body, "");
    if (strncmp(body, byte_order_mark, strlen(byte_order_mark)) == 0)
        body += strlen(byte_order_mark);
    struct outline *const outline = ARENA_NEW(arena, struct outline);
    outline->arena = arena;
    outline->text = with_lf(arena, body);
    outline->end = strchr(outline->text, '\0');
    return outline;
}

const char *outline_text(const struct outline *outline)
{
    return outline->text;
}

int64_t outline_line_number(const char *text, const char *at)
{
    int64_t number = 1;
    for (; text < at; text++)
        number += *text == '\n';
    return number;
}

bool outline_opens_line(const char *start, const char *at)
{
    while (at > start && isblank((unsigned char)at[-1]))
        at--;
    return at <= start || at[-1] == '\n';
}

static bool is_mention(const struct outline *outline, const struct span *whole)
{
    static struct fixed_pattern no_fields = {
        .source =
            "\\G(?![ \\t]*+(?:\\n|\\z))(?:\\{ ?(?:\\.\\.\\.|…) ?\\}|[^{:=`\\n]){0,200}?(?:-->|\\n|\\z)"};
    return !outline_opens_line(outline->text, outline->text + whole->start) &&
           pattern_find(pattern_fixed(&no_fields), outline->text, (size_t)(outline->end - outline->text),
                        whole->end, NULL, 0) == PATTERN_FOUND;
}

static void find_openers(struct outline *outline)
{
    /* Shells put a backslash before "!", and editors make one dash of two. */
    static struct fixed_pattern opening = {.source = "(?i)(<\\\\?!(?:--++|[–—]))(\\s*+rj[-_]meta(?!-?\\w)|"
                                                     "(?:\\s|\\\\n|" INVISIBLE "|" ENTITY
                                                     "){0,64}+" LOOSE_NAME "(?=" FIELDS_FOLLOW "))?"};
    if (outline->searched)
        return;
    outline->searched = true;
    const char *const text = outline->text;
    struct span spans[3] = {0};
    while (pattern_find(pattern_fixed(&opening), text, (size_t)(outline->end - text), spans[0].end, spans,
                        COUNT_OF(spans)) == PATTERN_FOUND)
        *ARRAY_ADD(outline->arena, &outline->openers) =
            (struct opener){.start = text + spans[1].start,
                            .end = text + spans[1].end,
                            .after_name = spans[2].end ? text + spans[2].end : NULL,
                            .mentioned = spans[2].end && is_mention(outline, &spans[0])};
}

bool outline_names_block(struct outline *outline)
{
    find_openers(outline);
    ARRAY_EACH (opener, &outline->openers)
        if (opener->after_name)
            return true;
    return false;
}

/* The state of one pass over cmark's tree. */
struct walk {
    struct outline *outline;
    const char *line;
    int line_number, quotations, items;
    struct part *unfinished;
};

static bool bounds_line(cmark_node *neighbour)
{
    const cmark_node_type type = cmark_node_get_type(neighbour);
    return !neighbour || type == CMARK_NODE_SOFTBREAK || type == CMARK_NODE_LINEBREAK;
}

static void place_openers(const struct walk *walk, cmark_node *node, const char *literal)
{
    const cmark_node_type type = cmark_node_get_type(node);
    while (literal && (literal = strchr(literal, DEFUSE_TOKEN))) {
        struct opener *const opener = &walk->outline->openers.items[strtoul(++literal, NULL, 10)];
        opener->in_code = type == CMARK_NODE_CODE || type == CMARK_NODE_CODE_BLOCK;
        opener->displayed = type == CMARK_NODE_CODE_BLOCK ||
                            (opener->in_code && bounds_line(cmark_node_previous(node)) &&
                             bounds_line(cmark_node_next(node)) &&
                             cmark_node_get_type(cmark_node_parent(node)) == CMARK_NODE_PARAGRAPH);
        opener->quoted = walk->quotations > 0;
    }
}

/* cmark does not tell whether a fence was closed. If another opens inside it, the closer is that one's. */
static bool is_open_fence(const struct part *part)
{
    const char *const sign = *part->start == '~' ? "~" : "`";
    const size_t length = strspn(part->start, sign);
    if (part->kind != PART_CODE || length < 3)
        return false;
    for (const char *line = part->start; (line = memchr(line, '\n', (size_t)(part->end - line)));) {
        line += strspn(line, " \t\n");
        if (strspn(line, sign) >= length)
            return line + strspn(line, sign) < part->end;
    }
    return true;
}

/* cmark's end positions are unreliable, so a part ends where the next block's line starts. */
static void finish_part(struct walk *walk, const char *end)
{
    if (!walk->unfinished)
        return;
    while (end > walk->unfinished->start && isspace((unsigned char)end[-1]))
        end--;
    walk->unfinished->end = MAX(end, walk->unfinished->start);
    walk->unfinished->open_fence = is_open_fence(walk->unfinished);
    walk->unfinished = NULL;
}

static void reach_block(struct walk *walk, cmark_node *node)
{
    for (const char *end;
         walk->line_number < cmark_node_get_start_line(node) && (end = strchr(walk->line, '\n'));
         walk->line_number++)
        walk->line = end + 1;
    finish_part(walk, walk->line);
}

static void add_part(struct walk *walk, cmark_node *node, enum part_kind kind)
{
    reach_block(walk, node);
    const size_t column = (size_t)MAX(cmark_node_get_start_column(node), 1);
    walk->unfinished = ARRAY_ADD(walk->outline->arena, &walk->outline->parts);
    *walk->unfinished = (struct part){
        .kind = kind,
        .start = walk->line + strnlen(walk->line, column - 1),
        .level = cmark_node_get_heading_level(node),
        .depth = walk->items,
        .opens_item =
            !cmark_node_previous(node) && cmark_node_get_type(cmark_node_parent(node)) == CMARK_NODE_ITEM,
        .quoted = walk->quotations > 0,
    };
}

static void enter(struct walk *walk, cmark_node *node, cmark_node_type type)
{
    if (type == CMARK_NODE_PARAGRAPH)
        add_part(walk, node, PART_PARAGRAPH);
    else if (type == CMARK_NODE_HEADING)
        add_part(walk, node, PART_HEADING);
    else if (type == CMARK_NODE_CODE_BLOCK)
        add_part(walk, node, PART_CODE);
    else if (type == CMARK_NODE_HTML_BLOCK)
        add_part(walk, node, PART_HTML);
    else if (type == CMARK_NODE_THEMATIC_BREAK)
        add_part(walk, node, PART_RULE);
    else if (type == CMARK_NODE_ITEM || type == CMARK_NODE_BLOCK_QUOTE)
        reach_block(walk, node);
    place_openers(walk, node, cmark_node_get_literal(node));
    place_openers(walk, node, cmark_node_get_fence_info(node));
}

static void parse(struct outline *outline)
{
    if (outline->parsed)
        return;
    outline->parsed = true;
    find_openers(outline);
    SCOPED_ARENA(scratch);
    const char *const copy = defuse_markdown(scratch, outline->text, &outline->openers);
    cmark_node *const document = memory_checked(cmark_parse_document(copy, strlen(copy), CMARK_OPT_DEFAULT));
    cmark_iter *const nodes = memory_checked(cmark_iter_new(document));
    struct walk walk = {.outline = outline, .line = outline->text, .line_number = 1};
    for (cmark_event_type step; (step = cmark_iter_next(nodes)) != CMARK_EVENT_DONE;) {
        cmark_node *const node = cmark_iter_get_node(nodes);
        const cmark_node_type type = cmark_node_get_type(node);
        const int change = step == CMARK_EVENT_ENTER ? 1 : -1;
        walk.quotations += type == CMARK_NODE_BLOCK_QUOTE ? change : 0;
        walk.items += type == CMARK_NODE_ITEM ? change : 0;
        if (step == CMARK_EVENT_ENTER)
            enter(&walk, node, type);
    }
    finish_part(&walk, outline->end);
    cmark_iter_free(nodes);
    cmark_node_free(document);
}

const struct parts *outline_parts(struct outline *outline)
{
    parse(outline);
    return &outline->parts;
}

const struct openers *outline_openers(struct outline *outline)
{
    parse(outline);
    return &outline->openers;
}

/* The openers in a stretch of the text. */
static struct openers openers_between(struct outline *outline, const char *start, const char *end)
{
    const struct openers *const all = outline_openers(outline);
    size_t low = 0;
    for (size_t high = all->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (all->items[middle].start < start)
            low = middle + 1;
        else
            high = middle;
    }
    size_t count = 0;
    while (low + count < all->count && all->items[low + count].start < end)
        count++;
    return (struct openers){.items = count ? all->items + low : NULL, .count = count};
}

char *outline_visible(struct outline *outline, const char *start, const char *end)
{
    const struct openers openers = openers_between(outline, start, end);
    struct buffer visible = {.arena = outline->arena};
    bool closes = true;
    ARRAY_EACH (opener, &openers) {
        if (opener->in_code || opener->start < start)
            continue;
        const char *const close =
            closes ? memmem(opener->start, (size_t)(end - opener->start), "-->", 3) : NULL;
        closes = close != NULL;
        if (!close && !opener->after_name)
            continue;
        buffer_add_bytes(&visible, start, (size_t)(opener->start - start));
        start = close ? close + 3 : end;
    }
    buffer_add_bytes(&visible, start, (size_t)(end - start));
    return text_trim(outline->arena, buffer_text(&visible));
}

char *outline_typed(struct outline *outline, const struct part *part)
{
    const struct openers openers = openers_between(outline, part->start, part->end);
    const char *end = part->end;
    ARRAY_EACH (opener, &openers)
        if (opener->after_name && !opener->in_code)
            end = MIN(end, opener->start);
    return text_trim(outline->arena, text_slice(outline->arena, part->start, (size_t)(end - part->start)));
}

char *outline_heading(struct outline *outline, const struct part *heading)
{
    const char *const start = heading->start + strspn(heading->start, "#");
    char *const words = outline_visible(outline, start, strchrnul(start, '\n'));
    char *end = strchr(words, '\0');
    while (end > words && end[-1] == '#')
        end--;
    if (end == words || isblank((unsigned char)end[-1]))
        *end = '\0';
    return text_trim(outline->arena, words);
}

const char *markdown_first_prose(struct outline *outline)
{
    ARRAY_EACH (part, outline_parts(outline)) {
        if (part->quoted || (part->kind != PART_PARAGRAPH && part->kind != PART_HTML))
            continue;
        char *const prose = outline_visible(outline, part->start, part->end);
        *strchrnul(prose, '\n') = '\0';
        if (*prose && (part->kind == PART_PARAGRAPH || *prose != '<'))
            return text_trim(outline->arena, prose);
    }
    return NULL;
}

const char *markdown_first_heading(struct outline *outline)
{
    ARRAY_EACH (part, outline_parts(outline))
        if (part->kind == PART_HEADING && !part->quoted)
            return outline_heading(outline, part);
    return NULL;
}
