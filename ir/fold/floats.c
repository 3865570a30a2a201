/* Rules for floating point. All keep every bit of every number; which NaN results is not specified. */
#include "ir/analysis/values/float_range.h"
#include "ir/fold/rules.h"

#include <math.h>

static bool is_number(const Value *value, double number) {
    return is_constant(value) && double_to_bits(constant_number(value)) == double_to_bits(number);
}
static Value *number_of_type(const Term *term, ValueType type, double number) {
    return value_constant(term->builder->function, type,
                          type == IR_F32 ? float_to_bits((float)number) : double_to_bits(number));
}

static Value *rebuild(const Term *term, Opcode opcode, Value *a, Value *b) {
    Operation operation = term->operation;
    operation.opcode = opcode;
    return build_operation(term->builder, operation, a, b, NULL);
}

static bool only_rounds(const Operation *operation) {
    return !(operation->flags & (FLAG_FLUSH | FLAG_SATURATE));
}
static bool is_plain(const Operation *operation) {
    return only_rounds(operation) && operation->rounding == ROUND_NEAREST;
}
static bool is_plain_negation(const Value *value) {
    return value_is(value, OP_FNEG) && only_rounds(&value->operation);
}

/* Arithmetic would make a NaN from anywhere else into its own. */
static bool comes_from_arithmetic(const Value *value) {
    return value_opcode(value) >= OP_FADD && value_opcode(value) <= OP_FSQRT;
}

/* The f32 that an f64 value equals, or NULL. */
static Value *as_single(const Term *term, Value *value) {
    if (value_type(value) != IR_F64) return NULL;
    if (is_constant(value)) {
        double number = constant_number(value);
        return (double)(float)number == number ? number_of_type(term, IR_F32, number) : NULL;
    }
    bool widens = value_is(value, OP_FLOAT_CONVERT) && value->operation.source == IR_F32;
    return widens && only_rounds(&value->operation) ? operand(value, 0) : NULL;
}

/* (float)((double)x + (double)y)  =>  x + y. An f64 has more than twice the digits of an f32, so rounding twice does no
 * harm to the five basic operations (Figueroa, "When is double rounding innocuous?"). */
static Value *fold_narrowing(const Term *term) {
    Value *wide = term->a;
    if (term->type != IR_F32 || value_type(wide) != IR_F64 || !is_plain(&term->operation)) return NULL;
    Value *single = as_single(term, wide);
    if (single) return single;
    if (!comes_from_arithmetic(wide) || value_is(wide, OP_FMA) || !is_plain(&wide->operation)) return NULL;
    Value *operands[2] = {NULL, NULL};
    for (uint32_t i = 0; i < wide->operand_count; i++) {
        operands[i] = as_single(term, operand(wide, i));
        if (!operands[i]) return NULL;
    }
    return build_binary(term->builder, value_opcode(wide), operands[0], operands[1]);
}

static Value *compare_float_ranges(const Term *term) {
    FloatRange a = value_float_range(term->a, RANGE_DEPTH),
               b = a.is_known ? value_float_range(term->b, RANGE_DEPTH) : a;
    if (!b.is_known || !only_rounds(&term->operation) || (a.high >= b.low && b.high >= a.low)) return NULL;
    /* Any two values from disjoint ranges compare alike. */
    Value *zero = number_of_type(term, value_type(term->a), 0), *one = number_of_type(term, value_type(term->a), 1);
    return a.high < b.low ? rebuild(term, term->opcode, zero, one) : rebuild(term, term->opcode, one, zero);
}

static Value *fold_float_comparison(const Term *term) {
    Value *decided = compare_float_ranges(term);
    if (decided) return decided;
    Value *a = as_single(term, term->a), *b = a ? as_single(term, term->b) : NULL;
    return b ? build_binary(term->builder, term->opcode, a, b) : NULL;
}

/* 2^-n for a constant 2^n that is far from the ends of the range; else NULL. */
static Value *exact_reciprocal(const Term *term, const Value *value) {
    int exponent;
    if (!is_constant(value) || fabs(frexp(constant_number(value), &exponent)) != 0.5) return NULL;
    return exponent < -120 || exponent > 120 ? NULL : number_of_type(term, term->type, 1 / constant_number(value));
}

static Value *fold_division(const Term *term) {
    if (is_number(term->a, 1) && term->opcode == OP_FDIV) return rebuild(term, OP_FRECIPROCAL, term->b, NULL);
    /* x / 2^n  =>  x * 2^-n */
    Value *factor = exact_reciprocal(term, term->b);
    if (!factor) return NULL;
    Operation product = term->operation;
    product.opcode = OP_FMUL;
    product.flags &= ~FLAG_CONTRACT;
    return build_operation(term->builder, product, term->a, factor, NULL);
}

Value *fold_float(const Term *term) {
    Value *a = term->a, *b = term->b;
    if (opcode_has(term->opcode, IS_COMPARISON)) return fold_float_comparison(term);
    switch (term->opcode) {
    case OP_FADD: return is_plain_negation(b) ? rebuild(term, OP_FSUB, a, operand(b, 0)) : NULL;
    case OP_FSUB: return is_plain_negation(b) ? rebuild(term, OP_FADD, a, operand(b, 0)) : NULL;
    case OP_FMUL: return is_number(b, 1) && only_rounds(&term->operation) && comes_from_arithmetic(a) ? a : NULL;
    case OP_FDIV: return fold_division(term);
    case OP_RECIPROCAL_APPROX: return exact_reciprocal(term, a);
    case OP_FNEG: return is_plain_negation(a) && only_rounds(&term->operation) ? operand(a, 0) : NULL;
    case OP_FABS:
        return (value_is(a, OP_FNEG) || value_is(a, OP_FABS)) && only_rounds(&a->operation)
                   ? rebuild(term, OP_FABS, operand(a, 0), NULL)
                   : NULL;
    case OP_FLOAT_CONVERT: return fold_narrowing(term);
    default: return NULL;
    }
}
