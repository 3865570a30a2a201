/* Makes integer division cheap. The GPU has no instruction for it: 32 bits cost about twenty, and 64 bits a call.
 *
 * A constant divisor becomes a multiplication (Granlund and Montgomery, "Division by Invariant Integers using
 * Multiplication"). One that is fixed in a loop gets its reciprocal computed before it. A 64-bit division first tests
 * whether 32 bits will do. A remainder is derived from the quotient wherever that is cheap or there already. */
#include "ir/analysis/values/conditions.h"
#include "passes/edit/edges.h"
#include "passes/loops/shape.h"

typedef unsigned __int128 Wide;

typedef struct Division {
    Value *value, *dividend, *divisor;
    Block *preheader; /* of the outermost loop in which the divisor is fixed, or NULL */
    bool is_signed, is_remainder;
} Division;

static unsigned ceiling_log2(uint64_t number) {
    return number > 1 ? 64 - (unsigned)__builtin_clzll(number - 1) : 0;
}

/* The least shift for which multiplying by ceil(2^(width + shift) / divisor) is exact for dividends of so many bits. */
static Wide find_multiplier(uint64_t divisor, unsigned width, unsigned dividend_bits, unsigned *shift) {
    for (*shift = 0;; ++*shift) {
        Wide power = (Wide)1 << (width + *shift), multiplier = power / divisor + 1;
        if (multiplier * divisor - power <= (Wide)1 << (width + *shift - dividend_bits)) return multiplier;
    }
}

static Value *divide_unsigned(Builder *builder, Value *x, uint64_t divisor, Range range) {
    ValueType type = value_type(x);
    unsigned width = value_type_bits(type), shift;
    if (is_power_of_two(divisor)) return build_with_constant(builder, OP_SHR_U, x, ceiling_log2(divisor));
    if (divisor >> (width - 1)) {
        Value *is_less = build_with_constant(builder, OP_LT_U, x, divisor);
        return build_select(builder, is_less, value_constant(builder->function, type, 0),
                            value_constant(builder->function, type, 1));
    }
    unsigned bits = range.low >= 0 ? ceiling_log2((uint64_t)range.high + 1) : width;
    Wide multiplier = find_multiplier(divisor, width, bits, &shift);
    Value *high = build_with_constant(builder, OP_MUL_HIGH_U, x, (uint64_t)multiplier & type_mask(type));
    if (multiplier >> width) {
        /* The multiplier's top bit adds x once more; averaging keeps the sum from overflowing. */
        Value *half = build_with_constant(builder, OP_SHR_U, build_binary(builder, OP_SUB, x, high), 1);
        high = build_binary(builder, OP_ADD, half, high);
        shift--;
    }
    return build_with_constant(builder, OP_SHR_U, high, shift);
}

static Value *divide_signed(Builder *builder, Value *x, uint64_t magnitude) {
    ValueType type = value_type(x);
    unsigned width = value_type_bits(type), shift = ceiling_log2(magnitude);
    if (is_power_of_two(magnitude)) {
        Value *sign = shift == 1 ? x : build_with_constant(builder, OP_SHR_S, x, width - 1);
        Value *bias = build_with_constant(builder, OP_SHR_U, sign, width - shift);
        return build_with_constant(builder, OP_SHR_S, build_binary(builder, OP_ADD, x, bias), shift);
    }
    Wide multiplier = find_multiplier(magnitude, width, width - 1, &shift);
    Value *high = build_with_constant(builder, OP_MUL_HIGH_S, x, (uint64_t)multiplier);
    if (multiplier >> (width - 1)) high = build_binary(builder, OP_ADD, high, x);
    high = build_with_constant(builder, OP_SHR_S, high, shift);
    return build_binary(builder, OP_ADD, high, build_with_constant(builder, OP_SHR_U, x, width - 1));
}

static Value *divide_by_constant(Builder *builder, const Division *division) {
    Value *x = division->dividend;
    Facts facts;
    collect_facts(&facts, division->value->block);
    Range range = range_given(&facts, x);
    int64_t divisor = constant_signed(division->divisor);
    if (!division->is_signed || (range.low >= 0 && divisor > 0))
        return divide_unsigned(builder, x, division->divisor->bits, range);
    Value *quotient = divide_signed(builder, x, divisor < 0 ? -(uint64_t)divisor : (uint64_t)divisor);
    return divisor < 0 ? build_with_constant(builder, OP_MUL, quotient, type_mask(value_type(x))) : quotient;
}

static Value *remainder_from(Builder *builder, Value *x, Value *divisor, Value *quotient) {
    return build_binary(builder, OP_SUB, x, build_binary(builder, OP_MUL, quotient, divisor));
}

/* The value's negation where `sign` is all ones. */
static Value *apply_sign(Builder *builder, Value *value, Value *sign) {
    return build_binary(builder, OP_SUB, build_binary(builder, OP_XOR, value, sign), sign);
}

/* With r = floor((2^width - 1) / d), the high half of x * r is the quotient or one less. */
static Value *divide_by_invariant(Builder *builder, const Division *division) {
    builder_move(builder, division->preheader, division->preheader->last);
    Value *x = division->dividend, *divisor = division->divisor;
    if (division->is_signed) divisor = build_unary(builder, OP_ABS, divisor);
    Value *reciprocal =
        build_binary(builder, OP_DIV_U, value_constant(builder->function, value_type(x), UINT64_MAX), divisor);

    builder_move(builder, division->value->block, division->value);
    if (division->is_signed) x = build_unary(builder, OP_ABS, x);
    Value *estimate = build_binary(builder, OP_MUL_HIGH_U, x, reciprocal);
    Value *rest = remainder_from(builder, x, divisor, estimate);
    Value *is_short = build_binary(builder, OP_LE_U, divisor, rest);
    Value *result = division->is_remainder
                        ? build_select(builder, is_short, build_binary(builder, OP_SUB, rest, divisor), rest)
                        : build_select(builder, is_short, build_with_constant(builder, OP_ADD, estimate, 1), estimate);
    if (!division->is_signed) return result;
    Value *signs = division->dividend;
    if (!division->is_remainder) signs = build_binary(builder, OP_XOR, signs, division->divisor);
    return apply_sign(builder, result,
                      build_with_constant(builder, OP_SHR_S, signs, value_type_bits(value_type(x)) - 1));
}

static void try_32_bits_first(Pass *pass, const Division *division) {
    Builder *builder = &pass->builder;
    Value *value = division->value;
    Block *rest = split_before(pass, value), *narrow = block_new(pass->function, "divide32");
    Block *wide = block_new(pass->function, "divide64");
    Value *both = build_binary(builder, OP_OR, operand(value, 0), operand(value, 1));
    Value *high = build_unary(builder, OP_TRUNCATE, build_with_constant(builder, OP_SHR_U, both, 32));
    build_branch(builder, build_with_constant(builder, OP_EQ, high, 0), narrow, wide);

    builder_move(builder, narrow, NULL);
    Value *x = build_unary(builder, OP_TRUNCATE, operand(value, 0)),
          *y = build_unary(builder, OP_TRUNCATE, operand(value, 1));
    Value *result =
        build_unary(builder, OP_EXTEND_U, build_binary(builder, division->is_remainder ? OP_REM_U : OP_DIV_U, x, y));
    build_jump(builder, rest);

    value_insert(value, wide, NULL);
    wide->is_cold = true;
    builder_move(builder, wide, NULL);
    build_jump(builder, rest);
    Value *phi = block_add_phi(rest, IR_I64);
    phi->variable = value->variable;
    value_replace_uses(value, phi);
    value_append_operand(pass->function, phi, result);
    value_append_operand(pass->function, phi, value);
}

/* The quotient that goes with a remainder, if the same block computes it. */
static Value *matching_quotient(const Division *division) {
    enum { MAX_USES = 16 };
    Value *remainder = division->value;
    const Use *use = division->dividend->uses;
    for (unsigned i = 0; use && i < MAX_USES; use = use->next, i++) {
        Value *user = use->user;
        if (!value_is(user, division->is_signed ? OP_DIV_S : OP_DIV_U) || user->block != remainder->block) continue;
        if (operand(user, 0) == division->dividend && operand(user, 1) == division->divisor) return user;
    }
    return NULL;
}

/* As in modular arithmetic. Other 64-bit dividends are mostly indices, which fit 32 bits. */
static bool is_product(const Value *value) {
    if (value_is(value, OP_ADD)) value = operand(value, value_is(operand(value, 1), OP_MUL));
    return value_is(value, OP_MUL) || value_is(value, OP_MUL_WIDE_S) || value_is(value, OP_MUL_WIDE_U);
}

static Block *invariant_preheader(const Value *value) {
    Block *preheader = NULL;
    const Value *divisor = operand(value, 1);
    if (value->block->is_cold || (value_type(value) == IR_I64 && !is_product(operand(value, 0)))) return NULL;
    for (const Loop *loop = value->block->loop; loop; loop = loop->parent) {
        if (loop->header->is_cold || !loop_is_invariant(loop, divisor)) break;
        preheader = loop_preheader(loop);
    }
    return preheader;
}

static Value *cheaper_form(Pass *pass, const Division *division) {
    Builder *builder = &pass->builder;
    builder_move(builder, division->value->block, division->value);
    builder->location = division->value->location;
    if (!value_is(division->divisor, OP_CONSTANT))
        return division->preheader ? divide_by_invariant(builder, division) : NULL;
    if (!division->divisor->bits) return NULL;
    Value *quotient = divide_by_constant(builder, division);
    return division->is_remainder ? remainder_from(builder, division->dividend, division->divisor, quotient) : quotient;
}

static bool share_quotient(Pass *pass, const Division *division, const uint64_t *is_seen, uint32_t original_count) {
    Value *quotient = division->is_remainder ? matching_quotient(division) : NULL;
    if (!quotient || quotient->id >= original_count) return false;
    if (!bits_test(is_seen, quotient->id)) value_insert(quotient, division->value->block, division->value);
    builder_move(&pass->builder, division->value->block, division->value);
    value_replace(division->value, remainder_from(&pass->builder, division->dividend, division->divisor, quotient));
    return true;
}

static Division division_of(Value *value) {
    return (Division){.value = value,
                      .dividend = operand(value, 0),
                      .divisor = operand(value, 1),
                      .is_signed = value_is(value, OP_DIV_S) || value_is(value, OP_REM_S),
                      .is_remainder = value_is(value, OP_REM_S) || value_is(value, OP_REM_U)};
}

bool expand_divisions(Pass *pass) {
    ValueList found = {0}, left = {0};
    FOR_EACH (Block *, block, &pass->function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_opcode(value) >= OP_DIV_S && value_opcode(value) <= OP_REM_U)
                vector_push(pass->arena, &found, value);
    if (!found.count) return false;

    prepare_loops(pass);
    uint32_t original_count = pass->function->value_count;
    uint64_t *is_seen = bits_new(pass->arena, original_count);
    bool changed = false;
    FOR_EACH (Value *, value, &found) {
        Division division = division_of(value);
        division.preheader = invariant_preheader(value);
        Value *cheaper = cheaper_form(pass, &division);
        if (cheaper) value_replace(value, cheaper);
        if (cheaper || share_quotient(pass, &division, is_seen, original_count)) {
            changed = true;
            continue;
        }
        bits_set(is_seen, value->id);
        if (value_type(value) == IR_I64 && pass->options->level >= 2 && !value_is(division.dividend, OP_CONSTANT) &&
            !value->block->is_cold)
            vector_push(pass->arena, &left, value);
    }
    while (left.count) {
        Division division = division_of(vector_pop(&left));
        try_32_bits_first(pass, &division);
        changed = true;
    }
    return changed;
}
