#include "github/client/stall_probe.h"

#include "base/clock.h"
#include "net/alarm.h"

/* A request stalls after this long. It is also the time between probes, and the time that each has. */
#define STALL (2 * SECOND)
/* A read that stalls while GitHub answers is repeated after this long, but only once: it may be slow. */
#define READ_PATIENCE (2 * STALL)
/* An outage is taken to last this long, unless GitHub answers earlier. */
#define OUTAGE_LASTS MINUTE

static int64_t until_probe(const struct stall_probe *probe)
{
    const struct watched_request *const oldest = TAILQ_FIRST(&probe->pending);
    if (!oldest || probe->call)
        return UNLIMITED;
    return MAX(MAX(oldest->began, probe->probed_at) + STALL - clock_steady(), 0);
}

static void on_response(const struct http_response *response, void *context)
{
    struct watched_request *const watched = context;
    TAILQ_REMOVE(&watched->probe->pending, watched, link);
    if (response->status)
        watched->probe->silent_until = 0;
    if (watched->repeats)
        stall_probe_send(watched->probe, watched);
    else
        watched->callback(response, watched->context);
}

void stall_probe_send(struct stall_probe *probe, struct watched_request *watched)
{
    const bool is_alone = TAILQ_EMPTY(&probe->pending);
    watched->probe = probe;
    watched->repeats = false;
    watched->began = clock_steady();
    watched->met_outage = watched->began < probe->silent_until;
    watched->call = http_send(probe->http, &watched->request, on_response, watched);
    TAILQ_INSERT_TAIL(&probe->pending, watched, link);
    if (is_alone)
        alarm_set(probe->alarm, until_probe(probe));
}

/*
 * GitHub answers again, so requests that were lost in the outage are ended. A mutation that met no outage
 * keeps its whole timeout, since GitHub may still be applying it.
 */
static void end_stalled(struct stall_probe *probe)
{
    const int64_t now = clock_steady();
    for (struct watched_request *watched = TAILQ_FIRST(&probe->pending), *next;
         watched && now - watched->began >= STALL; watched = next) {
        next = TAILQ_NEXT(watched, link);
        const bool may_repeat = !watched->changes && !watched->repeated;
        if (!watched->met_outage && !(may_repeat && now - watched->began >= READ_PATIENCE))
            continue;
        watched->repeats = may_repeat;
        watched->repeated = true;
        http_abort(watched->call, "the request was lost in an outage");
    }
}

static void on_probed(const struct http_response *response, void *context)
{
    struct stall_probe *const probe = context;
    probe->call = NULL;
    if (response->status >= 200 && response->status < 500) {
        probe->silent_until = 0;
        end_stalled(probe);
    } else {
        probe->silent_until = clock_steady() + OUTAGE_LASTS;
        struct watched_request *watched;
        TAILQ_FOREACH (watched, &probe->pending, link)
            watched->met_outage = true;
    }
    alarm_set(probe->alarm, until_probe(probe));
}

static void on_alarm(void *context)
{
    struct stall_probe *const probe = context;
    const int64_t wait = until_probe(probe);
    if (wait) {
        alarm_set(probe->alarm, wait);
        return;
    }
    struct http_request request = TAILQ_FIRST(&probe->pending)->probe_request;
    request.timeout = STALL;
    probe->probed_at = clock_steady();
    probe->call = http_send(probe->http, &request, on_probed, probe);
}

void stall_probe_open(struct stall_probe *probe, struct arena *arena, struct event_base *loop,
                      struct http_client *http)
{
    *probe = (struct stall_probe){.http = http, .alarm = alarm_new_timer(arena, loop, on_alarm, probe)};
    TAILQ_INIT(&probe->pending);
}

void stall_probe_close(struct stall_probe *probe, const char *failure)
{
    if (probe->call)
        http_abort(probe->call, failure);
    while (!TAILQ_EMPTY(&probe->pending))
        http_abort(TAILQ_FIRST(&probe->pending)->call, failure);
}
