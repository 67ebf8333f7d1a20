#include "post/comment.h"

#include "samples.h"

static const char block[] = "<!-- rj-meta\n{\"from\": \"a\", \"message_type\": \"handoff\"}\n-->";

/* Checks that the comment fits, and that its marker and its block count. */
static const char *composed(const char *text)
{
    const char *const comment = comment_compose(test_arena, 7, "e-1_x", text, block);
    struct meta meta;
    struct error error;
    EXPECT(text_characters(comment) <= COMMENT_MAX_CHARACTERS);
    EXPECT_TEXT(comment_effect(test_arena, 7, comment), "e-1_x");
    EXPECT_NUMBER(meta_read(test_arena, sample_outline(comment), &meta, &error), META_FOUND);
    return comment;
}

TEST(the_marker_stands_between_text_and_block)
{
    const char *const comment = composed("Hello");
    EXPECT(text_starts(comment, "Hello\n\n<!-- rj-router e-1_x "));
    EXPECT_CONTAINS(comment, text_format(test_arena, " -->\n%s", block));
    EXPECT_TEXT(comment_effect(test_arena, 7, comment_compose(test_arena, 7, "e", "Hi", NULL)), "e");
    EXPECT(text_starts(composed(""), "<!-- rj-router "));
}

TEST(line_ends_and_outer_spaces_change_nothing)
{
    const char *const comment = sample_crlf(composed("One\r\nTwo\n"));
    EXPECT_TEXT(comment_effect(test_arena, 7, text_format(test_arena, " \n%s\r\n ", comment)), "e-1_x");
}

TEST(any_other_change_makes_it_someone_elses)
{
    const char *const comment = composed("Hello");
    EXPECT_TEXT(comment_effect(test_arena, 8, comment), NULL);
    EXPECT_TEXT(comment_effect(test_arena, 7, sample_replace(comment, "Hello", "Hallo")), NULL);
    EXPECT_TEXT(comment_effect(test_arena, 7, sample_replace(comment, "handoff", "response")), NULL);
    EXPECT_TEXT(comment_effect(test_arena, 7, sample_replace(comment, "e-1_x", "e-2")), NULL);
    EXPECT_TEXT(comment_effect(test_arena, 7, text_format(test_arena, "%s\nDone", comment)), NULL);
    EXPECT_TEXT(comment_effect(test_arena, 7, "<!-- rj-router "), NULL);
    EXPECT_TEXT(comment_effect(test_arena, 7, NULL), NULL);
}

TEST(the_text_may_hold_an_older_comment)
{
    composed(comment_compose(test_arena, 7, "older", "Hi", block));
}

TEST(closes_what_the_text_leaves_open)
{
    EXPECT_CONTAINS(composed("```c\nint"), "int\n```\n\n<!--");
    EXPECT_CONTAINS(composed("a\n  ~~~~~\n~~~"), "~~~\n~~~~~\n\n<!--");
    EXPECT_CONTAINS(composed("```\na\n```"), "a\n```\n\n<!--");
    EXPECT_CONTAINS(composed("- ```\n  a"), "  a\n\n<!--");
    EXPECT_CONTAINS(composed("> ```\n> a"), "> a\n\n<!--");
    composed("```");
    composed("<!-- open\n```");
    composed("<pre>\n```");
    composed("<!-- rj-meta {\"open");
}

TEST(cuts_only_what_does_not_fit)
{
    const size_t room = COMMENT_MAX_CHARACTERS - (text_characters(composed("x")) - 1);
    EXPECT_LACKS(composed(sample_repeat("😀", room)), "cut");
    const char *const cut = composed(sample_repeat("😀", room + 1));
    EXPECT_CONTAINS(cut, "😀…\n\n_The rest was cut");
    EXPECT(text_characters(cut) > COMMENT_MAX_CHARACTERS - 100);
    EXPECT_CONTAINS(composed(text_format(test_arena, "```\n%s```", sample_repeat("line\n", 20000))),
                    "…\n```\n\n_The rest");
    composed(text_format(test_arena, "%s\ncode", sample_repeat("`", 60000)));
}
