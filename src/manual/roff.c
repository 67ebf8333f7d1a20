#include "manual/roff.h"

#include <cmark.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/texts.h"

/* A long prefix makes an absolute path wider than a line, so it may break before each folder. */
static char *with_breakable_paths(struct arena *arena, const char *roff)
{
    struct buffer result = {.arena = arena};
    bool in_path = false;
    for (const char *at = roff; *at; at++) {
        if (in_path && *at == '/')
            buffer_add(&result, "\\:");
        if (isspace((unsigned char)*at))
            in_path = false;
        else if (*at == '/' && (at == roff || strchr(" (\n", at[-1])))
            in_path = true;
        buffer_add_bytes(&result, at, 1);
    }
    return buffer_text(&result);
}

/* Frees the tree. cmark sets code in font C, which a terminal lacks, so that becomes bold. */
static char *render(struct arena *arena, cmark_node *tree)
{
    char *const rendered = cmark_render_man(tree, CMARK_OPT_DEFAULT, 0);
    char *const roff = with_breakable_paths(arena, rendered);
    free(rendered);
    cmark_node_free(tree);
    for (char *font = roff; (font = strstr(font, "\\f[C]")); font++)
        font[strlen("\\f[")] = 'B';
    return roff;
}

/* The text of one paragraph, without the request that opens it. */
static const char *render_phrase(struct arena *arena, cmark_node *tree)
{
    const char *const roff = render(arena, tree);
    return text_trim(arena, roff + strcspn(roff, "\n"));
}

const char *roff_text(struct arena *arena, const char *text)
{
    cmark_node *const paragraph = cmark_node_new(CMARK_NODE_PARAGRAPH);
    cmark_node *const words = cmark_node_new(CMARK_NODE_TEXT);
    cmark_node_set_literal(words, text);
    cmark_node_append_child(paragraph, words);
    return render_phrase(arena, paragraph);
}

static void replace_node(cmark_node *old, cmark_node *replacement)
{
    cmark_node_replace(old, replacement);
    cmark_node_free(old);
}

/* A link within the page keeps only its words. One to another page names the installed file. */
static void localise_link(struct arena *arena, cmark_node *link)
{
    const char *const url = cmark_node_get_url(link);
    if (text_contains(url, "://"))
        return;
    if (*url != '#') {
        cmark_node_set_url(link, text_format(arena, DOCDIR "/docs/%.*s", (int)strcspn(url, "#"), url));
        return;
    }
    cmark_node *const words = cmark_node_new(CMARK_NODE_CUSTOM_INLINE);
    for (cmark_node *child; (child = cmark_node_first_child(link));)
        cmark_node_append_child(words, child);
    replace_node(link, words);
}

static cmark_node *parse(struct arena *arena, const char *markdown)
{
    cmark_node *const tree = cmark_parse_document(markdown, strlen(markdown), CMARK_OPT_DEFAULT);
    cmark_iter *const walk = cmark_iter_new(tree);
    for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;)
        if (event == CMARK_EVENT_EXIT && cmark_node_get_type(cmark_iter_get_node(walk)) == CMARK_NODE_LINK)
            localise_link(arena, cmark_iter_get_node(walk));
    cmark_iter_free(walk);
    return tree;
}

/* The cells of "| a | b |", as roff. */
static struct texts cells_of(struct arena *arena, const char *row)
{
    struct texts cells = {0};
    struct buffer cell = {.arena = arena};
    for (const char *at = row + 1; *at && *at != '\n'; at++) {
        if (*at == '|') {
            /* The prefix keeps "1." or "#" from opening a list or a heading. */
            const char *const phrase =
                text_format(arena, "x<!-- -->%s", text_trim(arena, buffer_text(&cell)));
            const char *const roff = render_phrase(arena, parse(arena, phrase)) + strlen("x");
            texts_add(arena, &cells, roff);
            cell = (struct buffer){.arena = arena};
            continue;
        }
        at += text_starts(at, "\\|");
        buffer_add_bytes(&cell, at, 1);
    }
    return cells;
}

/* Where there are several cells beside the tag, each is named by its column. */
static void add_row(struct buffer *roff, const struct texts *header, const struct texts *row)
{
    buffer_format(roff, ".TP\n\\&%s\n", row->count ? row->items[0] : "");
    for (size_t column = 1; column < row->count && column < header->count; column++) {
        if (text_empty(row->items[column]))
            continue;
        if (header->count > 2)
            buffer_format(roff, "\\fI%s:\\fR ", header->items[column]);
        buffer_format(roff, "\\&%s\n.br\n", row->items[column]);
    }
}

static const char *next_line(const char *text)
{
    text += strcspn(text, "\n");
    return text + (*text == '\n');
}

/* cmark knows no tables, and takes one for a paragraph. */
static cmark_node *table_at(struct arena *arena, const char *source)
{
    struct buffer roff = {.arena = arena};
    const struct texts header = cells_of(arena, source);
    if (header.count == 2)
        buffer_format(&roff, ".TP\n\\fI%s\\fR\n\\fI%s\\fR\n", header.items[0], header.items[1]);
    for (const char *line = next_line(next_line(source)); *line == '|'; line = next_line(line)) {
        const struct texts row = cells_of(arena, line);
        add_row(&roff, &header, &row);
    }
    cmark_node *const table = cmark_node_new(CMARK_NODE_CUSTOM_BLOCK);
    cmark_node_set_on_enter(table, buffer_text(&roff));
    return table;
}

static void promote_heading(struct arena *arena, cmark_node *heading, const char *title)
{
    const int level = cmark_node_get_heading_level(heading);
    if (level > 2)
        return;
    cmark_node_set_heading_level(heading, 1);
    for (cmark_node *part = cmark_node_first_child(heading); part; part = cmark_node_next(part)) {
        if (cmark_node_get_type(part) != CMARK_NODE_TEXT)
            continue;
        char *const words = text_copy(arena, level == 1 && title ? title : cmark_node_get_literal(part));
        for (char *letter = words; *letter; letter++)
            *letter = (char)toupper((unsigned char)*letter);
        cmark_node_set_literal(part, words);
    }
}

const char *roff_page(struct arena *arena, const char *markdown, const char *title)
{
    cmark_node *const page = parse(arena, markdown);
    const char *source = markdown;
    int line = 1;
    for (cmark_node *block = cmark_node_first_child(page), *next; block; block = next) {
        next = cmark_node_next(block);
        for (; line < cmark_node_get_start_line(block); line++)
            source = next_line(source);
        if (cmark_node_get_type(block) == CMARK_NODE_HEADING)
            promote_heading(arena, block, title);
        else if (*source == '|')
            replace_node(block, table_at(arena, source));
    }
    return render(arena, page);
}
