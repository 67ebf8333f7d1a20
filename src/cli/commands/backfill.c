#include "api/input.h"
#include "base/clock.h"
#include "base/map.h"
#include "cli/client/remote.h"
#include "cli/commands.h"
#include "cli/print/format.h"
#include "event/kinds.h"
#include "event/thread_name.h"

struct listed {
    const struct thread_kind *kind;
    int64_t number;
};
NAMED_ARRAY(listing, struct listed);

static int by_kind_and_number(const void *left, const void *right)
{
    const struct listed *const a = left, *const b = right;
    return a->kind == b->kind ? COMPARE(a->number, b->number) : COMPARE(a->kind, b->kind);
}

/*
 * The oldest go first, so that a finding that was posted twice joins the thread that had it first. Issues go
 * before pull requests, which join their chains.
 */
static struct listing list_threads(const struct remote *remote, const char *path, int64_t since)
{
    struct arena *const arena = remote->call->arena;
    json_object *const query = json_new_object(arena);
    struct listing listing = {0};
    json_put_string(query, "since", clock_format(arena, since));
    for (const char *next = ""; next;) {
        json_object *const page = remote_get(remote, path, query);
        const struct thread_kind *const kind = thread_kind_named(json_string_at(page, "kind"));
        JSON_EACH (number, json_at(page, "threads"))
            *ARRAY_ADD(arena, &listing) =
                (struct listed){kind ? kind : DISCUSSION, json_number_at(number.value, NULL)};
        next = json_string_at(page, "next");
        json_put_string(query, "cursor", next);
        fprintf(stderr, "Threads found: %zu\n", listing.count);
    }
    ARRAY_SORT(&listing, by_kind_and_number);
    return listing;
}

static void print_effect(struct arena *arena, json_object *effect)
{
    struct buffer line = {.arena = arena};
    JSON_EACH (label, json_at(effect, "add"))
        buffer_format(&line, " +%s", json_string_at(label.value, NULL));
    JSON_EACH (label, json_at(effect, "remove"))
        buffer_format(&line, " -%s", json_string_at(label.value, NULL));
    if (json_at(effect, "agent"))
        buffer_format(&line, " %s to %s", json_at(effect, "offer") ? "an offer" : "a notice",
                      json_string_at(effect, "agent"));
    if (json_at(effect, "text"))
        buffer_format(&line, " %s", json_string_at(effect, "text"));
    buffer_add(&line, format_json(arena, effect, "< {reaction}>" LABELS_IF_KNOWN));
    print_line("  %s%s%s", json_string_at(effect, "kind"), line.length ? ":" : "", buffer_text(&line));
}

/* Returns how many of the page's threads have something to do. */
static size_t take_page(const struct call *call, struct arena *arena, json_object *page, json_object *report,
                        struct map *decided)
{
    JSON_EACH (skipped, json_at(page, "skipped")) {
        json_put(json_at(report, "skipped"), NULL, skipped.value);
        print_failure("%s was skipped: %s", json_string_at(skipped.value, "thread"),
                      json_string_at(skipped.value, "cause"));
    }
    size_t busy = 0;
    JSON_EACH (thread, json_at(page, "threads")) {
        if (!map_add(call->arena, decided, text_number(call->arena, json_number_at(thread.value, "number"))))
            continue;
        json_object *const effects = json_at(thread.value, "effects");
        json_object *const unclear = json_at(thread.value, "unclear");
        json_object *const idle_rules = json_at(thread.value, "idle_rules");
        bool is_idle = false;
        JSON_EACH (rule, idle_rules)
            is_idle |= !json_true_at(rule.value, "shadow");
        json_put_number(report, "idle_threads", json_number_at(report, "idle_threads") + is_idle);
        busy += json_length(effects) || json_length(unclear);
        if (call_option(call, "json")) {
            json_put(json_at(report, "threads"), NULL, thread.value);
        } else if (json_length(effects) || json_length(unclear) || json_length(idle_rules)) {
            print_line("%s", json_string_at(thread.value, "thread"));
            JSON_EACH (line, unclear)
                print_line("  for a person: %s", json_string_at(line.value, NULL));
            JSON_EACH (effect, effects)
                print_effect(arena, effect.value);
            JSON_EACH (rule, idle_rules)
                print_template(rule.value,
                               "  afterwards, the idle rule {name}<{?shadow}, as a shadow>: {actions}");
        }
    }
    fflush(stdout);
    return busy;
}

/* Returns how many threads have something to do. The router adds linked threads, which are then passed over.
 */
static size_t decide_threads(const struct remote *remote, const char *path, const struct listing *listing,
                             json_object *report, struct map *decided)
{
    const size_t total = listing->count;
    size_t busy = 0;
    for (size_t done = 0; done < total;) {
        SCOPED_ARENA(arena);
        const struct thread_kind *const kind = listing->items[done].kind;
        json_object *const body = json_new_object(arena);
        json_object *const threads = json_put_array(body, "threads");
        json_put_bool(body, "apply", json_true_at(report, "applied"));
        json_put_string(body, "kind", kind->name);
        for (; done < total && listing->items[done].kind == kind &&
               json_length(threads) < BACKFILL_THREADS_PER_CALL;
             done++)
            if (!map_get(decided, text_number(arena, listing->items[done].number)))
                json_put_number(threads, NULL, listing->items[done].number);
        if (!json_length(threads))
            continue;
        json_object *const page = remote_try(remote, arena, text_format(arena, API_ROOT "%s", path), body, 0);
        if (!page)
            call_fail(remote->call, "the backfill is incomplete; running it again repeats nothing");
        busy += take_page(remote->call, arena, page, report, decided);
        fprintf(stderr, "Threads read: %zu of %zu\n", done, total);
    }
    return busy;
}

static enum status run(const struct call *call)
{
    const char *const repository = call->operands.items[0];
    const bool applies = call_option(call, "apply");
    int64_t since;
    if (!thread_name_is_repository(repository))
        call_misuse(call, "\"%s\" is not of the form OWNER/REPO", repository);
    if (!clock_parse_since(text_or(call_option(call, "since"), ""), clock_now(), &since))
        call_misuse(call, "--since must say how far to go back, as 7d, 90m or 2026-03-01");
    json_object *const report = json_new_object(call->arena);
    json_put_bool(report, "applied", applies);
    json_put_array(report, "threads");
    json_object *const skipped = json_put_array(report, "skipped");

    const struct remote remote = remote_open(call);
    const char *const path = text_format(call->arena, "backfill/%s", repository);
    const struct listing listing = list_threads(&remote, path, since);
    struct map decided = {0};
    const size_t busy = decide_threads(&remote, path, &listing, report, &decided);
    const char *const applied = busy ? " The router is sending it." : "";
    if (call_option(call, "json"))
        print_json(report);
    else
        print_line("Threads with something to do: %zu of %zu.%s", busy, decided.count + json_length(skipped),
                   applies ? applied : " Nothing was changed; --apply does it.");
    if (!call_option(call, "json") && json_number_at(report, "idle_threads"))
        print_line("%s, idle rules are due in %s. They act within limits.idle_actions_per_hour.",
                   applies ? "Now" : "After --apply",
                   text_counted(call->arena, json_number_at(report, "idle_threads"), "thread"));
    return json_length(skipped) ? STATUS_FAILED : STATUS_OK;
}

const struct command backfill_command = {
    .name = "backfill",
    .summary = "Route threads whose webhooks never came.",
    .usage = "OWNER/REPO",
    .description = "Has the running router read each discussion, issue and pull request that it serves from "
                   "GitHub, and decide all of it before it acts, so "
                   "that what was routed or answered is not repeated. Progress goes to standard error. It "
                   "fails if a thread could not be read.",
    .options =
        OPTIONS(REMOTE_OPTIONS,
                OPTION("since", "DURATION", "Take the threads that changed within this time. Required."),
                FLAG("apply", "Act, rather than show what would be done."), OPTION_JSON),
    .examples = EXAMPLES({"acme/plane --since 7d", "See what the last week left unrouted."},
                         {"acme/plane --since 7d --apply", "Route it."}),
    .run = run,
};
