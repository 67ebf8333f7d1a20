#include "api/metrics.h"

#include "api/store_metrics.h"
#include "base/clock.h"
#include "github/client/budgets.h"
#include "outbox/send_notice.h"

/* Well within Prometheus's ten seconds, so that a store that hangs does not take all metrics with it. */
#define STORE_PATIENCE (2 * SECOND)

/* One read of the store. Anyone may scrape, so scrapes share it, and never occupy more than one reader. */
struct store_read {
    const struct api *api;
    struct exposition exposition; /* with its arena, the reader's until the task is done */
    struct api_call *waiting;     /* each has the next as its context */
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

static void put_budgets(struct exposition *exposition, const struct api *api)
{
    const struct budgets budgets = budgets_copy(exposition->arena, api->sender->github);
    const struct budget *lowest_unnamed[2] = {0}; /* for each API */
    ARRAY_EACH (budget, &budgets) {
        const char *const owner = owner_label(exposition->arena, &api->live->config->policy, budget->owner);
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

static void put_process(struct exposition *exposition, const struct api *api)
{
    const struct reload_status reload = api->live->status;
    exposition_put(exposition, METRIC_CONFIG_IN_FORCE, METRIC_UNLABELLED, reload.in_force);
    exposition_put(exposition, METRIC_RELOADS, METRIC_LABELS("applied"), (double)reload.applied);
    exposition_put(exposition, METRIC_RELOADS, METRIC_LABELS("refused"), (double)reload.refused);
    exposition_put(exposition, METRIC_STORE_WRITABLE, METRIC_UNLABELLED, api->workers->storing);
    exposition_put(exposition, METRIC_BUILD, METRIC_LABELS(PACKAGE_VERSION), 1);
    exposition_put(exposition, METRIC_STARTED, METRIC_UNLABELLED, (double)api->started_at / SECOND);
    put_budgets(exposition, api);
    send_notice_declare_metrics(&api->live->config->policy);
    metric_add(METRIC_RECOVERED, METRIC_UNLABELLED, 0);
    exposition_put_counted(exposition);
}

/* stored is NULL if the store did not answer. */
static void reply(struct api_call *call, const struct exposition *stored)
{
    struct exposition own = {.arena = call->arena};
    struct buffer text = {.arena = call->arena};
    put_process(&own, call->api);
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
        struct api_call *const call = read->waiting;
        read->waiting = call->context;
        reply(call, stored);
    }
}

static void give_up(void *context)
{
    struct store_read *const read = context;
    read->is_late = true;
    reply_to_all(read, NULL);
}

static void read_store(struct transaction *tx, void *context)
{
    struct store_read *const read = context;
    read->exposition = (struct exposition){.arena = read->exposition.arena};
    store_metrics_read(tx, read->api, &read->exposition);
}

static void finish(const struct error *failure, void *context)
{
    struct store_read *const read = context;
    under_way = NULL;
    reply_to_all(read, failure ? NULL : &read->exposition);
    arena_free(read->exposition.arena);
}

static struct store_read *start_read(const struct api *api)
{
    struct arena *const arena = arena_new();
    struct store_read *const read = ARENA_NEW(arena, struct store_read);
    *read = (struct store_read){api, .exposition.arena = arena};
    alarm_set(alarm_new_timer(arena, api->loop, give_up, read), STORE_PATIENCE);
    workers_read(api->workers, (struct task){.run = read_store, .done = finish, .context = read});
    return read;
}

void metrics_serve(struct api_call *call)
{
    if (!under_way)
        under_way = start_read(call->api);
    if (under_way->is_late) {
        reply(call, NULL);
        return;
    }
    call->context = under_way->waiting;
    under_way->waiting = call;
}
