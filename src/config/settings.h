/* Every setting is one row here. The rows drive loading, and hold all that the manual says of each. */
#pragma once

#include "config/config.h"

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
    SETTING_GROUPS,   /* a list of those */
};
extern const char *const setting_type_names[];

struct loader;
struct node;
struct setting;

/* Gives the text in its proper form, or reports what is wrong with it and gives NULL. */
typedef const char *setting_check(struct loader *loader, const struct node *node);
typedef void setting_reader(struct loader *loader, const struct setting *setting, const struct node *node,
                            void *value);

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

    setting_check *check; /* for each text */
    setting_reader *read; /* where the type alone doesn't say how the value is kept */
};

/* The top level of a config file, in the order that it is read. */
extern const struct setting settings[];

/* NULL if the table has no such row. */
const struct setting *settings_find(const struct setting *table, const char *name);
/* The keys that set a row: its name, or NAME_file and NAME_env. */
struct texts setting_keys(struct arena *arena, const struct setting *setting);
/* Whether the text has a "{{" that the setting would keep as it is. If so, reports it. */
bool setting_refuses_template(struct loader *loader, const struct setting *setting, const struct node *node);
/* A number, duration or size as it would be written. */
const char *setting_format_amount(struct arena *arena, const struct setting *setting, int64_t amount);
/* The dotted names of the settings that differ and take effect only at a start. */
struct texts settings_needing_restart(struct arena *arena, const struct config *running,
                                      const struct config *loaded);
/* Gives those settings their running values. The arena is the loaded config's. */
void settings_keep_running(struct arena *arena, const struct config *running, struct config *loaded);
