/* What follows an edit, in whichever order its webhook arrives. */
#include <inttypes.h>
#include <string.h>

#include "stage.h"

#define TO_BOB says("ann", "handoff", "'to': 'bob'")
#define WITH_PRIORITY(word)                                                                                  \
    says("ann", "handoff", "'to': 'bob', 'finding_fingerprint': 'f', 'priority': '" word "'")

static struct event renaming(int64_t thread, const char *editor, const char *title)
{
    struct event event = befalls(thread, "edited", editor);
    event.title = title;
    event.title_edited = true;
    return event;
}

TEST(a_renaming_that_overtakes_an_edit_does_not_vouch_for_its_text)
{
    start();
    const struct event post = opening(1, "ann-bot", "Nothing yet.");
    feed(post);
    const struct event forgery = edit(post, "mallory", TO_BOB);
    EXPECT_TEXT(feed(renaming(1, "octocat", "Better")), "");
    EXPECT_TEXT(seen.reason, "no webhook has said who wrote this version of the post");
    EXPECT_TEXT(feed(forgery), "");

    const struct event honest = edit(post, "ann-bot", says("ann", "handoff", "'to': 'cyd'"));
    EXPECT_TEXT(feed(renaming(1, "octocat", "Best")), "");
    EXPECT_TEXT(feed(honest), OFFERED("cyd"));
}

TEST(an_edit_that_does_not_say_what_it_changed_vouches_for_nothing)
{
    start();
    const struct event post = opening(1, "ann-bot", "Nothing yet.");
    feed(post);
    struct event vague = edit(post, "octocat", TO_BOB);
    vague.body_edited = false;
    EXPECT_TEXT(feed(vague), "");
}

enum {
    SEEDS = 300,
    MOVES = 6
};

/* Only mallory ever writes this word. */
#define POISON "poison"

static struct event random_move(uint64_t *random, int64_t serial, struct event *state)
{
    static const char *const editors[] = {"mallory", "mallory", "octocat", "ann-bot"};
    const char *const editor = editors[random_below(random, COUNT_OF(editors))];
    const char *const word = text_equal(editor, "mallory") ? POISON : "honest";
    const char *const fields = text_format(
        test_arena, "'to': 'bob', 'run_id': '%s', 'finding_fingerprint': 'f%" PRId64 "'", word, serial);
    struct event event;
    switch (random_below(random, 6)) {
    case 0:
    case 1:
        return edit(*state, editor, says("ann", "handoff", fields));
    case 2:
    case 3:
        state->title = text_format(test_arena, "%s %" PRId64, word, serial);
        return renaming(1, editor, state->title);
    case 4:
        event = labelled(1, "octocat", "handoff:cyd");
        break;
    default:
        event = message(1, "ann", "handoff", "'to': 'cyd'");
    }
    event.title = state->title;
    return event;
}

TEST(a_strangers_body_or_title_is_never_trusted_in_any_order_of_edits)
{
    int64_t trusted = 0, untrusted = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        uint64_t random = seed * 0x9E3779B97F4A7C15U;
        start();
        struct event state = opening(1, "ann-bot", "Nothing yet."), events[MOVES + 1] = {state};
        for (int64_t i = 1; i <= MOVES; i++)
            events[i] = random_move(&random, i, &state);
        for (size_t left = COUNT_OF(events); left > 0; left--) {
            struct event *const next = &events[random_below(&random, left)];
            feed(*next);
            *next = events[left - 1];
            if (!seen.notice)
                continue;
            const bool is_trusted = text_equal(notice_at("data.trusted"), "true");
            trusted += is_trusted;
            untrusted += !is_trusted;
            if (is_trusted)
                EXPECT_LACKS(text_format(test_arena, "seed %" PRIu64 ": %s", seed, seen.written), POISON);
        }
    }
    EXPECT(trusted > SEEDS / 2 && untrusted > SEEDS / 10);
}

TEST(an_edit_changes_the_priority_of_pending_work)
{
    start_with("capacity = 1;", "");
    ask_bob(2, "g", "low");
    ask_bob(3, "h", "high");
    const struct event post = opening(1, "ann-bot", WITH_PRIORITY("high"));
    feed(post);
    EXPECT_TEXT(feed(edit(post, "ann-bot", WITH_PRIORITY("critical"))), "labels");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:critical state:open");
    feed(message(2, "bob", "response", ""));
    EXPECT_TEXT(notice_at("data.number"), "1");
    EXPECT_TEXT(notice_at("data.priority"), "critical");
    EXPECT_TEXT(notice_at("data.meta.priority"), "critical");
    feed(edit(post, "mallory", WITH_PRIORITY("low")));
    EXPECT_TEXT(handoff_in(1, 0)->priority, "critical");
    feed(edit(post, "ann-bot", WITH_PRIORITY("medium")));
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:bob severity:medium state:open");
}

TEST(an_edit_that_keeps_the_severity_leaves_a_labels_or_a_rules)
{
    start_rules("{ name = 'grave'; match = { on = 'discussion.created'; campaign_prefix = 'x'; };"
                "  severity = 'critical'; }");
    const struct event post = opening(1, "ann-bot", WITH_PRIORITY("high"));
    feed(post);
    set_label(1, "octocat", "severity:low");
    EXPECT_TEXT(feed(edit(post, "ann-bot", text_format(test_arena, "More. %s", WITH_PRIORITY("high")))), "");
    EXPECT_TEXT(handoff_in(1, 0)->priority, "low");

    const char *const body = says("ann", "handoff", "'to': 'cyd', 'campaign_id': 'x'");
    const struct event graded = opening(2, "ann-bot", body);
    feed(graded);
    feed(edit(graded, "ann-bot", text_format(test_arena, "More. %s", body)));
    EXPECT_TEXT(handoff_in(2, 0)->priority, "critical");
}

TEST(a_repeat_that_an_edit_makes_more_severe_is_new_work)
{
    start();
    ask_bob(1, "f", "high");
    const struct event post = opening(2, "ann-bot", WITH_PRIORITY("high"));
    EXPECT_TEXT(feed(post), "bob joined");
    EXPECT_TEXT(feed(edit(post, "ann-bot", WITH_PRIORITY("critical"))), "bob cancelled, " OFFERED("bob"));
    EXPECT_TEXT(notice_at("data.priority"), "critical");
}

TEST(an_answer_without_a_severity_has_that_of_its_handoff)
{
    start_rules("{ name = 'review'; match = { type = 'response'; from = 'bob'; }; handoff = 'cyd'; }");
    ask_bob(1, "f", "high");
    feed(message(1, "bob", "response", ""));
    EXPECT_TEXT(handoff_in(1, 1)->priority, "high");
    ask_bob(2, "g", "high");
    feed(message(2, "bob", "response", "'priority': 'low'"));
    EXPECT_TEXT(handoff_in(2, 1)->priority, "low");

    start();
    ask_bob(1, "f", "low");
    set_label(1, "octocat", "severity:critical");
    feed(message(1, "bob", "response", "'action_requested': 'fix'"));
    EXPECT_TEXT(handoff_in(1, 1)->priority, "critical");
}
