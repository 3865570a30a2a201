/* Evaluates operations on constants, and hands the others to their family of rules. */
#include "ir/evaluate.h"
#include "ir/fold/rules.h"

/* Any bits will do for an undefined operand, and zero folds best. Returns the value if all operands are constants. */
static Value *fold_constants(Builder *builder, Recipe *recipe) {
    uint64_t bits[3];
    uint32_t constants = 0;
    for (Value **input = recipe->operands; input < recipe->operands + recipe->operand_count; input++) {
        if (value_is(*input, OP_UNDEFINED) && recipe->operation.opcode != OP_SELECT)
            *input = value_constant(builder->function, value_type(*input), 0);
        if (is_constant(*input)) bits[constants++] = (*input)->bits;
    }
    if (constants < recipe->operand_count || opcode_has(recipe->operation.opcode, IS_ON_DEVICE | IS_APPROXIMATE))
        return NULL;
    return value_constant(builder->function, recipe->operation.type, evaluate(&recipe->operation, bits));
}

/* An operation on a single 16-bit float ignores the high half of its operands. */
static void unmask_halves(Recipe *recipe) {
    Opcode opcode = recipe->operation.opcode;
    if (!((opcode >= OP_HALF_ADD && opcode <= OP_HALF_MAX) || opcode == OP_FROM_HALF) ||
        recipe->operation.flags & FLAG_PAIR)
        return;
    for (Value **input = recipe->operands; input < recipe->operands + recipe->operand_count; input++)
        if (value_is(*input, OP_AND) && value_is_constant(operand(*input, 1), UINT16_MAX)) *input = operand(*input, 0);
}

static Value *fold_term(const Term *term) {
    Opcode opcode = term->opcode;
    if (opcode == OP_SELECT) return fold_select(term);
    if (opcode == OP_POINTER_ADD) return fold_pointer_add(term);
    if (opcode >= OP_ADD && opcode <= OP_ABS) return fold_arithmetic(term);
    if (opcode == OP_PERMUTE) return fold_bytes(term);
    if (opcode >= OP_AND && opcode <= OP_SHR_U) {
        Value *simpler = fold_bitwise(term);
        return simpler ? simpler : fold_bytes(term);
    }
    if (opcode >= OP_EQ && opcode <= OP_LE_U) return fold_comparison(term);
    if (opcode_table[opcode].types == CLASS_FLOAT) return fold_float(term);
    return fold_conversion(term);
}

Value *fold(Builder *builder, Recipe *recipe) {
    Opcode opcode = recipe->operation.opcode;
    if (opcode_has(opcode, IS_ACCESS)) return fold_access(builder, recipe);
    if (!opcode_has(opcode, IS_PURE) || !recipe->operand_count) return NULL;

    Value **operands = recipe->operands;
    bool has_floating = false;
    for (uint32_t i = 0; i < recipe->operand_count; i++) has_floating |= value_is_floating(operands[i]);
    if (has_floating) {
        if (opcode == OP_BITCAST && value_is(operands[0], OP_UNDEFINED))
            return value_undefined(builder->function, recipe->operation.type);
        Value *constant = fold_constants(builder, recipe);
        if (constant) return constant;
        if (opcode_has(opcode, IS_COMMUTATIVE) && is_constant(operands[0]) && !is_constant(operands[1])) {
            Value *first = operands[0];
            operands[0] = operands[1];
            operands[1] = first;
        }
    }
    /* The commonest operation of all has no rules. */
    if (opcode == OP_FMA) return NULL;
    unmask_halves(recipe);
    return fold_term(&(Term){
        .builder = builder,
        .operation = recipe->operation,
        .opcode = opcode,
        .type = recipe->operation.type,
        .a = operands[0],
        .b = recipe->operand_count > 1 ? operands[1] : NULL,
        .c = recipe->operand_count > 2 ? operands[2] : NULL,
    });
}
