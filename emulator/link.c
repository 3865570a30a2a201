/* A module keeps its own definitions, since a file that was not compiled for linking may share names with another. */
#include "emulator/link.h"

static void add_module(Module *whole, const Module *part) {
    FOR_EACH (Function *, function, &part->functions) {
        function->index = whole->function_count++;
        vector_push(whole->arena, &whole->functions, function);
        if (function_is_defined(function) && function->linkage != LINKAGE_INTERNAL)
            map_put_pointer(whole->arena, &whole->functions_by_name, function->name, function);
    }
    FOR_EACH (Global *, global, &part->globals) {
        global->index = whole->global_count++;
        vector_push(whole->arena, &whole->globals, global);
        if (global->is_defined && global->linkage != LINKAGE_INTERNAL)
            map_put_pointer(whole->arena, &whole->globals_by_name, global->name, global);
    }
}

static void resolve_function(const Module *whole, Function **function) {
    Function *definition = function_is_defined(*function) ? NULL : module_find_function(whole, (*function)->name);
    if (definition) *function = definition;
}

static void resolve_global(const Module *whole, Global **global) {
    if (((*global)->is_defined && (*global)->linkage != LINKAGE_WEAK) || (*global)->space == SPACE_SHARED) return;
    Global *definition = module_find_global(whole, (*global)->name);
    if (!definition)
        fail(whole->context, 0, "no file of this program defines the device variable '%s'", (*global)->name->text);
    *global = definition;
}

static void resolve_value(const Module *whole, Value *value) {
    if (value_is(value, OP_CALL) || value_is(value, OP_FUNCTION_ADDRESS)) resolve_function(whole, &value->function);
    if (value_is(value, OP_GLOBAL_ADDRESS)) resolve_global(whole, &value->global);
}

static void resolve_body(const Module *whole, const Function *function) {
    FOR_EACH (Block *, block, &function->blocks) {
        FOR_EACH_VALUE (value, block) {
            resolve_value(whole, value);
            for (uint32_t i = 0; i < value->operand_count; i++) resolve_value(whole, operand(value, i));
        }
    }
}

Module *link_modules(Context *context, const ModuleList *modules) {
    Module *whole = module_new(context, 0);
    FOR_EACH (Module *, module, modules) add_module(whole, module);
    FOR_EACH (Function *, function, &whole->functions) resolve_body(whole, function);
    FOR_EACH (Global *, global, &whole->globals) {
        for (uint32_t i = 0; i < global->addresses.count; i++) {
            DataAddress *address = &global->addresses.items[i];
            if (address->function)
                resolve_function(whole, &address->function);
            else
                resolve_global(whole, &address->global);
        }
    }
    return whole;
}
