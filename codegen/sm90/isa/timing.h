/* How long instructions take. Nothing in the hardware enforces the distances: code that reads a result too soon gets
 * the register's old value. docs/sm90.md has the figures as a table. */
#pragma once

#include "codegen/sm90/isa/table.h"

enum { LONGEST_DISTANCE = 15 }; /* and the longest stall */

extern const uint8_t register_distances[PIPE_CLOCK + 1][PIPE_COUNT];
unsigned other_read_distance(MachinePipe writer, MachineOperandKind file, MachinePipe reader, bool as_guard);

/* The cycles that must pass between a fixed-latency `writer` and an instruction that reads its result, which lies in
 * `file`. Guards are read earlier than other operands. */
static inline unsigned read_distance(MachinePipe writer, MachineOperandKind file, MachinePipe reader, bool as_guard) {
    return file == SM_REGISTER ? register_distances[writer][reader]
                               : other_read_distance(writer, file, reader, as_guard);
}

/* The most that any reader needs. */
static inline unsigned longest_distance(MachinePipe writer, MachineOperandKind file) {
    return read_distance(writer, file, file == SM_REGISTER && writer != PIPE_F64 ? PIPE_F64 : PIPE_BRANCH, true);
}

/* The same for an instruction that overwrites the result. A pipe finishes in order. Across pipes the first result must
 * have landed, since a guard may cancel the second. */
static inline unsigned write_distance(MachinePipe writer, MachineOperandKind file, MachinePipe overwriter) {
    bool in_order = writer == overwriter && writer != PIPE_TO_UNIFORM && writer != PIPE_CLOCK && file != SM_BARRIER;
    return in_order ? 1 : read_distance(writer, file, overwriter, false);
}

/* The same for an instruction that overwrites a uniform predicate that was just read, or a uniform register that
 * the uniform datapath has read. */
unsigned uniform_overwrite_distance(MachinePipe overwriter);

/* The cycles for which an instruction keeps its pipe from the warp's next one. This costs time, never correctness. */
unsigned issue_interval(const MachineInstruction *instruction);

/* The least stall that the instruction may carry. */
unsigned least_stall(const MachineInstruction *instruction);

/* When a scheduler should expect the result: exact for fixed latencies, typical for variable ones. */
unsigned expected_latency(const MachineInstruction *instruction);
