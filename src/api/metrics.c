#include "api/metrics.h"

#include "api/store_metrics.h"
#include "base/clock.h"
#include "daemon/notices.h"
#include "github/client/budgets.h"
#include "net/alarm.h"

/* Well within Prometheus's ten seconds, so that a store that hangs does not take all metrics with it. */
#define STORE_PATIENCE (2 * SECOND)

struct scrape {
    struct api_call *call;
    struct scrape *next;
};

/* One read of the store. Anyone may scrape, so scrapes share it, and never occupy more than one reader. */
struct store_read {
    struct exposition exposition; /* with its arena, the reader's until the task is done */
    struct scrape *waiting;
    bool is_late;
};

static struct store_read *under_way;

/* An owner that only a wildcard names could be anyone. */
static const char *owner_label(struct arena *arena, const struct policy *policy, const char *owner)
{
    if (owner)
        ARRAY_EACH (pattern, &policy->repositories)
            if (text_starts(*pattern, text_format(arena, "%s/", owner)))
                return owner;
    return "";
}

static void put_budget(struct exposition *exposition, const char *owner, const struct budget *budget)
{
    const struct metric_labels labels = {owner, budget->is_graphql ? "graphql" : "rest"};
    exposition_put(exposition, METRIC_BUDGET_REMAINING, labels, (double)budget->remaining);
    exposition_put(exposition, METRIC_BUDGET_LIMIT, labels, (double)budget->limit);
}

static void put_budgets(struct exposition *exposition, const struct daemon *daemon)
{
    const struct budgets budgets = budgets_copy(exposition->arena, daemon_github(daemon));
    const struct budget *lowest_unnamed[2] = {0}; /* for each API */
    ARRAY_EACH (budget, &budgets) {
        const char *const owner =
            owner_label(exposition->arena, &daemon_config(daemon)->policy, budget->owner);
        const struct budget **const lowest = &lowest_unnamed[budget->is_graphql];
        if (*owner)
            put_budget(exposition, owner, budget);
        else if (!*lowest || budget->remaining < (*lowest)->remaining)
            *lowest = budget;
    }
    for (size_t i = 0; i < COUNT_OF(lowest_unnamed); i++)
        if (lowest_unnamed[i])
            put_budget(exposition, "", lowest_unnamed[i]);
}

static void put_process(struct exposition *exposition, struct daemon *daemon)
{
    const struct reload_status reload = daemon_reload_status(daemon);
    exposition_put(exposition, METRIC_CONFIG_IN_FORCE, METRIC_UNLABELLED, reload.in_force);
    exposition_put(exposition, METRIC_RELOADS, METRIC_LABELS("applied"), (double)reload.applied);
    exposition_put(exposition, METRIC_RELOADS, METRIC_LABELS("refused"), (double)reload.refused);
    exposition_put(exposition, METRIC_STORE_WRITABLE, METRIC_UNLABELLED, daemon_is_storing(daemon));
    exposition_put(exposition, METRIC_BUILD, METRIC_LABELS(PACKAGE_VERSION), 1);
    exposition_put(exposition, METRIC_STARTED, METRIC_UNLABELLED, (double)daemon_started_at(daemon) / SECOND);
    put_budgets(exposition, daemon);
    notices_declare_metrics(&daemon_config(daemon)->policy);
    metric_add(METRIC_RECOVERED, METRIC_UNLABELLED, 0);
    exposition_put_counted(exposition);
}

/* stored is NULL if the store did not answer. */
static void reply(struct api_call *call, const struct exposition *stored)
{
    struct exposition own = {.arena = call->arena};
    struct buffer text = {.arena = call->arena};
    put_process(&own, call->daemon);
    exposition_put(&own, METRIC_STORE_READABLE, METRIC_UNLABELLED, stored != NULL);
    exposition_print(&own, &text);
    if (stored)
        exposition_print(stored, &text);
    request_reply(call->request, 200, "text/plain; version=0.0.4; charset=utf-8", text.bytes, text.length);
    api_forget(call);
}

static void reply_to_all(struct store_read *read, const struct exposition *stored)
{
    while (read->waiting) {
        struct api_call *const call = read->waiting->call;
        read->waiting = read->waiting->next;
        reply(call, stored);
    }
}

static void give_up(void *context)
{
    struct store_read *const read = context;
    read->is_late = true;
    reply_to_all(read, NULL);
}

static void read_store(struct round *round, void *context)
{
    struct exposition *const exposition = &((struct store_read *)context)->exposition;
    *exposition = (struct exposition){.arena = exposition->arena};
    store_metrics_read(round, exposition);
}

static void finish(const struct error *failure, void *context)
{
    struct store_read *const read = context;
    under_way = NULL;
    reply_to_all(read, failure ? NULL : &read->exposition);
    arena_free(read->exposition.arena);
}

static struct store_read *start_read(struct daemon *daemon)
{
    struct arena *const arena = arena_new();
    struct store_read *const read = ARENA_NEW(arena, struct store_read);
    read->exposition.arena = arena;
    alarm_set(alarm_new_timer(arena, daemon_loop(daemon), give_up, read), STORE_PATIENCE);
    daemon_read(daemon, (struct task){.run = read_store, .done = finish, .context = read});
    return read;
}

void metrics_serve(struct api_call *call)
{
    if (!under_way)
        under_way = start_read(call->daemon);
    if (under_way->is_late) {
        reply(call, NULL);
        return;
    }
    struct scrape *const scrape = ARENA_NEW(call->arena, struct scrape);
    *scrape = (struct scrape){call, under_way->waiting};
    under_way->waiting = scrape;
}
