/* Blocks and the edges between them. */
#include "ir/ir.h"

static void edges_changed(Function *function) {
    function->is_ordered = function->has_dominators = false;
}

Block *block_new(Function *function, const char *label) {
    Block *block = NEW(function->module->arena, Block);
    block->function = function;
    block->index = function->blocks.count;
    block->label = label;
    vector_push(function->module->arena, &function->blocks, block);
    edges_changed(function);
    return block;
}

Value *block_add_phi(Block *block, ValueType type) {
    Value *phi = value_new(block->function, (Operation){.opcode = OP_PHI, .type = type}, 0);
    value_insert(phi, block, block->first);
    return phi;
}

Value *block_first_after_phis(const Block *block) {
    Value *value = block->first;
    while (value && value_is(value, OP_PHI)) value = value->next;
    return value;
}

uint32_t block_predecessor_index(const Block *block, const Block *predecessor) {
    for (uint32_t i = 0; i < block->predecessors.count; i++)
        if (block->predecessors.items[i] == predecessor) return i;
    fail_internal(block->function->module->context, block->function->location, "an edge is missing from its target");
}

static void add_predecessor(Block *block, Block *predecessor) {
    vector_push(block->function->module->arena, &block->predecessors, predecessor);
    edges_changed(block->function);
}

/* The last predecessor takes the place of the one that goes. */
static void remove_predecessor(Block *block, const Block *predecessor) {
    uint32_t index = block_predecessor_index(block, predecessor), last = --block->predecessors.count;
    block->predecessors.items[index] = block->predecessors.items[last];
    FOR_EACH_PHI (phi, block) {
        if (phi->operand_count <= index) continue; /* still under construction */
        value_set_operand(phi, index, operand(phi, phi->operand_count - 1));
        value_set_operand(phi, --phi->operand_count, NULL);
    }
    edges_changed(block->function);
}

void block_add_edge(Block *from, Block *to) {
    from->successors[from->successor_count++] = to;
    add_predecessor(to, from);
}

void block_redirect_edge(Block *from, uint32_t successor, Block *to) {
    remove_predecessor(from->successors[successor], from);
    from->successors[successor] = to;
    add_predecessor(to, from);
}

void block_drop_terminator(Block *block) {
    while (block->successor_count) remove_predecessor(block->successors[--block->successor_count], block);
    if (block_is_terminated(block)) value_remove(block->last);
}

void block_keep_successor(Block *block, uint32_t successor) {
    remove_predecessor(block->successors[!successor], block);
    block->successors[0] = block->successors[successor];
    block->successor_count = 1;
    value_set_operand(block->last, 0, NULL);
    block->last->operand_count = 0;
    block->last->operation = (Operation){.opcode = OP_JUMP};
}

/* Moves `first`, all after it and the outgoing edges to the end of another block. */
static void move_tail(Block *from, Value *first, Block *to) {
    for (Value *value = first, *next; value; value = next) {
        next = value->next;
        value_insert(value, to, NULL);
    }
    to->successor_count = from->successor_count;
    for (uint32_t i = 0; i < from->successor_count; i++) {
        Block *successor = to->successors[i] = from->successors[i];
        successor->predecessors.items[block_predecessor_index(successor, from)] = to;
    }
    from->successor_count = 0;
    edges_changed(from->function);
}

Block *block_split(Value *first) {
    Block *block = first->block, *rest = block_new(block->function, NULL);
    rest->is_cold = block->is_cold;
    move_tail(block, first, rest);
    return rest;
}

Block *block_split_edge(Block *from, uint32_t successor) {
    Block *to = from->successors[successor], *middle = block_new(from->function, NULL);
    to->predecessors.items[block_predecessor_index(to, from)] = middle;
    from->successors[successor] = middle;
    add_predecessor(middle, from);
    middle->successors[middle->successor_count++] = to;
    middle->is_cold = from->is_cold || to->is_cold;
    Value *jump = value_new(from->function, (Operation){.opcode = OP_JUMP}, 0);
    jump->location = from->last->location;
    value_insert(jump, middle, NULL);
    return middle;
}

void block_merge_successor(Block *block) {
    Block *successor = block->successors[0];
    FOR_EACH_PHI (phi, successor) value_replace(phi, operand(phi, 0));
    block_drop_terminator(block);
    move_tail(successor, successor->first, block);
}
