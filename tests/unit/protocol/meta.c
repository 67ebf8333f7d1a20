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

TEST(a_valid_block_that_is_displayed_as_code_is_told_apart)
{
    static const char *const posts[] = {
        "```\n" BLOCK "\n```",
        "````\n```\n" BLOCK "\n````",
        "```" BLOCK "\n```",
        "Text\n\n    " BLOCK,
        "Text\n\n\t" BLOCK,
        "- a\n  ```\n  " BLOCK "\n  ```",
        "Done.\n\n`" BLOCK "`",
        "Done.\n\n    <!-- rj-meta\n    {" FIELDS "}\n    -->",
        "```\n<!-- rj-meta {...} -->\n" BLOCK "\n```\nNot `" WITH("\"to\": \"b\"") "`.",
    };
    for (size_t i = 0; i < COUNT_OF(posts); i++) {
        expect_result(posts[i], META_IN_CODE);
        EXPECT(text_equal(meta.from, "a") && meta.type == MESSAGE_HANDOFF && !meta.to);
    }
    expect_result(BLOCK "\n```\n" WITH("\"to\": \"b\"") "\n```", META_FOUND);
    EXPECT(!meta.to);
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
        {"<!-- rj-meta\n{\n" FIELDS ",\n}\n-->", "line 3 of the block: a trailing comma"},
        {"<!-- rj-meta\n{\"from\": \"it's\"\n\"to\": \"b\"}\n-->",
         "line 3 of the block: object value separator"},
        {WITH("\"l\": [1,]"), "trailing comma"},
        {"<!-- rj-meta {'from': 'a'} -->", "not single ones"},
        {WITH("'to': \"b\""), "not single ones"},
        {"<!-- rj-meta {“from”: “a”} -->", "not curly ones"},
        {"<!-- rj-meta {\\\"from\\\": \\\"a\\\"} -->", "backslash"},
        {WITH("// why\n\"to\": \"b\""), "no comments"},
        {WITH("/* why */ \"to\": \"b\""), "no comments"},
        {"<!-- rj-meta\n```json\n{" FIELDS "}\n```\n-->", "code fence"},
        {WITH("\"n\": NaN"), "NaN"},
        {WITH("\"n\": -Infinity"), "Infinity"},
        {WITH("\"n\": True"), "lower case"},
        {WITH("\"n\": None"), "null instead"},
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
    static const char *const posts[] = {WITH("\"version\": 2"), WITH(""), "<!-- rj-meta {'from': 'a'} -->",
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
    expect_result(text_format(test_arena, "```\n%s\n```", block), META_QUOTED);
    expect_result(text_format(test_arena, "%s\n```\n" BLOCK "\n```", block), META_IN_CODE);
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
