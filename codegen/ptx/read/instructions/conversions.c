/* mov with its packing and unpacking, cvt, cvta and isspacep. */
#include "codegen/ptx/read/reader.h"
#include "support/bits.h"

static Value *pack(Reader *reader, const Operand *vector, PtxType whole, PtxType part) {
    Builder *builder = &reader->builder;
    Value *words[2] = {NULL, NULL};
    for (uint32_t i = 0; i < vector->count; i++) {
        Value *element = read_operand(reader, &vector->elements[i], part), **word = &words[i * part.bits / 32];
        *word = *word ? build_binary(builder, OP_OR, *word,
                                     build_with_constant(builder, OP_SHL, element, i * part.bits % 32))
                      : element;
    }
    return whole.bits == 64 ? build_binary(builder, OP_PACK, words[0], words[1]) : words[0];
}

static void unpack(Reader *reader, const Operand *vector, Value *whole, PtxType part) {
    for (uint32_t i = 0; i < vector->count; i++) {
        if (vector->elements[i].kind == OPERAND_SINK) continue;
        Value *shifted = i ? build_with_constant(&reader->builder, OP_SHR_U, whole, i * part.bits) : whole;
        write_operand(reader, &vector->elements[i], part, resize_integer(reader, shifted, IR_I32, false));
    }
}

bool translate_move(Reader *reader, Instruction *instruction) {
    if (!key_is(instruction, "mov") || instruction->operation.lanes) return false;
    expect_operands(reader, instruction, 2);
    const Operand *to = &instruction->operands[0], *from = &instruction->operands[1];
    if (from->kind == OPERAND_SYMBOL && from->symbol->parameter.size && !from->symbol->address)
        fail_unsupported(reader->context, reader->statement,
                         "taking the address of the scalar parameter '%s' is not supported", from->symbol->name->text);
    uint32_t count = to->kind == OPERAND_VECTOR ? to->count : from->kind == OPERAND_VECTOR ? from->count : 0;
    if (!count) return output(reader, instruction, input(reader, instruction, 1));
    PtxType whole = {'b', instruction->types[0].bits, 0}, part = {'b', (uint8_t)(whole.bits / count), 0};
    if ((count != 2 && count != 4) || part.bits < 8)
        refuse(reader, "a value of %u bits does not split into %u parts", whole.bits, count);
    if (to->kind == OPERAND_VECTOR)
        unpack(reader, to, read_operand(reader, from, whole), part);
    else
        write_operand(reader, to, whole, pack(reader, from, whole, part));
    return true;
}

static bool is_real(PtxType type) {
    return type.letter == 'f' || type.letter == 'h';
}

/* `value` is read as the type `from`. */
static Value *clamp_to(Reader *reader, Value *value, PtxType from, PtxType to) {
    Builder *builder = &reader->builder;
    unsigned magnitude = to.bits - (to.letter == 's');
    if (from.letter == 's' && (to.letter != 's' || to.bits < from.bits))
        value = build_with_constant(builder, OP_MAX_S, value, to.letter == 's' ? ~low_mask(magnitude) : 0);
    if (magnitude < from.bits - (from.letter == 's' ? 1U : 0U))
        value = build_with_constant(builder, from.letter == 's' ? OP_MIN_S : OP_MIN_U, value, low_mask(magnitude));
    return value;
}

static Value *convert(Reader *reader, Operation modifiers, Opcode opcode, ValueType type, Value *value) {
    Operation operation = {.opcode = opcode, .type = type, .rounding = modifiers.rounding, .flags = modifiers.flags};
    if (!opcode_has(opcode, TAKES_FLUSH)) operation.flags &= ~FLAG_FLUSH;
    return build_operation(&reader->builder, operation, value, NULL, NULL);
}

static Value *to_integer(Reader *reader, const Instruction *instruction, Value *value, PtxType from, PtxType to) {
    Operation modifiers = instruction->operation;
    bool saturates = modifiers.flags & FLAG_SATURATE || is_real(from);
    modifiers.flags &= FLAG_FLUSH;
    if (is_real(from)) {
        value = convert(reader, modifiers, to.letter == 's' ? OP_FLOAT_TO_S : OP_FLOAT_TO_U, value_type_of(to), value);
        from = (PtxType){to.letter, to.bits == 64 ? 64 : 32, 0};
    }
    if (saturates) value = clamp_to(reader, value, from, to);
    return build_narrowed(&reader->builder, narrowing_of(to),
                          resize_integer(reader, value, value_type_of(to), from.letter == 's'));
}

static Value *to_float(Reader *reader, const Instruction *instruction, Value *value, PtxType from, ValueType type) {
    Operation modifiers = instruction->operation, clamping = {.flags = modifiers.flags};
    if (is_real(from) && !instruction->rounds_to_integer)
        return value_type(value) == type && !modifiers.flags
                   ? value
                   : convert(reader, modifiers, OP_FLOAT_CONVERT, type, value);
    modifiers.flags &= ~FLAG_SATURATE;
    value = convert(reader, modifiers,
                    is_real(from)        ? OP_FROUND
                    : from.letter == 's' ? OP_S_TO_FLOAT
                                         : OP_U_TO_FLOAT,
                    type, value);
    return clamping.flags & FLAG_SATURATE ? convert(reader, clamping, OP_FLOAT_CONVERT, type, value) : value;
}

/* A 32-bit integer is exact as an f64, so that it is rounded only once. */
static Value *to_half(Reader *reader, const Instruction *instruction, Value *value, PtxType from, PtxType to) {
    if (!is_real(from))
        value = to_float(reader, instruction, value, from, from.bits < 32 ? IR_F32 : IR_F64);
    else if (instruction->rounds_to_integer)
        value = to_float(reader, instruction, value, from, value_type(value));
    return convert(reader, (Operation){.rounding = instruction->operation.rounding, .flags = to.flags}, OP_TO_HALF,
                   IR_I32, value);
}

static bool convert_pair(Reader *reader, const Instruction *instruction) {
    PtxType to = instruction->types[0], from = instruction->types[1];
    if (from.letter != 'f' || from.bits != 32) return false;
    expect_operands(reader, instruction, 3);
    Value *high = read_operand(reader, &instruction->operands[1], from),
          *low = read_operand(reader, &instruction->operands[2], from);
    Operation operation = {
        .opcode = OP_TO_HALF_PAIR, .rounding = instruction->operation.rounding, .flags = to.flags & FLAG_BFLOAT};
    return output(reader, instruction, build_operation(&reader->builder, operation, high, low, NULL));
}

bool translate_convert(Reader *reader, Instruction *instruction) {
    PtxType to = instruction->types[0], from = instruction->types[1];
    if (!key_is(instruction, "cvt") || instruction->type_count != 2 || to.letter == 'p' || from.letter == 'p' ||
        from.flags & FLAG_PAIR)
        return false;
    if (to.letter == 'h' && (instruction->operation.flags || (!is_real(from) && from.bits == 64))) return false;
    if (to.flags & FLAG_PAIR) return convert_pair(reader, instruction);
    if (instruction->rounds_to_integer && to.letter == 'f' && to.bits != from.bits) return false;
    expect_operands(reader, instruction, 2);
    Value *value = read_operand(reader, &instruction->operands[1], from);
    if (from.letter == 'h') value = build_flagged(&reader->builder, OP_FROM_HALF, from.flags, value, NULL);
    reader->findings.has_composite |=
        (to.letter == 'h' && from.letter != 'f') || (from.letter == 'h' && to.letter != 'f');
    if (to.letter == 'h')
        value = to_half(reader, instruction, value, from, to);
    else if (to.letter == 'f')
        value = to_float(reader, instruction, value, from, value_type_of(to));
    else
        value = to_integer(reader, instruction, value, from, to);
    return output(reader, instruction, value);
}

bool translate_address_conversion(Reader *reader, Instruction *instruction) {
    Builder *builder = &reader->builder;
    Space space = instruction->operation.space;
    bool from_generic = take_keyword(instruction, "to"), tests = key_is(instruction, "isspacep");
    if (!space || strchr(instruction->key, '.') || (!tests && instruction->types[0].bits != 64)) return false;
    expect_operands(reader, instruction, 2);
    Value *address = read_operand(reader, &instruction->operands[1], PTX_U64);
    if (tests) {
        write_operand(
            reader, &instruction->operands[0], PTX_PREDICATE,
            build_operation(builder, (Operation){.opcode = OP_IS_IN_SPACE, .space = space}, address, NULL, NULL));
        return true;
    }
    if (from_generic)
        return output(reader, instruction,
                      resize_integer(reader, build_from_generic(builder, space, address), IR_I64, false));
    return output(reader, instruction,
                  build_to_generic(builder, space, resize_integer(reader, address, address_type(space), false)));
}
