#include "unit.h"

#include <CUnit/Basic.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct arena *test_arena;

static void open_arena(void)
{
    test_arena = arena_new();
}

static void close_arena(void)
{
    arena_free(test_arena);
}

void unit_register(const char *file, const char *name, CU_TestFunc test)
{
    if (!CU_registry_initialized())
        CU_initialize_registry();
    const char *const suite_name = strrchr(file, '/') + 1;
    CU_pSuite suite = CU_get_suite(suite_name);
    if (!suite)
        suite = CU_add_suite_with_setup_and_teardown(suite_name, NULL, NULL, open_arena, close_arena);
    CU_add_test(suite, name, test);
}

void unit_check(bool holds, const char *found, const char *wanted, const char *file, unsigned line)
{
    const char *const message =
        holds ? ""
              : text_format(test_arena, "wanted <%s>, found <%s>", text_or(wanted, ""), text_or(found, ""));
    CU_assertImplementation(holds, line, message, file, "", CU_FALSE);
}

void unit_text(const char *found, const char *wanted, const char *file, unsigned line)
{
    unit_check(text_equal(found, wanted), found, wanted, file, line);
}

void unit_contains(const char *found, const char *part, bool wanted, const char *file, unsigned line)
{
    unit_check(found && (strstr(found, part) != NULL) == wanted, found,
               text_format(test_arena, "text %s %s", wanted ? "with" : "without", part), file, line);
}

void unit_number(int64_t found, int64_t wanted, const char *file, unsigned line)
{
    unit_check(found == wanted, text_number(test_arena, found), text_number(test_arena, wanted), file, line);
}

void unit_stop(const char *condition, const char *file, unsigned line)
{
    CU_assertImplementation(CU_FALSE, line, condition, file, "", CU_TRUE);
    abort();
}

int main(void)
{
    CU_basic_set_mode(CU_BRM_NORMAL);
    CU_basic_run_tests();
    const bool passed = CU_get_number_of_tests_run() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
