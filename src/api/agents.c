#include "api/agents.h"

#include "api/handlers.h"
#include "store/board.h"

#define USUAL_PERIOD (7 * DAY)

struct figures {
    const char *name;
    int64_t amounts[MEASURE_COUNT];
};

static void put_percent(json_object *object, const char *key, int64_t part, int64_t whole)
{
    if (whole > 0)
        json_put_number(object, key, (100 * part + whole / 2) / whole);
}

static void put_figures(json_object *object, const struct figures *figures)
{
    const int64_t *const amounts = figures->amounts;
    /* A pull request that is reopened is taken off again, perhaps in a later period. */
    const int64_t closed = MAX(amounts[MEASURE_PULLS_CLOSED], 0);
    json_put_string(object, "name", figures->name);
    for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
        json_put_number(object, measure_names[measure], MAX(amounts[measure], 0));
    put_percent(object, "first_attempt_percent", amounts[MEASURE_DONE_AT_ONCE],
                amounts[MEASURE_DONE] + amounts[MEASURE_PASSED_ON] + amounts[MEASURE_GIVEN_UP]);
    put_percent(object, "merged_percent", amounts[MEASURE_PULLS_MERGED],
                amounts[MEASURE_PULLS_MERGED] + closed);
    if (amounts[MEASURE_DONE])
        json_put_number(object, "finish_seconds",
                        (amounts[MEASURE_WORK_TIME] / amounts[MEASURE_DONE] + SECOND / 2) / SECOND);
}

json_object *agents_figures(struct transaction *tx, struct arena *arena, int64_t since)
{
    const struct policy *const policy = &tx->config->policy;
    ARRAY(struct figures) all = {0};
    ARRAY_EACH (agent, &policy->agents)
        *ARRAY_ADD(arena, &all) = (struct figures){.name = agent->name};
    const struct measurements measurements = board_measurements(tx->db, arena, since);
    ARRAY_EACH (measurement, &measurements) {
        /* What an agent did under a name that is now its alias is its own. */
        const char *const name = text_or(policy_party(policy, measurement->agent), measurement->agent);
        struct figures *own = NULL;
        ARRAY_EACH (figures, &all)
            own = text_equal(figures->name, name) ? figures : own;
        if (!own)
            *(own = ARRAY_ADD(arena, &all)) = (struct figures){.name = name};
        own->amounts[measurement->measure] += measurement->amount;
    }
    json_object *const list = json_put_array(json_new_object(arena), "agents");
    ARRAY_EACH (figures, &all) {
        json_object *const item = json_put_object(list, NULL);
        put_figures(item, figures);
        if (!policy_agent(policy, figures->name))
            json_put_bool(item, "removed", true);
    }
    return list;
}

void agents_compare(struct transaction *tx, struct api_call *call)
{
    const char *const given = json_string_at(call->input, "period");
    int64_t period = USUAL_PERIOD;
    if (given && (!duration_parse(given, &period) || period < HOUR || period > MEASURES_KEPT)) {
        api_refuse(call, 400, "period must be a time from 1h to 90d");
        return;
    }
    const int64_t since = tx->now - period;
    json_put_time(call->result, "since", since - since % HOUR);
    json_put(call->result, "agents", agents_figures(tx, call->arena, since));
}
