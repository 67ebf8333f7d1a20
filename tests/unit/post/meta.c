#include "samples.h"

#define FIELDS "\"from\": \"a\", \"message_type\": \"handoff\""
#define BLOCK "<!-- rj-meta {" FIELDS "} -->"
#define WITH(more) "<!-- rj-meta {" FIELDS ", " more "} -->"

static struct meta meta;
static struct error error;

static enum meta_result read_post(const char *body)
{
    return meta_read(test_arena, sample_outline(body), &meta, &error);
}

/* With both kinds of line end. */
static void expect_result(const char *body, enum meta_result wanted)
{
    unit_check(read_post(sample_crlf(body)) == wanted && read_post(body) == wanted, body,
               text_format(test_arena, "result %d", wanted), __FILE__, __LINE__);
}

TEST(reads_every_field)
{
    expect_result(
        "Text\n\n<!-- rj-meta\n{\"version\": \"1\", \"from\": \" Iron \", \"to\": \"hex\",\n"
        "\"message_type\": \" RESPONSE\", \"priority\": \"low\", \"finding_fingerprint\": \"f\",\n\n"
        "\"finding_fingerprints\": [\"g\", \"f\", \"\", null, \"G\"], \"campaign_id\": \"c\", \"run_id\": "
        "17,\n"
        "\"handoff_id\": \"h\", \"action_requested\": \"Fix\", \"outcome\": \"failed\", \"via\": "
        "\"rj-router\",\n"
        "\"extra\": [1], \"context\": {\"severity\": \"HIGH\", \"finding_type\": \"t\", \"labels\": "
        "\"l\"}}\n-->\n",
        META_FOUND);
    EXPECT_TEXT(meta.from, "Iron");
    EXPECT_TEXT(meta.to, "hex");
    EXPECT_TEXT(meta.severity, "high");
    EXPECT_TEXT(texts_join(test_arena, &meta.fingerprints, ","), "f,g,G");
    EXPECT_TEXT(texts_join(test_arena, &meta.labels, ","), "t,l");
    EXPECT_TEXT(meta.campaign_id, "c");
    EXPECT_TEXT(meta.run_id, "17");
    EXPECT_TEXT(meta.handoff_id, "h");
    EXPECT_NUMBER(json_number_at(meta.json, "extra.0"), 1);
    EXPECT(meta.type == MESSAGE_RESPONSE && meta.action == ACTION_FIX && meta.outcome == OUTCOME_FAILED &&
           meta.via_router);
}

TEST(null_and_empty_mean_absent)
{
    expect_result(WITH("\"version\": null, \"to\": \" \", \"context\": null, \"action_requested\": \"\", "
                       "\"outcome\": null, \"finding_fingerprint\": \"\""),
                  META_FOUND);
    EXPECT(!meta.to && !meta.severity && !meta.fingerprints.count && !meta.via_router);
    EXPECT(meta.action == ACTION_UNSAID && meta.outcome == OUTCOME_DONE);
}

TEST(finds_a_block_however_it_is_laid_out)
{
    static const char *const posts[] = {
        BLOCK,
        "\xEF\xBB\xBF" BLOCK,
        "Done. " BLOCK " Thanks.",
        "Done. <!-- rj-meta\n{\n\n    " FIELDS "\n}\n-->",
        "<!--rj-meta{" FIELDS "}-->",
        "<!--- rj-meta {" FIELDS "} --->",
        "<!--\nRJ-META\n{" FIELDS "}\n-->",
        "> quoted\n" BLOCK,
        "- item\n\n  " BLOCK,
        "1. item\n   - more\n\n     " BLOCK,
        "```\ncode\n```\n" BLOCK,
        "A lone ` here.\n" BLOCK "\nAnd ` here.",
        "<!-- ```\n-->\n" BLOCK,
        "<details>\n<summary>x</summary>\n" BLOCK "\n</details>",
        "# Title " BLOCK,
        "\0010; `\0010;` " BLOCK,
        WITH("\"version\": 1"),
        WITH("\"version\": 1.0"),
        WITH("\"version\": \"1.0\""),
        WITH("\"note\": \"write <!-- rj-meta first\""),
        WITH("\"note\": \"a \\\" and a \\\\\", \"b\": \"\\\\u0000\""),
        WITH("\"n\": 9223372036854775807, \"a\": {\"k\": 1}, \"b\": {\"k\": 1}"),
    };
    for (size_t i = 0; i < COUNT_OF(posts); i++)
        expect_result(posts[i], META_FOUND);
}

TEST(code_and_quotations_do_not_count)
{
    static const char *const posts[] = {
        "Use `" BLOCK "`.",
        "Use ``a `\nb " BLOCK "``.",
        "# `" BLOCK "`",
        "> " BLOCK,
        "> text\nlazy " BLOCK,
        "- > " BLOCK,
        "> <!-- rj-meta\n> {}\n> -->",
        "`<\\!-- rj-meta`",
        "> ```\n> " BLOCK "\n> ```",
        "> `" BLOCK "`",
        "```\n" WITH("\"version\": 2") "\n```",
        "```\n" BLOCK "\n<!-- rj-meta {...} -->\n```",
    };
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        expect_result(posts[i], META_QUOTED);
        EXPECT(!meta.json && !meta.from);
    }
}

TEST(an_answer_that_is_displayed_as_code_is_told_apart)
{
    static const char *const posts[] = {
        "```\n" BLOCK "\n```",
        "````\n```\n" BLOCK "\n````",
        "```" BLOCK "\n```",
        "Text\n\n    " BLOCK,
        "Text\n\n\t" BLOCK,
        "- a\n  ```\n  " BLOCK "\n  ```",
        "Done.\n\n`" BLOCK "`",
        "Done.\n`" BLOCK "`\nThanks.",
        "Done.\n\n    <!-- rj-meta\n    {" FIELDS "}\n    -->",
        "```\n<!-- rj-meta {...} -->\n" BLOCK "\n```\nNot `" WITH("\"to\": \"b\"") "`.",
    };
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        expect_result(posts[i], META_QUOTED);
        expect_result(sample_replace(posts[i], "handoff", "response"), META_IN_CODE);
        EXPECT(text_equal(meta.from, "a") && meta.type == MESSAGE_RESPONSE && !meta.to);
    }
    expect_result(BLOCK "\n```\n" WITH("\"to\": \"b\"") "\n```", META_FOUND);
    EXPECT(!meta.to);
}

#define ANSWER "\"from\": \"a\", \"message_type\": \"response\""

TEST(an_answer_in_code_is_told_apart_even_if_it_is_broken_or_bare)
{
    static const char *const posts[] = {
        "```\n<!-- rj-meta {" ANSWER " \"to\": b} -->\n```",
        "```\n<!-- rj-meta {" ANSWER ", \"outcome\": \"great\"} -->\n```",
        "```\n<!-- rj-meta {\"context\": {\"from\": \"b\"}, " ANSWER "} -->\n```",
        "Done.\n```json\n{" ANSWER "}\n```",
        "```json\n{" ANSWER "}\n```\nSee:\n```json\n{\"a\": 1}\n```",
    };
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        expect_result(posts[i], META_IN_CODE);
        EXPECT(text_equal(meta.from, "a") && meta.type == MESSAGE_RESPONSE);
    }
    expect_result("> ```json\n> {" ANSWER "}\n> ```", META_ABSENT);
    expect_result("```js\nsend({" ANSWER "})\n```", META_ABSENT);
}

TEST(other_comments_are_no_blocks)
{
    static const char *const posts[] = {"",
                                        "about rj-meta",
                                        "<!-- note -->",
                                        "<!-- rj-metadata {} -->",
                                        "<!-- rj-meta-data {} -->",
                                        "&lt;!-- rj-meta {} --&gt;"};
    for (size_t i = 0; i < COUNT_OF(posts); i++)
        expect_result(posts[i], META_ABSENT);
    EXPECT_NUMBER(read_post(NULL), META_ABSENT);
}

TEST(the_last_block_counts)
{
    expect_result(WITH("\"to\": \"1\"") "\n" WITH("\"to\": \"2\"") "\n\n> " WITH("\"to\": \"3\""),
                  META_FOUND);
    EXPECT_TEXT(meta.to, "2");
    expect_result("<!-- rj-meta {\"never closed\n\n" BLOCK, META_FOUND);
    expect_result(BLOCK "\n<!-- rj-meta { -->", META_BROKEN);
}

TEST(names_each_fault)
{
    static const char *const cases[][2] = {
        {"<\\!-- rj-meta {" FIELDS "} -->", "<\\!--"},
        {"\\" BLOCK, "\\<!--"},
        {"<!— rj-meta {" FIELDS "} —>", "long dash"},
        {"<!-- rj-meta\n{" FIELDS "}\n", "never closed"},
        {"<!-- rj-meta -->", "empty"},
        {WITH("\"note\": \"a --> b\""), "a value holds -->"},
        {WITH("\"note\": \"--> <!-- rj-meta {\\\"from\\\": \\\"b\\\"} -->\""), "a value holds -->"},
        {"<!-- rj-meta\n{\"from\": \"it's\"\n\"to\": \"b\"}\n-->",
         "line 3 of the block: object value separator"},
        {"<!-- rj-meta {“from”: “a”} -->", "not curly ones"},
        {"<!-- rj-meta {\\\"from\\\": \\\"a\\\"} -->", "backslash"},
        {WITH("\"l\": [1,,2]"), "unexpected character"},
        {WITH("/* why\n*/ to: \"b\""),
         "line 2 of the block: to is not JSON; keys and strings need double quotes"},
        {WITH("\"l\": [#1, #2\n]"), "unexpected character"},
        {WITH("/* why"), "never closed with */"},
        {WITH("\"n\": 012"), "012 is not JSON"},
        {WITH("\"n\": 1e"), "1e is not JSON"},
        {WITH("\"n\": 1/**/2"), "bad JSON"},
        {WITH("'from': 'b',"), "\"from\" twice"},
        {WITH("'to': 'b\\u0000'"), "\\u0000"},
        {WITH("'note': 'a --> b'"), "a value holds -->"},
        {WITH("'l': [0, 99999999999999999999,]"), "l[1] does not fit"},
        {"<!-- rj-meta {&quot;from&quot;: 1} -->", "HTML entity"},
        {"<!-- rj-meta\n```json\n```\n-->", "empty"},
        {"<!--\\nrj-meta\\n{" FIELDS "}\\n-->", "line end only inside"},
        {"Done. <!-- rj-meta from: a -->", "need double quotes"},
        {WITH("\"n\": NaN"), "NaN"},
        {WITH("\"n\": -Infinity"), "Infinity"},
        {WITH("\"n\": \"two\nlines\""), "not closed on its line"},
        {"<!-- rj-meta {" FIELDS " -->", "ends too early"},
        {"<!-- rj-meta {" FIELDS "} {} -->", "bad JSON"},
        {"<!-- rj-meta [] -->", "one JSON object"},
        {"<!-- rj-meta null -->", "one JSON object"},
        {WITH("\"from\": \"b\""), "\"from\" twice"},
        {WITH("\"fr\\u006fm\": \"b\""), "\"from\" twice"},
        {WITH("\"context\": {\"k\": 1, \"k\": 1}"), "\"k\" twice"},
        {WITH("\"list\": [\"a:\", [{\"k\": 1, \"k\": 2}]]"), "\"k\" twice"},
        {WITH("\"list\": [[18446744073709551615]]"), "list[0][0] does not fit"},
        {WITH("\"to\\u0000x\": \"b\""), "\\u0000"},
        {WITH("\"context\": {\"n\": 9223372036854775808}"), "context.n does not fit"},
        {WITH("\"n\": -99999999999999999999"), "does not fit"},
        {WITH("\"version\": 2"), "version \"2\""},
        {WITH("\"version\": \"1.1\""), "version \"1.1\""},
        {"<!-- rj-meta {\"message_type\": \"report\"} -->", "no \"from\""},
        {"<!-- rj-meta {\"from\": \"a\"} -->", "no \"message_type\""},
        {"<!-- rj-meta {\"from\": \"a\", \"message_type\": \"ack\"} -->", "did you mean \"acknowledge\""},
        {"<!-- rj-meta {\"from\": \"a\", \"message_type\": \"plain\"} -->", "use one of report, handoff"},
        {WITH("\"action_requested\": \"reveiw\""), "did you mean \"review\""},
        {WITH("\"outcome\": \"great\""), "unknown outcome \"great\""},
        {WITH("\"to\": [\"b\"]"), "\"to\" must be a string, not an array"},
        {WITH("\"priority\": true"), "\"priority\" must be a string, not true"},
        {WITH("\"context\": \"x\""), "must be an object"},
        {WITH("\"context\": {\"labels\": [{}]}"), "\"context.labels\" must be a list of strings"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_result(cases[i][0], META_BROKEN);
        EXPECT_CONTAINS(error.message, cases[i][1]);
    }
}

TEST(takes_what_can_mean_only_one_thing)
{
    static const char *const posts[] = {
        WITH("\"to\": \"é\","),
        WITH("\"l\": [1,], \"to\": \"é\""),
        WITH("'to': 'é'"),
        "<!-- rj-meta {'from': 'a', 'to': 'é', 'message_type': 'handoff', 'x': None, 'y': True, 'z': 'it\\'s "
        "\"so\"'} -->",
        WITH("// it's \"to\": 1\n\"to\": \"é\""),
        WITH("/** to: 'x **/ \"to\": \"é\""),
        WITH("\"to\": \"é\" # why\n"),
        WITH("\"url\": \"https://a.example/* # \", \"to\": \"é\""),
        "<!-- rj-meta {" FIELDS ", \"to\": \"é\"} // that's all --> and that's it",
        "<!-- rj-meta\n```json\n{" FIELDS ", \"to\": \"é\"}\n```\n-->",
        "Done. <!-- rj-meta\n~~~\n{" FIELDS ", \"to\": \"é\"}\n~~~\n-->",
        "<!-- rj-meta `{" FIELDS ", \"to\": \"é\"}` -->",
        "<!-- rj-meta: {" FIELDS ", \"to\": \"é\"} -->",
        WITH("\u00A0\"to\":\u200B\"é\""),
    };
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        expect_result(posts[i], META_FOUND);
        EXPECT_TEXT(meta.to, "é");
    }
    expect_result(WITH("'to': 'it\\'s \\\\'"), META_FOUND);
    EXPECT_TEXT(meta.to, "it's \\");
}

TEST(reads_a_comment_however_its_name_is_spaced_and_spelled)
{
    static const char *const openers[] = {"<!--\u00A0rj-meta",
                                          "<!-- rj-meta\u00A0",
                                          "<!--\u202Frj-meta\u3000",
                                          "<!-- \u200Brj-meta\uFEFF",
                                          "<!--&nbsp;rj-meta&nbsp;",
                                          "<!--rj_meta",
                                          "<!-- RJ-Meta",
                                          "<!-- rj\\_meta",
                                          "<!-- rj\u2011meta",
                                          "<!-- rj–meta",
                                          "<!-- rj meta",
                                          "<!-- rjmeta:",
                                          "<!-- rj-\u200Bmeta",
                                          "<!-- rj-metadata",
                                          "<!--- rj-meta"};
    for (size_t i = 0; i < COUNT_OF(openers); i++)
        expect_result(text_format(test_arena, "Text\n\n%s\n{" FIELDS "}\n-->", openers[i]), META_FOUND);
}

TEST(an_outcome_may_be_a_plain_synonym)
{
    static const char *const cases[][2] = {{" Success", "done"},
                                           {"completed", "done"},
                                           {"ok", "done"},
                                           {"FAILURE", "failed"},
                                           {"error", "failed"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_result(sample_replace(WITH("\"outcome\": \"X\""), "X", cases[i][0]), META_FOUND);
        EXPECT_TEXT(outcome_names[meta.outcome], cases[i][1]);
        EXPECT_TEXT(json_string_at(meta.json, "outcome"), cases[i][1]);
    }
}

#define ESCAPED "&lt;!-- rj-meta {" FIELDS "} --&gt;"

TEST(names_why_a_near_miss_is_no_block)
{
    static const char *const cases[][2] = {
        {"Log:\n```\nerror\n\n" BLOCK, "fence in line 2 is never closed"},
        {"```\nerror```\n" BLOCK, "fence in line 1 is never closed"},
        {"````\nerror\n```\n" BLOCK "\n```", "never closed"},
        {"~~~html\n" BLOCK "\n```", "never closed"},
        {"- a\n  ```\n  error\n  " BLOCK "\n\nText", "fence in line 2 is never closed"},
        {"```sh\nls\n\n" BLOCK "\n\n```sh\nls\n```", "fence in line 1 is never closed"},
        {"```\nls\n\n" BLOCK "\n\n```\nls\n```", "fence in line 1 is never closed"},
        {"**rj-meta:**\n```json\n{" FIELDS "}\n```", "must open with"},
        {"### rj-meta\n\n```json\n{\n  " FIELDS "}\n```", "must open with"},
        {ESCAPED, "is escaped"},
        {"A lone ` here.\n" ESCAPED, "is escaped"},
        {"Use `a`. " ESCAPED, "is escaped"},
        {"Text\n&lt;!-- rj-meta\n{\n  &quot;from&quot;: &quot;a&quot;}\n--&gt;", "is escaped"},
        {"&#60;!-- rj-meta {" FIELDS "} -->", "is escaped"},
        {"&#x3C;&#33;--&nbsp;rj-meta {" FIELDS "} -->", "is escaped"},
        {"&amp;lt;!-- rj-meta {" FIELDS "} --&amp;gt;", "is escaped"},
        {"\\u003c!-- rj-meta {" FIELDS "} --\\u003e", "is escaped"},
        {"<-- rj-meta {" FIELDS "} -->", "must open with"},
        {"<!- rj-meta {" FIELDS "} ->", "must open with"},
        {"<! -- rj-meta {" FIELDS "} -->", "must open with"},
        {"<\u200B!-- rj-meta {" FIELDS "} -->", "must open with"},
        {"<!\u2011\u2011 rj-meta {" FIELDS "} -->", "must open with"},
        {"<rj-meta>\n{" FIELDS "}\n</rj-meta>", "must open with"},
        {"Done.\n\nrj-meta:\n{" FIELDS "}", "must open with"},
        {"<!-- {" FIELDS "} -->", "must open with"},
        {"<!-- rj-mtea\n{" FIELDS "}\n-->", "must open with"},
        {"```rj-meta\n{" FIELDS "}\n```", "is a code fence"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_result(cases[i][0], META_BROKEN);
        EXPECT_CONTAINS(error.message, cases[i][1]);
        EXPECT_TEXT(meta.from, "a");
        expect_result(text_format(test_arena, BLOCK "\n\n%s", cases[i][0]), META_FOUND);
    }
}

TEST(talk_about_a_block_is_no_fault)
{
    static const char *const posts[] = {
        "Add a <!-- rj-meta --> block.",
        "End it with <!-- rj-meta {...} -->.",
        "It opens with <!-- rj-meta and holds JSON.",
        "Write " ESCAPED " at the end.",
        "It came out as `" ESCAPED "`",
        "> " ESCAPED,
        "```\n" ESCAPED "\n```",
        "&lt;!-- rj-meta is how it starts",
        "&lt;!-- rj-meta {...} --&gt;",
        "```\nno <!-- rj-meta was found",
        "> ```\n> " BLOCK,
        "## About rj-meta\n```json\n{" FIELDS "}\n```",
        "````\n" ESCAPED "\n```sh\nls\n```\n````",
        "<!-- rj meta is documented elsewhere -->",
        "<!-- other-bot {\"message_type\": \"ping\"} -->",
        "The payload is {" FIELDS "}",
    };
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        unit_check(read_post(posts[i]) <= META_QUOTED, posts[i], "no block", __FILE__, __LINE__);
        expect_result(text_format(test_arena, BLOCK "\n\n%s", posts[i]), META_FOUND);
    }
}

TEST(refuses_past_its_limits)
{
    expect_result(sample_replace(WITH("\"n\": X"), "X", sample_repeat("[", 5000)), META_BROKEN);
    EXPECT_CONTAINS(error.message, "more than 32 deep");
    expect_result(sample_replace(WITH("\"context\": {\"labels\": [X1]}"), "X", sample_repeat("1,", 100)),
                  META_BROKEN);
    EXPECT_CONTAINS(error.message, "101 labels");
}

TEST(a_broken_block_still_names_its_sender)
{
    static const char *const posts[] = {WITH("\"version\": 2"),
                                        WITH(","),
                                        "<!-- rj-meta {'from': 'a'} -->",
                                        "<!-- rj-meta\nfrom: a\n-->",
                                        "&lt;!-- rj-meta {&quot;from&quot;: &quot;a&quot;} --&gt;",
                                        "```\nlog\n" BLOCK,
                                        "<\\!-- rj-meta {" FIELDS "} -->"};
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        expect_result(posts[i], META_BROKEN);
        EXPECT_TEXT(meta.from, "a");
    }
}

TEST(no_value_can_close_a_written_block)
{
    static const char note[] = "--> <!-- rj-meta {} --!>\n```\\";
    json_object *const fields = json_of("{" FIELDS "}");
    json_put_string(fields, "note", note);
    const char *const block = meta_write(test_arena, fields);
    EXPECT_TEXT(block, "<!-- rj-meta\n{\n  \"from\": \"a\",\n  \"message_type\": \"handoff\",\n"
                       "  \"note\": \"--\\u003e \\u003c!-- rj-meta {} --!\\u003e\\n```\\\\\"\n}\n-->");
    expect_result(block, META_FOUND);
    EXPECT_TEXT(json_string_at(meta.json, "note"), note);
}

TEST(an_unchanged_copy_is_skipped)
{
    json_object *const fields = json_of("{" FIELDS ", \"context\": {\"x\": 1.0, \"y\": [\"<\", 2]}}");
    meta_seal(fields);
    const char *const block = meta_write(test_arena, fields);
    expect_result(block, META_COPIED);
    EXPECT(!meta.json);
    expect_result(text_format(test_arena, "```\n%s", block), META_QUOTED);
    expect_result(text_format(test_arena, "%s\n\n" ESCAPED, block), META_BROKEN);
    expect_result(text_format(test_arena, "```\n%s\n```", block), META_QUOTED);
    expect_result(text_format(test_arena, "%s\n```\n<!-- rj-meta {" ANSWER "} -->\n```", block),
                  META_IN_CODE);
    expect_result(
        text_format(test_arena,
                    "<!-- rj-meta "
                    "{\"checksum\":\"%s\",\"via\":\"rj-router\",\"context\":{\"y\":[\"<\",2],\"x\":1}," FIELDS
                    "} -->",
                    json_string_at(fields, "checksum")),
        META_COPIED);
    expect_result(text_format(test_arena, WITH("\"to\": \"mine\"") "\n\n%s", block), META_FOUND);
    EXPECT_TEXT(meta.to, "mine");
    expect_result(sample_replace(block, "1.0", "1.5"), META_FOUND);
    expect_result(sample_replace(block, "handoff", "response"), META_FOUND);
    EXPECT(meta.via_router);
    meta_seal(fields);
    EXPECT_TEXT(meta_write(test_arena, fields), block);
}

TEST(three_types_of_message_are_answers)
{
    EXPECT(meta_is_answer(MESSAGE_ACKNOWLEDGE) && meta_is_answer(MESSAGE_RESPONSE) &&
           meta_is_answer(MESSAGE_ESCALATE));
    EXPECT(!meta_is_answer(MESSAGE_PLAIN) && !meta_is_answer(MESSAGE_REPORT) &&
           !meta_is_answer(MESSAGE_HANDOFF));
}
