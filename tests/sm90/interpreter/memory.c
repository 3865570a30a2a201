/* Loads, stores, atomics, and the driver's functions. Every access is checked for its bounds and its alignment. */
#include <inttypes.h>

#include "ir/evaluate.h"
#include "support/bits.h"
#include "tests/sm90/interpreter/state.h"

typedef struct Thread {
    Warp *warp;
    unsigned lane;
} Thread;

static unsigned space_of(uint64_t address) {
    return address >> 32 == SHARED_WINDOW >> 32  ? EFFECT_SHARED
           : address >> 32 == LOCAL_WINDOW >> 32 ? EFFECT_LOCAL
                                                 : EFFECT_GLOBAL;
}

static bool within(uint64_t offset, uint64_t size, uint64_t limit) {
    return offset < limit && size <= limit - offset;
}

static void *resolve(Thread thread, uint64_t address, uint32_t size) {
    ThreadBlock *block = thread.warp->block;
    uint32_t offset = address;
    if (space_of(address) == EFFECT_SHARED) {
        if (offset >= CUBIN_SHARED_START && within(offset, size, block->shared_size)) return block->shared + offset;
    } else if (space_of(address) == EFFECT_LOCAL) {
        size_t number = thread.warp->number * WARP_SIZE + thread.lane;
        offset -= STACK_TOP - block->stack_size;
        if (within(offset, size, block->stack_size)) return block->local + number * block->stack_size + offset;
    } else {
        if (allocation_holds(&block->last_used, address, size)) return (void *)address;
        if (within(address - (uintptr_t)block->driver_bank.memory, size, block->driver_bank.size))
            return (void *)address;
        const Allocation *allocation = device_find(block->device, address, size);
        if (allocation) {
            block->last_used = *allocation;
            return (void *)address;
        }
    }
    raise_fault(thread.warp, thread.lane, FAULT_ADDRESS, "%u bytes at 0x%" PRIx64 " are out of bounds", size, address);
}

static unsigned size_of(MachineType type) {
    return type <= DATA_S8 ? 1 : type <= DATA_S16 ? 2 : 4 * sm_type_width(type);
}

static void *access_at(Warp *warp, unsigned lane, uint64_t address, unsigned size) {
    if (address % size) raise_fault(warp, lane, FAULT_ALIGNMENT, "the address 0x%" PRIx64 " is misaligned", address);
    if (!(machine_info(warp->instruction)->effects & space_of(address)))
        raise_fault(warp, lane, FAULT_ADDRESS, "the address 0x%" PRIx64 " is in the wrong space", address);
    return resolve((Thread){warp, lane}, address, size);
}

/* As generic addresses. */
static void read_addresses(Warp *warp, Lanes addresses) {
    const MachineOperand *sources = warp->instruction->sources;
    unsigned space = machine_info(warp->instruction)->effects & EFFECT_GENERIC;
    Lanes uniform;
    read_lanes(warp, sources[0], 1, addresses);
    read_lanes(warp, sources[2].flags & SM_DESCRIPTOR ? (MachineOperand){0} : sources[2], 1, uniform);
    FOR_LANES(lane, warp->enabled) {
        addresses[lane] += uniform[lane] + (int32_t)sources[1].value;
        if (space == EFFECT_SHARED) addresses[lane] = SHARED_WINDOW | (uint32_t)addresses[lane];
        if (space == EFFECT_LOCAL) addresses[lane] = LOCAL_WINDOW | (uint32_t)addresses[lane];
    }
}

static void load_into(Warp *warp, unsigned lane, const void *memory) {
    MachineOperand result = warp->instruction->results[0];
    MachineType type = warp->instruction->modifiers.type;
    uint32_t words[4] = {0};
    memcpy(words, memory, size_of(type));
    if (type == DATA_S8 || type == DATA_S16) words[0] = sign_extend(words[0], 8 * size_of(type));
    for (unsigned i = 0; sm_is_storage(result) && i < result.width; i++)
        *(result.kind == SM_UNIFORM ? &warp->uniforms[result.value + i] : &warp->registers[result.value + i][lane]) =
            words[i];
}

static void load_constant(Warp *warp) {
    const MachineInstruction *instruction = warp->instruction;
    Lanes indices;
    read_lanes(warp, instruction->sources[1], 1, indices);
    FOR_LANES(lane, warp->enabled) {
        uint16_t offset = indices[lane] + instruction->sources[0].value;
        load_into(warp, lane,
                  constant_at(warp, instruction->sources[0].bank, offset, size_of(instruction->modifiers.type)));
    }
}

static void load_or_store(Warp *warp, const Lanes addresses, bool stores) {
    MachineOperand data = warp->instruction->sources[3];
    unsigned size = size_of(warp->instruction->modifiers.type);
    FOR_LANES(lane, warp->enabled) {
        void *memory = access_at(warp, lane, addresses[lane], size);
        uint32_t words[4] = {0};
        for (unsigned i = 0; sm_is_storage(data) && i < data.width; i++)
            words[i] = warp->registers[data.value + i][lane];
        if (stores)
            memcpy(memory, words, size);
        else
            load_into(warp, lane, memory);
    }
}

static uint64_t add_floats(MachineType type, uint64_t a, uint64_t b) {
    Operation add = {.opcode = OP_HALF_ADD,
                     .type = IR_I32,
                     .source = IR_I32,
                     .flags = FLAG_PAIR | (type == DATA_BF16 ? FLAG_BFLOAT : 0)};
    if (type == DATA_F32) add = (Operation){.opcode = OP_FADD, .type = IR_F32, .source = IR_F32, .flags = FLAG_FLUSH};
    if (type == DATA_F64) add = (Operation){.opcode = OP_FADD, .type = IR_F64, .source = IR_F64};
    return evaluate(&add, (uint64_t[]){a, b, 0});
}

static uint64_t updated(MachineModifiers modifiers, uint64_t old, uint64_t operand, uint64_t replacement) {
    unsigned bits = 32 * sm_type_width(modifiers.type);
    bool is_signed = modifiers.type == DATA_S32 || modifiers.type == DATA_S64;
    bool less = is_signed ? sign_extend(old, bits) < sign_extend(operand, bits) : old < operand;
    switch (modifiers.function) {
    case FN_ADD: return old + operand;
    case FN_MIN: return less ? old : operand;
    case FN_MAX: return less ? operand : old;
    case FN_INC: return less ? old + 1 : 0;
    case FN_DEC: return !old || old > operand ? operand : old - 1;
    case FN_AND: return old & operand;
    case FN_OR: return old | operand;
    case FN_XOR: return old ^ operand;
    case FN_EXCH: return operand;
    case FN_CAS:
    case FN_SPIN: return old == operand ? replacement : old;
    default: return add_floats(modifiers.type, old, operand);
    }
}

static bool is_carried_out(const MachineInstruction *instruction, uint64_t address) {
    bool generic = (machine_info(instruction)->effects & EFFECT_GENERIC) == EFFECT_GENERIC;
    if (!generic || space_of(address) == EFFECT_GLOBAL) return true;
    if (space_of(address) == EFFECT_LOCAL || instruction->opcode == SM_ATOM_FADD) return false;
    return sm_type_width(instruction->modifiers.type) == 1 || instruction->opcode == SM_ATOM_CAS ||
           instruction->modifiers.function == FN_EXCH;
}

static void update(Warp *warp, const Lanes addresses) {
    const MachineInstruction *instruction = warp->instruction;
    MachineModifiers modifiers = instruction->modifiers;
    if (instruction->opcode == SM_ATOMG_CAS) modifiers.function = FN_CAS;
    if (instruction->opcode == SM_ATOMS_INC) modifiers.function = FN_ADD;
    Lanes operands, replacements, results = {0};
    read_lanes(warp, instruction->opcode == SM_ATOMS_INC ? sm_immediate(1) : instruction->sources[3], 1, operands);
    read_lanes(warp, instruction->sources[4], 1, replacements);
    unsigned size = 4 * sm_type_width(modifiers.type);
    uint32_t done = 0;
    FOR_LANES(lane, warp->enabled) {
        if (!is_carried_out(instruction, addresses[lane])) continue;
        void *memory = access_at(warp, lane, addresses[lane], size);
        memcpy(&results[lane], memory, size);
        uint64_t value = updated(modifiers, results[lane], operands[lane], replacements[lane]);
        memcpy(memory, &value, size);
        if (modifiers.function == FN_SPIN) results[lane] = results[lane] == operands[lane];
        done |= 1U << lane;
    }
    write_lanes(warp, instruction->results[0], results);
    write_predicate(warp, instruction->results[1], done);
}

static void query_space(Warp *warp, const Lanes addresses) {
    MachineFunction window = warp->instruction->modifiers.function;
    unsigned wanted = window == FN_GLOBAL ? EFFECT_GLOBAL : window == FN_LOCAL ? EFFECT_LOCAL : EFFECT_SHARED;
    uint32_t inside = 0;
    FOR_LANES(lane, warp->enabled) inside |= (uint32_t)(space_of(addresses[lane]) == wanted) << lane;
    write_predicate(warp, warp->instruction->results[0], inside);
}

bool execute_memory(Warp *warp) {
    MachineOpcode opcode = warp->instruction->opcode;
    unsigned effects = machine_info(warp->instruction)->effects & EFFECT_UPDATES;
    if (opcode >= SM_MEMBAR && opcode <= SM_CCTL) return true;
    if (opcode == SM_LDC || opcode == SM_ULDC) {
        load_constant(warp);
        return true;
    }
    if (!effects && opcode != SM_QSPC) return false;
    Lanes addresses;
    read_addresses(warp, addresses);
    if (opcode == SM_QSPC)
        query_space(warp, addresses);
    else if (effects == EFFECT_UPDATES)
        update(warp, addresses);
    else
        load_or_store(warp, addresses, effects == EFFECT_STORES);
    return true;
}

static const void *read_for_driver(void *thread, uint64_t address, uint32_t size) {
    return resolve(*(Thread *)thread, address, size);
}

static uint64_t run_driver_function(Thread thread, uint64_t function, uint64_t first, uint64_t second) {
    ThreadBlock *block = thread.warp->block;
    Buffer text = {.arena = &block->device->context->arena};
    block->last_used = (Allocation){0};
    switch (function) {
    case DRIVER_PRINTF: return (uint32_t)device_printf(block->device, read_for_driver, &thread, first, second);
    case DRIVER_MALLOC:
        return first <= block->device->heap_size ? (uintptr_t)device_allocate(block->device, first, MEMORY_HEAP) : 0;
    case DRIVER_FREE: return device_free(block->device, first, MEMORY_HEAP);
    case DRIVER_ASSERT:
        device_read_string(&text, read_for_driver, &thread, first, SIZE_MAX);
        raise_fault(thread.warp, thread.lane, FAULT_ASSERTION, "the assertion '%s' failed", buffer_string(&text));
    default: raise_fault(thread.warp, thread.lane, FAULT_ADDRESS, "a call to 0x%" PRIx64, function);
    }
}

/* Whatever the driver need not preserve is spoilt. */
void call_driver(Warp *warp) {
    enum {
        FIRST_ARGUMENT = 4,
        FIRST_KEPT = 16,
        RETURN_ADDRESS = 20,
        FIRST_KEPT_UNIFORM = 36,
        FIRST_KEPT_BARRIER = 6,
        FIRST_HIGH_SCRATCH = 88,
        GARBAGE = 0x5d5d5d5d
    };
    Lanes functions, first, second, back, results;
    read_lanes(warp, warp->instruction->sources[0], 2, functions);
    read_lanes(warp, sm_register(FIRST_ARGUMENT, 2), 2, first);
    read_lanes(warp, sm_register(FIRST_ARGUMENT + 2, 2), 2, second);
    read_lanes(warp, sm_register(RETURN_ADDRESS, 2), 2, back);
    FOR_LANES(lane, warp->enabled) {
        if (back[lane] != (uint64_t)warp->next * SM_INSTRUCTION_SIZE)
            raise_fault(warp, lane, FAULT_ADDRESS, "a wrong return address");
        if (warp->registers[1][lane] > STACK_TOP)
            raise_fault(warp, lane, FAULT_STACK_OVERFLOW, "a call without a stack pointer");
        for (unsigned i = 0; i < FIRST_KEPT_BARRIER; i++)
            if (warp->barriers[i] >> lane & 1)
                raise_fault(warp, lane, FAULT_SYNCHRONIZATION, "the driver may use B%u", i);
        results[lane] = run_driver_function((Thread){warp, lane}, functions[lane], first[lane], second[lane]);
        for (unsigned i = 0; i < RETURN_ADDRESS + 2; i++)
            if (i != 1 && i != 2 && (i < FIRST_KEPT || i >= RETURN_ADDRESS)) warp->registers[i][lane] = GARBAGE;
        for (unsigned i = FIRST_HIGH_SCRATCH; i < warp->block->kernel->register_count; i += 2)
            warp->registers[i][lane] = GARBAGE;
    }
    for (unsigned i = 0; i < FIRST_KEPT_UNIFORM; i++) warp->uniforms[i] = GARBAGE;
    for (unsigned i = 0; i < SM_PT; i++) write_predicate(warp, sm_predicate(i), GARBAGE);
    write_lanes(warp, sm_register(FIRST_ARGUMENT, 2), results);
}
