/* What the files of this folder share, and a shorthand for writing formulas. */
#pragma once

#include <math.h>

#include "codegen/sm90/expand/expand.h"
#include "ir/builder.h"
#include "support/bits.h"

/* Where `is_right` is given and false, the operation's general form must be called in place of the value. */
typedef struct QuickForm {
    Value *value, *is_right;
} QuickForm;

/* The quick forms compute what depends only on the divisor at `outside`, which may lie before a loop.
 * The general forms take the operands of a division, or the one of a root. */
QuickForm quick_integer_division(Builder *builder, Block *outside, Opcode opcode, Value *a, Value *b);
Value *general_integer_division(Builder *builder, Opcode opcode, Value *a, Value *b);
Value *expand_high_product(Builder *builder, bool is_signed, Value *a, Value *b);

/* The quick ones round to nearest. A reciprocal has no `a`. */
QuickForm quick_float_division(Builder *builder, Block *outside, Value *a, Value *b);
QuickForm quick_root(Builder *builder, Value *x);
/* Of an f64, to within a unit in the last place. */
Value *close_reciprocal(Builder *builder, Value *x);

Value *general_float_division(Builder *builder, Operation operation, Value *a, Value *b);
Value *general_root(Builder *builder, Operation operation, Value *x);

/* NULL where the hardware's instruction does. */
Value *expand_approximation(Builder *builder, const Value *value);
Value *expand_float_conversion(Builder *builder, const Value *value);

bool needs_atomic_expansion(const Value *atomic);
void expand_atomic(Builder *builder, Value *atomic);

typedef struct Dispatchers {
    bool has_targets;
    VECTOR(Function *) targets, made;
} Dispatchers;

void expand_indirect_call(Builder *builder, Dispatchers *dispatchers, Value *call);

/* Splits the value's block before it, and returns a phi, with no operands yet, that has taken over its uses. */
Value *replace_with_phi(Value *value);

/* Jumps to the phi's block, with `incoming` for it. */
void jump_with(Builder *builder, Value *phi, Value *incoming);

/* Where a builder was before enter_block took it to the end of another block. */
typedef struct Place {
    Block *block;
    Value *before;
} Place;

static inline Place enter_block(Builder *builder, Block *block) {
    Place place = {builder->block, builder->before};
    if (block != builder->block) builder_advance(builder, block, block->last);
    return place;
}
static inline void return_to(Builder *builder, Place place) {
    builder_advance(builder, place.block, place.before);
}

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
