/* Predication. Both arms of a short branch are run by every lane: pure operations as they are, accesses under a guard.
 * That saves the branch and its reconvergence, and lets the scheduler overlap the arms with their neighbours. */
#include "codegen/sm90/flow/flow.h"

#include "ir/analysis/flow/dominance.h"
#include "ir/builder.h"

enum { MOST_COST = 14, WIDE_PRODUCT_COST = 5, ATOMIC_COST = 8, TOO_COSTLY = 1000, MOST_NESTING = 3 };

static unsigned value_cost(const Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode == OP_JUMP || opcode == OP_EXTRACT || opcode == OP_BITCAST || opcode == OP_TRUNCATE) return 0;
    if (opcode_has(opcode, IS_ACCESS) && value->operation.ordering > ORDER_RELAXED) return TOO_COSTLY;
    if (opcode_has(opcode, IS_ACCESS)) return opcode == OP_LOAD || opcode == OP_STORE ? 1 : ATOMIC_COST;
    if (!opcode_has(opcode, IS_PURE)) return TOO_COSTLY;
    bool multiplies = opcode == OP_MUL || opcode == OP_MUL_HIGH_S || opcode == OP_MUL_HIGH_U;
    if (multiplies && value_type(value) == IR_I64) return WIDE_PRODUCT_COST;
    return value_type(value) == IR_F64 || opcode_has(opcode, IS_APPROXIMATE) ? 2 : 1;
}

static unsigned arm_cost(const Block *arm) {
    unsigned cost = arm->is_cold ? TOO_COSTLY : 0;
    for (const Value *value = arm->first; value && cost <= MOST_COST; value = value->next) cost += value_cost(value);
    return cost;
}

/* Where a successor leads if it is an arm, or else the successor itself. */
static Block *beyond(Block *successor) {
    return successor->predecessors.count == 1 && successor->successor_count == 1 ? successor->successors[0] : successor;
}

static void hoist_arm(Builder *builder, Block *arm, Value *condition) {
    FOR_EACH_VALUE (value, arm) {
        if (value == arm->last) break;
        bool is_access = opcode_has(value_opcode(value), IS_ACCESS);
        if (is_access && access_guard(value))
            value_set_operand(value, value->operand_count - 1,
                              build_binary(builder, OP_AND, condition, access_guard(value)));
        else if (is_access)
            value_append_operand(builder->function, value, condition);
        value_insert(value, builder->block, builder->before);
    }
}

static void flatten(Block *block, Block *join, Block *const ends[2]) {
    Function *function = block->function;
    Builder builder;
    builder_initialize(&builder, function, &function->module->context->scratch);
    builder.simplifies = false;
    builder.location = block->last->location;
    builder_move(&builder, block, block->last);
    Value *condition = operand(block->last, 0);
    if (ends[0] != block) hoist_arm(&builder, ends[0], condition);
    if (ends[1] != block) hoist_arm(&builder, ends[1], build_not(&builder, condition));

    unsigned kept = ends[0] == block; /* an arm, now empty, that goes on to the join */
    uint32_t edges[2] = {block_predecessor_index(join, ends[0]), block_predecessor_index(join, ends[1])};
    FOR_EACH_PHI (phi, join) {
        Value *if_true = operand(phi, edges[0]), *if_false = operand(phi, edges[1]);
        if (if_true == if_false) continue;
        Value *choice = build_select(&builder, condition, if_true, if_false);
        choice->variable = phi->variable;
        value_set_operand(phi, edges[kept], choice);
    }
    block_keep_successor(block, kept);
    if (ends[!kept] != block) block_drop_terminator(ends[!kept]);
    block_merge_successor(block);
}

static bool try_flatten(Block *block) {
    Block *first = block->successors[0], *second = block->successors[1], *join = beyond(first);
    if (join != beyond(second) || join == block) return false;
    Block *const ends[2] = {first == join ? block : first, second == join ? block : second};
    unsigned cost = 0;
    for (unsigned i = 0; i < 2; i++) cost += ends[i] == block ? 0 : arm_cost(ends[i]);
    uint32_t edges[2] = {block_predecessor_index(join, ends[0]), block_predecessor_index(join, ends[1])};
    for (const Value *phi = join->first; value_is(phi, OP_PHI) && cost <= MOST_COST; phi = phi->next)
        cost += operand(phi, edges[0]) != operand(phi, edges[1]);
    if (cost > MOST_COST) return false;
    flatten(block, join, ends);
    return true;
}

/* A block grows for as long as it can, so that each value is moved only a few times. */
static void grow(Block *block, unsigned depth) {
    for (;;) {
        if (block->successor_count == 1) {
            const Block *next = block->successors[0];
            if (next->predecessors.count != 1 || next == block) return;
            block_merge_successor(block);
            continue;
        }
        for (uint32_t i = 0; i < block->successor_count && depth < MOST_NESTING; i++)
            if (block->successors[i]->predecessors.count == 1) grow(block->successors[i], depth + 1);
        if (block->successor_count != 2 || !try_flatten(block)) return;
    }
}

void flatten_branches(Function *function) {
    function_order_blocks(function);
    FOR_EACH (Block *, block, &function->blocks)
        if (block->first) grow(block, 0);
}
