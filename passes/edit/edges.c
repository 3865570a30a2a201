/* Gathering edges, and duplicating a block for one of them. */
#include "passes/edit/edges.h"

#include "ir/ssa.h"

void redirect_edge_like(Block *from, uint32_t successor, Block *to, const Block *model) {
    uint32_t index = block_predecessor_index(to, model);
    FOR_EACH_PHI (phi, to) value_append_operand(from->function, phi, operand(phi, index));
    block_redirect_edge(from, successor, to);
}

Block *gather_predecessors(Pass *pass, Block *block, const BlockList *predecessors) {
    Function *function = pass->function;
    Block *gathered = block_new(function, NULL);
    gathered->is_cold = block->is_cold;
    FOR_EACH_PHI (phi, block) {
        Value *merged = phi_operand_from(phi, predecessors->items[0]);
        bool differs = false;
        FOR_EACH (Block *, predecessor, predecessors) differs |= phi_operand_from(phi, predecessor) != merged;
        if (differs) {
            merged = block_add_phi(gathered, value_type(phi));
            merged->variable = phi->variable;
            FOR_EACH (Block *, predecessor, predecessors)
                value_append_operand(function, merged, phi_operand_from(phi, predecessor));
        }
        value_append_operand(function, phi, merged);
    }
    builder_move(&pass->builder, gathered, NULL);
    pass->builder.location = predecessors->items[0]->last->location;
    build_jump(&pass->builder, block);
    FOR_EACH (Block *, predecessor, predecessors)
        block_redirect_edge(predecessor, successor_index(predecessor, block), gathered);
    return gathered;
}

static Value *duplicate_of(const Map *copies, Value *value) {
    Value *copy = map_get_pointer(copies, value);
    return copy ? copy : value;
}

static Value *duplicate_value(Pass *pass, const Map *copies, const Value *value) {
    Value **operands = NEW_ARRAY(pass->arena, Value *, value->operand_count);
    for (uint32_t i = 0; i < value->operand_count; i++) operands[i] = duplicate_of(copies, operand(value, i));
    return build_copy_of(&pass->builder, value, operands);
}

static void duplicate_branch(Pass *pass, const Map *copies, const Block *block) {
    Value *condition = duplicate_of(copies, operand(block->last, 0));
    bool is_decided = value_is(condition, OP_CONSTANT);
    for (uint32_t i = 0; i < 2; i++) {
        if (is_decided && i == condition->bits) continue;
        FOR_EACH_PHI (phi, block->successors[i])
            value_append_operand(pass->function, phi, duplicate_of(copies, phi_operand_from(phi, block)));
    }
    pass->builder.location = block->last->location;
    if (is_decided)
        build_jump(&pass->builder, block->successors[!condition->bits]);
    else
        build_branch(&pass->builder, condition, block->successors[0], block->successors[1]);
}

typedef struct Repair {
    Value *user;
    uint32_t index;
    SsaVariable *variable;
} Repair;

void duplicate_into_predecessor(Pass *pass, Block *block, Block *predecessor) {
    Map copies = {0};
    FOR_EACH_PHI (phi, block) map_put_pointer(pass->arena, &copies, phi, phi_operand_from(phi, predecessor));
    block_drop_terminator(predecessor);

    /* Each value now has two definitions, and every use that either may reach must be told which. */
    SsaBuilder ssa;
    ssa_initialize(&ssa, pass->function, pass->arena);
    VECTOR(Repair) repairs = {0};
    builder_move(&pass->builder, predecessor, NULL);
    for (Value *value = block->first; value != block->last; value = value->next) {
        if (!value_is(value, OP_PHI))
            map_put_pointer(pass->arena, &copies, value, duplicate_value(pass, &copies, value));
        SsaVariable *variable = NULL;
        FOR_EACH_USE (use, value) {
            if (use_block(use) == block) continue;
            if (!variable) variable = ssa_new_variable(&ssa, value_type(value), value->variable);
            vector_push(pass->arena, &repairs, (Repair){use->user, use_index(use), variable});
        }
        if (!variable) continue;
        ssa_write(&ssa, variable, block, value);
        ssa_write(&ssa, variable, predecessor, duplicate_of(&copies, value));
    }
    duplicate_branch(pass, &copies, block);
    FOR_EACH (Repair, repair, &repairs)
        value_set_operand(repair.user, repair.index,
                          ssa_read(&ssa, repair.variable, use_block(&repair.user->operands[repair.index])));
    ssa_finish(&ssa);
}

Block *split_before(Pass *pass, Value *value) {
    Block *block = value->block, *rest = block_split(value);
    builder_move(&pass->builder, block, NULL);
    pass->builder.location = value->location;
    return rest;
}

void continue_in(Builder *builder, Block *next) {
    build_jump(builder, next);
    builder_advance(builder, next, NULL);
}

void continue_if(Builder *builder, Value *condition, Block *otherwise) {
    Block *next = block_new(builder->function, NULL);
    build_branch(builder, condition, next, otherwise);
    builder_advance(builder, next, NULL);
}

Value *join_values(Block *block, Value *first, Value *second) {
    Value *phi = block_add_phi(block, value_type(first));
    value_append_operand(block->function, phi, first);
    value_append_operand(block->function, phi, second);
    return phi;
}
