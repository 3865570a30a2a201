/* Expands `copy` and `fill` into loads and stores: in a row if they are short, else in a loop. */
#include "ir/analysis/values/alias.h"
#include "ir/analysis/values/range.h"
#include "passes/edit/access.h"
#include "passes/edit/edges.h"

enum { MAX_STRAIGHT_ACCESSES = 64, MAX_HELD = 16 };

typedef struct Side {
    Value *address;
    Space space;
} Side;

typedef struct Transfer {
    Builder *builder;
    Side to, from;
    Value *byte;       /* of a fill */
    ValueType element; /* the type in which the program most likely uses the bytes */
    unsigned alignment;
} Transfer;

/* Naming the space here keeps a parameter's address from ever being generic, with or without optimization. */
static Side side_of(Value *address) {
    if (value_is(address, OP_TO_GENERIC)) return (Side){operand(address, 0), address->operation.space};
    return (Side){address, SPACE_GENERIC};
}

static Operation chunk_access(const Transfer *transfer, Space space, unsigned size) {
    unsigned element_size = stored_size(transfer->element, NARROW_NONE);
    if (size < element_size) return integer_access(space, size);
    return (Operation){
        .space = space, .source = transfer->element, .lanes = size > element_size ? size / element_size : 0};
}

static Value *repeated_byte(const Transfer *transfer, ValueType type) {
    Builder *builder = transfer->builder;
    Value *word = build_with_constant(builder, OP_MUL, build_narrowed(builder, NARROW_U8, transfer->byte), 0x01010101);
    return build_bitcast(builder, type,
                         value_type_bits(type) == 64 ? build_binary(builder, OP_PACK, word, word) : word);
}

typedef struct Chunk {
    uint64_t offset;
    unsigned size;
    Value *lanes[MAX_LANES];
} Chunk;

static void read_chunk(const Transfer *transfer, Chunk *chunk) {
    Operation access = chunk_access(transfer, transfer->from.space, chunk->size);
    Value *load =
        transfer->byte ? NULL : build_load(transfer->builder, access, transfer->from.address, (int64_t)chunk->offset);
    for (unsigned i = 0; i < access_lanes(&access); i++)
        chunk->lanes[i] = load ? build_extract(transfer->builder, load, i) : repeated_byte(transfer, access.source);
}

/* A group's loads go first: the two sides are apart or the same, which no later pass would know. */
static void transfer_straight(const Transfer *transfer, uint64_t size) {
    for (uint64_t offset = 0; offset < size;) {
        Chunk chunks[MAX_HELD];
        unsigned count = 0;
        for (unsigned held = 0; offset < size && held < MAX_HELD; count++) {
            unsigned chunk_size = transfer->alignment;
            while (chunk_size > size - offset) chunk_size /= 2;
            chunks[count] = (Chunk){.offset = offset, .size = chunk_size};
            read_chunk(transfer, &chunks[count]);
            offset += chunk_size;
            held += (chunk_size + 3) / 4;
        }
        for (const Chunk *chunk = chunks; chunk < chunks + count; chunk++)
            build_lanes_store(transfer->builder, chunk_access(transfer, transfer->to.space, chunk->size),
                              transfer->to.address, (int64_t)chunk->offset, chunk->lanes);
    }
}

static Side side_at(Builder *builder, Side side, Value *offset) {
    if (!side.address) return side;
    if (value_type(side.address) == IR_I32) offset = build_unary(builder, OP_TRUNCATE, offset);
    return (Side){build_binary(builder, OP_POINTER_ADD, side.address, offset), side.space};
}

static Transfer transfer_at(const Transfer *transfer, Value *offset) {
    Transfer moved = *transfer;
    moved.to = side_at(transfer->builder, transfer->to, offset);
    moved.from = side_at(transfer->builder, transfer->from, offset);
    return moved;
}

/* Moves the bytes from `start` to `end`, `step` at a time. */
static void transfer_in_loop(Pass *pass, const Transfer *transfer, Value *before, Value *start, Value *end,
                             unsigned step) {
    Builder *builder = &pass->builder;
    Block *rest = split_before(pass, before), *body = block_new(pass->function, transfer->byte ? "fill" : "copy");
    build_branch(builder, build_binary(builder, OP_LT_U, start, end), body, rest);
    builder_move(builder, body, NULL);
    Value *offset = block_add_phi(body, IR_I64);
    Transfer trip = transfer_at(transfer, offset);
    transfer_straight(&trip, step);
    Value *next = build_with_constant(builder, OP_ADD, offset, step);
    value_append_operand(pass->function, offset, start);
    value_append_operand(pass->function, offset, next);
    build_branch(builder, build_binary(builder, OP_LT_U, next, end), body, rest);
    builder_move(builder, rest, before);
}

static ValueType element_type(const Map *slot_types, const Value *value) {
    for (uint32_t i = 0; i < (value_is(value, OP_COPY) ? 2 : 1); i++) {
        const Slot *slot = address_slot(operand(value, i));
        const Value *access = slot ? map_get_pointer(slot_types, slot) : NULL;
        if (access) return access->operation.source;
    }
    return IR_I32;
}

/* What a copy promises may be less than is known of one side, as with memcpy. A slot can be given more than it has. */
static unsigned side_alignment(const Value *address, unsigned promised, Slot **slot) {
    uint64_t offset = 0;
    for (; value_is(address, OP_TO_GENERIC) ||
           (value_is(address, OP_POINTER_ADD) && value_is(operand(address, 1), OP_CONSTANT));
         address = operand(address, 0))
        if (value_is(address, OP_POINTER_ADD)) offset += operand(address, 1)->bits;
    *slot = value_is(address, OP_SLOT_ADDRESS) ? address->slot : NULL;
    return *slot && alignment_of(offset) > promised ? alignment_of(offset) : promised;
}

static unsigned settle_alignment(const Pass *pass, const Value *value) {
    unsigned promised = value->operation.alignment ? alignment_of(value->operation.alignment) : 1,
             alignment = WORD_SIZE;
    if (!pass->options->level || promised >= alignment) return promised;
    Slot *slots[2] = {NULL, NULL};
    for (uint32_t i = 0; i < (value_is(value, OP_COPY) ? 2 : 1); i++) {
        unsigned possible = side_alignment(operand(value, i), promised, &slots[i]);
        if (possible < alignment) alignment = possible;
    }
    for (uint32_t i = 0; i < 2; i++)
        if (slots[i] && slots[i]->alignment < alignment) slots[i]->alignment = alignment;
    return alignment;
}

static void expand(Pass *pass, const Map *slot_types, Value *value) {
    Builder *builder = &pass->builder;
    bool is_copy = value_is(value, OP_COPY);
    Transfer transfer = {.builder = builder,
                         .to = side_of(operand(value, 0)),
                         .element = element_type(slot_types, value),
                         .alignment = settle_alignment(pass, value)};
    if (is_copy)
        transfer.from = side_of(operand(value, 1));
    else
        transfer.byte = operand(value, 1);
    builder_move(builder, value->block, value);
    builder->location = value->location;

    Value *size = operand(value, 2), *zero = build_i64(builder, 0);
    uint64_t excess = transfer.alignment - 1;
    if (!value_is(size, OP_CONSTANT)) {
        Value *whole = build_with_constant(builder, OP_AND, size, ~excess);
        transfer_in_loop(pass, &transfer, value, zero, whole, transfer.alignment);
        if (value_possible_bits(size) & excess) transfer_in_loop(pass, &transfer, value, whole, size, 1);
    } else if (size->bits / transfer.alignment > MAX_STRAIGHT_ACCESSES) {
        Value *whole = build_i64(builder, size->bits & ~excess);
        transfer_in_loop(pass, &transfer, value, zero, whole, transfer.alignment);
        Transfer tail = transfer_at(&transfer, whole);
        transfer_straight(&tail, size->bits & excess);
    } else {
        transfer_straight(&transfer, size->bits);
    }
    value_remove(value);
}

/* Notes for each slot the widest access to it, or to a slot that it is copied to or from. */
static void note_type(Pass *pass, Map *slot_types, Slot *slot, const Value *access) {
    if (!slot || !access || access->operation.narrowing) return;
    const Value *known = map_get_pointer(slot_types, slot);
    if (!known || access_element_size(&known->operation) < access_element_size(&access->operation))
        map_put_pointer(pass->arena, slot_types, slot, access);
}

static void share_type(Pass *pass, Map *slot_types, const Value *copy) {
    Slot *to = address_slot(operand(copy, 0)), *from = value_is(copy, OP_COPY) ? address_slot(operand(copy, 1)) : NULL;
    if (!to || !from) return;
    note_type(pass, slot_types, to, map_get_pointer(slot_types, from));
    note_type(pass, slot_types, from, map_get_pointer(slot_types, to));
}

bool expand_copies(Pass *pass) {
    ValueList found = {0};
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_is(value, OP_COPY) || value_is(value, OP_FILL)) vector_push(pass->arena, &found, value);
    if (!found.count) return false;

    Map slot_types = {0};
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block)
            if (is_plain_access(value)) note_type(pass, &slot_types, address_slot(operand(value, 0)), value);
    for (uint32_t i = 0; i < found.count; i++) share_type(pass, &slot_types, found.items[i]);
    for (uint32_t i = found.count; i--;) share_type(pass, &slot_types, found.items[i]);
    /* Last first, so that splitting a block moves each value once. */
    while (found.count) expand(pass, &slot_types, vector_pop(&found));
    return true;
}
