/* The arithmetic and bit instructions that are not a single IR operation. */
#include "codegen/ptx/read/reader.h"
#include "support/bits.h"

static bool is_integer(PtxType type) {
    return type.letter == 's' || type.letter == 'u' || type.letter == 'b';
}

static Value *read_carry(Reader *reader, ValueType type) {
    if (!reader->carry) {
        reader->findings.needs_others = true;
        reader->carry = ssa_new_variable(&reader->ssa, IR_PREDICATE, NULL);
    }
    Value *carry = ssa_read(&reader->ssa, reader->carry, reader->builder.block);
    return build_select(&reader->builder, carry, value_constant(reader->function, type, 1),
                        value_constant(reader->function, type, 0));
}

/* a + b + carry, or a - b - borrow. The hardware keeps a borrow as the absence of a carry. */
static Value *add_with_carry(Reader *reader, bool subtracts, Value *a, Value *b, bool carry_in, bool carry_out) {
    Builder *builder = &reader->builder;
    if (subtracts) b = build_not(builder, b);
    Value *partial = build_binary(builder, OP_ADD, a, b);
    Value *sum = build_binary(builder, OP_ADD, partial,
                              carry_in ? read_carry(reader, value_type(a))
                                       : value_constant(reader->function, value_type(a), subtracts));
    reader->findings.has_composite = true;
    if (!carry_out) return sum;
    reader->findings.serves_others = true;
    if (!reader->carry) reader->carry = ssa_new_variable(&reader->ssa, IR_PREDICATE, NULL);
    Value *carry = build_binary(builder, OP_OR, build_binary(builder, OP_LT_U, partial, a),
                                build_binary(builder, OP_LT_U, sum, partial));
    ssa_write(&reader->ssa, reader->carry, builder->block, carry);
    return sum;
}

static Value *add_saturating(Builder *builder, Opcode opcode, Value *a, Value *b) {
    Value *wide =
        build_binary(builder, opcode, build_unary(builder, OP_EXTEND_S, a), build_unary(builder, OP_EXTEND_S, b));
    wide = build_with_constant(builder, OP_MIN_S, build_with_constant(builder, OP_MAX_S, wide, (uint64_t)INT32_MIN),
                               INT32_MAX);
    return build_unary(builder, OP_TRUNCATE, wide);
}

bool translate_add(Reader *reader, Instruction *instruction) {
    bool carry_out = take_keyword(instruction, "cc"), carry_in = instruction->key[3] == 'c',
         subtracts = instruction->key[0] == 's';
    bool saturates = instruction->operation.flags & FLAG_SATURATE;
    if (!is_integer(instruction->types[0]) || !(carry_in || carry_out || saturates))
        return translate_spelled(reader, instruction);
    if (strchr(instruction->key, '.') || instruction->types[0].bits < 32 ||
        (saturates && instruction->types[0].bits != 32))
        return false;
    expect_operands(reader, instruction, 3);
    Value *a = input(reader, instruction, 1), *b = input(reader, instruction, 2);
    if (saturates)
        return output(reader, instruction, add_saturating(&reader->builder, subtracts ? OP_SUB : OP_ADD, a, b));
    return output(reader, instruction, add_with_carry(reader, subtracts, a, b, carry_in, carry_out));
}

static Value *low_24_bits(Builder *builder, Value *value, bool is_signed) {
    return build_with_constant(builder, is_signed ? OP_SHR_S : OP_SHR_U, build_with_constant(builder, OP_SHL, value, 8),
                               8);
}

/* `part` is l, h or w: the product's low half, its high half, or all of it. */
static Value *product(Builder *builder, PtxType type, char part, bool is_24_bit, Value *a, Value *b) {
    bool is_signed = type.letter == 's';
    Opcode wide = is_signed ? OP_MUL_WIDE_S : OP_MUL_WIDE_U;
    if (is_24_bit) a = low_24_bits(builder, a, is_signed), b = low_24_bits(builder, b, is_signed);
    if (part == 'l' || (part == 'w' && type.bits == 16)) return build_binary(builder, OP_MUL, a, b);
    if (part == 'w') return build_binary(builder, wide, a, b);
    if (is_24_bit)
        return build_unary(builder, OP_TRUNCATE,
                           build_with_constant(builder, OP_SHR_U, build_binary(builder, wide, a, b), 16));
    if (type.bits == 16) return build_with_constant(builder, OP_SHR_U, build_binary(builder, OP_MUL, a, b), 16);
    return build_binary(builder, is_signed ? OP_MUL_HIGH_S : OP_MUL_HIGH_U, a, b);
}

bool translate_multiply(Reader *reader, Instruction *instruction) {
    PtxType type = instruction->types[0], result_type = type;
    if (!is_integer(type)) {
        if (key_is(instruction, "mad")) memcpy(instruction->key, "fma", sizeof "fma");
        return translate_spelled(reader, instruction);
    }
    char part = take_keyword(instruction, "lo")     ? 'l'
                : take_keyword(instruction, "hi")   ? 'h'
                : take_keyword(instruction, "wide") ? 'w'
                                                    : 0;
    bool carry_out = take_keyword(instruction, "cc"), carry_in = instruction->key[3] == 'c';
    bool adds = instruction->key[1] == 'a', is_24_bit = instruction->key[3] == '2';
    if (!part || strchr(instruction->key, '.') || instruction->operation.flags || (part == 'w' && type.bits == 64) ||
        (is_24_bit && type.bits != 32))
        return false;
    expect_operands(reader, instruction, 3 + adds);
    if (part == 'w') result_type.bits *= 2;
    Value *a = input(reader, instruction, 1), *b = input(reader, instruction, 2);
    Value *result = product(&reader->builder, type, part, is_24_bit, a, b);
    if (adds) {
        Value *addend = read_operand(reader, &instruction->operands[3], result_type);
        result = carry_in || carry_out ? add_with_carry(reader, false, result, addend, carry_in, carry_out)
                                       : build_binary(&reader->builder, OP_ADD, result, addend);
    }
    write_operand(reader, &instruction->operands[0], result_type, result);
    return true;
}

bool translate_unary(Reader *reader, Instruction *instruction) {
    Builder *builder = &reader->builder;
    PtxType type = instruction->types[0];
    bool is_absolute = key_is(instruction, "abs"),
         is_logical = key_is(instruction, "not") || key_is(instruction, "cnot");
    if (type.letter == 'f' || (is_absolute && type.letter != 'h')) return translate_spelled(reader, instruction);
    if (strchr(instruction->key, '.') || instruction->operation.flags ||
        (type.letter == 'p' && !key_is(instruction, "not")))
        return false;
    expect_operands(reader, instruction, 2);
    Value *a = input(reader, instruction, 1), *zero = value_constant(reader->function, value_type(a), 0);
    if (type.letter == 'h' && !is_logical) {
        reader->findings.has_composite = true;
        return output(reader, instruction,
                      is_absolute ? build_with_constant(builder, OP_AND, a, 0x7fff7fff)
                                  : build_with_constant(builder, OP_XOR, a, 0x80008000));
    }
    if (!is_logical) return output(reader, instruction, build_binary(builder, OP_SUB, zero, a));
    if (key_is(instruction, "not")) return output(reader, instruction, build_not(builder, a));
    return output(reader, instruction,
                  build_select(builder, build_binary(builder, OP_EQ, a, zero),
                               value_constant(reader->function, value_type(a), 1), zero));
}

/* sad: c + |a - b| */
bool translate_difference(Reader *reader, Instruction *instruction) {
    if (!key_is(instruction, "sad") || !is_integer(instruction->types[0])) return false;
    expect_operands(reader, instruction, 4);
    Builder *builder = &reader->builder;
    bool is_signed = instruction->types[0].letter == 's';
    Value *a = input(reader, instruction, 1), *b = input(reader, instruction, 2), *c = input(reader, instruction, 3);
    Value *larger = build_binary(builder, is_signed ? OP_MAX_S : OP_MAX_U, a, b);
    Value *distance =
        build_binary(builder, OP_SUB, larger, build_binary(builder, is_signed ? OP_MIN_S : OP_MIN_U, a, b));
    reader->findings.has_composite = true;
    return output(reader, instruction, build_binary(builder, OP_ADD, c, distance));
}

static Value *low_byte(Reader *reader, const Operand *operand) {
    return build_narrowed(&reader->builder, NARROW_U8, read_operand(reader, operand, PTX_U32));
}

bool translate_bit_field(Reader *reader, Instruction *instruction) {
    PtxType type = instruction->types[0];
    if (strchr(instruction->key, '.') || !is_integer(type) || type.bits < 32) return false;
    Builder *builder = &reader->builder;
    bool inserts = key_is(instruction, "bfi");
    expect_operands(reader, instruction, 4 + inserts);
    Value *a = input(reader, instruction, 1), *ones = value_constant(reader->function, value_type(a), UINT64_MAX);
    Value *position = low_byte(reader, &instruction->operands[2 + inserts]),
          *length = low_byte(reader, &instruction->operands[3 + inserts]);
    Value *mask = build_not(builder, build_binary(builder, OP_SHL, ones, length));
    if (inserts) {
        Value *base = input(reader, instruction, 2),
              *changes = build_binary(builder, OP_XOR, base, build_binary(builder, OP_SHL, a, position));
        return output(
            reader, instruction,
            build_binary(builder, OP_XOR, base,
                         build_binary(builder, OP_AND, changes, build_binary(builder, OP_SHL, mask, position))));
    }
    Value *field = build_binary(builder, OP_AND,
                                build_binary(builder, type.letter == 's' ? OP_SHR_S : OP_SHR_U, a, position), mask);
    if (type.letter != 's') return output(reader, instruction, field);
    /* (field ^ sign) - sign extends it; an empty field has no sign bit, and one as wide as the type needs none. */
    Value *sign = build_binary(builder, OP_XOR, mask, build_with_constant(builder, OP_SHR_U, mask, 1));
    return output(reader, instruction, build_binary(builder, OP_SUB, build_binary(builder, OP_XOR, field, sign), sign));
}

bool translate_bit_mask(Reader *reader, Instruction *instruction) {
    bool wraps = take_keyword(instruction, "wrap");
    if (!wraps && !take_keyword(instruction, "clamp")) return false;
    expect_operands(reader, instruction, 3);
    Builder *builder = &reader->builder;
    Value *position = read_operand(reader, &instruction->operands[1], PTX_U32),
          *length = read_operand(reader, &instruction->operands[2], PTX_U32);
    if (wraps)
        position = build_with_constant(builder, OP_AND, position, 31),
        length = build_with_constant(builder, OP_AND, length, 31);
    Value *mask = build_not(builder, build_binary(builder, OP_SHL, build_i32(builder, UINT32_MAX), length));
    return output(reader, instruction, build_binary(builder, OP_SHL, mask, position));
}

bool translate_find_bit(Reader *reader, Instruction *instruction) {
    PtxType type = instruction->types[0];
    bool as_shift = take_keyword(instruction, "shiftamt");
    if (!key_is(instruction, "bfind") || !is_integer(type) || type.bits < 32) return false;
    expect_operands(reader, instruction, 2);
    Builder *builder = &reader->builder;
    Value *a = input(reader, instruction, 1);
    if (type.letter == 's')
        a = build_binary(builder, OP_XOR, a, build_with_constant(builder, OP_SHR_S, a, type.bits - 1));
    Value *zeros = build_unary(builder, OP_LEADING_ZEROS, a);
    Value *found = as_shift ? build_select(builder, build_with_constant(builder, OP_EQ, a, 0),
                                           build_i32(builder, UINT32_MAX), zeros)
                            : build_binary(builder, OP_SUB, build_i32(builder, type.bits - 1), zeros);
    write_operand(reader, &instruction->operands[0], PTX_U32, found);
    return true;
}

/* The function with this truth table, as f(0, ...) ^ (x & (f(0, ...) ^ f(1, ...))) over its first input x. */
static Value *truth_table(Builder *builder, unsigned table, Value *const *inputs, unsigned count) {
    if (!count) return build_i32(builder, table ? UINT32_MAX : 0);
    unsigned half = 1U << (count - 1), when_clear = table & low_mask(half), when_set = table >> half;
    Value *base = truth_table(builder, when_clear, inputs + 1, count - 1);
    Value *change = truth_table(builder, when_clear ^ when_set, inputs + 1, count - 1);
    return build_binary(builder, OP_XOR, base, build_binary(builder, OP_AND, inputs[0], change));
}

bool translate_logic3(Reader *reader, Instruction *instruction) {
    if (!key_is(instruction, "lop3") || instruction->types[0].bits != 32 || !is_integer(instruction->types[0]))
        return false;
    expect_operands(reader, instruction, 5);
    if (instruction->operands[4].kind != OPERAND_INTEGER) refuse(reader, "lop3's truth table must be a number");
    Value *inputs[3];
    for (uint32_t i = 0; i < 3; i++) inputs[i] = input(reader, instruction, i + 1);
    reader->findings.has_composite = true;
    return output(reader, instruction,
                  truth_table(&reader->builder, instruction->operands[4].number & 0xff, inputs, 3));
}

bool translate_funnel(Reader *reader, Instruction *instruction) {
    if (take_keyword(instruction, "clamp"))
        instruction->operation.flags |= FLAG_SATURATE;
    else if (!take_keyword(instruction, "wrap"))
        return false;
    return translate_spelled(reader, instruction);
}

bool translate_copy_sign(Reader *reader, Instruction *instruction) {
    if (!key_is(instruction, "copysign") || instruction->types[0].letter != 'f') return false;
    expect_operands(reader, instruction, 3);
    Value *sign = input(reader, instruction, 1);
    return output(reader, instruction,
                  build_binary(&reader->builder, OP_COPY_SIGN, input(reader, instruction, 2), sign));
}
