/* The hardware's estimates treat denormals as zero. An approximation that must not do so scales them out of the way,
 * by the same factors as ptxas, so that both backends give the same bits. */
#include "codegen/sm90/expand/expander.h"

#define SMALLEST_NORMAL 0x1p-126
#define LARGEST_INVERTIBLE 0x1p126

static Value *scaled_if(Builder *builder, Value *condition, Value *x, double factor, unsigned flags) {
    return SELECT(condition, build_flagged(builder, OP_FMUL, flags, x, number_like(builder, x, factor)), x);
}

static Value *is_denormal(Builder *builder, Value *x) {
    return is_below(builder, UNARY(FABS, x), SMALLEST_NORMAL);
}
static Value *is_huge(Builder *builder, Value *x) {
    return BINARY(FLT, number_like(builder, x, LARGEST_INVERTIBLE), UNARY(FABS, x));
}

static Value *divide(Builder *builder, Value *a, Value *b, bool is_full, unsigned flush) {
    Value *is_small = flush ? NULL : is_denormal(builder, b);
    if (is_full) {
        Value *is_large = is_huge(builder, b);
        a = scaled_if(builder, is_large, a, 0.25, flush);
        b = scaled_if(builder, is_large, b, 0.25, flush);
    }
    if (is_small) {
        a = scaled_if(builder, is_small, a, 0x1p24, 0);
        b = scaled_if(builder, is_small, b, 0x1p24, 0);
    }
    return build_flagged(builder, OP_FMUL, flush, a, ESTIMATE(RECIPROCAL, b));
}

static Value *reciprocal(Builder *builder, Value *x) {
    Value *factor = SELECT(is_denormal(builder, x), number_like(builder, x, 0x1p24), number_like(builder, x, 1));
    factor = SELECT(is_huge(builder, x), number_like(builder, x, 0.25), factor);
    return BINARY(FMUL, factor, ESTIMATE(RECIPROCAL, BINARY(FMUL, x, factor)));
}

/* One step of third order. */
static Value *double_inverse_root(Builder *builder, Value *x) {
    Value *is_tiny = is_below(builder, x, 0x1p-1022);
    x = scaled_if(builder, is_tiny, x, 0x1p54, 0);
    Value *estimate = ESTIMATE(RSQRT, x);
    Value *error = residual(builder, BINARY(FMUL, estimate, estimate), x, number_like(builder, x, 1));
    Value *series = FMA(error, number_like(builder, x, 0.375), number_like(builder, x, 0.5));
    Value *result = scaled_if(builder, is_tiny, FMA(series, BINARY(FMUL, estimate, error), estimate), 0x1p27, 0);
    return SELECT(is_zero_or_infinite(builder, x, false), estimate, result);
}

static Value *with_denormals(Builder *builder, Opcode opcode, Value *x) {
    Value *is_small = opcode == OP_EXP2_APPROX ? is_below(builder, x, -126) : is_denormal(builder, x);
    Value *y = build_flagged(builder, opcode, FLAG_FLUSH,
                             scaled_if(builder, is_small, x, opcode == OP_EXP2_APPROX ? 0.5 : 0x1p24, 0), NULL);
    if (opcode == OP_EXP2_APPROX) return SELECT(is_small, BINARY(FMUL, y, y), y);
    if (opcode == OP_LOG2_APPROX) return SELECT(is_small, BINARY(FADD, y, number_like(builder, y, -24)), y);
    return scaled_if(builder, is_small, y, opcode == OP_RSQRT_APPROX ? 0x1p12 : 0x1p-12, 0);
}

Value *expand_approximation(Builder *builder, const Value *value) {
    Opcode opcode = value_opcode(value);
    unsigned flush = value->operation.flags & FLAG_FLUSH;
    Value *x = operand(value, 0);
    if (opcode == OP_FDIV_APPROX || opcode == OP_FDIV_FULL)
        return divide(builder, x, operand(value, 1), opcode == OP_FDIV_FULL, flush);
    if (flush || opcode > OP_LOG2_APPROX) return NULL;
    if (opcode == OP_RECIPROCAL_APPROX) return reciprocal(builder, x);
    return value_type(x) == IR_F64 ? double_inverse_root(builder, x) : with_denormals(builder, opcode, x);
}

Value *expand_float_conversion(Builder *builder, const Value *value) {
    Operation operation = value->operation;
    if (!(operation.flags & FLAG_FLUSH) || operation.type == operation.source) return NULL;
    operation.flags &= ~FLAG_FLUSH;
    if (operation.source == IR_F32)
        return build_operation(builder, operation, flushed(builder, operand(value, 0)), NULL, NULL);
    return flushed(builder, build_operation(builder, operation, operand(value, 0), NULL, NULL));
}
