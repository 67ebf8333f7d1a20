#include <string.h>

#include "../fixtures.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/log.h"
#include "base/map.h"
#include "base/record.h"

TEST(letter_case_is_ignored_beyond_ascii_but_look_alikes_differ)
{
    EXPECT(text_equal_nocase("Sécurité", "SÉCURITÉ"));
    EXPECT(text_contains("très ÉLEVÉ", "élevé"));
    EXPECT(!text_equal_nocase("\xE2\x84\xAAim", "kim"));
    EXPECT(!text_equal_nocase("name", "name[bot]"));
}

TEST(text_is_shortened_between_characters)
{
    EXPECT_TEXT(text_shorten(test_arena, "ééééé", 5), "ééééé");
    EXPECT_TEXT(text_shorten(test_arena, "éééééé", 5), "éééé…");
}

TEST(control_characters_are_spelled_out)
{
    EXPECT_TEXT(text_printable(test_arena, "a\x1b[2J\nb\xC2\x9B", false), "a\\u001b[2J\\nb\\u009b");
    EXPECT_TEXT(text_printable(test_arena, "a\r\nb\rc", true), "a\nb\\u000dc");
}

TEST(times_take_fractions_and_offsets)
{
    int64_t time = 0;
    EXPECT(clock_parse("2026-03-01T07:00:11.250+01:00", &time));
    EXPECT_NUMBER(time, 1772344811250);
    EXPECT_TEXT(clock_format(test_arena, time), "2026-03-01T06:00:11Z");
    EXPECT(!clock_parse("2026-03-01", &time));
}

TEST(durations_need_units)
{
    int64_t duration = 0;
    EXPECT(duration_parse("1h 30m", &duration));
    EXPECT_TEXT(duration_format(test_arena, duration), "1h30m");
    EXPECT(duration_parse("1.5s", &duration));
    EXPECT_NUMBER(duration, 1500);
    const char *const wrong[] = {"", "20", "m", "-1s", "1e3s", "5x", "99999999d"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        EXPECT(!duration_parse(wrong[i], &duration));
}

TEST(the_hmac_matches_the_published_vector)
{
    const char *const secret = "It's a Secret to Everybody";
    EXPECT_TEXT(digest_hex(test_arena, digest_hmac(secret, strlen(secret), "Hello, World!", 13), 64),
                "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
}

TEST(the_nearest_spelling_is_near)
{
    const struct texts keys = texts_of_names((const char *const[]){"severity", "senders", "handoff", NULL});
    EXPECT_TEXT(texts_nearest(&keys, "sevreity"), "severity");
    EXPECT_TEXT(texts_nearest(&keys, "colour"), NULL);
}

TEST(a_map_keeps_all_its_keys_as_it_grows)
{
    struct map map = {0};
    for (int i = 0; i < 1000; i++)
        EXPECT(map_add(test_arena, &map, text_number(test_arena, i)));
    EXPECT(!map_add(test_arena, &map, "17"));
    EXPECT_TEXT(map_get(&map, "999"), "999");
}

TEST(json_must_be_whole)
{
    struct error error;
    EXPECT(!json_parse(test_arena, "{\"a\": 1", 7, &error));
    EXPECT_TEXT(error.message, "the JSON ends too early");
    EXPECT(!json_parse(test_arena, "{} x", 4, &error));
    EXPECT(!json_parse(test_arena, "[\"\xC0\xAF\"]", 6, &error));
    EXPECT_TEXT(error.message, "bad JSON at byte 3: it is not UTF-8");
    EXPECT(json_parse(test_arena, "{}\r\n", 4, &error));
}

TEST(json_may_hold_any_character_and_any_number)
{
    json_object *const value =
        json_parse_or_null(test_arena, "{\"é\": \"bug 🐛\", \"n\": 99999999999999999999, \"f\": 1e999}");
    EXPECT_TEXT(json_string_at(value, "é"), "bug 🐛");
    EXPECT(json_number_at(value, "n") == INT64_MAX);
}

struct sample {
    const char *name;
    int64_t id;
    ARRAY(struct sample) children;
};
static const struct shape sample_shape;
static const struct member sample_members[] = {
    MEMBER("name", sample, name, MEMBER_TEXT),
    MEMBER("id", sample, id, MEMBER_NUMBER),
    MEMBER("children", sample, children, MEMBER_RECORDS, .shape = &sample_shape),
};
static const struct shape sample_shape = SHAPE(sample, sample_members);

TEST(records_come_back_whole_with_exact_ids)
{
    const char *const text = "{\"name\":\"a\",\"children\":[{\"id\":9007199254740993},{\"name\":\"\"}]}";
    struct sample sample;
    struct error error;
    REQUIRE(record_parse(test_arena, &sample_shape, text, &sample, &error));
    EXPECT_NUMBER(sample.children.items[0].id, 9007199254740993);
    EXPECT_TEXT(record_print(test_arena, &sample_shape, &sample), text);
}

/* Stored events are known by the digest of their JSON, so no byte of it may change. */
TEST(strings_and_numbers_are_printed_as_json_c_prints_them)
{
    uint64_t state = 1;
    for (int round = 0; round < 500; round++) {
        char text[400] = "";
        for (size_t i = random_below(&state, sizeof text); i-- > 0;)
            text[i] = (char)(1 + random_below(&state, round % 2 ? 255 : '0'));
        json_object *const theirs = json_new_array(test_arena), *const ours = json_new_array(test_arena);
        json_object_array_add(theirs, json_object_new_string(text));
        json_put_string(ours, NULL, text);
        struct buffer quoted = {.arena = test_arena};
        json_quote(&quoted, text);
        EXPECT_TEXT(text_format(test_arena, "[%s]", buffer_text(&quoted)), json_print(test_arena, theirs));
        EXPECT_TEXT(json_print(test_arena, ours), json_print(test_arena, theirs));
    }
    EXPECT_TEXT(text_number(test_arena, 0), "0");
    EXPECT_TEXT(text_number(test_arena, -10), "-10");
    EXPECT_TEXT(text_number(test_arena, INT64_MIN), "-9223372036854775808");
    EXPECT_TEXT(text_number(test_arena, INT64_MAX), "9223372036854775807");
}

TEST(a_value_cannot_forge_a_log_line)
{
    struct buffer held = {.arena = test_arena};
    struct log_line line =
        log_line(test_arena, LOG_LEVEL_ERROR, "test", VALUES("title", "one\ntwo level=info"));
    log_hold(&held, &line);
    EXPECT_CONTAINS(buffer_text(&held), " error test title=\"one\\ntwo level=info\"\n");
}
