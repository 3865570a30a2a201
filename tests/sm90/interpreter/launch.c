/* Runs a grid: its blocks one after another, and a block's warps in turns. */
#include <stdlib.h>

#include "codegen/sm90/schedule/hazards.h"
#include "tests/sm90/interpreter/decode.h"
#include "tests/sm90/interpreter/state.h"

enum { TURN_LENGTH = 200, GARBAGE = 0xcd, RECURSION_STACK = 16 << 10 };

void raise_fault(Warp *warp, unsigned lane, Fault fault, const char *format, ...) {
    ThreadBlock *block = warp->block;
    Buffer text = {.arena = &block->device->context->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&text, format, arguments);
    va_end(arguments);
    buffer_format(&text, " in %s, block (%u, %u, %u), thread %u, at /*%04tx*/ ", block->kernel->kernel.name,
                  block->position[0], block->position[1], block->position[2], warp->number * WARP_SIZE + lane,
                  (warp->instruction - block->kernel->code) * SM_INSTRUCTION_SIZE);
    if (warp->instruction->opcode != SM_LABEL) machine_print_instruction(warp->instruction, &text);
    report(block->device->context, SEVERITY_ERROR, 0, "%s", buffer_string(&text));
    block->fault = fault;
    longjmp(block->stop, 1);
}

static void step(Warp *warp) {
    ThreadBlock *block = warp->block;
    unsigned lane = __builtin_ctz(warp->active);
    if (warp->next >= block->kernel->length) raise_fault(warp, lane, FAULT_ADDRESS, "a jump leaves the code");
    warp->instruction = &block->kernel->code[warp->next++];
    block->executed += __builtin_popcount(warp->active);
    if (block->device->instruction_limit && block->executed > block->device->instruction_limit)
        raise_fault(warp, lane, FAULT_INSTRUCTION_LIMIT, "the instruction limit is reached");
    warp->enabled = warp->active & read_predicate(warp, warp->instruction->guard);
    if (!warp->enabled) return;
    if (!execute_integer(warp) && !execute_float(warp) && !execute_memory(warp) && !execute_collective(warp) &&
        !execute_control(warp))
        raise_fault(warp, lane, FAULT_UNSUPPORTED, "an unknown instruction");
}

static void reset_warp(ThreadBlock *block, uint32_t number) {
    Warp *warp = &block->warps[number];
    uint32_t left = block->thread_count - number * WARP_SIZE, lanes = left < WARP_SIZE ? (1U << left) - 1 : UINT32_MAX;
    *warp = (Warp){.block = block, .number = number, .registers = warp->registers, .alive = lanes, .active = lanes};
    memset(warp->registers, GARBAGE, sizeof *warp->registers * block->kernel->register_count);
    memset(warp->uniforms, GARBAGE, sizeof warp->uniforms);
    memset(warp->predicates, GARBAGE, sizeof warp->predicates);
}

static void run_block(ThreadBlock *block) {
    memset(block->shared, GARBAGE, block->shared_size);
    memset(block->barriers, 0, sizeof block->barriers);
    for (uint32_t i = 0; i < block->warp_count; i++) reset_warp(block, i);
    for (;;) {
        Warp *stuck = NULL;
        uint64_t before = block->executed;
        for (Warp *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
            if (!warp->active) choose_lanes(warp);
            for (unsigned i = 0; i < TURN_LENGTH && warp->active; i++) step(warp);
            if (warp->alive) stuck = warp;
        }
        if (!stuck) return;
        if (block->executed == before)
            raise_fault(stuck, __builtin_ctz(stuck->alive), FAULT_SYNCHRONIZATION, "a deadlock");
    }
}

static void run_grid(ThreadBlock *block) {
    const uint32_t *grid = block->launch->grid;
    uint32_t *position = block->position;
    if (setjmp(block->stop)) return;
    for (position[2] = 0; position[2] < grid[2]; position[2]++)
        for (position[1] = 0; position[1] < grid[1]; position[1]++)
            for (position[0] = 0; position[0] < grid[0]; position[0]++) run_block(block);
}

static void fill_driver_bank(ThreadBlock *block, uint8_t *bank) {
    const Launch *launch = block->launch;
    const struct {
        uint32_t offset, size;
        uint64_t value;
    } fields[] = {
        {CUBIN_LOCAL_WINDOW, 8, LOCAL_WINDOW},
        {CUBIN_STACK_TOP, 4, STACK_TOP},
        {CUBIN_DYNAMIC_SHARED_SIZE, 4, launch->dynamic_shared_size},
        {CUBIN_CONSTANT_WINDOW, 8, (uintptr_t)block->kernel->cubin->data_bank.memory},
        {CUBIN_MULTIPROCESSORS, 4, MULTIPROCESSOR_COUNT},
        {CUBIN_PARAMETER_WINDOW, 8, (uintptr_t)bank + CUBIN_PARAMETERS},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) memcpy(bank + fields[i].offset, &fields[i].value, fields[i].size);
    memcpy(bank + CUBIN_BLOCK_SIZE, launch->block, sizeof launch->block);
    memcpy(bank + CUBIN_GRID_SIZE, launch->grid, sizeof launch->grid);
    if (launch->parameters) memcpy(bank + CUBIN_PARAMETERS, launch->parameters, block->kernel->kernel.parameter_size);
}

static const char *find_undeclared_register(const LoadedKernel *kernel) {
    for (uint32_t i = 0; i < kernel->length; i++)
        for (const MachineOperand *operand = kernel->code[i].operands; operand < kernel->code[i].operands + SM_OPERANDS;
             operand++)
            if (operand->kind == SM_REGISTER && operand->value != SM_RZ &&
                operand->value + operand->width + SM_HIDDEN_REGISTERS > kernel->register_count)
                return "too few registers are declared";
    return NULL;
}

static bool prepare(Context *context, LoadedKernel *kernel) {
    if (kernel->code) return true;
    kernel->code = decode_code(&context->arena, kernel->bytes, (size_t)kernel->length * SM_INSTRUCTION_SIZE);
    for (uint32_t i = 0; i < kernel->length; i++)
        kernel->calls |= kernel->code[i].opcode == SM_CALL || kernel->code[i].opcode == SM_CALL_INDIRECT;
    const char *problem = find_undeclared_register(kernel);
    if (!problem) problem = find_hazard(&context->arena, kernel->code, kernel->length, NULL);
    if (!problem) return true;
    report(context, SEVERITY_ERROR, 0, "in %s, %s", kernel->kernel.name, problem);
    kernel->code = NULL;
    return false;
}

Fault sm90_launch(const Kernel *kernel, const Launch *launch) {
    LoadedKernel *loaded = kernel->code;
    Device *device = loaded->cubin->device;
    if (!prepare(device->context, loaded)) return FAULT_RACE;

    Arena arena = {0};
    ThreadBlock block = {.kernel = loaded,
                         .launch = launch,
                         .device = device,
                         .thread_count = launch->block[0] * launch->block[1] * launch->block[2]};
    block.warp_count = (block.thread_count + WARP_SIZE - 1) / WARP_SIZE;
    block.warps = NEW_ARRAY(&arena, Warp, block.warp_count);
    for (uint32_t i = 0; i < block.warp_count; i++)
        block.warps[i].registers = arena_reserve(&arena, sizeof *block.warps->registers * loaded->register_count);
    block.shared_size = align_up(CUBIN_SHARED_START + kernel->shared_size, 16) + launch->dynamic_shared_size;
    block.shared = arena_reserve(&arena, block.shared_size);
    block.stack_size = align_up(kernel->local_size, 16) + (loaded->calls ? RECURSION_STACK : 0);
    block.local = arena_reserve(&arena, (size_t)block.stack_size * block.thread_count);
    for (size_t i = 1; i <= block.thread_count; i++)
        memset(block.local + i * block.stack_size - kernel->local_size, GARBAGE, kernel->local_size);
    block.driver_bank.size = align_up(CUBIN_PARAMETERS + kernel->parameter_size, 16);
    block.driver_bank.memory = (void *)align_up((uintptr_t)arena_allocate(&arena, block.driver_bank.size + 16), 16);
    fill_driver_bank(&block, block.driver_bank.memory);

    run_grid(&block);
    device->instruction_count += block.executed;
    arena_release(&arena);
    return block.fault;
}
