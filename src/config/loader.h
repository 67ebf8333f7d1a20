/* The state of one load, which every part of this folder shares: the config so far, and its problems. */
#pragma once

#include "base/map.h"
#include "config/config.h"

struct place {
    const char *file;
    int line;
};

struct loader {
    struct arena *arena;   /* the config's */
    struct arena *scratch; /* freed when the load ends */
    struct config *config;
    enum config_needs needs;
    bool reads_tests;         /* the file holds rule tests, so no key of it belongs in a config */
    const char *given_text;   /* if set, it stands for the first file, and no file is read */
    struct problems problems; /* in the order found */
    struct map files;         /* config->files, as a set */
    struct buffer text;       /* of all files but secrets */
    size_t files_parsed;
    struct texts secrets;
    struct map rule_places; /* by the rule's name in lower case */
};

PRINTF_LIKE(3) void loader_error(struct loader *loader, struct place place, const char *format, ...);
PRINTF_LIKE(3) void loader_warn(struct loader *loader, struct place place, const char *format, ...);
/* The end of a message about a wrong word: the nearest valid one, or else all of them. */
const char *loader_suggest(struct loader *loader, const struct texts *valid, const char *word);
/* Copies the problems out, in file order. */
void loader_report(const struct loader *loader, struct arena *arena, struct problems *problems);

/* A path as seen from the folder of another file, in the config's arena. */
const char *loader_path(struct loader *loader, const char *beside, const char *path);
/* Lists the file among those that the config is made from. The path must live as long as the config. */
void loader_note_file(struct loader *loader, const char *path);
