/* Random machine code, made from the instruction table. */
#pragma once

#include "codegen/sm90/machine.h"

typedef struct Random {
    uint64_t state;
} Random;

uint32_t random_below(Random *random, uint32_t limit);

/* Bits that are often a boundary case as an integer, a float, a pair of halves or a double's high word. */
uint32_t random_word(Random *random);

/* An encodable instruction with that opcode. Any label is label 0. */
MachineInstruction random_instruction(Random *random, MachineOpcode opcode);

/* A random kernel has a pointer and RANDOM_CONSTANTS words as parameters. Each thread of its one-dimensional grid
 * loads its registers from RANDOM_WORDS words of its own behind the pointer, computes, and stores them back. */
enum {
    RANDOM_CONSTANTS = 14,
    RANDOM_BLOCK_SIZE = 64,
    RANDOM_FIRST_REGISTER = 8,
    RANDOM_REGISTERS = 24,
    RANDOM_FIRST_UNIFORM = 4, /* these start out as the first constants */
    RANDOM_UNIFORMS = 8,
    RANDOM_PREDICATES = 4,
    RANDOM_WORDS = 64,
};

typedef struct RandomParameters {
    uint32_t *words;
    uint32_t constants[RANDOM_CONSTANTS];
} RandomParameters;

typedef struct RandomKernelOptions {
    uint64_t seed;
    uint32_t length;    /* about so many instructions, with branches, loops and memory accesses */
    MachineOpcode only; /* with a length of 1 */
    bool only_exact;    /* leaves out what the interpreter does not compute bit for bit */
    MachineTiming timing;
    const uint64_t *omitted; /* a set of the `length` steps, for reducing a failure; may be NULL */
} RandomKernelOptions;

/* Whether random kernels use the opcode, and whether the interpreter gives the hardware's very bits. */
bool is_random_computation(MachineOpcode opcode);
bool is_exact(const MachineInstruction *instruction);

/* `subject`, if not NULL, receives the last computation. The random instructions have the variable "random". */
MachineKernel *add_random_kernel(Context *context, MachineModule *module, RandomKernelOptions options,
                                 MachineInstruction *subject);
