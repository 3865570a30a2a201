/* Division and square root, rounded to nearest, from the hardware's estimates and for all but extreme operands. */
#pragma once

#include "ir/builder.h"

/* Where `is_right` is given and false, the operation's general form must be called in place of the value. */
typedef struct QuickForm {
    Value *value, *is_right;
} QuickForm;

/* A division comes in two parts, of which the first depends on the divisor alone. A reciprocal has no `a`. */
QuickForm quick_inverse(Builder *builder, Value *b);
QuickForm quick_quotient(Builder *builder, Value *a, Value *b, QuickForm inverse);

QuickForm quick_root(Builder *builder, Value *x);

/* Their steps, without the tests. The first is of an f64, to within a unit in the last place. */
Value *close_reciprocal(Builder *builder, Value *x);
Value *quotient_from(Builder *builder, Value *a, Value *b, Value *inverse);
Value *double_root(Builder *builder, Value *x);
