/* A config file as libconfig parses it: a tree of values, each with the place where it was written. */
#pragma once

#include "config/loader.h"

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

struct node {
    enum node_type type;
    const char *name; /* a list's items have the list's */
    struct place place;
    const char *text; /* any single value, spelled out, in the config's arena */
    struct nodes children;
};

/* The file's top level, or NULL if it can't be parsed. named_at is blamed if it can't be read at all. */
const struct node *node_parse_file(struct loader *loader, const char *path, struct place named_at);

/* NULL if it is not there. Takes NULL. */
const struct node *node_member(const struct node *group, const char *name);
/* The place of that member, or else the group's own. */
struct place node_place_of(const struct node *group, const char *name);
/* A list's items. Any other value stands for a list of one, and NULL for an empty one. */
struct nodes node_items(const struct node *node);
/* Reports that the value must be as wanted, and what it is instead. */
void node_refuse(struct loader *loader, const struct node *node, const char *wanted);
