/*
 * The running router. One thread, the loop, does all HTTP. Work on the store is handed to other threads as
 * tasks. Unless it says otherwise, each function here belongs to the loop's thread.
 */
#pragma once

#include "config/config.h"
#include "daemon/task.h"
#include "github/client/client.h"
#include "net/server.h"

struct daemon;

/* Opens the store and the webhook's listener. Takes over the reference to the config, even if it fails. */
struct daemon *daemon_new(const struct config *config, bool dry_run, struct error *error);
/* Until SIGTERM or SIGINT, and the drain that follows. */
bool daemon_run(struct daemon *daemon, struct error *error);
/* Takes NULL. */
void daemon_free(struct daemon *daemon);

/* For any thread, and for commands that call GitHub without a daemon. */
struct github_settings daemon_github_settings(const struct github_config *github);

/* What is allocated or deferred here is freed once no task or callback is left. */
struct arena *daemon_arena(const struct daemon *daemon);
/* Retain it to keep it beyond the present callback. */
const struct config *daemon_config(const struct daemon *daemon);
struct event_base *daemon_loop(const struct daemon *daemon);
/* NULL in a dry run, and once the daemon has stopped. */
struct github *daemon_github(const struct daemon *daemon);
bool daemon_is_stopping(const struct daemon *daemon);
/* These three are for any thread. The first says whether the last attempt to write succeeded. */
bool daemon_is_storing(const struct daemon *daemon);
bool daemon_is_dry_run(const struct daemon *daemon);
int64_t daemon_started_at(const struct daemon *daemon);

/* Adds a listener, which the daemon drains and frees. */
bool daemon_listen(struct daemon *daemon, const struct server_options *options, server_handler *handler,
                   void *context, struct error *error);
/* Called when the drain begins: the time to answer held requests, and to stop timers. */
void daemon_on_stop(struct daemon *daemon, void (*stop)(void *context), void *context);

/* Called when a new config has come into force. */
void daemon_on_reload(struct daemon *daemon, void (*follow)(void *context), void *context);

struct reload_status {
    int64_t applied, refused;   /* reloads since the start */
    int64_t loaded_at;          /* of the running config */
    bool in_force;              /* all of what was last read from disk */
    struct error refusal;       /* why the last reload failed; empty if it did not */
    struct error needs_restart; /* the settings that keep an older value; empty if there is none */
};

/* For any thread. */
struct reload_status daemon_reload_status(struct daemon *daemon);

/* Runs the task in a writing transaction, which it may share with others. */
void daemon_write(struct daemon *daemon, struct task task);
/* Runs the task on one state of the store, beside the writer. */
void daemon_read(struct daemon *daemon, struct task task);

/* Answers the request if it is for /healthz or /readyz. */
bool daemon_answer_health(const struct daemon *daemon, struct request *request);
