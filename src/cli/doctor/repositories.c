/* Which repositories the patterns reach, and whether those have Discussions. */
#include <string.h>

#include "cli/doctor/checks.h"

enum {
    MAX_PAGES = 30,
    MAX_EXAMINED = 200,
};

struct tally {
    size_t reached, usable;
};

struct survey {
    struct tally *tallies; /* one for each pattern */
    struct map examined;
};

static const char enable_fix[] = "in the repository's settings, under Features, switch on Discussions";

static struct survey *survey_of(struct exam *exam)
{
    if (!exam->survey) {
        exam->survey = ARENA_NEW(exam->arena, struct survey);
        exam->survey->tallies =
            arena_alloc(exam->arena, exam->config->policy.repositories.count * sizeof(struct tally));
    }
    return exam->survey;
}

static bool is_wildcard(const char *pattern)
{
    return strchr(pattern, '*') != NULL;
}

static const char *access_fix(const struct exam *exam)
{
    return exam->config->github.token
               ? "correct \"repositories\", or give the token access to the repository"
               : "correct \"repositories\", or install the App there and add the repository to its access";
}

bool repositories_want(const struct exam *exam, const char *account, bool by_wildcard)
{
    SCOPED_ARENA(arena);
    ARRAY_EACH (pattern, &exam->config->policy.repositories)
        if ((!by_wildcard || is_wildcard(*pattern)) &&
            (!account || policy_fits(text_slice(arena, *pattern, strcspn(*pattern, "/")), account)))
            return true;
    return false;
}

static void read_named(struct exam *exam, const struct github_reply *reply, void *context)
{
    const char *const name = context;
    report_add(exam->report, CHECK_REPOSITORIES, GRADE_OK, NULL, "%s is reached", name);
    if (json_true_at(reply->json, "archived")) {
        report_add(exam->report, CHECK_DISCUSSIONS, GRADE_FAILED,
                   "unarchive it, or take it out of \"repositories\"", "%s is archived", name);
    } else if (!json_true_at(reply->json, "has_discussions")) {
        report_add(exam->report, CHECK_DISCUSSIONS, GRADE_FAILED, enable_fix, "Discussions are off in %s",
                   name);
    } else {
        report_add(exam->report, CHECK_DISCUSSIONS, GRADE_OK, NULL, "Discussions are on in %s", name);
        contents_check(exam, name, 0);
    }
}

void repositories_check_named(struct exam *exam)
{
    survey_of(exam);
    ARRAY_EACH (pattern, &exam->config->policy.repositories)
        if (!is_wildcard(*pattern))
            exam_ask(exam, (struct inquiry){
                               .check = CHECK_REPOSITORIES,
                               .what = *pattern,
                               .fix = access_fix(exam),
                               .place.repository = *pattern,
                               .path = text_format(exam->arena, "/repos/%s", *pattern),
                               .read = read_named,
                               .context = text_copy(exam->arena, *pattern),
                           });
}

static void take_listed(struct exam *exam, json_object *repository, int64_t installation)
{
    const struct policy *const policy = &exam->config->policy;
    struct survey *const survey = survey_of(exam);
    const char *const name = json_string_at(repository, "full_name");
    const bool usable = json_true_at(repository, "has_discussions") && !json_true_at(repository, "archived");
    for (size_t i = 0; i < policy->repositories.count; i++) {
        if (policy_fits(policy->repositories.items[i], name)) {
            survey->tallies[i].reached++;
            survey->tallies[i].usable += usable;
        }
    }
    if (!usable || !policy_covers(policy, name) || texts_has(&policy->repositories, name))
        return;
    const char *const kept = text_copy(exam->arena, name);
    if (map_add(exam->arena, &survey->examined, kept) && survey->examined.count <= MAX_EXAMINED)
        contents_check(exam, kept, installation);
}

static void read_listed(struct exam *exam, const struct github_reply *reply, void *context)
{
    const int64_t installation = *(const int64_t *)context;
    JSON_EACH (row, installation ? json_at(reply->json, "repositories") : reply->json)
        take_listed(exam, row.value, installation);
}

static void end_listed(struct exam *exam, bool whole, void *context UNUSED)
{
    exam->list_incomplete |= !whole;
}

void repositories_check_listed(struct exam *exam, int64_t installation, const char *account)
{
    if (!repositories_want(exam, account, true))
        return;
    int64_t *const context = ARENA_NEW(exam->arena, int64_t);
    *context = installation;
    const char *const what = text_format(exam->arena, "repositories of %s", text_or(account, "the token"));
    exam_ask(
        exam,
        (struct inquiry){
            .check = CHECK_REPOSITORIES,
            .what = text_format(exam->arena, "the %s", what),
            .fix = access_fix(exam),
            .place.installation = installation,
            .path = installation ? "/installation/repositories?per_page=100" : "/user/repos?per_page=100",
            .more_pages = MAX_PAGES - 1,
            .overflow = text_format(exam->arena, "only the first %d %s were read", MAX_PAGES * 100, what),
            .read = read_listed,
            .end = end_listed,
            .context = context,
        });
}

static void conclude_wildcard(struct exam *exam, const char *pattern, struct tally tally)
{
    const enum grade lack = exam->list_incomplete ? GRADE_WARNING : GRADE_FAILED;
    const char *const doubt = exam->list_incomplete ? ", among those that were read" : "";
    if (!tally.reached) {
        report_add(exam->report, CHECK_REPOSITORIES, lack, access_fix(exam), "%s reaches no repository%s",
                   pattern, doubt);
        return;
    }
    report_add(exam->report, CHECK_REPOSITORIES, GRADE_OK, NULL, "%s reaches %zu repositor%s", pattern,
               tally.reached, tally.reached == 1 ? "y" : "ies");
    if (tally.usable)
        report_add(exam->report, CHECK_DISCUSSIONS, GRADE_OK, NULL,
                   "Discussions are on in %zu of %zu under %s", tally.usable, tally.reached, pattern);
    else
        report_add(exam->report, CHECK_DISCUSSIONS, lack, enable_fix,
                   "Discussions are off or archived in all of %s%s", pattern, doubt);
}

void repositories_conclude(struct exam *exam)
{
    const struct texts *const patterns = &exam->config->policy.repositories;
    if (!exam->survey)
        return;
    for (size_t i = 0; i < patterns->count; i++)
        if (is_wildcard(patterns->items[i]))
            conclude_wildcard(exam, patterns->items[i], exam->survey->tallies[i]);
    if (exam->survey->examined.count > MAX_EXAMINED)
        report_add(exam->report, CHECK_REPOSITORIES, GRADE_WARNING,
                   "name in full, in \"repositories\", those that must be checked",
                   "categories and labels were checked in only %d of the %zu that wildcards reach",
                   MAX_EXAMINED, exam->survey->examined.count);
}
