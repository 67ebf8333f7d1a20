/* Lists and shows the journal's events, and takes an operator's orders about parked and refused ones. */
#include <inttypes.h>
#include <string.h>

#include "api/handlers.h"
#include "api/input.h"
#include "api/views.h"
#include "event/thread_name.h"
#include "store/repositories.h"
#include "store/threads.h"

/* A search for a thread's name or URL means that thread, and not those whose numbers start alike. */
static void narrow_to_thread(struct transaction *tx, struct arena *arena, struct list_filter *filter)
{
    struct thread_name name;
    if (!filter->search || !thread_name_parse(arena, filter->search, &name, &(struct error){0}))
        return;
    const int64_t key = threads_find_by_name(tx->db, name.repository, name.number);
    filter->search = NULL;
    if (key && !filter->thread_key)
        filter->thread_key = key;
    else
        filter->thread_name = journal_thread_name(arena, name.repository, name.number);
}

void api_events_list(struct transaction *tx, struct api_call *call)
{
    const struct texts outcomes =
        api_choices(call->arena, ruling_outcome_names, OUTCOME_PARKED " " LIST_UNDECIDED);
    struct list_filter filter;
    if (!api_filter(tx, call, "outcome", &outcomes, &filter))
        return;
    narrow_to_thread(tx, call->arena, &filter);
    filter.was_renamed =
        filter.repository && repositories_by_name(tx->db, call->arena, filter.repository).former.count;
    const struct list_page page = lists_events(tx->db, call->arena, &filter);
    json_object *const list = json_put_array(call->result, "events");
    ARRAY_EACH (id, &page.ids)
        view_event(tx, call->arena, journal_entry(tx->db, call->arena, *id), NULL, false,
                   json_put_object(list, NULL));
    api_put_page(call, &page);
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

static bool may_be_decided_again(struct transaction *tx, struct api_call *call, struct entry *entry)
{
    if (!text_equal(entry->outcome, ruling_outcome_names[RULING_REFUSED]) ||
        text_equal(entry->source, SOURCE_OPERATOR) || text_equal(entry->source, SOURCE_ROUTER))
        return api_refuse(
            call, 409,
            "event %" PRId64
            " is not parked; its outcome is \"%s\". Of the rest, only a refused post or label can be retried",
            entry->id, text_or(entry->outcome, LIST_UNDECIDED));
    if (!entry->damage && journal_load_text(tx->db, call->arena, entry))
        return true;
    api_refuse(
        call, 409,
        "the text of event %" PRId64 " was not kept; '" PACKAGE_NAME
        " backfill %.*s --since %s' reads it from GitHub",
        entry->id, (int)strcspn(entry->thread, "#"), entry->thread,
        text_slice(call->arena, clock_format(call->arena, entry->received_at - DAY), strlen("YYYY-MM-DD")));
    return false;
}

/* Takes away the ruling that parked or refused it, and reads it again after the order. */
static bool unpark(struct transaction *tx, struct api_call *call, struct entry *entry)
{
    if (!text_equal(entry->outcome, OUTCOME_PARKED) && call->route->order == ORDER_DROP)
        return api_refuse(call, 409, "event %" PRId64 " is not parked; its outcome is \"%s\"", entry->id,
                          text_or(entry->outcome, LIST_UNDECIDED));
    if (!text_equal(entry->outcome, OUTCOME_PARKED) && !may_be_decided_again(tx, call, entry))
        return false;
    journal_remove_ruling(tx->db, entry->id);
    engine_wake_at(tx->engine, tx->now);
    if (call->route->order == ORDER_RETRY) {
        journal_queue(tx->db, entry->id, 0);
        /* Only the post's newest version is routed, whoever edited it. */
        journal_requeue_later_refusals(tx->db, entry->id);
    } else {
        drop(tx, *entry);
    }
    *entry = journal_entry(tx->db, call->arena, entry->id);
    return true;
}

void api_events_show(struct transaction *tx, struct api_call *call)
{
    struct arena *const arena = call->arena;
    struct entry entry = journal_entry(tx->db, arena, api_id(call));
    bool all_versions;
    if (!api_found(call, entry.id, "event") || !api_versions(call, &all_versions) ||
        (call->route->order && !unpark(tx, call, &entry)))
        return;
    const struct stored_thread stored = view_load_thread(tx, arena, entry.thread_key);
    view_event(tx, arena, entry, &stored, all_versions, call->result);
    json_object *const list = json_put_array(call->result, "effects");
    const struct stored_effects effects =
        effects_of_events(tx->db, arena, entry.thread_key, entry.id, entry.id);
    ARRAY_EACH (effect, &effects)
        view_effect(tx, arena, effect, json_put_object(list, NULL));
}
