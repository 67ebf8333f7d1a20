#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wctype.h>

char *text_slice(struct arena *arena, const char *start, size_t length)
{
    return memcpy(arena_alloc(arena, length + 1), start, length);
}

char *text_copy(struct arena *arena, const char *text)
{
    return text ? text_slice(arena, text, strlen(text)) : NULL;
}

char *text_format_list(struct arena *arena, const char *format, va_list arguments)
{
    struct buffer buffer = {.arena = arena};
    buffer_format_list(&buffer, format, arguments);
    return buffer_text(&buffer);
}

char *text_format(struct arena *arena, const char *format, ...)
{
    return TEXT_OF_ARGUMENTS(arena, format);
}

char *text_number(struct arena *arena, int64_t number)
{
    struct buffer buffer = {.arena = arena};
    buffer_add_number(&buffer, number);
    return buffer_text(&buffer);
}

char *text_counted(struct arena *arena, int64_t count, const char *noun)
{
    return text_format(arena, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

char *text_trim(struct arena *arena, const char *text)
{
    if (!text)
        return NULL;
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    return text_slice(arena, text, length);
}

char *text_lower(struct arena *arena, const char *text)
{
    char *const lower = text_copy(arena, text);
    for (char *at = lower; at && *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return lower;
}

bool text_empty(const char *text)
{
    return !text || !*text;
}

const char *text_or(const char *text, const char *fallback)
{
    return text_empty(text) ? fallback : text;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

const char *text_after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool continues_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

static wint_t take_character(const char **text)
{
    const unsigned char lead = (unsigned char)*(*text)++;
    if (lead < 0xC0)
        return lead;
    wint_t character = lead & (lead < 0xE0 ? 0x1FU : lead < 0xF0 ? 0x0FU : 0x07U);
    for (int more = 0; more < 3 && continues_character(**text); more++)
        character = character << 6 | ((unsigned char)*(*text)++ & 0x3FU);
    return character;
}

static locale_t unicode;

static void load_unicode(void)
{
    unicode = memory_checked(newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0));
}

uint32_t text_take_folded(const char **text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const wint_t character = take_character(text);
    if (character < 0x80)
        return character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character;
    pthread_once(&once, load_unicode);
    /* The Kelvin sign must not pass for the k of a login. */
    const wint_t lower = towlower_l(character, unicode);
    return lower < 0x80 ? character : lower;
}

static const char *after_prefix_nocase(const char *text, const char *prefix)
{
    while (*prefix) {
        const unsigned char mine = (unsigned char)*text, theirs = (unsigned char)*prefix;
        if (mine == theirs && mine < 0x80) {
            text++;
            prefix++;
        } else if (!mine || ((mine | theirs) < 0x80 && (mine ^ theirs) != 'a' - 'A') ||
                   text_take_folded(&text) != text_take_folded(&prefix)) {
            return NULL;
        }
    }
    return text;
}

bool text_equal_nocase(const char *a, const char *b)
{
    if (!a || !b)
        return a == b;
    const char *const rest = after_prefix_nocase(a, b);
    return rest && !*rest;
}

bool text_starts(const char *text, const char *prefix)
{
    return text && after_prefix_nocase(text, prefix);
}

bool text_contains(const char *text, const char *part)
{
    for (; text && *text; text++)
        if (after_prefix_nocase(text, part))
            return true;
    return text && !*part;
}

bool text_to_number(const char *text, int64_t *number)
{
    if (text_empty(text) || !isdigit((unsigned char)text[*text == '-']))
        return false;
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return !errno && !*end;
}

size_t text_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += !continues_character(*text);
    return count;
}

int64_t text_line_number(const char *text, const char *at)
{
    int64_t number = 1;
    for (; text < at; text++)
        number += *text == '\n';
    return number;
}

const char *text_shorten(struct arena *arena, const char *text, size_t characters)
{
    if (!text || strnlen(text, characters + 1) <= characters || text_characters(text) <= characters)
        return text;
    const char *end = text;
    for (size_t kept = 1; kept < characters; kept++)
        take_character(&end);
    return text_format(arena, "%.*s…", (int)(end - text), text);
}

static bool controls_display(wint_t character)
{
    return character < 0x20 || (character >= 0x7F && character < 0xA0) ||
           (character >= 0x2028 && character <= 0x202E) || (character >= 0x2066 && character <= 0x2069);
}

const char *text_printable(struct arena *arena, const char *text, bool keep_lines)
{
    struct buffer out = {.arena = arena};
    const char *plain = text;
    for (const char *at = text; *at;) {
        const char *const start = at;
        const wint_t character = take_character(&at);
        if (!controls_display(character) || (keep_lines && (character == '\n' || character == '\t')))
            continue;
        buffer_add_bytes(&out, plain, (size_t)(start - plain));
        plain = at;
        if (character == '\n')
            buffer_add(&out, "\\n");
        else if (!keep_lines || character != '\r' || *at != '\n')
            buffer_format(&out, "\\u%04x", character);
    }
    if (plain == text)
        return text;
    buffer_add(&out, plain);
    return buffer_text(&out);
}

static void reserve(struct buffer *buffer, size_t more)
{
    if (buffer->length + more < buffer->capacity)
        return;
    buffer->capacity = MAX(MAX(buffer->capacity * 2, buffer->length + more + 1), 80U);
    char *const grown = arena_alloc(buffer->arena, buffer->capacity);
    buffer->bytes = buffer->length ? memcpy(grown, buffer->bytes, buffer->length) : grown;
}

struct buffer buffer_with_room(struct arena *arena, size_t room)
{
    struct buffer buffer = {.arena = arena};
    reserve(&buffer, room);
    return buffer;
}

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length)
{
    reserve(buffer, length);
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

/* Records are mostly numbers, and printf takes ten times as long. */
void buffer_add_number(struct buffer *buffer, int64_t number)
{
    char digits[sizeof "-9223372036854775808"], *const end = digits + sizeof digits, *start = end;
    for (int64_t rest = number; rest || start == end; rest /= 10)
        *--start = (char)('0' + llabs(rest % 10));
    if (number < 0)
        *--start = '-';
    buffer_add_bytes(buffer, start, (size_t)(end - start));
}

void buffer_format_list(struct buffer *buffer, const char *format, va_list arguments)
{
    /* glibc is slow to measure what does not fit, so the first try has room for nearly anything. */
    char draft[8192];
    va_list copy;
    va_copy(copy, arguments);
    const size_t length = (size_t)vsnprintf(draft, sizeof draft, format, copy);
    va_end(copy);
    reserve(buffer, length);
    if (length < sizeof draft)
        memcpy(buffer->bytes + buffer->length, draft, length);
    else
        vsnprintf(buffer->bytes + buffer->length, length + 1, format, arguments);
    buffer->length += length;
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

char *buffer_text(struct buffer *buffer)
{
    reserve(buffer, 0);
    buffer->bytes[buffer->length] = '\0';
    return buffer->bytes;
}
