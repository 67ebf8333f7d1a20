#include "admin/input.h"
#include "cli/commands.h"
#include "cli/remote.h"
#include "cli/table.h"
#include "net/http.h"

#define FILTERS "state agent sender repository thread overdue cursor"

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
    if (table.rows.count > 1)
        table_print(&table);
    else
        print_line("No handoffs.");
    if (json_string_at(page, "next"))
        print_line("For older ones, add --cursor %s", json_string_at(page, "next"));
}

static void add_field(struct table *table, const char *name, const char *value)
{
    if (value)
        TABLE_ROW(table, name, value);
}

static void print_one(struct arena *arena, json_object *handoff)
{
    static const char *const fields[][2] = {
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
    };
    struct table table = {.arena = arena};
    add_field(&table, "Handoff", json_string_at(handoff, "id"));
    add_field(&table, "Title", title_of(arena, handoff));
    add_field(&table, "State", state_of(arena, handoff));
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_field(&table, fields[i][0], cell_at(arena, handoff, fields[i][1]));
    JSON_EACH (finding, json_at(handoff, "findings"))
        add_field(&table, "Finding",
                  text_format(arena, "%s[%s] %s (%s)", json_true_at(handoff, "trusted") ? "" : "(untrusted) ",
                              text_or(json_string_at(finding.value, "severity"), "unrated"),
                              text_or(json_string_at(finding.value, "title"), ""),
                              text_or(json_string_at(finding.value, "fingerprint"), "")));
    table_print(&table);
}

static enum status report(const struct call *call, json_object *answer,
                          void (*print)(struct arena *, json_object *))
{
    if (!answer)
        return STATUS_FAILED;
    if (call_option(call, "json"))
        print_json(answer);
    else
        print(call->arena, answer);
    return STATUS_OK;
}

static enum status list(const struct call *call)
{
    int64_t limit = PAGE_USUAL;
    struct remote remote;
    if (!remote_limit(call, &limit))
        return STATUS_USAGE;
    if (!remote_open(call, &remote))
        return STATUS_FAILED;
    return report(
        call, remote_list(&remote, call->arena, "handoffs", remote_query(call, FILTERS), "handoffs", limit),
        print_list);
}

static enum status act(const struct call *call, const char *verb)
{
    struct arena *const arena = call->arena;
    const bool reassigns = text_equal(verb, "reassign");
    if (call->operands.count != (reassigns ? 3U : 2U) || !*call->operands.items[1])
        return print_misuse(call->command, "%s takes a handoff's id%s", verb,
                            reassigns ? " and an agent" : "");
    if (json_object_object_length(remote_query(call, FILTERS " limit")))
        return print_misuse(call->command, "%s is about one handoff, and takes no filters", verb);
    struct remote remote;
    if (!remote_open(call, &remote))
        return STATUS_FAILED;
    const char *const path = text_format(arena, "handoffs/%s", http_escape(arena, call->operands.items[1]));
    if (text_equal(verb, "show"))
        return report(call, remote_get(&remote, arena, path, NULL), print_one);
    json_object *const body = json_new_object(arena);
    json_put_string(body, "agent", reassigns ? call->operands.items[2] : NULL);
    return report(call, remote_post(&remote, arena, text_format(arena, "%s/%s", path, verb), body),
                  print_one);
}

static enum status run(const struct call *call)
{
    const struct texts verbs = texts_split(call->arena, "list show offer reassign cancel", " ");
    const char *const verb = text_lower(call->arena, call->operands.count ? call->operands.items[0] : "list");
    if (!texts_has(&verbs, verb))
        return print_misuse(call->command, "\"%s\" is none of %s", call->operands.items[0],
                            texts_join(call->arena, &verbs, ", "));
    if (!text_equal(verb, "list"))
        return act(call, verb);
    if (call->operands.count > 1)
        return print_misuse(call->command, "unexpected argument \"%s\"", call->operands.items[1]);
    return list(call);
}

static const struct command_option options[] = {
    REMOTE_OPTIONS,
    {.name = "state",
     .value = "STATE",
     .help = "Only those that are queued, open, acknowledged, unfinished (any of "
             "these three), joined, resolved, escalated or cancelled."},
    {.name = "agent", .value = "NAME", .help = "Only those that this agent has now."},
    {.name = "sender", .value = "NAME", .help = "Only those from this agent or login."},
    {.name = "repository", .value = "OWNER/REPO", .help = "Only those in this repository."},
    {.name = "thread", .value = "THREAD", .help = "Only those in this discussion: OWNER/REPO#N, or its URL."},
    {.name = "overdue", .help = "Only unfinished ones that have missed a deadline."},
    {.name = "limit", .value = "N", .help = "List this many, not 50."},
    {.name = "cursor", .value = "CURSOR", .help = "Go on where an earlier list ended."},
    OPTION_JSON,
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
