/* Open addressing with linear probing. */
#include "core/base/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MIN_CAPACITY = 8
};

typedef struct assay_map_slot {
    assay_str key; /* A free slot has no `ptr`. */
    void *value;
} slot;

/* Users choose the keys, so they must not be able to choose collisions. Address-space
 * randomization gives each process its own seed, with no I/O. */
static size_t hash(assay_str key)
{
    static const char anchor;
    return (size_t)XXH3_64bits_withSeed(key.ptr, key.len, (uintptr_t)&anchor);
}

static slot *find(const assay_map *map, assay_str key)
{
    size_t mask = map->capacity - 1, i = hash(key) & mask;
    while (map->slots[i].key.ptr && !assay_str_equal(map->slots[i].key, key))
        i = (i + 1) & mask;
    return &map->slots[i];
}

void assay_map_reserve(assay_arena *arena, assay_map *map, size_t count)
{
    if (count <= map->capacity / 2)
        return;
    assay_map grown = {.count = map->count, .capacity = MIN_CAPACITY};
    while (grown.capacity / 2 < count)
        grown.capacity *= 2;
    grown.slots = ASSAY_NEW_ARRAY(arena, slot, grown.capacity);
    for (size_t i = 0; i < map->capacity; i++)
        if (map->slots[i].key.ptr)
            *find(&grown, map->slots[i].key) = map->slots[i];
    *map = grown;
}

void *assay_map_get(const assay_map *map, assay_str key)
{
    return map->count ? find(map, key)->value : NULL;
}

void *assay_map_put(assay_arena *arena, assay_map *map, assay_str key, void *value)
{
    assay_map_reserve(arena, map, map->count + 1);
    slot *s = find(map, key);
    if (!s->key.ptr) {
        s->key = key.ptr ? key : ASSAY_STR("");
        map->count++;
    }
    void *previous = s->value;
    s->value = value;
    return previous;
}

bool assay_map_next(const assay_map *map, size_t *cursor, assay_str *key)
{
    while (*cursor < map->capacity) {
        const slot *s = &map->slots[(*cursor)++];
        *key = s->key;
        if (s->value)
            return true;
    }
    return false;
}
