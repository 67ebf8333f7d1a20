#include "github/write/echoes.h"

static const char query[] = {
#include "github/write/before.graphql.inc"
};

bool write_echoes_need_read(const struct thread_write *write)
{
    ARRAY_EACH (part, &write->parts)
        if (part->effect->kind == EFFECT_LABELS || part->effect->kind == EFFECT_MOVE)
            return write->counts_echoes;
    return false;
}

void write_echoes_read(struct github *github, const struct thread_write *write, github_callback *callback,
                       void *context)
{
    json_object *const variables = json_new_object(write->arena);
    json_put_string(variables, "id", write->node_id);
    github_graphql(github, &write->place, query, variables, callback, context);
}

json_object *write_echoes_thread(const struct thread_write *write, const struct github_reply *reply)
{
    json_object *const thread = json_at(reply->json, "data.thread"), *const labels =
                                                                         json_at(thread, "labels.nodes");
    const bool is_whole = reply->verdict.kind == GITHUB_DONE && labels &&
                          json_number_at(thread, "labels.totalCount") == (int64_t)json_length(labels);
    return is_whole ? json_own(write->arena, json_object_get(thread)) : NULL;
}

/* NULL if the thread does not have it. */
static const char *label_name(json_object *thread, const char *id)
{
    JSON_EACH (label, json_at(thread, "labels.nodes"))
        if (text_equal(json_string_at(label.value, "id"), id))
            return json_string_at(label.value, "name");
    return NULL;
}

/* A person may make the same change just before the write. Theirs is then the only delivery, and a rule waits
 * for it. */
static bool sets_off_rule(const struct policy *policy, enum field field, const char *label)
{
    ARRAY_EACH (rule, &policy->rules) {
        const struct criterion *const tested = criteria_find(&rule->match, field);
        if (tested && texts_has(&tested->words, label))
            return true;
    }
    return false;
}

static void add(struct thread_write *write, const char *action, int64_t comment_id, const char *label)
{
    *ARRAY_ADD(write->arena, &write->echoes) =
        (struct write_echo){action, comment_id, text_copy(write->arena, label)};
}

void write_echoes_add(struct thread_write *write, const struct write_part *part, json_object *before,
                      json_object *input, json_object *result)
{
    if (part->effect->kind == EFFECT_COMMENT)
        add(write, "created", part->comment.id, NULL);
    if (!before)
        return;
    if (part->effect->kind == EFFECT_MOVE &&
        !text_equal(json_string_at(input, "categoryId"), json_string_at(before, "category.id")))
        add(write, "category_changed", 0, NULL);
    /* Only the mutation that adds labels selects the thread. */
    const bool adds = json_object_object_get_ex(result, "labelable", NULL);
    JSON_EACH (id, json_at(input, "labelIds")) {
        const char *const was = label_name(before, json_string_at(id.value, NULL));
        const char *const is = label_name(json_at(result, "labelable"), json_string_at(id.value, NULL));
        if (adds ? is && !was && !sets_off_rule(write->policy, FIELD_LABEL_ADDED, is)
                 : was && !sets_off_rule(write->policy, FIELD_LABEL_REMOVED, was))
            add(write, adds ? "labeled" : "unlabeled", 0, adds ? is : was);
    }
}
