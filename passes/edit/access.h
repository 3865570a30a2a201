/* Taking loads and stores apart, and putting them together. */
#pragma once

#include "passes/pass.h"

enum { WORD_SIZE = 4, MAX_LANES = 4, MAX_ACCESS_SIZE = 16 };

/* The operation that moves one element of this many bytes, up to eight, as an unsigned integer. */
Operation integer_access(Space space, unsigned size);

/* Replaces what a load gives, lane by lane, and removes it. */
void replace_load(Value *load, Value *const *lanes);

/* Builds a store of as many values as the operation has lanes. */
Value *build_lanes_store(Builder *builder, Operation access, Value *address, int64_t offset, Value *const *lanes);

/* The value that a load of this kind gives, out of a register whose bytes from `offset` on are those in memory. */
Value *build_bytes_as(Builder *builder, const Operation *load, Value *bits, unsigned offset);

/* Puts `size` bytes from the low end of `part` at `offset` in `whole`, an integer that is zero there. */
Value *build_insert_bytes(Builder *builder, Value *whole, Value *part, unsigned size, unsigned offset);

/* The largest power of two, up to MAX_ACCESS_SIZE, that divides the number. */
static inline unsigned alignment_of(uint64_t number) {
    return 1U << __builtin_ctzll(number | MAX_ACCESS_SIZE);
}

/* The operation that loads or stores one lane of an access. */
Operation element_access(const Value *access, unsigned lane);
