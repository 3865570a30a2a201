/* The distances are those that ptxas keeps, or larger ones where it gives too few examples. */
#include "codegen/sm90/timing.h"

enum { LONGEST_DISTANCE = 15 };

static unsigned register_distance(MachinePipe writer, MachinePipe reader) {
    if (writer == PIPE_CLOCK) return LONGEST_DISTANCE;
    if (writer == PIPE_F64) return reader == PIPE_F64 ? 8 : reader == PIPE_SPECIAL ? 6 : reader == PIPE_MEMORY ? 7 : 10;
    if (writer == PIPE_VOTE) writer = PIPE_ALU;
    if (reader == PIPE_F64) return 6;
    if (reader == PIPE_SPECIAL) return writer == PIPE_ALU || writer == PIPE_FMA ? 4 : 5;
    if (writer == PIPE_WIDE) writer = PIPE_FMA;
    if (reader == PIPE_WIDE) reader = PIPE_FMA;
    return writer == reader && writer != PIPE_F16 ? 4 : 5;
}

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

unsigned read_distance(MachinePipe writer, MachineOperandKind file, MachinePipe reader, bool as_guard) {
    switch (file) {
    case SM_REGISTER: return register_distance(writer, reader);
    case SM_PREDICATE: return predicate_distance(writer, reader, as_guard);
    case SM_BARRIER: return 6;
    default: return uniform_distance(writer, reader, as_guard);
    }
}

unsigned longest_distance(MachinePipe writer, MachineOperandKind file) {
    return read_distance(writer, file, file == SM_REGISTER && writer != PIPE_F64 ? PIPE_F64 : PIPE_BRANCH, true);
}

/* A pipe finishes in order. Across pipes the first result must have landed, since a guard may cancel the second. */
unsigned write_distance(MachinePipe writer, MachineOperandKind file, MachinePipe overwriter) {
    bool in_order = writer == overwriter && writer != PIPE_TO_UNIFORM && writer != PIPE_CLOCK && file != SM_BARRIER;
    return in_order ? 1 : read_distance(writer, file, overwriter, false);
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
    if (info->pipe == PIPE_MEMORY) return instruction->opcode == SM_LDS ? 56 : 28;
    if (machine_has_variable_latency(info))
        return instruction->opcode == SM_S2R || instruction->opcode == SM_S2UR ? 28 : 20;
    if (info->pipe >= PIPE_UNIFORM && info->pipe <= PIPE_TO_UNIFORM)
        return uniform_distance(info->pipe, PIPE_ALU, false);
    return register_distance(info->pipe, info->pipe);
}
