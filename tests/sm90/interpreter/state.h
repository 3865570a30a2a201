/* The state of a running block, and what the interpreter's parts call in each other. */
#pragma once

#include "codegen/sm90/machine.h"
#include "tests/sm90/interpreter.h"

typedef struct LoadedVariable {
    const char *name;
    void *memory;
    size_t size;
} LoadedVariable;

typedef struct LoadedKernel {
    Kernel kernel;
    const LoadedCubin *cubin;
    const uint8_t *bytes;
    uint32_t length, register_count;
    MachineInstruction *code;  /* decoded at the first launch; a label is an index in it */
    LoadedVariable table_bank; /* where ptxas keeps jump tables */
    bool calls;
} LoadedKernel;

struct LoadedCubin {
    Device *device;
    VECTOR(LoadedKernel *) kernels;
    VECTOR(LoadedVariable) variables;
    LoadedVariable data_bank, address_bank;
};

/* The loader gives these made-up addresses to the driver's functions. */
typedef enum DriverFunction { DRIVER_PRINTF = 0x100, DRIVER_MALLOC, DRIVER_FREE, DRIVER_ASSERT } DriverFunction;

enum { STACK_TOP = 0xfffdc0, NAMED_BARRIERS = 16 };
#define SHARED_WINDOW ((uint64_t)0xfe01 << 48)
#define LOCAL_WINDOW ((uint64_t)0xfe02 << 48)

typedef uint64_t Lanes[WARP_SIZE];

#define FOR_LANES(lane, mask)                                                                                          \
    for (uint32_t lane##_rest = (mask), lane = 0; lane##_rest && (lane = __builtin_ctz(lane##_rest), 1);               \
         lane##_rest &= lane##_rest - 1)

typedef struct Warp {
    struct ThreadBlock *block;
    uint32_t number;
    uint32_t (*registers)[WARP_SIZE];
    uint32_t uniforms[SM_URZ + 1];
    uint32_t predicates[SM_PT + 1], uniform_predicates[SM_PT + 1]; /* sets of lanes */
    uint32_t barriers[SM_BARRIER_COUNT];
    uint32_t barrier_result;

    uint32_t alive, active, next; /* the running lanes, and their next instruction */
    uint32_t enabled;             /* those of them whose guard holds */
    const MachineInstruction *instruction;

    /* Of the lanes that are not running. */
    uint32_t resume[WARP_SIZE], group[WARP_SIZE], awaited[WARP_SIZE];
    uint32_t at_join[SM_BARRIER_COUNT], at_warp_sync, at_barrier;
    uint32_t barrier_number, turn, yielded;
    uint32_t wanted; /* by the lanes that stopped last */
} Warp;

typedef struct NamedBarrier {
    uint32_t warps; /* that have arrived */
    uint32_t expected, votes, voters;
} NamedBarrier;

typedef struct ThreadBlock {
    const LoadedKernel *kernel;
    const Launch *launch;
    Device *device;
    uint32_t position[3], thread_count, warp_count;
    Warp *warps;
    NamedBarrier barriers[NAMED_BARRIERS];
    LoadedVariable driver_bank;
    uint8_t *shared, *local;
    uint32_t shared_size, stack_size;
    uint64_t executed;
    Allocation last_used;
    Fault fault;
    jmp_buf stop;
} ThreadBlock;

_Noreturn void raise_fault(Warp *warp, unsigned lane, Fault fault, const char *format, ...) PRINTF_LIKE(4, 5);

/* operands.c. Values are read without their modifiers; `width` matters only for constants. */
void read_lanes(Warp *warp, MachineOperand operand, unsigned width, Lanes values);
void write_lanes(Warp *warp, MachineOperand operand, const Lanes values);
uint32_t read_predicate(const Warp *warp, MachineOperand operand);
void write_predicate(Warp *warp, MachineOperand operand, uint32_t lanes);
const void *constant_at(Warp *warp, unsigned bank, uint32_t offset, unsigned size);

/* The two results of a comparison, each combined with `predicate`. */
void write_comparison(Warp *warp, uint32_t holds, uint32_t second_holds, MachineOperand predicate);
uint32_t combine_predicate(const Warp *warp, uint32_t holds, MachineOperand predicate);

/* Each returns false for an instruction that is not of its kind. */
bool execute_integer(Warp *warp);
bool execute_float(Warp *warp);
bool execute_memory(Warp *warp);
bool execute_collective(Warp *warp);
bool execute_control(Warp *warp);

void call_driver(Warp *warp);

/* Makes some other lanes the running ones, if any can run. */
void choose_lanes(Warp *warp);
