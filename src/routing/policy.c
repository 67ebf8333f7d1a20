#include "routing/policy.h"

#include <fnmatch.h>

const struct agent *policy_agent(const struct policy *policy, const char *name)
{
    ARRAY_EACH (agent, &policy->agents)
        if (text_equal_nocase(agent->name, name) || texts_has(&agent->aliases, name))
            return agent;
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

bool policy_fits(const char *wildcard, const char *text)
{
    return text && fnmatch(wildcard, text, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

bool policy_covers(const struct policy *policy, const char *repository)
{
    ARRAY_EACH (wildcard, &policy->repositories)
        if (policy_fits(*wildcard, repository))
            return true;
    return false;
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
        if (policy_fits(campaign->id, campaign_id))
            texts_include_all(arena, &labels, &campaign->labels);
    return labels;
}
