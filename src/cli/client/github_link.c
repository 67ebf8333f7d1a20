#include "cli/client/github_link.h"

#include "net/alarm.h"
#include "net/client.h"

static void close_link(void *object)
{
    const struct github_link *const link = object;
    github_free(link->github);
    http_client_free(link->http);
}

struct github_link github_link_open(struct arena *arena, const struct github_config *config)
{
    struct github_link *const link =
        ARENA_MAKE(arena, struct github_link, arena, .loop = alarm_new_loop(arena));
    link->http = http_client_new(link->loop);
    link->github = github_new(link->loop, link->http, config);
    arena_defer(arena, close_link, link);
    return *link;
}

void github_link_settle(struct github_verdict verdict, void *context)
{
    struct github_link *const link = context;
    link->verdict = verdict_copy(link->arena, verdict);
    alarm_end_loop(link->loop);
}
