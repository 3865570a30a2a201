/* Loads, stores and atomics. Every lane's address is checked against its allocation, its space's size and its
 * alignment. */
#include "emulator/execute/state.h"
#include "ir/evaluate.h"

/* A run of valid addresses, which the next lane most likely uses too. */
typedef struct Window {
    uint64_t start, size;
    char *memory;
    size_t lane_stride;
    Space space;
    const Global *global; /* or NULL */
} Window;

/* Where each lane's bytes are. */
typedef struct Targets {
    char *memory[WARP_SIZE];
    uint32_t shared_lanes;
    bool is_private; /* all are in local memory */
} Targets;

uint64_t generic_base(const Execution *execution, Space space) {
    return space == SPACE_CONSTANT ? (uintptr_t)execution->code->program->constants : window_base(space);
}

/* Constant memory is also an allocation, so its generic addresses are global ones. */
Space space_of_generic(uint64_t address) {
    uint64_t space = (address >> 32) - FIRST_WINDOW;
    return space == SPACE_SHARED || space == SPACE_LOCAL || space == SPACE_PARAMETER ? (Space)space : SPACE_GLOBAL;
}

/* The variable that holds the address, or else the nearest. */
static Window nearest_region(const RegionList *regions, uint32_t address, char *origin, Window window) {
    enum { UNDERRUN = 32 };
    FOR_EACH (Region, region, regions) {
        if (region_index && region.start > address + UNDERRUN) break;
        window = (Window){region.start, region.size, origin + region.start, 0, window.space, region.global};
    }
    return window;
}

static Window shared_window(const Warp *warp, uint32_t address) {
    const Code *code = warp->execution->code;
    char *origin = (char *)((uintptr_t)warp->block->shared - SHARED_START);
    Window dynamic = {code->dynamic_shared_start, warp->execution->launch->dynamic_shared_size,
                      origin + code->dynamic_shared_start, .space = SPACE_SHARED};
    return address >= dynamic.start && dynamic.size ? dynamic
                                                    : nearest_region(&code->shared_regions, address, origin, dynamic);
}

static Window window_in_space(const Warp *warp, Space space, uint64_t address) {
    const Execution *execution = warp->execution;
    const Program *program = execution->code->program;
    switch (space) {
    case SPACE_SHARED: return shared_window(warp, (uint32_t)address);
    case SPACE_LOCAL: return (Window){0, warp->running.stack_top, warp->stacks, warp->stack_capacity, .space = space};
    case SPACE_CONSTANT:
        return nearest_region(&program->constant_regions, (uint32_t)address, program->constants,
                              (Window){.space = space});
    case SPACE_PARAMETER:
        return (Window){0, execution->kernel->parameter_size, (char *)execution->launch->parameters, .space = space};
    default: {
        const Allocation *below = device_allocation_below(execution->device, address);
        return below ? (Window){below->address, below->size, (char *)below->address, .space = space}
                     : (Window){.space = space};
    }
    }
}

static const char *access_name(const Warp *warp) {
    Action action = warp->instruction->action;
    return action == ACTION_STORE ? "write" : action == ACTION_ATOMIC ? "atomic operation" : "read";
}

static _Noreturn void fault_bounds(Warp *warp, uint32_t lane, Window window, uint64_t address, uint32_t size) {
    enum { NEARBY = 1 << 16 };
    static const char *const regions[] = {[SPACE_GLOBAL] = "an allocation",
                                          [SPACE_SHARED] = "dynamic shared memory",
                                          [SPACE_LOCAL] = "the thread's local memory",
                                          [SPACE_CONSTANT] = "constant memory",
                                          [SPACE_PARAMETER] = "the kernel's parameters"};
    int64_t offset =
        window.space == SPACE_GLOBAL ? (int64_t)(address - window.start) : (int32_t)(address - window.start);
    if (window.space == SPACE_GLOBAL) {
        const Allocation *above = device_allocation_below(warp->execution->device, address + 128);
        if (above && above->address > address) {
            offset = (int64_t)(address - above->address);
            window.size = above->size;
        } else if (!window.start || (uint64_t)offset > window.size + NEARBY) {
            fault(warp, lane, FAULT_ADDRESS, "out-of-bounds %u-byte %s at 0x%llx, which is not device memory", size,
                  access_name(warp), (unsigned long long)address);
        }
    }
    const char *region = regions[window.space];
    if (window.global) region = window.space == SPACE_SHARED ? "a shared variable" : "a constant variable";
    fault(warp, lane, FAULT_ADDRESS, "out-of-bounds %u-byte %s at offset %lld in %s of %llu bytes", size,
          access_name(warp), (long long)offset, region, (unsigned long long)window.size);
}

static inline bool window_holds(const Window *window, uint64_t address, uint32_t size) {
    uint64_t offset = address - window->start;
    return offset < window->size && offset + size <= window->size;
}

static inline char *window_memory(const Window *window, uint32_t lane, uint64_t address) {
    return window->memory + lane * window->lane_stride + (address - window->start);
}

static Window find_window(Warp *warp, uint32_t lane, Space space, uint64_t address, uint32_t size) {
    Window window = window_in_space(warp, space == SPACE_GENERIC ? space_of_generic(address) : space, address);
    if (space == SPACE_GENERIC && window.space != SPACE_GLOBAL) window.start += window_base(window.space);
    if (!window_holds(&window, address, size)) fault_bounds(warp, lane, window, address, size);
    return window;
}

const void *thread_read(void *thread, uint64_t address, uint32_t size) {
    const Thread *reader = thread;
    Window window = find_window(reader->warp, reader->lane, SPACE_GENERIC, address, size);
    return window_memory(&window, reader->lane, address);
}

static void find_targets(Warp *warp, Targets *targets) {
    const Instruction *instruction = warp->instruction;
    const Operation *access = &instruction->operation;
    const uint64_t *bases = operand_row(warp, instruction, 0);
    const uint64_t mask = low_mask(value_type_bits(address_type(access->space))),
                   offset = (uint64_t)instruction->offset;
    const uint32_t size = access_size(access), alignment = access->alignment > size ? access->alignment : size;
    uint32_t shared_lanes = 0, spaces = 0;
    Window window = {0};
    FOR_EACH_LANE (lane, warp->running.lanes) {
        uint64_t address = (bases[lane] + offset) & mask;
        if (!window_holds(&window, address, size)) window = find_window(warp, lane, access->space, address, size);
        if (address & (alignment - 1))
            fault(warp, lane, FAULT_ALIGNMENT, "misaligned %u-byte %s at 0x%llx, which is not a multiple of %u", size,
                  access_name(warp), (unsigned long long)address, alignment);
        targets->memory[lane] = window_memory(&window, lane, address);
        spaces |= 1U << window.space;
        shared_lanes |= (uint32_t)(window.space == SPACE_SHARED) << lane;
    }
    targets->is_private = spaces == 1U << SPACE_LOCAL;
    warp->execution->activity.global_accesses += spaces >> SPACE_GLOBAL & 1;
    targets->shared_lanes = warp->execution->device->ignores_races ? 0 : shared_lanes;
}

static void touch_shared(Warp *warp, const Targets *targets, uint32_t lane, Touch touch) {
    history_touch(warp, lane, (uint32_t)(targets->memory[lane] - warp->block->shared),
                  access_size(&warp->instruction->operation), touch);
}

/* Threads may communicate through such an access, so it does not race. */
static bool is_strong(const Operation *access) {
    return access->flags & FLAG_VOLATILE || access->ordering != ORDER_WEAK || access->cache == CACHE_VOLATILE;
}

static inline uint64_t read_bits(const char *memory, unsigned size) {
    union {
        uint16_t half;
        uint32_t word;
        uint64_t wide;
    } bits;
    switch (size) {
    case 1: return (uint8_t)*memory;
    case 2: memcpy(&bits, memory, 2); return bits.half;
    case 4: memcpy(&bits, memory, 4); return bits.word;
    default: memcpy(&bits, memory, 8); return bits.wide;
    }
}

static inline void write_bits(char *memory, uint64_t bits, unsigned size) {
    switch (size) {
    case 1: memcpy(memory, &bits, 1); break;
    case 2: memcpy(memory, &bits, 2); break;
    case 4: memcpy(memory, &bits, 4); break;
    default: memcpy(memory, &bits, 8);
    }
}

void execute_load(Warp *warp) {
    const Operation access = warp->instruction->operation;
    const unsigned size = access_element_size(&access);
    Targets targets;
    find_targets(warp, &targets);
    if (is_strong(&access)) {
        warp->effort += EFFORT_OF_POLLING;
        history_signal(warp, warp->running.lanes);
        targets.shared_lanes = 0;
    }
    FOR_EACH_LANE (lane, targets.shared_lanes) touch_shared(warp, &targets, lane, TOUCH_READ);

    /* A tuple's rows are consecutive. */
    uint64_t *row = row_at(warp, warp->instruction->result);
    for (unsigned i = 0; i < access_lanes(&access); i++, row += WARP_SIZE)
        FOR_EACH_LANE (lane, warp->running.lanes)
            row[lane] = widen(read_bits(targets.memory[lane] + i * size, size), access.narrowing);
}

/* Writing what is there already harms nobody: many threads may set one flag. */
static bool store_changes(const Warp *warp, const char *memory, uint32_t lane) {
    const Operation *access = &warp->instruction->operation;
    unsigned size = access_element_size(access);
    for (unsigned i = 0; i < access_lanes(access); i++)
        if ((read_bits(memory + i * size, size) ^ operand_row(warp, warp->instruction, 1 + i)[lane]) &
            low_mask(8 * size))
            return true;
    return false;
}

void execute_store(Warp *warp) {
    const Operation access = warp->instruction->operation;
    const unsigned size = access_element_size(&access);
    Targets targets;
    find_targets(warp, &targets);
    if (is_strong(&access)) {
        history_signal(warp, warp->running.lanes);
        targets.shared_lanes = 0;
    }
    warp->execution->activity.changes += !targets.is_private;
    const uint64_t *rows[4];
    for (unsigned i = 0; i < access_lanes(&access); i++) rows[i] = operand_row(warp, warp->instruction, 1 + i);
    FOR_EACH_LANE (lane, warp->running.lanes) {
        char *memory = targets.memory[lane];
        if (targets.shared_lanes >> lane & 1 && store_changes(warp, memory, lane))
            touch_shared(warp, &targets, lane, TOUCH_WRITE);
        for (unsigned i = 0; i < access_lanes(&access); i++) write_bits(memory + i * size, rows[i][lane], size);
    }
}

/* An f32 addition flushes denormals in global memory, but not in shared memory. */
static uint64_t atomic_result(const Operation *atomic, bool is_shared, uint64_t old, uint64_t a, uint64_t b) {
    Operation operation = {
        .type = atomic->type, .source = atomic->type, .flags = atomic->flags & (FLAG_PAIR | FLAG_BFLOAT)};
    switch (atomic->opcode) {
    case OP_ATOMIC_ADD: return old + a;
    case OP_ATOMIC_AND: return old & a;
    case OP_ATOMIC_OR: return old | a;
    case OP_ATOMIC_XOR: return old ^ a;
    case OP_ATOMIC_INCREMENT: return old >= a ? 0 : old + 1;
    case OP_ATOMIC_DECREMENT: return old == 0 || old > a ? a : old - 1;
    case OP_ATOMIC_EXCHANGE: return a;
    case OP_ATOMIC_COMPARE_EXCHANGE: return old == (a & low_mask(8 * access_size(atomic))) ? b : old;
    case OP_ATOMIC_MIN_S: operation.opcode = OP_MIN_S; break;
    case OP_ATOMIC_MIN_U: operation.opcode = OP_MIN_U; break;
    case OP_ATOMIC_MAX_S: operation.opcode = OP_MAX_S; break;
    case OP_ATOMIC_MAX_U: operation.opcode = OP_MAX_U; break;
    case OP_ATOMIC_HALF_ADD: operation.opcode = OP_HALF_ADD; break;
    default:
        operation.opcode = OP_FADD;
        if (atomic->type == IR_F32 && !is_shared) operation.flags = FLAG_FLUSH;
    }
    return evaluate(&operation, (uint64_t[]){old, a});
}

void execute_atomic(Warp *warp) {
    const Instruction *instruction = warp->instruction;
    const unsigned size = access_size(&instruction->operation);
    const uint64_t *a = operand_row(warp, instruction, 1), *b = operand_row(warp, instruction, 2);
    uint64_t *result = row_at(warp, instruction->result);
    Targets targets;
    find_targets(warp, &targets);
    FOR_EACH_LANE (lane, targets.shared_lanes) touch_shared(warp, &targets, lane, TOUCH_ATOMIC);
    FOR_EACH_LANE (lane, warp->running.lanes) {
        char *memory = targets.memory[lane];
        bool is_shared = (uintptr_t)memory - (uintptr_t)warp->block->shared < warp->execution->shared_size;
        result[lane] = read_bits(memory, size);
        write_bits(memory, atomic_result(&instruction->operation, is_shared, result[lane], a[lane], b[lane]), size);
        warp->execution->activity.changes += read_bits(memory, size) != result[lane];
    }
    history_signal(warp, warp->running.lanes);
    if (instruction->value->uses) warp->effort += EFFORT_OF_POLLING;
}
