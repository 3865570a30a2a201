/* Reads and writes operands, for all lanes at once. */
#include "tests/sm90/interpreter/state.h"

static const LoadedVariable *bank_of(Warp *warp, unsigned bank) {
    enum { TABLE_BANK = 2 };
    const LoadedKernel *kernel = warp->block->kernel;
    switch (bank) {
    case CUBIN_DRIVER_BANK: return &warp->block->driver_bank;
    case TABLE_BANK: return &kernel->table_bank;
    case CUBIN_DATA_BANK: return &kernel->cubin->data_bank;
    case CUBIN_ADDRESS_BANK: return &kernel->cubin->address_bank;
    default: raise_fault(warp, 0, FAULT_UNSUPPORTED, "an unknown constant bank");
    }
}

const void *constant_at(Warp *warp, unsigned bank, uint32_t offset, unsigned size) {
    static const uint64_t zero = 0;
    const LoadedVariable *memory = bank_of(warp, bank);
    if (offset % size) raise_fault(warp, 0, FAULT_ALIGNMENT, "a misaligned constant");
    /* The hardware reads zeros past a bank's end. */
    return (uint64_t)offset + size <= align_up(memory->size, 4) ? (const char *)memory->memory + offset
                                                                : (const void *)&zero;
}

void read_lanes(Warp *warp, MachineOperand operand, unsigned width, Lanes values) {
    uint64_t value = 0;
    if (operand.kind == SM_REGISTER && operand.value != SM_RZ) {
        const uint32_t *low = warp->registers[operand.value], *high = warp->registers[operand.value + 1];
        if (operand.width == 1)
            for (unsigned lane = 0; lane < WARP_SIZE; lane++) values[lane] = low[lane];
        else
            for (unsigned lane = 0; lane < WARP_SIZE; lane++) values[lane] = low[lane] | (uint64_t)high[lane] << 32;
        return;
    }
    if (operand.kind == SM_UNIFORM && operand.value != SM_URZ)
        memcpy(&value, &warp->uniforms[operand.value], 4 * (size_t)operand.width);
    if (operand.kind == SM_CONSTANT)
        memcpy(&value, constant_at(warp, operand.bank, operand.value, 4 * width), 4 * (size_t)width);
    if (operand.kind == SM_IMMEDIATE) value = (uint64_t)operand.value << (width == 2 ? 32 : 0);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) values[lane] = value;
}

void write_lanes(Warp *warp, MachineOperand operand, const Lanes values) {
    if (!sm_is_storage(operand)) return;
    for (unsigned i = 0; i < operand.width; i++) {
        if (operand.kind == SM_UNIFORM)
            warp->uniforms[operand.value + i] = values[__builtin_ctz(warp->enabled)] >> 32 * i;
        else
            FOR_LANES(lane, warp->enabled) warp->registers[operand.value + i][lane] = values[lane] >> 32 * i;
    }
}

uint32_t read_predicate(const Warp *warp, MachineOperand operand) {
    const uint32_t *file = operand.kind == SM_PREDICATE ? warp->predicates : warp->uniform_predicates;
    uint32_t lanes = sm_is_storage(operand) ? file[operand.value] : UINT32_MAX;
    return operand.flags & SM_NEGATED ? ~lanes : lanes;
}

void write_predicate(Warp *warp, MachineOperand operand, uint32_t lanes) {
    if (!sm_is_storage(operand)) return;
    if (operand.kind == SM_UNIFORM_PREDICATE)
        warp->uniform_predicates[operand.value] = lanes & warp->enabled ? UINT32_MAX : 0;
    else
        warp->predicates[operand.value] = (warp->predicates[operand.value] & ~warp->enabled) | (lanes & warp->enabled);
}

uint32_t combine_predicate(const Warp *warp, uint32_t holds, MachineOperand predicate) {
    uint32_t other = read_predicate(warp, predicate);
    MachineCombine combine = warp->instruction->modifiers.combine;
    return combine == SM_COMBINE_AND ? holds & other : combine == SM_COMBINE_OR ? holds | other : holds ^ other;
}

void write_comparison(Warp *warp, uint32_t holds, uint32_t second_holds, MachineOperand predicate) {
    uint32_t first = combine_predicate(warp, holds, predicate),
             second = combine_predicate(warp, second_holds, predicate);
    write_predicate(warp, warp->instruction->results[0], first);
    write_predicate(warp, warp->instruction->results[1], second);
}
