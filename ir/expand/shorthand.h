/* A shorthand for writing formulas as IR. */
#pragma once

#include "ir/builder.h"
#include "support/bits.h"

#include <math.h>

/* These all use a `builder` in scope. */
#define UNARY(opcode, a) build_unary(builder, OP_##opcode, a)
#define BINARY(opcode, a, b) build_binary(builder, OP_##opcode, a, b)
#define WITH(opcode, a, bits) build_with_constant(builder, OP_##opcode, a, bits)
#define SELECT(condition, a, b) build_select(builder, condition, a, b)
#define FMA(a, b, c) build_operation(builder, (Operation){.opcode = OP_FMA}, a, b, c)
#define CONVERT(kind, to, how, a)                                                                                      \
    build_operation(builder, (Operation){.opcode = OP_##kind, .type = (to), .rounding = (how)}, a, NULL, NULL)
#define ESTIMATE(kind, a) build_flagged(builder, OP_##kind##_APPROX, FLAG_FLUSH, a, NULL)

/* A constant of the same float type as `model`. */
static inline Value *number_like(Builder *builder, const Value *model, double number) {
    ValueType type = value_type(model);
    return value_constant(builder->function, type,
                          type == IR_F32 ? float_to_bits((float)number) : double_to_bits(number));
}
static inline Value *scaled(Builder *builder, Value *x, double factor) {
    return BINARY(FMUL, x, number_like(builder, x, factor));
}
static inline Value *is_below(Builder *builder, Value *x, double limit) {
    return BINARY(FLT, x, number_like(builder, x, limit));
}

static inline Value *is_zero_or_infinite(Builder *builder, Value *x, bool either_sign) {
    Value *is_zero = BINARY(FEQ, x, number_like(builder, x, 0));
    return BINARY(OR, is_zero, BINARY(FEQ, either_sign ? UNARY(FABS, x) : x, number_like(builder, x, INFINITY)));
}

/* c - a * b, rounded once. */
static inline Value *residual(Builder *builder, Value *a, Value *b, Value *c) {
    return FMA(UNARY(FNEG, a), b, c);
}

static inline Value *bits_of(Builder *builder, Value *x) {
    return build_bitcast(builder, integer_type_like(value_type(x)), x);
}
static inline Value *high_word(Builder *builder, Value *wide) {
    return UNARY(TRUNCATE, WITH(SHR_U, wide, 32));
}

/* The float that many units in the last place further from zero. */
static inline Value *stepped(Builder *builder, Value *x, int64_t units) {
    return build_bitcast(builder, value_type(x), WITH(ADD, bits_of(builder, x), units));
}

static inline Value *flushed(Builder *builder, Value *x) {
    return build_flagged(builder, OP_FMUL, FLAG_FLUSH, x, number_like(builder, x, 1));
}
