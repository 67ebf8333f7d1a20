/* Lists and shows the journal's events, and takes an operator's orders about parked ones. */
#include <inttypes.h>

#include "api/handlers.h"
#include "api/input.h"
#include "api/views.h"

void api_events_list(struct transaction *tx, struct api_call *call)
{
    const struct texts outcomes =
        api_choices(call->arena, ruling_outcome_names, OUTCOME_PARKED " " LIST_UNDECIDED);
    struct list_filter filter;
    if (!api_filter(tx, call, "outcome", &outcomes, &filter))
        return;
    const struct list_page page = lists_events(tx->db, call->arena, &filter);
    json_object *const list = json_put_array(call->result, "events");
    ARRAY_EACH (id, &page.ids)
        view_event(tx, call->arena, journal_entry(tx->db, call->arena, *id), NULL,
                   json_put_object(list, NULL));
    api_put_next(call, page.next);
}

static void drop(struct transaction *tx, struct entry entry)
{
    const struct ruling ruling = {.outcome = RULING_REFUSED, .reason = "an operator dropped it"};
    entry.outcome = ruling_outcome_names[ruling.outcome];
    entry.config_version = tx->config->version;
    entry.ruling = record_print(tx->arena, &ruling_shape, &ruling);
    journal_add_ruling(tx->db, &entry);
    journal_release(tx->db, entry.id);
    if (entry.event.effect_id)
        effects_disown(tx->db, entry.event.effect_id);
}

/* Takes away the ruling that parked it, and reads it again after the order. */
static bool unpark(struct transaction *tx, struct api_call *call, struct entry *entry)
{
    if (!text_equal(entry->outcome, OUTCOME_PARKED))
        return api_refuse(call, 409, "event %" PRId64 " is not parked; its outcome is \"%s\"", entry->id,
                          text_or(entry->outcome, LIST_UNDECIDED));
    journal_remove_ruling(tx->db, entry->id);
    engine_wake_at(tx->engine, tx->now);
    if (call->route->order == ORDER_RETRY)
        journal_queue(tx->db, entry->id, 0);
    else
        drop(tx, *entry);
    *entry = journal_entry(tx->db, call->arena, entry->id);
    return true;
}

void api_events_show(struct transaction *tx, struct api_call *call)
{
    struct arena *const arena = call->arena;
    struct entry entry = journal_entry(tx->db, arena, api_id(call));
    if (!api_found(call, entry.id, "event") || (call->route->order && !unpark(tx, call, &entry)))
        return;
    const struct stored_thread stored = view_load_thread(tx, arena, entry.thread_key);
    view_event(tx, arena, entry, &stored.thread, call->result);
    json_object *const list = json_put_array(call->result, "effects");
    const struct stored_effects effects =
        effects_of_events(tx->db, arena, entry.thread_key, entry.id, entry.id);
    ARRAY_EACH (effect, &effects)
        view_effect(tx, arena, effect, json_put_object(list, NULL));
}
