#include "github/write/batch.h"

static const struct {
    const char *field, *input_type, *selection;
} operations[] = {
    [BATCH_CREATE_LABEL] = {"createLabel", "CreateLabelInput", "label { id }"},
    [BATCH_REMOVE_LABELS] = {"removeLabelsFromLabelable", "RemoveLabelsFromLabelableInput",
                             "clientMutationId"},
    [BATCH_ADD_LABELS] = {"addLabelsToLabelable", "AddLabelsToLabelableInput", "clientMutationId"},
    [BATCH_MOVE] = {"updateDiscussion", "UpdateDiscussionInput", "clientMutationId"},
    [BATCH_EDIT] = {"updateDiscussion", "UpdateDiscussionInput", "clientMutationId"},
    [BATCH_ANSWER] = {"markDiscussionCommentAsAnswer", "MarkDiscussionCommentAsAnswerInput",
                      "clientMutationId"},
    [BATCH_COMMENT] = {"addDiscussionComment", "AddDiscussionCommentInput", "comment { id databaseId url }"},
    [BATCH_DELETE_COMMENT] = {"deleteDiscussionComment", "DeleteDiscussionCommentInput", "clientMutationId"},
    [BATCH_CLOSE] = {"closeDiscussion", "CloseDiscussionInput", "clientMutationId"},
};

json_object *batch_add(struct batch *batch, enum batch_operation operation, void *owner)
{
    const char *const alias = text_format(batch->arena, "m%zu", batch->steps.count);
    json_object *const input = json_new_object(batch->arena);
    *ARRAY_ADD(batch->arena, &batch->steps) = (struct batch_step){operation, alias, input, owner};
    return input;
}

void batch_add_label(struct batch *batch, const char *repository_id, const char *name, const char *color,
                     const char *description, void *owner)
{
    enum {
        DESCRIPTION_CHARACTERS = 100
    };
    json_object *const input = batch_add(batch, BATCH_CREATE_LABEL, owner);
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
    struct buffer document = {.arena = batch->arena};
    buffer_add(&document, "mutation Write(");
    ARRAY_EACH (step, &batch->steps)
        buffer_format(&document, "%s$%s: %s!", step == batch->steps.items ? "" : ", ", step->alias,
                      operations[step->operation].input_type);
    buffer_add(&document, ") {\n");
    for (size_t operation = 0; operation < COUNT_OF(operations); operation++)
        ARRAY_EACH (step, &batch->steps)
            if (step->operation == operation)
                buffer_format(&document, "  %s: %s(input: $%s) { %s }\n", step->alias,
                              operations[operation].field, step->alias, operations[operation].selection);
    buffer_add(&document, "}");
    return buffer_text(&document);
}

json_object *batch_variables(const struct batch *batch)
{
    json_object *const variables = json_new_object(batch->arena);
    ARRAY_EACH (step, &batch->steps)
        json_put(variables, step->alias, step->input);
    return variables;
}

const char *batch_permission(enum batch_operation operation)
{
    return operation == BATCH_CREATE_LABEL ? "Issues: write" : "Discussions: write";
}
