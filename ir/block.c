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

static void attach_edge(Block *from, uint32_t successor, Block *to) {
    from->successors[successor] = to;
    from->places[successor] = to->predecessors.count;
    vector_push(to->function->module->arena, &to->predecessors, from);
    edges_changed(to->function);
}

/* The target's last predecessor takes the place of the one that goes. */
static void detach_edge(const Block *from, uint32_t successor) {
    Block *to = from->successors[successor], *moved = vector_pop(&to->predecessors);
    uint32_t index = from->places[successor];
    moved->places[moved->successors[0] != to || moved->places[0] != to->predecessors.count] = index;
    to->predecessors.items[index] = moved;
    FOR_EACH_PHI (phi, to) {
        if (phi->operand_count <= index) continue; /* still under construction */
        value_set_operand(phi, index, operand(phi, phi->operand_count - 1));
        value_set_operand(phi, --phi->operand_count, NULL);
    }
    edges_changed(to->function);
}

/* The edge keeps its place at its target, and so its phi operands. */
static void hand_edge_over(const Block *from, uint32_t successor, Block *heir, uint32_t heirs_successor) {
    Block *to = heir->successors[heirs_successor] = from->successors[successor];
    to->predecessors.items[heir->places[heirs_successor] = from->places[successor]] = heir;
}

void block_add_edge(Block *from, Block *to) {
    attach_edge(from, from->successor_count++, to);
}

void block_redirect_edge(Block *from, uint32_t successor, Block *to) {
    detach_edge(from, successor);
    attach_edge(from, successor, to);
}

void block_drop_terminator(Block *block) {
    while (block->successor_count) detach_edge(block, --block->successor_count);
    if (block_is_terminated(block)) value_remove(block->last);
}

void block_keep_successor(Block *block, uint32_t successor) {
    detach_edge(block, !successor);
    hand_edge_over(block, successor, block, 0);
    block->successor_count = 1;
    value_set_operand(block->last, 0, NULL);
    block->last->operand_count = 0;
    block->last->operation = (Operation){.opcode = OP_JUMP};
}

void block_swap_successors(Block *block) {
    const Block before = *block;
    for (uint32_t i = 0; i < 2; i++) hand_edge_over(&before, i, block, !i);
}

/* Moves `first`, all after it and the outgoing edges to the end of another block. */
static void move_tail(Block *from, Value *first, Block *to) {
    for (Value *value = first, *next; value; value = next) {
        next = value->next;
        value_insert(value, to, NULL);
    }
    to->successor_count = from->successor_count;
    for (uint32_t i = 0; i < from->successor_count; i++) hand_edge_over(from, i, to, i);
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
    hand_edge_over(from, successor, middle, middle->successor_count++);
    attach_edge(from, successor, middle);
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
