/* Changes to the flow graph that several passes make. All keep SSA form. */
#pragma once

#include "passes/pass.h"

/* Leads an edge to `to` instead, whose phis get what they get from `model`, one of its predecessors. */
void redirect_edge_like(Block *from, uint32_t successor, Block *to, const Block *model);

/* Gathers these edges into the block in a new block, which jumps to it. */
Block *gather_predecessors(Pass *pass, Block *block, const BlockList *predecessors);

/* Gives one predecessor, which ends in a jump, its own copy of the block. The copy is appended to it. */
void duplicate_into_predecessor(Pass *pass, Block *block, Block *predecessor);

/* Moves the value and all after it to a new block, and leaves the builder at the open end of the old one. */
Block *split_before(Pass *pass, Value *value);

/* Both end the builder's block and move it on: to `next`, or to a new block where the condition holds. */
void continue_in(Builder *builder, Block *next);
void continue_if(Builder *builder, Value *condition, Block *otherwise);

/* A phi in a block with two predecessors, which gets these from the first and the second. */
Value *join_values(Block *block, Value *first, Value *second);

static inline uint32_t successor_index(const Block *from, const Block *to) {
    return from->successors[0] != to;
}
static inline Value *phi_operand_from(const Value *phi, const Block *predecessor) {
    return operand(phi, block_predecessor_index(phi->block, predecessor));
}
static inline bool has_phis(const Block *block) {
    return value_is(block->first, OP_PHI);
}

/* Whether an edge comes from this block or a later one. The blocks are in order. */
static inline bool closes_cycle(const Block *block) {
    FOR_EACH (Block *, predecessor, &block->predecessors)
        if (predecessor->index >= block->index) return true;
    return false;
}
