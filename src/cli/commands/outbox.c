#include "cli/client/browse.h"
#include "cli/commands.h"
#include "cli/print/table.h"
#include "cli/print/transcript.h"

enum {
    LONGEST_CAUSE = 70
};

static void print_list(const struct call *call, json_object *page)
{
    struct table table = {.arena = call->arena};
    TABLE_ROW(&table, "ID", "STATE", "KIND", "LANE", "THREAD", "ATTEMPTS", "CREATED", "CAUSE");
    JSON_EACH (item, json_at(page, "effects")) {
        table_add_json(&table, item.value, "id state kind lane thread attempts @created_at");
        table_add_cell(&table, text_shorten(call->arena, format_json(call->arena, item.value, "{cause}"),
                                            LONGEST_CAUSE));
    }
    table_print_or(&table, "No effects.");

    struct texts advice = {0};
    JSON_EACH (item, json_at(page, "effects")) {
        const char *const both = format_json(call->arena, item.value, "<{cause|unknown} {fix}>");
        if (!*both || texts_has(&advice, both))
            continue;
        texts_add(call->arena, &advice, both);
        putchar('\n');
        print_template(item.value, "Cause: {cause|unknown}");
        print_template(item.value, "Fix:   {fix}");
    }
}

static void print_one(const struct call *call, json_object *effect)
{
    struct table table = {.arena = call->arena};
    table_add_fields(&table, effect,
                     "Effect=id, kind, state, cause, fix, thread, Event=event_id, lane, agent, notice, "
                     "offer, add, remove, attempts, created_at, first_tried_at, due_at, ended_at");
    table_print(&table);
    transcript_print_quoted(text_or(json_string_at(effect, "text"), ""), false);
}

static void print_counts(const struct call *call UNUSED, json_object *counts)
{
    print_template(counts, "{retried} retried, {dropped} dropped.");
}

static enum status act_on_parked(const struct call *call, const char *verb)
{
    if (call->operands.count != 1 || text_equal(verb, "list") || text_equal(verb, "show"))
        call_misuse(call, "--parked goes with retry or drop, in place of an id; to list them, "
                          "give --state parked");
    if (json_object_object_length(remote_query(call, "state cursor limit")))
        call_misuse(call, "--parked takes no --state, --cursor or --limit");
    const struct remote remote = remote_open(call);
    json_object *const body = remote_query(call, "kind agent lane repository thread");
    int64_t retried = 0;
    int64_t dropped = 0;
    for (bool more = true; more;) {
        SCOPED_ARENA(arena);
        json_object *const page = remote_post(&remote, arena, text_format(arena, "outbox/%s", verb), body);
        JSON_EACH (item, json_at(page, "effects"))
            ++*(text_equal(json_string_at(item.value, "state"), "dropped") ? &dropped : &retried);
        more = json_string_at(page, "next") != NULL;
        json_put_string(body, "cursor", json_string_at(page, "next"));
    }
    json_object *const counts = json_new_object(call->arena);
    json_put_number(counts, "retried", retried);
    json_put_number(counts, "dropped", dropped);
    return call_print(call, counts, print_counts);
}

static enum status run(const struct call *call)
{
    static const struct collection outbox = {
        .list = "effects",
        .one = "an effect",
        .filters = "state kind agent lane",
        .verbs = "list show retry drop",
        .print_list = print_list,
        .print_one = print_one,
    };
    return call_option(call, "parked") ? act_on_parked(call, browse_verb(call, &outbox))
                                       : browse(call, &outbox);
}

const struct command outbox_command = {
    .name = "outbox",
    .summary = "List what is yet to be sent; retry or drop what is parked.",
    .usage = "[show ID | retry ID | drop ID]",
    .description = "Lists the running router's unfinished writes to GitHub and notices to agents, the newest "
                   "first. \"retry\" sends a parked one again, but never a comment that already stands or an "
                   "offer that is no longer current. \"drop\" gives up one that is unfinished.",
    .options = OPTIONS(REMOTE_OPTIONS, FLAG("parked", "Retry or drop all that are parked, in place of one."),
                       OPTION("state", "STATE",
                              "Only those that are ready, waiting, sending, held, paced, parked, unfinished "
                              "(any of these, and the default), pending (what \"status\" counts), "
                              "done or dropped; or all."),
                       OPTION("kind", "KIND",
                              "Only labels, move, edit, answer, close, reopen, lock, react, comment, "
                              "edit_comment, delete_comment, create, discard, "
                              "dispatch, push, trigger, inbox, chat or look_up."),
                       OPTION("agent", "NAME", "Only notices for this agent."),
                       OPTION("lane", "LANE", "Only those for this destination, such as github:acme."),
                       BROWSE_OPTIONS),
    .examples = EXAMPLES({"--state parked", "List what cannot succeed, with causes and fixes."},
                         {"retry --parked --kind labels", "Try all parked label changes again."},
                         {"drop 17", "Give one up."}),
    .run = run,
};
