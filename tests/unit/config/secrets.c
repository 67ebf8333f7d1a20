/* Secrets: where they come from, and how they are usually spoiled. */
#include <openssl/ec.h>
#include <openssl/rsa.h>
#include <stdlib.h>
#include <string.h>

#include "folder.h"

#define HOOK                                                                                                 \
    LEAST "webhook = { secret_file = \"hook\"; };"                                                           \
          "\n"

static const struct config *load_with_secrets(const char *text)
{
    const struct loaded loaded = load_text(text, CONFIG_NO_GITHUB);
    EXPECT_TEXT(loaded.problems, "");
    REQUIRE(loaded.config);
    return loaded.config;
}

TEST(a_line_end_or_a_byte_order_mark_is_no_part_of_a_secret)
{
    static const char *const files[] = {"sé cret", "sé cret\n", "sé cret\r\n", "sé cret\n\n",
                                        "\xEF\xBB\xBFsé cret\r\n"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_file("hook", files[i]);
        EXPECT_TEXT(joined(&load_with_secrets(HOOK)->webhook.secrets), "sé cret");
    }
}

TEST(secrets_come_in_lists_and_from_variables_and_are_redacted)
{
    write_file("old", "old-secret\n");
    write_file("new", "new-secret\n");
    setenv("RJ_TEST_TOKEN", "admin-token\r\n", true);
    const struct config *const config = load_with_secrets(
        LEAST "webhook = { secret_file = [\"new\", \"old\"]; }; admin = { token_env = \"RJ_TEST_TOKEN\"; };");
    EXPECT_TEXT(joined(&config->webhook.secrets), "new-secret|old-secret");
    EXPECT_TEXT(joined(&config->admin.tokens), "admin-token");
    EXPECT(texts_has(&config->origin.files, in_folder("old")));
    EXPECT_TEXT(redact_text(test_arena, config->policy.redactor, "old-secret or admin-token"),
                "[REDACTED] or [REDACTED]");
}

TEST(a_variable_may_hold_any_bytes)
{
    setenv("RJ_TEST_BYTES", "caf\xE9", true);
    EXPECT_TEXT(
        joined(&load_with_secrets(LEAST "webhook = { secret_env = \"RJ_TEST_BYTES\"; };")->webhook.secrets),
        "caf\xE9");
}

TEST(quotes_around_a_secret_are_warned_of)
{
    write_file("hook", "\"hunter2\"\n");
    const struct loaded loaded = load_text(HOOK, CONFIG_NO_GITHUB);
    EXPECT_CONTAINS(loaded.problems, "warning: secret_file \"hook\" has spaces or quotes");
    EXPECT_LACKS(loaded.problems, "hunter2");
}

TEST(a_secret_typed_into_the_file_is_refused_and_not_repeated)
{
    static const char *const settings[] = {
        "webhook = { secret = \"hunter2\"; };",
        "webhook = { secret = hunter2; };",
        "github = { token_file = \"ghp_hunter2hunter2hunter2hunter2\"; };",
        "github = { private_key_file = \"-----BEGIN PRIVATE KEY-----\\nhunter2\"; };",
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const struct loaded loaded =
            load_text(text_format(test_arena, LEAST "%s", settings[i]), CONFIG_NO_GITHUB);
        EXPECT_CONTAINS(loaded.problems, "main.conf:1: a secret must not stand in the config");
        EXPECT_LACKS(loaded.problems, "hunter2");
    }
}

TEST(no_configuration_goes_without_a_webhook_secret)
{
    static const struct refusal refusals[] = {
        {"", "secret_file or secret_env is required in webhook"},
        {"webhook = { secret_file = []; };", ":2: secret_file must name a source"},
        {"webhook = { secret_file = \"\"; };", "secret_file must be a file's name"},
        {"webhook = { secret_file = \"absent\"; };", ":2: secret_file: cannot read absent: No such file"},
        {"webhook = { secret_file = \".\"; };", "a directory, not a file"},
        {"webhook = { secret_file = \"blank\"; };", "secret_file \"blank\" is empty"},
        {"webhook = { secret_file = \"two\"; };", "holds more than one line"},
        {"webhook = { secret_env = \"RJ_TEST_UNSET\"; };", "the variable RJ_TEST_UNSET is not set"},
        {"webhook = { secret_env = \"$SECRET\"; };", "without a $"},
        {"webhook = { secret_file = \"a\"; secret_env = \"B\"; };", "are both set; keep one"},
    };
    write_file("blank", " \r\n");
    write_file("two", "a\nb\n");
    expect_refusals(LEAST "\n", CONFIG_NO_GITHUB, refusals, COUNT_OF(refusals));
}

TEST(wrong_credentials_are_refused)
{
    static const struct refusal refusals[] = {
        {"", "github needs app_id and private_key_file, or else token_file"},
        {"github = { app_id = 1; };", ":2: app_id needs the App's key"},
        {"github = { app_id = 1; token_file = \"hook\"; };", "either an App (app_id and its key) or a token"},
        {"github = { token_file = [\"hook\", \"hook\"]; };", "must name only one source"},
        {"github = { token_file = \"spaced\"; };", "which no token has"},
        {"github = { token_file = \"hook\"; }; admin = { token_file = \"hook\"; };\nagents = { name = \"a\"; "
         "token_file = \"hook\"; };",
         ":3: the admin has the same token"},
        {"github = { token_file = \"hook\"; };\nescalation = { push = { url = \"http://localhost\"; "
         "secret_file = \"push\"; }; };",
         ":3: secret_file \"push\" starts with whsec_, but what follows is not padded base64"},
    };
    write_file("hook", "secret");
    write_file("spaced", "Bearer abc");
    write_file("push", "whsec_a=b");
    expect_refusals(HOOK, CONFIG_ALL, refusals, COUNT_OF(refusals));
}

TEST(what_is_not_needed_is_not_read)
{
    static const char text[] = HOOK "github = { app_id = 1; private_key_file = \"absent\"; };";
    EXPECT(
        !text_equal(joined(&load_clean(text)->webhook.secrets), joined(&load_clean(text)->webhook.secrets)));
    write_file("hook", "secret");
    EXPECT_TEXT(load_with_secrets(text)->github.private_key, NULL);
}

TEST(a_push_secret_is_decoded_only_after_its_prefix)
{
    size_t length;
    EXPECT(memcmp(push_secret_key(test_arena, "whsec_AGtleQ==", &length), "\0key", 4) == 0);
    EXPECT_NUMBER(length, 4);
    EXPECT_TEXT((const char *)push_secret_key(test_arena, "AGtleQ==", &length), "AGtleQ==");
}

static const char *problems_of_key(const char *pem)
{
    write_file("hook", "secret");
    write_file("app.pem", pem);
    return load_text(HOOK "github = { app_id = 1; private_key_file = \"app.pem\"; };", CONFIG_ALL).problems;
}

TEST(a_key_loads_in_either_format_and_with_either_line_end)
{
    for (int pkcs1 = 0; pkcs1 < 2; pkcs1++) {
        const char *const pem = as_pem(owned_key(EVP_RSA_gen(1024)), pkcs1, NULL);
        EXPECT_TEXT(problems_of_key(pem), "");
        EXPECT_TEXT(problems_of_key(replaced(pem, "\n", "\r\n")), "");
    }
}

TEST(a_spoiled_key_is_told_by_its_cause)
{
    const char *const pem = as_pem(owned_key(EVP_RSA_gen(1024)), true, NULL);
    EXPECT_CONTAINS(problems_of_key(replaced(pem, "\n", "\\n")), "has a literal \\n");
    EXPECT_CONTAINS(problems_of_key(text_format(test_arena, "\"%s\"", pem)), "is in quotes");
    EXPECT_CONTAINS(problems_of_key("LS0tLS1CRUdJTiBSU0EgUFJJVkFURSBLRVktLS0tLQo="), "is encoded in base64");
    EXPECT_CONTAINS(problems_of_key(replaced(pem, "\n", " ")), "has lost its line ends");
    EXPECT_CONTAINS(problems_of_key(text_format(test_arena, "  %s", replaced(pem, "\n", "\n  "))),
                    "is indented");
    EXPECT_CONTAINS(problems_of_key(text_slice(test_arena, pem, 200)), "is cut short");
    EXPECT_CONTAINS(problems_of_key(replaced(pem, "\nMII", "\nAII")), "is damaged");
    EXPECT_CONTAINS(problems_of_key("a client secret"), "is not a PEM key");
    EXPECT_CONTAINS(problems_of_key(as_pem(owned_key(EVP_RSA_gen(1024)), false, EVP_aes_128_cbc())),
                    "is encrypted");
    EXPECT_CONTAINS(problems_of_key(as_pem(owned_key(EVP_EC_gen("P-256")), false, NULL)), "is of type EC");
}
