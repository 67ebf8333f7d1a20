/* A hash table from exact strings to pointers, in an arena. Zeroed, it is empty. Keys are not copied. */
#pragma once

#include "base/memory.h"

struct map {
    struct map_slot *slots;
    size_t count, capacity;
};

void *map_get(const struct map *map, const char *key);
void map_put(struct arena *arena, struct map *map, const char *key, const void *value);
/* The record under the key. If there is none, a zeroed one is added under a copy of the key. */
void *map_obtain(struct arena *arena, struct map *map, const char *key, size_t size);
/* For use as a set: adds the key, and says whether it was new. */
bool map_add(struct arena *arena, struct map *map, const char *key);
/* Fast, but an attacker can find collisions. */
uint64_t map_hash(const char *key);
