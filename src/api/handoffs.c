/* Lists handoffs, shows one, and takes an operator's orders about it. */
#include "api/handlers.h"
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

static bool carry_out(struct transaction *tx, struct api_call *call, const char *id, const char *agent)
{
    static const enum event_action actions[] = {
        [ORDER_RETRY] = EVENT_OFFER_AGAIN, [ORDER_DROP] = EVENT_CANCEL, [ORDER_REASSIGN] = EVENT_REASSIGN};
    struct entry entry = {{INTERNAL_EVENT(actions[call->route->order]), .handoff = {id, agent}},
                          .source = SOURCE_OPERATOR};
    const struct ruling ruling = batch_take(tx->engine, call->arena, &entry);
    queue_decide_due(tx->engine, true);
    return ruling.outcome != RULING_REFUSED || api_refuse(call, 409, "%s", ruling.reason);
}

void api_handoffs_show(struct transaction *tx, struct api_call *call)
{
    const enum order order = call->route->order;
    const char *const id = call->operands.items[0];
    const char *const agent = order == ORDER_REASSIGN ? json_string_at(call->input, "agent") : NULL;
    if (order == ORDER_REASSIGN && (text_empty(agent) || text_characters(agent) > LONGEST_NAME))
        api_refuse(call, 400, "\"agent\" must be the name of an agent or a maintainer");
    else if (api_found(call, handoffs_home(tx->db, call->arena, id).id != NULL, "handoff") &&
             (!order || carry_out(tx, call, id, agent)))
        view_handoff(tx, call->arena, id, true, call->result);
}
