#include "cli/client/browse.h"
#include "cli/commands.h"
#include "cli/print/table.h"
#include "cli/print/transcript.h"

enum {
    LONGEST_REASON = 70
};

static void print_list(struct arena *arena, json_object *page)
{
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "ID", "RECEIVED", "KIND", "THREAD", "SENDER", "OUTCOME", "WHY");
    JSON_EACH (item, json_at(page, "events")) {
        const char *const rules = cell_at(arena, item.value, "decision.rules");
        const char *const why = text_or(json_string_at(item.value, "decision.reason"),
                                        rules ? text_format(arena, "rules: %s", rules) : "");
        TABLE_ROW(&table, cell_at(arena, item.value, "id"), cell_time_at(arena, item.value, "received_at"),
                  json_string_at(item.value, "kind"), json_string_at(item.value, "thread"),
                  json_string_at(item.value, "sender"),
                  text_or(json_string_at(item.value, "decision.outcome"), "undecided"),
                  text_shorten(arena, why, LONGEST_REASON));
    }
    table_print_or(&table, "No events.");
}

static void print_one(struct arena *arena, json_object *event)
{
    static const struct table_field fields[] = {
        {"Event", "id"},
        {"Thread", "thread"},
        {"Source", "source"},
        {"Delivery", "delivery"},
        {"Post", "post.url"},
        {"Received", "received_at"},
        {"Decided", "decision.decided_at"},
        {"Configuration", "decision.config_version"},
        {0},
    };
    struct table table = {.arena = arena};
    table_add_fields(&table, event, fields);
    table_print(&table);
    transcript_print_event(event, false);
}

static enum status run(const struct call *call)
{
    static const struct collection events = {
        .path = "events",
        .list = "events",
        .one = "an event",
        .filters = "outcome kind source sender search",
        .verbs = "list show retry drop",
        .print_list = print_list,
        .print_one = print_one,
    };
    const char *const verb = browse_verb(call, &events);
    return verb ? browse(call, &events, verb, NULL) : STATUS_USAGE;
}

static const struct command_option options[] = {
    REMOTE_OPTIONS,
    {.name = "outcome",
     .value = "OUTCOME",
     .help = "Only those that are routed, unrouted, ignored, refused, echo, parked or undecided."},
    {.name = "kind", .value = "KIND", .help = "Only those of this kind, such as discussion.created."},
    {.name = "source",
     .value = "SOURCE",
     .help = "Only those that came this way, such as webhook or operator."},
    {.name = "sender", .value = "LOGIN", .help = "Only those from this login."},
    {.name = "search",
     .value = "TEXT",
     .help = "Only those with this in their thread's name or title, sender or delivery id."},
    BROWSE_OPTIONS,
    {0},
};

static const struct example examples[] = {
    {"--outcome unrouted", "List the findings that no rule took."},
    {"--search 72d3162e", "Find a delivery by a part of its id."},
    {"show 41", "See what came in, and why it was or was not routed."},
    {0},
};

const struct command events_command = {
    .name = "events",
    .group = GROUP_OPERATING,
    .summary = "List what came in; show why it was or was not routed.",
    .usage = "[show ID | retry ID | drop ID]",
    .most_operands = 2,
    .description = "Lists the running router's events, the newest first. \"show\" prints one with its post, "
                   "redacted, its decision and its effects. \"retry\" has a parked event decided again, and "
                   "\"drop\" gives it up.",
    .options = options,
    .examples = examples,
    .run = run,
};
