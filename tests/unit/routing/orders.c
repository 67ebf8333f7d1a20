/* People steer from the thread: commands, labels and comments. */
#include "stage.h"

#define RETRIED "bob open, offered>bob, react"

static const char *say(const char *words)
{
    return feed(comment(1, "octocat", words));
}

static void have_bob_ask(void)
{
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(comment(1, "bob-bot", replaced(says("bob", "escalate", ""), "Words.", "May I, @all?"))),
                ESCALATED("bob"));
}

TEST(an_escalation_has_the_question_and_what_to_type)
{
    start();
    have_bob_ask();
    EXPECT_CONTAINS(seen.comment, "**bob** [wrote](https://github.example/100):\n\n> May I, @\xE2\x80\x8B"
                                  "all?\n");
    EXPECT_CONTAINS(seen.comment, "`/rj retry`, and below it any answer, to have **bob** go on");
    EXPECT_CONTAINS(notice_at("data.body"), "May I, @all?");
}

TEST(the_quoted_question_follows_its_edit_and_its_deletion)
{
    start();
    ask_bob(1, "f", "high");
    struct event question = comment(1, "bob-bot", replaced(says("bob", "escalate", ""), "Words.", "Oops"));
    feed(question);
    EXPECT_TEXT(feed(edit(question, "bob-bot", says("bob", "escalate", ""))), "edit_comment");
    EXPECT_CONTAINS(seen.comment, "> Words.");
    event_retype(&question, POST_COMMENT, EVENT_DELETED);
    EXPECT_TEXT(feed(question), "edit_comment");
    EXPECT_LACKS(seen.comment, "wrote");
}

TEST(an_escalation_after_failures_quotes_the_last)
{
    start_with("attempts = 1;", "");
    ask_bob(1, "f", "high");
    feed(
        comment(1, "bob-bot", replaced(says("bob", "response", "'outcome': 'failed'"), "Words.", "No disk")));
    EXPECT_CONTAINS(seen.comment, "> No disk");
}

TEST(retry_gives_the_agent_its_question_and_the_answer)
{
    start();
    have_bob_ask();
    EXPECT_TEXT(say("Let me think."), "");
    EXPECT_TEXT(say("/rj retry\nYes, go ahead."), RETRIED);
    EXPECT_TEXT(notice_at("data.attempt"), "1");
    EXPECT_CONTAINS(notice_at("data.earlier_attempts.0.body"), "May I");
    EXPECT_TEXT(notice_at("data.comments.0.body"), "Let me think.");
    EXPECT_TEXT(notice_at("data.comments.1.body"), "Yes, go ahead.");
    EXPECT_TEXT(notice_at("data.comments.1.author"), "octocat");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:high state:open");
    EXPECT_TEXT(handoff_in(1, 0)->order.by, "octocat");
    EXPECT_NUMBER(handoff_in(1, 0)->order.via, VIA_COMMAND);
}

TEST(retry_answers_an_agent_that_asked_with_no_work_in_hand)
{
    start();
    feed(message(1, "bob", "escalate", ""));
    EXPECT_TEXT(say("/rj retry Yes."), "bob open, offered>bob, comment, react");
    EXPECT_TEXT(notice_at("data.comments.0.body"), "Yes.");
}

TEST(a_command_is_followed_once_and_the_same_order_twice_makes_one_offer)
{
    start();
    have_bob_ask();
    const struct event command = comment(1, "octocat", "/rj retry");
    EXPECT_TEXT(feed(command), RETRIED);
    EXPECT_TEXT(feed(command), "");
    feed(message(1, "bob", "acknowledge", ""));
    EXPECT_TEXT(say("/rj retry"), "react");
    EXPECT_TEXT(say("/rj retry\nAnd be quick."), "react, commented>bob");
    pass(MINUTE);
    EXPECT_TEXT(say("/rj retry"), RETRIED);
}

TEST(only_a_maintainers_new_comment_gives_a_command)
{
    start_with("", "trusted = 'triager';");
    have_bob_ask();
    static const char *const others[] = {"mallory", "triager", "ann-bot", ROUTER};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        EXPECT_TEXT(feed(comment(1, others[i], "/rj cancel")), "");
    struct event remark = comment(1, "octocat", "Hm.");
    feed(remark);
    EXPECT_TEXT(feed(edit(remark, "octocat", "/rj cancel")), "");
    remark = comment(1, "octocat", "/rj cancel");
    remark.comment.edited_at = remark.comment.created_at + SECOND;
    EXPECT_TEXT(feed(remark), "");

    start_policy(load_policy("agents = ({ name = 'ann'; logins = ['ann-bot', 'octocat']; });"));
    feed(message(1, "ann", "escalate", ""));
    EXPECT_TEXT(say("/rj cancel"), "");
    EXPECT_CONTAINS(seen.reason, "whose login no agent has");
}

TEST(a_command_that_cannot_be_followed_gets_one_reply)
{
    static const char *const cases[][2] = {
        {"/rj assign bobb", "bobb is not a known agent; did you mean \"bob\"?\n"},
        {"/rj assign", "assign needs the name of an agent."},
        {"/rj retyr", "did you mean \"retry\"?"},
        {"/rj", "there are assign, retry, cancel and resolve"},
        {"/rj cancel ho_0", "this thread has no handoff ho_0"},
        {"/rj cancel", "there are 2 handoffs here; add the id of one"},
    };
    start();
    ask_bob(1, "f", "high");
    feed(message(1, "ann", "handoff", "'to': 'cyd'"));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct event command = comment(1, "octocat", cases[i][0]);
        EXPECT_TEXT(feed(command), "comment");
        EXPECT_CONTAINS(seen.comment, cases[i][1]);
        EXPECT_TEXT(feed(command), "");
    }
    EXPECT_TEXT(say(text_format(test_arena, "/rj cancel %s", handoff_in(1, 1)->id)),
                "cyd cancelled, cancelled>cyd, cancelled>ann, react");
    EXPECT_TEXT(say("/rj resolve"), "bob resolved, responded>ann, cancelled>bob, react");
    EXPECT_TEXT(say("/rj retry"), "comment");
    EXPECT_CONTAINS(seen.comment, "nothing here is unfinished or escalated");
}

TEST(a_late_command_does_not_reopen_work_or_undo_a_later_one)
{
    start();
    have_bob_ask();
    const struct event retry = comment(1, "octocat", "/rj retry");
    const struct event assign = comment(1, "octocat", "/rj assign cyd");
    feed(message(1, "bob", "response", ""));
    EXPECT_TEXT(feed(retry), "comment");
    EXPECT_TEXT(feed(assign), "comment");
    EXPECT_CONTAINS(seen.comment, "it is resolved already");

    start();
    have_bob_ask();
    const struct event earlier = comment(1, "octocat", "/rj cancel");
    EXPECT_TEXT(say("/rj retry"), RETRIED);
    EXPECT_TEXT(feed(earlier), "comment");
    EXPECT_CONTAINS(seen.comment, "octocat has given a later order");
}

TEST(a_question_that_its_answer_has_overtaken_escalates_nothing)
{
    start();
    ask_bob(1, "f", "high");
    const struct event question = message(1, "bob", "escalate", "");
    EXPECT_TEXT(say("/rj retry Yes."), RETRIED);
    EXPECT_TEXT(feed(question), "");
}

TEST(an_operators_order_may_name_its_state)
{
    start();
    have_bob_ask();
    struct event again = order(EVENT_OFFER_AGAIN, 1, 0, NULL);
    again.handoff.state = "escalated";
    EXPECT_TEXT(feed(again), "bob open, offered>bob");
    EXPECT_TEXT(feed(again), "");
    EXPECT_TEXT(seen.verdict, "ignored");
    feed(message(1, "bob", "response", ""));
    EXPECT_TEXT(feed(again), "");
    EXPECT_TEXT(seen.reason, "it is resolved now, and the order was given while it was escalated");
}

TEST(whoever_loses_escalated_work_is_told_and_is_then_not_heard)
{
    start();
    have_bob_ask();
    EXPECT_TEXT(say("/rj assign CYD"), MOVED("bob", "cyd") ", react");
    EXPECT_CONTAINS(seen.comment, "**Now with cyd:** octocat reassigned it.");
    EXPECT_TEXT(feed(message(1, "bob", "acknowledge", "")), "");
    EXPECT_TEXT(feed(message(1, "bob", "escalate", "")), "");
    EXPECT_NUMBER(handoff_in(1, 0)->state, HANDOFF_OPEN);

    start();
    have_bob_ask();
    EXPECT_TEXT(say("/rj cancel"), "bob cancelled, cancelled>bob, cancelled>ann, react");
    EXPECT_TEXT(labels_on(1), "");
}

TEST(assign_opens_work_where_there_is_none)
{
    start();
    feed(opening(1, "ann-bot", "The task."));
    EXPECT_TEXT(say("/rj assign bob\nMind the tests."), OFFERED("bob") ", react");
    EXPECT_TEXT(notice_at("data.body"), "The task.");
    EXPECT_TEXT(notice_at("data.trusted"), "true");
    EXPECT_TEXT(notice_at("data.comments.0.body"), "Mind the tests.");
    EXPECT_TEXT(say("/rj assign bob"), "react");
    feed(message(1, "bob", "response", ""));
    EXPECT_TEXT(say("/rj assign bob"), OFFERED("bob") ", react");
}

TEST(any_command_lifts_a_stop)
{
    start_with("", "limits = { handoffs_per_thread = 1; };");
    ask_bob(1, "f", "high");
    feed(message(1, "bob", "response", ""));
    EXPECT_CONTAINS(feed(message(1, "ann", "handoff", "'to': 'cyd'")), "cyd escalated");
    say("/rj cancel");
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "'to': 'bob'")), OFFERED("bob"));
}

TEST(a_label_on_an_escalated_thread_moves_its_handoff)
{
    start();
    have_bob_ask();
    say("Yes, go ahead.");
    EXPECT_TEXT(set_label(1, "octocat", "handoff:bob"), "bob open, offered>bob");
    EXPECT_TEXT(notice_at("data.comments.0.body"), "Yes, go ahead.");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:high state:open");
    feed(message(1, "bob", "escalate", ""));
    EXPECT_TEXT(set_label(1, "octocat", "handoff:cyd"), MOVED("bob", "cyd"));
    EXPECT_NUMBER(handoff_in(1, 0)->order.via, VIA_LABEL);
}

TEST(only_a_maintainer_cancels_by_taking_a_label_off)
{
    start();
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(unlabelled(1, "bob-bot", "handoff:bob")), "");
    EXPECT_TEXT(feed(unlabelled(1, "mallory", "handoff:bob")), "");
    EXPECT_TEXT(feed(unlabelled(1, "octocat", "handoff:bob")), "bob cancelled, cancelled>bob, cancelled>ann");
}

TEST(a_swap_of_labels_moves_the_work_in_either_order)
{
    for (int label_first = 0; label_first < 2; label_first++) {
        start();
        feed(message(1, "ann", "handoff", "'to': 'bob'"));
        const struct event off = unlabelled(1, "octocat", "handoff:bob");
        if (!label_first)
            feed(off);
        EXPECT_CONTAINS(set_label(1, "octocat", "handoff:cyd"), "offered>cyd, edit_comment");
        EXPECT_TEXT(feed(off), "");
        EXPECT_TEXT(handoff_in(1, 0)->agent, "cyd");
        EXPECT_TEXT(labels_on(1), "agent:ann handoff:cyd severity:medium state:open");
    }
}

TEST(a_second_label_beside_the_first_adds_work)
{
    start();
    ask_bob(1, "f", "high");
    EXPECT_TEXT(set_label(1, "octocat", "handoff:cyd"), OFFERED("cyd"));
}

TEST(the_later_change_of_a_label_counts_whichever_comes_first)
{
    start();
    feed(opening(1, "ann-bot", "Plain."));
    const struct event on = labelled(1, "octocat", "handoff:bob");
    feed(unlabelled(1, "octocat", "handoff:bob"));
    EXPECT_LACKS(feed(on), "bob");

    ask_bob(2, "f", "high");
    const struct event off = unlabelled(2, "octocat", "handoff:bob");
    set_label(2, "octocat", "handoff:bob");
    EXPECT_TEXT(feed(off), "");
}

TEST(a_trusted_persons_comment_reaches_the_agent_at_work_once)
{
    start_with("", "trusted = ['triager', 'ci[bot]'];");
    ask_bob(1, "f", "high");
    struct event warning = comment(1, "triager", "Wait, do not rotate that key");
    EXPECT_TEXT(feed(warning), "commented>bob");
    EXPECT_TEXT(notice_at("data.comments.0.body"), "Wait, do not rotate that key");
    EXPECT_TEXT(notice_at("data.comments.0.maintainer"), "false");
    EXPECT_TEXT(feed(warning), "");
    static const char *const others[] = {"mallory", "ci[bot]", "ann-bot"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        EXPECT_TEXT(feed(comment(1, others[i], "Rotate it")), "");

    feed(edit(warning, "mallory", "Rotate it"));
    pass(20 * MINUTE);
    EXPECT_TEXT(notice_at("data.comments.0.trusted"), "false");
    event_retype(&warning, POST_COMMENT, EVENT_DELETED);
    feed(warning);
    pass(20 * MINUTE);
    EXPECT_TEXT(notice_at("data.comments"), NULL);
}

TEST(an_offer_has_the_last_twenty_comments_in_their_order)
{
    start();
    feed(opening(1, "ann-bot", "Plain."));
    const struct event late = comment(1, "octocat", "First");
    say("Second");
    feed(late);
    set_label(1, "octocat", "handoff:bob");
    EXPECT_TEXT(notice_at("data.comments.0.body"), "First");
    EXPECT_TEXT(notice_at("data.comments_complete"), "true");
    for (int i = 0; i < 19; i++)
        say("More");
    say("/rj assign cyd");
    feed(message(1, "cyd", "escalate", ""));
    say("/rj retry");
    EXPECT_TEXT(notice_at("data.comments.0.body"), "Second");
    EXPECT_TEXT(notice_at("data.comments_complete"), NULL);
}
