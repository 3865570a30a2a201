/* Which values are the same in all the lanes of a warp that compute them together, and where lanes part and meet. */
#pragma once

#include "ir/analysis/flow/loops.h"

typedef struct Uniformity {
    uint64_t *divergent_values; /* by value id */
    uint64_t
        *joins; /* by block index: lanes that have parted may arrive here by different ways or at different times */
    uint64_t *split_blocks; /* by block index: may run with only some of the lanes that entered and have not left the
                               function */
    bool is_irreducible;    /* then nothing is known, and everything counts as divergent */
} Uniformity;

/* Finds the loops too. It assumes that lanes wait for one another at each join. */
Uniformity function_find_uniformity(Function *function, Arena *arena);

bool value_is_divergent(const Uniformity *uniformity, const Value *value);

/* The outermost loop that is left on the way from a block's immediate dominator to the block, or NULL. */
const Loop *loop_left_before(const Block *block);

/* Whether the block ends the launch, or does nothing but end the thread. Lanes that branch there part from no one. */
bool block_ends_lanes(const Block *block);
