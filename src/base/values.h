/* Up to 20 numbers and strings in one list: the parameters of a statement, or the fields of a log line. */
#pragma once

#include "base/memory.h"

struct value {
    bool is_number;
    int64_t number;
    const char *text; /* NULL, in what is no number, stands for no value */
};

struct values {
    const struct value *items;
    size_t count;
};

static inline struct value value_of_number(int64_t number)
{
    return (struct value){.is_number = true, .number = number};
}

static inline struct value value_of_text(const char *text)
{
    return (struct value){.text = text};
}

#define VALUES(...)                                                                                          \
    VALUES_OF(                                                                                               \
        VALUES_COUNT(__VA_ARGS__, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0), \
        __VA_ARGS__)
#define NO_VALUES ((struct values){0})

/* clang-format off */
#define VALUES_COUNT(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, count, ...) count
#define VALUES_OF(count, ...) VALUES_LIST(count, __VA_ARGS__)
#define VALUES_LIST(count, ...) ((struct values){(const struct value[]){VALUES_##count(__VA_ARGS__)}, count})
#define VALUES_1(a) _Generic((a), char *: value_of_text, const char *: value_of_text, default: value_of_number)(a)
#define VALUES_2(a, ...) VALUES_1(a), VALUES_1(__VA_ARGS__)
#define VALUES_3(a, ...) VALUES_1(a), VALUES_2(__VA_ARGS__)
#define VALUES_4(a, ...) VALUES_1(a), VALUES_3(__VA_ARGS__)
#define VALUES_5(a, ...) VALUES_1(a), VALUES_4(__VA_ARGS__)
#define VALUES_6(a, ...) VALUES_1(a), VALUES_5(__VA_ARGS__)
#define VALUES_7(a, ...) VALUES_1(a), VALUES_6(__VA_ARGS__)
#define VALUES_8(a, ...) VALUES_1(a), VALUES_7(__VA_ARGS__)
#define VALUES_9(a, ...) VALUES_1(a), VALUES_8(__VA_ARGS__)
#define VALUES_10(a, ...) VALUES_1(a), VALUES_9(__VA_ARGS__)
#define VALUES_11(a, ...) VALUES_1(a), VALUES_10(__VA_ARGS__)
#define VALUES_12(a, ...) VALUES_1(a), VALUES_11(__VA_ARGS__)
#define VALUES_13(a, ...) VALUES_1(a), VALUES_12(__VA_ARGS__)
#define VALUES_14(a, ...) VALUES_1(a), VALUES_13(__VA_ARGS__)
#define VALUES_15(a, ...) VALUES_1(a), VALUES_14(__VA_ARGS__)
#define VALUES_16(a, ...) VALUES_1(a), VALUES_15(__VA_ARGS__)
#define VALUES_17(a, ...) VALUES_1(a), VALUES_16(__VA_ARGS__)
#define VALUES_18(a, ...) VALUES_1(a), VALUES_17(__VA_ARGS__)
#define VALUES_19(a, ...) VALUES_1(a), VALUES_18(__VA_ARGS__)
#define VALUES_20(a, ...) VALUES_1(a), VALUES_19(__VA_ARGS__)
/* clang-format on */
