#include "config/agents.h"

#include "base/clock.h"
#include "config/checks.h"
#include "config/secrets.h"
#include "config/values.h"

/* A name that is refused is still kept, so that each reference to it is not an error too. */
const char *agents_check_alias(struct loader *loader, const struct node *node)
{
    static struct text_form form = {{.source = "^[\\pL\\pN][\\pL\\pM\\pN._-]*\\z"},
                                    "made of letters, digits, \".\", \"_\" and \"-\""};
    const struct policy *const policy = &loader->config->policy;
    const struct agent *const holder = policy_agent(policy, node->text);
    if (holder)
        LOADER_ERROR(loader, node->place, "\"%s\" already names the agent %s", node->text,
                     text_or(holder->name, "above"));
    else if (texts_has(&policy->maintainers, node->text))
        LOADER_ERROR(loader, node->place, "\"%s\" is a maintainer's login, so it can't name an agent too",
                     node->text);
    else if (texts_has(&policy->trusted, node->text))
        LOADER_ERROR(loader, node->place, "\"%s\" is a login in trusted, so it can't name an agent too",
                     node->text);
    node_in_form(loader, node, &form);
    return node->text;
}

const char *agents_check_name(struct loader *loader, const struct node *node)
{
    const char *const label = text_format(loader->scratch, "%shandoff:%s",
                                          text_or(loader->config->policy.label_prefix, ""), node->text);
    if (text_characters(label) > LONGEST_LABEL)
        LOADER_ERROR(loader, node->place,
                     "the name is too long: its label \"%s\" has more than %d characters", label,
                     LONGEST_LABEL);
    return agents_check_alias(loader, node);
}

static const char *refuse_reference(struct loader *loader, const struct node *node, const char *kind,
                                    struct texts known)
{
    ARRAY_EACH (agent, &loader->config->policy.agents) {
        if (agent->name)
            texts_add(loader->scratch, &known, agent->name);
        ARRAY_EACH (alias, &agent->aliases)
            texts_add(loader->scratch, &known, *alias);
    }
    LOADER_ERROR(loader, node->place, "%s: \"%s\" is no %s%s", node->name, node->text, kind,
                 loader_suggest(loader, &known, node->text));
    return NULL;
}

const char *agents_check_agent(struct loader *loader, const struct node *node)
{
    const struct agent *const agent = policy_agent(&loader->config->policy, node->text);
    return agent ? agent->name : refuse_reference(loader, node, "agent", (struct texts){0});
}

const char *agents_check_party(struct loader *loader, const struct node *node)
{
    const struct policy *const policy = &loader->config->policy;
    const char *const party = policy_party(policy, node->text);
    return party ? party
                 : refuse_reference(loader, node, "agent or maintainer",
                                    texts_copy(loader->scratch, &policy->maintainers));
}

/* Callers are told apart only by their tokens, so no two may share one. */
static void claim_tokens(struct loader *loader, const struct agent *agent, const struct node *group,
                         struct map *holders)
{
    const char *const claimant = text_format(loader->scratch, "the agent %s", text_or(agent->name, "above"));
    ARRAY_EACH (token, &agent->tokens) {
        const char *const holder = map_get(holders, *token);
        if (holder && holder != claimant)
            LOADER_ERROR(loader, secrets_source(loader, group, "token")->place,
                         "%s has the same token; each needs its own", holder);
        else
            map_put(loader->scratch, holders, *token, claimant);
    }
}

static void resolve_fallback(struct loader *loader, struct agent *agent, const struct node *group)
{
    const struct nodes items = node_items(node_member(group, "fallback"));
    agent->fallback = (struct texts){0};
    ARRAY_EACH (item, &items) {
        if (item->type != NODE_STRING || !*item->text)
            continue;
        const char *const name = agents_check_agent(loader, item);
        if (name && name == agent->name)
            LOADER_ERROR(loader, item->place,
                         "%s can't be its own fallback; attempts says how often it is asked", name);
        texts_include(loader->arena, &agent->fallback, name);
    }
}

static void compile_plain_answer(struct loader *loader, struct agent *agent, const struct node *node)
{
    struct error error;
    if (!(agent->plain_answer_pattern = pattern_compile_unicode(loader->arena, agent->plain_answer, &error)))
        node_error(loader, node, "is not a valid regular expression: %s", error.message);
    else if (!agent->logins.count)
        node_error(loader, node, "needs the agent's logins, whose comments it is to match");
}

void agents_read(struct loader *loader, const struct setting *setting, const struct node *node,
                 UNUSED void *value)
{
    struct policy *const policy = &loader->config->policy;
    struct map token_holders = {0};
    ARRAY_EACH (token, &loader->config->admin.tokens)
        map_put(loader->scratch, &token_holders, *token, "the admin");
    const struct nodes groups = node_items(node);
    ARRAY_EACH (group, &groups) {
        struct agent *const agent = ARRAY_ADD(loader->arena, &policy->agents);
        values_read_group(loader, setting->members, group, agent);
        texts_add(loader->arena, &loader->config->agent_places,
                  text_format(loader->arena, "%s:%d", group->place.file, group->place.line));
        claim_tokens(loader, agent, group, &token_holders);
        if (!agent->offers_per_hour)
            agent->offers_per_hour = policy->limits.offers_per_hour;
        if (agent->plain_answer)
            compile_plain_answer(loader, agent, node_member(group, "plain_answer"));
        /* A triggered job never acknowledges. */
        if (agent->trigger && !node_member(group, "acknowledge_within"))
            agent->acknowledge_within = UNLIMITED;
    }
    for (size_t i = 0; i < groups.count; i++)
        resolve_fallback(loader, &policy->agents.items[i], &groups.items[i]);
}

void agents_read_campaigns(struct loader *loader, const struct setting *setting, const struct node *node,
                           UNUSED void *value)
{
    const struct nodes groups = node_items(node);
    ARRAY_EACH (group, &groups)
        values_read_group(loader, setting->members, group,
                          ARRAY_ADD(loader->arena, &loader->config->policy.campaigns));
}
