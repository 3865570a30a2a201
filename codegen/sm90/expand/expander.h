/* What the files of this folder share. */
#pragma once

#include "codegen/sm90/expand/expand.h"
#include "ir/expand/quick_floats.h"
#include "ir/expand/shorthand.h"

/* The quick forms compute what depends only on the divisor at `outside`, which may lie before a loop.
 * The general forms take the operands of a division, or the one of a root. */
QuickForm quick_integer_division(Builder *builder, Block *outside, Opcode opcode, Value *a, Value *b);
Value *general_integer_division(Builder *builder, Opcode opcode, Value *a, Value *b);
Value *expand_signed_high_product(Builder *builder, Value *a, Value *b);

/* The quick one rounds to nearest. A reciprocal has no `a`. */
QuickForm quick_float_division(Builder *builder, Block *outside, Value *a, Value *b);

/* The body of a function, from which it may return early. */
Value *general_float_division(Builder *builder, Operation operation, Value *a, Value *b);
Value *general_root(Builder *builder, Operation operation, Value *x);

/* NULL where the hardware's instruction does. */
Value *expand_approximation(Builder *builder, const Value *value);
Value *expand_float_conversion(Builder *builder, const Value *value);

bool needs_atomic_expansion(const Value *atomic);
void expand_atomic(Builder *builder, Value *atomic);

typedef struct Dispatchers {
    bool has_targets;
    VECTOR(Function *) targets, made;
} Dispatchers;

void expand_indirect_call(Builder *builder, Dispatchers *dispatchers, Value *call);

/* Splits the value's block before it, and returns a phi, with no operands yet, that has taken over its uses. */
Value *replace_with_phi(Value *value);

/* Jumps to the phi's block, with `incoming` for it. */
void jump_with(Builder *builder, Value *phi, Value *incoming);

/* Where a builder was before enter_block took it to the end of another block. */
typedef struct Place {
    Block *block;
    Value *before;
} Place;

static inline Place enter_block(Builder *builder, Block *block) {
    Place place = {builder->block, builder->before};
    if (block != builder->block) builder_advance(builder, block, block->last);
    return place;
}
static inline void return_to(Builder *builder, Place place) {
    builder_advance(builder, place.block, place.before);
}
