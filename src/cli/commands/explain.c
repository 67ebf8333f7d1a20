#include <string.h>

#include "base/clock.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/commands/explain_url.h"
#include "cli/input.h"
#include "cli/print/explanation.h"
#include "event/webhook.h"
#include "simulate/explanation.h"
#include "simulate/sample.h"

static void print_as_text(const struct call *call UNUSED, json_object *explanation)
{
    explanation_print(explanation, "");
}

static json_object *explain_file(const struct call *call, const char *path)
{
    struct arena *const arena = call->arena;
    const struct policy *const policy = &call_config(call, CONFIG_RULES_ONLY)->policy;
    const struct input input = input_read(call, path, policy);
    if (!event_type_of_webhook(input.event))
        call_fail(call, "the router does not route a %s event", input.event);
    struct event event;
    struct error error;
    if (!webhook_read(arena, input.event, input.json, strlen(input.json), &event, &error))
        call_fail(call, "%s: %s", path, redact_text(arena, policy->redactor, error.message));
    const bool author_assumed = sample_made(&event) && text_empty(call_option(call, "author"));
    json_object *const explanation =
        explanation_alone(arena, policy, NULL, &event, author_assumed, clock_now());
    if (event.comment.id || !event_is(&event, EVENT_CREATED))
        json_put_string(json_at(explanation, "caveats"), NULL,
                        "a file tells nothing of the thread's earlier posts; its URL or the event's id does");
    return explanation;
}

static enum status run(const struct call *call)
{
    static const struct command_option file_options[] = {INPUT_OPTIONS};
    const char *const operand = call->operands.items[0];
    const bool is_id = *operand && !operand[strspn(operand, "0123456789")];
    const bool is_url = text_starts(operand, "https://") || text_starts(operand, "http://");
    for (size_t i = 0; (is_id || is_url) && i < COUNT_OF(file_options); i++)
        if (call_option(call, file_options[i].name))
            call_misuse(call, "--%s is for a file", file_options[i].name);
    if (is_id) {
        const struct remote remote = remote_open(call);
        const char *const path = text_format(call->arena, "events/%s/explain", operand);
        return call_print(call, remote_get(&remote, path, NULL), print_as_text);
    }
    if (call_option(call, "url"))
        call_misuse(call, "--url names the router that has a stored event; give the event's id");
    json_object *const explanation = is_url ? explain_url(call, operand) : explain_file(call, operand);
    return call_print(call, explanation, print_as_text);
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Show why a post goes where it does.",
    .usage = "FILE|URL|ID",
    .description =
        "Shows whether the post is trusted, its block and findings, how it fares at each rule, and what "
        "follows. It changes nothing. FILE is a webhook's JSON payload or Markdown, and needs no router or "
        "secret; - is standard input. URL is a discussion's or a comment's, and is read from GitHub. ID is "
        "a stored event's, and is explained by the running router. For Markdown without --author, it also "
        "shows what a stranger's post would get, if that differs.",
    .options = OPTIONS(REMOTE_OPTIONS, INPUT_OPTIONS, OPTION_JSON),
    .examples = EXAMPLES(
        {"finding.md", "See where a post would go."},
        {"https://github.com/acme/plane/discussions/7", "Try the rules on a post that is on GitHub."},
        {"1042", "See why a stored event went where it did."}),
    .run = run,
};
