/* The call graph, and what is known of each function in it. */
#pragma once

#include "passes/pass.h"

/* Lists the defined functions, callees before their callers; counts their calls and marks those that close a cycle. */
FunctionList order_by_calls(Module *module, Summary *summaries);

/* What inlining the function adds to its caller in the end. */
static inline uint32_t inlined_size(const Summary *summary) {
    return summary->size + summary->postponed_size;
}

/* Records the function's size, and what a call of it may do. */
void summarize_function(Summary *summaries, Function *function);
