/* The name table: open addressing with linear probing. */
#include "support/name.h"

#include "support/map.h"

static void grow(Arena *arena, NameTable *table) {
    uint32_t capacity = table->capacity ? 4 * table->capacity : 2048;
    Name **slots = NEW_ARRAY(arena, Name *, capacity);
    for (uint32_t i = 0; i < table->capacity; i++) {
        Name *name = table->slots[i];
        if (!name) continue;
        uint32_t at = name->hash & (capacity - 1);
        while (slots[at]) at = (at + 1) & (capacity - 1);
        slots[at] = name;
    }
    table->slots = slots;
    table->capacity = capacity;
}

Name *name_intern(Arena *arena, NameTable *table, const char *text, size_t length) {
    if (table->count >= table->capacity / 2) grow(arena, table);
    uint32_t hash = hash_bytes(text, length), mask = table->capacity - 1, at = hash & mask;
    for (Name *name; (name = table->slots[at]); at = (at + 1) & mask)
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0) return name;
    Name *name = arena_allocate(arena, offsetof(Name, text) + length + 1);
    name->hash = hash;
    name->length = (uint32_t)length;
    memcpy(name->text, text, length);
    table->count++;
    return table->slots[at] = name;
}
