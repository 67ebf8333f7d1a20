#include "post/questions.h"

#include <string.h>

#include "base/pattern.h"

enum {
    SHORTEST_FENCE = 3,
    LONGEST_FENCE = 16 /* longer ones count as this long */
};

/* In the order of the groups in the pattern that finds them. */
enum mark_kind {
    MARK_QUESTION,
    MARK_BACKTICKS,
    MARK_TILDES,
    MARK_COMMENT,
    MARK_PRE,
    MARK_KINDS
};

struct mark {
    enum mark_kind kind;
    size_t start;
    size_t length;      /* of a fence; SHORTEST_FENCE for any other mark */
    bool opens, closes; /* what it can do; a fence without a language can do both */
    bool is_closed;     /* if it opens, a later mark closes it */
};

struct marks {
    struct mark *items;
    size_t count, capacity;
};

static struct mark mark_at(const char *text, enum mark_kind kind, struct span span)
{
    const char *const at = text + span.start;
    struct mark mark = {.kind = kind, .start = span.start, .length = SHORTEST_FENCE};
    if (kind == MARK_BACKTICKS || kind == MARK_TILDES) {
        const char next = text[span.end + strspn(text + span.end, " \t")];
        mark.length = MIN(span.end - span.start, (size_t)LONGEST_FENCE);
        mark.opens = true;
        mark.closes = !next || next == '\n';
    } else if (kind != MARK_QUESTION) {
        mark.closes = at[0] == '-' || at[1] == '/';
        mark.opens = !mark.closes;
    }
    return mark;
}

static struct marks find_marks(struct arena *arena, const char *text)
{
    static struct fixed_pattern any = {.source = "(?m)(?<=\\n\\n)(###) [^\\n]++(?=\\n\\n)"
                                                 "|^ {0,3}(?:(`{3,}+)(?![^\\n`]*+`)|(~{3,}+))"
                                                 "|(<!(?=--)|-->)"
                                                 "|(?i:(</?(?:pre|script|style|textarea))(?![^\\s>]))"};
    const size_t length = strlen(text);
    struct marks marks = {0};
    struct span spans[1 + MARK_KINDS] = {0};
    while (pattern_find(pattern_fixed(&any), text, length, spans[0].end, spans, COUNT_OF(spans)) ==
           PATTERN_FOUND)
        for (enum mark_kind kind = MARK_QUESTION; kind < MARK_KINDS; kind++)
            if (spans[1 + kind].end)
                *ARRAY_ADD(arena, &marks) = mark_at(text, kind, spans[1 + kind]);
    return marks;
}

/*
 * An open fence would end at a fence of some later answer. So the marks are paired from the post's end, and a
 * mark is closed only if a closing one is left over for it.
 */
static void pair_marks(const struct marks *marks)
{
    bool left_over[MARK_KINDS][LONGEST_FENCE + 1] = {0};
    for (size_t i = marks->count; i--;) {
        struct mark *const mark = &marks->items[i];
        bool *const by_length = left_over[mark->kind];
        mark->is_closed = mark->opens && by_length[mark->length];
        for (size_t length = SHORTEST_FENCE; length <= mark->length; length++)
            by_length[length] = mark->closes && !(mark->opens && by_length[length]);
    }
}

/* Within a line, "<!--" and "<pre>" open no block. */
static bool starts_line(const char *text, size_t at)
{
    while (at && text[at - 1] == ' ')
        at--;
    return !at || text[at - 1] == '\n';
}

struct texts questions_split(struct arena *arena, const char *text)
{
    SCOPED_ARENA(scratch);
    const struct marks marks = find_marks(scratch, text);
    pair_marks(&marks);
    struct texts sections = {0};
    const struct mark *open = NULL;
    size_t start = 0;
    ARRAY_EACH (mark, &marks) {
        if (mark->kind == MARK_QUESTION && !(open && open->is_closed)) {
            texts_add(arena, &sections, text_slice(arena, text + start, mark->start - start));
            start = mark->start;
            open = NULL;
        } else if (!open && mark->opens && starts_line(text, mark->start)) {
            open = mark;
        } else if (open && mark->closes && mark->kind == open->kind && mark->length >= open->length) {
            open = NULL;
        }
    }
    texts_add(arena, &sections, text + start);
    return sections;
}
