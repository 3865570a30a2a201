/* The distances are those that ptxas keeps, or larger ones where it gives too few examples. */
#include "codegen/sm90/isa/timing.h"

/* clang-format off */
const uint8_t register_distances[PIPE_CLOCK + 1][PIPE_COUNT] = {
    /*              ALU FMA WIDE F16 F64  the other fixed pipes       SPECIAL MEMORY FENCE */
    [PIPE_ALU]   = { 4,  5,  5,  5,  6,   5,  5,  5,  5,  5,  5,  5,   4,  5,  5},
    [PIPE_FMA]   = { 5,  4,  4,  5,  6,   5,  5,  5,  5,  5,  5,  5,   4,  5,  5},
    [PIPE_WIDE]  = { 5,  4,  4,  5,  6,   5,  5,  5,  5,  5,  5,  5,   5,  5,  5},
    [PIPE_F16]   = { 5,  5,  5,  5,  6,   5,  5,  5,  5,  5,  5,  5,   5,  5,  5},
    [PIPE_F64]   = {10, 10, 10, 10,  8,  10, 10, 10, 10, 10, 10, 10,   6,  7, 10},
    [PIPE_VOTE]  = { 4,  5,  5,  5,  6,   5,  5,  5,  5,  5,  5,  5,   4,  5,  5},
    [PIPE_CLOCK] = {15, 15, 15, 15, 15,  15, 15, 15, 15, 15, 15, 15,  15, 15, 15},
};
/* clang-format on */

static unsigned predicate_distance(MachinePipe writer, MachinePipe reader, bool as_guard) {
    if (as_guard || reader > PIPE_WIDE) return writer == PIPE_F64 ? 14 : 13;
    if (writer == PIPE_F64) return 6;
    return writer == PIPE_ALU && reader == PIPE_ALU ? 4 : 5;
}

static unsigned uniform_distance(MachinePipe writer, MachinePipe reader, bool as_guard) {
    if (writer == PIPE_TO_UNIFORM) return LONGEST_DISTANCE;
    bool is_quick = reader == PIPE_ALU || reader == PIPE_FMA;
    if (writer == PIPE_UNIFORM_MOVE) return is_quick || reader == PIPE_UNIFORM ? 2 : reader <= PIPE_F64 ? 3 : 5;
    return as_guard ? 12 : reader == PIPE_UNIFORM ? 4 : is_quick ? 6 : 12;
}

unsigned other_read_distance(MachinePipe writer, MachineOperandKind file, MachinePipe reader, bool as_guard) {
    if (file == SM_BARRIER) return 6;
    return file == SM_PREDICATE ? predicate_distance(writer, reader, as_guard)
                                : uniform_distance(writer, reader, as_guard);
}

unsigned uniform_overwrite_distance(MachinePipe overwriter) {
    return overwriter == PIPE_UNIFORM ? 1 : 3;
}

unsigned issue_interval(const MachineInstruction *instruction) {
    switch ((MachinePipe)machine_info(instruction)->pipe) {
    case PIPE_FMA: return instruction->opcode >= SM_FADD ? 1 : 2; /* only half of the units multiply integers */
    case PIPE_WIDE:
    case PIPE_SPECIAL:
    case PIPE_MEMORY: return 4;
    case PIPE_UNIFORM_MOVE:
    case PIPE_JOIN: return 1;
    default: return 2;
    }
}

unsigned least_stall(const MachineInstruction *instruction) {
    switch ((MachineOpcode)instruction->opcode) {
    case SM_YIELD:
    case SM_BREAK:
    case SM_BMOV_SAVE:
    case SM_BMOV_RESTORE: return 5;
    case SM_CCTL_IVALL: return 4;
    default: break;
    }
    MachinePipe pipe = machine_info(instruction)->pipe;
    return pipe == PIPE_BRANCH ? 5 : pipe == PIPE_FENCE ? 6 : 1;
}

unsigned expected_latency(const MachineInstruction *instruction) {
    const MachineOpcodeInfo *info = machine_info(instruction);
    if (info->effects & EFFECT_GLOBAL) return 300;
    if (info->effects & EFFECT_LOCAL) return 40;
    if (info->pipe == PIPE_MEMORY) return instruction->opcode == SM_LDS ? 40 : 28;
    if (machine_has_variable_latency(info))
        return instruction->opcode == SM_S2R || instruction->opcode == SM_S2UR ? 28 : 20;
    if (info->pipe >= PIPE_UNIFORM && info->pipe <= PIPE_TO_UNIFORM)
        return uniform_distance(info->pipe, PIPE_ALU, false);
    return info->pipe <= PIPE_CLOCK ? register_distances[info->pipe][info->pipe] : 1;
}
