/* Loops whose trip count is set by one value that is the same for the whole launch, such as a parameter. */
#pragma once

#include "passes/loops/induction.h"

/* Whether the value is computed from the kernel's parameters and the launch's shape alone. */
bool is_steady(const Value *value);

/* The counter has `offset + factor * value` to go after the first trip. Wrapping is ignored, so this may choose between
 * equivalent versions, and nothing more. */
typedef struct Bound {
    Value *value; /* NULL if the loop has no such bound */
    int64_t offset, factor, stride;
} Bound;

Bound find_bound(const Loop *loop);

/* The trips that the loop takes, if it is entered, when its bound has this value. */
int64_t bound_trips(const Bound *bound, int64_t value);

/* The least value of the bound that gives this many trips or more. */
int64_t bound_for_trips(const Bound *bound, int64_t trips);
