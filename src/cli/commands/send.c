#include <string.h>

#include "base/digest.h"
#include "cli/commands.h"
#include "cli/input.h"
#include "event/webhook.h"
#include "net/address.h"
#include "net/client.h"

enum {
    DELIVERY_ID_DIGITS = 32,
    LONGEST_REASON = 600
};

static bool aim(const struct call *call, const struct webhook_config *webhook, struct http_request *request,
                struct error *error)
{
    if ((request->url = call_option(call, "url")))
        return true;
    struct address address;
    if (!address_parse(call->arena, webhook->listen, &address, error))
        return false;
    if (!address.unix_socket && !address.port)
        return FAIL(error, "webhook.listen leaves the port open; say where the router is with --url");
    request->url = text_format(call->arena, "%s%s", address_url(call->arena, &address), webhook->path);
    request->unix_socket = address.unix_socket;
    return true;
}

static struct texts headers_for(struct arena *arena, const struct input *input, const char *delivery,
                                const char *secret)
{
    const char *const signature = webhook_sign(arena, secret, input->json, strlen(input->json));
    struct texts headers = {0};
    texts_add(arena, &headers, "Content-Type: application/json");
    texts_add(arena, &headers, text_format(arena, "X-GitHub-Event: %s", input->event));
    texts_add(arena, &headers, text_format(arena, "X-GitHub-Delivery: %s", delivery));
    texts_add(arena, &headers, text_format(arena, "X-Hub-Signature-256: %s", signature));
    return headers;
}

/* The router's reason, or the start of whatever else answered, such as a proxy's error page. */
static const char *reason_in(struct arena *arena, const struct http_response *response)
{
    struct error ignored;
    json_object *const answer = json_parse(arena, response->body, response->length, &ignored);
    const char *const reason = text_or(json_string_at(answer, "reason"), text_trim(arena, response->body));
    return text_shorten(arena, reason, LONGEST_REASON);
}

static enum status report(const struct call *call, const struct input *input, const char *delivery,
                          const struct http_response *response)
{
    const bool taken = response->status / 100 == 2;
    const char *const reason = reason_in(call->arena, response);
    if (call_option(call, "json")) {
        json_object *const result = json_new_object(call->arena);
        json_put_string(result, "event", input->event);
        json_put_string(result, "delivery", delivery);
        json_put_number(result, "status", response->status);
        json_put_string(result, "reason", reason);
        print_json(result);
    } else if (taken) {
        print_line("Sent the %s: %d %s", input->description, response->status, reason);
    } else {
        print_failure("the %s was refused: %d %s", input->description, response->status, reason);
    }
    return taken ? STATUS_OK : STATUS_FAILED;
}

static enum status deliver(const struct call *call, const struct webhook_config *webhook,
                           const struct input *input)
{
    struct arena *const arena = call->arena;
    const char *const delivery =
        text_format(arena, "send-%s", digest_hex(arena, digest_random(), DELIVERY_ID_DIGITS));
    struct http_request request = {.body = input->json,
                                   .length = strlen(input->json),
                                   .headers = headers_for(arena, input, delivery, webhook->secrets.items[0])};
    struct error error;
    if (!aim(call, webhook, &request, &error))
        return print_failure("%s", error.message);
    struct http_response response;
    if (!http_fetch(arena, &request, &response))
        return print_failure("no answer from %s: %s", text_or(request.unix_socket, request.url),
                             response.failure);
    return report(call, input, delivery, &response);
}

static enum status run(const struct call *call)
{
    const struct config *const config = call_load_config(call, CONFIG_NO_GITHUB);
    if (!config)
        return STATUS_FAILED;
    struct input input;
    enum status status = input_read(call, call->operands.items[0], &config->policy, &input);
    if (status == STATUS_OK)
        status = deliver(call, &config->webhook, &input);
    config_release(config);
    return status;
}

static const struct command_option options[] = {
    OPTION_CONFIG,
    {.name = "url", .value = "URL", .help = "Post here, not to the configuration's webhook listener."},
    INPUT_OPTIONS,
    OPTION_JSON,
    {0},
};

static const struct example examples[] = {
    {"finding.md", "Try the rules on a post, beside 'serve --dry-run'."},
    {"--author stranger --category Q\\&A question.md", "See what an untrusted post does."},
    {"--url https://router.example/webhook payload.json", "Send a saved delivery through the proxy."},
    {0},
};

const struct command send_command = {
    .name = "send",
    .group = GROUP_SETTING_UP,
    .summary = "Sign a payload or a Markdown post, and deliver it as GitHub would.",
    .usage = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .description =
        "Signs FILE with the webhook secret and posts it to a running router, whose log shows the decision. "
        "FILE is a webhook's JSON payload, or Markdown, which becomes a new discussion; - is standard input. "
        "That discussion is not on GitHub, but outside a dry run the router still tries to label it and to "
        "wake agents.",
    .options = options,
    .examples = examples,
    .run = run,
};
