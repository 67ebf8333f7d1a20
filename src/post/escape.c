/* markdown_escape: as little escaping as GitHub's Markdown allows, since agents read the source. */
#include "post/markdown.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static const char zero_width_space[] = "\xE2\x80\x8B";

static const char *on_one_line(struct arena *arena, const char *text)
{
    char *const line = text_trim(arena, text), *out = line;
    for (const char *at = line; *at; at++)
        if (*at != '\r' || at[1] != '\n')
            *out++ = (char)(isspace((unsigned char)*at) ? ' ' : *at);
    *out = '\0';
    return text_printable(arena, line, false);
}

static bool follows(const char *line, const char *at, const char *word)
{
    const size_t length = strlen(word);
    return (size_t)(at - line) >= length && strncasecmp(at - length, word, length) == 0;
}

static bool follows_alphanumeric(const char *line, const char *at)
{
    return at > line && isalnum((unsigned char)at[-1]);
}

/* after_number is where the digits that start the line end. */
static bool needs_backslash(const char *line, const char *after_number, const char *at)
{
    const bool ends_list_marker = at > line && at == after_number && (at[1] == ' ' || !at[1]);
    switch (*at) {
    case '-':
    case '+':
    case '=':
        return at == line;
    case '_':
        return !follows_alphanumeric(line, at) || !isalnum((unsigned char)at[1]);
    case '.':
        return ends_list_marker || follows(line, at, "www");
    case ')':
        return ends_list_marker;
    case ':':
        return at == line || at[1] == '/';
    case '(':
        return at == line;
    case '!':
        return !at[1];
    case '&':
        return at[1] != ' ';
    default:
        return strchr("\\`*[]~|$#", *at) != NULL;
    }
}

/* GitHub finds mentions, references and emoji after the Markdown is read, where a backslash is gone. */
static bool needs_separator(const char *line, const char *at)
{
    if (*at == ':' && !follows_alphanumeric(line, at)) {
        const size_t name = strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_+-");
        return name && at[name + 1] == ':' && !follows(line, at, ":");
    }
    const bool may_refer = *at == '#' || (*at == '-' && follows(line, at, "gh"));
    return *at == '@' || (may_refer && (isdigit((unsigned char)at[1]) || !at[1]));
}

const char *markdown_escape(struct arena *arena, const char *text)
{
    const char *const line = on_one_line(arena, text_or(text, ""));
    const char *const after_number = line + strspn(line, "0123456789");
    struct buffer escaped = {.arena = arena};
    for (const char *at = line; *at; at++) {
        if (needs_backslash(line, after_number, at))
            buffer_add(&escaped, "\\");
        if (*at == '<' || *at == '>')
            buffer_add(&escaped, *at == '<' ? "&lt;" : "&gt;");
        else
            buffer_add_bytes(&escaped, at, 1);
        if (needs_separator(line, at))
            buffer_add(&escaped, zero_width_space);
    }
    return buffer_text(&escaped);
}
