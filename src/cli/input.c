#include "cli/input.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "event/webhook.h"
#include "simulate/sample.h"

enum {
    /* GitHub delivers nothing larger. */
    LARGEST_FILE = 25 * 1024 * 1024
};

static const char *const markdown_options[] = {"author", "repository", "category", "title", "number"};

static const char *event_of(json_object *payload)
{
    if (json_at(payload, "discussion"))
        return json_at(payload, "comment") ? "discussion_comment" : "discussion";
    return json_at(payload, "zen") ? "ping" : NULL;
}

static struct input read_payload(const struct call *call, const char *path, const char *json)
{
    for (size_t i = 0; i < COUNT_OF(markdown_options); i++)
        if (call_option(call, markdown_options[i]))
            call_misuse(call, "--%s is for Markdown, but %s is a payload", markdown_options[i], path);
    const char *event = call_option(call, "event");
    if (!event) {
        struct error error;
        json_object *const payload = json_parse(call->arena, json, strlen(json), &error);
        if (!payload)
            call_fail(call, "%s: %s", path, error.message);
        if (!(event = event_of(payload)))
            call_fail(call, "%s is not about a discussion; name its kind with --event", path);
    }
    return (struct input){event, json, text_format(call->arena, "%s event", event)};
}

static struct input read_markdown(const struct call *call, const char *body, const struct policy *policy)
{
    struct arena *const arena = call->arena;
    struct sample sample = {.body = body,
                            .author = call_option(call, "author"),
                            .repository = call_option(call, "repository"),
                            .category = call_option(call, "category"),
                            .title = call_option(call, "title")};
    const char *const number = call_option(call, "number");
    if (call_option(call, "event"))
        call_misuse(call, "--event is for a payload; Markdown makes a new discussion");
    if (number && (!text_to_number(number, &sample.number) || sample.number < 1))
        call_misuse(call, "--number takes a whole number from 1, not \"%s\"", number);
    sample_complete(arena, &sample, policy);
    const struct input input = {"discussion", json_print(arena, sample_payload(arena, &sample, clock_now())),
                                text_format(arena, "discussion %s#%" PRId64 " by %s", sample.repository,
                                            sample.number, sample.author)};
    struct event event;
    struct error error;
    if (!webhook_read(arena, input.event, input.json, strlen(input.json), &event, &error))
        call_misuse(call, "cannot make %s: %s", input.description, error.message);
    return input;
}

struct input input_read(const struct call *call, const char *path, const struct policy *policy)
{
    struct error error;
    const char *const text = file_read_text(call->arena, path, LARGEST_FILE, &error);
    if (!text)
        call_fail(call, "%s", error.message);
    const char *const name = text_equal(path, "-") ? "standard input" : path;
    const char *const extension = strrchr(path, '.');
    const char first = text[strspn(text, " \t\r\n")];
    if (!first)
        call_fail(call, "%s is empty", name);
    const bool is_payload =
        text_equal_nocase(extension, ".json") || (first == '{' && !text_equal_nocase(extension, ".md"));
    return is_payload ? read_payload(call, name, text) : read_markdown(call, text, policy);
}
