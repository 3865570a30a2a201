/* The clean-up that follows most passes. A walk down the dominator tree sends each value through the builder again,
 * which folds it and finds its equals, and decides conditions from the branches above them. The walk ignores edges that
 * it has found dead, so a chain of constant branches falls in one round. */
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/values/conditions.h"
#include "passes/edit/dead.h"
#include "passes/scalar/flow.h"

enum { MAX_ROUNDS = 6, MAX_PHIS_COMPARED = 16 };

typedef struct Simplifier {
    Pass *pass;
    uint64_t *is_dead; /* by block index */
    Facts facts;
    bool changed;
    bool has_more; /* another round would find something */
} Simplifier;

static bool is_edge_dead(const Simplifier *simplifier, const Block *from, const Block *to) {
    if (bits_test(simplifier->is_dead, from->index)) return true;
    return from->successor_count == 2 && value_is_constant(operand(from->last, 0), from->successors[0] != to);
}

static bool is_reachable(const Simplifier *simplifier, const Block *block) {
    FOR_EACH (Block *, predecessor, &block->predecessors)
        if (!is_edge_dead(simplifier, predecessor, block) && !block_dominates(block, predecessor)) return true;
    return !block->index;
}

/* The only value that the phi can take, or NULL. An undefined operand may as well be that value, where it is in reach.
 */
static Value *phi_outcome(const Simplifier *simplifier, const Value *phi) {
    Value *only = NULL, *undefined = NULL;
    for (uint32_t i = 0; i < phi->operand_count; i++) {
        Value *incoming = operand(phi, i);
        if (incoming == phi || incoming == only) continue;
        if (is_edge_dead(simplifier, phi->block->predecessors.items[i], phi->block)) continue;
        if (value_is(incoming, OP_UNDEFINED))
            undefined = incoming;
        else if (only)
            return NULL;
        else
            only = incoming;
    }
    /* In a cycle that only dead edges enter, the phi would become its own successor. */
    if (only && only->block && only->block->index >= phi->block->index) return NULL;
    if (!only || !undefined || !only->block) return only ? only : undefined;
    return block_dominates(only->block, phi->block) ? only : NULL;
}

/* Two counters that start alike and take the same step are equal too. */
static bool are_same_incoming(const Value *a, const Value *x, const Value *b, const Value *y) {
    if (x == y || (x == a && y == b)) return true;
    return (value_is(x, OP_ADD) || value_is(x, OP_POINTER_ADD)) && operation_equal(&x->operation, &y->operation) &&
           operand(x, 0) == a && operand(y, 0) == b && operand(x, 1) == operand(y, 1);
}

static Value *earlier_equal_phi(const Value *phi) {
    Value *other = phi->previous;
    for (unsigned compared = 0; other && compared < MAX_PHIS_COMPARED; other = other->previous, compared++) {
        uint32_t same = 0;
        while (same < phi->operand_count && are_same_incoming(phi, operand(phi, same), other, operand(other, same)))
            same++;
        if (same == phi->operand_count && value_type(other) == value_type(phi)) return other;
    }
    return NULL;
}

static void replace(Simplifier *simplifier, Value *value, Value *replacement) {
    FOR_EACH_USE (use, value)
        if (value_is(use->user, OP_PHI) && use->user != value && block_dominates(use->user->block, value->block) &&
            (!replacement->block || value_is(replacement, OP_PHI)))
            simplifier->has_more = true;
    value_replace(value, replacement);
    simplifier->changed = true;
}

static const Facts *facts_at(Simplifier *simplifier, const Block *block) {
    if (simplifier->facts.block != block) collect_facts(&simplifier->facts, block);
    return &simplifier->facts;
}

/* A `char` or `short` counter that its loop's test keeps from wrapping needs no narrowing. Returns its sum, or NULL. */
static Value *unnarrowed_step(Simplifier *simplifier, const Value *value) {
    Range kept = {INT8_MIN, INT8_MAX};
    if (value_is(value, OP_SIGN_EXTEND16))
        kept = (Range){INT16_MIN, INT16_MAX};
    else if (value_is(value, OP_AND) &&
             (value_is_constant(operand(value, 1), UINT8_MAX) || value_is_constant(operand(value, 1), UINT16_MAX)))
        kept = (Range){0, operand(value, 1)->immediate};
    else if (!value_is(value, OP_SIGN_EXTEND8))
        return NULL;
    Value *sum = operand(value, 0);
    if (!value_is(sum, OP_ADD) || value_type(sum) != IR_I32 || !value_is(operand(sum, 0), OP_PHI) ||
        !value_is(operand(sum, 1), OP_CONSTANT))
        return NULL;
    int64_t step = constant_signed(operand(sum, 1));
    Range before = range_given(facts_at(simplifier, value->block), operand(sum, 0));
    return range_is_within(before, kept.low - step, kept.high - step) ? sum : NULL;
}

static void decide_operand(Simplifier *simplifier, Value *user, uint32_t index) {
    const Value *condition = operand(user, index);
    if (!condition->block) return;
    Truth truth = decide_predicate(facts_at(simplifier, user->block), condition);
    if (!truth) return;
    value_set_operand(user, index, value_constant(user->block->function, IR_PREDICATE, truth == TRUTH_TRUE));
    simplifier->changed = true;
}

static void simplify_branch(Simplifier *simplifier, Block *block) {
    Value *branch = block->last, *condition = operand(branch, 0);
    if (value_is(condition, OP_XOR) && value_is_constant(operand(condition, 1), 1)) {
        block_swap_successors(block);
        value_set_operand(branch, 0, operand(condition, 0));
        simplifier->changed = true;
    }
    decide_operand(simplifier, branch, 0);
    simplifier->has_more |= value_is_floating(operand(branch, 0));
}

static void simplify_value(Simplifier *simplifier, Value *value) {
    Value *simpler = NULL;
    if (value_is(value, OP_PHI)) {
        simpler = phi_outcome(simplifier, value);
        if (!simpler) simpler = earlier_equal_phi(value);
    } else if (opcode_has(value_opcode(value), IS_PURE | IS_ACCESS)) {
        bool is_logic = value_type(value) == IR_PREDICATE && (value_is(value, OP_AND) || value_is(value, OP_OR));
        if (is_logic || value_is(value, OP_SELECT)) decide_operand(simplifier, value, 0);
        if (is_logic) decide_operand(simplifier, value, 1);
        simpler = unnarrowed_step(simplifier, value);
        if (!simpler) simpler = builder_simplify(&simplifier->pass->builder, value);
    }
    if (simpler && simpler != value) replace(simplifier, value, simpler);
}

static void simplify_values(Simplifier *simplifier) {
    Function *function = simplifier->pass->function;
    function_find_dominators(function);
    simplifier->facts.block = NULL;
    simplifier->is_dead = bits_new(simplifier->pass->arena, function->blocks.count);
    builder_move(&simplifier->pass->builder, function_entry(function), NULL);
    for (Block *block = function_entry(function); block; block = next_in_dominator_tree(block)) {
        if (!is_reachable(simplifier, block)) {
            bits_set(simplifier->is_dead, block->index);
            continue;
        }
        FOR_EACH_VALUE (value, block) simplify_value(simplifier, value);
        if (block->successor_count == 2) simplify_branch(simplifier, block);
    }
}

bool sweep(Pass *pass) {
    bool changed = remove_dead_values(pass);
    return simplify_flow(pass) || changed;
}

bool simplify(Pass *pass) {
    Simplifier simplifier = {.pass = pass, .changed = simplify_flow(pass)};
    pass->builder.simplifies = true;
    for (unsigned round = 1;; round++) {
        simplifier.has_more = false;
        simplify_values(&simplifier);
        if (simplifier.has_more) simplifier.changed |= simplify_flow(pass);
        if (!simplifier.has_more || round == MAX_ROUNDS) return sweep(pass) || simplifier.changed;
    }
}
