#include "base/clock.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/print/table.h"

static void print_agents(const struct call *call, json_object *result)
{
    struct table table = {.arena = call->arena};
    TABLE_ROW(&table, "AGENT", "OFFERS", "DONE", "FAILURES", "TIME-OUTS", "PASSED ON", "GIVEN UP",
              "FIX ROUNDS", "FIRST ATTEMPT", "MERGED", "TIME TO FINISH");
    JSON_EACH (agent, json_at(result, "agents")) {
        table_add_json(&table, format_mark_removed(call->arena, agent.value),
                       "name offers done failures timeouts passed_on given_up fix_rounds");
        table_add_cell(&table, format_json(call->arena, agent.value, "<{first_attempt_percent}%>"));
        table_add_cell(&table, format_json(call->arena, agent.value, "<{merged_percent}%>"));
        table_add_cell(
            &table, json_at(agent.value, "finish_seconds")
                        ? duration_format(call->arena, json_number_at(agent.value, "finish_seconds") * SECOND)
                        : NULL);
    }
    table_print_or(&table, "No agents are configured.");
    print_template(result, "Counted since {since}.");
}

static enum status run(const struct call *call)
{
    const struct remote remote = remote_open(call);
    return call_print(call, remote_get(&remote, "agents", remote_query(call, "period")), print_agents);
}

const struct command agents_command = {
    .name = "agents",
    .summary = "Show how each agent has done.",
    .description =
        "Asks the running router for each agent's offers, failures, time-outs, work passed to a fallback or "
        "given up, and "
        "fix rounds; the shares of its work done at the first attempt and of its pull requests merged; and "
        "its mean "
        "time to finish. Work that an agent failed stays its own after a fallback has taken over.",
    .options = OPTIONS(REMOTE_OPTIONS,
                       OPTION("period", "TIME", "How far to look back, from 1h to 90d; 7d by default."),
                       OPTION_JSON),
    .examples = EXAMPLES({"--period 30d", "Compare the agents over a month."}),
    .run = run,
};
