/* The tools that post a comment: a reply as it was written, or one whose block the router writes. */
#include "base/clock.h"
#include "engine/enqueue.h"
#include "mcp/tools/steering.h"
#include "mcp/tools/submission.h"
#include "mcp/tools/tool_write.h"
#include "post/comment.h"
#include "routing/handoff/subjects.h"
#include "store/handoffs.h"

/* Names the handoff in the block, so that the same words about another handoff are another write. */
static bool address_answer(struct transaction *tx, struct tool_write *job, struct submission *submission,
                           struct error *refusal)
{
    struct arena *const arena = job->call->arena;
    struct meta meta;
    if (!submission->fields)
        return true;
    if (meta_read(arena, markdown_outline(arena, meta_write(arena, submission->fields)), &meta, refusal) ==
        META_BROKEN)
        return false;
    if (!meta_is_answer(meta.type))
        return true;
    const struct answer answer = {
        .message = {.from = job->event.caller, .moment = {job->event.opening.updated_at, 0}},
        .handoff_id = meta.handoff_id,
        .fingerprints = meta.fingerprints,
        .attempt = meta.attempt,
    };
    const struct handoffs subjects = subjects_find(arena, &job->stored.thread, &answer, &(bool){false});
    struct texts ids = {0};
    job->offers = 0;
    const struct handoff *earliest = NULL;
    ARRAY_EACH (handoff, &subjects) {
        if (subjects_is_outdated(&answer, *handoff))
            return FAIL(refusal, "%s has been offered again since that attempt; stop, and do not answer it",
                        (*handoff)->id);
        texts_add(arena, &ids, (*handoff)->id);
        if (handoff_is_offered(*handoff) && text_equal_nocase((*handoff)->agent, job->event.caller))
            job->offers += (*handoff)->offers;
        if ((*handoff)->has_comments &&
            (!earliest || (*handoff)->comments_offered < earliest->comments_offered))
            earliest = *handoff;
    }
    /* This comes before the answer is routed, since that may make a new offer. */
    if (earliest)
        steering_put_comments(tx, job->call, job->stored.thread.key, earliest);
    /* A plea for a person needs no handoff. */
    if (meta.type == MESSAGE_ESCALATE)
        return true;
    if (!ids.count)
        return FAIL(refusal, "the answer matches no handoff to %s in this thread", job->event.caller);
    if (ids.count > 1 && !meta.fingerprints.count)
        return FAIL(refusal, "several handoffs could be meant; give one as handoff_id: %s",
                    texts_join(arena, &ids, ", "));
    if (ids.count > 1)
        return true;
    const struct handoff *const handoff = subjects.items[0];
    submission->fields = meta.json;
    if (!meta.handoff_id)
        json_put_string(meta.json, "handoff_id", handoff->id);
    /* As in an offer's respond_with, for those who read the thread. */
    if (job->call->tool->posts != MESSAGE_PLAIN && !meta.to)
        json_put_string(meta.json, "to", policy_originator(&job->call->config->policy, &handoff->message));
    if (job->call->tool->posts != MESSAGE_PLAIN && !meta.fingerprints.count && handoff->findings.count)
        json_put_string(meta.json, "finding_fingerprint", handoff->findings.items->fingerprint);
    return true;
}

static bool add_comment(struct transaction *tx, struct tool_write *job, const struct submission *submission,
                        struct error *refusal)
{
    struct arena *const arena = job->call->arena;
    if (job->event.locked && !submission->fields)
        return FAIL(refusal, "the %s is locked, so it takes no comment", job->event.type->thread->noun);
    const char *const key = tool_write_claim(tx, job, EFFECT_COMMENT, submission_content(arena, submission));
    if (!key)
        return true;
    struct event event = job->event;
    const char *const body =
        submission_compose(arena, submission, event.caller, event.opening.id, key, refusal);
    if (!body)
        return false;
    event_retype(&event, POST_COMMENT, EVENT_CREATED);
    event.comment = (struct post){
        .id = tool_write_post_id(tx),
        .author = tx->own_login,
        .url = event.opening.url,
        .body = comment_without_marker(arena, body),
        .created_at = event.opening.updated_at,
        .updated_at = event.opening.updated_at,
    };
    if (!tool_write_check(tx, job, &event, refusal))
        return false;
    tool_write_add(tx, job, (struct effect){.kind = EFFECT_COMMENT, .key = key, .text = body});
    tool_write_route(tx, job, &event);
    /* A lock must not keep an agent from handing off or finishing its work. */
    if (event.locked) {
        struct stored_effect unsent = effects_by_id(tx->db, arena, job->effect_id);
        enqueue_set_state(tx->engine, &unsent, EFFECT_DROPPED, CAUSE_LOCKED);
    }
    return true;
}

/* An agent that took its response for the end would never deliver what the handoff waits for. */
static void put_awaited(struct transaction *tx, const struct tool_call *call, const char *handoff_id)
{
    static const char *const evidence[] = {
        [DONE_ON_PULL_REQUEST] = "a pull request that closes this issue and is no draft",
        [DONE_ON_PUSH] = "a new commit in this pull request",
        [DONE_ON_REVIEW] = "your review of the head commit, which approves or asks for changes"};
    const struct handoff handoff = handoffs_view(tx->db, tx->arena, handoff_id).handoff;
    if (!handoff.terms.done_when || !handoff_awaits_answer(&handoff))
        return;
    json_put_string(call->result, "awaiting", done_when_names[handoff.terms.done_when]);
    json_put_string(call->result, "warning",
                    text_format(call->arena,
                                "your response is only a claim: the handoff is done when GitHub shows %s. "
                                "If that does not come within %s, the attempt has failed",
                                evidence[handoff.terms.done_when],
                                duration_format(call->arena, tx->config->policy.limits.evidence_within)));
}

static bool post(struct transaction *tx, struct tool_write *job, struct error *refusal)
{
    const struct tool_call *const call = job->call;
    struct submission submission = *(const struct submission *)job->context;
    if (!address_answer(tx, job, &submission, refusal) || !add_comment(tx, job, &submission, refusal))
        return false;
    const char *const done = outcome_names[OUTCOME_DONE];
    if (call->tool->posts == MESSAGE_RESPONSE &&
        text_equal(text_or(json_string_at(call->arguments, "outcome"), done), done))
        put_awaited(tx, call, json_string_at(submission.fields, "handoff_id"));
    return true;
}

static json_object *fields_of(const struct tool_call *call, enum message_type type)
{
    json_object *const arguments = call->arguments;
    json_object *const fields = json_new_object(call->arena);
    json_put_string(fields, "version", "1");
    json_put_string(fields, "from", call->agent->name);
    json_put_string(fields, "to", json_string_at(arguments, "to"));
    json_put_string(fields, "message_type", message_type_names[type]);
    if (type != MESSAGE_HANDOFF)
        json_put_string(fields, "handoff_id", json_string_at(arguments, "handoff_id"));
    if (json_number_at(arguments, "attempt"))
        json_put_number(fields, "attempt", json_number_at(arguments, "attempt"));
    json_put_string(fields, "priority", json_string_at(arguments, "priority"));
    json_put_string(fields, "outcome", json_string_at(arguments, "outcome"));
    json_put_string(fields, "action_requested", json_string_at(arguments, "action"));
    json_put_string(fields, "finding_fingerprint", json_string_at(arguments, "fingerprint"));
    if (json_at(arguments, "finding_type"))
        json_put_string(json_put_object(fields, "context"), "finding_type",
                        json_string_at(arguments, "finding_type"));
    return redact_json(call->arena, call->config->policy.redactor, fields);
}

static void say(struct tool_call *call)
{
    const enum message_type type = call->tool->posts;
    struct submission *const submission = ARENA_NEW(call->arena, struct submission);
    /* Only an acknowledgement may lack one. */
    const char *const body = json_string_at(call->arguments, "body");
    struct error error;
    if (type == MESSAGE_HANDOFF &&
        policy_agent(&call->config->policy, json_string_at(call->arguments, "to")) == call->agent) {
        tool_fail(call, "\"to\" is yourself; name another agent, or leave it to the rules");
    } else if (!submission_read(call, body ? body : "On it.", submission, &error)) {
        tool_fail(call, "%s", error.message);
    } else if (type != MESSAGE_PLAIN && submission->fields) {
        tool_fail(call, "%s writes the rj-meta block itself: leave it out of the body", call->tool->name);
    } else {
        if (type != MESSAGE_PLAIN)
            submission->fields = fields_of(call, type);
        tool_write_find_thread(tool_write_new(call, post, submission), false, tool_write_commit);
    }
}

/* clang-format off */
#define THREAD_ARGUMENTS \
    {"handoff_id", ARGUMENT_TEXT, .help = "A handoff's id, as in its notice. It also names the thread."}, \
    {"owner", ARGUMENT_TEXT, .help = "The repository's owner, if there is no handoff_id."}, \
    {"repo", ARGUMENT_TEXT, .help = "The repository's name, if there is no handoff_id."}, \
    {"number", ARGUMENT_NUMBER, "The thread's number, if there is no handoff_id.", .least = 1, .most = INT32_MAX}
#define BODY_ARGUMENT(help) {"body", ARGUMENT_TEXT, help ", in Markdown and without an rj-meta block.", .required = true}
#define ATTEMPT_ARGUMENT {"attempt", ARGUMENT_NUMBER, "From the offer, so that an answer to an older one is refused.", .most = INT32_MAX}
#define COMMENTS_ADVICE "\"comments\" in the result holds what people have written since the offer: check that you have heeded it. "
#define PRIORITY_ARGUMENT {"priority", ARGUMENT_TEXT, "How severe the finding is.", .choices = severity_names}
/* clang-format on */

const struct tool reply_tool = {
    .name = "github_discussion_reply",
    .kind = DISCUSSION,
    .description = "Post a comment in a discussion, as yourself. To hand off or answer work, prefer the "
                   "handoff_ tools. " QUEUED_ADVICE,
    .arguments = {REPOSITORY_ARGUMENTS,
                  NUMBER_ARGUMENT,
                  {"body", ARGUMENT_TEXT,
                   "The comment, in Markdown. An rj-meta block in it must be from you.", .required = true}},
    .nature = TOOL_ADDS,
    .posts = MESSAGE_PLAIN,
    .start = say,
};

const struct tool handoff_send_tool = {
    .name = "handoff_send",
    .description = "Hand work to another agent, in an existing discussion, issue or pull request. "
                   "routing.handoffs says who "
                   "got it; if it is absent, nobody did. The outcome reaches you as a notice. " QUEUED_ADVICE,
    .arguments =
        {THREAD_ARGUMENTS,
         BODY_ARGUMENT("What you found and what you need"),
         {"to", ARGUMENT_TEXT, .help = "The agent to give it to. Without it, the router's rules choose."},
         PRIORITY_ARGUMENT,
         {"action", ARGUMENT_TEXT, "What the other agent is to do.", .choices = action_names + ACTION_SCAN},
         {"finding_type", ARGUMENT_TEXT, .help = "A label for rules to match, such as credential-exposure."},
         {"fingerprint", ARGUMENT_TEXT,
          .help = "A stable name for the finding, so that it is not worked on twice."}},
    .nature = TOOL_ADDS,
    .posts = MESSAGE_HANDOFF,
    .start = say,
};

const struct tool handoff_acknowledge_tool = {
    .name = "handoff_acknowledge",
    .description = "Say that you have taken a handoff, before you start the work, or it will be offered "
                   "again or to another agent. End it with handoff_respond. " COMMENTS_ADVICE QUEUED_ADVICE,
    .arguments = {THREAD_ARGUMENTS,
                  {"body", ARGUMENT_TEXT, .help = "What you are going to do, in Markdown."},
                  ATTEMPT_ARGUMENT},
    .nature = TOOL_ADDS,
    .posts = MESSAGE_ACKNOWLEDGE,
    .start = say,
};

const struct tool handoff_respond_tool = {
    .name = "handoff_respond",
    .description = "End a handoff that you were given, and tell its sender the result. If its offer has a "
                   "done_when other than response, \"done\" is only a claim until GitHub shows that work: "
                   "\"awaiting\" in the result says so. " COMMENTS_ADVICE QUEUED_ADVICE,
    .arguments =
        {THREAD_ARGUMENTS,
         BODY_ARGUMENT("What you did and found"),
         {"outcome", ARGUMENT_TEXT,
          "done (the default): it is settled. confirmed: the problem is real and stays, so a person is "
          "called. failed: you could not do the work. later: you cannot work now, and it is to be offered "
          "again.",
          .choices = outcome_names},
         {"action", ARGUMENT_TEXT, "Further work, which opens a new handoff. Leave it out if there is none.",
          .choices = action_names + ACTION_SCAN},
         {"to", ARGUMENT_TEXT, .help = "The agent for that further work. By default, the handoff's sender."},
         PRIORITY_ARGUMENT,
         ATTEMPT_ARGUMENT},
    .nature = TOOL_ADDS,
    .posts = MESSAGE_RESPONSE,
    .start = say,
};

const struct tool handoff_escalate_tool = {
    .name = "handoff_escalate",
    .description = "Call a person to a handoff or a thread, when no agent can or should decide. Put your "
                   "question in the body, and then stop: if they answer, the work is offered again with "
                   "their answer. " COMMENTS_ADVICE QUEUED_ADVICE,
    .arguments = {THREAD_ARGUMENTS, BODY_ARGUMENT("Why a person is needed"), ATTEMPT_ARGUMENT},
    .nature = TOOL_ADDS,
    .posts = MESSAGE_ESCALATE,
    .start = say,
};
