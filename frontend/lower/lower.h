/* Lowering: from checked trees to IR. Shared by the files of this folder.
 *
 * A scalar variable whose address is never taken becomes SSA values at once; anything else gets a slot. A bool is a
 * predicate, and a narrow integer an i32 that is kept extended. */
#pragma once

#include "frontend/check/expressions/expressions.h"
#include "ir/builder.h"
#include "ir/ssa.h"

/* Where a variable is kept. */
typedef struct Home {
    SsaVariable *variable;
    Value *address;
    Space space;
    Global *global;
    const Variable *source;
    SsaVariable *is_constructed; /* for a temporary that is destroyed only if it was made */
} Home;

/* What a glvalue designates: a variable, or memory. */
typedef struct {
    SsaVariable *variable;
    Value *address;
    Space space;
    int64_t offset;
    uint32_t alignment; /* of the address plus the offset */
    const Field *bit_field;
    bool is_volatile;
} Lvalue;

typedef struct {
    Checker *checker;
    Module *module;
    const FrontendOptions *options;
    Routines routines;      /* that have a function, and want its body */
    Global *dynamic_shared; /* that every extern __shared__ array is */
    uint32_t renamed_count;

    /* The function being lowered. */
    Routine *routine;
    Builder *builder;
    SsaBuilder ssa;
    Block *latest_label; /* counts as reachable, since jumps to it may yet come */
    Lvalue result;
    Value *old[2];
    Objects temporaries; /* that need destroying, in the order of their making */
} Lowerer;

/* Functions and globals: module.c */

Function *lower_reference(Lowerer *lowerer, Routine *routine, Location use);
Global *lower_global(Lowerer *lowerer, Object *object, Location use);
/* Lowers the bodies of all the functions referred to so far, and of those that they refer to. */
void lower_pending_functions(Lowerer *lowerer);
/* NULL for what the user did not name. */
const Variable *source_variable(Lowerer *lowerer, Object *object);
Home *home_of(Lowerer *lowerer, Object *object);

/* Memory: memory.c */

ValueType lowered_type(const CType *type);
Narrowing lowered_narrowing(const CType *type);
Lvalue object_place(Lowerer *lowerer, Object *object, Location use);
Lvalue new_stack_place(Lowerer *lowerer, const CType *type, uint32_t alignment, const Variable *variable);
Lvalue pointed_place(Value *pointer, const CType *type);
Lvalue part_at(Lvalue whole, int64_t offset, const Field *field);
Value *generic_address(Lowerer *lowerer, Lvalue place);
Value *load_scalar(Lowerer *lowerer, Lvalue place, const CType *type);
/* Returns what loading would then give, which for a bit-field is not always `value`. */
Value *store_scalar(Lowerer *lowerer, Lvalue place, const CType *type, Value *value);
/* For a value as memory holds it: never a predicate. */
Value *load_bits(Lowerer *lowerer, Lvalue place, ValueType type, Narrowing narrowing);
void store_bits(Lowerer *lowerer, Lvalue place, Narrowing narrowing, Value *value);
void copy_bytes(Lowerer *lowerer, Lvalue to, Lvalue from, uint64_t size);
void clear_bytes(Lowerer *lowerer, Lvalue place, uint64_t size);

/* Scalars: arithmetic.c */

Value *lower_constant(Lowerer *lowerer, const Expression *constant);
Value *lower_conversion(Lowerer *lowerer, Value *value, const CType *from, const CType *to);
Value *lower_unary(Lowerer *lowerer, const Expression *expression, Value *value);
Value *lower_binary(Lowerer *lowerer, const Expression *expression, Value *left, Value *right);
/* An address of either width plus `index` times `scale`. */
Value *lower_offset(Lowerer *lowerer, Value *address, Value *index, const CType *index_type, int64_t scale);
/* `result` is the operation's C type. */
Value *lower_operation(Lowerer *lowerer, const char *mnemonic, const CType *result, Value **operands, uint32_t count);
/* Between a bool's two forms; other values pass through. */
Value *as_bits(Lowerer *lowerer, Value *value);
Value *from_bits(Lowerer *lowerer, Value *value, const CType *type);

/* Expressions: expression.c */

Value *lower_value(Lowerer *lowerer, const Expression *expression);
Lvalue lower_place(Lowerer *lowerer, const Expression *expression);
void lower_into(Lowerer *lowerer, const Expression *expression, Lvalue destination);
void lower_effects(Lowerer *lowerer, const Expression *expression);
void lower_condition(Lowerer *lowerer, const Expression *condition, Block *if_true, Block *if_false);

/* The calling convention: call.c */

void lower_signature(Lowerer *lowerer, Signature *signature, const CType *type, bool has_self, bool is_kernel);
void receive_parameters(Lowerer *lowerer);
void lower_thunk(Lowerer *lowerer);
/* `value` is a scalar result, or NULL for one that is void, undefined or already in the result's place. */
void lower_return(Lowerer *lowerer, Value *value);
Value *lower_call(Lowerer *lowerer, const Expression *call, Lvalue destination);
/* The mnemonic in its __kcc_operation. */
const char *bound_operation(Lowerer *lowerer, const Routine *routine);

/* Statements: statement.c */

void lower_body(Lowerer *lowerer);
/* Runs a block's statements but leaves its variables alive; end_block then destroys them. */
void begin_block(Lowerer *lowerer, const Statement *block);
void end_block(Lowerer *lowerer, const Statement *block);

static inline Block *new_block(Lowerer *lowerer, const char *label) {
    return block_new(lowerer->builder->function, label);
}
/* Goes on in a block whose predecessors are all known. */
void resume_in(Lowerer *lowerer, Block *block);
/* Jumps, unless the current block cannot be reached. */
void jump_to(Lowerer *lowerer, Block *target);
void branch_on(Lowerer *lowerer, Value *condition, Block *if_true, Block *if_false);
