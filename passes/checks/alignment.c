/* Decides whether an address is aligned by a test that is the same for all threads and all trips of outer loops.
 *
 * The test is not of the address but of its ingredients: `a + 4 * (row * n)` is aligned for every row if `a` and `4 *
 * n` are. So a warp never splits over it, and it can be hoisted out of a nest. */
#include "passes/checks/alignment.h"

#include "ir/analysis/values/range.h"
#include "passes/edit/access.h"
#include "passes/loops/bounds.h"

enum { MAX_STEPS = 64 };

typedef struct Ingredients {
    Builder *builder;
    Value *stray_bits;
    unsigned width;
    uint64_t constant;
    int steps_left;
} Ingredients;

static bool add_tested(Ingredients *ingredients, Value *value, uint64_t factor) {
    Builder *builder = ingredients->builder;
    if (value_type(value) == IR_I64) value = build_unary(builder, OP_TRUNCATE, value);
    value = build_with_constant(builder, OP_MUL, value, alignment_of(factor));
    ingredients->stray_bits = build_binary(builder, OP_OR, ingredients->stray_bits, value);
    return true;
}

static bool add_ingredient(Ingredients *ingredients, Value *value, uint64_t factor, bool is_pointer);

/* An outer loop's counter keeps the alignment of its start if its step has it too. */
static bool add_counter(Ingredients *ingredients, Value *phi, uint64_t factor, bool is_pointer) {
    for (uint32_t i = 0; i < 2 && phi->operand_count == 2; i++) {
        const Value *next = operand(phi, i);
        if ((!value_is(next, OP_ADD) && !value_is(next, OP_POINTER_ADD)) || operand(next, 0) != phi) continue;
        /* A step that the loop computes may not be there yet. */
        const Block *step_block = operand(next, 1)->block;
        if (step_block && step_block->index >= phi->block->index) return false;
        uint64_t before = ingredients->constant;
        if (!add_ingredient(ingredients, operand(next, 1), factor, false)) return false;
        return (ingredients->constant - before) % ingredients->width == 0 &&
               add_ingredient(ingredients, operand(phi, !i), factor, is_pointer);
    }
    return false;
}

static bool add_product(Ingredients *ingredients, Value *product, uint64_t factor) {
    for (uint32_t i = 2; i--;) {
        if (is_steady(operand(product, i))) return add_tested(ingredients, operand(product, i), factor);
    }
    return false;
}

static bool add_ingredient(Ingredients *ingredients, Value *value, uint64_t factor, bool is_pointer) {
    if (value_is(value, OP_CONSTANT)) ingredients->constant += factor * value->bits;
    if (value_is(value, OP_CONSTANT) ||
        alignment_of(factor) * alignment_of(value_possible_bits(value)) >= ingredients->width)
        return true;
    if (--ingredients->steps_left < 0) return false;
    int64_t scale;
    switch (value_opcode(value)) {
    case OP_ADD:
    case OP_POINTER_ADD:
    case OP_SUB:
        return add_ingredient(ingredients, operand(value, 0), factor, is_pointer && value_is(value, OP_POINTER_ADD)) &&
               add_ingredient(ingredients, operand(value, 1), value_is(value, OP_SUB) ? -factor : factor, false);
    case OP_EXTEND_S:
    case OP_EXTEND_U:
    case OP_TRUNCATE: return add_ingredient(ingredients, operand(value, 0), factor, false);
    case OP_PHI: return add_counter(ingredients, value, factor, is_pointer);
    case OP_MUL:
    case OP_MUL_WIDE_S:
    case OP_MUL_WIDE_U:
        if (!value_is(operand(value, 1), OP_CONSTANT)) return add_product(ingredients, value, factor);
        return add_ingredient(ingredients, operand(value, 0), factor * operand(value, 1)->bits, false);
    default:
        if (value_is_scaled(value, &scale))
            return add_ingredient(ingredients, operand(value, 0), factor * (uint64_t)scale, false);
        /* A pointer from anywhere is likely to be the start of an allocation. */
        return (is_pointer || is_steady(value)) && add_tested(ingredients, value, factor);
    }
}

bool find_alignment(Builder *builder, Value *address, unsigned width, Alignment *alignment) {
    Ingredients ingredients = {
        .builder = builder, .width = width, .stray_bits = build_i32(builder, 0), .steps_left = MAX_STEPS};
    if (!add_ingredient(&ingredients, address, 1, true)) return false;
    *alignment = (Alignment){build_with_constant(builder, OP_AND, ingredients.stray_bits, width - 1),
                             ingredients.constant % width};
    return true;
}
