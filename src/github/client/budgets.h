/* What is left of GitHub's hourly allowances, by the x-ratelimit headers of its latest answers. */
#pragma once

#include "github/client/client.h"

struct budget {
    const char *owner; /* in lower case; NULL for a personal token, which has one budget for all owners */
    bool is_graphql;   /* REST has an allowance of its own */
    int64_t remaining, limit;
    int64_t resets_at; /* by our clock; 0 once that has passed, and the budget is whole again */
};

struct budgets {
    struct budget *items;
    size_t count, capacity;
};

/* A copy, in the order of first use. Takes NULL for the client. */
struct budgets budgets_copy(struct arena *arena, const struct github *github);
/* For the client, with the answer to a request that was made for that place. */
void budgets_note(struct github *github, const struct github_place *place, bool is_graphql,
                  const struct http_response *response);
