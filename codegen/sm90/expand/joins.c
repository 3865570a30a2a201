/* For the expansions that branch: the ways meet again at a phi. */
#include "codegen/sm90/expand/expander.h"

Value *replace_with_phi(Value *value) {
    Value *phi = block_add_phi(block_split(value), value_type(value));
    phi->location = value->location;
    phi->variable = value->variable;
    value_replace_uses(value, phi);
    return phi;
}

void jump_with(Builder *builder, Value *phi, Value *incoming) {
    build_jump(builder, phi->block);
    value_append_operand(builder->function, phi, incoming);
}
