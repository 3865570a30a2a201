/* A hash map from 64-bit keys, or pointers, to pointers. A zeroed Map is empty.
 * It cannot be iterated, so that no output depends on an address. */
#pragma once

#include "support/arena.h"

typedef struct MapEntry {
    uint64_t key;
    void *value;
} MapEntry;

typedef struct Map {
    MapEntry *entries;
    uint32_t count, capacity;
} Map;

static inline uint64_t hash_mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 32;
}

uint32_t hash_bytes(const void *data, size_t length);

/* The value of an absent key is NULL. The key UINT64_MAX is reserved. */
void *map_get(const Map *map, uint64_t key);
void map_put(Arena *arena, Map *map, uint64_t key, const void *value);

static inline void *map_get_pointer(const Map *map, const void *key) {
    return map_get(map, (uintptr_t)key);
}
static inline void map_put_pointer(Arena *arena, Map *map, const void *key, const void *value) {
    map_put(arena, map, (uintptr_t)key, value);
}
