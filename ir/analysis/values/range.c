/* Intervals and possible bits, by structural recursion of bounded depth. */
#include "ir/analysis/values/range.h"

#include "ir/analysis/values/float_range.h"
#include "ir/evaluate.h"

enum { BITS_DEPTH = 5 };

static int64_t smaller(int64_t a, int64_t b) {
    return a < b ? a : b;
}
static int64_t larger(int64_t a, int64_t b) {
    return a > b ? a : b;
}
static Range range_union(Range a, Range b) {
    return (Range){smaller(a.low, b.low), larger(a.high, b.high)};
}

bool value_is_scaled(const Value *value, int64_t *factor) {
    if (!value_is(value, OP_MUL) && !value_is(value, OP_SHL)) return false;
    const Value *by = operand(value, 1);
    if (!value_is(by, OP_CONSTANT)) return false;
    if (value_is(value, OP_SHL) && by->bits >= value_type_bits(value_type(value)) - 1) return false;
    *factor = value_is(value, OP_SHL) ? (int64_t)1 << by->bits : constant_signed(by);
    return true;
}

/* Bounds of a mathematical result, which need not fit any type. */
typedef struct WideRange {
    __int128 low, high;
} WideRange;

static WideRange multiply_ranges(Range a, Range b) {
    __int128 corners[] = {(__int128)a.low * b.low, (__int128)a.low * b.high, (__int128)a.high * b.low,
                          (__int128)a.high * b.high};
    WideRange product = {corners[0], corners[0]};
    for (size_t i = 1; i < COUNT_OF(corners); i++) {
        if (corners[i] < product.low) product.low = corners[i];
        if (corners[i] > product.high) product.high = corners[i];
    }
    return product;
}

static WideRange arithmetic_range(const Value *value, Range a, Range b) {
    switch (value_opcode(value)) {
    case OP_ADD: return (WideRange){(__int128)a.low + b.low, (__int128)a.high + b.high};
    case OP_SUB: return (WideRange){(__int128)a.low - b.high, (__int128)a.high - b.low};
    case OP_SHL:
        if (!range_is_within(b, 0, 62)) return (WideRange){(__int128)INT64_MIN * 4, (__int128)INT64_MAX * 4};
        return multiply_ranges(a, (Range){(int64_t)1 << b.low, (int64_t)1 << b.high});
    default: return multiply_ranges(a, b);
    }
}

bool value_never_wraps(const Value *value, bool is_signed) {
    if (value_has_flag(value, is_signed ? FLAG_NO_SIGNED_WRAP : FLAG_NO_UNSIGNED_WRAP)) return true;
    Range a = value_range(operand(value, 0)), b = value_range(operand(value, 1)),
          limits = type_range(value_type(value));
    WideRange exact = arithmetic_range(value, a, b);
    if (is_signed) return exact.low >= limits.low && exact.high <= limits.high;
    return a.low >= 0 && b.low >= 0 && exact.low >= 0 && exact.high <= type_mask(value_type(value));
}

static Range fit_range(const Value *value, WideRange exact) {
    Range limits = type_range(value_type(value));
    bool under = exact.low < limits.low;
    bool over = exact.high > limits.high;
    if ((under || over) && !value_has_flag(value, FLAG_NO_SIGNED_WRAP)) return limits;
    if (exact.low > limits.high || exact.high < limits.low) return limits;
    return (Range){under ? limits.low : (int64_t)exact.low, over ? limits.high : (int64_t)exact.high};
}

static Range zero_extended(Range range) {
    return range.low >= 0 ? range : (Range){0, UINT32_MAX};
}

/* While edges are being added, a phi may still lack operands. */
static bool is_complete_pair(const Value *phi) {
    return phi->operand_count == 2 && phi->block->function->has_dominators;
}

/* A counter that never wraps stays on one side of its start. */
static Range phi_range(const Value *phi, unsigned depth) {
    Range limits = type_range(value_type(phi));
    if (!is_complete_pair(phi)) return limits;
    for (uint32_t i = 0; i < 2; i++) {
        const Value *next = operand(phi, i);
        if (!value_is(next, OP_ADD) || !value_has_flag(next, FLAG_NO_SIGNED_WRAP) || operand(next, 0) != phi) continue;
        Range start = value_range_within(operand(phi, 1 - i), depth),
              step = value_range_within(operand(next, 1), depth / 2);
        return (Range){step.low >= 0 ? start.low : limits.low, step.high <= 0 ? start.high : limits.high};
    }
    return range_union(value_range_within(operand(phi, 0), depth / 2), value_range_within(operand(phi, 1), depth / 2));
}

static Range leaf_range(const Value *value) {
    switch (value_opcode(value)) {
    case OP_CONSTANT: return (Range){constant_signed(value), constant_signed(value)};
    case OP_THREAD_X:
    case OP_THREAD_Y: return (Range){0, 1023};
    case OP_THREAD_Z: return (Range){0, 63};
    case OP_BLOCK_X: return (Range){0, INT32_MAX - 1};
    case OP_BLOCK_Y:
    case OP_BLOCK_Z: return (Range){0, UINT16_MAX - 1};
    case OP_BLOCK_SIZE_X:
    case OP_BLOCK_SIZE_Y: return (Range){1, 1024};
    case OP_BLOCK_SIZE_Z: return (Range){1, 64};
    case OP_GRID_SIZE_X: return (Range){1, INT32_MAX};
    case OP_GRID_SIZE_Y:
    case OP_GRID_SIZE_Z: return (Range){1, UINT16_MAX};
    case OP_LANE: return (Range){0, 31};
    case OP_POPCOUNT:
    case OP_LEADING_ZEROS: return (Range){0, value_type_bits(value->operation.source)};
    case OP_HALF_ADD:
    case OP_HALF_SUB:
    case OP_HALF_MUL:
    case OP_HALF_FMA:
    case OP_HALF_MIN:
    case OP_HALF_MAX:
    case OP_TO_HALF: return value_has_flag(value, FLAG_PAIR) ? type_range(IR_I32) : (Range){0, UINT16_MAX};
    case OP_SIGN_EXTEND8: return (Range){INT8_MIN, INT8_MAX};
    case OP_SIGN_EXTEND16: return (Range){INT16_MIN, INT16_MAX};
    case OP_EXTEND_S: return type_range(IR_I32);
    case OP_EXTEND_U: return (Range){0, UINT32_MAX};
    case OP_EXTRACT:
        return value_is(operand(value, 0), OP_LOAD) ? leaf_range(operand(value, 0)) : type_range(value_type(value));
    case OP_LOAD:
        switch (value->operation.narrowing) {
        case NARROW_U8: return (Range){0, UINT8_MAX};
        case NARROW_S8: return (Range){INT8_MIN, INT8_MAX};
        case NARROW_U16: return (Range){0, UINT16_MAX};
        case NARROW_S16: return (Range){INT16_MIN, INT16_MAX};
        default: return type_range(value->operation.source);
        }
    default: return type_range(value_type(value));
    }
}

static int64_t all_bits_up_to(int64_t number) {
    return number ? (int64_t)(UINT64_MAX >> __builtin_clzll((uint64_t)number)) : 0;
}

/* Division by zero gives any value, so a divisor must be known not to be zero. */
static Range binary_range(const Value *value, Range a, Range b) {
    Range limits = type_range(value_type(value));
    int64_t width = value_type_bits(value_type(value));
    bool both_non_negative = a.low >= 0 && b.low >= 0;
    switch (value_opcode(value)) {
    case OP_MUL_WIDE_U: return fit_range(value, multiply_ranges(zero_extended(a), zero_extended(b)));
    case OP_MIN_U:
    case OP_AND:
        if (a.low < 0 && b.low < 0) return limits;
        return (Range){0, smaller(a.low >= 0 ? a.high : b.high, b.low >= 0 ? b.high : a.high)};
    case OP_OR:
    case OP_XOR: return both_non_negative ? (Range){0, all_bits_up_to(a.high | b.high)} : limits;
    case OP_MIN_S: return (Range){smaller(a.low, b.low), smaller(a.high, b.high)};
    case OP_MAX_U:
    case OP_MAX_S:
        if (value_is(value, OP_MAX_U) && !both_non_negative) return limits;
        return (Range){larger(a.low, b.low), larger(a.high, b.high)};
    case OP_SHR_U:
    case OP_SHR_S:
        if (!range_is_within(b, 0, width - 1)) b = (Range){0, width - 1};
        if (value_is(value, OP_SHR_U) && a.low < 0)
            return b.low ? (Range){0, (int64_t)(type_mask(value_type(value)) >> b.low)} : limits;
        return (Range){a.low >> (a.low < 0 ? b.low : b.high), a.high >> (a.high < 0 ? b.high : b.low)};
    case OP_DIV_U:
    case OP_DIV_S:
        if (b.low <= 0) return limits;
        if (value_is(value, OP_DIV_U) && a.low < 0)
            return b.low > 1 ? (Range){0, (int64_t)(type_mask(value_type(value)) / (uint64_t)b.low)} : limits;
        return (Range){smaller(a.low, 0) / b.low, larger(a.high, 0) / b.low};
    case OP_REM_U: return b.low > 0 ? (Range){0, b.high - 1} : limits;
    case OP_REM_S: return b.low > 0 ? (Range){a.low >= 0 ? 0 : 1 - b.high, b.high - 1} : limits;
    default: return fit_range(value, arithmetic_range(value, a, b));
    }
}

/* Positive floats are ordered like their bits. */
static Range bits_of_float(const Value *bitcast, unsigned depth) {
    FloatRange numbers =
        bitcast->operation.source == IR_F32 ? value_float_range(operand(bitcast, 0), depth) : (FloatRange){0};
    if (!numbers.is_known || numbers.low <= 0) return type_range(value_type(bitcast));
    return (Range){(int64_t)float_to_bits((float)numbers.low) - 1, (int64_t)float_to_bits((float)numbers.high) + 1};
}

Range value_range_within(const Value *value, unsigned depth) {
    if (!depth--) return leaf_range(value);
    switch (value_opcode(value)) {
    case OP_PHI: return phi_range(value, depth);
    case OP_SELECT:
        return range_union(value_range_within(operand(value, 1), depth), value_range_within(operand(value, 2), depth));
    case OP_PERMUTE: {
        uint64_t bits = value_possible_bits(value);
        return bits <= INT32_MAX ? (Range){0, (int64_t)bits} : type_range(IR_I32);
    }
    case OP_BITCAST: return bits_of_float(value, depth);
    case OP_EXTEND_S: return value_range_within(operand(value, 0), depth);
    case OP_EXTEND_U: return zero_extended(value_range_within(operand(value, 0), depth));
    case OP_TRUNCATE: {
        Range wide = value_range_within(operand(value, 0), depth);
        return range_is_within(wide, INT32_MIN, INT32_MAX) ? wide : type_range(IR_I32);
    }
    case OP_ADD:
    case OP_SUB:
    case OP_MUL:
    case OP_SHL: {
        /* With nothing known of one operand, next to nothing is known of the result. */
        Range a = value_range_within(operand(value, 0), depth), limits = type_range(value_type(value));
        if (a.low == limits.low && a.high == limits.high) return limits;
        return binary_range(value, a, value_range_within(operand(value, 1), depth));
    }
    case OP_MUL_WIDE_S:
    case OP_MUL_WIDE_U:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
    case OP_MIN_S:
    case OP_MIN_U:
    case OP_MAX_S:
    case OP_MAX_U:
    case OP_SHR_S:
    case OP_SHR_U:
    case OP_DIV_S:
    case OP_DIV_U:
    case OP_REM_S:
    case OP_REM_U:
        return binary_range(value, value_range_within(operand(value, 0), depth),
                            value_range_within(operand(value, 1), depth));
    default: return leaf_range(value);
    }
}

static uint64_t bits_from(unsigned lowest) {
    return lowest < 64 ? UINT64_MAX << lowest : 0;
}
static unsigned trailing_zeros(uint64_t bits) {
    return bits ? (unsigned)__builtin_ctzll(bits) : 64;
}

static uint64_t possible_bits_at(const Value *value, unsigned depth);

static uint64_t operand_bits(const Value *value, uint32_t index, unsigned depth) {
    return possible_bits_at(operand(value, index), depth);
}

static uint64_t permuted_bits(const Value *permute, unsigned depth) {
    if (!value_is(operand(permute, 2), OP_CONSTANT)) return UINT64_MAX;
    uint64_t inputs[] = {operand_bits(permute, 0, depth), operand_bits(permute, 1, depth), operand(permute, 2)->bits};
    return evaluate(&permute->operation, inputs);
}

static bool is_pair(const Value *value) {
    return value_is(value, OP_PHI) && is_complete_pair(value);
}

/* The bits of all that selects and phis choose from, short of the phi itself, which adds none. */
static uint64_t chosen_bits(const Value *value, const Value *phi, unsigned depth) {
    if (value == phi) return 0;
    if (!depth || (!value_is(value, OP_SELECT) && !is_pair(value))) return possible_bits_at(value, 0);
    uint32_t first = value_is(value, OP_SELECT);
    uint64_t bits = chosen_bits(operand(value, first), phi, depth - 1);
    return bits > 1 ? UINT64_MAX : bits | chosen_bits(operand(value, first + 1), phi, depth - 1);
}

/* A counter keeps the low zeros that its start and its step share, and a flag stays 0 or 1. */
static uint64_t phi_bits(const Value *phi, unsigned depth) {
    for (uint32_t i = 0; i < 2 && is_complete_pair(phi); i++) {
        const Value *next = operand(phi, i);
        if (value_is(next, OP_ADD) && operand(next, 0) == phi)
            return bits_from(trailing_zeros(operand_bits(phi, 1 - i, depth / 2) | operand_bits(next, 1, depth / 2)));
    }
    if (!is_complete_pair(phi)) return UINT64_MAX;
    uint64_t start = chosen_bits(operand(phi, 0), phi, depth);
    return start > 1 ? UINT64_MAX : start | chosen_bits(operand(phi, 1), phi, depth);
}

static uint64_t computed_bits(const Value *value, unsigned depth) {
    switch (value_opcode(value)) {
    case OP_AND: return operand_bits(value, 0, depth) & operand_bits(value, 1, depth);
    case OP_OR:
    case OP_XOR: return operand_bits(value, 0, depth) | operand_bits(value, 1, depth);
    case OP_SELECT: return operand_bits(value, 1, depth) | operand_bits(value, 2, depth);
    case OP_EXTEND_U:
    case OP_TRUNCATE: return operand_bits(value, 0, depth);
    case OP_EXTEND_S: return (uint64_t)sign_extend(operand_bits(value, 0, depth), 32);
    case OP_POINTER_ADD:
    case OP_ADD:
    case OP_SUB: {
        uint64_t first = operand_bits(value, 0, depth);
        return first & 1 ? UINT64_MAX : bits_from(trailing_zeros(first | operand_bits(value, 1, depth)));
    }
    case OP_MUL:
    case OP_MUL_WIDE_S:
    case OP_MUL_WIDE_U:
        return bits_from(trailing_zeros(operand_bits(value, 0, depth)) + trailing_zeros(operand_bits(value, 1, depth)));
    case OP_SHL:
    case OP_SHR_U: {
        const Value *count = operand(value, 1);
        if (!value_is(count, OP_CONSTANT) || count->bits > 63) return UINT64_MAX;
        uint64_t bits = operand_bits(value, 0, depth);
        return value_is(value, OP_SHL) ? bits << count->bits : bits >> count->bits;
    }
    case OP_PERMUTE: return permuted_bits(value, depth);
    case OP_PHI: return phi_bits(value, depth);
    case OP_SLOT_ADDRESS: return bits_from(trailing_zeros(value->slot->alignment | 256));
    case OP_GLOBAL_ADDRESS:
        if (!value->global->alignment) return UINT64_MAX;
        return bits_from(trailing_zeros(value->global->alignment | value->bits | 16));
    default: {
        Range range = leaf_range(value);
        return range.low >= 0 ? (uint64_t)all_bits_up_to(range.high) : UINT64_MAX;
    }
    }
}

static uint64_t possible_bits_at(const Value *value, unsigned depth) {
    if (value_is(value, OP_CONSTANT)) return value->bits;
    return (depth ? computed_bits(value, depth - 1) : UINT64_MAX) & type_mask(value_type(value));
}

uint64_t value_possible_bits(const Value *value) {
    return possible_bits_at(value, BITS_DEPTH);
}

Truth compare_ranges(Opcode comparison, Range a, Range b) {
    if (comparison == OP_EQ || comparison == OP_NE) {
        if (a.high < b.low || b.high < a.low) return truth_of(comparison == OP_NE);
        return a.low == a.high && b.low == b.high ? truth_of(comparison == OP_EQ) : TRUTH_UNKNOWN;
    }
    if (comparison == OP_LT_U || comparison == OP_LE_U) {
        if (a.low >= 0 && b.high < 0) return TRUTH_TRUE;
        if (a.high < 0 && b.low >= 0) return TRUTH_FALSE;
        if ((a.low < 0 || b.low < 0) && (a.high >= 0 || b.high >= 0)) return TRUTH_UNKNOWN;
    }
    bool is_strict = comparison == OP_LT_S || comparison == OP_LT_U;
    if (is_strict ? a.high < b.low : a.high <= b.low) return TRUTH_TRUE;
    if (is_strict ? a.low >= b.high : a.low > b.high) return TRUTH_FALSE;
    return TRUTH_UNKNOWN;
}
