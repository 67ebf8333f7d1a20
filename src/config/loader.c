#include "config/loader.h"

#include <string.h>

enum {
    MOST_LISTED = 24
};

void loader_add_problem(struct loader *loader, bool is_warning, struct place place, const char *format, ...)
{
    const char *const message = TEXT_OF_ARGUMENTS(loader->arena, format);
    const size_t *const rank = map_get(&loader->files, place.file), ordinal = loader->problems.count;
    *ARRAY_ADD(loader->scratch, &loader->problems) =
        (struct problem){place.file, place.line, message, is_warning, rank ? *rank : 0, ordinal};
}

const char *loader_suggest(struct loader *loader, const struct texts *valid, const char *word)
{
    const char *list = valid->count ? "" : "; none is defined";
    if (valid->count && valid->count <= MOST_LISTED)
        list = text_format(loader->scratch, "; choose from %s", texts_join(loader->scratch, valid, ", "));
    return texts_suggest(loader->scratch, valid, word, list);
}

static int by_place(const void *left, const void *right)
{
    const struct problem *const a = left, *const b = right;
    if (a->file_rank != b->file_rank)
        return COMPARE(a->file_rank, b->file_rank);
    return a->line != b->line ? COMPARE(a->line, b->line) : COMPARE(a->ordinal, b->ordinal);
}

bool loader_report(struct loader *loader, struct arena *arena, struct problems *problems)
{
    ARRAY_SORT(&loader->problems, by_place);
    ARRAY_EACH (problem, &loader->problems)
        *ARRAY_ADD(arena, problems) = *problem;
    return !problems_count_errors(&loader->problems);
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
    if (map_get(&loader->files, path))
        return;
    map_put(loader->scratch, &loader->files, path, ARENA_MAKE(loader->scratch, size_t, loader->files.count));
    texts_add(loader->arena, &loader->config->origin.files, path);
    loader->config->origin.stamp += origin_file_stamp(path);
}

const struct node *node_member(const struct node *group, const char *name)
{
    if (group && group->type == NODE_GROUP)
        ARRAY_EACH (member, &group->children)
            if (text_equal(member->name, name))
                return member;
    return NULL;
}

struct place node_place_of(const struct node *group, const char *name)
{
    const struct node *const member = node_member(group, name);
    return member ? member->place : group->place;
}

struct nodes node_items(const struct node *node)
{
    return node && node->type == NODE_LIST ? node->children : (struct nodes){node, node != NULL};
}

const char *node_error(struct loader *loader, const struct node *node, const char *format, ...)
{
    const char *const fault = TEXT_OF_ARGUMENTS(loader->scratch, format);
    LOADER_ERROR(loader, node->place, "%s %s", node->name, fault);
    return NULL;
}

const char *node_refuse(struct loader *loader, const struct node *node, const char *wanted)
{
    const char *found = node->text;
    if (node->type == NODE_STRING)
        found = text_format(loader->scratch, "\"%s\"", text_shorten(loader->scratch, node->text, 60));
    else if (!found)
        found = node->type == NODE_GROUP ? "a group" : "a list";
    return node_error(loader, node, "must be %s, not %s", wanted, found);
}

const char *node_in_form(struct loader *loader, const struct node *node, struct text_form *form)
{
    return PATTERN_FITS(&form->pattern, node->text) ? node->text : node_refuse(loader, node, form->wanted);
}
