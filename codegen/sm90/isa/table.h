/* instructions.def and modifiers.def as data. */
#pragma once

#include "codegen/sm90/isa/instruction.h"

/* Where an instruction executes, which decides its timing. */
typedef enum MachinePipe {
    PIPE_ALU,
    PIPE_FMA,
    PIPE_WIDE,
    PIPE_F16,
    PIPE_F64,
    PIPE_VOTE,
    PIPE_CLOCK,
    PIPE_UNIFORM,
    PIPE_UNIFORM_MOVE,
    PIPE_TO_UNIFORM,
    PIPE_BRANCH,
    PIPE_JOIN,
    PIPE_SPECIAL, /* These three have variable latency: they read and write registers late, under a scoreboard. */
    PIPE_MEMORY,
    PIPE_FENCE,
    PIPE_COUNT
} MachinePipe;

typedef enum MachineEffect {
    EFFECT_LOADS = 1 << 0,
    EFFECT_STORES = 1 << 1,
    EFFECT_UPDATES = EFFECT_LOADS | EFFECT_STORES,
    EFFECT_GLOBAL = 1 << 2,
    EFFECT_SHARED = 1 << 3,
    EFFECT_LOCAL = 1 << 4,
    EFFECT_GENERIC = EFFECT_GLOBAL | EFFECT_SHARED | EFFECT_LOCAL,
    EFFECT_COLLECTIVE = 1 << 5, /* the result depends on which lanes take part */
    EFFECT_ORDERS = 1 << 6,     /* nothing moves across it */
    EFFECT_JUMPS = 1 << 7,      /* to source 0 */
    EFFECT_CALLS = 1 << 8,
    EFFECT_LEAVES = 1 << 9, /* for a place that a register holds */
    EFFECT_EXITS = 1 << 10,
    EFFECT_TRANSFERS = EFFECT_JUMPS | EFFECT_CALLS | EFFECT_LEAVES | EFFECT_EXITS,

    /* Irregular encodings. */
    EFFECT_WIDENS = 1 << 11,      /* another opcode, when either type has 64 bits */
    EFFECT_LONG_OFFSET = 1 << 12, /* with no uniform register, the offset takes bits 32-63 and stored data 64-71 */
    EFFECT_ZERO_IN_A = 1 << 13,
    EFFECT_DIVERGENCE_TEST = 1 << 14,
    EFFECT_UNIFORM_GUARD = 1 << 15,
} MachineEffect;

typedef enum SlotKind {
    SLOT_END,
    SLOT_REGISTER,
    SLOT_B,
    SLOT_C,
    SLOT_B_AS_C,
    SLOT_PREDICATE,
    SLOT_NUMBER,
    SLOT_TRUTH_TABLE,
    SLOT_SPECIAL_REGISTER,
    SLOT_SMALL, /* a register at `position`, or a number */
    SLOT_BARRIER,
    SLOT_CONSTANT,
    SLOT_ADDRESS, /* `position` is the uniform register's, or 0 if there can be none */
    SLOT_TARGET,
    SLOT_DISTANCE,
} SlotKind;

typedef enum SlotTrait {
    TRAIT_NEGATE = 1 << 0,
    TRAIT_ABSOLUTE = 1 << 1,
    TRAIT_SWIZZLE = 1 << 2,
    TRAIT_COMPLEMENT = 1 << 3, /* negation is spelled ~ */
    TRAIT_REAL = 1 << 4,       /* an immediate is a floating-point number */
    TRAIT_PAIR = 1 << 5,
    TRAIT_TYPED = 1 << 6, /* as wide as the instruction's type */
    TRAIT_SOURCE_TYPED = 1 << 7,
    TRAIT_UNIFORM = 1 << 8,
    TRAIT_ANY_FORM = 1 << 9,
    TRAIT_NO_IMMEDIATE = 1 << 10,
    TRAIT_INDEXED = 1 << 11,
    TRAIT_FALSE = 1 << 12,     /* a predicate left out is false */
    TRAIT_OPTIONAL = 1 << 13,  /* not listed when it is neutral */
    TRAIT_WITH_X = 1 << 14,    /* listed only with MOD_X */
    TRAIT_WITH_HIGH = 1 << 15, /* listed whenever MOD_HIGH reads it */
} SlotTrait;

typedef struct OperandSlot {
    uint8_t kind;
    uint8_t operand; /* index in MachineInstruction.operands */
    uint8_t position;
    union {
        struct {
            uint8_t number_position, number_bits;
        };
        struct {
            uint8_t pair_bit, descriptor_bit; /* of a 64-bit address that has a uniform register */
        };
    };
    uint16_t traits;
} OperandSlot;

typedef struct ModifierChoice {
    uint8_t value;
    uint16_t bits;
    char text[22];
} ModifierChoice;

typedef struct ModifierGroup {
    const ModifierChoice *choices;
    uint8_t count;
    uint8_t field, mask; /* the byte of MachineModifiers, and the part of it that the group decides */
} ModifierGroup;

typedef struct ModifierSlot {
    uint8_t group; /* 0 ends the list */
    uint8_t position;
} ModifierSlot;

typedef struct MachineOpcodeInfo {
    char mnemonic[20];
    uint16_t code, effects;
    uint32_t high_bits;
    uint8_t pipe;
    ModifierSlot modifiers[6];
    OperandSlot slots[9];
} MachineOpcodeInfo;

extern const MachineOpcodeInfo machine_opcodes[SM_OPCODE_COUNT];
extern const ModifierGroup modifier_groups[];

static inline const MachineOpcodeInfo *machine_info(const MachineInstruction *instruction) {
    return &machine_opcodes[instruction->opcode];
}

static inline bool machine_has_variable_latency(const MachineOpcodeInfo *info) {
    return info->pipe >= PIPE_SPECIAL;
}

static inline bool machine_is_uniform(const MachineOpcodeInfo *info) {
    return info->pipe == PIPE_UNIFORM || info->pipe == PIPE_UNIFORM_MOVE;
}

/* The file of the register or predicate that a slot ordinarily holds, and of an instruction's guard. */
MachineOperandKind slot_file(const MachineOpcodeInfo *info, const OperandSlot *slot);
MachineOperandKind guard_file(const MachineOpcodeInfo *info);

/* How many registers the slot's operand spans. */
unsigned slot_width(const MachineInstruction *instruction, const OperandSlot *slot);

/* What the instruction has chosen from the group, or NULL if the group does not offer it. */
static inline const ModifierChoice *modifier_choice(const ModifierGroup *group, const MachineModifiers *modifiers) {
    unsigned value = ((const uint8_t *)modifiers)[group->field] & group->mask;
    if (!value) return group->choices;
    for (unsigned i = 0; i < group->count; i++)
        if (group->choices[i].value == value) return &group->choices[i];
    return NULL;
}
void modifier_choose(const ModifierGroup *group, const ModifierChoice *choice, MachineModifiers *modifiers);

/* Whether source `index` may be an operand of this kind. At most one source of an arithmetic instruction may be an
 * immediate, a constant or, outside the uniform datapath, a uniform register. */
bool machine_accepts(MachineOpcode opcode, unsigned index, MachineOperandKind kind);
bool slot_accepts(const MachineOpcodeInfo *info, const OperandSlot *slot, MachineOperandKind kind);

/* The MachineOperandFlags that source `index` may carry. */
unsigned machine_accepted_flags(MachineOpcode opcode, unsigned index);
unsigned slot_accepted_flags(const OperandSlot *slot);

/* Which of the operand collectors A, B and C fetches a register in this slot of an arithmetic instruction. */
static inline unsigned slot_collector(const OperandSlot *slot) {
    return slot->kind == SLOT_REGISTER ? 0 : slot->kind == SLOT_B ? 1 : 2;
}
