/* Values that move by a fixed step each trip, trip counts, and the run-time checks under which both are exact. */
#pragma once

#include "passes/loops/shape.h"

/* Whether the value is first + trip * step, as long as no index that is extended on the way wraps. */
bool is_affine(const Loop *loop, const Value *value);

/* The same over a nest, from `loop` down to `innermost`, whose inner loops always take the same number of trips. */
bool is_affine_in_nest(const Loop *loop, const Loop *innermost, const Value *value);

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

/* The limit may also be a load from a fixed address, which the caller must show not to change. */
bool find_counter_with_loaded_limit(const Loop *loop, Counter *counter);

enum { LEAST_COUNTED_TRIPS = 3 };

/* Conditions tested before a loop. The builder is at the open end of the block that tests them. */
typedef struct Checks {
    Builder *builder;
    const Loop *loop;
    Block *otherwise;  /* where a failure leads; it has no phis */
    Value *holds;      /* the conditions since the last branch */
    Value *last_trip;  /* an i32, not negative: the trip count less one */
    bool has_one_exit; /* else the count is only a bound */
} Checks;

/* Cuts the preheader in two; its second half, the way into the loop, is `otherwise`. Given a counter, counts the trips
 * and fails unless there are at least `least`, which is no less than LEAST_COUNTED_TRIPS. */
Checks begin_checks(Pass *pass, const Loop *loop, const Counter *counter, uint32_t least);

/* What an affine value is in the last trip. */
Value *build_last(Checks *checks, Value *value);

void require(Checks *checks, Value *condition);

/* Requires what makes an affine value exact. Overflow flags prove it only for a value that every trip relies on. */
void require_no_wrap_in_nest(Checks *checks, const Loop *innermost, Value *value, bool is_always_used);
static inline void require_no_wrap(Checks *checks, Value *value, bool is_always_used) {
    require_no_wrap_in_nest(checks, checks->loop, value, is_always_used);
}

/* How far a value that is affine in a nest moves over all of it, as an i64. Requires that it never moves down. */
Value *build_nest_travel(Checks *checks, const Loop *innermost, Value *value);

/* Branches on the conditions so far, and leaves the builder where they hold. */
void commit_checks(Checks *checks);
