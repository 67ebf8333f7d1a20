#include "post/defuse.h"

#include <ctype.h>
#include <string.h>

enum {
    /* Markers further right are text: cmark walks every open container for each line. */
    DEEPEST_COLUMN = 40,
    TAB_WIDTH = 4,
    INERT = '%'
};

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

/* Tags stay, since they open and close HTML blocks, and cmark gives up on a bad one early. */
static bool shapes_blocks(const char *at, const char *content)
{
    return isalpha((unsigned char)at[1]) || at[1] == '/' || (at == content && strncmp(at, "<!--", 4) == 0);
}

/* Gives the line's end. */
static char *defuse_line(char *line)
{
    static const char sought[] = {'\n', '[', ']', '&', '*', '_', '<', DEFUSE_TOKEN, '\0'};
    char *const content = defuse_prefix(line), *at = content;
    for (; !ends_line(*(at += strcspn(at, sought))); at++)
        if (*at != '<' || !shapes_blocks(at, content))
            *at = INERT;
    return at;
}

const char *defuse_markdown(struct arena *arena, const char *text, const struct openers *openers)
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
        buffer_format(&marked, "%c%td;", DEFUSE_TOKEN, opener - openers->items);
        done = end;
    }
    buffer_add(&marked, copy + done);
    return buffer_text(&marked);
}
