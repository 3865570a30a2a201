/* How long instructions take. Nothing in the hardware enforces the distances: code that reads a result too soon gets
 * the register's old value. docs/sm90.md has the figures as a table. */
#pragma once

#include "codegen/sm90/table.h"

/* The cycles that must pass between a fixed-latency `writer` and an instruction that reads its result, which lies in
 * `file`. Guards are read earlier than other operands. */
unsigned read_distance(MachinePipe writer, MachineOperandKind file, MachinePipe reader, bool as_guard);

/* The most that any reader needs. */
unsigned longest_distance(MachinePipe writer, MachineOperandKind file);

/* The same for an instruction that overwrites the result. */
unsigned write_distance(MachinePipe writer, MachineOperandKind file, MachinePipe overwriter);

/* The same for an instruction that overwrites a uniform predicate that was just read, or a uniform register that
 * the uniform datapath has read. */
unsigned uniform_overwrite_distance(MachinePipe overwriter);

/* The cycles for which an instruction keeps its pipe from the warp's next one. This costs time, never correctness. */
unsigned issue_interval(const MachineInstruction *instruction);

/* The least stall that the instruction may carry. */
unsigned least_stall(const MachineInstruction *instruction);

/* When a scheduler should expect the result: exact for fixed latencies, typical for variable ones. */
unsigned expected_latency(const MachineInstruction *instruction);
