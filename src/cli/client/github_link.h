/* A command's client of GitHub: start calls, then run its loop until a callback ends it. */
#pragma once

#include "config/config.h"
#include "github/client/client.h"

struct github_link {
    struct arena *arena;
    struct event_base *loop;
    struct http_client *http;
    struct github *github;
    struct github_verdict verdict; /* the last that github_link_settle was given */
};

/* All of it is freed with the arena. No call may be pending by then. */
struct github_link github_link_open(struct arena *arena, const struct github_config *config);
/* A callback whose context is the link: it keeps the verdict there, and ends the loop. */
verdict_callback github_link_settle;
