#include "protocol/form.h"

#include <string.h>

#include "protocol/outline.h"

enum {
    FIELD_LEVEL = 3,
    /* A choice can hold commas itself, so neighbouring pieces are offered together, up to this many. */
    MOST_PIECES = 4,
    BOX_LENGTH = sizeof "[x] " - 1
};

struct answer {
    const char *field, *text;
    struct texts ticked;
};

struct form {
    struct arena *arena;
    ARRAY(struct answer) answers;
};

static bool names_field(const struct part *part)
{
    return part->kind == PART_HEADING && part->level == FIELD_LEVEL && !part->depth && !part->quoted;
}

/* Whether the parts are a list of boxes and nothing else. */
static bool read_boxes(struct arena *arena, struct outline *outline, const struct parts *parts,
                       struct texts *ticked)
{
    struct texts labels = {0};
    ARRAY_EACH (part, parts) {
        const char *const text = outline_visible(outline, part->start, part->end);
        const bool is_ticked = text_starts(text, "[x] ");
        if (*text && (!part->opens_item || part->quoted || (!is_ticked && !text_starts(text, "[ ] "))))
            return false;
        if (is_ticked)
            texts_add(arena, &labels, text_trim(arena, text + BOX_LENGTH));
    }
    *ticked = labels;
    return true;
}

/* parts are those under the heading. */
static struct answer read_answer(struct arena *arena, struct outline *outline, const struct part *heading,
                                 const struct parts *parts)
{
    struct answer answer = {.field = outline_heading(outline, heading)};
    if (read_boxes(arena, outline, parts, &answer.ticked))
        answer.text = texts_join(arena, &answer.ticked, ", ");
    else
        answer.text = outline_visible(outline, heading->end, parts->items[parts->count - 1].end);
    if (text_equal(answer.text, "_No response_"))
        answer.text = "";
    return answer;
}

struct form *form_read(struct arena *arena, struct outline *outline)
{
    struct form *const form = ARENA_NEW(arena, struct form);
    form->arena = arena;
    const struct parts *const all = outline_parts(outline);
    ARRAY_EACH (part, all) {
        if (!names_field(part))
            continue;
        struct parts under = {.items = part + 1};
        while (under.items + under.count < all->items + all->count && !names_field(&under.items[under.count]))
            under.count++;
        *ARRAY_ADD(arena, &form->answers) = read_answer(arena, outline, part, &under);
    }
    return form;
}

static const struct answer *find_answer(const struct form *form, const char *field)
{
    static const struct answer none = {.text = ""};
    ARRAY_EACH (answer, &form->answers)
        if (text_same(answer->field, field))
            return answer;
    return &none;
}

const char *form_answer(const struct form *form, const char *field)
{
    return find_answer(form, field)->text;
}

static void add_dropdown_choices(struct arena *arena, struct texts *choices, const char *line)
{
    const struct texts pieces = texts_split(arena, line, ", ");
    for (size_t count = 1; count <= MOST_PIECES && count < pieces.count; count++)
        for (size_t first = 0; first + count <= pieces.count; first++)
            texts_add(
                arena, choices,
                texts_join(arena, &(struct texts){.items = pieces.items + first, .count = count}, ", "));
}

struct texts form_choices(const struct form *form, const char *field)
{
    const struct answer *const answer = find_answer(form, field);
    struct texts choices = {0};
    texts_include(form->arena, &choices, answer->text);
    if (answer->ticked.count > 1)
        ARRAY_EACH (label, &answer->ticked)
            texts_add(form->arena, &choices, *label);
    else if (!answer->ticked.count && !strchr(answer->text, '\n'))
        add_dropdown_choices(form->arena, &choices, answer->text);
    return choices;
}
