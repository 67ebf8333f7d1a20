#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/git_remote.h"
#include "github/client/site.h"
#include "github/client/verdict.h"
#include "github/read/recall_text.h"
#include "net/client.h"

/* In milliseconds: short of three seconds by the time that a process needs to start and end. */
enum {
    TIME_LIMIT = 2700
};

/* What to print and to exit with when the time is up. */
static const char *volatile late_output;
static volatile sig_atomic_t late_status;

static void on_time_up(int number UNUSED)
{
    static const char reason[] = PACKAGE_NAME ": no answer from GitHub in time\n";
    UNUSED const bool told = write(STDOUT_FILENO, late_output, strlen(late_output)) >= 0 &&
                             write(STDERR_FILENO, reason, sizeof reason - 1) >= 0;
    _exit(late_status);
}

/* libcurl's own timeout still waits for a name look-up to end. 0 lifts the limit. */
static void limit_time(int milliseconds)
{
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_time_up}, NULL);
    const struct timeval wait = {milliseconds / SECOND, milliseconds % SECOND * 1000};
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = wait}, NULL);
}

static const char *output_of(struct arena *arena, const char *text, bool for_hook)
{
    if (!for_hook)
        return *text ? text_format(arena, "%s\n", text) : "";
    json_object *const answer = json_new_object(arena);
    json_object *const specific = json_put_object(answer, "hookSpecificOutput");
    json_put_string(specific, "hookEventName", "SessionStart");
    json_put_string(specific, "additionalContext", text);
    return text_format(arena, "%s\n", json_print(arena, answer));
}

static struct site read_site(const struct call *call)
{
    struct site site = {0};
    struct error error;
    const char *const given = call_option(call, "repository");
    if (given && !site_parse(call->arena, given, &site, &error))
        call_misuse(call, "--repository: %s", error.message);
    if (given)
        return site;
    const char *const url = git_remote_url(call->arena, &error);
    if (!url || !site_parse(call->arena, url, &site, &error) ||
        !(site.host || FAIL(&error, "it is a local path")))
        call_fail(call, "cannot use the git remote: %s; give --repository OWNER/NAME", error.message);
    return site;
}

/* The site's GraphQL endpoint, with the first token that the environment holds for it. */
static struct remote find_endpoint(const struct call *call, const struct site *site)
{
    struct error error;
    const char *const url =
        site_endpoint(call->arena, site, call_option(call, "api-url"), getenv("GH_HOST"), &error);
    if (!url)
        call_fail(call, "%s", error.message);
    const char *const *const names = site_token_variables(call->arena, url);
    struct remote github = {.url = url, .token = "", .token_source = names[0]};
    for (const char *const *name = names; *name && !*github.token; name++) {
        github.token = text_trim(call->arena, text_or(getenv(*name), ""));
        github.token_source = *github.token ? *name : names[0];
    }
    if (!*github.token || strpbrk(github.token, " \r\n"))
        call_fail(call, "set %s to a token that may read the repository's discussions at %s",
                  github.token_source, text_or(http_origin(call->arena, url), "that URL"));
    return github;
}

static bool ask(struct arena *arena, const struct remote *github, json_object *variables, json_object **data,
                struct error *error)
{
    json_object *const body = json_new_object(arena);
    json_put_string(body, "query", recall_query);
    json_put(body, "variables", variables);
    const struct http_request request = remote_request(github, arena, "", json_print(arena, body));
    struct http_response response;
    if (!http_fetch(arena, &request, &response))
        return FAIL(error, "no answer from GitHub: %s", response.failure);
    /* The usual advice for these statuses names the router's settings, which recall does not read. */
    if (response.status == 401)
        return FAIL(error, "GitHub answered 401; check %s", github->token_source);
    if (response.status / 100 == 3 || response.status == 404 || response.status == 405)
        return FAIL(error, "GitHub answered %d; check --api-url or GH_HOST", response.status);
    const struct github_answer answer = {.status = response.status,
                                         .json = json_parse(arena, response.body, response.length, error),
                                         .permission = "Discussions: read"};
    const struct github_verdict verdict = verdict_of_graphql(arena, &answer);
    *data = json_at(answer.json, "data");
    return verdict.kind == GITHUB_DONE || FAIL(error, "%s", verdict.cause);
}

static const char *recall(const struct call *call)
{
    struct arena *const arena = call->arena;
    const char *const category = text_or(call_option(call, "category"), RECALL_DEFAULT_CATEGORY);
    const struct site site = read_site(call);
    struct error error;
    json_object *const variables =
        recall_variables(arena, text_format(arena, "%s/%s", site.owner, site.name), category, &error);
    if (!variables)
        call_misuse(call, "%s", error.message);
    const struct remote github = find_endpoint(call, &site);

    struct texts hosts = texts_split(arena, REDACT_DEFAULT_HOSTS, ", "), secrets = {0};
    const struct texts more_hosts = call_options(call, "redact-host");
    texts_include_all(arena, &hosts, &more_hosts);
    texts_add(arena, &secrets, github.token);
    const struct redactor *const redactor = redactor_new(arena, &hosts, &secrets);

    const struct recall_trust trust = {.logins = call_options(call, "author"), .insiders = true};
    json_object *data;
    struct recollection found;
    if (!ask(arena, &github, variables, &data, &error) ||
        !recall_choose(arena, data, category, &trust, &found, &error))
        call_fail(call, "%s", redact_text(arena, redactor, error.message));
    ARRAY_EACH (remark, &found.remarks)
        print_failure("%s", *remark);
    if (found.distrusted)
        print_failure("--author LOGIN trusts an account; what agents publish through the router has the "
                      "router's login");
    return recall_text(arena, &found, redactor);
}

static enum status run(const struct call *call)
{
    const bool for_hook = call_option(call, "hook");
    late_output = output_of(call->arena, "", for_hook);
    late_status = for_hook ? STATUS_OK : STATUS_FAILED;
    limit_time(TIME_LIMIT);
    const char *const text = recall(call);
    limit_time(0);
    fputs(output_of(call->arena, text, for_hook), stdout);
    return STATUS_OK;
}

/* No failure may keep an agent from starting, not even one in reading its hook's command line. */
static enum status on_failure(const struct call *call, enum status status)
{
    limit_time(0);
    const bool has_run = late_output != NULL;
    bool for_hook = has_run && call_option(call, "hook");
    for (char *const *word = call->words; !has_run && *word; word++) {
        const char *const name = text_slice(call->arena, *word, strcspn(*word, "="));
        for_hook |= text_starts(name, "--ho") && text_starts("--hook", name);
    }
    fputs(output_of(call->arena, "", for_hook), stdout);
    return for_hook ? STATUS_OK : status;
}

const struct command recall_command = {
    .name = "recall",
    .summary = "Print a category's newest discussions for an agent.",
    .description = "Prints the five newest discussions by the repository's owners, members and "
                   "collaborators, each with its Status, except those that were rejected, superseded or "
                   "closed as outdated. It needs no router or configuration, only $GH_TOKEN, or "
                   "$GH_ENTERPRISE_TOKEN for Enterprise Server, and keeps under 600 tokens and 3 seconds.",
    .options =
        OPTIONS(OPTION("category", "NAME", "The category. By default decisions."),
                OPTION("author", "LOGIN", "Trust this account too; an App is NAME[bot]. May be repeated."),
                OPTION("repository", "OWNER/NAME", "By default that of the git remote."),
                OPTION("api-url", "URL", "GitHub's API. By default that of $GH_HOST, else of github.com."),
                OPTION("redact-host", "SUFFIX", "Hide host names that end so too. May be repeated."),
                FLAG("hook", "Print JSON for a SessionStart hook, and exit with 0 whatever fails.")),
    .examples = EXAMPLES({"", "Show the latest decisions of this checkout's repository."},
                         {"--hook --category learnings --author 'my-agent[bot]'",
                          "Start a coding agent with what was learned."}),
    .run = run,
    .on_failure = on_failure,
};
