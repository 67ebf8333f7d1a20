/*
 * Random chains by conf/pipeline.conf's rules. Webhooks come twice, out of order, or only with the sweep.
 * Look-ups are answered late, and from an older state. RJ_SEED and RJ_COUNT choose the seeds,
 * and RJ_TRACE prints each decision.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "engine/look_ups.h"
#include "stage.h"

enum {
    USUAL_COUNT = 400,
    MOVES = 14,
    MOST_STEPS = 2000,
    MOST_READS = 5,
    FIX_ROUNDS = 2,
    THE_ISSUE = 1,
    THE_PULL,
    STRANGERS_PULL,
};

/* Well within checks.settle, which is there to outlast it. */
#define LONGEST_LAG (3 * SECOND)
#define OPENER "github-actions[bot]"

/* The issue and its pull request on GitHub, from a time on. Commits count from 1. */
struct truth {
    int64_t since, updated_at;
    int head;
    enum checks_result checks;
    bool is_draft, is_closed, is_merged, is_reviewed;
    int64_t issue_closed_at;
};

/* Something on its way to the router. */
struct arrival {
    int64_t at;
    enum {
        WEBHOOK,
        HINT,
        ANSWER
    } kind;
    struct event event; /* a hint has only its commit */
    struct look_up_request request;
    int64_t thread_key;
};

static struct world {
    uint64_t seed, random;
    struct simulation *simulation;
    int64_t now, reviews, steps;
    ARRAY(struct truth) history;
    ARRAY(struct arrival) arrivals;
    int64_t checks_due, checks_reads; /* as the outbox would have them */

    /* What the router has, and has done. */
    int64_t pull_key;
    int head;
    struct pull pull; /* its flags only */
    int64_t issue_offers, ends;
    const char *result;
    struct map comments;
    bool broken;
} world;

/* Over all seeds. */
static struct {
    int64_t fixes, reviews, exhausted, look_ups, merged, cancelled;
} reached;

#define HOLDS(condition) holds(condition, #condition, __LINE__)
#define FORMAT(...) text_format(test_arena, __VA_ARGS__)

/* Reports a seed's first failure only. */
static void holds(bool condition, const char *text, unsigned line)
{
    if (!condition && !world.broken)
        unit_check(false, FORMAT("RJ_SEED=%" PRIu64 " breaks it", world.seed), text, __FILE__, line);
    world.broken |= !condition;
}

static int64_t below(int64_t bound)
{
    return (int64_t)random_below(&world.random, (size_t)bound);
}

static const char *commit(int serial)
{
    return FORMAT("%040d", serial);
}

static int serial_of(const char *commit)
{
    return commit ? (int)strtol(commit, NULL, 10) : 0;
}

static const struct truth *truth_at(int64_t time)
{
    const struct truth *truth = &world.history.items[world.history.count - 1];
    while (truth > world.history.items && truth->since > time)
        truth--;
    return truth;
}

/* The state to change. It lasts until the next change. */
static struct truth *change(void)
{
    struct truth next = *truth_at(world.now);
    next.since = world.now;
    *ARRAY_ADD(test_arena, &world.history) = next;
    return &world.history.items[world.history.count - 1];
}

/* GitHub's clock counts seconds. */
static int64_t github_time(void)
{
    return world.now - world.now % SECOND;
}

static struct event event_in(int64_t number, const char *name, const char *sender, const struct truth *truth)
{
    const struct thread_kind *const kind = number == THE_ISSUE ? ISSUE : PULL_REQUEST;
    const char *const author = number == THE_ISSUE ? "planner[bot]" : number == THE_PULL ? OPENER : "mallory";
    struct event event = {
        .type = event_type_named(test_arena, kind, name),
        .repository = "acme/plane",
        .repository_id = 1,
        .sender = text_or(sender, author),
        .number = number,
        .title = "A parser",
        .closed = kind == ISSUE ? truth->issue_closed_at != 0 : truth->is_closed,
        .opening = {thread_kind_id(kind, 1, number, number), FORMAT("N_%" PRId64, number), author,
                    FORMAT("https://github.example/%" PRId64, number),
                    kind == ISSUE ? "Read dates." : "Fixes #1", .created_at = START,
                    .updated_at = kind == ISSUE ? MAX(START, truth->issue_closed_at) : truth->updated_at},
    };
    REQUIRE(event.type != NULL);
    if (kind == PULL_REQUEST)
        event.pull = (struct pull_state){"work", "main", commit(truth->head), .is_draft = truth->is_draft,
                                         .is_merged = truth->is_merged};
    return event;
}

static void send(struct arrival arrival)
{
    for (int64_t copies = below(5) ? 1 : 2; copies > 0; copies--) {
        const int64_t fate = below(10);
        /* One in ten is dropped, and the sweep finds it. */
        arrival.at = world.now + (fate == 0 ? 5 * MINUTE : below(fate < 5 ? 30 * SECOND : SECOND));
        *ARRAY_ADD(test_arena, &world.arrivals) = arrival;
    }
}

static void announce(struct event event)
{
    send((struct arrival){.kind = WEBHOOK, .event = event});
}

static struct event pull_event(const char *name, const char *sender, struct truth *truth)
{
    truth->updated_at = github_time();
    return event_in(THE_PULL, name, sender, truth);
}

static void push(void)
{
    struct truth *const truth = change();
    truth->head++;
    truth->checks = CHECKS_NONE;
    truth->is_reviewed = false;
    struct event event = pull_event("pull_request.synchronize", "implementer[bot]", truth);
    event.pull.earlier_head = commit(truth->head - 1);
    announce(event);
}

static void run_checks(enum checks_result result)
{
    struct truth *const truth = change();
    truth->checks = result;
    send((struct arrival){.kind = HINT, .event.pull.head = commit(truth->head)});
}

static void review(const char *state)
{
    struct truth *const truth = change();
    struct event event = pull_event("pull_request_review.submitted", "reviewer[bot]", truth);
    const int64_t id = ++world.reviews;
    truth->is_reviewed = true;
    event.opening.body = NULL;
    event.comment = (struct post){id,
                                  FORMAT("R_%" PRId64, id),
                                  event.sender,
                                  "https://github.example/review",
                                  "Words.",
                                  .created_at = github_time(),
                                  .updated_at = github_time()};
    event.review = (struct review_details){id, state, event.pull.head, NULL, 0};
    announce(event);
}

static void set_draft(bool is_draft)
{
    struct truth *const truth = change();
    truth->is_draft = is_draft;
    announce(pull_event(is_draft ? "pull_request.converted_to_draft" : "pull_request.ready_for_review",
                        OPENER, truth));
}

static void set_closed(bool is_closed)
{
    struct truth *const truth = change();
    truth->is_closed = is_closed;
    announce(pull_event(truth->is_merged ? "pull_request.merged"
                        : is_closed      ? "pull_request.closed"
                                         : "pull_request.reopened",
                        "octocat", truth));
}

static void close_issue(void)
{
    struct truth *const truth = change();
    truth->issue_closed_at = github_time();
    announce(event_in(THE_ISSUE, "issues.closed", "octocat", truth));
}

static void await_checks(void)
{
    world.checks_due = world.now + world.simulation->config.policy.checks.settle;
    world.checks_reads = 0;
}

/* What GitHub answers now, which may be what was so a moment ago, unless the router waits that out. */
static struct event look_up(int64_t number, const struct look_up_request *request)
{
    const struct truth *const truth =
        truth_at(world.now - (request->outwaits_lag || below(3) ? 0 : below(LONGEST_LAG)));
    struct event event =
        event_in(number, number == THE_ISSUE ? "issues.opened" : "pull_request.opened", NULL, truth);
    const enum checks_result checks = request->checks ? truth->checks : CHECKS_NONE;
    event_retype(&event, POST_OPENING,
                 checks == CHECKS_PASSED ? EVENT_CHECKS_PASSED
                 : checks                ? EVENT_CHECKS_FAILED
                                         : EVENT_LOOKED_UP);
    event.editor = event.opening.author;
    if (request->files) {
        event.files.commit = event.pull.head;
        texts_add(test_arena, &event.files.paths, "src/parser.c");
    }
    if (request->closers && truth->is_merged)
        *ARRAY_ADD(test_arena, &event.pulls) =
            (struct pull_news){THE_PULL, PULL_MERGED, .author = OPENER, .url = "https://github.example/2"};
    return event;
}

static bool take_answer(int64_t thread_key, const struct look_up_request *request, const struct event *event)
{
    SCOPED_ARENA(arena);
    struct engine engine = world.simulation->engine;
    engine.arena = arena;
    db_set_time(engine.db, engine.now);
    const bool is_settled = look_ups_take(&engine, thread_key, request, event, 1);
    world.simulation->engine.next_at = engine.now;
    return is_settled;
}

static void read_checks(void)
{
    const struct look_up_request request = {.checks = true, .files = true};
    const struct event event = look_up(THE_PULL, &request);
    world.checks_due = UNLIMITED;
    if (!take_answer(world.pull_key, &request, &event) && world.checks_due == UNLIMITED &&
        ++world.checks_reads < MOST_READS)
        world.checks_due = world.now + (world.simulation->config.policy.checks.settle << world.checks_reads);
}

static void take_notice(const struct step *step, const struct effect *effect)
{
    json_object *const notice = json_of(simulation_notice(test_arena, world.simulation, step, effect));
    const char *const type = json_string_at(notice, "type"), *const result =
                                                                 json_string_at(notice, "data.result");
    if (text_equal(type, "handoff.offered") && step->decision->thread.number == THE_ISSUE)
        HOLDS(++world.issue_offers == 1);
    else if (text_equal(type, "handoff.offered"))
        HOLDS(serial_of(json_string_at(notice, "data.pull_request.commit")) == world.head &&
              !world.pull.is_closed);
    if (!text_equal(type, "chain.ended"))
        return;
    HOLDS(text_equal(effect->agent, "planner") && world.ends == 0);
    world.ends += !text_equal(result, "escalated");
    world.result = result;
}

static void check_pull(const struct thread *thread)
{
    const struct pull *const pull = &thread->pull;
    HOLDS(serial_of(pull->state.head) >= world.head);
    world.head = serial_of(pull->state.head);
    world.pull = (struct pull){
        .is_closed = pull->is_closed, .checks = pull->checks, .state.is_draft = pull->state.is_draft};
    world.pull_key = thread->key;
    struct texts busy = {0};
    int64_t fixes = 0;
    ARRAY_EACH (each, &thread->handoffs) {
        const struct handoff *const handoff = *each;
        fixes += handoff->terms.is_to_author && handoff->agents.count;
        HOLDS(!pull->state.is_merged || !handoff_awaits_answer(handoff));
        if (!handoff_is_unfinished(handoff))
            continue;
        HOLDS(!pull->is_closed && text_equal(handoff->terms.commit, pull->state.head));
        HOLDS(!texts_has(&busy, handoff->agent));
        texts_add(test_arena, &busy, handoff->agent);
    }
    HOLDS(fixes <= FIX_ROUNDS);
}

static void observe(UNUSED void *context, const struct step *step)
{
    const struct decision *const decision = step->decision;
    const struct thread *const thread = &decision->thread;
    const struct event *const event = step->situation->event;
    HOLDS(++world.steps < MOST_STEPS);
    if (getenv("RJ_TRACE"))
        printf("%" PRId64 " #%" PRId64 " %s of %d at %" PRId64 ": %s\n", step->situation->now - START,
               thread->number, event->type->name, serial_of(event->pull.head),
               event->opening.updated_at - START, record_print(test_arena, &ruling_shape, &decision->ruling));
    if (thread->number == STRANGERS_PULL)
        HOLDS(!decision->effects.count && !decision->relays.count && !decision->look_up_key &&
              !decision->reads_checks);
    if (thread->number == THE_PULL)
        check_pull(thread);
    ARRAY_EACH (effect, &decision->effects)
        if (effect->kind == EFFECT_COMMENT)
            HOLDS(map_add(test_arena, &world.comments, text_copy(test_arena, effect->key)));
        else if (effect->kind == EFFECT_INBOX)
            take_notice(step, effect);
    if (decision->reads_checks)
        await_checks();
    if (decision->look_up_key) {
        reached.look_ups++;
        *ARRAY_ADD(test_arena, &world.arrivals) =
            (struct arrival){world.now + below(below(3) ? SECOND : MINUTE), ANSWER,
                             look_up(thread->number, &decision->look_up), decision->look_up, thread->key};
    }
}

/* Lets all arrive that is due by then. */
static void run_until(int64_t until)
{
    while (!world.broken) {
        struct arrival *first = NULL;
        ARRAY_EACH (arrival, &world.arrivals)
            if (!first || arrival->at < first->at)
                first = arrival;
        const int64_t due = MIN(first ? first->at : UNLIMITED, world.checks_due);
        world.now = MIN(due, until);
        simulation_advance(world.simulation, world.now);
        if (due > until)
            return;
        if (!first || due == world.checks_due) {
            read_checks();
        } else {
            const struct arrival next = *first;
            *first = world.arrivals.items[--world.arrivals.count];
            if (next.kind == WEBHOOK)
                simulation_feed(world.simulation, &next.event, world.now);
            else if (next.kind == ANSWER)
                take_answer(next.thread_key, &next.request, &next.event);
            else if (serial_of(next.event.pull.head) == world.head)
                await_checks();
        }
        simulation_advance(world.simulation, world.now);
    }
}

static void move(void)
{
    const struct truth truth = *truth_at(world.now);
    const int64_t choice = below(20);
    if (truth.is_closed || choice == 0)
        set_closed(!truth.is_closed);
    else if (choice == 1 || (truth.is_draft && choice < 8))
        set_draft(!truth.is_draft);
    else if (choice < 9)
        push();
    else if (choice < 17)
        run_checks(choice < 13 ? CHECKS_FAILED : CHECKS_PASSED);
    else
        review(choice < 19 ? REVIEW_CHANGES_REQUESTED : REVIEW_APPROVED);
}

static struct handoffs handoffs_of(int64_t number)
{
    struct handoffs handoffs = {0};
    add_handoffs(test_arena, world.simulation, number, &handoffs);
    return handoffs;
}

/* Once all has arrived, the router knows how things stand, and whoever is next has the work. */
static void check_the_lull(void)
{
    const struct truth *const truth = truth_at(world.now);
    HOLDS(world.head == truth->head);
    HOLDS(world.pull.is_closed == truth->is_closed);
    if (truth->is_closed)
        return;
    /* Two changes in one second are put in order only when the checks are read. */
    HOLDS(world.pull.state.is_draft == truth->is_draft || !truth->checks);
    HOLDS(world.pull.checks == truth->checks);
    const struct handoffs handoffs = handoffs_of(THE_PULL);
    bool has_fix = false, has_review = false;
    ARRAY_EACH (each, &handoffs) {
        const struct handoff *const handoff = *each;
        has_fix |= handoff->terms.is_to_author && handoff_awaits_answer(handoff);
        has_review |= handoff->terms.done_when == DONE_ON_REVIEW && handoff_is_unfinished(handoff);
        reached.exhausted += handoff->state == HANDOFF_ESCALATED;
    }
    reached.fixes += has_fix;
    reached.reviews += has_review;
    if (truth->is_draft)
        return;
    HOLDS(has_fix || truth->checks != CHECKS_FAILED);
    HOLDS(has_review || truth->checks != CHECKS_PASSED || truth->is_reviewed);
    HOLDS(!has_review || (truth->checks == CHECKS_PASSED && !truth->is_reviewed));
}

static void end_chain(void)
{
    const bool merges = !truth_at(world.now)->is_closed && !truth_at(world.now)->is_draft && below(4);
    change()->is_merged = merges;
    if (!truth_at(world.now)->is_closed)
        set_closed(true);
    close_issue();
    run_until(world.now + DAY);
    HOLDS(world.issue_offers == 1);
    HOLDS(world.ends == 1);
    HOLDS(text_equal(world.result, merges ? "merged" : "cancelled"));
    *(merges ? &reached.merged : &reached.cancelled) += 1;
    for (int64_t number = THE_ISSUE; number <= THE_PULL; number++) {
        const struct handoffs handoffs = handoffs_of(number);
        ARRAY_EACH (handoff, &handoffs)
            HOLDS(!handoff_is_unfinished(*handoff) && (!merges || !handoff_awaits_answer(*handoff)));
    }
}

static const struct policy *pipeline_policy(void)
{
    struct buffer settings = {.arena = test_arena};
    const char *const path = FORMAT("%s/conf/pipeline.conf", text_or(getenv("srcdir"), "."));
    const char *const shipped = file_read_text(test_arena, path, 1 << 16, &(struct error){0});
    REQUIRE(shipped && strstr(shipped, "\nrules = "));
    buffer_add(&settings, "threads = ['issue', 'pull_request']; trusted = '" OPENER "'; agents = (");
    for (const char *const *name = (const char *[]){"planner", "implementer", "reviewer", NULL}; *name;
         name++)
        buffer_format(
            &settings,
            "{ name = '%s'; logins = '%s[bot]'; token_file = '%s'; acknowledge_within = 'unlimited'; "
            "respond_within = 'unlimited'; }%s",
            *name, *name, *name, name[1] ? "," : ");");
    buffer_add(&settings, strstr(shipped, "\nrules = "));
    /* Few enough that many chains use them up. */
    buffer_format(&settings, "limits = { fix_rounds = %d; };", FIX_ROUNDS);
    return load_policy(buffer_text(&settings));
}

/* The issue has been offered, and nothing else has happened. */
static void begin(uint64_t seed)
{
    world =
        (struct world){seed, seed * 0x9E3779B97F4A7C15U,
                       simulation_new(test_arena, pipeline_policy(), ROUTER), START, .checks_due = UNLIMITED};
    struct engine *const engine = &world.simulation->engine;
    /* Only a live engine waits for look-ups. Nothing reads its outbox or its log. */
    engine->mode = ENGINE_LIVE;
    world.simulation->config.version = "test";
    engine->arena = engine->log.lines.arena = engine->log.conversation.arena = test_arena;
    engine->observe = observe;
    *ARRAY_ADD(test_arena, &world.history) = (struct truth){START, START, .head = 1};
    struct event labelled = event_in(THE_ISSUE, "issues.labeled", NULL, truth_at(START));
    labelled.label = "codex-work";
    texts_add(test_arena, &labelled.labels, labelled.label);
    announce(event_in(THE_ISSUE, "issues.opened", NULL, truth_at(START)));
    announce(labelled);
    while (!world.issue_offers && world.now < START + HOUR && !world.broken)
        run_until(world.now + 10 * SECOND);
    HOLDS(world.issue_offers == 1);
}

static bool play_chain(uint64_t seed)
{
    static const int64_t longest_pauses[] = {SECOND / 2, 5 * SECOND, MINUTE, MINUTE};
    begin(seed);
    announce(event_in(STRANGERS_PULL, "pull_request.opened", NULL,
                      &(struct truth){.updated_at = github_time(), .head = 999}));
    /* No look-up is from before it was opened. */
    struct truth *const first = &world.history.items[0];
    first->is_draft = below(4) == 0;
    announce(pull_event("pull_request.opened", OPENER, first));
    for (int64_t moves = below(MOVES + 1); moves > 0 && !world.broken; moves--) {
        run_until(world.now + below(longest_pauses[below(COUNT_OF(longest_pauses))]));
        move();
        if (below(5) == 0) {
            run_until(world.now + 20 * MINUTE);
            check_the_lull();
        }
    }
    end_chain();
    struct error error;
    if (!simulation_end(world.simulation, &error))
        EXPECT_TEXT(error.message, NULL);
    return !world.broken;
}

TEST(a_lagging_look_up_does_not_take_the_head_back)
{
    EXPECT(play_chain(811));
}

TEST(random_chains_keep_the_promises)
{
    const int64_t first = number_from_environment("RJ_SEED", 1),
                  count = number_from_environment("RJ_COUNT", USUAL_COUNT);
    bool sound = true;
    for (int64_t seed = first; seed < first + count; seed++) {
        sound &= play_chain((uint64_t)seed);
        arena_free(test_arena);
        test_arena = arena_new();
    }
    if (sound && count >= USUAL_COUNT)
        EXPECT(reached.fixes && reached.reviews && reached.exhausted && reached.look_ups && reached.merged &&
               reached.cancelled);
}
