#include "routing/chain/evidence.h"

#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"

static bool has_login(const struct policy *policy, const char *name, const char *login)
{
    const struct agent *const agent = policy_agent(policy, name);
    return agent && texts_has(&agent->logins, login);
}

bool evidence_is_by(const struct policy *policy, const char *agent, const char *login)
{
    return agent && (!login || has_login(policy, agent, login) ||
                     (texts_has(&policy->trusted, login) && text_contains(login, "[bot]")));
}

void evidence_settle(struct draft *draft, struct handoff *handoff, const struct evidence *evidence)
{
    if (!handoff_awaits_answer(handoff) && !handoff_is_pending(handoff))
        return;
    if (handoff->run.is_running) {
        handoff->run.evidence = *evidence;
        draft_touch(draft, handoff);
        draft_note(draft, "%s is resolved once its run ends: %s", handoff->id, evidence->words);
        return;
    }
    const char *const by =
        handoff_is_at_work(handoff) || evidence_is_by(draft->policy, handoff->agent, evidence->login)
            ? handoff->agent
            : text_or(evidence->login, "GitHub");
    json_object *const news = notice_news_of_answer(
        draft, &(struct answer){.message = {.from = by,
                                            .url = evidence->url,
                                            .moment.at = handoff->offers + handoff->escalations}});
    /* Whoever asked for the work hears of it. Rounds and escalations are the rules' doing. */
    if (handoff->agents.count && !handoff->terms.is_round && !text_equal_nocase(by, handoff->message.from))
        notice_originator(draft, handoff, news);
    lifecycle_resolve(draft, handoff, by, evidence->words, news);
}

bool evidence_end_run(struct draft *draft, struct handoff *handoff)
{
    const struct evidence evidence = handoff->run.evidence;
    if (!evidence.words || !handoff_is_offered(handoff))
        return false;
    handoff->run.is_running = false;
    evidence_settle(draft, handoff, &evidence);
    return true;
}

void evidence_take_review(struct draft *draft)
{
    const struct event *const event = draft->event;
    struct pull *const pull = &draft->thread->pull;
    const char *const login = event->comment.author;
    const bool approves = text_equal(event->review.state, REVIEW_APPROVED);
    const bool judges = approves || text_equal(event->review.state, REVIEW_CHANGES_REQUESTED);
    const bool clears = approves && policy_is_person(draft->policy, login);
    if (!draft->reading->trusted || map_get(&draft->done, MARK_DISMISSED) ||
        !text_equal(event->review.commit, pull->state.head))
        return;
    if (judges)
        texts_include(draft->arena, &pull->reviewers, login);
    pull->is_approved |= clears;
    if (judges)
        pull->last_request = approves || !pull->is_read ? 0 : draft->situation->event_id;
    const struct evidence review = {approves ? "approved" : "asked for changes", login, event->comment.url};
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        const bool is_awaited =
            handoff->terms.done_when == DONE_ON_REVIEW && has_login(draft->policy, handoff->agent, login);
        /* Reopening the pull request must not ask for this review again. */
        if (is_awaited && judges && handoff->revivable) {
            handoff->revivable = false;
            handoff->changed = true;
        }
        if ((is_awaited && judges) || (handoff->terms.is_guard && clears))
            evidence_settle(draft, handoff, &review);
        else if (is_awaited)
            lifecycle_acknowledge(draft, handoff, handoff->agent);
    }
}

void evidence_take_assignment(struct draft *draft)
{
    const struct event *const event = draft->event;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        if ((*handoff)->terms.done_when == DONE_ON_PULL_REQUEST &&
            text_equal_nocase(event->sender, event->assignee) &&
            has_login(draft->policy, (*handoff)->agent, event->assignee))
            lifecycle_acknowledge(draft, *handoff, (*handoff)->agent);
}
