/* Adds labels, each routed as the caller's discussion.labeled. */
#include "config/checks.h"
#include "github/read/catalog.h"
#include "mcp/tools/reads.h"
#include "mcp/tools/tool_write.h"
#include "routing/handoff/labels.h"
#include "store/effects.h"

enum {
    MOST_LABELS = 100
};

/* Those that the outbox is adding, or has added since about when the thread was read. */
static struct texts on_their_way(struct transaction *tx, struct tool_write *job)
{
    const struct stored_effect stored =
        effects_by_key(tx->db, job->call->arena, job->stored.thread.key, EFFECT_LABELS, NULL);
    if (!stored.id || (effect_state_is_final(stored.state) && stored.ended_at < job->asked_at))
        return (struct texts){0};
    job->effect_id = stored.id;
    return stored.effect.add;
}

static bool add_labels(struct transaction *tx, struct tool_write *job, UNUSED struct error *refusal)
{
    struct arena *const arena = job->call->arena;
    struct event event = job->event;
    const struct texts absent = texts_without(arena, job->context, &event.labels);
    if (!absent.count)
        return true;
    const struct texts pending = on_their_way(tx, job);
    const struct texts fresh = texts_without(arena, &absent, &pending);
    job->repeated = !fresh.count;
    if (job->repeated)
        return true;
    tool_write_add(
        tx, job,
        (struct effect){.kind = EFFECT_LABELS, .key = effect_types[EFFECT_LABELS].name, .add = fresh});
    event_retype(&event, POST_OPENING, EVENT_LABELED);
    event.opening.body = job->history.posts.count ? job->history.posts.items->post.body : NULL;
    event.labels = texts_copy(arena, &event.labels);
    ARRAY_EACH (label, &fresh) {
        event.label = *label;
        texts_include(arena, &event.labels, *label);
        tool_write_route(tx, job, &event);
    }
    return true;
}

/* Those that the cache lacks, and that are not the router's to create. */
static struct texts unknown_labels(const struct tool_write *job)
{
    const struct tool_call *const call = job->call;
    const struct texts own = labels_of_policy(call->arena, &call->config->policy);
    const struct texts foreign = texts_without(call->arena, job->context, &own);
    struct texts unknown = {0};
    ARRAY_EACH (label, &foreign)
        if (!catalog_id(tool_write_catalog(job), CATALOG_LABELS, *label))
            texts_add(call->arena, &unknown, *label);
    return unknown;
}

static void refreshed(struct github_verdict verdict, void *context)
{
    struct tool_write *const job = context;
    struct tool_call *const call = job->call;
    if (!reads_went_well(call, verdict) || !reads_can_ask(call))
        return;
    const struct texts unknown = unknown_labels(job);
    if (unknown.count)
        tool_fail(call, "%s has no label \"%s\", so none was added", call->repository,
                  texts_join(call->arena, &unknown, "\" or \""));
    else
        tool_write_commit(job, add_labels);
}

static void check_labels(struct tool_write *job)
{
    if (job->call->api->sender->github && unknown_labels(job).count)
        catalog_refresh(job->call->arena, tool_write_catalog(job), 0, refreshed, job);
    else
        tool_write_commit(job, add_labels);
}

static void start(struct tool_call *call)
{
    const struct texts given = json_texts_at(call->arena, call->arguments, "labels");
    struct texts *const labels = ARENA_NEW(call->arena, struct texts);
    for (size_t i = 0; i < MIN(given.count, (size_t)MOST_LABELS); i++)
        texts_include(call->arena, labels,
                      text_shorten(call->arena, text_trim(call->arena, given.items[i]), LONGEST_LABEL + 1));
    if (!labels->count || given.count > MOST_LABELS) {
        tool_fail(call, "labels must name from 1 to %d labels", MOST_LABELS);
        return;
    }
    json_put_texts(call->result, "labels", labels);
    tool_write_find_thread(tool_write_new(call, labels), true, check_labels);
}

const struct tool label_tool = {
    .name = "github_discussion_label",
    .description = "Add labels that the repository has to a discussion. Rules see them as yours, and "
                   "handoff:AGENT hands the discussion to that agent. " QUEUED_ADVICE,
    .arguments =
        (const struct tool_argument[]){REPOSITORY_ARGUMENTS,
                                       NUMBER_ARGUMENT,
                                       {"labels", ARGUMENT_TEXTS, "The labels' names.", .required = true},
                                       {0}},
    .nature = TOOL_ADDS,
    .start = start,
};
