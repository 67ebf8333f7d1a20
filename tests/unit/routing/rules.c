/* Criteria, actions, templates and the trace. */
#include "stage.h"

#define REPORT(findings) says("ann", "report", "'findings': [" findings "]")

static bool matches(const char *criteria, struct event event)
{
    start_with("", text_format(test_arena,
                               "campaigns = ({ id = 'hs-*'; labels = 'from-campaign'; });"
                               "rules = ({ name = 'r'; match = { %s }; labels = 'hit'; });",
                               criteria));
    feed(event);
    return text_contains(labels_on(1), "hit");
}

TEST(each_criterion_holds_and_fails)
{
    static const char *const rows[][2] = {
        {"on = 'discussion';", "on = 'discussion.edited';"},
        {"type = ['report', 'handoff'];", "type = 'plain';"},
        {"repository = 'ACME/p*';", "repository = 'acme/p';"},
        {"category = 'q&a';", "category = 'General';"},
        {"category = 'q-a';", "category = 'q';"},
        {"thread_label = 'BUG';", "thread_label = 'bu';"},
        {"from = 'ann';", "from = 'bob';"},
        {"to = 'robert';", "to = 'cyd';"},
        {"campaign_prefix = 'hs-';", "campaign_prefix = 'cred';"},
        {"severity = ['critical', 'high'];", "severity = 'low';"},
        {"label_contains = 'SECUR';", "label_contains = 'quality';"},
        {"label_contains = 'leak';", "label_contains = 'leaks';"},
        {"label_contains = 'from-campaign';", "label_contains = 'bug';"},
        {"title = '^Loose';", "title = '^bolt';"},
        {"finding_title = 'bolt$';", "finding_title = 'nut';"},
        {"body = 'Wo.ds';", "body = 'Loose';"},
        {"meta = ({ path = 'context.file'; matches = '^gate/'; });",
         "meta = ({ path = 'x'; matches = '.'; });"},
        {"meta = ({ path = 'context.line'; is = 7; });", "meta = ({ path = 'context.line'; is = 70; });"},
        {"from = 'ann'; severity = 'high';", "from = 'ann'; severity = 'low';"},
    };
    start();
    struct event event =
        opening(1, "ann-bot",
                says(" Ann ", "handoff",
                     "'to': 'Robert', 'campaign_id': 'hs-cred', 'priority': 'low', 'context': {"
                     "'severity': 'HIGH', 'labels': ['security'], 'finding_type': 'leak',"
                     "'file': 'gate/a.c', 'line': 7}"));
    texts_add(test_arena, &event.labels, "bug");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        EXPECT_TEXT(matches(rows[i][0], event) ? rows[i][0] : "no match", rows[i][0]);
        EXPECT_TEXT(matches(rows[i][1], event) ? rows[i][1] : "no match", "no match");
    }
}

TEST(forms_are_matched_by_choice_box_and_emptiness)
{
    start();
    const struct event event = opening(1, "octocat",
                                       "### Area\n\nDocs, Build\n\n### Checks\n\n- [x] Read\n- [ ] Tried\n\n"
                                       "### Logs\n\n_No response_");
    EXPECT(matches("form = ({ field = 'Area'; is = 'Build'; }, { field = 'Checks'; is = 'Read'; });", event));
    EXPECT(
        !matches("form = ({ field = 'Area'; is = 'Build'; }, { field = 'Checks'; is = 'Tried'; });", event));
    EXPECT(matches("form = ({ field = 'Logs'; is = ''; });", event));
    EXPECT(!matches("form = ({ field = 'Logs'; matches = '.'; });", event));
}

TEST(a_label_event_is_judged_by_who_set_the_label)
{
    start();
    opening(1, "mallory", "?");
    const struct event by_maintainer = labelled(1, "octocat", "bug"),
                       by_stranger = labelled(1, "mallory", "bug");
    EXPECT(matches("label_added = 'bug';", by_maintainer));
    EXPECT(!matches("label_added = 'idea';", by_maintainer));
    EXPECT(!matches("label_added = 'bug';", by_stranger));
    EXPECT(matches("label_added = 'bug'; senders = 'anyone';", by_stranger));
}

TEST(defaults_depend_on_whether_a_rule_hands_off)
{
    start_rules("{ name = 'tag'; labels = 'new'; continue = true; }, { name = 'give'; handoff = 'bob'; }");
    EXPECT_TEXT(feed(opening(1, "ann-bot", "Plain.")), "labels");
    EXPECT_TEXT(seen.rules, "tag");
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "")), OFFERED("bob"));
    EXPECT_TEXT(seen.rules, "give");
    EXPECT_TEXT(feed(message(1, "cyd", "acknowledge", "")), "");
}

TEST(the_trace_says_why_each_rule_did_or_did_not_match)
{
    start_rules("{ name = 'last'; handoff = 'cyd'; priority = 101; },"
                "{ name = 'low'; match = { severity = 'low'; }; handoff = 'cyd'; },"
                "{ name = 'veto'; unless = { from = 'ann'; severity = 'high'; }; handoff = 'cyd'; },"
                "{ name = 'self'; handoff = 'ann'; },"
                "{ name = 'trial'; shadow = true; handoff = 'cyd'; labels = 'trial'; },"
                "{ name = 'win'; unless = { from = 'ann'; severity = 'low'; }; handoff = 'bob'; },"
                "{ name = 'first'; priority = 1; labels = 'seen'; continue = true; }");
    EXPECT_TEXT(feed(opening(1, "ann-bot", says("ann", "handoff", "'priority': 'high'"))), OFFERED("bob"));
    EXPECT_TEXT(seen.trace, "first matched\n"
                            "low failed: severity is high, not low\n"
                            "veto vetoed: all of \"unless\" holds\n"
                            "self skipped: it would hand the finding to its own sender\n"
                            "trial shadow\n"
                            "win matched\n"
                            "last not reached: \"win\" matched first\n");
    EXPECT_TEXT(seen.shadow_rules, "trial");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob seen severity:high state:open");
}

TEST(a_costly_pattern_skips_its_rule)
{
    start_rules("{ name = 'slow'; unless = { body = '^(a+)+$'; }; labels = 'x'; }");
    EXPECT_TEXT(feed(opening(1, "octocat", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!")), "");
    EXPECT_CONTAINS(seen.trace, "too many steps");
}

TEST(a_named_target_wins_unless_a_rule_redirects)
{
    start_rules("{ name = 'redirect'; match = { to = 'bob'; severity = 'low'; }; handoff = 'cyd'; },"
                "{ name = 'other'; handoff = 'cyd'; labels = 'other'; }");
    EXPECT_TEXT(ask_bob(1, "f", "high"), OFFERED("bob"));
    EXPECT_LACKS(labels_on(1), "other");
    EXPECT_TEXT(ask_bob(2, "g", "low"), OFFERED("cyd"));
    EXPECT_TEXT(feed(message(3, "ann", "handoff", "'to': 'ann'")), OFFERED("cyd"));
}

TEST(a_handoff_without_a_target_is_escalated_and_a_finding_counted)
{
    start();
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "")), ESCALATED("nobody"));
    EXPECT_TEXT(feed(opening(2, "ann-bot", REPORT("'One', 'Two'"))), "");
    EXPECT_TEXT(seen.verdict, "unrouted");
    EXPECT_NUMBER(seen.unrouted, 2);
    EXPECT_TEXT(feed(message(3, "ann", "report", "'to': 'bob'")), "");
    EXPECT_TEXT(seen.reason, "the report has no findings");
}

TEST(a_reports_findings_make_one_handoff_an_agent)
{
    start_rules("{ name = 'dep'; match = { finding_title = 'TLS|zlib'; }; handoff = 'bob'; },"
                "{ name = 'bad'; match = { severity = 'critical'; }; escalate = true; }");
    const char *const body = text_format(test_arena,
                                         "### Findings (4)\n- **[low]** Old zlib\n- **[high]** Old TLS\n"
                                         "- **[critical]** Fire\n- **[info]** Dust\n\n%s",
                                         says("ann", "report", ""));
    EXPECT_TEXT(feed(opening(1, "ann-bot", body)),
                "bob open, nobody escalated, comment, offered>bob, comment, escalated>ann");
    EXPECT_NUMBER(seen.unrouted, 1);
    EXPECT_NUMBER(handoff_in(1, 0)->findings.count, 2);
    EXPECT_TEXT(handoff_in(1, 0)->findings.items[0].title, "Old TLS");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:critical state:escalated");
}

TEST(a_rule_overrides_severity_and_action_and_may_withhold_the_comment)
{
    start_rules(
        "{ name = 'r'; handoff = 'bob'; severity = 'critical'; action_requested = 'fix'; reply = false; }");
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "'priority': 'low', 'action_requested': 'scan'")),
                "bob open, offered>bob");
    EXPECT_TEXT(notice_at("data.priority"), "critical");
    EXPECT_TEXT(notice_at("data.action_requested"), "fix");
}

TEST(the_first_rule_moves_a_thread_and_only_for_its_opening_post)
{
    start_rules("{ name = 'a'; handoff = 'bob'; category = 'Security'; continue = true; },"
                "{ name = 'b'; category = 'Ideas'; }");
    EXPECT_TEXT(ask_bob(1, "f", "low"), OFFERED("bob") ", move Security");
    EXPECT_TEXT(feed(message(2, "ann", "handoff", "")), OFFERED("bob"));
    start_rules("{ name = 'a'; category = 'q-a'; continue = true; }, { name = 'b'; category = 'Ideas'; }");
    EXPECT_TEXT(feed(opening(1, "octocat", "?")), "");
}

TEST(a_rule_changes_labels_and_closes_without_cancelling)
{
    start_rules(
        "{ name = 'r'; handoff = 'bob'; labels = 'done'; remove_labels = 'new'; close = 'outdated'; }");
    set_label(1, "octocat", "new");
    EXPECT_TEXT(ask_bob(1, "f", "low"), OFFERED("bob") ", close outdated");
    EXPECT_TEXT(feed(befalls(1, "closed", ROUTER)), "");
    EXPECT_TEXT(labels_on(1), "agent:ann done handoff:bob severity:low state:open");
}

TEST(replies_make_one_comment_and_come_once_a_thread)
{
    start_rules("{ name = 'a'; match = { on = 'discussion_comment'; }; reply = 'One'; continue = true; },"
                "{ name = 'b'; match = { on = 'discussion_comment'; }; reply = 'Two'; }");
    EXPECT_TEXT(feed(comment(1, "octocat", "?")), "comment");
    EXPECT_CONTAINS(seen.comment, "One\n\nTwo");
    EXPECT_TEXT(feed(comment(1, "octocat", "?")), "");
}

TEST(other_events_set_a_rule_off_a_bounded_number_of_times)
{
    start_with("", "limits = { rounds_per_thread = 2; };"
                   "rules = ({ name = 'r'; match = { label_added = 'x'; }; remove_labels = 'x'; });");
    EXPECT_TEXT(set_label(1, "octocat", "x"), "labels");
    EXPECT_TEXT(set_label(1, "octocat", "x"), "labels");
    EXPECT_TEXT(set_label(1, "octocat", "x"), "");
    EXPECT_CONTAINS(seen.reason, "rounds_per_thread");
}

TEST(templates_print_fields_as_text)
{
    start_rules(
        "{ name = 'r'; handoff = 'bob'; reply = '{{author}} {{from}} {{ to }} {{severity}} {{number}} "
        "{{title}} {{meta.context.file}} {{form.Status}} ({{meta.absent}})'; }");
    feed(opening(1, "octocat",
                 text_format(test_arena, "### Status\n\nAccepted\n\n### More\n\n%s",
                             says("ann", "handoff", "'context': {'file': '*{{title}}*'}"))));
    EXPECT_CONTAINS(seen.comment, "@octocat ann bob medium 1 Loose bolt \\*");
    EXPECT_CONTAINS(seen.comment, "\\* Accepted ()");
    EXPECT_CONTAINS(seen.comment, "<!-- rj-meta");
}

TEST(the_trace_says_where_a_forms_answer_was_guessed)
{
    start_rules(
        "{ name = 'part'; continue = true; match = { form = { field = 'Area'; is = 'Docs'; }; }; },"
        "{ name = 'all'; continue = true; match = { form = { field = 'Area'; is = 'Docs, Build'; }; }; },"
        "{ name = 'veto'; unless = { form = { field = 'Area'; is = 'Build'; }; }; },"
        "{ name = 'last'; match = { form = { field = 'Help'; is = 'Yes'; }; }; }");
    feed(opening(1, "octocat", "### Area\n\nDocs, Build\n\n### Help\n\nYes\n\nThanks!"));
    EXPECT_TEXT(
        seen.trace,
        "part matched: the answer to \"Area\" is taken as several choices, but may be one that has a comma\n"
        "all matched\n"
        "veto vetoed: the answer to \"Area\" is taken as several choices, but may be one that has a comma\n"
        "last matched: the answer to \"Help\" is taken without the text below it, as if that was added "
        "later\n");
}

/* What a rule with these criteria puts for the field, in its reply to the author's answer. */
static const char *repeated(const char *criteria, const char *field, const char *author, const char *answer)
{
    start_rules(text_format(test_arena,
                            "{ name = 'r'; match = { senders = 'anyone'; %s }; reply = 'A {{%s}} Z'; }",
                            criteria, field));
    EXPECT_TEXT(feed(opening(1, author, text_format(test_arena, "### V\n\n%s", answer))), "comment");
    return texts_split(test_arena, text_or(seen.comment, "A ") + 2, " Z").items[0];
}

TEST(a_strangers_answer_is_repeated_as_far_as_the_rule_admits_it)
{
    static const char *const rows[][3] = {
        {"{ field = 'V'; is = ['1.2', 'Edge']; }", "EDGE", "Edge"},
        {"{ field = 'V'; is = ['1.2', 'Edge', '2']; }", "1.2, buy pills, Edge", "1.2, Edge"},
        {"{ field = 'V'; is = 'A'; }", "- [x] A\n- [x] buy pills", "A"},
        {"{ field = 'V'; matches = '[0-9.]+'; }", "buy pills 1.2.3 now", "1.2.3"},
        {"{ field = 'V'; matches = '^(A|B)$'; }", "A, buy pills, B", "A, B"},
        {"{ field = 'V'; matches = '.+'; }, { field = 'v'; matches = '[0-9]+'; }", "buy 12 pills", "12"},
        {"{ field = 'V'; matches = '.+'; }", "*a* <b> @c", "\\*a\\* &lt;b&gt; @\u200Bc"},
        {"{ field = 'V'; matches = '[0-9a-z]{9,}'; }", "ghp_0123456789abcdefghij0123456789abcdef versioned",
         "versioned"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        EXPECT_TEXT(
            repeated(text_format(test_arena, "form = (%s);", rows[i][0]), "form.V", "mallory", rows[i][1]),
            rows[i][2]);
    const char *const digits = text_format(test_arena, "%0500d", 0);
    EXPECT_TEXT(repeated("form = { field = 'V'; matches = '.+'; };", "form.V", "mallory", digits),
                text_format(test_arena, "%.79s…", digits));
    EXPECT_TEXT(repeated("form = { field = 'V'; matches = '0'; };", "form.V", "octocat", digits), digits);
    EXPECT_TEXT(repeated("title = 'bolt';", "title", "mallory", "x"), "bolt");
    EXPECT_TEXT(repeated("finding_title = '^L[a-z]+';", "finding_title", "mallory", "x"), "Loose");
    EXPECT_TEXT(repeated("body = 'E[0-9]+';", "body", "mallory", "got E42 today"), "E42");
}

TEST(a_rule_for_trusted_senders_repeats_nothing_of_a_stranger)
{
    start_rules("{ name = 'r'; match = { label_added = 'bug'; body = '.+'; }; reply = 'A{{body}}Z'; }");
    opening(1, "mallory", "buy pills");
    feed(labelled(1, "octocat", "bug"));
    EXPECT_CONTAINS(seen.comment, "AZ");
}

TEST(an_edit_is_routed_only_for_what_it_adds)
{
    start_rules("{ name = 'r'; handoff = 'bob'; }");
    const struct event post = opening(1, "ann-bot", REPORT("'One'"));
    EXPECT_TEXT(feed(post), OFFERED("bob"));
    EXPECT_TEXT(feed(post), "");
    EXPECT_TEXT(feed(edit(post, "ann-bot", REPORT("'One'"))), "");
    EXPECT_TEXT(feed(edit(post, "ann-bot", REPORT("'One', 'Two'"))), OFFERED("bob"));
    EXPECT_TEXT(notice_at("data.findings.0.title"), "Two");
    EXPECT_TEXT(notice_at("data.findings.1"), NULL);
}

TEST(an_older_version_is_ignored_but_for_rules_on_new_threads)
{
    start_rules("{ name = 'new'; labels = 'new'; continue = true; }, { name = 'r'; handoff = 'bob'; }");
    const struct event post = opening(1, "ann-bot", REPORT("'One'"));
    const struct event older = edit(post, "ann-bot", REPORT("'Two'"));
    EXPECT_TEXT(feed(edit(post, "ann-bot", REPORT("'Three'"))), OFFERED("bob"));
    EXPECT_TEXT(feed(older), "");
    EXPECT_TEXT(feed(post), "labels");
    EXPECT_CONTAINS(labels_on(1), "new");
}

TEST(a_deleted_comment_that_arrives_late_is_ignored)
{
    start();
    const struct event post = message(1, "ann", "handoff", "'to': 'bob'");
    struct event deletion = post;
    event_retype(&deletion, POST_COMMENT, EVENT_DELETED);
    feed(deletion);
    EXPECT_TEXT(feed(post), "");
}
