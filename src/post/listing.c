#include "post/listing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "post/meta.h"
#include "post/outline.h"
#include "post/search.h"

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

enum {
    TITLE_LEVELS = 2, /* headings of these levels name the report or its sections, rather than one finding */
    PROSE_LEVEL = 7,  /* of a line of prose that serves as a heading */
};

enum place {
    BEFORE_HEADINGS,
    IN_LIST,
    IN_DOUBT,      /* after prose or a loose heading, where a list may be anything */
    IN_SUBSECTION, /* under a lesser heading that names no severity */
    UNCLEAR,       /* under a heading that may or may not be the findings' */
    ASIDE,         /* under one that is known not to be */
    ELSEWHERE,
};

struct reader {
    struct arena *arena;
    struct listing listing;
    enum place place;
    int level; /* of the heading that led to the place */
    const char *group_severity;
    ARRAY(struct item) above; /* the items with a severity that stand above every heading */
    const char *at;           /* the start of the part that is being read */
    const char *passed_over;  /* the first part that may hold a finding, and gave none */
    bool says_none;
    bool after_title; /* the last prose opened like "**1. Title**" */
    long last_number; /* of the last numbered item, if that was a finding */
    struct outline *outline;
    const struct part *details_end; /* the items before this are details of one that has been read */
};

static bool in_section(const struct reader *reader)
{
    return reader->place == IN_LIST || reader->place == IN_DOUBT || reader->place == IN_SUBSECTION;
}

/* Notes that this part may hold a finding and gave none. That is an error if the report yields no other. */
static void pass_over(struct reader *reader)
{
    if (!reader->passed_over && reader->place != ASIDE)
        reader->passed_over = reader->at;
}

static void enter(struct reader *reader, enum place place, int level)
{
    reader->place = place;
    reader->level = level;
    reader->group_severity = NULL;
}

/* "High: 0" is a tally, and "Warning: the cache was cold" a remark. */
static bool is_serious(const struct item *finding)
{
    return severity_rank(finding->severity) != SEVERITY_UNRANKED && !text_equal(finding->title, "0") &&
           !wording_says_none(finding->title);
}

/* Says whether the heading is one that findings are read under. */
static bool open_section(struct reader *reader, const struct heading *heading, int level)
{
    if (heading->kind == HEADING_FINDINGS) {
        if (heading->count >= 0)
            reader->listing.announced = MAX(reader->listing.announced, 0) + heading->count;
        enter(reader, IN_LIST, level);
        return true;
    }
    /* "High" groups the items under the findings' heading; "High findings" needs no such heading. */
    if (heading->kind != HEADING_SEVERITY || (!in_section(reader) && !heading->names_findings))
        return false;
    enter(reader, IN_LIST, in_section(reader) ? reader->level : level);
    reader->group_severity = heading->severity;
    return true;
}

static void read_heading(struct reader *reader, const char *words, int level)
{
    const struct heading heading = wording_heading(reader->arena, words);
    if (open_section(reader, &heading, level))
        return;
    reader->says_none |= heading.kind == HEADING_NONE;
    const bool lesser = level > reader->level;
    if (heading.kind == HEADING_LOOSE)
        enter(reader, IN_DOUBT, level);
    else if (lesser && in_section(reader) && heading.kind != HEADING_UNCLEAR)
        reader->place = IN_SUBSECTION;
    else if (heading.kind == HEADING_ASIDE)
        enter(reader, ASIDE, level);
    else if (lesser && reader->place == ASIDE && !heading.names_findings)
        return;
    else if (heading.kind == HEADING_UNCLEAR || heading.kind == HEADING_SEVERITY)
        enter(reader, UNCLEAR, level);
    else if (!lesser || reader->place != UNCLEAR)
        enter(reader, ELSEWHERE, level);

    const struct item item = wording_item(reader->arena, words + strspn(words, "0123456789. "));
    reader->listing.unreadable |= item.tagged && reader->place == IN_SUBSECTION;
    if (is_serious(&item) || heading.kind == HEADING_SINGLE)
        pass_over(reader);
}

/* Says whether the line serves as a heading. One that leads into what follows need not be set off. */
static bool read_line_as_heading(struct reader *reader, const char *line, bool leads)
{
    const struct heading heading = wording_heading(reader->arena, line);
    const bool set_off = wording_is_set_off(line);
    const int level = in_section(reader) ? reader->level : PROSE_LEVEL;
    reader->says_none |= heading.kind == HEADING_NONE && !reader->group_severity;
    if ((set_off || leads) && open_section(reader, &heading, level))
        return true;
    reader->says_none |= !heading.count;
    if (heading.count > 0 || heading.kind == HEADING_SINGLE)
        pass_over(reader);
    if (heading.kind != HEADING_UNCLEAR && (!heading.names_findings || heading.kind == HEADING_OTHER))
        return false;
    if (heading.kind == HEADING_ASIDE && set_off)
        enter(reader, ASIDE, level);
    else if (in_section(reader) || !(set_off || heading.kind == HEADING_FINDINGS))
        return false;
    else if (heading.kind == HEADING_LOOSE || reader->place == BEFORE_HEADINGS)
        enter(reader, heading.kind == HEADING_UNCLEAR ? UNCLEAR : IN_DOUBT, level);
    else
        enter(reader, UNCLEAR, level);
    return true;
}

static void note_none(struct reader *reader, const char *text)
{
    reader->says_none |= in_section(reader) && reader->place != IN_SUBSECTION && !reader->group_severity &&
                         wording_says_none(text);
}

/* "Severity: High" under a subheading or a line of prose: that may be a finding, and is not read as one. */
static void note_stray_rating(struct reader *reader, const char *text)
{
    const struct rating rating = wording_rating(reader->arena, text);
    if (severity_rank(rating.severity) == SEVERITY_UNRANKED)
        return;
    if (in_section(reader) || reader->place == UNCLEAR ||
        (reader->place == ELSEWHERE && reader->level > TITLE_LEVELS && rating.is_explicit))
        pass_over(reader);
    reader->listing.unreadable |= reader->place == IN_SUBSECTION;
}

static void read_line(struct reader *reader, const char *line)
{
    static struct fixed_pattern bullet = {.source = "^(?:[-+*•]|\\d{1,9}[.)]) ++"};
    struct search marker = {.text = line};
    const bool listed = search_next(&marker, &bullet);
    const struct item item = wording_item(reader->arena, marker.from);
    note_none(reader, line);
    note_stray_rating(reader, line);
    if (in_section(reader))
        reader->listing.unreadable |= *line == '|' || item.tagged;
    if ((is_serious(&item) && (listed || reader->place == UNCLEAR)) ||
        ((listed || *line == '|') && (reader->place == UNCLEAR || reader->place == IN_LIST)))
        pass_over(reader);
    if (reader->place == IN_LIST && reader->listing.items.count)
        reader->place = IN_DOUBT;
}

static void read_prose(struct reader *reader, const char *text)
{
    static struct fixed_pattern title = {.source = "^" ORNAMENT "[*_]{1,3}+\\d++[.)]"};
    reader->after_title = PATTERN_FITS(&title, text);
    const struct texts lines = texts_split(reader->arena, text, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *const line = text_trim(reader->arena, lines.items[i]);
        const char *const plain = wording_plain(reader->arena, line);
        if (*plain && !read_line_as_heading(reader, line, i + 1 == lines.count))
            read_line(reader, plain);
    }
}

/* An item's number, or 0 for a bullet. */
static long number_of(const struct reader *reader, const struct part *item)
{
    const char *const text = outline_text(reader->outline), *marker = item->start;
    while (marker > text && isspace((unsigned char)marker[-1]))
        marker--;
    for (marker -= marker > text; marker > text && isdigit((unsigned char)marker[-1]);)
        marker--;
    return isdigit((unsigned char)*marker) ? strtol(marker, NULL, 10) : 0;
}

/* Details that are indented too little, or not at all, are items beside their own to Markdown. */
static bool is_unnested_detail(const struct reader *reader, const struct part *item, const struct part *next)
{
    static struct fixed_pattern field = {.source = "^" ORNAMENT EMPHASIS "\\pL[\\w ]{0,24}+" EMPHASIS ":"};
    if (next->kind != PART_PARAGRAPH || number_of(reader, next))
        return false;
    const char *const text = outline_typed(reader->outline, next);
    const struct item finding = wording_item(reader->arena, text);
    if (finding.tagged && *finding.title)
        return false;
    const struct rating rating = wording_rating(reader->arena, text);
    return rating.alone || (number_of(reader, item) && !rating.rest && PATTERN_FITS(&field, text));
}

/* Prose after a finding is about it too, up to a line that serves as a heading. */
static bool ends_details(const struct reader *reader, const struct part *item, const struct part *next)
{
    if (next->depth)
        return next->depth == 1 && next->opens_item && !is_unnested_detail(reader, item, next);
    const char *const line = text_slice(reader->arena, next->start, strcspn(next->start, "\n"));
    return (next->kind != PART_PARAGRAPH && next->kind != PART_CODE) ||
           !(reader->place == IN_LIST || reader->listing.items.count) ||
           wording_heading(reader->arena, line).kind != HEADING_OTHER;
}

static bool is_more_certain(const struct rating *rating, const struct rating *other)
{
    return rating->severity && (!other->severity || (rating->is_explicit && !other->is_explicit));
}

/* The rating among a top-level item's details. */
static struct rating read_details(struct reader *reader, const struct part *item)
{
    const struct parts *const parts = outline_parts(reader->outline);
    struct rating best = {0};
    for (const struct part *next = item + 1;
         next < parts->items + parts->count && !ends_details(reader, item, next); next++) {
        if (next->kind != PART_PARAGRAPH || next->quoted)
            continue;
        const struct rating rating = wording_rating(reader->arena, outline_typed(reader->outline, next));
        /* A detail's prose may speak of any risk, and a line after bullets of the whole report's. */
        if (is_more_certain(&rating, &best) &&
            (rating.is_explicit || (!rating.rest && (next->depth || number_of(reader, item)))))
            best = rating;
        if (next->depth == 1 && next->opens_item)
            reader->details_end = next + 1;
    }
    return best;
}

/* Gives an item without a severity that of its rating, and says whether it is now tagged or rated. */
static bool apply_rating(struct reader *reader, const struct part *item, const char *typed,
                         struct item *finding)
{
    const struct rating own = wording_rating(reader->arena, typed), detail = read_details(reader, item);
    const struct rating *const best = is_more_certain(&detail, &own) ? &detail : &own;
    /* Outside the list of findings, a priority or a risk may be that of anything. */
    if (finding->severity || !best->severity || (reader->place != IN_LIST && !best->is_explicit))
        return finding->tagged;
    if (own.rest)
        finding->title = wording_item(reader->arena, unwrap(reader->arena, own.rest)).title;
    finding->severity = best->severity;
    if (reader->place == IN_LIST && !reader->listing.untitled_line &&
        (own.alone || (reader->after_title && reader->details_end > item)))
        reader->listing.untitled_line = text_line_number(outline_text(reader->outline), item->start);
    if (!own.severity || own.rest || reader->place == IN_LIST)
        return true;
    note_stray_rating(reader, typed);
    return false;
}

static void read_entry(struct reader *reader, const struct part *item, const char *typed)
{
    const bool top_level = item->depth == 1;
    const char *const text = unwrap(reader->arena, typed);
    const long number = top_level ? number_of(reader, item) : 0;
    /* The next number takes the list up again after prose. */
    if (reader->place == IN_DOUBT && reader->last_number && number - 1 == reader->last_number)
        reader->place = IN_LIST;
    if (number)
        reader->last_number = reader->place == IN_LIST ? number : 0;
    struct item finding = wording_item(reader->arena, text);
    const bool tagged = top_level ? apply_rating(reader, item, typed, &finding) : finding.tagged;
    if (!tagged && wording_says_none(text)) {
        note_none(reader, text);
    } else if (top_level && tagged && reader->place == BEFORE_HEADINGS) {
        *ARRAY_ADD(reader->arena, &reader->above) = finding;
    } else if (top_level && (reader->place == IN_LIST ? tagged || reader->listing.announced
                                                      : tagged && reader->place == IN_DOUBT)) {
        finding.severity = text_or(finding.severity, reader->group_severity);
        *ARRAY_ADD(reader->arena, &reader->listing.items) = finding;
    } else if (tagged ? is_serious(&finding) : reader->place == IN_DOUBT || reader->place == UNCLEAR) {
        pass_over(reader);
    }
    reader->listing.unreadable |= top_level && tagged && reader->place == IN_SUBSECTION;
}

/* Markdown takes a line that follows an item at once for more of the item, even if it is "**Findings**". */
static const char *swallowed_heading(struct arena *arena, const char *text)
{
    const char *const line_end = strrchr(text, '\n');
    if (!line_end || line_end[1] == ' ' || line_end[1] == '\t')
        return NULL;
    const struct heading heading = wording_heading(arena, line_end + 1);
    return heading.names_findings && (heading.kind == HEADING_FINDINGS || wording_is_set_off(line_end + 1))
               ? line_end + 1
               : NULL;
}

static void read_list_item(struct reader *reader, const struct part *part)
{
    const char *const text = outline_typed(reader->outline, part);
    const char *const next = swallowed_heading(reader->arena, text);
    const char *const item = next ? text_slice(reader->arena, text, (size_t)(next - 1 - text)) : text;
    const struct heading heading = wording_heading(reader->arena, unwrap(reader->arena, item));
    /* What belongs under a heading that is itself an item can't be told from the items beside it. */
    if (reader->place != IN_LIST && heading.kind == HEADING_FINDINGS && heading.count)
        enter(reader, reader->place == BEFORE_HEADINGS || in_section(reader) ? IN_DOUBT : UNCLEAR,
              in_section(reader) ? reader->level : PROSE_LEVEL);
    else if (part >= reader->details_end)
        read_entry(reader, part, item);
    if (next)
        read_line_as_heading(reader, next, true);
}

/* The words of an underlined heading may follow other lines, which Markdown takes to be part of it. */
static const char *heading_words(struct arena *arena, struct outline *outline, const struct part *part)
{
    const struct texts lines = texts_split(arena, outline_typed(outline, part), "\n");
    return *part->start != '#' && lines.count > 2 ? lines.items[lines.count - 2]
                                                  : outline_heading(outline, part);
}

static void read_part(struct reader *reader, const struct part *part)
{
    struct outline *const outline = reader->outline;
    reader->at = part->start;
    if (part->kind == PART_HEADING && !part->depth)
        read_heading(reader, heading_words(reader->arena, outline, part), part->level);
    else if (part->kind == PART_PARAGRAPH && !part->depth)
        read_prose(reader, outline_typed(outline, part));
    else if (part->kind == PART_HTML && !part->depth)
        read_prose(reader, outline_visible(outline, part->start, part->end));
    else if (part->kind == PART_PARAGRAPH && part->opens_item)
        read_list_item(reader, part);
    else if (part->kind == PART_RULE && reader->place == IN_LIST && reader->listing.items.count)
        reader->place = IN_DOUBT;
}

struct listing listing_read(struct arena *arena, struct outline *outline)
{
    const struct parts *const parts = outline_parts(outline);
    struct reader reader = {
        .arena = arena, .outline = outline, .listing.announced = -1, .details_end = parts->items};
    ARRAY_EACH (part, parts)
        if (!part->quoted)
            read_part(&reader, part);
    if (reader.listing.items.count || reader.says_none || !reader.listing.announced)
        return reader.listing;
    for (size_t i = 0; !reader.listing.unreadable && i < reader.above.count; i++)
        *ARRAY_ADD(arena, &reader.listing.items) = reader.above.items[i];
    if (!reader.listing.items.count && reader.passed_over)
        reader.listing.doubtful_line = text_line_number(outline_text(outline), reader.passed_over);
    return reader.listing;
}
