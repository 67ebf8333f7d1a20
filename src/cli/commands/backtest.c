#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/print/backlog.h"
#include "cli/print/table.h"
#include "simulate/backtest.h"

#define USUAL_PERIOD "7d"
#define USUAL_LIMIT "20"

static const char *const consequence_phrases[] = {
    [CONSEQUENCE_RULE] = "rule ",
    [CONSEQUENCE_SHADOW_RULE] = "shadow rule ",
    [CONSEQUENCE_HANDOFF] = "handoff to ",
    [CONSEQUENCE_ESCALATION] = "escalation",
    [CONSEQUENCE_UNROUTED] = "unrouted finding",
    [CONSEQUENCE_REFUSAL] = "refused event",
    [CONSEQUENCE_STATE] = "handoff becomes ",
    [CONSEQUENCE_LABEL] = "add label ",
    [CONSEQUENCE_KNOWN_LABEL] = "add a label from the post, if the repository has it",
    [CONSEQUENCE_UNLABEL] = "remove label ",
    [CONSEQUENCE_MOVE] = "move to ",
    [CONSEQUENCE_CLOSE] = "close as ",
    [CONSEQUENCE_REOPEN] = "reopen",
    [CONSEQUENCE_LOCK] = "lock",
    [CONSEQUENCE_REACT] = "react with ",
    [CONSEQUENCE_REPLY] = "reply",
    [CONSEQUENCE_NOTICE] = "notice to ",
};

static void show_progress(int64_t percent)
{
    SCOPED_ARENA(arena);
    print_progress(text_format(arena, "Replaying: %" PRId64 "%%", percent));
}

static void print_totals(struct arena *arena, const struct consequences *totals)
{
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "WHAT", "CURRENT", "NEW", "CHANGE");
    ARRAY_EACH (each, totals) {
        const struct consequence *const consequence = *each;
        const int64_t change = consequence->counts[SIDE_NEW] - consequence->counts[SIDE_CURRENT];
        TABLE_ROW(&table,
                  text_format(arena, "%s%s", consequence_phrases[consequence->kind], consequence->name),
                  text_number(arena, consequence->counts[SIDE_CURRENT]),
                  text_number(arena, consequence->counts[SIDE_NEW]),
                  change ? text_format(arena, "%+" PRId64, change) : NULL);
    }
    print_line("%s", "");
    table_print(&table);
}

static void print_difference(struct arena *arena, const struct consequence *consequence)
{
    const int64_t change = consequence->counts[SIDE_NEW] - consequence->counts[SIDE_CURRENT];
    const char *remark = "";
    if (!change)
        remark = consequence->kind == CONSEQUENCE_HANDOFF ? ": other findings, severity or action"
                                                          : ": other text";
    else if (imaxabs(change) > 1)
        remark = text_format(arena, " (%jd times)", imaxabs(change));
    print_line("  %c %s%s%s",
               change > 0   ? '+'
               : change < 0 ? '-'
                            : '~',
               consequence_phrases[consequence->kind], consequence->name, remark);
}

static void print_as_text(struct arena *arena, const struct backtest *result,
                          const struct backtest_request *request)
{
    const struct backtest_counts *const counts = &result->counts;
    print_line("Replayed %s in %s since %s; %" PRId64 " pruned, %" PRId64 " skipped.",
               text_counted(arena, counts->events, "event"), text_counted(arena, counts->threads, "thread"),
               clock_format(arena, request->since), counts->pruned, counts->skipped);
    if (counts->partial_threads)
        print_line("Some events are missing from %s.",
                   text_counted(arena, counts->partial_threads, "thread"));
    if (result->totals.count)
        print_totals(arena, &result->totals);
    print_line("%s", "");
    print_line("%s would change.", counts->changed_threads
                                       ? text_counted(arena, counts->changed_threads, "thread")
                                       : "No thread");
    ARRAY_EACH (thread, &result->changed) {
        print_line("%s", "");
        print_line("%s", thread->name);
        ARRAY_EACH (consequence, &thread->consequences)
            print_difference(arena, *consequence);
    }
    const int64_t unlisted = counts->changed_threads - (int64_t)result->changed.count;
    if (unlisted) {
        print_line("%s", "");
        print_line("Raise --limit to see %" PRId64 " more.", unlisted);
    }
    if (request->policies[SIDE_NEW]->has_idle_rules)
        backlog_print(&result->backlog, request->policies[SIDE_NEW], request->most_listed);
}

static void put_consequences(json_object *parent, const char *key, const struct consequences *consequences)
{
    json_object *const list = json_put_array(parent, key);
    ARRAY_EACH (consequence, consequences) {
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "kind", consequence_kind_names[(*consequence)->kind]);
        json_put_string(item, "name", text_or((*consequence)->name, NULL));
        json_put_number(item, "current", (*consequence)->counts[SIDE_CURRENT]);
        json_put_number(item, "new", (*consequence)->counts[SIDE_NEW]);
    }
}

static void print_as_json(struct arena *arena, const struct backtest *result,
                          const struct backtest_request *request)
{
    json_object *const report = json_new_object(arena);
    json_put_time(report, "since", request->since);
    json_put_number(report, "events", result->counts.events);
    json_put_number(report, "earlier_events", result->counts.earlier);
    json_put_number(report, "pruned_events", result->counts.pruned);
    json_put_number(report, "skipped_events", result->counts.skipped);
    json_put_number(report, "threads", result->counts.threads);
    json_put_number(report, "partial_threads", result->counts.partial_threads);
    json_put_number(report, "changed_threads", result->counts.changed_threads);
    put_consequences(report, "totals", &result->totals);
    json_object *const list = json_put_array(report, "changes");
    ARRAY_EACH (thread, &result->changed) {
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "thread", thread->name);
        put_consequences(item, "differences", &thread->consequences);
    }
    if (request->policies[SIDE_NEW]->has_idle_rules)
        backlog_to_json(&result->backlog, request->most_listed, json_put_object(report, "idle"));
    print_json(report);
}

static enum status run(const struct call *call)
{
    const char *const period = call_option(call, "since"), *const limit = call_option(call, "limit");
    int64_t since, most;
    if (!clock_parse_since(period ? period : USUAL_PERIOD, clock_now(), &since))
        call_misuse(call, "--since must be a duration such as 7d, or a time such as 2026-03-10T14:30:00Z");
    if (!text_to_number(limit ? limit : USUAL_LIMIT, &most) || most < 0)
        call_misuse(call, "--limit must be a whole number, 0 or more");

    const bool dry_run = call_option(call, "dry-run") != NULL;
    const struct config *const current = call_config(call, dry_run ? CONFIG_RULES_ONLY : CONFIG_STORE_ONLY);
    struct problems problems = {0};
    const struct config *const proposed =
        config_load(call->arena, call->operands.items[0], CONFIG_RULES_ONLY, &problems);
    problems_print(stderr, &problems);
    if (!proposed)
        return STATUS_FAILED;
    const struct backtest_request request = {config_store_place(call->arena, current, dry_run),
                                             {&current->policy, &proposed->policy},
                                             since,
                                             clock_now(),
                                             (size_t)most,
                                             isatty(STDERR_FILENO) ? show_progress : NULL};
    struct backtest result;
    struct error error;
    const bool replayed = backtest_run(call->arena, &request, &result, &error);
    print_progress("");
    if (replayed)
        (call_option(call, "json") ? print_as_json : print_as_text)(call->arena, &result, &request);
    return replayed ? STATUS_OK : print_failure("%s", error.message);
}

const struct command backtest_command = {
    .name = "backtest",
    .summary = "Try a new configuration on stored events.",
    .usage = "NEW.conf",
    .description =
        "Replays the stored events under the current configuration and under NEW.conf, and prints what "
        "would change: counts by rule and agent, then the threads. It also lists the stored threads that the "
        "new idle rules would act on now. It only reads the store, beside a running "
        "router or without one, and needs no secret. All threads are replayed together, so capacity, hourly "
        "limits and repeats across threads play their part.",
    .options =
        OPTIONS(OPTION_CONFIG,
                OPTION("since", "WHEN", "How far back: a duration or a time. By default " USUAL_PERIOD "."),
                OPTION("limit", "N", "List at most so many threads. By default " USUAL_LIMIT "."),
                FLAG("dry-run", "Read the store of 'serve --dry-run'."), OPTION_JSON),
    .examples =
        EXAMPLES({"new.conf --since 7d", "See what new.conf would have done differently in the last week."}),
    .run = run,
};
