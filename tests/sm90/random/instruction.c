/* Fills each slot and modifier group of a row at random, until the encoder accepts the result. */
#include "codegen/sm90/isa/encode.h"
#include "support/bits.h"
#include "support/map.h"
#include "tests/sm90/random/code.h"

uint32_t random_below(Random *random, uint32_t limit) {
    random->state += 0x632be59bd9b4e019U;
    return hash_mix(hash_mix(random->state, 1), 2) % limit;
}

uint32_t random_word(Random *random) {
    static const uint32_t boundaries[] = {0,          1,          UINT32_MAX, 0x80000000, 0x7fffffff, 0x7f800000,
                                          0xff800000, 0x7fc00000, 0x00800000, 0x007fffff, 0x3f800000, 0xbf000000,
                                          0x4f000000, 0x7ff00000, 0x3ff00000, 0x3c00bc00, 0x7c000001};
    switch (random_below(random, 6)) {
    case 0: return boundaries[random_below(random, COUNT_OF(boundaries))];
    case 1: return random_below(random, 80) - 8;
    case 2: return float_to_bits((float)((int)random_below(random, 4000) - 2000) / 8);
    default: return random_below(random, UINT32_MAX);
    }
}

static MachineOperand random_register(Random *random, MachineOperandKind file, unsigned width) {
    MachineOperand operand = {.kind = file, .width = width, .value = sm_fixed_register(file)};
    if (!random_below(random, 10)) return operand;
    if (file == SM_REGISTER)
        operand.value = RANDOM_FIRST_REGISTER + random_below(random, RANDOM_REGISTERS / width) * width;
    else if (file == SM_UNIFORM)
        operand.value = RANDOM_FIRST_UNIFORM + random_below(random, RANDOM_UNIFORMS / width) * width;
    else
        operand.value = random_below(random, RANDOM_PREDICATES);
    return operand;
}

static MachineOperand random_operand(Random *random, const MachineInstruction *instruction, const OperandSlot *slot) {
    const MachineOpcodeInfo *info = machine_info(instruction);
    MachineOperandKind kind = slot_file(info, slot);
    while (!slot_accepts(info, slot, kind) || !random_below(random, 3))
        kind = SM_REGISTER + random_below(random, SM_TARGET);
    unsigned width = slot_width(instruction, slot);
    bool is_flexible = slot->kind >= SLOT_B && slot->kind <= SLOT_B_AS_C;
    if (kind == SM_TARGET && !is_flexible) return sm_target(0);
    if (kind == SM_BARRIER) return sm_barrier(random_below(random, SM_BARRIER_COUNT));
    if (slot->kind == SLOT_SPECIAL_REGISTER) return sm_immediate(instruction->opcode == SM_CS2R ? SR_ZERO : SR_CTAID_X);
    if (kind == SM_IMMEDIATE || kind == SM_TARGET)
        return sm_immediate(is_flexible ? random_word(random) : random_below(random, 1U << slot->number_bits));
    MachineOperand operand =
        kind != SM_CONSTANT
            ? random_register(random, kind, width)
            : sm_constant(CUBIN_DRIVER_BANK,
                          CUBIN_PARAMETERS + 8 + 4 * width * random_below(random, RANDOM_CONSTANTS / width));
    operand.flags = random_below(random, 2) ? random_below(random, 256) & slot_accepted_flags(slot) : 0;
    if (operand.flags & SM_LOW_HALVES) operand.flags &= ~SM_HIGH_HALVES;
    return operand;
}

static void choose_address(Random *random, MachineInstruction *instruction, const OperandSlot *slot) {
    unsigned width = slot_width(instruction, slot);
    bool has_uniform = instruction->opcode == SM_ATOMS_INC || (slot->position && random_below(random, 2));
    bool narrow = has_uniform && random_below(random, 2);
    instruction->sources[0] = sm_register(RANDOM_FIRST_REGISTER, narrow ? 1 : width);
    instruction->sources[1] = sm_immediate(16 * random_below(random, 100) - 400);
    if (has_uniform) instruction->sources[2] = sm_uniform(RANDOM_FIRST_UNIFORM, width);
    if (has_uniform && !narrow && width == 2 && random_below(random, 2)) instruction->sources[2].flags = SM_DESCRIPTOR;
}

MachineInstruction random_instruction(Random *random, MachineOpcode opcode) {
    const MachineOpcodeInfo *info = &machine_opcodes[opcode];
    for (;;) {
        MachineInstruction instruction = {.opcode = opcode, .control = {.stall = 1}};
        for (const ModifierSlot *slot = info->modifiers; slot->group; slot++) {
            const ModifierGroup *group = &modifier_groups[slot->group];
            modifier_choose(group, &group->choices[random_below(random, group->count)], &instruction.modifiers);
        }
        for (const OperandSlot *slot = info->slots; slot->kind; slot++) {
            if (slot->kind == SLOT_ADDRESS)
                choose_address(random, &instruction, slot);
            else if (slot->traits & TRAIT_WITH_X && !(instruction.modifiers.flags & MOD_X))
                continue;
            else if (slot->traits & TRAIT_WITH_HIGH &&
                     (instruction.modifiers.flags & (MOD_HIGH | MOD_SX32)) != MOD_HIGH)
                continue;
            else
                instruction.operands[slot->operand] = random_operand(random, &instruction, slot);
        }
        if (opcode == SM_TRAP) instruction.sources[0] = sm_immediate(1);
        if (!random_below(random, 6)) instruction.guard = random_register(random, guard_file(info), 1);
        if (instruction.guard.kind && random_below(random, 2)) instruction.guard = sm_negate(instruction.guard);
        Encoding encoding;
        if (!encode_instruction(&instruction, 0, (const int32_t[]){0}, &encoding)) return instruction;
    }
}
