#include "post/form.h"

#include <ctype.h>
#include <string.h>

#include "post/outline.h"
#include "post/search.h"

enum {
    FIELD_LEVEL = 3,
    /* A choice can hold commas itself, so neighbouring pieces are offered together, at least this many. */
    USUAL_PIECES = 4,
    SHORTEST_FENCE = 3,
    LONGEST_FENCE = 16 /* longer ones count as this long */
};

static const char blank_dropdown[] = "None";

/* What the form wrote under a question. */
struct entry {
    const char *text;
    struct texts ticked;
    bool is_typed; /* not checkboxes, a fence or a blank, so it may be a dropdown's choices */
};

struct answer {
    const char *field, *bare_field;
    const char *text; /* all of it, which is more than the entry if a note follows that */
    struct entry entry;
};

struct form {
    struct arena *arena;
    ARRAY(struct answer) answers;
};

static bool is_blank_dropdown(const struct entry *entry)
{
    return entry->is_typed && text_equal(entry->text, blank_dropdown);
}

static bool names_field(const struct part *part)
{
    return part->kind == PART_HEADING && part->level == FIELD_LEVEL && !part->depth && !part->quoted;
}

#define ORNAMENT                                                                                             \
    "(?::[a-z0-9_+-]{1,40}+:|\\d\\x{fe0f}?\\x{20e3}|"                                                        \
    "[\\p{So}\\p{Z}\\x{200d}\\x{203c}\\x{2049}\\x{2139}\\x{2190}-\\x{2bff}\\x{fe0f}\\x{1f000}-\\x{1faff}*_:" \
    "?])"

/* A heading without the emoji, emphasis, colon or question mark around its words. */
static const char *without_ornaments(struct arena *arena, const char *heading)
{
    static struct fixed_pattern around = {.source = "^" ORNAMENT "++|" ORNAMENT "++(*SKIP)\\z"};
    return search_replace(arena, &around, heading, "");
}

/* The content of a text that is one fence, or NULL. People also paste a fence inside the field's own. */
static const char *fenced_text(struct arena *arena, const char *text, bool may_nest)
{
    static struct fixed_pattern fenced = {.source = "(?s)\\A(`{3,}+|~{3,}+)[^\\n`]*+(.*)\\n\\1\\z"};
    struct search found = {.text = text};
    if (!search_next(&found, &fenced))
        return NULL;
    const char *const lines = search_group(arena, &found, 2);
    if (!strstr(lines, text_format(arena, "\n%s", search_group(arena, &found, 1))))
        return text_trim(arena, lines);
    return may_nest ? fenced_text(arena, text_trim(arena, lines), false) : NULL;
}

static struct entry read_text(struct arena *arena, const char *typed)
{
    const char *const fenced = fenced_text(arena, typed, true), *const text = fenced ? fenced : typed;
    if (text_equal(text, "_No response_"))
        return (struct entry){.text = ""};
    return (struct entry){.text = text, .is_typed = !fenced};
}

/* Where a line such as "Edit: solved." starts in the part, or NULL. */
static const char *find_note(const struct part *part)
{
    static struct fixed_pattern note = {.source = "(?im)^[#*_( ]{0,8}+(?:edit(?:ed)?|update|p\\.?s)"
                                                  "(?![a-z])[^\\n:]{0,16}+:"};
    struct search found = {.text = part->start, .limit = part->end};
    return part->kind != PART_CODE && search_next(&found, &note) ? found.start[0] : NULL;
}

/* The boxes that open an answer, or else its first block. */
struct lead {
    struct entry entry;
    bool has_boxes;
    bool has_more, has_note; /* more text follows; that text is a note such as "Edit: solved." */
};

static struct lead read_lead(struct arena *arena, struct outline *outline, const struct parts *parts)
{
    struct lead lead = {0};
    ARRAY_EACH (part, parts) {
        const char *text = outline_visible(outline, part->start, part->end);
        if (!*text)
            continue;
        const char *const note = find_note(part);
        const bool box =
            part->opens_item && !part->quoted && (text_starts(text, "[x] ") || text_starts(text, "[ ] "));
        if (lead.entry.text && !(lead.has_boxes && box)) {
            lead.has_more = true;
            lead.has_note = note == part->start;
            break;
        }
        lead.has_note = lead.has_more = note && note > part->start;
        if (lead.has_note)
            text = outline_visible(outline, part->start, note);
        lead.has_boxes = box;
        if (box && text_starts(text, "[x] "))
            texts_add(arena, &lead.entry.ticked, text_trim(arena, text + strlen("[x] ")));
        if (box)
            lead.entry.text = "";
        else if (part->depth || part->quoted)
            return (struct lead){0};
        else
            lead.entry = read_text(arena, text);
        if (lead.has_note)
            break;
    }
    if (lead.has_boxes)
        lead.entry.text = texts_join(arena, &lead.entry.ticked, ", ");
    return lead;
}

/* parts are those under the heading. Whoever adds to a post writes under its last answer. */
static struct answer read_answer(struct arena *arena, struct outline *outline, const struct part *heading,
                                 const struct parts *parts, bool is_last)
{
    const char *const field = outline_heading(outline, heading);
    const struct entry whole = read_text(
        arena,
        parts->count ? outline_visible(outline, heading->end, parts->items[parts->count - 1].end) : "");
    struct answer answer = {field, without_ornaments(arena, field), whole.text, whole};
    const struct lead lead = whole.is_typed ? read_lead(arena, outline, parts) : (struct lead){0};
    if (!lead.entry.text || (lead.entry.is_typed && strchr(lead.entry.text, '\n')))
        return answer;
    if (lead.has_more ? lead.has_note || is_last : lead.has_boxes)
        answer.entry = lead.entry;
    /* Under a typed line, a note may be more of the same answer. */
    if (lead.has_more ? lead.has_note && (!lead.entry.is_typed || is_blank_dropdown(&lead.entry))
                      : lead.has_boxes)
        answer.text = lead.entry.text;
    return answer;
}

static void read_section(struct form *form, struct outline *outline, bool is_last)
{
    const struct parts *const all = outline_parts(outline);
    ARRAY_EACH (part, all) {
        if (!names_field(part))
            continue;
        const size_t later = all->count - (size_t)(part - all->items) - 1;
        struct parts under = {.items = part + 1};
        while (under.count < later && !names_field(&under.items[under.count]))
            under.count++;
        *ARRAY_ADD(form->arena, &form->answers) =
            read_answer(form->arena, outline, part, &under, is_last && under.count == later);
    }
}

/* Each is the number of its group in the pattern that finds the marks. */
enum mark_kind {
    MARK_QUESTION = 1,
    MARK_BACKTICKS = 2,
    MARK_TILDES = 3,
    MARK_COMMENT = 4,
    MARK_PRE = 5,
};

/* A question, or what opens or closes something that could hide one. */
struct mark {
    enum mark_kind kind;
    const char *start;
    size_t length;      /* of a fence; SHORTEST_FENCE for any other mark */
    bool opens, closes; /* what it can do; a fence without a language can do both */
    bool is_closed;     /* if it opens, a later mark closes it */
};

NAMED_ARRAY(marks, struct mark);

static struct marks find_marks(struct arena *arena, const char *text)
{
    static struct fixed_pattern any = {.source = "(?m)(?<=\\n\\n)(###) [^\\n]++(?=\\n\\n)"
                                                 "|^ {0,3}(?:(`{3,}+)(?![^\\n`]*+`)|(~{3,}+))"
                                                 "|(<!(?=--)|-->)"
                                                 "|(?i:(</?(?:pre|script|style|textarea))(?![^\\s>]))"};
    struct marks marks = {0};
    for (struct search found = {.text = text}; search_next(&found, &any);) {
        const enum mark_kind kind = (enum mark_kind)search_first_group(&found);
        const char *const start = found.start[kind], *const end = found.end[kind];
        struct mark *const mark = ARRAY_ADD(arena, &marks);
        *mark = (struct mark){.kind = kind, .start = start, .length = SHORTEST_FENCE};
        if (kind == MARK_BACKTICKS || kind == MARK_TILDES) {
            mark->length = (size_t)MIN(end - start, LONGEST_FENCE);
            mark->opens = true;
            mark->closes = strchr("\n", end[strspn(end, " \t")]) != NULL;
        } else if (kind != MARK_QUESTION) {
            mark->closes = start[0] == '-' || start[1] == '/';
            mark->opens = !mark->closes;
        }
    }
    return marks;
}

/*
 * An open fence would end at a fence of some later answer. So the marks are paired from the post's end, and a
 * mark is closed only if a closing one is left over for it.
 */
static void pair_marks(const struct marks *marks)
{
    bool left_over[SEARCH_GROUPS][LONGEST_FENCE + 1] = {0};
    for (size_t i = marks->count; i--;) {
        struct mark *const mark = &marks->items[i];
        bool *const by_length = left_over[mark->kind];
        mark->is_closed = mark->opens && by_length[mark->length];
        for (size_t length = SHORTEST_FENCE; length <= mark->length; length++)
            by_length[length] = mark->closes && !(mark->opens && by_length[length]);
    }
}

/* Within a line, "<!--" and "<pre>" open no block. */
static bool starts_line(const char *text, const char *at)
{
    while (at > text && at[-1] == ' ')
        at--;
    return at == text || at[-1] == '\n';
}

/*
 * GitHub joins a form's answers as they were typed, so a fence or a comment that one leaves open would hide
 * all later questions from cmark. This cuts the post into sections that can be parsed one by one, at each
 * "### " heading between blank lines that is not in a fence, comment or <pre> that is closed further on.
 */
static struct texts split_at_questions(struct arena *arena, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct marks marks = find_marks(scratch, text);
    pair_marks(&marks);
    struct texts sections = {0};
    const struct mark *open = NULL;
    const char *start = text;
    ARRAY_EACH (mark, &marks) {
        if (mark->kind == MARK_QUESTION && !(open && open->is_closed)) {
            texts_add(arena, &sections, text_slice(arena, start, (size_t)(mark->start - start)));
            start = mark->start;
            open = NULL;
        } else if (!open && mark->opens && starts_line(text, mark->start)) {
            open = mark;
        } else if (open && mark->closes && mark->kind == open->kind && mark->length >= open->length) {
            open = NULL;
        }
    }
    texts_add(arena, &sections, start);
    return sections;
}

struct form *form_read(struct arena *arena, struct outline *outline)
{
    struct form *const form = ARENA_MAKE(arena, struct form, .arena = arena);
    const struct texts sections = split_at_questions(arena, outline_text(outline));
    for (size_t i = 0; i < sections.count; i++)
        read_section(form, sections.count > 1 ? markdown_outline(arena, sections.items[i]) : outline,
                     i + 1 == sections.count);
    return form;
}

static const struct answer *find_answer(const struct form *form, const char *field)
{
    static const struct answer none = {.text = "", .entry.text = ""};
    ARRAY_EACH (answer, &form->answers)
        if (text_equal_nocase(answer->field, field))
            return answer;
    const char *const bare = without_ornaments(form->arena, field);
    ARRAY_EACH (answer, &form->answers)
        if (*bare && text_equal_nocase(answer->bare_field, bare))
            return answer;
    return &none;
}

const char *form_answer(const struct form *form, const char *field)
{
    return find_answer(form, field)->text;
}

/*
 * GitHub joins a dropdown's choices with ", ". A comma joins none in brackets, after a bare Yes or No, or
 * before a word that carries a capitalised sentence on.
 */
static struct texts split_choices(struct arena *arena, const char *line)
{
    static struct fixed_pattern comma = {
        .source = "(?:\\([^()]*+\\)|(?:^|(?<=, ))(?i:yes|no|maybe), )(*SKIP)(*F)|"
                  ", (?=((?:and|or|but|with|without|if|unless|when|because|so|not|only|which|please|"
                  "e\\.g\\.|i\\.e\\.|etc\\.?)(?![^ ,]))?)"};
    struct texts pieces = {0};
    const char *piece = line;
    for (struct search found = {.text = line}; search_next(&found, &comma);)
        if (!search_first_group(&found) || islower((unsigned char)*piece)) {
            texts_add(arena, &pieces, text_slice(arena, piece, (size_t)(found.start[0] - piece)));
            piece = found.end[0];
        }
    texts_add(arena, &pieces, piece);
    return pieces;
}

static void add_dropdown_choices(struct arena *arena, struct texts *choices, const char *line,
                                 const struct texts *sought)
{
    const struct texts pieces = split_choices(arena, line);
    size_t most = USUAL_PIECES;
    ARRAY_EACH (word, sought) {
        const size_t count = texts_split(arena, *word, ",").count;
        most = MAX(most, count);
    }
    for (size_t count = 1; count <= most && count < pieces.count; count++)
        for (size_t first = 0; first + count <= pieces.count; first++) {
            const char *const choice =
                texts_join(arena, &(struct texts){.items = pieces.items + first, .count = count}, ", ");
            if (*choice)
                texts_add(arena, choices, choice);
        }
}

struct texts form_choices(const struct form *form, const char *field, const struct texts *sought)
{
    struct arena *const arena = form->arena;
    const struct answer *const answer = find_answer(form, field);
    const struct entry *const entry = &answer->entry;
    const bool is_none = is_blank_dropdown(entry);
    struct texts choices = {0};
    if (answer->text != entry->text)
        texts_add(arena, &choices, answer->text);
    if (!is_none || text_contains(texts_join(arena, sought, " "), blank_dropdown))
        texts_include(arena, &choices, entry->text);
    if (choices.count && (is_none || !*entry->text))
        texts_add(arena, &choices, "");
    if (entry->ticked.count > 1)
        ARRAY_EACH (label, &entry->ticked)
            texts_add(arena, &choices, *label);
    else if (entry->is_typed && !strchr(entry->text, '\n'))
        add_dropdown_choices(arena, &choices, entry->text, sought);
    return choices;
}

const char *form_doubt(const struct form *form, const char *field, const char *choice)
{
    const struct answer *const answer = find_answer(form, field);
    if (answer->entry.is_typed && *choice && choice != answer->text && choice != answer->entry.text)
        return "is taken as several choices, but may be one that has a comma";
    if (answer->text != answer->entry.text && choice != answer->text)
        return "is taken without the text below it, as if that was added later";
    return NULL;
}
