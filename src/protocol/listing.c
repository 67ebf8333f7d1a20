#include "protocol/listing.h"

#include <string.h>

#include "base/pattern.h"
#include "protocol/outline.h"

#define SEVERITY "(critical|high|medium|low|info|informational|warning)"
/* Emoji and the like, which models put before a heading or an item. */
#define ORNAMENT "(?:[^\\x00-\\x7f\\pL\\pN]{1,8}+ ?)?"
#define STRESS "[*_`]{0,3}+"
#define SEPARATOR "(?::|[-–—|](?=\\s))"

static struct fixed_pattern findings_heading = {
    .source = "(?i)^[\\W_]{0,12}+(?:(\\d{1,9}) )?(?:(?:new|key|open|security) )?findings?[\\W_]{0,6}+"
              "(?:(\\d{1,9})(?: \\w{1,12})?[\\W_]{0,6}+)?\\z"};
/* "Dependency findings" or "Findings (2 high, 1 low)", but not those that are over, or only counted. */
static struct fixed_pattern loose_heading = {
    .source = "(?i)^(?!.*\\b(?:no|resolved|fixed|closed|previous|prior|past|old|known|ignored|suppressed|"
              "dismissed|summary)\\b).*\\bfindings\\b"};
static struct fixed_pattern severity_heading = {
    .source = "(?i)^[\\W_]{0,12}+" SEVERITY
              "(?:[ -](?:severity|priority|risk))?(?: findings?)?[\\W\\d_]{0,16}+\\z"};
static struct fixed_pattern nothing_found = {
    .source =
        "(?i)^[\\W_]{0,12}+(?:none|n/a|nothing|no (?:\\w++ )?(?:findings?|issues?|problems?|vulnerabilities))"
        "(?: (?:were )?(?:found|detected|identified|reported|to report))?"
        "(?: (?:in )?this (?:run|time))?[\\W_]{0,12}+\\z"};

/* Group 1 is the severity and group 2 the title. The first is the publisher's, and leaves the title alone. */
static struct fixed_pattern item_forms[] = {
    {.source = "(?is)^\\*\\*\\[ ?([a-z]{0,20}) ?\\]\\*\\*(?: |\\z)(.*)"},
    {.source = "(?is)^" ORNAMENT "\\*\\*\\[([a-z]{1,20})\\](?::\\*\\*|\\*\\* ?" SEPARATOR "?)(.*)"},
    {.source =
         "(?is)^" ORNAMENT "\\*\\*(?|\\[" SEVERITY "\\]:?|" SEVERITY " ?" SEPARATOR ") ([^*]++)\\*\\*\\z"},
    {.source = "(?is)^" ORNAMENT STRESS "[[(]" STRESS "(?:severity: ?)?" SEVERITY STRESS
               "[])](?!\\():?" STRESS " ?" SEPARATOR "?(.*)"},
    {.source = "(?is)^" ORNAMENT "[*_`]{1,3}+(?:severity: ?)?" SEVERITY
               "(?: severity)?:?[*_`]{1,3}+(?!\\w|-\\w) ?" SEPARATOR "?(.*)"},
    {.source = "(?is)^" ORNAMENT STRESS SEVERITY "(?: severity)?(?::| " SEPARATOR ")(.*)"},
    {.source = "(?is)^(?=.* " STRESS "[[(](?:severity: ?)?" STRESS SEVERITY STRESS "[])]" STRESS
               "\\z)(.*) " STRESS "[[(]"},
};

/* groups gets the first two. */
static bool matches(struct arena *arena, struct fixed_pattern *pattern, const char *text,
                    const char *groups[2])
{
    struct span spans[3];
    if (pattern_find(pattern_fixed(pattern), text, strlen(text), 0, spans, COUNT_OF(spans)) != PATTERN_FOUND)
        return false;
    for (size_t i = 0; groups && i < 2; i++)
        groups[i] = text_trim(
            arena, text_slice(arena, text + spans[i + 1].start, spans[i + 1].end - spans[i + 1].start));
    return true;
}

/* Joins wrapped lines. What follows a hard line break is detail. */
static const char *unwrap(struct arena *arena, const char *text)
{
    struct buffer joined = {.arena = arena};
    for (const char *end; (end = strchr(text, '\n')); text = end + 1 + strspn(end + 1, " \t")) {
        const size_t length = (size_t)(end - text);
        const bool backslash = length && end[-1] == '\\';
        buffer_add(&joined, text_trim(arena, text_slice(arena, text, length - backslash)));
        if (backslash || (length > 1 && end[-1] == ' ' && end[-2] == ' '))
            return buffer_text(&joined);
        buffer_add(&joined, " ");
    }
    buffer_add(&joined, text);
    return buffer_text(&joined);
}

/* Says whether the text is tagged with a severity; if not, all of it is the title. */
static bool read_item(struct arena *arena, const char *text, struct finding *finding)
{
    if (text_starts(text, "[ ] ") || text_starts(text, "[x] "))
        text += strlen("[ ] ");
    *finding = (struct finding){.title = text};
    const char *groups[2];
    for (size_t i = 0; i < COUNT_OF(item_forms); i++)
        if (matches(arena, &item_forms[i], text, groups)) {
            *finding =
                (struct finding){.severity = text_or(text_lower(arena, groups[0]), NULL), .title = groups[1]};
            return true;
        }
    return false;
}

enum place {
    BEFORE_HEADINGS,
    IN_LIST,
    IN_DOUBT,      /* after prose or a loose heading, where a list may be anything */
    IN_SUBSECTION, /* under a lesser heading that names no severity */
    ELSEWHERE,
};

/* The level of a line of prose that serves as a heading. */
enum {
    PROSE_LEVEL = 7
};

struct reader {
    struct arena *arena;
    struct listing listing;
    enum place place;
    int level; /* of the findings' heading; 0 before it */
    const char *group_severity;
};

static bool in_section(const struct reader *reader)
{
    return reader->place != BEFORE_HEADINGS && reader->place != ELSEWHERE;
}

static void enter_section(struct reader *reader, enum place place, int level)
{
    /* A list above the first such heading was something else. */
    if (!reader->level)
        reader->listing.findings.count = 0;
    reader->place = place;
    reader->level = level;
    reader->group_severity = NULL;
}

static bool open_section(struct reader *reader, const char *words, int level)
{
    const char *counts[2];
    if (!matches(reader->arena, &findings_heading, words, counts))
        return false;
    int64_t count;
    if (text_to_number(text_or(counts[0], counts[1]), &count))
        reader->listing.announced = MAX(reader->listing.announced, 0) + count;
    enter_section(reader, IN_LIST, level);
    return true;
}

/* "High" groups the items under the findings' heading; "High findings" needs no such heading. */
static bool open_group(struct reader *reader, const char *words, int level)
{
    const char *groups[2];
    if (!matches(reader->arena, &severity_heading, words, groups) ||
        (!in_section(reader) && !text_contains(words, "finding")))
        return false;
    enter_section(reader, IN_LIST, in_section(reader) ? reader->level : level);
    reader->group_severity = text_lower(reader->arena, groups[0]);
    return true;
}

static void read_heading(struct reader *reader, const char *words, int level)
{
    if (open_section(reader, words, level) || open_group(reader, words, level))
        return;
    if (matches(reader->arena, &loose_heading, words, NULL)) {
        enter_section(reader, IN_DOUBT, level);
        return;
    }
    reader->place = in_section(reader) && level > reader->level ? IN_SUBSECTION : ELSEWHERE;
    struct finding finding;
    if (reader->place == IN_SUBSECTION &&
        read_item(reader->arena, words + strspn(words, "0123456789. "), &finding))
        reader->listing.unreadable = true;
}

static void read_prose(struct reader *reader, const char *text)
{
    const char *const line_end = strrchr(text, '\n'), *const last_line = line_end ? line_end + 1 : text;
    if (open_section(reader, last_line, in_section(reader) ? reader->level : PROSE_LEVEL) ||
        open_group(reader, last_line, PROSE_LEVEL) || !in_section(reader))
        return;
    struct finding finding;
    if (*last_line == '|' || read_item(reader->arena, text, &finding))
        reader->listing.unreadable = true;
    if (reader->place == IN_LIST && reader->listing.findings.count)
        reader->place = IN_DOUBT;
}

static void read_entry(struct reader *reader, const char *text)
{
    struct finding finding;
    const bool tagged = read_item(reader->arena, unwrap(reader->arena, text), &finding);
    if (reader->place == IN_SUBSECTION) {
        reader->listing.unreadable |= tagged;
        return;
    }
    if (!tagged && (reader->place != IN_LIST || !reader->listing.announced))
        return;
    if (!tagged && matches(reader->arena, &nothing_found, finding.title, NULL))
        return;
    finding.severity = text_or(finding.severity, reader->group_severity);
    *ARRAY_ADD(reader->arena, &reader->listing.findings) = finding;
}

struct listing listing_read(struct arena *arena, struct outline *outline)
{
    struct reader reader = {.arena = arena, .listing.announced = -1};
    ARRAY_EACH (part, outline_parts(outline)) {
        if (part->quoted)
            continue;
        if (part->kind == PART_HEADING && !part->depth)
            read_heading(&reader, outline_heading(outline, part), part->level);
        else if (part->kind == PART_PARAGRAPH && !part->depth)
            read_prose(&reader, outline_typed(outline, part));
        else if (part->kind == PART_PARAGRAPH && part->depth == 1 && part->opens_item &&
                 reader.place != ELSEWHERE)
            read_entry(&reader, outline_typed(outline, part));
        else if (part->kind == PART_RULE && reader.place == IN_LIST && reader.listing.findings.count)
            reader.place = IN_DOUBT;
    }
    return reader.listing;
}
