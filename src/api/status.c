/* How the router is doing, at a glance. */
#include <inttypes.h>

#include "api/handlers.h"
#include "config/scratch.h"
#include "store/board.h"
#include "store/replicas.h"
#include "store/reports.h"
#include "store/repositories.h"

static void put_row(struct transaction *tx, struct api_call *call, const char *key, enum report report)
{
    json_put(call->result, key, json_at(reports_read(tx->db, call->arena, report), "0"));
}

/* The name is NULL for what was escalated for want of an agent. */
static json_object *workload_of(struct api_call *call, struct map *by_agent, const char *name)
{
    static const char *const counts[] = {"queued", "open", "acknowledged", "overdue", "escalated", "inbox"};
    json_object *workload = map_get(by_agent, text_or(name, ""));
    if (workload)
        return workload;
    workload = json_put_object(json_at(call->result, "agents"), NULL);
    map_put(call->arena, by_agent, text_or(name, ""), workload);
    json_put_string(workload, "name", name);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        json_put_number(workload, counts[i], 0);
    return workload;
}

static void put_agents(struct transaction *tx, struct api_call *call)
{
    struct map by_agent = {0};
    json_put_array(call->result, "agents");
    ARRAY_EACH (agent, &tx->config->policy.agents) {
        json_object *const workload = workload_of(call, &by_agent, agent->name);
        if (agent->capacity != UNLIMITED)
            json_put_number(workload, "capacity", agent->capacity);
    }
    JSON_EACH (row, reports_read(tx->db, call->arena, REPORT_WORKLOADS)) {
        json_object *const workload = workload_of(call, &by_agent, json_string_at(row.value, "agent"));
        const char *const state = json_string_at(row.value, "state");
        json_object_int_inc(json_at(workload, state), json_number_at(row.value, "handoffs"));
        json_object_int_inc(json_at(workload, "overdue"), json_number_at(row.value, "overdue"));
    }
    JSON_EACH (row, reports_read(tx->db, call->arena, REPORT_INBOXES))
        json_object_int_inc(
            json_at(workload_of(call, &by_agent, json_string_at(row.value, "agent")), "inbox"),
            json_number_at(row.value, "notices"));
    JSON_EACH (agent, json_at(call->result, "agents")) {
        const char *const name = json_string_at(agent.value, "name");
        if (name && !policy_party(&tx->config->policy, name))
            json_put_bool(agent.value, "removed", true);
    }
}

/* Each rule with its hits, in the order that they are tried. */
static void put_rules(struct transaction *tx, struct api_call *call, bool with_places)
{
    struct map by_name = {0};
    JSON_EACH (row, reports_read(tx->db, call->arena, REPORT_RULE_HITS))
        map_put(call->arena, &by_name, json_string_at(row.value, "name"), row.value);
    json_object *const list = json_put_array(call->result, "rules");
    ARRAY_EACH (rule, &tx->config->policy.rules) {
        json_object *const row = map_get(&by_name, rule->name), *const item = json_put_object(list, NULL);
        json_put_string(item, "name", redact_text(call->arena, tx->config->policy.redactor, rule->name));
        json_put_bool(item, "shadow", rule->shadow);
        json_put_number(item, "hits", json_number_at(row, "hits"));
        json_put(item, "last_hit_at", json_at(row, "last_hit_at"));
        if (with_places) {
            json_put_string(item, "place", rule->place);
            json_put_number(item, "priority", rule->priority);
        }
    }
}

void status_list_rules(struct transaction *tx, struct api_call *call)
{
    put_rules(tx, call, true);
    json_put_string(call->result, "text", scratch_write(call->arena, tx->config));
    json_put_string(call->result, "config_version", tx->config->version);
}

static void add_attention(struct api_call *call, const char *kind, int64_t count, const char *message)
{
    json_object *const item = json_put_object(json_at(call->result, "attention"), NULL);
    json_put_string(item, "kind", kind);
    json_put_number(item, "count", count);
    json_put_string(item, "message", message);
}

static void put_reloads(struct api_call *call)
{
    const struct reload_status status = live_config_status(call->arena, call->api->workers->live);
    json_object *const config = json_at(call->result, "config");
    json_put_time(config, "loaded_at", status.loaded_at);
    json_put_bool(config, "in_force", status.in_force);
    json_put_number(config, "reloads_applied", status.applied);
    json_put_number(config, "reloads_refused", status.refused);
    json_put_texts(config, "problems", &status.problems);
    if (*status.refusal.message)
        add_attention(call, "reload_failed", 1,
                      text_format(call->arena,
                                  "the configuration on disk was refused, so the old one runs: %s",
                                  status.refusal.message));
    if (*status.needs_restart.message)
        add_attention(
            call, "restart_needed", 1,
            text_format(call->arena, "a change to %s is not in force", status.needs_restart.message));
}

/* Whether the configuration reaches it, for the router or for some agent, only by an earlier name. */
static bool needs_new_name(const struct policy *policy, const struct repository *repository)
{
    const struct repository by_name = {.name = repository->name};
    ARRAY_EACH (agent, &policy->agents)
        if (policy_lets_see(policy, agent, repository) && !policy_lets_see(policy, agent, &by_name))
            return true;
    return policy_serves(policy, repository) && !policy_serves(policy, &by_name);
}

/* The earlier name that the configuration has, or else the last. */
static const char *name_to_mend(const struct policy *policy, const struct repository *repository)
{
    ARRAY_EACH (name, &repository->former) {
        bool is_named = texts_has(&policy->repositories, *name);
        ARRAY_EACH (agent, &policy->agents)
            is_named |= texts_has(&agent->repositories, *name);
        if (is_named)
            return *name;
    }
    return repository->former.items[repository->former.count - 1];
}

static void put_renamings(struct transaction *tx, struct api_call *call)
{
    const struct repositories renamed = repositories_renamed(tx->db, call->arena);
    ARRAY_EACH (repository, &renamed)
        if (needs_new_name(&tx->config->policy, repository))
            add_attention(call, "renamed", 1,
                          text_format(call->arena, "%s is now called %s, and is still served",
                                      name_to_mend(&tx->config->policy, repository), repository->name));
}

static void call_attention(struct api_call *call, const char *kind, int64_t count, const char *noun,
                           const char *condition)
{
    if (count)
        add_attention(call, kind, count,
                      text_format(call->arena, "%" PRId64 " %s%s %s", count, noun,
                                  count == 1 ? " is" : "s are", condition));
}

/* Either fault leaves the router without events, and so with nothing else to report. */
static void put_connection(struct api_call *call)
{
    const int64_t refused = call->api->workers->refused_deliveries;
    const char *const cause = json_string_at(call->result, "recovery.cause");
    if (refused)
        add_attention(call, "deliveries_refused", refused,
                      text_format(call->arena, "the webhook has refused %s in a row, the last for a wrong %s",
                                  text_counted(call->arena, refused, "request"),
                                  call->api->workers->last_refusal));
    if (cause)
        add_attention(call, "sweep_failed", 1,
                      text_format(call->arena, "GitHub could not be asked for missed deliveries: %s", cause));
}

static void put_attention(struct api_call *call)
{
    json_object *const result = call->result;
    int64_t failing = 0, escalated = 0, overdue = 0;
    /* A throttled lane was only asked to wait. */
    JSON_EACH (lane, json_at(result, "lanes"))
        failing += !json_true_at(lane.value, "throttled");
    JSON_EACH (agent, json_at(result, "agents")) {
        escalated += json_number_at(agent.value, "escalated");
        overdue += json_number_at(agent.value, "overdue");
    }
    if (call->api->workers->stalled)
        add_attention(call, "stalled", 1,
                      "routing keeps failing, and no event is to blame; see round_failed in the log");
    put_connection(call);
    call_attention(call, "escalated", escalated, "handoff", "escalated");
    call_attention(call, "parked_events", json_number_at(result, "journal.parked"), "event", "parked");
    call_attention(call, "parked_effects", json_number_at(result, "outbox.parked"), "effect", "parked");
    call_attention(call, "failing_lanes", failing, "lane", "failing");
    call_attention(call, "overdue", overdue, "handoff", "overdue");
}

void status_read(struct transaction *tx, struct api_call *call)
{
    json_object *const result = call->result;
    const int64_t started_at = call->api->started_at;
    json_put_string(result, "version", PACKAGE_VERSION);
    json_put_string(json_put_object(result, "config"), "version", tx->config->version);
    json_put_time(result, "started_at", started_at);
    json_put_number(result, "uptime_seconds", MAX(clock_now() - started_at, 0) / SECOND);
    json_put_bool(result, "dry_run", call->api->dry_run);
    json_put_array(result, "attention");
    put_reloads(call);
    put_renamings(tx, call);
    json_object *const store = json_put_object(result, "store");
    json_put_string(store, "engine", db_is_shared(tx->db) ? "postgresql" : "sqlite");
    json_put_number(store, "replicas",
                    db_is_shared(tx->db) ? replicas_count(tx->db, tx->now - tx->config->store.lease) : 1);
    put_rules(tx, call, false);
    put_row(tx, call, "journal", REPORT_JOURNAL);
    put_row(tx, call, "outbox", REPORT_OUTBOX);
    if (tx->config->github.app_id && !call->api->dry_run)
        put_row(tx, call, "recovery", REPORT_RECOVERY);
    put_agents(tx, call);
    const struct board board = board_read(tx->db, call->arena, -1, 0, 0);
    json_object *const stages = json_put_object(result, "chains");
    for (size_t stage = 0; stage < STAGE_COUNT; stage++)
        json_put_number(stages, stage_names[stage], board.columns[stage].total);
    json_object *const lanes = reports_read(tx->db, call->arena, REPORT_TROUBLED_LANES);
    json_put(result, "lanes", redact_json(call->arena, tx->config->policy.redactor, lanes));
    json_put(result, "unrouted", reports_read(tx->db, call->arena, REPORT_UNROUTED));
    json_put(result, "overflow", reports_read(tx->db, call->arena, REPORT_OVERFLOW));
    put_attention(call);
}
