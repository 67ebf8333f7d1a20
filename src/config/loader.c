#include "config/loader.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_LISTED = 24
};

__attribute__((format(printf, 4, 0))) static void
add_problem(struct loader *loader, struct place place, bool is_warning, const char *format, va_list arguments)
{
    struct buffer message = {.arena = loader->scratch};
    buffer_format_list(&message, format, arguments);
    *ARRAY_ADD(loader->scratch, &loader->problems) =
        (struct problem){place.file, place.line, buffer_text(&message), is_warning};
}

void loader_error(struct loader *loader, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_problem(loader, place, false, format, arguments);
    va_end(arguments);
}

void loader_warn(struct loader *loader, struct place place, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_problem(loader, place, true, format, arguments);
    va_end(arguments);
}

const char *loader_suggest(struct loader *loader, const struct texts *valid, const char *word)
{
    const char *const nearest = texts_nearest(valid, word);
    if (nearest)
        return text_format(loader->scratch, "; did you mean \"%s\"?", nearest);
    if (!valid->count)
        return "; none is defined";
    if (valid->count > MOST_LISTED)
        return "";
    return text_format(loader->scratch, "; choose from %s", texts_join(loader->scratch, valid, ", "));
}

struct ranked_problem {
    const struct problem *problem;
    const char *const *file; /* its entry in config->files */
};

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int by_place(const void *left, const void *right)
{
    const struct ranked_problem *const a = left, *const b = right;
    if (a->file != b->file)
        return COMPARE(a->file, b->file);
    if (a->problem->line != b->problem->line)
        return COMPARE(a->problem->line, b->problem->line);
    return COMPARE(a->problem, b->problem);
}

void loader_report(const struct loader *loader, struct arena *arena, struct problems *problems)
{
    struct map entries = {0};
    ARRAY_EACH (file, &loader->config->files)
        map_put(loader->scratch, &entries, *file, file);
    ARRAY(struct ranked_problem) ranked = {0};
    ARRAY_EACH (problem, &loader->problems)
        *ARRAY_ADD(loader->scratch, &ranked) =
            (struct ranked_problem){problem, map_get(&entries, problem->file)};
    if (ranked.count)
        qsort(ranked.items, ranked.count, sizeof *ranked.items, by_place);
    ARRAY_EACH (entry, &ranked) {
        struct problem *const copy = ARRAY_ADD(arena, problems);
        *copy = *entry->problem;
        copy->file = text_copy(arena, copy->file);
        copy->message = text_copy(arena, copy->message);
    }
}

const char *loader_path(struct loader *loader, const char *beside, const char *path)
{
    const char *const slash = strrchr(beside, '/');
    if (slash && *path != '/')
        return text_format(loader->arena, "%.*s/%s", (int)(slash - beside), beside, path);
    /* A file named "-" is not standard input here. */
    return text_equal(path, "-") ? "./-" : text_copy(loader->arena, path);
}

void loader_note_file(struct loader *loader, const char *path)
{
    if (!map_add(loader->scratch, &loader->files, path))
        return;
    texts_add(loader->arena, &loader->config->files, path);
    loader->config->stamp += origin_file_stamp(path);
}
