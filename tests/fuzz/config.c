/* A config file's syntax: it is parsed, or refused with an error that names one of its lines. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "config/parser.h"
#include "fuzz.h"

static int count_lines(const char *bytes, size_t length)
{
    int lines = 1;
    for (size_t i = 0; i < length; i++)
        lines += bytes[i] == '\n' || bytes[i] == '\r';
    return lines;
}

void fuzz_one(struct arena *arena, const char *bytes, size_t length)
{
    /* No input may choose a file to read. */
    if (memmem(bytes, length, "@include", strlen("@include")))
        return;
    const int file = memfd_create("config", 0);
    REQUIRE(file >= 0 && write(file, bytes, length) == (ssize_t)length);
    struct config config = {.path = text_format(arena, "/proc/self/fd/%d", file)};
    struct loader loader = {.arena = arena, .scratch = arena, .config = &config};
    const struct node *const root = parser_read_file(&loader, config.path, (struct place){config.path, 0});
    close(file);

    REQUIRE(root || problems_count_errors(&loader.problems));
    const int lines = count_lines(bytes, length);
    ARRAY_EACH (problem, &loader.problems) {
        const char *const shown = problem_format(arena, problem);
        REQUIRE(problem->line >= 0 && problem->line <= lines);
        REQUIRE(fuzz_is_utf8(shown) && !strpbrk(shown, "\r\n\033"));
    }
}
