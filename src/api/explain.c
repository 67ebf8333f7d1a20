/* Explanations of stored events and made-up posts. None changes anything. */
#include <inttypes.h>
#include <string.h>

#include "api/handlers.h"
#include "api/input.h"
#include "api/views.h"
#include "config/scratch.h"
#include "event/thread_name.h"
#include "event/webhook.h"
#include "simulate/explanation.h"
#include "simulate/sample.h"

enum {
    MOST_EARLIER_EVENTS = 10000
};

/* Gives how many could not be read. */
static size_t replay_events(struct transaction *tx, const struct entries *earlier,
                            struct simulation *simulation)
{
    size_t unreadable = 0;
    ARRAY_EACH (each, earlier) {
        SCOPED_ARENA(arena);
        struct entry entry = *each;
        if (!entry.damage && journal_load_text(tx->db, arena, &entry))
            simulation_replay(simulation, &entry);
        else
            unreadable++;
    }
    return unreadable;
}

static void add_caveat(const struct api_call *call, const char *text)
{
    json_put_string(json_at(call->result, "caveats"), NULL, text);
}

static void put_recorded(struct transaction *tx, struct api_call *call, const struct entry *entry,
                         bool lacks_facts)
{
    static const char *const compared[] = {"outcome", "rules", "handoffs", "unrouted"};
    struct arena *const arena = call->arena;
    const char *const version = entry->config_version;
    json_object *const recorded =
        redact_json(arena, tx->config->policy.redactor, view_decision(arena, entry));
    if (!recorded) {
        add_caveat(call, "no decision on this event is recorded");
        return;
    }
    json_put(call->result, "recorded", recorded);

    const bool changed = !text_equal(version, tx->config->version);
    bool agrees = true;
    for (size_t i = 0; i < COUNT_OF(compared); i++)
        agrees &= json_object_equal(json_at(recorded, compared[i]),
                                    json_at(json_at(call->result, "decision"), compared[i])) != 0;
    json_put_bool(call->result, "config_changed", changed);
    json_put_bool(call->result, "as_recorded", agrees);
    if (changed)
        add_caveat(call,
                   text_format(arena, "the event was decided under configuration %s; the router now runs %s",
                               version, tx->config->version));
    if (!agrees)
        add_caveat(call, "this decision differs from the recorded one");
    if (!agrees && lacks_facts)
        add_caveat(call, "the thread is from before version 0.2.0, which first recorded load and repeats");
}

static void explain_stored(struct transaction *tx, struct api_call *call, const struct policy *policy,
                           int64_t id)
{
    struct arena *const arena = call->arena;
    struct entry entry = journal_entry(tx->db, arena, id);
    const struct entries earlier = journal_history(
        tx->db, arena, entry.thread_key, entry.turn ? entry.turn : UNLIMITED, MOST_EARLIER_EVENTS + 1);
    if (!entry.id) {
        api_refuse(call, 404, "there is no event %" PRId64, id);
    } else if (entry.damage || !journal_load_text(tx->db, arena, &entry)) {
        api_refuse(call, 409, "the text of event %" PRId64 " is %s", id,
                   entry.pruned   ? "pruned (store.retention)"
                   : entry.damage ? "damaged"
                                  : "gone, as its post was deleted");
    } else if (event_is(&entry.event, EVENT_RESULT_LOST)) {
        api_refuse(call, 409, "event %" PRId64 " only parks an effect; no rule decides it", id);
    } else if (earlier.count > MOST_EARLIER_EVENTS) {
        api_refuse(call, 409, "more than %d events of its thread came before event %" PRId64,
                   MOST_EARLIER_EVENTS, id);
    } else {
        struct simulation *const simulation = simulation_new(arena, policy, tx->own_login);
        const size_t unreadable = replay_events(tx, &earlier, simulation);
        entry.decided_at = entry.turn ? entry.decided_at : tx->now;
        call->result = explanation_of_next(arena, simulation, &entry);
        json_put_number(json_at(call->result, "event"), "id", id);
        if (unreadable)
            add_caveat(call,
                       text_format(arena, "earlier events that are pruned or damaged were left out: %zu",
                                   unreadable));
        put_recorded(tx, call, &entry, text_equal((earlier.count ? earlier.items : &entry)->facts, "{}"));
    }
}

void explain_event(struct transaction *tx, struct api_call *call)
{
    if (api_found(call, api_id(call), "event"))
        explain_stored(tx, call, &tx->config->policy, api_id(call));
}

static void try_post(struct transaction *tx, struct api_call *call, const struct policy *policy)
{
    struct arena *const arena = call->arena;
    struct sample sample = {.body = json_string_at(call->input, "post"),
                            .author = json_string_at(call->input, "author"),
                            .repository = json_string_at(call->input, "repository"),
                            .category = json_string_at(call->input, "category"),
                            .title = json_string_at(call->input, "title")};
    const bool author_assumed = text_empty(sample.author);
    sample_complete(arena, &sample, policy);
    const char *const payload = json_print(arena, sample_payload(arena, &sample, tx->now));
    struct event event;
    struct error error;
    if (!thread_name_is_repository(sample.repository))
        api_refuse(call, 400, "the repository is not of the form OWNER/REPO");
    else if (!webhook_read(arena, "discussion", payload, strlen(payload), &event, &error))
        api_refuse(call, 400, "no discussion can be made of this: %s",
                   redact_text(arena, policy->redactor, error.message));
    else
        call->result = explanation_alone(arena, policy, tx->own_login, &event, author_assumed, tx->now);
}

/* What is wrong with one member of the input, or NULL. */
static const char *fault_of(const char *key, json_object *value, bool has_event)
{
    if (text_equal(key, "event"))
        return json_object_is_type(value, json_type_int) ? NULL : "must be a number";
    const bool is_of_post = text_equal(key, "post") || text_equal(key, "author") ||
                            text_equal(key, "repository") || text_equal(key, "category") ||
                            text_equal(key, "title");
    if (!is_of_post && !text_equal(key, "rules"))
        return "is none of event, post, author, repository, category, title and rules";
    if (!json_object_is_type(value, json_type_string))
        return "must be a string";
    return has_event && is_of_post ? "does not go with \"event\"" : NULL;
}

static bool check_input(struct api_call *call)
{
    const bool has_event = json_at(call->input, "event") != NULL;
    json_object_object_foreach (call->input, key, value) {
        const char *const fault = fault_of(key, value, has_event);
        if (fault)
            return api_refuse(call, 400, "\"%s\" %s", text_shorten(call->arena, key, 60), fault);
    }
    return has_event || json_at(call->input, "post") || api_refuse(call, 400, "give \"event\" or \"post\"");
}

void explain_playground(struct transaction *tx, struct api_call *call)
{
    if (!check_input(call))
        return;
    const char *const rules = json_string_at(call->input, "rules");
    struct problems problems = {0};
    const struct policy *const policy =
        rules ? scratch_read(call->arena, tx->config, rules, &problems) : &tx->config->policy;
    if (!policy)
        api_refuse(call, 400, "the rules have errors");
    else if (json_at(call->input, "event"))
        explain_stored(tx, call, policy, json_number_at(call->input, "event"));
    else
        try_post(tx, call, policy);
    json_object *const list = rules ? json_put_array(call->result, "problems") : NULL;
    ARRAY_EACH (problem, &problems) {
        json_object *const object = json_put_object(list, NULL);
        json_put_number(object, "line", problem->line);
        json_put_string(object, "message",
                        redact_text(call->arena, tx->config->policy.redactor, problem->message));
        json_put_bool(object, "warning", problem->is_warning);
    }
}
