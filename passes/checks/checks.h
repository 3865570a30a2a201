/* Run-time checks before a loop, which choose between two versions of it. */
#pragma once

#include "passes/edit/copier.h"
#include "passes/loops/induction.h"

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

/* Whether an affine value that every trip relies on is exact without a check. */
bool cannot_wrap(const Loop *loop, const Value *value);

/* How far a value that is affine in a nest moves over all of it, as an i64. Requires that it never moves down. */
Value *build_nest_travel(Checks *checks, const Loop *innermost, Value *value);

/* Branches on the conditions so far, and leaves the builder where they hold. */
void commit_checks(Checks *checks);

/* Threads that take different versions could not meet at a barrier or a warp operation. */
bool can_version(const Pass *pass, const Loop *loop, uint32_t max_size);

/* Ends the checks of a closed loop. The loop itself runs when they hold, and otherwise a copy, whose header this
 * returns. */
Block *add_alternative(Checks *checks, Copier *copier, const char *label);

/* The same with a copy that is cold, and gets no versions of its own. */
void add_fallback(Checks *checks, Copier *copier);
