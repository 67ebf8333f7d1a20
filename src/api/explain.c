#include "api/explain.h"

#include <inttypes.h>
#include <string.h>

#include "api/input.h"
#include "api/views.h"
#include "config/scratch.h"
#include "event/thread_name.h"
#include "event/webhook.h"
#include "routing/decide.h"
#include "simulate/explainer.h"
#include "simulate/sample.h"

enum {
    MOST_EARLIER_EVENTS = 10000
};

static bool read_event(struct arena *arena, const struct row *row, struct event *event)
{
    struct error ignored;
    *event = (struct event){0};
    return event_parse(arena, text_or(row_text(row, "event"), ""), event, &ignored);
}

/* Gives how many could not be read. */
static size_t replay_events(struct round *round, const struct rows *ids, struct explainer *explainer)
{
    size_t unreadable = 0;
    ARRAY_EACH (id, ids) {
        SCOPED_ARENA(arena);
        const struct row row = db_first(round->db, arena, "event_to_explain", VALUES(row_number(id, "id")));
        struct event event;
        if (read_event(arena, &row, &event))
            explainer_recall(explainer, &event, row_number(&row, "decided_at"));
        else
            unreadable++;
    }
    return unreadable;
}

static bool rulings_agree(json_object *a, json_object *b)
{
    static const char *const keys[] = {"outcome", "rules", "handoffs", "unrouted"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!json_object_equal(json_at(a, keys[i]), json_at(b, keys[i])))
            return false;
    return true;
}

static void add_caveat(const struct api_call *call, const char *text)
{
    json_put_string(json_at(call->result, "caveats"), NULL, text);
}

static void put_recorded(struct round *round, struct api_call *call, const struct policy *policy,
                         const struct row *row)
{
    struct arena *const arena = call->arena;
    const char *const data = row_text(row, "ruling"), *const version = row_text(row, "config_version");
    json_object *const recorded = redact_json(arena, policy->redactor, json_parse_or_null(arena, data));
    if (!json_object_is_type(recorded, json_type_object)) {
        add_caveat(call, "no decision on this event is recorded");
        return;
    }
    json_put_string(recorded, "outcome", row_text(row, "outcome"));
    json_put_time(recorded, "decided_at", row_number(row, "decided_at"));
    json_put_string(recorded, "config_version", version);
    json_put(call->result, "recorded", recorded);

    const bool changed = !text_equal(version, round->config->version);
    const bool agrees = rulings_agree(recorded, json_at(call->result, "decision"));
    json_put_bool(call->result, "config_changed", changed);
    json_put_bool(call->result, "as_recorded", agrees);
    if (changed)
        add_caveat(call,
                   text_format(arena, "the event was decided under configuration %s; the router now runs %s",
                               version, round->config->version));
    if (!agrees)
        add_caveat(call, changed || policy != &round->config->policy
                             ? "this decision differs from the recorded one"
                             : "this decision differs from the recorded one: a replay knows nothing of other "
                               "threads, of the agents' load, or of slow pushes");
}

static void explain_row(struct round *round, struct api_call *call, const struct policy *policy,
                        const struct row *row)
{
    struct arena *const arena = call->arena;
    const int64_t id = row_number(row, "id");
    const int64_t time = row_text(row, "outcome") ? row_number(row, "decided_at") : round->now;
    struct event event;
    if (!read_event(arena, row, &event)) {
        api_refuse(call, 409, "the text of event %" PRId64 " is %s", id,
                   row_text(row, "event") ? "damaged" : "pruned (store.retention)");
        return;
    }
    const struct rows earlier =
        db_query(round->db, arena, "events_decided_before",
                 VALUES(row_number(row, "thread_id"), time, id, MOST_EARLIER_EVENTS + 1));
    if (earlier.count > MOST_EARLIER_EVENTS) {
        api_refuse(call, 409, "more than %d events of its thread came before event %" PRId64,
                   MOST_EARLIER_EVENTS, id);
        return;
    }
    struct explainer *const explainer = explainer_new(arena, policy, view_own_login(round, arena), &event);
    const size_t unreadable = replay_events(round, &earlier, explainer);
    call->result = explainer_finish(explainer, time);
    json_put_number(json_at(call->result, "event"), "id", id);
    if (unreadable)
        add_caveat(call, text_format(arena, "earlier events that are pruned or damaged were left out: %zu",
                                     unreadable));
    put_recorded(round, call, policy, row);
}

void explain_event(struct round *round, struct api_call *call)
{
    struct row row;
    if (api_row(round, call, "event_to_explain", "event", &row))
        explain_row(round, call, &round->config->policy, &row);
}

static void try_event(struct round *round, struct api_call *call, const struct policy *policy)
{
    const int64_t id = json_number_at(call->input, "event");
    const struct row row = db_first(round->db, call->arena, "event_to_explain", VALUES(id));
    if (row.found)
        explain_row(round, call, policy, &row);
    else
        api_refuse(call, 404, "there is no event %" PRId64, id);
}

static void try_post(struct round *round, struct api_call *call, const struct policy *policy)
{
    struct arena *const arena = call->arena;
    struct sample sample = {.body = json_string_at(call->input, "post"),
                            .author = json_string_at(call->input, "author"),
                            .repository = json_string_at(call->input, "repository"),
                            .category = json_string_at(call->input, "category"),
                            .title = json_string_at(call->input, "title")};
    const bool author_assumed = text_empty(sample.author);
    sample_complete(arena, &sample, policy);
    const char *const payload = json_print(arena, sample_payload(arena, &sample, round->now));
    struct event event;
    struct error error;
    if (!thread_name_is_repository(sample.repository))
        api_refuse(call, 400, "the repository is not of the form OWNER/REPO");
    else if (!webhook_read(arena, "discussion", payload, strlen(payload), &event, &error))
        api_refuse(call, 400, "no discussion can be made of this: %s",
                   redact_text(arena, policy->redactor, error.message));
    else
        call->result =
            explainer_alone(arena, policy, view_own_login(round, arena), &event, author_assumed, round->now);
}

/* What is wrong with one member of a trial, or NULL. */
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

static bool check_trial(struct api_call *call)
{
    const bool has_event = json_at(call->input, "event") != NULL;
    json_object_object_foreach (call->input, key, value) {
        const char *const fault = fault_of(key, value, has_event);
        if (fault) {
            api_refuse(call, 400, "\"%s\" %s", text_shorten(call->arena, key, 60), fault);
            return false;
        }
    }
    if (has_event || json_at(call->input, "post"))
        return true;
    api_refuse(call, 400, "give \"event\" or \"post\"");
    return false;
}

static void put_problems(struct api_call *call, const struct redactor *redactor,
                         const struct problems *problems)
{
    json_object *const list = json_put_array(call->result, "problems");
    ARRAY_EACH (problem, problems) {
        json_object *const object = json_put_object(list, NULL);
        json_put_number(object, "line", problem->line);
        json_put_string(object, "message", redact_text(call->arena, redactor, problem->message));
        json_put_bool(object, "warning", problem->is_warning);
    }
}

void explain_trial(struct round *round, struct api_call *call)
{
    if (!check_trial(call))
        return;
    const char *const rules = json_string_at(call->input, "rules");
    struct problems problems = {0};
    const struct policy *const policy =
        rules ? scratch_read(call->arena, round->config, rules, &problems) : &round->config->policy;
    if (!policy)
        api_refuse(call, 400, "the rules have errors");
    else if (json_at(call->input, "event"))
        try_event(round, call, policy);
    else
        try_post(round, call, policy);
    if (rules)
        put_problems(call, round->config->policy.redactor, &problems);
}

void explain_list_rules(struct round *round, struct api_call *call)
{
    const struct policy *const policy = &round->config->policy;
    json_object *const list = json_put_array(call->result, "rules");
    ARRAY_EACH (rule, &policy->rules) {
        const struct row tally = db_first(round->db, call->arena, "tally_count", VALUES("rule", rule->name));
        json_object *const object = json_put_object(list, NULL);
        json_put_string(object, "name", redact_text(call->arena, policy->redactor, rule->name));
        json_put_string(object, "place", rule->place);
        json_put_number(object, "priority", rule->priority);
        json_put_bool(object, "shadow", rule->shadow);
        json_put_number(object, "hits", row_number(&tally, "count"));
        json_put_time(object, "last_hit_at", row_number(&tally, "last_at"));
    }
    json_put_string(call->result, "text", scratch_write(call->arena, policy));
    json_put_string(call->result, "config_version", round->config->version);
}
