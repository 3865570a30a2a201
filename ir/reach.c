/* Which functions and globals others name, and the removal of those that none does. */
#include "ir/ir.h"

typedef struct Reached {
    Arena *arena;
    Map seen;
    Reach list;
    uint32_t total; /* how many there are to find, if that is known */
} Reached;

static bool is_new(Reached *reached, const void *item) {
    if (!item || map_get_pointer(&reached->seen, item)) return false;
    map_put_pointer(reached->arena, &reached->seen, item, item);
    return true;
}

static void reach_function(Reached *reached, Function *function) {
    if (is_new(reached, function)) vector_push(reached->arena, &reached->list.functions, function);
}

static void reach_global(Reached *reached, Global *global) {
    if (is_new(reached, global)) vector_push(reached->arena, &reached->list.globals, global);
}

/* Inline assembly may name a function or a variable in its text. */
static void search_assembly(Reached *reached, Module *module, const char *text) {
    static const char word_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
    while (*(text += strcspn(text, word_characters))) {
        const Name *name = intern(module->context, text, strspn(text, word_characters));
        reach_function(reached, module_find_function(module, name));
        reach_global(reached, module_find_global(module, name));
        text += name->length;
    }
}

static void search_function(Reached *reached, const Function *function) {
    FOR_EACH (Block *, block, &function->blocks) {
        FOR_EACH_VALUE (value, block) {
            if (value_is(value, OP_CALL)) reach_function(reached, value->function);
            if (value_is(value, OP_ASSEMBLY)) search_assembly(reached, function->module, value->assembly->text);
            for (uint32_t i = 0; i < value->operand_count; i++) {
                const Value *used = operand(value, i);
                if (value_is(used, OP_GLOBAL_ADDRESS)) reach_global(reached, used->global);
                if (value_is(used, OP_FUNCTION_ADDRESS)) reach_function(reached, used->function);
            }
        }
    }
}

static void search_all(Reached *reached) {
    const Reach *list = &reached->list;
    for (uint32_t functions = 0, globals = 0; functions < list->functions.count || globals < list->globals.count;) {
        if (reached->seen.count == reached->total) return;
        if (functions < list->functions.count) search_function(reached, list->functions.items[functions++]);
        if (globals == list->globals.count) continue;
        const Global *global = list->globals.items[globals++];
        FOR_EACH (DataAddress, address, &global->addresses) {
            reach_global(reached, address.global);
            reach_function(reached, address.function);
        }
    }
}

Reach function_reach(Function *function, Arena *arena) {
    Reached reached = {.arena = arena};
    reach_function(&reached, function);
    search_all(&reached);
    return reached.list;
}

static void reach_from_roots(Reached *reached, Module *module) {
    FOR_EACH (Function *, function, &module->functions) {
        bool exported = module->is_relocatable && function->linkage != LINKAGE_INTERNAL;
        if (function_is_defined(function) && (function->is_kernel || exported)) reach_function(reached, function);
    }
    FOR_EACH (Global *, global, &module->globals) {
        bool exported = module->is_relocatable && global->linkage == LINKAGE_EXTERNAL && global->is_defined;
        if (global->is_host_visible || exported) reach_global(reached, global);
    }
    search_all(reached);
}

void module_remove_unused(Module *module) {
    Arena *scratch = &module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Reached reached = {.arena = scratch, .total = module->functions.count + module->globals.count};
    reach_from_roots(&reached, module);
    uint32_t functions = 0, globals = 0;
    FOR_EACH (Function *, function, &module->functions) {
        if (map_get_pointer(&reached.seen, function))
            module->functions.items[functions++] = function;
        else
            map_put_pointer(module->arena, &module->functions_by_name, function->name, NULL);
    }
    FOR_EACH (Global *, global, &module->globals) {
        if (map_get_pointer(&reached.seen, global))
            module->globals.items[globals++] = global;
        else
            map_put_pointer(module->arena, &module->globals_by_name, global->name, NULL);
    }
    module->functions.count = functions;
    module->globals.count = globals;
    module->has_constants = false;
    FOR_EACH (Global *, global, &module->globals) module->has_constants |= global->space == SPACE_CONSTANT;
    arena_rewind(scratch, mark);
}
