#include "api/store_metrics.h"

#include "api/status.h"
#include "base/clock.h"
#include "store/counts.h"
#include "store/handoffs.h"
#include "store/reports.h"

static void put_outcome(struct transaction *tx, struct exposition *exposition, const char *outcome)
{
    exposition_put(exposition, METRIC_DECISIONS, METRIC_LABELS(outcome),
                   (double)counts_get(tx->db, "outcome", outcome).count);
}

static void put_decisions(struct transaction *tx, struct exposition *exposition, json_object *rules)
{
    for (const char *const *outcome = ruling_outcome_names; *outcome; outcome++)
        put_outcome(tx, exposition, *outcome);
    put_outcome(tx, exposition, OUTCOME_PARKED);
    JSON_EACH (rule, rules)
        exposition_put(exposition, METRIC_RULE_HITS, METRIC_LABELS(json_string_at(rule.value, "name")),
                       (double)json_number_at(rule.value, "hits"));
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
                       loads[i].has_queue && loads[i].offers_this_hour >= policy->limits.offers_per_hour);
}

static void put_state(struct exposition *exposition, enum metric metric, json_object *counts,
                      const char *state)
{
    exposition_put(exposition, metric, METRIC_LABELS(state), (double)json_number_at(counts, state));
}

static void put_outbox(struct transaction *tx, struct exposition *exposition, json_object *outbox)
{
    const int64_t age = json_number_at(reports_read(tx->db, tx->arena, REPORT_OUTBOX_AGE), "0.age");
    put_state(exposition, METRIC_OUTBOX, outbox, "pending");
    put_state(exposition, METRIC_OUTBOX, outbox, "parked");
    exposition_put(exposition, METRIC_OUTBOX_AGE, METRIC_UNLABELLED, (double)MAX(age, 0) / SECOND);
}

static void put_recovery(struct exposition *exposition, json_object *recovery)
{
    int64_t swept_at;
    if (!clock_parse(json_string_at(recovery, "last_sweep_at"), &swept_at))
        swept_at = 0;
    put_state(exposition, METRIC_MISSED, recovery, "wanted");
    put_state(exposition, METRIC_MISSED, recovery, "lost");
    exposition_put(exposition, METRIC_SWEEP_FAILING, METRIC_UNLABELLED, json_at(recovery, "cause") != NULL);
    exposition_put(exposition, METRIC_LAST_SWEEP, METRIC_UNLABELLED, (double)swept_at / SECOND);
}

void store_metrics_read(struct transaction *tx, const struct api *api, struct exposition *exposition)
{
    json_object *const status = json_new_object(tx->arena);
    status_read(tx, &(struct api_call){.arena = tx->arena, .api = api, .result = status});
    put_decisions(tx, exposition, json_at(status, "rules"));
    put_state(exposition, METRIC_EVENTS, json_at(status, "journal"), "undecided");
    put_state(exposition, METRIC_EVENTS, json_at(status, "journal"), "parked");
    put_agents(tx, exposition, json_at(status, "agents"));
    put_outbox(tx, exposition, json_at(status, "outbox"));
    if (json_at(status, "recovery"))
        put_recovery(exposition, json_at(status, "recovery"));
}
