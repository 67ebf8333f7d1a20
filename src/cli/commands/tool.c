#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/client/mcp_client.h"
#include "cli/commands.h"
#include "event/kinds.h"

enum {
    LONGEST_VALUE = 1 << 20,
    LONGEST_WAIT = 3600, /* seconds */
    LONGEST_ANSWER = 16
};

static void print_tools(const struct call *call, json_object *tools)
{
    JSON_EACH (tool, tools) {
        if (tool.index)
            putchar('\n');
        print_line("%s", text_or(json_string_at(tool.value, "name"), "?"));
        print_line("  %s", text_or(json_string_at(tool.value, "description"), ""));
        const struct texts required = json_texts_at(call->arena, tool.value, "inputSchema.required");
        json_object *const properties = json_at(tool.value, "inputSchema.properties");
        if (!json_object_is_type(properties, json_type_object))
            continue;
        json_object_object_foreach (properties, name, schema)
            print_line("    %s%s: %s", name, texts_has(&required, name) ? "" : " (optional)",
                       text_or(json_string_at(schema, "description"), ""));
    }
}

static const char *read_value(struct arena *arena, const char *typed, struct error *error)
{
    if (*typed != '@')
        return typed;
    return typed[1] == '@' ? typed + 1 : file_read_text(arena, typed + 1, LONGEST_VALUE, error);
}

/* What does not fit the schema is sent as text, and the router says what is wrong with it. */
static bool add_argument(struct arena *arena, json_object *schema, const char *key, const char *value,
                         json_object *arguments)
{
    json_object *const earlier = json_object_object_get(arguments, key);
    int64_t number;
    if (text_equal(json_string_at(schema, "anyOf.0.type"), "array"))
        json_put_string(earlier ? earlier : json_put_array(arguments, key), NULL, value);
    else if (earlier)
        return false;
    else if (text_equal(json_string_at(schema, "type"), "integer") &&
             text_to_number(text_trim(arena, value), &number))
        json_put_number(arguments, key, number);
    else
        json_put_string(arguments, key, value);
    return true;
}

static json_object *read_arguments(const struct call *call, json_object *tool)
{
    json_object *const arguments = json_new_object(call->arena);
    bool input_taken = text_equal(call_option(call, "token-file"), "-");
    for (size_t i = 1; i < call->operands.count; i++) {
        const char *const pair = call->operands.items[i];
        const char *const equals = strchr(pair, '=');
        if (!equals || equals == pair)
            call_misuse(call, "\"%s\" is not of the form KEY=VALUE", pair);
        const bool takes_input = text_equal(equals, "=@-");
        if (takes_input && input_taken)
            call_misuse(call, "only one value can come from standard input");
        input_taken |= takes_input;
        const char *const key = text_slice(call->arena, pair, (size_t)(equals - pair));
        struct error error;
        const char *const value = read_value(call->arena, equals + 1, &error);
        if (!value)
            call_fail(call, "%s: %s; for a value that starts with @, write @@", key, error.message);
        if (!add_argument(call->arena, json_at(json_at(tool, "inputSchema.properties"), key), key, value,
                          arguments))
            call_misuse(call, "%s is given twice", key);
    }
    return arguments;
}

static void confirm_creation(const struct call *call, const char *noun, json_object *arguments)
{
    if (!isatty(STDIN_FILENO))
        call_fail(call, "creating this %s needs a terminal to ask on, or --yes", noun);
    fprintf(stderr, "%s\nCreate this %s? [y/N] ",
            text_printable(call->arena, json_print_pretty(call->arena, arguments), true), noun);
    char line[LONGEST_ANSWER];
    clearerr(stdin);
    const char *const answer = fgets(line, sizeof line, stdin) ? text_trim(call->arena, line) : "";
    if (!text_equal_nocase(answer, "y") && !text_equal_nocase(answer, "yes"))
        call_fail(call, "nothing was created");
}

static enum status run(const struct call *call)
{
    const struct remote remote = mcp_client_open(call);
    json_object *const tools = mcp_client_list(&remote, call->arena);
    if (!tools)
        return STATUS_FAILED;
    if (!call->operands.count)
        return call_print(call, tools, print_tools);

    const char *const name = call->operands.items[0];
    json_object *tool = NULL;
    JSON_EACH (each, tools)
        if (text_equal(json_string_at(each.value, "name"), name))
            tool = each.value;
    json_object *const arguments = read_arguments(call, tool);
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        if (text_equal(name, text_format(call->arena, "github_%s_create", kind->name)) &&
            !call_option(call, "yes"))
            confirm_creation(call, kind->noun, arguments);

    json_object *const given_wait = json_at(arguments, "wait");
    const int64_t wait = given_wait ? json_number_at(given_wait, NULL)
                                    : json_number_at(tool, "inputSchema.properties.wait.default");
    json_object *const result =
        mcp_client_call(&remote, call->arena, name, arguments, MIN(MAX(wait, 0), LONGEST_WAIT) * SECOND);
    if (!result)
        return STATUS_FAILED;
    print_json(result);
    return STATUS_OK;
}

const struct command tool_command = {
    .name = "tool",
    .summary = "Call one of the agents' tools, or list them.",
    .usage = "[NAME [KEY=VALUE...]]",
    .description =
        "Calls a tool of a running router as the agent whose token it has, and prints the result as "
        "JSON. Without NAME it lists the tools. KEY=@FILE takes the value from a file, and KEY=@- from "
        "standard input; @@ stands for a leading @. Repeat a key to give a list. No configuration is read.",
    .options =
        OPTIONS(MCP_CLIENT_OPTIONS, FLAG("yes", "Create a discussion or an issue without asking first."),
                FLAG("json", "List the tools as JSON, with their schemas.")),
    .examples = EXAMPLES(
        {"thread_get owner=acme repo=plane number=7", "Read a thread."},
        {"github_discussion_reply owner=acme repo=plane number=7 body=@a.md", "Answer it from a file."}),
    .run = run,
};
