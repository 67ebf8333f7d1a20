/*
 * The first line is a template, and the rest a post. The post's text stays on one line, forges no block and
 * shows no secret; a stranger's text is not repeated by a rule that tests none of it.
 */
#include <string.h>

#include "fuzz.h"
#include "routing/rules/template.h"

#define SECRET "own0secret0of0the0router"

static const char *render(struct arena *arena, const char *template, const char *post, bool trusted)
{
    struct texts secrets = {0};
    texts_add(arena, &secrets, SECRET);
    const struct policy policy = {.redactor = redactor_new(arena, &(struct texts){0}, &secrets)};
    const struct event event = {.type = event_type_of(DISCUSSION, POST_OPENING, EVENT_CREATED),
                                .repository = "acme/plane",
                                .number = 1,
                                .title = post,
                                .opening = {.author = "octocat", .body = post}};
    struct reading reading = {.trusted = trusted,
                              .text_trusted = trusted,
                              .title_trusted = trusted,
                              .outline = markdown_outline(arena, post),
                              .from = "octocat"};
    if (!trusted || fuzz_read_meta(arena, post, &reading.meta) != META_FOUND)
        reading.meta = (struct meta){0};
    const struct finding finding = {.fingerprint = "f", .title = post, .severity = "high"};
    struct subject subject = {.arena = arena,
                              .event = &event,
                              .reading = &reading,
                              .thread = &(struct thread){0},
                              .finding = &finding};
    return template_render(&subject, &policy, &(struct rule){.reply = template});
}

void fuzz_one(struct arena *arena, const char *bytes, size_t length)
{
    const char *const input = fuzz_text(arena, bytes, length);
    const size_t first_line = strcspn(input, "\r\n");
    const char *const template = text_slice(arena, input, first_line);
    const char *const post = input + first_line + (input[first_line] != '\0');

    const struct texts unknown = template_unknown_fields(arena, template);
    const char *const reply = render(arena, template, post, true);
    REQUIRE(fuzz_all_utf8(&unknown) && fuzz_is_utf8(reply) && !strpbrk(reply, "\r\n"));
    REQUIRE(strstr(template, "{{") || text_equal(reply, template));
    /* The operator may write a comment, or a secret, on purpose. */
    struct meta meta;
    REQUIRE(strchr(template, '<') || (fuzz_read_meta(arena, reply, &meta) != META_COPIED && !meta.json));
    REQUIRE(!strstr(render(arena, "{{title}} {{body}} {{meta.note}} {{form.Status}}", post, true), SECRET));
    REQUIRE(text_equal(render(arena, template, post, false), render(arena, template, "", false)));
}
