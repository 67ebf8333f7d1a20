#include "cli/commands/explain_url.h"

#include <inttypes.h>
#include <string.h>

#include "base/pattern.h"
#include "cli/client/github_link.h"
#include "event/thread_name.h"
#include "github/read/look_up.h"
#include "net/alarm.h"
#include "post/closing.h"
#include "recovery/history_events.h"
#include "simulate/explanation.h"
#include "simulate/sample.h"

struct job {
    const struct call *call;
    struct arena *arena;
    const struct policy *policy;
    struct github_link link;
    struct simulation *simulation;
    const char *labeller; /* GitHub's answer does not say who set a label */
    struct texts caveats;
};

/* Waits for GitHub's answer. Gives why there is none, or NULL. */
static const char *await_answer(struct job *job)
{
    alarm_run_loop(job->link.loop);
    return job->link.verdict.kind == GITHUB_DONE
               ? NULL
               : redact_text(job->arena, job->policy->redactor, job->link.verdict.cause);
}

static const char *read_history(struct job *job, struct history *history)
{
    history_read(job->arena, job->link.github, history, github_link_settle, &job->link);
    return await_answer(job);
}

static void read_files(struct job *job, struct event *pull)
{
    bool is_wanted = false;
    ARRAY_EACH (rule, &job->policy->rules)
        is_wanted |= rule_tests_paths(rule);
    if (!is_wanted || pull->files.commit)
        return;
    struct look_up look_up = {job->arena,
                              pull->type->thread,
                              {0, pull->repository, pull->repository_id, .node_id = pull->repository_node},
                              pull->number,
                              {.files = true},
                              .required_checks = &(struct texts){0}};
    look_up_start(job->link.github, &look_up, github_link_settle, &job->link);
    const char *const failure = await_answer(job);
    if (failure)
        texts_add(job->arena, &job->caveats,
                  text_format(job->arena, "its files cannot be read: %s", failure));
    else
        pull->files = look_up.events.items[look_up.events.count - 1].files;
}

/* Its opening and its labels come just before the pull request, so that no deadline passes in between. */
static void play_issue(struct job *job, const struct history *issue, int64_t time)
{
    const struct events events =
        history_events(job->arena, issue, job->policy, github_login(job->link.github));
    ARRAY_EACH (event, &events)
        if (event_brings_text(event))
            simulation_feed(job->simulation, event, time);
    const struct event opening = history_post_event(issue, issue->posts.items, false);
    ARRAY_EACH (label, &opening.labels) {
        const struct event event = what_if_labeled(&opening, *label, job->labeller);
        simulation_feed(job->simulation, &event, time);
    }
}

/* A pull request has its priority and its author from the chain of an issue that it closes. */
static void play_closed_issues(struct job *job, const struct history *pull)
{
    struct arena *const arena = job->arena;
    const struct post *const opening = &pull->posts.items->post;
    struct texts numbers = {0}, names = {0};
    texts_add(arena, &names, pull->thread.repository);
    closing_add_issues(arena, markdown_outline(arena, opening->body), &names, &numbers);
    closing_add_issues(arena, markdown_outline(arena, pull->thread.title), &names, &numbers);
    ARRAY_EACH (number, &numbers) {
        struct history issue = {ISSUE, .opening_only = true, .thread.repository = pull->thread.repository};
        text_to_number(*number, &issue.thread.number);
        const char *const failure = read_history(job, &issue);
        if (!failure)
            play_issue(job, &issue, opening->created_at);
        texts_add(arena, &job->caveats,
                  failure
                      ? text_format(arena, "issue %s cannot be read: %s", *number, failure)
                      : text_format(arena, "issue %s is taken as labelled by %s just before the pull request",
                                    *number, job->labeller));
    }
}

/* The end of a URL that names a comment or a review; else NULL. */
static const char *post_fragment(struct arena *arena, const char *url)
{
    static struct fixed_pattern fragment = {.source =
                                                "(#(?:\\w+comment-|pullrequestreview-|discussion_r).*)"};
    return text_or(pattern_group(arena, &fragment, url ? url : "", 1), NULL);
}

static json_object *explain_post(struct job *job, const struct history *history, const char *fragment,
                                 const struct what_if *what_if)
{
    const struct events events =
        history_events(job->arena, history, job->policy, github_login(job->link.github));
    const struct event opening = history_post_event(history, history->posts.items, false);
    struct entry next = {.event = what_if_event(what_if, &opening, job->labeller)};
    ARRAY_EACH (event, &events) {
        if (!event_brings_text(event))
            continue;
        const struct entry entry = {*event, .decided_at = event_post(event)->updated_at};
        const bool is_meant = fragment ? text_equal(post_fragment(job->arena, event->comment.url), fragment)
                                       : !event->comment.id;
        if (is_meant && !next.event.type)
            return explanation_of_next(job->arena, job->simulation, &entry);
        simulation_feed(job->simulation, event, entry.decided_at);
        next.decided_at = entry.decided_at;
    }
    if (fragment)
        call_fail(job->call, "the %s has no comment %s", opening.type->thread->noun,
                  text_or(strpbrk(fragment, "0123456789"), fragment));
    return explanation_of_next(job->arena, job->simulation, &next);
}

/* Idle rules go by the whole thread, whichever of its posts is explained. */
static void foretell(struct job *job, const struct history *history, const struct what_if *what_if,
                     json_object *explanation)
{
    const char *const own_login = github_login(job->link.github);
    const int64_t now = clock_now();
    struct simulation *const simulation = simulation_new(job->arena, job->policy, own_login);
    const struct events events = history_events(job->arena, history, job->policy, own_login);
    struct event read = history_post_event(history, history->posts.items, false);
    read.opening.updated_at = history->updated_at;
    simulation_hold_idle_rules(simulation, true);
    ARRAY_EACH (event, &events) {
        simulation_feed(simulation, event, event_post(event)->updated_at);
        if (text_equal_nocase(event->comment.author, own_login))
            read.own_comment_at = MAX(read.own_comment_at, event->comment.created_at);
    }
    if (what_if_follows(what_if) && !what_if->checks) {
        read.opening.updated_at = now;
        const struct event next = what_if_event(what_if, &read, job->labeller);
        simulation_feed(simulation, &next, now);
    }
    event_retype(&read, POST_OPENING, EVENT_IDLE);
    read.sender = NULL;
    explanation_add_forecast(explanation, simulation, &read, now);
    texts_add(
        job->arena, &job->caveats,
        "GitHub does not show which idle rules have acted already; backtest goes by the router's store");
}

static const struct thread_kind *kind_in_url(struct arena *arena, const char *url,
                                             const struct thread_name *name)
{
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        if (text_contains(url, text_format(arena, "/%s/%s/", name->repository, kind->url_section)))
            return kind;
    return NULL;
}

json_object *explain_url(const struct call *call, const char *url, const struct what_if *what_if)
{
    struct arena *const arena = call->arena;
    const struct config *const config = call_config(call, CONFIG_ALL);
    const char *const fragment = post_fragment(arena, url);
    struct thread_name name;
    struct error error;
    if (!thread_name_parse(arena, url, &name, &error))
        call_fail(call, "%s", error.message);
    if (fragment && what_if_follows(what_if))
        call_misuse(
            call,
            "--label, --unlabel, --comment and --checks go with the thread's URL, not with a comment's");

    struct job job = {call, arena, &config->policy, github_link_open(arena, &config->github),
                      .labeller = sample_author(arena, "", &config->policy)};
    struct history history = {kind_in_url(arena, url, &name), &job.policy->threads,
                              .thread = {.repository = name.repository, .number = name.number}};
    const char *const failure = read_history(&job, &history);
    if (failure)
        call_fail(call, "%s#%" PRId64 " cannot be read: %s", name.repository, name.number, failure);
    const struct thread_kind *const kind = history.thread.type->thread;
    if (!policy_serves_kind(job.policy, kind))
        call_fail(call, "the router ignores this %s: \"%s\" is not in the configuration's threads",
                  kind->noun, kind->name);
    if (!what_if_check(what_if, &history.thread, &error))
        call_misuse(call, "%s", error.message);
    what_if_prepare(arena, what_if, &history.thread);

    job.simulation = simulation_new(arena, job.policy, github_login(job.link.github));
    simulation_hold_idle_rules(job.simulation, true);
    texts_add(arena, &job.caveats,
              text_format(arena, "the posts, the labels and the %s are as GitHub has them now",
                          kind->has_categories ? "category" : "state"));
    if (kind->has_commits)
        read_files(&job, &history.thread);
    if (kind->has_commits && policy_serves_kind(job.policy, ISSUE))
        play_closed_issues(&job, &history);
    json_object *const explanation = explain_post(&job, &history, fragment, what_if);
    if (job.policy->has_idle_rules)
        foretell(&job, &history, what_if, explanation);
    ARRAY_EACH (caveat, &job.caveats)
        json_put_string(json_at(explanation, "caveats"), NULL, *caveat);
    return explanation;
}
