#include "simulate/rule_test.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "simulate/explanation.h"
#include "simulate/sample.h"
#include "store/handoffs.h"

/* 2026-01-01: a test gives the same result on any day. */
#define START INT64_C(1767225600000)
/* No post of a test is taken for the router's own, as no account can have this login. */
#define OWN_LOGIN "(router)"

struct test_run {
    struct arena *arena;
    const struct policy *policy;
    struct simulation *simulation;
    /* Each as its next discussion.* event would describe it. Its id is its number. */
    ARRAY(struct event) threads;
    int64_t comments;

    /* Of the present step. */
    int64_t subject;
    const char *fault;               /* in the block of the step's post */
    struct texts seen[ASPECT_COUNT]; /* under ASPECT_NOTHING, all that happened */
    json_object *explanations;
};

static void see(struct test_run *run, enum aspect aspect, const char *text)
{
    texts_include(run->arena, &run->seen[aspect], text_copy(run->arena, text));
}

static void set_label(struct arena *arena, struct event *thread, const char *label, bool present)
{
    if (present)
        texts_include(arena, &thread->labels, text_copy(arena, label));
    else
        thread->labels = texts_without(arena, &thread->labels, &(struct texts){&label, 1, 0});
}

static void set_category(struct arena *arena, struct event *thread, const char *category)
{
    thread->category = text_copy(arena, category);
    thread->category_slug = sample_slug(arena, category);
}

static void apply(struct arena *arena, struct event *thread, const struct effect *effect)
{
    ARRAY_EACH (label, &effect->add)
        set_label(arena, thread, *label, true);
    ARRAY_EACH (label, &effect->remove)
        set_label(arena, thread, *label, false);
    if (effect->kind == EFFECT_MOVE)
        set_category(arena, thread, effect->text);
    thread->closed |= effect->kind == EFFECT_CLOSE;
}

static void observe(void *context, const struct step *step)
{
    struct test_run *const run = context;
    const struct decision *const decision = step->decision;
    json_put(run->explanations, NULL, explanation_of(run->arena, run->simulation, step));
    ARRAY_EACH (effect, &decision->effects)
        apply(run->arena, &run->threads.items[decision->thread.id - 1], effect);
    run->fault = text_or(run->fault, text_copy(run->arena, step->situation->reading->fault));
    if (decision->thread.id != run->subject)
        return;
    ARRAY_EACH (rule, &decision->ruling.rules)
        see(run, ASPECT_RULE, *rule);
    ARRAY_EACH (rule, &decision->ruling.shadow_rules)
        see(run, ASPECT_SHADOW_RULE, *rule);
    ARRAY_EACH (change, &decision->ruling.handoffs) {
        if (change->state == HANDOFF_OPEN || change->state == HANDOFF_QUEUED)
            see(run, ASPECT_TARGET, change->agent);
        see(run, ASPECT_NOTHING, text_format(step->arena, "handoff %s", handoff_state_names[change->state]));
    }
    ARRAY_EACH (effect, &decision->effects) {
        see(run, ASPECT_NOTHING, effect_types[effect->kind].name);
        if (effect->kind == EFFECT_COMMENT)
            see(run, ASPECT_REPLY, effect->text);
    }
}

static void add_thread(struct test_run *run, const struct test_step *step, int64_t now)
{
    struct arena *const arena = run->arena;
    const int64_t number = (int64_t)run->threads.count + 1;
    struct sample sample = {step->text,     step->author, step->repository,
                            step->category, step->title,  .number = number};
    sample_complete(arena, &sample, run->policy);
    struct event *const thread = ARRAY_ADD(arena, &run->threads);
    *thread = (struct event){
        .repository = sample.repository,
        .repository_id = (int64_t)(map_hash(text_lower(arena, sample.repository)) >> 1),
        .number = number,
        .title = sample.title,
        .opening = {.id = number,
                    .node_id = text_format(arena, "discussion_%" PRId64, number),
                    .author = sample.author,
                    .url = sample.url,
                    .body = step->text,
                    .created_at = now},
    };
    set_category(arena, thread, sample.category);
}

static const char *actor_of(const struct test_run *run, const struct test_step *step,
                            const struct event *thread)
{
    if (step->action == STEP_POST || (step->action == STEP_EDIT && !step->author))
        return thread->opening.author;
    struct sample sample = {.body = step->action == STEP_COMMENT ? step->text : "", .author = step->author};
    sample_complete(run->arena, &sample, run->policy);
    return sample.author;
}

/* Does the step on GitHub, and gives the event that tells of it. */
static struct event act(struct test_run *run, const struct test_step *step, int64_t now)
{
    static const enum event_action actions[] = {
        [STEP_POST] = EVENT_CREATED,    [STEP_COMMENT] = EVENT_CREATED,   [STEP_EDIT] = EVENT_EDITED,
        [STEP_LABEL] = EVENT_LABELED,   [STEP_UNLABEL] = EVENT_UNLABELED, [STEP_CLOSE] = EVENT_CLOSED,
        [STEP_REOPEN] = EVENT_REOPENED,
    };
    if (step->action == STEP_POST)
        add_thread(run, step, now);
    struct event *const thread = &run->threads.items[step->thread];
    const bool labels = step->action == STEP_LABEL || step->action == STEP_UNLABEL;
    thread->opening.updated_at = now;
    if (labels)
        set_label(run->arena, thread, step->text, step->action == STEP_LABEL);
    else if (step->action == STEP_EDIT)
        thread->opening.body = step->text;
    else if (step->action == STEP_CLOSE || step->action == STEP_REOPEN)
        thread->closed = step->action == STEP_CLOSE;

    struct event event = *thread;
    event.type = event_type_of(DISCUSSION, step->action == STEP_COMMENT ? POST_COMMENT : POST_OPENING,
                               actions[step->action]);
    event.sender = actor_of(run, step, thread);
    event.label = labels ? step->text : NULL;
    event.body_edited = step->action == STEP_EDIT;
    if (step->action == STEP_COMMENT) {
        /* Posts are told apart by their ids alone. */
        const int64_t id = INT32_MAX + ++run->comments;
        event.comment = (struct post){
            .id = id,
            .node_id = text_format(run->arena, "comment_%" PRId64, id),
            .author = event.sender,
            .url = text_format(run->arena, "%s#discussioncomment-%" PRId64, event.opening.url, id),
            .body = step->text,
            .created_at = now,
            .updated_at = now,
        };
        event.opening.body = NULL;
    }
    return event;
}

static void see_thread(struct test_run *run, const struct event *thread)
{
    struct db *const db = run->simulation->engine.db;
    struct handoffs handoffs = {0};
    handoffs_load(db, run->arena, threads_find(db, thread->repository_id, thread->number), "", &handoffs,
                  &(struct error){0});
    ARRAY_EACH (handoff, &handoffs)
        see(run, ASPECT_STATE, handoff_state_names[(*handoff)->state]);
    run->seen[ASPECT_LABELS] = run->seen[ASPECT_WITHOUT_LABELS] = thread->labels;
    see(run, ASPECT_CATEGORY, thread->category);
    see(run, ASPECT_CLOSED, thread->closed ? "true" : "false");
}

static void play(struct test_run *run, const struct test_step *step)
{
    memset(run->seen, 0, sizeof run->seen);
    run->fault = NULL;
    run->explanations = json_new_array(run->arena);
    run->subject = (int64_t)step->thread + 1;
    /* GitHub's clock counts seconds, and steps have an order. */
    const int64_t now = run->simulation->engine.now + (step->after ? step->after : SECOND);
    simulation_advance(run->simulation, now);
    if (step->action != STEP_WAIT) {
        const struct event event = act(run, step, now);
        simulation_feed(run->simulation, &event, now);
    }
    see_thread(run, &run->threads.items[step->thread]);
}

static bool replies_hold(const struct texts *wanted, const struct texts *replies)
{
    SCOPED_ARENA(arena);
    const char *const all = texts_join(arena, replies, "\n");
    ARRAY_EACH (part, wanted)
        if (!text_contains(all, *part))
            return false;
    return wanted->count || !replies->count;
}

static bool holds(const struct expectation *expectation, const struct texts *actual)
{
    SCOPED_ARENA(arena);
    const struct texts *const wanted = &expectation->wanted;
    const size_t missing = texts_without(arena, wanted, actual).count;
    switch (expectation->aspect) {
    case ASPECT_LABELS:
        return !missing;
    case ASPECT_WITHOUT_LABELS:
        return missing == wanted->count;
    case ASPECT_REPLY:
        return replies_hold(wanted, actual);
    case ASPECT_NOTHING:
        return texts_has(wanted, "true") == !actual->count;
    default:
        return !missing && !texts_without(arena, actual, wanted).count;
    }
}

/* A slip in a test's own block would let "goes nowhere" pass for the wrong reason. */
static void check_block(const struct test_run *run, const struct test_step *step, struct test_result *result)
{
    if (!run->fault || !step->expectations.count)
        return;
    ARRAY_EACH (expectation, &step->expectations)
        if (expectation->aspect == ASPECT_REPLY)
            return;
    struct mismatch *const mismatch = ARRAY_ADD(run->arena, &result->mismatches);
    mismatch->expectation = (struct expectation){.key = "block", .place = step->expectations.items->place};
    texts_add(run->arena, &mismatch->expectation.wanted, "a readable block, or an expected reply");
    texts_add(run->arena, &mismatch->actual, run->fault);
}

struct test_result rule_test_run(struct arena *arena, const struct policy *policy,
                                 const struct rule_test *test)
{
    struct test_run *const run = ARENA_MAKE(arena, struct test_run, arena, policy,
                                            .simulation = simulation_new(arena, policy, OWN_LOGIN));
    run->simulation->engine.observe = observe;
    run->simulation->engine.context = run;
    run->simulation->engine.traced = true;
    simulation_advance(run->simulation, START);

    struct test_result result = {0};
    while (result.step < test->steps.count && !result.mismatches.count) {
        const struct test_step *const step = &test->steps.items[result.step++];
        play(run, step);
        check_block(run, step, &result);
        ARRAY_EACH (expectation, &step->expectations)
            if (!holds(expectation, &run->seen[expectation->aspect]))
                *ARRAY_ADD(arena, &result.mismatches) =
                    (struct mismatch){*expectation, run->seen[expectation->aspect]};
    }
    result.explanations = run->explanations;
    return result;
}
