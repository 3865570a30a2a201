/* Where a branch has shown an integer to equal a constant, computes with the constant.
 *
 * Besides what that folds, it keeps ptxas from doing the same and getting `x ^ ~t` wrong. It comes late, since loops
 * are easier to analyse while all their accesses to an array share one index. */
#include "ir/analysis/flow/dominance.h"
#include "passes/pass.h"

enum { MAX_USES = 256, MAX_DEPTH = 3 };

static bool substitute(Value *value, Value *constant, const Block *region) {
    function_find_dominators(region->function);
    bool changed = false;
    Use *use = value->uses;
    for (unsigned seen = 0; use && seen < MAX_USES; seen++) {
        Use *next = use->next;
        Value *user = use->user;
        if (opcode_has(value_opcode(user), IS_PURE) && !value_is(user, OP_PHI) &&
            block_dominates(region, user->block)) {
            value_set_operand(user, use_index(use), constant);
            changed = true;
        }
        use = next;
    }
    return changed;
}

/* The condition is known to be `holds` in all that the region's first block dominates. */
static bool assume(const Value *condition, bool holds, const Block *region, unsigned depth) {
    if (depth && value_is(condition, holds ? OP_AND : OP_OR)) {
        bool changed = assume(operand(condition, 0), holds, region, depth - 1);
        return assume(operand(condition, 1), holds, region, depth - 1) || changed;
    }
    if (!value_is(condition, holds ? OP_EQ : OP_NE)) return false;
    Value *value = operand(condition, 0), *constant = operand(condition, 1);
    return value_is(constant, OP_CONSTANT) && !value_is(value, OP_CONSTANT) && !value_has_one_use(value) &&
           substitute(value, constant, region);
}

bool use_equalities(Pass *pass) {
    bool changed = false;
    FOR_EACH (Block *, block, &pass->function->blocks) {
        const Block *above = block->predecessors.count == 1 ? block->predecessors.items[0] : NULL;
        if (above && above->successor_count == 2)
            changed |= assume(operand(above->last, 0), above->successors[0] == block, block, MAX_DEPTH);
    }
    return changed;
}
