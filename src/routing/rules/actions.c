#include "routing/rules/actions.h"

#include "routing/handoff/answers.h"
#include "routing/handoff/edits.h"
#include "routing/rules/template.h"

/* The findings of this post for one agent, or for a person. */
struct bundle {
    struct proposal proposal;
    struct match lead; /* the most severe finding, with the rule that took it */
    int lead_rank;
};

struct plan {
    struct draft *draft;
    struct subject subject;
    bool outdated;
    ARRAY(struct bundle) bundles;
    const struct finding **firing; /* by rule: the first finding that it matched */
    bool *matched;                 /* by rule */
    struct map severities;         /* by fingerprint, as the rules leave them */
};

static size_t position(const struct plan *plan, const struct rule *rule)
{
    return (size_t)(rule - plan->draft->policy->rules.items);
}

static bool is_inert(const struct plan *plan, const struct rule *rule)
{
    return rule->shadow || (plan->outdated && match_runs_on_edits(rule, plan->draft->event));
}

static struct bundle *bundle_for(struct plan *plan, const char *agent)
{
    ARRAY_EACH (bundle, &plan->bundles)
        if (text_equal(bundle->proposal.agent, agent))
            return bundle;
    struct bundle *const bundle = ARRAY_ADD(plan->draft->arena, &plan->bundles);
    bundle->proposal.agent = agent;
    bundle->lead_rank = SEVERITY_UNRANKED + 1;
    return bundle;
}

/* What the rules that matched one finding say of it. */
struct overrides {
    const char *severity;
    enum action action;
};

/* A NULL agent is a person. A NULL rule is the message's own "to", or the lack of any target. */
static void hand(struct plan *plan, struct match match, const char *agent, struct overrides overrides)
{
    struct draft *const draft = plan->draft;
    struct finding finding = opening_redact(draft, match.finding);
    finding.severity = text_or(overrides.severity, finding.severity);
    const int rank = severity_rank(finding.severity);
    if (!opening_is_news(draft, agent, &finding)) {
        draft_note(draft, "this post has been handed to %s before", text_or(agent, "a person"));
        return;
    }

    struct bundle *const bundle = bundle_for(plan, agent);
    *ARRAY_ADD(draft->arena, &bundle->proposal.findings) = finding;
    if (overrides.action && (!bundle->proposal.action || rank < bundle->lead_rank))
        bundle->proposal.action = overrides.action;
    if (rank < bundle->lead_rank) {
        bundle->lead = match;
        bundle->lead_rank = rank;
    }
}

static void route_finding(struct plan *plan, const struct finding *finding, const struct match *matches,
                          size_t count)
{
    const struct reading *const reading = plan->draft->reading;
    struct overrides overrides = {0};
    for (size_t i = count; i-- > 0;)
        if (!is_inert(plan, matches[i].rule)) {
            overrides.severity = text_or(matches[i].rule->severity, overrides.severity);
            overrides.action =
                matches[i].rule->action_requested ? matches[i].rule->action_requested : overrides.action;
        }

    map_put(plan->draft->arena, &plan->severities, finding->fingerprint,
            text_or(overrides.severity, opening_redact(plan->draft, finding).severity));

    struct texts takers = {0};
    bool escalated = false;
    for (const struct match *match = matches; match < matches + count; match++) {
        if (is_inert(plan, match->rule))
            continue;
        if (match->rule->handoff && !texts_has(&takers, match->rule->handoff)) {
            texts_add(plan->draft->arena, &takers, match->rule->handoff);
            hand(plan, *match, match->rule->handoff, overrides);
        }
        if (match->rule->escalate && !escalated)
            hand(plan, *match, NULL, overrides);
        escalated |= match->rule->escalate;
    }

    const bool is_work = reading->meta.type == MESSAGE_REPORT || reading->meta.type == MESSAGE_HANDOFF;
    if (takers.count || !is_work || plan->outdated || !event_brings_text(plan->draft->event))
        return;
    if (reading->to || (!escalated && reading->meta.type == MESSAGE_HANDOFF))
        hand(plan, (struct match){NULL, finding}, reading->to, overrides);
    else if (!escalated)
        plan->draft->decision.ruling.unrouted += draft_once(plan->draft, "unrouted %s", finding->fingerprint);
}

static void route_findings(struct plan *plan, const struct matches *matches)
{
    size_t start = 0;
    ARRAY_EACH (finding, &plan->draft->reading->findings) {
        size_t end = start;
        while (end < matches->list.count && matches->list.items[end].finding == finding)
            end++;
        static const struct match none[1];
        route_finding(plan, finding, end > start ? &matches->list.items[start] : none, end - start);
        start = end;
    }
}

static const char *render(struct plan *plan, struct match match, const char *severity)
{
    struct finding shown = match.finding ? *match.finding : (struct finding){0};
    shown.severity = text_or(severity, shown.severity);
    plan->subject.finding = &shown;
    const char *const text = template_render(&plan->subject, plan->draft->policy, match.rule);
    plan->subject.finding = NULL;
    return text;
}

static void propose(struct plan *plan, struct bundle *bundle, const struct message *message)
{
    struct draft *const draft = plan->draft;
    struct proposal *const proposal = &bundle->proposal;
    const struct rule *const rule = bundle->lead.rule;
    proposal->message = *message;
    proposal->from_report = draft->reading->meta.type == MESSAGE_REPORT;
    proposal->hop = opening_hop(draft, message);
    proposal->action = proposal->action ? proposal->action : draft->reading->meta.action;
    proposal->escalation = rule ? text_format(draft->arena, "the rule \"%s\" says so", rule->name)
                                : "the handoff names no other agent, and no rule takes it";
    if (rule && proposal->agent) {
        proposal->no_reply = rule->no_reply;
        proposal->reply = rule->reply ? render(plan, bundle->lead, rule->severity) : NULL;
    }
    answers_open(draft, proposal);
}

/* A post sets a rule off once for as long as it matches. Other events do a bounded number of times. */
static bool fires(struct plan *plan, const struct rule *rule)
{
    struct draft *const draft = plan->draft;
    if (event_brings_text(draft->event))
        return draft_once(draft, "rule %s", rule->name);
    if (thread_count(draft->arena, draft->thread, text_format(draft->arena, "rule %s", rule->name),
                     draft->policy->limits.rounds_per_thread))
        return true;
    draft_note(draft, "the rule \"%s\" has been set off too often here (limits.rounds_per_thread)",
               rule->name);
    return false;
}

static void change_thread(struct draft *draft, const struct rule *rule, bool *category_chosen)
{
    const struct event *const event = draft->event;
    /* The earlier rule has the last word. */
    struct effect labels = draft->labels;
    effect_fold(draft->arena, &labels, &(struct effect){.add = rule->labels, .remove = rule->remove_labels});
    draft->labels = labels;

    if (rule->category && event->type->thread->has_categories && !event->comment.id && !*category_chosen) {
        *category_chosen = true;
        const bool is_there = text_equal_nocase(rule->category, event->category) ||
                              text_equal_nocase(rule->category, event->category_slug);
        /* An earlier move to another category may not have reached GitHub yet. */
        if (!is_there ||
            !text_equal_nocase(rule->category, text_or(draft->thread->category, rule->category))) {
            draft->thread->category = rule->category;
            draft_effect(draft, effect_folding(EFFECT_MOVE, rule->category));
        }
    }
    if (rule->close && !event->closed && !draft->thread->closing) {
        draft->thread->closing = true;
        draft_effect(draft, effect_folding(EFFECT_CLOSE, close_reason_names[rule->close]));
    }
}

static void fire_rules(struct plan *plan)
{
    struct draft *const draft = plan->draft;
    struct texts replies = {0}, repliers = {0};
    bool category_chosen = false;
    const bool edited = event_is(draft->event, EVENT_EDITED);
    ARRAY_EACH (rule, &draft->policy->rules) {
        const bool matched = plan->matched[position(plan, rule)];
        if (!matched && edited && match_runs_on_edits(rule, draft->event))
            draft_forget(draft, text_format(draft->arena, "rule %s", rule->name));
        if (!matched || is_inert(plan, rule))
            continue;
        if (!fires(plan, rule)) {
            category_chosen |= rule->category != NULL;
            continue;
        }
        change_thread(draft, rule, &category_chosen);
        if (rule->reply && !rule->handoff &&
            thread_count(draft->arena, draft->thread, text_format(draft->arena, "reply %s", rule->name), 1)) {
            const struct match match = {rule, plan->firing[position(plan, rule)]};
            texts_include(draft->arena, &replies,
                          text_trim(draft->arena, render(plan, match, rule->severity)));
            texts_add(draft->arena, &repliers, rule->name);
        }
    }
    if (replies.count)
        draft_comment(draft, draft_id(draft, "fx", "reply %s", texts_join(draft->arena, &repliers, "\n")),
                      texts_join(draft->arena, &replies, "\n\n"), NULL);
}

/* A rule that is not tried on edits has no chance to set its severity again. */
static bool edit_may_regrade(const struct plan *plan)
{
    const struct draft *const draft = plan->draft;
    if (!event_is(draft->event, EVENT_EDITED) || !draft->reading->meta.json)
        return false;
    ARRAY_EACH (rule, &draft->policy->rules)
        if (rule->severity && !match_runs_on_edits(rule, draft->event) &&
            map_get(&draft->done, text_format(draft->arena, "rule %s", rule->name)))
            return false;
    return true;
}

void actions_apply(struct draft *draft, bool outdated, struct trace *trace)
{
    struct ruling *const ruling = &draft->decision.ruling;
    struct plan plan = {
        .draft = draft,
        .subject = {.arena = draft->arena, .event = draft->event, .reading = draft->reading},
        .outdated = outdated,
        .firing = arena_alloc(draft->arena, draft->policy->rules.count * sizeof *plan.firing),
        .matched = arena_alloc(draft->arena, draft->policy->rules.count * sizeof *plan.matched),
    };
    const struct matches matches = match_rules(&plan.subject, draft->policy, trace);
    ARRAY_EACH (name, &matches.too_costly)
        draft_note(draft, "the rule \"%s\" was skipped: a pattern took too many steps", *name);
    ARRAY_EACH (match, &matches.list)
        if (!plan.matched[position(&plan, match->rule)]) {
            plan.matched[position(&plan, match->rule)] = true;
            plan.firing[position(&plan, match->rule)] = match->finding;
            texts_add(draft->arena, match->rule->shadow ? &ruling->shadow_rules : &ruling->rules,
                      match->rule->name);
        }

    route_findings(&plan, &matches);
    if (edit_may_regrade(&plan))
        edits_regrade(draft, &plan.severities);
    if (plan.bundles.count) {
        const struct message message = draft_message(draft);
        ARRAY_EACH (bundle, &plan.bundles)
            propose(&plan, bundle, &message);
    }
    fire_rules(&plan);
}
