/* Newton steps with exact residuals round correctly while nothing overflows or becomes denormal (Markstein, "IA-64 and
 * Elementary Functions"), and each form's test keeps within that.
 *
 * No expression here has two arguments that both build, so the code is the same whichever order C evaluates them in. */
#include "ir/expand/quick_floats.h"

#include "ir/expand/shorthand.h"

static Value *reaches(Builder *builder, Value *x, double limit) {
    return BINARY(FLE, number_like(builder, x, limit), UNARY(FABS, x));
}

static Value *newton_step(Builder *builder, Value *x, Value *inverse) {
    return FMA(inverse, residual(builder, x, inverse, number_like(builder, x, 1)), inverse);
}

Value *close_reciprocal(Builder *builder, Value *x) {
    Value *estimate = ESTIMATE(RECIPROCAL, x), *error = residual(builder, x, estimate, number_like(builder, x, 1));
    return FMA(estimate, FMA(error, error, error), estimate);
}

Value *quotient_from(Builder *builder, Value *a, Value *b, Value *inverse) {
    Value *quotient = BINARY(FMUL, a, inverse);
    return FMA(residual(builder, b, quotient, a), inverse, quotient);
}

/* The reciprocal, rounded to nearest. For an f64 whose fraction is all ones the last step may miss it. */
QuickForm quick_inverse(Builder *builder, Value *b) {
    bool is_single = value_type(b) == IR_F32;
    double number = !value_is(b, OP_CONSTANT) ? 0 : is_single ? float_from_bits(b->bits) : double_from_bits(b->bits);
    if (fabs(number) > 0x1p-100 && fabs(number) < 0x1p100)
        return (QuickForm){number_like(builder, b, 1 / number), NULL};
    Value *inverse = newton_step(builder, b, is_single ? ESTIMATE(RECIPROCAL, b) : close_reciprocal(builder, b));
    if (is_single) return (QuickForm){inverse, NULL};
    Value *is_ordinary = WITH(NE, UNARY(TRUNCATE, bits_of(builder, b)), UINT32_MAX);
    return (QuickForm){inverse, BINARY(AND, is_ordinary, reaches(builder, inverse, 0x1p-1000))};
}

static Value *both(Builder *builder, Value *first, Value *second) {
    return first ? BINARY(AND, first, second) : second;
}

/* Infinities, zeros, denormal divisors and overflows all lead to a NaN or a zero, which fails the test. */
QuickForm quick_quotient(Builder *builder, Value *a, Value *b, QuickForm inverse) {
    bool is_single = value_type(b) == IR_F32;
    if (!a)
        return (QuickForm){inverse.value,
                           inverse.is_right ? inverse.is_right : reaches(builder, inverse.value, 0x1p-125)};
    Value *is_right = both(builder, inverse.is_right, reaches(builder, a, is_single ? 0x1p-100 : 0x1p-960));
    Value *quotient = quotient_from(builder, a, b, inverse.value);
    return (QuickForm){quotient, both(builder, is_right, reaches(builder, quotient, is_single ? 0x1p-125 : 0x1p-1021))};
}

/* The truncated root is the nearest or just below it, and Tuckerman's test tells which. */
Value *double_root(Builder *builder, Value *x) {
    Value *estimate = ESTIMATE(RSQRT, x), *root = BINARY(FMUL, x, estimate), *half = scaled(builder, estimate, 0.5);
    Value *error = residual(builder, root, half, number_like(builder, x, 0.5));
    root = FMA(root, error, root);
    half = FMA(half, error, half);
    root = build_operation(builder, (Operation){.opcode = OP_FMA, .rounding = ROUND_ZERO},
                           residual(builder, root, root, x), half, root);
    Value *next = stepped(builder, root, 1);
    return SELECT(BINARY(FLT, number_like(builder, x, 0), residual(builder, root, next, x)), next, root);
}

static Value *is_in_range(Builder *builder, Value *word, uint32_t least, uint32_t limit) {
    return WITH(LT_U, WITH(SUB, word, least), limit - least);
}

QuickForm quick_root(Builder *builder, Value *x) {
    if (value_type(x) == IR_F64) {
        Value *is_right = is_in_range(builder, high_word(builder, bits_of(builder, x)), double_to_bits(0x1p-960) >> 32,
                                      double_to_bits(INFINITY) >> 32);
        return (QuickForm){double_root(builder, x), is_right};
    }
    Value *is_right = is_in_range(builder, bits_of(builder, x), float_to_bits(0x1p-100F), float_to_bits(INFINITY));
    Value *estimate = ESTIMATE(RSQRT, x), *root = BINARY(FMUL, x, estimate), *half = scaled(builder, estimate, 0.5);
    return (QuickForm){FMA(residual(builder, root, root, x), half, root), is_right};
}
