/* Sums of many words. The IR has no carries: one goes out as a test for wrapping around, and comes in as a choice
 * between 1 and 0. An addition that has either becomes one instruction for each word, with its carries in predicates.
 */
#include "codegen/sm90/select/selector.h"

enum { USES_SEARCHED = 8 };

/* The predicate of `p ? 1 : 0`, or NULL. */
static Value *carry_in(const Value *term) {
    if (value_is(term, OP_EXTEND_S) || value_is(term, OP_EXTEND_U)) term = operand(term, 0);
    bool is_bit =
        value_is(term, OP_SELECT) && value_is_constant(operand(term, 1), 1) && value_is_constant(operand(term, 2), 0);
    return is_bit ? operand(term, 0) : NULL;
}

/* a + b < a */
static bool tests_wrapping(const Value *test, const Value *sum) {
    return value_is(test, OP_LT_U) && operand(test, 0) == sum &&
           (operand(test, 1) == operand(sum, 0) || operand(test, 1) == operand(sum, 1));
}

static const Value *wrapping_test(const Value *sum) {
    const Use *use = sum->uses;
    for (unsigned seen = 0; use && seen < USES_SEARCHED; use = use->next, seen++)
        if (use->user->block == sum->block && tests_wrapping(use->user, sum)) return use->user;
    return NULL;
}

/* The value that says whether the test holds or the partial sum wraps, if that is all that the test is for. */
static const Value *either_wraps(const Value *test, const Value *partial) {
    const Value *either = test->uses ? test->uses->user : NULL;
    if (!either || !value_is(either, OP_OR) || !can_absorb(either, test, OP_LT_U)) return NULL;
    return tests_wrapping(operand(either, operand(either, 0) == test), partial) ? either : NULL;
}

typedef struct Addition {
    Words a, b;
    MachineOperand carry; /* absent for none */
    const Value *wraps;   /* the value that is its carry out, or NULL */
} Addition;

/* With a carry in, a negated operand is its complement. */
static Words term_words(Selector *selector, Value *term) {
    bool is_complement =
        value_is(term, OP_XOR) && value_is_constant(operand(term, 1), low_mask(value_type_bits(value_type(term))));
    Words words = words_of(selector, is_complement ? operand(term, 0) : term);
    if (!is_complement) return words;
    return words.low.flags & (is_wide(term) ? words.high.flags : words.low.flags) & SM_VIRTUAL
               ? (Words){sm_negate(words.low), sm_negate(words.high)}
               : words_of(selector, term);
}

static Addition find_addition(Selector *selector, const Value *sum) {
    Addition addition = {operand_words(selector, sum, 0), operand_words(selector, sum, 1), .wraps = wrapping_test(sum)};
    for (unsigned i = 2; i--;) {
        Value *carry = carry_in(operand(sum, i)), *partial = operand(sum, !i);
        if (!carry) continue;
        addition.carry = word_of(selector, carry);
        bool is_sum = value_is(partial, OP_ADD) && partial->block == sum->block;
        const Value *either = is_sum && addition.wraps ? either_wraps(addition.wraps, partial) : NULL;
        if (either || (!addition.wraps && can_absorb(sum, partial, OP_ADD)))
            return (Addition){operand_words(selector, partial, 0), term_words(selector, operand(partial, 1)),
                              addition.carry, either};
        addition.a = words_of(selector, partial);
        addition.b = (Words){sm_immediate(0), sm_immediate(0)};
        break;
    }
    return addition;
}

static MachineOperand add_with_carries(Selector *selector, MachineOperand a, MachineOperand b, MachineOperand in,
                                       MachineOperand out) {
    put_register_first(&a, &b);
    return COMPUTE(selector, SM_IADD3, .modifiers.flags = in.kind ? MOD_X : 0, .results[1] = out,
                   .sources = {a, b, [3] = in});
}

/* Predicates are few, so one is only used for a carry in if it is itself a carry out. */
static bool is_carry_out(const Selector *selector, MachineOperand predicate) {
    const Node *node = predicate.flags & SM_VIRTUAL ? value_info(selector->code, predicate.value)->definition : NULL;
    return node && node->kind == NODE_INSTRUCTION && instruction_of(node)->machine.opcode == SM_IADD3;
}

bool select_carrying_sum(Selector *selector, const Value *sum, Words *result) {
    Addition addition = find_addition(selector, sum);
    if (!addition.wraps && !is_carry_out(selector, addition.carry)) return false;
    MachineOperand out = addition.wraps ? fresh_predicate(selector) : (MachineOperand){0};
    MachineOperand between = is_wide(sum) ? fresh_predicate(selector) : out;
    *result = one_word(add_with_carries(selector, addition.a.low, addition.b.low, addition.carry, between));
    if (is_wide(sum)) result->high = add_with_carries(selector, addition.a.high, addition.b.high, between, out);
    if (addition.wraps) selector->words[addition.wraps->id] = one_word(out);
    return true;
}
