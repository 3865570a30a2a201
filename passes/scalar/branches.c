/* Turns short branches into straight code: an `if` with cheap arms into selects, and the two branches of `a && b` into
 * one. A branch costs a GPU several instructions, and a diverged warp runs both arms anyway. */
#include "passes/edit/edges.h"

enum { MAX_COST = 10, MAX_CONDITION_COST = 5, TOO_COSTLY = 1000 };

static uint32_t speculation_cost(const Value *value) {
    Opcode opcode = value_opcode(value);
    /* Parameters are always there to be read. */
    if (opcode == OP_LOAD && !value->operation.lanes)
        return value->operation.space == SPACE_PARAMETER && value_is(operand(value, 0), OP_PARAMETER) ? 0 : TOO_COSTLY;
    if (!opcode_has(opcode, IS_PURE) || opcode_has(opcode, IS_EXPENSIVE)) return TOO_COSTLY;
    if (opcode == OP_BITCAST || opcode == OP_TRUNCATE || opcode == OP_FNEG || opcode == OP_FABS) return 0;
    return opcode_has(opcode, IS_APPROXIMATE) || value->operation.source == IR_F64 ? 2 : 1;
}

static uint32_t block_cost(const Block *block) {
    if (block->predecessors.count != 1 || block->is_cold) return TOO_COSTLY;
    uint32_t cost = 0;
    for (const Value *value = block->first; value != block->last && cost <= MAX_COST; value = value->next)
        cost += speculation_cost(value);
    return cost;
}

static void move_up(Block *arm, Block *block) {
    while (arm->first != arm->last) value_insert(arm->first, block, block->last);
}

static uint32_t count_differing_phis(const Block *join, const Block *a, const Block *b) {
    uint32_t count = 0;
    FOR_EACH_PHI (phi, join) count += phi_operand_from(phi, a) != phi_operand_from(phi, b);
    return count;
}

static void aim_builder(Pass *pass, Block *block) {
    builder_move(&pass->builder, block, block->last);
    pass->builder.location = block->last->location;
}

/* Gives the join's phis, on the edge from `kept`, the choice between what comes from `sides`. */
static void select_incoming(Pass *pass, Block *join, Value *condition, Block *const sides[2], const Block *kept) {
    uint32_t index = block_predecessor_index(join, kept);
    FOR_EACH_PHI (phi, join) {
        Value *yes = phi_operand_from(phi, sides[0]), *no = phi_operand_from(phi, sides[1]);
        Value *chosen = yes == no ? yes : build_select(&pass->builder, condition, yes, no);
        if (!chosen->variable && chosen->block) chosen->variable = phi->variable;
        value_set_operand(phi, index, chosen);
    }
}

static Block *past_arm(Block *block) {
    return block->predecessors.count == 1 && block->successor_count == 1 ? block->successors[0] : block;
}

static bool is_short(const Block *block) {
    const Value *value = block->first;
    for (unsigned count = 0; value && count < 3 * MAX_COST; count++) value = value->next;
    return !value;
}

static bool convert_to_selects(Pass *pass, Block *block) {
    Block *join = past_arm(block->successors[0]), *sides[2];
    if (join != past_arm(block->successors[1]) || join == block) return false;
    uint32_t cost = 0;
    for (uint32_t i = 0; i < 2; i++) {
        sides[i] = block->successors[i] == join ? block : block->successors[i];
        if (sides[i] != block) cost += block_cost(sides[i]);
    }
    if (cost > MAX_COST || cost + count_differing_phis(join, sides[0], sides[1]) > MAX_COST) return false;

    for (uint32_t i = 0; i < 2; i++)
        if (sides[i] != block) move_up(sides[i], block);
    aim_builder(pass, block);
    select_incoming(pass, join, operand(block->last, 0), sides, sides[0]);
    block_keep_successor(block, 0);
    if (sides[1] != block) block_drop_terminator(sides[1]);
    if (sides[0] != block) block_merge_successor(block);
    /* An enclosing branch may now be short too. A long join is left for later, when moving it once will do. */
    if (join->predecessors.count == 1 && is_short(join)) block_merge_successor(block);
    return true;
}

/* The block branches to `inner` or to a common block, and `inner` to that same block or on. */
static bool merge_conditions(Pass *pass, Block *block, uint32_t way) {
    Block *inner = block->successors[way], *common = block->successors[!way];
    if (inner->successor_count != 2 || inner == block) return false;
    if (inner->successors[0] != common && inner->successors[1] != common) return false;
    uint32_t cost = block_cost(inner), onward = !successor_index(inner, common);
    if (cost > MAX_CONDITION_COST || cost + count_differing_phis(common, block, inner) > MAX_CONDITION_COST)
        return false;

    Builder *builder = &pass->builder;
    move_up(inner, block);
    aim_builder(pass, block);
    Value *outer_condition = operand(block->last, 0), *inner_condition = operand(inner->last, 0);
    select_incoming(pass, common, outer_condition, (Block *[]){way ? block : inner, way ? inner : block}, inner);
    /* The inner branch keeps its sense: its condition matters only when the outer one leads to it. */
    Value *gate = way == onward ? outer_condition : build_not(builder, outer_condition);
    value_set_operand(inner->last, 0, build_binary(builder, onward ? OP_OR : OP_AND, gate, inner_condition));
    block_keep_successor(block, way);
    block_merge_successor(block);
    return true;
}

bool convert_branches(Pass *pass) {
    bool changed = false;
    /* Last first, so that inner branches are gone when the outer ones are weighed. */
    for (uint32_t i = pass->function->blocks.count; i--;) {
        Block *block = pass->function->blocks.items[i];
        while (block->successor_count == 2 && (convert_to_selects(pass, block) || merge_conditions(pass, block, 0) ||
                                               merge_conditions(pass, block, 1)))
            changed = true;
    }
    return changed;
}
