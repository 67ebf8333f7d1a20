#include "routing/policy.h"

#include "base/clock.h"

const struct agent *policy_agent(const struct policy *policy, const char *name)
{
    ARRAY_EACH (agent, &policy->agents)
        if (text_equal_nocase(agent->name, name) || texts_has(&agent->aliases, name))
            return agent;
    return NULL;
}

const struct rule *policy_rule(const struct policy *policy, const char *name)
{
    ARRAY_EACH (rule, &policy->rules)
        if (text_equal_nocase(rule->name, name))
            return rule;
    return NULL;
}

const char *policy_party(const struct policy *policy, const char *name)
{
    const struct agent *const agent = policy_agent(policy, name);
    if (agent)
        return agent->name;
    ARRAY_EACH (maintainer, &policy->maintainers)
        if (text_equal_nocase(*maintainer, name))
            return *maintainer;
    return NULL;
}

const char *policy_originator(const struct policy *policy, const struct message *message)
{
    /* A stranger's login may be spelled like an agent's name. Only a trusted post has its block read. */
    return message->trusted || message->meta ? policy_party(policy, message->from) : NULL;
}

bool policy_serves(const struct policy *policy, const struct repository *repository)
{
    return repository_is_among(repository, &policy->repositories);
}

bool policy_covers(const struct policy *policy, const char *repository)
{
    return policy_serves(policy, &(struct repository){.name = repository});
}

bool policy_lets_see(const struct policy *policy, const struct agent *agent,
                     const struct repository *repository)
{
    return policy_serves(policy, repository) &&
           (!agent || !agent->repositories.count || repository_is_among(repository, &agent->repositories));
}

size_t policy_rules_for_anyone(const struct policy *policy)
{
    size_t count = 0;
    ARRAY_EACH (rule, &policy->rules)
        count += texts_has(&criteria_find(&rule->match, FIELD_SENDERS)->words, "anyone");
    return count;
}

int64_t policy_grace(const struct policy *policy)
{
    return MIN(5 * MINUTE, policy->limits.queue_for);
}

bool policy_trusts(const struct policy *policy, const char *login)
{
    ARRAY_EACH (agent, &policy->agents)
        if (texts_has(&agent->logins, login))
            return true;
    return texts_has(&policy->maintainers, login);
}

bool policy_may_speak_as(const struct policy *policy, const char *login, const char *party)
{
    const struct agent *const agent = policy_agent(policy, party);
    if (texts_has(&policy->maintainers, login))
        return agent || text_equal_nocase(login, party);
    return agent && texts_has(&agent->logins, login);
}

struct texts policy_campaign_labels(struct arena *arena, const struct policy *policy, const char *campaign_id)
{
    struct texts labels = {0};
    ARRAY_EACH (campaign, &policy->campaigns)
        if (wildcard_fits(campaign->id, campaign_id))
            texts_include_all(arena, &labels, &campaign->labels);
    return labels;
}
