#include "routing/handoff/adoption.h"

#include "base/clock.h"
#include "post/block.h"
#include "routing/handoff/answers.h"
#include "routing/handoff/comments.h"
#include "routing/handoff/lifecycle.h"

/* The post that the block names can't be found from it, unless that is the opening one. */
static struct message message_of(const struct draft *draft, json_object *block)
{
    const struct event *const event = draft->event;
    const struct thread *const thread = draft->thread;
    const char *const comment = json_string_at(block, "parent_comment_id");
    const bool trusted =
        reading_trusts_title(draft->policy, thread, event->opening.author, thread->title_hash);
    struct message message = {
        .post_id = comment ? event->comment.id : thread->id,
        .node_id = text_or(comment, thread->node_id),
        .url = thread->url,
        .moment.at = event->comment.created_at,
        .from = json_string_at(block, "from"),
        .title = draft_redact(draft, event->title),
        .post = comment ? event_post_key(draft->arena, event) : POST_KEY_OPENING,
        .meta = json_new_object(draft->arena),
        .trusted = trusted,
    };
    clock_parse(json_string_at(block, "timestamp"), &message.moment.at);
    return message;
}

static void adopt_handoff(struct draft *draft)
{
    struct arena *const arena = draft->arena;
    json_object *const block =
        block_last(arena, markdown_outline(arena, text_or(draft->event->comment.body, "")));
    const char *const id = json_string_at(block, "handoff_id");
    if (!id || thread_handoff(draft->thread, id) || !json_string_at(block, "from") ||
        !text_equal(draft->reading->own_effect, comments_routing_key(draft, id)))
        return;
    struct proposal proposal = {
        .message = message_of(draft, block),
        .agent = policy_party(draft->policy, json_string_at(block, "to")),
        .action = (enum action)MAX(names_find(action_names, json_string_at(block, "action_requested")), 0),
        .hop = 1,
        .terms = {.done_when =
                      (enum done_when)MAX(names_find(done_when_names, json_string_at(block, "done_when")), 0),
                  .commit = json_string_at(block, "commit"),
                  .is_round = json_string_at(block, "commit") != NULL},
        .requested = true,
        .no_reply = true,
        .adopted_id = id,
    };
    proposal.terms.is_to_author = proposal.terms.is_round && proposal.terms.done_when == DONE_ON_PUSH;
    /* A block says "low" also for a finding without one of the four severities, which gets no label. */
    struct meta rated = {.severity = json_string_at(block, "priority")};
    if (text_equal(rated.severity, "low") &&
        !texts_has(&draft->event->labels, text_format(arena, "%sseverity:low", draft->policy->label_prefix)))
        rated.severity = NULL;
    const struct texts fingerprints = json_texts_at(arena, block, "finding_fingerprints");
    ARRAY_EACH (fingerprint, &fingerprints)
        *ARRAY_ADD(arena, &proposal.findings) =
            finding_of_post(arena, &rated, text_or(proposal.message.title, "(untitled)"), *fingerprint);
    if (proposal.agent && proposal.findings.count)
        answers_open(draft, &proposal);
}

void adoption_take(struct draft *draft)
{
    if (draft->situation->facts.is_unknown_echo)
        adopt_handoff(draft);
    ARRAY_EACH (each, &draft->thread->handoffs)
        if (handoff_is_unfinished(*each) &&
            text_equal(draft->reading->own_effect,
                       comments_escalation_key(draft, *each, (*each)->escalations + 1)))
            lifecycle_escalate(draft, *each, "the thread shows that it had been escalated");
}
