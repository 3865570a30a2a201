/* Arithmetic on floats and doubles, and conversions. */
#include "codegen/sm90/select/selector.h"

#define SIGN_BIT 0x80000000U
#define TURNS_PER_RADIAN 0.15915494F

static MachineOperand negative(MachineOperand source) {
    if (source.kind != SM_IMMEDIATE || !(source.value << 1)) return sm_negate(source);
    source.value ^= SIGN_BIT;
    return source;
}

/* In the data bank if there is room, where an instruction can read it without two moves. */
static Words literal_words(Selector *selector, Value *constant) {
    uint32_t offset;
    return find_literal(selector->placement->banks, constant->bits, &offset) ? constant_words(CUBIN_DATA_BANK, offset)
                                                                             : words_of(selector, constant);
}

/* A double whose low word is zero can be an immediate. Minus zero is the negated zero register. */
static MachineOperand plain_source(Selector *selector, Value *value) {
    Words words = words_of(selector, value);
    bool is_number = value_is(value, OP_CONSTANT) && (!is_wide(value) || !words.low.value);
    if (value_is(value, OP_CONSTANT) && !is_number) words = literal_words(selector, value);
    MachineOperand source = !is_number ? whole(selector, words) : is_wide(value) ? words.high : words.low;
    return is_number && source.value == SIGN_BIT ? sm_negate(sm_immediate(0)) : source;
}

MachineOperand float_source(Selector *selector, const Value *user, uint32_t index) {
    Value *value = operand(user, index);
    unsigned flags = 0;
    while ((value_is(value, OP_FNEG) || value_is(value, OP_FABS)) && !value_is(operand(value, 0), OP_CONSTANT) &&
           (!value_has_flag(value, FLAG_FLUSH) || value_has_flag(user, FLAG_FLUSH))) {
        if (!(flags & SM_ABSOLUTE)) flags ^= value_is(value, OP_FNEG) ? SM_NEGATED : SM_ABSOLUTE;
        value = operand(value, 0);
    }
    MachineOperand source = plain_source(selector, value);
    source.flags |= flags;
    return source;
}

MachineRounding rounding_of(const Value *value) {
    static const uint8_t roundings[] = {[ROUND_ZERO] = SM_TO_ZERO, [ROUND_DOWN] = SM_DOWN, [ROUND_UP] = SM_UP};
    return roundings[value->operation.rounding];
}

static unsigned flush_flag(const Value *value) {
    return value->operation.source == IR_F32 && value_has_flag(value, FLAG_FLUSH) ? MOD_FTZ : 0;
}

static Words arithmetic(Selector *selector, const Value *value, MachineOpcode single, MachineOpcode twice,
                        MachineOperand a, MachineOperand b, MachineOperand c) {
    MachineModifiers modifiers = {.flags = flush_flag(value)};
    if (!value_is(value, OP_FLOAT_CONVERT)) modifiers.rounding = rounding_of(value);
    if (!is_wide(value) && value_has_flag(value, FLAG_SATURATE)) modifiers.flags |= MOD_SATURATE;
    put_register_first(&a, &b);
    return split(selector,
                 COMPUTE(selector, is_wide(value) ? twice : single, .modifiers = modifiers, .sources = {a, b, c}));
}

static Words add(Selector *selector, const Value *value, MachineOperand a, MachineOperand b) {
    return arithmetic(selector, value, SM_FADD, SM_DADD, a, b, (MachineOperand){0});
}

/* Adding minus zero changes no number. */
static Words pass_through(Selector *selector, const Value *value, MachineOperand source) {
    return add(selector, value, source, sm_negate(sm_immediate(0)));
}

static Words select_absolute(Selector *selector, const Value *value, MachineOperand source) {
    source.flags = (source.flags & ~SM_NEGATED) | SM_ABSOLUTE;
    return pass_through(selector, value, source);
}

static Words select_extreme(Selector *selector, const Value *value) {
    bool is_minimum = value_is(value, OP_FMIN);
    if (!is_wide(value)) {
        MachineOperand a = float_source(selector, value, 0), b = float_source(selector, value, 1);
        put_register_first(&a, &b);
        return one_word(
            COMPUTE(selector, SM_FMNMX, .modifiers.flags = flush_flag(value), .sources = {a, b, truth(is_minimum)}));
    }
    MachineOperand is_first =
        COMPUTE(selector, SM_DSETP, .modifiers.function = is_minimum ? FN_MIN : FN_MAX,
                .sources = {plain_source(selector, operand(value, 0)), plain_source(selector, operand(value, 1))});
    return choose(selector, is_first, operand_words(selector, value, 0), operand_words(selector, value, 1));
}

static Words select_copy_sign(Selector *selector, const Value *value) {
    Words result = operand_words(selector, value, 0), sign = operand_words(selector, value, 1);
    MachineOperand *top = is_wide(value) ? &result.high : &result.low;
    *top = combine_bits(selector, (TABLE_A & ~TABLE_B) | (TABLE_C & TABLE_B), *top, sm_immediate(SIGN_BIT),
                        is_wide(value) ? sign.high : sign.low);
    return result;
}

static Words select_approximation(Selector *selector, const Value *value) {
    static const uint8_t functions[OP_TANH_APPROX + 1] = {
        [OP_RECIPROCAL_APPROX] = FN_RCP, [OP_RSQRT_APPROX] = FN_RSQ, [OP_SQRT_APPROX] = FN_SQRT,
        [OP_EXP2_APPROX] = FN_EX2,       [OP_LOG2_APPROX] = FN_LG2,  [OP_SIN_APPROX] = FN_SIN,
        [OP_COS_APPROX] = FN_COS,        [OP_TANH_APPROX] = FN_TANH};
    MachineFunction function = functions[value_opcode(value)];
    if (is_wide(value))
        return (Words){sm_immediate(0),
                       COMPUTE(selector, SM_MUFU, .modifiers.function = function == FN_RCP ? FN_RCP64H : FN_RSQ64H,
                               .sources = {operand_words(selector, value, 0).high})};
    MachineOperand source = float_source(selector, value, 0);
    if (function == FN_SIN || function == FN_COS)
        source = compute_once(
            selector, &(MachineInstruction){.opcode = SM_FMUL,
                                            .modifiers.rounding = SM_TO_ZERO,
                                            .sources = {source, sm_immediate(float_to_bits(TURNS_PER_RADIAN))}});
    return one_word(COMPUTE(selector, SM_MUFU, .modifiers.function = function, .sources = {source}));
}

MachineType float_type(ValueType type) {
    return type == IR_F64 ? DATA_F64 : DATA_F32;
}

Words select_float(Selector *selector, Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode_has(opcode, IS_APPROXIMATE)) return select_approximation(selector, value);
    if (opcode == OP_FMIN || opcode == OP_FMAX) return select_extreme(selector, value);
    if (opcode == OP_COPY_SIGN) return select_copy_sign(selector, value);
    MachineOperand in[3] = {0};
    for (uint32_t i = 0; i < value->operand_count; i++) in[i] = float_source(selector, value, i);
    switch (opcode) {
    case OP_FADD: return add(selector, value, in[0], in[1]);
    case OP_FSUB: return add(selector, value, in[0], negative(in[1]));
    case OP_FMUL: return arithmetic(selector, value, SM_FMUL, SM_DMUL, in[0], in[1], in[2]);
    case OP_FMA: return arithmetic(selector, value, SM_FFMA, SM_DFMA, in[0], in[1], in[2]);
    case OP_FNEG: return pass_through(selector, value, negative(in[0]));
    case OP_FABS: return select_absolute(selector, value, in[0]);
    default: {
        MachineModifiers modifiers = {
            .type = float_type(value_type(value)), .rounding = rounding_of(value), .flags = flush_flag(value)};
        return split(selector, COMPUTE(selector, SM_FRND, .modifiers = modifiers, .sources = {in[0]}));
    }
    }
}

static MachineType integer_type(ValueType type, bool is_signed) {
    return type == IR_I64 ? (is_signed ? DATA_S64 : DATA_U64) : is_signed ? DATA_S32 : DATA_U32;
}

static Words select_from_integer(Selector *selector, const Value *value) {
    MachineModifiers modifiers = {.source_type = integer_type(value->operation.source, value_is(value, OP_S_TO_FLOAT)),
                                  .rounding = rounding_of(value)};
    bool is_quick = !is_wide(value) && value->operation.source == IR_I32 && value->operation.rounding <= ROUND_ZERO;
    if (!is_quick) modifiers.type = float_type(value_type(value));
    return split(selector, COMPUTE(selector, is_quick ? SM_I2FP : SM_I2F, .modifiers = modifiers,
                                   .sources = {whole(selector, operand_words(selector, value, 0))}));
}

static Words clamp_double(Selector *selector, Words number) {
    Words zero = {sm_immediate(0), sm_immediate(0)}, one = {zero.low, sm_immediate(double_to_bits(1) >> 32)};
    MachineOperand source = whole(selector, number);
    MachineOperand is_positive =
        COMPUTE(selector, SM_DSETP, .modifiers.function = FN_GT, .sources = {source, zero.high});
    MachineOperand is_large = COMPUTE(selector, SM_DSETP, .modifiers.function = FN_GT, .sources = {source, one.high});
    return choose(selector, is_large, one, choose(selector, is_positive, number, zero));
}

static Words select_resize(Selector *selector, const Value *value, MachineOperand source) {
    bool saturates = value_has_flag(value, FLAG_SATURATE);
    Words result = operand_words(selector, value, 0);
    if (value->operation.source != value_type(value)) {
        MachineModifiers modifiers = {.type = float_type(value_type(value)),
                                      .source_type = float_type(value->operation.source),
                                      .rounding = is_wide(value) ? SM_TO_NEAREST : rounding_of(value)};
        source = COMPUTE(selector, SM_F2F, .modifiers = modifiers, .sources = {source});
        result = split(selector, source);
        if (!saturates) return result;
    }
    if (is_wide(value)) return saturates ? clamp_double(selector, result) : result;
    return saturates ? add(selector, value, source, sm_immediate(0)) : pass_through(selector, value, source);
}

Words select_conversion(Selector *selector, Value *value) {
    if (value_opcode(value) >= OP_S_TO_FLOAT) return select_from_integer(selector, value);
    MachineOperand source = float_source(selector, value, 0);
    if (value_is(value, OP_FLOAT_CONVERT)) return select_resize(selector, value, source);
    MachineModifiers modifiers = {.type = integer_type(value_type(value), value_is(value, OP_FLOAT_TO_S)),
                                  .source_type = float_type(value->operation.source),
                                  .rounding = rounding_of(value),
                                  .flags = flush_flag(value)};
    if (!is_wide(value) && value->operation.source == IR_F32) modifiers.flags |= MOD_NAN;
    return split(selector, COMPUTE(selector, SM_F2I, .modifiers = modifiers, .sources = {source}));
}
