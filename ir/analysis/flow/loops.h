/* Natural loops and their nesting. A cycle with two entries is no loop. */
#pragma once

#include "ir/ir.h"

typedef struct Loop {
    Block *header;
    struct Loop *parent;
    BlockList blocks;           /* in block order, so the header first; those of inner loops too */
    BlockList latches;          /* the blocks that go back to the header */
    uint32_t depth;             /* 1 for an outermost loop */
    uint32_t number, nest_size; /* it and the loops inside it have `nest_size` numbers in a row, its own first */
    bool is_innermost;
} Loop;

typedef VECTOR(Loop *) LoopList;

/* Finds dominators, sets each block's `loop` to its innermost one, and lists the loops, inner before outer.
 * All of this is valid for as long as `arena` keeps it, and until an edge changes. */
LoopList function_find_loops(Function *function, Arena *arena);

static inline bool loop_contains(const Loop *loop, const Block *block) {
    return block->loop && block->loop->number - loop->number < loop->nest_size;
}
static inline uint32_t block_loop_depth(const Block *block) {
    return block->loop ? block->loop->depth : 0;
}

/* The order in which to emit the blocks: block order, but with each loop in one piece and cold blocks last. */
BlockList function_layout(Function *function, Arena *arena);
