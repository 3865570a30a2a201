/* Runs a grid. Blocks run one after another, each to its end, unless one keeps yielding: it may be waiting for a later
 * one, so that one starts beside it. A block that yields twice in the same state, with memory unchanged, would go on so
 * for ever, unless another block changes what it reads. */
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
    block->fingerprint = 0;
    block->is_repeating = false;
    memset(block->shared, GARBAGE_BYTE, execution->shared_size);
    memset(block->barriers, 0, sizeof block->barriers);
    history_barrier(execution, &block->history);
    for (Warp *warp = block->warps; warp < block->warps + execution->warp_count; warp++) {
        uint32_t rest = execution->thread_count - warp->first_thread;
        warp_start(warp, (uint32_t)low_mask(rest < WARP_SIZE ? rest : WARP_SIZE));
    }
}

static uint64_t mix_bytes(uint64_t hash, const void *data, size_t size) {
    for (size_t offset = 0; offset < size; offset += sizeof hash) {
        uint64_t word;
        memcpy(&word, (const char *)data + offset, sizeof word);
        hash = hash_mix(hash, word);
    }
    return hash;
}

/* Of all that the block's threads hold for themselves. */
static uint64_t fingerprint(const Execution *execution, const ThreadBlock *block) {
    uint64_t hash = 1;
    for (const Warp *warp = block->warps; warp < block->warps + execution->warp_count; warp++) {
        hash = hash_mix(hash_mix(hash, warp->live), warp->effort);
        hash = mix_bytes(hash, warp->ready.items, warp->ready.count * sizeof(Group));
        hash = mix_bytes(hash, warp->waiting.items, warp->waiting.count * sizeof(Group));
        hash = mix_bytes(hash, warp->rows, sizeof *warp->rows * warp->row_capacity * WARP_SIZE);
        hash = mix_bytes(hash, warp->stacks, (size_t)warp->stack_capacity * WARP_SIZE);
    }
    return hash;
}

static void note_yield(Execution *execution, ThreadBlock *block) {
    Activity now = execution->activity;
    uint64_t state = now.changes == block->activity.changes ? fingerprint(execution, block) : 0;
    block->is_repeating = state && state == block->fingerprint;
    if (block->is_repeating && now.global_accesses == block->activity.global_accesses) fault_deadlock(execution, block);
    block->activity = now;
    block->fingerprint = state;
}

static bool is_stuck(const Execution *execution, const ThreadBlock *block) {
    return block->is_repeating && block->activity.changes == execution->activity.changes;
}

/* Returns whether the block has ended. */
static bool run_block(Execution *execution, ThreadBlock *block, unsigned patience) {
    while (block->live_warp_count && patience && !is_stuck(execution, block)) {
        bool any_ran = false, any_yielded = false;
        for (Warp *warp = block->warps; warp < block->warps + execution->warp_count; warp++) {
            if (!warp->ready.count) continue;
            any_ran = true;
            any_yielded |= warp_run(warp);
        }
        if (!any_ran) fault_deadlock(execution, block);
        if (any_yielded) note_yield(execution, block);
        patience -= any_yielded;
    }
    return !block->live_warp_count;
}

static void check_progress(Execution *execution, const ThreadBlockList *resident) {
    FOR_EACH (ThreadBlock *, block, resident)
        if (!is_stuck(execution, block)) return;
    if (resident->count) fault_deadlock(execution, resident->items[0]);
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
        if (next == block_count || resident.count == resident_limit) {
            check_progress(execution, &resident);
            continue;
        }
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
