#include "routing/chain/links.h"

#include <inttypes.h>

#include "post/closing.h"
#include "routing/chain/evidence.h"
#include "routing/chain/head.h"
#include "routing/handoff/lifecycle.h"

/* Whether the event shows a pull request's text, and that may join a chain. */
static bool may_join(const struct situation *situation)
{
    const struct event *const event = situation->event;
    return event->pull.head && !event->pull.is_fork && !event->comment.id && !event->is_repeat &&
           situation->reading->text_trusted;
}

static struct texts closed_issues(struct arena *arena, const struct situation *situation)
{
    struct texts numbers = {0}, names = repository_names(arena, &situation->thread->repository);
    texts_add(arena, &names, situation->event->repository);
    closing_add_issues(arena, situation->reading->outline, &names, &numbers);
    if (situation->reading->title_trusted)
        closing_add_issues(arena, markdown_outline(arena, situation->event->title), &names, &numbers);
    return numbers;
}

struct texts links_wanted(struct arena *arena, const struct situation *situation)
{
    const struct texts *const joined = &situation->thread->pull.issues;
    if (event_is(situation->event, EVENT_STALLED))
        return *joined;
    const struct texts closed = may_join(situation) ? closed_issues(arena, situation) : (struct texts){0};
    return texts_without(arena, &closed, joined);
}

/* The newest handoff that waits or waited for a pull request, or else the newest. */
static struct handoff *lead_of(const struct thread *issue, const char *chain)
{
    struct handoff *lead = NULL;
    ARRAY_EACH (each, &issue->handoffs) {
        struct handoff *const handoff = *each;
        if (!handoff->leader && (handoff->state != HANDOFF_CANCELLED || handoff->revivable) &&
            (!chain || text_equal(chain, handoff_chain(handoff))) &&
            (!lead || handoff->terms.done_when == DONE_ON_PULL_REQUEST ||
             lead->terms.done_when != DONE_ON_PULL_REQUEST))
            lead = handoff;
    }
    return lead;
}

struct chain_link links_offered_by(const struct policy *policy, const struct thread *issue)
{
    const struct handoff *const lead = issue->kind == ISSUE ? lead_of(issue, NULL) : NULL;
    const struct handoff *const first = lead ? thread_handoff(issue, handoff_chain(lead)) : NULL;
    if (!first || (handoff_chain_has_ended(first) && !handoff_awaits_answer(lead)))
        return (struct chain_link){0};
    struct chain_link link = {issue->number,
                              first->id,
                              policy_originator(policy, &first->message),
                              lead->offers || lead->acknowledged_at ? lead->agent : NULL,
                              lead->priority,
                              .by_stranger = lead->by_stranger,
                              .is_at_work = handoff_is_at_work(lead)};
    ARRAY_EACH (handoff, &issue->handoffs)
        link.is_active |= handoff_awaits_answer(*handoff);
    return link;
}

struct pull_news links_news(const struct draft *draft)
{
    const struct thread *const thread = draft->thread;
    const struct pull *const pull = &thread->pull;
    struct pull_news news = {thread->number, .author = pull->author, .url = thread->url};
    news.status = pull->state.is_merged  ? PULL_MERGED
                  : pull->is_closed      ? PULL_CLOSED
                  : pull->state.is_draft ? PULL_DRAFT
                                         : PULL_OPEN;
    ARRAY_EACH (handoff, &thread->handoffs)
        news.is_escalated |= !pull->is_closed && (*handoff)->state == HANDOFF_ESCALATED;
    return news;
}

static void relay(struct draft *draft, const char *issue, struct pull_news news)
{
    struct relay *const relay = ARRAY_ADD(draft->arena, &draft->decision.relays);
    text_to_number(issue, &relay->number);
    relay->news = news;
}

static void leave_unnamed(struct draft *draft)
{
    struct pull *const pull = &draft->thread->pull;
    const struct texts named = closed_issues(draft->arena, draft->situation);
    const struct texts left = texts_without(draft->arena, &pull->issues, &named);
    struct pull_news news = links_news(draft);
    news.status = PULL_UNLINKED;
    ARRAY_EACH (issue, &left) {
        relay(draft, *issue, news);
        draft_note(draft, "it no longer closes #%s", *issue);
        draft->acted = true;
    }
    pull->issues = texts_without(draft->arena, &pull->issues, &left);
    if (!pull->issues.count)
        pull->chain = (struct chain_link){0};
}

void links_join(struct draft *draft)
{
    const struct event *const event = draft->event;
    struct pull *const pull = &draft->thread->pull;
    pull->is_read |= event->pull.head && !event->comment.id && !draft->reading->editor_unknown;
    /* An old version of the text has no say. */
    if (!may_join(draft->situation) || draft->thread->detail != DETAIL_ALL ||
        !text_equal(event->opening.hash, draft->decision.post.newest.hash))
        return;
    if (event_is(event, EVENT_EDITED) && draft->reading->title_trusted && !pull->is_closed)
        leave_unnamed(draft);
    ARRAY_EACH (link, &draft->situation->facts.links) {
        texts_include(draft->arena, &pull->issues, text_number(draft->arena, link->issue));
        draft_note(draft, "it joins the chain of #%" PRId64, link->issue);
        draft->acted = true;
        pull->reported = NULL;
        if (pull->chain.chain) {
            if (severity_rank(link->priority) < severity_rank(pull->chain.priority))
                pull->chain.priority = link->priority;
            continue;
        }
        /* Until now there may have been no author to hand its checks and reviews to. */
        if (pull->checks && !pull->is_closed)
            head_renew_checks(draft);
        draft->decision.repeated_event = pull->last_request;
        pull->chain = *link;
        pull->chain.holder = link->is_at_work || evidence_is_by(draft->policy, link->holder, pull->author)
                                 ? link->holder
                                 : NULL;
    }
}

void links_report(struct draft *draft)
{
    struct pull *const pull = &draft->thread->pull;
    if (!pull->issues.count)
        return;
    const struct pull_news news = links_news(draft);
    const char *const summary =
        record_print(draft->arena, &pull_news_shape,
                     &(struct pull_news){.status = news.status, .is_escalated = news.is_escalated});
    if (text_equal(summary, pull->reported))
        return;
    pull->reported = summary;
    ARRAY_EACH (issue, &pull->issues)
        relay(draft, *issue, news);
}

static void escalate_if_abandoned(struct draft *draft, const struct pull_news *pull)
{
    ARRAY_EACH (other, &draft->thread->pulls)
        if (text_equal(other->chain, pull->chain) && other->status != PULL_CLOSED &&
            other->status != PULL_UNLINKED)
            return;
    struct handoff *const lead = lead_of(draft->thread, pull->chain);
    if (lead && !thread_is_closed(draft->thread) && lead->state != HANDOFF_ESCALATED &&
        lead->state != HANDOFF_CANCELLED)
        lifecycle_escalate(
            draft, lead,
            text_format(draft->arena, "pull request %" PRId64 " %s, and the issue has no other", pull->number,
                        pull->status == PULL_CLOSED ? "was closed without a merge" : "no longer closes it"));
}

static void follow_status(struct draft *draft, const struct pull_news *pull)
{
    const bool is_merged = pull->status == PULL_MERGED;
    const struct evidence evidence = {text_format(draft->arena, "pull request %" PRId64 " %s", pull->number,
                                                  is_merged ? "was merged" : "is open"),
                                      pull->author, pull->url};
    if (pull->status == PULL_CLOSED || pull->status == PULL_UNLINKED) {
        escalate_if_abandoned(draft, pull);
        return;
    }
    ARRAY_EACH (other, &draft->thread->pulls)
        if (is_merged && other->status != PULL_MERGED && other->status != PULL_UNLINKED &&
            text_equal(other->chain, pull->chain))
            *ARRAY_ADD(draft->arena, &draft->decision.relays) = (struct relay){other->number, *pull};
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        const bool is_awaited = handoff->terms.done_when == DONE_ON_PULL_REQUEST && !handoff->leader;
        /* The look-up at the issue's close lagged, and did not show this merge. */
        if (is_merged && handoff->revivable && text_equal(handoff_chain(handoff), pull->chain))
            lifecycle_resolve(draft, handoff, "GitHub", evidence.words, NULL);
        else if (is_awaited && pull->status == PULL_DRAFT)
            lifecycle_acknowledge(draft, handoff, handoff->agent);
        else if (is_awaited || (is_merged && text_equal(handoff_chain(handoff), pull->chain)))
            evidence_settle(draft, handoff, &evidence);
    }
}

static struct pull_news *find_pull(const struct thread *issue, int64_t number)
{
    ARRAY_EACH (pull, &issue->pulls)
        if (pull->number == number)
            return pull;
    return NULL;
}

/* Another pull request has done this one's work, unless this one closes further issues. */
static void give_way(struct draft *draft, const struct pull_news *merged)
{
    struct pull *const pull = &draft->thread->pull;
    const struct evidence evidence = {
        text_format(draft->arena, "pull request %" PRId64 " was merged", merged->number), "GitHub",
        merged->url};
    if (pull->issues.count != 1 || !text_equal(pull->chain.chain, merged->chain))
        return;
    pull->chain.holder = NULL;
    draft->acted = true;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        evidence_settle(draft, *handoff, &evidence);
}

void links_take_news(struct draft *draft)
{
    if (draft->thread->kind->has_commits && draft->event->pulls.count) {
        give_way(draft, draft->event->pulls.items);
        return;
    }
    ARRAY_EACH (news, &draft->event->pulls) {
        struct pull_news *known = find_pull(draft->thread, news->number);
        const char *const chain = known ? known->chain : links_offered_by(draft->policy, draft->thread).chain;
        /* A look-up lists anyone's. */
        if (!chain || (known ? known->status == PULL_MERGED : !policy_trusts(draft->policy, news->author)))
            continue;
        const bool has_changed = !known || known->status != news->status;
        known = known ? known : ARRAY_ADD(draft->arena, &draft->thread->pulls);
        *known = *news;
        known->chain = chain;
        draft->acted = true;
        if (has_changed)
            follow_status(draft, known);
    }
}

bool links_await_closers(struct draft *draft)
{
    bool is_at_stake = false;
    ARRAY_EACH (handoff, &draft->thread->handoffs)
        is_at_stake |= handoff_is_pending(*handoff) || handoff_awaits_answer(*handoff);
    /* What it has heard of its pull requests may be older than their merge. */
    bool has_merge = false;
    ARRAY_EACH (pull, &draft->thread->pulls)
        has_merge |= pull->status == PULL_MERGED;
    is_at_stake |= draft->thread->pulls.count && !has_merge;
    return is_at_stake && draft->thread->kind == ISSUE && policy_serves_kind(draft->policy, PULL_REQUEST) &&
           draft_await(draft, (struct look_up_request){.closers = true, .outwaits_lag = true},
                       "whether a merge has closed it");
}
