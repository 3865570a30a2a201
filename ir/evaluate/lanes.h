/* What the evaluator's files share. Each evaluates its own opcodes and hands any other to the next. */
#pragma once

#include "ir/evaluate.h"
#include "support/bits.h"

void evaluate_floats(const Operation *operation, uint32_t lanes, const LaneOperands *operands);
void evaluate_halves(const Operation *operation, uint32_t lanes, const LaneOperands *operands);

/* The body of a case: stores an expression of `a`, `b` and `c` in each lane, and returns. */
#define EACH_LANE_AS(Type, read, expression)                                                                           \
    for (const LaneOperands arrays = *operands; lanes; lanes &= lanes - 1) {                                           \
        unsigned lane = (unsigned)__builtin_ctz(lanes);                                                                \
        __attribute__((unused)) Type a = read(arrays.a[lane]), b = read(arrays.b[lane]), c = read(arrays.c[lane]);     \
        arrays.result[lane] = (expression);                                                                            \
    }                                                                                                                  \
    return

#define EACH_LANE(expression) EACH_LANE_AS(uint64_t, , expression)

enum { SINGLE_NAN = 0x7fffffff };

static inline double float_saturate(double number) {
    return number > 1 ? 1 : number > 0 ? number : 0;
}

/* The comparisons that min and max make: a NaN loses, and -0 is below +0. */
static inline bool float_is_below(double a, double b) {
    return a < b || b != b || (a == b && __builtin_signbit(a));
}
static inline bool float_is_above(double a, double b) {
    return a > b || b != b || (a == b && __builtin_signbit(b));
}
