#include "cli/print/backlog.h"

#include <inttypes.h>

#include "base/clock.h"
#include "cli/command.h"
#include "cli/print/table.h"

static void print_pace(struct arena *arena, const struct backlog *backlog, int64_t limit)
{
    if (backlog->takes == UNLIMITED)
        print_line("They all wait, as limits.idle_actions_per_hour is 0.");
    else if (backlog->takes)
        print_line("At %" PRId64 " an hour (limits.idle_actions_per_hour), that takes about %s.", limit,
                   duration_format(arena, backlog->takes));
    else if (backlog->acted_on)
        print_line("That is within limits.idle_actions_per_hour, so none has to wait.");
}

void backlog_print(const struct backlog *backlog, const struct policy *policy, size_t most)
{
    SCOPED_ARENA(arena);
    const size_t listed = MIN(most, backlog->threads.count);
    const int64_t shadowed = (int64_t)backlog->threads.count - backlog->acted_on;
    print_line("%s", "");
    print_line("The new idle rules would act on %s now.",
               backlog->acted_on ? text_counted(arena, backlog->acted_on, "thread") : "no thread");
    print_pace(arena, backlog, policy->limits.idle_actions_per_hour);
    if (shadowed)
        print_line("Only shadow rules match %s.", text_counted(arena, shadowed, "thread"));
    if (backlog->undated)
        print_line("The store has no time of activity for %s, which the router would read from GitHub.",
                   text_counted(arena, backlog->undated, "thread"));
    if (!listed)
        return;
    struct table table = {.arena = arena};
    TABLE_ROW(&table, "THREAD", "IDLE SINCE", "RULE", "ACTIONS");
    for (const struct idle_thread *thread = backlog->threads.items; thread < backlog->threads.items + listed;
         thread++)
        ARRAY_EACH (rule, &thread->rules) {
            const struct texts actions = rule_actions_in_words(arena, *rule);
            TABLE_ROW(&table, thread->name, clock_format(arena, thread->since),
                      text_format(arena, "%s%s", (*rule)->name, (*rule)->shadow ? " (shadow)" : ""),
                      texts_join(arena, &actions, ", "));
        }
    print_line("%s", "");
    table_print(&table);
    if (listed < backlog->threads.count)
        print_line("Raise --limit to see %zu more.", backlog->threads.count - listed);
}

void backlog_to_json(const struct backlog *backlog, size_t most, json_object *object)
{
    json_put_number(object, "matched_threads", (int64_t)backlog->threads.count);
    json_put_number(object, "acted_on_threads", backlog->acted_on);
    json_put_number(object, "undated_threads", backlog->undated);
    if (backlog->takes != UNLIMITED)
        json_put_number(object, "hours", backlog->takes / HOUR);
    json_object *const list = json_put_array(object, "threads");
    for (size_t i = 0; i < MIN(most, backlog->threads.count); i++) {
        const struct idle_thread *const thread = &backlog->threads.items[i];
        json_object *const item = json_put_object(list, NULL);
        json_put_string(item, "thread", thread->name);
        json_put_time(item, "idle_since", thread->since);
        json_object *const rules = json_put_array(item, "rules");
        ARRAY_EACH (rule, &thread->rules)
            idle_threads_put_rule(*rule, json_put_object(rules, NULL));
    }
}
