#include "protocol/summary.h"

#include <string.h>

#include "base/pattern.h"
#include "protocol/outline.h"

enum summary_field {
    SUMMARY_NO_FIELD,
    SUMMARY_STATUS,
    SUMMARY_DECISION,
    SUMMARY_REPLACES,
    SUMMARY_FIELDS
};

/* A group for each field, in the order above. */
#define FIELD_NAMES "(?i:(status)|(decision(?: outcome)?)|(supersedes|replaces))"

struct reader {
    struct arena *arena;
    struct summary summary;
    struct buffer prose, decision;
    enum summary_field section; /* the field that the last heading opened */
    int level;                  /* of that heading */
    bool has_status_heading;
};

/* The field that the pattern finds in the text; rest gets what follows. */
static enum summary_field field_in(struct fixed_pattern *pattern, const char *text, const char **rest)
{
    struct span spans[SUMMARY_FIELDS];
    if (!pattern_fixed_finds(pattern, text, spans, COUNT_OF(spans)))
        return SUMMARY_NO_FIELD;
    *rest = text + spans[0].end;
    enum summary_field field = SUMMARY_STATUS;
    while (spans[field].start == spans[field].end)
        field++;
    return field;
}

static enum summary_field label_of(const char *line, const char **value)
{
    static struct fixed_pattern label = {.source = "^[*_]{0,2}" FIELD_NAMES
                                                   "[*_]{0,2}(?::[*_]{0,2}[ \\t]*+| (?=#\\d)(?(3)|(*FAIL)))"};
    return field_in(&label, line, value);
}

/* The first status counts, but one under a heading outranks a line of prose that starts with "Status:". */
static void take_status(struct reader *reader, const char *line, bool has_heading)
{
    if (reader->has_status_heading || (*reader->summary.status && !has_heading))
        return;
    reader->has_status_heading = has_heading;
    struct buffer plain = {.arena = reader->arena};
    for (; *line; line++)
        if (!strchr("*_`", *line))
            buffer_add_bytes(&plain, line, 1);
    /* GitHub writes None for a dropdown that was left blank. */
    reader->summary.status =
        text_equal(buffer_text(&plain), "None") ? "" : text_trim(reader->arena, buffer_text(&plain));
}

static void read_heading(struct reader *reader, const char *heading, int level)
{
    static struct fixed_pattern name = {.source = "^\\P{L}*+" FIELD_NAMES "\\P{L}*+$"};
    const char *value;
    const enum summary_field field = field_in(&name, heading, &value);
    if (!field && label_of(heading, &value) == SUMMARY_STATUS)
        take_status(reader, value, true);
    const bool is_within_decision = reader->section == SUMMARY_DECISION && level > reader->level;
    if (is_within_decision && !field)
        return;
    /* The outer heading was the title of the whole record. */
    if (is_within_decision)
        reader->decision = (struct buffer){.arena = reader->arena};
    reader->section = field;
    reader->level = level;
}

/* Gives the field that the paragraph's next line belongs to, unless that has a label of its own. */
static enum summary_field read_line(struct reader *reader, const char *line, enum summary_field field)
{
    const enum summary_field labelled = label_of(line, &line);
    field = labelled ? labelled : field;
    if (!*line)
        return field;
    if (field == SUMMARY_STATUS)
        take_status(reader, line, reader->section == SUMMARY_STATUS);
    else if (field == SUMMARY_REPLACES)
        texts_add(reader->arena, &reader->summary.replaces, line);
    else
        buffer_format(field == SUMMARY_DECISION ? &reader->decision : &reader->prose, "%s\n", line);
    if (field == SUMMARY_STATUS && reader->section == SUMMARY_STATUS)
        reader->section = SUMMARY_NO_FIELD;
    return field == SUMMARY_DECISION ? field : reader->section;
}

static bool is_prose(const struct part *part, const char *text)
{
    static struct fixed_pattern filler = {.source = "^(?:_No response_$|\\[ \\] |$)"};
    return !pattern_fixed_finds(&filler, text, NULL, 0) &&
           (part->kind == PART_PARAGRAPH || (part->kind == PART_HTML && *text != '<'));
}

static void read_prose(struct reader *reader, const char *text)
{
    enum summary_field field = reader->section;
    const struct texts lines = texts_split(reader->arena, text, "\n");
    ARRAY_EACH (line, &lines)
        field = read_line(reader, text_trim(reader->arena, *line), field);
}

struct summary summary_read(struct arena *arena, struct outline *outline)
{
    struct reader reader = {
        .arena = arena, .summary.status = "", .prose.arena = arena, .decision.arena = arena};
    const struct parts *const parts = outline_parts(outline);
    ARRAY_EACH (part, parts) {
        if (part->quoted)
            continue;
        const char *const text = outline_visible(outline, part->start, part->end);
        if (part->kind == PART_HEADING)
            read_heading(&reader, outline_heading(outline, part), part->level);
        else if (is_prose(part, text))
            read_prose(&reader, text);
    }
    reader.summary.prose =
        text_trim(arena, text_or(buffer_text(&reader.decision), buffer_text(&reader.prose)));
    return reader.summary;
}

/* A status is known by its first word, after a ticked box, signs, and words that are struck out. */
#define STATUS_STARTS(words) "(?i)^(?:\\[x\\]|~~[^~]*+~~|\\P{L})*+(?:" words ")(?!\\p{L})"

enum standing summary_standing(const struct summary *summary)
{
    static struct fixed_pattern patterns[] = {
        [STANDING_PROPOSED] = {.source = STATUS_STARTS(
                                   "propos(?:ed|al)|draft|pending|(?:in|under) (?:review|discussion)")},
        [STANDING_REJECTED] = {.source = STATUS_STARTS(
                                   "rejected|declined|withdrawn|abandoned|cancell?ed|not accepted")},
        [STANDING_RETIRED] = {.source = STATUS_STARTS(
                                  "super[sc]eded|replaced|deprecated|obsolete|outdated|retired")},
    };
    for (enum standing standing = STANDING_PROPOSED; standing <= STANDING_RETIRED; standing++)
        if (pattern_fixed_finds(&patterns[standing], summary->status, NULL, 0))
            return standing;
    return STANDING_IN_FORCE;
}

/* Only the references that a line starts with count, so that "nothing, but see #3" replaces nothing. */
static void add_references(struct arena *arena, const char *line, const char *repository,
                           struct texts *numbers)
{
    static struct fixed_pattern reference = {
        .source = "(?xi) \\G (?: [\\s,;&*_<>)] | and\\b | \\([^()]*+\\) )*+ (?: \\[[^][]*+\\]\\( | \\[ )?"
                  "(?| ([\\w.-]++/[\\w.-]++)? \\# (\\d++)"
                  "  | https?://[^/\\s]++/ ([\\w.-]++/[\\w.-]++) /discussions/ (\\d++)"
                  "  | ^ () (\\d++) $ ) (?![\\p{L}\\d'’])"};
    const size_t length = strlen(line);
    struct span spans[3];
    for (size_t from = 0;
         pattern_find(pattern_fixed(&reference), line, length, from, spans, COUNT_OF(spans)) == PATTERN_FOUND;
         from = spans[0].end) {
        const char *const named = text_slice(arena, line + spans[1].start, spans[1].end - spans[1].start);
        if (!*named || text_same(named, repository))
            texts_add(arena, numbers,
                      text_slice(arena, line + spans[2].start, spans[2].end - spans[2].start));
    }
}

struct texts summary_replaced(struct arena *arena, const struct summary *summary, const char *repository)
{
    struct texts numbers = {0};
    ARRAY_EACH (line, &summary->replaces)
        add_references(arena, *line, repository, &numbers);
    return numbers;
}
