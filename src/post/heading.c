#include "post/heading.h"

#include <string.h>

#include "base/pattern.h"

/* Emoji, stress and numbering. A number without a dot is a count. */
#define LEAD                                                                                                 \
    "(?i)^[\\W_]{0,16}+(?:(?:\\d{1,2}(?:\\.\\d{1,2})++\\.?|\\d{1,2}[.)]|[ivx]{1,4}[.)]|\\d\\x{fe0f}?\\x{"    \
    "20e3}) [\\W_]{0,12}+)?"
#define GAP "[\\W_]{0,16}+"
#define FINDINGS "finding(?:s|\\(s\\))?"
#define KIND_OF "(?:(?:new|key|open|security|main|top|all|detailed|notable|current) ){0,3}"
#define FOUND                                                                                                \
    "(?: (?:were )?(?:found|detected|identified|reported|to report))?(?: (?:in |from )?this (?:run|time))?"
#define NONE "(?:none|n/a|nothing|no (?:\\w++ )?(?:findings?|issues?|problems?|vulnerabilities))" FOUND
#define OVER "(?:resolved|fixed|closed|previous|prior|past|old|known|ignored|suppressed|dismissed)"
/* A count of one severity, or of what is over, is not that of the list. */
#define COUNT "(\\d{1,9})(?: (?:total|new|open|found|items?|issues?|findings?))?"

/* Group 1 is the count or the severity. The first that matches decides. */
static struct {
    enum heading_kind kind;
    struct fixed_pattern pattern;
} forms[] = {
    {HEADING_NONE, {.source = LEAD "(?:" KIND_OF FINDINGS GAP "|(?=no \\w* ?findings))" NONE GAP "\\z"}},
    {HEADING_FINDINGS, {.source = LEAD "(\\d{1,9})[*_]{0,3} " KIND_OF FINDINGS FOUND GAP "\\z"}},
    {HEADING_FINDINGS,
     {.source = LEAD "(?:(?:two|three|four|five|six|seven|eight|nine|ten|one) )?" KIND_OF FINDINGS FOUND GAP
                     "(?:" COUNT GAP ")?\\z"}},
    {HEADING_SEVERITY,
     {.source = LEAD SEVERITY_WORD "(?:[ -](?:severity|priority|risk))?(?: findings?)?[\\W\\d_]{0,16}+\\z"}},
    {HEADING_ASIDE,
     {.source =
          LEAD "(?:\\d{1,9} )?(?:(?:previously|recently|already) )?(?:" OVER "(?: findings?| issues?)?|"
               "findings" GAP OVER "|next steps|recommendations?|legend)(?: since .*+|[\\W\\d_]*+)\\z"}},
    {HEADING_UNCLEAR, {.source = "(?i)^(?=.*findings).*\\b(?:no|summary|" OVER ")(?![a-z])"}},
    /* "Findings (1 high, 1 low)", "Findings - nightly run" */
    {HEADING_FINDINGS, {.source = LEAD KIND_OF "findings[*_]{0,3}(?: ?[[(]| [-–—] )"}},
    {HEADING_LOOSE, {.source = "(?i)(?<![a-z])findings(?![a-z])"}},
    {HEADING_UNCLEAR,
     {.source = LEAD "(?:\\d{1,9} )?" KIND_OF "(?:issues|problems|vulnerabilities)" FOUND "[\\W\\d_]*+\\z"}},
    {HEADING_SINGLE, {.source = LEAD "finding(?: #?\\d|[*_]{0,3}:)"}},
};

const char *heading_plain(struct arena *arena, const char *line)
{
    static struct fixed_pattern markup = {.source = "</?[a-zA-Z][^<>]{0,200}+>|(?<!\\w):[a-z_]{1,40}+:"};
    struct buffer plain = {.arena = arena};
    const size_t length = strlen(line);
    size_t from = 0;
    for (struct span span;
         pattern_find(pattern_fixed(&markup), line, length, from, &span, 1) == PATTERN_FOUND; from = span.end)
        buffer_add_bytes(&plain, line + from, span.start - from);
    buffer_add(&plain, line + from);
    return text_trim(arena, buffer_text(&plain));
}

const char *heading_unpaired_stress(struct arena *arena, const char *start, const char *end)
{
    size_t unpaired = 0;
    for (; (start = memchr(start, '*', (size_t)(end - start))); start = MIN(start + strspn(start, "*"), end))
        unpaired = unpaired ? 0 : strspn(start, "*");
    return text_slice(arena, "***", MIN(unpaired, strlen("***")));
}

const char *heading_unstressed(struct arena *arena, const char *title)
{
    static struct fixed_pattern stressed = {
        .source = "^" ORNAMENT "(?|(\\*{1,3}+)(\\S[^*]*+)(?<!\\s)\\1(?![\\w*])|(_{1,3}+)([^_]++)\\1\\z)"};
    struct span spans[3];
    if (!pattern_fixed_finds(&stressed, title, spans, COUNT_OF(spans)))
        return title;
    return text_format(arena, "%.*s%.*s%s", (int)spans[1].start, title, (int)(spans[2].end - spans[2].start),
                       title + spans[2].start, title + spans[0].end);
}

struct heading heading_read(struct arena *arena, const char *line)
{
    const char *const words = heading_plain(arena, line);
    struct heading heading = {
        .kind = HEADING_OTHER, .count = -1, .names_findings = text_contains(words, "finding")};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct span spans[2];
        if (!pattern_fixed_finds(&forms[i].pattern, words, spans, COUNT_OF(spans)))
            continue;
        const char *const group = text_slice(arena, words + spans[1].start, spans[1].end - spans[1].start);
        heading.kind = forms[i].kind;
        if (heading.kind == HEADING_SEVERITY)
            heading.severity = text_lower(arena, group);
        else if (!text_to_number(group, &heading.count))
            heading.count = -1;
        break;
    }
    return heading;
}

bool heading_is_set_off(const char *line)
{
    static struct fixed_pattern set_off = {
        .source = "(?i)^#|<(?:h[1-6]|summary)\\b|:[*_]{0,3}\\s*+\\z|"
                  "^[^\\w*<]{0,12}+(?:[*_]{1,3}+[^*_]++[*_]|<(?:b|strong)>[^<]++</\\w++>)"
                  "[\\W_]*+(?:\\d++[])]:?)?\\z"};
    return pattern_fixed_finds(&set_off, line, NULL, 0);
}

bool heading_says_none(const char *line)
{
    static struct fixed_pattern none = {.source = "(?i)^" GAP NONE GAP "\\z"};
    return pattern_fixed_finds(&none, line, NULL, 0);
}
