/* Adds labels, each routed as the caller's discussion.labeled. */
#include "mcp/tools/label_names.h"
#include "store/effects.h"

enum {
    MOST_LABELS = 100
};

static bool add_labels(struct transaction *tx, struct tool_write *job, UNUSED struct error *refusal)
{
    struct arena *const arena = job->call->arena;
    struct event event = job->event;
    const struct texts absent = texts_without(arena, &job->labels, &event.labels);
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

static void found(struct tool_call *call)
{
    tool_write_commit_checked(call, label_names_check);
}

static void start(struct tool_call *call)
{
    struct tool_write *const job = tool_write_new(call, add_labels, NULL);
    if (label_names_read(job, MOST_LABELS))
        tool_write_find_thread(job, true, found);
    else
        tool_fail(call, "labels must name from 1 to %d labels", MOST_LABELS);
}

const struct tool label_tool = {
    .name = "github_discussion_label",
    .kind = DISCUSSION,
    .description = "Add labels that the repository has to a discussion. Rules see them as yours, and "
                   "handoff:AGENT hands the discussion to that agent. " QUEUED_ADVICE,
    .arguments = {REPOSITORY_ARGUMENTS,
                  NUMBER_ARGUMENT,
                  {"labels", ARGUMENT_TEXTS, "The labels' names.", .required = true}},
    .nature = TOOL_ADDS,
    .start = start,
};
