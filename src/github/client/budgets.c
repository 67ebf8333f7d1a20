#include "github/client/budgets.h"

#include "base/clock.h"
#include "github/client/state.h"

static bool read_header(const struct http_response *response, const char *name, int64_t *number)
{
    return text_to_number(http_response_header(response, name), number) && *number >= 0 &&
           *number < UNLIMITED / SECOND / 2;
}

static struct budget *budget_of(struct github *github, const char *owner, bool is_graphql)
{
    ARRAY_EACH (budget, &github->budgets)
        if (budget->is_graphql == is_graphql && text_equal(budget->owner, owner))
            return budget;
    struct budget *const budget = ARRAY_ADD(github->arena, &github->budgets);
    *budget = (struct budget){.owner = text_copy(github->arena, owner), .is_graphql = is_graphql};
    return budget;
}

void budgets_note(struct github *github, const struct github_place *place, bool is_graphql,
                  const struct http_response *response)
{
    SCOPED_ARENA(arena);
    const bool is_personal = github->channel.settings.token != NULL;
    int64_t remaining, limit, reset;
    if ((!is_personal && text_empty(place->repository)) ||
        !read_header(response, "x-ratelimit-remaining", &remaining) ||
        !read_header(response, "x-ratelimit-limit", &limit) ||
        !read_header(response, "x-ratelimit-reset", &reset))
        return;
    const char *const owner = is_personal ? NULL : texts_split(arena, place->repository, "/").items[0];
    struct budget *const budget = budget_of(github, text_lower(arena, owner), is_graphql);
    budget->remaining = remaining;
    budget->limit = limit;
    budget->resets_at = reset * SECOND - channel_now(&github->channel) + clock_now();
}

struct budgets budgets_copy(struct arena *arena, const struct github *github)
{
    struct budgets copies = {0};
    if (!github)
        return copies;
    ARRAY_EACH (budget, &github->budgets) {
        struct budget *const copy = ARRAY_ADD(arena, &copies);
        *copy = *budget;
        copy->owner = text_copy(arena, budget->owner);
        if (copy->resets_at <= clock_now()) {
            copy->remaining = copy->limit;
            copy->resets_at = 0;
        }
    }
    return copies;
}
