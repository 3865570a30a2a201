/* Dominance frontiers, which say where a variable needs phis. Finding them changes nothing in the function. */
#pragma once

#include "ir/ir.h"

/* Both are by block index. */
typedef struct Frontiers {
    Block **dominators; /* NULL for the entry and for a block that cannot be reached */
    BlockList *lists;
} Frontiers;

Frontiers function_find_frontiers(const Function *function, Arena *arena);

/* The set of blocks where paths from different ones of `sources`, or from the entry, first meet. */
Map find_meetings_of(const Frontiers *frontiers, const BlockList *sources, Arena *arena);
