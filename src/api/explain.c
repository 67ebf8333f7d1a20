/* Explanations of stored events and made-up posts. None changes anything. */
#include <inttypes.h>

#include "api/handlers.h"
#include "api/input.h"
#include "api/views.h"
#include "config/scratch.h"
#include "event/thread_name.h"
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
                         const struct entries *earlier)
{
    static const char *const compared[] = {"outcome", "rules", "handoffs", "unrouted"};
    const bool lacks_facts = text_equal((earlier->count ? earlier->items : entry)->facts, "{}");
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
        put_recorded(tx, call, &entry, &earlier);
    }
}

void explain_event(struct transaction *tx, struct api_call *call)
{
    if (api_found(call, api_id(call), "event"))
        explain_stored(tx, call, &tx->config->policy, api_id(call));
}

static struct texts texts_at(struct api_call *call, const char *key)
{
    struct texts texts = {0};
    JSON_EACH (item, json_at(call->input, key))
        texts_add(call->arena, &texts, json_string_at(item.value, NULL));
    return texts;
}

static void try_post(struct transaction *tx, struct api_call *call, const struct policy *policy)
{
    struct arena *const arena = call->arena;
    struct sample sample = {.body = json_string_at(call->input, "post"),
                            .author = json_string_at(call->input, "author"),
                            .repository = json_string_at(call->input, "repository"),
                            .category = json_string_at(call->input, "category"),
                            .title = json_string_at(call->input, "title"),
                            .kind_name = json_string_at(call->input, "kind"),
                            .pull = {json_string_at(call->input, "branch"),
                                     json_string_at(call->input, "base"),
                                     .is_draft = json_true_at(call->input, "draft"),
                                     .is_fork = json_true_at(call->input, "fork")},
                            .author_role = json_string_at(call->input, "author_role"),
                            .states = texts_at(call, "state")};
    const struct what_if what_if = {texts_at(call, "labels"), json_string_at(call->input, "checks"),
                                    texts_at(call, "files"), json_string_at(call->input, "unlabel"),
                                    json_string_at(call->input, "comment")};
    const bool author_assumed = text_empty(sample.author);
    struct event event;
    struct error error;
    if (!text_empty(sample.repository) && !thread_name_is_repository(sample.repository))
        api_refuse(call, 400, "the repository is not of the form OWNER/REPO");
    else if (!sample_complete(arena, &sample, policy, &error) ||
             !sample_event(arena, &sample, tx->now, &event, &error) ||
             !what_if_check(&what_if, &event, &error))
        api_refuse(call, 400, "no thread can be made of this: %s",
                   redact_text(arena, policy->redactor, error.message));
    else
        call->result = explanation_alone(arena, policy, tx->own_login, tx->db, &event, &what_if,
                                         author_assumed, tx->now);
}

/* All but the first two describe a post. */
static const struct input_member {
    const char *key;
    json_type type;
} members[] = {
    {"event", json_type_int},          {"rules", json_type_string},      {"post", json_type_string},
    {"author", json_type_string},      {"repository", json_type_string}, {"category", json_type_string},
    {"title", json_type_string},       {"kind", json_type_string},       {"labels", json_type_array},
    {"branch", json_type_string},      {"base", json_type_string},       {"draft", json_type_boolean},
    {"fork", json_type_boolean},       {"files", json_type_array},       {"checks", json_type_string},
    {"author_role", json_type_string}, {"state", json_type_array},       {"unlabel", json_type_string},
    {"comment", json_type_string},
};

static bool has_type(json_object *value, json_type type)
{
    if (!json_object_is_type(value, type))
        return false;
    JSON_EACH (item, type == json_type_array ? value : NULL)
        if (text_empty(json_string_at(item.value, NULL)))
            return false;
    return true;
}

/* What is wrong with one member of the input, or NULL. */
static const char *fault_of(struct arena *arena, const char *key, json_object *value, bool has_event)
{
    static const char *const wanted[] = {[json_type_int] = "must be a number",
                                         [json_type_string] = "must be a string",
                                         [json_type_boolean] = "must be true or false",
                                         [json_type_array] = "must be a list of strings that are not empty"};
    struct texts keys = {0};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        texts_add(arena, &keys, members[i].key);
        if (!text_equal(key, members[i].key))
            continue;
        if (!has_type(value, members[i].type))
            return wanted[members[i].type];
        return has_event && i >= 2 ? "does not go with \"event\"" : NULL;
    }
    return text_format(arena, "is none of %s", texts_join(arena, &keys, ", "));
}

static bool check_input(struct api_call *call)
{
    const bool has_event = json_at(call->input, "event") != NULL;
    json_object_object_foreach (call->input, key, value) {
        const char *const fault = fault_of(call->arena, key, value, has_event);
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
    /* The running rules are read as a copy too, for warnings with the lines that the caller sees. */
    const struct policy *const copy = scratch_read(
        call->arena, tx->config, rules ? rules : scratch_write(call->arena, tx->config), &problems);
    const struct policy *const policy = rules ? copy : &tx->config->policy;
    if (rules && !copy)
        api_refuse(call, 400, "the rules have errors");
    else if (json_at(call->input, "event"))
        explain_stored(tx, call, policy, json_number_at(call->input, "event"));
    else
        try_post(tx, call, policy);
    json_object *const list = json_put_array(call->result, "problems");
    ARRAY_EACH (problem, &problems) {
        json_object *const object = json_put_object(list, NULL);
        json_put_number(object, "line", problem->line);
        json_put_string(object, "message",
                        redact_text(call->arena, tx->config->policy.redactor, problem->message));
        json_put_bool(object, "warning", problem->is_warning);
    }
}
