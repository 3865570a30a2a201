/* A depth-first walk of the call graph, on a stack of its own. */
#include "passes/scalar/calls.h"

#include "ir/analysis/values/alias.h"

typedef struct Visit {
    Function *function;
    bool is_leaving;
} Visit;

typedef VECTOR(Visit) VisitList;

static void push_callees(Arena *arena, VisitList *stack, Summary *summaries, const Function *caller) {
    FOR_EACH (Block *, block, &caller->blocks)
        for (const Value *value = block->first; value; value = value->next) {
            if (!value_is(value, OP_CALL) || !function_is_defined(value->function)) continue;
            Summary *callee = &summaries[value->function->index];
            callee->call_count++;
            if (!callee->is_started) vector_push(arena, stack, (Visit){value->function, false});
            if (callee->is_started && !callee->is_finished) callee->is_recursive = true;
        }
}

FunctionList order_by_calls(Module *module, Summary *summaries) {
    FunctionList order = {0};
    VisitList stack = {0};
    FOR_EACH (Function *, root, &module->functions) {
        if (function_is_defined(root)) vector_push(module->arena, &stack, (Visit){root, false});
        while (stack.count) {
            Visit visit = vector_pop(&stack);
            Summary *summary = &summaries[visit.function->index];
            if (visit.is_leaving) {
                summary->is_finished = true;
                vector_push(module->arena, &order, visit.function);
            } else if (!summary->is_started) {
                summary->is_started = true;
                vector_push(module->arena, &stack, (Visit){visit.function, true});
                push_callees(module->arena, &stack, summaries, visit.function);
            }
        }
    }
    return order;
}

void summarize_function(Summary *summaries, Function *function) {
    const uint32_t seen_by_callers = READS_MEMORY | WRITES_MEMORY | ORDERS_MEMORY | HAS_EFFECT | IS_CONVERGENT;
    uint32_t size = 0, postponed_size = 0, properties = 0;
    FOR_EACH (Block *, block, &function->blocks)
        for (Value *value = block->first; value; value = value->next) {
            size++;
            if (opcode_has(value_opcode(value), IS_PURE)) continue;
            if (value_is(value, OP_CALL) && summaries[value->function->index].is_postponed)
                postponed_size += inlined_size(&summaries[value->function->index]);
            bool is_private =
                is_plain_access(value) && (address_slot(operand(value, 0)) || access_place(value).is_read_only);
            if (!is_private) properties |= value_properties(value);
        }
    Summary *summary = &summaries[function->index];
    summary->size = size;
    summary->postponed_size = postponed_size;
    summary->is_summarized = true;
    function->properties &= properties | ~seen_by_callers;
}
