#include "simulate/rule_test.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "post/closing.h"
#include "simulate/explanation.h"
#include "simulate/sample.h"
#include "store/handoffs.h"

/* 2026-01-01: a test gives the same result on any day. */
#define START INT64_C(1767225600000)
/* No post of a test is taken for the router's own, as no account can have this login. */
#define OWN_LOGIN "(router)"

struct test_thread {
    struct event event; /* as its next event would describe it */
    const char *checks; /* the result for its head, or NULL */
    int64_t issue;      /* whose chain it has joined, or 0 */
    const struct test_step *seen_in;
    struct texts seen[ASPECT_COUNT]; /* under ASPECT_NOTHING, all that happened */
};

struct test_run {
    struct arena *arena;
    const struct policy *policy;
    struct simulation *simulation;
    ARRAY(struct test_thread) threads; /* by number, from 1 */
    int64_t comments;

    /* Of the present step. */
    const struct test_step *step;
    int64_t now;
    const char *fault; /* in the block of the step's post */
    json_object *explanations;
};

/* What the present step has shown of the thread, by aspect. */
static struct texts *seen_of(const struct test_run *run, struct test_thread *thread)
{
    if (thread->seen_in != run->step)
        memset(thread->seen, 0, sizeof thread->seen);
    thread->seen_in = run->step;
    return thread->seen;
}

static void see(struct test_run *run, struct test_thread *thread, enum aspect aspect, const char *text)
{
    if (!text_empty(text))
        texts_include(run->arena, &seen_of(run, thread)[aspect], text_copy(run->arena, text));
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
    if (effect->kind == EFFECT_CLOSE || effect->kind == EFFECT_REOPEN)
        thread->closed = effect->kind == EFFECT_CLOSE;
    thread->locked |= effect->kind == EFFECT_LOCK;
}

static void see_change(struct test_run *run, struct test_thread *thread, const struct step *step,
                       const struct change *change)
{
    const struct handoff *const handoff = thread_handoff(&step->decision->thread, change->handoff_id);
    see(run, thread, ASPECT_NOTHING,
        text_format(step->arena, "handoff %s", handoff_state_names[change->state]));
    if (change->state != HANDOFF_OPEN && change->state != HANDOFF_QUEUED)
        return;
    see(run, thread, ASPECT_TARGET, change->agent);
    see(run, thread, ASPECT_PRIORITY, handoff->priority);
    see(run, thread, ASPECT_ACTION, action_names[handoff->action]);
    see(run, thread, ASPECT_INSTRUCTIONS, handoff->terms.instructions);
}

static void observe(void *context, const struct step *step)
{
    struct test_run *const run = context;
    const struct decision *const decision = step->decision;
    json_put(run->explanations, NULL, explanation_of(run->arena, run->simulation, step));
    run->fault = text_or(run->fault, text_copy(run->arena, step->situation->reading->fault));
    if (!decision->thread.id)
        return;
    struct test_thread *const thread = &run->threads.items[decision->thread.number - 1];
    thread->issue = decision->thread.pull.chain.issue;
    ARRAY_EACH (rule, &decision->ruling.rules)
        see(run, thread, ASPECT_RULE, *rule);
    ARRAY_EACH (rule, &decision->ruling.shadow_rules)
        see(run, thread, ASPECT_SHADOW_RULE, *rule);
    ARRAY_EACH (change, &decision->ruling.handoffs)
        see_change(run, thread, step, change);
    ARRAY_EACH (effect, &decision->effects) {
        apply(run->arena, &thread->event, effect);
        see(run, thread, ASPECT_NOTHING, effect_types[effect->kind].name);
        if (effect->kind == EFFECT_COMMENT)
            see(run, thread, ASPECT_REPLY, effect->text);
        if (effect->kind == EFFECT_REACT)
            see(run, thread, ASPECT_REACT, effect_reaction(effect));
    }
}

static bool add_thread(struct test_run *run, struct error *error)
{
    const struct test_step *const step = run->step;
    struct sample sample = {step->text,
                            step->author,
                            step->repository,
                            step->category,
                            step->title,
                            (int64_t)run->threads.count + 1,
                            step->kind,
                            {step->branch, step->base, .is_draft = step->draft, .is_fork = step->fork},
                            .labels = step->labels,
                            .author_role = step->author_role,
                            .states = step->state};
    struct test_thread *const thread = ARRAY_ADD(run->arena, &run->threads);
    *thread = (struct test_thread){0};
    return sample_complete(run->arena, &sample, run->policy, error) &&
           sample_event(run->arena, &sample, run->now, &thread->event, error);
}

/* Whether GitHub would let the step be done to the thread. */
static bool check_step(const struct test_step *step, const struct event *thread, struct error *error)
{
    const struct thread_kind *const kind = thread->type->thread;
    const bool is_of_pull = step->action >= STEP_PUSH || step->files.count;
    if (is_of_pull && !kind->has_commits)
        return FAIL(error, "the step is for a pull request, and the thread's kind is %s", kind->name);
    if (step->action == STEP_ANSWER && !kind->has_categories)
        return FAIL(error, "no %s has an answer", kind->noun);
    if (step->action == STEP_READY && !thread->pull.is_draft)
        return FAIL(error, "the pull request is no draft");
    if (step->action == STEP_MERGE && (thread->closed || thread->pull.is_draft))
        return FAIL(error, "the pull request is %s", thread->closed ? "closed" : "a draft");
    return step->action != STEP_REOPEN || !thread->pull.is_merged ||
           FAIL(error, "the pull request is merged");
}

static const char *actor_of(const struct test_run *run, const struct event *thread)
{
    const struct test_step *const step = run->step;
    const bool is_authors =
        step->action == STEP_EDIT || step->action == STEP_PUSH || step->action == STEP_READY;
    if (step->action == STEP_POST || (is_authors && !step->author))
        return thread->opening.author;
    return text_or(step->author,
                   sample_author(run->arena, step->action == STEP_COMMENT ? step->text : "", run->policy));
}

/* Does the step on GitHub. */
static void change_thread(struct test_run *run, struct test_thread *subject)
{
    const struct test_step *const step = run->step;
    struct event *const thread = &subject->event;
    thread->opening.updated_at = run->now;
    if (step->action == STEP_LABEL || step->action == STEP_UNLABEL) {
        set_label(run->arena, thread, step->text, step->action == STEP_LABEL);
    } else if (step->action == STEP_EDIT) {
        thread->opening.body = step->text;
    } else if (step->action == STEP_CLOSE || step->action == STEP_REOPEN || step->action == STEP_MERGE) {
        thread->closed = step->action != STEP_REOPEN;
        thread->pull.is_merged |= step->action == STEP_MERGE;
    } else if (step->action == STEP_LOCK || step->action == STEP_UNLOCK) {
        thread->locked = step->action == STEP_LOCK;
    } else if (step->action == STEP_ANSWER) {
        thread->answered = true;
    } else if (step->action == STEP_PUSH) {
        thread->pull.head = sample_commit(run->arena, thread->pull.head);
        subject->checks = NULL;
    } else if (step->action == STEP_CHECKS) {
        subject->checks = step->text;
    } else if (step->action == STEP_READY) {
        thread->pull.is_draft = false;
    }
    /* A simulation looks nothing up, so every event brings the files. */
    if (step->files.count)
        thread->files.paths = step->files;
    if (thread->files.paths.count)
        thread->files.commit = thread->pull.head;
}

static void add_post(struct test_run *run, struct event *event)
{
    /* Posts are told apart by their ids alone. */
    const int64_t id = INT32_MAX + ++run->comments;
    event->comment = (struct post){
        .id = id,
        .node_id = text_format(run->arena, "comment_%" PRId64, id),
        .author = event->sender,
        .url = text_format(run->arena, "%s%s%" PRId64, event->opening.url,
                           event->type->thread->comment_fragment, id),
        .body = run->step->text,
        .created_at = run->now,
        .updated_at = run->now,
        .role = !run->step->author_role && text_equal_nocase(event->sender, event->opening.author)
                    ? event->opening.role
                    : sample_association(run->arena, run->step->author_role, event->sender, run->policy),
    };
    event->opening.body = NULL;
    if (run->step->review)
        event->review = (struct review_details){.state = text_lower(run->arena, run->step->review),
                                                .commit = event->pull.head};
    else
        event->pull = (struct pull_state){0};
}

/* The webhook that tells of the step. */
static struct event event_of_step(struct test_run *run, const struct event *thread)
{
    static const char *const names[STEP_WAIT] = {
        [STEP_READY] = "pull_request.ready_for_review", [STEP_MERGE] = "pull_request.merged"};
    static const enum event_action actions[STEP_WAIT] = {
        [STEP_POST] = EVENT_CREATED,    [STEP_COMMENT] = EVENT_CREATED,   [STEP_EDIT] = EVENT_EDITED,
        [STEP_LABEL] = EVENT_LABELED,   [STEP_UNLABEL] = EVENT_UNLABELED, [STEP_CLOSE] = EVENT_CLOSED,
        [STEP_REOPEN] = EVENT_REOPENED, [STEP_PUSH] = EVENT_PUSHED,       [STEP_REVIEW] = EVENT_CREATED,
        [STEP_LOCK] = EVENT_LOCKED,     [STEP_UNLOCK] = EVENT_UNLOCKED,   [STEP_ANSWER] = EVENT_ANSWERED,
    };
    const enum step_action action = run->step->action;
    const enum post_kind post = action == STEP_COMMENT  ? POST_COMMENT
                                : action == STEP_REVIEW ? POST_REVIEW
                                                        : POST_OPENING;
    struct event event = *thread;
    event.type = names[action] ? event_type_named(run->arena, NULL, names[action])
                               : event_type_of(thread->type->thread, post, actions[action]);
    event.sender = actor_of(run, thread);
    event.label = action == STEP_LABEL || action == STEP_UNLABEL ? run->step->text : NULL;
    event.body_edited = action == STEP_EDIT;
    if (post != POST_OPENING)
        add_post(run, &event);
    return event;
}

static void feed(struct test_run *run, struct event event)
{
    /* The router's own labels change the thread's while the event is decided. */
    event.labels = texts_copy(run->arena, &event.labels);
    simulation_feed(run->simulation, &event, run->now);
}

static void close_named_issues(struct test_run *run, const struct event *merge)
{
    struct texts numbers = {0}, names = {0};
    texts_add(run->arena, &names, merge->repository);
    closing_add_issues(run->arena, markdown_outline(run->arena, merge->opening.body), &names, &numbers);
    ARRAY_EACH (text, &numbers) {
        int64_t number;
        if (!text_to_number(*text, &number) || number < 1 || (size_t)number > run->threads.count)
            continue;
        struct event *const issue = &run->threads.items[number - 1].event;
        if (issue->type->thread != ISSUE || issue->repository_id != merge->repository_id || issue->closed)
            continue;
        issue->closed = true;
        issue->opening.updated_at = run->now;
        struct event event = *issue;
        event_retype(&event, POST_OPENING, EVENT_CLOSED);
        event.sender = merge->sender;
        feed(run, event);
    }
}

/* Gives the router the step's webhooks, and the result of checks where it would read that. */
static void tell_router(struct test_run *run, const struct test_thread *thread)
{
    const enum step_action action = run->step->action;
    if (action != STEP_CHECKS) {
        const struct event event = event_of_step(run, &thread->event);
        feed(run, event);
        if (action == STEP_MERGE)
            close_named_issues(run, &event);
    }
    ARRAY_EACH (label, &run->step->labels)
        feed(run, what_if_labeled(&thread->event, *label, thread->event.opening.author));
    if (thread->checks && (action == STEP_CHECKS || action == STEP_READY || action == STEP_REOPEN))
        feed(run, what_if_checked(&thread->event, thread->checks));
}

static bool play(struct test_run *run, const struct test_step *step, struct error *error)
{
    run->step = step;
    run->fault = NULL;
    run->explanations = json_new_array(run->arena);
    /* GitHub's clock counts seconds, and steps have an order. */
    run->now = run->simulation->engine.now + (step->after ? step->after : SECOND);
    simulation_advance(run->simulation, run->now);
    if (step->action == STEP_WAIT)
        return true;
    if (step->action == STEP_POST && !add_thread(run, error))
        return false;
    struct test_thread *const thread = &run->threads.items[step->thread];
    if (!check_step(step, &thread->event, error) ||
        !sample_check_role(run->arena, step->author_role, actor_of(run, &thread->event), error))
        return false;
    change_thread(run, thread);
    tell_router(run, thread);
    return true;
}

static struct handoffs handoffs_of(const struct test_run *run, const struct event *thread, int64_t number)
{
    struct db *const db = run->simulation->engine.db;
    struct handoffs handoffs = {0};
    handoffs_load(db, run->arena, threads_find(db, thread->repository_id, number), "", &handoffs,
                  &(struct error){0});
    return handoffs;
}

/* What the step has done to the thread, or how it has left it. */
static struct texts actual_of(struct test_run *run, const struct expectation *expectation)
{
    const enum aspect aspect = expectation->aspect;
    struct test_thread *const thread = &run->threads.items[expectation->thread];
    const struct event *const event = &thread->event;
    if (aspect == ASPECT_LABELS || aspect == ASPECT_WITHOUT_LABELS)
        return event->labels;
    if (aspect == ASPECT_STATE || aspect == ASPECT_RESULT) {
        const struct handoffs handoffs =
            handoffs_of(run, event, aspect == ASPECT_RESULT && thread->issue ? thread->issue : event->number);
        ARRAY_EACH (handoff, &handoffs)
            see(run, thread, aspect,
                aspect == ASPECT_STATE ? handoff_state_names[(*handoff)->state] : (*handoff)->chain_result);
    }
    see(run, thread, ASPECT_CATEGORY, event->category);
    see(run, thread, ASPECT_CLOSED, event->closed ? "true" : "false");
    see(run, thread, ASPECT_LOCKED, event->locked ? "true" : "false");
    return seen_of(run, thread)[aspect];
}

static bool contains_each(const struct texts *wanted, const struct texts *texts)
{
    SCOPED_ARENA(arena);
    const char *const all = texts_join(arena, texts, "\n");
    ARRAY_EACH (part, wanted)
        if (!text_contains(all, *part))
            return false;
    return wanted->count || !texts->count;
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
    case ASPECT_INSTRUCTIONS:
        return contains_each(wanted, actual);
    case ASPECT_NOTHING:
        return texts_has(wanted, "true") == !actual->count;
    default:
        return !missing && !texts_without(arena, actual, wanted).count;
    }
}

static void add_fault(const struct test_run *run, struct test_result *result, const char *key,
                      struct place place, const char *wanted, const char *fault)
{
    struct mismatch *const mismatch = ARRAY_ADD(run->arena, &result->mismatches);
    mismatch->expectation = (struct expectation){.key = key, .place = place};
    texts_add(run->arena, &mismatch->expectation.wanted, wanted);
    texts_add(run->arena, &mismatch->actual, text_copy(run->arena, fault));
}

/* A slip in a test's own block would let "goes nowhere" pass for the wrong reason. */
static void check_block(const struct test_run *run, const struct test_step *step, struct test_result *result)
{
    if (!run->fault || !step->expectations.count)
        return;
    ARRAY_EACH (expectation, &step->expectations)
        if (expectation->aspect == ASPECT_REPLY)
            return;
    add_fault(run, result, "block", step->expectations.items->place, "a readable block, or an expected reply",
              run->fault);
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
        struct error error;
        if (!play(run, step, &error)) {
            add_fault(run, &result, "step", step->place, "a step that can be done", error.message);
            break;
        }
        check_block(run, step, &result);
        ARRAY_EACH (expectation, &step->expectations) {
            const struct texts actual = actual_of(run, expectation);
            if (!holds(expectation, &actual))
                *ARRAY_ADD(arena, &result.mismatches) = (struct mismatch){*expectation, actual};
        }
    }
    result.explanations = run->explanations;
    return result;
}
