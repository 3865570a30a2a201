/* Who calls whom, by direct calls. */
#pragma once

#include "ir/ir.h"

typedef struct CallGraph {
    VECTOR(Function *) order; /* the defined functions, each after those that it calls, but for recursion */
    uint32_t *call_counts;    /* by function index */
    bool *closes_cycle;       /* likewise: true of at least one function in every cycle of calls */
} CallGraph;

CallGraph module_find_calls(const Module *module, Arena *arena);
