#include "daemon/reload.h"

#include "base/clock.h"
#include "config/writers.h"
#include "engine/decision_log.h"
#include "net/supervisor.h"

enum {
    POLL_EVERY = 750,
    CALM_POLLS = 2, /* that find nothing changed, before files count as whole */
    MOST_LOGGED_PROBLEMS = 20
};

/* Apart from the queue, the thread's own. */
struct reloader {
    struct reload_parts parts;
    pthread_t thread;
    struct task_queue requests;
    struct arena *arena;  /* of the origin */
    struct origin origin; /* of the last load, good or bad */
    uint64_t seen;        /* at the last poll */
    struct writers *writers;
    bool is_waiting; /* for a writer, which has been logged */
    int polls_left;  /* until a load; 0 if none is due */
};

/* One load, on its way to the loop. */
struct attempt {
    struct arena *arena;
    const struct reload_parts *parts;
    const struct config *config; /* NULL if it was refused */
    struct reloading reloading;
};

static const char *describe(const struct attempt *attempt, const struct problem *problem)
{
    return redact_text(attempt->arena, attempt->parts->workers->live->config->policy.redactor,
                       problem_format(attempt->arena, problem));
}

static void refuse(const struct attempt *attempt)
{
    struct live_config *const live = attempt->parts->workers->live;
    const struct problem *first = attempt->reloading.problems.items;
    while (first->is_warning)
        first++;
    struct reload_status status = live->status;
    status.refused++;
    status.in_force = false;
    error_set(&status.refusal, "%s", describe(attempt, first));
    status.problems = (struct texts){0};
    ARRAY_EACH (problem, &attempt->reloading.problems)
        texts_add(attempt->arena, &status.problems, describe(attempt, problem));
    live_config_set(live, live->config, &status);
    LOG(ERROR, "reload_failed", "cause", status.refusal.message, "config", live->config->version);
}

static void apply(const struct attempt *attempt)
{
    struct live_config *const live = attempt->parts->workers->live;
    const struct texts *const kept = &attempt->reloading.kept;
    struct reload_status status = {.applied = live->status.applied + 1,
                                   .refused = live->status.refused,
                                   .loaded_at = clock_now(),
                                   .in_force = !kept->count};
    error_set(&status.needs_restart, "%s", texts_join(attempt->arena, kept, ", "));
    live_config_set(live, attempt->config, &status);
    attempt->parts->follow(attempt->parts->context);
    if (kept->count)
        LOG(WARNING, "restart_needed", "settings", status.needs_restart.message);
    LOG(INFO, "reloaded", "config", live->config->version);
}

static void conclude(UNUSED const struct error *failure, void *context)
{
    const struct attempt *const attempt = context;
    if (!attempt->parts->workers->stopping) {
        const struct problems *const problems = &attempt->reloading.problems;
        for (size_t i = 0; i < MIN(problems->count, (size_t)MOST_LOGGED_PROBLEMS); i++)
            LOG(WARNING, "config_problem", "problem", describe(attempt, &problems->items[i]));
        (attempt->config ? apply : refuse)(attempt);
        supervisor_notify("READY=1");
    }
    arena_free(attempt->arena);
}

static struct attempt *load(const struct reload_parts *parts)
{
    struct arena *const arena = arena_new();
    struct attempt *const attempt = ARENA_MAKE(arena, struct attempt, .arena = arena, .parts = parts);
    const struct config *const running = live_config_hold(arena, parts->workers->live);
    attempt->config =
        config_reload(arena, running, parts->dry_run ? CONFIG_NO_GITHUB : CONFIG_ALL, &attempt->reloading);
    struct error error;
    if (attempt->config && !decision_log_check(attempt->config, &error)) {
        *ARRAY_ADD(arena, &attempt->reloading.problems) = (struct problem){
            .file = text_copy(arena, running->path), .message = text_copy(arena, error.message)};
        attempt->config = NULL;
    }
    return attempt;
}

static void watch(struct reloader *reloader, const struct origin *origin)
{
    arena_free(reloader->arena);
    reloader->arena = arena_new();
    reloader->origin = origin_copy(reloader->arena, origin);
    reloader->seen = origin->stamp;
}

/* A writer may stall halfway, where what it has written so far is valid. */
static bool awaits_writer(struct reloader *reloader)
{
    const char *const file = writers_find(reloader->writers, &reloader->origin);
    if (file && !reloader->is_waiting)
        LOG(WARNING, "reload_waits", "file", file, "cause", "it is still open for writing");
    reloader->is_waiting = file != NULL;
    return reloader->is_waiting;
}

static void reload(struct reloader *reloader, bool was_asked)
{
    if (awaits_writer(reloader)) {
        reloader->polls_left = 1;
        return;
    }
    const uint64_t calm = reloader->seen;
    struct attempt *const attempt = load(&reloader->parts);
    watch(reloader, &attempt->reloading.origin);
    /* A file may have changed during the load, or be one that was not watched until now. */
    const uint64_t read = reloader->origin.stamp;
    if (awaits_writer(reloader) || origin_present_stamp(&reloader->origin) != read ||
        (!was_asked && read != calm)) {
        reloader->polls_left = CALM_POLLS;
        arena_free(attempt->arena);
        return;
    }
    reloader->polls_left = 0;
    workers_call_back(reloader->parts.workers, (struct task){.done = conclude, .context = attempt}, NULL);
}

static bool change_has_settled(struct reloader *reloader)
{
    const uint64_t stamp = origin_present_stamp(&reloader->origin);
    if (stamp == reloader->seen)
        return reloader->polls_left && !--reloader->polls_left;
    reloader->seen = stamp;
    reloader->polls_left = CALM_POLLS;
    return false;
}

static void *run(void *argument)
{
    struct reloader *const reloader = argument;
    for (struct tasks asked = {0}; task_queue_take(&reloader->requests, &asked, SIZE_MAX, POLL_EVERY);) {
        const bool was_asked = asked.count > 0;
        tasks_finish(&asked);
        if (was_asked || change_has_settled(reloader))
            reload(reloader, was_asked);
    }
    return NULL;
}

struct reloader *reloader_start(struct arena *arena, struct reload_parts parts, struct error *error)
{
    struct reloader *const reloader = ARENA_MAKE(arena, struct reloader, .parts = parts, .arena = arena_new(),
                                                 .writers = writers_new(arena));
    task_queue_init(&reloader->requests);
    watch(reloader, &parts.workers->live->config->origin);
    writers_find(reloader->writers, &reloader->origin);
    if (pthread_create(&reloader->thread, NULL, run, reloader) == 0)
        return reloader;
    arena_free(reloader->arena);
    return FAIL_NULL(error, "cannot start a thread");
}

void reloader_ask(struct reloader *reloader)
{
    task_queue_add(&reloader->requests, (struct task){0});
}

void reloader_stop(struct reloader *reloader)
{
    if (!reloader)
        return;
    task_queue_close(&reloader->requests);
    pthread_join(reloader->thread, NULL);
    arena_free(reloader->arena);
}
