/* The call graph, and what is known of each function in it. */
#pragma once

#include "passes/pass.h"

typedef VECTOR(Function *) FunctionList;

/* Lists the defined functions, callees before their callers; counts their calls and marks those that close a cycle. */
FunctionList order_by_calls(Module *module, Summary *summaries);

/* Records the function's size, and what a call of it may do. */
void summarize_function(Summary *summaries, Function *function);
