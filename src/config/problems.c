#include "config/problems.h"

#include "base/text.h"

const char *problem_format(struct arena *arena, const struct problem *problem)
{
    struct buffer text = {.arena = arena};
    buffer_add(&text, problem->file);
    if (problem->line)
        buffer_format(&text, ":%d", problem->line);
    buffer_format(&text, ": %s%s", problem->is_warning ? "warning: " : "", problem->message);
    return text_printable(arena, buffer_text(&text), false);
}

void problems_print(FILE *out, const struct problems *problems)
{
    SCOPED_ARENA(arena);
    ARRAY_EACH (problem, problems)
        fprintf(out, "%s\n", problem_format(arena, problem));
}

size_t problems_count_errors(const struct problems *problems)
{
    size_t errors = 0;
    ARRAY_EACH (problem, problems)
        errors += !problem->is_warning;
    return errors;
}
