/* Brings a widening multiplication by a constant back from another block to each address that adds it. The two are then
 * one instruction, where a hoisted product would hold two registers and its addition would take two instructions. */
#include "passes/pass.h"

static bool is_scaled_index(const Value *value) {
    return (value_is(value, OP_MUL_WIDE_S) || value_is(value, OP_MUL_WIDE_U)) &&
           value_is(operand(value, 1), OP_CONSTANT);
}

bool rescale_indices(Pass *pass) {
    Builder *builder = &pass->builder;
    bool changed = false;
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (address, block) {
            Value *product = value_is(address, OP_POINTER_ADD) ? operand(address, 1) : NULL;
            if (!product || !is_scaled_index(product) || product->block == block) continue;
            builder_move(builder, block, address);
            value_set_operand(address, 1,
                              build_copy_of(builder, product, (Value *[]){operand(product, 0), operand(product, 1)}));
            if (!product->uses) value_remove(product);
            changed = true;
        }
    return changed;
}
