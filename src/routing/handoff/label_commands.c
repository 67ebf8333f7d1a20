#include "routing/handoff/label_commands.h"

#include <inttypes.h>

#include "base/clock.h"
#include "routing/handoff/answers.h"
#include "routing/handoff/approval.h"
#include "routing/handoff/labels.h"
#include "routing/handoff/orders.h"

/* One agent's label taken off and another's set within this time is one move. */
#define SWAP_WITHIN MINUTE

/* The agent has work here, or had it when the label was set. */
static bool has_it_in_hand(const struct draft *draft, const char *agent, int64_t labelled_at)
{
    ARRAY_EACH (each, &draft->thread->handoffs) {
        const struct handoff *const handoff = *each;
        const bool has_it = text_equal_nocase(handoff->agent, agent);
        const bool had_it = labelled_at < handoff->answered_at || labelled_at == handoff->message.moment.at;
        if ((has_it && handoff_is_unfinished(handoff)) ||
            (had_it && (has_it || texts_has(&handoff->agents, agent))))
            return true;
    }
    return false;
}

static bool is_by_maintainer(const struct draft *draft)
{
    return !draft->event->caller && texts_has(&draft->policy->maintainers, draft->event->sender);
}

/* Notes a maintainer's change of the agent's label, unless a later one is known. */
static bool is_latest_change(struct draft *draft, const char *agent)
{
    struct thread *const thread = draft->thread;
    const struct label_change change = {agent, reading_moment(draft->event).at};
    const __typeof__(thread->label_changes) known = thread->label_changes;
    ARRAY_EACH (earlier, &known)
        if (text_equal(earlier->agent, agent) && earlier->at > change.at) {
            draft_note(draft, "the label has been changed again since");
            return false;
        }
    thread->label_changes = (__typeof__(known)){0};
    ARRAY_EACH (other, &known)
        if (!text_equal(other->agent, agent))
            *ARRAY_ADD(draft->arena, &thread->label_changes) = *other;
    *ARRAY_ADD(draft->arena, &thread->label_changes) = change;
    return true;
}

/*
 * The webhooks of a swap come in either order. The other label is off already if the payload shows the
 * router's state, which is set together with it, and only the new agent's.
 */
static bool is_swapped_out(const struct draft *draft, const struct handoff *handoff,
                           const struct handoff_order *order)
{
    const struct handoff_order *const last = &handoff->order;
    if (handoff->state == HANDOFF_CANCELLED)
        return last->verb == VERB_CANCEL && last->via == VIA_LABEL &&
               text_equal_nocase(last->by, order->by) && order->moment.at < last->moment.at + SWAP_WITHIN;
    bool shows_state = false;
    ARRAY_EACH (label, &draft->event->labels) {
        const char *value;
        const enum label_group group = labels_parse(draft->policy, *label, &value);
        if (group == LABEL_HANDOFF && !text_equal_nocase(*label, draft->event->label))
            return false;
        shows_state |=
            group == LABEL_STATE && (text_equal_nocase(value, handoff_state_names[HANDOFF_OPEN]) ||
                                     text_equal_nocase(value, handoff_state_names[HANDOFF_ACKNOWLEDGED]));
    }
    return shows_state && handoff_is_unfinished(handoff) &&
           moment_no_later(handoff->message.moment, order->moment);
}

/* The agent's own escalated handoffs, or else all that are escalated, or else those that a swap has freed. */
static struct handoffs handoffs_to_move(const struct draft *draft, const struct handoff_order *order)
{
    struct handoffs own = {0}, escalated = {0}, swapped = {0};
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        if (text_equal(handoff->agent, order->agent) && handoff_is_unfinished(handoff))
            return (struct handoffs){0};
        struct handoffs *const list = text_equal(handoff->agent, order->agent) ? &own : &escalated;
        if (handoff->state == HANDOFF_ESCALATED && order->moment.at >= handoff->answered_at &&
            moment_no_later(handoff->message.moment, order->moment))
            *ARRAY_ADD(draft->arena, list) = handoff;
        else if (is_swapped_out(draft, handoff, order))
            *ARRAY_ADD(draft->arena, &swapped) = handoff;
    }
    return own.count ? own : escalated.count ? escalated : swapped;
}

static bool moves_work(struct draft *draft, const struct handoff_order *order)
{
    const struct handoffs handoffs = handoffs_to_move(draft, order);
    const char *refusal = NULL;
    ARRAY_EACH (handoff, &handoffs)
        refusal =
            text_or(orders_give(draft, *handoff, *order, handoff_state_names[(*handoff)->state]), refusal);
    if (refusal)
        orders_refuse(draft, refusal);
    return handoffs.count > 0;
}

static void hand_off(struct draft *draft, const char *agent)
{
    const struct reading *const reading = draft->reading;
    struct proposal proposal = {
        .message = draft_message(draft),
        .agent = agent,
        .action = reading->meta.action,
        .hop = 1,
        .requested = true,
    };
    if (reading->would_launder) {
        draft_note(draft, "%s is only in \"trusted\", and cannot hand on a stranger's post",
                   draft->event->sender);
        return;
    }
    const struct handoff_order order = orders_of_sender(draft, VERB_ASSIGN, agent);
    if (is_by_maintainer(draft) && !draft->event->command &&
        (!is_latest_change(draft, agent) || moves_work(draft, &order)))
        return;
    if (!draft->event->command && has_it_in_hand(draft, agent, proposal.message.moment.at)) {
        draft_note(draft, "%s has been given this thread already", agent);
        return;
    }
    /* The job stays what a rule made it. */
    ARRAY_EACH (earlier, &draft->thread->handoffs)
        if (((*earlier)->terms.instructions || (*earlier)->terms.done_when) && !(*earlier)->terms.is_round &&
            text_equal((*earlier)->message.post, POST_KEY_OPENING)) {
            const struct terms *const terms = &(*earlier)->terms;
            proposal.terms = (struct terms){terms->rule, terms->instructions, terms->bare_instructions,
                                            .done_when = terms->done_when};
            proposal.action = (*earlier)->action;
        }
    /* It is the agent with the tool that asks for the work, and that is to hear the outcome. */
    if (draft->event->caller && !text_equal_nocase(draft->event->caller, agent))
        proposal.message.from = draft->event->caller;
    const struct finding whole =
        finding_of_post(draft->arena, &reading->meta, text_or(proposal.message.title, "(untitled)"),
                        draft_id(draft, "thread", "identity"));
    for (size_t i = 0; i < MAX(reading->findings.count, 1U); i++) {
        const struct finding *const finding = reading->findings.count ? &reading->findings.items[i] : &whole;
        *ARRAY_ADD(draft->arena, &proposal.findings) = opening_redact(draft, finding);
    }
    const char *const refusal = approval_give(draft, &proposal.message, &proposal.findings, &order);
    if (refusal) {
        orders_refuse(draft, refusal);
        return;
    }
    /* Noted, so that the post's own event, should it come later, hands off nothing more. */
    ARRAY_EACH (finding, &proposal.findings)
        opening_is_news(draft, agent, finding);
    if (is_by_maintainer(draft))
        proposal.order = draft->decision.ruling.order = order;
    answers_open(draft, &proposal);
    if (draft->event->command)
        draft_react(draft, draft->event->command, REACTION_FOLLOWED);
}

/* Agents that poll take their own label off, so only a person's doing so counts. */
void label_commands_take_removal(struct draft *draft)
{
    const struct event *const event = draft->event;
    const char *value = NULL;
    if (labels_parse(draft->policy, event->label, &value) != LABEL_HANDOFF || event->caller ||
        !policy_is_person(draft->policy, event->sender))
        return;
    const char *const agent = policy_party(draft->policy, value);
    const struct handoff_order order = orders_of_sender(draft, VERB_CANCEL, NULL);
    if (!draft_once(draft, text_format(draft->arena, "unlabel %s %" PRId64, agent, order.moment.at)) ||
        !is_latest_change(draft, agent))
        return;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if (text_equal((*handoff)->agent, agent) && handoff_is_unfinished(*handoff) &&
            moment_no_later((*handoff)->message.moment, order.moment)) {
            const char *const refusal = orders_give(draft, *handoff, order, NULL);
            if (refusal)
                draft_note(draft, "%s goes on: %s", (*handoff)->id, refusal);
        }
}

static void set_severity(struct draft *draft, const char *severity)
{
    const struct moment moment = reading_moment(draft->event);
    if (moment.at < draft->thread->severity_at)
        return;
    draft->thread->severity = severity;
    draft->thread->severity_at = moment.at;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        if (moment_no_later(handoff->message.moment, moment) && !text_equal(handoff->priority, severity)) {
            handoff->priority = severity;
            handoff->changed = draft->acted = true;
            draft_note(draft, "the severity is now %s", severity);
        }
    }
}

static void answer_as(struct draft *draft, enum message_type type, const char *party, bool is_maintainer)
{
    const struct message message = {.post_id = draft->thread->id,
                                    .url = draft->thread->url,
                                    .moment = reading_moment(draft->event),
                                    .from = party,
                                    .trusted = true};
    answers_take(draft, &(struct answer){type, message, .by_label = true, .by_maintainer = is_maintainer});
}

static void answer(struct draft *draft, enum message_type type)
{
    const struct event *const event = draft->event;
    if (event->caller)
        answer_as(draft, type, event->caller, false);
    else if (texts_has(&draft->policy->maintainers, event->sender))
        answer_as(draft, type, event->sender, true);
    else
        ARRAY_EACH (agent, &draft->policy->agents)
            if (texts_has(&agent->logins, event->sender))
                answer_as(draft, type, agent->name, false);
}

/* A label that a rule waits for is no mistake, and one that is near no agent's may be another router's. */
static void refuse_misspelling(struct draft *draft, const char *name)
{
    const struct event *const event = draft->event;
    ARRAY_EACH (rule, &draft->policy->rules) {
        const struct criterion *const awaited = criteria_find(&rule->match, FIELD_LABEL_ADDED);
        if (awaited && texts_has(&awaited->words, event->label))
            return;
    }
    const struct texts names = policy_agent_names(draft->arena, draft->policy);
    if (!event->caller && policy_is_person(draft->policy, event->sender) && texts_nearest(&names, name) &&
        draft_once(draft,
                   text_format(draft->arena, "misspelt %s %" PRId64, event->label, reading_moment(event).at)))
        orders_refuse(draft, policy_unknown_agent(draft->arena, draft->policy, draft_redact(draft, name)));
}

void label_commands_take(struct draft *draft)
{
    const struct event *const event = draft->event;
    const char *value = NULL;
    const enum label_group group = labels_parse(draft->policy, event->label, &value);
    if (group == LABEL_FOREIGN) {
        if (value && text_equal(event->label, labels_of_handoff(draft->arena, draft->policy, value)))
            refuse_misspelling(draft, value);
        return;
    }
    if (event->command)
        draft->decision.ruling.command = text_format(draft->arena, "/rj assign %s", value);
    if (!draft_once(draft, text_format(draft->arena, "label %s %s %" PRId64, event->label,
                                       text_or(event->command, text_or(event->caller, event->sender)),
                                       reading_moment(event).at))) {
        draft_note(draft, "this label has been heard of before");
        return;
    }
    draft->commanding_label = event->command ? NULL : event->label;
    if (group == LABEL_HANDOFF)
        hand_off(draft, policy_party(draft->policy, value));
    else if (group == LABEL_SEVERITY)
        set_severity(draft, severity_names[names_find(severity_names, value)]);
    else if (group == LABEL_STATE && text_equal_nocase(value, handoff_state_names[HANDOFF_ACKNOWLEDGED]))
        answer(draft, MESSAGE_ACKNOWLEDGE);
    else if (group == LABEL_STATE && text_equal_nocase(value, handoff_state_names[HANDOFF_RESOLVED]))
        answer(draft, MESSAGE_RESPONSE);
}
