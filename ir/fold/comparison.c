/* Rules for integer comparisons and for selects. */
#include "ir/fold/rules.h"

static bool is_equality(Opcode opcode) {
    return opcode == OP_EQ || opcode == OP_NE;
}
static bool is_unsigned_order(Opcode opcode) {
    return opcode == OP_LT_U || opcode == OP_LE_U;
}

/* extend(x) < extend(y)  =>  x < y */
static Value *compare_unextended(const Term *term) {
    Value *a = unextended(term, term->a, true), *b = a ? unextended(term, term->b, true) : NULL;
    if (b) return build_binary(term->builder, term->opcode, a, b);
    a = unextended(term, term->a, false), b = a ? unextended(term, term->b, false) : NULL;
    if (!b) return NULL;
    Opcode opcode = term->opcode == OP_LT_S ? OP_LT_U : term->opcode == OP_LE_S ? OP_LE_U : term->opcode;
    return build_binary(term->builder, opcode, a, b);
}

/* (p ? m : n) < k  =>  p ? m < k : n < k */
static Value *compare_choices(const Term *term, const Value *choice) {
    Value *results[2];
    for (uint32_t i = 0; i < 2; i++)
        results[i] = build_binary(term->builder, term->opcode, choice == term->a ? operand(choice, 1 + i) : term->a,
                                  choice == term->a ? term->b : operand(choice, 1 + i));
    return build_select(term->builder, operand(choice, 0), results[0], results[1]);
}

/* (int)p != (int)q  =>  p ^ q */
static Value *compare_truths(const Term *term) {
    if (!is_widened_truth(term->a) || !is_widened_truth(term->b)) return NULL;
    Value *differ = build_binary(term->builder, OP_XOR, operand(term->a, 0), operand(term->b, 0));
    return term->opcode == OP_NE ? differ : build_not(term->builder, differ);
}

static Value *fold_equality_with_constant(const Term *term) {
    Builder *builder = term->builder;
    Value *a = term->a, *b = term->b;
    if (b->bits & ~value_possible_bits(a)) return constant_result(term, term->opcode == OP_NE);
    /* (x & 1) == 1  =>  (x & 1) != 0 */
    if (is_with_constant(a, OP_AND) && operand(a, 1) == b && is_power_of_two(b->bits))
        return build_binary(builder, term->opcode == OP_EQ ? OP_NE : OP_EQ, a, constant_like(term, a, 0));
    if (b->bits) return NULL;
    if (value_is(a, OP_SUB) || value_is(a, OP_XOR))
        return build_binary(builder, term->opcode, operand(a, 0), operand(a, 1));
    /* x % 2^n == 0  =>  (x & (2^n - 1)) == 0 */
    if (is_with_constant(a, OP_REM_S) && is_power_of_two(operand(a, 1)->bits))
        return build_binary(builder, term->opcode,
                            build_with_constant(builder, OP_AND, operand(a, 0), operand(a, 1)->bits - 1), b);
    /* ((x >> n) & m) == 0  =>  (x & (m << n)) == 0 */
    Value *shifted = is_with_constant(a, OP_AND) ? operand(a, 0) : a;
    if (shifted != a && (is_with_constant(shifted, OP_SHR_U) || is_with_constant(shifted, OP_SHR_S))) {
        uint64_t count = operand(shifted, 1)->bits, mask = operand(a, 1)->bits;
        if (count < value_type_bits(value_type(a)) && mask <= type_mask(value_type(a)) >> count)
            return build_binary(builder, term->opcode,
                                build_with_constant(builder, OP_AND, operand(shifted, 0), mask << count), b);
    }
    bool is_logic = value_is(a, OP_AND) || value_is(a, OP_OR);
    if (is_logic && is_widened_truth(operand(a, 0)) && is_widened_truth(operand(a, 1))) {
        Value *truth = build_binary(builder, value_opcode(a), operand(operand(a, 0), 0), operand(operand(a, 1), 0));
        return term->opcode == OP_NE ? truth : build_not(builder, truth);
    }
    return NULL;
}

static Value *fold_unsigned_zero(const Term *term) {
    Builder *builder = term->builder;
    bool is_strict = term->opcode == OP_LT_U;
    if (value_is_constant(term->b, 0))
        return is_strict ? build_predicate(builder, false) : build_binary(builder, OP_EQ, term->a, term->b);
    if (value_is_constant(term->a, 0))
        return is_strict ? build_binary(builder, OP_NE, term->b, term->a) : build_predicate(builder, true);
    return NULL;
}

/* mul_wide(x, 4) < 0  =>  x < 0 */
static Value *compare_sign(const Term *term) {
    bool is_first = value_is_constant(term->b, 0);
    Value *product = is_first ? term->a : term->b, *zero = build_i32(term->builder, 0);
    if (is_unsigned_order(term->opcode) || !value_is_constant(is_first ? term->b : term->a, 0)) return NULL;
    if (!is_with_constant(product, OP_MUL_WIDE_S) || constant_signed(operand(product, 1)) <= 0) return NULL;
    return build_binary(term->builder, term->opcode, is_first ? operand(product, 0) : zero,
                        is_first ? zero : operand(product, 0));
}

/* x + m < x + n  =>  m < n */
static Value *compare_offsets(const Term *term) {
    Value *bases[2] = {term->a, term->b}, *offsets[2] = {NULL, NULL};
    for (uint32_t i = 0; i < 2; i++) {
        if (!is_with_constant(bases[i], OP_ADD)) continue;
        if (!is_equality(term->opcode) &&
            (is_unsigned_order(term->opcode) || !value_has_flag(bases[i], FLAG_NO_SIGNED_WRAP)))
            return NULL;
        offsets[i] = operand(bases[i], 1);
        bases[i] = operand(bases[i], 0);
    }
    if (bases[0] != bases[1]) return NULL;
    Value *zero = constant_like(term, term->a, 0);
    return build_binary(term->builder, term->opcode, offsets[0] ? offsets[0] : zero, offsets[1] ? offsets[1] : zero);
}

Value *fold_comparison(const Term *term) {
    Value *a = term->a, *b = term->b, *simpler = NULL;
    Opcode opcode = term->opcode;
    if (a == b) return constant_result(term, opcode == OP_EQ || opcode == OP_LE_S || opcode == OP_LE_U);
    if (selects_constants(a) && is_constant(b)) return compare_choices(term, a);
    if (selects_constants(b) && is_constant(a)) return compare_choices(term, b);
    Truth truth = compare_ranges(opcode, value_range(a), value_range(b));
    if (truth) return constant_result(term, truth == TRUTH_TRUE);
    simpler = compare_offsets(term);
    if (!simpler && value_type(a) == IR_I64) simpler = compare_unextended(term);
    if (!simpler && value_type(a) == IR_I64) simpler = compare_sign(term);
    if (!simpler && is_unsigned_order(opcode)) simpler = fold_unsigned_zero(term);
    if (!simpler && is_equality(opcode))
        simpler = is_constant(b) ? fold_equality_with_constant(term) : compare_truths(term);
    return simpler;
}

static Value *fold_predicate_select(const Term *term) {
    Builder *builder = term->builder;
    Value *condition = term->a, *yes = term->b, *no = term->c;
    if (yes == condition || value_is_constant(yes, 1)) return build_binary(builder, OP_OR, condition, no);
    if (no == condition || value_is_constant(no, 0)) return build_binary(builder, OP_AND, condition, yes);
    if (is_constant(yes)) return build_binary(builder, OP_AND, build_not(builder, condition), no);
    if (is_constant(no)) return build_binary(builder, OP_OR, build_not(builder, condition), yes);
    return NULL;
}

/* x < y ? x : y  =>  min(x, y), and its relatives */
static Value *select_compared(const Term *term) {
    Value *condition = term->a, *yes = term->b, *no = term->c;
    Opcode opcode = value_opcode(condition);
    if (opcode < OP_EQ || opcode > OP_LE_U) return NULL;
    Value *left = operand(condition, 0), *right = operand(condition, 1);
    bool is_straight = yes == left && no == right;
    if (is_straight || (yes == right && no == left)) {
        if (is_equality(opcode)) return opcode == OP_EQ ? no : yes;
        if (is_unsigned_order(opcode)) return build_binary(term->builder, is_straight ? OP_MIN_U : OP_MAX_U, yes, no);
        return build_binary(term->builder, is_straight ? OP_MIN_S : OP_MAX_S, yes, no);
    }
    /* x < 0 ? -x : x  =>  abs(x) */
    if (opcode != OP_LT_S && opcode != OP_LE_S) return NULL;
    bool tests_negative = value_is_constant(right, 0);
    Value *tested = tests_negative ? left : right, *negated = tests_negative ? yes : no;
    if (!tests_negative && !value_is_constant(left, 0)) return NULL;
    if (!is_negation(negated) || operand(negated, 1) != tested || (tests_negative ? no : yes) != tested) return NULL;
    return build_unary(term->builder, OP_ABS, tested);
}

/* flag == 0 ? 1 : 0  =>  flag ^ 1 */
static Value *select_flag(const Term *term) {
    const Value *test = term->a;
    if (!value_is_constant(term->b, 1) || !value_is_constant(term->c, 0) || !is_equality(value_opcode(test)))
        return NULL;
    Value *flag = operand(test, 0);
    if (value_type(flag) != term->type || !value_is_constant(operand(test, 1), 0) || value_possible_bits(flag) > 1)
        return NULL;
    return build_with_constant(term->builder, OP_XOR, flag, value_is(test, OP_EQ));
}

Value *fold_select(const Term *term) {
    Builder *builder = term->builder;
    Value *condition = term->a, *yes = term->b, *no = term->c;
    if (is_constant(condition)) return condition->bits ? yes : no;
    if (yes == no || value_is(no, OP_UNDEFINED) || value_is(condition, OP_UNDEFINED)) return yes;
    if (value_is(yes, OP_UNDEFINED)) return no;
    if (is_not(condition)) return build_select(builder, operand(condition, 0), no, yes);
    if (value_is(yes, OP_SELECT) && operand(yes, 0) == condition)
        return build_select(builder, condition, operand(yes, 1), no);
    if (value_is(no, OP_SELECT) && operand(no, 0) == condition)
        return build_select(builder, condition, yes, operand(no, 2));
    if (term->type == IR_PREDICATE) return fold_predicate_select(term);
    Value *simpler = select_compared(term);
    return simpler ? simpler : select_flag(term);
}
