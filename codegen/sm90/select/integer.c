/* Integer arithmetic. Sums take in the products, shifts and other sums that feed them. */
#include "codegen/sm90/select/selector.h"

static MachineOperand negative(MachineOperand word) {
    return word.kind == SM_IMMEDIATE ? sm_immediate(-word.value) : sm_negate(word);
}

static bool is_sum(const Value *user, const Value *inner) {
    return can_absorb(user, inner, OP_ADD) || can_absorb(user, inner, OP_POINTER_ADD) ||
           can_absorb(user, inner, OP_SUB);
}

/* IMAD cannot negate a factor, but that can be done before the loop. Otherwise there is no operand. */
static MachineOperand negated_factor(Selector *selector, MachineOperand factor) {
    if (factor.kind == SM_IMMEDIATE) return negative(factor);
    const CodeBlock *home = factor.flags & SM_VIRTUAL ? value_info(selector->code, factor.value)->block : NULL;
    if (selector->constant_block == selector->block || (home && home->index > selector->constant_block->index))
        return (MachineOperand){0};
    return compute_invariant(selector, &(MachineInstruction){.opcode = SM_IADD3, .sources[1] = sm_negate(factor)});
}

/* A rotation, for instance, by a constant count. Otherwise there is no operand. */
static MachineOperand absorb_funnel(Selector *selector, const Value *funnel, MachineOperand rest) {
    const Value *count = operand(funnel, 2);
    if (!value_is(count, OP_CONSTANT) || !count->bits || count->bits >= 32) return (MachineOperand){0};
    uint32_t left = value_is(funnel, OP_FUNNEL_LEFT) ? count->bits : 32 - count->bits;
    return COMPUTE(
        selector, SM_LEA, .modifiers.flags = MOD_HIGH,
        .sources = {operand_word(selector, funnel, 0), rest, operand_word(selector, funnel, 1), sm_immediate(left)});
}

/* term + rest in one instruction, or no operand. */
static MachineOperand absorb_product(Selector *selector, const Value *sum, const Value *term, bool is_negated,
                                     MachineOperand rest) {
    if (can_absorb(sum, term, OP_MUL)) {
        MachineOperand factor = operand_word(selector, term, 1);
        if (is_negated) factor = negated_factor(selector, factor);
        if (!factor.kind) return factor;
        return COMPUTE(selector, SM_IMAD, .sources = {operand_word(selector, term, 0), factor, rest});
    }
    if ((can_absorb(sum, term, OP_FUNNEL_LEFT) || can_absorb(sum, term, OP_FUNNEL_RIGHT)) && !is_negated)
        return absorb_funnel(selector, term, rest);
    bool is_signed = value_is(term, OP_SHR_S), is_right = (is_signed || value_is(term, OP_SHR_U)) && !is_negated;
    if (!can_absorb(sum, term, is_right ? value_opcode(term) : OP_SHL) || !has_constant_count(term, 32) ||
        !operand(term, 1)->bits)
        return (MachineOperand){0};
    if (is_right)
        return COMPUTE(
            selector, SM_LEA, .modifiers.flags = MOD_HIGH | (is_signed ? MOD_SX32 : 0),
            .sources = {operand_word(selector, term, 0), rest, [3] = sm_immediate(32 - operand(term, 1)->bits)});
    MachineOperand shifted = in_register(selector, operand_word(selector, term, 0));
    return COMPUTE(selector, SM_LEA,
                   .sources = {is_negated ? sm_negate(shifted) : shifted, rest, [3] = operand_word(selector, term, 1)});
}

static MachineOperand select_word_sum(Selector *selector, const Value *sum) {
    bool subtracts = value_is(sum, OP_SUB);
    MachineOperand terms[2] = {operand_word(selector, sum, 0), operand_word(selector, sum, 1)};
    if (subtracts) terms[1] = negative(terms[1]);
    for (unsigned i = 0; i < 2; i++) {
        MachineOperand fused = absorb_product(selector, sum, operand(sum, i), subtracts && i, terms[!i]);
        if (fused.kind) return fused;
    }
    for (unsigned i = 0; i < 2; i++) {
        const Value *inner = operand(sum, i);
        if (!is_sum(sum, inner)) continue;
        MachineOperand a = operand_word(selector, inner, 0), b = operand_word(selector, inner, 1), c = terms[!i];
        if (subtracts && i) a = negative(a);
        if ((subtracts && i) != value_is(inner, OP_SUB)) b = negative(b);
        unsigned literals = (a.kind != SM_REGISTER) + (b.kind != SM_REGISTER) + (c.kind != SM_REGISTER);
        if (literals > 1) continue;
        return a.flags & b.flags & SM_NEGATED ? add_three(selector, c, a, b) : add_three(selector, a, b, c);
    }
    return add_words(selector, terms[0], terms[1]);
}

/* A 64-bit value that is the product of two words. */
typedef struct WideProduct {
    MachineOperand a, b;
    bool is_signed;
} WideProduct;

static bool is_extension(const Value *value) {
    return value_is(value, OP_EXTEND_S) || value_is(value, OP_EXTEND_U);
}

static bool find_wide_product(Selector *selector, const Value *value, WideProduct *product) {
    if (value_is(value, OP_MUL_WIDE_S) || value_is(value, OP_MUL_WIDE_U)) {
        *product = (WideProduct){operand_word(selector, value, 0), operand_word(selector, value, 1),
                                 value_is(value, OP_MUL_WIDE_S)};
        return true;
    }
    bool is_shift = value_is(value, OP_SHL);
    if (!(is_shift || value_is(value, OP_MUL)) || !has_constant_count(value, is_shift ? 31 : INT32_MAX)) return false;
    uint32_t factor = is_shift ? 1U << operand(value, 1)->bits : operand(value, 1)->bits;
    value = operand(value, 0);
    if (!is_extension(value)) return false;
    *product = (WideProduct){operand_word(selector, value, 0), sm_immediate(factor), value_is(value, OP_EXTEND_S)};
    return true;
}

static Words add_shifted_pair(Selector *selector, const Value *shift, Words rest) {
    Words a = operand_words(selector, shift, 0);
    MachineOperand carry = fresh_predicate(selector), count = operand_word(selector, shift, 1);
    MachineOperand low = COMPUTE(selector, SM_LEA, .results[1] = carry, .sources = {a.low, rest.low, [3] = count});
    return (Words){low, COMPUTE(selector, SM_LEA, .modifiers.flags = MOD_HIGH | MOD_X,
                                .sources = {a.low, rest.high, a.high, count, carry})};
}

static Words add_three_pairs(Selector *selector, Words a, Words b, Words c) {
    MachineOperand carries[2] = {fresh_predicate(selector), fresh_predicate(selector)};
    put_register_first(&a.low, &b.low);
    put_register_first(&c.low, &b.low);
    put_register_first(&a.high, &b.high);
    put_register_first(&c.high, &b.high);
    MachineOperand low =
        COMPUTE(selector, SM_IADD3, .results = {[1] = carries[0], carries[1]}, .sources = {a.low, b.low, c.low});
    return (Words){low, COMPUTE(selector, SM_IADD3, .modifiers.flags = MOD_X,
                                .sources = {a.high, b.high, c.high, carries[0], carries[1]})};
}

/* Whether it is a sum that has taken in nothing itself, of which at most `literals` terms are not registers. */
static bool is_plain_pair_sum(Selector *selector, const Value *sum, unsigned literals) {
    unsigned found = 0;
    for (uint32_t i = 0; i < 2; i++) {
        Opcode opcode = value_opcode(operand(sum, i));
        if (opcode == OP_MUL || opcode == OP_SHL || opcode == OP_MUL_WIDE_S || opcode == OP_MUL_WIDE_U) return false;
        found += operand_word(selector, sum, i).kind != SM_REGISTER;
    }
    return !value_is(sum, OP_SUB) && found <= literals;
}

/* One IMAD.WIDE is cheaper than the two additions even where the product is needed anyway. */
static Words select_pair_sum(Selector *selector, const Value *sum) {
    Words terms[2] = {operand_words(selector, sum, 0), operand_words(selector, sum, 1)};
    if (is_pair_funnel(sum)) return select_pair_funnel(selector, sum);
    if (value_is(sum, OP_SUB)) return subtract_pairs(selector, terms[0], terms[1]);
    for (unsigned i = 2; i--;) {
        const Value *term = operand(sum, i);
        WideProduct product;
        if (terms[!i].low.kind != SM_IMMEDIATE && find_wide_product(selector, term, &product))
            return multiply_wide(selector, product.is_signed, product.a, product.b, terms[!i]);
        if (can_absorb(sum, term, OP_SHL) && has_constant_count(term, 32))
            return add_shifted_pair(selector, term, terms[!i]);
        if (can_absorb(sum, term, OP_MUL))
            return multiply_pairs(selector, operand_words(selector, term, 0), operand_words(selector, term, 1),
                                  terms[!i]);
    }
    for (unsigned i = 0; i < 2; i++) {
        const Value *term = operand(sum, i);
        if (is_sum(sum, term) && is_plain_pair_sum(selector, term, terms[!i].low.kind == SM_REGISTER))
            return add_three_pairs(selector, operand_words(selector, term, 0), operand_words(selector, term, 1),
                                   terms[!i]);
        if (value_is(term, OP_EXTEND_S) && terms[i].low.kind == SM_REGISTER && terms[!i].low.kind != SM_IMMEDIATE)
            return multiply_wide(selector, true, terms[i].low, sm_immediate(1), terms[!i]);
    }
    return add_pairs(selector, terms[0], terms[1]);
}

/* Whether the word is a plain sum or extreme of two, which has taken in nothing further. */
static bool takes_two_words(const Selector *selector, MachineOperand word) {
    const Node *node = word.flags & SM_VIRTUAL ? value_info(selector->code, word.value)->definition : NULL;
    if (!node || node->kind != NODE_INSTRUCTION) return false;
    const MachineInstruction *machine = &instruction_of(node)->machine;
    return machine->opcode == SM_VIMNMX ||
           (machine->opcode == SM_IADD3 && !machine->sources[2].kind && !machine->sources[3].kind);
}

static Words select_extreme(Selector *selector, const Value *value, Words a, Words b) {
    bool is_signed = value_is(value, OP_MIN_S) || value_is(value, OP_MAX_S);
    bool is_minimum = value_is(value, OP_MIN_S) || value_is(value, OP_MIN_U);
    if (is_wide(value))
        return choose(selector, compare_integers(selector, is_minimum ? FN_LT : FN_GT, is_signed, a, b), a, b);
    MachineModifiers modifiers = {.type = is_signed ? DATA_S32 : DATA_U32};
    for (unsigned i = 0; i < 2; i++) {
        const Value *inner = operand(value, i);
        bool subtracts = can_absorb(value, inner, OP_SUB), adds = subtracts || can_absorb(value, inner, OP_ADD);
        if ((!adds && !can_absorb(value, inner, value_opcode(value))) || !takes_two_words(selector, i ? b.low : a.low))
            continue;
        MachineOperand x = operand_word(selector, inner, 0), y = operand_word(selector, inner, 1),
                       z = i ? a.low : b.low;
        if (subtracts)
            y = negative(y);
        else
            put_register_first(&x, &y);
        if (x.kind != SM_REGISTER || (z.kind != SM_REGISTER && !is_immediate(z, 0))) continue;
        return one_word(COMPUTE(selector, adds ? SM_VIADDMNMX : SM_VIMNMX3, .modifiers = modifiers,
                                .sources = {x, y, z, truth(is_minimum)}));
    }
    put_register_first(&a.low, &b.low);
    return one_word(COMPUTE(selector, SM_VIMNMX, .modifiers = modifiers, .sources = {a.low, b.low, truth(is_minimum)}));
}

static Words select_absolute(Selector *selector, Words a) {
    if (!a.high.kind) return one_word(COMPUTE(selector, SM_IABS, .sources = {a.low}));
    Words zero = {sm_immediate(0), sm_immediate(0)};
    MachineOperand is_negative = compare_integers(selector, FN_LT, true, one_word(a.high), one_word(zero.low));
    return choose(selector, is_negative, subtract_pairs(selector, zero, a), a);
}

/* Whether the block has the other half of this product of two words too, as Philox has. */
static bool has_other_half(const Value *product) {
    enum { MOST_USES = 8 };
    if (is_wide(product) || (!value_is(product, OP_MUL) && !value_is(product, OP_MUL_HIGH_U))) return false;
    const Use *use = value_is_floating(operand(product, 0)) ? NULL : operand(product, 0)->uses;
    for (unsigned seen = 0; use && seen < MOST_USES; use = use->next, seen++) {
        const Value *other = use->user;
        if (value_is(other, value_is(product, OP_MUL) ? OP_MUL_HIGH_U : OP_MUL) && other->block == product->block &&
            operand(other, !use_index(use)) == operand(product, 1))
            return true;
    }
    return false;
}

Words select_arithmetic(Selector *selector, Value *value) {
    Opcode opcode = value_opcode(value);
    Words sum;
    if (opcode == OP_ADD && select_carrying_sum(selector, value, &sum)) return sum;
    if (opcode == OP_ADD || opcode == OP_SUB || opcode == OP_POINTER_ADD)
        return is_wide(value) ? select_pair_sum(selector, value) : one_word(select_word_sum(selector, value));
    Words zero = {sm_immediate(0), sm_immediate(0)};
    WideProduct product;
    if (is_wide(value) && find_wide_product(selector, value, &product))
        return multiply_wide(selector, product.is_signed, product.a, product.b, zero);
    Words a = operand_words(selector, value, 0);
    if (opcode == OP_ABS) return select_absolute(selector, a);
    Words b = operand_words(selector, value, 1);
    if (has_other_half(value)) {
        MachineInstruction model = {.opcode = SM_IMAD_WIDE, .modifiers.type = DATA_U32, .sources = {a.low, b.low}};
        put_register_first(&model.sources[0], &model.sources[1]);
        return one_word(member(selector, compute_once(selector, &model), opcode == OP_MUL_HIGH_U));
    }
    switch (opcode) {
    case OP_MUL:
        return is_wide(value) ? multiply_pairs(selector, a, b, zero)
                              : one_word(multiply_add(selector, a.low, b.low, zero.low));
    case OP_MUL_HIGH_S:
    case OP_MUL_HIGH_U:
        if (is_wide(value)) return multiply_high(selector, a, b);
        put_register_first(&a.low, &b.low);
        return one_word(COMPUTE(selector, SM_IMAD_HI, .modifiers.type = opcode == OP_MUL_HIGH_S ? DATA_S32 : DATA_U32,
                                .sources = {a.low, b.low}));
    case OP_DOT4_S:
    case OP_DOT4_U: {
        MachineType type = opcode == OP_DOT4_S ? DATA_S8 : DATA_U8;
        return one_word(COMPUTE(selector, SM_IDP4A, .modifiers = {.type = type, .source_type = type},
                                .sources = {a.low, b.low, operand_word(selector, value, 2)}));
    }
    default: return select_extreme(selector, value, a, b);
    }
}
