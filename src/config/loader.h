/* What every part of a load shares: the parsed values, the rows that describe them, and the load's state. */
#pragma once

#include "base/map.h"
#include "base/pattern.h"
#include "config/problems.h"
#include "config/settings.h"

struct place {
    const char *file;
    int line;
};

enum node_type {
    NODE_GROUP,
    NODE_LIST,
    NODE_STRING,
    NODE_NUMBER,
    NODE_FRACTION,
    NODE_FLAG,
};

struct nodes {
    const struct node *items;
    size_t count;
};

/* A parsed value, with the place where it was written. */
struct node {
    enum node_type type;
    const char *name; /* a list's items have the list's */
    struct place place;
    const char *text; /* any single value, spelled out, in the config's arena */
    struct nodes children;
};

struct loader {
    struct arena *arena;   /* the config's */
    struct arena *scratch; /* freed when the load ends */
    struct config *config;
    enum config_needs needs;
    const struct setting *top_level; /* the rows of a config file; NULL for a file of rule tests */
    const char *given_text;          /* if set, it stands for the first file, and no file is read */
    struct problems problems;        /* in the order found */
    struct map files;                /* from each of config->origin.files to its index */
    struct buffer text;              /* of all files but secrets */
    size_t files_parsed;
    struct texts secrets;
    struct map rule_places; /* by the rule's name in lower case */
};

enum setting_type {
    SETTING_FLAG,     /* bool */
    SETTING_NUMBER,   /* int64_t */
    SETTING_DURATION, /* int64_t */
    SETTING_SIZE,     /* int64_t */
    SETTING_CHOICE,   /* an enum, written as one of choices */
    SETTING_TEXT,     /* const char * */
    SETTING_TEXTS,    /* struct texts */
    SETTING_PATTERNS, /* struct texts, each a regular expression */
    SETTING_SECRET,   /* const char *, written as NAME_file or NAME_env */
    SETTING_SECRETS,  /* struct texts, likewise */
    SETTING_GROUP,    /* a struct of members */
    SETTING_GROUPS,   /* a list of those; without a reader, a pointer to its node */
};

/* A pattern that a text must fit, and how an error describes it. */
struct text_form {
    struct fixed_pattern pattern;
    const char *wanted;
};

/* Gives the text in its proper form, or reports what is wrong with it and gives NULL. */
typedef const char *setting_check(struct loader *loader, const struct node *node);
typedef void setting_reader(struct loader *loader, const struct setting *setting, const struct node *node,
                            void *value);

/* One row of a table of settings. */
struct setting {
    const char *name; /* NULL ends a table */
    enum setting_type type;
    size_t offset; /* of the value in its group's struct */
    const char *help;
    const char *fallback; /* the default as it would be written, a list's items joined by ", "; or NULL */

    int64_t least, most;
    const char *const *choices; /* an empty one can't be written */
    const struct setting *members;

    bool required;
    bool needs_restart;
    bool all_or_nothing;    /* a group whose members are neither required nor filled in when it is left out */
    bool may_lift;          /* takes "unlimited" */
    bool may_be_blank;      /* takes "" */
    bool needs_items;       /* refuses an empty list */
    bool takes_any_scalar;  /* takes a whole number, true or false as its text */
    bool github_credential; /* is read only for CONFIG_ALL */
    bool takes_braces; /* takes "{{", which is elsewhere refused as a template that would not be filled in */

    struct text_form *form; /* for each text */
    setting_check *check;   /* likewise */
    setting_reader *read;   /* where the type alone doesn't say how the value is kept */
};

#define SETTING_ROW(key, record, member, kind, ...)                                                          \
    {                                                                                                        \
        .name = key, .type = SETTING_##kind, .offset = offsetof(struct record, member), __VA_ARGS__          \
    }

PRINTF_LIKE(4)
void loader_add_problem(struct loader *loader, bool is_warning, struct place place, const char *format, ...);
#define LOADER_ERROR(loader, ...) loader_add_problem(loader, false, __VA_ARGS__)
#define LOADER_WARN(loader, ...) loader_add_problem(loader, true, __VA_ARGS__)
/* The end of a message about a wrong word: the nearest valid one, or else all of them. */
const char *loader_suggest(struct loader *loader, const struct texts *valid, const char *word);
/* Adds the problems in file order. Their texts are in the config's arena. False if any is an error. */
bool loader_report(struct loader *loader, struct arena *arena, struct problems *problems);

/* A path as seen from the folder of another file, in the config's arena. */
const char *loader_path(struct loader *loader, const char *beside, const char *path);
/* Lists the file among those that the config is made from. The path must live as long as the config. */
void loader_note_file(struct loader *loader, const char *path);

/* NULL if it is not there. Takes NULL. */
const struct node *node_member(const struct node *group, const char *name);
/* The place of that member, or else the group's own. */
struct place node_place_of(const struct node *group, const char *name);
/* A list's items. Any other value stands for a list of one, and NULL for an empty one. */
struct nodes node_items(const struct node *node);
/* Reports the node's name, followed by the fault. Gives NULL, for a check to return. */
PRINTF_LIKE(3)
const char *node_error(struct loader *loader, const struct node *node, const char *format, ...);
/* Likewise, saying what the value must be and what it is instead. */
const char *node_refuse(struct loader *loader, const struct node *node, const char *wanted);
/* The node's text if it has the form. Otherwise it is refused. */
const char *node_in_form(struct loader *loader, const struct node *node, struct text_form *form);
