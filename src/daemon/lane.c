#include "daemon/lane.h"

#include <string.h>

#include "base/clock.h"

#define GITHUB "github"

const char *lane_of_owner(struct arena *arena, const char *owner)
{
    return owner ? text_lower(arena, text_format(arena, GITHUB ":%s", owner)) : GITHUB;
}

const char *lane_name(struct arena *arena, const struct config *config, const char *repository,
                      const struct effect *effect)
{
    if (effect->kind > EFFECT_DISPATCH)
        return effect->agent ? text_format(arena, "%s:%s", effect_types[effect->kind].name, effect->agent)
                             : "escalation";
    /* A personal token has one budget for all owners. */
    if (config->github.token)
        return GITHUB;
    if (effect->kind == EFFECT_DISPATCH)
        repository = policy_agent(&config->policy, effect->agent)->dispatch;
    return lane_of_owner(arena, text_slice(arena, repository, strcspn(repository, "/")));
}

bool lane_is_github(const struct lane *lane)
{
    return strncmp(lane->name, GITHUB, strlen(GITHUB)) == 0;
}

bool lane_is_paced(const struct lane *lane, const struct config *config)
{
    return config->github.pacing && lane_is_github(lane);
}

struct lane *lane_touch(struct round *round, const char *name)
{
    struct lane *lane = map_get(&round->lanes_by_name, name);
    if (lane)
        return lane;
    const struct row row = db_first(round->db, round->arena, "lane", VALUES(name));
    lane = ARENA_NEW(round->arena, struct lane);
    lane->name = text_copy(round->arena, name);
    lane->cause = lane->stored_cause = row_text(&row, "cause");
    lane->state = lane->stored = (struct lane_state){
        .wake_at = row_number(&row, "wake_at"),
        .retry_at = row_number(&row, "retry_at"),
        .blocked_until = row_number(&row, "blocked_until"),
        .throttled = row_number(&row, "throttled"),
        .blocks = row_number(&row, "blocks"),
        .failing = row_number(&row, "failing"),
        .last_mutation_at = row_number(&row, "last_mutation_at"),
    };
    map_put(round->arena, &round->lanes_by_name, lane->name, lane);
    *ARRAY_ADD(round->arena, &round->lanes) = lane;
    return lane;
}

void lane_save(struct round *round, const struct lane *lane)
{
    const struct lane_state *const state = &lane->state;
    if (memcmp(state, &lane->stored, sizeof *state) != 0 || !text_equal(lane->cause, lane->stored_cause))
        db_change(round->db, "save_lane",
                  VALUES(lane->name, state->wake_at, state->retry_at, state->blocked_until, state->throttled,
                         state->blocks, state->failing, state->last_mutation_at, lane->cause));
}

int64_t lane_comments_left(struct round *round, const char *name)
{
    const int64_t limit = round->config->github.comments_per_hour;
    if (!round->config->github.pacing || limit == UNLIMITED)
        return UNLIMITED;
    return limit - db_number(round->db, "recent_usage", VALUES(name, round->now - HOUR, limit));
}

void lane_count_mutation(struct round *round, struct lane *lane, int64_t comments)
{
    if (!lane_is_paced(lane, round->config))
        return;
    lane->state.last_mutation_at = round->now;
    for (int64_t i = 0; i < comments; i++)
        db_change(round->db, "add_usage", VALUES(lane->name, round->now));
}
