/* C++'s arithmetic on the bits of scalars. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/types/types.h"
#include "support/bits.h"

static uint64_t extend(uint64_t bits, unsigned width, bool is_signed) {
    return is_signed ? (uint64_t)sign_extend(bits, width) : bits & low_mask(width);
}

uint64_t normalize_bits(const CType *type, uint64_t bits) {
    if (type->kind == CTYPE_BOOL) return bits != 0;
    return extend(bits, size_of(type) * 8, is_signed(type) && !is_floating(type));
}

static double number_in(const CType *type, uint64_t bits) {
    return type->kind == CTYPE_FLOAT ? float_from_bits(bits) : double_from_bits(bits);
}

static uint64_t bits_for(const CType *type, double number) {
    return type->kind == CTYPE_FLOAT ? float_to_bits((float)number) : double_to_bits(number);
}

static bool truncate_number(const CType *to, double number, uint64_t *bits) {
    double limit = (double)((uint64_t)1 << (size_of(to) * 8 - 1)) * (is_signed(to) ? 1 : 2);
    if (!(number < limit && (is_signed(to) ? number >= -limit : number > -1))) return false;
    *bits = is_signed(to) ? (uint64_t)(int64_t)number : (uint64_t)number;
    return true;
}

bool fold_cast(const CType *from, const CType *to, uint64_t *bits) {
    if (is_void(to)) return false;
    if (is_floating(from)) {
        double number = number_in(from, *bits);
        if (to->kind != CTYPE_BOOL && !is_floating(to)) return truncate_number(to, number, bits);
        *bits = is_floating(to) ? bits_for(to, number) : number != 0;
    } else if (to->kind == CTYPE_FLOAT) {
        *bits = float_to_bits(is_signed(from) ? (float)(int64_t)*bits : (float)*bits);
    } else if (to->kind == CTYPE_DOUBLE) {
        *bits = double_to_bits(is_signed(from) ? (double)(int64_t)*bits : (double)*bits);
    } else {
        if (holds_address(from) != holds_address(to) && to->kind != CTYPE_BOOL && is_symbolic_address(*bits))
            return false;
        *bits = normalize_bits(to, *bits);
    }
    return true;
}

uint64_t fold_unary(TokenKind punctuator, const CType *type, uint64_t bits) {
    if (punctuator == TOKEN_NOT) return !bits;
    if (is_floating(type)) return bits ^ (uint64_t)1 << (size_of(type) * 8 - 1);
    return normalize_bits(type, punctuator == TOKEN_TILDE ? ~bits : -bits);
}

static bool holds(TokenKind comparison, bool is_less, bool is_equal, bool is_greater) {
    switch (comparison) {
    case TOKEN_LESS: return is_less;
    case TOKEN_GREATER: return is_greater;
    case TOKEN_LESS_EQUAL: return is_less || is_equal;
    case TOKEN_GREATER_EQUAL: return is_greater || is_equal;
    case TOKEN_EQUAL: return is_equal;
    default: return !is_equal;
    }
}

/* A double holds more than twice a float's digits, so rounding through it gives the float result exactly. */
static uint64_t fold_floating(TokenKind punctuator, const CType *type, double left, double right) {
    switch (punctuator) {
    case TOKEN_PLUS: return bits_for(type, left + right);
    case TOKEN_MINUS: return bits_for(type, left - right);
    case TOKEN_STAR: return bits_for(type, left * right);
    case TOKEN_SLASH: return bits_for(type, left / right);
    default: return holds(punctuator, left<right, left == right, left> right);
    }
}

static uint64_t divide(bool is_signed, bool wants_remainder, uint64_t left, uint64_t right) {
    if (!is_signed) return wants_remainder ? left % right : left / right;
    if (right == UINT64_MAX) return wants_remainder ? 0 : -left;
    return wants_remainder ? (int64_t)left % (int64_t)right : (int64_t)left / (int64_t)right;
}

bool fold_binary(TokenKind punctuator, const CType *type, uint64_t left, uint64_t right, uint64_t *result) {
    if (is_floating(type)) {
        *result = fold_floating(punctuator, type, number_in(type, left), number_in(type, right));
        return true;
    }
    bool divides = punctuator == TOKEN_SLASH || punctuator == TOKEN_PERCENT,
         shifts = punctuator == TOKEN_SHIFT_LEFT || punctuator == TOKEN_SHIFT_RIGHT;
    if ((divides && !right) || (shifts && right >= size_of(type) * 8)) return false;
    bool is_less = is_signed(type) ? (int64_t)left < (int64_t)right : left < right;
    switch (punctuator) {
    case TOKEN_PLUS: *result = left + right; break;
    case TOKEN_MINUS: *result = left - right; break;
    case TOKEN_STAR: *result = left * right; break;
    case TOKEN_SLASH:
    case TOKEN_PERCENT: *result = divide(is_signed(type), punctuator == TOKEN_PERCENT, left, right); break;
    case TOKEN_AMPERSAND: *result = left & right; break;
    case TOKEN_PIPE: *result = left | right; break;
    case TOKEN_CARET: *result = left ^ right; break;
    case TOKEN_SHIFT_LEFT: *result = left << right; break;
    case TOKEN_SHIFT_RIGHT: *result = is_signed(type) ? (uint64_t)((int64_t)left >> right) : left >> right; break;
    default: *result = holds(punctuator, is_less, left == right, !is_less && left != right);
    }
    *result = normalize_bits(type, *result);
    return true;
}

uint64_t read_scalar(const CType *type, const Field *bit_field, const uint8_t *bytes) {
    uint64_t bits = 0;
    if (!bit_field) return normalize_bits(type, *(uint64_t *)memcpy(&bits, bytes, size_of(type)));
    for (unsigned i = 0, at = bit_field->bit_offset; i < bit_field->bit_width; i++, at++)
        bits |= (uint64_t)(bytes[at / 8] >> at % 8 & 1) << i;
    return extend(bits, bit_field->bit_width, is_signed(type));
}

void write_scalar(const CType *type, const Field *bit_field, uint8_t *bytes, uint64_t bits) {
    if (!bit_field) {
        memcpy(bytes, &bits, size_of(type));
        return;
    }
    for (unsigned i = 0, at = bit_field->bit_offset; i < bit_field->bit_width; i++, at++)
        bytes[at / 8] = (bytes[at / 8] & ~(1U << at % 8)) | (bits >> i & 1) << at % 8;
}
