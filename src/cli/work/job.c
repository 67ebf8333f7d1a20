#include "cli/work/job.h"

#include <inttypes.h>
#include <string.h>
#include <sys/wait.h>
#include <sysexits.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/log.h"
#include "cli/work/news.h"
#include "cli/work/process.h"
#include "cli/work/prompt.h"
#include "cli/work/workspace.h"

#define CALL_TIMEOUT (15 * SECOND)
#define COMMENTS_TIMEOUT (2 * SECOND)
/* A notice that the work is cancelled may go to another runner, or wait while this one has no room. */
#define REPORT_EVERY (2 * SECOND)
#define WORKSPACE_RETRY (SECOND / 4)
enum {
    NEWEST_COMMENTS = 50
};

enum phase {
    PHASE_PREPARING,
    PHASE_RUNNING,
    PHASE_ANSWERING,
    PHASE_OVER,
};

struct job {
    struct arena *arena;
    const struct job_setup *setup;
    json_object *notice, *offer, *comments;
    const char *id, *thread;
    enum phase phase;
    struct mcp_line line, comments_line;
    struct alarm *report_timer;
    struct alarm *phase_timer; /* the next try to start, then the time-out, then the job's release */
    int64_t failures, began;
    int64_t late_comments; /* those that were not in the prompt */
    bool acknowledged, answer_refused;
    bool gives_up;        /* it does not wait for a router that is away */
    const char *unwanted; /* why, once the router has said so */
    int workspace;
    const char *workspace_path;
    struct process *process;
    const char *outcome, *summary, *body;
};

int64_t job_pause(int64_t failures)
{
    return duration_doubled(SECOND / 10, failures, 5 * SECOND);
}

void job_log(bool is_warning, const char *event, const char *handoff_id, const char *thread, const char *text)
{
    SCOPED_ARENA(arena);
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "%s: %s\n", text_printable(arena, text_or(thread, PACKAGE_NAME), false),
                text_printable(arena, text, false));
    else
        log_write(is_warning ? LOG_LEVEL_WARNING : LOG_LEVEL_INFO, event,
                  VALUES("handoff", handoff_id, "thread", thread, "detail", text));
}

static void finish(struct job *job, const char *event, const char *text)
{
    job_log(false, event, job->id, job->thread, text);
    job->phase = PHASE_OVER;
    mcp_client_drop(&job->line);
    mcp_client_drop(&job->comments_line);
    alarm_set(job->report_timer, UNLIMITED);
    alarm_set(job->phase_timer, 0);
}

static void drop_answer(struct job *job, const char *failure)
{
    if (job->body)
        job_log(true, "work.unsent_answer", job->id, job->thread, job->body);
    finish(job, "work.dropped", text_format(job->arena, "not answered: %s", failure));
}

/* The first reason to end stands. */
static void settle(struct job *job, const char *outcome, const char *summary)
{
    if (job->outcome)
        return;
    job->outcome = outcome;
    job->summary = summary;
}

static void call_again(struct job *job, const struct mcp_reply *reply)
{
    const char *const failure = reply->failure;
    if ((job->gives_up || reply->denied) && job->phase != PHASE_RUNNING) {
        drop_answer(job, failure);
        return;
    }
    /* Waiting mends no token, and a runner without room learns of it only once a job has ended. */
    if (reply->denied) {
        settle(job, "later", "was stopped, since the router no longer accepts its runner's token");
        process_stop(job->process);
        return;
    }
    if (!job->failures++)
        job_log(true, "work.router_away", job->id, job->thread, failure);
    alarm_set(job->report_timer, job_pause(job->failures));
}

static json_object *arguments_of(struct arena *arena, const struct job *job)
{
    json_object *const arguments = json_new_object(arena);
    json_put_string(arguments, "handoff_id", job->id);
    json_put_number(arguments, "attempt", json_number_at(job->offer, "attempt"));
    return arguments;
}

static void take_news(struct job *job, json_object *result)
{
    SCOPED_ARENA(arena);
    json_object *const fresh = json_new_array(arena);
    if (!news_merge(job->offer, result, fresh) || !job->process)
        return;
    struct error error;
    if (job->phase == PHASE_RUNNING &&
        !process_replace_notice(job->process, json_print(arena, job->notice), &error))
        job_log(true, "work.stale_notice", job->id, job->thread, error.message);
    if (json_at(result, "update"))
        job_log(false, "work.updated", job->id, job->thread, "findings, reviews or failed checks were added");
    JSON_EACH (comment, fresh) {
        const char *const url = json_string_at(comment.value, "url");
        if (news_find_comment(job->comments, url))
            continue;
        job->late_comments++;
        job_log(false, "work.commented", job->id, job->thread,
                text_format(arena, "%s commented during the run: %s",
                            text_or(json_string_at(comment.value, "author"), "someone"), url));
    }
}

static mcp_callback reported;

static void report(void *context)
{
    struct job *const job = context;
    SCOPED_ARENA(arena);
    json_object *const arguments = arguments_of(arena, job);
    json_put_string(arguments, "offer", json_string_at(job->notice, "id"));
    json_put_number(arguments, "causes", news_count_causes(job->offer));
    alarm_set(job->report_timer, UNLIMITED);
    mcp_client_send(&job->line, "handoff_progress", arguments, CALL_TIMEOUT, reported);
}

/* Answering */

/* Each try to answer starts with a report, which shows whether the command has answered for itself. */
static void begin_answer(struct job *job, const char *output)
{
    job->body = text_equal(job->outcome, "done") && *output
                    ? output
                    : text_format(job->arena, "The command %s.\n\n%s", job->summary, output);
    job->phase = PHASE_ANSWERING;
    mcp_client_drop(&job->comments_line);
    alarm_set(job->phase_timer, UNLIMITED);
    report(job);
}

static void answered(const struct mcp_reply *reply, void *context)
{
    struct job *const job = context;
    if (reply->result) {
        take_news(job, reply->result);
        finish(job, "work.answered",
               text_format(job->arena, "%s after %s: the command %s", job->outcome,
                           duration_format(job->arena, clock_steady() - job->began), job->summary));
    } else if (!reply->refused) {
        call_again(job, reply);
    } else if (job->answer_refused) {
        drop_answer(job, reply->failure);
    } else {
        job_log(true, "work.answer_refused", job->id, job->thread, reply->failure);
        job->answer_refused = true;
        job->outcome = "failed";
        job->summary = "gave an answer that the router refused";
        begin_answer(job, "");
    }
}

static void answer(struct job *job)
{
    SCOPED_ARENA(arena);
    json_object *const arguments = arguments_of(arena, job);
    json_put_string(arguments, "outcome", job->outcome);
    json_put_string(
        arguments, "body",
        job->late_comments
            ? text_format(
                  arena,
                  "_This run began before the last %s, and may not have taken that into account._\n\n%s",
                  job->late_comments > 1 ? text_counted(arena, job->late_comments, "comment") : "comment",
                  job->body)
            : job->body);
    mcp_client_send(&job->line, "handoff_respond", arguments, CALL_TIMEOUT, answered);
}

/* Running */

static void command_ended(void *context)
{
    struct job *const job = context;
    if (job->unwanted) {
        finish(job, "work.dropped", job->unwanted);
        return;
    }
    const int status = job->process->status;
    const char *const output = output_answer(job->arena, &job->process->output, &job->setup->secrets);
    if (WIFSIGNALED(status))
        settle(job, "failed",
               text_format(job->arena, "was ended by signal %d (%s)", WTERMSIG(status),
                           strsignal(WTERMSIG(status))));
    else if (WEXITSTATUS(status) == EX_TEMPFAIL)
        settle(job, "later", "asked to be run again later");
    else if (WEXITSTATUS(status))
        settle(job, "failed", text_format(job->arena, "exited with status %d", WEXITSTATUS(status)));
    else if (*output || !text_equal(text_or(json_string_at(job->offer, "done_when"), "response"), "response"))
        settle(job, "done", "finished");
    else
        settle(job, "failed", "printed no answer");
    begin_answer(job, output);
}

static struct texts variables_of(const struct job *job)
{
    struct arena *const arena = job->arena;
    struct texts variables = texts_copy(arena, &job->setup->variables);
    texts_add(arena, &variables, text_format(arena, "RJ_HANDOFF_ID=%s", job->id));
    texts_add(arena, &variables,
              text_format(arena, "RJ_REPOSITORY=%s", text_or(json_string_at(job->offer, "repository"), "")));
    texts_add(arena, &variables,
              text_format(arena, "RJ_NUMBER=%" PRId64, json_number_at(job->offer, "number")));
    texts_add(arena, &variables,
              text_format(arena, "RJ_ATTEMPT=%" PRId64, json_number_at(job->offer, "attempt")));
    if (job->workspace_path)
        texts_add(arena, &variables, text_format(arena, "PWD=%s", job->workspace_path));
    return variables;
}

static bool take_workspace(struct job *job, bool *busy, struct error *error)
{
    const char *const chain = text_or(json_string_at(job->offer, "chain"), job->id);
    if (!workspace_is_name(chain))
        return FAIL(error, "the offer names no chain");
    if (!job->workspace_path)
        job->workspace_path = text_format(job->arena, "%s/%s", job->setup->workspaces, chain);
    job->workspace = workspace_take(job->workspace_path, busy, error);
    return job->workspace >= 0;
}

static void run_if_ready(struct job *job)
{
    if (job->phase != PHASE_PREPARING || !job->acknowledged || job->comments_line.pending)
        return;
    const struct job_setup *const setup = job->setup;
    struct error error;
    bool busy = false;
    if (!setup->workspaces || take_workspace(job, &busy, &error)) {
        const struct process_plan plan = {setup->program,
                                          setup->words,
                                          variables_of(job),
                                          prompt_write(job->arena, job->offer, job->comments),
                                          json_print(job->arena, job->notice),
                                          job->workspace};
        job->process = process_start(job->arena, setup->loop, plan, command_ended, job, &error);
    }
    if (job->process) {
        job->phase = PHASE_RUNNING;
        alarm_set(job->phase_timer, setup->timeout);
        job_log(
            false, "work.started", job->id, job->thread,
            text_format(job->arena, "attempt %" PRId64 " started", json_number_at(job->offer, "attempt")));
    } else if (busy) {
        alarm_set(job->phase_timer, WORKSPACE_RETRY);
    } else {
        job_log(true, "work.not_started", job->id, job->thread, error.message);
        settle(job, "failed", "could not be started; the runner's log says why");
        begin_answer(job, "");
    }
}

static void reported(const struct mcp_reply *reply, void *context)
{
    struct job *const job = context;
    take_news(job, reply->result);
    if (!reply->result && !reply->refused) {
        call_again(job, reply);
    } else if (!json_true_at(reply->result, "wanted")) {
        job->unwanted =
            text_format(job->arena, "no longer wanted: %s",
                        text_or(json_string_at(reply->result, "reason"), text_or(reply->failure, "")));
        if (job->phase == PHASE_RUNNING)
            process_stop(job->process);
        else if (reply->refused)
            drop_answer(job, reply->failure);
        else
            finish(job, "work.dropped", job->unwanted);
    } else if (job->phase != PHASE_ANSWERING) {
        const int64_t silent_after = json_number_at(reply->result, "silent_after_ms");
        job->failures = 0;
        job->acknowledged = true;
        alarm_set(job->report_timer, silent_after > 0 ? MIN(silent_after / 3, REPORT_EVERY) : REPORT_EVERY);
        run_if_ready(job);
    } else if (json_true_at(reply->result, "answered")) {
        finish(job, "work.answered", "the command has answered through the tools");
    } else {
        answer(job);
    }
}

static void phase_due(void *context)
{
    struct job *const job = context;
    if (job->phase == PHASE_PREPARING) {
        run_if_ready(job);
    } else if (job->phase == PHASE_RUNNING) {
        settle(job, "failed",
               text_format(job->arena, "did not finish within %s",
                           duration_format(job->arena, job->setup->timeout)));
        process_stop(job->process);
    } else {
        if (job->workspace >= 0)
            close(job->workspace);
        job->setup->ended(job, job->setup->context);
        arena_free(job->arena);
    }
}

/* Preparing */

static void comments_read(const struct mcp_reply *reply, void *context)
{
    struct job *const job = context;
    if (reply->result)
        job->comments = json_own(job->arena, json_object_get(json_at(reply->result, "thread.comments")));
    else
        job_log(true, "work.no_comments", job->id, job->thread,
                text_format(job->arena, "going on without the comments: %s", reply->failure));
    run_if_ready(job);
}

/* An agent's block says all that it asks for, so its first attempt does not wait for GitHub. */
static void read_comments(struct job *job)
{
    const struct texts names =
        texts_split(job->arena, text_or(json_string_at(job->offer, "repository"), ""), "/");
    if (names.count != 2 || json_true_at(job->offer, "withheld") ||
        json_true_at(job->offer, "comments_complete") ||
        (json_at(job->offer, "meta.from") && !json_at(job->offer, "earlier_attempts")))
        return;
    json_object *const arguments = json_new_object(job->arena);
    json_put_string(arguments, "owner", names.items[0]);
    json_put_string(arguments, "repo", names.items[1]);
    json_put_number(arguments, "number", json_number_at(job->offer, "number"));
    json_put_number(arguments, "last", NEWEST_COMMENTS);
    mcp_client_send(&job->comments_line, "thread_get", arguments, COMMENTS_TIMEOUT, comments_read);
}

struct job *job_start(const struct job_setup *setup, json_object *notice)
{
    struct arena *const arena = arena_new();
    struct job *const job =
        ARENA_MAKE(arena, struct job, arena, setup, json_own(arena, json_object_get(notice)),
                   json_at(notice, "data"), .began = clock_steady(), .workspace = -1);
    job->id = text_or(json_string_at(job->offer, "handoff_id"), "");
    job->thread = text_format(arena, "%s#%" PRId64, text_or(json_string_at(job->offer, "repository"), ""),
                              json_number_at(job->offer, "number"));
    job->line = job->comments_line = (struct mcp_line){&setup->remote, setup->http, .context = job};
    job->report_timer = alarm_new_timer(arena, setup->loop, report, job);
    job->phase_timer = alarm_new_timer(arena, setup->loop, phase_due, job);
    report(job);
    read_comments(job);
    return job;
}

bool job_notify(struct job *job, json_object *notice)
{
    if (job->phase < PHASE_ANSWERING && text_equal(json_string_at(notice, "data.handoff_id"), job->id))
        report(job);
    return text_equal(json_string_at(notice, "id"), json_string_at(job->notice, "id"));
}

void job_check(struct job *job)
{
    if (job->phase == PHASE_RUNNING)
        process_check(job->process);
}

void job_quit(struct job *job, bool at_once)
{
    if (job->phase == PHASE_OVER)
        return;
    /* Work that was cut short has no result to wait with, and the router offers it again by itself. */
    job->gives_up |= at_once || job->phase != PHASE_ANSWERING;
    settle(job, "later", "was stopped, since its runner is shutting down");
    if (job->phase == PHASE_RUNNING)
        process_stop(job->process);
    else if (job->phase == PHASE_PREPARING)
        begin_answer(job, "");
    else if (at_once)
        drop_answer(job, "the runner was told to stop at once");
    else
        job_log(false, "work.stopping", job->id, job->thread,
                "waiting for the router to take the answer; signal again to give it up");
}
