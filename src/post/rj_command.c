#include "post/rj_command.h"

#include "post/outline.h"
#include "post/search.h"
#include "post/slash.h"

const char *const verb_names[] = {"", "assign", "retry", "cancel", "resolve", NULL};

/* The next word, without the marks that people put around a name. NULL at the end of the line. */
static const char *next_word(struct arena *arena, struct search *line)
{
    static struct fixed_pattern word = {
        .source = "\\G[\\h\\p{Cf}]*+[`*@\"']*+([\\pL\\pN_](?:[\\pL\\pN_.-]*[\\pL\\pN_])?(?:\\[bot\\])?)"
                  "[`*\"']*+[.,:;!]*+"};
    return search_next(line, &word) ? search_group(arena, line, 1) : NULL;
}

static struct rj_command read_command(struct arena *arena, const struct slash_command *slash)
{
    struct search line = {.text =
                              text_slice(arena, slash->arguments, (size_t)(slash->end - slash->arguments))};
    struct rj_command command = {.word = text_or(next_word(arena, &line), ""), .start = slash->start};
    command.verb = (enum verb)MAX(names_find(verb_names, text_lower(arena, command.word)), 0);
    for (;;) {
        command.end = slash->arguments + (line.from ? line.from - line.text : 0);
        const char *const word = next_word(arena, &line);
        if (word && !command.handoff_id && text_starts(word, "ho_"))
            command.handoff_id = word;
        else if (!word || command.verb != VERB_ASSIGN || command.agent)
            return command;
        else if (!text_equal_nocase(word, "to"))
            command.agent = word;
    }
}

struct rj_commands rj_commands_read(struct arena *arena, struct outline *outline)
{
    const struct slash_commands lines = slash_commands_find(arena, outline, "rj");
    struct rj_commands commands = {0};
    ARRAY_EACH (line, &lines)
        *ARRAY_ADD(arena, &commands) = read_command(arena, line);
    return commands;
}

const char *rj_commands_remove(struct arena *arena, const char *body)
{
    struct outline *const outline = markdown_outline(arena, body);
    const struct rj_commands commands = rj_commands_read(arena, outline);
    struct buffer rest = {.arena = arena};
    const char *from = outline_text(outline);
    ARRAY_EACH (command, &commands) {
        buffer_add_bytes(&rest, from, (size_t)(command->start - from));
        from = command->end + (*command->end == ' ' || *command->end == '\n');
    }
    buffer_add(&rest, from);
    return text_trim(arena, buffer_text(&rest));
}
