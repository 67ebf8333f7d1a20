#include "cli/commands.h"
#include "config/review.h"

/* The config is NULL if it has an error. */
static void print_as_json(const struct call *call, const struct config *config,
                          const struct problems *problems)
{
    json_object *const report = json_new_object(call->arena);
    json_put_bool(report, "ok", config != NULL);
    json_put_string(report, "file", call_config_path(call));
    if (config) {
        json_put_string(report, "version", config->version);
        json_put_number(report, "agents", (int64_t)config->policy.agents.count);
        json_put_number(report, "rules", (int64_t)config->policy.rules.count);
    }
    json_object *const list = json_put_array(report, "problems");
    ARRAY_EACH (problem, problems) {
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "file", problem->file);
        if (problem->line)
            json_put_number(item, "line", problem->line);
        json_put_string(item, "level", problem->is_warning ? "warning" : "error");
        json_put_string(item, "message", problem->message);
    }
    print_json(report);
}

static enum status run(const struct call *call)
{
    const enum config_needs needs = call_option(call, "rules-only") ? CONFIG_RULES_ONLY : CONFIG_ALL;
    const bool as_json = call_option(call, "json");
    struct problems problems = {0};
    const struct config *const config =
        as_json ? config_load(call->arena, call_config_path(call), needs, &problems)
                : call_config(call, needs);
    if (config)
        review_routing(call->arena, config, &problems);
    if (config && needs == CONFIG_ALL)
        review_paths(call->arena, config, &problems);
    const bool is_valid = config && !problems_count_errors(&problems);
    if (as_json)
        print_as_json(call, is_valid ? config : NULL, &problems);
    else
        problems_print(stderr, &problems);
    if (is_valid && !as_json)
        print_line("%s is valid: %s, %s%s", config->path,
                   text_counted(call->arena, (int64_t)config->policy.agents.count, "agent"),
                   text_counted(call->arena, (int64_t)config->policy.rules.count, "rule"),
                   needs == CONFIG_RULES_ONLY ? "; secrets were not read" : "");
    return is_valid ? STATUS_OK : STATUS_FAILED;
}

const struct command check_command = {
    .name = "check",
    .summary = "Find the errors in a configuration.",
    .description = "Loads the configuration as serve would, and prints each error and warning with its file "
                   "and line. It changes nothing and uses no network. Warnings alone do not fail it.",
    .options = OPTIONS(OPTION_CONFIG, FLAG("rules-only", "Neither need nor read any secret."), OPTION_JSON),
    .examples = EXAMPLES({"-c rj-router.conf", "Check a file before serving it."},
                         {"--rules-only --json", "Check the rules in CI, where the secrets are not."}),
    .run = run,
};
