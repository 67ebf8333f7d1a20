#include "base/memory.h"

#include <pthread.h>
#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A chunk for each allocation lets AddressSanitizer see an overrun. */
#ifdef __SANITIZE_ADDRESS__
enum {
    FIRST_CHUNK = 0,
    LARGEST_CHUNK = 1
};
#else
enum {
    FIRST_CHUNK = 960,
    LARGEST_CHUNK = 32 * 1024
};
#endif

struct chunk {
    struct chunk *next;
    alignas(max_align_t) char bytes[];
};

struct deferred {
    struct deferred *next;
    void (*release)(void *);
    void *object;
};

struct arena {
    struct chunk *chunks;
    struct deferred *deferred;
    char *free_at;
    size_t free_size, chunk_size;
    alignas(max_align_t) char first_chunk[];
};

void *memory_checked(void *allocated)
{
    if (!allocated) {
        fputs("rj-router: out of memory\n", stderr);
        abort();
    }
    return allocated;
}

struct arena *arena_new(void)
{
    struct arena *const arena = memory_checked(malloc(sizeof *arena + FIRST_CHUNK));
    *arena =
        (struct arena){.free_at = arena->first_chunk, .free_size = FIRST_CHUNK, .chunk_size = FIRST_CHUNK};
    return arena;
}

void arena_free(struct arena *arena)
{
    if (!arena)
        return;
    for (const struct deferred *deferred = arena->deferred; deferred; deferred = deferred->next)
        deferred->release(deferred->object);
    for (struct chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    free(arena);
}

void arena_leave_scope(struct arena *const *arena)
{
    arena_free(*arena);
}

static pthread_key_t thread_key;

static void end_thread(void *arena)
{
    arena_free(arena);
}

__attribute__((constructor)) static void make_thread_key(void)
{
    pthread_key_create(&thread_key, end_thread);
}

struct arena *arena_of_thread(void)
{
    if (!pthread_getspecific(thread_key))
        pthread_setspecific(thread_key, arena_new());
    return pthread_getspecific(thread_key);
}

static char *add_chunk(struct arena *arena, size_t size)
{
    struct chunk *const chunk = memory_checked(malloc(sizeof *chunk + size));
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    return chunk->bytes;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    const size_t padded = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    if (padded > arena->free_size) {
        arena->chunk_size = MIN(arena->chunk_size * 4, (size_t)LARGEST_CHUNK);
        if (padded > arena->chunk_size / 2)
            return memset(add_chunk(arena, size), 0, size);
        arena->free_at = add_chunk(arena, arena->chunk_size);
        arena->free_size = arena->chunk_size;
    }
    char *const bytes = arena->free_at;
    arena->free_at += padded;
    arena->free_size -= padded;
    return memset(bytes, 0, size);
}

void arena_defer(struct arena *arena, void (*release)(void *), void *object)
{
    arena->deferred = ARENA_MAKE(arena, struct deferred, arena->deferred, release, object);
}

void *array_room(struct arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity) {
        memset((char *)items + count * item_size, 0, item_size);
        return items;
    }
    *capacity = MAX(count * 2, item_size > 64 ? 1U : 4U);
    void *const grown = arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    return memcpy(arena_alloc(arena, size), bytes, size);
}
