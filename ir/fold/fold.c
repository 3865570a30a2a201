/* Replaces an operation on constants by its value. */
#include "ir/fold/fold.h"

#include "ir/evaluate.h"

Value *fold(Builder *builder, Recipe *recipe) {
    Opcode opcode = recipe->operation.opcode;
    if (!opcode_has(opcode, IS_PURE) || opcode_has(opcode, IS_ON_DEVICE | IS_APPROXIMATE)) return NULL;
    uint64_t operands[3];
    for (uint32_t i = 0; i < recipe->operand_count; i++) {
        if (!value_is(recipe->operands[i], OP_CONSTANT)) return NULL;
        operands[i] = recipe->operands[i]->bits;
    }
    return value_constant(builder->function, recipe->operation.type, evaluate(&recipe->operation, operands));
}
