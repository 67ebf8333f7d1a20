/* Files as people save and type them, and what libconfig alone would get wrong. */
#include "folder.h"

static const char sample[] = "# Règles de l'équipe\n"
                             "repositories = [\"acme/*\"];\n"
                             "rules = (\n"
                             "  { name = \"sécurité\";\n"
                             "    reply = \"Merci.\n"
                             "À bientôt.\"; }\n"
                             ");\n"
                             "maintainers = [\"octocat\"];";

static void expect_sample(const char *text)
{
    const struct policy *const policy = &load_clean(text)->policy;
    REQUIRE(policy->rules.count == 1);
    EXPECT_TEXT(policy->rules.items[0].name, "sécurité");
    EXPECT_TEXT(policy->rules.items[0].reply, "Merci.\nÀ bientôt.");
    EXPECT_TEXT(policy->rules.items[0].place, in_folder("main.conf:4"));
    EXPECT_TEXT(joined(&policy->repositories), "acme/*");
    EXPECT_TEXT(joined(&policy->maintainers), "octocat");
}

TEST(a_file_means_the_same_however_it_is_saved_or_typed)
{
    static const char *const changes[][2] = {
        {"# R", "\xEF\xBB\xBF# R"},
        {"\n", "\r\n"},
        {"\n", "\r"},
        {" = ", "\t=\t"},
        {" = ", "\xC2\xA0= "},
        {" = ", ": "},
        {";", ""},
        {";", ";;"},
        {"\"]", "\",]"},
        {"}\n", "},\n"},
        {"[\"octocat\"]", "\"octocat\""},
        {"[\"octocat\"]", "(\"octocat\")"},
        {"cat\"];", "cat\"]; # No line end follows."},
        {"cat\"];", "cat\"]; // Nor here."},
        {"rules", "/* Only for acme/* so far. */ rules"},
        {"\nÀ", "\\n\"\n\"À"},
    };
    expect_sample(sample);
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        EXPECT_CONTAINS(sample, changes[i][0]);
        expect_sample(replaced(sample, changes[i][0], changes[i][1]));
    }
}

TEST(a_backslash_that_starts_no_escape_stands_for_itself)
{
    const struct config *const config =
        load_clean(LEAST "rules = { name = \"r\"; reply = \"\\d \\\\d \\b \\\" \\t # // /* \\\\x41\"; };");
    EXPECT_TEXT(config->policy.rules.items[0].reply, "\\d \\d \\b \" \t # // /* \\x41");
}

TEST(what_libconfig_would_misread_is_refused)
{
    static const struct refusal refusals[] = {
        {"\n/* maintainers = \"a\";\nrules = ();", ":3: this comment is never closed"},
        {"/* one\nmaintainers = \"a\"; /* two */", ":2: this comment is never closed"},
        {"limits = { max_hops = 5000000000; };", "not 5000000000"},
        {"limits = { max_hops = 99999999999999999999; };",
         ":2: the number \"99999999999999999999\" is too large"},
        {"maintainers = [\"x\" \"y\"];", ":2: a comma is missing"},
        {"maintainers = [\"x\"\n \"y\"];", ":2: a comma is missing"},
        {"maintainers = \"x\" \"y\";", ":2: two strings side by side"},
        {"label_prefix = \"a\\x00b\";", "\\x with digits is ambiguous"},
        {"@include \".\"", ":2: . is a directory"},
    };
    expect_refusals(LEAST "\n", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

TEST(a_syntax_error_names_its_cause)
{
    static const struct refusal refusals[] = {
        {"maintainers = 'a';", ":2: single quotes"},
        {"maintainers = “a”;", ":2: curly quotes"},
        {"maintainers = octocat;", ":2: the value of maintainers needs double quotes"},
        {"shutdown_within = 10s;", "needs double quotes"},
        {"maintainers = \"a;\nlabel_prefix = \"b\";", ":2: this string is never closed"},
        {"label_prefix = \"say \"hi\"\";", ":2: text follows the end of a string"},
        {"log = {\n level = \"info\";", ":2: this { is never closed"},
        {"maintainers = [\"a\"\n);", ":3: this ) doesn't close the [ of line 2"},
        {"}", ":2: this } closes nothing"},
        {"rules = ({ name = \"a\"; }\n { name = \"b\"; });", ":2: a comma is missing"},
        {"maintainers = \"a\", \"b\";", "several values go in [ ]"},
        {"log { level = \"info\"; }", ":2: expected = after log"},
        {"log.level = \"info\";", "write group = { name = value; }"},
        {"maintainers = ;", ":2: expected a value, found \";\""},
        {"maintainers =", ":2: the file ends before the value of maintainers"},
        {"repositories = \"a/b\";", ":2: repositories is set twice; the first is at main.conf:1"},
        {"rules = ((((((((((((((((())))))))))))))));", "nested more than 15 deep"},
    };
    expect_refusals(LEAST "\n", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

TEST(an_empty_file_is_refused)
{
    EXPECT_CONTAINS(load_text("", CONFIG_RULES_ONLY).problems, "main.conf is empty");
    EXPECT_CONTAINS(load_text("\xEF\xBB\xBF \r\n", CONFIG_RULES_ONLY).problems, "main.conf is empty");
}

TEST(another_encoding_is_named)
{
    EXPECT_CONTAINS(load_text(LEAST "\n# r\xE8gles", CONFIG_RULES_ONLY).problems,
                    "main.conf:2: this is not UTF-8");
    write_bytes("wide.conf", "\xFF\xFE#\0\n\0", 6);
    EXPECT_CONTAINS(load_path(in_folder("wide.conf"), CONFIG_RULES_ONLY).problems, "save the file as UTF-8");
    write_bytes("nul.conf", LEAST "\0rules", sizeof LEAST + 5);
    EXPECT_CONTAINS(load_path(in_folder("nul.conf"), CONFIG_RULES_ONLY).problems, "text: it has a NUL byte");
}

TEST(a_file_cut_anywhere_loads_or_says_where_it_is_wrong)
{
    for (size_t length = 0; length < sizeof sample; length++) {
        const struct loaded loaded = load_text(text_slice(test_arena, sample, length), CONFIG_RULES_ONLY);
        EXPECT(loaded.config || text_starts(loaded.problems, "main.conf:"));
        EXPECT_LACKS(loaded.problems, "syntax error");
    }
}
