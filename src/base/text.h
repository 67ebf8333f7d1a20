/* Strings in arenas. All text is UTF-8. Comparisons and copies take NULL, which equals only NULL. */
#pragma once

#include <stdarg.h>

#include "base/memory.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

char *text_copy(struct arena *arena, const char *text);
char *text_slice(struct arena *arena, const char *start, size_t length);
PRINTF_LIKE(2) char *text_format(struct arena *arena, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *text_format_list(struct arena *arena, const char *format,
                                                             va_list arguments);
/* In a function whose last parameters are format and "...": the text that they make. */
#define TEXT_OF_ARGUMENTS(arena, format)                                                                     \
    __extension__({                                                                                          \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        char *const formatted = text_format_list(arena, format, arguments);                                  \
        va_end(arguments);                                                                                   \
        formatted;                                                                                           \
    })
char *text_number(struct arena *arena, int64_t number);
/* As "1 rule" or "2 rules". */
char *text_counted(struct arena *arena, int64_t count, const char *noun);
char *text_trim(struct arena *arena, const char *text);
char *text_lower(struct arena *arena, const char *text);

bool text_empty(const char *text);
/* The text, or the fallback when it is NULL or empty. */
const char *text_or(const char *text, const char *fallback);
bool text_equal(const char *a, const char *b);
/* What follows the prefix, or NULL if the text does not start with exactly that. */
const char *text_after(const char *text, const char *prefix);
/* These ignore letter case, beyond ASCII too. */
bool text_equal_nocase(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_contains(const char *text, const char *part);

/* A whole decimal number that fits, and nothing else. */
bool text_to_number(const char *text, int64_t *number);

size_t text_characters(const char *text);
/* Moves past one character, and gives it as those comparisons see it that ignore letter case. */
uint32_t text_take_folded(const char **text);
/* Of a place in the text, counted from 1. */
int64_t text_line_number(const char *text, const char *at);
/* At most that many characters, the last being "…" if any were left out. */
const char *text_shorten(struct arena *arena, const char *text, size_t characters);
/* With control and direction characters spelled out, for a terminal or a log. */
const char *text_printable(struct arena *arena, const char *text, bool keep_lines);

/* A string under construction. Start with {.arena = arena}. */
struct buffer {
    struct arena *arena;
    char *bytes;
    size_t length, capacity;
};

/* An empty one that takes that many bytes before it has to grow. */
struct buffer buffer_with_room(struct arena *arena, size_t room);
void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_add_number(struct buffer *buffer, int64_t number);
PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buffer_format_list(struct buffer *buffer, const char *format,
                                                              va_list arguments);
/* Never NULL. */
char *buffer_text(struct buffer *buffer);
