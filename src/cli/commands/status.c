#include "base/clock.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/print/table.h"

enum {
    RULES_ON_A_SCREEN = 10
};

static const char *where_to_look(const char *kind)
{
    static const char *const hints[][2] = {
        {"reload_failed", "see '" PACKAGE_NAME " check'"},
        {"restart_needed", "restart the router"},
        {"escalated", "see '" PACKAGE_NAME " handoffs --state escalated --unsettled'"},
        {"deliveries_refused", "see '" PACKAGE_NAME " doctor'"},
        {"sweep_failed", "see '" PACKAGE_NAME " doctor'"},
        {"overdue", "see '" PACKAGE_NAME " handoffs --overdue'"},
        {"parked_events", "see '" PACKAGE_NAME " events --outcome parked'"},
        {"parked_effects", "see '" PACKAGE_NAME " outbox --state parked'"},
        {"failing_lanes", "see below"},
        {"renamed", "put the new name in the configuration"},
    };
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (text_equal(kind, hints[i][0]))
            return hints[i][1];
    return "the log names the cause";
}

static void print_section(const struct table *table)
{
    if (table->rows.count < 2)
        return;
    putchar('\n');
    table_print(table);
}

static void print_queues(struct arena *arena, json_object *status)
{
    struct table agents = {.arena = arena}, lanes = {.arena = arena}, unrouted = {.arena = arena};
    TABLE_ROW(&agents, "AGENT", "QUEUED", "OPEN", "ACKNOWLEDGED", "OVERDUE", "ESCALATED", "CAPACITY",
              "INBOX");
    JSON_EACH (agent, json_at(status, "agents"))
        table_add_json(&agents, format_mark_removed(arena, agent.value),
                       "name|(none) queued open acknowledged overdue escalated capacity inbox");
    print_section(&agents);

    TABLE_ROW(&lanes, "LANE", "STATE", "RESUMES", "CAUSE");
    JSON_EACH (lane, json_at(status, "lanes"))
        TABLE_ROW(&lanes, json_string_at(lane.value, "name"),
                  json_true_at(lane.value, "throttled") ? "waiting" : "failing",
                  format_value(arena, lane.value, "@resumes_at"), json_string_at(lane.value, "cause"));
    print_section(&lanes);

    TABLE_ROW(&unrouted, "UNROUTED FROM", "FINDINGS", "LAST");
    JSON_EACH (sender, json_at(status, "unrouted"))
        table_add_json(&unrouted, sender.value, "sender findings @last_at");
    print_section(&unrouted);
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
        TABLE_ROW(&table, format_json(arena, rule.value, "{name}<{?shadow} (shadow)>"),
                  format_value(arena, rule.value, "hits"),
                  format_json(arena, rule.value, "{@last_hit_at|never}"));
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
    putchar('\n');
    print_template(json_at(status, "chains"), "Chains:  {waiting|?} waiting, {at_work|?} at work, "
                                              "{in_checks|?} in checks, {in_review|?} in review, "
                                              "{needs_person|?} need a person, {merged|?} lately merged");
    print_template(
        json_at(status, "journal"),
        "Events:  {undecided|?} undecided, {parked|?} parked; last received: {@last_event_at|never}");
    print_template(json_at(status, "outbox"), "Effects: {pending|?} pending, {parked|?} parked");
    if (json_at(status, "recovery"))
        print_template(json_at(status, "recovery"),
                       "Missed:  {wanted|?} wanted, {lost|?} lost; last sweep: {@last_sweep_at|never}"
                       "<; failed since: {cause}>");
    JSON_EACH (owner, json_at(status, "overflow"))
        print_template(owner.value, "Limits:  {count} handoffs and replies for strangers were held back "
                                    "under {owner}; last: {@last_at}");
    const bool is_shared = text_equal(json_string_at(status, "store.engine"), "postgresql");
    print_template(status,
                   is_shared ? "Store:   PostgreSQL; live replicas: {store.replicas|?}" : "Store:   SQLite");
    print_line("Router:  %s, up %s%s",
               format_json(arena, status, "version {version|?}, configuration {config.version|?}"),
               duration_format(arena, json_number_at(status, "uptime_seconds") * SECOND),
               json_true_at(status, "dry_run") ? "; a dry run, which sends nothing" : "");
}

static void print_status(const struct call *call, json_object *status)
{
    print_line(json_length(json_at(status, "attention")) ? "Needs a person:" : "Nothing needs a person.");
    JSON_EACH (item, json_at(status, "attention"))
        print_line("  %s; %s", text_or(json_string_at(item.value, "message"), ""),
                   where_to_look(json_string_at(item.value, "kind")));
    JSON_EACH (problem, json_at(status, "config.problems"))
        print_line("    %s", json_object_get_string(problem.value));
    if (!json_string_at(status, "journal.last_event_at"))
        print_line("No event has arrived yet. Check the setup with '" PACKAGE_NAME
                   " doctor', then post in a served repository.");
    print_queues(call->arena, status);
    print_rules(call->arena, json_at(status, "rules"), call_option(call, "rules"));
    print_router(call->arena, status);
}

static enum status run(const struct call *call)
{
    const struct remote remote = remote_open(call);
    return call_print(call, remote_get(&remote, "status", NULL), print_status);
}

const struct command status_command = {
    .name = "status",
    .summary = "Show what needs a person, and what each agent has to do.",
    .description =
        "Asks the running router for each agent's handoffs, the destinations that wait or fail, the "
        "findings that no rule took, each rule's hits, and what is parked. What needs a person does "
        "not make it fail.",
    .options = OPTIONS(REMOTE_OPTIONS, FLAG("rules", "List the hits of every rule, however many there are."),
                       OPTION_JSON),
    .examples = EXAMPLES({"-c rj-router.conf", "See what is stuck."},
                         {"--url http://127.0.0.1:8081 --json", "Feed a script."}),
    .run = run,
};
