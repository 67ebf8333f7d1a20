#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/client/mcp_client.h"
#include "cli/commands.h"

enum {
    POLL_SECONDS = 45,
    LONGEST_PAUSE_SECONDS = 8,
};

/* The result of handoff_next, or NULL. */
static json_object *ask(const struct remote *remote, struct arena *arena, const char *received, int64_t take,
                        int64_t seconds)
{
    json_object *const arguments = json_new_object(arena);
    json_put_string(arguments, "received", received);
    json_put_number(arguments, "take", take);
    json_put_number(arguments, "wait", seconds);
    json_object *const result = mcp_client_call(remote, arena, "handoff_next", arguments, seconds * SECOND);
    if (json_string_at(result, "warning"))
        print_failure("%s", json_string_at(result, "warning"));
    return result;
}

/* Asks until there is a notice, or the router refuses. */
static json_object *await_notice(const struct call *call, struct remote remote)
{
    bool refused = false;
    remote.refused = &refused;
    const char *received = call_option(call, "received");
    for (unsigned pause = 1;;) {
        SCOPED_ARENA(arena);
        const int64_t began = clock_steady();
        json_object *const result = ask(&remote, arena, received, 1, POLL_SECONDS);
        json_object *const notice = json_at(result, "notice");
        if (notice || refused)
            return notice ? json_own(call->arena, json_object_get(notice)) : NULL;
        if (!result) {
            sleep(pause);
            pause = MIN(pause * 2, (unsigned)LONGEST_PAUSE_SECONDS);
            continue;
        }
        received = NULL;
        pause = 1;
        if (clock_steady() - began < SECOND)
            sleep(pause);
    }
}

static const char *field_of(struct arena *arena, json_object *notice, const char *path)
{
    json_object *value = json_at(notice, path);
    value = value ? value : json_at(json_at(notice, "data"), path);
    if (!value)
        return "null";
    return json_object_is_type(value, json_type_string) ? json_string_at(value, NULL)
                                                        : json_print(arena, value);
}

static const char *notice_line(struct arena *arena, json_object *notice, const char *fields)
{
    if (!fields)
        return json_print(arena, notice);
    struct texts values = texts_split(arena, fields, ",");
    ARRAY_EACH (value, &values)
        *value = field_of(arena, notice, *value);
    return texts_join(arena, &values, " ");
}

/* A misspelt name would print null, and the notice would be confirmed all the same. */
static void check_fields(const struct call *call, const char *fields)
{
    struct arena *const arena = call->arena;
    const struct texts known = texts_split(
        arena,
        "id type timestamp data handoff_id attempt from to priority action_requested repository number url "
        "title body trusted meta findings respond_with reason joined responder outcome kind chain result "
        "done_when instructions task pull_request checks review earlier_reviews earlier_attempts",
        " ");
    const struct texts paths = texts_split(arena, fields, ",");
    ARRAY_EACH (path, &paths) {
        const char *const name = text_starts(*path, "data.") ? *path + strlen("data.") : *path;
        const char *const first = text_slice(arena, name, strcspn(name, "."));
        if (!texts_has(&known, first) || !text_equal(first, text_lower(arena, first)))
            call_misuse(call, "--field: no notice has \"%s\"; choose from %s", *path,
                        texts_join(arena, &known, ", "));
    }
}

static enum status run(const struct call *call)
{
    if (call_option(call, "field"))
        check_fields(call, call_option(call, "field"));
    const struct remote remote = mcp_client_open(call);
    json_object *const notice =
        call_option(call, "wait")
            ? await_notice(call, remote)
            : json_at(ask(&remote, call->arena, call_option(call, "received"), 1, 0), "notice");
    if (!notice)
        return STATUS_FAILED;
    print_line("%s", notice_line(call->arena, notice, call_option(call, "field")));
    if (fflush(stdout) != 0 || ferror(stdout))
        call_fail(call, "the notice could not be printed, so it will come back");
    /* The notice was printed, so a failure to confirm it must not end the caller's shell loop. */
    if (!call_option(call, "no-confirm") && !ask(&remote, call->arena, json_string_at(notice, "id"), 0, 0))
        print_failure("the notice was not confirmed, so it may come again");
    return STATUS_OK;
}

const struct command inbox_command = {
    .name = "inbox",
    .summary = "Print an agent's next notice.",
    .description =
        "Takes the next notice from the inbox of the agent whose token it has, prints it as one line "
        "of JSON, and then confirms it. Exits with 1 if there is none. It reads no configuration.",
    .options =
        OPTIONS(MCP_CLIENT_OPTIONS,
                FLAG("wait", "Wait for a notice however long it takes, even while the router is down."),
                OPTION("field", "NAMES",
                       "Print only these members of the notice or its data, on one line with spaces between. "
                       "Put commas between the names."),
                FLAG("no-confirm", "Let the notice come back unless it is confirmed within inbox.lease."),
                OPTION("received", "ID", "First confirm the notice that has this id.")),
    .examples = EXAMPLES({"--wait", "Wait for the next notice."},
                         {"--wait --field type,handoff_id", "Get two words for a shell loop."}),
    .run = run,
};
