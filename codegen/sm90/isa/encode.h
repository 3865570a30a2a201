/* From instructions to their 128 bits. */
#pragma once

#include "codegen/sm90/machine.h"

typedef struct Encoding {
    uint64_t low, high;
} Encoding;

enum { LABEL_UNPLACED = -1 };

/* Bit positions that the table does not state. */
enum {
    BIT_FORM = 9,
    BIT_GUARD = 12,
    BIT_A = 24,
    BIT_B = 32,
    BIT_CONSTANT_OFFSET = 38,
    BIT_ADDRESS_OFFSET = 40,
    BIT_CONSTANT_BANK = 54,
    BIT_C = 64,
    BIT_UNIFORM_PREDICATE = 67,
    BIT_UNIFORM = 91,
    BIT_STALL = 105,
    BIT_KEEP_ISSUING = 109,
    BIT_WRITE_SCOREBOARD = 110,
    BIT_READ_SCOREBOARD = 113,
    BIT_WAITS = 116,
    BIT_REUSE = 122,
};

/* Where an arithmetic instruction keeps the one source that is not a register. Whichever it is takes B's bits. */
typedef enum OperandForm {
    FORM_REGISTERS = 1,
    FORM_C_IMMEDIATE,
    FORM_C_CONSTANT,
    FORM_B_IMMEDIATE,
    FORM_B_CONSTANT,
    FORM_B_UNIFORM,
    FORM_C_UNIFORM,
} OperandForm;

/* The bits that modify the source at BIT_A, BIT_B or BIT_C. */
typedef struct FlagBits {
    uint8_t negate, absolute, swizzle;
} FlagBits;

FlagBits flag_bits(const OperandSlot *slot, unsigned position);

/* Whether modifiers and operands that are each allowed may stand together. */
bool is_valid_combination(const MachineInstruction *instruction);

/* Returns NULL, or why the machine has no such instruction. `labels` gives the offset of each label. */
const char *encode_instruction(const MachineInstruction *instruction, uint32_t offset, const int32_t *labels,
                               Encoding *encoding);

/* Completes the kernel's description, given its register count. */
void encode_kernel(Context *context, const Cubin *cubin, MachineKernel *kernel);
