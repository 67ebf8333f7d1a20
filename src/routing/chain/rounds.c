#include "routing/chain/rounds.h"

#include "routing/chain/evidence.h"
#include "routing/chain/head.h"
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
    return draft->thread->pull.is_closed || event->closed || map_get(&draft->done, MARK_DISMISSED) ||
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
                                  event->review.state, event->comment.url, event->comment.created_at};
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
        /* A forced push may bring a commit back. Its review still stands then, but nothing else does. */
        const bool stands = !handoff->terms.is_outdated || handoff->terms.done_when == DONE_ON_REVIEW ||
                            handoff_awaits_answer(handoff);
        if (!draft->event->comment.id && handoff->state != HANDOFF_CANCELLED && !handoff->adopted && stands &&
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

static void withdraw_reviews(struct draft *draft, struct handoff *handoff, bool is_dismissal)
{
    const char *const post = event_post_key(draft->arena, draft->event);
    struct terms *const terms = &handoff->terms;
    const __typeof__(terms->reviews) cited = terms->reviews;
    terms->reviews = (__typeof__(terms->reviews)){0};
    ARRAY_EACH (review, &cited)
        if (!(is_dismissal ? text_equal(review->post, post)
                           : text_equal(review->state, REVIEW_CHANGES_REQUESTED) &&
                                 text_equal_nocase(review->author, draft->event->comment.author) &&
                                 review->at <= draft->event->comment.created_at))
            *ARRAY_ADD(draft->arena, &terms->reviews) = *review;
    if (terms->reviews.count == cited.count)
        return;
    draft_touch(draft, handoff);
    if (terms->is_round && !terms->reviews.count && !terms->checks)
        lifecycle_cancel(draft, handoff,
                         is_dismissal ? "the review was dismissed" : "the reviewer has approved after all",
                         false);
}

void rounds_follow_review(struct draft *draft)
{
    const struct event *const event = draft->event;
    struct pull *const pull = &draft->thread->pull;
    const bool is_dismissal = event_is(event, EVENT_DISMISSED);
    if (is_dismissal)
        draft_once(draft, MARK_DISMISSED);
    if (!text_equal(event->review.commit, pull->state.head) ||
        !(is_dismissal || (event_is(event, EVENT_CREATED) && draft->reading->trusted &&
                           text_equal(event->review.state, REVIEW_APPROVED))))
        return;
    const bool lifts_approval =
        is_dismissal && pull->is_approved && policy_is_person(draft->policy, event->comment.author);
    ARRAY_EACH (handoff, &draft->thread->handoffs) {
        if (handoff_awaits_answer(*handoff) && !(*handoff)->run.evidence.words)
            withdraw_reviews(draft, *handoff, is_dismissal);
        if (lifts_approval && (*handoff)->terms.is_guard)
            (*handoff)->terms.is_outdated = (*handoff)->changed = true;
    }
    if (lifts_approval) {
        pull->is_approved = false;
        pull->cleared = (struct texts){0};
        head_renew_checks(draft);
    }
}
