/* Spells values with C's operators. IR integers have no sign and wrap, so arithmetic is unsigned unless the operation
 * promises not to overflow. A cast is written only where C's own conversions would give other bits. */
#include "codegen/cuda/printer.h"
#include "support/bits.h"

static const CType BOOL_TYPE = {.scalar = C_BOOL};

static Sign sign_of(Expression expression) {
    return expression.type.is_pointer || scalar_table[expression.type.scalar].is_unsigned ? UNSIGNED : SIGNED;
}

static bool is_number(const Value *value) {
    return value_is(value, OP_CONSTANT) || value_is(value, OP_UNDEFINED);
}

static uint64_t bits_of(const Value *number) {
    return value_is(number, OP_CONSTANT) ? number->bits : 0;
}

Expression read_value(Printer *printer, const Value *value) {
    if (is_number(value)) return literal(printer, bits_of(value), number_type(value_type(value), SIGNED));
    if (value_is(value, OP_GLOBAL_ADDRESS))
        return displaced(printer, array_expression(printer, value), value->immediate);
    if (value_is(value, OP_SLOT_ADDRESS) || is_kernel_aggregate(printer->function, value))
        return array_expression(printer, value);
    if (printer->is_inlined[value->id]) return computation(printer, value);
    return read_local(printer, local_of(printer, value));
}

Expression read_as(Printer *printer, const Value *value, CType type) {
    if (!is_number(value)) return converted(printer, read_value(printer, value), type);
    if (type.is_pointer && value_type(value) == IR_I64)
        return cast(printer, literal(printer, bits_of(value), number_type(bits_of(value) ? IR_I64 : IR_I32, SIGNED)),
                    type);
    return literal(printer, bits_of(value), type);
}

/* A constant that an int holds needs no suffix where C converts it. */
static bool is_plain_constant(const Value *value, Sign sign) {
    if (!value_is(value, OP_CONSTANT) || !type_is_integer(value_type(value))) return false;
    return constant_signed(value) <= INT32_MAX && constant_signed(value) >= (sign == SIGNED ? -INT32_MAX : 0);
}

static Expression read_beside(Printer *printer, const Value *value, CType type) {
    if (!is_plain_constant(value, scalar_table[type.scalar].is_unsigned)) return read_as(printer, value, type);
    return literal(printer, (uint32_t)value->bits, number_type(IR_I32, SIGNED));
}

Expression read_assignable(Printer *printer, const Value *value, CType type) {
    if (!is_number(value)) return assignable(printer, read_value(printer, value), type);
    return type.is_pointer || scalar_table[type.scalar].size < 4 ? read_as(printer, value, type)
                                                                 : read_beside(printer, value, type);
}

static Expression read_number(Printer *printer, const Value *value) {
    Expression expression = read_value(printer, value);
    return expression.type.is_pointer ? converted(printer, expression, number_type(value_type(value), UNSIGNED))
                                      : expression;
}

/* Binary operators. */

typedef enum Demand { NEEDS_SIGNED = SIGNED, NEEDS_UNSIGNED = UNSIGNED, NEEDS_EITHER } Demand;

/* One unsigned operand makes C convert the other. */
static Expression integer_operator(Printer *printer, const Value *a, const char *symbol, const Value *b,
                                   Demand demand) {
    Expression left = read_number(printer, a), right = read_number(printer, b);
    bool is_left_unsigned = !is_number(a) && sign_of(left), is_right_unsigned = !is_number(b) && sign_of(right);
    Sign sign = demand == NEEDS_EITHER ? is_left_unsigned || is_right_unsigned : (Sign)demand;
    CType type = number_type(value_type(a), sign);
    bool has_sign = sign == SIGNED || is_left_unsigned || is_right_unsigned;
    if (is_number(a))
        left = (has_sign && !is_number(b) ? read_beside : read_as)(printer, a, type);
    else if (sign == SIGNED)
        left = converted(printer, left, type);
    if (is_number(b))
        right = (has_sign ? read_beside : read_as)(printer, b, type);
    else if (sign == SIGNED || (!has_sign && !is_number(a)))
        right = converted(printer, right, type);
    return binary(printer, left, symbol, right, type);
}

static Demand wrapping_demand(const Value *value) {
    return value_has_flag(value, FLAG_NO_SIGNED_WRAP) ? NEEDS_EITHER : NEEDS_UNSIGNED;
}

static Expression sum(Printer *printer, const Value *value) {
    const Value *a = operand(value, 0), *b = operand(value, 1);
    if (value_is(value, OP_SUB) && value_is_constant(a, 0)) {
        Expression negand = read_number(printer, b);
        CType type =
            number_type(value_type(value), wrapping_demand(value) == NEEDS_EITHER ? sign_of(negand) : UNSIGNED);
        return unary(printer, "-", converted(printer, negand, type), type);
    }
    if (value_is(value, OP_SUB) || !is_plain_constant(b, SIGNED) || constant_signed(b) >= 0)
        return integer_operator(printer, a, value_is(value, OP_SUB) ? "-" : "+", b, wrapping_demand(value));
    Value magnitude = *b;
    magnitude.bits = (uint64_t)-constant_signed(b);
    return integer_operator(printer, a, "-", &magnitude, wrapping_demand(value));
}

static Expression wide_product(Printer *printer, const Value *value, Sign sign) {
    CType narrow = number_type(IR_I32, sign), wide = number_type(IR_I64, sign);
    Expression left = cast(printer, read_as(printer, operand(value, 0), narrow), wide);
    return binary(printer, left, "*", read_beside(printer, operand(value, 1), narrow), wide);
}

static Expression shift(Printer *printer, const Value *value, const char *symbol, Sign sign) {
    CType type = number_type(value_type(value), sign);
    const Value *count = operand(value, 1);
    Expression shifted = read_as(printer, operand(value, 0), type);
    unsigned width = value_type_bits(value_type(value));
    if (!value_is(count, OP_CONSTANT) || count->bits < width)
        return binary(printer, shifted, symbol, read_number(printer, count), type);
    if (!value_is(value, OP_SHR_S)) return literal(printer, 0, type);
    return binary(printer, shifted, symbol, literal(printer, width - 1, number_type(IR_I32, SIGNED)), type);
}

/* A compiler fuses a plain product with any sum that it can follow it into. */
static bool might_be_fused(const Value *product) {
    FOR_EACH_USE (use, product) {
        Opcode opcode = value_opcode(use->user);
        if (opcode == OP_FADD || opcode == OP_FSUB || opcode == OP_FNEG || opcode == OP_PHI || opcode == OP_SELECT)
            return true;
    }
    return false;
}

static Expression float_operator(Printer *printer, const Value *value, const char *symbol) {
    bool is_inexact =
        value_is(value, OP_FMUL) ? might_be_fused(value) : value_is(value, OP_FDIV) && printer->options.approximates;
    if (value->operation.rounding || is_inexact) return intrinsic_expression(printer, value);
    Expression left = read_value(printer, operand(value, 0)), right = read_value(printer, operand(value, 1));
    return binary(printer, left, symbol, right, number_type(value_type(value), SIGNED));
}

/* Conditions. */

static Expression integer_comparison(Printer *printer, const Value *value, bool truth) {
    bool is_swapped = false;
    Opcode opcode = truth ? value_opcode(value) : comparison_inverse(value_opcode(value), &is_swapped);
    bool is_reversed = value_is(operand(value, 0), OP_CONSTANT) ||
                       (value_is(operand(value, 0), OP_PARAMETER) && !value_is_floating(operand(value, 1)));
    const Value *a = operand(value, is_reversed), *b = operand(value, !is_reversed);
    bool is_greater = is_swapped != is_reversed, is_strict = opcode == OP_LT_S || opcode == OP_LT_U;
    const char *symbol = opcode == OP_EQ   ? "=="
                         : opcode == OP_NE ? "!="
                         : is_greater      ? (is_strict ? ">" : ">=")
                         : is_strict       ? "<"
                                           : "<=";
    Demand demand = opcode == OP_EQ || opcode == OP_NE       ? NEEDS_EITHER
                    : opcode == OP_LT_U || opcode == OP_LE_U ? NEEDS_UNSIGNED
                                                             : NEEDS_SIGNED;
    CType type = printer->types[a->id];
    if (type.is_pointer && demand != NEEDS_SIGNED && value_type(a) == IR_I64 &&
        (printer->types[b->id].is_pointer || demand == NEEDS_EITHER)) {
        type.is_const = true;
        Expression left = read_as(printer, a, type);
        return binary(printer, left, symbol,
                      value_is_constant(b, 0) ? primary("nullptr", type) : read_as(printer, b, type), BOOL_TYPE);
    }
    Expression comparison = integer_operator(printer, a, symbol, b, demand);
    comparison.type = BOOL_TYPE;
    return comparison;
}

/* A comparison that holds for a NaN is the negation of one that does not. */
static Expression float_comparison(Printer *printer, const Value *value, bool truth) {
    Opcode opcode = value_opcode(value);
    bool is_swapped = false;
    if (opcode == OP_FLT_UNORDERED || opcode == OP_FLE_UNORDERED || opcode == OP_FEQ_UNORDERED ||
        opcode == OP_FNE_UNORDERED || opcode == OP_FORDERED) {
        opcode = comparison_inverse(opcode, &is_swapped);
        truth = !truth;
    }
    bool is_reversed = value_is(operand(value, 0), OP_CONSTANT), is_greater = is_swapped != is_reversed;
    Expression a = read_value(printer, operand(value, is_reversed)),
               b = read_value(printer, operand(value, !is_reversed)), test;
    if (opcode == OP_FEQ) return binary(printer, a, truth ? "==" : "!=", b, BOOL_TYPE);
    if (opcode == OP_FNE) {
        test = binary(printer, binary(printer, a, "<", b, BOOL_TYPE), "||", binary(printer, a, ">", b, BOOL_TYPE),
                      BOOL_TYPE);
    } else if (opcode == OP_FUNORDERED) {
        test = binary(printer, a, "!=", a, BOOL_TYPE);
        if (operand(value, 0) != operand(value, 1))
            test = binary(printer, test, "||", binary(printer, b, "!=", b, BOOL_TYPE), BOOL_TYPE);
    } else {
        test = binary(printer, a, opcode == OP_FLT ? (is_greater ? ">" : "<") : is_greater ? ">=" : "<=", b, BOOL_TYPE);
    }
    return truth ? test : unary(printer, "!", test, BOOL_TYPE);
}

static bool is_logical(const Value *value) {
    Opcode opcode = value_opcode(value);
    return value_type(value) == IR_PREDICATE &&
           (opcode == OP_AND || opcode == OP_OR || opcode == OP_XOR || opcode_has(opcode, IS_COMPARISON));
}

static Expression compute_condition(Printer *printer, const Value *value, bool truth) {
    const Value *a = operand(value, 0), *b = operand(value, 1);
    if (type_is_float(value_type(a))) return float_comparison(printer, value, truth);
    if (type_is_integer(value_type(a))) return integer_comparison(printer, value, truth);
    if (value_is(value, OP_XOR) && value_is_constant(b, 1)) return read_condition(printer, a, !truth);
    bool is_parity = value_is(value, OP_XOR);
    const char *symbol = is_parity ? (truth ? "!=" : "==") : value_is(value, OP_AND) == truth ? "&&" : "||";
    Expression left = read_condition(printer, a, truth || is_parity);
    return binary(printer, left, symbol, read_condition(printer, b, truth || is_parity), BOOL_TYPE);
}

Expression read_condition(Printer *printer, const Value *value, bool truth) {
    if (is_logical(value) && printer->is_inlined[value->id]) return compute_condition(printer, value, truth);
    Expression condition = read_value(printer, value);
    return truth ? condition : unary(printer, "!", condition, BOOL_TYPE);
}

static Expression selection(Printer *printer, const Value *value) {
    const Value *a = operand(value, 1), *b = operand(value, 2);
    Expression condition = read_condition(printer, operand(value, 0), true);
    Expression arms[2] = {read_value(printer, a), read_value(printer, b)};
    CType type = printer->types[value->id];
    if (!type.is_pointer) type = number_type(value_type(value), sign_of(arms[0]) || sign_of(arms[1]));
    for (uint32_t i = 0; i < 2; i++) {
        const Value *arm = operand(value, 1 + i);
        if (is_number(arm))
            arms[i] = (is_number(a) && is_number(b) ? read_as : read_assignable)(printer, arm, type);
        else
            arms[i] = assignable(printer, arms[i], type);
    }
    const char *text = FORMAT("%s ? %s : %s", parenthesized(printer, condition, LOGICAL_OR),
                              parenthesized(printer, arms[0], LOGICAL_OR), arms[1].text);
    return (Expression){.text = text, .precedence = CONDITIONAL, .type = type};
}

/* Conversions. */

static Expression resized(Printer *printer, const Value *value, Sign from, Sign to) {
    Expression source = read_as(printer, operand(value, 0), number_type(value->operation.source, from));
    return cast(printer, source, number_type(value_type(value), to));
}

static Expression narrowed(Printer *printer, const Value *value, Scalar scalar) {
    Expression narrow = cast(printer, read_number(printer, operand(value, 0)), (CType){.scalar = scalar});
    narrow.type.scalar = C_INT; /* as C promotes it */
    return narrow;
}

static Expression pack(Printer *printer, const Value *value) {
    CType word = number_type(IR_I32, UNSIGNED), wide = number_type(IR_I64, UNSIGNED);
    Expression high = cast(printer, read_as(printer, operand(value, 1), word), wide);
    return binary(printer, binary(printer, high, "<<", primary("32", word), wide), "|",
                  read_as(printer, operand(value, 0), word), wide);
}

/* Both kinds of address are the same pointer in C. */
static Expression change_space(Printer *printer, const Value *value) {
    CType type = printer->types[value->id];
    type.space = value->operation.space;
    return read_as(printer, operand(value, 0), type);
}

static Expression element(Printer *printer, const Value *extract) {
    const Value *tuple = operand(extract, 0);
    const char *name = read_value(printer, tuple).text;
    CType type = number_type(value_type(extract), SIGNED);
    return primary(value_is(tuple, OP_LOAD) ? FORMAT("%s.%c", name, "xyzw"[extract->immediate])
                                            : FORMAT("%s.part%d", name, (int)extract->immediate),
                   type);
}

static Expression compute_number(Printer *printer, const Value *value) {
    const Value *a = value->operand_count ? operand(value, 0) : NULL,
                *b = value->operand_count > 1 ? operand(value, 1) : NULL;
    bool rounds_plainly = !value->operation.rounding;
    switch (value_opcode(value)) {
    case OP_ADD:
    case OP_SUB: return sum(printer, value);
    case OP_MUL: return integer_operator(printer, a, "*", b, wrapping_demand(value));
    case OP_MUL_WIDE_S: return wide_product(printer, value, SIGNED);
    case OP_MUL_WIDE_U: return wide_product(printer, value, UNSIGNED);
    case OP_DIV_S: return integer_operator(printer, a, "/", b, NEEDS_SIGNED);
    case OP_DIV_U: return integer_operator(printer, a, "/", b, NEEDS_UNSIGNED);
    case OP_REM_S: return integer_operator(printer, a, "%", b, NEEDS_SIGNED);
    case OP_REM_U: return integer_operator(printer, a, "%", b, NEEDS_UNSIGNED);
    case OP_AND: return integer_operator(printer, a, "&", b, NEEDS_EITHER);
    case OP_OR: return integer_operator(printer, a, "|", b, NEEDS_EITHER);
    case OP_XOR: {
        if (!value_is_constant(b, low_mask(value_type_bits(value_type(value)))))
            return integer_operator(printer, a, "^", b, NEEDS_EITHER);
        Expression inverted = read_number(printer, a);
        return unary(printer, "~", inverted, inverted.type);
    }
    case OP_SHL: return shift(printer, value, "<<", value_has_flag(value, FLAG_NO_SIGNED_WRAP) ? SIGNED : UNSIGNED);
    case OP_SHR_S: return shift(printer, value, ">>", SIGNED);
    case OP_SHR_U: return shift(printer, value, ">>", UNSIGNED);
    case OP_FADD: return float_operator(printer, value, "+");
    case OP_FSUB: return float_operator(printer, value, "-");
    case OP_FMUL: return float_operator(printer, value, "*");
    case OP_FDIV: return float_operator(printer, value, "/");
    case OP_FNEG: return unary(printer, "-", read_value(printer, a), number_type(value_type(value), SIGNED));
    case OP_EXTEND_S: return resized(printer, value, SIGNED, SIGNED);
    case OP_EXTEND_U: return resized(printer, value, UNSIGNED, UNSIGNED);
    case OP_TRUNCATE: return narrowed(printer, value, C_INT);
    case OP_SIGN_EXTEND8: return narrowed(printer, value, C_SIGNED_CHAR);
    case OP_SIGN_EXTEND16: return narrowed(printer, value, C_SHORT);
    case OP_PACK: return pack(printer, value);
    case OP_S_TO_FLOAT:
    case OP_FLOAT_CONVERT:
        return rounds_plainly && !value_has_flag(value, FLAG_SATURATE) ? resized(printer, value, SIGNED, SIGNED)
                                                                       : intrinsic_expression(printer, value);
    case OP_U_TO_FLOAT:
        return rounds_plainly ? resized(printer, value, UNSIGNED, SIGNED) : intrinsic_expression(printer, value);
    default: return intrinsic_expression(printer, value);
    }
}

Expression computation(Printer *printer, const Value *value) {
    if (is_logical(value)) return compute_condition(printer, value, true);
    switch (value_opcode(value)) {
    case OP_SELECT: return selection(printer, value);
    case OP_EXTRACT: return element(printer, value);
    case OP_LOAD: return load_expression(printer, value);
    case OP_CALL: return call_expression(printer, value);
    case OP_TO_GENERIC:
    case OP_FROM_GENERIC: return change_space(printer, value);
    case OP_POINTER_ADD:
        if (printer->types[value->id].is_pointer) return pointer_sum(printer, value);
        return integer_operator(printer, operand(value, 0), "+", operand(value, 1), NEEDS_UNSIGNED);
    case OP_BITCAST:
        return value_type(value) == value->operation.source ? read_value(printer, operand(value, 0))
                                                            : intrinsic_expression(printer, value);
    default: return compute_number(printer, value);
    }
}
