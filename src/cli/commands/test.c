#include <inttypes.h>

#include "cli/commands.h"
#include "cli/print/explanation.h"
#include "simulate/rule_test.h"

struct score {
    int64_t passed, failed, unusable_files;
    json_object *tests, *problems; /* NULL unless JSON is wanted */
};

static const char *quoted(struct arena *arena, const struct texts *values)
{
    if (!values->count)
        return "none";
    return text_printable(arena, text_format(arena, "\"%s\"", texts_join(arena, values, "\", \"")), false);
}

static void print_result(struct arena *arena, const struct rule_test *test, const struct test_result *result)
{
    print_line("%s %s", result->mismatches.count ? "FAIL" : "ok  ", test->name);
    if (!result->mismatches.count)
        return;
    ARRAY_EACH (mismatch, &result->mismatches) {
        const struct expectation *const expectation = &mismatch->expectation;
        print_line("  %s:%d: step %zu: %s", expectation->place.file, expectation->place.line, result->step,
                   expectation->key);
        print_line("    expected: %s", quoted(arena, &expectation->wanted));
        print_line("    actual:   %s", quoted(arena, &mismatch->actual));
    }
    JSON_EACH (explanation, result->explanations) {
        print_line("%s", "");
        explanation_print(explanation.value, "    ");
    }
    print_line("%s", "");
}

static void put_result(json_object *item, const struct rule_test *test, const struct test_result *result)
{
    json_put_string(item, "name", test->name);
    json_put_string(item, "file", test->place.file);
    json_put_number(item, "line", test->place.line);
    json_put_bool(item, "ok", !result->mismatches.count);
    if (!result->mismatches.count)
        return;
    json_put_number(item, "step", (int64_t)result->step);
    json_object *const list = json_put_array(item, "mismatches");
    ARRAY_EACH (mismatch, &result->mismatches) {
        json_object *const entry = json_put_object(list, NULL);
        json_put_string(entry, "key", mismatch->expectation.key);
        json_put_number(entry, "line", mismatch->expectation.place.line);
        json_put_texts(entry, "expected", &mismatch->expectation.wanted);
        json_put_texts(entry, "actual", &mismatch->actual);
    }
    json_put(item, "trace", result->explanations);
}

static void run_tests(struct arena *arena, const struct config *config, const struct rule_tests *tests,
                      struct score *score)
{
    struct policy policy = config->policy;
    policy.maintainers = texts_copy(arena, &policy.maintainers);
    texts_include_all(arena, &policy.maintainers, &tests->maintainers);
    ARRAY_EACH (test, &tests->tests) {
        SCOPED_ARENA(scratch);
        const struct test_result result = rule_test_run(scratch, &policy, test);
        *(result.mismatches.count ? &score->failed : &score->passed) += 1;
        if (score->tests)
            put_result(json_put_object(score->tests, NULL), test, &result);
        else
            print_result(scratch, test, &result);
    }
}

static void run_file(const struct call *call, const char *path, struct score *score)
{
    SCOPED_ARENA(arena);
    struct problems problems = {0};
    struct rule_tests tests;
    const struct config *config = NULL;
    if (rule_tests_load(arena, path, &tests, &problems)) {
        const bool names_its_own = tests.config && !call_option(call, "config");
        config = config_load(arena, names_its_own ? tests.config : call_config_path(call), CONFIG_RULES_ONLY,
                             &problems);
    }
    if (score->problems)
        ARRAY_EACH (problem, &problems)
            json_put_string(score->problems, NULL, problem_format(arena, problem));
    else
        problems_print(stderr, &problems);
    if (config)
        run_tests(arena, config, &tests, score);
    score->unusable_files += !config;
}

static enum status run(const struct call *call)
{
    struct score score = {0};
    json_object *const report = call_option(call, "json") ? json_new_object(call->arena) : NULL;
    if (report) {
        score.tests = json_put_array(report, "tests");
        score.problems = json_put_array(report, "problems");
    }
    ARRAY_EACH (path, &call->operands)
        run_file(call, *path, &score);

    const bool ok = !score.failed && !score.unusable_files;
    if (report) {
        json_put_bool(report, "ok", ok);
        json_put_number(report, "passed", score.passed);
        json_put_number(report, "failed", score.failed);
        print_json(report);
    } else {
        print_line("%" PRId64 " passed, %" PRId64 " failed%s", score.passed, score.failed,
                   score.unusable_files ? "; not all files could be run" : "");
    }
    return ok ? STATUS_OK : STATUS_FAILED;
}

const struct command test_command = {
    .name = "test",
    .summary = "Run rule tests.",
    .usage = "FILE...",
    .description = "Plays each test's posts on a simulated router and clock, and compares what follows with "
                   "what the test expects. The configuration is that of --config, else the one that FILE "
                   "names, else the usual one. It needs no secret, store or network.",
    .options = OPTIONS(OPTION_CONFIG, OPTION_JSON),
    .examples = EXAMPLES({"conf/agents.test", "Run tests on the configuration that they name."},
                         {"-c new.conf rules.test", "Run them on another."}),
    .run = run,
};
