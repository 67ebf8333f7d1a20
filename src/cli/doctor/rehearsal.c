#include "cli/doctor/rehearsal.h"

#include <inttypes.h>

#include "base/digest.h"
#include "cli/doctor/checks.h"
#include "cli/doctor/echoes.h"
#include "github/read/catalog.h"
#include "github/read/deliveries.h"
#include "github/read/look_up.h"
#include "post/comment.h"

static const char pull_query[] = {
#include "cli/doctor/pull.graphql.inc"
};

static const char title[] = "A rehearsal by rj-router";
static const char explanation[] =
    "`rj-router doctor --rehearse` wrote this to see what GitHub allows. Please ignore it.";

struct rehearsal {
    struct doctor *doctor;
    struct steps steps;
    struct echoes echoes;
    bool has_tools; /* some agent can call them */
};

/* The thread that is being rehearsed on. */
struct scratch {
    struct rehearsal *rehearsal;
    struct arena *arena;
    const char *name;
    struct thread_write thread;    /* without parts */
    struct posted_comment comment; /* once it is posted */
};

static struct scratch scratch_of(struct rehearsal *rehearsal, const struct thread_kind *kind)
{
    struct doctor *const doctor = rehearsal->doctor;
    return (struct scratch){rehearsal, doctor->arena, kind->noun,
                            .thread = {doctor->arena, kind, &doctor->config->policy, rehearsal->steps.place}};
}

static void take_thread(struct scratch *scratch, const struct event *event)
{
    scratch->thread.node_id = event->opening.node_id;
    scratch->thread.id = event->opening.id;
    scratch->thread.number = event->number;
    scratch->name = text_format(scratch->arena, "%s #%" PRId64, scratch->thread.kind->noun, event->number);
}

static bool is_stopped(const struct scratch *scratch)
{
    return scratch->rehearsal->steps.stopped;
}

static bool tell(const struct scratch *scratch, enum check check, const char *what,
                 struct github_verdict verdict)
{
    return steps_report(&scratch->rehearsal->steps, check,
                        text_format(scratch->arena, "%s: %s", scratch->name, what), verdict);
}

static void expect(const struct scratch *scratch, enum post_kind post, enum event_action action)
{
    const struct thread_write *const thread = &scratch->thread;
    *ARRAY_ADD(scratch->arena, &scratch->rehearsal->echoes.expected) =
        (struct echo){event_type_of(thread->kind, post, action),
                      scratch->name,
                      thread->node_id,
                      thread->number,
                      post == POST_COMMENT ? scratch->comment : (struct posted_comment){0},
                      .label = REHEARSAL_LABEL};
}

static struct thread_write send_effect(const struct scratch *scratch, struct effect effect, bool uncertain)
{
    struct rehearsal *const rehearsal = scratch->rehearsal;
    effect.not_before = clock_now() + deliveries_skew(rehearsal->doctor->link.github) - HOUR;
    return steps_write(&rehearsal->steps, &scratch->thread,
                       (struct write_part){arena_copy(scratch->arena, &effect, sizeof effect), uncertain,
                                           .target = scratch->comment.node_id});
}

/* With EVENT_OTHER, no echo is awaited. */
static bool try_write(const struct scratch *scratch, const char *what, struct effect effect,
                      enum event_action echo)
{
    const bool done =
        tell(scratch, CHECK_WRITES, what, send_effect(scratch, effect, false).parts.items->verdict);
    const bool is_of_comment = effect.kind == EFFECT_EDIT_COMMENT || effect.kind == EFFECT_DELETE_COMMENT;
    if (done && echo != EVENT_OTHER)
        expect(scratch, is_of_comment ? POST_COMMENT : POST_OPENING, echo);
    return done;
}

static const char *new_key(struct arena *arena)
{
    return text_format(arena, "rehearsal-%s", digest_hex(arena, digest_random(), 16));
}

/* Writes */

static void try_labels(const struct scratch *scratch)
{
    struct texts label = {0};
    texts_add(scratch->arena, &label, REHEARSAL_LABEL);
    if (is_stopped(scratch))
        return;
    const struct github_verdict verdict =
        send_effect(scratch, (struct effect){EFFECT_LABELS, .add = label}, false).parts.items->verdict;
    /* A router whose labels all exist need not be able to create one. */
    if (text_starts(verdict.cause, "cannot create the label")) {
        REPORT_WARNING(scratch->rehearsal->doctor, CHECK_WRITES,
                       "grant that; or create the label " REHEARSAL_LABEL ", and the router's own, by hand",
                       "%s: add a label: %s", scratch->name, verdict.cause);
    } else if (tell(scratch, CHECK_WRITES, "add a label", verdict)) {
        expect(scratch, POST_OPENING, EVENT_LABELED);
        try_write(scratch, "remove the label", (struct effect){EFFECT_LABELS, .remove = label},
                  EVENT_UNLABELED);
    }
}

static struct catalog *categories_of(const struct scratch *scratch)
{
    struct doctor *const doctor = scratch->rehearsal->doctor;
    struct catalog *const catalog = catalog_of(doctor->link.github, &scratch->thread.place, true);
    if (catalog_categories(catalog))
        return catalog;
    catalog_refresh(scratch->arena, catalog, &scratch->thread.place, github_link_settle, &doctor->link);
    return tell(scratch, CHECK_LOOK_UPS, "list the categories", steps_await(&scratch->rehearsal->steps))
               ? catalog
               : NULL;
}

/* One that takes answers if there is any, and Announcements last, since only maintainers may post there. */
static json_object *choose_category(struct arena *arena, const struct catalog *catalog)
{
    json_object *chosen = NULL;
    JSON_EACH (category, catalog_categories(catalog))
        if (!chosen || text_equal(json_string_at(chosen, "slug"), "announcements") ||
            (json_true_at(category.value, "isAnswerable") && !json_true_at(chosen, "isAnswerable")))
            chosen = category.value;
    return chosen ? json_own(arena, json_object_get(chosen)) : NULL;
}

/* As after an attempt whose outcome is unknown. */
static void try_search(const struct scratch *scratch, struct effect comment)
{
    struct scratch seeker = *scratch;
    seeker.thread.only_searches = true;
    struct github_verdict verdict = send_effect(&seeker, comment, true).parts.items->verdict;
    if (verdict.kind == GITHUB_AGAIN)
        verdict.cause = "GitHub does not list it as it was sent, so a reply could be posted twice";
    tell(scratch, CHECK_LOOK_UPS, "find the comment by its marker", verdict);
}

static void try_comment(struct scratch *scratch, bool marks_answer)
{
    struct arena *const arena = scratch->arena;
    const char *const key = new_key(arena);
    const struct effect comment = {
        EFFECT_COMMENT, key, .text = comment_compose(arena, scratch->thread.id, key, explanation, NULL)};
    if (is_stopped(scratch))
        return;
    const struct write_part *const posted = send_effect(scratch, comment, false).parts.items;
    if (!tell(scratch, CHECK_WRITES, "comment", posted->verdict))
        return;
    scratch->comment = posted->comment;
    expect(scratch, POST_COMMENT, EVENT_CREATED);
    if (!is_stopped(scratch))
        try_search(scratch, comment);
    const char *const edited =
        comment_compose(arena, scratch->thread.id, key, text_format(arena, "%s Edited.", explanation), NULL);
    if (!is_stopped(scratch))
        try_write(scratch, "edit the comment", (struct effect){EFFECT_EDIT_COMMENT, .text = edited},
                  EVENT_EDITED);
    if (marks_answer && !is_stopped(scratch))
        try_write(scratch, "mark the answer",
                  (struct effect){EFFECT_ANSWER, .text = scratch->comment.node_id}, EVENT_ANSWERED);
    try_write(scratch, "delete the comment", (struct effect){.kind = EFFECT_DELETE_COMMENT}, EVENT_DELETED);
}

static void try_moves(const struct scratch *scratch)
{
    struct texts categories = {0};
    ARRAY_EACH (rule, &scratch->thread.policy->rules)
        if (!rule->shadow && contents_rule_may_apply(rule, scratch->thread.place.repository))
            texts_include(scratch->arena, &categories, rule->category);
    ARRAY_EACH (category, &categories)
        if (!is_stopped(scratch))
            try_write(scratch, text_format(scratch->arena, "move to %s", *category),
                      (struct effect){EFFECT_MOVE, .text = *category}, EVENT_OTHER);
}

/* The title and the marked body, as EFFECT_CREATE and EFFECT_EDIT take them. */
static json_object *opening_post(struct arena *arena, const char *key, const char *text)
{
    json_object *const fields = json_new_object(arena);
    json_put_string(fields, "title", title);
    json_put_string(fields, "body", comment_compose(arena, COMMENT_NO_THREAD, key, text, NULL));
    return fields;
}

static bool open_thread(struct scratch *scratch, const char *key, const char *category)
{
    json_object *const fields = opening_post(scratch->arena, key, explanation);
    json_put_string(fields, "repository", scratch->thread.place.repository);
    json_put_number(fields, "repository_id", scratch->thread.place.id);
    json_put_string(fields, "kind", scratch->thread.kind->name);
    json_put_string(fields, "category", category);
    const struct thread_write write = send_effect(
        scratch, (struct effect){EFFECT_CREATE, key, .text = json_print(scratch->arena, fields)}, false);
    if (write.parts.items->verdict.kind == GITHUB_DONE)
        take_thread(scratch, &write.created);
    if (!tell(scratch, CHECK_WRITES, "open", write.parts.items->verdict))
        return false;
    expect(scratch, POST_OPENING, EVENT_CREATED);
    return true;
}

static void close_thread(const struct scratch *scratch)
{
    const struct thread_write *const thread = &scratch->thread;
    const struct effect close = {EFFECT_CLOSE, .text = thread->kind->close_reasons[CLOSE_DROPPED]};
    if (!try_write(scratch, "close", close, EVENT_CLOSED))
        REPORT_WARNING(scratch->rehearsal->doctor, CHECK_WRITES, "close it by hand", "%s is left open",
                       scratch->name);
    else if (scratch->rehearsal->has_tools && thread->kind->mutations.discard && !is_stopped(scratch))
        try_write(scratch, "delete", (struct effect){EFFECT_DISCARD, .text = thread->node_id}, EVENT_DELETED);
}

/* Look-ups */

/* As backfill does. It also tells the ids of a thread that the rehearsal did not open. */
static bool try_history(struct scratch *scratch)
{
    struct doctor *const doctor = scratch->rehearsal->doctor;
    const struct thread_write *const thread = &scratch->thread;
    struct history history = {thread->kind,
                              .thread = {.repository = thread->place.repository, .number = thread->number}};
    if (is_stopped(scratch))
        return false;
    history_read(scratch->arena, doctor->link.github, &history, github_link_settle, &doctor->link);
    const struct github_verdict verdict = steps_await(&scratch->rehearsal->steps);
    if (verdict.kind == GITHUB_DONE)
        take_thread(scratch, &history.thread);
    return tell(scratch, CHECK_LOOK_UPS, "read its posts", verdict);
}

static void try_look_up(const struct scratch *scratch, const char *what, struct look_up_request request)
{
    struct doctor *const doctor = scratch->rehearsal->doctor;
    const struct thread_write *const thread = &scratch->thread;
    struct look_up look_up = {scratch->arena, thread->kind,
                              thread->place,  thread->number,
                              request,        .required_checks = &thread->policy->checks.required};
    if (is_stopped(scratch))
        return;
    look_up_start(doctor->link.github, &look_up, github_link_settle, &doctor->link);
    const struct github_verdict verdict = steps_await(&scratch->rehearsal->steps);
    if (verdict.kind == GITHUB_DONE && request.checks) {
        const enum checks_result result =
            event_checks_result(&look_up.events.items[look_up.events.count - 1]);
        /* With no check to hide, GitHub may not mention a missing permission. */
        if (!result && !look_up.checks_are_pending) {
            REPORT_SKIPPED(doctor, CHECK_LOOK_UPS,
                           "%s: its checks have no result, so reading them may prove nothing", scratch->name);
            return;
        }
        what = text_format(scratch->arena, "%s (%s)", what, text_or(checks_result_names[result], "pending"));
    }
    tell(scratch, CHECK_LOOK_UPS, what, verdict);
}

/* The kinds of thread */

static void rehearse_new_thread(struct rehearsal *rehearsal, const struct thread_kind *kind)
{
    struct scratch scratch = scratch_of(rehearsal, kind);
    struct arena *const arena = scratch.arena;
    const struct catalog *const catalog = kind->has_categories ? categories_of(&scratch) : NULL;
    json_object *const category = catalog ? choose_category(arena, catalog) : NULL;
    const char *const key = new_key(arena);
    if ((kind->has_categories && !catalog) || !open_thread(&scratch, key, json_string_at(category, "name")))
        return;
    try_labels(&scratch);
    try_comment(&scratch, rehearsal->has_tools && json_true_at(category, "isAnswerable"));
    if (rehearsal->has_tools && kind->mutations.update && !is_stopped(&scratch)) {
        json_object *const fields = opening_post(arena, key, text_format(arena, "%s Edited.", explanation));
        try_write(&scratch, "edit", (struct effect){EFFECT_EDIT, .text = json_print(arena, fields)},
                  EVENT_EDITED);
    }
    if (kind->has_categories)
        try_moves(&scratch);
    try_history(&scratch);
    if (kind->queries.look_up)
        try_look_up(
            &scratch, "look up its writer, and what closed it",
            (struct look_up_request){.closers = policy_serves_kind(scratch.thread.policy, PULL_REQUEST)});
    close_thread(&scratch);
}

/* The one with that number, or with 0 the newest. NULL after a report of why there is none. */
static json_object *find_pull(struct scratch *scratch, int64_t number)
{
    struct steps *const steps = &scratch->rehearsal->steps;
    json_object *const variables = github_variables(scratch->arena, steps->place.repository);
    json_put_number(variables, "number", number);
    json_put_bool(variables, "named", number != 0);
    scratch->thread.place.permission = PULL_REQUEST->permission;
    github_graphql(steps->doctor->link.github, &scratch->thread.place, pull_query, variables,
                   steps_keep_reply, steps);
    if (!tell(scratch, CHECK_LOOK_UPS, number ? "find the one named" : "find the newest", steps_await(steps)))
        return NULL;
    json_object *const pull =
        json_at(steps->json, number ? "data.repository.named" : "data.repository.newest.nodes.0");
    if (!pull)
        REPORT_SKIPPED(steps->doctor, CHECK_LOOK_UPS, "%s has no pull request to read",
                       steps->place.repository);
    return pull;
}

static void rehearse_pull(struct rehearsal *rehearsal, int64_t number)
{
    struct doctor *const doctor = rehearsal->doctor;
    struct scratch scratch = scratch_of(rehearsal, PULL_REQUEST);
    REPORT_SKIPPED(doctor, CHECK_WRITES, "%s",
                   number ? "the pull request is not the rehearsal's own, so closing it is not tried"
                          : "the router pushes no code, so it cannot open a pull request; to write on one, "
                            "name it as OWNER/NAME#NUMBER");
    json_object *const pull = find_pull(&scratch, number);
    take_thread(&scratch, &(struct event){.number = json_number_at(pull, "number")});
    if (!pull || !try_history(&scratch))
        return;
    if (policy_has_checks_rule(scratch.thread.policy, NULL))
        try_look_up(&scratch, "read its checks", (struct look_up_request){.checks = true});
    try_look_up(&scratch, "list its files", (struct look_up_request){.files = true});
    const char *const review = json_string_at(pull, "reviews.nodes.0.id");
    if (review)
        try_look_up(&scratch, "read a review's comments", (struct look_up_request){.review = review});
    else
        REPORT_SKIPPED(doctor, CHECK_LOOK_UPS, "%s has no review to read", scratch.name);
    if (number) {
        try_labels(&scratch);
        try_comment(&scratch, false);
    }
}

void rehearsal_run(struct doctor *doctor, struct rehearsal_target target)
{
    const struct policy *const policy = &doctor->config->policy;
    struct rehearsal *const rehearsal = ARENA_MAKE(doctor->arena, struct rehearsal, .doctor = doctor);
    struct steps *const steps = &rehearsal->steps;
    steps_open(steps, doctor, target.repository);
    github_rest(doctor->link.github, &steps->place, "GET",
                text_format(doctor->arena, "/repos/%s", target.repository), NULL, steps_keep_reply, steps);
    if (!steps_report(steps, CHECK_LOOK_UPS, text_format(doctor->arena, "find %s", target.repository),
                      steps_await(steps)))
        return;
    steps->place.id = json_number_at(steps->json, "id");
    steps->place.node_id = json_string_at(steps->json, "node_id");
    const struct texts on = repositories_kinds_on(doctor, steps->json);

    ARRAY_EACH (agent, &policy->agents) {
        rehearsal->has_tools |= agent->tokens.count > 0;
        if (agent->dispatch)
            REPORT_SKIPPED(doctor, CHECK_WRITES, "a dispatch would wake %s, so none is sent", agent->name);
    }
    echoes_begin(&rehearsal->echoes, steps);
    for (const struct thread_kind *kind = thread_kinds; kind->name && !steps->stopped; kind++) {
        if (!policy_serves_kind(policy, kind))
            continue;
        if (!texts_has(&on, kind->name))
            report(doctor, CHECK_WRITES, on.count ? GRADE_SKIPPED : GRADE_FAILED,
                   on.count ? NULL : "switch them on, or rehearse in another repository", "%ss are off in %s",
                   kind->noun, target.repository);
        else if (kind->mutations.create)
            rehearse_new_thread(rehearsal, kind);
        else
            rehearse_pull(rehearsal, target.pull);
    }
    echoes_await(&rehearsal->echoes);
    if (steps->stopped)
        REPORT_FAILED(doctor, CHECK_WRITES, "rehearse again later",
                      "a signal or a rate limit cut the rehearsal short");
}
