/* Memory is little-endian, so a register's low bits are its first bytes. */
#include "passes/edit/access.h"

#include "support/bits.h"

Operation integer_access(Space space, unsigned size) {
    return (Operation){.space = space,
                       .source = size == 8 ? IR_I64 : IR_I32,
                       .narrowing = size == 1   ? NARROW_U8
                                    : size == 2 ? NARROW_U16
                                                : NARROW_NONE};
}

void replace_load(Value *load, Value *const *lanes) {
    if (!load->operation.lanes) {
        value_replace(load, lanes[0]);
        return;
    }
    while (load->uses) value_replace(load->uses->user, lanes[load->uses->user->immediate]);
    value_remove(load);
}

Value *build_lanes_store(Builder *builder, Operation access, Value *address, int64_t offset, Value *const *lanes) {
    Value *operands[1 + MAX_LANES] = {address};
    for (unsigned i = 0; i < access_lanes(&access); i++) operands[1 + i] = lanes[i];
    access.opcode = OP_STORE;
    return build(builder, &(Recipe){access, offset, NULL, operands, 1 + access_lanes(&access)});
}

static Value *as_integer(Builder *builder, Value *value) {
    return build_bitcast(builder, integer_type_like(value_type(value)), value);
}

Value *build_bytes_as(Builder *builder, const Operation *load, Value *bits, unsigned offset) {
    if (offset || value_type_bits(value_type(bits)) != value_type_bits(load->source)) {
        bits = as_integer(builder, bits);
        if (offset) bits = build_with_constant(builder, OP_SHR_U, bits, 8 * offset);
        if (value_type(bits) != integer_type_like(load->source)) bits = build_unary(builder, OP_TRUNCATE, bits);
    }
    return build_narrowed(builder, load->narrowing, build_bitcast(builder, load->source, bits));
}

Value *build_insert_bytes(Builder *builder, Value *whole, Value *part, unsigned size, unsigned offset) {
    part = as_integer(builder, part);
    if (8 * size < value_type_bits(value_type(part)) && 8 * (size + offset) < value_type_bits(value_type(whole)))
        part = build_with_constant(builder, OP_AND, part, low_mask(8 * size));
    if (value_type(part) != value_type(whole))
        part = build_unary(builder, value_type(whole) == IR_I64 ? OP_EXTEND_U : OP_TRUNCATE, part);
    return build_binary(builder, OP_OR, whole, build_with_constant(builder, OP_SHL, part, 8 * offset));
}

Operation element_access(const Value *access, unsigned lane) {
    Operation element = access->operation;
    unsigned promised = element.alignment > access_size(&element) ? element.alignment : access_size(&element);
    unsigned alignment = alignment_of(promised | lane * access_element_size(&element));
    element.alignment = alignment > access_element_size(&element) ? alignment : 0;
    element.lanes = 0;
    element.type = IR_VOID;
    return element;
}
