/* Summaries start from the call graph, and are completed by a walk over the function after each stage. */
#include "passes/scalar/calls.h"

#include "ir/analysis/values/alias.h"

Summary *begin_summaries(const Module *module, const CallGraph *graph) {
    Summary *summaries = NEW_ARRAY(module->arena, Summary, module->function_count);
    for (uint32_t i = 0; i < module->function_count; i++)
        summaries[i] = (Summary){.call_count = graph->call_counts[i], .is_recursive = graph->closes_cycle[i]};
    return summaries;
}

/* Whether it touches only the function's own slots, or memory that never changes. */
static bool is_private(const Value *value) {
    if (value_is(value, OP_COPY) || value_is(value, OP_FILL))
        return address_slot(operand(value, 0)) && (value_is(value, OP_FILL) || address_slot(operand(value, 1)));
    return is_plain_access(value) && (address_slot(operand(value, 0)) || access_place(value).is_read_only);
}

void summarize_function(Summary *summaries, Function *function) {
    const uint32_t seen_by_callers = READS_MEMORY | WRITES_MEMORY | ORDERS_MEMORY | HAS_EFFECT | IS_CONVERGENT;
    uint32_t size = 0, postponed_size = 0, properties = 0;
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) {
            size++;
            if (opcode_has(value_opcode(value), IS_PURE)) continue;
            if (value_is(value, OP_CALL) && summaries[value->function->index].is_postponed)
                postponed_size += inlined_size(&summaries[value->function->index]);
            if (!is_private(value)) properties |= value_properties(value);
        }
    Summary *summary = &summaries[function->index];
    summary->size = size;
    summary->postponed_size = postponed_size;
    summary->is_summarized = true;
    function->properties &= properties | ~seen_by_callers;
}
