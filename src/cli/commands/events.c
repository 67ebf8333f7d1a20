#include "cli/client/browse.h"
#include "cli/commands.h"
#include "cli/print/table.h"
#include "cli/print/transcript.h"

enum {
    LONGEST_REASON = 70
};

static void print_list(const struct call *call, json_object *page)
{
    struct table table = {.arena = call->arena};
    TABLE_ROW(&table, "ID", "RECEIVED", "KIND", "THREAD", "SENDER", "OUTCOME", "WHY");
    JSON_EACH (item, json_at(page, "events")) {
        table_add_json(&table, item.value, "id @received_at kind thread sender decision.outcome|undecided");
        const char *const why = text_or(json_string_at(item.value, "decision.reason"),
                                        format_json(call->arena, item.value, "<rules: {decision.rules}>"));
        table_add_cell(&table, text_shorten(call->arena, why, LONGEST_REASON));
    }
    table_print_or(&table, "No events.");
}

static void print_one(const struct call *call, json_object *event)
{
    struct table table = {.arena = call->arena};
    table_add_fields(&table, event,
                     "Event=id, thread, source, delivery, Post=post.url, received_at, decision.decided_at, "
                     "Configuration=decision.config_version");
    table_print(&table);
    transcript_print_event(event, false);
}

static enum status run(const struct call *call)
{
    static const struct collection events = {
        .list = "events",
        .one = "an event",
        .filters = "outcome kind source sender search",
        .verbs = "list show retry drop",
        .print_list = print_list,
        .print_one = print_one,
    };
    return browse(call, &events);
}

const struct command events_command = {
    .name = "events",
    .summary = "List what came in; show why it was or was not routed.",
    .usage = "[show ID | retry ID | drop ID]",
    .description = "Lists the running router's events, the newest first. \"show\" prints one with its post, "
                   "redacted, its decision and its effects. \"retry\" has a parked event decided again, and "
                   "\"drop\" gives it up.",
    .options =
        OPTIONS(REMOTE_OPTIONS,
                OPTION("outcome", "OUTCOME",
                       "Only those that are routed, unrouted, ignored, refused, echo, parked or undecided."),
                OPTION("kind", "KIND", "Only those of this kind, such as discussion.created."),
                OPTION("source", "SOURCE", "Only those that came this way, such as webhook or operator."),
                OPTION("sender", "LOGIN", "Only those from this login."),
                OPTION("search", "TEXT",
                       "Only those with this in their thread's name or title, sender or delivery id."),
                BROWSE_OPTIONS),
    .examples = EXAMPLES({"--outcome unrouted", "List the findings that no rule took."},
                         {"--search 72d3162e", "Find a delivery by a part of its id."},
                         {"show 41", "See what came in, and why it was or was not routed."}),
    .run = run,
};
