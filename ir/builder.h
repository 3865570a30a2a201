/* The one door through which values enter a function: each is simplified, looked up among its equals, and only
 * then inserted. So a build function may return any existing value, a constant for instance. */
#pragma once

#include "ir/ir.h"

/* A value that has not been made yet. */
typedef struct Recipe {
    Operation operation; /* the builder fills in `source`, except for a load, and `type` where the shape fixes it */
    int64_t immediate;
    void *target;
    Value **operands;
    uint32_t operand_count;
} Recipe;

typedef struct Builder {
    Function *function;
    Block *block;
    Value *before;     /* NULL for the end of the block */
    Location location; /* given to each new value */
    bool simplifies;   /* the module's setting, to begin with */

    Arena *arena;
    struct Numbered *table;
    uint32_t table_count, table_capacity, epoch;
    uint32_t fold_depth;
} Builder;

/* The table of known values lives in `arena`, usually the context's scratch arena. */
void builder_initialize(Builder *builder, Function *function, Arena *arena);

/* Moves anywhere, and forgets the known values. */
void builder_move(Builder *builder, Block *block, Value *before);

/* Moves, and remembers. Known values are then reused if they are in this block (the caller has not moved backwards in
 * it), or in one that dominates it while the function's dominators are up to date. For walks down the dominator tree.
 */
void builder_advance(Builder *builder, Block *block, Value *before);

/* The operand array may be reordered. */
Value *build(Builder *builder, Recipe *recipe);

/* For an existing value: advances to it and returns something simpler or earlier that can replace it,
 * or else the value itself, which becomes known and may have been made canonical in place. */
Value *builder_simplify(Builder *builder, Value *value);

/* A copy of a value that is neither phi nor terminator, with other operands; it keeps location and variable. */
Value *build_copy_of(Builder *builder, const Value *model, Value **operands);

/* Takes as many of a, b and c as are not NULL. If `operation.type` is void, the result's type follows from the shape.
 */
Value *build_operation(Builder *builder, Operation operation, Value *a, Value *b, Value *c);

static inline Value *build_nullary(Builder *builder, Opcode opcode) {
    return build_operation(builder, (Operation){.opcode = opcode}, NULL, NULL, NULL);
}
static inline Value *build_unary(Builder *builder, Opcode opcode, Value *a) {
    return build_operation(builder, (Operation){.opcode = opcode}, a, NULL, NULL);
}
static inline Value *build_binary(Builder *builder, Opcode opcode, Value *a, Value *b) {
    return build_operation(builder, (Operation){.opcode = opcode}, a, b, NULL);
}
static inline Value *build_flagged(Builder *builder, Opcode opcode, unsigned flags, Value *a, Value *b) {
    return build_operation(builder, (Operation){.opcode = opcode, .flags = flags}, a, b, NULL);
}
static inline Value *build_select(Builder *builder, Value *condition, Value *if_true, Value *if_false) {
    return build_operation(builder, (Operation){.opcode = OP_SELECT}, condition, if_true, if_false);
}
static inline Value *build_i32(Builder *builder, uint32_t bits) {
    return value_constant(builder->function, IR_I32, bits);
}
static inline Value *build_i64(Builder *builder, uint64_t bits) {
    return value_constant(builder->function, IR_I64, bits);
}
static inline Value *build_predicate(Builder *builder, bool truth) {
    return value_constant(builder->function, IR_PREDICATE, truth);
}

/* The constant takes the type that the shape asks for. */
Value *build_with_constant(Builder *builder, Opcode opcode, Value *a, uint64_t bits);
Value *build_not(Builder *builder, Value *value);

/* These return their operand where there is nothing to do. */
Value *build_bitcast(Builder *builder, ValueType type, Value *value);
Value *build_narrowed(Builder *builder, Narrowing narrowing, Value *value); /* what storing and loading it would give */
Value *build_to_generic(Builder *builder, Space space, Value *address);
Value *build_from_generic(Builder *builder, Space space, Value *address);

/* `access` holds the modifiers and, for a load, the data's type in `source`. */
Value *build_load(Builder *builder, Operation access, Value *address, int64_t offset);
Value *build_store(Builder *builder, Operation access, Value *address, int64_t offset, Value *data);

/* Goes right after its tuple, wherever the builder is. Of a value that is no tuple, element 0 is the value. */
Value *build_extract(Builder *builder, Value *tuple, uint32_t index);
uint32_t tuple_size(const Value *tuple);
ValueType tuple_element_type(const Value *tuple, uint32_t index);

Value *build_call(Builder *builder, Function *callee, Value **arguments);
const Signature *call_signature(const Value *call);

/* The type of an inline assembly operand with this constraint letter. */
ValueType constraint_type(char constraint);

/* Terminators are never simplified, but that a branch to one block both ways is a jump. */
void build_jump(Builder *builder, Block *target);
void build_branch(Builder *builder, Value *condition, Block *if_true, Block *if_false);
void build_return(Builder *builder, Value **pieces, uint32_t count);

/* Leads all of a function's returns to one. */
void function_merge_returns(Function *function, Arena *arena);
