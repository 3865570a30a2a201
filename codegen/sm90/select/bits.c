/* Shifts, bit counts, and the conversions that only rearrange bits. */
#include "codegen/sm90/select/selector.h"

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

bool is_pair_funnel(const Value *value) {
    if (!is_wide(value) || !(value_is(value, OP_OR) || value_is(value, OP_XOR) || value_is(value, OP_ADD)))
        return false;
    const Value *a = operand(value, 0), *b = operand(value, 1);
    bool is_opposed = value_is(a, OP_SHL) ? value_is(b, OP_SHR_U) : value_is(a, OP_SHR_U) && value_is(b, OP_SHL);
    return is_opposed && has_constant_count(a, 64) && has_constant_count(b, 64) &&
           operand(a, 1)->bits + operand(b, 1)->bits == 64;
}

Words select_pair_funnel(Selector *selector, const Value *value) {
    unsigned left = value_is(operand(value, 1), OP_SHL), count = operand(operand(value, !left), 1)->bits;
    Words low = operand_words(selector, operand(value, !left), 0),
          high = operand_words(selector, operand(value, left), 0);
    MachineOperand words[] = {low.low, low.high, high.low, high.high}, *first = words + count / 32;
    for (unsigned i = 0; i < 2 && count % 32; i++)
        first[i] = funnel(selector, (MachineModifiers){.function = FN_RIGHT}, first[i], sm_immediate(count % 32),
                          first[i + 1]);
    return (Words){first[0], first[1]};
}

MachineOperand extract_bytes(Selector *selector, MachineOperand word, unsigned first, Narrowing narrowing) {
    enum { ZERO_BYTE = 4, SIGN_OF = 8 }; /* PRMT numbers the bytes of its two words 0 to 7 */
    unsigned size = stored_size(IR_I32, narrowing), selection = 0;
    unsigned filler = narrowing == NARROW_S8 || narrowing == NARROW_S16 ? SIGN_OF + first + size - 1 : ZERO_BYTE;
    for (unsigned i = 0; i < 4; i++) selection |= (i < size ? first + i : filler) << 4 * i;
    return COMPUTE(selector, SM_PRMT, .sources = {word, sm_immediate(selection)});
}

unsigned bytes_shifted_out(const Value *value, unsigned size) {
    bool is_shift = (value_is(value, OP_SHR_U) || value_is(value, OP_SHR_S)) && !is_wide(value);
    return is_shift && has_constant_count(value, 33 - 8 * size) && operand(value, 1)->bits % 8 == 0
               ? operand(value, 1)->bits / 8
               : 0;
}

Words select_narrowing(Selector *selector, const Value *value, Narrowing narrowing) {
    unsigned first = bytes_shifted_out(operand(value, 0), stored_size(IR_I32, narrowing));
    return one_word(
        extract_bytes(selector, operand_word(selector, first ? operand(value, 0) : value, 0), first, narrowing));
}

Words select_bits(Selector *selector, Value *value) {
    Words a = operand_words(selector, value, 0);
    switch (value_opcode(value)) {
    case OP_FUNNEL_LEFT:
    case OP_FUNNEL_RIGHT: return one_word(select_funnel(selector, value));
    case OP_PERMUTE:
        if (joins_halves(value)) return one_word(select_joined_halves(selector, value));
        return one_word(COMPUTE(
            selector, SM_PRMT, .sources = {a.low, operand_word(selector, value, 2), operand_word(selector, value, 1)}));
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
    case OP_SIGN_EXTEND8: return select_narrowing(selector, value, NARROW_S8);
    case OP_SIGN_EXTEND16: return select_narrowing(selector, value, NARROW_S16);
    case OP_PACK: return (Words){a.low, operand_word(selector, value, 1)};
    case OP_BITCAST: return a;
    default: return select_shift(selector, value, a);
    }
}
