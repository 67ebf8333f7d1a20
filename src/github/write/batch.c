#include "github/write/batch.h"

#include <ctype.h>

json_object *batch_add(struct batch *batch, const char *mutation, const char *selection)
{
    struct arena *const arena = batch->arena;
    const char *const alias = text_format(arena, "m%zu", batch->aliases.count);
    texts_add(arena, &batch->aliases, alias);
    /* GitHub names the type of each input after its mutation. */
    texts_add(arena, &batch->declarations,
              text_format(arena, "$%s: %c%sInput!", alias, toupper((unsigned char)*mutation), mutation + 1));
    texts_add(arena, &batch->fields,
              text_format(arena, "  %s: %s(input: $%s) { %s }\n", alias, mutation, alias,
                          text_or(selection, "clientMutationId")));
    if (!batch->variables)
        batch->variables = json_new_object(arena);
    return json_put_object(batch->variables, alias);
}

void batch_add_label(struct batch *batch, const char *repository_id, const char *name, const char *color,
                     const char *description)
{
    enum {
        DESCRIPTION_CHARACTERS = 100
    };
    json_object *const input = batch_add(batch, "createLabel", "label { id }");
    json_put_string(input, "repositoryId", repository_id);
    json_put_string(input, "name", name);
    json_put_string(input, "color", text_or(color, "ededed"));
    json_put_string(input, "description", text_shorten(batch->arena, description, DESCRIPTION_CHARACTERS));
}

bool batch_label_is_taken(const char *cause)
{
    return text_contains(cause, "already been taken") || text_contains(cause, "already exists");
}

const char *batch_document(const struct batch *batch)
{
    return text_format(batch->arena, "mutation Write(%s) {\n%s}",
                       texts_join(batch->arena, &batch->declarations, ", "),
                       texts_join(batch->arena, &batch->fields, ""));
}
