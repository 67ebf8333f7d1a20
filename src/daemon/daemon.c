#include "daemon/daemon.h"

#include <signal.h>

#include "api/listener.h"
#include "base/clock.h"
#include "daemon/db_readers.h"
#include "daemon/db_writer.h"
#include "daemon/intake.h"
#include "daemon/reload.h"
#include "dashboard/assets.h"
#include "engine/decision_log.h"
#include "mcp/mcp.h"
#include "net/client.h"
#include "net/supervisor.h"
#include "store/replicas.h"

enum {
    DRAIN_CHECK_EVERY = 5
};

struct daemon {
    struct arena *arena;
    struct event_base *loop;
    struct live_config live;
    struct workers workers;
    struct sender sender;
    struct inboxes inboxes;
    struct api api;
    struct sweeper *sweeper;
    struct db_writer *writer;
    struct db_readers *readers;
    struct reloader *reloader;
    ARRAY(struct server *) servers;

    bool flushed; /* all that the writer claimed before the drain began has reached the loop */
    struct alarm *drain_timer;
    int64_t stop_by;
};

static void check_drain(void *context)
{
    const struct daemon *const daemon = context;
    bool drained = daemon->flushed && !daemon->sender.under_way;
    ARRAY_EACH (server, &daemon->servers)
        drained &= server_is_drained(*server);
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
    if (atomic_exchange(&daemon->workers.stopping, true)) {
        alarm_end_loop(daemon->loop);
        return;
    }
    log_write(LOG_LEVEL_INFO, "stopping", NO_VALUES);
    supervisor_notify("STOPPING=1");
    daemon->stop_by = clock_steady() + daemon->live.config->shutdown_within;
    ARRAY_EACH (server, &daemon->servers)
        server_stop_accepting(*server);
    inbox_dismiss_leavers(&daemon->inboxes);
    workers_write(&daemon->workers, (struct task){.done = note_flushed, .context = daemon});
    check_drain(daemon);
}

static void save_login(struct transaction *tx, void *login)
{
    store_set_own_login(tx->db, login);
    tx->own_login = tx->engine->own_login = login;
}

/* Tasks keep their order, so the login is known before the echo of any write is decided. */
static void learn_login(const char *login, void *context)
{
    struct daemon *const daemon = context;
    workers_write(
        &daemon->workers,
        (struct task){.run = save_login, .context = text_copy(daemon->arena, login), .insists = true});
}

static void follow_config(void *context)
{
    struct daemon *const daemon = context;
    const struct config *const config = daemon->live.config;
    log_configure(config->log.level, config->log.format);
    if (daemon->sender.github) {
        github_configure(daemon->sender.github, &config->github);
        github_identify(daemon->sender.github);
    }
    sweep_follow_config(daemon->sweeper);
    /* Any transaction makes the writer follow the config. */
    workers_write(&daemon->workers, (struct task){0});
    inbox_dismiss_leavers(&daemon->inboxes);
    struct error error;
    if (!listener_provide_token(&daemon->api, &error))
        LOG(ERROR, "admin_token_failed", "cause", error.message);
}

static void ask_for_reload(void *context)
{
    const struct daemon *const daemon = context;
    if (daemon->workers.stopping)
        return;
    supervisor_reloading();
    reloader_ask(daemon->reloader);
}

static void finish_tasks(void *workers)
{
    workers_finish(workers);
}

/* Builds the parts that need no file, socket or thread. */
static void build(struct daemon *daemon, const struct config *config, bool dry_run)
{
    static const struct route *const route_tables[] = {dashboard_routes, mcp_routes, api_routes, NULL};
    struct arena *const arena = daemon->arena;
    struct workers *const workers = &daemon->workers;
    struct event_base *const loop = daemon->loop = alarm_new_loop(arena);
    const int64_t now = clock_now();
    daemon->live = (struct live_config){
        PTHREAD_MUTEX_INITIALIZER, arena_new(), config, {.loaded_at = now, .in_force = true}};
    *workers = (struct workers){.live = &daemon->live,
                                .ring = alarm_ring,
                                .bell = alarm_new_bell(arena, loop, finish_tasks, workers),
                                .storing = true};
    task_queue_init(&workers->writes);
    task_queue_init(&workers->reads);
    task_queue_init(&workers->finished);
    daemon->sender = (struct sender){.workers = workers, .http = http_client_new(loop)};
    if (!dry_run) {
        daemon->sender.github = github_new(loop, daemon->sender.http, &config->github);
        github_on_identity(daemon->sender.github, learn_login, daemon);
    }
    daemon->inboxes = (struct inboxes){.arena = arena, .loop = loop, .workers = workers};
    daemon->api = (struct api){arena,        loop,    workers,          &daemon->sender, &daemon->inboxes,
                               route_tables, dry_run, .started_at = now};
    daemon->drain_timer = alarm_new_timer(arena, loop, check_drain, daemon);
    alarm_on_signal(arena, loop, SIGTERM, begin_drain, daemon);
    alarm_on_signal(arena, loop, SIGINT, begin_drain, daemon);
    alarm_on_signal(arena, loop, SIGHUP, ask_for_reload, daemon);
    /* A limit on file size is then a failed write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

static bool add_server(struct daemon *daemon, const char *name, struct server *server)
{
    if (server) {
        *ARRAY_ADD(daemon->arena, &daemon->servers) = server;
        LOG(INFO, "listening", "listener", name, "address", server_address(server));
    }
    return server != NULL;
}

static void announce(UNUSED const struct error *failure, void *context)
{
    const struct daemon *const daemon = context;
    LOG(INFO, "ready", "version", PACKAGE_VERSION, "config", daemon->live.config->version, "mode",
        daemon->api.dry_run ? "dry run" : NULL);
    if (!daemon->workers.stopping)
        supervisor_notify("READY=1");
}

static bool start(struct daemon *daemon, struct error *error)
{
    struct arena *const arena = daemon->arena;
    struct workers *const workers = &daemon->workers;
    const bool dry_run = daemon->api.dry_run;
    const char *const place = config_store_place(arena, daemon->live.config, dry_run);
    if (!workers->bell)
        return FAIL(error, "too many files are open");
    if (!decision_log_check(daemon->live.config, error) ||
        !(daemon->writer = db_writer_open(arena, place, error)) ||
        !(daemon->readers = db_readers_start(arena, place, workers, &daemon->inboxes, error)) ||
        !add_server(daemon, "webhook", intake_listen(arena, daemon->loop, workers, error)) ||
        !add_server(daemon, "admin", listener_start(&daemon->api, error)))
        return false;
    workers_write(workers, (struct task){.done = announce, .context = daemon, .insists = true});
    daemon->sweeper = sweep_start(arena, daemon->loop, workers, daemon->sender.github);
    const struct db_writer_parts parts = {workers,
                                          &daemon->sender,
                                          &daemon->inboxes,
                                          daemon->sweeper,
                                          dry_run ? ENGINE_DRY_RUN : ENGINE_LIVE,
                                          daemon->api.started_at};
    return db_writer_start(daemon->writer, &parts, error) &&
           (daemon->reloader =
                reloader_start(arena, (struct reload_parts){workers, dry_run, follow_config, daemon}, error));
}

static void stop(struct daemon *daemon)
{
    struct github *const github = daemon->sender.github;
    daemon->workers.stopping = true;
    reloader_stop(daemon->reloader);
    /* Requests that are still under way fail, and the writer records that before it ends. */
    daemon->sender.github = NULL;
    if (github)
        github_free(github);
    http_client_free(daemon->sender.http);
    db_readers_stop(daemon->readers);
    db_writer_stop(daemon->writer, &daemon->workers);
    while (workers_finish(&daemon->workers))
        continue;
    ARRAY_EACH (server, &daemon->servers)
        server_free(*server);
    arena_free(daemon->live.holder);
}

bool daemon_serve(const struct config *config, bool dry_run, struct error *error)
{
    struct daemon daemon = {.arena = arena_new()};
    log_configure(config->log.level, config->log.format);
    build(&daemon, config, dry_run);
    const bool started = start(&daemon, error);
    if (started && daemon.sender.github)
        github_identify(daemon.sender.github);
    if (started)
        alarm_run_loop(daemon.loop);
    stop(&daemon);
    arena_free(daemon.arena);
    return started;
}
