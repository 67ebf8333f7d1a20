#include "routing/handoff/answers.h"

#include <string.h>

#include "routing/chain/evidence.h"
#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"
#include "routing/handoff/subjects.h"

enum {
    MOST_EARLY_ANSWERS = 20
};

static void open_next_hop(struct draft *draft, const struct answer *answer, const struct handoff *parent)
{
    const char *const target = answer->to ? answer->to : policy_originator(draft->policy, &parent->message);
    struct proposal proposal = {
        .message = answer->message,
        .agent = text_equal_nocase(target, answer->message.from) ? NULL : target,
        .escalation = "the response asks for more work, and there is no agent to give it to",
        .action = answer->action,
        .by_stranger = parent->by_stranger,
    };
    opening_follow(draft, &proposal, parent);
    /* The findings' titles are the parent's text. */
    proposal.message.trusted &= parent->message.trusted;
    const bool relabelled = !text_equal(parent->priority, parent->findings.items[0].severity);
    ARRAY_EACH (original, &parent->findings) {
        struct finding *const finding = ARRAY_ADD(draft->arena, &proposal.findings);
        *finding = *original;
        finding->severity = text_or(answer->severity, relabelled ? parent->priority : finding->severity);
    }
    answers_open(draft, &proposal);
}

static void take_response(struct draft *draft, const struct answer *answer, struct handoff *handoff)
{
    const char *const by = answer->message.from;
    /* An action that was only copied from the router's block asks for nothing. */
    const bool copied = answer->via_router && answer->action == handoff->action;
    const bool hops = answer->action != ACTION_UNSAID && answer->action != ACTION_NONE && !copied;
    const bool gives_up = answer->outcome == OUTCOME_FAILED || answer->outcome == OUTCOME_LATER;
    const bool is_claim = handoff->terms.done_when && answer->outcome == OUTCOME_DONE &&
                          !answer->by_maintainer && handoff_awaits_answer(handoff);
    const bool is_shown = text_equal_nocase(by, handoff->agent) && evidence_end_run(draft, handoff);
    if (is_claim || is_shown) {
        if (!is_shown)
            lifecycle_claim(draft, handoff, by);
        if (hops && !gives_up)
            open_next_hop(draft, answer, handoff);
        return;
    }
    /* A failure by an agent that has since lost the handoff is not held against the one that has it. */
    const bool settles =
        gives_up ? handoff_is_offered(handoff) && text_equal_nocase(by, handoff->agent)
                 : handoff_is_unfinished(handoff) ||
                       (handoff->state == HANDOFF_ESCALATED && (hops || answer->outcome == OUTCOME_DONE));
    /* Two agents that answer each other's answers would otherwise be woken for ever. */
    if (!settles && handoff->late_responses++ >= draft->policy->limits.rounds_per_thread) {
        draft_note(draft, "%s has had too many responses (limits.rounds_per_thread)", handoff->id);
        return;
    }
    json_object *const news = notice_news_of_answer(draft, answer);
    if (!text_equal_nocase(by, handoff->message.from) && !handoff->terms.is_round &&
        answer->outcome != OUTCOME_LATER)
        notice_originator(draft, handoff, news);
    draft->urgency = MIN(draft->urgency, handoff_rank(handoff));
    if (settles && answer->by_maintainer && handoff->state == HANDOFF_ESCALATED)
        thread_lift_stop(draft->thread);

    if (settles && answer->outcome == OUTCOME_FAILED) {
        lifecycle_miss(draft, handoff, text_format(draft->arena, "%s could not do the work", handoff->agent),
                       &answer->message);
    } else if (settles && answer->outcome == OUTCOME_LATER) {
        lifecycle_defer(draft, handoff);
    } else if (settles && answer->outcome == OUTCOME_CONFIRMED && !hops) {
        const char *const reason =
            text_format(draft->arena, "%s confirmed that the problem is real and stays", by);
        if (!text_equal_nocase(by, handoff->agent))
            notice_cancelled(draft, handoff, reason);
        lifecycle_ask(draft, handoff, reason, &answer->message);
    } else if (settles) {
        if (answer->by_maintainer && answer->by_label)
            handoff->order = draft->decision.ruling.order =
                (struct handoff_order){VERB_RESOLVE, .by = by, VIA_LABEL, answer->message.moment};
        lifecycle_resolve(draft, handoff, by, NULL, news);
    }
    if (hops && !gives_up && handoff->state != HANDOFF_CANCELLED)
        open_next_hop(draft, answer, handoff);
}

static const char *plea(const struct draft *draft, const struct answer *answer)
{
    return text_format(draft->arena, "%s asked for a person", answer->message.from);
}

/* The thread shows that the handoff had passed to this agent, which the store did not know. */
static void take_over(struct draft *draft, struct handoff *handoff, const char *agent)
{
    texts_add(draft->arena, &handoff->agents, agent);
    if (!handoff_awaits_answer(handoff))
        return;
    lifecycle_release(draft, handoff);
    handoff->agent = agent;
    handoff->attempt = 1;
    lifecycle_enter(draft, handoff, HANDOFF_OPEN,
                    text_format(draft->arena, "the thread shows that %s had it", agent));
}

static void apply(struct draft *draft, const struct answer *answer, struct handoff *handoff)
{
    /* A store that is being rebuilt does not know the deadlines that have passed. */
    if (subjects_is_outdated(answer, handoff) && !answer->is_history) {
        draft_note(draft, "it answers an earlier offer of %s", handoff->id);
        return;
    }
    if (answer->type != MESSAGE_RESPONSE && subjects_is_by_former_agent(answer, handoff)) {
        draft_note(draft, "%s no longer has %s", answer->message.from, handoff->id);
        return;
    }
    if (subjects_is_overtaken(answer, handoff)) {
        draft_note(draft, "%s has been offered again since", handoff->id);
        return;
    }
    if (answer->message.moment.at >= handoff->answered_at) {
        handoff->answered_at = answer->message.moment.at;
        handoff->answered_in = answer->message.moment.comment_id;
    }
    handoff->changed = true;
    if (!answer->by_maintainer && !texts_has(&handoff->agents, answer->message.from))
        take_over(draft, handoff, answer->message.from);
    if (answer->type == MESSAGE_ACKNOWLEDGE)
        lifecycle_acknowledge(draft, handoff, answer->message.from);
    else if (answer->type == MESSAGE_RESPONSE)
        take_response(draft, answer, handoff);
    else if (handoff_is_unfinished(handoff))
        lifecycle_ask(draft, handoff, plea(draft, answer), &answer->message);
}

static void keep(struct arena *arena, struct answers *early, struct answer answer, bool used)
{
    if (early->count == MOST_EARLY_ANSWERS)
        *early = (struct answers){.items = early->items + 1, .count = early->count - 1};
    /* What has found a subject already is not also meant for a post of the same second that arrives later. */
    if (used && !answer.message.moment.comment_id)
        answer.message.moment.at--;
    *ARRAY_ADD(arena, early) = answer;
}

bool answers_take(struct draft *draft, const struct answer *answer)
{
    bool ambiguous = false;
    const struct handoffs subjects = subjects_find(draft->arena, draft->thread, answer, &ambiguous);
    const bool awaited = subjects.count && handoff_awaits_answer(subjects.items[0]);
    if (answer->type == MESSAGE_ESCALATE && (ambiguous || !awaited)) {
        struct proposal alone = {answer->message, .escalation = plea(draft, answer), .hop = 1,
                                 .requested = true, .is_question = true};
        *ARRAY_ADD(draft->arena, &alone.findings) = opening_redact(draft, &draft->reading->findings.items[0]);
        answers_open(draft, &alone);
        return true;
    }
    if (ambiguous)
        return false;

    const bool was_stopped = draft->thread->stopped;
    ARRAY_EACH (handoff, &subjects)
        apply(draft, answer, *handoff);
    /* The posts that the stop has refused are still to be routed, and this is no answer to them. */
    if (was_stopped && !draft->thread->stopped)
        return true;
    const bool may_be_early = answer->by_label || (!awaited && !(answer->handoff_id && subjects.count));
    if (may_be_early && (answer->message.moment.comment_id >= 0 || answer->is_history))
        keep(draft->arena, &draft->thread->early_answers, *answer, subjects.count > 0);
    if (!subjects.count)
        draft_note(draft, "no handoff to %s is known here yet, so its answer is kept", answer->message.from);
    return true;
}

void answers_resolve(struct draft *draft, struct handoff *handoff, const struct handoff_order *order)
{
    const struct message message = {.post_id = draft->thread->id,
                                    .url = text_or(draft->event->comment.url, draft->thread->url),
                                    .moment = order->moment,
                                    .from = handoff_order_giver(order),
                                    .trusted = true};
    take_response(draft, &(struct answer){MESSAGE_RESPONSE, message, .by_maintainer = true}, handoff);
}

bool answers_take_plain(struct draft *draft)
{
    const struct post *const comment = &draft->event->comment;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        const struct agent *const agent = policy_agent(draft->policy, handoff->agent);
        if (!agent || !agent->plain_answer_pattern || !comment->body ||
            !texts_has(&agent->logins, comment->author) || !handoff_awaits_answer(handoff) ||
            handoff->state == HANDOFF_QUEUED || comment->created_at < handoff->message.moment.at ||
            comment->id == handoff->message.post_id)
            continue;
        const bool responds = pattern_find(agent->plain_answer_pattern, comment->body, strlen(comment->body),
                                           0, NULL, 0) == PATTERN_FOUND;
        struct answer answer = {responds ? MESSAGE_RESPONSE : MESSAGE_ACKNOWLEDGE,
                                .message = draft_message(draft)};
        answer.message.from = agent->name;
        if (draft_once(draft, text_format(draft->arena, "plain %s", message_type_names[answer.type])))
            apply(draft, &answer, handoff);
        return true;
    }
    return false;
}

/* Applies the answers that arrived before this new handoff did. */
static void catch_up(struct draft *draft, struct handoff *handoff)
{
    struct answers rest = {0}, due = {0};
    /* Nobody can have seen a post that a tool has only just made. */
    if (handoff->message.moment.comment_id < 0 && !draft->situation->facts.is_history)
        return;
    ARRAY_EACH (answer, &draft->thread->early_answers) {
        /* A round bears the time of the pull request's last change, which may be the label's. */
        const bool fits = subjects_include(answer, handoff) &&
                          !(answer->by_label && handoff->terms.is_round && !handoff->adopted) &&
                          (answer->by_label || answer->message.post_id != handoff->message.post_id) &&
                          (!answer->handoff_id || text_equal_nocase(answer->handoff_id, handoff->id));
        if (fits)
            *ARRAY_ADD(draft->arena, &due) = *answer;
        /* A label speaks for every handoff before it. */
        if (!fits || answer->by_label)
            *ARRAY_ADD(draft->arena, &rest) = *answer;
    }
    draft->thread->early_answers = rest;
    ARRAY_EACH (answer, &due)
        apply(draft, answer, handoff);
}

void answers_open(struct draft *draft, const struct proposal *proposal)
{
    struct handoff *const handoff = opening_propose(draft, proposal);
    if (!handoff)
        return;
    catch_up(draft, handoff);
    if (handoff->state == HANDOFF_QUEUED)
        lifecycle_offer(draft, handoff, false, NULL);
}
