/* What an instruction does, apart from its operands: an opcode, types and modifiers. */
#pragma once

#include "support/buffer.h"

/* Narrower integers live in an i32, and pointers are integers: see address_type. */
typedef enum ValueType { IR_VOID, IR_PREDICATE, IR_I32, IR_I64, IR_F32, IR_F64, IR_TUPLE } ValueType;

typedef enum Space { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL, SPACE_CONSTANT, SPACE_PARAMETER } Space;

typedef enum Opcode {
#define OP(name, mnemonic, shape, types, properties) OP_##name,
#include "ir/operation/opcodes.def"
#undef OP
    OPCODE_COUNT
} Opcode;

typedef enum Property {
    IS_FLOATING = 1 << 0,
    IS_PURE = 1 << 1,        /* a function of its operands within a thread: may be merged, moved and speculated */
    IS_COMMUTATIVE = 1 << 2, /* in its first two operands */
    IS_COMPARISON = 1 << 3,
    IS_EXPENSIVE = 1 << 4,   /* tens of machine instructions */
    IS_APPROXIMATE = 1 << 5, /* only the hardware knows its bits, so it is never folded */
    IS_ON_DEVICE = 1 << 6,   /* has no value before the launch */
    IS_PER_THREAD = 1 << 7,  /* may differ within a warp even when its operands do not */
    IS_ACCESS = 1 << 8,      /* has an address, an offset and a space */
    IS_ATOMIC = 1 << 9,
    IS_CONVERGENT = 1 << 10, /* which threads run it together matters */
    IS_TERMINATOR = 1 << 11,
    READS_MEMORY = 1 << 12,
    WRITES_MEMORY = 1 << 13,
    ORDERS_MEMORY = 1 << 14, /* other threads' writes may become visible here, and ours to them */
    HAS_EFFECT = 1 << 15,    /* never removed, merged or reordered with another effect */
    TAKES_ROUNDING = 1 << 16,
    TAKES_FLUSH = 1 << 17,
} Property;

typedef enum TypeClass { CLASS_ANY, CLASS_INTEGER, CLASS_BITWISE, CLASS_FLOAT } TypeClass;

typedef struct OpcodeInfo {
    char mnemonic[24];
    char shape[7];
    uint8_t types;
    uint32_t properties;
} OpcodeInfo;

extern const OpcodeInfo opcode_table[OPCODE_COUNT];

/* The comments give each modifier's spelling in the text form. */
typedef enum Flag {
    FLAG_NO_SIGNED_WRAP = 1 << 0,   /* .nsw: if it would overflow, its result is never relied on */
    FLAG_NO_UNSIGNED_WRAP = 1 << 1, /* .nuw */
    FLAG_CONTRACT = 1 << 2,         /* .contract: a multiply and an add that both have it may fuse */
    FLAG_FLUSH = 1 << 3,            /* .ftz: f32 denormals count as zero */
    FLAG_SATURATE = 1 << 4,         /* .sat: a float result is clamped to [0, 1] */
    FLAG_BFLOAT = 1 << 5,           /* .bfloat */
    FLAG_PAIR = 1 << 6,             /* .pair */
    FLAG_VOLATILE = 1 << 7,         /* .volatile */
    FLAG_READ_ONLY = 1 << 8,        /* .nc: nothing writes the loaded bytes during the launch */
    FLAG_UNALIGNED_BARRIER = 1 << 9 /* .unaligned: a warp's threads may wait at different barrier instructions */
} Flag;

typedef enum Rounding { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;             /* .rz .rm .rp */
typedef enum Narrowing { NARROW_NONE, NARROW_U8, NARROW_S8, NARROW_U16, NARROW_S16 } Narrowing; /* .u8 .s8 .u16 .s16 */
typedef enum MemoryScope {
    MEMORY_SCOPE_GPU,
    MEMORY_SCOPE_BLOCK,
    MEMORY_SCOPE_CLUSTER,
    MEMORY_SCOPE_SYSTEM
} MemoryScope; /* .cta .cluster .sys */

/* .relaxed .acquire .release .acq_rel .sc; a weak atomic is relaxed. */
typedef enum Ordering {
    ORDER_WEAK,
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQUIRE_RELEASE,
    ORDER_SEQUENTIAL
} Ordering;

/* .ca .cg .cs .lu .cv .wb .wt */
typedef enum CacheHint {
    CACHE_DEFAULT,
    CACHE_ALL,
    CACHE_GLOBAL,
    CACHE_STREAM,
    CACHE_LAST_USE,
    CACHE_VOLATILE,
    CACHE_WRITE_BACK,
    CACHE_WRITE_THROUGH
} CacheHint;

/* Zero is every modifier's default. There is no padding, so operations compare as bytes. */
typedef struct Operation {
    uint8_t opcode; /* Opcode */
    uint8_t type;   /* ValueType of the result */
    uint8_t source; /* ValueType of an access's data, or else of the first operand */
    uint8_t rounding;
    uint16_t flags;
    uint8_t space;     /* .global .shared .local .const .param */
    uint8_t narrowing; /* memory holds fewer bits than the i32: a load extends them, a store (always unsigned) drops the
                          rest */
    uint8_t lanes;     /* .v2 .v4: consecutive elements, 16 bytes at most; 0 for a scalar access */
    uint8_t alignment; /* .align8: bytes, up to 128, that the accessed address is known to be a multiple of.
                          A load or store is always aligned to its own size, and this may say more. */
    uint8_t scope, ordering, cache;
    uint8_t owner; /* .owner1 and up: in a kernel that does several threads' work, whose access this is. Two owners
 never share written bytes. Code generators ignore it. */
    uint8_t unused[2];
} Operation;

static inline bool opcode_has(Opcode opcode, uint32_t properties) {
    return opcode_table[opcode].properties & properties;
}
static inline bool operation_equal(const Operation *a, const Operation *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

static inline bool type_is_integer(ValueType type) {
    return type == IR_I32 || type == IR_I64;
}
static inline bool type_is_float(ValueType type) {
    return type == IR_F32 || type == IR_F64;
}
static inline unsigned value_type_bits(ValueType type) {
    return type == IR_PREDICATE ? 1 : type == IR_I64 || type == IR_F64 ? 64 : 32;
}
static inline ValueType integer_type_like(ValueType type) {
    return value_type_bits(type) == 64 ? IR_I64 : IR_I32;
}
static inline ValueType address_type(Space space) {
    return space <= SPACE_GLOBAL ? IR_I64 : IR_I32;
}

/* The bytes that a value of this type takes in memory. */
static inline unsigned stored_size(ValueType type, Narrowing narrowing) {
    return narrowing ? (narrowing + 1U) / 2 : value_type_bits(type) / 8;
}
static inline unsigned access_lanes(const Operation *access) {
    return access->lanes ? access->lanes : 1;
}
static inline unsigned access_element_size(const Operation *access) {
    return stored_size(access->source, access->narrowing);
}
static inline unsigned access_size(const Operation *access) {
    return access_lanes(access) * access_element_size(access);
}

/* The type that a letter of the opcode's shape stands for; IR_VOID for `*` and `-`. */
ValueType operation_shape_type(const Operation *operation, char letter);

/* The type that the shape demands of an operand, or IR_VOID. It reads `type`, `source` and `space`. */
ValueType operation_operand_type(const Operation *operation, uint32_t index);

/* The comparison that is true exactly when this one is false, once `*swap` is applied to the operands. */
Opcode comparison_inverse(Opcode opcode, bool *swap);

/* A mnemonic with its modifiers, such as "load.global.u8". Parsing sets `type` only where the shape fixes it. */
bool operation_parse(const char *text, size_t length, Operation *operation);
bool operation_parse_modifier(const char *text, size_t length, Operation *operation);
void operation_print(Buffer *out, const Operation *operation);

const char *value_type_name(ValueType type);
const char *space_name(Space space);
