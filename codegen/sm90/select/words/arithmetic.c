/* Sums and products of words, and of pairs of them. */
#include "codegen/sm90/select/selector.h"

/* The first two cannot both be negated. */
MachineOperand add_three(Selector *selector, MachineOperand a, MachineOperand b, MachineOperand c) {
    put_register_first(&a, &b);
    if (c.kind && c.kind != SM_REGISTER) put_register_first(&c, &b);
    return COMPUTE(selector, SM_IADD3, .sources = {a, b, c});
}

MachineOperand add_words(Selector *selector, MachineOperand a, MachineOperand b) {
    if (a.kind == SM_IMMEDIATE && b.kind == SM_IMMEDIATE) return sm_immediate(a.value + b.value);
    if (is_immediate(b, 0) && !(a.flags & SM_NEGATED)) return a;
    if (is_immediate(a, 0) && !(b.flags & SM_NEGATED)) return b;
    return add_three(selector, a, b, (MachineOperand){0});
}

/* To subtract, both words of `b` are negated. An immediate cannot be, because its carry would differ. */
Words add_pairs(Selector *selector, Words a, Words b) {
    if (is_immediate(b.low, 0) && !b.low.flags) return (Words){a.low, add_words(selector, a.high, b.high)};
    MachineOperand carry = fresh_predicate(selector);
    put_register_first(&a.low, &b.low);
    put_register_first(&a.high, &b.high);
    MachineOperand low = COMPUTE(selector, SM_IADD3, .results[1] = carry, .sources = {a.low, b.low});
    return (Words){low,
                   COMPUTE(selector, SM_IADD3, .modifiers.flags = MOD_X, .sources = {a.high, b.high, [3] = carry})};
}

Words subtract_pairs(Selector *selector, Words a, Words b) {
    if (b.low.kind != SM_IMMEDIATE || b.high.kind != SM_IMMEDIATE)
        return add_pairs(selector, a, (Words){sm_negate(b.low), sm_negate(b.high)});
    uint64_t bits = -((uint64_t)b.high.value << 32 | b.low.value);
    return add_pairs(selector, a, (Words){sm_immediate((uint32_t)bits), sm_immediate(bits >> 32)});
}

MachineOperand multiply_add(Selector *selector, MachineOperand a, MachineOperand b, MachineOperand c) {
    if (is_immediate(a, 0) || is_immediate(b, 0)) return c;
    put_register_first(&a, &b);
    return COMPUTE(selector, SM_IMAD, .sources = {a, b, c});
}

Words multiply_wide(Selector *selector, bool is_signed, MachineOperand a, MachineOperand b, Words addend) {
    put_register_first(&a, &b);
    return split(selector, COMPUTE(selector, SM_IMAD_WIDE, .modifiers.type = is_signed ? DATA_S32 : DATA_U32,
                                   .sources = {a, b, whole(selector, addend)}));
}

Words multiply_pairs(Selector *selector, Words a, Words b, Words addend) {
    Words product = multiply_wide(selector, false, a.low, b.low, addend);
    product.high = multiply_add(selector, a.low, b.high, multiply_add(selector, a.high, b.low, product.high));
    return product;
}

/* The two cross products are summed first. The last product then takes in what they and the lowest carry upwards. */
Words multiply_high(Selector *selector, Words a, Words b) {
    Words zero = {sm_immediate(0), sm_immediate(0)};
    MachineOperand cross_carry = fresh_predicate(selector), low_carry = fresh_predicate(selector);
    Words first = multiply_wide(selector, false, a.high, b.low, zero);
    Words cross = split(selector, COMPUTE(selector, SM_IMAD_WIDE, .modifiers.type = DATA_U32, .results[1] = cross_carry,
                                          .sources = {a.low, b.high, whole(selector, first)}));
    Words lowest = multiply_wide(selector, false, a.low, b.low, zero);
    emit(selector,
         &(MachineInstruction){.opcode = SM_IADD3, .results[1] = low_carry, .sources = {lowest.high, cross.low}});
    Words upper = {COMPUTE(selector, SM_MOV, .sources = {cross.high}),
                   COMPUTE(selector, SM_IADD3, .modifiers.flags = MOD_X, .sources[3] = cross_carry)};
    return split(selector, COMPUTE(selector, SM_IMAD_WIDE, .modifiers = {.type = DATA_U32, .flags = MOD_X},
                                   .sources = {a.high, b.high, whole(selector, upper), low_carry}));
}
