/* Which of the module's symbols C can name, and so which kernels it can express. */
#include <stdlib.h>

#include "codegen/cuda/printer.h"
#include "codegen/driver_functions.h"
#include "ir/analysis/flow/dominance.h"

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

bool is_user_variable(const Printer *printer, const Variable *variable) {
    const Source *source = variable && variable->name ? source_at(printer->module->context, variable->location) : NULL;
    return source && !source->built_in;
}

static unsigned include_depth(const Context *context, Location location) {
    const Source *source = source_at(context, location);
    return source && source->included_from ? 1 + include_depth(context, source->included_from) : 0;
}

bool is_read_before(const Context *context, Location a, Location b) {
    while (a && b && source_at(context, a) != source_at(context, b)) {
        Location *deeper = include_depth(context, a) > include_depth(context, b) ? &a : &b;
        *deeper = source_at(context, *deeper)->included_from;
    }
    return a && a < b;
}

/* A constant that has no name can be copied. */
static bool is_within_reach(Arena *arena, const Global *global) {
    return global->space == SPACE_SHARED || source_name_of(arena, global) ||
           (global->is_immutable && !global->addresses.count);
}

static const char *value_obstacle(Arena *arena, const Value *value) {
    if (value_is(value, OP_CALL_INDIRECT)) return "it calls through a function pointer";
    if (value_is(value, OP_CALL) && !function_is_defined(value->function)) {
        const Name *name = value->function->name;
        if (name_is(name, "vprintf") && !string_at(operand(value, 0)))
            return "it calls printf with a format that is not constant";
        if (!is_in_driver(value->function)) return "it calls a function of another file";
    }
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *input = operand(value, i);
        if (value_is(input, OP_FUNCTION_ADDRESS)) return "it takes the address of a function";
        if (value_is(input, OP_GLOBAL_ADDRESS) && !is_within_reach(arena, input->global))
            return "it uses a variable that has no name outside its function";
    }
    return NULL;
}

/* The printer recurses as deep as the dominator tree is. */
static bool is_too_deep(Arena *arena, Function *function) {
    enum { DEPTH_LIMIT = 6000 };
    if (function->blocks.count < DEPTH_LIMIT) return false;
    function_find_dominators(function);
    uint32_t *depths = NEW_ARRAY(arena, uint32_t, function->blocks.count);
    FOR_EACH (Block *, block, &function->blocks)
        if (block_index && (depths[block->index] = depths[block->dominator->index] + 1) > DEPTH_LIMIT) return true;
    return false;
}

const char *cuda_find_obstacle(Function *kernel) {
    Arena *arena = kernel->module->arena;
    Reach reach = function_reach(kernel, arena);
    FOR_EACH (Function *, function, &reach.functions) {
        if (is_too_deep(arena, function)) return "it has too many branches one after another";
        FOR_EACH (Block *, block, &function->blocks) {
            FOR_EACH_VALUE (value, block) {
                const char *obstacle = value_obstacle(arena, value);
                if (obstacle) return obstacle;
            }
        }
    }
    return NULL;
}
