#include <inttypes.h>

#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/print/transcript.h"
#include "event/thread_name.h"

enum {
    USUAL_EVENTS = 1000
};

static enum status run(const struct call *call)
{
    struct thread_name name;
    struct error error;
    if (call_option(call, "json") && call_option(call, "markdown"))
        call_misuse(call, "give --json or --markdown, not both");
    if (!thread_name_parse(call->arena, call->operands.items[0], &name, &error))
        call_misuse(call, "%s", error.message);
    const int64_t limit = remote_limit(call, USUAL_EVENTS);
    const struct remote remote = remote_open(call);
    const char *const path = text_format(call->arena, "threads/%s/%" PRId64, name.repository, name.number);
    json_object *const query = remote_query(call, "cursor");
    json_put_string(query, "versions", call_option(call, "versions") ? "all" : NULL);
    return call_print(call, remote_list(&remote, path, query, "events", limit), transcript_print);
}

const struct command thread_command = {
    .name = "thread",
    .summary = "Print a conversation: its posts, decisions and effects.",
    .usage = "OWNER/REPO#N",
    .description =
        "Prints what the running router has recorded of one discussion, issue or pull request, which may "
        "also be named by its "
        "URL: who posted what and when, each block, each decision, and each write and push with its "
        "state. Posts are redacted, and those of strangers are marked untrusted.",
    .options = OPTIONS(REMOTE_OPTIONS, OPTION("limit", "N", "Print at most this many events, not 1000."),
                       OPTION("cursor", "CURSOR", "Go on where an earlier run ended."),
                       FLAG("markdown", "Print Markdown."),
                       FLAG("echoes", "Print each echo of the router's own writes, not only their number."),
                       FLAG("versions", "Print the text that edits have replaced, too."), OPTION_JSON),
    .examples = EXAMPLES({"acme/plane#4", "See why a finding went where it did."},
                         {"--markdown https://github.com/acme/plane/discussions/4",
                          "Make a transcript to paste into a report."}),
    .run = run,
};
