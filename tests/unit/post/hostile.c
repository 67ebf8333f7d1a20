/* Posts as large as GitHub takes, made of what parsers are slow on, still get the right answer. */
#include <string.h>

#include "post/findings.h"
#include "post/form.h"
#include "post/redact.h"
#include "samples.h"

enum {
    POST_SIZE = 256 * 1024
};

static const char *filled_with(const char *piece)
{
    return sample_repeat(piece, POST_SIZE / strlen(piece));
}

static void expect_readable_after(const char *filler)
{
    SCOPED_ARENA(arena);
    struct outline *const outline = markdown_outline(
        arena, text_format(arena,
                           "x %s\n\n### Findings\n- [low] a\n\n### Status\nok\n\n"
                           "<!-- rj-meta {\"from\": \"a\", \"message_type\": \"report\"} -->",
                           filler));
    struct meta meta;
    struct findings findings;
    struct error error;
    REQUIRE(meta_read(arena, outline, &meta, &error) == META_FOUND);
    REQUIRE(findings_of_report(arena, &meta, outline, 1, &findings, &error) && findings.count);
    EXPECT_TEXT(findings.items[0].title, "a");
    EXPECT_TEXT(form_answer(form_read(arena, outline), "Status"), "ok");
    EXPECT(text_starts(markdown_first_prose(outline), "x"));
}

TEST(reads_past_slow_markup)
{
    static const char *const pieces[] = {"![[]()",        "a <!--",
                                         "\n    <!--",    "a <?",
                                         "*a **a ",       "``a`",
                                         "<a b=\"",       "<!-- rj-meta \"",
                                         "findings ",     "no :a",
                                         "\nFindings:",   "<!-- rj-meta '/*",
                                         "(risk: ",       "\n\n**1. a\n\ncvss (low) ",
                                         "\n```\n{\n```", "\n1. a\n- b: c"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        expect_readable_after(filled_with(pieces[i]));
}

TEST(finds_a_near_miss_after_many_that_are_none)
{
    static const char *const pieces[] = {"a <!-- rj-meta ", "`&lt;!-- rj-meta {a` ",        "<!-- {", "&lt;",
                                         "\nrj-meta",       "a &lt;!-- rj-meta {a --&gt; b"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        struct meta meta;
        struct error error;
        const char *const post =
            text_format(test_arena, "x %s\n\n&lt;!-- rj-meta {\"from\": \"a\"}", filled_with(pieces[i]));
        EXPECT_NUMBER(meta_read(test_arena, sample_outline(post), &meta, &error), META_BROKEN);
    }
}

TEST(reads_past_deep_nesting)
{
    static const char *const markers[] = {"- ", "> ", "1. ", "- * "};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        expect_readable_after(text_format(test_arena, "\n\n%sa%s", sample_repeat(markers[i], POST_SIZE / 8),
                                          sample_repeat("\n", POST_SIZE / 2)));
}

TEST(redacts_past_near_misses)
{
    static const char *const pieces[] = {"eyJ-", "eyJa", "sk-",    "a.",         "a",
                                         "ghs",  "-",    ".ts.ne", "-----BEGIN "};
    const struct texts hosts = texts_split(test_arena, ".ts.net", ","), secrets = {0};
    const struct redactor *const redactor = redactor_new(test_arena, &hosts, &secrets);
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        const char *const filler = filled_with(pieces[i]);
        EXPECT(text_equal(redact_text(test_arena, redactor, text_format(test_arena, "%s a.ts.net", filler)),
                          text_format(test_arena, "%s [internal]", filler)));
    }
}
