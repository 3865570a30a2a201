/* Seeded random numbers (SplitMix64), the same on every machine. */
#pragma once

#include "support/arena.h"

typedef struct Random {
    uint64_t state;
} Random;

static inline uint64_t random_bits(Random *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}
static inline uint32_t random_below(Random *random, uint32_t bound) {
    return random_bits(random) % bound;
}
static inline bool one_in(Random *random, uint32_t odds) {
    return random_below(random, odds) == 0;
}

#define PICK(random, array) ((array)[random_below(random, COUNT_OF(array))])
#define PICK_OF(random, ...) PICK(random, ((const int[]){__VA_ARGS__}))

/* Mostly numbers at which arithmetic has corner cases: small ones, and the neighbours of powers of two. */
uint64_t random_integer(Random *random, unsigned width);

/* The bits of a float of 32 or 64 bits. A wild one is often a zero, a denormal, an infinity, a NaN or extreme. */
uint64_t random_float(Random *random, unsigned width, bool wild);
