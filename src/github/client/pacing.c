#include "github/client/pacing.h"

static int64_t room(const struct pacing_window *window, int64_t limit)
{
    return limit == UNLIMITED ? UNLIMITED : MAX(limit - window->count, 0);
}

static int64_t room_at(const struct pacing_window *window, int64_t limit, int64_t length)
{
    if (limit <= 0)
        return UNLIMITED;
    return room(window, limit) ? 0 : window->oldest + length;
}

struct pacing_allowance pacing_allow(const struct github_config *settings,
                                     const struct pacing_history *history, int64_t now)
{
    const int64_t after_gap =
        history->last_mutation ? clock_after(history->last_mutation, settings->mutation_gap) : 0;
    const int64_t mutation_at = MAX(now, after_gap);
    const int64_t minute_room = room(&history->minute, settings->comments_per_minute);
    const int64_t hour_room = room(&history->hour, settings->comments_per_hour);
    const int64_t minute_at = room_at(&history->minute, settings->comments_per_minute, MINUTE);
    const int64_t hour_at = room_at(&history->hour, settings->comments_per_hour, HOUR);
    return (struct pacing_allowance){mutation_at, MIN(minute_room, hour_room),
                                     MAX(mutation_at, MAX(minute_at, hour_at))};
}

int64_t pacing_limit_wait(int64_t limit_wait, int64_t consecutive)
{
    return duration_doubled(limit_wait, consecutive, HOUR);
}
