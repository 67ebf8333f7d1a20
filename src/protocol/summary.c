#include "protocol/summary.h"

#include <string.h>

#include "base/pattern.h"
#include "protocol/outline.h"

static bool is_prose(const struct part *part, const char *text)
{
    static struct fixed_pattern filler = {.source = "^(?:_No response_$|\\[ \\] |$)"};
    return !pattern_fixed_finds(&filler, text, NULL, 0) &&
           (part->kind == PART_PARAGRAPH || (part->kind == PART_HTML && *text != '<'));
}

/* Moves a line "Status: ..." out of the text. */
static const char *take_status(struct arena *arena, const char *text, const char **status)
{
    static struct fixed_pattern label = {.source = "(?im)^[*_]{0,2}status[*_]{0,2}:[*_]{0,2}[ \\t]*+(?=\\S)"};
    struct span span;
    if (!pattern_fixed_finds(&label, text, &span, 1))
        return text;
    const char *const value = text + span.end, *const end = strchrnul(value, '\n');
    *status = text_slice(arena, value, (size_t)(end - value));
    return text_format(arena, "%.*s%s", (int)span.start, text, end);
}

struct summary summary_read(struct arena *arena, struct outline *outline)
{
    const char *answer = NULL, *labelled = NULL;
    struct buffer prose = {.arena = arena};
    bool under_status = false;
    const struct parts *const parts = outline_parts(outline);
    ARRAY_EACH (part, parts) {
        if (part->quoted)
            continue;
        if (part->kind == PART_HEADING) {
            under_status = !answer && text_same(outline_heading(outline, part), "Status");
            continue;
        }
        const char *const text = outline_visible(outline, part->start, part->end);
        if (!is_prose(part, text))
            continue;
        if (under_status)
            answer = text;
        else
            buffer_format(&prose, "%s\n", labelled ? text : take_status(arena, text, &labelled));
        under_status = false;
    }
    return (struct summary){text_or(answer, text_or(labelled, "")), text_trim(arena, buffer_text(&prose))};
}

bool summary_is_retired(const struct summary *summary)
{
    static struct fixed_pattern retired = {
        .source = "(?i)^(?:\\[x\\])?\\P{L}*+(?:superseded|deprecated)(?!\\p{L})"};
    return pattern_fixed_finds(&retired, summary->status, NULL, 0);
}
