#include "base/map.h"

#include <string.h>

struct map_slot {
    const char *key;
    const void *value;
};

uint64_t map_hash(const char *key)
{
    uint64_t hash = 0xCBF29CE484222325U; /* FNV-1a */
    for (const char *at = key; *at; at++)
        hash = (hash ^ (unsigned char)*at) * 0x100000001B3U;
    return hash ^ hash >> 32;
}

static struct map_slot *find_slot(const struct map *map, const char *key)
{
    for (uint64_t hash = map_hash(key);; hash++) {
        struct map_slot *const slot = &map->slots[hash & (map->capacity - 1)];
        if (!slot->key || strcmp(slot->key, key) == 0)
            return slot;
    }
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? (void *)find_slot(map, key)->value : NULL;
}

static void grow(struct arena *arena, struct map *map)
{
    const struct map old = *map;
    map->capacity = MAX(old.capacity * 2, 8U);
    map->slots = arena_alloc(arena, map->capacity * sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *find_slot(map, old.slots[i].key) = old.slots[i];
}

void map_put(struct arena *arena, struct map *map, const char *key, const void *value)
{
    if (map->count * 2 >= map->capacity)
        grow(arena, map);
    struct map_slot *const slot = find_slot(map, key);
    map->count += !slot->key;
    *slot = (struct map_slot){key, value};
}

bool map_add(struct arena *arena, struct map *map, const char *key)
{
    const bool is_new = !map_get(map, key);
    if (is_new)
        map_put(arena, map, key, key);
    return is_new;
}

void *map_obtain(struct arena *arena, struct map *map, const char *key, size_t size)
{
    if (!map_get(map, key))
        map_put(arena, map, arena_copy(arena, key, strlen(key) + 1), arena_alloc(arena, size));
    return map_get(map, key);
}
