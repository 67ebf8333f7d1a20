#include "routing/chain/rounds.h"

#include "routing/handoff/answers.h"
#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"

enum {
    MOST_REVIEWS_CITED = 10
};

bool rounds_include(const struct draft *draft, const struct rule *rule)
{
    const struct event *const event = draft->event;
    if (!rule || !draft->thread->pull.state.head || draft->reading->meta.type == MESSAGE_REPORT)
        return false;
    return draft->reading->is_verdict || event_is(event, EVENT_PUSHED) ||
           (!event->comment.id && !event->closed &&
            (!rule->handoff || rule->done_when == DONE_ON_PUSH || rule->done_when == DONE_ON_REVIEW));
}

const char *rounds_fingerprint(const struct draft *draft, const struct rule *rule)
{
    return draft_id(draft, "round", "%s %s", rule->name, draft->thread->pull.state.head);
}

bool rounds_is_stale(const struct draft *draft)
{
    const struct event *const event = draft->event;
    const char *const commit = event->type->post == POST_REVIEW ? event->review.commit : event->pull.head;
    return draft->thread->pull.is_closed || event->closed ||
           ((event_type_is_verdict(event->type) || event_is(event, EVENT_PUSHED)) &&
            !text_equal(commit, draft->thread->pull.state.head));
}

static void add_cause(struct draft *draft, struct terms *terms)
{
    const struct event *const event = draft->event;
    if (event_checks_result(event)) {
        terms->checks = event_checks_result(event);
        terms->failed_checks = (struct checks){0};
        ARRAY_EACH (check, &event->failed_checks)
            *ARRAY_ADD(draft->arena, &terms->failed_checks) =
                (struct check_link){draft_redact(draft, check->name), draft_redact(draft, check->url)};
    } else if (event->type->post == POST_REVIEW && terms->reviews.count < MOST_REVIEWS_CITED) {
        *ARRAY_ADD(draft->arena, &terms->reviews) =
            (struct cited_review){event_post_key(draft->arena, event), event->comment.author,
                                  event->review.state, event->comment.url};
    }
}

/* Why there is nothing to hand off; or NULL. Each review is a cause of its own, and has been checked for
 * that. */
static const char *reason_to_pass(const struct draft *draft, const struct proposal *proposal)
{
    const struct agent *const agent = policy_agent(draft->policy, proposal->agent);
    const struct texts *const reviewers = &draft->thread->pull.reviewers;
    if (agent && proposal->terms.done_when == DONE_ON_REVIEW &&
        texts_without(draft->arena, reviewers, &agent->logins).count < reviewers->count)
        return text_format(draft->arena, "%s has reviewed this commit already", agent->name);
    ARRAY_EACH (each, &draft->thread->handoffs) {
        const struct handoff *const handoff = *each;
        if (!proposal->agent && handoff->state == HANDOFF_ESCALATED &&
            text_equal_nocase(handoff->terms.rule, proposal->terms.rule))
            return text_format(draft->arena, "%s waits for a person already", handoff->id);
        if (!draft->event->comment.id && handoff->state != HANDOFF_CANCELLED && !handoff->adopted &&
            handoff_finding(handoff, proposal->findings.items->fingerprint))
            return text_format(draft->arena, "%s is about this commit already", handoff->id);
    }
    return NULL;
}

/* The handoff that its agent has here, or that was kept from it by the limit on rounds. One of an older
 * commit gives way. */
static struct handoff *find_current(struct draft *draft, const struct proposal *proposal)
{
    struct handoff *current = NULL;
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        const bool is_of_head = text_equal(handoff->terms.commit, draft->thread->pull.state.head);
        if (!proposal->agent || handoff->adopted || handoff->run.evidence.words ||
            (!text_equal(handoff->agent, proposal->agent) && !texts_has(&handoff->agents, proposal->agent)) ||
            !(handoff->terms.is_round && is_of_head ? handoff_awaits_answer(handoff)
                                                    : handoff_is_unfinished(handoff)))
            continue;
        if (handoff->terms.is_round && !is_of_head)
            lifecycle_cancel(draft, handoff, "a newer commit has taken its place", false);
        else
            current = handoff;
    }
    return current;
}

static void add_to(struct draft *draft, struct handoff *handoff, const struct proposal *proposal)
{
    const struct finding *const finding = proposal->findings.items;
    if (!handoff_finding(handoff, finding->fingerprint)) {
        handoff->findings.capacity = 0;
        *ARRAY_ADD(draft->arena, &handoff->findings) = *finding;
        handoff->findings_changed = true;
    }
    handoff->terms.commit = draft->thread->pull.state.head;
    add_cause(draft, &handoff->terms);
    draft_touch(draft, handoff);
    draft_note(draft, "it is added to %s, which %s has", handoff->id, handoff->agent);
    notice_updated(draft, handoff);
}

static const char *limit_on_fixes(const struct draft *draft, const struct proposal *proposal)
{
    const int64_t limit = draft->policy->limits.fix_rounds;
    int64_t count = 0;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        count += (*handoff)->terms.is_to_author && (*handoff)->agents.count;
    return proposal->terms.is_to_author && count >= limit
               ? text_format(draft->arena, "it has gone back to its author %s (limits.fix_rounds), and %s",
                             text_counted(draft->arena, count, "time"),
                             event_checks_result(draft->event) == CHECKS_FAILED
                                 ? "its checks have failed again"
                                 : "more is asked for")
               : NULL;
}

/* The work is for whoever started the chain, or else for the pull request's author. */
static void inherit(const struct draft *draft, struct proposal *proposal)
{
    const struct chain_link *const link = &draft->thread->pull.chain;
    const char *const author = draft->event->opening.author;
    const struct agent *const agent = policy_agent_of_login(draft->policy, author);
    const char *const originator = link->chain ? link->originator : agent ? agent->name : NULL;
    if (originator) {
        proposal->message.from = originator;
        /* That there is a block shows that the name is no stranger's. */
        proposal->message.meta = json_new_object(draft->arena);
    }
    proposal->by_stranger = draft_is_by_stranger(draft) || link->by_stranger;
    proposal->hop = 0;
    proposal->requested = !draft->thread->stopped;
}

void rounds_open(struct draft *draft, struct proposal *proposal)
{
    proposal->terms.is_round = true;
    proposal->terms.is_guard = !proposal->agent && !draft->event->comment.id;
    if (proposal->terms.is_guard)
        draft->thread->pull.guarded_event = draft->situation->event_id;
    const char *const reason = reason_to_pass(draft, proposal);
    if (reason) {
        draft_note(draft, "%s", reason);
        return;
    }
    struct handoff *const current = find_current(draft, proposal);
    if (current) {
        add_to(draft, current, proposal);
        return;
    }
    inherit(draft, proposal);
    add_cause(draft, &proposal->terms);
    proposal->terms.commit = draft->thread->pull.state.head;
    proposal->veto = limit_on_fixes(draft, proposal);
    answers_open(draft, proposal);
}
