#include "routing/handoff/orders.h"

#include <inttypes.h>

#include "base/clock.h"
#include "routing/handoff/answers.h"
#include "routing/handoff/approval.h"
#include "routing/handoff/comments.h"
#include "routing/handoff/lifecycle.h"

/* The same order within this time is a second click, even if the agent has begun meanwhile. */
#define SECOND_CLICK MINUTE

struct handoff_order orders_of_sender(const struct draft *draft, enum verb verb, const char *agent)
{
    const struct event *const event = draft->event;
    return (struct handoff_order){verb, agent, text_or(event->caller, event->sender),
                                  event->comment.id || event->command ? VIA_COMMAND : VIA_LABEL,
                                  .moment = reading_moment(event)};
}

static const char *obstacle_to(const struct draft *draft, const struct handoff *handoff, const char *name)
{
    const char *const agent = policy_party(draft->policy, name);
    if (!name)
        return "it has no agent; assign it to one";
    if (!agent)
        return policy_unknown_agent(draft->arena, draft->policy, name);
    if (draft->thread->gone)
        return text_format(draft->arena, "its %s is gone", draft->thread->kind->noun);
    if (!policy_lets_see(draft->policy, policy_agent(draft->policy, agent), &draft->thread->repository))
        return text_format(draft->arena, "%s is not among the repositories of %s",
                           draft->thread->repository.name, agent);
    return lifecycle_obstacle(draft, agent, &handoff->message);
}

static const char *assign(struct draft *draft, struct handoff *handoff, const struct handoff_order *order)
{
    const char *refusal = obstacle_to(draft, handoff, order->agent);
    if (refusal || (refusal = approval_give(draft, &handoff->message, &handoff->findings, order)))
        return refusal;
    const bool first = !handoff->agents.count;
    const bool moves = !text_equal_nocase(order->agent, handoff->agent);
    handoff->by_stranger = false;
    handoff->findings_changed |= handoff->message.approved_by != NULL;
    lifecycle_assign(draft, handoff, order->agent,
                     text_format(draft->arena, "%s %s", handoff_order_giver(order),
                                 moves ? "reassigned it" : "offered it again"));
    if (first)
        comments_routing(draft, handoff, NULL);
    return NULL;
}

static bool repeats_last(const struct handoff *handoff, const struct handoff_order *order)
{
    const struct handoff_order *const last = &handoff->order;
    return last->is_in_force && text_equal(last->agent, order->agent) && order->agent &&
           (handoff->state != HANDOFF_ACKNOWLEDGED || order->moment.at < last->moment.at + SECOND_CLICK);
}

static const char *reason_against(const struct draft *draft, const struct handoff *handoff,
                                  const struct handoff_order *order, const char *given_for)
{
    const char *const state = handoff_state_names[handoff->state];
    const bool has_ended = handoff->state == HANDOFF_RESOLVED || handoff->state == HANDOFF_CANCELLED;
    if (given_for && !text_equal(given_for, state))
        return text_format(draft->arena, "it is %s now, and the order was given while it was %s", state,
                           given_for);
    if (has_ended && (!order->agent || (handoff_order_is_from_thread(order) && !given_for)))
        return text_format(draft->arena, "it is %s already", state);
    if (handoff_order_is_from_thread(order) && !moment_no_later(handoff->order.moment, order->moment))
        return text_format(draft->arena, "%s has given a later order", handoff_order_giver(&handoff->order));
    if (order->verb == VERB_RESOLVE && handoff->leader && !handoff_awaits_answer(handoff))
        return text_format(draft->arena, "it ends with %s, which it has joined", handoff->leader);
    return NULL;
}

const char *orders_give(struct draft *draft, struct handoff *handoff, struct handoff_order order,
                        const char *given_for)
{
    const char *const name =
        order.verb == VERB_RETRY ? policy_agent_to_retry(draft->policy, handoff) : order.agent;
    order.agent = text_or(policy_party(draft->policy, name), name);
    if ((given_for || handoff_order_is_from_thread(&order)) && repeats_last(handoff, &order)) {
        draft_note(draft, "an order has just put %s to %s", handoff->id, order.agent);
        return NULL;
    }
    const char *refusal = reason_against(draft, handoff, &order, given_for);
    if (refusal)
        return refusal;

    if (order.verb == VERB_CANCEL)
        lifecycle_cancel(draft, handoff,
                         text_format(draft->arena, "%s cancelled it", handoff_order_giver(&order)), false);
    else if (order.verb == VERB_RESOLVE)
        answers_resolve(draft, handoff, &order);
    else if ((refusal = assign(draft, handoff, &order)))
        return refusal;
    thread_lift_stop(draft->thread);
    order.is_in_force = handoff_is_unfinished(handoff);
    handoff->order = draft->decision.ruling.order = order;
    return NULL;
}

bool orders_ended_since(const struct handoff *handoff, struct moment moment)
{
    return !handoff_awaits_answer(handoff) && !handoff->leader &&
           moment_no_later(handoff->message.moment, moment) &&
           (!moment_no_later((struct moment){handoff->answered_at, handoff->answered_in}, moment) ||
            !moment_no_later(handoff->order.moment, moment));
}

void orders_refuse(struct draft *draft, const char *reason)
{
    const struct event *const event = draft->event;
    const char *const occasion = text_or(
        text_or(event->command, event->comment.node_id),
        text_format(draft->arena, "%s %" PRId64, text_or(event->label, ""), reading_moment(event).at));
    draft->decision.ruling.outcome = RULING_REFUSED;
    draft->decision.ruling.reason = reason;
    /* A store that is rebuilt may judge an old order otherwise than it was judged at the time. */
    if (!draft->situation->facts.is_backfill)
        comments_refusal(draft, draft_id(draft, "fx", "refusal %s", occasion), reason);
}
