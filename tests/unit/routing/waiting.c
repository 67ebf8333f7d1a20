/* Queues, deadlines, fallbacks and repeats. */
#include "stage.h"

#define QUEUED "bob queued, comment"
#define ITS_TURN "bob open, offered>bob"

static const char *report(int64_t thread, const char *severity)
{
    return feed(message(
        thread, "ann", "report",
        text_format(test_arena, "'to': 'bob', 'findings': [{'title': 'Rust', 'severity': '%s'}]", severity)));
}

static const char *cyd_asks_bob(int64_t thread, const char *fingerprint)
{
    return feed(message(thread, "cyd", "handoff",
                        text_format(test_arena, "'to': 'bob', 'finding_fingerprint': '%s'", fingerprint)));
}

TEST(the_queue_serves_the_highest_priority_and_then_the_oldest)
{
    start_with("capacity = 1;", "");
    ask_bob(1, "a", "low");
    EXPECT_TEXT(ask_bob(2, "b", "low"), QUEUED);
    EXPECT_TEXT(labels_on(2), "agent:ann handoff:bob severity:low state:open");
    ask_bob(3, "c", "high");
    ask_bob(4, "d", "high");
    ask_bob(5, "e", "info");
    set_label(5, "octocat", "severity:critical");
    static const int64_t turns[] = {1, 5, 3, 4, 2};
    for (size_t i = 1; i < COUNT_OF(turns); i++) {
        EXPECT_TEXT(feed(message(turns[i - 1], "bob", "acknowledge", "")), "bob acknowledged");
        EXPECT_TEXT(feed(message(turns[i - 1], "bob", "response", "")), RESOLVED ", " ITS_TURN);
        EXPECT_TEXT(notice_at("data.number"), text_number(test_arena, turns[i]));
    }
}

TEST(the_hourly_limit_lets_go_after_an_hour)
{
    start_with("", "limits = { offers_per_hour = 1; };");
    ask_bob(1, "a", "low");
    feed(message(1, "bob", "response", ""));
    EXPECT_TEXT(ask_bob(2, "b", "low"), QUEUED);
    EXPECT_TEXT(pass(HOUR - 2 * SECOND - 1), "");
    EXPECT_TEXT(pass(1), ITS_TURN);
}

TEST(a_paused_agents_queue_is_escalated)
{
    start_with("capacity = 0;", "");
    EXPECT_TEXT(ask_bob(1, "a", "low"), QUEUED);
    EXPECT_TEXT(pass(DAY - 1), "");
    EXPECT_TEXT(pass(1), ESCALATED("bob"));
}

TEST(silence_brings_new_offers_then_the_fallback_then_a_person)
{
    start_with("attempts = 2; acknowledge_within = '5m'; fallback = ['ann', 'cyd'];", "");
    ask_bob(1, "f", "high");
    const char *const first_id = notice_at("id");
    EXPECT_TEXT(pass(5 * MINUTE - 1), "");
    EXPECT_TEXT(pass(1), ITS_TURN);
    EXPECT_TEXT(notice_at("data.attempt"), "2");
    EXPECT(!text_equal(notice_at("id"), first_id));
    EXPECT_TEXT(pass(5 * MINUTE), MOVED("bob", "cyd"));
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:cyd severity:high state:open");
    EXPECT_TEXT(pass(20 * MINUTE - 1), "");
    EXPECT_TEXT(pass(1), ESCALATED("cyd"));
    EXPECT_TEXT(notice_at("data.reason"), "cyd did not acknowledge within 20m, after 3 offers to bob, cyd");
    EXPECT_TEXT(pass(30 * DAY), "");
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), "cyd resolved, responded>ann, cancelled>cyd");
}

TEST(the_time_to_respond_runs_from_the_first_acknowledgement)
{
    start();
    ask_bob(1, "f", "high");
    pass(10 * MINUTE);
    feed(message(1, "bob", "acknowledge", ""));
    EXPECT_TEXT(feed(message(1, "bob", "acknowledge", "")), "");
    EXPECT_TEXT(pass(2 * HOUR - SECOND - 1), "");
    EXPECT_TEXT(pass(1), ITS_TURN);
    EXPECT_CONTAINS(labels_on(1), "state:open");
}

TEST(a_triggered_job_need_not_acknowledge)
{
    start_with("trigger = 'http://127.0.0.1:9/t';", "");
    ask_bob(1, "f", "high");
    EXPECT_TEXT(pass(2 * HOUR - 1), "");
    EXPECT_TEXT(pass(1), "bob open, trigger>bob, offered>bob");
}

static struct decision decide_deadline(int64_t told_after)
{
    struct handoff *handoff = ARENA_NEW(test_arena, struct handoff);
    *handoff = *handoff_in(1, 0);
    const struct situation situation = {
        .policy = load_policy("agents = ({ name = 'bob'; });"),
        .event = &(struct event){.type = INTERNAL_EVENT(EVENT_DEADLINE), .handoff.id = handoff->id},
        .thread = &(struct thread){.id = 1, .repository.name = "acme/plane", .handoffs = {&handoff, 1, 0}},
        .post = &(struct post_memory){0},
        .reading = &(struct reading){0},
        .facts.told_at = told_after ? handoff->offered_at + told_after : 0,
        .now = handoff->due_at,
    };
    return decide(test_arena, &situation, NULL);
}

TEST(the_routers_delay_in_telling_an_agent_moves_the_deadline)
{
    start();
    ask_bob(1, "f", "high");
    const int64_t due_at = handoff_in(1, 0)->due_at;
    const struct decision late = decide_deadline(7 * MINUTE), untold = decide_deadline(0);
    EXPECT_NUMBER(late.ruling.handoffs.count + untold.ruling.handoffs.count, 0);
    EXPECT_NUMBER(late.thread.handoffs.items[0]->due_at, due_at + 7 * MINUTE);
    EXPECT_NUMBER(untold.thread.handoffs.items[0]->due_at, due_at + 20 * MINUTE);
}

TEST(a_failure_counts_as_a_miss_against_its_own_agent_only)
{
    start_with("attempts = 2; retry_after = '0'; fallback = 'cyd';", "");
    ask_bob(1, "f", "high");
    const char *const failed = "'outcome': 'failed'";
    EXPECT_TEXT(feed(message(1, "bob", "response", failed)), "bob open, responded>ann, offered>bob");
    EXPECT_TEXT(feed(message(1, "bob", "response", failed)),
                "cyd open, responded>ann, cancelled>bob, offered>cyd, edit_comment");
    EXPECT_TEXT(feed(message(1, "bob", "response", failed)), "responded>ann");
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), "cyd resolved, responded>ann, cancelled>cyd");
}

TEST(a_former_agents_acknowledgement_does_not_cost_a_queued_fallback_its_offer)
{
    start_with("attempts = 1; fallback = 'cyd';", "limits = { offers_per_hour = 1; };");
    feed(message(2, "ann", "handoff", "'to': 'cyd'"));
    feed(message(2, "cyd", "response", ""));
    ask_bob(1, "f", "high");
    EXPECT_TEXT(pass(20 * MINUTE), "cyd queued, cancelled>bob, edit_comment");
    feed(message(1, "bob", "acknowledge", ""));
    EXPECT_TEXT(pass(40 * MINUTE), "cyd open, offered>cyd");
}

TEST(a_repeat_joins_and_its_sender_hears_the_outcome)
{
    start();
    ask_bob(1, "f", "medium");
    EXPECT_TEXT(cyd_asks_bob(2, "f"), "bob joined");
    EXPECT_TEXT(cyd_asks_bob(2, "f"), "");
    EXPECT_TEXT(labels_on(2), "");
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), RESOLVED ", bob resolved, responded>cyd");
    EXPECT_TEXT(notice_at("data.joined"), handoff_in(1, 0)->id);
    EXPECT_TEXT(cyd_asks_bob(3, "f"), OFFERED("bob"));
}

TEST(another_agent_repository_or_a_higher_severity_is_no_repeat)
{
    start();
    ask_bob(1, "f", "medium");
    EXPECT_TEXT(feed(message(2, "ann", "handoff", "'to': 'cyd', 'finding_fingerprint': 'f'")),
                OFFERED("cyd"));
    struct event elsewhere = message(3, "ann", "handoff", "'to': 'bob', 'finding_fingerprint': 'f'");
    elsewhere.repository_id = 2;
    EXPECT_TEXT(feed(elsewhere), OFFERED("bob"));
    EXPECT_TEXT(ask_bob(4, "f", "low"), "bob joined");
    EXPECT_TEXT(ask_bob(5, "f", "high"), OFFERED("bob"));
}

TEST(a_repeated_report_hears_once_and_is_no_news_until_repeat_after)
{
    start();
    report(1, "low");
    EXPECT_TEXT(report(2, "low"), "bob joined");
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), RESOLVED ", bob resolved");
    pass(7 * DAY - 2 * SECOND);
    EXPECT_TEXT(report(3, "low"), "");
    EXPECT_TEXT(report(4, "low"), OFFERED("bob"));
    feed(message(4, "bob", "response", ""));
    EXPECT_TEXT(report(5, "high"), OFFERED("bob"));
}

TEST(an_escalated_handoff_is_joined_until_repeat_after_even_once_it_fell_back)
{
    start_with("attempts = 1; fallback = 'cyd';", "");
    ask_bob(1, "f", "medium");
    pass(HOUR);
    EXPECT_TEXT(ask_bob(2, "f", "medium"), "bob escalated, escalated>ann");
    pass(7 * DAY);
    EXPECT_TEXT(ask_bob(3, "f", "medium"), OFFERED("bob"));
    EXPECT_TEXT(feed(message(1, "cyd", "response", "")), "cyd resolved, responded>ann, " RESOLVED);
}

TEST(followers_take_over_from_a_closed_thread_but_not_from_an_operators_cancel)
{
    start();
    ask_bob(1, "f", "medium");
    cyd_asks_bob(2, "f");
    ask_bob(3, "f", "medium");
    EXPECT_TEXT(feed(befalls(1, "closed", "octocat")),
                "bob cancelled, cancelled>bob, cancelled>ann, bob cancelled, " OFFERED(
                    "bob") ", bob cancelled, bob joined");
    EXPECT_TEXT(feed(order(EVENT_CANCEL, 2, 1, NULL)),
                "bob cancelled, cancelled>bob, cancelled>cyd, bob cancelled, cancelled>ann");
}

TEST(a_takeover_loses_none_of_the_findings_that_joined)
{
    start();
    feed(message(
        1, "ann", "report",
        "'to': 'bob', 'findings': [{'title': 'F', 'fingerprint': 'f'}, {'title': 'G', 'fingerprint': 'g'}]"));
    cyd_asks_bob(2, "f");
    cyd_asks_bob(2, "g");
    feed(befalls(1, "closed", "octocat"));
    EXPECT_TEXT(ask_bob(3, "f", "medium"), "bob joined");
    EXPECT_TEXT(ask_bob(4, "g", "medium"), "bob joined");
}

TEST(a_follower_in_a_deleted_thread_takes_nothing_over)
{
    start();
    ask_bob(1, "f", "medium");
    cyd_asks_bob(2, "f");
    pass(HOUR);
    feed(befalls(2, "deleted", "octocat"));
    feed(order(EVENT_OFFER_AGAIN, 1, 0, NULL));
    EXPECT_LACKS(feed(befalls(1, "closed", "octocat")), "offered");
}
