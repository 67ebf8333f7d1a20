/* The tool by which an agent marks the answer to a discussion of its own. */
#include "mcp/tools/reads.h"
#include "mcp/tools/tool_write.h"
#include "store/effects.h"

static const char answer_query[] = {
#include "mcp/tools/answer.graphql.inc"
};

static bool mark(struct round *round, struct writing *writing, struct error *refusal)
{
    const char *const key = effect_types[EFFECT_ANSWER].name;
    const char *const comment = json_string_at(writing->call->arguments, "comment_id");
    const bool *const is_answer = writing->context;
    if (!writing_is_own(writing, refusal))
        return false;
    const struct stored_effect earlier =
        effects_by_key(round->db, writing->call->arena, writing->event.opening.id, EFFECT_ANSWER, key);
    const bool unsent = earlier.id && earlier.state < EFFECT_PARKED;
    writing->repeated = unsent ? text_equal(earlier.effect.text, comment) : *is_answer;
    if (writing->repeated) {
        writing->effect_id = unsent ? earlier.id : 0;
        return true;
    }
    struct event event = writing->event;
    event_retype(&event, POST_OPENING, EVENT_ANSWERED);
    event.opening.body = writing_present_body(writing);
    writing_add(round, writing, (struct effect){.kind = EFFECT_ANSWER, .key = key, .text = comment});
    writing_route(round, writing, &event);
    return true;
}

static void on_candidate(const struct github_reply *reply, void *context)
{
    struct writing *const writing = context;
    json_object *const node = json_at(reply->json, "data.node");
    if (reply->verdict.kind != GITHUB_MISSING && !reads_went_well(writing->call, reply->verdict))
        return;
    *(bool *)writing->context = json_true_at(node, "isAnswer");
    if (json_number_at(node, "discussion.databaseId") != writing->history.thread.opening.id)
        tool_fail(writing->call, "this discussion has no comment with that comment_id");
    else if (!json_true_at(node, "discussion.category.isAnswerable"))
        tool_fail(writing->call, "the category \"%s\" takes no answers",
                  text_or(writing->history.thread.category, ""));
    else
        writing_commit(writing, mark);
}

static void check_candidate(struct writing *writing)
{
    const struct tool_call *const call = writing->call;
    writing_put_discussion(writing);
    if (daemon_is_dry_run(call->daemon)) {
        writing_commit(writing, mark);
    } else if (reads_can_ask(writing->call)) {
        json_object *const variables = json_new_object(call->arena);
        json_put_string(variables, "id", json_string_at(call->arguments, "comment_id"));
        github_graphql(daemon_github(call->daemon), &(struct github_place){.repository = call->repository},
                       answer_query, variables, on_candidate, writing);
    }
}

static void start_mark_answer(struct tool_call *call)
{
    writing_find_thread(writing_new(call, ARENA_NEW(call->arena, bool)), true, check_candidate);
}

const struct tool mark_answer_tool = {
    .name = "github_discussion_mark_answer",
    .description = "Mark a comment as the answer to a discussion that you created, in place of any earlier "
                   "answer. The category must take answers. " WRITING_ADVICE,
    .arguments = (const struct tool_argument[]){REPOSITORY_ARGUMENTS,
                                                NUMBER_ARGUMENT,
                                                {"comment_id", ARGUMENT_TEXT,
                                                 "The comment's id, as github_discussion_get gives it.",
                                                 .required = true},
                                                {0}},
    .nature = TOOL_REPLACES,
    .idempotent = true,
    .publishes = true,
    .start = start_mark_answer,
};
