#include "protocol/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/pattern.h"

static const char credentials[] = {
#include "protocol/credentials.pcre.inc"
};

static const char hidden_secret[] = "[REDACTED]", hidden_host[] = "[internal]";

/* A shorter secret could be part of an ordinary word. */
enum {
    DISTINCT_LENGTH = 8
};

struct redactor {
    const struct pattern *pattern; /* group 1 is a host's suffix; NULL if PCRE2 refused it */
    struct texts secrets;
};

struct cut {
    size_t start, end;
    const char *replacement;
};

struct cuts {
    struct cut *items;
    size_t count, capacity;
};

static void add_host(struct buffer *source, const char *host)
{
    host += *host == '*';
    size_t length = strlen(host);
    while (length && host[length - 1] == '.')
        length--;
    if (!length)
        return;
    buffer_add(source, *host == '.' ? "|(?<=[\\w-])" : "|(?<![a-z0-9-])");
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)host[i];
        buffer_format(source, byte < 0x80 && !isalnum(byte) ? "\\x%02x" : "%c", byte);
    }
}

const struct redactor *redactor_new(struct arena *arena, const struct texts *hosts,
                                    const struct texts *secrets)
{
    struct buffer suffixes = {.arena = arena};
    ARRAY_EACH (host, hosts)
        add_host(&suffixes, text_trim(arena, *host));
    const char *const source = suffixes.length ? text_format(arena, "%s|(?i)(%s)(?![-.]?[a-z0-9])",
                                                             credentials, buffer_text(&suffixes) + 1)
                                               : credentials;
    struct redactor *const redactor = ARENA_NEW(arena, struct redactor);
    struct error error;
    redactor->pattern = pattern_compile(arena, source, &error);
    ARRAY_EACH (secret, secrets)
        if (!text_empty(*secret))
            texts_add(arena, &redactor->secrets, text_copy(arena, *secret));
    return redactor;
}

static bool in_word(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

/* Walking back from a suffix costs less than trying each word as a host. */
static size_t host_start(const char *text, size_t earliest, size_t suffix)
{
    size_t start = suffix;
    while (start > earliest && (in_word(text[start - 1]) || (text[start - 1] == '.' && text[start] != '.')))
        start--;
    while (start < suffix && !isalnum((unsigned char)text[start]))
        start++;
    return start;
}

static void find_patterns(struct arena *arena, const struct redactor *redactor, const char *text,
                          struct cuts *cuts)
{
    const size_t length = strlen(text);
    struct span spans[2];
    for (size_t from = 0; from < length; from = spans[0].end) {
        const enum pattern_result result =
            redactor->pattern ? pattern_find(redactor->pattern, text, length, from, spans, COUNT_OF(spans))
                              : PATTERN_TOO_COSTLY;
        /* What could not be searched is not let through. */
        if (result == PATTERN_TOO_COSTLY)
            *ARRAY_ADD(arena, cuts) = (struct cut){from, length, hidden_secret};
        if (result != PATTERN_FOUND)
            return;
        *ARRAY_ADD(arena, cuts) =
            spans[1].end ? (struct cut){host_start(text, from, spans[1].start), spans[1].end, hidden_host}
                         : (struct cut){spans[0].start, spans[0].end, hidden_secret};
    }
}

/* Secrets stay out of the pattern: they may be many, may be any bytes, and may overlap what it finds. */
static void find_secret(struct arena *arena, const char *secret, const char *text, struct cuts *cuts)
{
    const size_t length = strlen(secret);
    for (const char *at = text; (at = strstr(at, secret));) {
        const bool counts =
            length >= DISTINCT_LENGTH || ((at == text || !in_word(at[-1])) && !in_word(at[length]));
        if (counts)
            *ARRAY_ADD(arena, cuts) =
                (struct cut){(size_t)(at - text), (size_t)(at - text) + length, hidden_secret};
        at += counts ? length : 1;
    }
}

static int compare_cuts(const void *a, const void *b)
{
    const struct cut *const first = a, *const second = b;
    if (first->start != second->start)
        return first->start < second->start ? -1 : 1;
    return (first->end < second->end) - (first->end > second->end);
}

const char *redact_text(struct arena *arena, const struct redactor *redactor, const char *text)
{
    if (!text)
        return NULL;
    struct cuts cuts = {0};
    find_patterns(arena, redactor, text, &cuts);
    ARRAY_EACH (secret, &redactor->secrets)
        find_secret(arena, *secret, text, &cuts);
    if (!cuts.count)
        return text;

    qsort(cuts.items, cuts.count, sizeof *cuts.items, compare_cuts);
    struct buffer clean = {.arena = arena};
    size_t done = 0;
    ARRAY_EACH (cut, &cuts) {
        if (cut->start >= done) {
            buffer_add_bytes(&clean, text + done, cut->start - done);
            buffer_add(&clean, cut->replacement);
        }
        done = MAX(done, cut->end);
    }
    buffer_add(&clean, text + done);
    return buffer_text(&clean);
}

/* The caller owns the copy. */
static json_object *redacted_copy(struct arena *arena, const struct redactor *redactor, json_object *value)
{
    json_object *copy = NULL;
    if (json_object_is_type(value, json_type_object)) {
        copy = memory_checked(json_object_new_object());
        json_object_object_foreach (value, key, member)
            json_object_object_add(copy, redact_text(arena, redactor, key),
                                   redacted_copy(arena, redactor, member));
    } else if (json_object_is_type(value, json_type_array)) {
        copy = memory_checked(json_object_new_array());
        JSON_EACH (item, value)
            json_object_array_add(copy, redacted_copy(arena, redactor, item.value));
    } else if (json_object_is_type(value, json_type_string)) {
        copy = memory_checked(
            json_object_new_string(redact_text(arena, redactor, json_object_get_string(value))));
    } else if (value) {
        json_object_deep_copy(value, &copy, NULL);
    }
    return copy;
}

json_object *redact_json(struct arena *arena, const struct redactor *redactor, json_object *value)
{
    return json_own(arena, redacted_copy(arena, redactor, value));
}
