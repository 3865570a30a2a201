/* Rules for integer arithmetic. */
#include "ir/fold/rules.h"

static bool fits_type(ValueType type, __int128 number) {
    return number >= type_range(type).low && number <= type_range(type).high;
}

/* Two steps that do not overflow make one that does not, if the combined constant is exact. */
static unsigned combined_flags(const Term *term, const Value *inner, __int128 constant) {
    return fits_type(term->type, constant) ? term->operation.flags & inner->operation.flags & FLAG_NO_SIGNED_WRAP : 0;
}

static Value *fold_add(const Term *term) {
    Builder *builder = term->builder;
    Value *a = term->a, *b = term->b;
    if (is_constant(b)) {
        if (!b->bits) return a;
        if (value_is(a, OP_GLOBAL_ADDRESS)) return fold_pointer_add(term);
        /* (x + m) + n  =>  x + (m + n) */
        if (is_with_constant(a, OP_ADD)) {
            __int128 sum = (__int128)constant_signed(operand(a, 1)) + constant_signed(b);
            return build_flagged(builder, OP_ADD, combined_flags(term, a, sum), operand(a, 0),
                                 constant_result(term, (uint64_t)sum));
        }
        /* (m - x) + n  =>  (m + n) - x */
        if (value_is(a, OP_SUB) && is_constant(operand(a, 0))) {
            __int128 sum = (__int128)constant_signed(operand(a, 0)) + constant_signed(b);
            return build_flagged(builder, OP_SUB, combined_flags(term, a, sum), constant_result(term, (uint64_t)sum),
                                 operand(a, 1));
        }
        return NULL;
    }
    /* (x - y) + y  =>  x */
    if (value_is(a, OP_SUB) && operand(a, 1) == b) return operand(a, 0);
    if (value_is(b, OP_SUB) && operand(b, 1) == a) return operand(b, 0);
    /* x + -y  =>  x - y */
    if (is_negation(b)) return build_flagged(builder, OP_SUB, combined_flags(term, b, 0), a, operand(b, 1));
    if (is_negation(a)) return build_flagged(builder, OP_SUB, combined_flags(term, a, 0), b, operand(a, 1));
    return NULL;
}

static bool is_sum(const Value *value) {
    return value_is(value, OP_ADD) || value_is(value, OP_POINTER_ADD);
}

static Value *fold_subtract(const Term *term) {
    Builder *builder = term->builder;
    Value *a = term->a, *b = term->b;
    if (a == b) return constant_result(term, 0);
    if (is_constant(b)) {
        unsigned flags = constant_signed(b) == type_range(term->type).low ? 0 : FLAG_NO_SIGNED_WRAP;
        return build_flagged(builder, OP_ADD, term->operation.flags & flags, a, constant_result(term, -b->bits));
    }
    /* (x + y) - x  =>  y */
    if (is_sum(a) && operand(a, 0) == b) return operand(a, 1);
    if (is_sum(a) && operand(a, 1) == b) return operand(a, 0);
    /* (x + y) - (x + z)  =>  y - z */
    if (is_sum(a) && is_sum(b) && operand(a, 0) == operand(b, 0))
        return build_binary(builder, OP_SUB, operand(a, 1), operand(b, 1));
    /* x - (x - y)  =>  y */
    if (value_is(b, OP_SUB) && operand(b, 0) == a) return operand(b, 1);
    /* x - -y  =>  x + y */
    if (is_negation(b)) return build_flagged(builder, OP_ADD, combined_flags(term, b, 0), a, operand(b, 1));
    return NULL;
}

/* extend(x) * extend(y)  =>  mul_wide(x, y) */
static Value *multiply_wide(const Term *term, Value *a, Value *b) {
    bool is_signed = !value_is(a, OP_EXTEND_U);
    for (int attempt = 0; attempt < 2; attempt++, is_signed = !is_signed) {
        Value *x = unextended(term, a, is_signed), *y = x ? unextended(term, b, is_signed) : NULL;
        if (y) return build_binary(term->builder, is_signed ? OP_MUL_WIDE_S : OP_MUL_WIDE_U, x, y);
    }
    return NULL;
}

/* Serves a multiplication by a constant and a left shift. */
static Value *fold_scaling(const Term *term, int64_t factor) {
    Value *a = term->a;
    int64_t inner;
    /* (x * m) * n  =>  x * (m * n) */
    if (value_is_scaled(a, &inner)) {
        __int128 product = (__int128)inner * factor;
        return build_flagged(term->builder, OP_MUL, combined_flags(term, a, product), operand(a, 0),
                             constant_result(term, (uint64_t)product));
    }
    if (term->type != IR_I64 || !fits_type(IR_I32, factor)) return NULL;
    if (is_with_constant(a, OP_MUL_WIDE_S) || (is_with_constant(a, OP_MUL_WIDE_U) && factor > 0)) {
        int64_t product = constant_signed(operand(a, 1)) * factor;
        if (fits_type(IR_I32, product) && (product > 0 || value_is(a, OP_MUL_WIDE_S)))
            return build_with_constant(term->builder, value_opcode(a), operand(a, 0), (uint32_t)product);
    }
    return is_extension(a) ? multiply_wide(term, a, constant_result(term, (uint64_t)factor)) : NULL;
}

static Value *fold_multiply(const Term *term) {
    Value *a = term->a, *b = term->b;
    /* (p ? 1 : 0) * x  =>  p ? x : 0 */
    if (is_widened_truth(a)) return build_select(term->builder, operand(a, 0), b, operand(a, 2));
    if (is_widened_truth(b)) return build_select(term->builder, operand(b, 0), a, operand(b, 2));
    if (!is_constant(b)) return term->type == IR_I64 ? multiply_wide(term, a, b) : NULL;
    int64_t factor = constant_signed(b);
    if (factor == 0) return b;
    if (factor == 1) return a;
    if (factor == -1)
        return build_flagged(term->builder, OP_SUB, term->operation.flags & FLAG_NO_SIGNED_WRAP,
                             constant_result(term, 0), a);
    Value *scaled = fold_scaling(term, factor);
    if (scaled || factor < 0 || !is_power_of_two(b->bits)) return scaled;
    return build_flagged(term->builder, OP_SHL, term->operation.flags, a,
                         build_i32(term->builder, (uint32_t)__builtin_ctzll(b->bits)));
}

static Value *fold_wide_multiply(const Term *term) {
    if (value_is_constant(term->b, 0)) return constant_result(term, 0);
    if (!value_is_constant(term->b, 1)) return NULL;
    return build_unary(term->builder, term->opcode == OP_MUL_WIDE_S ? OP_EXTEND_S : OP_EXTEND_U, term->a);
}

/* The 32-bit form of a 64-bit unsigned division whose operands fit. */
static Value *narrow_division(const Term *term) {
    if (!range_is_within(value_range(term->a), 0, UINT32_MAX) || !range_is_within(value_range(term->b), 0, UINT32_MAX))
        return NULL;
    Builder *builder = term->builder;
    Value *a = build_unary(builder, OP_TRUNCATE, term->a), *b = build_unary(builder, OP_TRUNCATE, term->b);
    return build_unary(builder, OP_EXTEND_U, build_binary(builder, term->opcode, a, b));
}

static Value *fold_unsigned_division(const Term *term) {
    Value *a = term->a, *b = term->b;
    bool is_quotient = term->opcode == OP_DIV_U;
    if (is_constant(b) && is_power_of_two(b->bits))
        return is_quotient ? build_with_constant(term->builder, OP_SHR_U, a, (unsigned)__builtin_ctzll(b->bits))
                           : build_with_constant(term->builder, OP_AND, a, b->bits - 1);
    if (compare_ranges(OP_LT_U, value_range(a), value_range(b)) == TRUTH_TRUE)
        return is_quotient ? constant_result(term, 0) : a;
    return term->type == IR_I64 ? narrow_division(term) : NULL;
}

static Value *fold_signed_division(const Term *term) {
    Value *a = term->a, *b = term->b;
    bool is_quotient = term->opcode == OP_DIV_S;
    if (value_is_constant(b, 1) || is_all_ones(b))
        return is_quotient ? build_binary(term->builder, OP_MUL, a, b) : constant_result(term, 0);
    if (value_is_non_negative(b) && value_is_non_negative(a))
        return build_binary(term->builder, is_quotient ? OP_DIV_U : OP_REM_U, a, b);
    /* A division by a power of two that leaves no remainder is a shift. */
    if (is_constant(b) && constant_signed(b) > 0 && is_power_of_two(b->bits) &&
        !(value_possible_bits(a) & (b->bits - 1)))
        return is_quotient ? build_with_constant(term->builder, OP_SHR_S, a, (unsigned)__builtin_ctzll(b->bits))
                           : constant_result(term, 0);
    return NULL;
}

static Value *fold_extremum(const Term *term) {
    Value *a = term->a, *b = term->b;
    if (a == b) return a;
    bool is_minimum = term->opcode == OP_MIN_S || term->opcode == OP_MIN_U;
    Opcode at_most = term->opcode == OP_MIN_S || term->opcode == OP_MAX_S ? OP_LE_S : OP_LE_U;
    Range first = value_range(a), second = value_range(b);
    if (compare_ranges(at_most, first, second) == TRUTH_TRUE) return is_minimum ? a : b;
    if (compare_ranges(at_most, second, first) == TRUTH_TRUE) return is_minimum ? b : a;
    return NULL;
}

Value *fold_arithmetic(const Term *term) {
    switch (term->opcode) {
    case OP_ADD: return fold_add(term);
    case OP_SUB: return fold_subtract(term);
    case OP_MUL: return fold_multiply(term);
    case OP_SHL: return fold_scaling(term, (int64_t)1 << term->b->bits);
    case OP_MUL_WIDE_S:
    case OP_MUL_WIDE_U: return fold_wide_multiply(term);
    case OP_MUL_HIGH_S:
    case OP_MUL_HIGH_U: return value_is_constant(term->b, 0) ? term->b : NULL;
    case OP_DIV_U:
    case OP_REM_U: return fold_unsigned_division(term);
    case OP_DIV_S:
    case OP_REM_S: return fold_signed_division(term);
    case OP_ABS: return value_is(term->a, OP_ABS) || value_is_non_negative(term->a) ? term->a : NULL;
    default: return fold_extremum(term);
    }
}
