/* What is left of GitHub's hourly allowances, by the x-ratelimit headers of its latest answers. */
#pragma once

#include "github/client/types.h"

/* A copy, in the order of first use. Takes NULL for the client. */
struct budgets budgets_copy(struct arena *arena, const struct github *github);
/* For the client, with the answer to a request that was made for that place. */
void budgets_note(struct github *github, const struct github_place *place, bool is_graphql,
                  const struct http_response *response);
