/* What the built-in backend leaves to ptxas. */
#include "codegen/driver_functions.h"
#include "codegen/sm90/backend.h"
#include "codegen/sm90/select/routine.h"

static const char *check_address(const Function *function) {
    if (function->is_kernel) return "the address of a kernel";
    if (function_is_defined(function)) return NULL;
    return arena_format(function->module->arena, "the address of the external function '%s'", function->name->text);
}

/* Names the assembly by its first word that could be an instruction. */
static const char *describe_assembly(const Value *value) {
    const char *text = value->assembly->text;
    for (;;) {
        text += strspn(text, " \t\r\n{};");
        if (*text != '.' || !strchr(text, ';')) break;
        text = strchr(text, ';');
    }
    return arena_format(value->block->function->module->arena, "the inline PTX that starts with '%.*s'",
                        (int)strcspn(text, " \t\r\n;"), text);
}

static const char *check_value(const Value *value) {
    if (value_is(value, OP_ASSEMBLY)) return is_empty_assembly(value) ? NULL : describe_assembly(value);
    if (value_is(value, OP_CALL) && !function_is_defined(value->function) && !is_in_driver(value->function))
        return arena_format(value->function->module->arena, "a call to the external function '%s'",
                            value->function->name->text);
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *input = operand(value, i);
        if (value_is(input, OP_FUNCTION_ADDRESS) && check_address(input->function))
            return check_address(input->function);
    }
    return NULL;
}

static const char *check_global(const Global *global, Arena *arena) {
    if (!global->is_defined && global->space != SPACE_SHARED)
        return arena_format(arena, "the external variable '%s'", global->name->text);
    FOR_EACH (DataAddress, address, &global->addresses) {
        if (address.function && check_address(address.function)) return check_address(address.function);
        if (address.global && address.global->space == SPACE_SHARED)
            return "the address of a shared variable in an initializer";
    }
    return NULL;
}

/* The address bank has a slot for each variable that code names, and for each of the few functions of the driver. */
static bool has_too_many_variables(const Module *module) {
    enum { SLOTS = CUBIN_BANK_SIZE / sizeof(uint64_t) };
    if (module->globals.count + module->functions.count <= SLOTS) return false;
    Map named = {0};
    FOR_EACH (Function *, function, &module->functions) {
        if (!function_is_defined(function)) map_put_pointer(module->arena, &named, function, function);
        FOR_EACH (Block *, block, &function->blocks)
            FOR_EACH_VALUE (value, block)
                for (uint32_t i = 0; i < value->operand_count; i++) {
                    const Value *input = operand(value, i);
                    if (value_is(input, OP_GLOBAL_ADDRESS) && input->global->space == SPACE_GLOBAL)
                        map_put_pointer(module->arena, &named, input->global, input);
                }
    }
    return named.count > SLOTS;
}

const char *backend_find_unsupported(const Module *module, Location *location) {
    *location = 0;
    if (module->architecture != 90) return arena_format(module->arena, "the architecture sm_%u", module->architecture);
    if (module->is_relocatable) return "relocatable device code";
    if (has_too_many_variables(module)) return "so many variables in global memory";
    const char *found = NULL;
    FOR_EACH (Global *, global, &module->globals) {
        *location = global->location;
        found = check_global(global, module->arena);
        if (found) return found;
    }
    FOR_EACH (Function *, function, &module->functions) {
        *location = function->location;
        if (function->cluster_size[0]) return "thread block clusters";
        FOR_EACH (Block *, block, &function->blocks)
            FOR_EACH_VALUE (value, block) {
                found = check_value(value);
                if (found && value->location) *location = value->location;
                if (found) return found;
            }
    }
    return NULL;
}
