#include "cli/work/output.h"

#include <ctype.h>
#include <string.h>

#include "post/outline.h"
#include "post/redact.h"
#include "post/search.h"

enum {
    MOST_CHARACTERS = 60000,
    SHORTEST_SECRET = 6, /* a shorter value, such as "true", is a switch */
    LONGEST_WORD = 1024,
};
#define GAP "\n\n[… the middle of the output is left out …]\n\n"

void output_add(struct output *output, const char *bytes, size_t length)
{
    while (length) {
        const size_t at = output->length % OUTPUT_KEPT, count = MIN(length, OUTPUT_KEPT - at);
        memcpy((output->length < OUTPUT_KEPT ? output->head : output->tail) + at, bytes, count);
        output->length += count;
        bytes += count;
        length -= count;
    }
}

static const char *valid_text(struct arena *arena, const char *bytes, size_t length)
{
    struct buffer text = {.arena = arena};
    for (size_t at = 0; at < length;) {
        const size_t valid = pattern_valid_utf8(bytes + at, length - at);
        for (const size_t end = at + valid; at < end; at++)
            buffer_add_bytes(&text, bytes + at, bytes[at] != '\0');
        if (at++ < length)
            buffer_add(&text, "\xEF\xBF\xBD");
    }
    return buffer_text(&text);
}

/* A cut may go through a secret, whose rest would not be recognised. So the word at each cut goes too. */
static const char *kept_text(struct arena *arena, const struct output *output)
{
    struct buffer kept = {.arena = arena};
    if (output->length <= sizeof output->head + sizeof output->tail) {
        const size_t head = MIN(output->length, OUTPUT_KEPT);
        buffer_add_bytes(&kept, output->head, head);
        buffer_add_bytes(&kept, output->tail, output->length - head);
        return valid_text(arena, buffer_text(&kept), kept.length);
    }
    size_t head = OUTPUT_KEPT, skipped = 0;
    while (head > OUTPUT_KEPT - LONGEST_WORD && !isspace((unsigned char)output->head[head - 1]))
        head--;
    const size_t oldest = output->length % OUTPUT_KEPT;
    buffer_add_bytes(&kept, output->tail + oldest, OUTPUT_KEPT - oldest);
    buffer_add_bytes(&kept, output->tail, oldest);
    while (skipped < LONGEST_WORD && !isspace((unsigned char)kept.bytes[skipped]))
        skipped++;
    return text_format(arena, "%s" GAP "%s", valid_text(arena, output->head, head),
                       valid_text(arena, kept.bytes + skipped, OUTPUT_KEPT - skipped));
}

/* Redaction and escapes can make a text longer than the output was. */
static const char *fitted(struct arena *arena, const char *text)
{
    if (text_characters(text) <= MOST_CHARACTERS)
        return text;
    const char *tail = text + strlen(text) - OUTPUT_KEPT;
    while ((*tail & 0xC0) == 0x80)
        tail++;
    return text_format(arena, "%s" GAP "%s", text_shorten(arena, text, OUTPUT_KEPT), tail);
}

/* Leaves the matches that are in a code block, or that name a comment which opens in a code span. */
static const char *replace_in_prose(struct arena *arena, struct fixed_pattern *pattern, const char *text,
                                    const char *replacement)
{
    struct outline *const outline = markdown_outline(arena, text);
    const struct parts *const parts = outline_parts(outline);
    const struct openers *const openers = outline_openers(outline);
    const char *rest = outline_text(outline);
    struct buffer result = {.arena = arena};
    size_t part = 0, opener = 0;
    for (struct search found = {.text = rest}; search_next(&found, pattern);) {
        const char *const at = found.start[0];
        while (part < parts->count && parts->items[part].end <= at)
            part++;
        while (opener < openers->count &&
               openers->items[opener].end + strspn(openers->items[opener].end, " ") < at)
            opener++;
        if ((part < parts->count && parts->items[part].start <= at && parts->items[part].kind == PART_CODE) ||
            (opener < openers->count && openers->items[opener].end <= at && openers->items[opener].in_code))
            continue;
        buffer_add_bytes(&result, rest, (size_t)(at - rest));
        buffer_add(&result, replacement);
        rest = found.end[0];
    }
    buffer_add(&result, rest);
    return buffer_text(&result);
}

static const char *defused(struct arena *arena, const char *text)
{
    /* The router forgives much in a block, but needs its name. */
    static struct fixed_pattern block = {.source = "(?i)" LOOSE_NAME "(?=" FIELDS_FOLLOW ")"};
    static struct fixed_pattern name = {.source = "(?i)<\\\\?!(?:--++|[–—])\\s*+\\Krj(?=[-_]meta|-router)"};
    static struct fixed_pattern command = {.source =
                                               "(?m)^[\\t\\p{Z}\\p{Cf}]*+\\K/(?=[a-zA-Z][\\w-]*+(?!\\S))"};
    text = replace_in_prose(arena, &block, text, "quoted block");
    text = replace_in_prose(arena, &name, text, "quoted rj");
    return replace_in_prose(arena, &command, text, "\\/");
}

const char *output_answer(struct arena *arena, const struct output *output, const struct texts *secrets)
{
    static struct fixed_pattern line_end = {.source = "\\r++\\n?"};
    static struct fixed_pattern controls = {
        .source = "\\e\\[[0-?]*+[ -/]*+[@-~]|\\e[\\]P^_][^\\a\\e\\n]*+(?:\\a|\\e\\\\)?|\\e[ -/]*+[0-~]|"
                  "[^\\P{Cc}\\n\\t]|[\\x{202a}-\\x{202e}\\x{2066}-\\x{2069}\\x{feff}]"};
    const char *text = search_replace(arena, &line_end, kept_text(arena, output), "\n");
    text = search_replace(arena, &controls, text, "");
    text = redact_text(arena, redactor_new(arena, &(struct texts){0}, secrets), text);
    /* A cut through a fence makes prose of what was code. */
    return defused(arena, fitted(arena, defused(arena, markdown_trim(arena, text))));
}

struct texts output_secrets(struct arena *arena, char *const *variables)
{
    static struct fixed_pattern telling = {.source = "(?i)TOKEN|SECRET|PASSW|CREDENTIAL|(?:KEYS?|(?:^|_)(?:"
                                                     "PASS|PASSPHRASE|PAT|AUTH|COOKIE|DSN))$|.PWD$"};
    static struct fixed_pattern place = {.source = "(?i)^OLDPWD$|_(?:FILE|PATH|DIR)$"};
    static struct fixed_pattern password = {.source = "://[^/:@\\s]*+:([^/@\\s]++)@"};
    struct texts secrets = {0};
    for (; *variables; variables++) {
        const char *const equals = strchrnul(*variables, '=');
        const char *const name = text_slice(arena, *variables, (size_t)(equals - *variables));
        const char *const value = *equals ? equals + 1 : "";
        const bool is_secret = PATTERN_FITS(&telling, name) && !PATTERN_FITS(&place, name);
        /* Line by line, since a key of several lines may be printed in part. */
        const struct texts lines = texts_split(
            arena, is_secret ? value : text_or(pattern_group(arena, &password, value, 1), ""), "\n");
        ARRAY_EACH (line, &lines)
            if (strlen(*line) >= SHORTEST_SECRET)
                texts_add(arena, &secrets, text_trim(arena, *line));
    }
    return secrets;
}
