/* A form's answers: they are text, the whole answer is the first choice, and line ends change nothing. */
#include <string.h>

#include "fuzz.h"
#include "post/form.h"
#include "post/outline.h"

static void check_field(const struct form *form, const struct form *with_crlf, const char *field)
{
    const struct texts sought = {.items = (const char *[]){"None"}, .count = 1};
    const char *const answer = form_answer(form, field);
    const struct texts choices = form_choices(form, field, &sought);
    REQUIRE(answer && fuzz_is_utf8(answer) && fuzz_all_utf8(&choices));
    REQUIRE(*answer ? choices.count && text_equal(choices.items[0], answer) : !choices.count);
    REQUIRE(text_equal(answer, form_answer(with_crlf, field)));
}

void fuzz_one(struct arena *arena, const char *bytes, size_t length)
{
    const char *const post = fuzz_text(arena, bytes, length);
    struct outline *const outline = markdown_outline(arena, post);
    struct buffer crlf = {.arena = arena};
    for (const char *at = post; *at; at++) {
        if (*at == '\n' && (at == post || at[-1] != '\r'))
            buffer_add(&crlf, "\r");
        buffer_add_bytes(&crlf, at, 1);
    }
    const struct form *const form = form_read(arena, outline);
    const struct form *const with_crlf = form_read(arena, markdown_outline(arena, buffer_text(&crlf)));

    const char *const text = outline_text(outline), *const end = text + strlen(text);
    const struct parts *const parts = outline_parts(outline);
    ARRAY_EACH (part, parts) {
        REQUIRE(text <= part->start && part->start <= part->end && part->end <= end);
        if (part->kind == PART_HEADING)
            check_field(form, with_crlf, outline_heading(outline, part));
    }
    REQUIRE(!*form_answer(form, "no heading\nhas two lines"));
}
