#include "cli/input.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "simulate/sample.h"

enum {
    /* GitHub delivers nothing larger. */
    LARGEST_FILE = 25 * 1024 * 1024
};

static const char *const markdown_options[] = {"kind",  "author", "repository",  "category",
                                               "title", "number", "branch",      "base",
                                               "draft", "fork",   "author-role", "state"};

static const char *event_of(json_object *payload)
{
    /* A comment's payload also has all that its thread's has, so the opening post is tried last. */
    for (size_t post = POST_KIND_COUNT; post-- > 0;)
        for (const struct thread_kind *kind = thread_kinds; kind->name; kind++) {
            const struct post_source *const source = &kind->posts[post];
            if (source->webhook && json_at(payload, source->thread_path) &&
                (post == POST_OPENING || json_at(payload, source->post_path)))
                return source->webhook;
        }
    /* A run's payload may describe its suite too. */
    static const char *const hints[] = {"check_run", "workflow_run", "check_suite", "status"};
    for (size_t i = 0; i < COUNT_OF(hints); i++)
        if (json_at(payload, hint_source_of(hints[i])->commit_path))
            return hints[i];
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
            call_fail(call, "%s is about no thread and no check; name its kind with --event", path);
    }
    return (struct input){event, json, .description = text_format(call->arena, "%s event", event)};
}

static struct input read_markdown(const struct call *call, const char *body, const struct policy *policy)
{
    struct arena *const arena = call->arena;
    struct sample sample = {.body = body,
                            .author = call_option(call, "author"),
                            .repository = call_option(call, "repository"),
                            .category = call_option(call, "category"),
                            .title = call_option(call, "title"),
                            .kind_name = call_option(call, "kind"),
                            .pull = {call_option(call, "branch"), call_option(call, "base"),
                                     .is_draft = call_option(call, "draft"),
                                     .is_fork = call_option(call, "fork")},
                            .labels = call_options(call, "label"),
                            .author_role = call_option(call, "author-role"),
                            .states = call_options(call, "state")};
    const char *const number = call_option(call, "number");
    if (call_option(call, "event"))
        call_misuse(call, "--event is for a payload; Markdown makes a new thread");
    if (number && (!text_to_number(number, &sample.number) || sample.number < 1))
        call_misuse(call, "--number takes a whole number from 1, not \"%s\"", number);
    const int64_t now = clock_now();
    struct error error;
    if (!sample_complete(arena, &sample, policy, &error))
        call_misuse(call, "%s", error.message);
    struct input input = {sample.kind->posts[POST_OPENING].webhook, sample_payload(arena, &sample, NULL, now),
                          .description = text_format(arena, "%s %s#%" PRId64 " by %s", sample.kind->noun,
                                                     sample.repository, sample.number, sample.author)};
    if (!sample_event(arena, &sample, now, &(struct event){0}, &error))
        call_misuse(call, "cannot make %s: %s", input.description, error.message);
    ARRAY_EACH (label, &sample.labels)
        texts_add(arena, &input.sequels, sample_payload(arena, &sample, *label, now));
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
