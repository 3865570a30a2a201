/* Fuses a multiplication with the additions that use it, where all carry the contract flag. The other multiplications
 * then lose the flag, so that no later tool fuses one copy of a loop differently from another. */
#include "ir/analysis/flow/loops.h"
#include "passes/pass.h"

enum { MAX_FUSED_USES = 4 };

static bool is_fusable_sum(const Value *value) {
    return (value_is(value, OP_FADD) || value_is(value, OP_FSUB)) && value_has_flag(value, FLAG_CONTRACT) &&
           value->operation.rounding == ROUND_NEAREST;
}

/* How many sums use the product; 0 if anything else does, since it would then have to be computed anyway. */
static uint32_t count_sums(const Value *product, const Value *sum) {
    if (!value_is(product, OP_FMUL) || product->block->loop != sum->block->loop) return 0;
    if (product->operation.flags != (sum->operation.flags & ~FLAG_SATURATE) || product->operation.rounding) return 0;
    uint32_t count = 0;
    for (const Use *use = product->uses; use; use = use->next)
        if (!is_fusable_sum(use->user) || ++count > MAX_FUSED_USES) return 0;
    return count;
}

static Value *without_negation(Value *value) {
    return value_is(value, OP_FNEG) && value_has_one_use(value) && !value->operation.flags ? operand(value, 0) : value;
}

static uint32_t count_sums_of_operand(const Value *sum, uint32_t index) {
    const Value *direct = operand(sum, index), *product = without_negation(operand(sum, index));
    if (product == direct) return count_sums(product, sum);
    return value_is(product, OP_FMUL) && value_has_one_use(product) && product->block == sum->block &&
           product->operation.flags == sum->operation.flags && !product->operation.rounding;
}

/* Halves have no negation to absorb a sign, so a subtraction flips the sign bits itself. */
static bool fuse_halves(Builder *builder, Value *sum) {
    bool subtracts = value_is(sum, OP_HALF_SUB);
    if ((!subtracts && !value_is(sum, OP_HALF_ADD)) || !value_has_flag(sum, FLAG_CONTRACT)) return false;
    for (uint32_t index = 0; index < 2; index++) {
        const Value *product = operand(sum, index);
        if (!value_is(product, OP_HALF_MUL) || product->operation.flags != sum->operation.flags) continue;
        if (!value_has_one_use(product) || product->block->loop != sum->block->loop ||
            value_has_flag(sum, FLAG_SATURATE))
            continue;
        builder_move(builder, sum->block, sum);
        builder->location = sum->location;
        Value *inputs[] = {operand(product, 0), operand(sum, !index)};
        if (subtracts) inputs[!index] = build_with_constant(builder, OP_XOR, inputs[!index], 0x80008000);
        Operation fused = {.opcode = OP_HALF_FMA, .flags = sum->operation.flags & ~FLAG_CONTRACT};
        value_replace(sum, build_operation(builder, fused, inputs[0], operand(product, 1), inputs[1]));
        return true;
    }
    return false;
}

static bool fuse(Builder *builder, Value *sum) {
    uint32_t first = count_sums_of_operand(sum, 0), second = count_sums_of_operand(sum, 1);
    if (!first && !second) return false;
    uint32_t index = !first || (second && second < first);
    Value *term = operand(sum, index), *product = without_negation(term);
    Value *factor = operand(product, 0), *addend = operand(sum, !index);
    builder_move(builder, sum->block, sum);
    builder->location = sum->location;
    bool subtracts = value_is(sum, OP_FSUB);
    if ((term != product) != (subtracts && index == 1)) factor = build_unary(builder, OP_FNEG, factor);
    if (subtracts && index == 0) addend = build_unary(builder, OP_FNEG, addend);
    Operation fused = {.opcode = OP_FMA, .flags = sum->operation.flags & ~FLAG_CONTRACT};
    value_replace(sum, build_operation(builder, fused, factor, operand(product, 1), addend));
    return true;
}

bool contract_multiplies(Pass *pass) {
    function_find_loops(pass->function, pass->arena);
    bool changed = false;
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block)
            changed |= is_fusable_sum(value) ? fuse(&pass->builder, value) : fuse_halves(&pass->builder, value);
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_is(value, OP_FMUL) || value_is(value, OP_HALF_MUL)) value->operation.flags &= ~FLAG_CONTRACT;

    return changed;
}
