/* Figures in Prometheus's text format. */
#include "base/metrics.h"
#include "api/agents.h"
#include "api/handlers.h"
#include "api/input.h"
#include "github/client/budgets.h"
#include "outbox/send.h"
#include "store/board.h"
#include "store/counts.h"
#include "store/handoffs.h"
#include "store/reports.h"

/* Well within Prometheus's ten seconds, so that a store that hangs does not take all metrics with it. */
#define STORE_PATIENCE (2 * SECOND)

/* One read of the store. Anyone may scrape, so scrapes share it, and never occupy more than one reader. */
struct store_read {
    const struct api *api;
    struct exposition exposition; /* with its arena, the reader's until the task is done */
    struct api_call *waiting;     /* each has the next as its context */
    bool is_late;
};

static struct store_read *under_way;

/* An owner that only a wildcard names could be anyone. */
static const char *owner_label(struct arena *arena, const struct policy *policy, const char *owner)
{
    if (owner)
        ARRAY_EACH (pattern, &policy->repositories)
            if (text_starts(*pattern, text_format(arena, "%s/", owner)))
                return owner;
    return "";
}

static void put_budget(struct exposition *exposition, const char *owner, const struct budget *budget)
{
    const struct metric_labels labels = {owner, budget->is_graphql ? "graphql" : "rest"};
    exposition_put(exposition, METRIC_BUDGET_REMAINING, labels, (double)budget->remaining);
    exposition_put(exposition, METRIC_BUDGET_LIMIT, labels, (double)budget->limit);
}

static void put_budgets(struct exposition *exposition, const struct api *api)
{
    const struct budgets budgets = budgets_copy(exposition->arena, api->sender->github);
    const struct budget *lowest_unnamed[2] = {0}; /* for each API */
    ARRAY_EACH (budget, &budgets) {
        const char *const owner =
            owner_label(exposition->arena, &api->workers->live->config->policy, budget->owner);
        const struct budget **const lowest = &lowest_unnamed[budget->is_graphql];
        if (*owner)
            put_budget(exposition, owner, budget);
        else if (!*lowest || budget->remaining < (*lowest)->remaining)
            *lowest = budget;
    }
    for (size_t i = 0; i < COUNT_OF(lowest_unnamed); i++)
        if (lowest_unnamed[i])
            put_budget(exposition, "", lowest_unnamed[i]);
}

static void put_process(struct exposition *exposition, const struct api *api)
{
    const struct reload_status reload = api->workers->live->status;
    exposition_put(exposition, METRIC_CONFIG_IN_FORCE, METRIC_UNLABELLED, reload.in_force);
    exposition_put(exposition, METRIC_RELOADS, METRIC_LABELS("applied"), (double)reload.applied);
    exposition_put(exposition, METRIC_RELOADS, METRIC_LABELS("refused"), (double)reload.refused);
    exposition_put(exposition, METRIC_STORE_WRITABLE, METRIC_UNLABELLED, api->workers->storing);
    exposition_put(exposition, METRIC_BUILD, METRIC_LABELS(PACKAGE_VERSION), 1);
    exposition_put(exposition, METRIC_STARTED, METRIC_UNLABELLED, (double)api->started_at / SECOND);
    put_budgets(exposition, api);
    send_declare_metrics(&api->workers->live->config->policy);
    metric_add(METRIC_RECOVERED, METRIC_UNLABELLED, 0);
    exposition_put_counted(exposition);
}

/* One series for each configured agent, and one for all the rest. The member is the second label, if any. */
static void put_by_agent(struct transaction *tx, struct exposition *exposition, json_object *agents,
                         enum metric metric, const char *member)
{
    int64_t rest = 0;
    JSON_EACH (agent, agents) {
        const char *const name = json_string_at(agent.value, "name");
        const struct agent *const known = policy_agent(&tx->config->policy, name);
        const int64_t count = json_number_at(agent.value, member);
        if (known && text_equal(known->name, name))
            exposition_put(exposition, metric, METRIC_LABELS(name, member), (double)count);
        else
            rest += count;
    }
    exposition_put(exposition, metric, METRIC_LABELS("", member), (double)rest);
}

static void put_agents(struct transaction *tx, struct exposition *exposition, json_object *agents)
{
    static const char *const states[] = {"queued", "open", "acknowledged", "escalated"};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        put_by_agent(tx, exposition, agents, METRIC_HANDOFFS, states[i]);
    put_by_agent(tx, exposition, agents, METRIC_OVERDUE, "overdue");
    put_by_agent(tx, exposition, agents, METRIC_INBOX, "inbox");

    const struct policy *const policy = &tx->config->policy;
    const struct load *const loads = handoffs_loads(tx->db, tx->arena, policy);
    for (size_t i = 0; i < policy->agents.count; i++)
        exposition_put(exposition, METRIC_HELD, METRIC_LABELS(policy->agents.items[i].name),
                       loads[i].has_queue &&
                           (loads[i].offers_this_hour >= policy->agents.items[i].offers_per_hour ||
                            loads[i].offers_today >= policy->agents.items[i].offers_per_day));
}

static void put_work(struct transaction *tx, struct exposition *exposition)
{
    JSON_EACH (agent, agents_figures(tx, tx->arena, 0)) {
        const char *const name = json_string_at(agent.value, "name");
        if (!policy_agent(&tx->config->policy, name))
            continue;
        for (enum measure measure = 0; measure < MEASURE_COUNT; measure++) {
            const double amount = (double)json_number_at(agent.value, measure_names[measure]);
            if (measure == MEASURE_WORK_TIME)
                exposition_put(exposition, METRIC_AGENT_WORK_TIME, METRIC_LABELS(name), amount / SECOND);
            else
                exposition_put(exposition, METRIC_AGENT_WORK, METRIC_LABELS(name, measure_names[measure]),
                               amount);
        }
    }
}

static void put_state(struct exposition *exposition, enum metric metric, json_object *counts,
                      const char *state)
{
    exposition_put(exposition, metric, METRIC_LABELS(state), (double)json_number_at(counts, state));
}

static void put_status(struct exposition *exposition, json_object *status)
{
    JSON_EACH (rule, json_at(status, "rules"))
        exposition_put(exposition, METRIC_RULE_HITS, METRIC_LABELS(json_string_at(rule.value, "name")),
                       (double)json_number_at(rule.value, "hits"));
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        put_state(exposition, METRIC_CHAINS, json_at(status, "chains"), stage_names[stage]);
    put_state(exposition, METRIC_EVENTS, json_at(status, "journal"), "undecided");
    put_state(exposition, METRIC_EVENTS, json_at(status, "journal"), "parked");
    put_state(exposition, METRIC_OUTBOX, json_at(status, "outbox"), "pending");
    put_state(exposition, METRIC_OUTBOX, json_at(status, "outbox"), "parked");
    json_object *const recovery = json_at(status, "recovery");
    if (!recovery)
        return;
    int64_t swept_at;
    const bool swept = clock_parse(json_string_at(recovery, "last_sweep_at"), &swept_at);
    put_state(exposition, METRIC_MISSED, recovery, "wanted");
    put_state(exposition, METRIC_MISSED, recovery, "lost");
    exposition_put(exposition, METRIC_SWEEP_FAILING, METRIC_UNLABELLED, json_at(recovery, "cause") != NULL);
    exposition_put(exposition, METRIC_LAST_SWEEP, METRIC_UNLABELLED, swept ? (double)swept_at / SECOND : 0);
}

/* Most of the store's metrics are the status, in another form. */
static void read_store(struct transaction *tx, void *context)
{
    struct store_read *const read = context;
    struct exposition *const exposition = &read->exposition;
    *exposition = (struct exposition){.arena = exposition->arena};
    json_object *const status = json_new_object(tx->arena);
    status_read(tx, &(struct api_call){.arena = tx->arena, .api = read->api, .result = status});
    put_status(exposition, status);
    put_agents(tx, exposition, json_at(status, "agents"));
    put_work(tx, exposition);
    const struct texts outcomes = api_choices(tx->arena, ruling_outcome_names, OUTCOME_PARKED);
    ARRAY_EACH (outcome, &outcomes)
        exposition_put(exposition, METRIC_DECISIONS, METRIC_LABELS(*outcome),
                       (double)counts_get(tx->db, "outcome", *outcome).count);
    const int64_t age = json_number_at(reports_read(tx->db, tx->arena, REPORT_OUTBOX_AGE), "0.age");
    exposition_put(exposition, METRIC_OUTBOX_AGE, METRIC_UNLABELLED, (double)MAX(age, 0) / SECOND);
}

/* stored is NULL if the store did not answer. */
static void reply(struct api_call *call, const struct exposition *stored)
{
    struct exposition own = {.arena = call->arena};
    struct buffer text = {.arena = call->arena};
    put_process(&own, call->api);
    exposition_put(&own, METRIC_STORE_READABLE, METRIC_UNLABELLED, stored != NULL);
    exposition_print(&own, &text);
    if (stored)
        exposition_print(stored, &text);
    request_reply(call->request, 200, "text/plain; version=0.0.4; charset=utf-8", text.bytes, text.length);
    api_forget(call);
}

static void reply_to_all(struct store_read *read, const struct exposition *stored)
{
    while (read->waiting) {
        struct api_call *const call = read->waiting;
        read->waiting = call->context;
        reply(call, stored);
    }
}

static void give_up(void *context)
{
    struct store_read *const read = context;
    read->is_late = true;
    reply_to_all(read, NULL);
}

static void finish(const struct error *failure, void *context)
{
    struct store_read *const read = context;
    under_way = NULL;
    reply_to_all(read, failure ? NULL : &read->exposition);
    arena_free(read->exposition.arena);
}

void metrics_serve(struct api_call *call)
{
    if (!under_way) {
        struct arena *const arena = arena_new();
        under_way = ARENA_NEW(arena, struct store_read);
        *under_way = (struct store_read){call->api, .exposition.arena = arena};
        alarm_set(alarm_new_timer(arena, call->api->loop, give_up, under_way), STORE_PATIENCE);
        workers_read(call->api->workers,
                     (struct task){.run = read_store, .done = finish, .context = under_way});
    }
    call->context = under_way->waiting;
    under_way->waiting = call;
    if (under_way->is_late)
        reply_to_all(under_way, NULL);
}
