#include "api/events.h"

#include <inttypes.h>

#include "api/input.h"
#include "api/scan.h"
#include "api/views.h"
#include "daemon/pruning.h"
#include "daemon/record.h"

#define UNDECIDED "undecided"

static void view_summary(struct round *round, struct arena *arena, const struct row *row, json_object *object)
{
    view_event(round, arena, row_number(row, "id"), NULL, object);
}

void events_list(struct round *round, struct api_call *call)
{
    const char *outcome;
    int64_t thread_id;
    if (!api_choice(call, "outcome", ruling_outcome_names, OUTCOME_PARKED " " UNDECIDED, &outcome) ||
        !api_thread_filter(round, call, &thread_id))
        return;
    api_scan(round, call,
             &(struct scan){
                 .list = "events",
                 .statement = thread_id                        ? "scan_events_of_thread"
                              : text_equal(outcome, UNDECIDED) ? "scan_undecided_events"
                              : outcome                        ? "scan_events_by_outcome"
                                                               : "scan_events",
                 .key = thread_id ? value_of_number(thread_id)
                                  : value_of_text(text_equal(outcome, UNDECIDED) ? NULL : outcome),
                 .filters = "outcome kind source sender",
                 .searched = "thread title sender delivery",
                 .view = view_summary,
             });
}

static void show(struct round *round, struct api_call *call, const struct row *event)
{
    struct arena *const arena = call->arena;
    const int64_t id = row_number(event, "id");
    const struct thread thread = view_read_thread(arena, row_text(event, "thread_data"));
    view_event(round, arena, id, &thread, call->result);
    json_object *const list = json_put_array(call->result, "effects");
    const struct rows effects =
        db_query(round->db, arena, "effects_of_events", VALUES(row_number(event, "thread_id"), id, id));
    ARRAY_EACH (effect, &effects)
        view_effect(round, arena, effect, json_put_object(list, NULL));
}

void events_show(struct round *round, struct api_call *call)
{
    struct row event;
    if (api_row(round, call, "event_with_thread", "event", &event))
        show(round, call, &event);
}

static bool find_parked(struct round *round, struct api_call *call, struct row *event)
{
    if (!api_row(round, call, "event_with_thread", "event", event))
        return false;
    const char *const outcome = text_or(row_text(event, "outcome"), UNDECIDED);
    if (!text_equal(outcome, OUTCOME_PARKED)) {
        api_refuse(call, 409, "event %" PRId64 " is not parked; its outcome is \"%s\"",
                   row_number(event, "id"), outcome);
        return false;
    }
    pruning_revisit_event(round, row_number(event, "id"));
    return true;
}

void events_retry(struct round *round, struct api_call *call)
{
    struct row event;
    if (!find_parked(round, call, &event))
        return;
    db_change(round->db, "remove_ruling", VALUES(row_number(&event, "id")));
    db_change(round->db, "add_undecided", VALUES(row_number(&event, "id")));
    round_again_at(round, round->now);
    show(round, call, &event);
}

void events_drop(struct round *round, struct api_call *call)
{
    struct row event;
    if (!find_parked(round, call, &event))
        return;
    const struct ruling ruling = {.outcome = RULING_REFUSED, .reason = "an operator dropped it"};
    const int64_t id = row_number(&event, "id");
    db_change(round->db, "remove_ruling", VALUES(id));
    db_change(round->db, "add_ruling",
              VALUES(id, round->now, ruling_outcome_names[ruling.outcome], round->config->version,
                     record_print(call->arena, &ruling_shape, &ruling)));
    show(round, call, &event);
}
