/* Growable arrays in an arena. A zeroed vector is empty. The macros evaluate `vector` more than once. */
#pragma once

#include "support/arena.h"

#define VECTOR(Type)                                                                                                   \
    struct {                                                                                                           \
        Type *items;                                                                                                   \
        uint32_t count, capacity;                                                                                      \
    }

/* Returns the items, moved to where there is room for `needed` of them. */
void *vector_grow(Arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t needed, size_t item_size);

#define vector_reserve(arena, vector, needed)                                                                          \
    ((size_t)(needed) > (vector)->capacity                                                                             \
         ? (void)((vector)->items = vector_grow(arena, (vector)->items, (vector)->count, &(vector)->capacity, needed,  \
                                                sizeof *(vector)->items))                                              \
         : (void)0)

/* The item is evaluated first, so computing it may itself push to the vector. */
#define vector_push(arena, vector, ...)                                                                                \
    do {                                                                                                               \
        __typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                                                          \
        vector_reserve(arena, vector, (vector)->count + 1);                                                            \
        (vector)->items[(vector)->count++] = pushed_;                                                                  \
    } while (0)

#define vector_pop(vector) ((vector)->items[--(vector)->count])
#define vector_last(vector) ((vector)->items[(vector)->count - 1])

/* FOR_EACH(Block *, block, &function->blocks) visits copies of the items, those pushed meanwhile too. */
#define FOR_EACH(Type, item, vector)                                                                                   \
    for (uint32_t item##_index = 0, item##_more = 1; item##_more && item##_index < (vector)->count; item##_index++)    \
        for (Type item = (item##_more = 0, (vector)->items[item##_index]); !item##_more; item##_more = 1)

/* How many items have a `field` of at most `key`. They are in ascending order of it, and it is unsigned. */
#define vector_rank(vector, field, key)                                                                                \
    ((vector)->count ? rank_among(&(vector)->items->field, sizeof(vector)->items->field, sizeof *(vector)->items,      \
                                  (vector)->count, key)                                                                \
                     : 0)

static inline uint32_t rank_among(const void *first, size_t size, size_t stride, uint32_t count, uint64_t key) {
    uint32_t low = 0;
    while (count) {
        uint32_t half = count / 2;
        const void *at = (const char *)first + (low + half) * stride;
        bool is_before = (size == sizeof(uint64_t) ? *(const uint64_t *)at : *(const uint32_t *)at) <= key;
        low += is_before ? count - half : 0;
        count = half;
    }
    return low;
}
