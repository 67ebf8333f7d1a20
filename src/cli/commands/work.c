/* The runner: takes an agent's notices while it has room for a job, and starts one for each offer. */
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/work/job.h"
#include "cli/work/process.h"
#include "cli/work/workspace.h"

enum {
    POLL_SECONDS = 45,
    POLL_MARGIN_SECONDS = 15,
    MOST_JOBS = 100,
};

struct runner {
    struct job_setup setup;
    struct job *jobs[MOST_JOBS];
    size_t count, most;
    struct mcp_line inbox;
    struct alarm *pause;
    json_object *received; /* the id of the last notice, until it is confirmed */
    int64_t failures, asked_at;
    bool quitting;
    enum status status;
};

static mcp_callback take_notice;

static void ask(void *context)
{
    struct runner *const runner = context;
    if (runner->quitting || runner->inbox.pending || runner->count == runner->most)
        return;
    SCOPED_ARENA(arena);
    json_object *const arguments = json_new_object(arena);
    json_put(arguments, "received", runner->received);
    json_put_number(arguments, "wait", POLL_SECONDS);
    runner->asked_at = clock_steady();
    mcp_client_send(&runner->inbox, "handoff_next", arguments, (POLL_SECONDS + POLL_MARGIN_SECONDS) * SECOND,
                    take_notice);
}

static void quit(void *context)
{
    struct runner *const runner = context;
    const bool at_once = runner->quitting || runner->status != STATUS_OK;
    runner->quitting = true;
    mcp_client_drop(&runner->inbox);
    for (size_t i = 0; i < runner->count; i++)
        job_quit(runner->jobs[i], at_once);
    if (!runner->count)
        alarm_end_loop(runner->setup.loop);
}

/* A closing terminal may send SIGHUP twice, by the shell and by the kernel. That is no call to hurry. */
static void hang_up(void *context)
{
    struct runner *const runner = context;
    if (!runner->quitting)
        quit(runner);
}

static void take_notice(const struct mcp_reply *reply, void *context)
{
    struct runner *const runner = context;
    if (reply->denied) {
        runner->status = print_failure("%s", reply->failure);
        quit(runner);
        return;
    }
    if (!reply->result) {
        if (!runner->failures++)
            job_log(true, "work.router_away", NULL, NULL, reply->failure);
        alarm_set(runner->pause, job_pause(runner->failures));
        return;
    }
    json_object *const notice = json_at(reply->result, "notice");
    runner->failures = 0;
    json_object_put(runner->received);
    runner->received = json_object_get(json_at(notice, "id"));
    bool is_known = false;
    for (size_t i = 0; i < runner->count; i++)
        is_known |= job_notify(runner->jobs[i], notice);
    if (!is_known && text_equal(json_string_at(notice, "type"), "handoff.offered"))
        runner->jobs[runner->count++] = job_start(&runner->setup, notice);
    /* A router that is stopping answers at once, with nothing. */
    alarm_set(runner->pause, notice ? 0 : runner->asked_at + SECOND - clock_steady());
}

static bool has_chain_ended(const char *chain, const void *context)
{
    SCOPED_ARENA(arena);
    json_object *const arguments = json_new_object(arena);
    json_put_string(arguments, "chain", chain);
    return json_true_at(mcp_client_call(context, arena, "handoff_list", arguments, 0), "chain_ended");
}

static void sweep_workspaces(const struct job_setup *setup)
{
    if (setup->workspaces)
        workspace_sweep(setup->workspaces, has_chain_ended, &setup->remote);
}

static void job_ended(struct job *job, void *context)
{
    struct runner *const runner = context;
    for (size_t i = 0; i < runner->count; i++)
        if (runner->jobs[i] == job)
            runner->jobs[i] = runner->jobs[--runner->count];
    if (!runner->count && runner->quitting)
        alarm_end_loop(runner->setup.loop);
    else if (!runner->count)
        sweep_workspaces(&runner->setup);
    ask(runner);
}

static void child_ended(void *context)
{
    const struct runner *const runner = context;
    for (size_t i = 0; i < runner->count; i++)
        job_check(runner->jobs[i]);
}

/* The runner's own, without those that each job sets, and with the token only if that is asked for. */
static struct texts variables_of(const struct call *call, const struct remote *remote)
{
    struct arena *const arena = call->arena;
    struct texts withheld = texts_split(
        arena, TOKEN_VARIABLE " RJ_ROUTER_URL RJ_HANDOFF_ID RJ_REPOSITORY RJ_NUMBER RJ_ATTEMPT RJ_NOTICE",
        " ");
    if (call_option(call, "workspaces"))
        texts_add(arena, &withheld, "PWD");
    struct texts variables = {0};
    for (char *const *variable = environ; *variable; variable++)
        if (!texts_has(&withheld, text_slice(arena, *variable, strcspn(*variable, "="))))
            texts_add(arena, &variables, *variable);
    if (call_option(call, "pass-token")) {
        texts_add(arena, &variables, text_format(arena, TOKEN_VARIABLE "=%s", remote->token));
        texts_add(arena, &variables,
                  text_format(arena, "RJ_ROUTER_URL=%s",
                              text_or(call_option(call, "url"), getenv("RJ_ROUTER_URL"))));
    }
    return variables;
}

static void read_options(const struct call *call, struct runner *runner)
{
    struct job_setup *const setup = &runner->setup;
    int64_t jobs;
    if (!text_to_number(text_or(call_option(call, "jobs"), "1"), &jobs) || jobs < 1 || jobs > MOST_JOBS)
        call_misuse(call, "--jobs must be a number from 1 to %d", MOST_JOBS);
    runner->most = (size_t)jobs;
    if (!duration_parse(text_or(call_option(call, "timeout"), "30m"), &setup->timeout) || setup->timeout <= 0)
        call_misuse(call, "--timeout must be a duration, such as 90s or 2h");
    setup->words = call->operands;
    setup->program = process_find(call->arena, setup->words.items[0]);
    if (!setup->program)
        call_fail(call, "cannot run \"%s\": no such program, or it is not executable", setup->words.items[0]);
    const char *const root = call_option(call, "workspaces");
    if (root && ((mkdir(root, S_IRWXU) != 0 && errno != EEXIST) ||
                 !(setup->workspaces = realpath(root, arena_alloc(call->arena, PATH_MAX))) ||
                 access(text_format(call->arena, "%s/.", root), W_OK) != 0))
        call_fail(call, "cannot keep workspaces in %s: %s", root, strerror(errno));
    setup->remote = mcp_client_open(call);
    setup->variables = variables_of(call, &setup->remote);
    setup->secrets = output_secrets(call->arena, environ);
    texts_add(call->arena, &setup->secrets, setup->remote.token);
}

static enum status run(const struct call *call)
{
    struct arena *const arena = call->arena;
    struct runner *const runner = ARENA_NEW(arena, struct runner);
    struct job_setup *const setup = &runner->setup;
    read_options(call, runner);
    /* Later on, a router that does not answer is waited for. At the start that would hide a wrong URL. */
    if (!mcp_client_list(&setup->remote, arena))
        return STATUS_FAILED;
    sweep_workspaces(setup);
    setup->loop = alarm_new_loop(arena);
    setup->http = http_client_new(setup->loop);
    setup->ended = job_ended;
    setup->context = runner;
    runner->inbox = (struct mcp_line){&setup->remote, setup->http, .context = runner};
    runner->pause = alarm_new_timer(arena, setup->loop, ask, runner);
    signal(SIGPIPE, SIG_IGN);
    alarm_on_signal(arena, setup->loop, SIGCHLD, child_ended, runner);
    alarm_on_signal(arena, setup->loop, SIGTERM, quit, runner);
    alarm_on_signal(arena, setup->loop, SIGINT, quit, runner);
    struct sigaction inherited;
    if (sigaction(SIGHUP, NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
        alarm_on_signal(arena, setup->loop, SIGHUP, hang_up, runner);
    job_log(false, "work.ready", NULL, NULL, "waiting for work");
    ask(runner);
    alarm_run_loop(setup->loop);
    http_client_free(setup->http);
    json_object_put(runner->received);
    return runner->status;
}

const struct command work_command = {
    .name = "work",
    .summary = "Run a command for each handoff that an agent is offered.",
    .usage = "COMMAND...",
    .description =
        "Works as the agent whose token it has. The command gets a prompt on standard input, and what it "
        "prints is posted as the answer. Exit status 0 means done, 75 later, and any other failed. It runs "
        "without a shell, and with all your rights. Put -- before it. No configuration is read.",
    .options =
        OPTIONS(MCP_CLIENT_OPTIONS, OPTION("jobs", "N", "Run this many commands at once, not 1."),
                OPTION("timeout", "DURATION", "Stop a command after this long, not 30m."),
                OPTION("workspaces", "DIR", "Run each chain's commands in a folder of its own in this one."),
                FLAG("pass-token",
                     "Give the command $RJ_ROUTER_URL and $RJ_ROUTER_TOKEN, so that it can use the tools.")),
    .examples =
        EXAMPLES({"-- claude -p", "Let Claude Code do the work."},
                 {"--jobs 4 --workspaces work -- ./implement", "Run a script for four handoffs at once."}),
    .run = run,
};
