/* Rules for changes of width, of type and of address space. */
#include "ir/fold/rules.h"

enum { TRUNCATION_DEPTH = 4 };

Value *unextended(const Term *term, Value *value, bool is_signed) {
    if (is_constant(value)) {
        bool fits = is_signed ? value->immediate == (int32_t)value->bits : value->bits <= UINT32_MAX;
        return fits ? build_i32(term->builder, (uint32_t)value->bits) : NULL;
    }
    if (!is_extension(value)) return NULL;
    Value *narrow = operand(value, 0);
    return value_is(value, OP_EXTEND_S) == is_signed || value_is_non_negative(narrow) ? narrow : NULL;
}

/* Whether the low half of the value can be computed from 32-bit values alone. */
static bool truncates_freely(const Value *value, unsigned depth) {
    switch (value_opcode(value)) {
    case OP_CONSTANT:
    case OP_EXTEND_S:
    case OP_EXTEND_U:
    case OP_PACK:
    case OP_MUL_WIDE_S:
    case OP_MUL_WIDE_U: return true;
    case OP_SHL: return depth && truncates_freely(operand(value, 0), depth - 1);
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        return depth && truncates_freely(operand(value, 0), depth - 1) &&
               truncates_freely(operand(value, 1), depth - 1);
    default: return false;
    }
}

/* As in `int total; ... total += wide;`, where nothing else wants the high half of the sum. */
static bool is_widened_in_vain(const Value *value) {
    if (!value_is(value, OP_ADD) && !value_is(value, OP_SUB) && !value_is(value, OP_XOR) && !value_is(value, OP_OR))
        return false;
    return (is_extension(operand(value, 0)) || is_extension(operand(value, 1))) && value_has_one_use(value) &&
           value_is(value->uses->user, OP_TRUNCATE);
}

static Value *fold_truncate(const Term *term) {
    Builder *builder = term->builder;
    Value *a = term->a;
    if (is_extension(a) || value_is(a, OP_PACK)) return operand(a, 0);
    if (value_is(a, OP_MUL_WIDE_S) || value_is(a, OP_MUL_WIDE_U))
        return build_binary(builder, OP_MUL, operand(a, 0), operand(a, 1));
    /* (x * y) >> 32, truncated  =>  mul_high(x, y) */
    if ((value_is(a, OP_SHR_U) || value_is(a, OP_SHR_S)) && value_is_constant(operand(a, 1), 32)) {
        Value *product = operand(a, 0);
        if (value_is(product, OP_MUL_WIDE_S) || value_is(product, OP_MUL_WIDE_U))
            return build_binary(builder, value_is(product, OP_MUL_WIDE_S) ? OP_MUL_HIGH_S : OP_MUL_HIGH_U,
                                operand(product, 0), operand(product, 1));
    }
    if (!truncates_freely(a, TRUNCATION_DEPTH) && !is_widened_in_vain(a)) return NULL;
    Value *first = build_unary(builder, OP_TRUNCATE, operand(a, 0));
    Value *second = value_is(a, OP_SHL) ? operand(a, 1) : build_unary(builder, OP_TRUNCATE, operand(a, 1));
    return build_binary(builder, value_opcode(a), first, second);
}

static Value *fold_extension(const Term *term) {
    if (!value_is(term->a, OP_TRUNCATE)) return NULL;
    Value *wide = operand(term->a, 0);
    Range kept = term->opcode == OP_EXTEND_S ? type_range(IR_I32) : (Range){0, UINT32_MAX};
    return range_is_within(value_range(wide), kept.low, kept.high) ? wide : NULL;
}

static Value *fold_sign_extension(const Term *term) {
    Value *a = term->a;
    int64_t top = term->opcode == OP_SIGN_EXTEND8 ? INT8_MAX : INT16_MAX;
    uint64_t kept = 2 * (uint64_t)top + 1;
    if (range_is_within(value_range(a), -top - 1, top)) return a;
    if (is_with_constant(a, OP_AND) && (operand(a, 1)->bits & kept) == kept)
        return build_unary(term->builder, term->opcode, operand(a, 0));
    return NULL;
}

static Value *fold_pack(const Term *term) {
    if (value_is_constant(term->b, 0)) return build_unary(term->builder, OP_EXTEND_U, term->a);
    /* pack(truncate(x), truncate(x >> 32))  =>  x */
    if (!value_is(term->a, OP_TRUNCATE) || !value_is(term->b, OP_TRUNCATE)) return NULL;
    Value *whole = operand(term->a, 0), *shifted = operand(term->b, 0);
    bool is_high_half = value_is(shifted, OP_SHR_U) && value_is_constant(operand(shifted, 1), 32);
    return is_high_half && operand(shifted, 0) == whole ? whole : NULL;
}

/* (float)(p ? m : n)  =>  p ? (float)m : (float)n */
static Value *convert_choices(const Term *term) {
    Value *yes = build_operation(term->builder, term->operation, operand(term->a, 1), NULL, NULL);
    Value *no = build_operation(term->builder, term->operation, operand(term->a, 2), NULL, NULL);
    return build_select(term->builder, operand(term->a, 0), yes, no);
}

/* (double)(long long)x  =>  (double)x */
static Value *fold_integer_to_float(const Term *term) {
    if (selects_constants(term->a)) return convert_choices(term);
    if (!is_extension(term->a)) return NULL;
    Operation narrow = term->operation;
    if (value_is(term->a, OP_EXTEND_U))
        narrow.opcode = OP_U_TO_FLOAT;
    else if (term->opcode == OP_U_TO_FLOAT)
        return NULL;
    return build_operation(term->builder, narrow, operand(term->a, 0), NULL, NULL);
}

Value *fold_conversion(const Term *term) {
    Value *a = term->a;
    switch (term->opcode) {
    case OP_TRUNCATE: return fold_truncate(term);
    case OP_EXTEND_S:
    case OP_EXTEND_U: return fold_extension(term);
    case OP_SIGN_EXTEND8:
    case OP_SIGN_EXTEND16: return fold_sign_extension(term);
    case OP_PACK: return fold_pack(term);
    case OP_S_TO_FLOAT:
    case OP_U_TO_FLOAT: return fold_integer_to_float(term);
    case OP_BITCAST:
        if (value_type(a) == term->type) return a;
        return value_is(a, OP_BITCAST) ? build_bitcast(term->builder, term->type, operand(a, 0)) : NULL;
    case OP_FROM_GENERIC:
        return value_is(a, OP_TO_GENERIC) && a->operation.space == term->operation.space ? operand(a, 0) : NULL;
    case OP_IS_IN_SPACE:
        return value_is(a, OP_TO_GENERIC) ? constant_result(term, a->operation.space == term->operation.space) : NULL;
    default: return NULL;
    }
}
