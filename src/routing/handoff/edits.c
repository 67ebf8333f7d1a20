#include "routing/handoff/edits.h"

#include "routing/handoff/answers.h"
#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"

void edits_reopen(struct draft *draft, struct handoff *follower, struct moment moment, const char *reason)
{
    struct proposal proposal = {
        .message = follower->message,
        .findings = follower->findings,
        .agent = policy_party(draft->policy, follower->agent),
        .escalation = "its agent is no longer in the configuration",
        .action = follower->action,
        .hop = follower->hop,
        .from_report = follower->from_report,
    };
    proposal.message.moment = moment;
    lifecycle_enter(draft, follower, HANDOFF_CANCELLED, reason);
    answers_open(draft, &proposal);
}

/* The findings and, unless a label has set it since that time, the priority. */
static void replace_findings(struct draft *draft, struct handoff *handoff, const struct findings *findings,
                             int64_t at)
{
    handoff->findings = opening_most_severe_first(draft->arena, findings);
    if (!draft->thread->severity || draft->thread->severity_at < at)
        handoff->priority = handoff->findings.items[0].severity;
    if (handoff->state == HANDOFF_OPEN)
        *ARRAY_ADD(draft->arena, &draft->decision.rewritten) = notice_offer(draft, handoff);
    handoff->changed = handoff->findings_changed = draft->acted = true;
    draft->urgency = MIN(draft->urgency, severity_rank(handoff->priority));
}

static void regrade(struct draft *draft, struct handoff *handoff, const struct map *severities)
{
    struct findings findings = {0};
    bool differs = false, is_worse = false;
    ARRAY_EACH (before, &handoff->findings) {
        struct finding *const after = ARRAY_ADD(draft->arena, &findings);
        *after = *before;
        after->severity = text_or(map_get(severities, before->fingerprint), before->severity);
        differs |= !text_equal(after->severity, before->severity);
        is_worse |= severity_rank(after->severity) < severity_rank(before->severity);
    }
    if (!differs)
        return;
    const struct message edited = draft_message(draft);
    handoff->message.meta = edited.meta;
    replace_findings(draft, handoff, &findings, edited.moment.at);
    draft_note(draft, "the priority of %s is now %s", handoff->id, handoff->priority);
    /* It may now be more severe than the handoff that it joined. */
    if (handoff->leader && is_worse)
        edits_reopen(draft, handoff, edited.moment, "an edit made it more severe");
}

static bool is_of_post(const struct draft *draft, const struct handoff *handoff)
{
    return text_equal(handoff->message.post, event_post_key(draft->arena, draft->event));
}

void edits_regrade(struct draft *draft, const struct map *severities)
{
    const size_t count = draft->thread->handoffs.count;
    for (size_t i = 0; i < count; i++) {
        struct handoff *const handoff = draft->thread->handoffs.items[i];
        if (is_of_post(draft, handoff) && handoff->message.trusted && handoff->state != HANDOFF_RESOLVED &&
            handoff->state != HANDOFF_CANCELLED)
            regrade(draft, handoff, severities);
    }
}

void edits_vouch(struct draft *draft)
{
    const struct reading *const reading = draft->reading;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        if (handoff->message.trusted || handoff->message.meta || !reading->text_trusted ||
            !is_of_post(draft, handoff))
            continue;
        struct message message = draft_message(draft);
        if (!text_equal(message.hash, handoff->message.hash))
            continue;
        struct findings findings = {0};
        ARRAY_EACH (finding, &reading->findings) {
            opening_is_news(draft, handoff->agents.count ? handoff->agents.items[0] : handoff->agent,
                            finding);
            *ARRAY_ADD(draft->arena, &findings) = opening_redact(draft, finding);
        }
        const int64_t edited_at = message.moment.at;
        message.moment = handoff->message.moment;
        handoff->message = message;
        handoff->action = reading->meta.action ? reading->meta.action : handoff->action;
        replace_findings(draft, handoff, findings.count ? &findings : &handoff->findings, edited_at);
        draft_note(draft, "%s now has the post as trusted", handoff->id);
    }
}

void edits_delete(struct draft *draft)
{
    ARRAY_EACH (each, &draft->thread->handoffs)
        if (is_of_post(draft, *each) && (handoff_is_unfinished(*each) || (*each)->state == HANDOFF_JOINED))
            lifecycle_cancel(draft, *each, "its post was deleted", true);
}
