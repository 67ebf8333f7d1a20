#include "simulate/explanation.h"

#include <string.h>

/* The first few different texts of many. */
struct samples {
    struct texts texts;
    bool has_more;
};

/* The findings that fared alike at one rule. They count from 1. */
struct fate {
    const struct trace_step *first;
    struct samples found, why;
    struct buffer findings; /* "1-3, 7", but for the last run */
    size_t run_start, run_end, count;
};

struct fates {
    struct fate *items;
    size_t count, capacity;
};

static void sample(struct arena *arena, struct samples *samples, const char *text)
{
    if (!text || samples->has_more)
        return;
    ARRAY_EACH (known, &samples->texts)
        if (*known == text || text_equal(*known, text))
            return;
    samples->has_more = samples->texts.count == TRACE_MOST_VALUES;
    if (!samples->has_more)
        texts_add(arena, &samples->texts, text);
}

static void put_samples(struct arena *arena, json_object *parent, const char *key,
                        const struct samples *samples)
{
    json_object *const list = json_put_array(parent, key);
    ARRAY_EACH (text, &samples->texts)
        json_put_string(list, NULL, text_shorten(arena, *text, TRACE_LONGEST_VALUE));
    if (samples->has_more)
        json_put_string(list, NULL, "…");
}

static void end_run(struct fate *fate)
{
    if (fate->run_start)
        buffer_format(&fate->findings, "%s%zu", fate->findings.length ? ", " : "", fate->run_start);
    if (fate->run_end > fate->run_start)
        buffer_format(&fate->findings, "-%zu", fate->run_end);
}

static struct fate *fate_like(struct arena *arena, struct fates *fates, const struct trace_step *step)
{
    ARRAY_EACH (fate, fates)
        if (fate->first->result == step->result && fate->first->wanted.items == step->wanted.items)
            return fate;
    struct fate *const fate = ARRAY_ADD(arena, fates);
    *fate = (struct fate){.first = step, .findings.arena = arena};
    return fate;
}

static void add_to_fate(struct arena *arena, struct fate *fate, const struct trace_step *step, size_t finding)
{
    ARRAY_EACH (value, &step->found)
        sample(arena, &fate->found, *value);
    sample(arena, &fate->why, step->why);
    if (!finding)
        return;
    if (!fate->count++ || finding != fate->run_end + 1) {
        end_run(fate);
        fate->run_start = finding;
    }
    fate->run_end = finding;
}

static void put_fate(struct arena *arena, struct fate *fate, json_object *object)
{
    json_put_string(object, "result", trace_result_names[fate->first->result]);
    end_run(fate);
    json_put_string(object, "findings", buffer_text(&fate->findings));
    json_put_number(object, "count", (int64_t)fate->count);
    if (fate->first->criterion) {
        json_put_string(object, "criterion", fate->first->criterion);
        json_put_texts(object, "wanted", &fate->first->wanted);
        put_samples(arena, object, "found", &fate->found);
    }
    if (fate->why.texts.count)
        put_samples(arena, object, "why", &fate->why);
}

static void put_findings(struct arena *arena, const struct findings *findings, const struct samples *takers,
                         json_object *list)
{
    ARRAY_EACH (finding, findings) {
        json_object *const object = json_put_object(list, NULL);
        json_put_string(object, "fingerprint", finding->fingerprint);
        json_put_string(object, "title", finding->title);
        json_put_string(object, "severity", finding->severity);
        json_put_texts(object, "labels", &finding->labels);
        put_samples(arena, object, "rules", &takers[finding - findings->items]);
    }
}

static void put_trace(struct arena *arena, const struct simulation_step *step, json_object *result)
{
    const struct policy *const policy = step->situation->policy;
    const struct findings *const findings = &step->situation->reading->findings;
    struct fates *const by_rule = arena_alloc(arena, policy->rules.count * sizeof *by_rule);
    struct samples *const takers = arena_alloc(arena, findings->count * sizeof *takers);
    ARRAY_EACH (each, step->trace) {
        const size_t finding = each->finding ? (size_t)(each->finding - findings->items) + 1 : 0;
        add_to_fate(arena, fate_like(arena, &by_rule[each->rule - policy->rules.items], each), each, finding);
        if (finding && each->result == TRACE_MATCHED)
            sample(arena, &takers[finding - 1], each->rule->name);
    }
    put_findings(arena, findings, takers, json_put_array(result, "findings"));
    if (step->trace->untraced)
        json_put_number(result, "untraced_findings", (int64_t)step->trace->untraced);
    json_object *const list = json_put_array(result, "rules");
    for (size_t i = 0; step->trace->count && i < policy->rules.count; i++) {
        const struct rule *const rule = &policy->rules.items[i];
        json_object *const object = json_put_object(list, NULL);
        json_put_string(object, "name", rule->name);
        json_put_string(object, "place", rule->place);
        json_put_number(object, "priority", rule->priority);
        json_object *const results = json_put_array(object, "results");
        ARRAY_EACH (fate, &by_rule[i])
            put_fate(arena, fate, json_put_object(results, NULL));
    }
}

static const char *role_of(const struct policy *policy, const char *login)
{
    return !login                                   ? NULL
           : texts_has(&policy->maintainers, login) ? "maintainer"
           : policy_trusts(policy, login)           ? "agent"
                                                    : "stranger";
}

static void put_event(const struct situation *situation, json_object *object)
{
    const struct event *const event = situation->event;
    const struct thread *const thread = situation->thread;
    json_put_string(object, "kind", event->type->name);
    json_put_string(object, "repository", text_or(event->repository, thread->repository));
    json_put_number(object, "number", event->number ? event->number : thread->number);
    json_put_string(object, "url", event_post(event)->url);
    json_put_string(object, "title", event->title);
    json_put_string(object, "category", event->category);
    json_put_string(object, "sender", text_or(event->sender, event->caller));
    json_put_string(object, "author", event_post(event)->author);
    const struct reading *const reading = situation->reading;
    if (!event->caller && !event->handoff.id && !reading->own_effect && !reading->own_action)
        json_put_string(object, "author_role", role_of(situation->policy, event_post(event)->author));
    json_put_string(object, "label", event->label);
    json_put_string(object, "handoff_id", event->handoff.id);
}

static const char *trust_reason(const struct situation *situation)
{
    const struct reading *const reading = situation->reading;
    if (reading->own_effect || reading->own_action)
        return "it is the router's own doing";
    if (reading->refusal)
        return reading->refusal;
    if (!reading->trusted)
        return "the login is neither an agent's nor a maintainer's";
    return situation->event->caller ? "it came with an agent's token"
                                    : "the login is an agent's or a maintainer's";
}

static void put_reading(const struct situation *situation, json_object *result)
{
    const struct reading *const reading = situation->reading;
    json_object *const trust = json_put_object(result, "trust");
    json_put_bool(trust, "trusted", reading->trusted);
    json_put_bool(trust, "text_trusted", reading->text_trusted);
    json_put_bool(trust, "title_trusted", reading->title_trusted);
    json_put_string(trust, "reason", trust_reason(situation));
    json_put_string(trust, "from", reading->from);

    json_object *const block = json_put_object(result, "block");
    json_put_string(block, "type", reading->typeless ? NULL : message_type_names[reading->meta.type]);
    json_put_string(block, "to", reading->to);
    json_put(block, "fields", reading->meta.json);
    json_put_string(block, "fault", reading->fault);
    json_put_string(block, "remark", reading->remark);
}

static void put_effect(struct arena *arena, const struct effect *effect, json_object *object)
{
    effect_to_json(effect, object);
    json_object *const notice =
        effect_types[effect->kind].is_notice ? json_parse_or_null(arena, effect->text) : NULL;
    json_put(object, "notice", notice);
    json_put_string(object, "text", notice ? NULL : effect->text);
}

json_object *explanation_of(struct arena *arena, const struct simulation_step *step)
{
    SCOPED_ARENA(scratch);
    const struct situation *const situation = step->situation;
    json_object *const result = json_new_object(arena);
    put_event(situation, json_put_object(result, "event"));
    if (!situation->event->handoff.id)
        put_reading(situation, result);
    put_trace(scratch, step, result);
    json_put(result, "decision", record_to_json(scratch, &ruling_shape, &step->decision->ruling));
    json_object *const effects = json_put_array(result, "effects");
    ARRAY_EACH (effect, &step->decision->effects)
        put_effect(scratch, effect, json_put_object(effects, NULL));
    return redact_json(arena, situation->policy->redactor, result);
}
