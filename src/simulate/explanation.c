#include "simulate/explanation.h"

#include "engine/idle_threads.h"
#include "post/comment.h"
#include "simulate/forecast.h"

/* The first few different texts of many. */
struct examples {
    struct texts texts;
    bool has_more;
};

/* The findings for which one rule had the same result. Their numbers start at 1. */
struct group {
    const struct trace_step *first;
    struct examples found, why;
    struct buffer findings; /* "1-3, 7", but for the last run */
    size_t run_start, run_end, count;
};

typedef ARRAY(struct group) group_list;

static void add_example(struct arena *arena, struct examples *examples, const char *text)
{
    if (!text || examples->has_more)
        return;
    ARRAY_EACH (known, &examples->texts)
        if (*known == text || text_equal(*known, text))
            return;
    examples->has_more = examples->texts.count == TRACE_MOST_VALUES;
    if (!examples->has_more)
        texts_add(arena, &examples->texts, text);
}

static void put_examples(struct arena *arena, json_object *parent, const char *key,
                         const struct examples *examples)
{
    json_object *const list = json_put_array(parent, key);
    ARRAY_EACH (text, &examples->texts)
        json_put_string(list, NULL, text_shorten(arena, *text, TRACE_LONGEST_VALUE));
    if (examples->has_more)
        json_put_string(list, NULL, "…");
}

static void end_run(struct group *group)
{
    if (group->run_start)
        buffer_format(&group->findings, "%s%zu", group->findings.length ? ", " : "", group->run_start);
    if (group->run_end > group->run_start)
        buffer_format(&group->findings, "-%zu", group->run_end);
}

static bool is_about(const struct trace_step *step, enum field field)
{
    return text_equal(step->criterion, field_names[field]);
}

/* The type of checks and reviews has a name that no user writes. */
static struct texts shown_values(struct arena *arena, const struct trace_step *step,
                                 const struct texts *values)
{
    if (!is_about(step, FIELD_TYPE))
        return *values;
    struct texts shown = {0};
    ARRAY_EACH (value, values)
        texts_add(arena, &shown, text_equal(*value, TYPE_VERDICT) ? "checks or a review" : *value);
    return shown;
}

static bool lacks_files(const struct thread *thread, const struct trace_step *step)
{
    const bool has_matched = step->result == TRACE_MATCHED || step->result == TRACE_SHADOW;
    return thread->kind && thread->kind->has_commits && !thread->pull.files.commit &&
           (is_about(step, FIELD_PATHS) || (has_matched && rule_tests_paths(step->rule)));
}

static void add_step(struct arena *arena, group_list *groups, const struct trace_step *step, size_t finding)
{
    struct group *group = NULL;
    ARRAY_EACH (known, groups)
        if (known->first->result == step->result && known->first->wanted.items == step->wanted.items)
            group = known;
    if (!group) {
        group = ARRAY_ADD(arena, groups);
        *group = (struct group){.first = step, .findings.arena = arena};
    }
    const struct texts found = shown_values(arena, step, &step->found);
    ARRAY_EACH (value, &found)
        add_example(arena, &group->found, *value);
    add_example(arena, &group->why, step->why);
    if (!finding)
        return;
    if (!group->count++ || finding != group->run_end + 1) {
        end_run(group);
        group->run_start = finding;
    }
    group->run_end = finding;
}

static void put_group(struct arena *arena, struct group *group, json_object *object)
{
    json_put_string(object, "result", trace_result_names[group->first->result]);
    end_run(group);
    json_put_string(object, "findings", buffer_text(&group->findings));
    json_put_number(object, "count", (int64_t)group->count);
    if (group->first->criterion) {
        json_put_string(object, "criterion", group->first->criterion);
        const struct texts wanted = shown_values(arena, group->first, &group->first->wanted);
        json_put_texts(object, "wanted", &wanted);
        put_examples(arena, object, "found", &group->found);
    }
    if (group->why.texts.count)
        put_examples(arena, object, "why", &group->why);
}

static void put_findings(struct arena *arena, const struct findings *findings,
                         const struct examples *matched_rules, json_object *list)
{
    ARRAY_EACH (finding, findings) {
        json_object *const object = json_put_object(list, NULL);
        json_put_string(object, "fingerprint", finding->fingerprint);
        json_put_string(object, "title", finding->title);
        json_put_string(object, "severity", finding->severity);
        json_put_texts(object, "labels", &finding->labels);
        put_examples(arena, object, "rules", &matched_rules[finding - findings->items]);
    }
}

static void put_trace(struct arena *arena, const struct step *step, json_object *result)
{
    const struct policy *const policy = step->situation->policy;
    const struct findings *const findings = &step->situation->reading->findings;
    group_list *const by_rule = arena_alloc(arena, policy->rules.count * sizeof *by_rule);
    struct examples *const matched_rules = arena_alloc(arena, findings->count * sizeof *matched_rules);
    ARRAY_EACH (each, step->trace) {
        const size_t finding = each->finding ? (size_t)(each->finding - findings->items) + 1 : 0;
        if (lacks_files(&step->decision->thread, each))
            each->why = "the changed files are not known";
        add_step(arena, &by_rule[each->rule - policy->rules.items], each, finding);
        if (finding && each->result == TRACE_MATCHED)
            add_example(arena, &matched_rules[finding - 1], each->rule->name);
    }
    put_findings(arena, findings, matched_rules, json_put_array(result, "findings"));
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
        ARRAY_EACH (group, &by_rule[i])
            put_group(arena, group, json_put_object(results, NULL));
    }
}

static const char *role_of(const struct policy *policy, const char *login)
{
    return !login                                   ? NULL
           : texts_has(&policy->maintainers, login) ? "maintainer"
           : policy_has_standing(policy, login)     ? "agent"
           : policy_trusts(policy, login)           ? "trusted"
                                                    : "stranger";
}

static void put_event(const struct situation *situation, json_object *object)
{
    const struct event *const event = situation->event;
    const struct thread *const thread = situation->thread;
    json_put_string(object, "kind", event->type->name);
    json_put_string(object, "repository", text_or(event->repository, thread->repository.name));
    json_put_number(object, "number", event->number ? event->number : thread->number);
    json_put_string(object, "url", event_post(event)->url);
    json_put_string(object, "title", event->title);
    json_put_string(object, "category", event->category);
    json_put_string(object, "sender", text_or(event->sender, event->caller));
    json_put_string(object, "author", event_post(event)->author);
    const struct reading *const reading = situation->reading;
    if (!event->caller && !event_is_internal(event) && !reading->own_effect && !reading->own_action)
        json_put_string(object, "author_role", role_of(situation->policy, event_post(event)->author));
    json_put_string(object, "label", event->label);
    json_put_string(object, "review", event->review.state);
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
    const struct event *const event = situation->event;
    if (event->caller)
        return "it came with an agent's token";
    return policy_has_standing(situation->policy, event->sender) ? "the login is an agent's or a maintainer's"
                                                                 : "the login is in \"trusted\"";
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

static void put_pull(const struct pull *pull, json_object *object)
{
    json_put_string(object, "branch", pull->state.branch);
    json_put_string(object, "base_branch", pull->state.base_branch);
    json_put_string(object, "commit", pull->state.head);
    json_put_bool(object, "draft", pull->state.is_draft);
    json_put_bool(object, "fork", pull->state.is_fork);
    if (!pull->chain.chain)
        return;
    json_put_number(object, "issue", pull->chain.issue);
    json_put_string(object, "chain", pull->chain.chain);
    json_put_string(object, "holder", pull->chain.holder);
}

/* What each new handoff asks for, and how each chain has ended. */
static void put_work(const struct step *step, json_object *result)
{
    json_object *const opened = json_put_array(result, "opened"), *const ended =
                                                                      json_put_array(result, "ended_chains");
    ARRAY_EACH (each, &step->decision->thread.handoffs) {
        const struct handoff *const handoff = *each;
        if (!handoff->changed)
            continue;
        const struct handoff *const before = thread_handoff(step->situation->thread, handoff->id);
        if (handoff->chain_result && !(before && text_equal(before->chain_result, handoff->chain_result))) {
            json_object *const object = json_put_object(ended, NULL);
            json_put_string(object, "chain", handoff->id);
            json_put_string(object, "result", handoff->chain_result);
        }
        if (before || !handoff->agent)
            continue;
        json_object *const object = json_put_object(opened, NULL);
        json_put_string(object, "handoff_id", handoff->id);
        json_put_string(object, "agent", handoff->agent);
        json_put_string(object, "chain", handoff_chain(handoff));
        json_put_string(object, "priority", text_or(handoff->priority, NULL));
        json_put_string(object, "action_requested", text_or(action_names[handoff->action], NULL));
        json_put_string(object, "done_when", done_when_names[handoff->terms.done_when]);
        json_put_string(object, "instructions", handoff->terms.instructions);
    }
}

json_object *explanation_of(struct arena *arena, const struct simulation *simulation, const struct step *step)
{
    SCOPED_ARENA(scratch);
    const struct situation *const situation = step->situation;
    json_object *const result = json_new_object(arena);
    put_event(situation, json_put_object(result, "event"));
    if (!event_is_internal(situation->event))
        put_reading(situation, result);
    if (step->decision->thread.pull.state.head)
        put_pull(&step->decision->thread.pull, json_put_object(result, "pull_request"));
    put_work(step, result);
    put_trace(scratch, step, result);
    json_put(result, "decision", ruling_to_json(scratch, &step->decision->ruling));
    json_object *const effects = json_put_array(result, "effects");
    ARRAY_EACH (effect, &step->decision->effects) {
        json_object *const object = json_put_object(effects, NULL);
        effect_to_json(effect, object);
        json_object *const notice =
            effect_types[effect->kind].is_notice
                ? json_parse_or_null(scratch, simulation_notice(scratch, simulation, step, effect))
                : NULL;
        json_put(object, "notice", notice);
        json_put_string(object, "text", notice || effect->kind == EFFECT_REACT ? NULL : effect->text);
    }
    return redact_json(arena, situation->policy->redactor, result);
}

struct explainer {
    struct arena *arena;
    struct simulation *simulation;
    json_object *explanation;
};

static void observe(void *context, const struct step *step)
{
    struct explainer *const explainer = context;
    /* Any further step is that of another event, which this one has caused. */
    if (!json_at(explainer->explanation, "decision"))
        explainer->explanation = explanation_of(explainer->arena, explainer->simulation, step);
}

json_object *explanation_of_next(struct arena *arena, struct simulation *simulation,
                                 const struct entry *entry)
{
    struct explainer *const explainer =
        ARENA_MAKE(arena, struct explainer, arena, simulation, json_new_object(arena));
    struct error error;
    json_put_object(explainer->explanation, "event"); /* all that there is, if the scratch store fails */
    simulation_advance(simulation, entry->decided_at);
    simulation->engine.observe = observe;
    simulation->engine.context = explainer;
    simulation->engine.traced = true;
    simulation_replay(simulation, entry);
    json_object *const caveats = json_put_array(explainer->explanation, "caveats");
    if (!simulation_end(simulation, &error))
        json_put_string(caveats, NULL, error.message);
    const int64_t untraced = json_number_at(explainer->explanation, "untraced_findings");
    if (untraced)
        json_put_string(caveats, NULL,
                        text_format(arena,
                                    "the trace ends after %d trials of a rule: the last %zu findings are "
                                    "decided, but their rules are not shown",
                                    TRACE_MOST_STEPS, (size_t)untraced));
    return explainer->explanation;
}

void explanation_add_forecast(json_object *explanation, struct simulation *simulation,
                              const struct event *event, int64_t now)
{
    const struct policy *const policy = &simulation->config.policy;
    if (!policy->has_idle_rules)
        return;
    SCOPED_ARENA(arena);
    const struct prospects prospects = forecast_of(arena, simulation, event, now);
    json_object *const list = json_new_array(arena);
    ARRAY_EACH (prospect, &prospects) {
        json_object *const object = json_put_object(list, NULL);
        idle_threads_put_rule(prospect->rule, object);
        json_put_string(object, "place", prospect->rule->place);
        if (prospect->at) {
            /* GitHub's times are in whole seconds, which must not turn 60d into 59d23h. */
            const int64_t wait = (prospect->at - now + MINUTE / 2) / MINUTE * MINUTE;
            json_put_time(object, "at", prospect->at);
            json_put_string(object, "after", wait > 0 ? duration_format(arena, wait) : NULL);
            continue;
        }
        group_list groups = {0};
        add_step(arena, &groups, &prospect->miss, 0);
        put_group(arena, groups.items, json_put_object(object, "result"));
    }
    json_put(explanation, "idle", redact_json(arena, policy->redactor, list));
}

/* What an explanation comes to, with the stranger's login replaced by the author's. */
static const char *result_of(struct arena *arena, json_object *explanation, const char *stranger,
                             const char *author)
{
    struct buffer result = {.arena = arena};
    buffer_format(&result, "%s %s", json_string_at(explanation, "decision.outcome"),
                  json_print(arena, json_at(explanation, "decision.rules")));
    JSON_EACH (effect, json_at(explanation, "effects")) {
        static const char *const keys[] = {"kind", "agent", "add", "remove"};
        for (size_t i = 0; i < COUNT_OF(keys); i++)
            buffer_add(&result, json_print(arena, json_at(effect.value, keys[i])));
        /* The marker holds a hash of the text, and so of the login. */
        buffer_add(&result, comment_without_marker(arena, text_or(json_string_at(effect.value, "text"), "")));
    }
    const struct texts pieces = texts_split(arena, buffer_text(&result), stranger);
    return texts_join(arena, &pieces, author);
}

static json_object *explain_afresh(struct arena *arena, const struct policy *policy, const char *own_login,
                                   struct db *live_db, const struct entry *entry,
                                   const struct what_if *what_if)
{
    struct simulation *const simulation = simulation_new(arena, policy, own_login);
    const struct entry next = {what_if_event(what_if, &entry->event, entry->event.sender),
                               .decided_at = entry->decided_at};
    simulation->engine.live_db = live_db;
    simulation_hold_idle_rules(simulation, true);
    if (next.event.type)
        simulation_feed(simulation, &entry->event, entry->decided_at);
    json_object *const explanation = explanation_of_next(arena, simulation, next.event.type ? &next : entry);
    explanation_add_forecast(explanation, simulation, &entry->event, entry->decided_at);
    return explanation;
}

json_object *explanation_alone(struct arena *arena, const struct policy *policy, const char *own_login,
                               struct db *live_db, const struct event *event, const struct what_if *what_if,
                               bool author_assumed, int64_t time)
{
    struct entry entry = {*event, .decided_at = time};
    what_if_prepare(arena, what_if, &entry.event);
    json_object *const explanation = explain_afresh(arena, policy, own_login, live_db, &entry, what_if);
    if (!author_assumed)
        return explanation;
    json_put_bool(json_at(explanation, "event"), "author_assumed", true);
    /* A block that names an agent leaves no doubt who is meant. */
    if (!text_equal(json_string_at(explanation, "block.type"), "plain") &&
        !text_equal(json_string_at(explanation, "event.author_role"), "maintainer"))
        return explanation;
    const char *stranger = "a-stranger", *const author = event->opening.author;
    while (policy_trusts(policy, stranger))
        stranger = text_format(arena, "%s-2", stranger);
    entry.event.sender = entry.event.opening.author = stranger;
    if (text_equal(entry.event.opening.role, "MEMBER"))
        entry.event.opening.role = NULL;
    json_object *const public = explain_afresh(arena, policy, own_login, live_db, &entry, what_if);
    if (!text_equal(result_of(arena, explanation, stranger, author),
                    result_of(arena, public, stranger, author)))
        json_put(explanation, "public", public);
    return explanation;
}
