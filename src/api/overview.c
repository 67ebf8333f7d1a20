/* What the dashboard shows beyond the status: response times, the last day, and GitHub's budgets. */

#include "api/handlers.h"
#include "engine/decision_log.h"
#include "engine/enqueue.h"
#include "github/client/budgets.h"
#include "store/reports.h"

static int compare_durations(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

static void put_median(json_object *agent, const char *key, json_object *handoffs, const char *member)
{
    SCOPED_ARENA(arena);
    const char *const name = json_string_at(agent, "name");
    ARRAY(int64_t) waits = {0};
    JSON_EACH (row, handoffs)
        if (text_equal(json_string_at(row.value, "agent"), name) && json_at(row.value, member))
            *ARRAY_ADD(arena, &waits) = MAX(json_number_at(row.value, member), 0);
    if (!waits.count)
        return;
    ARRAY_SORT(&waits, compare_durations);
    const int64_t median = (waits.items[(waits.count - 1) / 2] + waits.items[waits.count / 2]) / 2;
    json_put_number(agent, key, (median + SECOND / 2) / SECOND);
}

static void put_budget(struct transaction *tx, const struct budget *budget, json_object *item)
{
    const char *const lane = enqueue_github_lane(tx->arena, budget->owner);
    const int64_t comments_left = scheduler_comments_left(tx->db, tx->config, lane);
    json_put_string(item, "name", budget->is_graphql ? lane : text_format(tx->arena, "%s (REST)", lane));
    json_put_number(item, "remaining", budget->remaining);
    json_put_number(item, "limit", budget->limit);
    json_put_time(item, "resets_at", budget->resets_at);
    if (budget->is_graphql && comments_left != UNLIMITED)
        json_put_number(item, "comments_left_this_hour", comments_left);
}

void overview_read(struct transaction *tx, struct api_call *call)
{
    const struct budgets *const budgets = call->context;
    json_object *const handoffs = reports_read(tx->db, tx->arena, REPORT_RESPONSE_TIMES);
    json_object *const agents = json_put_array(call->result, "agents");
    ARRAY_EACH (agent, &tx->config->policy.agents) {
        json_object *const item = json_put_object(agents, NULL);
        json_put_string(item, "name", agent->name);
        put_median(item, "acknowledge_seconds", handoffs, "acknowledging");
        put_median(item, "resolve_seconds", handoffs, "resolving");
    }
    decision_log_put_hours(tx->db, tx->now, json_put_array(call->result, "hours"));
    json_object *const list = json_put_array(call->result, "budgets");
    ARRAY_EACH (budget, budgets)
        put_budget(tx, budget, json_put_object(list, NULL));
}

void overview_start(struct api_call *call)
{
    struct budgets *const budgets = call->context = ARENA_NEW(call->arena, struct budgets);
    *budgets = budgets_copy(call->arena, call->api->sender->github);
    api_transact(call);
}
