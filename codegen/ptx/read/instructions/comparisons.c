/* setp, set, selp, slct and testp. */
#include <math.h>

#include "codegen/ptx/read/reader.h"
#include "codegen/ptx/spelling.h"
#include "support/bits.h"

/* The IR has only "less": `gt` is `lt` swapped, and PTX's names for unsigned comparisons are synonyms. */
static Opcode find_comparison(const char *condition, PtxType type, bool *swap) {
    static const char synonyms[][2][4] = {{"lo", "lt"}, {"ls", "le"}, {"hi", "gt"}, {"hs", "ge"}};
    for (size_t i = 0; i < COUNT_OF(synonyms); i++) {
        if (strcmp(condition, synonyms[i][0]) != 0) continue;
        if (type.letter != 's' && type.letter != 'u' && type.letter != 'b') return OPCODE_COUNT;
        condition = synonyms[i][1];
        type.letter = 'u';
    }
    char text[sizeof "setp.ltu"] = "setp.";
    if (strlen(condition) > 3) return OPCODE_COUNT;
    memcpy(text + strlen("setp."), condition, strlen(condition) + 1);
    if ((*swap = *condition == 'g')) text[strlen("setp.")] = 'l';
    return ptx_find_spelling(text, type.letter == 'h' ? 'f' : type.letter);
}

/* Every 16-bit float is exactly an f32. */
static Value *comparable(Reader *reader, const Operand *operand, PtxType type) {
    Value *value = read_operand(reader, operand, type);
    return type.letter == 'h' ? build_flagged(&reader->builder, OP_FROM_HALF, type.flags, value, NULL) : value;
}

/* `set` gives 1.0 to a float, and all ones to an integer. */
static uint32_t truth_as(PtxType type) {
    if (type.letter == 'h') return type.flags & FLAG_BFLOAT ? 0x3f80 : 0x3c00;
    return type.letter == 'f' ? float_to_bits(1) : UINT32_MAX;
}

bool translate_compare(Reader *reader, Instruction *instruction) {
    Builder *builder = &reader->builder;
    bool sets_number = instruction->key[3] != 'p', swap = false;
    PtxType type = instruction->types[sets_number];
    Opcode combine = take_keyword(instruction, "and")   ? OP_AND
                     : take_keyword(instruction, "or")  ? OP_OR
                     : take_keyword(instruction, "xor") ? OP_XOR
                                                        : OPCODE_COUNT;
    const char *dot = strchr(instruction->key, '.');
    Opcode opcode = dot ? find_comparison(dot + 1, type, &swap) : OPCODE_COUNT;
    if (opcode == OPCODE_COUNT || type.flags & FLAG_PAIR || (type.letter == 'h' && instruction->operation.flags))
        return false;
    if (sets_number && (instruction->types[0].bits == 64 || instruction->types[0].flags & FLAG_PAIR)) return false;
    expect_operands(reader, instruction, combine == OPCODE_COUNT ? 3 : 4);
    reader->findings.has_composite |= type.letter == 'h';
    Value *a = comparable(reader, &instruction->operands[1 + swap], type),
          *b = comparable(reader, &instruction->operands[2 - swap], type);
    Value *holds = build_flagged(builder, opcode, instruction->operation.flags, a, b);
    Value *fails = instruction->second_result.kind ? build_not(builder, holds) : NULL;
    if (combine != OPCODE_COUNT) {
        Value *other = read_operand(reader, &instruction->operands[3], PTX_PREDICATE);
        holds = build_binary(builder, combine, holds, other);
        if (fails) fails = build_binary(builder, combine, fails, other);
    }
    if (fails) write_operand(reader, &instruction->second_result, PTX_PREDICATE, fails);
    if (sets_number) {
        uint32_t truth = truth_as(instruction->types[0]);
        return output(reader, instruction,
                      build_select(builder, holds, build_i32(builder, truth), build_i32(builder, 0)));
    }
    write_operand(reader, &instruction->operands[0], PTX_PREDICATE, holds);
    return true;
}

bool translate_select(Reader *reader, Instruction *instruction) {
    if (strchr(instruction->key, '.')) return false;
    expect_operands(reader, instruction, 4);
    bool by_sign = key_is(instruction, "slct");
    Value *a = input(reader, instruction, 1), *b = input(reader, instruction, 2);
    Value *condition = read_operand(reader, &instruction->operands[3], by_sign ? instruction->types[1] : PTX_PREDICATE);
    if (by_sign) {
        if (value_type(condition) == IR_PREDICATE) return false;
        Value *zero = value_constant(reader->function, value_type(condition), 0);
        condition = build_flagged(&reader->builder, type_is_float(value_type(zero)) ? OP_FLE : OP_LE_S,
                                  instruction->operation.flags, zero, condition);
    }
    return output(reader, instruction, build_select(&reader->builder, condition, a, b));
}

bool translate_test(Reader *reader, Instruction *instruction) {
    if (instruction->types[0].letter != 'f') return false;
    expect_operands(reader, instruction, 2);
    Builder *builder = &reader->builder;
    Value *size = build_unary(builder, OP_FABS, input(reader, instruction, 1)), *holds;
    ValueType type = value_type(size);
    bool single = type == IR_F32;
    Value *infinity =
        value_constant(reader->function, type, single ? float_to_bits(INFINITY) : double_to_bits(INFINITY));
    Value *least_normal = value_constant(reader->function, type, (uint64_t)1 << (single ? 23 : 52)),
          *zero = value_constant(reader->function, type, 0);
    if (take_keyword(instruction, "finite"))
        holds = build_binary(builder, OP_FLT, size, infinity);
    else if (take_keyword(instruction, "infinite"))
        holds = build_binary(builder, OP_FEQ, size, infinity);
    else if (take_keyword(instruction, "number"))
        holds = build_binary(builder, OP_FORDERED, size, size);
    else if (take_keyword(instruction, "notanumber"))
        holds = build_binary(builder, OP_FUNORDERED, size, size);
    else
        holds = NULL;
    bool wants_normal = take_keyword(instruction, "normal");
    if (wants_normal || take_keyword(instruction, "subnormal")) {
        /* PTX counts zero as normal. */
        Value *tiny = build_binary(builder, OP_FLT, size, least_normal);
        holds = build_binary(builder, OP_AND, tiny, build_binary(builder, OP_FNE, size, zero));
        if (wants_normal) holds = build_binary(builder, OP_XOR, holds, build_binary(builder, OP_FLT, size, infinity));
    }
    if (holds) write_operand(reader, &instruction->operands[0], PTX_PREDICATE, holds);
    return holds;
}
