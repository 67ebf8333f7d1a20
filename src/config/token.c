#include "config/token.h"

#include <ctype.h>
#include <string.h>

#define MARKS "{}()[]=:,;"
#define BLANKS " \t\f"
#define NO_BREAK_SPACE "\xC2\xA0"

static void advance(struct token_reader *reader, const char *to)
{
    for (; reader->rest < to; reader->rest++)
        reader->place.line += *reader->rest == '\n';
}

static bool opens_line_comment(const char *text)
{
    return *text == '#' || text_after(text, "//");
}

/* Another opener after a space shows that this comment was left open. One inside a wildcard does not. */
static const char *block_comment_end(const char *text)
{
    for (const char *at = text + 2; *at; at++) {
        if (text_after(at, "*/"))
            return at + 2;
        if (text_after(at, "/*") && isspace((unsigned char)at[-1]))
            return NULL;
    }
    return NULL;
}

static bool skip_space(struct token_reader *reader)
{
    for (;;) {
        const char *const at = reader->rest;
        const char *end = at + strspn(at, BLANKS "\n");
        if (text_after(at, NO_BREAK_SPACE))
            end = at + strlen(NO_BREAK_SPACE);
        else if (opens_line_comment(at))
            end = strchrnul(at, '\n');
        else if (text_after(at, "/*"))
            end = block_comment_end(at);
        if (!end || end == at)
            return end != NULL;
        advance(reader, end);
    }
}

static struct token broken(struct token_reader *reader, const char *cause)
{
    LOADER_ERROR(reader->loader, reader->place, "%s", cause);
    return (struct token){TOKEN_BROKEN, "", reader->place};
}

/* Any backslash that starts none of libconfig's oldest escapes stands for itself, as a pattern needs. */
static struct token take_string(struct token_reader *reader, const char *at, const char *end,
                                const char *next)
{
    struct buffer out = {.arena = reader->loader->scratch};
    buffer_add(&out, "\"");
    for (; at < end; at++) {
        if (*at == '\\' && at[1] == 'x' && isxdigit((unsigned char)at[2]))
            LOADER_ERROR(
                reader->loader, reader->place,
                "\\x with digits is ambiguous; type the character itself, or write \\\\x in a pattern");
        if (*at == '\\' && at + 1 < end && strchr("\"\\nrtf", at[1]))
            buffer_add_bytes(&out, at++, 2);
        else if (*at == '\\' || *at == '"')
            buffer_format(&out, "\\%c", *at);
        else if (*at == '\n')
            buffer_add(&out, "\\n");
        else
            buffer_add_bytes(&out, at, 1);
    }
    buffer_add(&out, "\"");
    const struct token token = {TOKEN_STRING, buffer_text(&out), reader->place};
    advance(reader, next);
    return token;
}

static bool may_follow_value(const char *text)
{
    text += strspn(text, BLANKS);
    return !*text || strchr("\n,;)]}", *text) || opens_line_comment(text) || text_after(text, "/*");
}

static struct token read_string(struct token_reader *reader)
{
    const char *const start = reader->rest + 1;
    const char *end = start;
    while (*end && *end != '"')
        end += *end == '\\' && end[1] ? 2 : 1;
    /* A string that lacks its closing quote seems to end where the next one starts, so text follows it. */
    if (!*end || (memchr(start, '\n', (size_t)(end - start)) && !may_follow_value(end + 1)))
        return broken(reader, "this string is never closed with a straight \"");
    if (isalnum((unsigned char)end[1]))
        return broken(
            reader,
            "text follows the end of a string; close each string, and write \\\" for a quote inside one");
    return take_string(reader, start, end, end + 1);
}

static const struct wrong_quote {
    const char *opener, *closer, *name;
} wrong_quotes[] = {
    {"'", "'", "single quotes"}, {"`", "`", "backticks"},    {"“", "”", "curly quotes"},
    {"”", "”", "curly quotes"},  {"‘", "’", "curly quotes"}, {"„", "“", "curly quotes"},
};

/* Reads on where it can, so that the rest of the file is checked too. */
static struct token read_wrongly_quoted(struct token_reader *reader, const struct wrong_quote *quote)
{
    const struct token failure =
        broken(reader, text_format(reader->loader->scratch,
                                   "%s don't make a string; use straight double quotes", quote->name));
    const char *const start = reader->rest + strlen(quote->opener);
    for (const char *end = start; *end && *end != '\n'; end++)
        if (text_after(end, quote->closer))
            return take_string(reader, start, end, end + strlen(quote->closer));
    return failure;
}

static struct token take(struct token_reader *reader, enum token_kind kind, size_t length)
{
    const struct token token = {kind, text_slice(reader->loader->scratch, reader->rest, length),
                                reader->place};
    reader->rest += length;
    return token;
}

static size_t word_length(const char *text)
{
    const char *end = text;
    while (*end && !strchr(MARKS BLANKS "\n\"", *end) && !opens_line_comment(end) && !text_after(end, "/*") &&
           !text_after(end, NO_BREAK_SPACE))
        end++;
    return (size_t)(end - text);
}

struct token token_next(struct token_reader *reader)
{
    if (!skip_space(reader))
        return broken(reader, "this comment is never closed with */ (comments don't nest)");
    if (!*reader->rest)
        return take(reader, TOKEN_END, 0);
    if (strchr(MARKS, *reader->rest))
        return take(reader, TOKEN_MARK, 1);
    if (*reader->rest == '"')
        return read_string(reader);
    for (size_t i = 0; i < COUNT_OF(wrong_quotes); i++)
        if (text_after(reader->rest, wrong_quotes[i].opener))
            return read_wrongly_quoted(reader, &wrong_quotes[i]);
    return take(reader, TOKEN_WORD, word_length(reader->rest));
}
