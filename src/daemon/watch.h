/* Tells those who wait for a thread's effects that this router has had an answer about them. On the loop's
 * thread. */
#pragma once

#include "daemon/daemon.h"
#include "net/alarm.h"

/* Until the arena is freed, each answer sets off the timer. */
void watch_thread(struct arena *arena, struct daemon *daemon, int64_t thread_id, struct alarm *timer);
void watch_ring(const struct daemon *daemon, int64_t thread_id);
