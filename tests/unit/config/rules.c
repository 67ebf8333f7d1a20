/* Agents and rules. */
#include <string.h>

#include "folder.h"

#define TEAM                                                                                                 \
    LEAST "maintainers = \"octocat\"; agents = { name = \"ironclaw\"; aliases = \"openclaw\"; };"            \
          "\n"

static const struct rule *load_rule(const char *members)
{
    return load_clean(text_format(test_arena, TEAM "rules = ({ name = \"r\"; %s });", members))
        ->policy.rules.items;
}

static const char *words(const struct criteria *criteria, enum field field)
{
    const struct criterion *const criterion = criteria_find(criteria, field);
    return criterion ? joined(&criterion->words) : NULL;
}

TEST(a_rule_keeps_its_actions)
{
    const struct rule *const rule = load_rule(
        "handoff = \"OpenClaw\"; escalate = true; severity = \"High\"; action_requested = \"fix\";\n"
        "labels = [\" a \", \"b\"]; remove_labels = \"c\"; reply = false; category = \"Ideas\";\n"
        "close = \"outdated\"; continue = true; shadow = true;");
    EXPECT_TEXT(rule->handoff, "ironclaw");
    EXPECT_TEXT(rule->severity, "high");
    EXPECT_NUMBER(rule->action_requested, ACTION_FIX);
    EXPECT_TEXT(joined(&rule->labels), "a|b");
    EXPECT_TEXT(joined(&rule->remove_labels), "c");
    EXPECT_TEXT(rule->category, "Ideas");
    EXPECT_TEXT(rule->close, "outdated");
    EXPECT_NUMBER(rule->priority, 100);
    EXPECT(rule->escalate && rule->no_reply && !rule->reply && rule->goes_on && rule->shadow);
}

TEST(criteria_have_defaults_that_follow_from_the_actions)
{
    const struct rule *const plain = load_rule("labels = \"a\";");
    EXPECT_TEXT(words(&plain->match, FIELD_ON), "discussion.created");
    EXPECT_TEXT(words(&plain->match, FIELD_SENDERS), "trusted");
    EXPECT_TEXT(words(&plain->match, FIELD_TYPE), NULL);
    EXPECT_NUMBER(plain->unless.count, 0);
    const struct rule *const handoff = load_rule("handoff = \"ironclaw\";");
    EXPECT_CONTAINS(words(&handoff->match, FIELD_ON), "discussion_comment.edited");
    EXPECT_TEXT(words(&handoff->match, FIELD_TYPE), "report|handoff");
    EXPECT_TEXT(words(&load_rule("match = { label_added = \"bug\"; };")->match, FIELD_ON),
                "discussion.labeled");
}

TEST(criteria_keep_their_words_and_paths)
{
    const struct rule *const rule = load_rule("match = { from = [\"openclaw\", \"OctoCat\"]; meta = { path = "
                                              "\"context.line\"; is = [12, true]; }; };\n"
                                              "unless = { form = ({ field = \"Status\"; is = \"\"; }, { "
                                              "field = \"Area\"; matches = \"^a\"; }); };");
    EXPECT_TEXT(words(&rule->match, FIELD_FROM), "ironclaw|octocat");
    EXPECT_TEXT(words(&rule->match, FIELD_META), "12|true");
    EXPECT_TEXT(criteria_find(&rule->match, FIELD_META)->path, "context.line");
    REQUIRE(rule->unless.count == 2);
    EXPECT_NUMBER(rule->unless.items[0].patterns.count + rule->unless.items[1].patterns.count, 1);
}

TEST(a_pattern_knows_words_beyond_ascii)
{
    const struct rule *const rule = load_rule("match = { title = \"^\\w+ \\S \\bsécurité\\b\"; };");
    const char *const title = "Müller — sécurité";
    const struct pattern *const pattern = criteria_find(&rule->match, FIELD_TITLE)->patterns.items[0];
    EXPECT_NUMBER(pattern_find(pattern, title, strlen(title), 0, NULL, 0), PATTERN_FOUND);
}

TEST(a_template_takes_every_kind_of_field)
{
    EXPECT(
        load_rule("reply = \"{{author}} {{ title }} {{meta.context.file}} {{form.Why now?}} {x}\";")->reply);
}

TEST(an_unusual_severity_is_kept_and_a_misspelled_one_is_warned_of)
{
    EXPECT_TEXT(words(&load_rule("match = { severity = \"Info\"; };")->match, FIELD_SEVERITY), "info");
    EXPECT_CONTAINS(
        load_text(TEAM "rules = { name = \"r\"; match = { severity = \"hihg\"; }; };", CONFIG_RULES_ONLY)
            .problems,
        ":2: warning: \"hihg\" is not one of the four severities; did you mean \"high\"?");
}

TEST(a_wrong_rule_is_refused)
{
    static const struct refusal refusals[] = {
        {"\n handoff = \"ironclow\"; });",
         ":3: handoff: \"ironclow\" is no agent; did you mean \"ironclaw\"?"},
        {"handoff = \"octocat\"; });", "is no agent; choose from ironclaw, openclaw"},
        {"match = { from = [\"ironclaw\",\n \"octocta\"]; }; });",
         ":3: from: \"octocta\" is no agent or maintainer; did you mean \"octocat\"?"},
        {"match = { on = \"discussion.labelled\"; }; });", "did you mean \"discussion.labeled\"?"},
        {"match = { type = \"reprot\"; }; });", "did you mean \"report\"?"},
        {"match = { senders = \"all\"; }; });", "choose from trusted, anyone"},
        {"match = { severity = []; }; });", "severity is an empty list"},
        {"match = { title = \"a(b\"; }; });",
         "title is not a valid regular expression: missing closing parenthesis, at offset 3"},
        {"match = { meta = { path = \"a\"; }; }; });", "takes either \"is\" or \"matches\""},
        {"match = { form = { is = \"a\"; }; }; });", "field is required in form"},
        {"match = { form = \"Status\"; }; });", "form must be a group"},
        {"match = { handoff = \"ironclaw\"; }; });", "it belongs in rules"},
        {"title = \"a\"; });", "it belongs in match"},
        {"close = 1.5; });", "close must be a string"},
        {"close = \"done\"; });", "choose from resolved, outdated, duplicate"},
        {"reply = true; });", "a template in double quotes, or false"},
        {"\n reply = \"Hi {{autor}}\"; });", ":3: reply: {{autor}} is no field; did you mean \"author\"?"},
        {"reply = \"{{context.file}}\"; });", "only meta and form take a name after a dot"},
        {"reply = \"{{meta}}\"; });", "write {{meta.NAME}}"},
        {"labels = \"a\\nb\"; });", "at most 50 characters on one line"},
        {"labels = \"a\"; remove_labels = \"A\"; });", "both adds and removes"},
        {"},\n { name = \"R\"; });", ":3: a rule named \"R\" is already at main.conf:2"},
        {"},\n { labels = \"a\"; });", ":3: name is required in rules"},
        {"}, \"x\");", "rules must be a group"},
    };
    expect_refusals(TEAM "rules = ({ name = \"r\"; ", CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
}

TEST(a_reply_to_anyone_names_only_fields_that_the_rule_tests)
{
    static const struct refusal refusals[] = {
        {"};\n reply = \"{{form.Version}}\"; });",
         ":3: reply: {{form.Version}} would be empty for a stranger, whose text is repeated only as far as "
         "the rule "
         "tests it; add to match: form = ({ field = \"Version\"; is = "},
        {"form = { field = \"Area\"; is = \"a\"; }; }; reply = \"{{form.Version}}\"; });",
         "field = \"Version\""},
        {"}; unless = { title = \"a\"; }; reply = \"{{title}} {{title}}\"; });",
         "add to match: title = \"PATTERN\""},
        {"title = \"a\"; }; reply = \"{{body}}\"; });", "add to match: body = "},
        {"type = \"plain\"; }; handoff = \"ironclaw\"; reply = \"{{to}} {{finding_title}}\"; });",
         "finding_title = "},
        {"}; reply = \"{{meta.context.file}}\"; });",
         "whose block is never read; take it out, or add type = "},
        {"meta = { path = \"a\"; is = \"\"; }; }; reply = \"{{campaign}}\"; });",
         "{{campaign}} would be empty"},
        {"}; reply = \"{{to}}\"; });", "{{to}} would be empty"},
        {"}; reply = \"{{labels}}\"; });", "{{labels}} would be empty"},
    };
    expect_refusals(TEAM "rules = ({ name = \"r\"; match = { senders = \"anyone\"; ", CONFIG_RULES_ONLY,
                    refusals, COUNT_OF(refusals));
    /* No stranger's post meets these. */
    static const char *const criteria[] = {"type = \"report\";", "from = \"ironclaw\";",
                                           "meta = { path = \"a\"; matches = \".\"; };"};
    for (size_t i = 0; i < COUNT_OF(criteria); i++)
        EXPECT(
            load_rule(text_format(test_arena,
                                  "match = { senders = \"anyone\"; %s }; reply = \"{{title}} {{meta.b}}\";",
                                  criteria[i]))
                ->reply);
}

TEST(only_templates_and_patterns_take_braces)
{
    static const struct refusal refusals[] = {
        {"rules = ({ name = \"r\"; labels = \"{{form.Area}}\"; });",
         ":2: labels must start with text of its own"},
        {"rules = ({ name = \"r\"; labels = \"a{{form.A}}{{form.B}}\"; });", "can have only one field"},
        {"rules = ({ name = \"r\"; remove_labels = [\"a\", \"{{to}}\"]; });",
         "remove_labels takes no template"},
        {"rules = ({ name = \"r\"; category = \"{{form.Area}}\"; });", "category takes no template"},
        {"rules = ({ name = \"r\"; handoff = \"{{to}}\"; });", "handoff takes no template"},
        {"rules = ({ name = \"r\"; match = { form = { field = \"A\"; is = \"{{author}}\"; }; }; });",
         "is takes no template"},
        {"label_prefix = \"{{repository}}\";", "label_prefix takes no template"},
        {"campaigns = ({ id = \"a\"; labels = \"{{campaign}}\"; });", "labels takes no template"},
        {"conversation_log = \"{{number}}.log\";", "conversation_log takes no template"},
    };
    expect_refusals(TEAM, CONFIG_RULES_ONLY, refusals, COUNT_OF(refusals));
    const struct rule *const rule =
        load_rule("match = { body = \"{{\"; form = { field = \"A\"; matches = \"{{a\"; }; };");
    EXPECT_TEXT(words(&rule->match, FIELD_BODY), "{{");
}

TEST(a_wrong_agent_is_refused)
{
    static const struct refusal refusals[] = {
        {"{ name = \"A\"; });", ":2: \"A\" already names the agent a"},
        {"{ name = \"b\"; aliases = \"a\"; });", "already names the agent a"},
        {"{ name = \"octocat\"; });", "is a maintainer's login"},
        {"{ name = \"b c\"; });", "made of letters, digits"},
        {"{ name = \"a-name-so-long-that-its-label-would-never-fit\"; });", "the name is too long"},
        {"{ name = \"b\"; fallback = \"b\"; });", "can't be its own fallback"},
        {"{ name = \"b\"; fallback = \"nobody\"; });", "fallback: \"nobody\" is no agent"},
        {"{ name = \"b\"; dispatch = \"acme/*\"; });", "dispatch must be OWNER/NAME"},
        {"{ name = \"b\"; trigger = \"file:///run\"; });", "trigger must start with https://"},
        {"{ name = \"b\"; push = { secret_file = \"s\"; }; });", "url is required in push"},
        {"{ logins = \"b\"; });", "name is required in agents"},
    };
    expect_refusals(LEAST "maintainers = \"octocat\"; agents = ({ name = \"a\"; },\n", CONFIG_RULES_ONLY,
                    refusals, COUNT_OF(refusals));
}

TEST(a_fallback_may_come_later_and_go_by_an_alias)
{
    const struct config *const config = load_clean(
        LEAST
        "agents = ({ name = \"a\"; fallback = [\"bee\", \"b\"]; }, { name = \"b\"; aliases = \"bee\"; });");
    EXPECT_TEXT(joined(&config->policy.agents.items[0].fallback), "b");
}
