#include "api/handoffs.h"

#include "api/input.h"
#include "api/views.h"
#include "engine/batch.h"
#include "engine/queue.h"

enum {
    LONGEST_NAME = 100
};

void api_handoffs_list(struct transaction *tx, struct api_call *call)
{
    const struct texts states = api_choices(call->arena, handoff_state_names, LIST_UNFINISHED);
    struct list_filter filter;
    if (!api_filter(tx, call, "state", &states, &filter))
        return;
    const int state = names_find(handoff_state_names, text_or(filter.state, ""));
    if (filter.overdue && state >= 0 && !handoff_state_is_unfinished((enum handoff_state)state)) {
        api_refuse(call, 400, "a handoff that is %s cannot be overdue", filter.state);
        return;
    }
    filter.state = text_or(filter.state, filter.overdue ? LIST_UNFINISHED : NULL);
    filter.sender = text_or(policy_party(&tx->config->policy, filter.sender), filter.sender);
    const struct list_page page = lists_handoffs(tx->db, call->arena, &filter);
    json_object *const list = json_put_array(call->result, "handoffs");
    ARRAY_EACH (id, &page.handoff_ids)
        view_handoff(tx, call->arena, *id, false, json_put_object(list, NULL));
    api_put_next(call, page.next);
}

static bool exists(struct transaction *tx, struct api_call *call)
{
    return api_found(call, handoffs_home(tx->db, call->arena, call->operands.items[0]).id != NULL, "handoff");
}

void api_handoffs_show(struct transaction *tx, struct api_call *call)
{
    if (exists(tx, call))
        view_handoff(tx, call->arena, call->operands.items[0], true, call->result);
}

static void order(struct transaction *tx, struct api_call *call, enum event_action action, const char *agent)
{
    if (!exists(tx, call))
        return;
    struct entry entry = {{INTERNAL_EVENT(action), .handoff = {call->operands.items[0], agent}},
                          .source = SOURCE_OPERATOR};
    const struct ruling ruling = batch_take(tx->engine, call->arena, &entry);
    queue_decide_due(tx->engine, true);
    if (ruling.outcome == RULING_REFUSED)
        api_refuse(call, 409, "%s", ruling.reason);
    else
        api_handoffs_show(tx, call);
}

void api_handoffs_offer(struct transaction *tx, struct api_call *call)
{
    order(tx, call, EVENT_OFFER_AGAIN, NULL);
}

void api_handoffs_reassign(struct transaction *tx, struct api_call *call)
{
    const char *const agent = json_string_at(call->input, "agent");
    if (text_empty(agent) || text_characters(agent) > LONGEST_NAME)
        api_refuse(call, 400, "\"agent\" must be the name of an agent or a maintainer");
    else
        order(tx, call, EVENT_REASSIGN, agent);
}

void api_handoffs_cancel(struct transaction *tx, struct api_call *call)
{
    order(tx, call, EVENT_CANCEL, NULL);
}
