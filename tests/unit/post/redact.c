#include "post/redact.h"

#include <string.h>

#include "samples.h"

/* Pieced together, so that no scanner takes this file for a leak. */
#define RUN "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
#define HEX "0a1b2c3d4e5f60718293a4b5c6d7e8f9"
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

/* In a sample, "§" is dropped, so that no scanner takes this file for a leak. R and H are long random runs.
 */
static const char *spelled(const char *sample)
{
    static const char *const parts[][2] = {{"§R", RUN}, {"§H", HEX}, {"§", ""}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(sample, parts[i][0]))
            sample = sample_replace(sample, parts[i][0], parts[i][1]);
    return sample;
}

/* What stands between « and » is the credential. */
static void expect_taken_out(const char *marked)
{
    static const char *const settings[] = {"¤",     "We found ¤ in the log", "Use ¤.", "`¤`", "\"a\\n¤\"",
                                           "é ¤, ¤"};
    const char *const start = strstr(marked, "«"), *const end = strstr(marked, "»") + strlen("»");
    const char *const before = sample_replace(sample_replace(marked, "«", ""), "»", "");
    const char *const after = text_format(test_arena, "%.*s[REDACTED]%s", (int)(start - marked), marked, end);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const char *const clean = spelled(sample_replace(settings[i], "¤", after));
        EXPECT_TEXT(redacted(spelled(sample_replace(settings[i], "¤", before))), clean);
        EXPECT(redacted(clean) == clean);
    }
}

TEST(takes_out_the_tokens_of_common_services)
{
    static const char *const tokens[] = {
        "xox§b-1234567890-1234567890123-§R",
        "xox§p-1-22-333-§H",
        "xox§e.xoxp-1-§R",
        "xa§pp-1-A012345-123-§H",
        "gl§pat-aB3-dE6_gH9jK2mN5pQ8",
        "gl§pat-§R.01.1a2b3c4d5",
        "gl§rt-t1_§R",
        "gl§dt-§R",
        "GR134§8941§R",
        "np§m_§R",
        "np§m\\_§R",
        "py§pi-AgEIcHlwaS5vcmc§R-_x",
        "ruby§gems_§H0123456789abcdef",
        "dckr§_pat_§R",
        "sk§_live_§R",
        "rk§_test_§R",
        "sk\\_live\\_§R",
        "wh§sec_§R+/8=",
        "AI§zaSy§R",
        "GOC§SPX-§R",
        "ya§29.a0§R-_x",
        "abc8§Q~§R.-_",
        "do§p_v1_§H§H",
        "da§pi§H",
        "hv§s.§R",
        "a1B2c3D4e5F6g7.atlas§v1.§R§R",
        "dp§.st.dev.§R1234",
        "op§s_eyJ§R",
        "AGE-SECRET§-KEY-1QQ7XK2M4PZ9RW3TY8",
        "ts§key-auth-k1B2c3CNTRL-§R",
        "gl§sa_§R_0a1b2c3d",
        "sntry§u_§H§H",
        "S§G.a1B2c3D4e5F6g7H8i9J0k1.§R-_x",
        "S§K§H",
        "§H-us§14",
        "1234567890:A§A§R",
        "shp§at_§H",
        "sq0§atp-§R",
        "ATA§TT3xFfGF0§R=0A1B2C3D",
        "h§f_§R",
        "gs§k_§R",
        "xa§i-§R§R",
        "lin§_api_§R",
        "PM§AK-0123456789abcdef-§H",
        "sb§_secret_§R",
        "wJalrXUtnFEMI/K7MDENG/§bPxRfiCYEXAMPLEKEY",
        "+q7ZrT0vLx/9KDm2aWYe§hs5NbU8cJpG3oRfV1iXk",
    };
    for (size_t i = 0; i < COUNT_OF(tokens); i++)
        expect_taken_out(text_format(test_arena, "«%s»", tokens[i]));
}

TEST(takes_out_what_its_place_gives_away)
{
    static const char *const samples[] = {
        "postgres:§//app:«hunter2»@db.example:5432/app",
        "redis:§//:«p@ss:w0rd!»@db:1/0?to=a@b",
        "mysql:§//root:«a/b+c=»@db",
        "https:§//me:«12345»@example.org",
        "amqp:§//me:«a%40b\\_c»@[::1]",
        "https://hooks.slack§.com/services/«T01234567/B01234567/§R»",
        "https://discord§.com/api/webhooks/123/«§R»",
        "https://api.telegram.org/bot«1234567890:A§A§R»/getMe",
        "aws_secret§_access_key = «§R/+ab»",
        "AWS Secret Key: `«§R»`",
        "**API Key:** «§H»",
        "\"clientSecret\": \"«§R»\"",
        "?access_token=«§R»&a=b",
        "Account§Key=«§R+/==»;a=b",
        "DB_PASS§WORD=\"«hunter2!»\"",
        "{\\\"pass§word\\\": \\\"«Tr0ub4dor»\\\"}",
        "Authorization: Bearer «§H»",
        "authorization: Basic «dXNlcjpw§YXNz»",
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        expect_taken_out(samples[i]);
    EXPECT_TEXT(redacted("https://ghp_" RUN ":x-oauth-basic@a.ts.net/r"),
                "https://[REDACTED]:[REDACTED]@[internal]/r");
    EXPECT_TEXT(
        json_print(test_arena,
                   redact_json(test_arena, redactor(),
                               json_of(spelled("{\"api_key\":\"§H\",\"Pass§word\":\"hunter2\",\"cache_key\":"
                                               "\"§H\",\"token\":\"expired\",\"secret\":\"is ghp_§R\"}")))),
        spelled("{\"api_key\":\"[REDACTED]\",\"Password\":\"[REDACTED]\",\"cache_key\":\"§H\",\"token\":"
                "\"expired\",\"secret\":\"is [REDACTED]\"}"));
}

TEST(takes_out_passwords_as_reports_write_them)
{
    static const char *const samples[] = {
        "**Pass§word:** `«Hunter22!»`",
        "**Pass§word**: `«CorrectHorse»`",
        "Pass§word: `«Hunter22!»`",
        "**Pass§word:** \"«Hunter22!»\"",
        "Pass§word: \"«Hu(n;ter&22»\"",
        "Pass§word: «Hunter22!»",
        "Pass§word: **«Hunter22!»**",
        "- db_pass§word: «hunter2»",
        "Pass§word: «p@ss.w(or)d»",
        "Pass§word: «123456»",
        "pass§word = `«Hunter22!»`",
        "PASS§WORD=«Hunter22»(x",
        "curl -§u admin:«Hunter22» https://example.org",
        "curl -s --us§er 'me@example.org:«Hunter22!»'",
        "curl -s -§u admin:«Hunter22»",
        "curl --proxy-us§er=admin:«Hunter22»",
        "login --pass§word «Hunter22» --verbose",
        "login --db-pass§word \"«CorrectHorse»\"",
        "login --tok§en «§H»",
        "https://«§H01234567»@git.example/x",
        "https://«§H01234567:x-oauth-basic»@git.example/x",
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        expect_taken_out(samples[i]);
}

TEST(leaves_talk_of_passwords_alone)
{
    static const char *const samples[] = {
        "password = getPassword()",
        "password=vault.readSecret(\"db\")",
        "password = b64decode(stored)",
        "password = process.env.DB_PASSWORD",
        "password = Settings[\"db\"]",
        "password: getPassword2()",
        "input(\"Password: \").strip()",
        "Password: required",
        "**Password:** Required!",
        "Password: 12-character minimum",
        "Password: Argon2id, salted",
        "Password: SHA-256",
        "Password: 2026-03-10",
        "Password: ********",
        "Password: `DB_PASSWORD`",
        "Password: `config/db2.py:12`",
        "Password: https://vault.example/v1/db",
        "the password is stored in plain text",
        "the --password option",
        "login --password $PASSWORD2",
        "login --password-file secret2",
        "login --password --ipv6-only",
        "curl -u admin:$PASSWORD",
        "curl -u user:password",
        "docker run -u 100000:100000 --user www-data:www-data",
        "date -u +%H:%M:%S.%3N",
        "https://firstname.lastname2@git.example/x",
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        EXPECT_TEXT(redacted(samples[i]), samples[i]);
}

TEST(leaves_names_hashes_and_fingerprints_alone)
{
    static const char *const samples[] = {
        "npm_config_registry and npm_package_devDependencies_typescript",
        "hf_hub_download",
        "sk_live_mode",
        "glpat-rotation-is-long-overdue",
        "xoxb-style tokens",
        "xapp-sn-watcher-is-not-a-token",
        "SG.Example.Namespace",
        "§H",
        "§H01234567",
        "sha256:§H§H",
        "key-§H",
        "123e4567-e89b-42d3-a456-426614174000",
        "SHA256:nThbg6kXUpJWGl7E1IGOCspRomTxdCARLviKw6E5SY8",
        "sha1-2jmj7l5rSw0yVb/vlWAYkK/YBwk=",
        "leaked-token:§H",
        "hardcoded-secret:src/app.c:12",
        "§H01234567:config/prod.env:generic-api-key:3",
        "MDEwOkRpc2N1c3Npb24zMjk3NDQyMTIzNDU2Nzg5",
        "D_kwDOA1b2C3d4E5f6G7h8",
        "opt/app1/usr/share/i18n/charmaps/IBM1124",
        "src/main/java/com/acme/HTTPServer2/IOUtil",
        "TestGetUserByIdReturns404WhenItIsNotHere",
        "http://localhost:3000/@me",
        "http://localhost:3000,me@example.org",
        "http://[::1]:80/a@b",
        "ssh://git@example.org:22/r",
        "docker://alpine:3.20@sha256:§H§H",
        "postgres://app:${PASSWORD}@db",
        "postgres://app:$PASSWORD@db",
        "Hardcoded password: config/db2.py:12",
        "password = settings.db_password",
        "password=${DB_PASSWORD}",
        "Secret: prod-db-credentials-2",
        "token: CVE-2024-123456",
        "token = getInstallationToken(id)",
        "API Key: rotated",
        "Authorization: Bearer $TOKEN",
        "Authorization: Bearer YOUR_TOKEN",
        "Authorization: Basic authentication",
    };
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        EXPECT_TEXT(redacted(spelled(samples[i])), spelled(samples[i]));
}

static const char *redacted_by(const char *pattern, const char *text)
{
    struct redactor *const custom = redactor_new(test_arena, &(struct texts){0}, &(struct texts){0});
    redactor_add_pattern(test_arena, custom, pattern);
    return redact_text(test_arena, custom, text);
}

TEST(takes_out_what_a_custom_pattern_matches)
{
    EXPECT_TEXT(redacted_by("(?i)\\bacme_(\\d)\\w+", "鍵ACME_12, acme_34 ghp_" RUN),
                "鍵[REDACTED], [REDACTED] [REDACTED]");
    EXPECT_TEXT(redacted_by("pin=\\K\\d+", "pin=1234."), "pin=[REDACTED].");
    EXPECT_TEXT(redacted_by("ghp_a", "ghp_" RUN "."), "[REDACTED].");
    EXPECT_TEXT(redacted_by("\\b|(?=é)|b", "aé b"), "aé [REDACTED]");
}

TEST(hides_the_rest_when_a_custom_pattern_is_too_costly)
{
    const char *const text = text_format(test_arena, "Key a1, %s! and aa2", sample_repeat("a", 60));
    EXPECT_TEXT(redacted_by("(?:a|aa)+\\d", text), "Key [REDACTED][REDACTED]");
}

/* At this size, a search that is quadratic does not end, and one that backtracks gives up. */
TEST(passes_over_long_near_misses)
{
    static const char *const pieces[] = {
        "://a:",       "://a",         "a:",         "token=",      "token: a", "password=a ",   "glpat-a ",
        "xoxb-",       "npm_",         "aB/",        "1",           "a ",       "An odd word, ", "\\n",
        "%20",         "ghp",          "a~",         "SG.",         "dp.st.",   "-u a",          "-u a:",
        "--password ", "password: a.", "password:*", "password=a.", "-",        "://1"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        const char *const filler = sample_repeat(pieces[i], 1000000 / strlen(pieces[i]));
        const char *const clean = redacted(text_format(test_arena, "%s ghp_" RUN " end", filler));
        unit_check(text_equal(strrchr(clean, '['), "[REDACTED] end"), pieces[i], "", __FILE__, __LINE__);
    }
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
