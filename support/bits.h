/* Fixed-size bit sets, and views of a number's bits. */
#pragma once

#include "support/arena.h"

static inline size_t bits_words(size_t count) {
    return (count + 63) / 64;
}
static inline uint64_t *bits_new(Arena *arena, size_t count) {
    return NEW_ARRAY(arena, uint64_t, bits_words(count));
}
static inline bool bits_test(const uint64_t *set, size_t bit) {
    return set[bit / 64] >> bit % 64 & 1;
}
static inline void bits_set(uint64_t *set, size_t bit) {
    set[bit / 64] |= (uint64_t)1 << bit % 64;
}
static inline void bits_clear(uint64_t *set, size_t bit) {
    set[bit / 64] &= ~((uint64_t)1 << bit % 64);
}

/* The first member at or after `from`, or `count` if there is none. */
static inline uint32_t bits_next(const uint64_t *set, uint32_t count, uint32_t from) {
    for (; from < count; from = (from | 63) + 1) {
        uint64_t rest = set[from / 64] >> from % 64;
        if (rest) return from + (uint32_t)__builtin_ctzll(rest);
    }
    return count;
}

#define FOR_EACH_BIT(bit, set, count)                                                                                  \
    for (uint32_t bit = bits_next(set, count, 0); bit < (count); bit = bits_next(set, count, bit + 1))

/* `width` is 1 to 64. */
static inline uint64_t low_mask(unsigned width) {
    return UINT64_MAX >> (64 - width);
}
static inline int64_t sign_extend(uint64_t value, unsigned width) {
    return (int64_t)(value << (64 - width)) >> (64 - width);
}

typedef union NumberBits {
    float single;
    double twice;
    uint32_t word;
    uint64_t pair;
} NumberBits;

static inline uint32_t float_to_bits(float number) {
    return (NumberBits){.single = number}.word;
}
static inline float float_from_bits(uint32_t bits) {
    return (NumberBits){.word = bits}.single;
}
static inline uint64_t double_to_bits(double number) {
    return (NumberBits){.twice = number}.pair;
}
static inline double double_from_bits(uint64_t bits) {
    return (NumberBits){.pair = bits}.twice;
}
