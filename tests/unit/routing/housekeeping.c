/* Idle rules, commands, authors, states, and labels made from a post. */
#include "stage.h"

#define WARN                                                                                                 \
    "{ name = 'warn'; match = { idle_for = '60d'; }; unless = { thread_label = 'pinned'; }; labels = "       \
    "'stale'; reply = 'Idle.'; }"
#define CLOSE "{ name = 'close'; match = { idle_for = '7d'; thread_label = 'stale'; }; close = 'outdated'; }"
#define WAKE                                                                                                 \
    "{ name = 'wake'; match = { on = 'discussion_comment.created'; senders = 'anyone'; thread_label = "      \
    "'stale'; }; remove_labels = 'stale'; }"

TEST(an_idle_thread_is_warned_once_and_closed_a_week_later)
{
    start_rules(WARN "," CLOSE);
    feed(opening(1, "mallory", "Hello"));
    EXPECT_TEXT(pass(60 * DAY - 1), "");
    EXPECT_TEXT(pass(1), "comment");
    EXPECT_TEXT(labels_on(1), "stale");
    feed(labelled(1, ROUTER, "stale"));
    EXPECT_TEXT(pass(7 * DAY - SECOND - 1), "");
    EXPECT_TEXT(pass(1), "close outdated");
    EXPECT_TEXT(pass(400 * DAY), "");
}

TEST(a_comment_starts_the_round_anew_even_before_the_label_shows)
{
    start_rules(WARN "," CLOSE "," WAKE);
    feed(opening(1, "mallory", "Hello"));
    pass(60 * DAY);
    struct event spoken = comment(1, "mallory", "Still there");
    spoken.labels = (struct texts){0};
    feed(spoken);
    EXPECT_TEXT(labels_on(1), "");
    EXPECT_TEXT(pass(60 * DAY - 1), "");
    EXPECT_TEXT(pass(1), "comment");
}

TEST(an_exempt_thread_is_left_until_its_label_goes)
{
    start_rules(WARN);
    feed(opening(1, "mallory", "Hello"));
    set_label(1, "octocat", "pinned");
    EXPECT_TEXT(pass(400 * DAY), "");
    EXPECT(!seen.verdict);
    feed(unlabelled(1, "octocat", "pinned"));
    EXPECT_TEXT(pass(60 * DAY), "comment");
}

TEST(an_idle_rule_closes_no_thread_that_has_work)
{
    start_rules("{ name = 'close'; match = { idle_for = '7d'; }; close = true; }");
    ask_bob(1, "f", "high");
    EXPECT_LACKS(pass(100 * DAY), "close");
    EXPECT_NUMBER(handoff_in(1, 0)->state, HANDOFF_ESCALATED);
    EXPECT_CONTAINS(feed(order(EVENT_CANCEL, 1, 0, NULL)), "close resolved");
}

TEST(a_backlog_is_worked_off_at_the_limit_the_oldest_first)
{
    start_with("", "limits = { idle_actions_per_hour = 2; }; rules = (" WARN ");");
    for (int64_t thread = 5; thread > 0; thread--)
        feed(opening(thread, "mallory", "Hello"));
    EXPECT_TEXT(pass(60 * DAY), "comment, comment");
    EXPECT_TEXT(labels_on(4), "stale");
    EXPECT_TEXT(labels_on(3), "");
    EXPECT_TEXT(pass(HOUR), "comment, comment");
    EXPECT_TEXT(labels_on(1), "");
    EXPECT_TEXT(pass(HOUR), "comment");
}

TEST(an_idle_rule_that_does_not_match_or_only_shadows_is_tried_once)
{
    start_rules("{ name = 'shade'; shadow = true; match = { idle_for = '1d'; }; close = true; },"
                "{ name = 'other'; match = { idle_for = '1d'; title = 'Other'; }; close = true; }");
    feed(opening(1, "mallory", "Hello"));
    EXPECT_TEXT(pass(DAY), "");
    EXPECT_TEXT(seen.shadow_rules, "shade");
    pass(100 * DAY);
    EXPECT(!seen.verdict);
}

TEST(a_read_that_shows_a_missed_comment_takes_the_warning_back)
{
    start_rules(WARN "," CLOSE);
    feed(opening(1, "mallory", "Hello"));
    pass(60 * DAY);
    struct event read = befalls(1, "idle", NULL);
    read.last_comment_at = read.opening.updated_at;
    read.editor = "mallory";
    EXPECT_TEXT(feed(read), "labels");
    EXPECT_TEXT(labels_on(1), "");
    EXPECT_TEXT(pass(59 * DAY), "");
}

TEST(a_closed_thread_is_locked_in_time)
{
    start_rules("{ name = 'lock'; match = { idle_for = '30d'; state = 'closed'; }; lock = true; }");
    feed(opening(1, "mallory", "Hello"));
    EXPECT_TEXT(pass(100 * DAY), "");
    feed(befalls(1, "closed", "octocat"));
    EXPECT_CONTAINS(pass(30 * DAY), "lock");
}

TEST(commands_close_and_reopen_for_trusted_people)
{
    start_rules("{ name = 'close'; match = { command = '/close'; }; close = true; react = 'eyes'; },"
                "{ name = 'reopen'; match = { command = 'reopen'; }; reopen = true; }");
    static const char *const idle[][2] = {{"mallory", "/close"},           {"ann-bot", "/close"},
                                          {"octocat", "```\n/close\n```"}, {"octocat", "<!--\n/close\n-->"},
                                          {"octocat", "/closet"},          {"octocat", "/reopen"}};
    for (size_t i = 0; i < COUNT_OF(idle); i++)
        EXPECT_TEXT(feed(comment(1, idle[i][0], idle[i][1])), "");
    EXPECT_TEXT(feed(comment(1, "octocat", "Done.\r\n /Close")), "close resolved, react");
    EXPECT_CONTAINS(feed(comment(1, "octocat", "/reopen")), "reopen");
    EXPECT_TEXT(feed(comment(1, "octocat", "/close")), "close resolved, react");
}

TEST(rules_test_the_author_and_may_reply_again)
{
    start_rules("{ name = 'new'; match = { senders = 'anyone'; author_role = 'first_timer'; }; unless = { "
                "author = 'eve'; }; labels = 'new'; },"
                "{ name = 'ask'; match = { label_removed = 'ok'; }; reply = 'Why?'; reply_again = true; }");
    static const char *const authors[] = {"mallory", "eve", "tool[bot]"};
    for (int64_t i = 0; i < 3; i++) {
        struct event post = opening(i + 1, authors[i], "Hello");
        post.opening.role = "FIRST_TIMER";
        EXPECT_TEXT(feed(post), i ? "" : "labels");
    }
    for (int i = 0; i < 11; i++)
        EXPECT_TEXT(feed(unlabelled(1, "octocat", "ok")), i < 10 ? "comment" : "");
}

TEST(a_template_makes_no_label_that_steers_work)
{
    start_rules(
        "{ name = 'area'; match = { senders = 'anyone'; }; labels = ['a{{form.Area}}', "
        "'handoff:{{form.Area}}']; },"
        "{ name = 'work'; match = { label_added = 'agent-work'; type = 'plain'; }; handoff = 'bob'; }");
    feed(opening(1, "mallory", "### Area\n\nBOB"));
    EXPECT_TEXT(labels_on(1), "aBOB");
    feed(opening(2, "mallory", "### Area\n\ngent-WORK"));
    EXPECT_LACKS(labels_on(2), "agent-");
    feed(opening(3, "mallory", "### Area\n\ngent:ann"));
    EXPECT_LACKS(labels_on(3), "agent:");
}
