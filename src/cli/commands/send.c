#include "base/digest.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "event/webhook.h"
#include "net/client.h"

enum {
    DELIVERY_ID_DIGITS = 32
};

static struct http_response deliver(const struct call *call, const struct webhook_config *webhook,
                                    const char *event, const char *json, const char *delivery)
{
    struct arena *const arena = call->arena;
    const char *const url = call_option(call, "url");
    const struct remote remote =
        url ? (struct remote){.url = url} : remote_at_listener(call, "webhook.listen", webhook->listen);
    struct http_request request = remote_request(&remote, arena, url ? "" : webhook->path, json);
    const char *const signature =
        webhook_sign(arena, webhook->secrets.items[0], request.body, request.length);
    texts_add(arena, &request.headers, text_format(arena, "X-GitHub-Event: %s", event));
    texts_add(arena, &request.headers, text_format(arena, "X-GitHub-Delivery: %s", delivery));
    texts_add(arena, &request.headers, text_format(arena, "X-Hub-Signature-256: %s", signature));
    struct http_response response;
    if (!http_fetch(arena, &request, &response))
        call_fail(call, "no answer from %s: %s", text_or(request.unix_socket, request.url), response.failure);
    return response;
}

static const char *new_delivery_id(struct arena *arena)
{
    return text_format(arena, "send-%s", digest_hex(arena, digest_random(), DELIVERY_ID_DIGITS));
}

static enum status run(const struct call *call)
{
    struct arena *const arena = call->arena;
    const struct config *const config = call_config(call, CONFIG_NO_GITHUB);
    const struct input input = input_read(call, call->operands.items[0], &config->policy);
    if (call_option(call, "label") && !input.sequels.count)
        call_misuse(call, "--label is for Markdown");
    const char *delivery = new_delivery_id(arena);
    struct http_response response = deliver(call, &config->webhook, input.event, input.json, delivery);
    for (size_t i = 0; i < input.sequels.count && response.status / 100 == 2; i++) {
        delivery = new_delivery_id(arena);
        response = deliver(call, &config->webhook, input.event, input.sequels.items[i], delivery);
    }

    const bool taken = response.status / 100 == 2;
    /* The router's reason, or the start of whatever else answered, such as a proxy's error page. */
    const char *reason = json_string_at(json_parse_or_null(arena, response.body), "reason");
    reason = text_shorten(arena, text_or(reason, text_trim(arena, response.body)), LONGEST_REFUSAL);
    if (call_option(call, "json")) {
        json_object *const result = json_new_object(arena);
        json_put_string(result, "event", input.event);
        json_put_string(result, "delivery", delivery);
        json_put_number(result, "status", response.status);
        json_put_string(result, "reason", reason);
        print_json(result);
    } else if (taken) {
        print_line("Sent the %s: %d %s", input.description, response.status, reason);
    } else {
        print_failure("the %s was refused: %d %s", input.description, response.status, reason);
    }
    return taken ? STATUS_OK : STATUS_FAILED;
}

const struct command send_command = {
    .name = "send",
    .summary = "Sign a payload or a Markdown post, and deliver it as GitHub would.",
    .usage = "FILE",
    .description =
        "Signs FILE with the webhook secret and posts it to a running router, whose log shows the decision. "
        "FILE is a webhook's JSON payload, or Markdown, which becomes a new thread; - is standard input. "
        "That thread is not on GitHub, but outside a dry run the router still tries to label it and to "
        "wake agents.",
    .options = OPTIONS(
        OPTION_CONFIG, OPTION("url", "URL", "Post here, not to the configuration's webhook listener."),
        INPUT_OPTIONS,
        OPTION("label", "NAME",
               "For Markdown: a label that it is opened with, which is one more delivery. Repeatable."),
        OPTION_JSON),
    .examples = EXAMPLES(
        {"finding.md", "Try the rules on a post, beside 'serve --dry-run'."},
        {"--author stranger --category Q\\&A question.md", "See what an untrusted post does."},
        {"--kind issue --label codex-work task.md", "File an issue with a label."},
        {"--url https://router.example/webhook payload.json", "Send a saved delivery through the proxy."}),
    .run = run,
};
