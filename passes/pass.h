/* What a pass is given, and the list of them. Each returns whether it changed the function. */
#pragma once

#include "ir/builder.h"
#include "passes/pipeline.h"

/* What passes know of a function, from one to the next. */
typedef struct Summary {
    uint32_t size, call_count;
    uint32_t postponed_size; /* of the calls that it leaves for its own caller to inline */
    uint32_t depth;          /* how many levels of calls have been inlined into it */
    uint32_t plain_pressure; /* before its loops were optimized; 0 if it has none */
    bool is_recursive;
    bool is_postponed;  /* its one call is certain to be inlined, but later */
    bool is_summarized; /* it has been through the early passes */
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

#define PASS(id, name, run, level, traits, follower) bool run(Pass *pass);
#include "passes/passes.def"
#undef PASS
