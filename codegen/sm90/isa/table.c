/* Expands instructions.def and modifiers.def, and answers questions about their rows. */
#include "codegen/sm90/isa/table.h"

/* clang-format off */
enum {
    GROUP_NONE,
#define FLAG(name, ...) GROUP_##name,
#define GROUP(name, ...) GROUP_##name,
#include "codegen/sm90/isa/modifiers.def"
};

#define CHOICES(...) (const ModifierChoice[]){__VA_ARGS__}, sizeof((const ModifierChoice[]){__VA_ARGS__}) / sizeof(ModifierChoice)
const ModifierGroup modifier_groups[] = {
#define FLAG(name, flag, text) [GROUP_##name] = {CHOICES({0, 0, ""}, {flag, 1, text}), offsetof(MachineModifiers, flags), flag},
#define GROUP(name, field, ...) [GROUP_##name] = {CHOICES(__VA_ARGS__), offsetof(MachineModifiers, field), 0xff},
#include "codegen/sm90/isa/modifiers.def"
};

/* The table's own words for traits and effects. */
enum {
    PLAIN = 0, NEGATE = TRAIT_NEGATE, ABSOLUTE = TRAIT_ABSOLUTE, SWIZZLE = TRAIT_SWIZZLE, REAL = TRAIT_REAL,
    INVERT = TRAIT_NEGATE | TRAIT_COMPLEMENT, PAIR = TRAIT_PAIR, TYPED = TRAIT_TYPED, SOURCE_TYPED = TRAIT_SOURCE_TYPED,
    UNIFORM = TRAIT_UNIFORM, ANY_FORM = TRAIT_ANY_FORM, NO_IMMEDIATE = TRAIT_NO_IMMEDIATE, INDEXED = TRAIT_INDEXED,
    OPTIONAL = TRAIT_OPTIONAL, WITH_X = TRAIT_WITH_X, WITH_HIGH = TRAIT_WITH_HIGH,

    LOADS = EFFECT_LOADS, STORES = EFFECT_STORES, UPDATES = EFFECT_UPDATES, GLOBAL = EFFECT_GLOBAL, SHARED = EFFECT_SHARED,
    LOCAL = EFFECT_LOCAL, GENERIC = EFFECT_GENERIC, COLLECTIVE = EFFECT_COLLECTIVE, ORDERS = EFFECT_ORDERS,
    JUMPS = EFFECT_JUMPS, CALLS = EFFECT_CALLS, LEAVES = EFFECT_LEAVES, EXITS = EFFECT_EXITS, WIDENS = EFFECT_WIDENS,
    LONG_OFFSET = EFFECT_LONG_OFFSET, ZERO_IN_A = EFFECT_ZERO_IN_A, DIVERGENCE_TEST = EFFECT_DIVERGENCE_TEST,
    UNIFORM_GUARD = EFFECT_UNIFORM_GUARD,
};

/* Traits are an optional last argument. */
#define TRAITS(...) (0 __VA_OPT__(| (__VA_ARGS__)))
#define SLOT(kind, operand, position, first, second, ...) {SLOT_##kind, operand, position, {{first, second}}, TRAITS(__VA_ARGS__)}
#define SOURCE(index) (SM_RESULTS + (index))
#define OUT(index, ...)                         SLOT(REGISTER, index, 16, 0, 0, __VA_ARGS__)
#define OUT_P(index, position, ...)             SLOT(PREDICATE, index, position, 0, 0, __VA_ARGS__)
#define IN(index, position, ...)                SLOT(REGISTER, SOURCE(index), position, 0, 0, __VA_ARGS__)
#define A(index, ...)                           IN(index, 24, __VA_ARGS__)
#define B(index, ...)                           SLOT(B, SOURCE(index), 32, 0, 0, __VA_ARGS__)
#define B_AS_C(index, ...)                      SLOT(B_AS_C, SOURCE(index), 32, 0, 0, __VA_ARGS__)
#define C(index, ...)                           SLOT(C, SOURCE(index), 64, 0, 0, __VA_ARGS__)
#define IF(index, position, ...)                SLOT(PREDICATE, SOURCE(index), position, 0, 0, NEGATE | TRAITS(__VA_ARGS__))
#define CARRY(index, position, ...)             IF(index, position, TRAIT_FALSE | TRAITS(__VA_ARGS__))
#define NUMBER(index, position, bits)           SLOT(NUMBER, SOURCE(index), 0, position, bits, 0)
#define TRUTH_TABLE(index)                      SLOT(TRUTH_TABLE, SOURCE(index), 0, 0, 8, 0)
#define SPECIAL_REGISTER(index)                 SLOT(SPECIAL_REGISTER, SOURCE(index), 0, 72, 8, 0)
#define SMALL(index, position, first, bits, ...) SLOT(SMALL, SOURCE(index), position, first, bits, __VA_ARGS__)
#define BARRIER(index, position)                SLOT(BARRIER, SOURCE(index), 0, position, 4, 0)
#define CONSTANT(index, traits)                 SLOT(CONSTANT, SOURCE(index), 0, 0, 0, traits)
#define ADDRESS(uniform, pair, descriptor)      SLOT(ADDRESS, SOURCE(0), uniform, pair, descriptor, PAIR)
#define WINDOW_ADDRESS(uniform)                 SLOT(ADDRESS, SOURCE(0), uniform, 0, 0, 0)
#define TARGET(index)                           SLOT(TARGET, SOURCE(index), 0, 0, 0, 0)
#define DISTANCE(index, position, bits)         SLOT(DISTANCE, SOURCE(index), 0, position, bits, 0)
#define M(group, position)                      {GROUP_##group, position}
#define LIST(...)                               {__VA_ARGS__}

const MachineOpcodeInfo machine_opcodes[SM_OPCODE_COUNT] = {
#define INSTRUCTION(name, mnemonic, code, high_bits, pipe, effects, slots, modifiers) \
    {mnemonic, code, effects, high_bits, PIPE_##pipe, LIST modifiers, LIST slots},
#include "codegen/sm90/isa/instructions.def"
};
/* clang-format on */

MachineOperandKind slot_file(const MachineOpcodeInfo *info, const OperandSlot *slot) {
    bool uniform = slot->traits & TRAIT_UNIFORM || machine_is_uniform(info);
    if (slot->kind == SLOT_PREDICATE) return uniform ? SM_UNIFORM_PREDICATE : SM_PREDICATE;
    return uniform ? SM_UNIFORM : SM_REGISTER;
}

MachineOperandKind guard_file(const MachineOpcodeInfo *info) {
    return machine_is_uniform(info) || info->effects & EFFECT_UNIFORM_GUARD ? SM_UNIFORM_PREDICATE : SM_PREDICATE;
}

unsigned slot_width(const MachineInstruction *instruction, const OperandSlot *slot) {
    MachineType type = instruction->modifiers.type;
    if (slot->traits & TRAIT_TYPED) return instruction->opcode == SM_CS2R && !type ? 2 : sm_type_width(type);
    if (slot->traits & TRAIT_SOURCE_TYPED) return sm_type_width(instruction->modifiers.source_type);
    return slot->traits & TRAIT_PAIR ? 2 : 1;
}

void modifier_choose(const ModifierGroup *group, const ModifierChoice *choice, MachineModifiers *modifiers) {
    uint8_t *field = (uint8_t *)modifiers + group->field;
    *field = (*field & ~group->mask) | choice->value;
}

static bool flexible_slot_accepts(const MachineOpcodeInfo *info, const OperandSlot *slot, MachineOperandKind kind) {
    if (kind == slot_file(info, slot)) return true;
    if (slot->kind == SLOT_C && !(slot->traits & TRAIT_ANY_FORM)) return false;
    if (kind == SM_IMMEDIATE || kind == SM_TARGET) return !(slot->traits & TRAIT_NO_IMMEDIATE);
    return !machine_is_uniform(info) && (kind == SM_UNIFORM || kind == SM_CONSTANT);
}

bool slot_accepts(const MachineOpcodeInfo *info, const OperandSlot *slot, MachineOperandKind kind) {
    switch ((SlotKind)slot->kind) {
    case SLOT_B:
    case SLOT_C:
    case SLOT_B_AS_C: return flexible_slot_accepts(info, slot, kind);
    case SLOT_PREDICATE:
        return kind == slot_file(info, slot) || (kind == SM_UNIFORM_PREDICATE && slot->traits & TRAIT_ANY_FORM);
    case SLOT_REGISTER:
    case SLOT_ADDRESS: return kind == slot_file(info, slot);
    case SLOT_NUMBER:
    case SLOT_TRUTH_TABLE:
    case SLOT_SPECIAL_REGISTER: return kind == SM_IMMEDIATE;
    case SLOT_SMALL: return kind == SM_IMMEDIATE || kind == SM_REGISTER;
    case SLOT_BARRIER: return kind == SM_BARRIER;
    case SLOT_CONSTANT: return kind == SM_CONSTANT;
    case SLOT_TARGET:
    case SLOT_DISTANCE: return kind == SM_TARGET;
    case SLOT_END: break;
    }
    return false;
}

unsigned slot_accepted_flags(const OperandSlot *slot) {
    return (slot->traits & TRAIT_NEGATE ? SM_NEGATED : 0) | (slot->traits & TRAIT_ABSOLUTE ? SM_ABSOLUTE : 0) |
           (slot->traits & TRAIT_SWIZZLE ? SM_LOW_HALVES | SM_HIGH_HALVES : 0);
}

/* The end of the list, if the opcode has no such source. */
static const OperandSlot *source_slot(MachineOpcode opcode, unsigned index) {
    const OperandSlot *slot = machine_opcodes[opcode].slots;
    while (slot->kind && slot->operand != SM_RESULTS + index) slot++;
    return slot;
}

bool machine_accepts(MachineOpcode opcode, unsigned index, MachineOperandKind kind) {
    return slot_accepts(&machine_opcodes[opcode], source_slot(opcode, index), kind);
}

unsigned machine_accepted_flags(MachineOpcode opcode, unsigned index) {
    return slot_accepted_flags(source_slot(opcode, index));
}
