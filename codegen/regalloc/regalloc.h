/* The register allocator. It knows register files, vectors, banks and calls, and no particular machine.
 *
 *   groups.c   coalesces the values that phis and vectors relate, and copies those that cannot be
 *   plan.c     picks a register for each group by a linear scan over live ranges with holes
 *   assign.c   walks the code and follows the plan, spilling and moving wherever that has failed
 *   edges.c    reconciles the ends of each edge
 *   stack.c    stores spilled values where they are defined, and shares stack slots
 *   check.c    proves the outcome right
 */
#pragma once

#include "codegen/regalloc/code.h"

typedef struct RegisterFile {
    Place first; /* a multiple of 64 */
    uint16_t count;
} RegisterFile;

typedef struct RegisterSet {
    RegisterFile files[FILE_COUNT];
    Place reserved; /* one that holds no value: the stack pointer */
    /* The main file may grow by `step` at a time up to `most`, where alignment would otherwise force moves. */
    uint16_t step, most;
} RegisterSet;

/* Gives every reference its place. It needs measure_live_ranges, and a main file of at least 16 registers.
 * That is room for three operands and a result; or two operands, if the result is a quad. */
void allocate_registers(Code *code, RegisterSet *registers);

/* Fails with an internal error unless every use finds its value in its place, on every path. */
void check_allocation(Code *code, const RegisterSet *registers);
