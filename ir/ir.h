/* The intermediate representation: a module of functions, each a graph of blocks of SSA values.
 * docs/ir.md describes its rules and its text form. */
#pragma once

#include "ir/operation/operation.h"
#include "support/context.h"
#include "support/map.h"

typedef struct Value Value;
typedef struct Block Block;
typedef struct Function Function;
typedef struct Global Global;
typedef struct Module Module;

typedef VECTOR(Value *) ValueList;
typedef VECTOR(Block *) BlockList;
typedef VECTOR(Function *) FunctionList;
typedef VECTOR(Global *) GlobalList;

/* A variable of the source program. Inlined copies share it. */
typedef struct Variable {
    const Name *name;
    const char *function; /* as the source names it */
    const char *type;     /* as the source would write it; NULL unless the module keeps remarks */
    Location location;
    bool is_register; /* declared so */
} Variable;

/* A piece of a function's frame. */
typedef struct Slot {
    const Variable *variable; /* NULL for a temporary */
    uint32_t size, alignment;
    Value *address;
} Slot;

enum { MOST_STATIC_SHARED = 48 * 1024 }; /* bytes of shared variables that one kernel may reach */

typedef enum Linkage { LINKAGE_INTERNAL, LINKAGE_EXTERNAL, LINKAGE_WEAK } Linkage;

/* Eight bytes of a global's data that hold a function's address, or a global's generic address plus `addend`. */
typedef struct DataAddress {
    uint64_t offset;
    Global *global;
    Function *function;
    int64_t addend;
} DataAddress;

struct Global {
    const Name *name;
    const Variable *variable;
    uint32_t index; /* never reused within the module */
    Location location;
    Space space;
    Linkage linkage;
    uint64_t size;
    uint32_t alignment;
    bool is_defined;      /* an undefined shared global is the dynamic shared memory */
    bool is_host_visible; /* the host may read and write it, so it is never removed */
    bool is_immutable;    /* not even the host changes it, so loads from it fold */
    bool is_managed;
    const uint8_t *data;           /* `size` bytes, or NULL for zeros */
    VECTOR(DataAddress) addresses; /* by ascending offset */
};

/* A parameter or result as the calling convention sees it. */
typedef struct Parameter {
    const Variable *variable;
    uint32_t size, alignment;
    bool is_aggregate, is_pointer, is_restrict;
} Parameter;

/* One SSA value of a parameter or result. A scalar is a single piece, never a predicate; a narrow one arrives extended.
 * A function's aggregate is one piece for each scalar in it, each aligned to its size.
 * A kernel's aggregate is a single i32: its address in SPACE_PARAMETER. */
typedef struct Piece {
    uint32_t parameter, offset;
    uint8_t type, narrowing;
} Piece;

typedef VECTOR(Piece) PieceList;

typedef struct Signature {
    VECTOR(Parameter) parameters;
    PieceList pieces;
    Parameter result; /* of size 0 if there is none */
    PieceList result_pieces;
} Signature;

/* Inline PTX. The text names operands as C does: %0 and up are the outputs and then the inputs, and %% is a percent
 * sign. Constraints are one letter each (h r l f d, and n for an input that must become a constant). A read-write
 * output is an output and, after the written inputs, one more input whose `tied` entry is that output's number. */
typedef struct Assembly {
    const char *text;
    const char *outputs, *inputs;
    const int32_t *tied; /* for each input; -1 if it is not tied */
    bool is_volatile, clobbers_memory;
} Assembly;

/* An operand, linked into its value's list of uses. */
typedef struct Use {
    Value *value, *user;
    struct Use *next, **link;
} Use;

struct Value {
    Operation operation;
    union {
        int64_t immediate;
        uint64_t bits;
    };
    union {
        void *target;
        Global *global;
        Slot *slot;
        Function *function;
        const Signature *signature;
        const Assembly *assembly;
    };
    Use *operands, *uses;
    uint32_t operand_count, operand_capacity;
    uint32_t id; /* below the function's value_count: an index for side tables */
    Location location;
    const Variable *variable;
    Block *block; /* NULL once removed, and for a floating value */
    Value *previous, *next;
};

enum { UNROLL_DEFAULT = 0, UNROLL_NEVER = 1, UNROLL_FULLY = UINT32_MAX >> 1 }; /* anything else is a factor */

struct Block {
    Function *function;
    Value *first, *last; /* phis first, one terminator last */
    BlockList predecessors;
    Block *successors[2]; /* only block.c changes edges */
    uint32_t places[2];   /* its index among the predecessors of each */
    uint32_t successor_count;
    uint32_t index;    /* in the function's list */
    uint32_t unroll;   /* #pragma unroll, on a loop's header */
    bool is_cold;      /* rarely run */
    const char *label; /* a hint for printers, or NULL */

    /* See ir/analysis/. */
    Block *dominator, *first_dominated, *next_dominated;
    uint32_t tree_enter, tree_leave;
    struct Loop *loop;
};

typedef enum Inlining { INLINE_DEFAULT, INLINE_ALWAYS, INLINE_NEVER } Inlining;

struct Function {
    Module *module;
    const Name *name;
    const char *source_name;
    uint32_t index; /* never reused within the module */
    Location location;
    Linkage linkage;
    Inlining inlining;
    bool is_kernel;
    bool is_built_in; /* from kcc's own headers */
    /* What a call may do: READS_MEMORY, IS_CONVERGENT and so on. Anything, until a pass knows better. */
    uint32_t properties;
    uint32_t max_threads, min_blocks, max_registers; /* launch bounds; 0 if not given */
    uint32_t cluster_size[3];                        /* likewise */
    Signature signature;

    BlockList blocks; /* the entry, which has no predecessor, comes first; none in a declaration */
    VECTOR(Slot *) slots;
    VECTOR(const Variable *) variables; /* all that its source declares, if the module keeps remarks */
    ValueList parameters;               /* one for each piece */
    uint32_t value_count;
    Map floating_values;
    bool is_ordered, has_dominators; /* any change of an edge clears these */
};

/* What a pass did, or why it declined. */
typedef struct Remark {
    const char *pass;
    const Function *function;
    const Variable *variable; /* or NULL */
    Location location;
    bool done;
    const char *text;
    bool leaves_no_value; /* it explains only a variable that has no value of its own */
} Remark;

typedef VECTOR(Remark) RemarkList;

struct Module {
    Context *context;
    Arena *arena;
    FunctionList functions;
    GlobalList globals;
    Map functions_by_name, globals_by_name;
    uint32_t function_count, global_count; /* bounds of their indices */
    uint32_t architecture;                 /* 90 for sm_90 */
    char architecture_suffix;              /* 'a' for sm_90a, or 0 */
    bool simplifies;                       /* whether builders fold and merge values */
    bool is_relocatable;                   /* other modules may use its external names */
    bool has_constants;                    /* some global is in SPACE_CONSTANT */
    bool had_assembly;                     /* if not, nobody need search for any */
    bool keeps_remarks;
    RemarkList remarks;
    uint32_t thread_limit; /* for ir/parallel.h; 0 for one on each processor */
};

/* Modules: module.c. Names are unique within a module. */

Module *module_new(Context *context, uint32_t architecture);
Function *module_add_function(Module *module, const Name *name);
Global *module_add_global(Module *module, const Name *name, Space space);
Function *module_find_function(const Module *module, const Name *name);
Global *module_find_global(const Module *module, const Name *name);

/* Whether a call made for one signature may go to a function with the other. */
bool signatures_match(const Signature *a, const Signature *b);

void signature_add_scalar(Arena *arena, Signature *signature, ValueType type, Narrowing narrowing);
void signature_set_scalar_result(Arena *arena, Signature *signature, ValueType type, Narrowing narrowing);

/* IR_VOID, the only piece's type, or IR_TUPLE. */
ValueType signature_result_type(const Signature *signature);

/* Where a kernel's parameter starts among them all; `parameter` may be their count, which gives their size. */
uint32_t signature_parameter_offset(const Signature *signature, uint32_t parameter);

/* Gives a function whose signature is complete its parameter values and its entry block. */
Block *function_define(Function *function);
Slot *function_add_slot(Function *function, uint32_t size, uint32_t alignment, const Variable *variable);

static inline bool function_is_defined(const Function *function) {
    return function->blocks.count;
}
static inline Block *function_entry(const Function *function) {
    return function->blocks.items[0];
}

/* Does nothing unless the module keeps remarks. The pass is the context's phase. */
void remark(const Function *function, bool done, Location location, const Variable *variable, const char *format, ...)
    PRINTF_LIKE(5, 6);

/* A list for each function, by index. */
RemarkList *remarks_by_function(const Module *module, Arena *arena);

/* What names what: reach.c. */

typedef struct Reach {
    FunctionList functions;
    GlobalList globals;
} Reach;

/* The function itself, and then the functions and globals that it names, directly or through others. */
Reach function_reach(Function *function, Arena *arena);

/* Drops the functions and globals that no kernel, host-visible global or exported name reaches. */
void module_remove_unused(Module *module);

/* Values: value.c. Equal floating values are the same pointer. */

Value *value_constant(Function *function, ValueType type, uint64_t bits);
Value *value_undefined(Function *function, ValueType type);
Value *value_global_address(Function *function, Global *global, int64_t offset);
Value *value_function_address(Function *function, Function *target);

/* A value in no block yet, with null operands. Most code wants ir/builder.h. */
Value *value_new(Function *function, Operation operation, uint32_t operand_count);
void value_set_operand(Value *user, uint32_t index, Value *value);
void value_append_operand(Function *function, Value *user, Value *value);
void value_replace_uses(Value *old, Value *replacement);

/* `before` is NULL for the end. A value that is in a block already is moved. */
void value_insert(Value *value, Block *block, Value *before);

/* Takes the value out of its block and lets go of its operands. For a terminator, see block_drop_terminator. */
void value_remove(Value *value);

/* Both at once; the replacement inherits the source variable if it has none. */
void value_replace(Value *old, Value *replacement);

/* The opcode's properties, made exact for a volatile or ordered access, a direct call and inline assembly. */
uint32_t particular_properties(const Value *value);
static inline uint32_t value_properties(const Value *value) {
    uint32_t properties = opcode_table[value->operation.opcode].properties;
    return properties & (IS_ACCESS | ORDERS_MEMORY) ? particular_properties(value) : properties;
}

static inline Value *operand(const Value *value, uint32_t index) {
    return value->operands[index].value;
}
static inline Opcode value_opcode(const Value *value) {
    return (Opcode)value->operation.opcode;
}
static inline ValueType value_type(const Value *value) {
    return (ValueType)value->operation.type;
}
static inline bool value_is(const Value *value, Opcode opcode) {
    return value->operation.opcode == opcode;
}
static inline bool value_is_floating(const Value *value) {
    return value->operation.opcode <= OP_FUNCTION_ADDRESS;
}
static inline bool value_has_flag(const Value *value, Flag flag) {
    return value->operation.flags & flag;
}
static inline bool value_has_one_use(const Value *value) {
    return value->uses && !value->uses->next;
}
static inline uint32_t use_index(const Use *use) {
    return (uint32_t)(use - use->user->operands);
}
static inline bool value_is_constant(const Value *value, uint64_t bits) {
    return value_is(value, OP_CONSTANT) && value->bits == bits;
}
static inline int64_t constant_signed(const Value *constant) {
    return value_type(constant) == IR_I32 ? (int32_t)constant->bits : constant->immediate;
}

/* Whether the value is the address of one of a kernel's aggregate parameters. */
static inline bool is_kernel_aggregate(const Function *function, const Value *value) {
    return value_is(value, OP_PARAMETER) && function->is_kernel &&
           function->signature.parameters.items[value->immediate].is_aggregate;
}

/* Whether it may go when nothing uses it. */
static inline bool value_is_removable(const Value *value) {
    return !(value_properties(value) & (WRITES_MEMORY | HAS_EFFECT | IS_TERMINATOR));
}

/* Values mostly lie in memory in the order of their block, so a walk can ask for those that it will need soon. That
 * halves its time once a module outgrows the cache. */
static inline void value_prefetch(const Value *value, bool forwards) {
    enum { CACHE_LINE = 64, LINES_PER_VALUE = 3, DISTANCE = 1024 };
    for (uintptr_t line = 0; line < LINES_PER_VALUE; line++)
        __builtin_prefetch((const void *)((uintptr_t)value + (forwards ? DISTANCE : -DISTANCE) + line * CACHE_LINE));
}

/* The body of these loops may remove or redirect the current item, but not the one after it. */
#define FOR_EACH_VALUE(value, block)                                                                                   \
    for (Value *value = (block)->first, *value##_next;                                                                 \
         value && (value_prefetch(value, true), value##_next = value->next, true); value = value##_next)
#define FOR_EACH_PHI(phi, block)                                                                                       \
    for (Value *phi = (block)->first, *phi##_next; phi && value_is(phi, OP_PHI) && (phi##_next = phi->next, true);     \
         phi = phi##_next)
#define FOR_EACH_USE(use, value)                                                                                       \
    for (Use *use = (value)->uses, *use##_next; use && (use##_next = use->next, true); use = use##_next)

/* Blocks and edges: block.c. Whoever adds an edge appends an operand to each phi of its target. */

Block *block_new(Function *function, const char *label);
Value *block_add_phi(Block *block, ValueType type);
Value *block_first_after_phis(const Block *block);
void block_add_edge(Block *from, Block *to);

/* The old target loses its phi operands for the edge. */
void block_redirect_edge(Block *from, uint32_t successor, Block *to);
void block_drop_terminator(Block *block);

/* Turns a branch into a jump to one of its successors. */
void block_keep_successor(Block *block, uint32_t successor);

/* For a branch whose condition is turned round. */
void block_swap_successors(Block *block);

/* These three keep phis right. The first moves `first` and all after it to a new block, leaving the old one with no
 * terminator. */
Block *block_split(Value *first);
Block *block_split_edge(Block *from, uint32_t successor);

/* Absorbs the block's only successor, which has no other predecessor and is left empty and unreachable. */
void block_merge_successor(Block *block);

static inline bool block_is_terminated(const Block *block) {
    return block->last && opcode_has(value_opcode(block->last), IS_TERMINATOR);
}

static inline uint32_t block_predecessor_index(const Block *block, const Block *predecessor) {
    return predecessor->places[predecessor->successors[0] != block];
}

static inline bool block_leads_to(const Block *from, const Block *to) {
    return (from->successor_count > 0 && from->successors[0] == to) ||
           (from->successor_count > 1 && from->successors[1] == to);
}

/* Where an operand is read: for a phi, at the end of the matching predecessor. */
static inline Block *use_block(const Use *use) {
    return value_is(use->user, OP_PHI) ? use->user->block->predecessors.items[use_index(use)] : use->user->block;
}
