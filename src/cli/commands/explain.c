#include <string.h>

#include "base/clock.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/commands/explain_url.h"
#include "cli/input.h"
#include "cli/print/explanation.h"
#include "event/thread_name.h"
#include "event/webhook.h"
#include "simulate/explanation.h"
#include "simulate/sample.h"

static void print_as_text(const struct call *call UNUSED, json_object *explanation)
{
    explanation_print(explanation, "");
}

static struct event read_event(const struct call *call, const char *path, const struct policy *policy)
{
    const struct input input = input_read(call, path, policy);
    struct event event;
    struct error error;
    if (hint_source_of(input.event))
        call_fail(call,
                  "a %s event only makes the router read the commit's checks; explain the pull request with "
                  "--checks",
                  input.event);
    if (!event_type_of_webhook(input.event))
        call_fail(call, "the router does not route a %s event", input.event);
    if (!webhook_read(call->arena, input.event, input.json, strlen(input.json), &event, &error))
        call_fail(call, "%s: %s", path, redact_text(call->arena, policy->redactor, error.message));
    if (!event.type)
        call_fail(
            call,
            "the router ignores this %s event: it follows a pull request by GitHub's pull_request events",
            input.event);
    if (!policy_serves_kind(policy, event.type->thread))
        call_fail(call, "the router ignores this %s event: \"%s\" is not in the configuration's threads",
                  input.event, event.type->thread->name);
    return event;
}

static json_object *explain_file(const struct call *call, const char *path, const struct what_if *what_if)
{
    struct arena *const arena = call->arena;
    const struct policy *const policy = &call_config(call, CONFIG_RULES_ONLY)->policy;
    const struct event event = read_event(call, path, policy);
    struct error error;
    if (!what_if_check(what_if, &event, &error))
        call_misuse(call, "%s", error.message);
    const bool author_assumed = sample_made(&event) && text_empty(call_option(call, "author"));
    json_object *const explanation =
        explanation_alone(arena, policy, NULL, NULL, &event, what_if, author_assumed, clock_now());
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
    const bool is_url =
        text_starts(operand, "https://") || text_starts(operand, "http://") ||
        (!text_starts(operand, ".") &&
         thread_name_parse(call->arena, operand, &(struct thread_name){0}, &(struct error){0}));
    const struct what_if what_if = {call_options(call, "label"), call_option(call, "checks"),
                                    call_options(call, "file"), call_option(call, "unlabel"),
                                    call_option(call, "comment")};
    if (is_id && (what_if_follows(&what_if) || what_if.files.count))
        call_misuse(call, "--label, --unlabel, --comment, --checks and --file are not for a stored event");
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
    json_object *const explanation =
        is_url ? explain_url(call, operand, &what_if) : explain_file(call, operand, &what_if);
    return call_print(call, explanation, print_as_text);
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Show why a post goes where it does.",
    .usage = "FILE|URL|ID",
    .description =
        "Shows whether the post is trusted, its block and findings, how it fares at each rule, and what "
        "follows, and when each idle rule would act. It changes nothing. FILE is a webhook's JSON payload or "
        "Markdown, and needs no router or "
        "secret; - is standard input. URL is a thread's or a comment's, or OWNER/REPO#N, and is read from "
        "GitHub. ID is "
        "a stored event's, and is explained by the running router. For Markdown without --author, it also "
        "shows what a stranger's post would get, if that differs.",
    .options = OPTIONS(
        REMOTE_OPTIONS, INPUT_OPTIONS,
        OPTION("label", "NAME",
               "Explain the adding of this label. If it is repeated, the thread has them all, and the last "
               "is added."),
        OPTION("unlabel", "NAME", "Explain the removal of this label."),
        OPTION("comment", "TEXT", "Explain a new comment with this text, such as a command."),
        OPTION("checks", "RESULT", "For a pull request: explain its checks' having passed or failed."),
        OPTION("file", "PATH",
               "A file that the pull request changes. Repeatable. For a URL, GitHub is asked by default."),
        OPTION_JSON),
    .examples = EXAMPLES(
        {"finding.md", "See where a post would go."},
        {"https://github.com/acme/plane/discussions/7", "Try the rules on a post that is on GitHub."},
        {"--kind issue --label codex-work task.md", "See what labelling an issue would do."},
        {"--checks passed acme/plane#8", "See what passed checks would do for a pull request."},
        {"1042", "See why a stored event went where it did."}),
    .run = run,
};
