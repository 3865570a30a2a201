/* Logic, comparisons and selects on words. Any function of three words or predicates is one instruction, given by its
 * truth table, and a comparison can combine its outcome with one more predicate. */
#include "codegen/sm90/select/selector.h"

/* The table of f(a, b, c), where a, b and c are tables themselves. */
static unsigned compose(unsigned table, const unsigned inputs[INPUTS]) {
    unsigned result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? inputs[0] : ~inputs[0]) & (row & 2 ? inputs[1] : ~inputs[1]) &
                      (row & 1 ? inputs[2] : ~inputs[2]);
    return result & ALL_ROWS;
}

/* The table of an input that is absent, all zeros or all ones; otherwise `unknown`. */
static unsigned known_table(MachineOperand input, unsigned unknown) {
    if (input.kind == SM_PREDICATE && !(input.flags & SM_VIRTUAL)) return input.flags & SM_NEGATED ? 0 : ALL_ROWS;
    return !input.kind || is_immediate(input, 0) ? 0 : is_immediate(input, UINT32_MAX) ? ALL_ROWS : unknown;
}

/* Folds the known inputs into the table and drops them, and moves a literal to the middle, which may hold one. */
unsigned arrange_inputs(unsigned table, MachineOperand inputs[INPUTS]) {
    unsigned order[INPUTS] = {0, 1, 2}, tables[INPUTS];
    for (unsigned i = 0; i < INPUTS; i += 2)
        if ((inputs[i].kind == SM_IMMEDIATE || inputs[i].kind == SM_CONSTANT) && known_table(inputs[i], 1) == 1 &&
            order[1] == 1)
            order[i] = 1, order[1] = i;
    MachineOperand given[INPUTS] = {inputs[0], inputs[1], inputs[2]};
    for (unsigned i = 0; i < INPUTS; i++) {
        tables[i] = known_table(given[i], input_tables[order[i]]);
        inputs[order[i]] = tables[i] == input_tables[order[i]] ? given[i] : (MachineOperand){0};
    }
    return compose(table, tables);
}

MachineOperand combine_bits(Selector *selector, unsigned table, MachineOperand a, MachineOperand b, MachineOperand c) {
    MachineOperand inputs[INPUTS] = {a, b, c};
    table = arrange_inputs(table, inputs);
    if (table == 0 || table == ALL_ROWS) return sm_immediate(table ? UINT32_MAX : 0);
    for (unsigned i = 0; i < INPUTS; i++)
        if (table == input_tables[i]) return inputs[i];
    return COMPUTE(selector, SM_LOP3, .sources = {inputs[0], inputs[1], inputs[2], sm_immediate(table)});
}

MachineOperand combine_predicates(Selector *selector, unsigned table, MachineOperand a, MachineOperand b,
                                  MachineOperand c) {
    MachineOperand inputs[INPUTS] = {a, b, c};
    table = arrange_inputs(table, inputs);
    if (table == 0 || table == ALL_ROWS) return truth(table);
    for (unsigned i = 0; i < INPUTS; i++) {
        if (table == input_tables[i]) return inputs[i];
        if (table == (input_tables[i] ^ ALL_ROWS)) return sm_negate(inputs[i]);
    }
    return COMPUTE(selector, SM_PLOP3, .sources = {inputs[0], inputs[1], inputs[2], sm_immediate(table)});
}

MachineOperand mask_bits(Selector *selector, MachineOperand word, MachineOperand mask) {
    return combine_bits(selector, TABLE_A & TABLE_B, word, mask, (MachineOperand){0});
}

MachineFunction mirrored_condition(MachineFunction condition) {
    static const uint8_t pairs[][2] = {{FN_LT, FN_GT}, {FN_LE, FN_GE}, {FN_LTU, FN_GTU}, {FN_LEU, FN_GEU}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (condition == pairs[i][0] || condition == pairs[i][1]) return pairs[i][condition == pairs[i][0]];
    return condition;
}

MachineOperand compare_and_combine(Selector *selector, MachineFunction condition, bool is_signed, Words a, Words b,
                                   Combination with) {
    if (b.high.kind == SM_IMMEDIATE && is_immediate(a.high, b.high.value))
        return compare_and_combine(selector, condition, false, one_word(a.low), one_word(b.low), with);
    if (b.high.kind && b.low.kind == SM_IMMEDIATE && is_immediate(a.low, b.low.value))
        return compare_and_combine(selector, condition, is_signed, one_word(a.high), one_word(b.high), with);
    if (put_register_first(&a.low, &b.low)) {
        condition = mirrored_condition(condition);
        MachineOperand high = a.high;
        a.high = b.high;
        b.high = high;
    }
    MachineModifiers modifiers = {
        .function = condition, .type = is_signed ? DATA_S32 : DATA_U32, .combine = with.operation};
    if (!a.high.kind) return COMPUTE(selector, SM_ISETP, .modifiers = modifiers, .sources = {a.low, b.low, with.other});
    MachineOperand low =
        COMPUTE(selector, SM_ISETP, .modifiers = {.function = condition, .type = DATA_U32}, .sources = {a.low, b.low});
    modifiers.flags = MOD_X;
    return COMPUTE(selector, SM_ISETP, .modifiers = modifiers, .sources = {a.high, b.high, with.other, low});
}

MachineOperand compare_integers(Selector *selector, MachineFunction condition, bool is_signed, Words a, Words b) {
    return compare_and_combine(selector, condition, is_signed, a, b, (Combination){0});
}

static MachineOperand choose_word(Selector *selector, MachineOperand condition, MachineOperand a, MachineOperand b) {
    if (memcmp(&a, &b, sizeof a) == 0) return a;
    if (put_register_first(&a, &b)) condition = sm_negate(condition);
    return COMPUTE(selector, SM_SEL, .sources = {a, b, condition});
}

Words choose(Selector *selector, MachineOperand condition, Words if_true, Words if_false) {
    MachineOperand low = choose_word(selector, condition, if_true.low, if_false.low);
    return (Words){low, choose_word(selector, condition, if_true.high, if_false.high)};
}
