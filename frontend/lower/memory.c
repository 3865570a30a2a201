/* Variables' homes, and loads and stores, those of bit-fields and packed fields among them. */
#include "frontend/lower/lower.h"
#include "support/bits.h"

enum { LARGEST_ACCESS_ALIGNMENT = 128, LARGEST_SLOT = 1 << 19 };

ValueType lowered_type(const CType *type) {
    switch (type->kind) {
    case CTYPE_VOID: return IR_VOID;
    case CTYPE_BOOL: return IR_PREDICATE;
    case CTYPE_FLOAT: return IR_F32;
    case CTYPE_DOUBLE: return IR_F64;
    default: return size_of(type) == sizeof(uint64_t) ? IR_I64 : IR_I32;
    }
}

Narrowing lowered_narrowing(const CType *type) {
    uint64_t size = size_of(type);
    return size == 1 ? NARROW_U8 + is_signed(type) : size == 2 ? NARROW_U16 + is_signed(type) : NARROW_NONE;
}

Home *home_of(Lowerer *lowerer, Object *object) {
    if (!object->home) object->home = NEW(lowerer->checker->arena, Home);
    return object->home;
}

Lvalue new_stack_place(Lowerer *lowerer, const CType *type, uint32_t alignment, const Variable *variable) {
    if (size_of(type) > LARGEST_SLOT)
        reject(lowerer->checker, variable ? variable->location : lowerer->builder->location,
               "a local object of type '%s' exceeds a thread's 512 KiB of local memory",
               spell_type(lowerer->checker, type));
    if (alignment < alignment_of(type)) alignment = alignment_of(type);
    const Slot *slot =
        function_add_slot(lowerer->builder->function, size_of(type) ? size_of(type) : 1, alignment, variable);
    return (Lvalue){.address = slot->address, .space = SPACE_LOCAL, .alignment = alignment};
}

Lvalue object_place(Lowerer *lowerer, Object *object, Location use) {
    const CType *type = held_as(lowerer->checker, object->type);
    if (object->storage != STORAGE_AUTOMATIC) {
        Global *global = lower_global(lowerer, object, use);
        return (Lvalue){.address = value_global_address(lowerer->builder->function, global, 0),
                        .space = global->space,
                        .alignment = global->alignment};
    }
    Home *home = home_of(lowerer, object);
    if (!home->variable && !home->address) {
        const Variable *variable = source_variable(lowerer, object);
        if (is_scalar(type) && !object->is_address_taken && !is_volatile(type)) {
            home->variable = ssa_new_variable(&lowerer->ssa, lowered_type(type), variable);
        } else {
            home->address = new_stack_place(lowerer, type, object->alignment, variable).address;
            home->space = SPACE_LOCAL;
        }
    }
    uint32_t alignment = alignment_of(type);
    return (Lvalue){.variable = home->variable,
                    .address = home->address,
                    .space = home->space,
                    .alignment = object->alignment > alignment ? object->alignment : alignment};
}

Lvalue pointed_place(Value *pointer, const CType *type) {
    return (Lvalue){.address = pointer, .space = SPACE_GENERIC, .alignment = alignment_of(type)};
}

Lvalue part_at(Lvalue whole, int64_t offset, const Field *field) {
    uint64_t known = (uint64_t)offset | whole.alignment;
    whole.alignment = known & -known;
    whole.offset += offset;
    whole.bit_field = field && field->is_bit_field ? field : NULL;
    return whole;
}

static Value *exact_address(Lowerer *lowerer, Lvalue place) {
    return place.offset ? build_with_constant(lowerer->builder, OP_POINTER_ADD, place.address, place.offset)
                        : place.address;
}

Value *generic_address(Lowerer *lowerer, Lvalue place) {
    if (place.variable)
        fail_internal(lowerer->checker->context, lowerer->builder->location, "a variable in a register has no address");
    return build_to_generic(lowerer->builder, place.space, exact_address(lowerer, place));
}

static uint8_t stated_alignment(uint32_t alignment) {
    return alignment < LARGEST_ACCESS_ALIGNMENT ? alignment : LARGEST_ACCESS_ALIGNMENT;
}

/* May move a large offset into the address. */
static Operation access_to(Lowerer *lowerer, Lvalue *place, ValueType type, Narrowing narrowing) {
    if (place->offset != (int32_t)place->offset) {
        place->address = exact_address(lowerer, *place);
        place->offset = 0;
    }
    bool is_writable = place->space != SPACE_CONSTANT && place->space != SPACE_PARAMETER;
    return (Operation){.source = type,
                       .space = place->space,
                       .narrowing = narrowing,
                       .flags = place->is_volatile && is_writable ? FLAG_VOLATILE : 0,
                       .alignment =
                           place->alignment > stored_size(type, narrowing) ? stated_alignment(place->alignment) : 0};
}

/* The largest aligned piece that starts at `place` and has at most `size` bytes. */
static unsigned piece_size(Lvalue place, unsigned size) {
    unsigned piece = sizeof(uint32_t);
    while (piece > size || piece > place.alignment) piece /= 2;
    return piece;
}

static Narrowing unsigned_narrowing(unsigned size) {
    return size == 1 ? NARROW_U8 : size == 2 ? NARROW_U16 : NARROW_NONE;
}

static Value *shift(Lowerer *lowerer, Opcode opcode, Value *value, unsigned count) {
    return count ? build_with_constant(lowerer->builder, opcode, value, count) : value;
}

/* Gathers `width` bits that start `first` bits into the place, touching only the bytes that hold them. */
static Value *load_bit_range(Lowerer *lowerer, Lvalue place, unsigned first, unsigned width, ValueType type,
                             bool is_signed) {
    Builder *builder = lowerer->builder;
    Value *result = NULL;
    for (unsigned at = 0, size = (first + width + 7) / 8, piece; at < size; at += piece) {
        Lvalue part = part_at(place, at, NULL);
        piece = piece_size(part, size - at);
        Value *bits = load_bits(lowerer, part, IR_I32, unsigned_narrowing(piece));
        if (type == IR_I64) bits = build_unary(builder, OP_EXTEND_U, bits);
        bits = at ? shift(lowerer, OP_SHL, bits, at * 8 - first) : shift(lowerer, OP_SHR_U, bits, first);
        result = result ? build_binary(builder, OP_OR, result, bits) : bits;
    }
    unsigned spare = value_type_bits(type) - width;
    return is_signed ? shift(lowerer, OP_SHR_S, shift(lowerer, OP_SHL, result, spare), spare)
                     : build_with_constant(builder, OP_AND, result, low_mask(width));
}

static void store_bit_range(Lowerer *lowerer, Lvalue place, unsigned first, unsigned width, Value *value) {
    Builder *builder = lowerer->builder;
    for (unsigned at = 0, size = (first + width + 7) / 8, piece; at < size; at += piece) {
        Lvalue part = part_at(place, at, NULL);
        piece = piece_size(part, size - at);
        Value *bits = at ? shift(lowerer, OP_SHR_U, value, at * 8 - first) : shift(lowerer, OP_SHL, value, first);
        if (value_type(bits) == IR_I64) bits = build_unary(builder, OP_TRUNCATE, bits);
        uint64_t whole = low_mask(piece * 8),
                 mask = (at ? low_mask(width) >> (at * 8 - first) : low_mask(width) << first) & whole;
        if (mask != whole) {
            Value *others = build_with_constant(
                builder, OP_AND, load_bits(lowerer, part, IR_I32, unsigned_narrowing(piece)), whole & ~mask);
            bits = build_binary(builder, OP_OR, others, build_with_constant(builder, OP_AND, bits, mask));
        }
        store_bits(lowerer, part, unsigned_narrowing(piece), bits);
    }
}

Value *load_bits(Lowerer *lowerer, Lvalue place, ValueType type, Narrowing narrowing) {
    unsigned size = stored_size(type, narrowing);
    if (place.alignment < size)
        return build_bitcast(
            lowerer->builder, type,
            load_bit_range(lowerer, place, 0, size * 8, integer_type_like(type), narrowing == NARROW_S16));
    Operation access = access_to(lowerer, &place, type, narrowing);
    return build_load(lowerer->builder, access, place.address, place.offset);
}

void store_bits(Lowerer *lowerer, Lvalue place, Narrowing narrowing, Value *value) {
    unsigned size = stored_size(value_type(value), narrowing);
    if (place.space == SPACE_CONSTANT || place.space == SPACE_PARAMETER)
        reject(lowerer->checker, lowerer->builder->location,
               "device code cannot write to a __constant__ variable or a __grid_constant__ parameter");
    if (place.alignment < size) {
        store_bit_range(lowerer, place, 0, size * 8,
                        build_bitcast(lowerer->builder, integer_type_like(value_type(value)), value));
        return;
    }
    Operation access = access_to(lowerer, &place, value_type(value), unsigned_narrowing(size));
    build_store(lowerer->builder, access, place.address, place.offset, value);
}

static ValueType stored_type(const CType *type) {
    return type->kind == CTYPE_BOOL ? IR_I32 : lowered_type(type);
}

Value *load_scalar(Lowerer *lowerer, Lvalue place, const CType *type) {
    if (place.variable) return ssa_read(&lowerer->ssa, place.variable, lowerer->builder->block);
    const Field *field = place.bit_field;
    Value *bits =
        field ? load_bit_range(lowerer, place, field->bit_offset, field->bit_width, stored_type(type), is_signed(type))
              : load_bits(lowerer, place, stored_type(type), lowered_narrowing(type));
    return from_bits(lowerer, bits, type);
}

Value *store_scalar(Lowerer *lowerer, Lvalue place, const CType *type, Value *value) {
    const Field *field = place.bit_field;
    if (place.variable)
        ssa_write(&lowerer->ssa, place.variable, lowerer->builder->block, value);
    else if (field)
        store_bit_range(lowerer, place, field->bit_offset, field->bit_width, as_bits(lowerer, value));
    else
        store_bits(lowerer, place, lowered_narrowing(type), as_bits(lowerer, value));
    if (!field || type->kind == CTYPE_BOOL) return value;
    unsigned spare = value_type_bits(value_type(value)) - field->bit_width;
    return shift(lowerer, is_signed(type) ? OP_SHR_S : OP_SHR_U, shift(lowerer, OP_SHL, value, spare), spare);
}

void copy_bytes(Lowerer *lowerer, Lvalue to, Lvalue from, uint64_t size) {
    if (!size) return;
    if (to.space == SPACE_CONSTANT)
        reject(lowerer->checker, lowerer->builder->location, "device code cannot write to a __constant__ variable");
    if (to.is_volatile || from.is_volatile) {
        for (unsigned at = 0, piece; at < size; at += piece) {
            piece = piece_size(part_at(to.alignment < from.alignment ? to : from, at, NULL), size - at);
            store_bits(lowerer, part_at(to, at, NULL), unsigned_narrowing(piece),
                       load_bits(lowerer, part_at(from, at, NULL), IR_I32, unsigned_narrowing(piece)));
        }
        return;
    }
    Operation copy = {.opcode = OP_COPY,
                      .alignment = stated_alignment(to.alignment < from.alignment ? to.alignment : from.alignment)};
    Value *target = generic_address(lowerer, to), *source = generic_address(lowerer, from);
    build_operation(lowerer->builder, copy, target, source, build_i64(lowerer->builder, size));
}

void clear_bytes(Lowerer *lowerer, Lvalue place, uint64_t size) {
    Operation fill = {.opcode = OP_FILL, .alignment = stated_alignment(place.alignment)};
    Value *target = generic_address(lowerer, place), *zero = build_i32(lowerer->builder, 0);
    if (size) build_operation(lowerer->builder, fill, target, zero, build_i64(lowerer->builder, size));
}
