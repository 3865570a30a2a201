/* What callers know of each function. */
#pragma once

#include "ir/analysis/flow/call_graph.h"
#include "passes/pass.h"

/* One for each function, by index. */
Summary *begin_summaries(const Module *module, const CallGraph *graph);

/* What inlining the function adds to its caller in the end. */
static inline uint32_t inlined_size(const Summary *summary) {
    return summary->size + summary->postponed_size;
}

/* Records the function's size, and what a call of it may do. */
void summarize_function(Summary *summaries, Function *function);
