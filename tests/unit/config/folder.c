#include "folder.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *folder;

static void forget_folder(UNUSED void *nothing)
{
    folder = NULL;
}

const char *in_folder(const char *name)
{
    if (!folder) {
        /* The brackets must not be taken for a wildcard. */
        folder = temporary_folder("rj-router [é] ");
        arena_defer(test_arena, forget_folder, &folder);
    }
    return text_format(test_arena, "%s/%s", folder, name);
}

const char *in_sources(const char *name)
{
    return text_format(test_arena, "%s/%s", text_or(getenv("srcdir"), "."), name);
}

void write_bytes(const char *name, const char *bytes, size_t length)
{
    const char *const path = in_folder(name);
    mkdir(dirname(text_copy(test_arena, path)), S_IRWXU);
    FILE *const file = fopen(path, "w");
    REQUIRE(file);
    EXPECT_NUMBER(fwrite(bytes, 1, length, file), length);
    EXPECT_NUMBER(fclose(file), 0);
}

void write_file(const char *name, const char *text)
{
    write_bytes(name, text, strlen(text));
}

struct loaded load_path(const char *path, enum config_needs needs)
{
    struct problems problems = {0};
    const struct config *const config = config_load(test_arena, path, needs, &problems);
    EXPECT(!config == (problems_count_errors(&problems) > 0));
    struct texts lines = {0};
    ARRAY_EACH (problem, &problems)
        texts_add(test_arena, &lines, replaced(problem_format(test_arena, problem), in_folder(""), ""));
    return (struct loaded){config, texts_join(test_arena, &lines, "\n")};
}

struct loaded load_text(const char *text, enum config_needs needs)
{
    write_file("main.conf", text);
    return load_path(in_folder("main.conf"), needs);
}

const struct config *load_clean(const char *text)
{
    const struct loaded loaded = load_text(text, CONFIG_RULES_ONLY);
    EXPECT_TEXT(loaded.problems, "");
    REQUIRE(loaded.config);
    return loaded.config;
}

void expect_refusals(const char *start, enum config_needs needs, const struct refusal *refusals, size_t count)
{
    for (const struct refusal *refusal = refusals; refusal < refusals + count; refusal++) {
        const struct loaded loaded = load_text(text_format(test_arena, "%s%s", start, refusal->text), needs);
        EXPECT(!loaded.config);
        EXPECT_CONTAINS(loaded.problems, refusal->problem);
        EXPECT_LACKS(loaded.problems, "\n");
    }
}

const char *joined(const struct texts *texts)
{
    return texts_join(test_arena, texts, "|");
}
