/* The hardware's estimates treat denormals as zero. An approximation that must not do so scales them out of the way,
 * by the same factors as ptxas, so that both backends give the same bits. */
#include "codegen/sm90/expand/expander.h"

#include "ir/analysis/values/float_range.h"

#define SMALLEST_NORMAL 0x1p-126
#define LARGEST_INVERTIBLE 0x1p126
#define COARSE 0x1p-70

enum { SUM_DEPTH = 6 };

static Value *scaled_if(Builder *builder, Value *condition, Value *x, double factor, unsigned flags) {
    return SELECT(condition, build_flagged(builder, OP_FMUL, flags, x, number_like(builder, x, factor)), x);
}

static Value *is_denormal(Builder *builder, Value *x) {
    return is_below(builder, UNARY(FABS, x), SMALLEST_NORMAL);
}

/* A number that the value is not below, if there is one from zero up, and otherwise -1. NaNs do not count. */
static double least_value(const Value *x, unsigned depth) {
    if (value_is(x, OP_CONSTANT)) return constant_number(x) >= 0 ? constant_number(x) : -1;
    bool is_product = value_is(x, OP_FMUL) || value_is(x, OP_FMA);
    if (value_is(x, OP_FABS) || value_is(x, OP_EXP2_APPROX)) return 0;
    if (!depth || !(is_product || value_is(x, OP_FADD)) || value_has_flag(x, FLAG_SATURATE)) return -1;
    if (is_product && operand(x, 0) != operand(x, 1)) return -1;
    if (is_product) return value_is(x, OP_FMA) ? least_value(operand(x, 2), depth - 1) : 0;
    double a = least_value(operand(x, 0), depth - 1), b = a < 0 ? a : least_value(operand(x, 1), depth - 1);
    return b < 0 || b > a ? b : a;
}

/* Whatever nearly cancels a constant term leaves zero or a multiple of its last place, or of a product's. */
static bool may_be_denormal(const Value *x) {
    if (least_value(x, SUM_DEPTH) >= SMALLEST_NORMAL) return false;
    if (!value_is(x, OP_FADD) && !value_is(x, OP_FMA)) return true;
    const Value *term = operand(x, x->operand_count - 1);
    return !value_is(term, OP_CONSTANT) || !(constant_number(term) >= COARSE || constant_number(term) <= -COARSE);
}

static Value *is_huge(Builder *builder, Value *x) {
    return BINARY(FLT, number_like(builder, x, LARGEST_INVERTIBLE), UNARY(FABS, x));
}

static Value *divide(Builder *builder, Value *a, Value *b, bool is_full, unsigned flush) {
    Value *is_small = flush || !may_be_denormal(b) ? NULL : is_denormal(builder, b);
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
    if (opcode != OP_EXP2_APPROX && !may_be_denormal(x)) return build_flagged(builder, opcode, FLAG_FLUSH, x, NULL);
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
