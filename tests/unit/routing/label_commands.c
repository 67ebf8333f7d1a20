/* What people do: labels, closing, and an operator's orders. */
#include "stage.h"

TEST(a_handoff_label_hands_off_the_opening_post)
{
    start();
    feed(opening(1, "ann-bot", "Plain."));
    EXPECT_TEXT(set_label(1, "octocat", "handoff:bob"), OFFERED("bob"));
    EXPECT_TEXT(notice_at("data.from"), "ann");
    EXPECT_TEXT(notice_at("data.findings.0.title"), "Loose bolt");
    EXPECT_TEXT(set_label(1, "octocat", "handoff:bob"), "");
    EXPECT_TEXT(set_label(1, "octocat", "handoff:nobody"), "");
    feed(message(1, "bob", "response", ""));
    EXPECT_TEXT(set_label(1, "octocat", "handoff:bob"), OFFERED("bob"));
}

TEST(a_post_and_its_label_make_one_handoff_in_either_order)
{
    start();
    const struct event post = opening(1, "ann-bot", says("ann", "handoff", "'to': 'bob'"));
    EXPECT_TEXT(set_label(1, "ann-bot", "handoff:bob"), OFFERED("bob"));
    EXPECT_TEXT(notice_at("data.trusted"), "false");
    EXPECT_TEXT(feed(post), "labels");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:medium state:open");
    EXPECT(handoff_in(1, 0)->message.trusted);
    ask_bob(2, "f", "low");
    const struct event label = labelled(2, "ann-bot", "handoff:bob");
    feed(message(2, "bob", "response", ""));
    EXPECT_LACKS(feed(label), "bob");
}

TEST(a_late_handoff_label_is_no_news_after_a_fallback_has_answered)
{
    start_with("attempts = 1; fallback = 'cyd';", "");
    ask_bob(1, "f", "low");
    const struct event label = labelled(1, "ann-bot", "handoff:bob");
    pass(20 * MINUTE);
    feed(message(1, "cyd", "response", ""));
    EXPECT_LACKS(feed(label), "bob");
}

TEST(a_label_event_counts_once)
{
    start();
    ask_bob(1, "f", "low");
    const struct event label = labelled(1, "bob-bot", "state:acknowledged");
    EXPECT_TEXT(feed(label), "bob acknowledged");
    pass(2 * HOUR);
    EXPECT_TEXT(feed(label), "");
}

TEST(a_severity_label_replaces_the_others)
{
    start();
    ask_bob(1, "f", "high");
    const struct event older = labelled(1, "octocat", "severity:critical");
    EXPECT_TEXT(set_label(1, "octocat", "severity:low"), "labels");
    feed(older);
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:low state:open");
    EXPECT_TEXT(handoff_in(1, 0)->priority, "low");
}

TEST(a_state_label_answers_for_an_agents_own_or_a_maintainers_whole_thread)
{
    start();
    ask_bob(1, "f", "high");
    feed(message(1, "ann", "handoff", "'to': 'cyd'"));
    EXPECT_TEXT(set_label(1, "cyd-bot", "state:acknowledged"), "cyd acknowledged");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob handoff:cyd severity:high state:open");
    EXPECT_TEXT(set_label(1, "bob-bot", "state:resolved"), RESOLVED);
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:cyd severity:high state:acknowledged");
    feed(message(1, "ann", "handoff", "'to': 'bob'"));
    EXPECT_TEXT(set_label(1, "octocat", "state:resolved"),
                "cyd resolved, bob resolved, responded>ann, cancelled>cyd, responded>ann, cancelled>bob");
    EXPECT_TEXT(labels_on(1), "agent:ann severity:high state:resolved");
}

TEST(a_label_that_contradicts_the_handoffs_is_taken_off)
{
    start();
    ask_bob(1, "f", "high");
    set_label(1, "cyd-bot", "state:resolved");
    set_label(1, "octocat", "bug");
    EXPECT_TEXT(labels_on(1), "agent:ann bug handoff:bob severity:high state:open");
    feed(opening(2, "ann-bot", says("ann", "report", "'findings': [{'title': 'F', 'fingerprint': 'f'}]")));
    EXPECT_TEXT(set_label(2, "octocat", "handoff:bob"), "bob joined");
    EXPECT_TEXT(labels_on(2), "");
    EXPECT_TEXT(set_label(3, "octocat", "severity:low"), "");
}

TEST(labels_take_the_prefix_and_an_unranked_severity_has_none)
{
    start_with("", "label_prefix = 'rj/';");
    ask_bob(1, "f", "info");
    EXPECT_TEXT(set_label(1, "octocat", "state:resolved"), "");
    EXPECT_TEXT(labels_on(1), "rj/agent:ann rj/handoff:bob rj/state:open state:resolved");
    EXPECT_CONTAINS(set_label(1, "octocat", "rj/state:resolved"), RESOLVED);
}

TEST(closing_deleting_or_transferring_cancels_whoever_did_it)
{
    static const char *const actions[] = {"closed", "deleted", "transferred"};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        start_with("capacity = 1;", "");
        ask_bob(1, "f", "high");
        ask_bob(2, "g", "high");
        const struct event late = message(1, "ann", "handoff", "'to': 'cyd'");
        EXPECT_TEXT(feed(befalls(1, actions[i], "mallory")),
                    "bob cancelled, cancelled>bob, cancelled>ann, bob open, offered>bob");
        EXPECT_TEXT(feed(late), i ? "" : "cyd cancelled, cancelled>ann");
    }
}

TEST(a_closed_thread_loses_its_labels_and_takes_new_work)
{
    start();
    ask_bob(1, "f", "high");
    feed(befalls(1, "closed", "octocat"));
    EXPECT_TEXT(labels_on(1), "");
    EXPECT_TEXT(feed(message(1, "bob", "response", "'action_requested': 'fix'")), "responded>ann");
    EXPECT_TEXT(
        feed(message(1, "ann", "handoff", "'to': 'bob', 'finding_fingerprint': 'f', 'priority': 'high'")),
        OFFERED("bob"));
    /* Its finding is in hand again, so there is nothing to revive. */
    EXPECT_TEXT(feed(befalls(1, "reopened", "octocat")), "");
}

TEST(reopening_revives_what_the_close_cancelled_in_either_order)
{
    for (int swapped = 0; swapped < 2; swapped++) {
        start();
        ask_bob(1, "f", "high");
        const struct event closed = befalls(1, "closed", "octocat"),
                           reopened = befalls(1, "reopened", "octocat");
        feed(swapped ? reopened : closed);
        EXPECT_TEXT(feed(swapped ? closed : reopened), swapped ? "" : "bob open, offered>bob");
        EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:high state:open");
    }
}

TEST(an_operator_offers_again_reassigns_and_cancels)
{
    start();
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(order(EVENT_OFFER_AGAIN, 1, 0, NULL)), "bob open, offered>bob");
    EXPECT_TEXT(feed(order(EVENT_REASSIGN, 1, 0, "dan")), "");
    EXPECT_TEXT(seen.reason, "dan is not a known agent");
    EXPECT_TEXT(feed(order(EVENT_REASSIGN, 1, 0, "cyd")), MOVED("bob", "cyd"));
    EXPECT_TEXT(feed(order(EVENT_CANCEL, 1, 0, NULL)), "cyd cancelled, cancelled>cyd, cancelled>ann");
    EXPECT_TEXT(feed(order(EVENT_CANCEL, 1, 0, NULL)), "");
    EXPECT_TEXT(seen.verdict, "refused");
    EXPECT_TEXT(feed((struct event){.type = INTERNAL_EVENT(EVENT_CANCEL), .handoff.id = "ho_0"}), "");
    EXPECT_TEXT(seen.reason, "there is no such handoff");
    feed(message(2, "ann", "handoff", ""));
    EXPECT_TEXT(feed(order(EVENT_REASSIGN, 2, 0, "robert")), "bob open, offered>bob, comment");
}
