/* What every unit test file uses: TEST(name) { ... } registers itself with CUnit, and gets an arena. */
#pragma once

#include <CUnit/CUnit.h>

#include "base/memory.h"

/* Freed after each test. */
extern struct arena *test_arena;

void unit_register(const char *file, const char *name, CU_TestFunc test);
void unit_check(bool holds, const char *found, const char *wanted, const char *file, unsigned line);
void unit_text(const char *found, const char *wanted, const char *file, unsigned line);
void unit_contains(const char *found, const char *part, bool wanted, const char *file, unsigned line);
void unit_number(int64_t found, int64_t wanted, const char *file, unsigned line);
_Noreturn void unit_stop(const char *condition, const char *file, unsigned line);

#define TEST(name)                                                                                           \
    static void name(void);                                                                                  \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        unit_register(__FILE__, #name, name);                                                                \
    }                                                                                                        \
    static void name(void)

#define EXPECT(condition) unit_check(condition, "false", #condition, __FILE__, __LINE__)
#define EXPECT_TEXT(found, wanted) unit_text(found, wanted, __FILE__, __LINE__)
#define EXPECT_CONTAINS(found, part) unit_contains(found, part, true, __FILE__, __LINE__)
#define EXPECT_LACKS(found, part) unit_contains(found, part, false, __FILE__, __LINE__)
#define EXPECT_NUMBER(found, wanted) unit_number((int64_t)(found), (int64_t)(wanted), __FILE__, __LINE__)
/* Ends the test when the condition fails. */
#define REQUIRE(condition) ((condition) ? EXPECT(true) : unit_stop(#condition, __FILE__, __LINE__))
