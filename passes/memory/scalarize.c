/* Scalar replacement: a slot that is only loaded and stored at constant offsets becomes SSA values.
 *
 * The slot is cut into cells where accesses begin and end. An access that does not match one cell joins or splits them
 * with shifts, so unions and bytewise copies need nothing special. */
#include "passes/memory/scalarize.h"

#include "ir/analysis/values/alias.h"
#include "ir/ssa.h"
#include "passes/edit/access.h"
#include "passes/edit/dead.h"

#include "support/bits.h"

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

/* Bytes of a word that is also accessed whole stay together: taking them apart would cost more than it saves. */
static void keep_word_together(Cell *element, unsigned size) {
    bool was_cut = false;
    for (unsigned inside = 1; inside < size; inside++) {
        was_cut |= element[inside].is_start;
        element[inside].is_start = false;
    }
    if (size > WORD_SIZE) element[WORD_SIZE].is_start = was_cut;
}

static Cell *cut_into_cells(Arena *arena, const Slot *slot) {
    Cell *cells = NEW_ARRAY(arena, Cell, slot->size + 1);
    bool has_narrow = false;
    FOR_EACH_USE (use, slot->address) {
        const Operation *access = &use->user->operation;
        if (!is_inside(slot, use->user)) continue;
        unsigned size = access_element_size(access);
        Cell *cell = cells + use->user->immediate;
        has_narrow |= size < WORD_SIZE;
        for (unsigned lane = 0; lane < access_lanes(access); lane++, cell += size) {
            cell->is_start = cell[size].is_start = true;
            /* A float is the better guess, as a copy of unknown bytes uses integers. */
            if (size >= WORD_SIZE &&
                (!cell->size || size < cell->size || (size == cell->size && type_is_float(access->source))))
                cell->type = access->source, cell->size = (uint8_t)size;
        }
    }
    for (const Use *use = slot->address->uses; use && has_narrow; use = use->next) {
        unsigned size = access_element_size(&use->user->operation);
        if (!is_inside(slot, use->user) || use->user->immediate % size) continue;
        for (unsigned lane = 0; lane < access_lanes(&use->user->operation); lane++)
            keep_word_together(cells + use->user->immediate + lane * size, size);
    }
    return cells;
}

/* The bytes that an element has in one cell. */
typedef struct Part {
    const Cell *cell;
    unsigned inside, size;
} Part;

/* Settles the cell's size and type when it is first touched. */
static Part part_at(SsaBuilder *ssa, const Slot *slot, Cell *byte, unsigned most) {
    Cell *cell = byte;
    while (!cell->is_start) cell--;
    if (!cell->variable) {
        unsigned size = 1;
        while (!cell[size].is_start) size++;
        if (size != cell->size) cell->type = size > WORD_SIZE ? IR_I64 : IR_I32;
        cell->size = (uint8_t)size;
        cell->variable = ssa_new_variable(ssa, cell->type, slot->variable);
    }
    unsigned inside = (unsigned)(byte - cell);
    return (Part){cell, inside, cell->size - inside < most ? cell->size - inside : most};
}

static Value *read_element(Builder *builder, SsaBuilder *ssa, const Slot *slot, Cell *first, const Operation *load) {
    unsigned size = access_element_size(load);
    Value *bits = value_constant(builder->function, integer_type_like(load->source), 0);
    for (unsigned offset = 0; offset < size;) {
        Part part = part_at(ssa, slot, first + offset, size - offset);
        Value *held = ssa_read(ssa, part.cell->variable, builder->block);
        if (part.size == size) return build_bytes_as(builder, load, held, part.inside);
        held = build_bytes_as(builder, &(Operation){.source = integer_type_like(part.cell->type)}, held, part.inside);
        bits = build_insert_bytes(builder, bits, held, part.size, offset);
        offset += part.size;
    }
    return build_bytes_as(builder, load, bits, 0);
}

/* The bits of a cell's value beyond its size are left as they come. */
static void write_element(Builder *builder, SsaBuilder *ssa, const Slot *slot, Cell *first, Value *data,
                          unsigned size) {
    for (unsigned offset = 0; offset < size;) {
        Part part = part_at(ssa, slot, first + offset, size - offset);
        ValueType type = part.cell->type;
        Value *written;
        if (part.size == part.cell->size) {
            written = build_bytes_as(builder, &(Operation){.source = type}, data, offset);
        } else {
            Value *old =
                build_bitcast(builder, integer_type_like(type), ssa_read(ssa, part.cell->variable, builder->block));
            old = build_with_constant(builder, OP_AND, old, ~(low_mask(8 * part.size) << 8 * part.inside));
            Value *bytes = build_bytes_as(builder, &(Operation){.source = IR_I32}, data, offset);
            written = build_bitcast(builder, type, build_insert_bytes(builder, old, bytes, part.size, part.inside));
        }
        ssa_write(ssa, part.cell->variable, builder->block, written);
        offset += part.size;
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
