/* Vectors double, in place when they are the arena's latest allocation. */
#include "support/vector.h"

enum { FIRST_ITEMS = 4, FIRST_BYTES = 32 };

void *vector_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t needed, size_t item_size) {
    size_t grown = *capacity ? 2 * (size_t)*capacity : item_size == 1 ? FIRST_BYTES : FIRST_ITEMS;
    if (grown < needed) grown = needed;
    /* Asking for more than any machine has reports the overflow as exhausted memory. */
    size_t size = grown > UINT32_MAX ? SIZE_MAX / 2 : align_up(grown * item_size, 8);
    size_t old_size = align_up(*capacity * item_size, 8);
    *capacity = (uint32_t)grown;
    if (items && (char *)items + old_size == arena->next && size - old_size <= (size_t)(arena->end - arena->next)) {
        arena->next += size - old_size;
        return items;
    }
    void *moved = arena_reserve(arena, size);
    return items ? memcpy(moved, items, count * item_size) : moved;
}
