/* Shifts, bit counts, and the conversions that only rearrange bits. */
#include "codegen/sm90/select/selector.h"

/* PRMT selectors that repeat the sign of a byte or of two. */
enum { SIGN_EXTEND_BYTE = 0x8880, SIGN_EXTEND_HALF = 0x9910 };

static MachineOperand funnel(Selector *selector, MachineModifiers modifiers, MachineOperand low, MachineOperand count,
                             MachineOperand high) {
    return COMPUTE(selector, SM_SHF, .modifiers = modifiers, .sources = {low, count, high});
}

static MachineOperand shift_word(Selector *selector, Opcode opcode, MachineOperand word, MachineOperand count,
                                 unsigned flags) {
    if (is_immediate(count, 0) || is_immediate(word, 0)) return word;
    if (opcode == OP_SHL)
        return funnel(selector, (MachineModifiers){.function = FN_LEFT, .flags = flags}, word, count, sm_immediate(0));
    MachineModifiers modifiers = {
        .function = FN_RIGHT, .flags = MOD_HIGH | flags, .type = opcode == OP_SHR_S ? DATA_S32 : DATA_U32};
    return funnel(selector, modifiers, sm_immediate(0), count, word);
}

MachineOperand sign_word(Selector *selector, MachineOperand word) {
    if (word.kind == SM_IMMEDIATE) return sm_immediate(-(word.value >> 31));
    return shift_word(selector, OP_SHR_S, word, sm_immediate(31), 0);
}

static Words shift_pair(Selector *selector, Opcode opcode, Words a, MachineOperand count) {
    if (count.kind == SM_IMMEDIATE && count.value >= 32) {
        count.value -= 32;
        if (opcode == OP_SHL) return (Words){sm_immediate(0), shift_word(selector, opcode, a.low, count, 0)};
        return (Words){shift_word(selector, opcode, a.high, count, 0),
                       opcode == OP_SHR_S ? sign_word(selector, a.high) : sm_immediate(0)};
    }
    if (opcode == OP_SHL) {
        MachineModifiers upper = {.function = FN_LEFT, .type = DATA_U64, .flags = MOD_HIGH};
        MachineOperand high = funnel(selector, upper, a.low, count, a.high);
        return (Words){shift_word(selector, opcode, a.low, count, 0), high};
    }
    MachineModifiers lower = {.function = FN_RIGHT, .type = opcode == OP_SHR_S ? DATA_S64 : DATA_U64};
    MachineOperand low = funnel(selector, lower, a.low, count, a.high);
    return (Words){low, shift_word(selector, opcode, a.high, count, 0)};
}

static Words select_shift(Selector *selector, const Value *shift, Words a) {
    Value *count = operand(shift, 1);
    if (is_wide(shift)) return shift_pair(selector, value_opcode(shift), a, word_of(selector, count));
    bool wraps = value_is(count, OP_AND) && value_is_constant(operand(count, 1), 31);
    return one_word(shift_word(selector, value_opcode(shift), a.low,
                               word_of(selector, wraps ? operand(count, 0) : count), wraps ? MOD_WRAP : 0));
}

static MachineOperand select_funnel(Selector *selector, const Value *value) {
    bool is_left = value_is(value, OP_FUNNEL_LEFT);
    MachineModifiers modifiers = {.function = is_left ? FN_LEFT : FN_RIGHT,
                                  .flags =
                                      (is_left ? MOD_HIGH : 0) | (value_has_flag(value, FLAG_SATURATE) ? 0 : MOD_WRAP)};
    return funnel(selector, modifiers, operand_word(selector, value, 0), operand_word(selector, value, 2),
                  operand_word(selector, value, 1));
}

/* FLO gives the number of the highest one, or -1. */
static MachineOperand count_leading_zeros(Selector *selector, Words a) {
    MachineOperand highest = COMPUTE(selector, SM_FLO, .modifiers.type = DATA_U32, .sources = {a.low});
    if (!a.high.kind) return add_words(selector, sm_negate(highest), sm_immediate(31));
    MachineOperand has_high = compare_integers(selector, FN_NE, false, one_word(a.high), one_word(sm_immediate(0)));
    Words in_high = one_word(count_leading_zeros(selector, one_word(a.high)));
    return choose(selector, has_high, in_high, one_word(add_words(selector, sm_negate(highest), sm_immediate(63)))).low;
}

static MachineOperand on_word(Selector *selector, MachineOpcode opcode, MachineOperand word) {
    return COMPUTE(selector, opcode, .sources = {word});
}

static Words permute(Selector *selector, MachineOperand low, MachineOperand high, MachineOperand selection) {
    return one_word(COMPUTE(selector, SM_PRMT, .sources = {low, selection, high}));
}

Words select_bits(Selector *selector, Value *value) {
    Words a = operand_words(selector, value, 0);
    switch (value_opcode(value)) {
    case OP_FUNNEL_LEFT:
    case OP_FUNNEL_RIGHT: return one_word(select_funnel(selector, value));
    case OP_PERMUTE:
        return permute(selector, a.low, operand_word(selector, value, 1), operand_word(selector, value, 2));
    case OP_POPCOUNT: {
        MachineOperand count = on_word(selector, SM_POPC, a.low);
        return one_word(a.high.kind ? add_words(selector, count, on_word(selector, SM_POPC, a.high)) : count);
    }
    case OP_LEADING_ZEROS: return one_word(count_leading_zeros(selector, a));
    case OP_REVERSE_BITS: {
        MachineOperand reversed = on_word(selector, SM_BREV, a.low);
        return a.high.kind ? (Words){on_word(selector, SM_BREV, a.high), reversed} : one_word(reversed);
    }
    case OP_EXTEND_S: return (Words){a.low, sign_word(selector, a.low)};
    case OP_EXTEND_U: return (Words){a.low, sm_immediate(0)};
    case OP_TRUNCATE: return one_word(a.low);
    case OP_SIGN_EXTEND8: return permute(selector, a.low, sm_immediate(0), sm_immediate(SIGN_EXTEND_BYTE));
    case OP_SIGN_EXTEND16: return permute(selector, a.low, sm_immediate(0), sm_immediate(SIGN_EXTEND_HALF));
    case OP_PACK: return (Words){a.low, operand_word(selector, value, 1)};
    case OP_BITCAST: return a;
    default: return select_shift(selector, value, a);
    }
}
