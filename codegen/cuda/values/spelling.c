/* Builds the text of expressions: operators with the parentheses that they need, literals and conversions. */
#include <math.h>
#include <stdlib.h>

#include "codegen/cuda/printer.h"
#include "support/bits.h"

Expression primary(const char *text, CType type) {
    return (Expression){.text = text, .precedence = PRIMARY, .type = type};
}

const char *parenthesized(Printer *printer, Expression expression, Precedence least) {
    return expression.precedence < least ? FORMAT("(%s)", expression.text) : expression.text;
}

Expression unary(Printer *printer, const char *symbol, Expression operand, CType type) {
    Precedence least = *symbol == '-' && *operand.text == '-' ? PRIMARY : UNARY;
    return (Expression){
        .text = FORMAT("%s%s", symbol, parenthesized(printer, operand, least)), .precedence = UNARY, .type = type};
}

static Precedence precedence_of(const char *symbol) {
    switch (symbol[0]) {
    case '|': return symbol[1] ? LOGICAL_OR : BITWISE_OR;
    case '&': return symbol[1] ? LOGICAL_AND : BITWISE_AND;
    case '^': return BITWISE_XOR;
    case '=':
    case '!': return EQUALITY;
    case '<':
    case '>': return symbol[1] == symbol[0] ? SHIFT : RELATIONAL;
    case '+':
    case '-': return ADDITIVE;
    default: return MULTIPLICATIVE;
    }
}

/* Few people know the precedence of the bitwise operators, so their operands get parentheses anyway. */
Expression binary(Printer *printer, Expression left, const char *symbol, Expression right, CType type) {
    Precedence own = precedence_of(symbol);
    bool is_obscure = own == SHIFT || (own >= BITWISE_OR && own <= BITWISE_AND);
    Precedence least = is_obscure ? UNARY : own == LOGICAL_OR ? BITWISE_OR : own == EQUALITY ? SHIFT : own + 1;
    bool chains = left.precedence == own && own != EQUALITY && own != RELATIONAL && own != SHIFT;
    bool regroups = right.precedence == own && own <= LOGICAL_AND;
    const char *text = FORMAT("%s %s %s", chains ? left.text : parenthesized(printer, left, least), symbol,
                              regroups ? right.text : parenthesized(printer, right, least));
    return (Expression){text, own, type, left.text, symbol, right.text, NULL, NULL};
}

const char *assignment_text(Printer *printer, const char *target, Expression value) {
    bool is_arithmetic =
        value.precedence >= SHIFT || (value.precedence >= BITWISE_OR && value.precedence <= BITWISE_AND);
    if (!value.left || !is_arithmetic || strcmp(value.left, target) != 0) return FORMAT("%s = %s", target, value.text);
    if (value.precedence == ADDITIVE && strcmp(value.right, "1") == 0 && *target != '*')
        return FORMAT("%s%s%s", target, value.symbol, value.symbol);
    return FORMAT("%s %s= %s", target, value.symbol, value.right);
}

const char *string_literal(Printer *printer, const char *text) {
    Buffer out = {.arena = printer->arena};
    for (buffer_char(&out, '"'); *text; text++) {
        const char *special = strchr("\n\t\"\\", *text);
        if (special)
            buffer_format(&out, "\\%c", *text == '\n' ? 'n' : *text == '\t' ? 't' : *text);
        else
            buffer_format(&out, *text < ' ' || *text > '~' ? "\\%03o" : "%c", (unsigned char)*text);
    }
    buffer_char(&out, '"');
    return buffer_string(&out);
}

/* The shortest digits that read back as the same number. */
static Expression float_literal(Printer *printer, uint64_t bits, CType type) {
    bool is_single = type.scalar == C_FLOAT;
    double number = is_single ? float_from_bits((uint32_t)bits) : double_from_bits(bits);
    if (isnan(number))
        return primary(
            FORMAT(is_single ? "__uint_as_float(%#llxu)" : "__longlong_as_double(%#llxull)", (unsigned long long)bits),
            type);
    const char *text = is_single ? "INFINITY" : "(double)INFINITY";
    for (int digits = 6; isfinite(number); digits++) {
        text = FORMAT("%.*g", digits, fabs(number));
        if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) != fabs(number)) continue;
        text = FORMAT("%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", is_single ? "f" : "");
        break;
    }
    return signbit(number) ? unary(printer, "-", primary(text, type), type) : primary(text, type);
}

/* Large numbers are mostly masks and hashes. */
static bool looks_decimal(uint64_t magnitude) {
    return magnitude < 0xffff || magnitude % 1000 == 0 || (magnitude <= 1 << 24 && is_power_of_two(magnitude));
}

Expression literal(Printer *printer, uint64_t bits, CType type) {
    const ScalarInfo *info = &scalar_table[type.scalar];
    if (type.is_pointer)
        return converted(printer, literal(printer, bits, number_type(address_type(type.space), UNSIGNED)), type);
    if (type.scalar == C_BOOL) return primary(bits ? "true" : "false", type);
    if (info->is_float) return float_literal(printer, bits, type);
    unsigned width = 8 * info->size;
    bool is_negative = !info->is_unsigned && sign_extend(bits, width) < 0;
    unsigned long long magnitude = (is_negative ? -bits : bits) & low_mask(width);
    if (is_negative && width >= 32 && magnitude >> (width - 1))
        return cast(printer, literal(printer, bits, number_type(width == 64 ? IR_I64 : IR_I32, UNSIGNED)), type);
    const char *text = FORMAT(looks_decimal(magnitude) ? "%llu%s%s" : "%#llx%s%s", magnitude,
                              info->is_unsigned && width >= 32 ? "u" : "", width == 64 ? "ll" : "");
    return is_negative ? unary(printer, "-", primary(text, type), type) : primary(text, type);
}

/* 0 for a float, whose casts change its bits. */
static unsigned integer_size(CType type) {
    return type.is_pointer ? sizeof(void *) : scalar_table[type.scalar].is_float ? 0 : scalar_table[type.scalar].size;
}

Expression cast(Printer *printer, Expression expression, CType type) {
    bool keeps_bits = integer_size(type) >= 4 && integer_size(type) == integer_size(expression.type);
    if (keeps_bits && expression.uncast) expression = *expression.uncast;
    Expression result = unary(printer, FORMAT("(%s)", type_text(printer->arena, type)), expression, type);
    if (keeps_bits) result.uncast = arena_copy(printer->arena, &expression, sizeof expression);
    return result;
}

static const char *space_word(Printer *printer, Space space) {
    if (space == SPACE_PARAMETER)
        fail_unsupported(printer->module->context, printer->function->location,
                         "--emit=cu cannot use the address of a kernel's parameter as a number");
    return space == SPACE_SHARED ? "shared" : space == SPACE_LOCAL ? "local" : "constant";
}

static Expression pointer_to_number(Printer *printer, Expression pointer, CType type) {
    if (scalar_table[type.scalar].size == 8) return cast(printer, pointer, type);
    const char *text = FORMAT("__cvta_generic_to_%s(%s)", space_word(printer, pointer.type.space), pointer.text);
    return cast(printer, primary(text, (CType){.scalar = C_UNSIGNED_LONG}), type);
}

static Expression number_to_pointer(Printer *printer, Expression number, CType type) {
    if (scalar_table[number.type.scalar].size == 8) return cast(printer, number, type);
    const char *offset = converted(printer, number, number_type(IR_I32, UNSIGNED)).text;
    return cast(printer, primary(FORMAT("__cvta_%s_to_generic(%s)", space_word(printer, type.space), offset), type),
                type);
}

Expression converted(Printer *printer, Expression expression, CType type) {
    CType own = expression.type;
    if (own.is_pointer != type.is_pointer)
        return (own.is_pointer ? pointer_to_number : number_to_pointer)(printer, expression, type);
    const ScalarInfo *from = &scalar_table[own.scalar], *to = &scalar_table[type.scalar];
    bool is_same = own.is_pointer ? own.scalar == type.scalar && own.is_const <= type.is_const
                                  : from->size == to->size && from->is_unsigned == to->is_unsigned;
    if (!is_same) return cast(printer, expression, type);
    expression.type = type;
    return expression;
}

Expression assignable(Printer *printer, Expression expression, CType type) {
    return expression.type.is_pointer || type.is_pointer ? converted(printer, expression, type) : expression;
}
