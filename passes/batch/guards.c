/* Speculation within a batch. Square roots and divisions take their fast path, rare branches are taken to go the usual
 * way, and one predicate collects all the conditions under which that is right. The batch commits only if it holds, so
 * until then it may do nothing but compute, and load what the loop would have loaded anyway. */

#include "passes/batch/batch.h"
#include "support/bits.h"

bool has_fast_path(const Value *value) {
    return (value_is(value, OP_FSQRT) || value_is(value, OP_FRECIPROCAL) || value_is(value, OP_FDIV)) &&
           value_type(value) == IR_F32 && value->operation.rounding == ROUND_NEAREST &&
           !value_has_flag(value, FLAG_SATURATE);
}

/* The values that may be wrong in a batch that fails. */
typedef struct Taint {
    const Batch *batch;
    Map values;
    bool has_rare_store; /* so any load may miss what it would have written */
    bool has_branch;     /* which way some branch goes may be wrong too */
} Taint;

static bool is_tainted(const Taint *taint, const Value *value) {
    return map_get_pointer(&taint->values, value);
}

static bool catches_taint(const Taint *taint, const Value *value) {
    const Batch *batch = taint->batch;
    if (taint->has_rare_store && value_is(value, OP_LOAD)) return true;
    const Window *window = window_of(batch, value);
    if (has_fast_path(value) || (window && (window->is_guarded || (window->is_buffered && window->stream->stores))))
        return true;
    if (value_is(value, OP_PHI) && value->block != batch->loop->header && (batch->has_cold_paths || taint->has_branch))
        return true;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (is_tainted(taint, operand(value, i))) return true;
    return false;
}

static void spread_taint(Taint *taint) {
    for (uint32_t before = UINT32_MAX; before != taint->values.count;) {
        before = taint->values.count;
        FOR_EACH (Block *, block, &taint->batch->hot)
            FOR_EACH_VALUE (value, block) {
                if (is_tainted(taint, value) || !catches_taint(taint, value)) continue;
                map_put_pointer(taint->batch->pass->arena, &taint->values, value, value);
                taint->has_branch |= value_is(value, OP_BRANCH);
            }
    }
}

static bool is_harmless(const Taint *taint, const Value *value) {
    const Batch *batch = taint->batch;
    if (!value_properties(value) || opcode_has(value_opcode(value), IS_PURE | IS_TERMINATOR)) return true;
    const Window *window = window_of(batch, value);
    if (!window || !is_plain_access(value) || batch->has_side_exits) return false;
    if (is_buffered_access(batch, value)) return true;
    if (!value_is(value, OP_LOAD) || is_tainted(taint, operand(value, 0))) return false;
    return runs_in_batch(batch, value->block) || (!batch->has_cold_paths && !taint->has_branch);
}

static bool is_hot(const Batch *batch, const Block *block) {
    FOR_EACH (Block *, hot, &batch->hot)
        if (hot == block) return true;
    return false;
}

bool can_speculate(const Batch *batch) {
    Taint taint = {.batch = batch};
    FOR_EACH (Block *, block, &batch->loop->blocks)
        FOR_EACH_VALUE (value, block) taint.has_rare_store |= value_may_write(value) && !is_hot(batch, block);
    spread_taint(&taint);
    FOR_EACH (Block *, block, &batch->hot)
        FOR_EACH_VALUE (value, block)
            if (!is_harmless(&taint, value)) return false;
    return true;
}

void add_guard(Batch *batch, Value *condition) {
    Builder *builder = &batch->pass->builder;
    Value *so_far = ssa_read(&batch->emitted.ssa, batch->is_right, builder->block);
    ssa_write(&batch->emitted.ssa, batch->is_right, builder->block, build_binary(builder, OP_AND, so_far, condition));
}

static Value *number(Builder *builder, float value) {
    return value_constant(builder->function, IR_F32, float_to_bits(value));
}

/* A NaN passes: the fast path makes a NaN of it too. */
static void guard_range(Batch *batch, Value *value, float low, float high) {
    Builder *builder = &batch->pass->builder;
    add_guard(batch, build_binary(builder, OP_FLE_UNORDERED, number(builder, low), value));
    add_guard(batch, build_binary(builder, OP_FLE_UNORDERED, value, number(builder, high)));
}

static Value *fused(Builder *builder, Value *a, Value *b, Value *c) {
    return build_operation(builder, (Operation){.opcode = OP_FMA}, a, b, c);
}

/* c - a * b, rounded once. */
static Value *residual(Builder *builder, Value *a, Value *b, Value *c) {
    return fused(builder, build_unary(builder, OP_FNEG, a), b, c);
}

static Value *refined_reciprocal(Builder *builder, Value *x) {
    Value *estimate = build_flagged(builder, OP_RECIPROCAL_APPROX, FLAG_FLUSH, x, NULL);
    return fused(builder, estimate, residual(builder, x, estimate, number(builder, 1)), estimate);
}

/* Whether the value is a square root of this batch, which its guard keeps between 2^-50 and 2^50. */
static bool is_guarded_root(const Batch *batch, const Value *value) {
    return value_is(value, OP_FSQRT) && has_fast_path(value) && !loop_is_invariant(batch->loop, value);
}

static void guard_magnitude(Batch *batch, const Value *original, Value *copy, float low, float high) {
    if (!is_guarded_root(batch, original))
        guard_range(batch, build_unary(&batch->pass->builder, OP_FABS, copy), low, high);
}

/* Zeros are common enough to let through. Doubling the bits drops the sign, and subtracting from a zero's wraps round.
 */
static void guard_dividend(Batch *batch, Value *value, float low, float high) {
    Builder *builder = &batch->pass->builder;
    Value *doubled = build_with_constant(builder, OP_SHL, build_bitcast(builder, IR_I32, value), 1);
    add_guard(batch, build_binary(builder, OP_LE_U, build_i32(builder, 2 * float_to_bits(low) - 1),
                                  build_with_constant(builder, OP_ADD, doubled, UINT64_MAX)));
    add_guard(batch,
              build_binary(builder, OP_FLE_UNORDERED, build_unary(builder, OP_FABS, value), number(builder, high)));
}

/* One Newton step from the hardware's estimate, with exact residuals, rounds correctly as long as nothing overflows or
 * becomes denormal (Markstein, "IA-64 and Elementary Functions"). The guards keep well inside that. */
Value *build_fast_path(Batch *batch, const Value *value, Value *a, Value *b) {
    Builder *builder = &batch->pass->builder;
    builder->location = value->location;
    if (value_is(value, OP_FSQRT)) {
        guard_range(batch, a, 0x1p-100F, 0x1p100F);
        Value *inverse = build_flagged(builder, OP_RSQRT_APPROX, FLAG_FLUSH, a, NULL);
        Value *root = build_binary(builder, OP_FMUL, a, inverse);
        return fused(builder, residual(builder, root, root, a),
                     build_binary(builder, OP_FMUL, inverse, number(builder, 0.5F)), root);
    }
    if (value_is(value, OP_FRECIPROCAL)) {
        guard_magnitude(batch, operand(value, 0), a, 0x1p-100F, 0x1p100F);
        return refined_reciprocal(builder, a);
    }
    if (!is_guarded_root(batch, operand(value, 0))) guard_dividend(batch, a, 0x1p-60F, 0x1p60F);
    guard_magnitude(batch, operand(value, 1), b, 0x1p-60F, 0x1p60F);
    Value *inverse = refined_reciprocal(builder, b), *quotient = build_binary(builder, OP_FMUL, a, inverse);
    /* The correction would lose the sign of a zero. */
    return build_binary(builder, OP_COPY_SIGN, fused(builder, residual(builder, b, quotient, a), inverse, quotient),
                        quotient);
}
