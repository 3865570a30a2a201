/* What a pass is given, and the list of them. Each returns whether it changed the function. */
#pragma once

#include "ir/builder.h"
#include "passes/pipeline.h"

/* What the inliner knows of a function. */
typedef struct Summary {
    uint32_t size, call_count;
    bool is_started, is_finished, is_recursive, is_explained;
} Summary;

typedef struct Pass {
    Function *function;
    const PassOptions *options;
    Summary *summaries; /* by function index */
    Arena *arena;       /* rewound when the pass ends */
    Builder builder;
    bool is_untidy;  /* set by a pass that leaves work for `simplify` only now and then */
    bool is_enabled; /* false asks a required pass for its essential work only */
} Pass;

/* Optional passes that copy code stop once a function is this large, which bounds their time and memory. */
static inline bool may_grow(const Pass *pass) {
    return pass->function->value_count < 40000;
}

/* scalar/ */
bool inline_calls(Pass *pass);
bool simplify(Pass *pass);
bool sweep(Pass *pass);
bool convert_branches(Pass *pass);
bool contract_multiplies(Pass *pass);
bool expand_divisions(Pass *pass);
bool sink_values(Pass *pass);
bool rescale_indices(Pass *pass);

/* memory/ */
bool read_parameters_in_place(Pass *pass);
bool expand_copies(Pass *pass);
bool infer_spaces(Pass *pass);
bool scalarize_slots(Pass *pass);
bool scalarize_indexed_slots(Pass *pass);
bool mark_read_only_loads(Pass *pass);
bool share_addresses(Pass *pass);
bool remove_redundant_accesses(Pass *pass);
bool vectorize_accesses(Pass *pass);

/* loops/ */
bool rotate_loops(Pass *pass);
bool unroll_loops(Pass *pass);
bool unroll_as_asked(Pass *pass);
bool remove_idle_loops(Pass *pass);
bool hoist_invariants(Pass *pass);
bool promote_memory(Pass *pass);
bool carry_stores(Pass *pass);
bool gather_atomics(Pass *pass);
bool narrow_loop_divisions(Pass *pass);

/* batch/ */
bool merge_blocks(Pass *pass);
bool jam_loops(Pass *pass);
bool batch_loops(Pass *pass);
bool widen_straight_code(Pass *pass);
