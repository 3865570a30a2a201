/* Control flow, made ready for a warp. These steps work on the IR, in this order, just before selection. */
#pragma once

#include "ir/analysis/flow/uniformity.h"

/* The backend's own functions, for rare cases. */
static inline bool is_helper(const Function *function) {
    return function->name->text[0] == '$' && function->is_built_in;
}

/* collectives.c: makes warp operations and barriers work between different places. It may add functions. */
void guard_collectives(Function *function, Arena *arena);

/* shape.c: gives a function one return, and a kernel one for each branch that leads straight to it. */
void shape_returns(Function *function);

/* flatten.c: replaces short branches by selects. An access that was in one gets its guard as one more operand. */
void flatten_branches(Function *function);

static inline Value *access_guard(const Value *access) {
    Value *last = operand(access, access->operand_count - 1);
    return value_type(last) == IR_PREDICATE ? last : NULL;
}

/* sink.c: moves cheap invariants back into a loop that has too many. Selection drops the originals. */
void sink_invariants(Function *function, Arena *arena);

/* shape.c: gives each loop one way in and one way round, and splits the critical edges. */
void shape_edges(Function *function, Arena *arena);

/* The block that leads into a loop, after shape_edges. */
static inline Block *preheader_of(const Loop *loop) {
    return loop->header->dominator;
}

/* What a block does to keep the warp together. Each mask is a set of convergence barriers. */
typedef struct BlockConvergence {
    uint16_t breaks; /* first: leaves these */
    uint16_t waits;  /* then: waits for the other lanes at this one */
    uint16_t opens;  /* last: the lanes that are here will meet at these */
    bool yields;     /* is in a loop that may be waiting for another lane */
    bool is_whole;   /* every lane of the warp that has not exited runs it at once */
} BlockConvergence;

typedef struct Convergence {
    BlockList order;          /* block order, with each loop in one piece */
    BlockConvergence *blocks; /* by block index */
    Uniformity uniformity;
    Value *every_lane; /* the mask of them; selection may not add a constant to a function that kernels share */
    uint32_t first_barrier, end_barrier; /* its own; those of its callees come before them */
    bool saves_barriers;                 /* it may be running already when it is called */
    bool may_stay_apart; /* lanes may pass a join without the others, and so be in different rounds of a loop */
} Convergence;

/* The last barrier is for use within a block. The driver's functions change the first few. */
enum { SPARE_BARRIER = 15, DRIVER_BARRIERS = 6 };

/* reconverge.c: also finds the loops. It uses barriers from `first_barrier` up. */
Convergence plan_convergence(Function *function, uint32_t first_barrier, Arena *arena);
