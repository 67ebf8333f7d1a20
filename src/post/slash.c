#include "post/slash.h"

#include <string.h>

#include "post/email.h"
#include "post/outline.h"
#include "post/search.h"

static int quotations_opened(const struct part *part, const char *text)
{
    static struct fixed_pattern tag = {.source = "(?i)<(/)?(?:blockquote|pre|code)\\b"};
    int opened = 0;
    for (struct search found = {.text = text}; part->kind == PART_HTML && search_next(&found, &tag);)
        opened += found.end[1] > found.start[1] ? -1 : 1;
    return opened;
}

struct slash_commands slash_commands_find(struct arena *arena, struct outline *outline, const char *name)
{
    static struct fixed_pattern line = {.source = "(?im)(?s:(?<![`\\\\])(`++).*?(?<!`)\\1(?!`)|<!--.*?-->|"
                                                  "<(pre|code|blockquote)\\b.*?(?:</\\2>|\\z))(*SKIP)(*F)"
                                                  "|^[\\h\\p{Cf}]*+(/)([\\w-]++)(?![/\\w]|\\.\\w).*+"};
    struct slash_commands commands = {0};
    const char *const text = outline_text(outline);
    if (!strcasestr(text, text_format(arena, "/%s", name)))
        return commands;
    const char *const end = email_end_of_reply(text);
    int quotations = 0;
    ARRAY_EACH (part, outline_parts(outline)) {
        SCOPED_ARENA(scratch);
        const char *const words = text_slice(scratch, part->start, (size_t)(part->end - part->start));
        const int opened = quotations_opened(part, words);
        quotations = MAX(quotations + opened, 0);
        /* The dashes above a signature make a heading of the lines before them. */
        if (part->quoted || quotations || (part->kind != PART_PARAGRAPH && part->kind != PART_HEADING))
            continue;
        for (struct search found = {.text = words}; search_next(&found, &line);) {
            const struct slash_command command = {part->start + (found.start[3] - words),
                                                  part->start + (found.end[4] - words),
                                                  part->start + (found.end[0] - words)};
            if (command.start < end && !(part->opens_item && found.start[0] == words) &&
                text_equal_nocase(search_group(scratch, &found, 4), name))
                *ARRAY_ADD(arena, &commands) = command;
        }
    }
    return commands;
}
