/* The daemon's members. For this layer only. */
#pragma once

#include <stdatomic.h>
#include <sys/queue.h>

#include "base/map.h"
#include "daemon/daemon.h"

struct hook {
    void (*call)(void *context);
    void *context;
};

struct daemon {
    /* Set before any other thread starts. */
    struct arena *arena;
    bool dry_run;
    int64_t started_at;
    struct writer *writer;
    struct readers *readers;
    struct announcements *announcements; /* NULL unless the store is shared */

    /* Shared between threads. */
    pthread_mutex_t config_lock;
    const struct config *config;  /* only the loop changes it, so only other threads take the lock to read */
    struct reload_status reloads; /* likewise */
    struct queue finished;        /* tasks on their way back to the loop */
    struct alarm *finished_bell;
    atomic_bool stopping;
    atomic_bool storing; /* the last attempt to write succeeded */
    /* Deadlines wait until the event with this id is decided; UNLIMITED during the first sweep. */
    _Atomic int64_t deadlines_follow;

    /* The loop's own. */
    struct event_base *loop;
    struct http_client *http;
    struct github *github;
    ARRAY(struct server *) servers;
    ARRAY(struct hook) stop_hooks, reload_hooks;
    struct reloader *reloader;
    struct recovery *recovery; /* NULL until there is an App */
    struct map inboxes;        /* by agent, once it has asked */
    size_t parcels_under_way;
    LIST_HEAD(, watch) watches;
    bool flushed; /* all that the writer claimed before the drain began has reached the loop */
    struct alarm *drain_timer;
    int64_t stop_by;
};

/* Puts the config in force, and takes over the reference. */
void daemon_adopt_config(struct daemon *daemon, const struct config *config);

/* These two are for any thread. The caller releases the config. */
const struct config *daemon_retain_config(struct daemon *daemon);
void daemon_hand_back(struct daemon *daemon, struct tasks *tasks);
