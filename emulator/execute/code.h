/* A kernel and the functions that it reaches, as one array of instructions over rows: a row holds a value for each lane
 * of a warp. translate.c makes it from the IR. */
#pragma once

#include "emulator/emulator.h"
#include "emulator/execute/regions.h"

/* Programs that were linked together share all but `own_module`. */
struct Program {
    Device *device;
    Module *own_module;
    Module *module;      /* what they all define; NULL until they are linked */
    uint64_t *addresses; /* by a global's index: generic, or 0 for a shared one */
    char *constants;     /* the constant space */
    uint32_t constant_size;
    RegionList constant_regions;
    const Kernel **kernels; /* by a function's index, once translated */
};

/* No host pointer has these high words. A function's address is its index in a window of its own. */
enum { FIRST_WINDOW = 0x7ffff000, FUNCTION_WINDOW = FIRST_WINDOW };

static inline uint64_t window_base(Space space) {
    return (uint64_t)(FIRST_WINDOW + space) << 32;
}
static inline uint64_t function_address(const Function *function) {
    return (uint64_t)FUNCTION_WINDOW << 32 | function->index;
}

/* As on the GPU, no shared variable is at address 0. */
enum { SHARED_START = 1024, GARBAGE_BYTE = 0xcd };

/* Arguments, results and the elements of a tuple pass through the transfer bank. */
typedef enum Bank { BANK_FRAME, BANK_TRANSFER, BANK_CONSTANT, BANK_COUNT } Bank;

/* A row: its index in its bank times WARP_SIZE, plus the bank. */
typedef uint32_t Place;

/* Row 0 of a frame holds where to return to. */
enum { RETURN_PLACE = 0 };

static inline Place place_in(Bank bank, uint32_t index) {
    return index * WARP_SIZE + bank;
}

typedef enum Action {
    ACTION_EVALUATE,
    ACTION_QUERY, /* a value that only a running thread knows */
    ACTION_LOAD,
    ACTION_STORE,
    ACTION_ATOMIC,
    ACTION_PAUSE, /* a fence or a sleep */
    ACTION_COLLECTIVE,
    ACTION_BARRIER,
    ACTION_JUMP,
    ACTION_BRANCH,
    ACTION_CALL,
    ACTION_SYSTEM_CALL,
    ACTION_RETURN,
    ACTION_EXIT,
    ACTION_FAULT
} Action;

typedef struct Routine {
    Function *function;
    uint32_t entry;
    uint32_t row_count;
    uint32_t local_size;
} Routine;

typedef struct Instruction {
    Operation operation;
    Action action;
    Place result, operands[5];
    union {
        int32_t offset;      /* of an access; of a slot, below the top of the stack */
        uint32_t targets[2]; /* of a jump or a branch */
    };
    uint32_t weight; /* on a block's terminator, how many instructions the block has */
    const Routine *routine;
    const Value *value;
} Instruction;

/* Instructions lie so that the lanes furthest behind are those at the lowest index: a block comes after its forward
 * predecessors, and a loop is in one piece with its only backward jump last. */
typedef struct Code {
    Program *program;
    VECTOR(Instruction) instructions;
    VECTOR(uint64_t) constants;
    Routine **routines; /* by a function's index; NULL where the kernel cannot reach it */
    const Routine *kernel;
    Place *parameters; /* the constant rows that a launch fills, by piece */
    uint32_t transfer_row_count;
    RegionList shared_regions;
    uint32_t dynamic_shared_start;
    uint32_t shared_grain; /* no access to shared memory is smaller */
} Code;

/* For assembly that reads %envreg1 or %envreg2, that number; otherwise 0. */
unsigned environment_register(const Value *assembly);

const Kernel *translate_kernel(Program *program, Function *function);
