/* Adds labels, each routed as the caller's discussion.labeled. */
#include "config/checks.h"
#include "mcp/tools/fetch.h"
#include "mcp/tools/tool_write.h"
#include "routing/handoff/labels.h"
#include "store/effects.h"

enum {
    MOST_LABELS = 100
};

static bool add_labels(struct transaction *tx, struct tool_write *job, UNUSED struct error *refusal)
{
    struct arena *const arena = job->call->arena;
    struct event event = job->event;
    const struct texts absent = texts_without(arena, job->context, &event.labels);
    if (!absent.count)
        return true;
    /* Leave out those that the outbox is adding, or has added since about when the thread was read. */
    const struct stored_effect earlier =
        effects_by_key(tx->db, arena, job->stored.thread.key, EFFECT_LABELS, NULL);
    const bool is_recent = !effect_state_is_final(earlier.state) || earlier.ended_at >= job->asked_at;
    const struct texts fresh = is_recent ? texts_without(arena, &absent, &earlier.effect.add) : absent;
    job->effect_id = earlier.id;
    job->repeated = !fresh.count;
    if (job->repeated)
        return true;
    tool_write_add(
        tx, job,
        (struct effect){.kind = EFFECT_LABELS, .key = effect_types[EFFECT_LABELS].name, .add = fresh});
    event_retype(&event, POST_OPENING, EVENT_LABELED);
    event.opening.body = tool_write_present_body(job);
    event.labels = texts_copy(arena, &event.labels);
    ARRAY_EACH (label, &fresh) {
        event.label = *label;
        texts_include(arena, &event.labels, *label);
        tool_write_route(tx, job, &event);
    }
    return true;
}

/* The router creates its own labels. Any other must exist. */
static const char *check_labels(struct tool_call *call)
{
    const struct tool_write *const job = call->context;
    const struct texts own = labels_of_policy(call->arena, &call->config->policy);
    const struct texts foreign = texts_without(call->arena, job->context, &own);
    struct texts unknown = {0};
    ARRAY_EACH (label, &foreign)
        if (!catalog_id(fetch_cached(call), CATALOG_LABELS, *label))
            texts_add(call->arena, &unknown, *label);
    return unknown.count ? text_format(call->arena, "%s has no label \"%s\", so none was added",
                                       call->repository, texts_join(call->arena, &unknown, "\" or \""))
                         : NULL;
}

static void found(struct tool_call *call)
{
    tool_write_commit_checked(call, check_labels);
}

static void start(struct tool_call *call)
{
    const struct texts given = json_texts_at(call->arena, call->arguments, "labels");
    struct texts *const labels = ARENA_NEW(call->arena, struct texts);
    for (size_t i = 0; i < MIN(given.count, (size_t)MOST_LABELS); i++)
        texts_include(call->arena, labels,
                      text_shorten(call->arena, text_trim(call->arena, given.items[i]), LONGEST_LABEL + 1));
    json_put_texts(call->result, "labels", labels);
    if (labels->count && given.count <= MOST_LABELS)
        tool_write_find_thread(tool_write_new(call, add_labels, labels), true, found);
    else
        tool_fail(call, "labels must name from 1 to %d labels", MOST_LABELS);
}

const struct tool label_tool = {
    .name = "github_discussion_label",
    .description = "Add labels that the repository has to a discussion. Rules see them as yours, and "
                   "handoff:AGENT hands the discussion to that agent. " QUEUED_ADVICE,
    .arguments = {REPOSITORY_ARGUMENTS,
                  NUMBER_ARGUMENT,
                  {"labels", ARGUMENT_TEXTS, "The labels' names.", .required = true}},
    .nature = TOOL_ADDS,
    .start = start,
};
