/* What the parts of instruction selection share.
 *
 * Selection goes through each block once and gives each IR value its words: registers, immediates or places in a
 * constant bank. A pattern that covers several values just reads through the inner ones, and what was emitted for
 * those is removed afterwards if nothing else uses it. */
#pragma once

#include "codegen/sm90/select/routine.h"
#include "support/bits.h"

/* A value of 32 bits, or a predicate, has only `low`. Only a predicate is ever negated. */
typedef struct Words {
    MachineOperand low, high;
} Words;

typedef struct Selector {
    Routine *routine;
    const Placement *placement;
    Function *function;
    Code *code;
    Arena *arena;
    Words *words;           /* by value id */
    uint32_t *slot_offsets; /* by the id of a slot's address */
    CodeBlock **blocks;     /* by IR block index */
    VirtualList members;    /* of the virtual operands that are wider than a register */
    Map known;              /* constants in registers, and other invariants */
    Virtual return_address;
    MachineOperand saved_barriers[SM_BARRIER_COUNT];

    CodeBlock *block;
    CodeBlock *constant_block; /* where constants are put into registers: before the loop, if there is one */
    Location location;
    bool is_whole;                  /* see BlockConvergence */
    const Value *synchronized_mask; /* the lanes known to be together since some point in this block */
} Selector;

/* values.c */
Words words_of(Selector *selector, Value *value);
void define_extracts(Selector *selector, const Value *tuple, const Words *elements);
static inline MachineOperand word_of(Selector *selector, Value *value) {
    return words_of(selector, value).low;
}
static inline Words operand_words(Selector *selector, const Value *user, uint32_t index) {
    return words_of(selector, operand(user, index));
}
static inline MachineOperand operand_word(Selector *selector, const Value *user, uint32_t index) {
    return operand_words(selector, user, index).low;
}
static inline Words one_word(MachineOperand word) {
    return (Words){.low = word};
}
static inline bool is_immediate(MachineOperand word, uint32_t bits) {
    return word.kind == SM_IMMEDIATE && word.value == bits;
}
static inline bool is_wide(const Value *value) {
    return value_type_bits(value_type(value)) == 64;
}
static inline MachineOperand truth(bool is_true) {
    return is_true ? sm_predicate(SM_PT) : sm_negate(sm_predicate(SM_PT));
}
static inline Words constant_words(unsigned bank, uint32_t offset) {
    return (Words){sm_constant(bank, offset), sm_constant(bank, offset + 4)};
}

/* Whether `user` may take over the work of its operand `inner`, which has that opcode and no other use. */
static inline bool can_absorb(const Value *user, const Value *inner, Opcode opcode) {
    return value_is(inner, opcode) && inner->block == user->block && value_has_one_use(inner);
}

/* Whether the second operand is a constant below `limit`. */
static inline bool has_constant_count(const Value *shift, unsigned limit) {
    return value_is(operand(shift, 1), OP_CONSTANT) && operand(shift, 1)->bits < limit;
}

/* words/operands.c */
MachineOperand fresh_register(Selector *selector, unsigned width);
MachineOperand fresh_predicate(Selector *selector);

/* A virtual register or predicate that holds exactly this word. */
MachineOperand in_register(Selector *selector, MachineOperand word);

/* A value for a phi or a fixed node. A constant one is made wherever it turns out to be needed. */
Virtual as_virtual(Selector *selector, MachineOperand word);

/* One operand of 1, 2 or 4 words, in registers. */
MachineOperand register_vector(Selector *selector, const MachineOperand *words, unsigned count);

/* One operand for a value of either size; a pair stays in its constant bank if it can. */
MachineOperand whole(Selector *selector, Words words);
MachineOperand member(const Selector *selector, MachineOperand vector, unsigned index);
Words split(const Selector *selector, MachineOperand vector);

/* Moves into registers whichever sources the instruction cannot take as they are, and appends it to the block. */
Instruction *emit(Selector *selector, MachineInstruction *model);

/* The same, for a guarded instruction whose result keeps the value of the registers `old` where it does not run. */
Instruction *emit_over(Selector *selector, MachineInstruction *model, MachineOperand old);
/* The same, for an instruction whose first result is new and is returned. */
MachineOperand compute(Selector *selector, MachineInstruction *model);

/* The same, for one that is told apart by its first two sources. It is put in the block only once. */
MachineOperand compute_once(Selector *selector, MachineInstruction *model);
/* The same, for one that does not change in the innermost loop. It is put with the constants. */
MachineOperand compute_invariant(Selector *selector, MachineInstruction *model);

/* The same, for one that must be kept, and in its order among such. */
Instruction *perform(Selector *selector, MachineInstruction *model);

#define COMPUTE(selector, name, ...) compute(selector, &(MachineInstruction){.opcode = name, __VA_ARGS__})
#define PERFORM(selector, name, ...) perform(selector, &(MachineInstruction){.opcode = name, __VA_ARGS__})

/* The first source is always a register, so a commutative instruction is better off with a constant second. Returns
 * whether it swapped them. */
bool put_register_first(MachineOperand *a, MachineOperand *b);

void append_instruction(Selector *selector, Instruction *instruction);
uint32_t fresh_label(Selector *selector);

/* words/arithmetic.c */
MachineOperand add_three(Selector *selector, MachineOperand a, MachineOperand b, MachineOperand c);
MachineOperand multiply_add(Selector *selector, MachineOperand a, MachineOperand b, MachineOperand c);
MachineOperand add_words(Selector *selector, MachineOperand a, MachineOperand b);
Words add_pairs(Selector *selector, Words a, Words b);
Words multiply_pairs(Selector *selector, Words a, Words b, Words addend);
Words multiply_high(Selector *selector, Words a, Words b); /* unsigned */
Words subtract_pairs(Selector *selector, Words a, Words b);
Words multiply_wide(Selector *selector, bool is_signed, MachineOperand a, MachineOperand b, Words addend);

/* words/logic.c */
enum { INPUTS = 3, ALL_ROWS = 0xff };

static const uint8_t input_tables[INPUTS] = {TABLE_A, TABLE_B, TABLE_C};

/* The predicate that an outcome is combined with; none by default. */
typedef struct Combination {
    MachineCombine operation;
    MachineOperand other;
} Combination;

unsigned arrange_inputs(unsigned table, MachineOperand inputs[INPUTS]);
MachineOperand compare_and_combine(Selector *selector, MachineFunction condition, bool is_signed, Words a, Words b,
                                   Combination with);
MachineOperand combine_bits(Selector *selector, unsigned table, MachineOperand a, MachineOperand b, MachineOperand c);
MachineOperand combine_predicates(Selector *selector, unsigned table, MachineOperand a, MachineOperand b,
                                  MachineOperand c);
MachineOperand mask_bits(Selector *selector, MachineOperand word, MachineOperand mask);
MachineOperand compare_integers(Selector *selector, MachineFunction condition, bool is_signed, Words a, Words b);
Words choose(Selector *selector, MachineOperand condition, Words if_true, Words if_false);

/* memory/addresses.c */
typedef struct Address {
    Words base; /* absent for none */
    int64_t offset;
} Address;

Address find_address(Selector *selector, const Value *access);
Address add_offset_to_base(Selector *selector, Address address);
/* An instruction with the access's address and guard, and the operand for data that it is to write. */
MachineInstruction addressed(Selector *selector, const Value *access, MachineOpcode opcode);
MachineOperand data_operand(Selector *selector, const MachineOperand *words, unsigned count);
MachineOrder scope_order(MemoryScope scope);

/* Each of these selects one family of operations. */

Words select_arithmetic(Selector *selector, Value *value); /* integer.c */
Words select_bits(Selector *selector, Value *value);       /* bits.c */
Words select_logic(Selector *selector, Value *value);      /* logic.c */
Words select_comparison(Selector *selector, Value *value); /* logic.c */
Words select_choice(Selector *selector, Value *value);     /* logic.c */
Words select_float(Selector *selector, Value *value);      /* float.c */
Words select_half(Selector *selector, Value *value);       /* halves.c */
Words select_conversion(Selector *selector, Value *value); /* float.c */
Words select_window(Selector *selector, Value *value);     /* memory/accesses.c */
Words select_access(Selector *selector, Value *value);     /* memory/accesses.c */
Words select_atomic(Selector *selector, Value *atomic);    /* memory/atomics.c */
Words select_position(Selector *selector, Value *value);   /* warp.c */
Words select_collective(Selector *selector, Value *value); /* warp.c */
Words select_call(Selector *selector, Value *value);       /* calls.c */

void select_entry(Selector *selector);
void select_return(Selector *selector, const Value *value);
void select_fence(Selector *selector, MachineFunction kind, MemoryScope scope, bool acquires);

/* Pieces that several families use. */

MachineOperand sign_word(Selector *selector, MachineOperand word);

/* carries.c: returns false for a sum that has no carry in or out. It gives its carry out a word too. */
bool select_carrying_sum(Selector *selector, const Value *sum, Words *result);
/* memory/atomics.c: whether it is a compare-and-swap that gives 1 or 0, for whether it stored, and not the old value.
 */
bool is_spinning_swap(const Value *value);
/* 64 bits out of two values side by side: a rotation, for instance. */
bool is_pair_funnel(const Value *value);
Words select_pair_funnel(Selector *selector, const Value *value);

/* One or two bytes of a word, extended. A narrowing takes in a right shift by whole bytes that leaves `size` of them.
 */
MachineOperand extract_bytes(Selector *selector, MachineOperand word, unsigned first, Narrowing narrowing);
unsigned bytes_shifted_out(const Value *value, unsigned size);
Words select_narrowing(Selector *selector, const Value *value, Narrowing narrowing);

/* A float source of either size, with the negations and absolute values around it folded in. */
MachineOperand float_source(Selector *selector, const Value *user, uint32_t index);
MachineRounding rounding_of(const Value *value);
MachineType float_type(ValueType type);

/* halves.c: a permutation that makes a pair of two low halves, and a comparison of two halves widened to floats. */
bool joins_halves(const Value *value);
MachineOperand select_joined_halves(Selector *selector, const Value *pair);
bool find_compared_halves(Selector *selector, const Value *comparison, MachineOperand halves[2]);

MachineOperand read_special(Selector *selector, MachineSpecialRegister number); /* one that never changes */

/* Over the lanes that are active. */
MachineOperand ballot(Selector *selector, MachineOperand predicate);
MachineOperand reduce_lanes(Selector *selector, MachineModifiers modifiers, MachineOperand word, MachineOperand guard);

/* Reads `size` bytes, at most 8, from a constant bank. `index` may be absent. */
Words read_constant(Selector *selector, MachineOperand place, MachineOperand index, unsigned size, Narrowing narrowing,
                    MachineOperand guard);
