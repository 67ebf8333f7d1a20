/* Answers, their order, hops, and the notices that they cause. */
#include "stage.h"

#define FIX "'action_requested': 'fix'"

static const char *naming(int64_t thread, size_t index)
{
    return text_format(test_arena, "'handoff_id': '%s'", handoff_in(thread, index)->id);
}

static void ask_bob_twice(void)
{
    start();
    ask_bob(1, "f", "low");
    feed(message(1, "ann", "handoff", "'to': 'bob', 'finding_fingerprint': 'g'"));
}

TEST(a_whole_cycle_takes_one_comment)
{
    start();
    EXPECT_TEXT(ask_bob(1, "f", "high"), OFFERED("bob"));
    const char *const respond_with = notice_at("data.respond_with");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:high state:open");
    EXPECT_TEXT(feed(message(1, "bob", "acknowledge", "")), "bob acknowledged");
    EXPECT_TEXT(sorted(&seen.withdrawn), handoff_in(1, 0)->id);
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:high state:acknowledged");
    EXPECT_TEXT(feed(comment(1, ROUTER, text_format(test_arena, "Tightened.\n\n%s", respond_with))),
                RESOLVED);
    EXPECT_CONTAINS(notice_at("data.body"), "Tightened.");
    EXPECT_TEXT(notice_at("data.outcome"), "done");
    EXPECT_TEXT(labels_on(1), "agent:ann severity:high state:resolved");
    EXPECT_TEXT(pass(30 * DAY), "");
}

TEST(an_offer_and_its_comment_hold_the_documented_fields)
{
    static const char *const notice[][2] = {
        {"type", "handoff.offered"},
        {"timestamp", "2024-10-04T00:00:01Z"},
        {"data.attempt", "1"},
        {"data.from", "ann"},
        {"data.to", "bob"},
        {"data.priority", "high"},
        {"data.action_requested", "review"},
        {"data.repository", "acme/plane"},
        {"data.number", "1"},
        {"data.url", "https://github.example/1"},
        {"data.title", "Loose bolt"},
        {"data.trusted", "true"},
        {"data.meta.run_id", "r"},
        {"data.findings.0.fingerprint", "f"},
        {"data.findings.0.severity", "high"},
        {"data.findings.0.labels", "[ ]"},
    };
    static const char *const block[] = {
        "'version': '1'",
        "'from': 'ann'",
        "'to': 'bob'",
        "'message_type': 'handoff'",
        "'priority': 'high'",
        "'finding_fingerprint': 'f'",
        "'finding_fingerprints'",
        "'campaign_id': 'c'",
        "'run_id': 'r'",
        "'thread_id': 'discussion-1'",
        "'timestamp': '2024-10-04T00:00:01Z'",
        "'action_requested': 'review'",
        "'line': 7",
        "'via': 'rj-router'",
    };
    start();
    feed(opening(1, "ann-bot",
                 says("ann", "handoff",
                      "'to': 'robert', 'priority': 'high', 'finding_fingerprint': 'f', 'campaign_id': 'c',"
                      "'run_id': 'r', 'thread_id': 'discussion-9', 'context': {'line': 7}")));
    for (size_t i = 0; i < COUNT_OF(notice); i++)
        EXPECT_TEXT(notice_at(notice[i][0]), notice[i][1]);
    for (size_t i = 0; i < COUNT_OF(block); i++)
        EXPECT_CONTAINS(seen.comment, quoted(block[i]));
    EXPECT_TEXT(notice_at("data.handoff_id"), handoff_in(1, 0)->id);
    EXPECT_CONTAINS(seen.comment, quoted(naming(1, 0)));
}

TEST(a_notice_goes_every_way_and_a_trigger_only_for_offers)
{
    start_with("push = { url = 'http://127.0.0.1:9/p'; secret_file = 's'; }; dispatch = 'acme/bob';"
               "trigger = 'http://127.0.0.1:9/t';",
               "");
    EXPECT_TEXT(ask_bob(1, "f", "low"),
                "bob open, comment, dispatch>bob, push>bob, trigger>bob, offered>bob");
    EXPECT_TEXT(feed(befalls(1, "closed", "octocat")),
                "bob cancelled, dispatch>bob, push>bob, cancelled>bob, cancelled>ann");
}

TEST(only_an_agent_that_was_asked_may_answer)
{
    start();
    ask_bob(1, "f", "low");
    EXPECT_TEXT(feed(message(1, "cyd", "response", naming(1, 0))), "");
    EXPECT_TEXT(feed(message(1, "ann", "acknowledge", "")), "");
    EXPECT_TEXT(feed(message(2, "bob", "response", naming(1, 0))), "");
    EXPECT_TEXT(feed(comment(1, "octocat", says("octocat", "response", ""))), RESOLVED ", cancelled>bob");
}

TEST(an_answer_finds_its_handoff_by_id_then_fingerprint_then_as_the_only_one)
{
    ask_bob_twice();
    EXPECT_TEXT(feed(message(1, "bob", "acknowledge",
                             text_format(test_arena, "%s, 'finding_fingerprint': 'f'", naming(1, 1)))),
                "bob acknowledged");
    EXPECT_NUMBER(handoff_in(1, 1)->state, HANDOFF_ACKNOWLEDGED);
    EXPECT_TEXT(feed(message(1, "bob", "response", "'finding_fingerprints': ['x', 'f']")), RESOLVED);
    EXPECT_NUMBER(handoff_in(1, 0)->state, HANDOFF_RESOLVED);
    EXPECT_TEXT(feed(message(1, "bob", "response", "'finding_fingerprint': 'invented'")), RESOLVED);
    EXPECT_NUMBER(handoff_in(1, 1)->state, HANDOFF_RESOLVED);
}

TEST(an_answer_that_is_ambiguous_or_names_no_handoff_can_be_corrected)
{
    ask_bob_twice();
    const struct event vague = message(1, "bob", "response", "");
    EXPECT_TEXT(feed(vague), "comment, refused>bob");
    EXPECT_TEXT(feed(edit(vague, "bob-bot", says("bob", "response", naming(1, 0)))), RESOLVED);
    const struct event wrong = message(1, "bob", "response", "'handoff_id': 'ho_typo'");
    EXPECT_TEXT(feed(wrong), "comment, refused>bob");
    EXPECT_TEXT(feed(edit(wrong, "bob-bot", says("bob", "response", naming(1, 1)))), RESOLVED);
}

TEST(each_response_reaches_the_originator_once_up_to_a_limit)
{
    start_with("", "limits = { rounds_per_thread = 1; };");
    ask_bob(1, "f", "low");
    const struct event response = message(1, "bob", "response", "");
    EXPECT_TEXT(feed(response), RESOLVED);
    EXPECT_TEXT(feed(response), "");
    EXPECT_TEXT(feed(edit(response, "bob-bot", response.comment.body)), "");
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), "responded>ann");
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), "");
    EXPECT_TEXT(feed(message(1, "bob", "acknowledge", "")), "");
}

TEST(an_answer_that_outruns_its_handoff_spares_the_offer)
{
    start();
    const struct event first = message(1, "ann", "handoff", "'to': 'bob'");
    const struct event second = message(2, "ann", "handoff", "'to': 'bob'");
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), "");
    EXPECT_TEXT(feed(message(2, "bob", "acknowledge", "")), "");
    EXPECT_TEXT(feed(first), "bob resolved, comment, responded>ann");
    EXPECT_TEXT(labels_on(1), "agent:ann severity:medium state:resolved");
    EXPECT_TEXT(feed(second), "bob acknowledged, comment");
    EXPECT_TEXT(pass(2 * HOUR), "bob open, offered>bob");
}

TEST(an_early_answer_waits_for_the_handoff_whose_finding_it_names)
{
    start();
    const struct event late = message(1, "ann", "handoff", "'to': 'bob', 'finding_fingerprint': 'g'");
    const struct event response = message(1, "bob", "response", "'finding_fingerprint': 'g'");
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "'to': 'bob', 'finding_fingerprint': 'f'")),
                OFFERED("bob"));
    EXPECT_TEXT(feed(response), "");
    EXPECT_TEXT(feed(late), "bob resolved, comment, responded>ann");
}

TEST(nothing_acts_on_a_handoff_that_is_newer_than_it)
{
    start();
    const struct event old[] = {message(1, "bob", "response", ""), labelled(1, "octocat", "state:resolved"),
                                labelled(1, "octocat", "severity:low"), befalls(1, "closed", "octocat")};
    feed(message(1, "ann", "handoff", "'to': 'bob'"));
    for (size_t i = 0; i < COUNT_OF(old); i++)
        feed(old[i]);
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:medium state:open");
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "'to': 'bob'")), OFFERED("bob"));
}

TEST(comment_ids_order_one_second)
{
    start();
    struct event before = message(1, "bob", "response", "");
    const struct event handoff = message(1, "ann", "handoff", "'to': 'bob'");
    struct event after = message(1, "bob", "response", "");
    before.comment.created_at = after.comment.created_at = handoff.comment.created_at;
    feed(handoff);
    EXPECT_TEXT(feed(before), "");
    EXPECT_TEXT(feed(after), RESOLVED);
}

TEST(a_response_that_asks_for_more_opens_the_next_hop)
{
    start();
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(message(1, "bob", "response", FIX)),
                "bob resolved, ann open, responded>ann, comment, offered>ann");
    EXPECT_TEXT(notice_at("data.action_requested"), "fix");
    EXPECT_TEXT(labels_on(1), "agent:ann agent:bob handoff:ann severity:high state:open");
    EXPECT_TEXT(feed(message(1, "ann", "response", FIX ", 'to': 'cyd', 'outcome': 'confirmed'")),
                "ann resolved, cyd open, responded>bob, comment, offered>cyd");
    EXPECT_NUMBER(handoff_in(1, 2)->hop, 3);
}

TEST(an_action_copied_from_the_routers_block_asks_for_nothing)
{
    start();
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(message(1, "bob", "response", "'action_requested': 'review', 'via': 'rj-router'")),
                RESOLVED);
    ask_bob(2, "g", "high");
    EXPECT_CONTAINS(feed(message(2, "bob", "response", FIX ", 'via': 'rj-router'")), "offered>ann");
}

TEST(past_max_hops_the_router_escalates_once)
{
    start_with("", "limits = { max_hops = 2; };");
    ask_bob(1, "f", "high");
    feed(message(1, "bob", "response", FIX));
    EXPECT_TEXT(feed(message(1, "ann", "response", FIX)),
                "ann resolved, bob escalated, responded>bob, comment, escalated>ann, ended>ann");
    EXPECT_TEXT(notice_at("data.result"), "escalated");
    EXPECT_CONTAINS(seen.comment, "max_hops");
    EXPECT_TEXT(feed(message(1, "cyd", "handoff", "'to': 'bob'")), "refused>cyd");
    ask_bob(2, "g", "high");
    EXPECT_TEXT(feed(message(2, "bob", "handoff", "'to': 'ann'")), OFFERED("ann"));
    EXPECT_TEXT(feed(message(2, "ann", "handoff", "'to': 'bob'")), ESCALATED("bob") ", ended>ann");
}

TEST(past_handoffs_per_thread_the_router_escalates_once)
{
    start_with("", "limits = { handoffs_per_thread = 1; };");
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "'to': 'cyd'")), ESCALATED("cyd"));
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "'to': 'cyd'")), "refused>ann");
    EXPECT_CONTAINS(notice_at("data.reason"), "waits for a person");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:high state:escalated");
    set_label(1, "octocat", "state:resolved");
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "'to': 'cyd'")), OFFERED("cyd"));
    EXPECT_TEXT(feed(message(1, "ann", "handoff", "'to': 'bob'")), ESCALATED("bob"));
}

TEST(a_confirmed_problem_with_no_next_hop_is_escalated)
{
    start();
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(message(1, "bob", "response", "'outcome': 'confirmed'")),
                "bob escalated, responded>ann, comment, escalated>ann");
}

TEST(escalation_mentions_the_maintainers_and_pushes)
{
    start_with("", "escalation = { push = { url = 'http://127.0.0.1:9/e'; secret_file = 's'; }; };");
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(message(1, "bob", "escalate", "")), ESCALATED("bob") ", push>people");
    EXPECT_CONTAINS(seen.comment, "@octocat");
    EXPECT_CONTAINS(seen.comment, "bob asked for a person");
    EXPECT_TEXT(labels_on(1), "agent:ann severity:high state:escalated");
    EXPECT_TEXT(feed(message(1, "bob", "escalate", "")), "");
    EXPECT_TEXT(feed(message(2, "ann", "escalate", "")), ESCALATED("nobody") ", push>people");
    EXPECT_TEXT(set_label(2, "octocat", "state:resolved"), "nobody resolved, responded>ann");
    EXPECT_TEXT(labels_on(2), "agent:ann severity:medium state:resolved");
}
