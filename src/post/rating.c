#include "post/rating.h"

#include <string.h>

#include "base/pattern.h"
#include "post/heading.h"

#define EMOJI "(?::[a-z_]{1,40}+: ?|" ORNAMENT ")"
#define WORD "(?|" SEVERITY_WORD "|(moderate))"
/* A rating opens a line, or follows punctuation, stress or an emoji. */
#define OPENING                                                                                              \
    "(?im)(?:^ *+|(?: [-–—|·•]|[,;:]|(?<=[.*`)])) | ?[[(]| (?=[*_]|[^\\x00-\\x7f\\pL]))" EMOJI STRESS EMOJI
#define VALUE "(?: level| rating)?" STRESS " ?[-–—:=]" STRESS " {0,4}+" STRESS EMOJI "[[(]?" STRESS WORD
/* "Risk: high memory use" is no rating. */
#define ENDING "(?: (?:severity|priority|risk))?(?=_*+ *+(?:$|[^\\w\\s/-]|-\\s))"

/* Group 1 is the severity. */
static struct {
    enum rating_label label;
    struct fixed_pattern pattern;
} forms[] = {
    {RATING_SEVERITY, {.source = OPENING "severity" VALUE "(?![a-z]|-\\w)"}},
    {RATING_IMPLIED, {.source = OPENING "(?:priority|risk|criticality|sev)" VALUE ENDING}},
    {RATING_IMPLIED,
     {.source = OPENING WORD STRESS "[ -](?:severity|priority|risk)[*_`\\]).]*+ *+(?:$|[-–—:|] )"}},
    {RATING_IMPLIED, {.source = OPENING "impact" VALUE ENDING}},
    {RATING_IMPLIED, {.source = OPENING "cvss(?:[^\\pL\\n]|v|base|score){1,32}?" WORD ENDING}},
    /* "Title - High", "**Title** (High): detail", or the word on a line of its own */
    {RATING_IMPLIED,
     {.source =
          "(?im)(?|(?:^ *+| [-–—|] |(?<=\\*\\*):? )" EMOJI STRESS "\\[?" WORD "\\]?" STRESS " *+" EMOJI "$|"
          " " STRESS "[[(]" EMOJI STRESS WORD STRESS "(?:[])](?![(\\w])|, CVSS))"}},
};

/* The rating runs from start through its word, which ends at end. One that opens a line ends the title. */
static const char *without(struct arena *arena, const char *text, const char *start, const char *end)
{
    static struct fixed_pattern tail = {.source =
                                            "(?i)\\A((?:" STRESS "[ -](?:severity|priority|risk)\\b)?" STRESS
                                            ")(?:[])]++" STRESS "|([,;] ?))?"};
    if (start[-1] == '\n')
        return text_trim(arena, text_slice(arena, text, (size_t)(start - text)));
    struct span spans[3] = {0};
    pattern_fixed_finds(&tail, end, spans, COUNT_OF(spans));
    const bool bracketed = start + strcspn(start, "[(") < end;
    end += spans[bracketed ? 0 : 1].end;
    return text_format(
        arena, "%.*s%s%s%s", (int)(start - text), text, heading_unpaired_stress(arena, start, end),
        bracketed && spans[2].end ? text_format(arena, " %c", *strpbrk(start, "[(")) : "", end);
}

struct rating rating_find(struct arena *arena, const char *text)
{
    static struct fixed_pattern wordless = {.source =
                                                "(?i)\\A[\\W_]*+(?:severity|priority|risk)?[\\W_]*+\\z"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        struct span spans[2];
        if (!pattern_fixed_finds(&forms[i].pattern, text, spans, COUNT_OF(spans)))
            continue;
        const char *const word =
            text_lower(arena, text_slice(arena, text + spans[1].start, spans[1].end - spans[1].start));
        return (struct rating){
            .label = forms[i].label,
            .severity = text_equal(word, "moderate") ? "medium" : word,
            .rest = spans[0].start ? without(arena, text, text + spans[0].start, text + spans[1].end) : NULL,
            .alone = !spans[0].start && pattern_fixed_finds(&wordless, text + spans[1].end, NULL, 0)};
    }
    return (struct rating){0};
}
