/* Scalar replacement: a slot that is only loaded and stored at constant offsets becomes SSA values.
 *
 * The slot is cut into cells wherever an access begins or ends. An access then covers whole cells, which it joins or
 * splits with shifts, so unions and bytewise copies need nothing special. */
#include "passes/memory/scalarize.h"

#include "ir/analysis/alias.h"
#include "ir/ssa.h"
#include "passes/edit/access.h"
#include "passes/edit/dead.h"

enum { MAX_SLOT_SIZE = 1 << 16 };

/* There is one for each byte of the slot; those where a cell starts are used. */
typedef struct Cell {
    SsaVariable *variable;
    uint8_t type; /* of an access that covers exactly this cell */
    uint8_t size;
    bool is_start;
} Cell;

bool is_local_access(const Use *use) {
    return use_index(use) == 0 && is_plain_access(use->user) && use->user->operation.space == SPACE_LOCAL;
}

static bool is_inside(const Slot *slot, const Value *access) {
    return access->immediate >= 0 && access->immediate + access_size(&access->operation) <= slot->size;
}

static bool is_separable(const Slot *slot) {
    FOR_EACH_USE (use, slot->address)
        if (!is_local_access(use)) return false;
    return slot->address->uses && slot->size <= MAX_SLOT_SIZE;
}

static Cell *cut_into_cells(Arena *arena, const Slot *slot) {
    Cell *cells = NEW_ARRAY(arena, Cell, slot->size + 1);
    FOR_EACH_USE (use, slot->address) {
        const Operation *access = &use->user->operation;
        if (!is_inside(slot, use->user)) continue;
        unsigned size = access_element_size(access);
        Cell *cell = cells + use->user->immediate;
        for (unsigned lane = 0; lane < access_lanes(access); lane++, cell += size) {
            cell->is_start = cell[size].is_start = true;
            /* A float is the better guess, as a copy of unknown bytes uses integers. */
            if (!cell->size || size < cell->size || (size == cell->size && type_is_float(access->source)))
                cell->type = access->source, cell->size = (uint8_t)size;
        }
    }
    return cells;
}

/* Settles the cell's size and type when it is first touched. */
static Cell *cell_at(SsaBuilder *ssa, const Slot *slot, Cell *cell) {
    if (cell->variable) return cell;
    unsigned size = 1;
    while (!cell[size].is_start) size++;
    if (size != cell->size) cell->type = size > 4 ? IR_I64 : IR_I32;
    cell->size = (uint8_t)size;
    cell->variable = ssa_new_variable(ssa, cell->type, slot->variable);
    return cell;
}

static Value *read_element(Builder *builder, SsaBuilder *ssa, const Slot *slot, Cell *first, const Operation *load) {
    unsigned size = access_element_size(load);
    if (cell_at(ssa, slot, first)->size == size)
        return build_bytes_as(builder, load, ssa_read(ssa, first->variable, builder->block), 0);
    Value *bits = value_constant(builder->function, integer_type_like(load->source), 0);
    for (unsigned offset = 0; offset < size; offset += first[offset].size) {
        const Cell *cell = cell_at(ssa, slot, first + offset);
        bits = build_insert_bytes(builder, bits, ssa_read(ssa, cell->variable, builder->block), cell->size, offset);
    }
    return build_bytes_as(builder, load, bits, 0);
}

/* The bits of a cell's value beyond its size are left as they come. */
static void write_element(Builder *builder, SsaBuilder *ssa, const Slot *slot, Cell *first, Value *data,
                          unsigned size) {
    for (unsigned offset = 0; offset < size; offset += first[offset].size) {
        const Cell *cell = cell_at(ssa, slot, first + offset);
        ssa_write(ssa, cell->variable, builder->block,
                  build_bytes_as(builder, &(Operation){.source = cell->type}, data, offset));
    }
}

/* An access outside the slot can only be on a path that never runs. */
static void rewrite_access(Builder *builder, SsaBuilder *ssa, Cell *cells, Value *access) {
    const Slot *slot = operand(access, 0)->slot;
    const Operation *operation = &access->operation;
    unsigned size = access_element_size(operation);
    builder_advance(builder, access->block, access);
    builder->location = access->location;
    Value *lanes[MAX_LANES];
    for (unsigned lane = 0; lane < access_lanes(operation); lane++) {
        Cell *first = is_inside(slot, access) ? cells + access->immediate + lane * size : NULL;
        if (value_is(access, OP_LOAD))
            lanes[lane] = first ? read_element(builder, ssa, slot, first, operation)
                                : value_undefined(builder->function, operation->source);
        else if (first)
            write_element(builder, ssa, slot, first, operand(access, 1 + lane), size);
    }
    if (value_is(access, OP_LOAD))
        replace_load(access, lanes);
    else
        value_remove(access);
}

static bool is_slot_plus_constant(const Value *address) {
    if (value_is(address, OP_POINTER_ADD) && value_is(operand(address, 1), OP_CONSTANT)) address = operand(address, 0);
    return value_is(address, OP_SLOT_ADDRESS);
}

/* load(c ? &a : &b)  =>  c ? load(&a) : load(&b). Functions such as std::min, which return a reference, give this. */
static bool split_selected_load(Builder *builder, Value *load) {
    Value *choice = operand(load, 0);
    if (!value_is(choice, OP_SELECT) || load->operation.lanes || !is_local_access(load->operands)) return false;
    if (!is_slot_plus_constant(operand(choice, 1)) || !is_slot_plus_constant(operand(choice, 2))) return false;
    builder_move(builder, load->block, load);
    builder->location = load->location;
    Value *sides[2];
    for (uint32_t i = 0; i < 2; i++) {
        Value *address = operand(choice, 1 + i);
        int64_t offset = load->immediate + (address->block ? constant_signed(operand(address, 1)) : 0);
        if (offset < 0 || offset + access_size(&load->operation) > address_slot(address)->size) return false;
    }
    for (uint32_t i = 0; i < 2; i++)
        sides[i] = build_load(builder, load->operation, operand(choice, 1 + i), load->immediate);
    value_replace(load, build_select(builder, operand(choice, 0), sides[0], sides[1]));
    return true;
}

bool scalarize_slots(Pass *pass) {
    Function *function = pass->function;
    bool changed = false;
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_is(value, OP_LOAD)) changed |= split_selected_load(&pass->builder, value);
    if (changed) remove_dead_values(pass);

    Map cells_of = {0};
    FOR_EACH (Slot *, slot, &function->slots) {
        if (!is_separable(slot)) continue;
        map_put_pointer(pass->arena, &cells_of, slot->address, cut_into_cells(pass->arena, slot));
        if (slot->variable)
            remark(function, true, slot->variable->location, slot->variable, "moved from memory to registers");
    }
    if (!cells_of.count) return changed;

    ValueList accesses = {0};
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (is_plain_access(value) && map_get_pointer(&cells_of, operand(value, 0)))
                vector_push(pass->arena, &accesses, value);
    SsaBuilder ssa;
    ssa_initialize(&ssa, function, pass->arena);
    builder_move(&pass->builder, function_entry(function), NULL);
    FOR_EACH (Value *, access, &accesses)
        rewrite_access(&pass->builder, &ssa, map_get_pointer(&cells_of, operand(access, 0)), access);
    ssa_finish(&ssa);
    return true;
}
