/* Affine values are recognized by their structure, in modular arithmetic. */
#include "passes/loops/induction.h"

#include "ir/analysis/values/range.h"
#include "passes/edit/edges.h"

enum { MAX_AFFINE_NODES = 40 };

/* The addition or subtraction that advances a header's phi by an invariant, or NULL. */
static Value *advance_of(const Loop *loop, const Value *phi) {
    if (phi->block != loop->header) return NULL;
    Value *next = phi_operand_from(phi, loop_latch(loop));
    if (!value_is(next, OP_ADD) && !value_is(next, OP_POINTER_ADD) && !value_is(next, OP_SUB)) return NULL;
    if (operand(next, 0) == phi) return loop_is_invariant(loop, operand(next, 1)) ? next : NULL;
    return value_is(next, OP_ADD) && operand(next, 1) == phi && loop_is_invariant(loop, operand(next, 0)) ? next : NULL;
}

typedef struct AffineSearch {
    const Loop *loop;
    const Loop *innermost; /* counters of the loops from this one out to `loop` may take part */
    int nodes_left;
} AffineSearch;

static bool is_affine_within(AffineSearch *search, const Value *value);

static bool is_counter(AffineSearch *search, const Value *phi) {
    const Loop *own = phi->block->loop;
    const Value *next = own && loop_contains(own, search->innermost->header) ? advance_of(own, phi) : NULL;
    if (!next || own == search->loop) return next;
    return loop_is_invariant(search->loop, operand(next, operand(next, 0) == phi)) &&
           is_affine_within(search, phi_operand_from(phi, loop_preheader(own)));
}

static bool is_affine_within(AffineSearch *search, const Value *value) {
    const Loop *loop = search->loop;
    if (loop_is_invariant(loop, value)) return true;
    if (--search->nodes_left < 0) return false;
    switch (value_opcode(value)) {
    case OP_PHI: return is_counter(search, value);
    case OP_EXTEND_S:
    case OP_EXTEND_U:
    case OP_TRUNCATE: return is_affine_within(search, operand(value, 0));
    case OP_SHL: return loop_is_invariant(loop, operand(value, 1)) && is_affine_within(search, operand(value, 0));
    case OP_MUL:
    case OP_MUL_WIDE_S:
    case OP_MUL_WIDE_U:
        if (!loop_is_invariant(loop, operand(value, 0)) && !loop_is_invariant(loop, operand(value, 1))) return false;
        /* fall through */
    case OP_ADD:
    case OP_SUB:
    case OP_POINTER_ADD:
        return is_affine_within(search, operand(value, 0)) && is_affine_within(search, operand(value, 1));
    default: return false;
    }
}

bool is_affine(const Loop *loop, const Value *value) {
    return is_affine_within(&(AffineSearch){loop, loop, MAX_AFFINE_NODES}, value);
}

/* Whether the value is computed from the loop's own counters and from what is invariant in the whole nest. */
static bool ignores_outer_loops(const Loop *nest, const Loop *loop, const Value *value) {
    if (loop_is_invariant(loop, value)) return loop_is_invariant(nest, value);
    if (value_is(value, OP_PHI)) {
        const Value *next = advance_of(loop, value);
        return loop_is_invariant(nest, phi_operand_from(value, loop_preheader(loop))) &&
               loop_is_invariant(nest, operand(next, operand(next, 0) == value));
    }
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!ignores_outer_loops(nest, loop, operand(value, i))) return false;
    return true;
}

bool is_affine_in_nest(const Loop *loop, const Loop *innermost, const Value *value) {
    for (const Loop *level = innermost; level != loop; level = level->parent) {
        Counter counter;
        if (!find_counter(level, &counter) || !loop_is_invariant(loop, counter.limit) ||
            !ignores_outer_loops(loop, level, counter.tested))
            return false;
    }
    return is_affine_within(&(AffineSearch){loop, innermost, MAX_AFFINE_NODES}, value);
}

Value *build_in_trip(Builder *builder, const Loop *loop, Value *value, PhiValue *phi_value, void *context) {
    if (loop_is_invariant(loop, value)) return value;
    if (value_is(value, OP_PHI)) return phi_value(context, value);
    Value *operands[2] = {NULL, NULL};
    for (uint32_t i = 0; i < value->operand_count; i++)
        operands[i] = build_in_trip(builder, loop, operand(value, i), phi_value, context);
    return build_operation(builder, value->operation, operands[0], operands[1], NULL);
}

typedef struct FirstTrip {
    Builder *builder;
    const Loop *loop;
} FirstTrip;

static Value *value_on_entry(void *context, Value *phi) {
    const FirstTrip *trip = context;
    return build_first(trip->builder, trip->loop, phi_operand_from(phi, loop_preheader(phi->block->loop)));
}

Value *build_first(Builder *builder, const Loop *loop, Value *value) {
    return build_in_trip(builder, loop, value, value_on_entry, &(FirstTrip){builder, loop});
}

/* Three values in range are less than 2^31 apart, so the step of an extended index is its own sign extension. */
Value *build_step(Builder *builder, const Loop *loop, Value *value) {
    if (loop_is_invariant(loop, value)) return value_constant(builder->function, value_type(value), 0);
    if (value_is(value, OP_PHI) && value->block != loop->header)
        return build_step(builder, loop, phi_operand_from(value, loop_preheader(value->block->loop)));
    if (value_is(value, OP_PHI)) {
        Value *next = advance_of(loop, value), *step = operand(next, operand(next, 0) == value);
        return value_is(next, OP_SUB) ? build_with_constant(builder, OP_MUL, step, UINT64_MAX) : step;
    }
    Opcode opcode = value_opcode(value);
    if (opcode == OP_ADD || opcode == OP_POINTER_ADD || opcode == OP_SUB)
        return build_binary(builder, opcode == OP_SUB ? OP_SUB : OP_ADD, build_step(builder, loop, operand(value, 0)),
                            build_step(builder, loop, operand(value, 1)));
    uint32_t moving = loop_is_invariant(loop, operand(value, 0)) && value->operand_count == 2;
    Value *step = build_step(builder, loop, operand(value, moving));
    /* The other factor of a product that does not move in this loop may be out of reach here. */
    if (value_is_constant(step, 0)) return value_constant(builder->function, value_type(value), 0);
    if (opcode == OP_TRUNCATE) return build_unary(builder, opcode, step);
    if (opcode == OP_MUL || opcode == OP_SHL) return build_binary(builder, opcode, step, operand(value, !moving));
    step = build_unary(builder, OP_EXTEND_S, step);
    if (value->operand_count == 1) return step;
    Value *factor = build_unary(builder, extends_signed(value) ? OP_EXTEND_S : OP_EXTEND_U, operand(value, !moving));
    return build_binary(builder, OP_MUL, step, factor);
}

bool is_exact(const Loop *loop, const Value *value) {
    if (loop_is_invariant(loop, value)) return true;
    if (value_is(value, OP_PHI)) return value_has_flag(advance_of(loop, value), FLAG_NO_SIGNED_WRAP);
    if (value_type(value) != value->operation.source) return !value_is(value, OP_TRUNCATE);
    return !value_is(value, OP_POINTER_ADD) && value_never_wraps(value, true) && is_exact(loop, operand(value, 0)) &&
           is_exact(loop, operand(value, 1));
}

static bool match_test(const Loop *loop, Value *test, Counter *counter) {
    Opcode relation = value_opcode(test);
    if (relation < OP_EQ || relation > OP_LE_U) return false;
    bool swap = false;
    counter->relation = counter->stays_if ? relation : comparison_inverse(relation, &swap);
    uint32_t moving = loop_is_invariant(loop, operand(test, 0));
    counter->tested = operand(test, moving);
    counter->limit = operand(test, !moving);
    counter->limit_is_first = moving != swap;
    return counter->relation != OP_EQ && loop_is_invariant(loop, counter->limit) &&
           !loop_is_invariant(loop, counter->tested) && is_affine(loop, counter->tested);
}

bool find_counter(const Loop *loop, Counter *counter) {
    const Block *latch = loop_latch(loop);
    if (!loop_exit_of(loop, latch)) return false;
    Value *condition = operand(latch->last, 0);
    *counter = (Counter){.stays_if = latch->successors[0] == loop->header};
    if (!value_is(condition, counter->stays_if ? OP_AND : OP_OR)) return match_test(loop, condition, counter);
    for (uint32_t i = 0; i < 2; i++) {
        counter->other = operand(condition, !i);
        if (match_test(loop, operand(condition, i), counter)) return true;
    }
    return false;
}
