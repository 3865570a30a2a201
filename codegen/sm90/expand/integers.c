/* Integer division by way of a floating-point reciprocal that is known to be a little too small, so that every
 * estimate of the quotient is too and the remainders stay unsigned. Division by zero gives some value. */
#include "codegen/sm90/expand/expander.h"

typedef struct Division {
    Value *quotient, *remainder;
} Division;

static bool is_signed_division(Opcode opcode) {
    return opcode == OP_DIV_S || opcode == OP_REM_S;
}
static Value *zero_like(Builder *builder, const Value *model) {
    return value_constant(builder->function, value_type(model), 0);
}
static Value *negated(Builder *builder, Value *x) {
    return BINARY(SUB, zero_like(builder, x), x);
}

/* Adds one to a quotient that is too small. */
static Division corrected(Builder *builder, Division division, Value *b) {
    Value *is_short = BINARY(LE_U, b, division.remainder);
    Value *quotient = SELECT(is_short, WITH(ADD, division.quotient, 1), division.quotient);
    return (Division){quotient, SELECT(is_short, BINARY(SUB, division.remainder, b), division.remainder)};
}

/* Gives the result of dividing the magnitudes its sign. */
static Value *result_of(Builder *builder, Opcode opcode, Division division, Value *a, Value *b) {
    Value *result = opcode == OP_DIV_S || opcode == OP_DIV_U ? division.quotient : division.remainder;
    if (!is_signed_division(opcode)) return result;
    Value *is_negative = WITH(LT_S, opcode == OP_DIV_S ? BINARY(XOR, a, b) : a, 0);
    return SELECT(is_negative, negated(builder, result), result);
}

static Value *magnitude(Builder *builder, Opcode opcode, Value *x) {
    return is_signed_division(opcode) ? UNARY(ABS, x) : x;
}

/* 2^32 / b from the estimate, less two units for its error, and one Newton step in integers. The quotient from that
 * is short by at most 2 (Rodeheffer, "Software Integer Division"). */
static Value *divide_words(Builder *builder, Block *outside, Opcode opcode, Value *a, Value *b) {
    enum { TIMES_TWO_TO_32 = 32 << 23 };
    Place place = enter_block(builder, outside);
    Value *divisor = magnitude(builder, opcode, b), *opposite = negated(builder, divisor);
    Value *estimate = ESTIMATE(RECIPROCAL, CONVERT(U_TO_FLOAT, IR_F32, ROUND_UP, divisor));
    Value *inverse = CONVERT(FLOAT_TO_U, IR_I32, ROUND_ZERO, stepped(builder, estimate, TIMES_TWO_TO_32 - 2));
    inverse = BINARY(ADD, inverse, BINARY(MUL_HIGH_U, inverse, BINARY(MUL, inverse, opposite)));
    return_to(builder, place);

    Value *dividend = magnitude(builder, opcode, a), *quotient = BINARY(MUL_HIGH_U, dividend, inverse);
    Division division = {quotient, BINARY(ADD, BINARY(MUL, quotient, opposite), dividend)};
    return result_of(builder, opcode, corrected(builder, corrected(builder, division, divisor), divisor), a, b);
}

QuickForm quick_integer_division(Builder *builder, Block *outside, Opcode opcode, Value *a, Value *b) {
    if (value_type(a) == IR_I32) return (QuickForm){divide_words(builder, outside, opcode, a, b), NULL};
    Place place = enter_block(builder, outside);
    Value *low = UNARY(TRUNCATE, b);
    return_to(builder, place);
    Opcode on_words = opcode == OP_DIV_S || opcode == OP_DIV_U ? OP_DIV_U : OP_REM_U;
    Value *result = UNARY(EXTEND_U, divide_words(builder, outside, on_words, UNARY(TRUNCATE, a), low));
    Value *high = high_word(builder, a);
    return (QuickForm){result, WITH(EQ, BINARY(OR, high, high_word(builder, b)), 0)};
}

/* The first step finds some 49 bits of the quotient, and the second all but perhaps a last unit. */
Value *general_integer_division(Builder *builder, Opcode opcode, Value *a, Value *b) {
    Value *divisor = magnitude(builder, opcode, b);
    Value *inverse = stepped(builder, close_reciprocal(builder, CONVERT(U_TO_FLOAT, IR_F64, ROUND_UP, divisor)), -3);
    Division division = {NULL, magnitude(builder, opcode, a)};
    for (unsigned step = 0; step < 2; step++) {
        Value *product = build_operation(builder, (Operation){.opcode = OP_FMUL, .rounding = ROUND_ZERO},
                                         CONVERT(U_TO_FLOAT, IR_F64, ROUND_ZERO, division.remainder), inverse, NULL);
        Value *part = CONVERT(FLOAT_TO_U, IR_I64, ROUND_ZERO, product);
        division.quotient = step ? BINARY(ADD, division.quotient, part) : part;
        division.remainder = BINARY(SUB, division.remainder, BINARY(MUL, part, divisor));
    }
    return result_of(builder, opcode, corrected(builder, division, divisor), a, b);
}

Value *expand_signed_high_product(Builder *builder, Value *a, Value *b) {
    Value *high = BINARY(MUL_HIGH_U, a, b);
    high = BINARY(SUB, high, BINARY(AND, WITH(SHR_S, a, 63), b));
    return BINARY(SUB, high, BINARY(AND, WITH(SHR_S, b, 63), a));
}
