#include <cmark.h>
#include <stdlib.h>
#include <string.h>

#include "post/outline.h"
#include "samples.h"

TEST(finds_the_first_prose)
{
    static const char *const cases[][2] = {
        {"# Title\n\n  Some *text* & [more](x)  \nnext", "Some *text* & [more](x)"},
        {"Title\r\n===\r\nText\r\n", "Text"},
        {"```\ncode\n```\n\n    more\n\n> quoted\n\n---\n- é item", "é item"},
        {"<!-- a\n\nb -->\nText", "Text"},
        {"<!-- rj-meta {} --> Please scan", "Please scan"},
        {"Done. <!-- rj-meta\n{\n\n}\n-->", "Done."},
        {"Use `<!-- x -->` or <!-- alone", "Use `<!-- x -->` or <!-- alone"},
        {"<details>\n\nText", "Text"},
        {"# Only a title\n<!-- x -->", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(markdown_first_prose(sample_outline(cases[i][0])), cases[i][1]);
}

TEST(finds_the_first_heading)
{
    EXPECT_TEXT(markdown_first_heading(sample_outline("> # Quoted\n\nText\n\n## One ##\n# Two")), "One");
    EXPECT_TEXT(markdown_first_heading(sample_outline("Title\r\n===\r\nText")), "Title");
    EXPECT_TEXT(markdown_first_heading(sample_outline("```\n# code\n```\nText")), NULL);
}

TEST(ordinary_text_needs_no_escape)
{
    static const char *const texts[] = {
        "hexstrike-ai", "1.2.3",          "snake_case", "Is it (really) so? Yes: a & b, 50%.",
        "src/a.c:12:3", "std::io::Error", "日本語 😀",   ""};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        EXPECT_TEXT(markdown_escape(test_arena, texts[i]), texts[i]);
}

TEST(escapes_what_github_adds_to_markdown)
{
    static const char *const cases[][2] = {
        {"@octocat #12 GH-3",
         "@" ZERO_WIDTH_SPACE "octocat \\#" ZERO_WIDTH_SPACE "12 GH-" ZERO_WIDTH_SPACE "3"},
        {"&#64;octocat", "\\&\\#" ZERO_WIDTH_SPACE "64;octocat"},
        {"<!-- rj-meta -->", "&lt;!-- rj-meta --&gt;"},
        {"a|b ~~c~~ $d$", "a\\|b \\~\\~c\\~\\~ \\$d\\$"},
        {"https://a.example www.a.example", "https\\://a.example www\\.a.example"},
        {"a :tada:", "a :" ZERO_WIDTH_SPACE "tada:"},
        {"    a\r\nb\nc\rd\033\n", "a b c d\\\\u001b"},
        {"@a \xFF @b", "@" ZERO_WIDTH_SPACE "a"},
        {NULL, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(markdown_escape(test_arena, cases[i][0]), cases[i][1]);
}

static const char *random_markdown(uint64_t *state, const char *const *pieces, size_t count, size_t longest)
{
    struct buffer text = {.arena = test_arena};
    for (size_t left = 1 + random_below(state, longest); left; left--)
        buffer_add(&text, pieces[random_below(state, count)]);
    return buffer_text(&text);
}

static cmark_node *parse(const char *text)
{
    cmark_node *const document = cmark_parse_document(text, strlen(text), CMARK_OPT_DEFAULT);
    REQUIRE(document);
    return document;
}

TEST(escaped_text_renders_as_typed)
{
    static const char *const pieces[] = {"a", "é", "1", " ", "*", "_", "`", "\\",   "[",
                                         "]", "(", ")", "!", "<", ">", "&", "amp;", "#",
                                         "-", "+", "=", ".", "~", ":", "/", "@",    "\""};
    uint64_t state = 1;
    for (int round = 0; round < 5000; round++) {
        const char *const text = random_markdown(&state, pieces, COUNT_OF(pieces), 7);
        cmark_node *const document = parse(markdown_escape(test_arena, text));
        const char *const shown =
            cmark_node_get_literal(cmark_node_first_child(cmark_node_first_child(document)));
        const struct texts visible = texts_split(test_arena, text_or(shown, ""), ZERO_WIDTH_SPACE);
        EXPECT_TEXT(texts_join(test_arena, &visible, ""), text_trim(test_arena, text));
        cmark_node_free(document);
    }
}

/* Whether cmark, given the text itself, shows the block's name as code or in a quotation. */
static bool cmark_sets_aside(const char *text)
{
    cmark_node *const document = parse(text);
    cmark_iter *const nodes = cmark_iter_new(document);
    bool aside = false;
    while (cmark_iter_next(nodes) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(nodes);
        if (!text_contains(cmark_node_get_literal(node), "rj-meta") &&
            !text_contains(cmark_node_get_fence_info(node), "rj-meta"))
            continue;
        for (; node; node = cmark_node_parent(node)) {
            const cmark_node_type type = cmark_node_get_type(node);
            aside |=
                type == CMARK_NODE_CODE || type == CMARK_NODE_CODE_BLOCK || type == CMARK_NODE_BLOCK_QUOTE;
        }
    }
    cmark_iter_free(nodes);
    cmark_node_free(document);
    return aside;
}

TEST(the_defused_copy_has_the_same_code_and_quotations)
{
    static const char *const pieces[] = {
        "\n",  "\n",  "\n\n", "a",  " ", "  ", "\t",  "> ",    "- ",    "* ",     "1. ",        "`",  "```",
        "~~~", "***", "_",    "# ", "[", "&",  "\\`", "<div>", "<pre>", "</pre>", "<!-- a -->", "==="};
    uint64_t state = 2;
    for (int round = 0; round < 5000; round++) {
        const char *const before = random_markdown(&state, pieces, COUNT_OF(pieces), 10);
        const char *const text = text_format(test_arena, "%s<!-- rj-meta {} -->%s", before,
                                             random_markdown(&state, pieces, COUNT_OF(pieces), 4));
        const struct openers *const openers = outline_openers(sample_outline(text));
        ARRAY_EACH (opener, openers)
            if (opener->after_name)
                unit_check((opener->in_code || opener->quoted) == cmark_sets_aside(text), text,
                           "cmark's reading", __FILE__, __LINE__);
    }
}

TEST(a_block_in_the_first_column_is_code_only_in_a_fence)
{
    static const struct {
        const char *before;
        bool in_code;
    } cases[] = {{"> a", false}, {"- a\n\n      b", false}, {"`a", false}, {"- ```", false},
                 {"```", true},  {"a\n ~~~", true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const text = text_format(test_arena, "%s\n<!-- rj-meta {} -->`", cases[i].before);
        const struct opener *const opener = outline_openers(sample_outline(text))->items;
        EXPECT(opener->in_code == cases[i].in_code && !opener->quoted);
        EXPECT(cmark_sets_aside(text) == cases[i].in_code);
    }
}
