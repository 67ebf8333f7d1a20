#include "api/effects.h"

#include <inttypes.h>

#include "api/input.h"
#include "api/scan.h"
#include "api/views.h"
#include "daemon/outbox.h"

#define UNFINISHED "unfinished"
#define ALL "all"

static bool read_kind(struct api_call *call)
{
    const char *names[EFFECT_KIND_COUNT + 1] = {0}, *kind;
    for (size_t i = 0; i < EFFECT_KIND_COUNT; i++)
        names[i] = effect_types[i].name;
    return api_choice(call, "kind", names, NULL, &kind);
}

static void view(struct round *round, struct arena *arena, const struct row *row, json_object *object)
{
    const struct row whole = db_first(round->db, arena, "effect_with_thread", VALUES(row_number(row, "id")));
    if (!whole.found)
        return;
    view_effect(round, arena, &whole, object);
    json_put_string(object, "thread", row_text(&whole, "thread"));
    if (row_number(&whole, "event_id"))
        json_put_number(object, "event_id", row_number(&whole, "event_id"));
}

void effects_list(struct round *round, struct api_call *call)
{
    const char *state;
    int64_t thread_id;
    if (!api_choice(call, "state", effect_state_names, UNFINISHED " " ALL, &state) || !read_kind(call) ||
        !api_agent_is_known(round, call) || !api_thread_filter(round, call, &thread_id))
        return;
    const int one_state = names_find(effect_state_names, text_or(state, UNFINISHED));
    const bool ended_too = one_state >= EFFECT_DONE || text_equal(state, ALL);
    struct scan scan = {.list = "effects",
                        .statement = ended_too ? "scan_effects" : "scan_unfinished_effects",
                        .filters = one_state < 0 ? "kind agent lane" : "kind agent lane state",
                        .view = view};
    if (thread_id) {
        scan.statement = ended_too ? "scan_effects_of_thread" : "scan_unfinished_effects_of_thread";
        scan.key = value_of_number(thread_id);
    } else if (one_state == EFFECT_PARKED) {
        scan.statement = "scan_parked_effects";
    }
    api_scan(round, call, &scan);
}

void effects_show(struct round *round, struct api_call *call)
{
    struct row row;
    if (api_row(round, call, "effect_by_id", "effect", &row))
        view(round, call->arena, &row, call->result);
}

static void retry(struct round *round, struct arena *arena, const struct row *row, json_object *object)
{
    struct stored_effect stored = effects_by_id(round->db, arena, row_number(row, "id"));
    const struct effect *const effect = &stored.effect;
    if (effect->offer && (stored.superseded ||
                          !db_number(round->db, "offer_is_current", VALUES(effect->offer, effect->agent)))) {
        outbox_set_state(round, &stored, EFFECT_DROPPED, "the offer is no longer current");
    } else {
        /* An earlier attempt may have posted the comment, and GitHub may not show it yet. */
        const bool is_comment = effect->kind == EFFECT_COMMENT;
        stored.uncertain |= is_comment;
        stored.due_at = round->now + round->config->github.read_lag;
        stored.attempts = stored.first_failed_at = 0;
        outbox_set_state(round, &stored, is_comment ? EFFECT_WAITING : EFFECT_READY, NULL);
    }
    view(round, arena, row, object);
}

static void drop(struct round *round, struct arena *arena, const struct row *row, json_object *object)
{
    struct stored_effect stored = effects_by_id(round->db, arena, row_number(row, "id"));
    outbox_set_state(round, &stored, EFFECT_DROPPED,
                     stored.cause ? text_format(arena, "an operator dropped it after: %s", stored.cause)
                                  : "an operator dropped it");
    view(round, arena, row, object);
}

static void refuse(struct api_call *call, const struct stored_effect *stored, const char *rule)
{
    api_refuse(call, 409, "effect %" PRId64 " is %s; %s", stored->id, effect_state_names[stored->state],
               rule);
}

void effects_retry(struct round *round, struct api_call *call)
{
    struct row row;
    if (!api_row(round, call, "effect_by_id", "effect", &row))
        return;
    const struct stored_effect stored = effects_read(call->arena, &row);
    if (stored.state == EFFECT_PARKED)
        retry(round, call->arena, &row, call->result);
    else
        refuse(call, &stored, "only a parked one can be retried");
}

void effects_drop(struct round *round, struct api_call *call)
{
    struct row row;
    if (!api_row(round, call, "effect_by_id", "effect", &row))
        return;
    const struct stored_effect stored = effects_read(call->arena, &row);
    if (stored.state == EFFECT_SENDING)
        refuse(call, &stored, "try again when that attempt has ended");
    else if (stored.state >= EFFECT_DONE)
        refuse(call, &stored, "nothing is left to drop");
    else
        drop(round, call->arena, &row, call->result);
}

/* A filter that was passed over would widen the order to all that is parked. */
static bool has_only_filters(struct api_call *call)
{
    const struct texts names = texts_split(call->arena, PARKED_PARAMETERS, " ");
    json_object_object_foreach (call->input, key, value) {
        if (!texts_has(&names, key) || !json_object_is_type(value, json_type_string)) {
            api_refuse(call, 400, "the body takes only these, as strings: " PARKED_PARAMETERS);
            return false;
        }
    }
    return true;
}

static void order_parked(struct round *round, struct api_call *call, struct scan scan)
{
    int64_t thread_id;
    if (!has_only_filters(call) || !read_kind(call) || !api_agent_is_known(round, call) ||
        !api_thread_filter(round, call, &thread_id))
        return;
    scan.list = "effects";
    scan.statement = thread_id ? "scan_parked_effects_of_thread" : "scan_parked_effects";
    scan.key = thread_id ? value_of_number(thread_id) : value_of_text(NULL);
    scan.filters = "kind agent lane";
    api_scan(round, call, &scan);
}

void effects_retry_parked(struct round *round, struct api_call *call)
{
    order_parked(round, call, (struct scan){.view = retry});
}

void effects_drop_parked(struct round *round, struct api_call *call)
{
    order_parked(round, call, (struct scan){.view = drop});
}
