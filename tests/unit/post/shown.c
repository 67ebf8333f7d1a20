/* What GitHub does not show of a post is left out, and the rest is kept. */
#include "post/shown.h"

#include <string.h>

#include "samples.h"

#define ZERO_WIDTH "\xE2\x80\x8B"

TEST(what_is_hidden_is_left_out)
{
    static const char *const cases[][2] = {
        {"a<!-- x -->b", "ab"},
        {"a\n\n<!-- x\n\n```\nx\n```", "a"},
        {"<div>a<!--\n\nx `-->` x", "a"},
        {"<div title=\"\n\nx", ""},
        {"a <!-- x --" ZERO_WIDTH "> x -->b", "a b"},
        {"a <!" ZERO_WIDTH "-- x -->b", "a b"},
        {"[//]: # (x)\n[b]: <x x>\n  'x\nx'\na", "a"},
        {"- [//]: # \"x\"\n\na", "- \n\na"},
        {"![x [x] `x`](u \"x\") [a](u(v) 'x') [](x) [a](<x x>)", "![](u) [a](u(v)) [] [a]"},
        {"![x][x x] [a][x x]\n\n[x x]: u", "![] [a]"},
        {"a <b title=\"x > x\" hidden>b</b><x x>", "a b"},
        {"> a <b\n> title=\"x\">b", "> a b"},
        {"<p x\"x>a</p>", "a"},
        {"<img alt=\"x\" src=\"https://h/i\">", "![](https://h/i)"},
        {"a <svg>x `</svg>` x</svg>b<?x?><![CDATA[x]]><!X x>", "a b"},
        {"<?\n\n```\nx\n```\n?>", ""},
        {"a&#8203;&#xE0041;&zwj;&shy;&#x00200b;b", "ab"},
        {"a\x1B\x7F\xC2\x85\xE3\x85\xA4\xEF\xBE\xA0\xF3\xA0\x81\x81z", "az"},
        {"```c x x\na\n```", "```c\na\n```"},
        {"|a|\n|-|\n|b|x|", "|a|\n|-|\n|b|"},
        {"a|b|c\n-|-|-\n`|<!-- x -->|`", "a|b|c\n-|-|-\n`||`"},
        {"a\n\n[^1]: x x\n\n    x\n\nb", "a\n\n\n\n    \n\nb"},
        {"\\`<!-- x -->`", "\\``"},
        {"http://h/` <!-- x --> `", "http://h/`  `"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(shown_body(test_arena, cases[i][0]), cases[i][1]);
    EXPECT_TEXT(shown_title(test_arena, "a" ZERO_WIDTH "\xE3\x85\xA4 <!-- b -->"), "a <!-- b -->");
}

TEST(what_is_shown_stays_as_typed)
{
    static const char *const cases[] = {
        "`<!-- a -->` and ``<b c=\"`\"> &#8203; ![a](b \"c\")``",
        "```html\n<!-- a\n[//]: # (b)\n```\n\nc",
        "`curl http://h` gives a `List<T>`",
        "    <!-- a -->\n\nb",
        "> - a\n>   ~~~\n>   <b>\n>   ~~~\n\n# c\n\n---",
        "a < b, c[i][j] && d <!-- e",
        "[Error]: it does not work",
        "\\<!-- a --> &lt;b&gt; &#65; <https://h/p> [a](https://h/p)",
        "| a | b |\n|---|---|\n| `<c>` | d \\| e |",
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        EXPECT_TEXT(shown_body(test_arena, cases[i]), cases[i]);
}

TEST(a_large_post_of_slow_markup_hides_nothing)
{
    static const char *const pieces[] = {"![[]()", "[a](b(", "[a](b \"", "<a b=\"", "<a b='\" ",
                                         "a <?",   "``a`",   "&#1",      "[",       "\n|-",
                                         "www.",   "<a",     "\n[^a",    "<b>"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        SCOPED_ARENA(arena);
        const char *const filler = sample_repeat(pieces[i], (size_t)256 * 1024 / strlen(pieces[i]));
        const char *const shown =
            shown_body(arena, text_format(arena, "x %s\n\nseen<!-- hidden -->", filler));
        EXPECT(text_contains(shown, "seen") && !text_contains(shown, "hidden"));
    }
    EXPECT_TEXT(shown_body(test_arena, text_format(test_arena, "a <b%s>", sample_repeat(" c=d", 16000))),
                "a");
}
