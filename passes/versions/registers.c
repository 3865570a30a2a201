/* Launch bounds and -maxrregcount bind the code generator by themselves; other kernels are given a limit here. */
#include "passes/versions/registers.h"

#include "ir/analysis/flow/pressure.h"
#include "ir/analysis/values/alias.h"

enum { REGISTER_FILE = 65536, FEW_REGISTERS = 4, SAFE_PRESSURE = 40, FULL_OCCUPANCY_REGISTERS = 32 };

static bool has_value(const Function *function, bool (*is_wanted)(const Value *value)) {
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (is_wanted(value)) return true;
    return false;
}

uint32_t register_limit(const Pass *pass) {
    const Function *function = pass->function;
    uint32_t given = function->max_registers ? function->max_registers : pass->options->max_registers;
    if (function->max_threads && function->min_blocks)
        given = REGISTER_FILE / function->max_threads / function->min_blocks;
    /* The linker refuses a kernel that is bound to fewer registers than a function it calls, so stay well clear. */
    if (function->module->is_relocatable && has_value(function, value_is_call) &&
        (!given || given > FULL_OCCUPANCY_REGISTERS))
        return FULL_OCCUPANCY_REGISTERS;
    return given && given < FULL_BLOCK_REGISTERS ? given : FULL_BLOCK_REGISTERS;
}

void keep_launchable(Pass *pass) {
    Function *function = pass->function;
    if (function->is_kernel && !function->max_threads && !function->max_registers &&
        register_limit(pass) == FULL_BLOCK_REGISTERS)
        function->max_registers = FULL_BLOCK_REGISTERS;
}

bool reserve_registers(Pass *pass, uint32_t count) {
    if (count <= FEW_REGISTERS) return true;
    if (!pass->function->is_ordered) return false;
    if (function_pressure(pass->function, pass->arena).peak + count + UNCOUNTED_REGISTERS > register_limit(pass))
        return false;
    keep_launchable(pass);
    return true;
}

Value *build_thread_count(Builder *builder) {
    Value *threads =
        build_binary(builder, OP_MUL, build_nullary(builder, OP_BLOCK_SIZE_X), build_nullary(builder, OP_BLOCK_SIZE_Y));
    Value *blocks =
        build_binary(builder, OP_MUL, build_nullary(builder, OP_GRID_SIZE_X), build_nullary(builder, OP_GRID_SIZE_Y));
    return build_binary(builder, OP_MUL, threads,
                        build_binary(builder, OP_MUL, blocks, build_nullary(builder, OP_GRID_SIZE_Z)));
}

/* A 64-bit division or square root is a subroutine, whose registers the estimate leaves out. */
static bool has_hidden_registers(const Value *value) {
    return value_is_call(value) ||
           (opcode_has(value_opcode(value), IS_EXPENSIVE) && value_type_bits(value_type(value)) == 64);
}

bool note_pressure(Pass *pass) {
    Function *function = pass->function;
    if (function->is_kernel)
        pass->summaries[function->index].plain_pressure = function_pressure(function, pass->arena).peak;
    return false;
}

/* Hoisted values, and passes that each take a few registers without asking, add up. */
static bool may_have_outgrown_limit(Pass *pass) {
    uint32_t before = pass->summaries[pass->function->index].plain_pressure;
    if (!before || before > FULL_BLOCK_REGISTERS) return false;
    return function_needs_registers(pass->function, pass->arena, 1 + (before > SAFE_PRESSURE ? before : SAFE_PRESSURE));
}

/* ptxas spends what it is allowed, so a kernel that needs far less than its limit gets one that keeps full occupancy.
 */
static void keep_occupancy(Pass *pass) {
    Function *function = pass->function;
    if (function->max_registers != FULL_BLOCK_REGISTERS || has_value(function, has_hidden_registers)) return;
    if (!function_needs_registers(function, pass->arena, FULL_OCCUPANCY_REGISTERS - UNCOUNTED_REGISTERS))
        function->max_registers = FULL_OCCUPANCY_REGISTERS;
}

bool settle_limit(Pass *pass) {
    if (pass->function->max_registers)
        keep_occupancy(pass);
    else if (may_have_outgrown_limit(pass))
        keep_launchable(pass);
    return false;
}
