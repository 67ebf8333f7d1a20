/* Lists and shows the outbox's effects, and takes an operator's orders about them. */
#include <inttypes.h>

#include "api/handlers.h"
#include "api/input.h"
#include "api/views.h"
#include "engine/enqueue.h"
#include "store/handoffs.h"

/* The failure that held it up stays on record. */
static void drop(struct transaction *tx, struct stored_effect *stored, const char *why)
{
    enqueue_set_state(tx->engine, stored, EFFECT_DROPPED,
                      stored->cause ? text_format(tx->arena, "%s after: %s", why, stored->cause) : why);
}

static void retry(struct transaction *tx, struct stored_effect *stored)
{
    const struct effect *const effect = &stored->effect;
    if (effect->offer &&
        (stored->superseded || !handoffs_is_offered_to(tx->db, effect->offer, effect->agent))) {
        drop(tx, stored, "the offer is no longer current");
        return;
    }
    /* An earlier attempt may have posted the comment, and GitHub may not show it yet. */
    const bool is_comment = effect->kind == EFFECT_COMMENT;
    stored->uncertain |= is_comment;
    stored->due_at = tx->now + tx->config->github.read_lag;
    stored->attempts = stored->first_failed_at = 0;
    enqueue_set_state(tx->engine, stored, is_comment ? EFFECT_WAITING : EFFECT_READY, NULL);
}

/* Carries out the route's order, if it has one, and shows the effect. */
static void put_effect(struct transaction *tx, struct api_call *call, int64_t id, json_object *object)
{
    struct arena *const arena = call->arena;
    struct stored_effect stored = effects_by_id(tx->db, arena, id);
    if (call->route->order == ORDER_RETRY)
        retry(tx, &stored);
    else if (call->route->order == ORDER_DROP)
        drop(tx, &stored, "an operator dropped it");
    if (call->route->order)
        stored = effects_by_id(tx->db, arena, id);
    const struct thread_address thread = threads_address(tx->db, arena, stored.thread_key);
    view_effect(tx, arena, &stored, object);
    json_put_string(object, "thread",
                    thread.key ? journal_thread_name(arena, thread.repository.name, thread.number) : NULL);
    if (stored.event_id)
        json_put_number(object, "event_id", stored.event_id);
}

/* A filter that was passed over would widen the order to all that is parked. */
static bool has_only_filters(struct api_call *call)
{
    const struct texts names = texts_split(call->arena, call->route->parameters, " ");
    json_object_object_foreach (call->input, key, value) {
        if (!texts_has(&names, key) || !json_object_is_type(value, json_type_string))
            return api_refuse(call, 400, "the body takes only these, as strings: %s",
                              call->route->parameters);
    }
    return true;
}

/* An order is for the parked ones. */
void api_effects_list(struct transaction *tx, struct api_call *call)
{
    const struct texts states =
        api_choices(call->arena, effect_state_names, LIST_UNFINISHED " " LIST_PENDING " " LIST_ALL);
    struct texts kinds = {0};
    for (size_t i = 0; i < EFFECT_KIND_COUNT; i++)
        texts_add(call->arena, &kinds, effect_types[i].name);
    struct list_filter filter;
    if ((call->route->order && !has_only_filters(call)) || !api_filter(tx, call, "state", &states, &filter) ||
        !api_choice(call, "kind", &kinds, &filter.kind))
        return;
    filter.state = call->route->order ? effect_state_names[EFFECT_PARKED] : filter.state;
    const struct list_page page = lists_effects(tx->db, call->arena, &filter);
    json_object *const list = json_put_array(call->result, "effects");
    ARRAY_EACH (id, &page.ids)
        put_effect(tx, call, *id, json_put_object(list, NULL));
    api_put_page(call, &page);
}

void api_effects_show(struct transaction *tx, struct api_call *call)
{
    const enum order order = call->route->order;
    const struct stored_effect stored = effects_by_id(tx->db, call->arena, api_id(call));
    const char *const obstacle =
        order == ORDER_RETRY && stored.state != EFFECT_PARKED ? "only a parked one can be retried"
        : order && stored.state == EFFECT_SENDING             ? "try again when that attempt has ended"
        : order && effect_state_is_final(stored.state)        ? "nothing is left to drop"
                                                              : NULL;
    if (!api_found(call, stored.id, "effect"))
        return;
    if (obstacle)
        api_refuse(call, 409, "effect %" PRId64 " is %s; %s", stored.id, effect_state_names[stored.state],
                   obstacle);
    else
        put_effect(tx, call, stored.id, call->result);
}
