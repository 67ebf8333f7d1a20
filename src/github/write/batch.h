/* Several mutations as one GraphQL request, each under an alias, with its input in a variable. Pure. */
#pragma once

#include "base/json.h"

/* In the order in which a batch runs them. */
enum batch_operation {
    BATCH_CREATE_LABEL,
    BATCH_REMOVE_LABELS,
    BATCH_ADD_LABELS,
    BATCH_MOVE,
    BATCH_EDIT,
    BATCH_ANSWER,
    BATCH_COMMENT,
    BATCH_DELETE_COMMENT,
    BATCH_CLOSE,
};

struct batch_step {
    enum batch_operation operation;
    const char *alias;
    json_object *input;
    void *owner;
};

/* Start with {.arena = arena}. */
struct batch {
    struct arena *arena;
    ARRAY(struct batch_step) steps;
};

/* Gives the step's input, to be filled. */
json_object *batch_add(struct batch *batch, enum batch_operation operation, void *owner);
/* A BATCH_CREATE_LABEL step. The colour is six hex digits; it and the description may be NULL. */
void batch_add_label(struct batch *batch, const char *repository_id, const char *name, const char *color,
                     const char *description, void *owner);
/* Whether that step failed because the label is there already. */
bool batch_label_is_taken(const char *cause);
const char *batch_document(const struct batch *batch);
json_object *batch_variables(const struct batch *batch);
/* The permission that an operation needs, as GitHub's settings name it. */
const char *batch_permission(enum batch_operation operation);
