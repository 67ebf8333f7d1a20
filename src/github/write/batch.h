/* Several mutations as one GraphQL request, each under an alias, with its input in a variable. Pure. */
#pragma once

#include "base/json.h"

#define BATCH_LABEL_PERMISSION "Issues: write"

/* Start with {.arena = arena}. GitHub runs the mutations in the order in which they were added. */
struct batch {
    struct arena *arena;
    struct texts aliases, declarations, fields;
    json_object *variables;
};

/* Gives the mutation's input, to be filled. selection may be NULL. */
json_object *batch_add(struct batch *batch, const char *mutation, const char *selection);
/* Creates a label. The colour is six hex digits; it and the description may be NULL. */
void batch_add_label(struct batch *batch, const char *repository_id, const char *name, const char *color,
                     const char *description);
/* Whether that failed because the label is there already. */
bool batch_label_is_taken(const char *cause);
const char *batch_document(const struct batch *batch);
