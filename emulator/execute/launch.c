/* Runs a grid. Blocks run one after another, each to its end, unless one keeps yielding: it may be waiting for a later
 * one, so that one starts beside it. */
#include "emulator/execute/state.h"

/* Rounds in which a warp yields before another block starts, and the threads that an H100 can hold at once. */
enum { PATIENCE = 16, RESIDENT_THREAD_LIMIT = 132 * 2048 };

typedef VECTOR(ThreadBlock *) ThreadBlockList;

static ThreadBlock *create_block(Execution *execution) {
    ThreadBlock *block = NEW(&execution->arena, ThreadBlock);
    block->shared = arena_reserve(&execution->arena, execution->shared_size);
    block->warps = NEW_ARRAY(&execution->arena, Warp, execution->warp_count);
    for (uint32_t i = 0; i < execution->warp_count; i++) {
        block->warps[i].execution = execution;
        block->warps[i].block = block;
        block->warps[i].first_thread = i * WARP_SIZE;
    }
    history_create(execution, &block->history);
    return block;
}

static void start_block(Execution *execution, ThreadBlock *block, uint64_t number) {
    for (unsigned axis = 0; axis < 3; number /= execution->launch->grid[axis++])
        block->index[axis] = (uint32_t)(number % execution->launch->grid[axis]);
    block->live_warp_count = execution->warp_count;
    memset(block->shared, GARBAGE_BYTE, execution->shared_size);
    memset(block->barriers, 0, sizeof block->barriers);
    history_barrier(execution, &block->history);
    for (Warp *warp = block->warps; warp < block->warps + execution->warp_count; warp++) {
        uint32_t rest = execution->thread_count - warp->first_thread;
        warp_start(warp, (uint32_t)low_mask(rest < WARP_SIZE ? rest : WARP_SIZE));
    }
}

/* Returns whether the block has ended. */
static bool run_block(Execution *execution, ThreadBlock *block, unsigned patience) {
    while (block->live_warp_count && patience) {
        bool any_ran = false, any_yielded = false;
        for (Warp *warp = block->warps; warp < block->warps + execution->warp_count; warp++) {
            if (!warp->ready.count) continue;
            any_ran = true;
            any_yielded |= warp_run(warp);
        }
        if (!any_ran) fault_deadlock(execution, block);
        patience -= any_yielded;
    }
    return !block->live_warp_count;
}

static void run_grid(Execution *execution) {
    const uint32_t *grid = execution->launch->grid;
    uint64_t block_count = (uint64_t)grid[0] * grid[1] * grid[2], next = 0;
    uint32_t resident_limit = RESIDENT_THREAD_LIMIT / (execution->warp_count * WARP_SIZE);
    ThreadBlockList resident = {0}, spare = {0};
    while (next < block_count || resident.count) {
        for (uint32_t i = resident.count; i--;) {
            if (!run_block(execution, resident.items[i], 1)) continue;
            vector_push(&execution->arena, &spare, resident.items[i]);
            resident.items[i] = resident.items[--resident.count];
        }
        if (next == block_count || resident.count == resident_limit) continue;
        ThreadBlock *block = spare.count ? vector_pop(&spare) : create_block(execution);
        start_block(execution, block, next++);
        ThreadBlockList *list = run_block(execution, block, PATIENCE) ? &spare : &resident;
        vector_push(&execution->arena, list, block);
    }
}

static uint64_t piece_value(const Execution *execution, const Signature *signature, Piece piece) {
    uint32_t offset = execution->kernel->parameters[piece.parameter].offset,
             size = stored_size(piece.type, piece.narrowing);
    if (signature->parameters.items[piece.parameter].is_aggregate) return offset;
    uint64_t bits = 0;
    memcpy(&bits, (const char *)execution->launch->parameters + offset, size);
    return widen(bits, piece.narrowing);
}

static void pass_parameters(Execution *execution) {
    Code *code = execution->code;
    const Signature *signature = &code->kernel->function->signature;
    FOR_EACH (Piece, piece, &signature->pieces) {
        uint64_t bits = piece_value(execution, signature, piece);
        uint64_t *row = code->constants.items + code->parameters[piece_index] - BANK_CONSTANT;
        for (unsigned lane = 0; lane < WARP_SIZE; lane++) row[lane] = bits;
    }
}

static void execute(void *argument) {
    Execution *execution = argument;
    const uint32_t *size = execution->launch->block;
    execution->thread_count = size[0] * size[1] * size[2];
    execution->warp_count = (execution->thread_count + WARP_SIZE - 1) / WARP_SIZE;
    execution->shared_size =
        execution->code->dynamic_shared_start - SHARED_START + execution->launch->dynamic_shared_size;
    for (uint32_t thread = 0; thread < execution->thread_count; thread++)
        for (uint32_t axis = 0, rest = thread; axis < 3; rest /= size[axis++])
            execution->thread_indices[axis][thread] = (uint16_t)(rest % size[axis]);
    pass_parameters(execution);
    run_grid(execution);
}

Fault kernel_launch(const Kernel *kernel, const Launch *launch) {
    Code *code = kernel->code;
    Device *device = code->program->device;
    Execution execution = {.device = device,
                           .arena = {.recovery = &device->context->recovery},
                           .kernel = kernel,
                           .code = code,
                           .launch = launch};
    if (!context_run(device->context, execute, &execution) && !execution.fault) execution.fault = FAULT_OUT_OF_MEMORY;
    device->instruction_count += execution.instruction_count;
    arena_release(&execution.arena);
    return execution.fault;
}
