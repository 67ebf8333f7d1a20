#include "github/client/stall_probe.h"

#include "base/clock.h"
#include "net/alarm.h"

/* A request stalls after this long. It is also the time between probes, and the time that each has. */
#define STALL (2 * SECOND)
/* A read that stalls while GitHub answers is repeated after this long, but only once: it may be slow. */
#define READ_PATIENCE (2 * STALL)
/* Without news, an outage is taken to go on for this long. */
#define OUTAGE_LASTS MINUTE

static int64_t until_probe(const struct flights *flights)
{
    const struct flight *const oldest = TAILQ_FIRST(&flights->all);
    if (!oldest || flights->probe)
        return UNLIMITED;
    return MAX(MAX(oldest->began, flights->probed_at) + STALL - clock_steady(), 0);
}

static void on_response(const struct http_response *response, void *context)
{
    struct flight *const flight = context;
    TAILQ_REMOVE(&flight->flights->all, flight, link);
    if (response->status)
        flight->flights->silent_until = 0;
    if (flight->repeats)
        flights_send(flight->flights, flight);
    else
        flight->callback(response, flight->context);
}

void flights_send(struct flights *flights, struct flight *flight)
{
    const bool is_alone = TAILQ_EMPTY(&flights->all);
    flight->flights = flights;
    flight->repeats = false;
    flight->began = clock_steady();
    flight->met_outage = flight->began < flights->silent_until;
    flight->call = http_send(flights->http, &flight->request, on_response, flight);
    TAILQ_INSERT_TAIL(&flights->all, flight, link);
    if (is_alone)
        alarm_set(flights->alarm, until_probe(flights));
}

/*
 * GitHub answers, so what an outage has swallowed need not be waited for. A change that met none keeps its
 * whole timeout, since GitHub may still be applying it.
 */
static void end_stalled(struct flights *flights)
{
    const int64_t now = clock_steady();
    for (struct flight *flight = TAILQ_FIRST(&flights->all), *next; flight && now - flight->began >= STALL;
         flight = next) {
        next = TAILQ_NEXT(flight, link);
        const bool may_repeat = !flight->changes && !flight->repeated;
        if (!flight->met_outage && !(may_repeat && now - flight->began >= READ_PATIENCE))
            continue;
        flight->repeats = may_repeat;
        flight->repeated = true;
        http_abort(flight->call, "the request was lost in an outage");
    }
}

static void on_probed(const struct http_response *response, void *context)
{
    struct flights *const flights = context;
    flights->probe = NULL;
    if (response->status >= 200 && response->status < 500) {
        flights->silent_until = 0;
        end_stalled(flights);
    } else {
        flights->silent_until = clock_steady() + OUTAGE_LASTS;
        for (struct flight *flight = TAILQ_FIRST(&flights->all); flight; flight = TAILQ_NEXT(flight, link))
            flight->met_outage = true;
    }
    alarm_set(flights->alarm, until_probe(flights));
}

static void on_alarm(void *context)
{
    struct flights *const flights = context;
    const int64_t wait = until_probe(flights);
    if (wait) {
        alarm_set(flights->alarm, wait);
        return;
    }
    struct http_request probe = TAILQ_FIRST(&flights->all)->probe;
    probe.timeout = STALL;
    flights->probed_at = clock_steady();
    flights->probe = http_send(flights->http, &probe, on_probed, flights);
}

void flights_open(struct flights *flights, struct arena *arena, struct event_base *loop,
                  struct http_client *http)
{
    *flights = (struct flights){.http = http, .alarm = alarm_new_timer(arena, loop, on_alarm, flights)};
    TAILQ_INIT(&flights->all);
}

void flights_close(struct flights *flights, const char *failure)
{
    if (flights->probe)
        http_abort(flights->probe, failure);
    while (!TAILQ_EMPTY(&flights->all))
        http_abort(TAILQ_FIRST(&flights->all)->call, failure);
}
