/* Handoffs whose agent leaves the configuration or is renamed, and fallbacks of fallbacks. */
#include "stage.h"

#define ANN "{ name = 'ann'; logins = 'ann-bot'; token_file = 'a'; }"
#define RENAMED ANN ", { name = 'rob'; aliases = 'bob'; logins = 'bob-bot'; token_file = 'b'; }"

/* Starts with ann and these agents, each of which gets one offer. */
static void start_chain(const char *of_bob, const char *of_cyd, const char *of_dee)
{
    start_policy(
        load_policy(text_format(test_arena,
                                "agents = (" ANN ",\n"
                                "{ name = 'bob'; logins = 'bob-bot'; token_file = 'b'; attempts = 1; %s },\n"
                                "{ name = 'cyd'; token_file = 'c'; attempts = 1; %s },\n"
                                "{ name = 'dee'; aliases = 'd'; token_file = 'd'; attempts = 1; %s },\n"
                                "{ name = 'eve'; token_file = 'e'; attempts = 1; });",
                                of_bob, of_cyd, of_dee)));
    ask_bob(1, "f", "high");
}

TEST(a_fallbacks_own_fallback_comes_next_but_none_comes_twice)
{
    start_chain("fallback = 'cyd';", "fallback = ['bob', 'ann', 'd'];", "fallback = 'cyd';");
    EXPECT_TEXT(pass(20 * MINUTE), MOVED("bob", "cyd"));
    EXPECT_TEXT(pass(20 * MINUTE), MOVED("cyd", "dee"));
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:dee severity:high state:open");
    EXPECT_TEXT(pass(20 * MINUTE), ESCALATED("dee"));
    EXPECT_CONTAINS(notice_at("data.reason"), "after 3 offers to bob, cyd, dee");
}

TEST(the_first_agents_fallbacks_come_before_theirs)
{
    start_chain("fallback = ['cyd', 'dee'];", "fallback = 'eve';", "");
    EXPECT_TEXT(pass(HOUR), MOVED("bob", "cyd") ", " MOVED("cyd", "dee") ", " MOVED("dee", "eve"));
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), "eve resolved, responded>ann, cancelled>eve");
}

static const char *agents_become(const char *agents)
{
    change_policy(load_policy(text_format(test_arena, "agents = (%s);", agents)));
    return feed(order(EVENT_AGENT_CHANGED, 1, 0, NULL));
}

TEST(an_agent_that_comes_back_in_time_keeps_its_work_and_its_deadline)
{
    start();
    ask_bob(1, "f", "high");
    agents_become(ANN);
    EXPECT_TEXT(agents_become(ANN ", { name = 'bob'; token_file = 'b'; }"), "");
    EXPECT_TEXT(pass(24 * MINUTE), "");
    EXPECT_TEXT(pass(MINUTE), "bob open, offered>bob");
}

TEST(a_removed_agents_handoff_is_escalated_after_five_minutes)
{
    /* Offered, and then queued. */
    static const char *const settings[] = {"", "capacity = 0;"};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        start_with(settings[i], "");
        ask_bob(1, "f", "high");
        EXPECT_TEXT(agents_become(ANN), "");
        EXPECT_TEXT(pass(4 * MINUTE), "");
        EXPECT_TEXT(agents_become(ANN), "");
        EXPECT_TEXT(pass(MINUTE), ESCALATED("bob"));
        EXPECT_CONTAINS(seen.comment, "bob is no longer in the configuration");
        EXPECT_TEXT(labels_on(1), "agent:ann severity:high state:escalated");
        EXPECT_TEXT(agents_become(ANN), "");
    }
}

TEST(a_handoff_follows_an_agent_that_keeps_its_old_name_as_an_alias)
{
    start();
    ask_bob(1, "f", "high");
    const int64_t due_at = handoff_in(1, 0)->due_at;
    EXPECT_TEXT(agents_become(RENAMED), "labels");
    EXPECT_TEXT(seen.notes, "bob is now called rob");
    EXPECT_TEXT(labels_on(1), "agent:ann handoff:rob severity:high state:open");
    EXPECT_NUMBER(handoff_in(1, 0)->due_at, due_at);
    EXPECT_NUMBER(seen.withdrawn.count, 0);
    EXPECT_TEXT(feed(message(1, "bob", "response", "")), "rob resolved, responded>ann");
}

TEST(an_unchanged_agent_or_a_finished_handoff_is_left_alone)
{
    start();
    ask_bob(1, "f", "high");
    EXPECT_TEXT(feed(order(EVENT_AGENT_CHANGED, 1, 0, NULL)), "");
    feed(message(1, "bob", "response", ""));
    EXPECT_TEXT(agents_become(ANN), "");
    EXPECT_NUMBER(handoff_in(1, 0)->state, HANDOFF_RESOLVED);
}
