#include "post/outline.h"

#include <cmark.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "post/search.h"

enum {
    DEEPEST_COLUMN = 40, /* markers further right are text: cmark walks every open container for each line */
    TAB_WIDTH = 4,
    INERT = '%',       /* in cmark's copy, it takes the place of markup that cmark is slow on */
    OPENER_TAG = '\1', /* in that copy, it follows each opener, with the opener's index and a semicolon */
};

struct outline {
    struct arena *arena;
    const char *text;
    struct openers openers;
    struct parts parts;
    bool parsed;
};

const char *outline_text(const struct outline *outline)
{
    return outline->text;
}

bool outline_opens_line(const char *start, const char *at)
{
    while (at > start && isblank((unsigned char)at[-1]))
        at--;
    return at <= start || at[-1] == '\n';
}

static void find_openers(struct outline *outline)
{
    /* Shells put a backslash before "!", and editors make one dash of two. */
    static struct fixed_pattern opening = {.source = "(?i)(<\\\\?!(?:--++|[–—]))(\\s*+rj[-_]meta(?!-?\\w)|"
                                                     "(?:\\s|\\\\n|" INVISIBLE "|" ENTITY
                                                     "){0,64}+" LOOSE_NAME "(?=" FIELDS_FOLLOW "))?"};
    static struct fixed_pattern no_fields = {
        .source =
            "\\G(?![ \\t]*+(?:\\n|\\z))(?:\\{ ?(?:\\.\\.\\.|…) ?\\}|[^{:=`\\n]){0,200}?(?:-->|\\n|\\z)"};
    for (struct search found = {.text = outline->text}; search_next(&found, &opening);) {
        struct search rest = found;
        const bool named = found.end[2] > found.start[2];
        *ARRAY_ADD(outline->arena, &outline->openers) =
            (struct opener){.start = found.start[1],
                            .end = found.end[1],
                            .after_name = named ? found.end[2] : NULL,
                            .mentioned = named && !outline_opens_line(outline->text, found.start[0]) &&
                                         search_next(&rest, &no_fields)};
    }
}

struct outline *markdown_outline(struct arena *arena, const char *body)
{
    body = text_or(body, "");
    if (text_after(body, BYTE_ORDER_MARK))
        body += strlen(BYTE_ORDER_MARK);
    if (strchr(body, '\r'))
        body = search_replace_literal(arena, "\r", search_replace_literal(arena, "\r\n", body, "\n"), "\n");
    struct outline *const outline = ARENA_MAKE(arena, struct outline, .arena = arena, .text = body);
    find_openers(outline);
    return outline;
}

const char *markdown_trim(struct arena *arena, const char *text)
{
    const char *const words = text + strspn(text, " \t\n\v\f\r"), *line = words;
    while (*words && line > text && isblank((unsigned char)line[-1]))
        line--;
    return text_format(arena, "%.*s%s", (int)(words - line), line, text_trim(arena, words));
}

bool outline_names_block(struct outline *outline)
{
    ARRAY_EACH (opener, &outline->openers)
        if (opener->after_name)
            return true;
    return false;
}

static bool ends_line(char byte)
{
    return byte == '\n' || !byte;
}

static bool is_rule(const char *at)
{
    if (*at != '-' && *at != '*' && *at != '_')
        return false;
    size_t count = 0;
    for (const char sign = *at; *at == sign || isblank((unsigned char)*at); at++)
        count += *at == sign;
    return count >= 3 && ends_line(*at);
}

/* The length of the quotation or list marker here, or 0. */
static size_t marker_length(const char *at)
{
    if (*at == '>')
        return 1;
    const size_t digits = strspn(at, "0123456789");
    if (!at[digits] || !strchr(digits ? ".)" : "-+*", at[digits]))
        return 0;
    return isblank((unsigned char)at[digits + 1]) || ends_line(at[digits + 1]) ? digits + 1 : 0;
}

/* Gives what follows the indentation and markers that open a line. */
static char *defuse_prefix(char *at)
{
    for (size_t column = 0;;) {
        for (; isblank((unsigned char)*at); at++)
            column += *at == '\t' ? TAB_WIDTH : 1;
        if (is_rule(at))
            return strchrnul(at, '\n');
        const size_t length = marker_length(at);
        if (length && column > DEEPEST_COLUMN)
            *at = INERT;
        if (!length || column > DEEPEST_COLUMN)
            return at;
        at += length;
        column += length;
    }
}

/* Leaves only the markup that shapes blocks, and gives the line's end. */
static char *defuse_line(char *line)
{
    static const char sought[] = {'\n', '[', ']', '&', '*', '_', '<', OPENER_TAG, '\0'};
    char *const content = defuse_prefix(line), *at = content;
    /* Tags stay, since they open and close HTML blocks, and cmark gives up on a bad one early. */
    for (; !ends_line(*(at += strcspn(at, sought))); at++)
        if (*at != '<' ||
            !(isalpha((unsigned char)at[1]) || at[1] == '/' || (at == content && text_starts(at, "<!--"))))
            *at = INERT;
    return at;
}

/* Each block starts at the same line and column in the copy as in the text. */
static const char *copy_for_cmark(struct arena *arena, const char *text, const struct openers *openers)
{
    char *const copy = text_copy(arena, text);
    for (char *at = defuse_line(copy); *at;)
        at = defuse_line(at + 1);

    struct buffer marked = {.arena = arena};
    size_t done = 0;
    ARRAY_EACH (opener, openers) {
        /* "<!-->" closes itself. */
        const size_t end = (size_t)(opener->end - text) + (*opener->end == '>');
        buffer_add_bytes(&marked, copy + done, end - done);
        buffer_format(&marked, "%c%td;", OPENER_TAG, opener - openers->items);
        done = end;
    }
    buffer_add(&marked, copy + done);
    return buffer_text(&marked);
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
    while (literal && (literal = strchr(literal, OPENER_TAG))) {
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
    static const cmark_node_type types[] = {[PART_PARAGRAPH] = CMARK_NODE_PARAGRAPH,
                                            [PART_HEADING] = CMARK_NODE_HEADING,
                                            [PART_CODE] = CMARK_NODE_CODE_BLOCK,
                                            [PART_HTML] = CMARK_NODE_HTML_BLOCK,
                                            [PART_RULE] = CMARK_NODE_THEMATIC_BREAK};
    for (size_t kind = 0; kind < COUNT_OF(types); kind++)
        if (type == types[kind])
            add_part(walk, node, (enum part_kind)kind);
    if (type == CMARK_NODE_ITEM || type == CMARK_NODE_BLOCK_QUOTE)
        reach_block(walk, node);
    place_openers(walk, node, cmark_node_get_literal(node));
    place_openers(walk, node, cmark_node_get_fence_info(node));
}

static void parse(struct outline *outline)
{
    if (outline->parsed)
        return;
    outline->parsed = true;
    SCOPED_ARENA(scratch);
    const char *const copy = copy_for_cmark(scratch, outline->text, &outline->openers);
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
    finish_part(&walk, strchr(outline->text, '\0'));
    cmark_iter_free(nodes);
    cmark_node_free(document);
}

const struct parts *outline_parts(struct outline *outline)
{
    parse(outline);
    return &outline->parts;
}

/*
 * Only a fence can make code of a comment that opens in the first column: it ends any paragraph, list or
 * quotation. So the usual post, with its block at the end, needs no parsing to find that block.
 */
static bool openers_stand_free(const struct outline *outline)
{
    const char *last = outline->text;
    ARRAY_EACH (opener, &outline->openers) {
        last = opener->start;
        if ((last > outline->text && last[-1] != '\n') || !text_starts(last, "<!--"))
            return false;
    }
    return text_or(strstr(outline->text, "```"), last) >= last &&
           text_or(strstr(outline->text, "~~~"), last) >= last;
}

const struct openers *outline_openers(struct outline *outline)
{
    if (!outline->parsed && !openers_stand_free(outline))
        parse(outline);
    return &outline->openers;
}

/* The openers in a stretch of the text. */
static struct openers openers_between(struct outline *outline, const char *start, const char *end)
{
    parse(outline);
    const struct openers *const all = &outline->openers;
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
    static struct fixed_pattern closing = {.source = "(?:^|[ \\t])#++\\z"};
    const char *const start = heading->start + strspn(heading->start, "#");
    const char *const words = outline_visible(outline, start, strchrnul(start, '\n'));
    return text_trim(outline->arena, search_replace(outline->arena, &closing, words, ""));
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
