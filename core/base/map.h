/* A hash table from text to pointer, in an arena. A zeroed one is empty. Keys are borrowed. */
#ifndef ASSAY_MAP_H
#define ASSAY_MAP_H

#include "core/base/arena.h"

typedef struct {
    struct assay_map_slot *slots;
    size_t count, capacity;
} assay_map;

/* Makes room for `count` keys in all. */
void assay_map_reserve(assay_arena *arena, assay_map *map, size_t count);

/* NULL if the key is absent. Threads may share a map that nobody changes. */
void *assay_map_get(const assay_map *map, assay_str key);

/* Returns the value that was there, or NULL. Putting NULL removes the key. */
void *assay_map_put(assay_arena *arena, assay_map *map, assay_str key, void *value);

/* Gives each key, in no fixed order. Start `cursor` at 0. False after the last. */
bool assay_map_next(const assay_map *map, size_t *cursor, assay_str *key);

#endif
