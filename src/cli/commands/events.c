#include <inttypes.h>
#include <string.h>

#include "base/map.h"
#include "cli/client/browse.h"
#include "cli/commands.h"
#include "cli/print/format.h"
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
        table_add_json(&table, item.value,
                       text_format(call->arena, "id @received_at %s thread sender decision.outcome|undecided",
                                   json_at(item.value, "decision.command") ? "decision.command" : "kind"));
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

static void print_counts(UNUSED const struct call *call, json_object *counts)
{
    print_template(counts, "{retried} retried, {left} left as they were.");
}

/* The oldest goes first, as when they came. */
static enum status retry_refused(const struct call *call, const char *verb)
{
    if (call->operands.count != 1 || !text_equal(verb, "retry"))
        call_misuse(call,
                    "--refused goes with retry, in place of an id; to list them, give --outcome refused");
    if (json_object_object_length(remote_query(call, "outcome cursor limit")))
        call_misuse(call, "--refused takes no --outcome, --cursor or --limit");
    const struct remote remote = remote_open(call);
    json_object *const query = remote_query(call, "kind source sender search repository thread");
    json_put_string(query, "outcome", "refused");
    json_object *const events = json_at(remote_list(&remote, "events", query, "events", INT64_MAX), "events");
    struct map unkept = {0}, threads = {0};
    int64_t retried = 0;
    for (size_t i = json_length(events); i-- > 0;) {
        SCOPED_ARENA(arena);
        json_object *const event = json_object_array_get_idx(events, i);
        const char *const thread = text_or(json_string_at(event, "thread"), "");
        /* The router's refusal says how to backfill, and once for each repository is enough. */
        if (json_at(event, "handoff_id") ||
            (json_true_at(event, "pruned") &&
             !map_add(call->arena, &unkept, text_slice(call->arena, thread, strcspn(thread, "#")))))
            continue;
        const char *const path = text_format(arena, API_ROOT "events/%" PRId64, json_number_at(event, "id"));
        /* Retrying a post takes its later edits along. */
        const bool went_along =
            !map_add(call->arena, &threads, thread) &&
            !text_equal(json_string_at(remote_try(&remote, arena, path, NULL, 0), "decision.outcome"),
                        "refused");
        retried += went_along || remote_try(&remote, arena, text_format(arena, "%s/retry", path),
                                            json_new_object(arena), 0);
    }
    json_object *const counts = json_new_object(call->arena);
    json_put_number(counts, "retried", retried);
    json_put_number(counts, "left", (int64_t)json_length(events) - retried);
    call_print(call, counts, print_counts);
    return unkept.count ? STATUS_FAILED : STATUS_OK;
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
    return call_option(call, "refused") ? retry_refused(call, browse_verb(call, &events))
                                        : browse(call, &events);
}

const struct command events_command = {
    .name = "events",
    .summary = "List what came in; show why it was or was not routed.",
    .usage = "[show ID | retry ID | drop ID]",
    .description =
        "Lists the running router's events, the newest first. \"show\" prints one with its post, "
        "redacted, its decision and its effects. \"retry\" has a parked or refused event decided again, and "
        "\"drop\" gives a parked one up.",
    .options = OPTIONS(
        REMOTE_OPTIONS, FLAG("refused", "Retry all that were refused and fit the filters, in place of one."),
        OPTION("outcome", "OUTCOME",
               "Only those that are routed, unrouted, ignored, refused, echo, waiting, parked or undecided."),
        OPTION("kind", "KIND", "Only those of this kind, such as issues.opened or checks.failed."),
        OPTION("source", "SOURCE", "Only those that came this way, such as webhook, look-up or operator."),
        OPTION("sender", "LOGIN", "Only those from this login."),
        OPTION("search", "TEXT",
               "Only those with this in their thread's name or title, sender or delivery id."),
        BROWSE_OPTIONS),
    .examples = EXAMPLES(
        {"--outcome unrouted", "List the findings that no rule took."},
        {"--search 72d3162e", "Find a delivery by a part of its id."},
        {"retry --refused --sender new-agent", "Route what came before the configuration knew its sender."},
        {"show 41", "See what came in, and why it was or was not routed."}),
    .run = run,
};
