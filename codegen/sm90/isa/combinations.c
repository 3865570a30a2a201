/* The rules that tie one modifier or operand of an instruction to another, which the table's rows cannot state. */
#include "codegen/sm90/isa/encode.h"

static bool is_narrow(MachineType type) {
    return type && type < DATA_U32;
}

static bool has_swizzle(const MachineInstruction *instruction) {
    const MachineOperand *sources = instruction->sources;
    return (sources[0].flags | sources[1].flags | sources[2].flags) & (SM_LOW_HALVES | SM_HIGH_HALVES);
}

static bool is_valid_conversion(const MachineInstruction *instruction) {
    MachineType to = instruction->modifiers.type,
                from = instruction->opcode == SM_FRND ? to : instruction->modifiers.source_type;
    if (is_narrow(from) && instruction->sources[0].kind == SM_IMMEDIATE) return false;
    if (instruction->modifiers.flags & MOD_FTZ && from && from != DATA_F32) return false;
    return instruction->opcode != SM_F2F || (to ? to : DATA_F32) != (from ? from : DATA_F32);
}

static bool is_valid_update(const MachineInstruction *instruction) {
    MachineType type = instruction->modifiers.type;
    MachineFunction function = instruction->modifiers.function;
    if (function == FN_INC || function == FN_DEC) return !type || type == DATA_U32;
    if (instruction->opcode == SM_ATOMS && sm_type_width(type) > 1) return function == FN_EXCH && type == DATA_U64;
    return (type != DATA_S32 && type != DATA_S64) || function == FN_MIN || function == FN_MAX ||
           (function == FN_ADD && type == DATA_S32);
}

static bool negates_both(const MachineInstruction *add) {
    return add->sources[0].flags & add->sources[1].flags & SM_NEGATED;
}

static bool writes_one_predicate_twice(const MachineOperand *results) {
    for (unsigned i = 0; i + 1 < SM_RESULTS; i++)
        if (results[i].kind == results[i + 1].kind && results[i].value == results[i + 1].value &&
            sm_is_storage(results[i]))
            return true;
    return false;
}

bool is_valid_combination(const MachineInstruction *instruction) {
    MachineModifiers modifiers = instruction->modifiers;
    const MachineOperand *results = instruction->results, *sources = instruction->sources;
    if (results[1].kind && writes_one_predicate_twice(results)) return false;
    if (modifiers.type == DATA_BF16 && modifiers.flags & (MOD_FTZ | MOD_SATURATE)) return false;
    switch (instruction->opcode) {
    case SM_IADD3:
    case SM_UIADD3: return !negates_both(instruction) && (sm_is_storage(results[1]) || !sm_is_storage(results[2]));
    case SM_LEA:
    case SM_ULEA: return !negates_both(instruction) && (modifiers.flags & MOD_HIGH || !(modifiers.flags & MOD_SX32));
    case SM_DSETP: return !modifiers.combine || (modifiers.function != FN_MIN && modifiers.function != FN_MAX);
    case SM_HADD2_F32: return !sm_is_storage(sources[0]) && sources[0].flags & SM_NEGATED;
    case SM_MUFU:
        return !is_narrow(modifiers.type) ||
               (sources[0].kind != SM_IMMEDIATE && (modifiers.function == FN_EX2 || modifiers.function == FN_TANH));
    case SM_HFMA2_MMA: return !has_swizzle(instruction);
    case SM_I2F:
    case SM_F2I:
    case SM_F2F:
    case SM_FRND: return is_valid_conversion(instruction);
    case SM_ATOMG_FADD: return !sm_is_storage(results[1]);
    case SM_ATOMG:
    case SM_ATOMG_CAS: return !sm_is_storage(results[1]) && is_valid_update(instruction);
    case SM_ATOM:
    case SM_ATOM_CAS:
    case SM_ATOMS:
    case SM_ATOMS_CAS:
    case SM_REDG: return is_valid_update(instruction);
    case SM_MATCH: return modifiers.function == FN_ALL || !sm_is_storage(results[1]);
    case SM_BAR:
    case SM_BAR_RED: return sources[1].kind != SM_REGISTER || sm_is_storage(sources[1]);
    default: return true;
    }
}
