/* The guards of a batch that speculates. Square roots and divisions take their fast path, rare branches are taken to go
 * the usual way, and one predicate collects all the conditions under which that is right. */
#include "ir/expand/quick_floats.h"
#include "ir/expand/shorthand.h"
#include "passes/batch/batch.h"

enum { MAX_FACTORS = 3, MAX_USES = 8 };

bool has_fast_path(const Value *value) {
    return (value_is(value, OP_FSQRT) || value_is(value, OP_FRECIPROCAL) || value_is(value, OP_FDIV)) &&
           value->operation.rounding == ROUND_NEAREST && !value_has_flag(value, FLAG_SATURATE);
}

void add_guard(Batch *batch, Value *condition) {
    Builder *builder = &batch->pass->builder;
    Value *so_far = ssa_read(&batch->emitted.ssa, batch->is_right, builder->block);
    ssa_write(&batch->emitted.ssa, batch->is_right, builder->block, build_binary(builder, OP_AND, so_far, condition));
}

/* Whether the loop divides by the value, or by a product of it. */
static bool is_divisor(const Value *value, unsigned depth) {
    const Use *use = value->uses;
    for (unsigned i = 0; use && i < MAX_USES; use = use->next, i++) {
        const Value *user = use->user;
        if (value_is(user, OP_FRECIPROCAL) || (value_is(user, OP_FDIV) && use_index(use))) return true;
        if (depth && value_is(user, OP_FMUL) && is_divisor(user, depth - 1)) return true;
    }
    return false;
}

/* A zero is common enough to let through, unless the loop would then divide by it. */
static QuickForm build_root(Builder *builder, const Value *root, Value *x) {
    QuickForm quick = quick_root(builder, x);
    if (is_divisor(root, MAX_FACTORS)) return quick;
    Value *is_trivial = BINARY(FEQ, x, number_like(builder, x, 0)), *value = SELECT(is_trivial, x, quick.value);
    return (QuickForm){value, BINARY(OR, quick.is_right, is_trivial)};
}

/* A zero dividend gives zero or, if the divisor is unfit, a NaN. The last step of a division would lose its sign. */
static QuickForm build_quotient(Builder *builder, Value *a, Value *b) {
    QuickForm inverse = quick_inverse(builder, b), quick = quick_quotient(builder, a, b, inverse);
    Value *at_least_zero = UNARY(FABS, a), *at_most_zero = UNARY(FNEG, UNARY(FABS, quick.value));
    Value *is_trivial = BINARY(FEQ, at_least_zero, at_most_zero);
    Value *value = BINARY(COPY_SIGN, quick.value, BINARY(FMUL, a, inverse.value));
    return (QuickForm){value, BINARY(OR, quick.is_right, is_trivial)};
}

/* The root of an f32 that has passed its own test lies between 2^-50 and 2^64, so its reciprocal needs none. */
static bool is_tested_root(const Batch *batch, const Value *value) {
    return value_is(value, OP_FSQRT) && value_type(value) == IR_F32 && has_fast_path(value) &&
           !loop_is_invariant(batch->loop, value) && is_divisor(value, MAX_FACTORS);
}

Value *build_fast_path(Batch *batch, const Value *value, Value *a, Value *b) {
    Builder *builder = &batch->pass->builder;
    builder->location = value->location;
    QuickForm quick = value_is(value, OP_FSQRT)  ? build_root(builder, value, a)
                      : value_is(value, OP_FDIV) ? build_quotient(builder, a, b)
                                                 : quick_quotient(builder, NULL, a, quick_inverse(builder, a));
    if (!value_is(value, OP_FRECIPROCAL) || !is_tested_root(batch, operand(value, 0))) add_guard(batch, quick.is_right);
    return quick.value;
}
