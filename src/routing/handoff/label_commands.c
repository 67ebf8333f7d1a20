#include "routing/handoff/label_commands.h"

#include <inttypes.h>

#include "routing/handoff/answers.h"
#include "routing/handoff/labels.h"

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
    if (has_it_in_hand(draft, agent, proposal.message.moment.at)) {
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
        /* Noted, so that the post's own event, should it come later, hands off nothing more. */
        opening_is_news(draft, agent, finding);
        *ARRAY_ADD(draft->arena, &proposal.findings) = opening_redact(draft, finding);
    }
    answers_open(draft, &proposal);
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

void label_commands_take(struct draft *draft)
{
    const struct event *const event = draft->event;
    const char *value = NULL;
    const enum label_group group = labels_parse(draft->policy, event->label, &value);
    if (group == LABEL_FOREIGN)
        return;
    if (!draft_once(draft, text_format(draft->arena, "label %s %s %" PRId64, event->label,
                                       text_or(event->caller, event->sender), reading_moment(event).at))) {
        draft_note(draft, "this label has been heard of before");
        return;
    }
    draft->commanding_label = event->label;
    if (group == LABEL_HANDOFF)
        hand_off(draft, policy_party(draft->policy, value));
    else if (group == LABEL_SEVERITY)
        set_severity(draft, severity_names[names_find(severity_names, value)]);
    else if (group == LABEL_STATE && text_equal_nocase(value, handoff_state_names[HANDOFF_ACKNOWLEDGED]))
        answer(draft, MESSAGE_ACKNOWLEDGE);
    else if (group == LABEL_STATE && text_equal_nocase(value, handoff_state_names[HANDOFF_RESOLVED]))
        answer(draft, MESSAGE_RESPONSE);
}
