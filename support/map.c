/* Open addressing with linear probing. Keys are stored plus one, so that zeroed memory is empty. */
#include "support/map.h"

uint32_t hash_bytes(const void *data, size_t length) {
    const unsigned char *bytes = data;
    uint64_t hash = length, word = 0;
    for (; length >= 8; bytes += 8, length -= 8) {
        memcpy(&word, bytes, 8);
        hash = hash_mix(hash, word);
    }
    for (word = 0; length; length--) word = word << 8 | *bytes++;
    return (uint32_t)hash_mix(hash, word);
}

static MapEntry *probe(const Map *map, uint64_t stored_key) {
    uint32_t mask = map->capacity - 1;
    for (uint32_t at = (uint32_t)hash_mix(0, stored_key) & mask;; at = (at + 1) & mask) {
        MapEntry *entry = &map->entries[at];
        if (entry->key == stored_key || !entry->key) return entry;
    }
}

static void grow(Arena *arena, Map *map) {
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 8;
    map->entries = NEW_ARRAY(arena, MapEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key) *probe(map, old.entries[i].key) = old.entries[i];
}

void *map_get(const Map *map, uint64_t key) {
    return map->count ? probe(map, key + 1)->value : NULL;
}

void map_put(Arena *arena, Map *map, uint64_t key, const void *value) {
    if (map->count >= map->capacity / 4 * 3) grow(arena, map);
    MapEntry *entry = probe(map, key + 1);
    map->count += !entry->key;
    *entry = (MapEntry){key + 1, (void *)value};
}
