/* Block order and dominators. Each is computed again only after an edge has changed. */
#pragma once

#include "ir/ir.h"

/* Drops unreachable blocks and sorts the rest into reverse postorder, a branch's first successor first. */
void function_order_blocks(Function *function);

/* Orders the blocks and fills in their dominator tree, children in block order. */
void function_find_dominators(Function *function);

/* A block dominates itself. */
static inline bool block_dominates(const Block *above, const Block *below) {
    return above->tree_enter <= below->tree_enter && below->tree_leave <= above->tree_leave;
}

Block *common_dominator(Block *a, Block *b);

/* The next block in a preorder walk of the dominator tree from the entry, or NULL. */
Block *next_in_dominator_tree(const Block *block);

/* Each block's immediate dominator, by index, with the function left as it is. NULL for one that cannot be reached. */
Block **function_list_dominators(const Function *function, Arena *arena);

/* Orders the blocks and returns each one's immediate post-dominator, by index: NULL where paths meet only
 * by leaving the function, or never leave it. */
Block **function_find_post_dominators(Function *function, Arena *arena);
