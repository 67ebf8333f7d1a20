/* Whether a repository has the categories and the labels that the configuration counts on. */
#include <string.h>

#include "cli/doctor/checks.h"
#include "github/read/catalog.h"
#include "routing/handoff/labels.h"

enum {
    LIST_CHARACTERS = 120
};

struct examined {
    struct doctor *doctor;
    const char *name;
    int64_t installation;
    bool with_categories;
    struct catalog *catalog;
};

static bool names_repository(const struct criterion *criterion, const char *repository)
{
    ARRAY_EACH (word, &criterion->words)
        if (wildcard_fits(*word, repository))
            return true;
    return false;
}

bool contents_rule_may_apply(const struct rule *rule, const char *repository)
{
    const struct criterion *const only = criteria_find(&rule->match, FIELD_REPOSITORY);
    const struct criterion *const never = criteria_find(&rule->unless, FIELD_REPOSITORY);
    if (never && rule->unless.count == 1 && names_repository(never, repository))
        return false;
    return !only || names_repository(only, repository);
}

static void check_category(const struct examined *repository, const struct rule *rule, const char *name,
                           bool moves)
{
    struct doctor *const doctor = repository->doctor;
    if (catalog_id(repository->catalog, CATALOG_CATEGORIES, name))
        return;
    struct texts present = {0};
    JSON_EACH (category, catalog_categories(repository->catalog))
        texts_include(doctor->arena, &present, json_string_at(category.value, "name"));
    report(doctor, CHECK_CATEGORIES, moves && !rule->shadow ? GRADE_FAILED : GRADE_WARNING,
           text_format(doctor->arena,
                       "create it on the repository's Discussions page, or change the rule at %s%s",
                       rule->place, texts_suggest(doctor->arena, &present, name, "")),
           "%s has no category \"%s\", which the rule %s %s", repository->name, name, rule->name,
           moves ? "moves discussions to" : "tests for");
}

static void check_tested(const struct examined *repository, const struct rule *rule,
                         const struct criteria *criteria)
{
    const struct criterion *const criterion = criteria_find(criteria, FIELD_CATEGORY);
    if (criterion && !criterion->patterns.count)
        ARRAY_EACH (word, &criterion->words)
            check_category(repository, rule, *word, false);
}

static void check_categories(const struct examined *repository)
{
    struct doctor *const doctor = repository->doctor;
    const size_t before = doctor->results.count;
    ARRAY_EACH (rule, &doctor->config->policy.rules) {
        if (!contents_rule_may_apply(rule, repository->name))
            continue;
        if (rule->category)
            check_category(repository, rule, rule->category, true);
        check_tested(repository, rule, &rule->match);
        check_tested(repository, rule, &rule->unless);
    }
    if (doctor->results.count == before)
        REPORT_OK(doctor, CHECK_CATEGORIES, "%s has every category that rules name", repository->name);
}

static void check_labels(const struct examined *repository)
{
    struct doctor *const doctor = repository->doctor;
    SCOPED_ARENA(arena);
    const struct texts labels = labels_of_policy(arena, &doctor->config->policy);
    struct texts missing = {0};
    ARRAY_EACH (label, &labels)
        if (!catalog_id(repository->catalog, CATALOG_LABELS, *label))
            texts_add(arena, &missing, *label);
    const char *const list = text_shorten(arena, texts_join(arena, &missing, ", "), LIST_CHARACTERS);
    const char *const owner = text_slice(arena, repository->name, strcspn(repository->name, "/"));
    if (!missing.count)
        REPORT_OK(doctor, CHECK_LABELS, "%s has all of the router's labels", repository->name);
    else if (map_get(&doctor->cannot_label, text_lower(arena, owner)))
        REPORT_FAILED(doctor, CHECK_LABELS,
                      "grant Issues: write, or create by hand the labels that \"rj-router labels\" shows",
                      "%s lacks %zu of the router's labels, and the router may not create them: %s",
                      repository->name, missing.count, list);
    else
        REPORT_WARNING(
            doctor, CHECK_LABELS,
            text_format(doctor->arena,
                        "run \"rj-router labels --create %s\", or let the router create each on first use",
                        repository->name),
            "%s lacks %zu of the router's labels: %s", repository->name, missing.count, list);
}

static void on_catalog(struct github_verdict verdict, void *context)
{
    const struct examined *const repository = context;
    struct doctor *const doctor = repository->doctor;
    const bool has_categories = repository->with_categories && catalog_categories(repository->catalog);
    const bool lacks_categories = repository->with_categories && !has_categories;
    if (has_categories)
        check_categories(repository);
    if (verdict.kind == GITHUB_DONE)
        check_labels(repository);
    else
        doctor_unreadable(doctor, lacks_categories ? CHECK_CATEGORIES : CHECK_LABELS,
                          text_format(doctor->arena, "the %s of %s",
                                      lacks_categories ? "categories and labels" : "labels",
                                      repository->name),
                          verdict,
                          lacks_categories ? "grant Discussions: write and Issues: write on the repository"
                                           : "grant Issues: write on the repository");
    doctor_end_task(doctor);
}

static void start(struct doctor *doctor, void *context)
{
    struct examined *const repository = context;
    const struct github_place place = {repository->installation, .repository = repository->name};
    repository->catalog = catalog_of(doctor->link.github, &place, repository->with_categories);
    catalog_refresh(doctor->arena, repository->catalog, &place, on_catalog, repository);
}

void contents_check(struct doctor *doctor, const char *name, int64_t installation, bool with_categories)
{
    struct examined *const repository =
        ARENA_MAKE(doctor->arena, struct examined, .doctor = doctor, .name = name,
                   .installation = installation, .with_categories = with_categories);
    doctor_queue(doctor, start, repository);
}
