#include "post/summary.h"

#include "post/outline.h"
#include "post/search.h"

static struct fixed_pattern inline_fields = {.source = (const char[]){
#include "post/inline_fields.pcre.inc"
                                             }};
static struct fixed_pattern reference = {.source = (const char[]){
#include "post/reference.pcre.inc"
                                         }};
static struct fixed_pattern standing = {.source = (const char[]){
#include "post/standing.pcre.inc"
                                        }};

/* Each is the number of its group in FIELD_NAMES. */
enum summary_field {
    SUMMARY_NO_FIELD = 0,
    SUMMARY_STATUS = 1,
    SUMMARY_DECISION = 2,
    SUMMARY_REPLACES = 3
};

#define FIELD_NAMES "(?i:(status)|(decision(?: outcome)?)|(supersedes|replaces))"
#define LABEL_LEVEL 7 /* a label alone on its line is a heading below all others */

struct reader {
    struct arena *arena;
    struct summary summary;
    struct buffer prose, decision;
    enum summary_field section; /* the field that the last heading opened */
    int level;                  /* of that heading */
    int status_rank;            /* 1 inline or quoted, 2 at the start of a line, 3 under a heading */
};

/* The field whose name the pattern finds in the text. rest gets what follows the match. */
static enum summary_field find_field(struct fixed_pattern *pattern, const char *text, const char **rest)
{
    struct search found = {.text = text};
    search_next(&found, pattern);
    *rest = found.from;
    return (enum summary_field)search_first_group(&found);
}

static enum summary_field label_of(const char *line, const char **value)
{
    static struct fixed_pattern label = {.source = "^[*_]{0,2}" FIELD_NAMES "[*_]{0,2}(?::[*_]{0,2}\\h*+"
                                                   "|(?<=[*_])$| (?=(?:discussion )?#\\d)(?(3)|(*F)))"};
    return find_field(&label, line, value);
}

/* The first status of the highest rank counts. */
static void take_status(struct reader *reader, const char *line, int rank)
{
    static struct fixed_pattern markup = {.source = "(?s)[*_`]|\\|.*+"};
    if (rank <= reader->status_rank)
        return;
    reader->status_rank = rank;
    const char *const status = text_trim(reader->arena, search_replace(reader->arena, &markup, line, ""));
    /* GitHub writes None for a dropdown that was left blank. */
    reader->summary.status = text_equal(status, "None") ? "" : status;
}

static void read_heading(struct reader *reader, const char *heading, int level)
{
    static struct fixed_pattern name = {.source = "^\\P{L}*+" FIELD_NAMES "\\P{L}*+$"};
    const char *value;
    const enum summary_field field = find_field(&name, heading, &value);
    if (!field && label_of(heading, &value) == SUMMARY_STATUS)
        take_status(reader, value, 3);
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
    if (!*line && labelled && labelled != SUMMARY_REPLACES) {
        reader->section = labelled;
        reader->level = LABEL_LEVEL;
    }
    if (!labelled && reader->level == LABEL_LEVEL && reader->decision.length && field == SUMMARY_DECISION &&
        text_after(line, "**"))
        field = reader->section = SUMMARY_NO_FIELD;
    if (!*line)
        return field;
    if (field == SUMMARY_STATUS)
        take_status(reader, line, reader->section == SUMMARY_STATUS ? 3 : 2);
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
    return !PATTERN_FITS(&filler, text) &&
           (part->kind == PART_PARAGRAPH || (part->kind == PART_HTML && *text != '<'));
}

/* A quotation may give the status, but it replaces nothing. */
static void read_prose(struct reader *reader, const char *text, bool quoted)
{
    for (struct search found = {.text = text}; search_next(&found, &inline_fields);)
        if (search_first_group(&found) == 1)
            take_status(reader, search_group(reader->arena, &found, 1), 1);
        else if (!quoted)
            texts_add(reader->arena, &reader->summary.replaces, search_group(reader->arena, &found, 2));
    enum summary_field field = reader->section;
    const struct texts lines = texts_split(reader->arena, quoted ? "" : text, "\n");
    ARRAY_EACH (line, &lines)
        field = read_line(reader, text_trim(reader->arena, *line), field);
}

struct summary summary_read(struct arena *arena, struct outline *outline)
{
    struct reader reader = {
        .arena = arena, .summary.status = "", .prose.arena = arena, .decision.arena = arena};
    ARRAY_EACH (part, outline_parts(outline)) {
        const char *const text = outline_visible(outline, part->start, part->end);
        if (part->kind == PART_HEADING && !part->quoted)
            read_heading(&reader, outline_heading(outline, part), part->level);
        else if (is_prose(part, text))
            read_prose(&reader, text, part->quoted);
    }
    reader.summary.prose =
        text_trim(arena, text_or(buffer_text(&reader.decision), buffer_text(&reader.prose)));
    struct search found = {.text = reader.summary.status};
    search_next(&found, &standing);
    reader.summary.standing = (enum standing)search_first_group(&found);
    return reader.summary;
}

struct texts summary_replaced(struct arena *arena, const struct summary *summary, const char *repository)
{
    struct texts numbers = {0};
    ARRAY_EACH (line, &summary->replaces)
        for (struct search found = {.text = *line}; search_next(&found, &reference);)
            if (text_equal_nocase(text_or(search_group(arena, &found, 1), repository), repository))
                texts_add(arena, &numbers, search_group(arena, &found, 2));
    return numbers;
}
