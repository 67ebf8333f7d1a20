#include "simulate/forecast.h"

#include "engine/idle_threads.h"

struct forecaster {
    int64_t thread_key;
    struct prospects prospects;
};

static void observe(void *context, const struct step *step)
{
    struct forecaster *const forecaster = context;
    const struct ruling *const ruling = &step->decision->ruling;
    ARRAY_EACH (prospect, &forecaster->prospects)
        if (!prospect->at && step->entry->thread_key == forecaster->thread_key &&
            texts_has(prospect->rule->shadow ? &ruling->shadow_rules : &ruling->rules, prospect->rule->name))
            prospect->at = step->situation->now;
}

static bool is_hindrance(const struct trace_step *step)
{
    return step->result == TRACE_FAILED || step->result == TRACE_VETOED || step->result == TRACE_SKIPPED;
}

/* Tries each rule as if its time had come. A hindrance that was found earlier stands. */
static void find_misses(struct arena *arena, const struct simulation *simulation,
                        struct forecaster *forecaster, int64_t time, const char *why)
{
    const struct engine *const engine = &simulation->engine;
    struct stored_thread stored;
    struct trace trace = {0};
    if (threads_load(engine->db, arena, (struct thread_request){.key = forecaster->thread_key}, &stored,
                     &(struct error){0}) &&
        stored.thread.id && !stored.thread.gone)
        idle_threads_try(engine->db, arena, &engine->config->policy, &stored, time, &trace);
    ARRAY_EACH (prospect, &forecaster->prospects)
        ARRAY_EACH (step, &trace)
            if (step->rule == prospect->rule && !is_hindrance(&prospect->miss)) {
                prospect->miss = *step;
                prospect->miss.why = text_or(step->why, step->result == TRACE_FAILED ? why : NULL);
            }
}

struct prospects forecast_of(struct arena *arena, struct simulation *simulation, const struct event *event,
                             int64_t now)
{
    struct engine *const engine = &simulation->engine;
    struct forecaster *const forecaster =
        ARENA_MAKE(arena, struct forecaster,
                   .thread_key = threads_find(engine->db, event->repository_id, event->number));
    /* Each rule acts once, and at worst after all the others. */
    int64_t horizon = now + DAY;
    ARRAY_EACH (rule, &simulation->config.policy.rules) {
        horizon += rule_idle_for(rule);
        if (rule_idle_for(rule))
            *ARRAY_ADD(arena, &forecaster->prospects) = (struct prospect){.rule = rule};
    }
    simulation_advance(simulation, now);
    find_misses(arena, simulation, forecaster, horizon, NULL);
    engine->observe = observe;
    engine->context = forecaster;
    engine->traced = false;
    simulation_hold_idle_rules(simulation, false);
    if (event_is(event, EVENT_IDLE) && simulation->idle_actions_per_hour)
        simulation_replay(simulation, &(struct entry){*event, .decided_at = now});
    engine->next_at = engine->now;
    simulation_advance(simulation, horizon);
    find_misses(arena, simulation, forecaster, horizon, "other rules have changed the thread by then");
    ARRAY_EACH (prospect, &forecaster->prospects)
        if (!prospect->miss.rule || prospect->miss.result == TRACE_MATCHED ||
            prospect->miss.result == TRACE_SHADOW)
            prospect->miss =
                (struct trace_step){.rule = prospect->rule,
                                    .result = TRACE_SKIPPED,
                                    .why = simulation->idle_actions_per_hour
                                               ? "the router would not put this thread to idle rules"
                                               : "limits.idle_actions_per_hour is 0"};
    return forecaster->prospects;
}
