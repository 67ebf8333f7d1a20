#include "routing/handoff/internal_events.h"

#include "base/clock.h"
#include "routing/chain/evidence.h"
#include "routing/handoff/edits.h"
#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"
#include "routing/handoff/orders.h"

static void take_room(struct draft *draft, struct handoff *handoff)
{
    const struct agent *const agent = policy_agent(draft->policy, handoff->agent);
    if (!agent || handoff->state != HANDOFF_QUEUED || handoff->retry.is_waiting)
        return;
    const struct load *const load = &draft->decision.loads[agent - draft->policy->agents.items];
    if (load_room(load, agent) > 0 && (!handoff->by_stranger || load_admits_stranger(load, agent)))
        lifecycle_offer(draft, handoff, true, "its turn came");
}

static void follow_leader(struct draft *draft, struct handoff *follower)
{
    const struct handoff_event *const ending = &draft->event->handoff;
    const int state = names_find(handoff_state_names, ending->state);
    if (!handoff_awaits_leader(follower))
        return;
    if (state < 0) {
        edits_reopen(draft, follower, follower->message.moment,
                     text_format(draft->arena, "%s, which it joined, was cancelled", follower->leader));
        return;
    }
    lifecycle_enter(
        draft, follower, (enum handoff_state)state,
        text_format(draft->arena, "%s, which it joined, was %s", follower->leader, ending->state));
    if (ending->news && !follower->silent)
        notice_originator(draft, follower, ending->news);
    if (state == HANDOFF_CANCELLED)
        notice_given_up(draft, follower);
}

static void follow_config(struct draft *draft, struct handoff *handoff)
{
    const char *const name = policy_party(draft->policy, handoff->agent);
    const int64_t now = draft->situation->now;
    if (!handoff_is_unfinished(handoff) || (!name && handoff->suspended))
        return;
    /* The file may have been saved by mistake, or by halves. */
    if (!name) {
        draft_note(draft, "%s is no longer in the configuration; its work waits for %s", handoff->agent,
                   duration_format(draft->arena, policy_grace(draft->policy)));
        handoff->suspended = handoff->due_at == UNLIMITED ? UNLIMITED : MAX(handoff->due_at - now, 1);
        handoff->suspended_at = now;
        handoff->due_at = now + policy_grace(draft->policy);
        draft_touch(draft, handoff);
        return;
    }
    if (!text_equal(name, handoff->agent)) {
        draft_note(draft, "%s is now called %s", handoff->agent, name);
        handoff->agent = name;
        texts_include(draft->arena, &handoff->agents, name);
        draft_touch(draft, handoff);
    }
    lifecycle_check_reach(draft, handoff);
}

static const char *take_order(struct draft *draft, struct handoff *handoff, enum verb verb)
{
    const struct handoff_event *const given = &draft->event->handoff;
    const int64_t now = draft->situation->now;
    const struct handoff_order order = {
        verb, verb == VERB_ASSIGN ? given->agent : NULL, given->by,
        (enum order_way)MAX(names_find(order_way_names, text_or(given->via, "")), 0),
        .moment = {now - now % SECOND, 0}};
    return orders_give(draft, handoff, order, given->state);
}

const char *internal_events_take(struct draft *draft)
{
    struct handoff *const handoff = thread_handoff(draft->thread, draft->event->handoff.id);
    if (!handoff)
        return "there is no such handoff";
    if (!policy_serves(draft->policy, &draft->thread->repository) && !event_is(draft->event, EVENT_CANCEL)) {
        const char *const reason =
            text_format(draft->arena, "%s is no longer in repositories", draft->thread->repository.name);
        if (!handoff_is_pending(handoff))
            return reason;
        lifecycle_cancel(draft, handoff, reason, true);
        return NULL;
    }
    switch (draft->event->type->action) {
    case EVENT_OFFER_AGAIN:
        return take_order(draft, handoff, VERB_RETRY);
    case EVENT_REASSIGN:
        return take_order(draft, handoff, VERB_ASSIGN);
    case EVENT_CANCEL:
        return take_order(draft, handoff, VERB_CANCEL);
    case EVENT_RESOLVE:
        return take_order(draft, handoff, VERB_RESOLVE);
    case EVENT_UNCLEAR:
        /* Whoever runs the backfill is told, so nobody is mentioned. */
        if (handoff_is_unfinished(handoff))
            lifecycle_enter(draft, handoff, HANDOFF_ESCALATED, draft->event->handoff.reason);
        break;
    case EVENT_DEADLINE:
        if (handoff->due_at > draft->situation->now || !evidence_end_run(draft, handoff))
            lifecycle_deadline(draft, handoff);
        break;
    case EVENT_PROGRESS:
        if (!handoff_is_offered(handoff) || !text_equal(handoff->agent, draft->event->handoff.agent))
            return "it is not offered to that agent";
        lifecycle_progress(draft, handoff, draft->event->handoff.reason);
        break;
    case EVENT_CAPACITY_FREED:
        take_room(draft, handoff);
        break;
    case EVENT_LEADER_ENDED:
        follow_leader(draft, handoff);
        break;
    default:
        follow_config(draft, handoff);
    }
    return NULL;
}
