/* Rules for logic and shifts. */
#include "ir/fold/rules.h"

/* (x op m) op n  =>  x op (m op n) */
static Value *merge_constants(const Term *term) {
    Value *merged = build_binary(term->builder, term->opcode, operand(term->a, 1), term->b);
    return build_binary(term->builder, term->opcode, operand(term->a, 0), merged);
}

static bool are_complements(const Value *a, const Value *b) {
    return (is_not(a) && operand(a, 0) == b) || (is_not(b) && operand(b, 0) == a);
}

static bool has_operand(const Value *value, Opcode opcode, const Value *wanted) {
    return value_is(value, opcode) && (operand(value, 0) == wanted || operand(value, 1) == wanted);
}

static Value *fold_mask(const Term *term) {
    Builder *builder = term->builder;
    Value *a = term->a, *mask = term->b;
    uint64_t possible = value_possible_bits(a);
    if (!(possible & mask->bits)) return constant_result(term, 0);
    if (!(possible & ~mask->bits)) return a;
    /* (x | y) & m  =>  x & m, if y has nothing under the mask */
    if (value_is(a, OP_OR) || value_is(a, OP_XOR))
        for (uint32_t i = 0; i < 2; i++)
            if (!(value_possible_bits(operand(a, i)) & mask->bits))
                return build_binary(builder, OP_AND, operand(a, 1 - i), mask);
    if ((value_is(a, OP_SIGN_EXTEND8) && mask->bits <= UINT8_MAX) ||
        (value_is(a, OP_SIGN_EXTEND16) && mask->bits <= UINT16_MAX))
        return build_binary(builder, OP_AND, operand(a, 0), mask);
    if (is_extension(a) && mask->bits <= UINT32_MAX)
        return build_unary(builder, OP_EXTEND_U, build_with_constant(builder, OP_AND, operand(a, 0), mask->bits));
    return NULL;
}

/* (x << n) | (y >> (32 - n))  =>  funnel_left(y, x, n); XOR does the same, as the halves share no bit. */
static Value *fold_funnel(const Term *term) {
    Value *left = value_is(term->a, OP_SHL) ? term->a : term->b, *right = left == term->a ? term->b : term->a;
    if (term->type != IR_I32 || !is_with_constant(left, OP_SHL) || !is_with_constant(right, OP_SHR_U)) return NULL;
    uint64_t count = operand(left, 1)->bits;
    if (count == 0 || count >= 32 || count + operand(right, 1)->bits != 32) return NULL;
    return build_operation(term->builder, (Operation){.opcode = OP_FUNNEL_LEFT}, operand(right, 0), operand(left, 0),
                           operand(left, 1));
}

/* extend_u(x) | pack(0, y)  =>  pack(x, y) */
static Value *fold_halves(const Term *term) {
    Value *low = value_is(term->a, OP_EXTEND_U) ? term->a : term->b, *high = low == term->a ? term->b : term->a;
    if (!value_is(low, OP_EXTEND_U) || !value_is(high, OP_PACK) || !value_is_constant(operand(high, 0), 0)) return NULL;
    return build_binary(term->builder, OP_PACK, operand(low, 0), operand(high, 1));
}

/* (x & m) | (x & k)  =>  x & (m | k) */
static Value *merge_masks(const Term *term) {
    Value *a = term->a, *b = term->b;
    if (!is_with_constant(a, OP_AND) || !is_with_constant(b, OP_AND) || operand(a, 0) != operand(b, 0)) return NULL;
    return build_with_constant(term->builder, OP_AND, operand(a, 0), operand(a, 1)->bits | operand(b, 1)->bits);
}

static Value *fold_and_or(const Term *term) {
    Value *a = term->a, *b = term->b;
    bool is_and = term->opcode == OP_AND;
    if (a == b || has_operand(a, term->opcode, b)) return a;
    if (has_operand(b, term->opcode, a)) return b;
    if (are_complements(a, b)) return constant_result(term, is_and ? 0 : UINT64_MAX);
    if (!is_constant(b)) {
        if (is_and) return NULL;
        Value *joined = merge_masks(term);
        if (!joined) joined = fold_funnel(term);
        return joined ? joined : fold_halves(term);
    }
    if (!b->bits) return is_and ? b : a;
    if (is_all_ones(b)) return is_and ? a : b;
    if (is_with_constant(a, term->opcode)) return merge_constants(term);
    return is_and ? fold_mask(term) : NULL;
}

static Value *invert_comparison(const Term *term, const Value *comparison) {
    bool swap;
    Operation inverse = comparison->operation;
    inverse.opcode = comparison_inverse(value_opcode(comparison), &swap);
    return build_operation(term->builder, inverse, operand(comparison, swap), operand(comparison, !swap), NULL);
}

static Value *fold_xor(const Term *term) {
    Value *a = term->a, *b = term->b;
    if (a == b) return constant_result(term, 0);
    /* (x ^ y) ^ y  =>  x */
    if (has_operand(a, OP_XOR, b)) return operand(a, operand(a, 0) == b);
    if (has_operand(b, OP_XOR, a)) return operand(b, operand(b, 0) == a);
    if (!is_constant(b)) return fold_funnel(term);
    if (!b->bits) return a;
    if (is_with_constant(a, OP_XOR)) return merge_constants(term);
    return opcode_has(value_opcode(a), IS_COMPARISON) ? invert_comparison(term, a) : NULL;
}

static Value *fold_right_shift(const Term *term, unsigned count) {
    Builder *builder = term->builder;
    Value *a = term->a;
    bool is_signed = term->opcode == OP_SHR_S;
    if (is_with_constant(a, term->opcode) && operand(a, 1)->bits < 64)
        return build_with_constant(builder, term->opcode, operand(a, 0), count + operand(a, 1)->bits);
    if (value_is(a, OP_PACK) && count >= 32)
        return build_unary(builder, is_signed ? OP_EXTEND_S : OP_EXTEND_U,
                           build_with_constant(builder, term->opcode, operand(a, 1), count - 32));
    if (value_is(a, is_signed ? OP_EXTEND_S : OP_EXTEND_U))
        return build_unary(builder, value_opcode(a), build_with_constant(builder, term->opcode, operand(a, 0), count));
    bool undoes_shift = value_is(a, OP_SHL) && operand(a, 1) == term->b;
    if (is_signed) {
        if (undoes_shift && value_has_flag(a, FLAG_NO_SIGNED_WRAP)) return operand(a, 0);
        if (undoes_shift && term->type == IR_I32 && (count == 16 || count == 24))
            return build_unary(builder, count == 16 ? OP_SIGN_EXTEND16 : OP_SIGN_EXTEND8, operand(a, 0));
        return value_is_non_negative(a) ? build_binary(builder, OP_SHR_U, a, term->b) : NULL;
    }
    if (undoes_shift) return build_with_constant(builder, OP_AND, operand(a, 0), type_mask(term->type) >> count);
    /* (x | y) >> n  =>  x >> n, if all of y is shifted out */
    if (value_is(a, OP_OR))
        for (uint32_t i = 0; i < 2; i++)
            if (!(value_possible_bits(operand(a, i)) >> count))
                return build_binary(builder, OP_SHR_U, operand(a, 1 - i), term->b);
    return NULL;
}

static Value *fold_left_shift(const Term *term, unsigned count) {
    Builder *builder = term->builder;
    Value *a = term->a;
    uint64_t surviving = type_mask(term->type) >> count;
    if (count == 32 && is_extension(a)) return build_binary(builder, OP_PACK, build_i32(builder, 0), operand(a, 0));
    /* (x & m) << n  =>  x << n, if the mask clears only what is shifted out */
    if (is_with_constant(a, OP_AND) && (operand(a, 1)->bits & surviving) == surviving)
        return build_binary(builder, OP_SHL, operand(a, 0), term->b);
    /* ((x >> n) & m) << n  =>  x & (m << n) */
    Value *field = is_with_constant(a, OP_AND) ? operand(a, 0) : a;
    if (value_is(field, OP_SHR_U) && operand(field, 1) == term->b)
        return build_with_constant(builder, OP_AND, operand(field, 0),
                                   (field == a ? surviving : operand(a, 1)->bits) << count);
    return count < value_type_bits(term->type) - 1 ? fold_arithmetic(term) : NULL;
}

static Value *fold_shift(const Term *term) {
    Value *a = term->a;
    if (value_is_constant(a, 0)) return a;
    if (!is_constant(term->b)) return NULL;
    uint64_t count = term->b->bits, width = value_type_bits(term->type);
    if (!count) return a;
    if (count >= width)
        return term->opcode == OP_SHR_S ? build_with_constant(term->builder, OP_SHR_S, a, width - 1)
                                        : constant_result(term, 0);
    return (term->opcode == OP_SHL ? fold_left_shift : fold_right_shift)(term, (unsigned)count);
}

Value *fold_bitwise(const Term *term) {
    switch (term->opcode) {
    case OP_AND:
    case OP_OR: return fold_and_or(term);
    case OP_XOR: return fold_xor(term);
    default: return fold_shift(term);
    }
}
