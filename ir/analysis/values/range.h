/* What an integer value can be, from the few operations that compute it. Each question costs a bounded walk. */
#pragma once

#include "ir/ir.h"
#include "support/bits.h"

/* Inclusive bounds, reading the value as signed. */
typedef struct Range {
    int64_t low, high;
} Range;

static inline uint64_t type_mask(ValueType type) {
    return low_mask(value_type_bits(type));
}
static inline Range type_range(ValueType type) {
    return type == IR_I32 ? (Range){INT32_MIN, INT32_MAX} : (Range){INT64_MIN, INT64_MAX};
}
static inline bool range_is_within(Range range, int64_t low, int64_t high) {
    return low <= range.low && range.high <= high;
}

enum { RANGE_DEPTH = 7 };

/* Looks through at most `depth` operations. */
Range value_range_within(const Value *value, unsigned depth);
static inline Range value_range(const Value *value) {
    return value_range_within(value, RANGE_DEPTH);
}

/* The bits that may be set. */
uint64_t value_possible_bits(const Value *value);

static inline bool value_is_non_negative(const Value *value) {
    return value_range(value).low >= 0;
}

/* For an addition, subtraction, multiplication or left shift: whether it gives the mathematical result when its
 * operands and result are all read as signed, or all as unsigned. */
bool value_never_wraps(const Value *value, bool is_signed);

/* Whether the value is its first operand times a constant, in its own width. */
bool value_is_scaled(const Value *value, int64_t *factor);

typedef enum Truth { TRUTH_UNKNOWN, TRUTH_FALSE, TRUTH_TRUE } Truth;

static inline Truth truth_of(bool holds) {
    return holds ? TRUTH_TRUE : TRUTH_FALSE;
}

/* Decides an integer comparison of any two values in these ranges. */
Truth compare_ranges(Opcode comparison, Range a, Range b);
