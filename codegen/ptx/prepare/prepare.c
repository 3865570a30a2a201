/* What ptxas 13.0 must be spared in functions and their calls. */
#include "codegen/ptx/prepare/prepare.h"

#include "ir/analysis/flow/call_graph.h"
#include "ir/builder.h"

/* A function that saves its caller's convergence barriers may return with the warp in parts, yet ptxas goes on as if it
 * were whole, unless the function synchronizes lanes. So it does, with just the lanes that are there anyway. */
static void admit_divergent_return(Function *function, Arena *arena) {
    FOR_EACH (Block *, block, &function->blocks) {
        Value *end = block->last;
        if (!value_is(end, OP_RETURN) || (end->previous && value_is(end->previous, OP_WARP_SYNC))) continue;
        Builder builder;
        builder_initialize(&builder, function, arena);
        builder_move(&builder, block, end);
        builder.location = end->location;
        build_unary(&builder, OP_WARP_SYNC, build_nullary(&builder, OP_ACTIVE_MASK));
    }
}

/* ptxas invents a calling convention for each function whose callers it knows, and may then lose pieces of a returned
 * class. A function whose address is kept in data gets the standard convention. */
static void take_address(Function *function) {
    Module *module = function->module;
    const Name *name =
        intern_string(module->context, arena_format(module->arena, "__kcc_address_of_%s", function->name->text));
    if (module_find_global(module, name)) return;
    Global *holder = module_add_global(module, name, SPACE_GLOBAL);
    holder->size = holder->alignment = sizeof(uint64_t);
    holder->is_defined = true;
    vector_push(module->arena, &holder->addresses, (DataAddress){.function = function});
}

void ptx_prepare(Module *module) {
    Arena *arena = &module->context->scratch;
    ArenaMark mark = arena_mark(arena);
    CallGraph calls = module_find_calls(module, arena);
    FOR_EACH (Function *, function, &calls.order) {
        untangle_cycles(function, arena);
        if (function->is_kernel) continue;
        /* ptxas takes the code after an early `ret` to be run by the whole warp. */
        function_merge_returns(function, arena);
        if (function->signature.result_pieces.count > 1 && !function->is_built_in) take_address(function);
        if (!calls.closes_cycle[function->index]) continue;
        admit_divergent_return(function, arena);
        /* It crashes on a recursive function that only dead code calls, unless that is visible. */
        if (!module->is_relocatable && !function->linkage) function->linkage = LINKAGE_EXTERNAL;
    }
    arena_rewind(arena, mark);
}
