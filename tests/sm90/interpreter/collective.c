/* Instructions that look across a warp's lanes, or at its place in the launch. */
#include "tests/sm90/interpreter/state.h"

enum { GARBAGE = 0x6b6b6b6b };

static uint64_t special_register(Warp *warp, unsigned lane) {
    const ThreadBlock *block = warp->block;
    const uint32_t *size = block->launch->block;
    uint32_t thread = warp->number * WARP_SIZE + lane, self = 1U << lane, number = warp->instruction->sources[0].value;
    switch (number) {
    case SR_LANEID: return lane;
    case SR_VIRTCFG: return 64 << 8;
    case SR_VIRTID: return warp->number << 8;
    case SR_TID_X: return thread % size[0];
    case SR_TID_Y: return thread / size[0] % size[1];
    case SR_TID_Z: return thread / size[0] / size[1];
    case SR_CTAID_X:
    case SR_CTAID_Y:
    case SR_CTAID_Z: return block->position[number - SR_CTAID_X];
    case SR_SWINHI: return SHARED_WINDOW >> 32;
    case SR_SMEMSZ: return block->shared_size;
    case SR_EQMASK: return self;
    case SR_LTMASK: return self - 1;
    case SR_LEMASK: return self | (self - 1);
    case SR_GTMASK: return ~(self | (self - 1));
    case SR_GEMASK: return ~(self - 1);
    case SR_CLOCKLO:
    case SR_GLOBALTIMERLO: return block->executed;
    case SR_CLOCKHI:
    case SR_GLOBALTIMERHI: return block->executed >> 32;
    case SR_VIRTUALSMID:
    case SR_CLUSTER_RANK:
    case SR_ZERO: return 0;
    default: raise_fault(warp, lane, FAULT_UNSUPPORTED, "an unknown special register");
    }
}

/* Returns the lanes whose source lies within their segment. */
static uint32_t shuffle(Warp *warp, const Lanes values, Lanes results) {
    const MachineInstruction *instruction = warp->instruction;
    MachineFunction mode = instruction->modifiers.function;
    Lanes selectors, limits;
    read_lanes(warp, instruction->sources[1], 1, selectors);
    read_lanes(warp, instruction->sources[2], 1, limits);
    uint32_t in_range = 0;
    FOR_LANES(lane, warp->enabled) {
        int self = (int)lane, selector = (int)(selectors[lane] & 31), segment = (int)(limits[lane] >> 8 & 31);
        int first = self & segment, limit = first | ((int)(limits[lane] & 31) & ~segment);
        int source = mode == FN_UP     ? self - selector
                     : mode == FN_DOWN ? self + selector
                     : mode == FN_BFLY ? self ^ selector
                                       : first | (selector & ~segment);
        bool valid = mode == FN_UP ? source >= limit : source <= limit;
        if (!valid) source = self;
        results[lane] = warp->enabled >> source & 1 ? values[source] : GARBAGE;
        in_range |= (uint32_t)valid << lane;
    }
    return in_range;
}

static uint32_t vote(Warp *warp, Lanes results) {
    uint32_t ballot = read_predicate(warp, warp->instruction->sources[0]) & warp->enabled;
    MachineFunction mode = warp->instruction->modifiers.function;
    FOR_LANES(lane, warp->enabled) results[lane] = ballot;
    bool holds = mode == FN_ANY ? ballot != 0 : ballot == warp->enabled || (mode == FN_EQ && !ballot);
    return holds ? UINT32_MAX : 0;
}

static uint32_t match(Warp *warp, const Lanes values, Lanes results) {
    uint32_t all_alike = 0;
    FOR_LANES(lane, warp->enabled) {
        uint32_t alike = 0;
        FOR_LANES(other, warp->enabled) alike |= (uint32_t)(values[other] == values[lane]) << other;
        if (alike == warp->enabled) all_alike = UINT32_MAX;
        results[lane] = all_alike || warp->instruction->modifiers.function == FN_ANY ? alike : 0;
    }
    return all_alike;
}

static void reduce(Warp *warp, const Lanes values, Lanes results) {
    MachineModifiers modifiers = warp->instruction->modifiers;
    unsigned first = __builtin_ctz(warp->enabled);
    uint32_t total = values[first], bias = modifiers.type == DATA_S32 ? 1U << 31 : 0;
    FOR_LANES(lane, warp->enabled & (warp->enabled - 1)) {
        uint32_t value = values[lane];
        switch (modifiers.function) {
        case FN_AND: total &= value; break;
        case FN_OR: total |= value; break;
        case FN_XOR: total ^= value; break;
        case FN_ADD: total += value; break;
        default: total = ((value ^ bias) < (total ^ bias)) == (modifiers.function == FN_MIN) ? value : total;
        }
    }
    results[first] = total;
}

bool execute_collective(Warp *warp) {
    const MachineInstruction *instruction = warp->instruction;
    Lanes values, results;
    uint32_t holds = 0;
    if (machine_info(instruction)->effects & EFFECT_COLLECTIVE) read_lanes(warp, instruction->sources[0], 1, values);
    switch (instruction->opcode) {
    case SM_S2R:
    case SM_S2UR:
    case SM_CS2R: FOR_LANES(lane, warp->enabled) results[lane] = special_register(warp, lane); break;
    case SM_LEPC:
        FOR_LANES(lane, warp->enabled) results[lane] = (uint64_t)instruction->sources[0].value * SM_INSTRUCTION_SIZE;
        break;
    case SM_SHFL: holds = shuffle(warp, values, results); break;
    case SM_VOTE:
    case SM_VOTEU: holds = vote(warp, results); break;
    case SM_MATCH: holds = match(warp, values, results); break;
    case SM_REDUX: reduce(warp, values, results); break;
    case SM_B2R:
        FOR_LANES(lane, warp->enabled) results[lane] = warp->barrier_result;
        holds = warp->barrier_result ? UINT32_MAX : 0;
        break;
    case SM_BMOV_SAVE:
        FOR_LANES(lane, warp->enabled) results[lane] = warp->barriers[instruction->sources[0].value];
        warp->barriers[instruction->sources[0].value] = 0;
        break;
    default: return false;
    }
    write_lanes(warp, instruction->results[0], results);
    write_predicate(warp, instruction->results[1], holds);
    return true;
}
