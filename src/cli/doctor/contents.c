/* Whether a repository has the categories and the labels that the configuration counts on. */
#include <string.h>

#include "cli/doctor/checks.h"
#include "github/read/catalog.h"
#include "routing/handoff/labels.h"

enum {
    LIST_CHARACTERS = 120
};

struct visit {
    struct exam *exam;
    const char *repository;
    int64_t installation;
    struct catalog *catalog;
};

static bool names_repository(const struct criterion *criterion, const char *repository)
{
    ARRAY_EACH (word, &criterion->words)
        if (policy_fits(*word, repository))
            return true;
    return false;
}

static bool may_apply(const struct rule *rule, const char *repository)
{
    const struct criterion *const only = criteria_find(&rule->match, FIELD_REPOSITORY);
    const struct criterion *const never = criteria_find(&rule->unless, FIELD_REPOSITORY);
    if (never && rule->unless.count == 1 && names_repository(never, repository))
        return false;
    return !only || names_repository(only, repository);
}

static void check_category(const struct visit *visit, const struct rule *rule, const char *name, bool moves)
{
    struct exam *const exam = visit->exam;
    if (catalog_id(visit->catalog, CATALOG_CATEGORIES, name))
        return;
    struct texts present = {0};
    JSON_EACH (category, catalog_categories(visit->catalog))
        texts_include(exam->arena, &present, json_string_at(category.value, "name"));
    const char *const nearest = texts_nearest(&present, name);
    report_add(
        exam->report, CHECK_CATEGORIES, moves && !rule->shadow ? GRADE_FAILED : GRADE_WARNING,
        text_format(exam->arena, "create it on the repository's Discussions page, or change the rule at %s%s",
                    rule->place, nearest ? text_format(exam->arena, "; did you mean \"%s\"?", nearest) : ""),
        "%s has no category \"%s\", which the rule %s %s", visit->repository, name, rule->name,
        moves ? "moves discussions to" : "tests for");
}

static void check_tested(const struct visit *visit, const struct rule *rule, const struct criteria *criteria)
{
    const struct criterion *const criterion = criteria_find(criteria, FIELD_CATEGORY);
    if (criterion && !criterion->patterns.count)
        ARRAY_EACH (word, &criterion->words)
            check_category(visit, rule, *word, false);
}

static void check_categories(const struct visit *visit)
{
    struct report *const report = visit->exam->report;
    const size_t before = report->results.count;
    ARRAY_EACH (rule, &visit->exam->config->policy.rules) {
        if (!may_apply(rule, visit->repository))
            continue;
        if (rule->category)
            check_category(visit, rule, rule->category, true);
        check_tested(visit, rule, &rule->match);
        check_tested(visit, rule, &rule->unless);
    }
    if (report->results.count == before)
        report_add(report, CHECK_CATEGORIES, GRADE_OK, NULL, "%s has every category that rules name",
                   visit->repository);
}

static void check_labels(const struct visit *visit)
{
    struct exam *const exam = visit->exam;
    SCOPED_ARENA(arena);
    const struct texts labels = labels_of_policy(arena, &exam->config->policy);
    struct texts missing = {0};
    ARRAY_EACH (label, &labels)
        if (!catalog_id(visit->catalog, CATALOG_LABELS, *label))
            texts_add(arena, &missing, *label);
    if (!missing.count) {
        report_add(exam->report, CHECK_LABELS, GRADE_OK, NULL, "%s has all of the router's labels",
                   visit->repository);
        return;
    }
    const char *const owner = text_slice(arena, visit->repository, strcspn(visit->repository, "/"));
    const bool cannot = map_get(&exam->label_barred, text_lower(arena, owner)) != NULL;
    report_add(
        exam->report, CHECK_LABELS, cannot ? GRADE_FAILED : GRADE_WARNING,
        cannot
            ? "grant Issues: write, or create by hand the labels that \"rj-router labels\" shows"
            : text_format(exam->arena,
                          "run \"rj-router labels --create %s\", or let the router create each on first use",
                          visit->repository),
        "%s lacks %zu of the router's labels%s: %s", visit->repository, missing.count,
        cannot ? ", and the router may not create them" : "",
        text_shorten(arena, texts_join(arena, &missing, ", "), LIST_CHARACTERS));
}

static void on_catalog(struct github_verdict verdict, void *context)
{
    const struct visit *const visit = context;
    struct exam *const exam = visit->exam;
    const bool has_categories = catalog_categories(visit->catalog) != NULL;
    if (has_categories)
        check_categories(visit);
    if (verdict.kind == GITHUB_DONE)
        check_labels(visit);
    else
        exam_unreadable(exam, has_categories ? CHECK_LABELS : CHECK_CATEGORIES,
                        text_format(exam->arena, "the %s of %s",
                                    has_categories ? "labels" : "categories and labels", visit->repository),
                        verdict, "grant Discussions: write and Issues: write on the repository");
    exam_end_turn(exam);
}

static void start(struct exam *exam, void *context)
{
    struct visit *const visit = context;
    visit->catalog = catalog_of(exam->github, visit->repository);
    catalog_refresh(exam->arena, visit->catalog, visit->installation, on_catalog, visit);
}

void contents_check(struct exam *exam, const char *repository, int64_t installation)
{
    struct visit *const visit = ARENA_NEW(exam->arena, struct visit);
    *visit = (struct visit){.exam = exam, .repository = repository, .installation = installation};
    exam_queue(exam, start, visit);
}
