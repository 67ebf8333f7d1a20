#include "config/review.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"

#include "routing/rules/match.h"

/* The place is "FILE:LINE". */
PRINTF_LIKE(4)
static void warn(struct arena *arena, struct problems *problems, const char *place, const char *format, ...)
{
    const char *const colon = strrchr(place, ':');
    *ARRAY_ADD(arena, problems) =
        (struct problem){text_slice(arena, place, (size_t)(colon - place)), (int)strtol(colon + 1, NULL, 10),
                         TEXT_OF_ARGUMENTS(arena, format), .is_warning = true};
}

/* Whether each value that fits the narrow word fits the wide one. */
static bool word_covers(enum field field, const char *wide, const char *narrow)
{
    if (field == FIELD_ON)
        return text_starts(narrow, wide) && strchr(".", narrow[strlen(wide)]);
    return (field == FIELD_SENDERS && text_equal_nocase(wide, "anyone")) || match_word(field, narrow, wide);
}

static bool takes_word(const struct criterion *wide, const char *narrow)
{
    ARRAY_EACH (word, &wide->words)
        if (wide->patterns.count ? text_equal(*word, narrow) : word_covers(wide->field, *word, narrow))
            return true;
    return false;
}

static bool criterion_implies(const struct criterion *narrow, const struct criterion *wide)
{
    if (narrow->field != wide->field || !narrow->patterns.count != !wide->patterns.count ||
        !text_equal(narrow->path, wide->path))
        return false;
    ARRAY_EACH (word, &narrow->words)
        if (!takes_word(wide, *word))
            return false;
    return true;
}

/* Whether the wide criteria hold whenever the narrow ones do. Without proof, the answer is no. */
static bool implies(const struct criteria *narrow, const struct criteria *wide)
{
    /* Backwards, since most rules agree in their first criteria. */
    for (size_t i = wide->count; i--;) {
        size_t at = 0;
        while (at < narrow->count && !criterion_implies(&narrow->items[at], &wide->items[i]))
            at++;
        if (at == narrow->count)
            return false;
    }
    return true;
}

/* A rule that hands off is skipped for its agent's own findings, and for those addressed to another. */
static bool may_be_skipped_alone(const struct rule *earlier, const struct rule *later)
{
    if (!earlier->handoff)
        return false;
    const bool same_agent = text_equal(earlier->handoff, later->handoff);
    const struct criterion *const from = criteria_find(&later->match, FIELD_FROM);
    const struct criterion *const to = criteria_find(&later->match, FIELD_TO);
    if (!same_agent && (!from || texts_has(&from->words, earlier->handoff)))
        return true;
    if (criteria_find(&earlier->match, FIELD_TO))
        return false;
    return to ? to->words.count > 1 || !texts_has(&to->words, earlier->handoff) : !same_agent;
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
    return policy->maintainers.count || policy->trusted.count;
}

static bool may_be_served(const struct policy *policy, const struct criterion *repository)
{
    ARRAY_EACH (name, &repository->words)
        if (strpbrk(*name, "*?[") || policy_covers(policy, *name))
            return true;
    return false;
}

static bool runs_on(const struct rule *rule, enum event_action action, bool of_comment)
{
    for (const struct event_type *type = event_types; type->thread; type++)
        if (type->action == action && (type->post != POST_OPENING) == of_comment && rule_runs_on(rule, type))
            return true;
    return false;
}

static bool runs_on_reviews(const struct rule *rule)
{
    for (const struct event_type *type = event_types; type->name; type++)
        if (type->post == POST_REVIEW && rule_runs_on(rule, type))
            return true;
    return false;
}

static const char *why_never(struct arena *arena, const struct policy *policy, const struct rule *rule)
{
    const struct criteria *const match = &rule->match;
    const struct criterion *const repository = criteria_find(match, FIELD_REPOSITORY);
    const struct criterion *const type = criteria_find(match, FIELD_TYPE);
    if (rule->unless.count && implies(match, &rule->unless))
        return "\"unless\" vetoes all that \"match\" takes";
    if (criteria_find(match, FIELD_LABEL_ADDED) && !runs_on(rule, EVENT_LABELED, false))
        return text_format(arena, "label_added holds only on %s, which \"on\" leaves out",
                           texts_join(arena, &policy->default_events.label, " or "));
    if (criteria_find(match, FIELD_LABEL_REMOVED) && !runs_on(rule, EVENT_UNLABELED, false))
        return "label_removed holds only when a label is taken off, which \"on\" leaves out";
    if (rule->reopen && rule_idle_for(rule) && takes_only(rule, FIELD_STATE, "open"))
        return "it reopens, but takes only open threads; add state = \"closed\"";
    if (criteria_find(match, FIELD_COMMAND) && !runs_on(rule, EVENT_CREATED, true))
        return "command holds only on a new comment, which \"on\" leaves out";
    if (criteria_find(match, FIELD_REVIEW) && !runs_on_reviews(rule))
        return "review holds only on pull_request_review, which \"on\" leaves out";
    if (takes_only(rule, FIELD_TYPE, "plain") && criteria_find(match, FIELD_CAMPAIGN_PREFIX))
        return "a plain post has no block, and so no campaign";
    if (takes_only(rule, FIELD_TYPE, "plain") && criteria_find(match, FIELD_TO))
        return "a plain post has no block, and so no \"to\"";
    if (rule->handoff && takes_only(rule, FIELD_FROM, rule->handoff))
        return "it takes only the findings of the agent that it hands off to, and none goes to its own "
               "sender";
    if (repository && !may_be_served(policy, repository))
        return "\"repositories\" has none of the repositories that it takes";
    if (trusts_anyone(policy) || rule_idle_for(rule))
        return NULL;
    if (takes_only(rule, FIELD_SENDERS, "trusted"))
        return "it takes only trusted senders, and there is none; name maintainers, or say senders = "
               "\"anyone\"";
    if (type && !texts_has(&type->words, "plain") && !texts_has(&type->words, TYPE_VERDICT))
        return "nobody is trusted, so each post has the type \"plain\"";
    return NULL;
}

/* An earlier rule that ends the search for each finding that this one would take, or NULL. */
static const struct rule *shadowed_by(const struct policy *policy, const struct rule *rule)
{
    for (const struct rule *earlier = policy->rules.items; earlier < rule; earlier++) {
        /* An idle rule with actions fires once, and then lets the next one have its turn. */
        if (earlier->goes_on || earlier->shadow || (rule_idle_for(earlier) && rule_has_actions(earlier)) ||
            !implies(&rule->match, &earlier->match))
            continue;
        const bool may_be_vetoed_alone =
            earlier->unless.count && !(rule->unless.count && implies(&earlier->unless, &rule->unless));
        if (!may_be_vetoed_alone && !may_be_skipped_alone(earlier, rule))
            return earlier;
    }
    return NULL;
}

/* What the second does that takes back the first's doing; or NULL. */
static const char *undoing(struct arena *arena, const struct rule *first, const struct rule *second)
{
    if (first->close && second->reopen)
        return "reopens what the other closes";
    if (first->reopen && second->close)
        return "closes what the other reopens";
    ARRAY_EACH (label, &first->labels)
        if (texts_has(&second->remove_labels, *label))
            return text_format(arena, "removes the label \"%s\" that the other sets", *label);
    ARRAY_EACH (label, &first->remove_labels)
        if (texts_has(&second->labels, *label))
            return text_format(arena, "sets the label \"%s\" that the other removes", *label);
    return NULL;
}

static bool asks_for(const struct rule *rule, enum field field, const struct texts *words)
{
    const struct criterion *const criterion = criteria_find(&rule->match, field);
    for (size_t i = 0; criterion && i < words->count; i++)
        if (texts_has(&criterion->words, words->items[i]))
            return true;
    return false;
}

/* Whether the second acts on the first's event too, or on the thread that the first leaves, with nobody
 * between. */
static bool follows_on(const struct rule *first, const struct rule *second)
{
    static const char *const closed[] = {"closed", NULL}, *const open[] = {"open", NULL};
    /* Whichever way a person changes the label, one of them changes it back. */
    if (asks_for(first, FIELD_LABEL_ADDED, &second->labels) &&
        asks_for(second, FIELD_LABEL_REMOVED, &first->remove_labels))
        return true;
    if (!rule_idle_for(first) || !rule_idle_for(second))
        return first < second && first->goes_on && !first->unless.count && !second->unless.count &&
               (implies(&first->match, &second->match) || implies(&second->match, &first->match));
    const struct texts state = texts_of_names(first->close ? closed : open);
    /* A rule that closes a thread may well take the warning's label off. */
    if (!first->close && !first->reopen)
        return !second->close && !second->lock && !second->labels.count &&
               asks_for(second, FIELD_THREAD_LABEL, &first->labels);
    return (second->close || second->reopen) && asks_for(second, FIELD_STATE, &state);
}

static void review_undoing(struct arena *arena, const struct policy *policy, const struct rule *rule,
                           struct problems *problems)
{
    ARRAY_EACH (other, &policy->rules) {
        const char *const what = other->shadow || rule->shadow ? NULL : undoing(arena, other, rule);
        if (what && other != rule && follows_on(other, rule)) {
            warn(arena, problems, rule->place, "the rule \"%s\" undoes \"%s\" at %s: it %s", rule->name,
                 other->name, other->place, what);
            return;
        }
    }
}

static void review_rule(struct arena *arena, const struct policy *policy, const struct rule *rule,
                        struct problems *problems)
{
    const char *const cause = why_never(arena, policy, rule);
    const struct rule *const earlier = cause ? NULL : shadowed_by(policy, rule);
    if (cause)
        warn(arena, problems, rule->place, "the rule \"%s\" can never fire: %s", rule->name, cause);
    else if (earlier)
        warn(arena, problems, rule->place,
             "the rule \"%s\" is always shadowed by \"%s\" at %s; give it a smaller priority number, "
             "or that one continue = true",
             rule->name, earlier->name, earlier->place);
    else if (rule_idle_for(rule) >= MINUTE && rule_idle_for(rule) < HOUR && (rule->close || rule->lock))
        warn(arena, problems, rule->place,
             "the rule \"%s\" acts after %s, and m is minutes; write months in days, as \"90d\"", rule->name,
             duration_format(arena, rule_idle_for(rule)));
    else if (criteria_find(&rule->match, FIELD_FORM) && !rule_idle_for(rule) &&
             criteria_find(&rule->match, FIELD_SENDERS)->is_default)
        warn(arena, problems, rule->place,
             "the rule \"%s\" tests a form but leaves out senders, so it never fires for the public; say "
             "senders = \"anyone\", or \"trusted\" if that is meant",
             rule->name);
}

/* The agent and those that may take over from it. */
static struct texts with_fallbacks(struct arena *arena, const struct policy *policy, const char *name)
{
    struct texts names = {0};
    texts_include(arena, &names, name);
    for (size_t i = 0; i < names.count; i++)
        if (policy_agent(policy, names.items[i]))
            texts_include_all(arena, &names, &policy_agent(policy, names.items[i])->fallback);
    return names;
}

static const char *shared_login(const struct agent *a, const struct agent *b)
{
    for (size_t i = 0; a && b && i < a->logins.count; i++)
        if (texts_has(&b->logins, a->logins.items[i]))
            return a->logins.items[i];
    return NULL;
}

/* GitHub lets no account approve its own pull request. */
static void review_reviewer(struct arena *arena, const struct policy *policy, const struct rule *rule,
                            struct problems *problems)
{
    struct texts authors = {0};
    ARRAY_EACH (other, &policy->rules)
        if (other->done_when == DONE_ON_PULL_REQUEST || other->done_when == DONE_ON_PUSH) {
            const struct texts names = with_fallbacks(arena, policy, other->handoff);
            texts_include_all(arena, &authors, &names);
        }
    const struct texts reviewers = with_fallbacks(arena, policy, rule->handoff);
    ARRAY_EACH (reviewer, &reviewers) {
        const struct agent *const agent = policy_agent(policy, *reviewer);
        if (agent && !agent->logins.count)
            warn(arena, problems, rule->place,
                 "%s has no logins, so no review on GitHub can settle what the rule \"%s\" hands to it",
                 *reviewer, rule->name);
        ARRAY_EACH (author, &authors) {
            const char *const login = shared_login(agent, policy_agent(policy, *author));
            if (login)
                warn(arena, problems, rule->place,
                     "the reviewer %s shares the login %s with %s, whose work it reviews; give it an account "
                     "of its own",
                     *reviewer, login, *author);
        }
    }
}

static void note_parties(struct arena *arena, struct map *named, const struct criteria *criteria)
{
    ARRAY_EACH (criterion, criteria)
        if (criterion->field == FIELD_FROM || criterion->field == FIELD_TO)
            ARRAY_EACH (name, &criterion->words)
                map_add(arena, named, *name);
}

void review_routing(struct arena *arena, const struct config *config, struct problems *problems)
{
    SCOPED_ARENA(scratch);
    const struct policy *const policy = &config->policy;
    /* An agent that a rule names as a sender or an addressee counts as used, even if it gets nothing. */
    struct map used = {0};
    ARRAY_EACH (rule, &policy->rules) {
        if (rule->handoff)
            map_add(scratch, &used, rule->handoff);
        note_parties(scratch, &used, &rule->match);
        note_parties(scratch, &used, &rule->unless);
    }
    ARRAY_EACH (agent, &policy->agents)
        ARRAY_EACH (name, &agent->fallback)
            map_add(scratch, &used, *name);
    ARRAY_EACH (agent, &policy->agents)
        if (agent->capacity && !map_get(&used, agent->name) &&
            !(agent->logins.count && map_get(&used, HANDOFF_TO_AUTHOR)))
            warn(arena, problems, config->agent_places.items[agent - policy->agents.items],
                 "no rule or fallback reaches the agent %s, so it gets only what is addressed to it; if it "
                 "only sends, say capacity = 0",
                 agent->name);
    ARRAY_EACH (rule, &policy->rules) {
        review_rule(arena, policy, rule, problems);
        review_undoing(arena, policy, rule, problems);
        if (rule->done_when == DONE_ON_REVIEW)
            review_reviewer(arena, policy, rule, problems);
    }
}

/* NULL if it can be written. needs_folder says that more files are made beside it, even if it exists. */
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

static void review_path(struct arena *arena, const struct config *config, const char *setting,
                        const char *path, bool needs_folder, struct problems *problems)
{
    const char *const cause = path ? what_stops_writing(arena, path, needs_folder) : NULL;
    if (cause)
        *ARRAY_ADD(arena, problems) = (struct problem){
            .file = text_copy(arena, config->path), .message = text_format(arena, "%s: %s", setting, cause)};
}

void review_paths(struct arena *arena, const struct config *config, struct problems *problems)
{
    review_path(arena, config, "store.path", config->store.url ? NULL : config->store.path, true, problems);
    review_path(arena, config, "conversation_log", config->conversation_log, false, problems);
    review_path(arena, config, "webhook.listen", text_after(config->webhook.listen, "unix:"), true, problems);
    review_path(arena, config, "admin.listen", text_after(config->admin.listen, "unix:"), true, problems);
}
