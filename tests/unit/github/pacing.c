#include "github/client/pacing.h"

#include "../unit.h"

#define NOW (10 * HOUR)

#define SETTINGS(gap, per_minute, per_hour)                                                                  \
    {                                                                                                        \
        .mutation_gap = (gap), .comments_per_minute = (per_minute), .comments_per_hour = (per_hour)          \
    }

static const struct github_config usual = SETTINGS(SECOND, 80, 500);

static void expect_allowed(struct github_config settings, struct pacing_history history,
                           struct pacing_allowance wanted)
{
    const struct pacing_allowance allowed = pacing_allow(&settings, &history, NOW);
    EXPECT_NUMBER(allowed.mutation_at, wanted.mutation_at);
    EXPECT_NUMBER(allowed.comments, wanted.comments);
    EXPECT_NUMBER(allowed.comment_at, wanted.comment_at);
}

TEST(an_idle_installation_writes_at_once)
{
    expect_allowed(usual, (struct pacing_history){0}, (struct pacing_allowance){NOW, 80, NOW});
}

TEST(mutations_keep_their_gap)
{
    expect_allowed(usual, (struct pacing_history){.last_mutation = NOW - 400},
                   (struct pacing_allowance){NOW + 600, 80, NOW + 600});
}

TEST(the_tighter_window_counts)
{
    expect_allowed(usual, (struct pacing_history){.minute = {10, NOW - 1}, .hour = {499, NOW - MINUTE}},
                   (struct pacing_allowance){NOW, 1, NOW});
}

TEST(a_full_window_holds_comments_but_no_other_mutation)
{
    expect_allowed(usual, (struct pacing_history){.minute = {80, NOW - 45 * SECOND}},
                   (struct pacing_allowance){NOW, 0, NOW + 15 * SECOND});
    expect_allowed(usual,
                   (struct pacing_history){.minute = {90, NOW - SECOND}, .hour = {600, NOW - 50 * MINUTE}},
                   (struct pacing_allowance){NOW, 0, NOW + 10 * MINUTE});
}

TEST(limits_can_be_lifted_or_zero)
{
    const struct pacing_history busy = {NOW, {900, NOW}, {900, NOW}};
    expect_allowed((struct github_config)SETTINGS(0, UNLIMITED, UNLIMITED), busy,
                   (struct pacing_allowance){NOW, UNLIMITED, NOW});
    expect_allowed((struct github_config)SETTINGS(0, 0, 500), (struct pacing_history){0},
                   (struct pacing_allowance){NOW, 0, UNLIMITED});
}

TEST(a_wait_without_a_time_doubles_up_to_an_hour)
{
    EXPECT_NUMBER(pacing_limit_wait(MINUTE, 1), MINUTE);
    EXPECT_NUMBER(pacing_limit_wait(MINUTE, 3), 4 * MINUTE);
    EXPECT_NUMBER(pacing_limit_wait(MINUTE, 7), HOUR);
    EXPECT_NUMBER(pacing_limit_wait(MINUTE, UNLIMITED), HOUR);
    EXPECT_NUMBER(pacing_limit_wait(0, UNLIMITED), 0);
}
