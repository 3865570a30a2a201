/* A depth-first walk of the call graph, on a stack of its own. */
#include "ir/analysis/flow/call_graph.h"

typedef enum Progress { UNSEEN, STARTED, FINISHED } Progress;

typedef struct Visit {
    Function *function;
    bool is_leaving;
} Visit;

typedef struct Walk {
    CallGraph graph;
    Arena *arena;
    uint8_t *progress; /* by function index */
    VECTOR(Visit) stack;
} Walk;

static void enter(Walk *walk, Function *caller) {
    walk->progress[caller->index] = STARTED;
    vector_push(walk->arena, &walk->stack, (Visit){caller, true});
    FOR_EACH (Block *, block, &caller->blocks)
        FOR_EACH_VALUE (value, block) {
            if (!value_is(value, OP_CALL) || !function_is_defined(value->function)) continue;
            uint32_t callee = value->function->index;
            walk->graph.call_counts[callee]++;
            walk->graph.closes_cycle[callee] |= walk->progress[callee] == STARTED;
            if (walk->progress[callee] == UNSEEN)
                vector_push(walk->arena, &walk->stack, (Visit){value->function, false});
        }
}

CallGraph module_find_calls(const Module *module, Arena *arena) {
    Walk walk = {.graph = {.call_counts = NEW_ARRAY(arena, uint32_t, module->function_count),
                           .closes_cycle = NEW_ARRAY(arena, bool, module->function_count)},
                 .arena = arena,
                 .progress = NEW_ARRAY(arena, uint8_t, module->function_count)};
    FOR_EACH (Function *, root, &module->functions) {
        if (function_is_defined(root)) vector_push(arena, &walk.stack, (Visit){root, false});
        while (walk.stack.count) {
            Visit visit = vector_pop(&walk.stack);
            if (visit.is_leaving) {
                walk.progress[visit.function->index] = FINISHED;
                vector_push(arena, &walk.graph.order, visit.function);
            } else if (walk.progress[visit.function->index] == UNSEEN) {
                enter(&walk, visit.function);
            }
        }
    }
    return walk.graph;
}
