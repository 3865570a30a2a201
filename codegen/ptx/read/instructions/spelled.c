/* The instructions that are one IR operation, by the spelling table. */
#include "codegen/ptx/read/reader.h"
#include "codegen/ptx/spelling.h"

/* The PTX type of an operand that has this letter in the opcode's shape. */
static PtxType type_for_letter(char letter, PtxType type) {
    switch (letter) {
    case 'p': return PTX_PREDICATE;
    case 'l': return PTX_U64;
    case 'w': return type.letter == 'h' ? type : PTX_U32;
    default: return type;
    }
}

/* Whether the operation exists for this type with these modifiers. */
static bool is_modelled(const Instruction *instruction, Opcode opcode) {
    const OpcodeInfo *info = &opcode_table[opcode];
    PtxType type = instruction->types[0];
    bool by_letter = strpbrk(info->shape, "ts"), is_dot = opcode == OP_DOT4_S || opcode == OP_DOT4_U;
    if (instruction->type_count > 1 && !(is_dot && instruction->types[1].letter == type.letter)) return false;
    if (type.letter == 'p') return info->types == CLASS_BITWISE || info->shape[0] == 'p';
    if (!by_letter && type.letter && type.letter != 'h' && type.bits != 32) return false;
    if (info->properties & IS_CONVERGENT && type.bits == 64) return strchr(info->shape, 's');
    return !(instruction->operation.flags & FLAG_SATURATE) || type.letter == 'f' || opcode == OP_FUNNEL_LEFT ||
           opcode == OP_FUNNEL_RIGHT;
}

bool translate_spelled(Reader *reader, Instruction *instruction) {
    PtxType type = instruction->types[0];
    Opcode opcode = ptx_find_spelling(instruction->key, type.letter ? type.letter : KIND_UNTYPED);
    if (opcode == OPCODE_COUNT || !is_modelled(instruction, opcode) ||
        (type.letter == 'h' && instruction->operation.flags))
        return false;
    const char *shape = opcode_table[opcode].shape;
    uint32_t first = shape[0] != '-', count = (uint32_t)strlen(shape + 2);
    if (opcode >= OP_FMIN && opcode <= OP_FMAX && instruction->operand_count == 4) return false;
    expect_operands(reader, instruction, first + count);
    Value *operands[4];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = read_operand(reader, &instruction->operands[first + i], type_for_letter(shape[2 + i], type));
    Operation operation = {.opcode = opcode,
                           .rounding = instruction->operation.rounding,
                           .flags = instruction->operation.flags | type.flags};
    if (ptx_rounding_is_optional(opcode) && !instruction->has_rounding) operation.flags |= FLAG_CONTRACT;
    Value *result =
        build(&reader->builder, &(Recipe){.operation = operation, .operands = operands, .operand_count = count});
    if (first) write_operand(reader, &instruction->operands[0], type_for_letter(shape[0], type), result);
    if (opcode_has(opcode, IS_TERMINATOR)) start_block(reader, block_new(reader->function, NULL));
    return true;
}
