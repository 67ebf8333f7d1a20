/* Lists handoffs, shows one, and takes an operator's orders about it. */
#include <ctype.h>

#include "api/handlers.h"
#include "api/input.h"
#include "api/views.h"
#include "engine/batch.h"
#include "engine/queue.h"
#include "store/handoffs.h"

enum {
    LONGEST_NAME = 100,
    LONGEST_GIVER = 40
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
    api_put_page(call, &page);
}

/* It is posted on GitHub, so it has nothing that could make a mention, a link or a new line. */
static bool is_plain_name(const char *name)
{
    if (!name || !isalnum((unsigned char)*name) || text_characters(name) > LONGEST_GIVER)
        return false;
    for (const char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && *at != ' ' && *at != '-' && *at != '_')
            return false;
    return true;
}

static bool read_order(struct api_call *call, struct handoff_event *order)
{
    const struct texts states = texts_of_names(handoff_state_names);
    struct texts ways = {0};
    for (enum order_way way = VIA_API; order_way_names[way]; way++)
        if (!handoff_order_is_from_thread(&(struct handoff_order){.via = way}))
            texts_add(call->arena, &ways, order_way_names[way]);
    if (call->route->order == ORDER_REASSIGN) {
        order->agent = json_string_at(call->input, "agent");
        if (text_empty(order->agent) || text_characters(order->agent) > LONGEST_NAME)
            return api_refuse(call, 400, "\"agent\" must be the name of an agent or a maintainer");
    }
    order->by = json_string_at(call->input, "by");
    if (json_at(call->input, "by") && !is_plain_name(order->by))
        return api_refuse(call, 400,
                          "by must be a name of up to %d ASCII letters, digits, spaces, hyphens and "
                          "underscores, which starts with a letter or a digit",
                          LONGEST_GIVER);
    return api_choice(call, "state", &states, &order->state) && api_choice(call, "via", &ways, &order->via);
}

/* The engine checks the state. These are what else the operator may have gone by. */
static bool is_as_seen(struct transaction *tx, struct api_call *call, const struct handoff_event *order)
{
    const struct policy *const policy = &tx->config->policy;
    const struct handoff_view view = handoffs_view(tx->db, call->arena, order->id);
    const char *const holder = json_string_at(call->input, "held_by"), *const agent = view.handoff.agent;
    const char *const seen = json_string_at(call->input, "thread_state");
    const char *const state = threads_address(tx->db, call->arena, view.thread_key).state;
    if (order->state && !text_equal(order->state, handoff_state_names[view.handoff.state]))
        return true;
    if (holder && !text_equal_nocase(text_or(policy_party(policy, holder), holder),
                                     text_or(policy_party(policy, agent), agent)))
        return api_refuse(call, 409, "it is with %s now", text_or(agent, "no agent"));
    return !seen || !state || text_equal_nocase(seen, state) ||
           api_refuse(call, 409, "its thread is %s now", state);
}

static bool carry_out(struct transaction *tx, struct api_call *call, const struct handoff_event *order)
{
    static const enum event_action actions[] = {[ORDER_RETRY] = EVENT_OFFER_AGAIN,
                                                [ORDER_DROP] = EVENT_CANCEL,
                                                [ORDER_REASSIGN] = EVENT_REASSIGN,
                                                [ORDER_RESOLVE] = EVENT_RESOLVE};
    struct entry entry = {{INTERNAL_EVENT(actions[call->route->order]), .handoff = *order},
                          .source = SOURCE_OPERATOR};
    const struct ruling ruling = batch_take(tx->engine, call->arena, &entry);
    queue_decide_due(tx->engine, true);
    return ruling.outcome != RULING_REFUSED || api_refuse(call, 409, "%s", ruling.reason);
}

void api_handoffs_show(struct transaction *tx, struct api_call *call)
{
    const bool has_order = call->route->order != ORDER_NONE;
    const char *const id = call->operands.items[0];
    struct handoff_event order = {.id = id};
    if ((!has_order || read_order(call, &order)) &&
        api_found(call, handoffs_home(tx->db, call->arena, id).id != NULL, "handoff") &&
        (!has_order || (is_as_seen(tx, call, &order) && carry_out(tx, call, &order))))
        view_handoff(tx, call->arena, id, true, call->result);
}
