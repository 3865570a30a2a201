/* Run-time tests of an address's alignment. */
#pragma once

#include "passes/pass.h"

typedef struct Alignment {
    Value *stray_bits; /* an i32; if it is zero, the address is `offset` past a multiple of the width */
    uint64_t offset;
} Alignment;

/* Builds the test at the builder. Returns false if threads would not agree on it. `width` is a power of two, at
 * most 16. */
bool find_alignment(Builder *builder, Value *address, unsigned width, Alignment *alignment);
