#include "config/overlap.h"

#include <fnmatch.h>
#include <string.h>

/* Whether each value that fits the narrow word fits the wide one. */
static bool word_covers(enum field field, const char *wide, const char *narrow)
{
    switch (field) {
    case FIELD_ON:
        return text_starts(narrow, wide) && strchr(".", narrow[strlen(wide)]);
    case FIELD_SENDERS:
        return text_equal_nocase(wide, "anyone") || text_equal_nocase(wide, narrow);
    case FIELD_REPOSITORY:
        return text_equal_nocase(wide, narrow) ||
               (!strpbrk(wide, "?[") && fnmatch(wide, narrow, FNM_CASEFOLD | FNM_NOESCAPE) == 0);
    case FIELD_CAMPAIGN_PREFIX:
        return text_starts(narrow, wide);
    case FIELD_LABEL_CONTAINS:
        return text_contains(narrow, wide);
    default:
        return text_equal_nocase(wide, narrow);
    }
}

static bool takes_word(const struct criterion *wide, const char *narrow)
{
    ARRAY_EACH (word, &wide->words)
        if (wide->patterns.count ? text_equal(*word, narrow) : word_covers(wide->field, *word, narrow))
            return true;
    return false;
}

static bool criterion_implies(const struct criterion *narrow, const struct criterion *wide)
{
    if (narrow->field != wide->field || !narrow->patterns.count != !wide->patterns.count ||
        !text_equal(narrow->path, wide->path))
        return false;
    ARRAY_EACH (word, &narrow->words)
        if (!takes_word(wide, *word))
            return false;
    return true;
}

static bool any_implies(const struct criteria *narrow, const struct criterion *wide)
{
    ARRAY_EACH (criterion, narrow)
        if (criterion_implies(criterion, wide))
            return true;
    return false;
}

bool overlap_implies(const struct criteria *narrow, const struct criteria *wide)
{
    /* Backwards, since most rules agree in their first criteria. */
    for (size_t i = wide->count; i--;)
        if (!any_implies(narrow, &wide->items[i]))
            return false;
    return true;
}

/* A rule that hands off is skipped for its agent's own findings, and for those addressed to another. */
static bool may_be_skipped_alone(const struct rule *earlier, const struct rule *later)
{
    if (!earlier->handoff)
        return false;
    const bool same_agent = text_equal(earlier->handoff, later->handoff);
    const struct criterion *const from = criteria_find(&later->match, FIELD_FROM);
    const struct criterion *const to = criteria_find(&later->match, FIELD_TO);
    if (!same_agent && (!from || texts_has(&from->words, earlier->handoff)))
        return true;
    if (criteria_find(&earlier->match, FIELD_TO))
        return false;
    return to ? to->words.count > 1 || !texts_has(&to->words, earlier->handoff) : !same_agent;
}

static bool may_be_vetoed_alone(const struct rule *earlier, const struct rule *later)
{
    return earlier->unless.count &&
           !(later->unless.count && overlap_implies(&earlier->unless, &later->unless));
}

bool overlap_shadows(const struct rule *earlier, const struct rule *later)
{
    return !earlier->goes_on && !earlier->shadow && overlap_implies(&later->match, &earlier->match) &&
           !may_be_vetoed_alone(earlier, later) && !may_be_skipped_alone(earlier, later);
}
