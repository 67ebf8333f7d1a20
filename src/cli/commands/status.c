#include "base/clock.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/print/table.h"

enum {
    RULES_ON_A_SCREEN = 10
};

static const char *where_to_look(const char *kind)
{
    if (text_equal(kind, "reload_failed"))
        return "see '" PACKAGE_NAME " check'";
    if (text_equal(kind, "restart_needed"))
        return "restart the router";
    if (text_equal(kind, "escalated"))
        return "see '" PACKAGE_NAME " handoffs --state escalated'";
    if (text_equal(kind, "overdue"))
        return "see '" PACKAGE_NAME " handoffs --overdue'";
    if (text_equal(kind, "parked_events"))
        return "see '" PACKAGE_NAME " events --outcome parked'";
    if (text_equal(kind, "parked_effects"))
        return "see '" PACKAGE_NAME " outbox --state parked'";
    return text_equal(kind, "failing_lanes") ? "see below" : "the log names the cause";
}

static void print_attention(json_object *items)
{
    print_line(json_length(items) ? "Needs a person:" : "Nothing needs a person.");
    JSON_EACH (item, items)
        print_line("  %s; %s", text_or(json_string_at(item.value, "message"), ""),
                   where_to_look(json_string_at(item.value, "kind")));
}

static void print_section(const struct table *table)
{
    if (table->rows.count < 2)
        return;
    putchar('\n');
    table_print(table);
}

static void print_agents(struct arena *arena, json_object *agents)
{
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "AGENT", "QUEUED", "OPEN", "ACKNOWLEDGED", "OVERDUE", "ESCALATED", "CAPACITY", "INBOX");
    JSON_EACH (agent, agents)
        TABLE_ROW(&table, text_or(json_string_at(agent.value, "name"), "(none)"),
                  cell_at(arena, agent.value, "queued"), cell_at(arena, agent.value, "open"),
                  cell_at(arena, agent.value, "acknowledged"), cell_at(arena, agent.value, "overdue"),
                  cell_at(arena, agent.value, "escalated"), cell_at(arena, agent.value, "capacity"),
                  cell_at(arena, agent.value, "inbox"));
    print_section(&table);
}

static void print_lanes(struct arena *arena, json_object *lanes)
{
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "LANE", "STATE", "RESUMES", "CAUSE");
    JSON_EACH (lane, lanes)
        TABLE_ROW(&table, json_string_at(lane.value, "name"),
                  json_true_at(lane.value, "throttled") ? "waiting" : "failing",
                  cell_time_at(arena, lane.value, "resumes_at"), json_string_at(lane.value, "cause"));
    print_section(&table);
}

static void print_unrouted(struct arena *arena, json_object *senders)
{
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "UNROUTED FROM", "FINDINGS", "LAST");
    JSON_EACH (sender, senders)
        TABLE_ROW(&table, json_string_at(sender.value, "sender"), cell_at(arena, sender.value, "findings"),
                  cell_time_at(arena, sender.value, "last_at"));
    print_section(&table);
}

static void print_rules(struct arena *arena, json_object *rules, bool all)
{
    const size_t count = json_length(rules);
    const bool is_cut = !all && count > RULES_ON_A_SCREEN;
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "RULE", "HITS", "LAST HIT");
    size_t shown = 0;
    JSON_EACH (rule, rules) {
        if (is_cut && (shown == RULES_ON_A_SCREEN || !json_number_at(rule.value, "hits")))
            continue;
        shown++;
        TABLE_ROW(&table,
                  text_format(arena, "%s%s", text_or(json_string_at(rule.value, "name"), ""),
                              json_true_at(rule.value, "shadow") ? " (shadow)" : ""),
                  cell_at(arena, rule.value, "hits"),
                  text_or(cell_time_at(arena, rule.value, "last_hit_at"), "never"));
    }
    print_section(&table);
    if (is_cut && !shown)
        putchar('\n');
    if (is_cut)
        print_line("%zu of %zu rules are not shown; see '" PACKAGE_NAME " status --rules'", count - shown,
                   count);
}

static void print_router(struct arena *arena, json_object *status)
{
#define FIELD(path) text_or(cell_at(arena, status, path), "?")
    putchar('\n');
    print_line("Events:  %s undecided, %s parked; last received: %s", FIELD("journal.undecided"),
               FIELD("journal.parked"),
               text_or(cell_time_at(arena, status, "journal.last_event_at"), "never"));
    print_line("Effects: %s pending, %s parked", FIELD("outbox.pending"), FIELD("outbox.parked"));
    const char *const cause = json_string_at(status, "recovery.cause");
    if (json_at(status, "recovery"))
        print_line("Missed:  %s wanted, %s lost; last sweep: %s%s%s", FIELD("recovery.wanted"),
                   FIELD("recovery.lost"),
                   text_or(cell_time_at(arena, status, "recovery.last_sweep_at"), "never"),
                   cause ? "; failed since: " : "", text_or(cause, ""));
    if (text_equal(json_string_at(status, "store.engine"), "postgresql"))
        print_line("Store:   PostgreSQL; live replicas: %s", FIELD("store.replicas"));
    else
        print_line("Store:   SQLite");
    print_line("Router:  version %s, configuration %s, up %s%s", FIELD("version"), FIELD("config.version"),
               duration_format(arena, json_number_at(status, "uptime_seconds") * SECOND),
               json_true_at(status, "dry_run") ? "; a dry run, which sends nothing" : "");
#undef FIELD
}

static enum status run(const struct call *call)
{
    struct remote remote;
    json_object *const status =
        remote_open(call, &remote) ? remote_get(&remote, call->arena, "status", NULL) : NULL;
    if (!status)
        return STATUS_FAILED;
    if (call_option(call, "json")) {
        print_json(status);
        return STATUS_OK;
    }
    print_attention(json_at(status, "attention"));
    print_agents(call->arena, json_at(status, "agents"));
    print_lanes(call->arena, json_at(status, "lanes"));
    print_unrouted(call->arena, json_at(status, "unrouted"));
    print_rules(call->arena, json_at(status, "rules"), call_option(call, "rules") != NULL);
    print_router(call->arena, status);
    return STATUS_OK;
}

static const struct command_option options[] = {
    REMOTE_OPTIONS,
    {.name = "rules", .help = "List the hits of every rule, however many there are."},
    OPTION_JSON,
    {0},
};

static const struct example examples[] = {
    {"-c rj-router.conf", "See what is stuck."},
    {"--url http://127.0.0.1:8081 --json", "Feed a script."},
    {0},
};

const struct command status_command = {
    .name = "status",
    .group = GROUP_OPERATING,
    .summary = "Show what needs a person, and what each agent has to do.",
    .description =
        "Asks the running router for each agent's handoffs, the destinations that wait or fail, the "
        "findings that no rule took, each rule's hits, and what is parked. What needs a person does "
        "not make it fail.",
    .options = options,
    .examples = examples,
    .run = run,
};
