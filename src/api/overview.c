#include "api/overview.h"

#include <stdlib.h>

#include "base/clock.h"
#include "daemon/hours.h"
#include "daemon/lane.h"
#include "github/client/budgets.h"

enum {
    RECENT_HANDOFFS = 1000 /* of the newest, and again of those that ended last */
};

struct overview {
    struct api_call *call;
    struct budgets budgets;
};

static int compare_durations(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

/* Of the times from a handoff's creation to the time in that column. */
static void put_median(json_object *agent, const char *key, const struct rows *handoffs, const char *column)
{
    SCOPED_ARENA(arena);
    const char *const name = json_string_at(agent, "name");
    ARRAY(int64_t) waits = {0};
    ARRAY_EACH (row, handoffs)
        if (text_equal(row_text(row, "agent"), name) && row_number(row, column))
            *ARRAY_ADD(arena, &waits) = MAX(row_number(row, column) - row_number(row, "created_at"), 0);
    if (!waits.count)
        return;
    qsort(waits.items, waits.count, sizeof *waits.items, compare_durations);
    const int64_t median = (waits.items[(waits.count - 1) / 2] + waits.items[waits.count / 2]) / 2;
    json_put_number(agent, key, (median + SECOND / 2) / SECOND);
}

static void put_agents(struct round *round, json_object *list)
{
    const struct rows handoffs =
        db_query(round->db, round->arena, "recent_handoff_times", VALUES(RECENT_HANDOFFS));
    ARRAY_EACH (agent, &round->config->policy.agents) {
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "name", agent->name);
        put_median(item, "acknowledge_seconds", &handoffs, "acknowledged_at");
        put_median(item, "resolve_seconds", &handoffs, "resolved_at");
    }
}

static void put_budget(struct round *round, const struct budget *budget, json_object *item)
{
    const char *const lane = lane_of_owner(round->arena, budget->owner);
    const int64_t comments_left = lane_comments_left(round, lane);
    json_put_string(item, "name", budget->is_graphql ? lane : text_format(round->arena, "%s (REST)", lane));
    json_put_number(item, "remaining", budget->remaining);
    json_put_number(item, "limit", budget->limit);
    json_put_time(item, "resets_at", budget->resets_at);
    if (budget->is_graphql && comments_left != UNLIMITED)
        json_put_number(item, "comments_left_this_hour", comments_left);
}

static void read_store(struct round *round, void *context)
{
    const struct overview *const overview = context;
    json_object *const result = overview->call->result = json_new_object(overview->call->arena);
    put_agents(round, json_put_array(result, "agents"));
    hours_to_json(round, json_put_array(result, "hours"));
    json_object *const budgets = json_put_array(result, "budgets");
    ARRAY_EACH (budget, &overview->budgets)
        put_budget(round, budget, json_put_object(budgets, NULL));
}

static void reply(const struct error *failure, void *context)
{
    const struct overview *const overview = context;
    api_conclude(overview->call, failure);
}

void overview_serve(struct api_call *call)
{
    struct overview *const overview = ARENA_NEW(call->arena, struct overview);
    *overview = (struct overview){call, budgets_copy(call->arena, daemon_github(call->daemon))};
    daemon_read(call->daemon, (struct task){.run = read_store, .done = reply, .context = overview});
}
