#include "post/redact.h"

#include <ctype.h>
#include <string.h>

#include "base/pattern.h"

static struct fixed_pattern credentials = {.source = (const char[]){
#include "post/credentials.pcre.inc"
                                           }};
static struct fixed_pattern named_secrets = {.source = (const char[]){
#include "post/named_secrets.pcre.inc"
                                             }};
static struct fixed_pattern secret_options = {.source = (const char[]){
#include "post/secret_options.pcre.inc"
                                              }};

static const char hidden_secret[] = "[REDACTED]", hidden_host[] = "[internal]";

enum {
    DISTINCT_LENGTH = 8, /* a shorter secret could be part of an ordinary word */
    SUSPECT_WEIGHT = 20, /* that of "-----BEGIN"; any token weighs more */
};

enum detector_kind {
    DETECT_CREDENTIALS, /* is tried only where next_suspect points */
    DETECT_NAMED,       /* group 1, where it is set, is what to take out */
    DETECT_HOSTS,       /* a match is the suffix of what to take out */
    DETECT_CUSTOM,
};

struct detector {
    enum detector_kind kind;
    const struct pattern *pattern; /* NULL if PCRE2 refused it */
};

struct redactor {
    ARRAY(struct detector) detectors;
    struct texts secrets;
};

struct cut {
    size_t start, end;
    const char *replacement;
};

NAMED_ARRAY(cuts, struct cut);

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

struct redactor *redactor_new(struct arena *arena, const struct texts *hosts, const struct texts *secrets)
{
    struct redactor *const redactor = ARENA_NEW(arena, struct redactor);
    *ARRAY_ADD(arena, &redactor->detectors) =
        (struct detector){DETECT_CREDENTIALS, pattern_fixed(&credentials)};
    *ARRAY_ADD(arena, &redactor->detectors) = (struct detector){DETECT_NAMED, pattern_fixed(&named_secrets)};
    *ARRAY_ADD(arena, &redactor->detectors) = (struct detector){DETECT_NAMED, pattern_fixed(&secret_options)};
    struct buffer suffixes = {.arena = arena};
    ARRAY_EACH (host, hosts)
        add_host(&suffixes, text_trim(arena, *host));
    if (suffixes.length) {
        const char *const source =
            text_format(arena, "(?i)(?:%s)(?![-.]?[a-z0-9])", buffer_text(&suffixes) + 1);
        struct error ignored;
        *ARRAY_ADD(arena, &redactor->detectors) =
            (struct detector){DETECT_HOSTS, pattern_compile(arena, source, &ignored)};
    }
    ARRAY_EACH (secret, secrets)
        if (!text_empty(*secret))
            texts_add(arena, &redactor->secrets, text_copy(arena, *secret));
    return redactor;
}

void redactor_add_pattern(struct arena *arena, struct redactor *redactor, const char *source)
{
    /* An empty match, as of a lone lookahead, would keep a search in one place. */
    struct error ignored;
    const struct pattern *const pattern =
        pattern_compile(arena, text_format(arena, "(*NOTEMPTY)%s", source), &ignored);
    *ARRAY_ADD(arena, &redactor->detectors) = (struct detector){DETECT_CUSTOM, pattern};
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

/* What a byte adds to the weight of a run: more if it is rare in words. One that no token has resets it. */
static int weights[256];

__attribute__((constructor)) static void fill_weights(void)
{
    for (int byte = 0; byte < 256; byte++) {
        const bool in_token = byte && byte < 0x80 && (isalnum(byte) || strchr("_-+/.:~%\\", byte));
        weights[byte] = !in_token ? -SUSPECT_WEIGHT : isdigit(byte) ? 4 : isupper(byte) ? 3 : 1;
    }
}

/*
 * The next stretch in which a match of credentials.pcre may start, or an empty one at the end. Most of a post
 * is plain words, and trying that pattern on each would take several times as long.
 */
static struct span next_suspect(const char *text, size_t from, size_t length)
{
    const unsigned char *const bytes = (const unsigned char *)text;
    size_t end = from;
    int weight = 0;
    for (; end < length && weight < SUSPECT_WEIGHT; end++)
        weight = MAX(weight + weights[bytes[end]], 0);
    if (weight < SUSPECT_WEIGHT)
        return (struct span){length, length};
    size_t start = end;
    while (start > from && weights[bytes[start - 1]] > 0)
        start--;
    while (weights[bytes[end]] > 0)
        end++;
    return (struct span){start, end};
}

static void find_pattern(struct arena *arena, const struct detector *detector, const char *text,
                         size_t length, struct cuts *cuts)
{
    for (struct span starts = {0}, spans[2]; starts.start < length;) {
        if (starts.start >= starts.end)
            starts = detector->kind == DETECT_CREDENTIALS ? next_suspect(text, starts.start, length)
                                                          : (struct span){0, length};
        if (starts.start == length)
            return;
        const enum pattern_result result =
            detector->pattern
                ? pattern_find_starting(detector->pattern, text, length, starts, spans, COUNT_OF(spans))
                : PATTERN_TOO_COSTLY;
        /* What could not be searched is not let through. */
        if (result == PATTERN_TOO_COSTLY) {
            *ARRAY_ADD(arena, cuts) = (struct cut){starts.start, length, hidden_secret};
            return;
        }
        if (result == PATTERN_FOUND) {
            const struct span found = spans[detector->kind == DETECT_NAMED && spans[1].end ? 1 : 0];
            *ARRAY_ADD(arena, cuts) =
                detector->kind == DETECT_HOSTS
                    ? (struct cut){host_start(text, starts.start, found.start), found.end, hidden_host}
                    : (struct cut){found.start, found.end, hidden_secret};
        }
        starts.start = result == PATTERN_FOUND ? spans[0].end : starts.end;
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
    return first->start != second->start ? COMPARE(first->start, second->start)
                                         : COMPARE(second->end, first->end);
}

const char *redact_text(struct arena *arena, const struct redactor *redactor, const char *text)
{
    if (!text)
        return NULL;
    const size_t length = strlen(text);
    if (pattern_valid_utf8(text, length) < length)
        return hidden_secret;
    struct cuts cuts = {0};
    ARRAY_EACH (detector, &redactor->detectors)
        find_pattern(arena, detector, text, length, &cuts);
    ARRAY_EACH (secret, &redactor->secrets)
        find_secret(arena, *secret, text, &cuts);
    if (!cuts.count)
        return text;

    ARRAY_SORT(&cuts, compare_cuts);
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

/* Whether its key shows a value to be a credential, as in {"password": "..."}. */
static bool is_named_secret(struct arena *arena, const char *key, const char *value)
{
    static struct fixed_pattern telling = {.source =
                                               "(?i)(?:secret|token|passw(?:or)?d|key|authorization)\\z"};
    return value && PATTERN_FITS(&telling, key) &&
           PATTERN_FITS(&named_secrets, text_format(arena, "%s=\"%s", key, value));
}

/* The caller owns the copy. */
static json_object *redacted_copy(struct arena *arena, const struct redactor *redactor, json_object *value)
{
    json_object *copy = NULL;
    if (json_object_is_type(value, json_type_object)) {
        copy = memory_checked(json_object_new_object());
        json_object_object_foreach (value, key, member)
            json_object_object_add(copy, redact_text(arena, redactor, key),
                                   is_named_secret(arena, key, json_string_at(member, NULL))
                                       ? memory_checked(json_object_new_string(hidden_secret))
                                       : redacted_copy(arena, redactor, member));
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
