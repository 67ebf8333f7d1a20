#include "config/rule_kinds.h"

/* What the served kinds that a rule applies to have between them. */
struct abilities {
    bool any, issues, categories, commits, close_reason;
    struct texts close_reasons;
    const char *unserved; /* a kind that it would apply to */
};

static struct abilities abilities_for(struct arena *arena, const struct policy *policy,
                                      const struct rule *rule)
{
    struct abilities found = {0};
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++) {
        if (!rule_applies_to(rule, kind))
            continue;
        if (!policy_serves_kind(policy, kind)) {
            found.unserved = kind->name;
            continue;
        }
        found.any = true;
        found.issues |= kind == ISSUE;
        found.categories |= kind->has_categories;
        found.commits |= kind->has_commits;
        for (enum close_reason reason = CLOSE_DONE; reason < CLOSE_REASON_COUNT; reason++)
            texts_include(arena, &found.close_reasons, kind->close_reasons[reason]);
        found.close_reason |= !kind->mutations.reason_input || texts_has(&found.close_reasons, rule->close);
    }
    return found;
}

/* A default "on" has only the events of the kinds that are served. */
static const char *kind_to_serve(struct arena *arena, const struct policy *policy, const struct rule *rule)
{
    const struct texts all = texts_of_names(thread_kind_names);
    struct rule widened = *rule;
    widened.match = (struct criteria){0};
    ARRAY_EACH (criterion, &rule->match) {
        struct criterion *const copy = ARRAY_ADD(arena, &widened.match);
        *copy = *criterion;
        if (criterion->field == FIELD_ON && criterion->is_default)
            copy->words = rule_default_events(arena, &all).any_post;
    }
    return abilities_for(arena, policy, &widened).unserved;
}

static void check_handoff(struct loader *loader, const struct rule *rule, const struct node *group,
                          const struct abilities *has)
{
    const struct place place = node_place_of(group, "done_when");
    if (text_equal(rule->handoff, HANDOFF_TO_AUTHOR) && !has->commits)
        LOADER_ERROR(loader, node_place_of(group, "handoff"),
                     "handoff: only a pull request has an " HANDOFF_TO_AUTHOR ", and the rule takes none");
    if ((rule->done_when > 0 || rule->instructions) && !node_member(group, "handoff"))
        LOADER_ERROR(loader, group->place, "done_when and instructions are for a rule with a handoff");
    else if (rule->done_when == DONE_ON_PULL_REQUEST && !has->issues)
        LOADER_ERROR(loader, place,
                     "done_when: a pull request settles only an issue, and the rule takes none");
    else if (rule->done_when == DONE_ON_PULL_REQUEST &&
             !policy_serves_kind(&loader->config->policy, PULL_REQUEST))
        LOADER_ERROR(loader, place,
                     "done_when: the router would see no pull request; add \"pull_request\" to threads");
    else if ((rule->done_when == DONE_ON_PUSH || rule->done_when == DONE_ON_REVIEW) && !has->commits)
        LOADER_ERROR(loader, place, "done_when: only a pull request has a %s, and the rule takes none",
                     done_when_names[rule->done_when]);
}

void rule_kinds_check(struct loader *loader, const struct rule *rule, const struct node *group)
{
    const struct policy *const policy = &loader->config->policy;
    const struct abilities has = abilities_for(loader->scratch, policy, rule);
    bool is_whole = policy->threads.count > 0;
    ARRAY_EACH (criterion, &rule->match)
        is_whole &= criterion->words.count > 0;
    /* What was refused has its error already. */
    if (!is_whole)
        return;
    if (!has.any) {
        const char *const unserved = kind_to_serve(loader->scratch, policy, rule);
        if (unserved)
            LOADER_ERROR(loader, node_place_of(group, "match"),
                         "the rule is for a kind of thread that is not served; add \"%s\" to threads",
                         unserved);
        else
            LOADER_ERROR(loader, node_place_of(group, "match"),
                         "no kind of thread has both the rule's events and all that it tests");
        return;
    }
    if (rule->category && !has.categories)
        LOADER_ERROR(loader, node_place_of(group, "category"),
                     "category: only a discussion has one, and the rule takes none");
    if (close_reason_named(rule->close) && !has.close_reason)
        LOADER_ERROR(loader, node_place_of(group, "close"),
                     "close can't be \"%s\" for the threads that the rule takes; their reasons are %s",
                     rule->close, texts_join(loader->scratch, &has.close_reasons, ", "));
    check_handoff(loader, rule, group, &has);
}
