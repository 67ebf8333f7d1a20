#include "config/review.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/map.h"
#include "config/overlap.h"

struct review {
    struct arena *arena;
    const struct config *config;
    struct problems *problems;
};

/* The place is "FILE:LINE". */
PRINTF_LIKE(3) static void warn(const struct review *review, const char *place, const char *format, ...)
{
    struct buffer message = {.arena = review->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    const char *const colon = strrchr(place, ':');
    *ARRAY_ADD(review->arena, review->problems) =
        (struct problem){text_slice(review->arena, place, (size_t)(colon - place)),
                         (int)strtol(colon + 1, NULL, 10), buffer_text(&message), true};
}

/* Whether the rule tests the field, and takes just this word. */
static bool takes_only(const struct rule *rule, enum field field, const char *word)
{
    const struct criterion *const criterion = criteria_find(&rule->match, field);
    return criterion && criterion->words.count == 1 && texts_has(&criterion->words, word);
}

static bool trusts_anyone(const struct policy *policy)
{
    ARRAY_EACH (agent, &policy->agents)
        if (agent->logins.count || agent->tokens.count)
            return true;
    return policy->maintainers.count > 0;
}

static bool may_be_served(const struct policy *policy, const struct criterion *repository)
{
    ARRAY_EACH (name, &repository->words)
        if (strpbrk(*name, "*?[") || policy_covers(policy, *name))
            return true;
    return false;
}

static const char *why_never(const struct policy *policy, const struct rule *rule)
{
    const struct criteria *const match = &rule->match;
    const struct criterion *const repository = criteria_find(match, FIELD_REPOSITORY);
    const struct criterion *const type = criteria_find(match, FIELD_TYPE);
    if (rule->unless.count && overlap_implies(match, &rule->unless))
        return "\"unless\" vetoes all that \"match\" takes";
    if (criteria_find(match, FIELD_LABEL_ADDED) &&
        !rule_runs_on(rule, event_type_of(DISCUSSION, POST_OPENING, EVENT_LABELED)))
        return "label_added holds only on discussion.labeled, which \"on\" leaves out";
    if (takes_only(rule, FIELD_TYPE, "plain") && criteria_find(match, FIELD_CAMPAIGN_PREFIX))
        return "a plain post has no block, and so no campaign";
    if (takes_only(rule, FIELD_TYPE, "plain") && criteria_find(match, FIELD_TO))
        return "a plain post has no block, and so no \"to\"";
    if (rule->handoff && takes_only(rule, FIELD_FROM, rule->handoff))
        return "it takes only the findings of the agent that it hands off to, and none goes to its own "
               "sender";
    if (repository && !may_be_served(policy, repository))
        return "\"repositories\" has none of the repositories that it takes";
    if (trusts_anyone(policy))
        return NULL;
    if (takes_only(rule, FIELD_SENDERS, "trusted"))
        return "it takes only trusted senders, and there is none; name maintainers, or say senders = "
               "\"anyone\"";
    if (type && !texts_has(&type->words, "plain"))
        return "nobody is trusted, so each post has the type \"plain\"";
    return NULL;
}

static const struct rule *shadowed_by(const struct policy *policy, const struct rule *rule)
{
    for (const struct rule *earlier = policy->rules.items; earlier < rule; earlier++)
        if (overlap_shadows(earlier, rule))
            return earlier;
    return NULL;
}

static void review_rule(const struct review *review, const struct rule *rule)
{
    const struct policy *const policy = &review->config->policy;
    const char *const cause = why_never(policy, rule);
    const struct rule *const earlier = cause ? NULL : shadowed_by(policy, rule);
    if (cause)
        warn(review, rule->place, "the rule \"%s\" can never fire: %s", rule->name, cause);
    else if (earlier)
        warn(review, rule->place,
             "the rule \"%s\" is always shadowed by \"%s\" at %s; give it a smaller priority number, or that "
             "one "
             "continue = true",
             rule->name, earlier->name, earlier->place);
    else if (criteria_find(&rule->match, FIELD_FORM) &&
             criteria_find(&rule->match, FIELD_SENDERS)->is_default)
        warn(review, rule->place,
             "the rule \"%s\" tests a form but leaves out senders, so it never fires for the public; say "
             "senders = \"anyone\", or \"trusted\" if that is meant",
             rule->name);
}

static void note_parties(struct arena *arena, struct map *named, const struct criteria *criteria)
{
    ARRAY_EACH (criterion, criteria)
        if (criterion->field == FIELD_FROM || criterion->field == FIELD_TO)
            ARRAY_EACH (name, &criterion->words)
                map_add(arena, named, *name);
}

/* An agent that a rule knows as a sender or addressee has a part to play, even if it gets nothing. */
static void review_agents(const struct review *review)
{
    SCOPED_ARENA(arena);
    const struct policy *const policy = &review->config->policy;
    struct map named = {0};
    ARRAY_EACH (rule, &policy->rules) {
        if (rule->handoff)
            map_add(arena, &named, rule->handoff);
        note_parties(arena, &named, &rule->match);
        note_parties(arena, &named, &rule->unless);
    }
    ARRAY_EACH (agent, &policy->agents)
        ARRAY_EACH (name, &agent->fallback)
            map_add(arena, &named, *name);
    ARRAY_EACH (agent, &policy->agents)
        if (agent->capacity && !map_get(&named, agent->name))
            warn(review, review->config->agent_places.items[agent - policy->agents.items],
                 "no rule or fallback reaches the agent %s, so it gets only what is addressed to it; if it "
                 "only sends, say capacity = 0",
                 agent->name);
}

void review_routing(struct arena *arena, const struct config *config, struct problems *problems)
{
    const struct review review = {arena, config, problems};
    review_agents(&review);
    ARRAY_EACH (rule, &config->policy.rules)
        review_rule(&review, rule);
}

/* NULL if nothing does. needs_folder: more files are made beside it, even if it exists. */
static const char *what_stops_writing(struct arena *arena, const char *path, bool needs_folder)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return text_format(arena, "%s is a folder, not a file", path);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return text_format(arena, "cannot write %s: %s", path, strerror(errno));
    const char *const folder = dirname(text_copy(arena, path));
    if ((!exists || needs_folder) && access(folder, W_OK | X_OK) != 0)
        return text_format(arena, "cannot write in the folder %s: %s", folder, strerror(errno));
    return NULL;
}

static void review_path(const struct review *review, const char *setting, const char *path, bool needs_folder)
{
    const char *const cause = path ? what_stops_writing(review->arena, path, needs_folder) : NULL;
    if (cause)
        *ARRAY_ADD(review->arena, review->problems) =
            (struct problem){.file = text_copy(review->arena, review->config->path),
                             .message = text_format(review->arena, "%s: %s", setting, cause)};
}

static const char *socket_path(const char *listen)
{
    return text_starts(listen, "unix:") ? strchr(listen, ':') + 1 : NULL;
}

void review_paths(struct arena *arena, const struct config *config, struct problems *problems)
{
    const struct review review = {arena, config, problems};
    if (!config->store.url)
        review_path(&review, "store.path", config->store.path, true);
    review_path(&review, "conversation_log", config->conversation_log, false);
    review_path(&review, "webhook.listen", socket_path(config->webhook.listen), true);
    review_path(&review, "admin.listen", socket_path(config->admin.listen), true);
}
