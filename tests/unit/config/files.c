/* Configurations of several files, and those that are shipped. */
#include "folder.h"

static const char *rule_names(const struct config *config)
{
    struct texts names = {0};
    ARRAY_EACH (rule, &config->policy.rules)
        texts_add(test_arena, &names, rule->name);
    return joined(&names);
}

TEST(rules_go_by_priority_and_then_by_file)
{
    write_file("rules.d/20.conf", "rules = ({ name = \"d\"; }, { name = \"first\"; priority = -1; });");
    write_file("rules.d/10.conf", "rules = ({ name = \"c\"; });");
    write_file("rules.d/10.conf~", "an editor's copy");
    write_file("rules.d/30.conf", "# None yet.");
    const struct config *const config = load_clean(
        LEAST "rules_files = [\"rules.d/*.conf\", \"rules.d/10.conf\", \"*.conf\"];\n"
              "rules = ({ name = \"last\"; priority = 101; }, { name = \"a\"; }, { name = \"b\"; });");
    EXPECT_TEXT(rule_names(config), "first|a|b|c|d|last");
    EXPECT_TEXT(replaced(joined(&config->origin.files), in_folder(""), ""),
                "main.conf|rules.d/10.conf|rules.d/20.conf|rules.d/30.conf");
}

TEST(the_version_follows_every_file)
{
    static const char text[] = LEAST "rules_files = \"more.conf\";";
    write_file("more.conf", "rules = ({ name = \"a\"; });");
    const struct config *const before = load_clean(text);
    write_file("more.conf", "rules = ({ name = \"b\"; });");
    EXPECT(!text_equal(load_clean(text)->version, before->version));
}

TEST(a_wildcard_that_fits_nothing_is_only_a_warning)
{
    EXPECT_TEXT(load_text(LEAST "rules_files = \"*.rules\";", CONFIG_RULES_ONLY).problems,
                "main.conf:1: warning: no file fits \"*.rules\"");
}

TEST(an_include_starts_at_the_file_that_has_it)
{
    write_file("parts/people.conf", "maintainers = [\n"
                                    "@include \"logins\"\n"
                                    "];");
    write_file("parts/logins", "\xEF\xBB\xBF\"ann\", \"bob\" # The end.");
    EXPECT_TEXT(joined(&load_clean(LEAST "@include \"parts/people.conf\"")->policy.maintainers), "ann|bob");
}

TEST(a_fault_in_another_file_is_placed_there)
{
    static const struct refusal refusals[] = {
        {"rules_files = \"typo.conf\";",
         "typo.conf:2: unknown setting \"lables\" in rules; did you mean \"labels\"?"},
        {"@include \"typo.conf\"", "typo.conf:2: unknown setting \"lables\""},
        {"rules_files = \"other.conf\";", "other.conf:1: a file in rules_files holds only rules"},
        {"rules_files = \"absent.conf\";", "main.conf:2: cannot read absent.conf: No such file"},
        {"rules_files = \"absent/a.conf\";", "main.conf:2: cannot read absent/a.conf: No such file"},
        {"rules_files = \"absent/*.conf\";", "main.conf:2: cannot read the folder of \"absent/*.conf\""},
        {"rules_files = \".\";", "is a directory"},
        {"@include \"absent.conf\"", "main.conf:2: cannot read absent.conf"},
        {"@include \"main.conf\"", "main.conf would include itself"},
        {"@include \"*.conf\"", "takes no wildcard; rules_files does"},
    };
    write_file("typo.conf", "rules = ({ name = \"a\";\n"
                            "lables = \"b\"; });");
    write_file("other.conf", "maintainers = \"eve\";");
    expect_refusals(LEAST "\n", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

static const struct config *load_shipped(const char *name)
{
    const struct loaded loaded = load_path(in_sources(name), CONFIG_RULES_ONLY);
    EXPECT_TEXT(loaded.problems, "");
    REQUIRE(loaded.config);
    return loaded.config;
}

TEST(the_starter_file_trusts_nobody)
{
    const struct policy *const policy = &load_shipped("conf/starter.conf")->policy;
    EXPECT_NUMBER(policy->maintainers.count + policy->agents.count, 0);
    ARRAY_EACH (rule, &policy->rules)
        EXPECT_TEXT(joined(&criteria_find(&rule->match, FIELD_SENDERS)->words), "trusted");
}

TEST(the_agents_file_escalates_last_and_not_what_names_an_agent)
{
    const struct policy *const policy = &load_shipped("conf/agents.conf")->policy;
    REQUIRE(policy->rules.count == 7);
    const struct rule *const last = &policy->rules.items[6];
    EXPECT(last->escalate);
    ARRAY_EACH (agent, &policy->agents)
        EXPECT(texts_has(&criteria_find(&last->unless, FIELD_TO)->words, agent->name));
    const struct texts labels = policy_campaign_labels(test_arena, policy, "hs-cred-exposure");
    EXPECT_TEXT(joined(&labels), "security|credential-exposure");
}

TEST(the_forms_file_has_no_agents)
{
    const struct config *const config = load_shipped("conf/forms.conf");
    EXPECT_NUMBER(config->policy.agents.count, 0);
    EXPECT_TEXT(rule_names(config), "proposed|accepted|any-form");
}
