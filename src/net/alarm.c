#include "net/alarm.h"

#include <event2/event.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/clock.h"

enum {
    CALLBACKS_BETWEEN_POLLS = 4
};

enum priority {
    URGENT,
    ORDINARY, /* libevent's default, of two */
    PRIORITY_COUNT,
};

struct alarm {
    struct event *event;
    int bell; /* an eventfd, or -1 for a timer or a signal */
    alarm_callback *callback;
    void *context;
};

static void free_loop(void *loop)
{
    event_base_free(loop);
}

struct event_base *alarm_new_loop(struct arena *arena)
{
    /* Answers go out between reads, not after all of them, so that clients, loop and writer work at once. */
    struct event_config *const settings = memory_checked(event_config_new());
    event_config_set_max_dispatch_interval(settings, NULL, CALLBACKS_BETWEEN_POLLS, ORDINARY);
    struct event_base *const loop = memory_checked(event_base_new_with_config(settings));
    event_config_free(settings);
    event_base_priority_init(loop, PRIORITY_COUNT);
    arena_defer(arena, free_loop, loop);
    return loop;
}

void alarm_run_loop(struct event_base *loop)
{
    event_base_dispatch(loop);
}

void alarm_end_loop(struct event_base *loop)
{
    event_base_loopbreak(loop);
}

static void go_off(UNUSED evutil_socket_t source, UNUSED short what, void *argument)
{
    const struct alarm *const alarm = argument;
    eventfd_t rings;
    if (alarm->bell >= 0)
        eventfd_read(alarm->bell, &rings);
    alarm->callback(alarm->context);
}

static void release(void *argument)
{
    const struct alarm *const alarm = argument;
    event_free(alarm->event);
    if (alarm->bell >= 0)
        close(alarm->bell);
}

static struct alarm *make(struct arena *arena, struct event_base *loop, int source, short what,
                          alarm_callback *callback, void *context)
{
    struct alarm *const alarm = ARENA_NEW(arena, struct alarm);
    *alarm = (struct alarm){memory_checked(event_new(loop, source, what, go_off, alarm)),
                            what & EV_READ ? source : -1, callback, context};
    arena_defer(arena, release, alarm);
    if (alarm->bell >= 0)
        event_priority_set(alarm->event, URGENT);
    if (what)
        event_add(alarm->event, NULL);
    return alarm;
}

struct alarm *alarm_new_timer(struct arena *arena, struct event_base *loop, alarm_callback *callback,
                              void *context)
{
    return make(arena, loop, -1, 0, callback, context);
}

void alarm_set(struct alarm *timer, int64_t after)
{
    const int64_t wait = MAX(after, 0);
    if (after == UNLIMITED)
        event_del(timer->event);
    else
        event_add(timer->event, &(struct timeval){wait / SECOND, wait % SECOND * 1000});
}

void alarm_fire(struct alarm *timer)
{
    event_active(timer->event, EV_TIMEOUT, 0);
}

void alarm_on_signal(struct arena *arena, struct event_base *loop, int signal, alarm_callback *callback,
                     void *context)
{
    make(arena, loop, signal, EV_SIGNAL | EV_PERSIST, callback, context);
}

struct alarm *alarm_new_bell(struct arena *arena, struct event_base *loop, alarm_callback *callback,
                             void *context)
{
    const int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return bell < 0 ? NULL : make(arena, loop, bell, EV_READ | EV_PERSIST, callback, context);
}

void alarm_ring(const struct alarm *bell)
{
    eventfd_write(bell->bell, 1);
}
