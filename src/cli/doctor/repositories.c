/* Which repositories the patterns reach, and whether those have the served kinds of thread switched on. */
#include <string.h>

#include "cli/doctor/checks.h"

enum {
    MAX_PAGES = 30,
    MAX_EXAMINED = 200,
};

struct tally {
    size_t reached, usable;
    struct texts kinds; /* that are on in any of them */
};

/* The names of kinds as a repository's settings have them, such as "Discussions and Issues". */
static const char *features(const struct doctor *doctor, const struct texts *kinds)
{
    struct texts titles = {0};
    ARRAY_EACH (name, kinds)
        ARRAY_EACH (need, &doctor->needs.permissions)
            if (text_equal(need->key, thread_kind_named(*name)->permission_key))
                texts_add(doctor->arena, &titles, need->title);
    return texts_join(doctor->arena, &titles, " and ");
}

static const char *enable_fix(const struct doctor *doctor, const struct texts *kinds)
{
    return text_format(doctor->arena, "in the repository's settings, under Features, switch on %s",
                       features(doctor, kinds));
}

struct texts repositories_kinds_on(const struct doctor *doctor, json_object *repository)
{
    struct texts on = {0};
    for (const struct thread_kind *kind = thread_kinds; kind->name; kind++) {
        const char *const flag = text_format(doctor->arena, "has_%s", kind->permission_key);
        /* A GitHub that cannot switch pull requests off has no flag for them. */
        if (policy_serves_kind(&doctor->config->policy, kind) &&
            (json_true_at(repository, flag) || (kind->has_commits && !json_at(repository, flag))))
            texts_add(doctor->arena, &on, kind->name);
    }
    return on;
}

/* Warns of each rule that applies only to kinds that are off in a repository, or in all under a wildcard. */
static void check_idle_rules(struct doctor *doctor, const char *where, const struct texts *on)
{
    const struct policy *const policy = &doctor->config->policy;
    ARRAY_EACH (rule, &policy->rules) {
        struct texts kinds = {0};
        ARRAY_EACH (name, &policy->threads)
            if (rule_applies_to(rule, thread_kind_named(*name)))
                texts_add(doctor->arena, &kinds, *name);
        if (kinds.count && texts_without(doctor->arena, &kinds, on).count == kinds.count &&
            contents_rule_may_apply(rule, where))
            REPORT_WARNING(doctor, CHECK_DISCUSSIONS, enable_fix(doctor, &kinds),
                           "%s are off in %s, and the rule %s needs them", features(doctor, &kinds), where,
                           rule->name);
    }
}

static void start_tallies(struct doctor *doctor)
{
    if (!doctor->tallies)
        doctor->tallies =
            arena_alloc(doctor->arena, doctor->config->policy.repositories.count * sizeof(struct tally));
}

static bool is_wildcard(const char *pattern)
{
    return strchr(pattern, '*') != NULL;
}

static const char *access_fix(const struct doctor *doctor)
{
    return !doctor->is_app
               ? "correct \"repositories\", or give the token access to the repository"
               : "correct \"repositories\", or install the App there and add the repository to its access";
}

bool repositories_want(const struct doctor *doctor, const char *account, bool by_wildcard)
{
    SCOPED_ARENA(arena);
    ARRAY_EACH (pattern, &doctor->config->policy.repositories)
        if ((!by_wildcard || is_wildcard(*pattern)) &&
            (!account || wildcard_fits(text_slice(arena, *pattern, strcspn(*pattern, "/")), account)))
            return true;
    return false;
}

static void read_named(struct doctor *doctor, const struct github_reply *reply, void *context)
{
    const char *const name = context;
    const char *const present = text_or(json_string_at(reply->json, "full_name"), name);
    if (text_equal_nocase(present, name))
        REPORT_OK(doctor, CHECK_REPOSITORIES, "%s is reached", name);
    else
        report(doctor, CHECK_REPOSITORIES,
               policy_covers(&doctor->config->policy, present) ? GRADE_WARNING : GRADE_FAILED,
               "put the new name in place of the old in the configuration", "%s is now called %s", name,
               present);
    const struct texts *const served = &doctor->config->policy.threads;
    const struct texts on = repositories_kinds_on(doctor, reply->json);
    if (json_true_at(reply->json, "archived")) {
        REPORT_FAILED(doctor, CHECK_DISCUSSIONS, "unarchive it, or take it out of \"repositories\"",
                      "%s is archived", name);
    } else if (!on.count) {
        REPORT_FAILED(doctor, CHECK_DISCUSSIONS, enable_fix(doctor, served), "%s are off in %s",
                      features(doctor, served), name);
    } else {
        REPORT_OK(doctor, CHECK_DISCUSSIONS, "%s are on in %s", features(doctor, &on), name);
        check_idle_rules(doctor, name, &on);
        contents_check(doctor, name, 0, texts_has(&on, DISCUSSION->name));
    }
}

void repositories_check_named(struct doctor *doctor)
{
    start_tallies(doctor);
    ARRAY_EACH (pattern, &doctor->config->policy.repositories)
        if (!is_wildcard(*pattern))
            doctor_get(doctor, (struct rest_query){
                                   .check = CHECK_REPOSITORIES,
                                   .what = *pattern,
                                   .fix = access_fix(doctor),
                                   .place.repository = *pattern,
                                   .path = text_format(doctor->arena, "/repos/%s", *pattern),
                                   .read = read_named,
                                   .context = text_copy(doctor->arena, *pattern),
                               });
}

static void take_listed(struct doctor *doctor, json_object *repository, int64_t installation)
{
    const struct policy *const policy = &doctor->config->policy;
    start_tallies(doctor);
    const char *const name = json_string_at(repository, "full_name");
    const struct texts on = repositories_kinds_on(doctor, repository);
    const bool usable = on.count && !json_true_at(repository, "archived");
    for (size_t i = 0; i < policy->repositories.count; i++) {
        if (wildcard_fits(policy->repositories.items[i], name)) {
            doctor->tallies[i].reached++;
            doctor->tallies[i].usable += usable;
            if (usable)
                texts_include_all(doctor->arena, &doctor->tallies[i].kinds, &on);
        }
    }
    if (!usable || !policy_covers(policy, name) || texts_has(&policy->repositories, name))
        return;
    const char *const kept = text_copy(doctor->arena, name);
    if (map_add(doctor->arena, &doctor->examined, kept) && doctor->examined.count <= MAX_EXAMINED)
        contents_check(doctor, kept, installation, texts_has(&on, DISCUSSION->name));
}

static void read_listed(struct doctor *doctor, const struct github_reply *reply, void *context)
{
    const int64_t installation = *(const int64_t *)context;
    JSON_EACH (row, installation ? json_at(reply->json, "repositories") : reply->json)
        take_listed(doctor, row.value, installation);
}

void repositories_check_listed(struct doctor *doctor, int64_t installation, const char *account)
{
    if (!repositories_want(doctor, account, true))
        return;
    const char *const what = text_format(doctor->arena, "repositories of %s", text_or(account, "the token"));
    doctor_get(
        doctor,
        (struct rest_query){
            .check = CHECK_REPOSITORIES,
            .what = text_format(doctor->arena, "the %s", what),
            .fix = access_fix(doctor),
            .place.installation = installation,
            .path = installation ? "/installation/repositories?per_page=100" : "/user/repos?per_page=100",
            .more_pages = MAX_PAGES - 1,
            .overflow = text_format(doctor->arena, "only the first %d %s were read", MAX_PAGES * 100, what),
            .read = read_listed,
            .context = ARENA_MAKE(doctor->arena, int64_t, installation),
        });
}

static void conclude_wildcard(struct doctor *doctor, const char *pattern, struct tally tally)
{
    const enum grade lack = doctor->list_incomplete ? GRADE_WARNING : GRADE_FAILED;
    const char *const doubt = doctor->list_incomplete ? ", among those that were read" : "";
    if (!tally.reached) {
        report(doctor, CHECK_REPOSITORIES, lack, access_fix(doctor), "%s reaches no repository%s", pattern,
               doubt);
        return;
    }
    REPORT_OK(doctor, CHECK_REPOSITORIES, "%s reaches %zu repositor%s", pattern, tally.reached,
              tally.reached == 1 ? "y" : "ies");
    const struct texts *const served = &doctor->config->policy.threads;
    if (!tally.usable) {
        report(doctor, CHECK_DISCUSSIONS, lack, enable_fix(doctor, served),
               "%s are off or archived in all of %s%s", features(doctor, served), pattern, doubt);
        return;
    }
    REPORT_OK(doctor, CHECK_DISCUSSIONS, "%s on in %zu of %zu under %s",
              served->count > 1 ? "a served kind of thread is"
                                : text_format(doctor->arena, "%s are", features(doctor, served)),
              tally.usable, tally.reached, pattern);
    check_idle_rules(doctor, pattern, &tally.kinds);
}

void repositories_conclude(struct doctor *doctor)
{
    const struct texts *const patterns = &doctor->config->policy.repositories;
    if (!doctor->tallies)
        return;
    for (size_t i = 0; i < patterns->count; i++)
        if (is_wildcard(patterns->items[i]))
            conclude_wildcard(doctor, patterns->items[i], doctor->tallies[i]);
    if (doctor->examined.count > MAX_EXAMINED)
        REPORT_WARNING(doctor, CHECK_REPOSITORIES,
                       "name in full, in \"repositories\", those that must be checked",
                       "categories and labels were checked in only %d of the %zu that wildcards reach",
                       MAX_EXAMINED, doctor->examined.count);
}
