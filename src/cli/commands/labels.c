#include "routing/handoff/labels.h"

#include <poll.h>

#include "cli/client/github_link.h"
#include "cli/commands.h"
#include "cli/print/table.h"
#include "github/client/site.h"
#include "github/read/catalog.h"
#include "github/write/batch.h"
#include "net/alarm.h"

struct labelling {
    struct arena *arena;
    const struct config *config;
    struct github_link link;
    bool create, mutated;
    bool limited; /* GitHub has asked for a pause */
};

/* Waits for the request that is under way. Gives the cause of its failure, or NULL. */
static const char *await_failure(struct labelling *job)
{
    alarm_run_loop(job->link.loop);
    const struct github_verdict verdict = job->link.verdict;
    job->limited |= verdict.kind == GITHUB_WAIT || verdict.wait > 0;
    return verdict.kind == GITHUB_DONE ? NULL
                                       : redact_text(job->arena, job->config->policy.redactor, verdict.cause);
}

static void on_creation(const struct github_reply *reply, void *context)
{
    struct labelling *const job = context;
    struct github_verdict verdict = reply->verdict;
    if (reply->answer) {
        struct github_answer answer = *reply->answer;
        answer.permission = BATCH_LABEL_PERMISSION;
        verdict = verdict_of_graphql(job->arena, &answer);
    }
    github_link_settle(verdict, &job->link);
}

/* Gives the label's state afterwards, and puts a failure in the report. */
static const char *create_label(struct labelling *job, const char *repository, const char *name,
                                struct label_style style, json_object *report)
{
    /* No request is pending, so the loop need not run during the pause. */
    if (job->mutated && job->config->github.pacing)
        poll(NULL, 0, (int)job->config->github.mutation_gap);
    job->mutated = true;
    struct batch batch = {.arena = job->arena};
    batch_add_label(&batch,
                    catalog_repository(
                        catalog_of(job->link.github, &(struct github_place){.repository = repository}, false))
                        .node_id,
                    name, style.color, style.description);
    github_graphql(job->link.github, &(struct github_place){.repository = repository}, batch_document(&batch),
                   batch.variables, on_creation, job);
    const char *const failure = await_failure(job);
    if (!failure || batch_label_is_taken(job->link.verdict.cause))
        return failure ? "exists" : "created";
    json_put_string(report, "error", text_format(job->arena, "cannot create \"%s\": %s", name, failure));
    return "missing";
}

/* Fills in one repository's report. After a failure the remaining labels are listed, but not tried. */
static void examine(struct labelling *job, const char *repository, json_object *report)
{
    json_put_string(report, "repository", repository);
    json_object *const list = json_put_array(report, "labels");
    if (job->limited) {
        json_put_string(report, "error", "not tried, as GitHub refuses requests for now");
        return;
    }
    const struct github_place place = {.repository = repository};
    struct catalog *const catalog = catalog_of(job->link.github, &place, false);
    catalog_refresh(job->arena, catalog, &place, github_link_settle, &job->link);
    json_put_string(report, "error", await_failure(job));
    if (json_at(report, "error"))
        return;
    const struct texts names = labels_of_policy(job->arena, &job->config->policy);
    ARRAY_EACH (name, &names) {
        const struct label_style style = labels_style(job->arena, &job->config->policy, *name);
        const char *state = catalog_id(catalog, CATALOG_LABELS, *name) ? "exists" : "missing";
        if (job->create && text_equal(state, "missing") && !json_at(report, "error"))
            state = create_label(job, repository, *name, style, report);
        json_object *const label = json_put_object(list, NULL);
        json_put_string(label, "name", *name);
        json_put_string(label, "color", style.color);
        json_put_string(label, "description", style.description);
        json_put_string(label, "state", state);
    }
}

static void print_report(struct arena *arena, json_object *report)
{
    json_object *const labels = json_at(report, "labels");
    const char *const repository = json_string_at(report, "repository");
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "LABEL", "STATE", "COLOUR", "DESCRIPTION");
    JSON_EACH (label, labels)
        table_add_json(&table, label.value, "name state color description");
    if (json_length(labels)) {
        print_line("%s", repository);
        table_print(&table);
    }
    fflush(stdout);
    if (json_at(report, "error"))
        print_failure("%s: %s", repository, json_string_at(report, "error"));
    else if (!json_length(labels))
        print_line("%s: this configuration sets no labels", repository);
}

static enum status report_all(const struct call *call, const struct config *config,
                              const struct texts *repositories)
{
    struct labelling job = {.arena = call->arena,
                            .config = config,
                            .link = github_link_open(call->arena, &config->github),
                            .create = call_option(call, "create") != NULL};

    enum status status = STATUS_OK;
    json_object *const output = json_new_object(call->arena);
    json_object *const reports = json_put_array(output, "repositories");
    ARRAY_EACH (repository, repositories) {
        json_object *const report = json_put_object(reports, NULL);
        examine(&job, *repository, report);
        if (json_at(report, "error"))
            status = STATUS_FAILED;
        if (!call_option(call, "json"))
            print_report(call->arena, report);
    }
    if (call_option(call, "json"))
        print_json(output);
    return status;
}

static enum status run(const struct call *call)
{
    struct texts repositories = {0};
    ARRAY_EACH (operand, &call->operands) {
        struct site site;
        struct error error;
        if (!site_parse(call->arena, *operand, &site, &error) || site.host)
            call_misuse(call, "name each repository as OWNER/NAME");
        texts_include(call->arena, &repositories, text_format(call->arena, "%s/%s", site.owner, site.name));
    }
    const struct config *const config = call_config(call, CONFIG_ALL);
    enum status status = STATUS_OK;
    ARRAY_EACH (repository, &repositories)
        if (!policy_covers(&config->policy, *repository))
            status = print_failure("%s is not among the repositories of %s", *repository, config->path);
    return status == STATUS_OK ? report_all(call, config, &repositories) : status;
}

const struct command labels_command = {
    .name = "labels",
    .summary = "Show the router's labels, and create the missing ones.",
    .usage = "OWNER/NAME...",
    .description =
        "Lists each label that the configuration can set, with the colour and description that "
        "the router gives it, and whether the repository has it. A label that exists is never changed.",
    .options = OPTIONS(OPTION_CONFIG, FLAG("create", "Create the labels that are missing."), OPTION_JSON),
    .examples = EXAMPLES({"acme/plane", "See which labels a repository lacks."},
                         {"acme/plane --create", "Create them."}),
    .run = run,
};
