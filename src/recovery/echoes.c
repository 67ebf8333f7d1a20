#include "recovery/echoes.h"

#include "base/clock.h"

/* How far apart a comment's answer and its echo may be. One that is further off is fetched. */
#define ECHO_WITHIN (10 * SECOND)
/* How long before a row the others may be that are counted with it. */
#define COUNTED_FOR MINUTE
/* The least time for which a GitHub keeps its log. */
#define LOGGED_FOR (3 * DAY)

static bool is_in_discussion(const char *event)
{
    return text_equal(event, "discussion_comment");
}

int64_t echoes_comment_in(const struct logged_delivery *row)
{
    const bool is_of_comment = is_in_discussion(row->event) || text_equal(row->event, "issue_comment");
    return is_of_comment && text_equal(row->action, "created") ? row->repository_id : 0;
}

static bool pass_over(struct db *db, const struct missed *missed, int64_t skew)
{
    if (!missed->comment_in)
        return false;
    const int64_t at = missed->delivered_at - skew;
    const struct due_echoes due =
        sweeps_due_echoes(db, missed->comment_in, is_in_discussion(missed->event), at - ECHO_WITHIN);
    if (!due.count || due.first_posted_at > at + ECHO_WITHIN ||
        due.count != sweeps_count_alike(db, missed, missed->delivered_at - COUNTED_FOR))
        return false;
    sweeps_pass_over(db, missed, due.first_effect);
    return true;
}

struct missed echoes_next_to_fetch(struct db *db, struct arena *arena, struct missed after, int64_t skew)
{
    do
        after = sweeps_next_missed(db, arena, &after);
    while (pass_over(db, &after, skew));
    return after;
}

void echoes_review(struct db *db, int64_t now)
{
    sweeps_want_doubted(db, now - LOGGED_FOR);
}
