#include "routing/handoff/labels.h"

#include <string.h>

#include "routing/rules/template.h"

static const char *const group_prefixes[] = {[LABEL_AGENT] = "agent:",
                                             [LABEL_HANDOFF] = "handoff:",
                                             [LABEL_SEVERITY] = "severity:",
                                             [LABEL_STATE] = "state:"};

/* A thread shows the first that any of its handoffs is in. */
static const struct shown_state {
    enum handoff_state state;
    const char *color, *description;
} shown_states[] = {
    {HANDOFF_ESCALATED, "b60205", "Needs a person"},
    {HANDOFF_OPEN, "1d76db", "Waits for an agent to take it up"},
    {HANDOFF_ACKNOWLEDGED, "fbca04", "An agent is working on it"},
    {HANDOFF_RESOLVED, "0e8a16", "Every handoff has been answered"},
};

static const struct shown_state *shown_state_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(shown_states); i++)
        if (text_equal_nocase(name, handoff_state_names[shown_states[i].state]))
            return &shown_states[i];
    return NULL;
}

enum label_group labels_parse(const struct policy *policy, const char *label, const char **value)
{
    const size_t length = strlen(policy->label_prefix);
    if (!text_starts(label, policy->label_prefix) || strnlen(label, length) < length)
        return LABEL_FOREIGN;
    for (size_t group = 0; group < COUNT_OF(group_prefixes); group++)
        if (text_starts(label + length, group_prefixes[group])) {
            *value = label + length + strlen(group_prefixes[group]);
            const bool known = group == LABEL_SEVERITY ? names_find(severity_names, *value) >= 0
                               : group == LABEL_STATE  ? shown_state_named(*value) != NULL
                                                       : policy_party(policy, *value) != NULL;
            return known ? (enum label_group)group : LABEL_FOREIGN;
        }
    return LABEL_FOREIGN;
}

static void add_label(struct arena *arena, const struct policy *policy, struct texts *labels,
                      enum label_group group, const char *value)
{
    texts_include(arena, labels,
                  text_format(arena, "%s%s%s", policy->label_prefix, group_prefixes[group], value));
}

const char *labels_of_handoff(struct arena *arena, const struct policy *policy, const char *agent)
{
    return text_format(arena, "%s%s%s", policy->label_prefix, group_prefixes[LABEL_HANDOFF], agent);
}

struct texts labels_of_thread(struct arena *arena, const struct policy *policy, const struct thread *thread)
{
    struct texts labels = {0};
    int severity = SEVERITY_UNRANKED;
    size_t state = COUNT_OF(shown_states);
    ARRAY_EACH (each, &thread->handoffs) {
        const struct handoff *const handoff = *each;
        if (handoff->leader || handoff->state == HANDOFF_CANCELLED)
            continue;
        const struct agent *const sender = policy_agent(policy, policy_originator(policy, &handoff->message));
        if (sender)
            add_label(arena, policy, &labels, LABEL_AGENT, sender->name);
        if (handoff_is_unfinished(handoff))
            add_label(arena, policy, &labels, LABEL_HANDOFF, handoff->agent);
        severity = MIN(severity, severity_rank(handoff->priority));
        for (size_t i = 0; i < state; i++)
            if (shown_states[i].state == (handoff->state == HANDOFF_QUEUED ? HANDOFF_OPEN : handoff->state))
                state = i;
    }
    if (severity < SEVERITY_UNRANKED)
        add_label(arena, policy, &labels, LABEL_SEVERITY, severity_names[severity]);
    if (state < COUNT_OF(shown_states))
        add_label(arena, policy, &labels, LABEL_STATE, handoff_state_names[shown_states[state].state]);
    return labels;
}

struct texts labels_of_policy(struct arena *arena, const struct policy *policy)
{
    struct texts labels = {0};
    bool escalates = false;
    ARRAY_EACH (agent, &policy->agents) {
        add_label(arena, policy, &labels, LABEL_AGENT, agent->name);
        add_label(arena, policy, &labels, LABEL_HANDOFF, agent->name);
    }
    ARRAY_EACH (rule, &policy->rules) {
        escalates |= rule->escalate;
        ARRAY_EACH (label, &rule->labels)
            if (!rule->shadow && !template_has_fields(*label))
                texts_include(arena, &labels, *label);
    }
    for (size_t i = 0; (policy->agents.count || escalates) && i < SEVERITY_UNRANKED; i++) {
        add_label(arena, policy, &labels, LABEL_SEVERITY, severity_names[i]);
        add_label(arena, policy, &labels, LABEL_STATE, handoff_state_names[shown_states[i].state]);
    }
    return labels;
}

struct label_style labels_style(struct arena *arena, const struct policy *policy, const char *label)
{
    static const char *const severity_colors[] = {"b60205", "d93f0b", "fbca04", "c2e0c6"};
    const char *value = NULL;
    switch (labels_parse(policy, label, &value)) {
    case LABEL_AGENT:
        return (struct label_style){"c5def5", text_format(arena, "%s handed something off here", value)};
    case LABEL_HANDOFF:
        return (struct label_style){"5319e7", text_format(arena, "%s has work to do here", value)};
    case LABEL_SEVERITY:
        return (struct label_style){severity_colors[names_find(severity_names, value)],
                                    "The most severe finding handed off here"};
    case LABEL_STATE:
        return (struct label_style){shown_state_named(value)->color, shown_state_named(value)->description};
    case LABEL_FOREIGN:
        break;
    }
    return (struct label_style){"ededed", "Set by one of the router's rules"};
}
