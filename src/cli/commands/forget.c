#include <inttypes.h>

#include "base/clock.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/print/format.h"
#include "event/thread_name.h"

static void print_done(UNUSED const struct call *call, json_object *thread)
{
    print_template(thread, "The store has none of the text of {thread} now.");
}

static enum status run(const struct call *call)
{
    struct thread_name name;
    struct error error;
    if (!thread_name_parse(call->arena, call->operands.items[0], &name, &error))
        call_misuse(call, "%s", error.message);
    const struct remote remote = remote_open(call);
    const char *const path =
        text_format(call->arena, API_ROOT "threads/%s/%" PRId64 "/forget", name.repository, name.number);
    json_object *const thread = remote_try(&remote, call->arena, path, json_new_object(call->arena), HOUR);
    return thread ? call_print(call, thread, print_done) : STATUS_FAILED;
}

const struct command forget_command = {
    .name = "forget",
    .summary = "Remove a thread's text from the store.",
    .usage = "OWNER/REPO#N",
    .description =
        "Has the running router remove every version of the thread's posts, reviews and titles, what its "
        "handoffs quote of them "
        "and the names of its checks, and drop its unsent comments. "
        "Its handoffs go on. A SQLite store is then rewritten, so that none of the text is left in its "
        "files; "
        "deliveries wait meanwhile. Nothing changes on GitHub, so edit or delete the post there first.",
    .options = OPTIONS(REMOTE_OPTIONS, OPTION_JSON),
    .examples = EXAMPLES({"acme/plane#4", "Be rid of a password that was posted there."}),
    .run = run,
};
