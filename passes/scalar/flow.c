/* One sweep over the blocks for each kind of change. */
#include "passes/scalar/flow.h"

#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/values/range.h"
#include "passes/edit/edges.h"

enum { MAX_THREADED_VALUES = 8, MAX_BYPASSED_EDGES = 16 };

static bool is_dead_end(const Block *block) {
    return value_is(block->first, OP_UNREACHABLE);
}

static bool fold_branch(Block *block) {
    if (block->successor_count != 2) return false;
    Value *condition = operand(block->last, 0);
    if (value_is(condition, OP_CONSTANT) || value_is(condition, OP_UNDEFINED))
        block_keep_successor(block, !value_is_constant(condition, 1));
    else if (is_dead_end(block->successors[0]) || is_dead_end(block->successors[1]))
        block_keep_successor(block, is_dead_end(block->successors[0]));
    else
        return false;
    return true;
}

static bool absorb_successors(Block *block) {
    bool changed = false;
    while (block->successor_count == 1 && block->successors[0]->predecessors.count == 1 &&
           block->successors[0] != block) {
        block_merge_successor(block);
        changed = true;
    }
    return changed;
}

static bool phis_agree(const Block *block, const Block *a, const Block *b) {
    FOR_EACH_PHI (phi, block)
        if (phi_operand_from(phi, a) != phi_operand_from(phi, b)) return false;
    return true;
}

/* An empty block before a loop's header stays: it is the preheader, or the latch where the loop's threads meet. */
static bool bypass_if_empty(Block *block) {
    if (!block->first || !value_is(block->first, OP_JUMP) || block->predecessors.count > MAX_BYPASSED_EDGES)
        return false;
    Block *target = block->successors[0];
    bool is_back_edge = target->index <= block->index;
    if (target == block || (is_back_edge ? block->predecessors.count > 1 : closes_cycle(target))) return false;
    bool changed = false;
    for (uint32_t i = block->predecessors.count; i--;) {
        Block *from = block->predecessors.items[i];
        uint32_t successor = successor_index(from, block);
        if (from->successor_count == 1 || from->successors[!successor] != target)
            redirect_edge_like(from, successor, target, block);
        else if (phis_agree(target, from, block))
            block_keep_successor(from, !successor);
        else
            continue;
        changed = true;
    }
    if (changed && !block->predecessors.count) block_drop_terminator(block);
    return changed;
}

static const Value *seen_from(const Value *value, const Block *block, uint32_t predecessor) {
    return value_is(value, OP_PHI) && value->block == block ? operand(value, predecessor) : value;
}

static bool is_decided_from(const Block *block, uint32_t predecessor) {
    const Value *condition = operand(block->last, 0);
    if (condition->block != block) return false;
    if (value_opcode(condition) < OP_EQ || value_opcode(condition) > OP_LE_U)
        return value_is(seen_from(condition, block, predecessor), OP_CONSTANT);
    return value_is(seen_from(operand(condition, 0), block, predecessor), OP_CONSTANT) &&
           value_is(seen_from(operand(condition, 1), block, predecessor), OP_CONSTANT);
}

static bool is_small_and_pure(const Block *block) {
    uint32_t count = 0;
    for (const Value *value = block->first; value != block->last; value = value->next)
        if (++count > MAX_THREADED_VALUES || !(value_is(value, OP_PHI) || opcode_has(value_opcode(value), IS_PURE)))
            return false;
    return true;
}

/* A predecessor that decides the block's branch goes straight to its outcome. Only pure values are duplicated. */
static bool thread_jumps(Pass *pass, Block *block) {
    if (block->successor_count != 2 || !has_phis(block) || closes_cycle(block)) return false;
    if (block->predecessors.count > MAX_BYPASSED_EDGES || !is_small_and_pure(block)) return false;
    for (uint32_t i = 0; i < 2; i++)
        if (block->successors[i]->index <= block->index) return false;
    bool changed = false;
    for (uint32_t i = block->predecessors.count; i-- && block->predecessors.count > 1;) {
        if (!is_decided_from(block, i)) continue;
        Block *from = block->predecessors.items[i];
        if (from->successor_count == 2) from = block_split_edge(from, successor_index(from, block));
        duplicate_into_predecessor(pass, block, from);
        changed = true;
    }
    return changed;
}

/* What only rare blocks lead to is rare, and what a common block always leads to is not. */
static void spread_coldness(Block *block) {
    bool has_common_way_in = !block->index;
    FOR_EACH (Block *, predecessor, &block->predecessors) {
        if (predecessor->index >= block->index || predecessor->is_cold) continue;
        has_common_way_in = true;
        block->is_cold &= predecessor->successor_count == 2;
    }
    block->is_cold |= !has_common_way_in;
}

bool simplify_flow(Pass *pass) {
    Function *function = pass->function;
    if (function->blocks.count == 1) return false;
    bool changed = false;
    FOR_EACH (Block *, block, &function->blocks) changed |= fold_branch(block);
    function_order_blocks(function);
    FOR_EACH (Block *, block, &function->blocks) spread_coldness(block);
    for (uint32_t i = 0, count = function->blocks.count; i < count; i++)
        changed |= thread_jumps(pass, function->blocks.items[i]);
    function_order_blocks(function);
    FOR_EACH (Block *, block, &function->blocks) changed |= absorb_successors(block);
    function_order_blocks(function);
    bool has_bypassed = false;
    for (uint32_t i = function->blocks.count; --i;) has_bypassed |= bypass_if_empty(function->blocks.items[i]);
    function_order_blocks(function);
    if (!has_bypassed) return changed;
    FOR_EACH (Block *, block, &function->blocks) absorb_successors(block);
    function_order_blocks(function);
    return true;
}
