#include "cli/client/browse.h"
#include "cli/commands.h"
#include "cli/print/table.h"

enum {
    LONGEST_TITLE = 50
};

static const char *state_of(struct arena *arena, json_object *handoff)
{
    const char *const state = text_or(json_string_at(handoff, "state"), "?");
    const char *const thread = text_or(json_string_at(handoff, "thread_state"), "open");
    if (text_equal(state, "escalated") && !text_equal(thread, "open"))
        return text_format(arena, "%s (thread %s)", state, thread);
    return json_true_at(handoff, "overdue") ? text_format(arena, "%s (overdue)", state) : state;
}

static const char *title_of(struct arena *arena, json_object *handoff)
{
    const char *const title = json_string_at(handoff, "title");
    return !title || json_true_at(handoff, "trusted") ? title : text_format(arena, "(untrusted) %s", title);
}

static void print_list(struct arena *arena, json_object *page)
{
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "ID", "STATE", "AGENT", "SENDER", "PRIORITY", "CREATED", "THREAD", "TITLE");
    JSON_EACH (item, json_at(page, "handoffs"))
        TABLE_ROW(&table, json_string_at(item.value, "id"), state_of(arena, item.value),
                  json_string_at(item.value, "agent"), json_string_at(item.value, "sender"),
                  json_string_at(item.value, "priority"), cell_time_at(arena, item.value, "created_at"),
                  json_string_at(item.value, "thread"),
                  text_shorten(arena, text_or(title_of(arena, item.value), ""), LONGEST_TITLE));
    table_print_or(&table, "No handoffs.");
}

static void add_field(struct table *table, const char *name, const char *value)
{
    if (value)
        TABLE_ROW(table, name, value);
}

static void print_one(struct arena *arena, json_object *handoff)
{
    static const struct table_field fields[] = {
        {"Reason", "reason"},
        {"Agent", "agent"},
        {"Attempt", "attempt"},
        {"Put to", "agents"},
        {"Joined", "leader"},
        {"Sender", "sender"},
        {"Priority", "priority"},
        {"Action", "action"},
        {"Thread", "thread"},
        {"Post", "url"},
        {"Created", "created_at"},
        {"Offered", "offered_at"},
        {"Acknowledged", "acknowledged_at"},
        {"Ended", "ended_at"},
        {"Due", "due_at"},
        {0},
    };
    struct table table = {.arena = arena};
    add_field(&table, "Handoff", json_string_at(handoff, "id"));
    add_field(&table, "Title", title_of(arena, handoff));
    add_field(&table, "State", state_of(arena, handoff));
    table_add_fields(&table, handoff, fields);
    JSON_EACH (finding, json_at(handoff, "findings"))
        add_field(&table, "Finding",
                  text_format(arena, "%s[%s] %s (%s)", json_true_at(handoff, "trusted") ? "" : "(untrusted) ",
                              text_or(json_string_at(finding.value, "severity"), "unrated"),
                              text_or(json_string_at(finding.value, "title"), ""),
                              text_or(json_string_at(finding.value, "fingerprint"), "")));
    table_print(&table);
}

static enum status run(const struct call *call)
{
    static const struct collection handoffs = {
        .path = "handoffs",
        .list = "handoffs",
        .one = "a handoff",
        .filters = "state agent sender overdue",
        .verbs = "list show offer reassign cancel",
        .print_list = print_list,
        .print_one = print_one,
    };
    const char *const verb = browse_verb(call, &handoffs);
    return verb ? browse(call, &handoffs, verb, text_equal(verb, "reassign") ? "agent" : NULL) : STATUS_USAGE;
}

static const struct command_option options[] = {
    REMOTE_OPTIONS,
    {.name = "state",
     .value = "STATE",
     .help = "Only those that are queued, open, acknowledged, unfinished (any of "
             "these three), joined, resolved, escalated or cancelled."},
    {.name = "agent", .value = "NAME", .help = "Only those that this agent has now."},
    {.name = "sender", .value = "NAME", .help = "Only those from this agent or login."},
    {.name = "overdue", .help = "Only unfinished ones that have missed a deadline."},
    BROWSE_OPTIONS,
    {0},
};

static const struct example examples[] = {
    {"--state escalated", "List what waits for a person."},
    {"--agent ironclaw --overdue", "List what one agent is late with."},
    {"reassign ID picoclaw", "Give a handoff to another agent."},
    {0},
};

const struct command handoffs_command = {
    .name = "handoffs",
    .group = GROUP_OPERATING,
    .summary = "List handoffs; show, offer again, reassign or cancel one.",
    .usage = "[show ID | offer ID | reassign ID AGENT | cancel ID]",
    .most_operands = 3,
    .description =
        "Lists the running router's handoffs, the newest first. \"offer\" puts one to its agent again, "
        "even if it has ended, and \"reassign\" to another; it queues if that agent has no room. "
        "\"cancel\" ends it. Each of these prints the handoff as it then is.",
    .options = options,
    .examples = examples,
    .run = run,
};
