#include "routing/policy.h"

#include <string.h>

#include "base/clock.h"
#include "post/search.h"

enum {
    LONGEST_DISGUISE = 400 /* in bytes, of a mention with hidden things between its letters */
};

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

const char *policy_agent_to_retry(const struct policy *policy, const struct handoff *handoff)
{
    const struct agent *const asker = policy_agent(policy, handoff->question.agent);
    return text_or(handoff->agent, asker ? asker->name : NULL);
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
        count += rule_is_for_anyone(rule);
    return count;
}

int64_t policy_grace(const struct policy *policy)
{
    return MIN(5 * MINUTE, policy->limits.queue_for);
}

static size_t agents_with_login(const struct policy *policy, const char *login, const struct agent **last)
{
    size_t count = 0;
    ARRAY_EACH (agent, &policy->agents)
        if (texts_has(&agent->logins, login)) {
            *last = agent;
            count++;
        }
    return count;
}

bool policy_is_agents_login(const struct policy *policy, const char *login)
{
    return agents_with_login(policy, login, &(const struct agent *){NULL}) > 0;
}

bool policy_trusts(const struct policy *policy, const char *login)
{
    return policy_has_standing(policy, login) || texts_has(&policy->trusted, login);
}

bool policy_has_standing(const struct policy *policy, const char *login)
{
    return texts_has(&policy->maintainers, login) || policy_is_agents_login(policy, login);
}

const struct agent *policy_agent_of_login(const struct policy *policy, const char *login)
{
    const struct agent *agent = NULL;
    return agents_with_login(policy, login, &agent) == 1 ? agent : NULL;
}

bool policy_is_person(const struct policy *policy, const char *login)
{
    return texts_has(&policy->maintainers, login) && !policy_is_agents_login(policy, login);
}

bool policy_trusts_person(const struct policy *policy, const char *login)
{
    return policy_trusts(policy, login) && !text_contains(login, "[bot]") &&
           !policy_is_agents_login(policy, login);
}

struct texts policy_agent_names(struct arena *arena, const struct policy *policy)
{
    struct texts names = {0};
    ARRAY_EACH (agent, &policy->agents)
        texts_add(arena, &names, agent->name);
    return names;
}

const char *policy_unknown_agent(struct arena *arena, const struct policy *policy, const char *name)
{
    const struct texts names = policy_agent_names(arena, policy);
    return text_format(arena, "%s is not a known agent%s", name, texts_suggest(arena, &names, name, ""));
}

bool policy_serves_kind(const struct policy *policy, const struct thread_kind *kind)
{
    return texts_has(&policy->threads, kind->name);
}

bool policy_has_webhook(const struct policy *policy, const char *webhook, bool served)
{
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++)
        if (thread_kind_has_webhook(kind, webhook) && policy_serves_kind(policy, kind) == served)
            return true;
    return false;
}

bool policy_has_checks_rule(const struct policy *policy, bool (*test)(const struct rule *rule))
{
    if (!policy_serves_kind(policy, PULL_REQUEST))
        return false;
    const struct event_type *const passed = event_type_of(PULL_REQUEST, POST_OPENING, EVENT_CHECKS_PASSED);
    const struct event_type *const failed = event_type_of(PULL_REQUEST, POST_OPENING, EVENT_CHECKS_FAILED);
    ARRAY_EACH (rule, &policy->rules)
        if ((rule_runs_on(rule, passed) || rule_runs_on(rule, failed)) && (!test || test(rule)))
            return true;
    return false;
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

const char *policy_defuse(struct arena *arena, const struct policy *policy, const char *text)
{
    /* An agent's parser may first decode entities, or drop comments and invisible characters. */
    static struct fixed_pattern sign = {
        .source = "(?i)(?:[@＠﹫]|&(?:commat|#0*64|#x0*40);?)(?:[\\p{Cf}\\\\]|<!--[^>]{0,200}-->){0,20}+"};
    bool has_hosted = false;
    ARRAY_EACH (agent, &policy->agents)
        has_hosted |= agent->mention != NULL;
    if (!has_hosted || !text)
        return text;
    struct buffer safe = {.arena = arena};
    const char *rest = text;
    for (struct search found = {.text = text}; search_next(&found, &sign);) {
        SCOPED_ARENA(scratch);
        static struct fixed_pattern hidden = {.source = "[\\p{Cf}\\\\]+|<!--[^>]{0,200}-->"};
        const size_t length = pattern_valid_utf8(found.end[0], strnlen(found.end[0], LONGEST_DISGUISE));
        const char *const name =
            search_replace(scratch, &hidden, text_slice(scratch, found.end[0], length), "");
        bool wakes = false;
        ARRAY_EACH (agent, &policy->agents)
            wakes |= agent->mention && text_starts(name, agent->mention + 1);
        if (!wakes)
            continue;
        buffer_add_bytes(&safe, rest, (size_t)(found.start[0] - rest));
        buffer_add(&safe, "(at)");
        rest = found.end[0];
    }
    buffer_add(&safe, rest);
    return buffer_text(&safe);
}
