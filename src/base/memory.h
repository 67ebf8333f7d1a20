/* Arenas: all that one piece of work allocates is freed together. Running out of memory ends the process. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))
#define UNUSED __attribute__((unused))

/* Passes on what a library allocated, or aborts if it could not. */
__attribute__((returns_nonnull)) void *memory_checked(void *allocated);

struct arena;

struct arena *arena_new(void);
void arena_free(struct arena *arena);
/* The calling thread's own, which is freed when the thread ends. */
struct arena *arena_of_thread(void);
/* Zeroed. */
__attribute__((returns_nonnull)) void *arena_alloc(struct arena *arena, size_t size);
/* Calls release(object) when the arena is freed, the latest first. */
void arena_defer(struct arena *arena, void (*release)(void *), void *object);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
/* Likewise, with these members. */
#define ARENA_MAKE(arena, type, ...) ((type *)arena_copy(arena, &(type){__VA_ARGS__}, sizeof(type)))
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *bytes, size_t size);

/* Declares an arena that is freed at the end of the scope. */
#define SCOPED_ARENA(name) __attribute__((cleanup(arena_leave_scope))) struct arena *const name = arena_new()
void arena_leave_scope(struct arena *const *arena);

/* A growing array in an arena. Zeroed, it is empty. Growing moves the items. */
#define ARRAY(type) NAMED_ARRAY(, type)
/* Likewise, as a struct with that tag, for an array that is passed around. */
#define NAMED_ARRAY(tag, type)                                                                               \
    struct tag {                                                                                             \
        __typeof__(type) *items;                                                                             \
        size_t count, capacity;                                                                              \
    }

/* Appends a zeroed item and gives its address. */
#define ARRAY_ADD(arena, array)                                                                              \
    ((array)->items =                                                                                        \
         array_room(arena, (array)->items, (array)->count, &(array)->capacity, sizeof(*(array)->items)),     \
     &(array)->items[(array)->count++])

/* NOLINTBEGIN(bugprone-macro-parentheses): item is the name of a variable. */
#define ARRAY_EACH(item, array)                                                                              \
    for (__typeof__(*(array)->items) *item = (array)->items; item && item < (array)->items + (array)->count; \
         item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* qsort may not be given the NULL of an empty array. */
#define ARRAY_SORT(array, compare)                                                                           \
    ((array)->count ? qsort((void *)(array)->items, (array)->count, sizeof *(array)->items, compare)         \
                    : (void)0)
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

__attribute__((returns_nonnull)) void *array_room(struct arena *arena, void *items, size_t count,
                                                  size_t *capacity, size_t item_size);
