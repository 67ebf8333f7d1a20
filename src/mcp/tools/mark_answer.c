/* The tool by which an agent marks the answer to a discussion of its own. */
#include "mcp/tools/fetch.h"
#include "mcp/tools/tool_write.h"
#include "store/effects.h"

static const char answer_query[] = {
#include "mcp/tools/answer.graphql.inc"
};

static bool mark(struct transaction *tx, struct tool_write *job, struct error *refusal)
{
    const char *const key = effect_types[EFFECT_ANSWER].name;
    const char *const comment = json_string_at(job->call->arguments, "comment_id");
    if (!tool_write_is_own(job, refusal))
        return false;
    const struct stored_effect earlier =
        effects_by_key(tx->db, job->call->arena, job->stored.thread.key, EFFECT_ANSWER, key);
    const bool unsent = earlier.id && effect_state_is_pending(earlier.state);
    job->repeated =
        unsent ? text_equal(earlier.effect.text, comment) : json_true_at(job->call->data, "node.isAnswer");
    if (job->repeated) {
        job->effect_id = unsent ? earlier.id : 0;
        return true;
    }
    struct event event = job->event;
    event_retype(&event, POST_OPENING, EVENT_ANSWERED);
    event.opening.body = text_or(tool_write_present_body(job), "");
    tool_write_add(tx, job, (struct effect){.kind = EFFECT_ANSWER, .key = key, .text = comment});
    tool_write_route(tx, job, &event);
    return true;
}

static void check_candidate(struct tool_call *call)
{
    if (json_number_at(call->data, "node.discussion.databaseId") != call->history.thread.opening.id)
        tool_fail(call, "this discussion has no comment with that comment_id");
    else if (!json_true_at(call->data, "node.discussion.category.isAnswerable"))
        tool_fail(call, "the category \"%s\" takes no answers", text_or(call->history.thread.category, ""));
    else
        tool_write_commit(call);
}

static void found(struct tool_call *call)
{
    json_object *const variables = json_new_object(call->arena);
    json_put_string(variables, "id", json_string_at(call->arguments, "comment_id"));
    tool_write_put_discussion(call);
    if (call->api->dry_run)
        tool_write_commit(call);
    else
        fetch_query(call, answer_query, variables, check_candidate);
}

static void start_mark_answer(struct tool_call *call)
{
    tool_write_find_thread(tool_write_new(call, mark, NULL), true, found);
}

const struct tool mark_answer_tool = {
    .name = "github_discussion_mark_answer",
    .kind = DISCUSSION,
    .description = "Mark a comment as the answer to a discussion that you created, in place of any earlier "
                   "answer. The category must take answers. " QUEUED_ADVICE,
    .arguments = {REPOSITORY_ARGUMENTS,
                  NUMBER_ARGUMENT,
                  {"comment_id", ARGUMENT_TEXT, "The comment's id, as github_discussion_get gives it.",
                   .required = true}},
    .nature = TOOL_REPLACES,
    .idempotent = true,
    .publishes = true,
    .start = start_mark_answer,
};
