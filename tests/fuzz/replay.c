/* Stands in for libFuzzer: runs fuzz-NAME on the files given, or else on all of tests/fuzz/corpus/NAME. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "fuzz.h"

enum {
    LARGEST_INPUT = 16 * 1024 * 1024
};

static void replay(const char *path)
{
    SCOPED_ARENA(arena);
    fprintf(stderr, "%s\n", path);
    struct error error;
    size_t length;
    const char *const content = file_read(arena, path, LARGEST_INPUT, &length, &error);
    if (!content)
        fuzz_fail(path, 0, error.message);
    /* A copy of the exact size lets AddressSanitizer see a read past the end. */
    uint8_t *const bytes = memory_checked(malloc(MAX(length, 1U)));
    LLVMFuzzerTestOneInput(memcpy(bytes, content, length), length);
    free(bytes);
}

static void replay_corpus(const char *program)
{
    SCOPED_ARENA(arena);
    const char *const dash = strrchr(program, '-');
    REQUIRE(dash);
    const char *const source_folder = text_or(getenv("srcdir"), ".");
    glob_t seeds;
    REQUIRE(glob(text_format(arena, "%s/tests/fuzz/corpus/%s/*", source_folder, dash + 1), 0, NULL, &seeds) ==
            0);
    for (size_t i = 0; i < seeds.gl_pathc; i++)
        replay(seeds.gl_pathv[i]);
    globfree(&seeds);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        replay_corpus(argv[0]);
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    return EXIT_SUCCESS;
}
