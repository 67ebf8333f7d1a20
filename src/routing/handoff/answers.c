#include "routing/handoff/answers.h"

#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"
#include "routing/handoff/subjects.h"

enum {
    MOST_EARLY_ANSWERS = 20
};

static enum action action_asked(const struct answer *answer, const struct handoff *handoff)
{
    const bool copied = answer->via_router && answer->action == handoff->action;
    return answer->action == ACTION_UNSAID || copied ? ACTION_NONE : answer->action;
}

static void open_next_hop(struct draft *draft, const struct answer *answer, const struct handoff *parent)
{
    const char *const target = answer->to ? answer->to : policy_originator(draft->policy, &parent->message);
    struct proposal proposal = {
        .message = answer->message,
        .agent = text_equal_nocase(target, answer->message.from) ? NULL : target,
        .escalation = "the response asks for more work, and there is no agent to give it to",
        .action = answer->action,
        .hop = parent->hop + 1,
    };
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

static void take_failure(struct draft *draft, const struct answer *answer, struct handoff *handoff)
{
    /* A failure by an agent that has since lost the handoff is not held against the one that has it. */
    if (handoff_is_offered(handoff) && text_equal_nocase(answer->message.from, handoff->agent))
        lifecycle_miss(draft, handoff, text_format(draft->arena, "%s could not do the work", handoff->agent));
}

static void take_response(struct draft *draft, const struct answer *answer, struct handoff *handoff)
{
    const char *const by = answer->message.from;
    const bool hops = action_asked(answer, handoff) != ACTION_NONE;
    const bool settles =
        answer->outcome == OUTCOME_FAILED
            ? handoff_is_offered(handoff) && text_equal_nocase(by, handoff->agent)
            : subjects_liveness(handoff) == LIVE ||
                  (subjects_liveness(handoff) == AWAITS_PERSON && (hops || answer->outcome == OUTCOME_DONE));
    /* Two agents that answer each other's answers would otherwise be woken for ever. */
    if (!settles && handoff->late_responses++ >= draft->policy->limits.rounds_per_thread) {
        draft_note(draft, "%s has had too many responses (limits.rounds_per_thread)", handoff->id);
        return;
    }
    json_object *const news = notice_news_of_answer(draft, answer);
    if (!text_equal_nocase(by, handoff->message.from))
        notice_originator(draft, handoff, news);
    draft->urgency = MIN(draft->urgency, severity_rank(handoff->priority));

    if (answer->outcome == OUTCOME_FAILED) {
        take_failure(draft, answer, handoff);
        return;
    }
    if (settles && answer->outcome == OUTCOME_CONFIRMED && !hops) {
        const char *const reason =
            text_format(draft->arena, "%s confirmed that the problem is real and stays", by);
        if (!text_equal_nocase(by, handoff->agent))
            lifecycle_recall(draft, handoff, reason);
        lifecycle_escalate(draft, handoff, reason);
    } else if (settles) {
        lifecycle_resolve(draft, handoff, by, news);
    }
    if (hops && handoff->state != HANDOFF_CANCELLED)
        open_next_hop(draft, answer, handoff);
}

static const char *plea(const struct draft *draft, const struct answer *answer)
{
    return text_format(draft->arena, "%s asked for a person", answer->message.from);
}

static void apply(struct draft *draft, const struct answer *answer, struct handoff *handoff)
{
    handoff->answered_at = MAX(handoff->answered_at, answer->message.moment.at);
    handoff->changed = true;
    if (answer->type == MESSAGE_ACKNOWLEDGE)
        lifecycle_acknowledge(draft, handoff, answer->message.from);
    else if (answer->type == MESSAGE_RESPONSE)
        take_response(draft, answer, handoff);
    else if (handoff_is_unfinished(handoff))
        lifecycle_escalate(draft, handoff, plea(draft, answer));
}

static void keep(struct draft *draft, const struct answer *answer, bool used)
{
    struct thread *const thread = draft->thread;
    if (thread->early_answers.count == MOST_EARLY_ANSWERS) {
        thread->early_answers.items++;
        thread->early_answers.count--;
        thread->early_answers.capacity = 0;
    }
    struct answer *const kept = ARRAY_ADD(draft->arena, &thread->early_answers);
    *kept = *answer;
    /* What has found a subject already is not also meant for a post of the same second that arrives later. */
    if (used && !kept->message.moment.comment_id)
        kept->message.moment.at--;
}

static void escalate_alone(struct draft *draft, const struct answer *answer)
{
    struct proposal proposal = {
        .message = answer->message, .escalation = plea(draft, answer), .hop = 1, .requested = true};
    *ARRAY_ADD(draft->arena, &proposal.findings) = opening_redact(draft, &draft->reading->findings.items[0]);
    answers_open(draft, &proposal);
}

bool answers_take(struct draft *draft, const struct answer *answer)
{
    bool ambiguous = false;
    const struct handoffs subjects = subjects_find(draft->arena, draft->thread, answer, &ambiguous);
    const enum liveness found = subjects.count ? subjects_liveness(subjects.items[0]) : ENDED;
    if (answer->type == MESSAGE_ESCALATE && (ambiguous || found == ENDED)) {
        escalate_alone(draft, answer);
        return true;
    }
    if (ambiguous)
        return false;

    ARRAY_EACH (handoff, &subjects)
        apply(draft, answer, *handoff);
    const bool may_be_early = answer->by_label || (found == ENDED && !(answer->handoff_id && subjects.count));
    if (may_be_early && answer->message.moment.comment_id >= 0)
        keep(draft, answer, subjects.count > 0);
    if (!subjects.count)
        draft_note(draft, "no handoff to %s is known here yet, so its answer is kept", answer->message.from);
    return true;
}

/* Applies the answers that arrived before this new handoff did. */
static void catch_up(struct draft *draft, struct handoff *handoff)
{
    struct thread *const thread = draft->thread;
    struct thread rest = {0}, due = {0};
    /* Nobody can have seen a post that a tool has only just made. */
    if (handoff->message.moment.comment_id < 0)
        return;
    ARRAY_EACH (answer, &thread->early_answers) {
        const bool fits = subjects_include(answer, handoff) &&
                          (answer->by_label || answer->message.post_id != handoff->message.post_id) &&
                          (!answer->handoff_id || text_equal_nocase(answer->handoff_id, handoff->id));
        if (fits)
            *ARRAY_ADD(draft->arena, &due.early_answers) = *answer;
        /* A label speaks for every handoff before it. */
        if (!fits || answer->by_label)
            *ARRAY_ADD(draft->arena, &rest.early_answers) = *answer;
    }
    thread->early_answers = rest.early_answers;
    ARRAY_EACH (answer, &due.early_answers)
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
