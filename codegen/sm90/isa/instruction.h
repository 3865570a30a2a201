/* One sm_90 instruction, before or after register allocation. instructions.def says which operands and modifiers
 * each opcode takes. Whatever is left zero has the neutral meaning: RZ, a true guard, no carry, round to nearest. */
#pragma once

#include "support/context.h"

typedef enum MachineOpcode {
#define INSTRUCTION(name, ...) SM_##name,
#include "codegen/sm90/isa/instructions.def"
    SM_OPCODE_COUNT /* Instruction selection numbers its own pseudo-instructions from here. */
} MachineOpcode;

/* The four register files come first. */
typedef enum MachineOperandKind {
    SM_NONE,
    SM_REGISTER,
    SM_UNIFORM,
    SM_PREDICATE,
    SM_UNIFORM_PREDICATE,
    SM_BARRIER,   /* a convergence barrier, B0 to B15 */
    SM_IMMEDIATE, /* also a special register's number */
    SM_CONSTANT,
    SM_TARGET, /* a label; in place of an immediate, its offset from the start of the kernel */
} MachineOperandKind;

enum {
    SM_RZ = 255,
    SM_URZ = 63,
    SM_PT = 7,
    SM_HIDDEN_REGISTERS = 2, /* a kernel declares this many more than it uses */
    SM_BARRIER_COUNT = 16,
    SM_SCOREBOARD_COUNT = 6,
    SM_INSTRUCTION_SIZE = 16,
};

typedef enum MachineOperandFlag {
    SM_NEGATED = 1, /* -x, ~x or !x; never on an immediate */
    SM_ABSOLUTE = 2,
    SM_LOW_HALVES = 4,  /* both halves read the low one */
    SM_HIGH_HALVES = 8, /* both halves read the high one */
    SM_VIRTUAL = 16,    /* `value` numbers a register that has yet to be allocated */
    SM_DESCRIPTOR = 32, /* an address's uniform pair is the memory descriptor, not an addend */
} MachineOperandFlag;

typedef struct MachineOperand {
    uint8_t kind, flags;
    uint8_t width;  /* in registers: 1, an even-aligned 2, or a 4-aligned 4 */
    uint8_t bank;   /* of a constant */
    uint32_t value; /* register, bits, byte offset in the bank, or label */
} MachineOperand;

/* clang-format off */
/* What an instruction computes, where its opcode covers several things. */
typedef enum MachineFunction {
    FN_DEFAULT,
    /* comparisons; those that end in U also hold for unordered operands */
    FN_FALSE, FN_LT, FN_EQ, FN_LE, FN_GT, FN_NE, FN_GE, FN_NUM,
    FN_NAN, FN_LTU, FN_EQU, FN_LEU, FN_GTU, FN_NEU, FN_GEU, FN_TRUE,
    /* atomics, REDUX, BAR.RED and DSETP */
    FN_ADD, FN_MIN, FN_MAX, FN_INC, FN_DEC, FN_AND, FN_OR, FN_XOR, FN_EXCH, FN_POPC,
    /* compare-and-swap gives the old value; FN_SPIN gives 1 if it stored and 0 if not */
    FN_CAS, FN_SPIN,
    /* MUFU; sine and cosine take turns, not radians */
    FN_COS, FN_SIN, FN_EX2, FN_LG2, FN_RCP, FN_RSQ, FN_RCP64H, FN_RSQ64H, FN_SQRT, FN_TANH,
    /* SHF */
    FN_LEFT, FN_RIGHT,
    /* SHFL */
    FN_IDX, FN_UP, FN_DOWN, FN_BFLY,
    /* VOTE, which also takes FN_EQ, and MATCH */
    FN_ALL, FN_ANY,
    /* PRMT */
    FN_F4E, FN_B4E, FN_RC8, FN_ECL, FN_ECR, FN_RC16,
    /* FMUL's scaling of A */
    FN_D8, FN_D4, FN_D2, FN_M2, FN_M4, FN_M8,
    /* BAR, MEMBAR, QSPC and CCTL */
    FN_SYNC, FN_ARRIVE, FN_SEQUENTIAL, FN_ACQUIRE_RELEASE, FN_GLOBAL, FN_LOCAL, FN_SHARED, FN_CLUSTER, FN_L1, FN_L2,
} MachineFunction;

/* The default is the first choice of the opcode's group in modifiers.def: S32 for arithmetic, 32 bits for memory. */
typedef enum MachineType {
    DATA_DEFAULT,
    DATA_U8, DATA_S8, DATA_U16, DATA_S16, DATA_F16, DATA_BF16, DATA_U32, DATA_S32, DATA_F32,
    DATA_U64, DATA_S64, DATA_F64, DATA_128,
} MachineType;

/* clang-format on */

typedef enum MachineRounding { SM_TO_NEAREST, SM_DOWN, SM_UP, SM_TO_ZERO } MachineRounding;
typedef enum MachineCombine { SM_COMBINE_AND, SM_COMBINE_OR, SM_COMBINE_XOR } MachineCombine;

/* Who must see an access in order, or how far a fence reaches. Atomics need a scope. */
typedef enum MachineOrder { SM_WEAK, SM_READ_ONLY, SM_SCOPE_BLOCK, SM_SCOPE_DEVICE, SM_SCOPE_SYSTEM } MachineOrder;
typedef enum MachineCache {
    SM_CACHE_NORMAL,
    SM_EVICT_FIRST,
    SM_EVICT_LAST,
    SM_LAST_USE,
    SM_EVICT_UNCHANGED,
    SM_NO_ALLOCATE
} MachineCache;

typedef enum MachineFlag {
    MOD_FTZ = 1,
    MOD_SATURATE = 2,
    MOD_X = 4, /* takes a carry: .X, and ISETP's .EX */
    MOD_HIGH = 8,
    MOD_WRAP = 16,
    MOD_SX32 = 32,
    MOD_NAN = 64,      /* a minimum keeps a NaN; F2I makes it zero */
    MOD_VARIANT = 128, /* FLO.SH, HSET2.BF and WARPSYNC.EXCLUSIVE */
} MachineFlag;

typedef struct MachineModifiers {
    uint8_t flags, function, type, source_type, rounding, combine, order, cache;
} MachineModifiers;

/* What the hardware must be told about timing. machine_finish works all of it out. */
typedef struct MachineControl {
    uint8_t stall; /* cycles until the next instruction */
    bool yield;
    uint8_t sets_on_write, sets_on_read, waits; /* sets of scoreboards; the first two hold at most one */
    uint8_t reuse;                              /* operand caches to fill: 1 for A, 2 for B, 4 for C */
} MachineControl;

enum { SM_RESULTS = 3, SM_SOURCES = 5, SM_OPERANDS = SM_RESULTS + SM_SOURCES + 1 };

typedef struct MachineInstruction {
    uint16_t opcode;
    MachineControl control;
    MachineModifiers modifiers;
    union {
        struct {
            MachineOperand results[SM_RESULTS], sources[SM_SOURCES], guard;
        };
        MachineOperand operands[SM_OPERANDS];
    };
    Location location;
    bool is_cold;         /* rarely run, so not worth scheduling */
    const char *variable; /* the source variable that the result holds, for the listing; may be NULL */
} MachineInstruction;

typedef enum MachineSpecialRegister {
    SR_LANEID = 0x00,
    SR_VIRTCFG = 0x02, /* bits 8-15: warps in a multiprocessor */
    SR_VIRTID = 0x03,  /* bits 8-14: the warp's slot */
    SR_TID_X = 0x21,
    SR_TID_Y,
    SR_TID_Z,
    SR_CTAID_X = 0x25,
    SR_CTAID_Y,
    SR_CTAID_Z,
    SR_SWINHI = 0x2f, /* the high word of a generic pointer to shared memory */
    SR_SMEMSZ = 0x32,
    SR_EQMASK = 0x38,
    SR_LTMASK,
    SR_LEMASK,
    SR_GTMASK,
    SR_GEMASK,
    SR_VIRTUALSMID = 0x43,
    SR_CLOCKLO = 0x50,
    SR_CLOCKHI,
    SR_GLOBALTIMERLO,
    SR_GLOBALTIMERHI,
    SR_CLUSTER_RANK = 0x88,
    SR_ZERO = 0xff,
} MachineSpecialRegister;

static inline MachineOperand sm_register(uint32_t number, unsigned width) {
    return (MachineOperand){.kind = SM_REGISTER, .width = width, .value = number};
}
static inline MachineOperand sm_uniform(uint32_t number, unsigned width) {
    return (MachineOperand){.kind = SM_UNIFORM, .width = width, .value = number};
}
static inline MachineOperand sm_predicate(uint32_t number) {
    return (MachineOperand){.kind = SM_PREDICATE, .width = 1, .value = number};
}
static inline MachineOperand sm_barrier(uint32_t number) {
    return (MachineOperand){.kind = SM_BARRIER, .value = number};
}
static inline MachineOperand sm_immediate(uint32_t bits) {
    return (MachineOperand){.kind = SM_IMMEDIATE, .value = bits};
}
static inline MachineOperand sm_constant(unsigned bank, uint32_t offset) {
    return (MachineOperand){.kind = SM_CONSTANT, .bank = bank, .value = offset};
}
static inline MachineOperand sm_target(uint32_t label) {
    return (MachineOperand){.kind = SM_TARGET, .value = label};
}
static inline MachineOperand sm_negate(MachineOperand operand) {
    operand.flags ^= SM_NEGATED;
    return operand;
}

/* The number of the register that always reads as zero, or the predicate that is always true. */
static inline unsigned sm_fixed_register(MachineOperandKind file) {
    return file == SM_REGISTER ? SM_RZ : file == SM_UNIFORM ? SM_URZ : SM_PT;
}

/* Whether an operand names storage: a register or predicate other than RZ, URZ and PT. */
static inline bool sm_is_storage(MachineOperand operand) {
    return operand.kind >= SM_REGISTER && operand.kind <= SM_UNIFORM_PREDICATE &&
           (operand.flags & SM_VIRTUAL || operand.value != sm_fixed_register(operand.kind));
}

static inline unsigned sm_type_width(MachineType type) {
    return type == DATA_128 ? 4 : type >= DATA_U64 ? 2 : 1;
}
