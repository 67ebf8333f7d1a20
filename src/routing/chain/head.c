#include "routing/chain/head.h"

#include "routing/chain/evidence.h"
#include "routing/handoff/lifecycle.h"

enum {
    MOST_EARLIER_HEADS = 16
};

enum order {
    ORDER_OLDER,
    ORDER_NEWER,
    ORDER_UNCLEAR,
};

/* Of a commit other than the known head. GitHub's clock counts seconds, and two pushes can fall in one. */
static enum order order_of(const struct pull *pull, const struct event *event)
{
    const int64_t at = event->opening.updated_at;
    const bool follows = text_equal(event->pull.earlier_head, pull->state.head);
    if (!pull->state.head || at > pull->seen_at || (follows && at == pull->seen_at))
        return ORDER_NEWER;
    if (texts_has(&pull->earlier_heads, event->pull.head))
        return ORDER_OLDER;
    if (follows || (at == pull->seen_at && !event_type_webhook(event->type)))
        return ORDER_NEWER;
    return at < pull->seen_at ? ORDER_OLDER : ORDER_UNCLEAR;
}

static void remember_head(struct draft *draft, const char *commit)
{
    struct texts *const heads = &draft->thread->pull.earlier_heads;
    if (heads->count >= MOST_EARLIER_HEADS && !texts_has(heads, commit))
        *heads = (struct texts){.items = heads->items + 1, .count = heads->count - 1};
    texts_include(draft->arena, heads, commit);
}

static void end_work_on_other_commits(struct draft *draft, bool adopted_only)
{
    const struct event *const event = draft->event;
    const struct pull *const pull = &draft->thread->pull;
    const struct evidence push = {text_format(draft->arena, "%.7s was pushed", event->pull.head),
                                  event_is(event, EVENT_PUSHED) ? event->sender : NULL, draft->thread->url};
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        if (!handoff->terms.commit || handoff->run.evidence.words ||
            text_equal(handoff->terms.commit, pull->state.head) || (adopted_only && !handoff->adopted))
            continue;
        handoff->changed |= !handoff->terms.is_outdated;
        handoff->terms.is_outdated = true;
        if (handoff->revivable && handoff->terms.is_round) {
            handoff->revivable = false;
            handoff->changed = true;
        }
        if (handoff->terms.done_when == DONE_ON_PUSH || handoff->terms.is_stall)
            evidence_settle(draft, handoff, &push);
        else if (handoff_is_review(handoff) && handoff_awaits_answer(handoff))
            lifecycle_cancel(draft, handoff, push.words, false);
    }
}

static void take_new_head(struct draft *draft)
{
    const struct event *const event = draft->event;
    struct pull *const pull = &draft->thread->pull;
    remember_head(draft, pull->state.head);
    remember_head(draft, event->pull.earlier_head);
    pull->state.head = event->pull.head;
    pull->checks = CHECKS_NONE;
    pull->files = (struct changed_files){0};
    pull->reviewers = pull->cleared = (struct texts){0};
    pull->is_approved = false;
    draft->decision.reads_checks = !event_checks_result(event);
    end_work_on_other_commits(draft, false);
}

void head_renew_checks(struct draft *draft)
{
    draft->thread->pull.checks = CHECKS_NONE;
    draft->decision.reads_checks = !event_checks_result(draft->event);
}

static void learn_state(struct draft *draft, bool is_first)
{
    const struct event *const event = draft->event;
    struct pull *const pull = &draft->thread->pull;
    const int64_t at = event->opening.updated_at;
    if (at < pull->seen_at)
        return;
    /* Within one second only the event of the change counts, or checks that were read once all had settled,
     * or another look-up, which may lag, that finds it ready. */
    const bool tells_draft = is_first || at > pull->seen_at || event_is(event, EVENT_DRAFT_CHANGED) ||
                             event_checks_result(event) ||
                             (!event_type_webhook(event->type) && !event->pull.is_draft);
    if (tells_draft && pull->state.is_draft != event->pull.is_draft) {
        pull->state.is_draft = event->pull.is_draft;
        head_renew_checks(draft);
    }
    if (!text_equal(pull->state.base_branch, event->pull.base_branch))
        pull->files = (struct changed_files){0};
    pull->author = text_or(event->opening.author, "ghost");
    pull->state.branch = event->pull.branch;
    pull->state.base_branch = event->pull.base_branch;
    pull->state.is_fork = event->pull.is_fork;
    pull->seen_at = at;
}

static bool closes_or_reopens(const struct event *event)
{
    return event_is(event, EVENT_CLOSED) || event_is(event, EVENT_REOPENED);
}

/* Whether a close or a reopening is the latest. One often follows the other at once, to start CI. */
static bool is_latest_turn(struct draft *draft)
{
    const struct event *const event = draft->event;
    const struct pull *const pull = &draft->thread->pull;
    const int64_t at = event->opening.updated_at;
    if (at != pull->closed_changed_at || event->closed == pull->is_closed || !draft->situation->can_look_up)
        return at >= pull->closed_changed_at;
    return !draft_await(draft, (struct look_up_request){0}, "whether it is closed") &&
           event->closed == pull->was_found_closed;
}

static void learn_end(struct draft *draft, bool is_first)
{
    const struct event *const event = draft->event;
    struct pull *const pull = &draft->thread->pull;
    if (pull->state.is_merged)
        return;
    if (!event_type_webhook(event->type) && event->opening.updated_at >= pull->closed_changed_at)
        pull->was_found_closed = event->closed;
    if (event->pull.is_merged) {
        const struct evidence merge = {"the pull request was merged",
                                       event_is(event, EVENT_CLOSED) ? event->sender : "GitHub",
                                       draft->thread->url};
        pull->state.is_merged = pull->is_closed = true;
        ARRAY_EACH (handoff, &draft->thread->handoffs)
            evidence_settle(draft, *handoff, &merge);
    } else if (is_first || (closes_or_reopens(event) && is_latest_turn(draft))) {
        if (pull->is_closed && !event->closed)
            head_renew_checks(draft);
        pull->is_closed = event->closed;
    }
    /* Any event that agrees outdates earlier turns, but leaves room for one in its own second. */
    if (event->closed == pull->is_closed)
        pull->closed_changed_at =
            MAX(pull->closed_changed_at, event->opening.updated_at - !closes_or_reopens(event));
    /* Checks that ended while it was closed went unheard, even if the router never knew it to be closed. */
    draft->decision.reads_checks |= event_is(event, EVENT_REOPENED);
    if (pull->is_closed)
        pull->files = (struct changed_files){0};
}

void head_follow(struct draft *draft)
{
    const struct event *const event = draft->event;
    struct pull *const pull = &draft->thread->pull;
    const bool is_first = !pull->state.head;
    if (!event->pull.head || draft->thread->detail != DETAIL_ALL)
        return;
    if (!text_equal(event->pull.head, pull->state.head)) {
        const enum order order = order_of(pull, event);
        if (order == ORDER_UNCLEAR &&
            draft_await(draft, (struct look_up_request){0}, "which commit is the head"))
            return;
        /* If the look-up has not found it to be the head, it is not. A simulation has events in their order.
         */
        if (order == ORDER_NEWER || (order == ORDER_UNCLEAR && !draft->situation->can_look_up))
            take_new_head(draft);
        else
            remember_head(draft, event->pull.head);
    } else if (event_is(event, EVENT_LOOKED_UP)) {
        /* The router's old comments bring back handoffs whose pushes this store has never seen. */
        end_work_on_other_commits(draft, true);
    }
    if (text_equal(event->pull.head, pull->state.head) || event_is(event, EVENT_DRAFT_CHANGED))
        learn_state(draft, is_first);
    learn_end(draft, is_first);
    if (text_equal(event->files.commit, pull->state.head))
        pull->files = event->files;
    pull->is_watched = !pull->is_closed && (policy_trusts(draft->policy, event->opening.author) ||
                                            policy_has_checks_rule(draft->policy, rule_is_for_anyone));
    draft->decision.reads_checks &= pull->is_watched && policy_has_checks_rule(draft->policy, NULL);
}

bool head_is_overruled(const struct draft *draft)
{
    const struct event *const event = draft->event;
    return event->pull.head && closes_or_reopens(event) && event->closed != draft->thread->pull.is_closed;
}

bool head_has_news(const struct pull *pull, const struct event *result)
{
    if (pull->is_closed || result->closed)
        return false;
    if (!text_equal(result->pull.head, pull->state.head))
        return order_of(pull, result) == ORDER_NEWER;
    return event_checks_result(result) != pull->checks ||
           (pull->state.is_draft != result->pull.is_draft && result->opening.updated_at >= pull->seen_at);
}

void head_take_checks(struct draft *draft)
{
    const enum checks_result result = event_checks_result(draft->event);
    ARRAY_EACH (each, &draft->thread->handoffs) {
        struct handoff *const handoff = *each;
        struct terms *const terms = &handoff->terms;
        if (!terms->checks || terms->checks == result || handoff->run.evidence.words ||
            !handoff_awaits_answer(handoff) || !text_equal(terms->commit, draft->event->pull.head))
            continue;
        if (terms->is_round && !terms->reviews.count) {
            lifecycle_cancel(draft, handoff,
                             text_format(draft->arena, "the checks have now %s", checks_result_names[result]),
                             false);
        } else {
            terms->checks = CHECKS_NONE;
            terms->failed_checks = (struct checks){0};
            handoff->changed = true;
        }
    }
}
