/* The families of rewrite rules behind fold(), and their vocabulary.
 *
 * A rule is exact: it changes no bit of a result that the program may rely on. Folding ends because every rule either
 * removes an operation or moves towards the canonical form: a constant is the second operand and the outermost addend,
 * subtracting a constant is adding, and multiplying by a power of two is shifting. */
#pragma once

#include "ir/analysis/values/range.h"
#include "ir/fold/fold.h"

/* A recipe, unpacked. Missing operands are NULL. */
typedef struct Term {
    Builder *builder;
    Operation operation;
    Opcode opcode;
    ValueType type;
    Value *a, *b, *c;
} Term;

Value *fold_arithmetic(const Term *term);
Value *fold_bitwise(const Term *term);
Value *fold_bytes(const Term *term);
Value *fold_conversion(const Term *term);
Value *fold_comparison(const Term *term);
Value *fold_select(const Term *term);
Value *fold_float(const Term *term);
Value *fold_pointer_add(const Term *term);
Value *fold_access(Builder *builder, Recipe *recipe);

static inline bool is_constant(const Value *value) {
    return value_is(value, OP_CONSTANT);
}
static inline bool is_all_ones(const Value *value) {
    return value_is_constant(value, type_mask(value_type(value)));
}

/* Whether the value is `opcode` applied to something and a constant. */
static inline bool is_with_constant(const Value *value, Opcode opcode) {
    return value_is(value, opcode) && is_constant(operand(value, 1));
}
static inline bool is_not(const Value *value) {
    return value_is(value, OP_XOR) && is_all_ones(operand(value, 1));
}
static inline bool selects_constants(const Value *value) {
    return value_is(value, OP_SELECT) && is_constant(operand(value, 1)) && is_constant(operand(value, 2));
}
static inline bool is_widened_truth(const Value *value) {
    return value_is(value, OP_SELECT) && value_is_constant(operand(value, 1), 1) &&
           value_is_constant(operand(value, 2), 0);
}
static inline bool is_extension(const Value *value) {
    return value_is(value, OP_EXTEND_S) || value_is(value, OP_EXTEND_U);
}
static inline bool is_negation(const Value *value) {
    return value_is(value, OP_SUB) && value_is_constant(operand(value, 0), 0);
}

static inline Value *constant_like(const Term *term, const Value *model, uint64_t bits) {
    return value_constant(term->builder->function, value_type(model), bits & type_mask(value_type(model)));
}
static inline Value *constant_result(const Term *term, uint64_t bits) {
    return value_constant(term->builder->function, term->type, bits & type_mask(term->type));
}

/* The i32 whose extension of this kind is the i64 value, if that takes no new operation; else NULL. */
Value *unextended(const Term *term, Value *value, bool is_signed);
