/* What a float can be, where that follows from a small integer: a random number scaled to [0, 1), for instance. */
#pragma once

#include "ir/ir.h"

/* Inclusive and finite, unless nothing is known: then the value may also be a NaN. */
typedef struct FloatRange {
    double low, high;
    bool is_known;
} FloatRange;

/* Looks through at most `depth` operations. */
FloatRange value_float_range(const Value *value, unsigned depth);

/* The number that a constant of either float type stands for. */
double constant_number(const Value *constant);
