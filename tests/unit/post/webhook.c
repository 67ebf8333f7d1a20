#include "event/webhook.h"

#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "samples.h"

static const char created[] =
    "{\"action\":\"created\",\"discussion\":{\"id\":9007199254740993,\"node_id\":\"D_1\",\"number\":42,"
    "\"title\":\"Audit\",\"body\":\"BODY\",\"html_url\":\"https://github.com/acme/plane/discussions/42\","
    "\"user\":{\"login\":\"octocat\",\"type\":\"User\"},\"state\":\"open\",\"state_reason\":null,"
    "\"created_at\":\"2026-03-01T06:00:00Z\",\"updated_at\":\"2026-03-01T07:00:01.000+01:00\","
    "\"category\":{\"name\":\"Q&A\",\"slug\":\"q-a\"},\"labels\":[{\"name\":\"bug\"},{\"name\":\"ui\"}]},"
    "\"repository\":{\"id\":7,\"full_name\":\"acme/"
    "plane\"},\"sender\":{\"login\":\"hubot\",\"type\":\"User\"},"
    "\"installation\":{\"id\":55}}";

static const char comment[] = "\"created\",\"comment\":{\"id\":9223372036854775807,\"node_id\":\"DC_1\","
                              "\"body\":\"Done\",\"user\":{\"login\":\"app\",\"type\":\"Bot\"},"
                              "\"created_at\":\"2026-03-02T00:00:00Z\"}";

static struct event taken(const char *name, const char *json)
{
    /* Without a closing NUL, so that a sanitizer sees any read past the end. */
    const size_t length = strlen(json);
    const char *const exact = memcpy(arena_alloc(test_arena, length), json, length);
    struct event event;
    struct error error = {""};
    const bool read = webhook_read(test_arena, name, exact, length, &event, &error);
    EXPECT_TEXT(error.message, "");
    REQUIRE(read);
    return event;
}

static struct event changed(const char *part, const char *replacement)
{
    return taken("discussion", sample_replace(created, part, replacement));
}

static const char *refusal(const char *name, const char *json, size_t length)
{
    struct event event;
    struct error *const error = ARENA_NEW(test_arena, struct error);
    EXPECT(!webhook_read(test_arena, name, json, length, &event, error));
    return error->message;
}

TEST(signs_as_github_documents)
{
    EXPECT_TEXT(webhook_sign(test_arena, "It's a Secret to Everybody", "Hello, World!", 13),
                "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
}

TEST(verifies_with_any_secret_and_tells_faults_apart)
{
    const struct texts secrets = texts_split(test_arena, "old,new", ",");
    const char *const good = webhook_sign(test_arena, "new", "a\0b", 3);
    struct error error;
    EXPECT(webhook_verify(&secrets, good, "a\0b", 3, &error));
    EXPECT(webhook_verify(&secrets, webhook_sign(test_arena, "old", "", 0), "", 0, &error));
    EXPECT(!webhook_verify(&secrets, good, "a\0c", 3, &error));
    EXPECT_CONTAINS(error.message, "does not match");
    EXPECT(!webhook_verify(&secrets, NULL, "a\0b", 3, &error));
    EXPECT_CONTAINS(error.message, "missing");
    EXPECT(!webhook_verify(&secrets, good + strlen("sha256="), "a\0b", 3, &error));
    EXPECT_CONTAINS(error.message, "sha256=");
    EXPECT(!webhook_verify(&secrets, text_slice(test_arena, good, 70), "a\0b", 3, &error));
    EXPECT(!webhook_verify(&(struct texts){0}, good, "a\0b", 3, &error));
}

TEST(reads_a_new_discussion)
{
    const struct event event = taken("discussion", created);
    EXPECT_TEXT(event.type->name, "discussion.created");
    EXPECT_TEXT(event.repository, "acme/plane");
    EXPECT_NUMBER(event.repository_id, 7);
    EXPECT_NUMBER(event.installation, 55);
    EXPECT_NUMBER(event.number, 42);
    EXPECT_TEXT(event.sender, "hubot");
    EXPECT_TEXT(event.title, "Audit");
    EXPECT_TEXT(event.category, "Q&A");
    EXPECT_TEXT(event.category_slug, "q-a");
    EXPECT_TEXT(texts_join(test_arena, &event.labels, ","), "bug,ui");
    EXPECT_NUMBER(event.opening.id, 9007199254740993);
    EXPECT_TEXT(event.opening.node_id, "D_1");
    EXPECT_TEXT(event.opening.author, "octocat");
    EXPECT_TEXT(event.opening.url, "https://github.com/acme/plane/discussions/42");
    EXPECT_TEXT(event_post(&event)->body, "BODY");
    EXPECT_NUMBER(event.opening.created_at, 1772344800 * SECOND);
    EXPECT_NUMBER(event.opening.updated_at, 1772344801 * SECOND);
    EXPECT(!event.closed && !event.body_edited && !event.title_edited && !event.comment.id &&
           !event.comment.body);
}

TEST(reads_a_comment_without_the_opening_post)
{
    const struct event event = taken("discussion_comment", sample_replace(created, "\"created\"", comment));
    EXPECT_TEXT(event.type->name, "discussion_comment.created");
    EXPECT_NUMBER(event_post(&event)->id, INT64_MAX);
    EXPECT_TEXT(event.comment.body, "Done");
    EXPECT_TEXT(event.comment.author, "app[bot]");
    EXPECT_NUMBER(event.comment.updated_at, event.comment.created_at);
    EXPECT_TEXT(event.opening.body, NULL);
    EXPECT_TEXT(event.opening.author, "octocat");
}

TEST(an_event_survives_the_journal)
{
    const struct event event = taken("discussion_comment", sample_replace(created, "\"created\"", comment));
    const char *const stored = event_print(test_arena, &event);
    struct event loaded;
    struct error error;
    REQUIRE(event_parse(test_arena, stored, &loaded, &error));
    EXPECT_NUMBER(loaded.comment.id, INT64_MAX);
    EXPECT_TEXT(event_print(test_arena, &loaded), stored);
}

TEST(the_name_must_agree_with_the_body)
{
    const char *const about_comment = sample_replace(created, "\"created\"", comment);
    EXPECT_CONTAINS(refusal("discussion", about_comment, strlen(about_comment)), "about a comment");
    EXPECT_CONTAINS(refusal("discussion_comment", created, strlen(created)), "no comment.id");
    EXPECT_CONTAINS(refusal("issues", created, strlen(created)), "no issue.id");
    EXPECT_CONTAINS(refusal("push", created, strlen(created)), "only these events are routed: discussion,");
    EXPECT(!event_type_of_webhook("ping") && !event_type_of_webhook(NULL));
}

TEST(takes_what_github_may_leave_out)
{
    EXPECT_TEXT(changed("\"BODY\"", "null").opening.body, "");
    EXPECT_TEXT(changed("{\"login\":\"octocat\",\"type\":\"User\"}", "null").opening.author, NULL);
    EXPECT_NUMBER(changed("\"labels\"", "\"other\"").labels.count, 0);
    EXPECT_TEXT(changed("\"sender\"", "\"other\"").sender, NULL);
    EXPECT_NUMBER(changed("\"installation\"", "\"other\"").installation, 0);
    EXPECT_TEXT(changed("\"created\"", "\"brand_new\"").type->name, "discussion.brand_new");
}

TEST(a_bot_has_its_suffix_once)
{
    EXPECT_TEXT(changed("\"User\"", "\"Bot\"").sender, "hubot[bot]");
    EXPECT_TEXT(changed("octocat\",\"type\":\"User", "app[bot]\",\"type\":\"Bot").opening.author, "app[bot]");
}

TEST(text_comes_out_whole)
{
    EXPECT_TEXT(changed("BODY", "a\\u0000b\\u0000\\\\u0000").opening.body, "a\uFFFDb\uFFFD\\u0000");
    EXPECT_TEXT(changed("BODY", "\\ud83d\\ude00 😀 \\/ \\u001b\\r\\n").opening.body, "😀 😀 / \033\r\n");
    EXPECT_TEXT(changed("BODY", "a\\ud83db\\ude00").opening.body, "a\uFFFDb\uFFFD");
    EXPECT_TEXT(changed("octocat", "octocat\\u0000x").opening.author, "octocat\uFFFDx");
    EXPECT_NUMBER(strlen(changed("BODY", sample_repeat("é", 200000)).opening.body), 400000);
}

TEST(a_body_is_decoded_like_any_other_text)
{
    static const char *const texts[] = {"",
                                        "\\u0000",
                                        "\\\\\\u0000",
                                        "\\ud83d",
                                        "\\ude00\\ud83d",
                                        "\\ud83d\\ude00",
                                        "\\ud83d\\ud83d\\ude00",
                                        "\\ud83d\\u0000",
                                        "\\ud83d\\n",
                                        "\\ud7ff한\\udfff한",
                                        "[1]",
                                        "null"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        const char *const title = changed("Audit", texts[i]).title;
        const char *const edit =
            text_format(test_arena, "\"edited\",\"changes\":{\"body\":{\"from\":\"%s\"}}", texts[i]);
        EXPECT_TEXT(changed("BODY", texts[i]).opening.body, title);
        EXPECT_TEXT(changed("\"created\"", edit).replaced, event_hash_text(test_arena, title));
        const char *const long_text =
            text_format(test_arena, "%s%s", sample_repeat("\\\"body\\\":\\\"\\\\", 200), texts[i]);
        EXPECT_TEXT(changed("BODY", long_text).opening.body, changed("Audit", long_text).title);
    }
}

TEST(a_long_post_that_a_label_repeats_is_read_only_when_asked_for)
{
    const char *const text = sample_repeat("word ", 1000);
    const char *const labeled =
        sample_replace(created, "\"created\"", "\"labeled\",\"label\":{\"name\":\"bug\"}");
    const char *const json = sample_replace(labeled, "BODY", text);
    struct event event;
    struct skipped_text skipped;
    struct error error;
    REQUIRE(webhook_skim(test_arena, "discussion", json, strlen(json), &event, &skipped, &error));
    EXPECT_TEXT(event.opening.body, NULL);
    EXPECT_TEXT(event.sender, "hubot");
    REQUIRE(webhook_read_skipped(test_arena, &skipped, &event, &error));
    EXPECT_TEXT(event.opening.body, text);

    const char *const broken = sample_replace(labeled, "BODY", text_format(test_arena, "%s\\q", text));
    EXPECT_CONTAINS(refusal("discussion", broken, strlen(broken)), "a body holds a bad escape");
}

TEST(a_long_command_brings_its_long_opening_post)
{
    const char *const opening = sample_repeat("first ", 1000);
    const char *const command =
        text_format(test_arena, "/rj assign picoclaw %s", sample_repeat("second ", 1000));
    const char *const json = sample_replace(sample_replace(created, "BODY", opening), "\"created\"",
                                            sample_replace(comment, "Done", command));
    const struct event event = taken("discussion_comment", json);
    EXPECT_TEXT(event.comment.body, command);
    EXPECT_TEXT(event.opening.body, opening);
}

TEST(reads_edits_labels_and_closing)
{
    struct event event = changed("\"created\"", "\"edited\",\"changes\":{\"title\":{\"from\":\"x\"}}");
    EXPECT(event.title_edited && !event.body_edited);
    event = changed("\"created\"", "\"edited\",\"changes\":{\"body\":{\"from\":null}}");
    EXPECT(!event.title_edited && event.body_edited);
    event = changed("\"created\"", "\"edited\"");
    EXPECT(!event.title_edited && !event.body_edited);
    EXPECT_TEXT(changed("\"created\"", "\"labeled\",\"label\":{\"name\":\"bug\"}").label, "bug");
    EXPECT(changed("\"open\"", "\"closed\"").closed);
    EXPECT(!changed("\"open\"", "\"locked\"").closed);
    EXPECT(changed("\"open\",\"state_reason\":null", "\"locked\",\"state_reason\":\"resolved\"").closed);
}

TEST(names_the_field_that_is_wrong)
{
    static const char *const cases[][3] = {
        {"9007199254740993", "9223372036854775808", "discussion.id is not"},
        {"9007199254740993", "99999999999999999999999", "discussion.id is not"},
        {"9007199254740993", "0", "discussion.id is not"},
        {"9007199254740993", "-1", "discussion.id is not"},
        {"9007199254740993", "1.0", "discussion.id is not"},
        {"9007199254740993", "\"1\"", "discussion.id is not"},
        {"9007199254740993", "true", "discussion.id is not"},
        {"9007199254740993", "null", "no discussion.id"},
        {"\"D_1\"", "\"\"", "no discussion.node_id"},
        {"\"BODY\"", "[]", "discussion.body is not a string"},
        {"\"BODY\"", "7", "discussion.body is not a string"},
        {"\"created\"", "\"edited\",\"changes\":{\"body\":{\"from\":{}}}",
         "changes.body.from is not a string"},
        {"2026-03-01T06:00:00Z", "yesterday", "discussion.created_at is not a time"},
        {"{\"name\":\"ui\"}", "3", "labels has no name"},
        {"\"created\"", "\"a.b\"", "plain word"},
        {"\"created\"", "\"created\\n\"", "plain word"},
        {"\"created\"", "\"labeled\"", "no label.name"},
        {"\"acme/plane\"", "\"plane\"", "owner/name"},
        {"\"acme/plane\"", "\"acme/..\"", "owner/name"},
        {"\"acme/plane\"", "\"acme/plane/x\"", "owner/name"},
        {"BODY", "\xC0\xAF", "not UTF-8"},
        {"\"installation\"", "\"\xED\xA0\x80\"", "not UTF-8"},
        {"55}}", "55}}x", "not valid JSON"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *const json = sample_replace(created, cases[i][0], cases[i][1]);
        EXPECT_CONTAINS(refusal("discussion", json, strlen(json)), cases[i][2]);
    }
}

TEST(checks_the_encoding_at_every_place)
{
    for (size_t place = 0; place < strlen(created); place++) {
        char *const json = text_copy(test_arena, created);
        json[place] = place % 2 ? '\x80' : '\xE2';
        EXPECT_TEXT(refusal("discussion", json, strlen(json)),
                    text_format(test_arena, "the payload is not UTF-8 at byte %zu", place + 1));
        const char *const body = text_format(test_arena, "%s😀", sample_repeat("a", place));
        EXPECT_TEXT(changed("BODY", body).opening.body, body);
    }
}

TEST(refuses_what_is_no_payload)
{
    EXPECT_CONTAINS(refusal("discussion", NULL, 0), "empty");
    EXPECT_CONTAINS(refusal("discussion", "[]", 2), "no action");
    EXPECT_CONTAINS(refusal("discussion", created, sizeof created), "NUL");
    EXPECT_CONTAINS(refusal("discussion", sample_repeat("[", 100000), 100000), "not valid JSON");
    for (size_t length = 1; length < strlen(created); length++)
        EXPECT_CONTAINS(refusal("discussion", created, length), "not valid JSON");
}

static void *read_many(void *count)
{
    for (int i = 0; i < 100; i++) {
        SCOPED_ARENA(arena);
        struct event event;
        struct error error;
        *(int *)count += webhook_read(arena, "discussion", created, strlen(created), &event, &error);
    }
    return NULL;
}

TEST(reads_on_several_threads)
{
    pthread_t threads[4];
    int counts[COUNT_OF(threads)] = {0};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        REQUIRE(pthread_create(&threads[i], NULL, read_many, &counts[i]) == 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        EXPECT_NUMBER(counts[i], 100);
    }
}
