/* Reads the fields that each row of the table with a likely opcode describes, and keeps the reading that encodes back
 * to the same bits. */
#include "tests/sm90/interpreter/decode.h"

#include "support/bits.h"

typedef struct Decoder {
    unsigned __int128 bits;
    uint32_t index;
    const MachineOpcodeInfo *info;
    MachineInstruction *instruction;
    bool has_long_offset;
} Decoder;

static uint64_t field(const Decoder *decoder, unsigned position, unsigned width) {
    return (uint64_t)(decoder->bits >> position) & low_mask(width);
}

static MachineOperand register_at(const Decoder *decoder, unsigned position, MachineOperandKind file, unsigned width) {
    return (MachineOperand){
        .kind = file, .width = width, .value = field(decoder, position, 8) & sm_fixed_register(file)};
}

static MachineOperand predicate_at(const Decoder *decoder, unsigned position, MachineOperandKind file, bool negatable) {
    MachineOperand predicate = register_at(decoder, position, file, 1);
    return negatable && field(decoder, position + 3, 1) ? sm_negate(predicate) : predicate;
}

static MachineOperand with_flags(const Decoder *decoder, const OperandSlot *slot, unsigned position,
                                 MachineOperand operand) {
    FlagBits bits = flag_bits(slot, position);
    unsigned swizzle = field(decoder, bits.swizzle, 2);
    operand.flags = (field(decoder, bits.negate, 1) ? SM_NEGATED : 0) |
                    (field(decoder, bits.absolute, 1) ? SM_ABSOLUTE : 0) |
                    (swizzle == 2   ? SM_LOW_HALVES
                     : swizzle == 3 ? SM_HIGH_HALVES
                                    : 0);
    operand.flags &= slot_accepted_flags(slot);
    return operand;
}

static MachineOperand constant_of(const Decoder *decoder) {
    return sm_constant(field(decoder, BIT_CONSTANT_BANK, 5), field(decoder, BIT_CONSTANT_OFFSET, 16));
}

static MachineOperand decode_flexible(const Decoder *decoder, const OperandSlot *slot) {
    OperandForm form = field(decoder, BIT_FORM, 3);
    unsigned width = slot_width(decoder->instruction, slot);
    bool c_is_special = form == FORM_C_IMMEDIATE || form == FORM_C_CONSTANT || form == FORM_C_UNIFORM;
    if (form == FORM_REGISTERS || (slot->kind == SLOT_B) == c_is_special) {
        unsigned position = c_is_special ? BIT_C : slot->position;
        return with_flags(decoder, slot, position,
                          register_at(decoder, position, slot_file(decoder->info, slot), width));
    }
    if (form == FORM_B_IMMEDIATE || form == FORM_C_IMMEDIATE) return sm_immediate(field(decoder, BIT_B, 32));
    bool constant = form == FORM_B_CONSTANT || form == FORM_C_CONSTANT;
    return with_flags(decoder, slot, BIT_B,
                      constant ? constant_of(decoder) : register_at(decoder, BIT_B, SM_UNIFORM, width));
}

static MachineOperand decode_small(const Decoder *decoder, const OperandSlot *slot) {
    OperandForm form = field(decoder, BIT_FORM, 3);
    if (form == FORM_REGISTERS || form == (slot[1].kind == SLOT_SMALL ? FORM_C_IMMEDIATE : FORM_B_IMMEDIATE))
        return register_at(decoder, slot->position, SM_REGISTER, 1);
    return sm_immediate(field(decoder, slot->number_position, slot->number_bits));
}

static MachineOperand decode_address(Decoder *decoder, const OperandSlot *slot) {
    MachineOperand *parts = &decoder->instruction->operands[slot->operand];
    unsigned width = slot_width(decoder->instruction, slot);
    bool has_uniform = field(decoder, BIT_UNIFORM, 1);
    decoder->has_long_offset = !has_uniform && decoder->info->effects & EFFECT_LONG_OFFSET;
    parts[1] =
        sm_immediate(decoder->has_long_offset ? field(decoder, BIT_B, 32)
                                              : (uint32_t)sign_extend(field(decoder, BIT_ADDRESS_OFFSET, 24), 24));
    if (has_uniform) {
        parts[2] = register_at(decoder, slot->position, SM_UNIFORM, width);
        if (width == 2 && field(decoder, slot->descriptor_bit, 1)) parts[2].flags = SM_DESCRIPTOR;
        if (!field(decoder, slot->pair_bit, 1)) width = 1;
    }
    return register_at(decoder, BIT_A, SM_REGISTER, width);
}

static MachineOperand target_at(const Decoder *decoder, int64_t distance) {
    return sm_target(decoder->index + 1 + distance / SM_INSTRUCTION_SIZE);
}

static MachineOperand decode_slot(Decoder *decoder, const OperandSlot *slot) {
    MachineOperandKind file = slot_file(decoder->info, slot);
    uint64_t number =
        slot->kind != SLOT_ADDRESS && slot->number_bits ? field(decoder, slot->number_position, slot->number_bits) : 0;
    switch ((SlotKind)slot->kind) {
    case SLOT_REGISTER: {
        unsigned position = decoder->has_long_offset ? BIT_C : slot->position;
        return with_flags(decoder, slot, position,
                          register_at(decoder, position, file, slot_width(decoder->instruction, slot)));
    }
    case SLOT_B:
    case SLOT_C:
    case SLOT_B_AS_C: return decode_flexible(decoder, slot);
    case SLOT_PREDICATE:
        if (slot->traits & TRAIT_ANY_FORM && field(decoder, BIT_UNIFORM_PREDICATE, 1)) file = SM_UNIFORM_PREDICATE;
        return predicate_at(decoder, slot->position, file, slot->traits & TRAIT_NEGATE);
    case SLOT_NUMBER:
    case SLOT_SPECIAL_REGISTER: return sm_immediate(number);
    case SLOT_BARRIER: return sm_barrier(number);
    case SLOT_TRUTH_TABLE: return sm_immediate(field(decoder, 64, 3) | field(decoder, 72, 5) << 3);
    case SLOT_SMALL: return decode_small(decoder, slot);
    case SLOT_CONSTANT:
        if (slot->traits & TRAIT_INDEXED)
            decoder->instruction->sources[1] = register_at(decoder, BIT_A, SM_REGISTER, 1);
        return constant_of(decoder);
    case SLOT_ADDRESS: return decode_address(decoder, slot);
    case SLOT_TARGET:
        return target_at(decoder, 4 * sign_extend(field(decoder, 16, 8) | field(decoder, 34, 48) << 8, 56));
    case SLOT_DISTANCE: return target_at(decoder, sign_extend(number, slot->number_bits));
    case SLOT_END: break;
    }
    return (MachineOperand){0};
}

static void decode_modifiers(const Decoder *decoder) {
    for (const ModifierSlot *slot = decoder->info->modifiers; slot->group; slot++) {
        const ModifierGroup *group = &modifier_groups[slot->group];
        unsigned mask = 0;
        for (unsigned i = 0; i < group->count; i++) mask |= group->choices[i].bits;
        for (unsigned i = 0; i < group->count; i++)
            if (group->choices[i].bits == (field(decoder, slot->position, 16) & mask))
                modifier_choose(group, &group->choices[i], &decoder->instruction->modifiers);
    }
}

static MachineControl decode_control(const Decoder *decoder) {
    unsigned scoreboards = low_mask(SM_SCOREBOARD_COUNT);
    return (MachineControl){.stall = field(decoder, BIT_STALL, 4),
                            .yield = !field(decoder, BIT_KEEP_ISSUING, 1),
                            .sets_on_write = 1 << field(decoder, BIT_WRITE_SCOREBOARD, 3) & scoreboards,
                            .sets_on_read = 1 << field(decoder, BIT_READ_SCOREBOARD, 3) & scoreboards,
                            .waits = field(decoder, BIT_WAITS, SM_SCOREBOARD_COUNT),
                            .reuse = field(decoder, BIT_REUSE, 4)};
}

static bool encodes_to(MachineInstruction instruction, uint32_t index, Encoding expected) {
    int32_t offset = 0;
    for (unsigned i = 0; i < SM_SOURCES; i++) {
        if (instruction.sources[i].kind != SM_TARGET) continue;
        offset = (int32_t)(instruction.sources[i].value * SM_INSTRUCTION_SIZE);
        instruction.sources[i].value = 0;
    }
    Encoding encoding;
    return !encode_instruction(&instruction, index * SM_INSTRUCTION_SIZE, &offset, &encoding) &&
           encoding.low == expected.low && encoding.high == expected.high;
}

bool decode_instruction(Encoding encoding, uint32_t index, MachineInstruction *instruction) {
    Decoder decoder = {
        .bits = (unsigned __int128)encoding.high << 64 | encoding.low, .index = index, .instruction = instruction};
    MachineControl control = decode_control(&decoder);
    for (unsigned opcode = 0; opcode < SM_LABEL; opcode++) {
        decoder.info = &machine_opcodes[opcode];
        if ((decoder.info->code ^ encoding.low) & low_mask(BIT_FORM) && !(decoder.info->effects & EFFECT_WIDENS))
            continue;
        *instruction = (MachineInstruction){.opcode = opcode, .control = control};
        decoder.has_long_offset = false;
        decode_modifiers(&decoder);
        instruction->guard = predicate_at(&decoder, BIT_GUARD, guard_file(decoder.info), true);
        for (const OperandSlot *slot = decoder.info->slots; slot->kind; slot++)
            instruction->operands[slot->operand] = decode_slot(&decoder, slot);
        if (encodes_to(*instruction, index, encoding)) return true;
    }
    *instruction = (MachineInstruction){.opcode = SM_LABEL, .control = control};
    return false;
}

MachineInstruction *decode_code(Arena *arena, const void *code, size_t size) {
    MachineInstruction *instructions = NEW_ARRAY(arena, MachineInstruction, size / SM_INSTRUCTION_SIZE);
    for (uint32_t i = 0; i < size / SM_INSTRUCTION_SIZE; i++) {
        Encoding encoding;
        memcpy(&encoding, (const char *)code + sizeof encoding * i, sizeof encoding);
        decode_instruction(encoding, i, &instructions[i]);
    }
    return instructions;
}
