/* Halves and bfloats, alone or in pairs. An instruction can read either half of a register, negated or as its absolute
 * value, so the shifts and masks that the IR has for those are read through. */
#include "codegen/sm90/select/selector.h"

enum { HALF_BITS = 16, HALF_MASK = 0xffff, HALF_SIGN = 0x8000, BOTH_HALVES = 0x10001, LOW_HALVES_SELECTOR = 0x5410 };

static bool has_constant(const Value *value, Opcode opcode, uint32_t bits) {
    return value_is(value, opcode) && value_is_constant(operand(value, 1), bits);
}

bool joins_halves(const Value *value) {
    return value_is(value, OP_PERMUTE) && value_is_constant(operand(value, 2), LOW_HALVES_SELECTOR);
}

/* Without `is_pair`, only the low half of what the operand reads is meant. */
static MachineOperand half_source(Selector *selector, Value *value, bool is_pair) {
    unsigned flags = 0;
    for (;; value = operand(value, 0)) {
        uint32_t lanes = is_pair ? BOTH_HALVES : 1;
        if (has_constant(value, OP_XOR, HALF_SIGN * lanes)) {
            flags ^= flags & SM_ABSOLUTE ? 0 : SM_NEGATED;
        } else if (has_constant(value, OP_AND, (HALF_SIGN - 1) * lanes)) {
            flags |= SM_ABSOLUTE;
        } else if (is_pair && joins_halves(value) && operand(value, 0) == operand(value, 1)) {
            flags |= SM_LOW_HALVES;
            is_pair = false;
        } else if (!is_pair && has_constant(value, OP_SHR_U, HALF_BITS)) {
            flags = (flags & ~SM_LOW_HALVES) | SM_HIGH_HALVES;
            value = operand(value, 0);
            break;
        } else if (is_pair || !has_constant(value, OP_AND, HALF_MASK)) {
            break;
        }
    }
    MachineOperand source = in_register(selector, word_of(selector, value));
    source.flags |= flags;
    return source;
}

/* The same half in both places. */
static MachineOperand converted_half(Selector *selector, const Value *conversion) {
    MachineOperand half = half_source(selector, operand(conversion, 0), false);
    if (!(half.flags & SM_HIGH_HALVES)) half.flags |= SM_LOW_HALVES;
    return half;
}

bool find_compared_halves(Selector *selector, const Value *comparison, MachineOperand halves[2]) {
    for (uint32_t i = 0; i < 2; i++) {
        const Value *side = operand(comparison, i);
        if (!value_is(side, OP_FROM_HALF) || value_has_flag(side, FLAG_BFLOAT)) return false;
    }
    for (uint32_t i = 0; i < 2; i++) halves[i] = converted_half(selector, operand(comparison, i));
    return true;
}

static MachineType half_type(const Value *value) {
    return value_has_flag(value, FLAG_BFLOAT) ? DATA_BF16 : DATA_F16;
}

static bool ignores_high_half(const Use *use) {
    const Value *user = use->user;
    if (value_is(user, OP_STORE)) return use_index(use) && user->operation.narrowing;
    return value_is(user, OP_FROM_HALF) || joins_halves(user) ||
           (value_opcode(user) >= OP_HALF_ADD && value_opcode(user) <= OP_HALF_MAX && !value_has_flag(user, FLAG_PAIR));
}

static Words low_half(Selector *selector, const Value *value, MachineOperand word) {
    FOR_EACH_USE (use, value)
        if (!ignores_high_half(use)) return one_word(mask_bits(selector, word, sm_immediate(HALF_MASK)));
    return one_word(word);
}

static bool is_quick_conversion(const Value *value) {
    return value_is(value, OP_TO_HALF) && value->operation.source == IR_F32 && value->operation.rounding <= ROUND_ZERO;
}

static Words select_to_half(Selector *selector, const Value *value) {
    MachineModifiers modifiers = {.type = half_type(value), .rounding = rounding_of(value)};
    MachineOperand first = whole(selector, operand_words(selector, value, 0));
    if (value_is(value, OP_TO_HALF_PAIR))
        return one_word(
            COMPUTE(selector, SM_F2FP, .modifiers = modifiers, .sources = {first, operand_word(selector, value, 1)}));
    if (is_quick_conversion(value))
        return one_word(COMPUTE(selector, SM_F2FP, .modifiers = modifiers, .sources[1] = first));
    modifiers.source_type = float_type(value->operation.source);
    return low_half(selector, value, COMPUTE(selector, SM_F2F, .modifiers = modifiers, .sources = {first}));
}

static MachineOperand select_from_half(Selector *selector, const Value *value) {
    if (value_has_flag(value, FLAG_BFLOAT))
        return COMPUTE(selector, SM_IMAD, .sources = {operand_word(selector, value, 0), sm_immediate(1 << HALF_BITS)});
    return COMPUTE(selector, SM_HADD2_F32, .sources = {sm_negate(sm_immediate(0)), converted_half(selector, value)});
}

Words select_half(Selector *selector, Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode == OP_FROM_HALF) return one_word(select_from_half(selector, value));
    if (opcode >= OP_TO_HALF) return select_to_half(selector, value);
    MachineInstruction model = {.modifiers.type = half_type(value)};
    model.opcode = opcode <= OP_HALF_SUB   ? SM_HADD2
                   : opcode == OP_HALF_MUL ? SM_HMUL2
                   : opcode == OP_HALF_FMA ? SM_HFMA2
                                           : SM_HMNMX2;
    for (uint32_t i = 0; i < value->operand_count; i++)
        model.sources[i] = half_source(selector, operand(value, i), value_has_flag(value, FLAG_PAIR));
    if (opcode == OP_HALF_SUB) model.sources[1] = sm_negate(model.sources[1]);
    if (model.opcode == SM_HMNMX2) model.sources[2] = truth(opcode == OP_HALF_MIN);
    MachineOperand result = compute(selector, &model);
    return value_has_flag(value, FLAG_PAIR) ? one_word(result) : low_half(selector, value, result);
}

MachineOperand select_joined_halves(Selector *selector, const Value *pair) {
    enum { HIGH_HALF_STEP = 0x22 };
    Value *parts[2] = {operand(pair, 0), operand(pair, 1)};
    if (is_quick_conversion(parts[0]) && operation_equal(&parts[0]->operation, &parts[1]->operation))
        return COMPUTE(selector, SM_F2FP, .modifiers = {.type = half_type(parts[0]), .rounding = rounding_of(parts[0])},
                       .sources = {operand_word(selector, parts[1], 0), operand_word(selector, parts[0], 0)});
    uint32_t bytes = LOW_HALVES_SELECTOR;
    for (unsigned i = 0; i < 2; i++) {
        bool is_high = has_constant(parts[i], OP_SHR_U, HALF_BITS);
        if (is_high || has_constant(parts[i], OP_AND, HALF_MASK)) parts[i] = operand(parts[i], 0);
        if (is_high) bytes += HIGH_HALF_STEP << 8 * i;
    }
    return COMPUTE(selector, SM_PRMT,
                   .sources = {word_of(selector, parts[0]), sm_immediate(bytes), word_of(selector, parts[1])});
}
