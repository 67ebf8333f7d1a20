#include "routing/chain/chains.h"

#include <inttypes.h>

#include "base/clock.h"
#include "routing/chain/evidence.h"
#include "routing/chain/links.h"
#include "routing/handoff/answers.h"
#include "routing/handoff/notice.h"

#define RESULT_MERGED "merged"

/* What a chain's handoffs and pull requests come to. */
struct survey {
    size_t handoffs;
    const struct handoff *last;
    const struct pull_news *pull; /* the merged one, or else the last */
    bool is_pending, is_escalated;
};

static void survey_pull(struct survey *survey, const struct pull_news *pull)
{
    if (!survey->pull || survey->pull->status != PULL_MERGED)
        survey->pull = pull;
    survey->is_pending |= pull->status == PULL_DRAFT || pull->status == PULL_OPEN;
    survey->is_escalated |= pull->is_escalated;
}

/* NULL while it goes on, and for a handoff that nothing followed from. */
static const char *result_of(const struct survey *survey)
{
    if (survey->handoffs < 2 && !survey->pull)
        return NULL;
    if (survey->pull && survey->pull->status == PULL_MERGED)
        return RESULT_MERGED;
    if (survey->is_escalated)
        return handoff_state_names[HANDOFF_ESCALATED];
    if (survey->is_pending)
        return NULL;
    /* If its pull requests were all given up, only a person can have resolved it, and just now. */
    const bool is_resolved = survey->last->state == HANDOFF_RESOLVED &&
                             (!survey->pull || (survey->last->escalations && survey->last->changed));
    return handoff_state_names[is_resolved ? HANDOFF_RESOLVED : HANDOFF_CANCELLED];
}

static void report_result(struct draft *draft, struct handoff *first)
{
    const struct thread *const thread = draft->thread;
    const struct pull_news own = thread->kind->has_commits ? links_news(draft) : (struct pull_news){0};
    struct survey survey = {.last = first};
    ARRAY_EACH (each, &thread->handoffs) {
        if (!text_equal(handoff_chain(*each), first->id))
            continue;
        survey.handoffs++;
        survey.last = *each;
        survey.is_pending |= handoff_is_pending(*each);
        survey.is_escalated |= (*each)->state == HANDOFF_ESCALATED && !thread_is_closed(thread);
    }
    ARRAY_EACH (pull, &thread->pulls)
        if (text_equal(pull->chain, first->id))
            survey_pull(&survey, pull);
    if (own.number)
        survey_pull(&survey, &own);
    const char *const result = result_of(&survey);
    if (!result || text_equal(result, first->chain_result))
        return;
    first->chain_result = result;
    first->changed = true;
    notice_chain_ended(draft, first, survey.pull);
}

static void set_stall_timer(struct draft *draft, bool runs)
{
    *ARRAY_ADD(draft->arena, &draft->decision.timers) = (struct timer_change){
        EVENT_STALLED,
        runs ? clock_after(draft->situation->now, draft->policy->limits.stalled_after) : UNLIMITED};
}

static void watch_for_stall(struct draft *draft)
{
    struct thread *const thread = draft->thread;
    bool is_active = false;
    ARRAY_EACH (handoff, &thread->handoffs)
        is_active |=
            !(*handoff)->terms.is_stall && (handoff_is_pending(*handoff) || handoff_awaits_answer(*handoff));
    ARRAY_EACH (handoff, &thread->handoffs)
        if (is_active && (*handoff)->terms.is_stall && (*handoff)->state == HANDOFF_ESCALATED)
            evidence_settle(draft, *handoff, &(struct evidence){"the work has gone on", .url = thread->url});
    const bool is_idle = !is_active && !thread->pull.is_closed && !thread->gone &&
                         (thread->pull.chain.chain || thread->handoffs.count);
    const bool has_new_head = !text_equal(thread->pull.state.head, draft->situation->thread->pull.state.head);
    if (is_idle != thread->pull.is_idle || (is_idle && has_new_head))
        set_stall_timer(draft, is_idle);
    thread->pull.is_idle = is_idle;
}

/* However a person has let a guarded pull request pass, the rules behind that one are now tried. */
static void follow_guards(struct draft *draft)
{
    struct pull *const pull = &draft->thread->pull;
    ARRAY_EACH (handoff, &draft->thread->handoffs) {
        const struct handoff *const before = (*handoff)->changed && (*handoff)->terms.is_guard
                                                 ? thread_handoff(draft->situation->thread, (*handoff)->id)
                                                 : NULL;
        if (before && before->state == HANDOFF_ESCALATED && (*handoff)->state == HANDOFF_RESOLVED &&
            !pull->is_closed) {
            texts_include(draft->arena, &pull->cleared, (*handoff)->terms.rule);
            draft->decision.repeated_event = pull->guarded_event;
        }
    }
}

static enum pull_stage stage_of(const struct draft *draft)
{
    const struct pull *const pull = &draft->thread->pull;
    if (!pull->first_handoff || pull->is_closed || draft->thread->gone ||
        !policy_serves(draft->policy, &draft->thread->repository))
        return PULL_OFF_BOARD;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if (handoff_is_unfinished(*handoff) && handoff_is_review(*handoff))
            return PULL_UNDER_REVIEW;
    return pull->state.is_draft                                           ? PULL_AWAITS_READINESS
           : !pull->checks && policy_has_checks_rule(draft->policy, NULL) ? PULL_AWAITS_CHECKS
           : pull->checks == CHECKS_FAILED                                ? PULL_AWAITS_FIX
                                                                          : PULL_AWAITS_REVIEW;
}

/* For the board, and for the figures of the agent whose pull request it is. */
static void note_progress(struct draft *draft)
{
    const struct thread *const thread = draft->thread;
    struct pull *const pull = &draft->thread->pull;
    const struct agent *const author = policy_agent_of_login(draft->policy, pull->author);
    const char *const agent = text_or(pull->chain.holder, author ? author->name : NULL);
    pull->first_handoff =
        text_or(pull->chain.chain, thread->handoffs.count ? handoff_chain(thread->handoffs.items[0]) : NULL);
    pull->stage = stage_of(draft);
    if (pull->first_handoff && pull->state.is_merged && !pull->merged_at)
        pull->merged_at =
            draft->situation->facts.is_backfill ? MAX(pull->closed_changed_at, 1) : draft->situation->now;
    if (agent && pull->first_handoff && pull->is_counted != pull->is_closed) {
        pull->is_counted = pull->is_closed;
        draft_measure(draft, agent, pull->state.is_merged ? MEASURE_PULLS_MERGED : MEASURE_PULLS_CLOSED,
                      pull->is_closed ? 1 : -1);
    }
}

void chains_settle(struct draft *draft)
{
    const struct thread *const thread = draft->thread;
    if (thread->detail == DETAIL_NONE || !thread->id)
        return;
    if (thread->kind->has_commits) {
        follow_guards(draft);
        watch_for_stall(draft);
        links_report(draft);
        note_progress(draft);
    }
    struct map moved = {0};
    ARRAY_EACH (handoff, &thread->handoffs)
        if ((*handoff)->changed || thread->pulls.count || thread->kind->has_commits)
            map_add(draft->arena, &moved, handoff_chain(*handoff));
    ARRAY_EACH (handoff, &thread->handoffs)
        if (map_get(&moved, (*handoff)->id) && !(*handoff)->leader && !handoff_chain_has_ended(*handoff))
            report_result(draft, *handoff);
}

static const char *awaited(const struct pull *pull, const struct policy *policy)
{
    if (pull->state.is_draft)
        return "to be made ready for review";
    if (!pull->checks && policy_has_checks_rule(policy, NULL))
        return "for a result of its checks";
    if (pull->checks == CHECKS_FAILED)
        return "for a fix of its failed checks";
    return pull->reviewers.count ? "for a merge, or a new commit" : "for a review";
}

void chains_take_stall(struct draft *draft)
{
    const struct thread *const thread = draft->thread;
    const struct pull *const pull = &thread->pull;
    if (!pull->is_idle)
        return;
    ARRAY_EACH (link, &draft->situation->facts.links)
        if (link->is_active) {
            draft_note(draft, "the work on #%" PRId64 " goes on", link->issue);
            set_stall_timer(draft, true);
            return;
        }
    const struct handoff *const first = thread->handoffs.count ? thread->handoffs.items[0] : NULL;
    const char *const title =
        text_format(draft->arena, "Pull request %" PRId64 " has stalled", thread->number);
    const char *const originator = pull->chain.chain ? pull->chain.originator
                                   : first           ? policy_originator(draft->policy, &first->message)
                                                     : NULL;
    struct proposal proposal = {
        .message = {thread->id,
                    thread->node_id,
                    thread->url,
                    {pull->seen_at, 0},
                    text_or(originator, pull->author),
                    .title = title,
                    .post = POST_KEY_OPENING,
                    .trusted = originator != NULL},
        .escalation = text_format(draft->arena, "nothing has happened for %s, and the pull request waits %s",
                                  duration_format(draft->arena, draft->policy->limits.stalled_after),
                                  awaited(pull, draft->policy)),
        .terms.is_stall = true,
        .requested = true,
        .by_stranger = first ? first->by_stranger : pull->chain.by_stranger,
    };
    *ARRAY_ADD(draft->arena, &proposal.findings) =
        (struct finding){draft_id(draft, "stall", "%zu", thread->handoffs.count), title,
                         .severity = text_or(pull->chain.priority, first ? first->priority : "")};
    answers_open(draft, &proposal);
}
