#include "daemon/daemon.h"

#include <signal.h>

#include "base/clock.h"
#include "daemon/announcements.h"
#include "daemon/intake.h"
#include "daemon/readers.h"
#include "daemon/record.h"
#include "daemon/recovery.h"
#include "daemon/reload.h"
#include "daemon/round.h"
#include "daemon/state.h"
#include "daemon/writer.h"
#include "github/client/client.h"
#include "net/alarm.h"
#include "net/client.h"
#include "net/supervisor.h"

enum {
    DRAIN_CHECK_EVERY = 5
};

struct arena *daemon_arena(const struct daemon *daemon)
{
    return daemon->arena;
}

const struct config *daemon_config(const struct daemon *daemon)
{
    return daemon->config;
}

struct event_base *daemon_loop(const struct daemon *daemon)
{
    return daemon->loop;
}

struct github *daemon_github(const struct daemon *daemon)
{
    return daemon->github;
}

bool daemon_is_storing(const struct daemon *daemon)
{
    return daemon->storing;
}

bool daemon_is_dry_run(const struct daemon *daemon)
{
    return daemon->dry_run;
}

int64_t daemon_started_at(const struct daemon *daemon)
{
    return daemon->started_at;
}

bool daemon_is_stopping(const struct daemon *daemon)
{
    return daemon->stopping;
}

const struct config *daemon_retain_config(struct daemon *daemon)
{
    pthread_mutex_lock(&daemon->config_lock);
    const struct config *const config = config_retain(daemon->config);
    pthread_mutex_unlock(&daemon->config_lock);
    return config;
}

void daemon_hand_back(struct daemon *daemon, struct tasks *tasks)
{
    if (tasks->first && queue_put(&daemon->finished, tasks))
        alarm_ring(daemon->finished_bell);
}

static void finish_tasks(void *context)
{
    struct daemon *const daemon = context;
    struct tasks tasks = {0};
    queue_take(&daemon->finished, &tasks, SIZE_MAX, 0);
    tasks_finish(&tasks);
}

static void turn_away(struct daemon *daemon, struct tasks *tasks)
{
    tasks_fail(tasks, &(struct error){"the router is stopping"});
    daemon_hand_back(daemon, tasks);
}

void daemon_write(struct daemon *daemon, struct task task)
{
    struct tasks one = {0};
    tasks_add(&one, task);
    if (daemon->writer)
        writer_add(daemon->writer, &one);
    else
        turn_away(daemon, &one);
}

void daemon_read(struct daemon *daemon, struct task task)
{
    struct tasks one = {0};
    tasks_add(&one, task);
    if (daemon->readers)
        readers_add(daemon->readers, &one);
    else
        turn_away(daemon, &one);
}

bool daemon_listen(struct daemon *daemon, const struct server_options *options, server_handler *handler,
                   void *context, struct error *error)
{
    struct server *const server = server_new(daemon->loop, options, handler, context, error);
    if (!server)
        return false;
    *ARRAY_ADD(daemon->arena, &daemon->servers) = server;
    LOG(INFO, "listening", "listener", options->name, "address", server_address(server));
    return true;
}

void daemon_on_stop(struct daemon *daemon, void (*stop)(void *context), void *context)
{
    *ARRAY_ADD(daemon->arena, &daemon->stop_hooks) = (struct hook){stop, context};
}

void daemon_on_reload(struct daemon *daemon, void (*follow)(void *context), void *context)
{
    *ARRAY_ADD(daemon->arena, &daemon->reload_hooks) = (struct hook){follow, context};
}

bool daemon_answer_health(const struct daemon *daemon, struct request *request)
{
    const char *const method = request_method(request);
    const bool asks_readiness = text_equal(request_path(request), "/readyz");
    if ((!text_equal(method, "GET") && !text_equal(method, "HEAD")) ||
        (!asks_readiness && !text_equal(request_path(request), "/healthz")))
        return false;
    if (!asks_readiness)
        request_reply_reason(request, 200, "alive", "the router is running");
    else if (daemon->storing && !daemon->stopping)
        request_reply_reason(request, 200, "ready", "deliveries can be stored");
    else
        request_reply_reason(request, 503, "unavailable",
                             daemon->stopping ? "the router is stopping" : "the store cannot be written");
    return true;
}

static void check_drain(void *context)
{
    const struct daemon *const daemon = context;
    bool drained = daemon->flushed && !daemon->parcels_under_way;
    ARRAY_EACH (server, &daemon->servers)
        drained &= !server_unanswered(*server);
    if (drained || clock_steady() >= daemon->stop_by)
        alarm_end_loop(daemon->loop);
    else
        alarm_set(daemon->drain_timer, DRAIN_CHECK_EVERY);
}

static void note_flushed(UNUSED const struct error *failure, void *context)
{
    ((struct daemon *)context)->flushed = true;
}

/* A second signal ends the drain. */
static void begin_drain(void *context)
{
    struct daemon *const daemon = context;
    if (atomic_exchange(&daemon->stopping, true)) {
        alarm_end_loop(daemon->loop);
        return;
    }
    LOG(INFO, "stopping", NULL);
    supervisor_stopping();
    daemon->stop_by = clock_steady() + daemon->config->shutdown_within;
    ARRAY_EACH (server, &daemon->servers)
        server_stop_accepting(*server);
    ARRAY_EACH (hook, &daemon->stop_hooks)
        hook->call(hook->context);
    daemon_write(daemon, (struct task){.done = note_flushed, .context = daemon});
    check_drain(daemon);
}

static void save_login(struct round *round, void *login)
{
    db_change(round->db, "set_own_login", VALUES((const char *)login));
    round->own_login = login;
}

/* Tasks keep their order, so the login is known before the echo of any write is decided. */
static void learn_login(const char *login, void *context)
{
    struct daemon *const daemon = context;
    daemon_write(daemon, (struct task){
                             .run = save_login, .context = text_copy(daemon->arena, login), .insists = true});
}

struct github_settings daemon_github_settings(const struct github_config *github)
{
    return (struct github_settings){github->api_url, github->app_id,  github->private_key,
                                    github->token,   github->timeout, (size_t)github->max_response};
}

static void connect_github(struct daemon *daemon)
{
    const struct github_settings settings = daemon_github_settings(&daemon->config->github);
    daemon->github = github_new(daemon->loop, daemon->http, &settings);
    github_on_identity(daemon->github, learn_login, daemon);
}

void daemon_adopt_config(struct daemon *daemon, const struct config *config)
{
    const struct config *const old = daemon->config;
    pthread_mutex_lock(&daemon->config_lock);
    daemon->config = config;
    pthread_mutex_unlock(&daemon->config_lock);
    log_configure(config->log.level, config->log.format);
    if (daemon->github) {
        const struct github_settings settings = daemon_github_settings(&config->github);
        github_configure(daemon->github, &settings);
        github_identify(daemon->github);
    }
    recovery_follow_config(daemon);
    /* Any round makes the writer follow the config. */
    daemon_write(daemon, (struct task){0});
    ARRAY_EACH (hook, &daemon->reload_hooks)
        hook->call(hook->context);
    config_release(old);
}

static void ask_for_reload(void *context)
{
    const struct daemon *const daemon = context;
    if (daemon->stopping)
        return;
    supervisor_reloading();
    reloader_ask(daemon->reloader);
}

static bool prepare(struct daemon *daemon, struct error *error)
{
    const char *const place = config_store_place(daemon->arena, daemon->config, daemon->dry_run);
    if (!(daemon->finished_bell = alarm_new_bell(daemon->arena, daemon->loop, finish_tasks, daemon)))
        return FAIL(error, "too many files are open");
    return record_check(daemon->config, error) && (daemon->writer = writer_new(daemon, place, error)) &&
           (daemon->readers = readers_start(daemon, place, error)) &&
           (!db_place_is_shared(place) ||
            (daemon->announcements = announcements_start(daemon, place, error))) &&
           intake_listen(daemon, error);
}

struct daemon *daemon_new(const struct config *config, bool dry_run, struct error *error)
{
    struct arena *const arena = arena_new();
    struct daemon *const daemon = ARENA_NEW(arena, struct daemon);
    daemon->arena = arena;
    daemon->dry_run = dry_run;
    daemon->started_at = clock_now();
    daemon->config = config;
    daemon->reloads = (struct reload_status){.loaded_at = daemon->started_at, .in_force = true};
    daemon->storing = true;
    daemon->loop = alarm_new_loop(arena);
    daemon->http = http_client_new(daemon->loop);
    daemon->drain_timer = alarm_new_timer(arena, daemon->loop, check_drain, daemon);
    pthread_mutex_init(&daemon->config_lock, NULL);
    queue_init(&daemon->finished);
    log_configure(config->log.level, config->log.format);
    alarm_on_signal(arena, daemon->loop, SIGTERM, begin_drain, daemon);
    alarm_on_signal(arena, daemon->loop, SIGINT, begin_drain, daemon);
    alarm_on_signal(arena, daemon->loop, SIGHUP, ask_for_reload, daemon);
    /* A limit on file size is then a failed write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    if (!dry_run)
        connect_github(daemon);
    if (prepare(daemon, error))
        return daemon;
    daemon_free(daemon);
    return NULL;
}

static void announce(UNUSED const struct error *failure, void *context)
{
    const struct daemon *const daemon = context;
    LOG(INFO, "ready", "version", PACKAGE_VERSION, "config", daemon->config->version, "mode",
        daemon->dry_run ? "dry run" : NULL);
    if (!daemon->stopping)
        supervisor_ready();
}

bool daemon_run(struct daemon *daemon, struct error *error)
{
    daemon_write(daemon, (struct task){.done = announce, .context = daemon, .insists = true});
    recovery_start(daemon);
    if (!writer_start(daemon->writer, error) || !(daemon->reloader = reloader_start(daemon, error)))
        return false;
    if (daemon->github)
        github_identify(daemon->github);
    alarm_run_loop(daemon->loop);
    return true;
}

void daemon_free(struct daemon *daemon)
{
    if (!daemon)
        return;
    daemon->stopping = true;
    reloader_stop(daemon->reloader);
    /* Requests that are still under way fail, and the writer records that before it ends. */
    struct github *const github = daemon->github;
    daemon->github = NULL;
    if (github)
        github_free(github);
    http_client_free(daemon->http);
    announcements_stop(daemon->announcements);
    readers_stop(daemon->readers);
    daemon->readers = NULL;
    writer_stop(daemon->writer);
    daemon->writer = NULL;
    while (daemon->finished.tasks.count)
        finish_tasks(daemon);
    ARRAY_EACH (server, &daemon->servers)
        server_free(*server);
    config_release(daemon->config);
    arena_free(daemon->arena);
}
