#include "protocol/redact.h"

#include "samples.h"

/* Pieced together, so that no scanner takes this file for a leak. */
#define RUN "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
#define JWT                                                                                                  \
    "ey"                                                                                                     \
    "JhbGciOiJSUzI1NiJ9.ey"                                                                                  \
    "JpYXQiOjF9." RUN "-_x"
#define BEGIN                                                                                                \
    "-----BEGIN RSA PRIVATE "                                                                                \
    "KEY-----"
#define END                                                                                                  \
    "-----END RSA PRIVATE "                                                                                  \
    "KEY-----"

static const struct redactor *redactor(void)
{
    const struct texts hosts = texts_split(test_arena, ".svc.cluster.local,.ts.net,corp.example,*.lan,", ",");
    const struct texts secrets = texts_split(test_arena, "s3cret(\\E.*,key,pass.ts.net/word,\xFF\xFE,", ",");
    return redactor_new(test_arena, &hosts, &secrets);
}

static const char *redacted(const char *text)
{
    return redact_text(test_arena, redactor(), text);
}

TEST(takes_out_whole_credentials)
{
    static const char *const credentials[] = {
        "ghp_" RUN,
        "gho_" RUN,
        "ghu_" RUN,
        "ghr_" RUN RUN,
        "ghs_" RUN,
        "ghs_123456_" JWT,
        "ghp_"
        "abc123def456",
        "ghp\\_" RUN,
        "github_pat_" RUN "_" RUN,
        "sk-" RUN,
        "sk-ant-"
        "api03-ab_cd-ef_gh",
        "sk-proj-" RUN "-_x",
        "AKIA"
        "IOSFODNN7EXAMPLE",
        JWT,
        BEGIN "\n" RUN "\nAB==\n" END,
        BEGIN "\\n" RUN "\\n" END,
        BEGIN "\r\nProc-Type: 4,ENCRYPTED\r\n\r\n" RUN "\r\n" END,
        "s3cret(\\E.*",
    };
    static const char *const settings[] = {"X",         "Use X.",     "token=X&a", "`X`",
                                           "\"a\\nX\"", "Bearer%20X", "é X, X"};
    for (size_t i = 0; i < COUNT_OF(credentials); i++)
        for (size_t j = 0; j < COUNT_OF(settings); j++)
            EXPECT_TEXT(redacted(sample_replace(settings[j], "X", credentials[i])),
                        sample_replace(settings[j], "X", "[REDACTED]"));
    EXPECT_TEXT(redacted("xghp_" RUN), "x[REDACTED]");
    EXPECT_TEXT(redacted(text_format(test_arena, "ghs_%s end", sample_repeat("ab.c-_", 400))),
                "[REDACTED] end");
}

TEST(takes_out_a_key_that_never_ends)
{
    EXPECT_TEXT(redacted("a " BEGIN "\n" RUN "\n" RUN "\nAB=="), "a [REDACTED]");
    EXPECT_TEXT(redacted(BEGIN "\n> " RUN "\n\nPlease rotate it."), "[REDACTED]\n\nPlease rotate it.");
    EXPECT_TEXT(redacted(BEGIN "\nMIIEow..."), "[REDACTED]...");
    EXPECT_TEXT(redacted("Found " BEGIN " in a log"), "Found [REDACTED] in a log");
}

TEST(leaves_ordinary_text_alone)
{
    static const char *const texts[] = {
        "task-runner",
        "sk-learn",
        "sk-learn-is-a-well-known-library",
        "disk-usage-above-ninety-percent",
        "laughs_at_a_very_long_identifier",
        "ghp_ and ghs_token",
        "github_pat_rotation",
        "AKIA keys",
        "eyJ is a start",
        "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17",
        ("-----BEGIN PUBLIC KEY-----\n" RUN),
        ("risk-" RUN),
        "ts.network",
        "a.ts.network",
        "ts.net",
        "charts.net",
        "a.ts.net.example.com",
        "mycorp.example",
        "monkey keys",
        "",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        unit_check(redacted(texts[i]) == texts[i], redacted(texts[i]), texts[i], __FILE__, __LINE__);
    EXPECT_TEXT(redacted(NULL), NULL);
}

TEST(takes_out_whole_hosts)
{
    EXPECT_TEXT(redacted("http://db-1.prod.svc.cluster.local:5432/x"), "http://[internal]:5432/x");
    EXPECT_TEXT(redacted("See...Box.Tail1.TS.NET."), "See...[internal].");
    EXPECT_TEXT(redacted("corp.example, me@a.corp.example, _nas.lan_"),
                "[internal], me@[internal], _[internal]_");
    const struct texts none = {0};
    EXPECT_TEXT(redact_text(test_arena, redactor_new(test_arena, &none, &none), "a.ts.net ghp_" RUN),
                "a.ts.net [REDACTED]");
}

TEST(takes_out_its_own_secrets)
{
    EXPECT_TEXT(redacted("the key, xs3cret(\\E.*x"), "the [REDACTED], x[REDACTED]x");
    EXPECT_TEXT(redacted("a pass.ts.net/word b"), "a [REDACTED] b");
}

TEST(lets_nothing_through_when_it_cannot_search)
{
    struct texts hosts = {0};
    texts_add(test_arena, &hosts, ".\xFF");
    EXPECT_TEXT(redact_text(test_arena, redactor_new(test_arena, &hosts, &(struct texts){0}), "text"),
                "[REDACTED]");
}

TEST(redacts_a_copy_of_json)
{
    static const char text[] =
        "{\"a.ts.net\":[\"ghp_" RUN "\",1.50,null,true,{\"n\":9007199254740993}],\"b\":null}";
    json_object *const original = json_of(text);
    EXPECT_TEXT(json_print(test_arena, redact_json(test_arena, redactor(), original)),
                "{\"[internal]\":[\"[REDACTED]\",1.50,null,true,{\"n\":9007199254740993}],\"b\":null}");
    EXPECT_TEXT(json_print(test_arena, original), text);
    EXPECT(!redact_json(test_arena, redactor(), NULL));
}
