#include "simulate/explainer.h"

#include "post/comment.h"
#include "simulate/explanation.h"

struct explainer {
    struct arena *arena;
    struct simulation *simulation;
    json_object *explanation;
};

static void observe(void *context, const struct step *step)
{
    struct explainer *const explainer = context;
    explainer->explanation = explanation_of(explainer->arena, explainer->simulation, step);
}

struct explainer *explainer_new(struct arena *arena, const struct policy *policy, const char *own_login)
{
    struct explainer *const explainer = ARENA_NEW(arena, struct explainer);
    *explainer = (struct explainer){arena, simulation_new(arena, policy, own_login), json_new_object(arena)};
    return explainer;
}

void explainer_recall(struct explainer *explainer, const struct entry *earlier)
{
    if (earlier->id)
        simulation_replay(explainer->simulation, earlier);
    else
        simulation_feed(explainer->simulation, &earlier->event, earlier->decided_at);
}

json_object *explainer_finish(struct explainer *explainer, const struct entry *entry)
{
    struct simulation *const simulation = explainer->simulation;
    struct error error;
    simulation_advance(simulation, entry->decided_at);
    simulation->engine.observe = observe;
    simulation->engine.context = explainer;
    simulation->engine.traced = true;
    simulation_replay(simulation, entry);
    json_object *const caveats = json_put_array(explainer->explanation, "caveats");
    if (!simulation_end(simulation, &error))
        json_put_string(caveats, NULL, error.message);
    const int64_t untraced = json_number_at(explainer->explanation, "untraced_findings");
    if (untraced)
        json_put_string(caveats, NULL,
                        text_format(explainer->arena,
                                    "the trace ends after %d trials of a rule: the last %zu findings are "
                                    "decided, but their rules are not shown",
                                    TRACE_MOST_STEPS, (size_t)untraced));
    return explainer->explanation;
}

/* What an explanation comes to, with the stranger's login replaced by the author's. */
static const char *result_of(struct arena *arena, json_object *explanation, const char *stranger,
                             const char *author)
{
    struct buffer result = {.arena = arena};
    buffer_format(&result, "%s %s", json_string_at(explanation, "decision.outcome"),
                  json_print(arena, json_at(explanation, "decision.rules")));
    JSON_EACH (effect, json_at(explanation, "effects")) {
        static const char *const keys[] = {"kind", "agent", "add", "remove"};
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            buffer_add(&result, json_print(arena, json_at(effect.value, keys[i])));
        /* The marker holds a hash of the text, and so of the login. */
        buffer_add(&result, comment_without_marker(arena, text_or(json_string_at(effect.value, "text"), "")));
    }
    const struct texts pieces = texts_split(arena, buffer_text(&result), stranger);
    return texts_join(arena, &pieces, author);
}

static void put_public(struct arena *arena, const struct policy *policy, const char *own_login,
                       const struct event *event, int64_t time, json_object *explanation)
{
    const char *stranger = "a-stranger";
    while (policy_trusts(policy, stranger))
        stranger = text_format(arena, "%s-2", stranger);
    struct entry theirs = {*event, .decided_at = time};
    theirs.event.sender = theirs.event.opening.author = stranger;
    json_object *const public = explainer_finish(explainer_new(arena, policy, own_login), &theirs);
    const char *const author = event->opening.author;
    if (!text_equal(result_of(arena, explanation, stranger, author),
                    result_of(arena, public, stranger, author)))
        json_put(explanation, "public", public);
}

json_object *explainer_alone(struct arena *arena, const struct policy *policy, const char *own_login,
                             const struct event *event, bool author_assumed, int64_t time)
{
    json_object *const explanation = explainer_finish(explainer_new(arena, policy, own_login),
                                                      &(struct entry){*event, .decided_at = time});
    if (!author_assumed)
        return explanation;
    json_put_bool(json_at(explanation, "event"), "author_assumed", true);
    /* A block that names an agent leaves no doubt who is meant. */
    if (text_equal(json_string_at(explanation, "block.type"), "plain") ||
        text_equal(json_string_at(explanation, "event.author_role"), "maintainer"))
        put_public(arena, policy, own_login, event, time, explanation);
    return explanation;
}
