#include "routing/explainer.h"

#include "routing/explanation.h"

struct explainer {
    struct arena *arena;
    struct simulation *simulation;
    const struct event *event;
    json_object *explanation;
};

/* The simulation makes these events by itself. */
static bool is_timed(const struct event *event)
{
    return text_equal(event->kind, EVENT_DEADLINE) || text_equal(event->kind, EVENT_ROOM);
}

static bool stands_for(const struct event *decided, const struct event *wanted)
{
    return decided == wanted || (is_timed(wanted) && text_equal(decided->kind, wanted->kind) &&
                                 text_equal(decided->handoff.id, wanted->handoff.id));
}

/* Deciding the one event twice is cheaper than tracing them all. */
static void observe(void *context, const struct simulation_step *step)
{
    struct explainer *const explainer = context;
    if (!stands_for(step->situation->event, explainer->event))
        return;
    struct trace trace = {0};
    const struct decision decision = decide(step->arena, step->situation, &trace);
    explainer->explanation = explanation_of(
        explainer->arena, &(struct simulation_step){step->arena, step->situation, &decision, &trace});
}

struct explainer *explainer_new(struct arena *arena, const struct policy *policy, const char *own_login,
                                const struct event *event)
{
    struct explainer *const explainer = ARENA_NEW(arena, struct explainer);
    const struct simulation_setup setup = {
        .policy = policy, .own_login = own_login, .observe = observe, .context = explainer};
    *explainer =
        (struct explainer){.arena = arena, .simulation = simulation_new(arena, setup), .event = event};
    return explainer;
}

void explainer_recall(struct explainer *explainer, const struct event *earlier, int64_t time)
{
    if (!is_timed(earlier))
        simulation_feed(explainer->simulation, earlier, time);
}

json_object *explainer_finish(struct explainer *explainer, int64_t time)
{
    simulation_advance(explainer->simulation, time);
    if (!explainer->explanation)
        simulation_feed(explainer->simulation, explainer->event, time);
    json_object *const caveats = json_put_array(explainer->explanation, "caveats");
    const int64_t untraced = json_number_at(explainer->explanation, "untraced_findings");
    if (untraced)
        json_put_string(caveats, NULL,
                        text_format(explainer->arena,
                                    "the trace ends after %d trials of a rule: the last %zu findings are "
                                    "decided, but their rules are not shown",
                                    TRACE_MOST_STEPS, (size_t)untraced));
    return explainer->explanation;
}
