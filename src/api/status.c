#include "api/status.h"

#include <inttypes.h>

#include "base/clock.h"

enum {
    MOST_ROWS = 20 /* of senders, and of lanes */
};

static const char *const counts[] = {"queued", "open", "acknowledged", "overdue", "escalated", "inbox", NULL};

struct workloads {
    struct arena *arena;
    json_object *list;
    struct map by_agent;
    int64_t overdue, escalated;
};

static void put_row(struct round *round, struct api_call *call, const char *key, const char *statement)
{
    const struct row row = db_first(round->db, call->arena, statement, NO_VALUES);
    row_to_json(call->arena, &row, json_put_object(call->result, key));
}

/* The name is NULL for what was escalated for want of an agent. */
static json_object *workload_of(struct workloads *workloads, const char *name)
{
    json_object *workload = map_get(&workloads->by_agent, text_or(name, ""));
    if (workload)
        return workload;
    workload = json_put_object(workloads->list, NULL);
    map_put(workloads->arena, &workloads->by_agent, text_or(name, ""), workload);
    json_put_string(workload, "name", name);
    for (const char *const *count = counts; *count; count++)
        json_put_number(workload, *count, 0);
    return workload;
}

static void add_counts(struct round *round, struct workloads *workloads, const char *statement)
{
    const struct rows rows = db_query(round->db, workloads->arena, statement, NO_VALUES);
    ARRAY_EACH (row, &rows) {
        json_object *const workload = workload_of(workloads, row_text(row, "agent"));
        const char *const state = row_text(row, "state");
        json_object_int_inc(json_at(workload, state), row_number(row, "handoffs"));
        json_object_int_inc(json_at(workload, "overdue"), row_number(row, "overdue"));
        workloads->overdue += row_number(row, "overdue");
        workloads->escalated += text_equal(state, "escalated") ? row_number(row, "handoffs") : 0;
    }
}

static struct workloads put_agents(struct round *round, struct api_call *call)
{
    struct workloads workloads = {call->arena, .list = json_put_array(call->result, "agents")};
    ARRAY_EACH (agent, &round->config->policy.agents) {
        json_object *const workload = workload_of(&workloads, agent->name);
        if (agent->capacity != UNLIMITED)
            json_put_number(workload, "capacity", agent->capacity);
    }
    add_counts(round, &workloads, "unfinished_by_agent");
    add_counts(round, &workloads, "escalated_by_agent");
    const struct rows depths = db_query(round->db, call->arena, "inbox_depths", NO_VALUES);
    ARRAY_EACH (row, &depths)
        json_put_number(workload_of(&workloads, row_text(row, "agent")), "inbox", row_number(row, "notices"));
    return workloads;
}

/* Gives how many of them are in trouble, rather than asked to wait. */
static int64_t put_lanes(struct round *round, struct api_call *call)
{
    const struct rows rows =
        db_query(round->db, call->arena, "troubled_lanes", VALUES(round->now, MOST_ROWS));
    json_object *const lanes = rows_to_json(call->arena, &rows, json_new_object(call->arena), "lanes");
    json_put(call->result, "lanes", redact_json(call->arena, round->config->policy.redactor, lanes));
    int64_t failing = 0;
    ARRAY_EACH (row, &rows)
        failing += !row_number(row, "is_throttled");
    return failing;
}

static void put_rules(struct round *round, struct api_call *call)
{
    const struct rows rows = db_query(round->db, call->arena, "rule_hits", NO_VALUES);
    struct map by_name = {0};
    ARRAY_EACH (row, &rows)
        map_put(call->arena, &by_name, row_text(row, "name"), row);
    json_object *const list = json_put_array(call->result, "rules");
    ARRAY_EACH (rule, &round->config->policy.rules) {
        const struct row *const row = map_get(&by_name, rule->name);
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "name", rule->name);
        json_put_bool(item, "shadow", rule->shadow);
        json_put_number(item, "hits", row ? row_number(row, "hits") : 0);
        if (row)
            json_put_time(item, "last_hit_at", row_number(row, "last_hit_at"));
    }
}

static void add_attention(struct api_call *call, const char *kind, int64_t count, const char *message)
{
    json_object *const item = json_put_object(json_at(call->result, "attention"), NULL);
    json_put_string(item, "kind", kind);
    json_put_number(item, "count", count);
    json_put_string(item, "message", message);
}

static void put_reloads(struct round *round, struct api_call *call)
{
    const struct reload_status status = daemon_reload_status(round->daemon);
    json_object *const config = json_at(call->result, "config");
    json_put_time(config, "loaded_at", status.loaded_at);
    json_put_bool(config, "in_force", status.in_force);
    json_put_number(config, "reloads_applied", status.applied);
    json_put_number(config, "reloads_refused", status.refused);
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

static void put_store(struct round *round, struct api_call *call)
{
    json_object *const store = json_put_object(call->result, "store");
    const bool is_shared = db_is_shared(round->db);
    json_put_string(store, "engine", is_shared ? "postgresql" : "sqlite");
    json_put_number(
        store, "replicas",
        is_shared ? db_number(round->db, "live_replicas", VALUES(round->now - round->config->store.lease))
                  : 1);
}

static void call_attention(struct api_call *call, const char *kind, int64_t count, const char *noun,
                           const char *condition)
{
    if (count)
        add_attention(call, kind, count,
                      text_format(call->arena, "%" PRId64 " %s%s %s", count, noun,
                                  count == 1 ? " is" : "s are", condition));
}

void status_read(struct round *round, struct api_call *call)
{
    json_object *const result = call->result;
    const int64_t started_at = daemon_started_at(round->daemon);
    json_put_string(result, "version", PACKAGE_VERSION);
    json_put_string(json_put_object(result, "config"), "version", round->config->version);
    json_put_time(result, "started_at", started_at);
    json_put_number(result, "uptime_seconds", MAX(clock_now() - started_at, 0) / SECOND);
    json_put_bool(result, "dry_run", daemon_is_dry_run(round->daemon));
    json_put_array(result, "attention");
    put_reloads(round, call);
    put_store(round, call);
    put_rules(round, call);
    put_row(round, call, "journal", "journal_status");
    put_row(round, call, "outbox", "outbox_status");
    if (round->config->github.app_id && !daemon_is_dry_run(round->daemon))
        put_row(round, call, "recovery", "recovery_status");
    const struct workloads workloads = put_agents(round, call);
    const int64_t failing = put_lanes(round, call);
    const struct rows unrouted = db_query(round->db, call->arena, "unrouted_by_sender", VALUES(MOST_ROWS));
    rows_to_json(call->arena, &unrouted, result, "unrouted");

    call_attention(call, "escalated", workloads.escalated, "handoff", "escalated");
    call_attention(call, "parked_events", json_number_at(result, "journal.parked"), "event", "parked");
    call_attention(call, "parked_effects", json_number_at(result, "outbox.parked"), "effect", "parked");
    call_attention(call, "failing_lanes", failing, "lane", "failing");
    call_attention(call, "overdue", workloads.overdue, "handoff", "overdue");
}
