#include "cli/commands.h"
#include "config/review.h"

/* Releases the config, and gives NULL, if it has an error after all. Takes NULL. */
static const struct config *review(struct arena *arena, const struct config *config, enum config_needs needs,
                                   struct problems *problems)
{
    if (!config)
        return NULL;
    review_routing(arena, config, problems);
    if (needs != CONFIG_RULES_ONLY)
        review_paths(arena, config, problems);
    if (!problems_count_errors(problems))
        return config;
    config_release(config);
    return NULL;
}

static void put_problem(json_object *list, const struct problem *problem)
{
    json_object *const item = json_put_object(list, NULL);
    json_put_string(item, "file", problem->file);
    if (problem->line)
        json_put_number(item, "line", problem->line);
    json_put_string(item, "level", problem->is_warning ? "warning" : "error");
    json_put_string(item, "message", problem->message);
}

static const struct config *check_as_json(const struct call *call, enum config_needs needs)
{
    const char *const path = call_config_path(call);
    struct problems problems = {0};
    const struct config *const config =
        review(call->arena, config_load(call->arena, path, needs, &problems), needs, &problems);
    json_object *const report = json_new_object(call->arena);
    json_put_bool(report, "ok", config != NULL);
    json_put_string(report, "file", path);
    if (config) {
        json_put_string(report, "version", config->version);
        json_put_number(report, "agents", (int64_t)config->policy.agents.count);
        json_put_number(report, "rules", (int64_t)config->policy.rules.count);
    }
    json_object *const list = json_put_array(report, "problems");
    ARRAY_EACH (problem, &problems)
        put_problem(list, problem);
    print_json(report);
    return config;
}

static const struct config *check_as_text(const struct call *call, enum config_needs needs)
{
    struct problems problems = {0};
    const struct config *const config = review(call->arena, call_load_config(call, needs), needs, &problems);
    problems_print(stderr, &problems);
    if (!config)
        return NULL;
    const size_t agents = config->policy.agents.count, rules = config->policy.rules.count;
    print_line("%s is valid: %zu agent%s, %zu rule%s%s", config->path, agents, agents == 1 ? "" : "s", rules,
               rules == 1 ? "" : "s", needs == CONFIG_RULES_ONLY ? "; secrets were not read" : "");
    return config;
}

static enum status run(const struct call *call)
{
    const enum config_needs needs = call_option(call, "rules-only") ? CONFIG_RULES_ONLY : CONFIG_ALL;
    const struct config *const config =
        call_option(call, "json") ? check_as_json(call, needs) : check_as_text(call, needs);
    const enum status status = config ? STATUS_OK : STATUS_FAILED;
    config_release(config);
    return status;
}

static const struct command_option options[] = {
    OPTION_CONFIG,
    {.name = "rules-only", .help = "Neither need nor read any secret."},
    OPTION_JSON,
    {0},
};

static const struct example examples[] = {
    {"-c rj-router.conf", "Check a file before serving it."},
    {"--rules-only --json", "Check the rules in CI, where the secrets are not."},
    {0},
};

const struct command check_command = {
    .name = "check",
    .group = GROUP_TUNING,
    .summary = "Find the errors in a configuration.",
    .description = "Loads the configuration as serve would, and prints each error and warning with its file "
                   "and line. It changes nothing and uses no network. Warnings alone do not fail it.",
    .options = options,
    .examples = examples,
    .run = run,
};
