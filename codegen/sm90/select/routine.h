/* One function's machine code, on its way from selection to the kernel that it is part of. */
#pragma once

#include "codegen/regalloc/regalloc.h"
#include "codegen/sm90/banks.h"
#include "codegen/sm90/flow/flow.h"
#include "codegen/sm90/machine.h"

enum { FILE_GENERAL = MAIN_FILE, FILE_PREDICATE, FILE_UNIFORM };

/* The allocator's numbering of registers. */
enum { FIRST_PREDICATE = 0, FIRST_UNIFORM = 64, FIRST_GENERAL = 128, PREDICATE_COUNT = 7, UNIFORM_COUNT = 62 };

/* The calling convention. Arguments and results take the same registers; what does not fit goes at the bottom of the
 * caller's frame. A callee may change every register up to the last that it uses.
 */
enum {
    STACK_POINTER = 1,
    RETURN_ADDRESS = 2, /* a pair; the high word is set just before it is used */
    FIRST_ARGUMENT = 4,
    ARGUMENT_REGISTERS = 12,
    DRIVER_RETURN_ADDRESS = 20,
    DRIVER_CLOBBERS = 22,    /* the driver's functions keep the registers from here... */
    DRIVER_KEEPS_BELOW = 88, /* ...up to here */
    STACK_ALIGNMENT = 16,
    SCRATCH_UNIFORM = UNIFORM_COUNT, /* never allocated: it carries a REDUX result to the next instruction */
};

/* Truth tables are written in terms of these. */
enum { TABLE_A = 0xf0, TABLE_B = 0xcc, TABLE_C = 0xaa };

/* Fixed nodes, which become several instructions or none. */
enum { SM_ENTER = SM_OPCODE_COUNT, SM_CALL_ROUTINE, SM_CALL_DRIVER, SM_RETURN };

/* The nodes of kinds NODE_INSTRUCTION and NODE_FIXED are these. A reference's slot is its index in `operands`. */
typedef struct Instruction {
    Node node;
    MachineInstruction machine;
    bool is_above_frame; /* its address is in the caller's frame, so the size of this one is still to be added */
    bool reaches_driver; /* a call that may end up in one of its functions */
} Instruction;

/* The slot of a tied use, which the machine instruction does not name. */
enum { NO_SLOT = SM_OPERANDS };

typedef struct Routine {
    Function *function;
    const Convergence *convergence;
    Code code;
    RegisterSet registers;
    uint32_t label;
    uint32_t variable_size;       /* of the frame below its spills */
    uint32_t frame_size;          /* once registers are allocated */
    uint32_t stack_size;          /* with its callees, as far as they do not recurse */
    uint8_t clobbers[FILE_COUNT]; /* likewise; all, until it is compiled */
    bool reaches_driver;
} Routine;

/* What selection must know about the kernel that a routine is compiled for. */
typedef struct Placement {
    const Banks *banks;
    MachineKernel *kernel;
    Map shared_addresses, routines;
} Placement;

/* 0 if the kernel does not reach it. */
static inline uint32_t shared_address(const Placement *placement, const Global *global) {
    return (uint32_t)(uintptr_t)map_get_pointer(&placement->shared_addresses, global);
}

/* NULL for a function of the driver. */
static inline Routine *routine_of(const Placement *placement, const Function *function) {
    return map_get_pointer(&placement->routines, function);
}

/* Such assembly only held the optimizer back. */
static inline bool is_empty_assembly(const Value *value) {
    return !*value->assembly->text && !value_type(value);
}

static inline Instruction *instruction_of(const Node *node) {
    return (Instruction *)node;
}

/* select.c: fills in the routine's code, in the scratch arena. Its callees must have been compiled, unless they
 * recurse. */
void select_routine(Routine *routine, const Placement *placement, Context *context);

/* Makes a node of a legal instruction whose virtual operands are one register wide. */
Instruction *instruction_new(Code *code, const MachineInstruction *model);

/* The comparison that gives the same outcome with its operands swapped. */
MachineFunction mirrored_condition(MachineFunction condition);

static inline MachineOperand virtual_operand(MachineOperandKind kind, Virtual value) {
    return (MachineOperand){.kind = kind, .flags = SM_VIRTUAL, .width = 1, .value = value};
}
