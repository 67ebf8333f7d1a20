#include "routing/handoff/internal_events.h"

#include "base/clock.h"
#include "routing/chain/evidence.h"
#include "routing/handoff/comments.h"
#include "routing/handoff/edits.h"
#include "routing/handoff/lifecycle.h"
#include "routing/handoff/notice.h"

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

static const char *assign(struct draft *draft, struct handoff *handoff, const char *name)
{
    const char *const agent = policy_party(draft->policy, name);
    if (!name)
        return "it has no agent; reassign it to one";
    if (!agent)
        return text_format(draft->arena, "%s is not a known agent", name);
    if (draft->thread->gone)
        return text_format(draft->arena, "its %s is gone", draft->thread->kind->noun);
    if (!policy_lets_see(draft->policy, policy_agent(draft->policy, agent), &draft->thread->repository))
        return text_format(draft->arena, "%s is not among the repositories of %s",
                           draft->thread->repository.name, agent);
    const char *const obstacle = lifecycle_obstacle(draft, agent, &handoff->message);
    if (obstacle)
        return obstacle;

    const bool first = !handoff->agents.count;
    const bool moves = !text_equal_nocase(agent, handoff->agent);
    const char *const reason = moves ? "an operator reassigned it" : "an operator offered it again";
    if (moves)
        notice_cancelled(draft, handoff, reason);
    thread_lift_stop(draft->thread);
    handoff->by_stranger = false;
    lifecycle_assign(draft, handoff, agent, reason);
    if (first)
        comments_routing(draft, handoff, NULL);
    return NULL;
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
        return assign(draft, handoff, handoff->agent);
    case EVENT_REASSIGN:
        return assign(draft, handoff, draft->event->handoff.agent);
    case EVENT_CANCEL:
        if (handoff->state == HANDOFF_RESOLVED || handoff->state == HANDOFF_CANCELLED)
            return text_format(draft->arena, "it is %s already", handoff_state_names[handoff->state]);
        if (handoff->state == HANDOFF_ESCALATED)
            thread_lift_stop(draft->thread);
        lifecycle_cancel(draft, handoff, "an operator cancelled it", false);
        break;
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
