#include "post/wording.h"

#include <string.h>

#include "post/search.h"

#define SEVERITY_WORD "(critical|high|medium|low|info|informational|warning)"

/* Emoji, emphasis and numbering. A number without a dot is a count. */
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
} heading_forms[] = {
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

const char *wording_plain(struct arena *arena, const char *line)
{
    static struct fixed_pattern markup = {.source = "</?[a-zA-Z][^<>]{0,200}+>|(?<!\\w):[a-z_]{1,40}+:"};
    return text_trim(arena, search_replace(arena, &markup, line, ""));
}

/* The asterisks that the stretch leaves open or closes, or "". They must stay if the stretch is cut out. */
static const char *unpaired_asterisks(struct arena *arena, const char *start, const char *end)
{
    size_t unpaired = 0;
    for (; (start = memchr(start, '*', (size_t)(end - start))); start = MIN(start + strspn(start, "*"), end))
        unpaired = unpaired ? 0 : strspn(start, "*");
    return text_slice(arena, "***", MIN(unpaired, strlen("***")));
}

const char *wording_without_emphasis(struct arena *arena, const char *title)
{
    static struct fixed_pattern emphasised = {
        .source = "^" ORNAMENT "\\K(?|(\\*{1,3}+)(\\S[^*]*+)(?<!\\s)\\1(?![\\w*])|(_{1,3}+)([^_]++)\\1\\z)"};
    return search_replace(arena, &emphasised, title, "$2");
}

struct heading wording_heading(struct arena *arena, const char *line)
{
    const char *const words = wording_plain(arena, line);
    struct heading heading = {
        .kind = HEADING_OTHER, .count = -1, .names_findings = text_contains(words, "finding")};
    struct search found = {.text = words};
    for (size_t i = 0; i < COUNT_OF(heading_forms); i++) {
        if (!search_next(&found, &heading_forms[i].pattern))
            continue;
        const char *const group = search_group(arena, &found, 1);
        heading.kind = heading_forms[i].kind;
        if (heading.kind == HEADING_SEVERITY)
            heading.severity = text_lower(arena, group);
        else if (!text_to_number(group, &heading.count))
            heading.count = -1;
        break;
    }
    return heading;
}

bool wording_is_set_off(const char *line)
{
    static struct fixed_pattern set_off = {
        .source = "(?i)^#|<(?:h[1-6]|summary)\\b|:[*_]{0,3}\\s*+\\z|"
                  "^[^\\w*<]{0,12}+(?:[*_]{1,3}+[^*_]++[*_]|<(?:b|strong)>[^<]++</\\w++>)"
                  "[\\W_]*+(?:\\d++[])]:?)?\\z"};
    return PATTERN_FITS(&set_off, line);
}

bool wording_says_none(const char *line)
{
    static struct fixed_pattern none = {.source = "(?i)^" GAP NONE GAP "\\z"};
    return PATTERN_FITS(&none, line);
}

#define SEPARATOR "(?::|[-–—|](?=\\s))"

/* Group 1 is the severity and group 2 the title. The first is the publisher's, and leaves the title alone. */
static struct fixed_pattern item_forms[] = {
    {.source = "(?is)^\\*\\*\\[ ?([a-z]{0,20}) ?\\]\\*\\*(?: |\\z)(.*)"},
    {.source = "(?is)^" ORNAMENT "\\*\\*\\[([a-z]{1,20})\\](?::\\*\\*|\\*\\* ?" SEPARATOR "?)(.*)"},
    {.source = "(?is)^" ORNAMENT "\\*\\*(?|\\[" SEVERITY_WORD "\\]:?|" SEVERITY_WORD " ?" SEPARATOR
               ") ([^*]++)\\*\\*\\z"},
    {.source = "(?is)^" ORNAMENT EMPHASIS "[[(]" EMPHASIS "(?:severity: ?)?" SEVERITY_WORD EMPHASIS
               "[])](?!\\():?" EMPHASIS " ?" SEPARATOR "?(.*)"},
    {.source = "(?is)^" ORNAMENT "[*_`]{1,3}+(?:severity: ?)?" SEVERITY_WORD
               "(?: severity)?:?[*_`]{1,3}+(?!\\w|-\\w) ?" SEPARATOR "?(.*)"},
    {.source = "(?is)^" ORNAMENT EMPHASIS SEVERITY_WORD "(?: severity)?(?::| " SEPARATOR ")(.*)"},
    {.source = "(?is)^(?=.* " EMPHASIS "[[(](?:severity: ?)?" EMPHASIS SEVERITY_WORD EMPHASIS "[])]" EMPHASIS
               "\\z)(.*) " EMPHASIS "[[(]"},
};

struct item wording_item(struct arena *arena, const char *text)
{
    if (text_starts(text, "[ ] ") || text_starts(text, "[x] "))
        text += strlen("[ ] ");
    struct search found = {.text = text};
    for (size_t i = 0; i < COUNT_OF(item_forms); i++) {
        if (!search_next(&found, &item_forms[i]))
            continue;
        const char *const typed = text_trim(arena, search_group(arena, &found, 2));
        const char *const title =
            text_format(arena, "%s%s%s", unpaired_asterisks(arena, text, found.start[2]), typed,
                        unpaired_asterisks(arena, found.end[2], found.limit));
        return (struct item){.title = wording_without_emphasis(arena, title),
                             .typed_title = typed,
                             .severity = text_or(text_lower(arena, search_group(arena, &found, 1)), NULL),
                             .tagged = true};
    }
    return (struct item){.title = wording_without_emphasis(arena, text), .typed_title = text};
}

#define EMOJI "(?::[a-z_]{1,40}+: ?|" ORNAMENT ")"
#define WORD "(?|" SEVERITY_WORD "|(moderate))"
/* A rating opens a line, or follows punctuation, emphasis or an emoji. */
#define OPENING                                                                                              \
    "(?im)(?:^ *+|(?: [-–—|·•]|[,;:]|(?<=[.*`)])) | ?[[(]| (?=[*_]|[^\\x00-\\x7f\\pL]))" EMOJI EMPHASIS EMOJI
#define VALUE                                                                                                \
    "(?: level| rating)?" EMPHASIS " ?[-–—:=]" EMPHASIS " {0,4}+" EMPHASIS EMOJI "[[(]?" EMPHASIS WORD
/* "Risk: high memory use" is no rating. */
#define ENDING "(?: (?:severity|priority|risk))?(?=_*+ *+(?:$|[^\\w\\s/-]|-\\s))"

/* Group 1 is the severity. The first form is the explicit one. */
static struct fixed_pattern rating_forms[] = {
    {.source = OPENING "severity" VALUE "(?![a-z]|-\\w)"},
    {.source = OPENING "(?:priority|risk|criticality|sev)" VALUE ENDING},
    {.source = OPENING WORD EMPHASIS "[ -](?:severity|priority|risk)[*_`\\]).]*+ *+(?:$|[-–—:|] )"},
    {.source = OPENING "impact" VALUE ENDING},
    {.source = OPENING "cvss(?:[^\\pL\\n]|v|base|score){1,32}?" WORD ENDING},
    /* "Title - High", "**Title** (High): detail", or the word on a line of its own */
    {.source = "(?im)(?|(?:^ *+| [-–—|] |(?<=\\*\\*):? )" EMOJI EMPHASIS "\\[?" WORD "\\]?" EMPHASIS
               " *+" EMOJI "$|"
               " " EMPHASIS "[[(]" EMOJI EMPHASIS WORD EMPHASIS "(?:[])](?![(\\w])|, CVSS))"},
};

/* The rating runs from start through its word, which ends at end. One that opens a line ends the title. */
static const char *without_rating(struct arena *arena, const char *text, const char *start, const char *end)
{
    static struct fixed_pattern tail = {.source = "(?i)\\A((?:" EMPHASIS
                                                  "[ -](?:severity|priority|risk)\\b)?" EMPHASIS
                                                  ")(?:[])]++" EMPHASIS "|([,;] ?))?"};
    if (start[-1] == '\n')
        return text_trim(arena, text_slice(arena, text, (size_t)(start - text)));
    struct span spans[3] = {0};
    pattern_fixed_finds(&tail, end, spans, COUNT_OF(spans));
    const bool bracketed = start + strcspn(start, "[(") < end;
    end += spans[bracketed ? 0 : 1].end;
    return text_format(arena, "%.*s%s%s%s", (int)(start - text), text, unpaired_asterisks(arena, start, end),
                       bracketed && spans[2].end ? text_format(arena, " %c", *strpbrk(start, "[(")) : "",
                       end);
}

struct rating wording_rating(struct arena *arena, const char *text)
{
    static struct fixed_pattern wordless = {.source =
                                                "(?i)\\A[\\W_]*+(?:severity|priority|risk)?[\\W_]*+\\z"};
    struct search found = {.text = text};
    for (size_t i = 0; i < COUNT_OF(rating_forms); i++) {
        if (!search_next(&found, &rating_forms[i]))
            continue;
        const char *const word = text_lower(arena, search_group(arena, &found, 1));
        const bool opens = found.start[0] == text;
        return (struct rating){.severity = text_equal(word, "moderate") ? "medium" : word,
                               .rest =
                                   opens ? NULL : without_rating(arena, text, found.start[0], found.end[1]),
                               .is_explicit = i == 0,
                               .alone = opens && PATTERN_FITS(&wordless, found.end[1])};
    }
    return (struct rating){0};
}
