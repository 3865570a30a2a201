/* Values that move by a fixed step each trip, and the test that counts a loop's trips. */
#pragma once

#include "passes/loops/shape.h"

/* Whether the value is first + trip * step, as long as no index that is extended on the way wraps. */
bool is_affine(const Loop *loop, const Value *value);

/* The same over a nest, from `loop` down to `innermost`, whose inner loops always take the same number of trips. */
bool is_affine_in_nest(const Loop *loop, const Loop *innermost, const Value *value);

/* Whether overflow flags show that the affine value follows its line without wrapping, read as signed. */
bool is_exact(const Loop *loop, const Value *value);

static inline bool extends_signed(const Value *value) {
    return value_is(value, OP_EXTEND_S) || value_is(value, OP_MUL_WIDE_S);
}

/* What a header's phi holds in the trip of interest. */
typedef Value *PhiValue(void *context, Value *phi);

/* These build at the builder, which is outside the loop. The value is affine. */
Value *build_in_trip(Builder *builder, const Loop *loop, Value *value, PhiValue *phi_value, void *context);
Value *build_first(Builder *builder, const Loop *loop, Value *value);
Value *build_step(Builder *builder, const Loop *loop, Value *value);

/* The test at the end of a rotated loop: it goes round again while an affine value has not reached a limit. */
typedef struct Counter {
    Value *tested, *limit;
    Opcode relation;
    bool limit_is_first; /* as an operand of the relation */
    Value *other;        /* a second condition in the same branch, or NULL */
    bool stays_if;       /* the outcome of the branch, and of `other`, that stays in the loop */
} Counter;

bool find_counter(const Loop *loop, Counter *counter);
