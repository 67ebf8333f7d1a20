/* What wakes a libevent loop, besides HTTP: a timer, a signal or another thread. Each lives in an arena. */
#pragma once

#include "base/memory.h"

struct alarm;
struct event_base;

typedef void alarm_callback(void *context);

/* Freed with the arena, after all that was made later. */
struct event_base *alarm_new_loop(struct arena *arena);
void alarm_run_loop(struct event_base *loop);
void alarm_end_loop(struct event_base *loop);

struct alarm *alarm_new_timer(struct arena *arena, struct event_base *loop, alarm_callback *callback,
                              void *context);
/* Replaces the time that was set. UNLIMITED stops the timer. */
void alarm_set(struct alarm *timer, int64_t after);
/* Calls back once the current callback has returned, before the loop looks at any socket. */
void alarm_fire(struct alarm *timer);

void alarm_on_signal(struct arena *arena, struct event_base *loop, int signal, alarm_callback *callback,
                     void *context);

/* A bell lets another thread wake the loop. NULL if the process has run out of files. */
struct alarm *alarm_new_bell(struct arena *arena, struct event_base *loop, alarm_callback *callback,
                             void *context);
/* For any thread. Several rings may give only one callback. */
void alarm_ring(const struct alarm *bell);
