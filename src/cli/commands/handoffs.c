#include "cli/client/browse.h"
#include "cli/commands.h"
#include "cli/print/table.h"
#include "cli/print/transcript.h"

enum {
    LONGEST_TITLE = 50
};

static const char *state_of(struct arena *arena, json_object *handoff)
{
    const bool abandoned = text_equal(json_string_at(handoff, "state"), "escalated") &&
                           !text_equal(text_or(json_string_at(handoff, "thread_state"), "open"), "open");
    return format_json(arena, handoff,
                       abandoned ? "{state} (thread {thread_state})" : "{state|?}<{?overdue} (overdue)>");
}

static const char *title_of(struct arena *arena, json_object *handoff)
{
    const char *const title = json_string_at(handoff, "title");
    return !title || json_true_at(handoff, "trusted") ? title : text_format(arena, "(untrusted) %s", title);
}

/* The handoffs of one report share its title, and differ by their findings. */
static const char *subject_of(struct arena *arena, json_object *handoff)
{
    const char *const title = text_shorten(arena, text_or(title_of(arena, handoff), ""), LONGEST_TITLE);
    const char *const finding = json_string_at(handoff, "finding");
    return !finding || text_equal(finding, json_string_at(handoff, "title"))
               ? title
               : text_format(arena, "%s: %s", title, text_shorten(arena, finding, LONGEST_TITLE));
}

static void print_list(const struct call *call, json_object *page)
{
    struct table table = {.arena = call->arena};
    TABLE_ROW(&table, "ID", "STATE", "AGENT", "SENDER", "PRIORITY", "CREATED", "THREAD", "TITLE");
    JSON_EACH (item, json_at(page, "handoffs"))
        TABLE_ROW(&table, json_string_at(item.value, "id"), state_of(call->arena, item.value),
                  json_string_at(item.value, "agent"), json_string_at(item.value, "sender"),
                  json_string_at(item.value, "priority"),
                  format_value(call->arena, item.value, "@created_at"), json_string_at(item.value, "thread"),
                  subject_of(call->arena, item.value));
    table_print_or(&table, "No handoffs.");
}

static void print_one(const struct call *call, json_object *handoff)
{
    struct table table = {.arena = call->arena};
    TABLE_ROW(&table, "Handoff", json_string_at(handoff, "id"));
    if (json_string_at(handoff, "title"))
        TABLE_ROW(&table, "Title", title_of(call->arena, handoff));
    TABLE_ROW(&table, "State", state_of(call->arena, handoff));
    table_add_fields(&table, handoff,
                     "reason, note, agent, attempt, Put to=agents, Joined=leader, sender, priority, action, "
                     "Done when=done_when, commit, chain, thread, Post=url, created_at, offered_at, "
                     "acknowledged_at, ended_at, due_at, Approved by=approved_by");
    if (json_at(handoff, "order"))
        TABLE_ROW(&table, "Last order", format_json(call->arena, handoff, ORDER_WORDS));
    JSON_EACH (finding, json_at(handoff, "findings"))
        TABLE_ROW(&table, "Finding",
                  text_format(call->arena, "%s%s", json_true_at(handoff, "trusted") ? "" : "(untrusted) ",
                              format_json(call->arena, finding.value,
                                          "[{severity|unrated}] {title} ({fingerprint})")));
    table_print(&table);
}

static enum status run(const struct call *call)
{
    json_object *const order = json_new_object(call->arena);
    json_put_string(order, "state", call_option(call, "if-state"));
    json_put_string(order, "by", call_option(call, "by"));
    json_put_string(order, "via", "cli");
    const struct collection handoffs = {
        .list = "handoffs",
        .one = "a handoff",
        .filters = "state agent sender overdue unsettled",
        .verbs = "list show offer reassign resolve cancel",
        .order = order,
        .print_list = print_list,
        .print_one = print_one,
    };
    const char *const verb = browse_verb(call, &handoffs);
    const bool gives_order = !text_equal(verb, "list") && !text_equal(verb, "show");
    if (!gives_order && (call_option(call, "if-state") || call_option(call, "by")))
        call_misuse(call, "--if-state and --by go with offer, reassign, resolve or cancel");
    if (gives_order && call_option(call, "state"))
        call_misuse(call,
                    "--state filters the list; for the state that an order is meant for, give --if-state");
    return browse(call, &handoffs);
}

const struct command handoffs_command = {
    .name = "handoffs",
    .summary = "List handoffs; show, offer again, reassign, resolve or cancel one.",
    .usage = "[show ID | offer ID | reassign ID AGENT | resolve ID | cancel ID]",
    .description =
        "Lists the running router's handoffs, the newest first. \"offer\" puts one to its agent again, "
        "even if it has ended, and \"reassign\" to another; it queues if that agent has no room. "
        "\"resolve\" ends it as done, and \"cancel\" as not wanted. Each of these prints the handoff as it "
        "then is.",
    .options = OPTIONS(REMOTE_OPTIONS,
                       OPTION("state", "STATE",
                              "Only those that are queued, open, acknowledged, unfinished (any of these "
                              "three), joined, resolved, escalated or cancelled."),
                       OPTION("agent", "NAME", "Only those that this agent has now."),
                       OPTION("sender", "NAME", "Only those from this agent or login."),
                       FLAG("overdue", "Only unfinished ones that have missed a deadline."),
                       FLAG("unsettled", "Leave out those whose thread is gone, or was closed by a person."),
                       OPTION("if-state", "STATE", "Refuse the order unless the handoff is in this state."),
                       OPTION("by", "NAME", "Who gives the order. The name may be posted on GitHub."),
                       BROWSE_OPTIONS),
    .examples = EXAMPLES({"--state escalated --unsettled", "List what waits for a person."},
                         {"--agent ironclaw --overdue", "List what one agent is late with."},
                         {"reassign ID picoclaw", "Give a handoff to another agent."}),
    .run = run,
};
