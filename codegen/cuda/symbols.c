/* Which of the module's symbols C can name, and so which kernels it can express. */
#include <stdlib.h>

#include "codegen/cuda/printer.h"

/* Reads `_ZL5table` and `_ZN5outer5tableE`; a template's instance or a function's static has no such name. */
const char *source_name_of(Arena *arena, const Global *global) {
    const char *mangled = global->name->text;
    if (!global->is_host_visible || global->space == SPACE_SHARED) return NULL;
    if (!starts_with(mangled, "_Z")) return mangled;
    Buffer name = {.arena = arena};
    for (mangled += 2 + (mangled[2] == 'N'); *mangled && *mangled != 'E';) {
        char *start;
        size_t length = strtoul(mangled + (*mangled == 'L'), &start, 10);
        if (!length || length > strlen(start)) return NULL;
        if (!starts_with(start, "_GLOBAL__N"))
            buffer_format(&name, "%s%.*s", name.count ? "::" : "", (int)length, start);
        mangled = start + length;
    }
    return buffer_string(&name);
}

const char *string_at(const Value *address) {
    const Global *global = value_is(address, OP_GLOBAL_ADDRESS) ? address->global : NULL;
    if (!global || !global->is_immutable || global->variable || !global->data || global->alignment > 1 ||
        global->space != SPACE_GLOBAL)
        return NULL;
    const char *text = (const char *)global->data;
    return (uint64_t)address->immediate < global->size && strnlen(text, global->size) == global->size - 1
               ? text + address->immediate
               : NULL;
}

static const char *global_obstacle(Arena *arena, const Function *kernel, const Global *global) {
    Context *context = kernel->module->context;
    if (global->space == SPACE_SHARED) return NULL;
    if (!source_name_of(arena, global))
        return global->is_immutable && !global->addresses.count
                   ? NULL
                   : "it uses a variable that has no name outside its function";
    bool is_later = global->location > kernel->location &&
                    source_at(context, global->location) == source_at(context, kernel->location);
    return is_later ? "it uses a variable that is defined after it" : NULL;
}

static const char *value_obstacle(Arena *arena, const Function *kernel, const Value *value) {
    if (value_is(value, OP_CALL_INDIRECT)) return "it calls through a function pointer";
    if (value_is(value, OP_CALL) && !function_is_defined(value->function)) {
        const Name *name = value->function->name;
        if (name_is(name, "vprintf") && !string_at(operand(value, 0)))
            return "it calls printf with a format that is not constant";
        if (!name_is(name, "vprintf") && !name_is(name, "malloc") && !name_is(name, "free") &&
            !name_is(name, "__assertfail"))
            return "it calls a function of another file";
    }
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *input = operand(value, i);
        if (value_is(input, OP_FUNCTION_ADDRESS)) return "it takes the address of a function";
        const char *obstacle =
            value_is(input, OP_GLOBAL_ADDRESS) ? global_obstacle(arena, kernel, input->global) : NULL;
        if (obstacle) return obstacle;
    }
    return NULL;
}

static KernelList functions_reached(Arena *arena, Function *kernel) {
    KernelList reached = {0};
    Map seen = {0};
    vector_push(arena, &reached, kernel);
    FOR_EACH (Function *, function, &reached) {
        FOR_EACH (Block *, block, &function->blocks) {
            FOR_EACH_VALUE (value, block) {
                if (!value_is(value, OP_CALL) || map_get_pointer(&seen, value->function)) continue;
                map_put_pointer(arena, &seen, value->function, value);
                vector_push(arena, &reached, value->function);
            }
        }
    }
    return reached;
}

const char *cuda_find_obstacle(Function *kernel) {
    Arena *arena = kernel->module->arena;
    KernelList reached = functions_reached(arena, kernel);
    FOR_EACH (Function *, function, &reached) {
        FOR_EACH (Block *, block, &function->blocks) {
            FOR_EACH_VALUE (value, block) {
                const char *obstacle = value_obstacle(arena, kernel, value);
                if (obstacle) return obstacle;
            }
        }
    }
    return NULL;
}
