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
static struct texts on_their_way(struct round *round, struct writing *writing)
{
    struct arena *const arena = writing->call->arena;
    const char *const name = effect_types[EFFECT_LABELS].name;
    const struct row row =
        db_first(round->db, arena, "effect_by_key", VALUES(writing->event.opening.id, name, name));
    const struct stored_effect stored = effects_read(arena, &row);
    if (!stored.id || (stored.state >= EFFECT_DONE && row_number(&row, "ended_at") < writing->asked_at))
        return (struct texts){0};
    writing->effect_id = stored.id;
    return stored.effect.add;
}

static bool add_labels(struct round *round, struct writing *writing, UNUSED struct error *refusal)
{
    struct arena *const arena = writing->call->arena;
    struct event event = writing->event;
    const struct texts absent = texts_without(arena, writing->context, &event.labels);
    if (!absent.count)
        return true;
    const struct texts pending = on_their_way(round, writing);
    const struct texts fresh = texts_without(arena, &absent, &pending);
    writing->repeated = !fresh.count;
    if (writing->repeated)
        return true;
    writing_add(
        round, writing,
        (struct effect){.kind = EFFECT_LABELS, .key = effect_types[EFFECT_LABELS].name, .add = fresh});
    event_retype(&event, POST_OPENING, EVENT_LABELED);
    event.opening.body = writing->history.posts.count ? writing->history.posts.items->post.body : NULL;
    event.labels = texts_copy(arena, &event.labels);
    ARRAY_EACH (label, &fresh) {
        event.label = *label;
        texts_include(arena, &event.labels, *label);
        writing_route(round, writing, &event);
    }
    return true;
}

/* Those that the cache lacks, and that are not the router's to create. */
static struct texts unknown_labels(const struct writing *writing)
{
    const struct tool_call *const call = writing->call;
    const struct texts own = labels_of_policy(call->arena, &call->config->policy);
    const struct texts foreign = texts_without(call->arena, writing->context, &own);
    struct texts unknown = {0};
    ARRAY_EACH (label, &foreign)
        if (!catalog_id(writing_catalog(writing), CATALOG_LABELS, *label))
            texts_add(call->arena, &unknown, *label);
    return unknown;
}

static void refreshed(struct github_verdict verdict, void *context)
{
    struct writing *const writing = context;
    struct tool_call *const call = writing->call;
    if (!reads_went_well(call, verdict) || !reads_can_ask(call))
        return;
    const struct texts unknown = unknown_labels(writing);
    if (unknown.count)
        tool_fail(call, "%s has no label \"%s\", so none was added", call->repository,
                  texts_join(call->arena, &unknown, "\" or \""));
    else
        writing_commit(writing, add_labels);
}

static void check_labels(struct writing *writing)
{
    if (daemon_github(writing->call->daemon) && unknown_labels(writing).count)
        catalog_refresh(writing->call->arena, writing_catalog(writing), 0, refreshed, writing);
    else
        writing_commit(writing, add_labels);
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
    writing_find_thread(writing_new(call, labels), true, check_labels);
}

const struct tool label_tool = {
    .name = "github_discussion_label",
    .description = "Add labels that the repository has to a discussion. Rules see them as yours, and "
                   "handoff:AGENT hands the discussion to that agent. " WRITING_ADVICE,
    .arguments =
        (const struct tool_argument[]){REPOSITORY_ARGUMENTS,
                                       NUMBER_ARGUMENT,
                                       {"labels", ARGUMENT_TEXTS, "The labels' names.", .required = true},
                                       {0}},
    .nature = TOOL_ADDS,
    .start = start,
};
