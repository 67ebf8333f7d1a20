#include "config/problems.h"

#include "base/text.h"

const char *problem_format(struct arena *arena, const struct problem *problem)
{
    const char *const line = problem->line ? text_format(arena, ":%d", problem->line) : "";
    const char *const text = text_format(arena, "%s%s: %s%s", problem->file, line,
                                         problem->is_warning ? "warning: " : "", problem->message);
    return text_printable(arena, text, false);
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
