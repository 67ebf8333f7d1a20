/* Where it is in doubt whether GitHub shows something, that is left out. */
#include "post/shown.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "post/outline.h"
#include "post/search.h"

/* Pieces of patterns. In a quotation, each further line starts with its markers. */
#define GAP "(?:[ \\t\\f\\x0B]|\\n[ \\t>]*+)"
#define LINK_TITLE "(?:\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|\\((?:[^()\\\\]++|\\\\.)*+\\))"
#define ANGLED_ADDRESS "<(?:[^<>\\n\\\\]++|\\\\.)*+>"
#define LINK_LABEL "\\[(?:[^\\[\\]\\\\]++|\\\\.)*+\\]"

enum {
    LONGEST_BACKTICKS = 80, /* a longer run opens no code span on GitHub */
    DEEPEST_PARENTHESES = 32,
    LAST_CHARACTER = 0x10FFFF,
};

struct bracket {
    size_t place; /* in what is shown */
    bool is_image;
};

struct sieve {
    struct buffer shown;
    bool has_definitions;
    bool all_html;      /* an HTML block has opened that the outline does not know */
    bool rest_hidden;   /* a comment or a tag was left open */
    size_t hiding_tags; /* open elements whose content is not shown */
};

/* One block that is not code. */
struct stretch {
    const char *text, *end;
    bool is_html, is_table;
    bool doubts_code; /* parsers may differ on which of its backticks pair up */
    bool lacks_backticks[LONGEST_BACKTICKS + 1], lacks_closer[4];
    ARRAY(struct bracket) brackets;
};

const char *shown_title(struct arena *arena, const char *title)
{
    static struct fixed_pattern invisible = {
        .source = "[\\p{Cf}\\x01-\\x08\\x0B-\\x1F\\x7F-\\x9F\\x{34F}\\x{115F}\\x{1160}\\x{17B4}\\x{17B5}"
                  "\\x{180B}-\\x{180F}\\x{2065}\\x{2800}\\x{3164}\\x{FE00}-\\x{FE0F}\\x{FFA0}"
                  "\\x{FFF0}-\\x{FFF8}\\x{FFFC}\\x{E0000}-\\x{E0FFF}]++"};
    return title ? search_replace(arena, &invisible, title, "") : NULL;
}

/* The end of the pattern's match at that place; or NULL. */
static const char *match_at(const struct stretch *stretch, const char *at, struct fixed_pattern *pattern)
{
    struct search search = {stretch->text, at, .limit = stretch->end};
    return search_next(&search, pattern) ? search.from : NULL;
}

static const char *keep(struct sieve *sieve, const char *start, const char *end)
{
    if (!sieve->hiding_tags && !sieve->rest_hidden)
        buffer_add_bytes(&sieve->shown, start, (size_t)(end - start));
    return end;
}

static void keep_text(struct sieve *sieve, const char *text)
{
    keep(sieve, text, strchr(text, '\0'));
}

static bool is_invisible(unsigned long code)
{
    if (code > LAST_CHARACTER || (code >= 0xD800 && code < 0xE000))
        return false;
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    const size_t further = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[5] = {0};
    for (size_t i = further; i > 0; i--, code >>= 6)
        bytes[i] = (char)(0x80 | (code & 0x3F));
    bytes[0] = (char)(leads[further] | code);
    SCOPED_ARENA(arena);
    return !*shown_title(arena, bytes);
}

static const char *take_entity(struct sieve *sieve, const struct stretch *stretch, const char *at)
{
    static struct fixed_pattern numbered = {.source = "\\G&#(?:[0-9]++|[xX][0-9a-fA-F]++);?"};
    static struct fixed_pattern unseen = {
        .source = "\\G&(?:shy|zwn?j|lrm|rlm|af|it|ic|ZeroWidthSpace|NoBreak|ApplyFunction|"
                  "Invisible(?:Times|Comma)|Negative(?:VeryThin|Thin|Medium|Thick)Space);"};
    const char *end = match_at(stretch, at, &numbered);
    if (end) {
        const bool is_hex = !isdigit((unsigned char)at[2]);
        return is_invisible(strtoul(at + 2 + is_hex, NULL, is_hex ? 16 : 10)) ? end : keep(sieve, at, end);
    }
    end = match_at(stretch, at, &unseen);
    return end ? end : keep(sieve, at, at + 1);
}

/* An address that is linked as it stands takes a backtick with it. */
static bool ends_address(const struct stretch *stretch, const char *at)
{
    static struct fixed_pattern sign = {.source = "(?i)://|www\\.|<[^<>]*+\\z"};
    const char *word = at;
    while (word > stretch->text && !strchr(" \t\n`", word[-1]))
        word--;
    return search_next(&(struct search){.text = word, .limit = at}, &sign);
}

static const char *take_backticks(struct sieve *sieve, struct stretch *stretch, const char *at)
{
    const size_t length = strspn(at, "`");
    stretch->doubts_code |= ends_address(stretch, at);
    if (stretch->is_html || stretch->doubts_code || length > LONGEST_BACKTICKS ||
        stretch->lacks_backticks[length])
        return keep(sieve, at, at + length);
    const char *close = at + length;
    while ((close = strchr(close, '`')) && strspn(close, "`") != length)
        close += strspn(close, "`");
    stretch->lacks_backticks[length] = !close;
    /* A table is cut into cells first. */
    for (const char *inner = at + 1; stretch->is_table && close && inner < close; inner++)
        stretch->doubts_code |= *inner == '\n' || (*inner == '|' && inner[-1] != '\\');
    return keep(sieve, at, (close && !stretch->doubts_code ? close : at) + length);
}

/* The tag itself is never shown. Of an image, the address is kept. */
static void take_tag(struct sieve *sieve, const char *start, const char *end)
{
    static struct fixed_pattern hiding = {
        .source = "(?i)\\G</?(?:svg|math|noscript|template|rp|video|audio)[\\s/>]"};
    static struct fixed_pattern parting = {
        .source = "(?i)\\G<(?:br|hr|/(?:p|div|li|t[dhr]|h[1-6]|summary))[\\s/>]"};
    static struct fixed_pattern image = {
        .source = "(?i)\\G<img(?:\\s++(?!src=)[\\w-]++=\"[^\"]*+\")*+\\s++src=\"(https?://[^\\s\"<>()]++)\""};
    const struct stretch tag = {start, .end = end};
    struct search source = {start, .limit = end};
    if (match_at(&tag, start, &hiding))
        sieve->hiding_tags = start[1] != '/' ? sieve->hiding_tags + 1 : MAX(sieve->hiding_tags, 1U) - 1;
    else if (match_at(&tag, start, &parting))
        keep_text(sieve, " ");
    else if (search_next(&source, &image))
        keep_text(sieve,
                  text_format(sieve->shown.arena, "![](%s)", search_group(sieve->shown.arena, &source, 1)));
}

/* The end of the comment, instruction or declaration that opens here; or NULL. */
static const char *comment_end(struct stretch *stretch, const char *at)
{
    static const char *const pairs[][2] = {{"<!--", "-->"}, {"<?", "?>"}, {"<![CDATA[", "]]>"}, {"<!", ">"}};
    size_t kind = 0;
    while (!text_starts(at, pairs[kind][0]))
        kind++;
    const char *const closer = pairs[kind][1];
    const char *const close = stretch->lacks_closer[kind]
                                  ? NULL
                                  : memmem(at + 2, (size_t)(stretch->end - at - 2), closer, strlen(closer));
    stretch->lacks_closer[kind] = !close;
    return close ? close + strlen(closer) : NULL;
}

static const char *take_angle(struct sieve *sieve, struct stretch *stretch, const char *at)
{
    static struct fixed_pattern in_prose = {
        .source = "(?i)\\G</?[a-z][a-z0-9-]*+(?:" GAP "++[a-z_:][\\w.:-]*+(?:" GAP "*+=" GAP
                  "*+(?:\"[^\"]*+\"|'[^']*+'|[^ \\t\\n\"'=<>`]++))?+)*+" GAP "*+(?:/?>|(?<=>))"};
    /* A browser takes nearly anything for a tag. */
    static struct fixed_pattern in_html = {.source = "\\G<(?:[^>=\\n]++|\\n[ \\t>]*(?=[^ \\t>]|>)|=" GAP
                                                     "*+(?:\"[^\"]*+\"?+|'[^']*+'?+|[^ \\t\\n>]*+))*+>"};
    static struct fixed_pattern unknown_block = {.source = "\\G<(?:\\?|![A-Za-z]|!\\[CDATA\\[)"};
    const bool is_comment = at[1] == '!' || at[1] == '?';
    if (!is_comment && at[1] != '/' && !isalpha((unsigned char)at[1]))
        return keep(sieve, at, at + 1);
    const char *before = at;
    while (before > stretch->text && strchr(" \t>", before[-1]))
        before--;
    if ((before == stretch->text || before[-1] == '\n') && match_at(stretch, at, &unknown_block))
        sieve->all_html = stretch->is_html = true;
    const char *end = is_comment ? comment_end(stretch, at) : match_at(stretch, at, &in_prose);
    if (!end && !is_comment && stretch->is_html)
        end = match_at(stretch, at, &in_html);
    sieve->rest_hidden |= !end && stretch->is_html;
    if (!end)
        return keep(sieve, at, at + 1);
    if (!is_comment)
        take_tag(sieve, at, end);
    stretch->doubts_code |= is_comment && memchr(at, '`', (size_t)(end - at));
    return end;
}

static const char *bare_address_end(const char *at)
{
    for (size_t depth = 0; *at && !isspace((unsigned char)*at) && depth <= DEEPEST_PARENTHESES; at++) {
        if (*at == '\\' && ispunct((unsigned char)at[1]))
            at++;
        else if (*at == '(')
            depth++;
        else if (*at == ')' && !depth--)
            break;
    }
    return at;
}

/* Of a link, its words and a plain address are kept; of an image, only the address. */
static const char *close_bracket(struct sieve *sieve, struct stretch *stretch, const char *at)
{
    static struct fixed_pattern opening = {.source = "\\G\\]\\(" GAP "*+"};
    static struct fixed_pattern angled = {.source = "\\G" ANGLED_ADDRESS};
    static struct fixed_pattern closing = {.source = "(?s)\\G" GAP "*+" LINK_TITLE "?+" GAP "*+\\)"};
    static struct fixed_pattern label = {.source = "(?s)\\G\\](?:" LINK_LABEL ")?+"};
    if (!stretch->brackets.count)
        return keep(sieve, at, at + 1);
    const struct bracket bracket = stretch->brackets.items[--stretch->brackets.count];
    const char *const address = match_at(stretch, at, &opening);
    const char *const address_end = !address          ? NULL
                                    : *address == '<' ? match_at(stretch, address, &angled)
                                                      : bare_address_end(address);
    const char *const link_end = address_end ? match_at(stretch, address_end, &closing) : NULL;
    if (!link_end && !sieve->has_definitions)
        return keep(sieve, at, at + 1);
    const char *const end = link_end ? link_end : match_at(stretch, at, &label);
    const bool has_words = sieve->shown.length > bracket.place;
    if (bracket.is_image)
        sieve->shown.length = bracket.place;
    keep_text(sieve, "]");
    if (link_end && (has_words || bracket.is_image) && *address != '<') {
        keep_text(sieve, "(");
        keep(sieve, address, address_end);
        keep_text(sieve, ")");
    }
    stretch->doubts_code |= end && memchr(at, '`', (size_t)(end - at));
    return end ? end : at + 1;
}

static void sift_inline(struct sieve *sieve, struct stretch *stretch, const char *at)
{
    while (!sieve->rest_hidden && *(at = keep(sieve, at, at + strcspn(at, "\\`<&![]")))) {
        const bool is_image = text_starts(at, "![");
        if (*at == '`') {
            at = take_backticks(sieve, stretch, at);
        } else if (*at == '<') {
            at = take_angle(sieve, stretch, at);
        } else if (*at == '&') {
            at = take_entity(sieve, stretch, at);
        } else if (*at == ']') {
            at = close_bracket(sieve, stretch, at);
        } else if (*at == '[' || is_image) {
            at = keep(sieve, at, at + 1 + is_image);
            *ARRAY_ADD(sieve->shown.arena, &stretch->brackets) =
                (struct bracket){sieve->shown.length, is_image};
        } else {
            at =
                keep(sieve, at, at + 1 + (*at == '\\' && !stretch->is_html && ispunct((unsigned char)at[1])));
        }
    }
}

/* The end of a row's first cells, of which it counts at most so many. */
static const char *cells_end(const char *row, size_t most, size_t *count)
{
    const char *at = row + strspn(row, " \t>");
    at += *at == '|';
    for (*count = 0; *count < most && !strchr("\n", at[strspn(at, " \t")]); ++*count) {
        while (*at && *at != '\n' && (*at != '|' || at[-1] == '\\'))
            at++;
        at += *at == '|';
    }
    return at;
}

/* A table shows no more cells in a row than its head has. NULL if the paragraph is no table. */
static const char *without_spare_cells(struct arena *arena, const char *text)
{
    static struct fixed_pattern head = {.source = "(?m)^(.++)\\n(?=([ \\t>]*+[|: \\t]*+-[-|: \\t]*+)$)"};
    for (struct search found = {.text = text}; search_next(&found, &head);) {
        size_t columns, count;
        cells_end(found.start[1], SIZE_MAX, &columns);
        cells_end(found.start[2], SIZE_MAX, &count);
        if (count != columns)
            continue;
        struct buffer table = {.arena = arena};
        buffer_add_bytes(&table, text, (size_t)(found.end[2] - text));
        for (const char *row = found.end[2]; *row; row = strchrnul(row + 1, '\n'))
            buffer_add_bytes(&table, row, (size_t)(cells_end(row + 1, columns, &count) - row));
        return buffer_text(&table);
    }
    return NULL;
}

static void sift_prose(struct sieve *sieve, const char *text, enum part_kind kind)
{
    static struct fixed_pattern definition = {.source = "(?s)\\G[ \\t>]*+" LINK_LABEL ":" GAP
                                                        "*+(?:" ANGLED_ADDRESS "|[^ \\t\\n]++)(?:" GAP
                                                        "++" LINK_TITLE ")?[ \\t]*+(?:\\n|\\z)"};
    const char *const table = kind == PART_PARAGRAPH ? without_spare_cells(sieve->shown.arena, text) : NULL;
    text = table ? table : text;
    struct stretch stretch = {text, strchr(text, '\0'), .is_html = kind == PART_HTML || sieve->all_html,
                              .is_table = table != NULL};
    for (const char *end; kind != PART_HTML && (end = match_at(&stretch, text, &definition));)
        text = end;
    sift_inline(sieve, &stretch, text);
}

/* Of a fence's first line, only the language has an effect. */
static void sift_code(struct sieve *sieve, const struct part *part)
{
    static struct fixed_pattern fence = {.source = "\\G(?:`{3,}+(?![^\\n]*`)|~{3,}+) ?+[\\w+#.-]{0,20}+"};
    const struct stretch code = {part->start, .end = part->end};
    const char *const language_end = match_at(&code, part->start, &fence);
    if (language_end)
        keep(sieve, part->start, language_end);
    keep(sieve, language_end ? MIN(strchrnul(language_end, '\n'), part->end) : part->start, part->end);
}

static const char *sift(struct arena *arena, const char *body)
{
    static struct fixed_pattern defining = {.source = "(?ms)^[-+*>\\d.) \\t]*+" LINK_LABEL ":"};
    static struct fixed_pattern footnote = {.source = "(?m)^[ \\t>]*+\\[\\^[^\\]\\s]++\\]:"};
    struct outline *const outline = markdown_outline(arena, body);
    const char *done = outline_text(outline);
    struct sieve sieve = {{.arena = arena},
                          .has_definitions = search_next(&(struct search){.text = done}, &defining)};
    bool in_footnote = false;
    ARRAY_EACH (part, outline_parts(outline)) {
        const char *const start = MAX(part->start, done);
        keep(&sieve, done, start);
        done = MAX(part->end, start);
        /* A footnote shows only if it is referred to, and goes on through what is indented after it. */
        in_footnote = in_footnote && isblank((unsigned char)start[-1]) &&
                      (part->kind == PART_CODE || isblank((unsigned char)start[-2]));
        if (in_footnote)
            continue;
        if (part->kind == PART_CODE && !sieve.all_html) {
            sift_code(&sieve, part);
            continue;
        }
        char *const text = text_slice(arena, start, (size_t)(done - start));
        struct search note = {.text = text};
        in_footnote = part->kind != PART_HTML && search_next(&note, &footnote);
        if (in_footnote)
            text[note.start[0] - text] = '\0';
        sift_prose(&sieve, text, part->kind);
    }
    return text_slice(arena, buffer_text(&sieve.shown), sieve.shown.length);
}

const char *shown_body(struct arena *arena, const char *body)
{
    /* GitHub reads the markup with the invisible characters in it. Without them, it may form more. */
    const char *const sifted = sift(arena, body), *const plain = shown_title(arena, sifted);
    return markdown_trim(arena, text_equal(plain, sifted) ? plain : sift(arena, plain));
}
