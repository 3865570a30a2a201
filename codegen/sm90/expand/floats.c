/* Correctly rounded division and square root of any operands, for those that fail a quick form's test. An f32's general
 * form works in f64, where its range is no trouble and rounding twice does no harm. An f64's scales its operands first.
 *
 * No expression here has two arguments that both build, so the code is the same whichever order C evaluates them in. */

#include "codegen/sm90/expand/expander.h"

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023, LARGEST_EXPONENT = 2046 };

QuickForm quick_float_division(Builder *builder, Block *outside, Value *a, Value *b) {
    Place place = enter_block(builder, outside);
    QuickForm inverse = quick_inverse(builder, b);
    return_to(builder, place);
    return quick_quotient(builder, a, b, inverse);
}

static Value *widened(Builder *builder, Operation operation, Value *x) {
    return CONVERT(FLOAT_CONVERT, IR_F64, ROUND_NEAREST, operation.flags & FLAG_FLUSH ? flushed(builder, x) : x);
}

/* The product turns any NaN into the one that f32 arithmetic gives. A result is flushed if it is tiny once rounded to
 * all 24 bits, so such a one is rounded at a larger scale. */
static Value *narrowed(Builder *builder, Operation operation, Value *x) {
    Value *factor = value_constant(builder->function, IR_F32, float_to_bits(1));
    if (operation.flags & FLAG_FLUSH) {
        Value *is_tiny = is_below(builder, UNARY(FABS, x), 0x1p-100);
        x = SELECT(is_tiny, scaled(builder, x, 0x1p64), x);
        factor = SELECT(is_tiny, number_like(builder, factor, 0x1p-64), factor);
    }
    return build_flagged(builder, OP_FMUL, operation.flags, CONVERT(FLOAT_CONVERT, IR_F32, operation.rounding, x),
                         factor);
}

/* A finite f64 other than zero, as a fraction from 1 to 2 and a biased exponent that may be below 1. */
typedef struct Unpacked {
    Value *fraction, *exponent;
} Unpacked;

static Unpacked unpack(Builder *builder, Value *x) {
    enum { BOOST = 64 };
    Value *is_denormal = is_below(builder, UNARY(FABS, x), 0x1p-1022);
    Value *bits = bits_of(builder, SELECT(is_denormal, scaled(builder, x, ldexp(1, BOOST)), x));
    Value *exponent = WITH(AND, WITH(SHR_U, high_word(builder, bits), FRACTION_BITS - 32), LARGEST_EXPONENT + 1);
    exponent = SELECT(is_denormal, WITH(SUB, exponent, BOOST), exponent);
    return (Unpacked){
        build_bitcast(builder, IR_F64, WITH(OR, WITH(AND, bits, low_mask(FRACTION_BITS)), double_to_bits(1))),
        exponent};
}

static Value *as_wide(Builder *builder, Value *truth, uint64_t bits) {
    return SELECT(truth, build_i64(builder, bits), build_i64(builder, 0));
}

/* `digits` has 53 bits, then one for a half, then one for anything less. The leading bit adds 1 to the exponent. */
static Value *round_and_pack(Builder *builder, Rounding rounding, Value *sign, Value *exponent, Value *digits) {
    digits = SELECT(BINARY(LT_S, build_i32(builder, LARGEST_EXPONENT), exponent),
                    build_i64(builder, low_mask(FRACTION_BITS + 3)), digits);
    Value *shift = WITH(MIN_S, WITH(MAX_S, BINARY(SUB, build_i32(builder, 1), exponent), 0), 63);
    Value *kept = BINARY(SHR_U, digits, shift);
    digits = BINARY(OR, kept, as_wide(builder, BINARY(NE, BINARY(SHL, kept, shift), digits), 1));

    if (rounding == ROUND_NEAREST) digits = BINARY(ADD, digits, WITH(ADD, WITH(AND, WITH(SHR_U, digits, 2), 1), 1));
    if (rounding == ROUND_UP) digits = BINARY(ADD, digits, as_wide(builder, WITH(EQ, sign, 0), 3));
    if (rounding == ROUND_DOWN) digits = BINARY(ADD, digits, as_wide(builder, WITH(NE, sign, 0), 3));
    Value *field = WITH(SUB, WITH(MIN_S, WITH(MAX_S, exponent, 1), LARGEST_EXPONENT), 1);
    Value *bits = BINARY(OR, sign, WITH(SHL, UNARY(EXTEND_U, field), FRACTION_BITS));
    return build_bitcast(builder, IR_F64, BINARY(ADD, bits, WITH(SHR_U, digits, 2)));
}

static Value *divide_finite_doubles(Builder *builder, Rounding rounding, Value *a, Value *b) {
    Value *a_bits = bits_of(builder, a), *sign = WITH(AND, BINARY(XOR, a_bits, bits_of(builder, b)), (uint64_t)1 << 63);
    Unpacked top = unpack(builder, a), bottom = unpack(builder, b);
    Value *is_smaller = BINARY(FLT, top.fraction, bottom.fraction);
    Value *dividend = SELECT(is_smaller, scaled(builder, top.fraction, 2), top.fraction), *divisor = bottom.fraction;
    Value *exponent = WITH(ADD, BINARY(SUB, top.exponent, bottom.exponent), EXPONENT_BIAS);
    exponent = SELECT(is_smaller, WITH(SUB, exponent, 1), exponent);

    /* A negative residual shows that the quotient was rounded up. */
    Value *quotient = quotient_from(builder, dividend, divisor, close_reciprocal(builder, divisor));
    Value *is_above = is_below(builder, residual(builder, divisor, quotient, dividend), 0);
    quotient = SELECT(is_above, stepped(builder, quotient, -1), quotient);
    Value *rest = residual(builder, divisor, quotient, dividend);
    Value *digits = WITH(SHL, WITH(SUB, bits_of(builder, quotient), double_to_bits(0.5)), 2);
    digits = BINARY(OR, digits, as_wide(builder, BINARY(FLT, divisor, scaled(builder, rest, 0x1p53)), 2));
    digits = BINARY(OR, digits, as_wide(builder, BINARY(FLT, number_like(builder, rest, 0), rest), 1));
    return round_and_pack(builder, rounding, sign, exponent, digits);
}

/* The builder goes on where the condition fails. */
static void return_if(Builder *builder, Value *condition, Value *result) {
    Block *early = block_new(builder->function, "early"), *rest = block_new(builder->function, NULL);
    build_branch(builder, condition, early, rest);
    builder_move(builder, early, NULL);
    build_return(builder, &result, 1);
    builder_move(builder, rest, NULL);
}

/* Of the dividends that fail a quick form's test, zero is by far the commonest. It need not be widened. */
static void return_zero_quotient(Builder *builder, Value *a, Value *b) {
    Value *is_zero = BINARY(FEQ, a, number_like(builder, a, 0)), *size = UNARY(FABS, b);
    Value *is_normal = BINARY(FLE, number_like(builder, b, 0x1p-126), size);
    Value *quotient = BINARY(FMUL, a, BINARY(COPY_SIGN, number_like(builder, b, 1), b));
    return_if(builder, BINARY(AND, is_zero, is_normal), quotient);
}

Value *general_float_division(Builder *builder, Operation operation, Value *a, Value *b) {
    bool is_single = value_type(a) == IR_F32;
    if (is_single) {
        return_zero_quotient(builder, a, b);
        a = widened(builder, operation, a);
        b = widened(builder, operation, b);
    }
    /* Where either is a zero, an infinity or a NaN, only the other's sign matters. */
    Value *is_b_special = is_zero_or_infinite(builder, b, true);
    Value *special = BINARY(FMUL, a, SELECT(is_b_special, ESTIMATE(RECIPROCAL, b), b));
    Value *is_special = BINARY(OR, is_b_special, is_zero_or_infinite(builder, a, true));
    is_special = BINARY(OR, is_special, BINARY(FUNORDERED, a, b));
    if (!is_single) {
        return_if(builder, is_special, special);
        return divide_finite_doubles(builder, operation.rounding, a, b);
    }
    return narrowed(builder, operation,
                    SELECT(is_special, special, quotient_from(builder, a, b, close_reciprocal(builder, b))));
}

static Value *directed_root(Builder *builder, Rounding rounding, Value *x) {
    Value *root = double_root(builder, x);
    if (rounding == ROUND_NEAREST) return root;
    Value *rest = residual(builder, root, root, x), *zero = number_like(builder, x, 0);
    Value *is_wrong_side = rounding == ROUND_UP ? BINARY(FLT, zero, rest) : BINARY(FLT, rest, zero);
    return SELECT(is_wrong_side, stepped(builder, root, rounding == ROUND_UP ? 1 : -1), root);
}

Value *general_root(Builder *builder, Operation operation, Value *x) {
    if (value_type(x) == IR_F32) {
        x = widened(builder, operation, x);
        Value *is_special = is_zero_or_infinite(builder, x, false);
        return narrowed(builder, operation, SELECT(is_special, x, double_root(builder, x)));
    }
    Value *is_tiny = is_below(builder, x, 0x1p-960);
    Value *root = directed_root(builder, operation.rounding, SELECT(is_tiny, scaled(builder, x, 0x1p256), x));
    root = SELECT(is_tiny, scaled(builder, root, 0x1p-128), root);
    Value *is_special = is_zero_or_infinite(builder, x, true);
    is_special = BINARY(OR, is_special, BINARY(FUNORDERED, x, x));
    root = SELECT(is_special, BINARY(FADD, x, x), root);
    return SELECT(is_below(builder, x, 0), number_like(builder, x, -NAN), root);
}
