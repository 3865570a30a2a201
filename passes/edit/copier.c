/* Blocks are copied in order. A block gets a copy when the first copied edge reaches it. */
#include "passes/edit/copier.h"

#include "ir/analysis/flow/dominance.h"

enum { FEW_OPERANDS = 8 };

void copier_begin(Copier *copier, const BlockList *blocks) {
    copier->region_blocks = *blocks;
    copier->first = blocks->items[0];
    copier->source = copier->first->function;
    copier->region++;
    vector_reserve(copier->arena, &copier->values, copier->source->value_count);
    while (copier->values.count < copier->source->value_count) copier->values.items[copier->values.count++] = NULL;
    while (copier->blocks.count < copier->source->blocks.count)
        vector_push(copier->arena, &copier->blocks, (BlockCopy){0});
    FOR_EACH (Block *, block, blocks) copier->blocks.items[block->index].region = copier->region;
}

static bool is_in_region(const Copier *copier, const Block *block) {
    return block->function == copier->source && block->index < copier->blocks.count &&
           copier->blocks.items[block->index].region == copier->region;
}

void copier_bind(Copier *copier, const Value *original, Value *copy) {
    copier->values.items[original->id] = copy;
}

Value *copy_of(Copier *copier, Value *original) {
    Function *function = copier->builder->function;
    if (original->block) return is_in_region(copier, original->block) ? copier->values.items[original->id] : original;
    if (copier->source == function) return original;
    switch (value_opcode(original)) {
    case OP_CONSTANT: return value_constant(function, value_type(original), original->bits);
    case OP_UNDEFINED: return value_undefined(function, value_type(original));
    case OP_GLOBAL_ADDRESS: return value_global_address(function, original->global, original->immediate);
    case OP_FUNCTION_ADDRESS: return value_function_address(function, original->function);
    default: return copier->values.items[original->id];
    }
}

Value *copy_value(Copier *copier, const Value *value) {
    Value *few[FEW_OPERANDS];
    Value **operands =
        value->operand_count <= FEW_OPERANDS ? few : NEW_ARRAY(copier->arena, Value *, value->operand_count);
    for (uint32_t i = 0; i < value->operand_count; i++) operands[i] = copy_of(copier, operand(value, i));
    return build_copy_of(copier->builder, value, operands);
}

/* The block holds only phis so far, and they keep their originals' order. */
static Value *add_phi_like(Block *block, const Value *model) {
    Value *phi = value_new(block->function, model->operation, 0);
    value_insert(phi, block, NULL);
    phi->variable = model->variable;
    phi->location = model->location;
    return phi;
}

static Block *block_copy(Copier *copier, const Block *block) {
    Block **copy = &copier->blocks.items[block->index].copy;
    if (*copy) return *copy;
    *copy = block_new(copier->builder->function, block->label);
    (*copy)->unroll = block->unroll;
    (*copy)->is_cold = block->is_cold || copier->builder->block->is_cold;
    FOR_EACH_PHI (phi, block) add_phi_like(*copy, phi);
    return *copy;
}

/* Returns where the copy of an edge leads, having given the phis there their operands for it. */
static Block *copy_edge(Copier *copier, const Block *from, Block *to) {
    if (to == copier->first) return copier->continuation = block_new(copier->builder->function, NULL);
    Block *target = is_in_region(copier, to) ? block_copy(copier, to) : to;
    uint32_t index = block_predecessor_index(to, from);
    Value *merged = target->first;
    FOR_EACH_PHI (phi, to) {
        value_append_operand(copier->builder->function, merged, copy_of(copier, operand(phi, index)));
        merged = merged->next;
    }
    return target;
}

static Block *only_successor(Copier *copier, const Block *block) {
    if (block->successor_count == 1) return block->successors[0];
    Block *chosen = copier->choose ? copier->choose(copier, block) : NULL;
    if (chosen) return chosen;
    const Value *condition = copy_of(copier, operand(block->last, 0));
    return value_is(condition, OP_CONSTANT) && !copier->keeps_paths ? block->successors[!condition->bits] : NULL;
}

static void copy_terminator(Copier *copier, const Block *block) {
    Builder *builder = copier->builder;
    builder->location = block->last->location;
    if (!block->successor_count) {
        if (value_is(block->last, OP_RETURN) && copier->source != builder->function)
            vector_push(copier->arena, &copier->returns, (CopiedReturn){builder->block, block->last});
        else
            copy_value(copier, block->last);
        return;
    }
    Block *next = only_successor(copier, block);
    if (!next) {
        Block *if_true = copy_edge(copier, block, block->successors[0]);
        Block *if_false = copy_edge(copier, block, block->successors[1]);
        build_branch(builder, copy_of(copier, operand(block->last, 0)), if_true, if_false);
    } else if (next == copier->first) {
        copier->continuation = builder->block;
    } else if (is_in_region(copier, next) && next->predecessors.count == 1) {
        copier->blocks.items[next->index].copy = builder->block;
    } else {
        build_jump(builder, copy_edge(copier, block, next));
    }
}

/* Whether an edge from a later block may lead here. With `from_outside`, one that closes a loop does not count. */
static bool has_later_predecessor(const Block *block, bool from_outside) {
    FOR_EACH (Block *, predecessor, &block->predecessors)
        if (predecessor->index >= block->index && !(from_outside && block_dominates(block, predecessor))) return true;
    return false;
}

static void bind_phis(Copier *copier, const Block *block, Block *copy) {
    if (block->predecessors.count == 1) {
        FOR_EACH_PHI (phi, block) copier_bind(copier, phi, copy_of(copier, operand(phi, 0)));
        return;
    }
    bool has_one_way_in = copy->predecessors.count == 1 && !has_later_predecessor(block, false);
    Value *merged = copy->first;
    FOR_EACH_PHI (phi, block) {
        Value *next = merged->next;
        copier_bind(copier, phi, has_one_way_in ? operand(merged, 0) : merged);
        if (has_one_way_in) value_remove(merged);
        merged = next;
    }
    if (!has_one_way_in) return;
    Block *above = copy->predecessors.items[0];
    if (above->successor_count != 1) return;
    /* Going on in the block above lets the builder find equal values. */
    block_drop_terminator(above);
    builder_move(copier->builder, copy, NULL);
    build_nullary(copier->builder, OP_UNREACHABLE);
    copier->blocks.items[block->index].copy = above;
}

bool copier_start_block(Copier *copier, const Block *block) {
    const BlockCopy *entry = &copier->blocks.items[block->index];
    if (!entry->copy) {
        /* A cycle with two entries may yet be entered through its other one. */
        if (!has_later_predecessor(block, true) || !copier->blocks.items[block->dominator->index].copy) return false;
        block_copy(copier, block);
    }
    bind_phis(copier, block, entry->copy);
    builder_advance(copier->builder, entry->copy, NULL);
    return true;
}

void copy_blocks(Copier *copier, const BlockList *blocks) {
    FOR_EACH (Block *, block, &copier->region_blocks) copier->blocks.items[block->index].copy = NULL;
    copier->blocks.items[blocks->items[0]->index].copy = copier->builder->block;
    copier->continuation = NULL;
    copier->returns.count = 0;
    FOR_EACH (Block *, block, blocks) {
        if (block_index && !copier_start_block(copier, block)) continue;
        for (Value *value = block_first_after_phis(block); value != block->last; value = value->next)
            if (!copier->intercept || !copier->intercept(copier, value))
                copier_bind(copier, value, copy_value(copier, value));
        copy_terminator(copier, block);
    }
}

void copier_enter_loop(Copier *copier, const Loop *loop, const Block *predecessor) {
    uint32_t index = block_predecessor_index(loop->header, predecessor), count = 0;
    FOR_EACH_PHI (phi, loop->header) count++;
    /* Phis take their values all at once. */
    Value **incoming = arena_reserve(copier->arena, count * sizeof *incoming), **next = incoming;
    FOR_EACH_PHI (phi, loop->header) *next++ = copy_of(copier, operand(phi, index));
    FOR_EACH_PHI (phi, loop->header) copier_bind(copier, phi, *incoming++);
}

bool copy_trip(Copier *copier, const Loop *loop) {
    copy_blocks(copier, &loop->blocks);
    if (!copier->continuation) return false;
    builder_advance(copier->builder, copier->continuation, NULL);
    copier_enter_loop(copier, loop, loop->latches.items[0]);
    return true;
}

Block *copier_open_loop(Copier *copier, const Loop *loop, const char *label) {
    Function *function = copier->builder->function;
    Block *header = block_new(function, label);
    header->unroll = loop->header->unroll;
    header->is_cold = loop->header->is_cold || copier->builder->block->is_cold;
    build_jump(copier->builder, header);
    FOR_EACH_PHI (phi, loop->header) {
        Value *copy = add_phi_like(header, phi);
        value_append_operand(function, copy, copy_of(copier, phi));
        copier_bind(copier, phi, copy);
    }
    builder_advance(copier->builder, header, NULL);
    return header;
}

void copier_close_loop(Copier *copier, const Loop *loop, Block *header) {
    Value *copy = header->first;
    /* Phis that SSA construction has put in front have no operands yet. */
    while (copy && value_is(copy, OP_PHI) && !copy->operand_count) copy = copy->next;
    FOR_EACH_PHI (phi, loop->header) {
        value_append_operand(copier->builder->function, copy, copy_of(copier, phi));
        copy = copy->next;
    }
}

Block *copy_loop(Copier *copier, const Loop *loop, const Block *entrance, const char *label) {
    copier_begin(copier, &loop->blocks);
    copier_enter_loop(copier, loop, entrance);
    Block *header = copier_open_loop(copier, loop, label);
    if (copy_trip(copier, loop)) {
        build_jump(copier->builder, header);
        copier_close_loop(copier, loop, header);
    }
    return header;
}
