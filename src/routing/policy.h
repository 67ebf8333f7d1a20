/* All that the operator has said about routing. Built from the config file, then never changed. */
#pragma once

#include "post/redact.h"
#include "routing/handoff/handoff.h"
#include "routing/repository.h"
#include "routing/rules/rule.h"

struct push_target {
    const char *url;      /* NULL if there is none */
    struct texts secrets; /* each signs, so that they can rotate */
};

/* Counts and durations may be UNLIMITED. */
struct agent {
    const char *name;
    struct texts aliases;
    struct texts logins;
    struct texts tokens;
    struct texts repositories; /* may hold "*"; empty for all that are served */
    struct push_target push;
    const char *dispatch; /* "owner/name" */
    const char *trigger;
    int64_t capacity;
    int64_t acknowledge_within, respond_within, silent_after;
    int64_t attempts, retry_after;
    int64_t offers_per_hour, offers_per_day;
    const char *mention;      /* that wakes it, if it is hosted on GitHub */
    const char *plain_answer; /* as written */
    const struct pattern *plain_answer_pattern;
    struct texts fallback; /* by name, never by alias */
    bool may_publish;
};

struct campaign {
    const char *id; /* may hold "*" */
    struct texts labels;
};

struct limits {
    int64_t max_hops, handoffs_per_thread, offers_per_hour;
    int64_t repeat_after, queue_for;
    int64_t untrusted_offers_per_hour, untrusted_replies_per_hour; /* for each owner */
    int64_t findings_per_post;
    int64_t rounds_per_thread; /* how often events other than posts may set off one rule in a thread */
    int64_t evidence_within, fix_rounds, stalled_after, idle_actions_per_hour;
};

struct checks_policy {
    int64_t settle;
    struct texts required; /* empty if all that are there count */
};

struct policy {
    struct texts repositories; /* may hold "*" */
    struct texts threads;      /* the names of the kinds that are served */
    struct texts maintainers;
    struct texts trusted; /* logins that count as senders, and no more */
    ARRAY(struct agent) agents;
    ARRAY(struct campaign) campaigns;
    ARRAY(struct rule) rules; /* in the order that they are tried */
    struct default_events default_events;
    bool has_idle_rules;
    struct checks_policy checks;
    struct limits limits;
    struct push_target escalation_push;
    const char *escalation_chat; /* a URL, which is a secret; or NULL */
    const char *label_prefix;    /* never NULL */
    const struct redactor *redactor;
};

/* By name or alias; NULL if there is none. */
const struct agent *policy_agent(const struct policy *policy, const char *name);
/* NULL if none has that name. */
const struct rule *policy_rule(const struct policy *policy, const char *name);
/* The proper spelling of an agent or a maintainer; NULL if it is neither. */
const char *policy_party(const struct policy *policy, const char *name);
/* The agent or maintainer that a message is from; NULL for anyone else. */
const char *policy_originator(const struct policy *policy, const struct message *message);
/* The handoff's agent, or else the one that asked for a person with no work in hand; or NULL. */
const char *policy_agent_to_retry(const struct policy *policy, const struct handoff *handoff);
bool policy_serves(const struct policy *policy, const struct repository *repository);
/* The same by a name alone. */
bool policy_covers(const struct policy *policy, const char *repository);
/* Whether it is served, and open to the agent. The agent is NULL for a maintainer. */
bool policy_lets_see(const struct policy *policy, const struct agent *agent,
                     const struct repository *repository);
/* How many of its rules say senders = "anyone". */
size_t policy_rules_for_anyone(const struct policy *policy);
/* How long the work of an agent that the configuration has lost waits for it to come back. */
int64_t policy_grace(const struct policy *policy);
bool policy_trusts(const struct policy *policy, const char *login);
/* Whether it is a maintainer's or an agent's, rather than only in "trusted". */
bool policy_has_standing(const struct policy *policy, const char *login);
/* The only agent that has the login; or NULL. */
const struct agent *policy_agent_of_login(const struct policy *policy, const char *login);
bool policy_is_agents_login(const struct policy *policy, const char *login);
/* Whether it is a maintainer's, and no agent uses it. */
bool policy_is_person(const struct policy *policy, const char *login);
/* Whether it is trusted, and neither a bot's nor an agent's. */
bool policy_trusts_person(const struct policy *policy, const char *login);
struct texts policy_agent_names(struct arena *arena, const struct policy *policy);
/* Says that there is no such agent, and which may be meant. */
const char *policy_unknown_agent(struct arena *arena, const struct policy *policy, const char *name);
bool policy_serves_kind(const struct policy *policy, const struct thread_kind *kind);
/* Whether any kind of thread that is served, or with served false any other, has this webhook. */
bool policy_has_webhook(const struct policy *policy, const char *webhook, bool served);
/* Whether any rule runs on a result of checks, and passes the test if there is one. */
bool policy_has_checks_rule(const struct policy *policy, bool (*test)(const struct rule *rule));
bool policy_may_speak_as(const struct policy *policy, const char *login, const char *party);
struct texts policy_campaign_labels(struct arena *arena, const struct policy *policy,
                                    const char *campaign_id);
/* The text with nothing in it that a hosted agent could take for its mention. */
const char *policy_defuse(struct arena *arena, const struct policy *policy, const char *text);
