/* Affine values are recognized by their structure, in modular arithmetic. Only an extension needs more: its operand
 * must not wrap, which overflow flags prove or a check of its last value confirms. */
#include "passes/loops/induction.h"

#include "ir/analysis/alias.h"
#include "ir/analysis/range.h"
#include "passes/edit/edges.h"

enum { MAX_AFFINE_NODES = 40, MAX_NEST_STEP = 1 << 28 };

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

static bool extends_signed(const Value *value) {
    return value_is(value, OP_EXTEND_S) || value_is(value, OP_MUL_WIDE_S);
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

/* Whether the affine value follows its line without wrapping, read as signed. */
static bool is_exact(const Loop *loop, const Value *value) {
    if (loop_is_invariant(loop, value)) return true;
    if (value_is(value, OP_PHI)) return value_has_flag(advance_of(loop, value), FLAG_NO_SIGNED_WRAP);
    if (value_type(value) != value->operation.source) return !value_is(value, OP_TRUNCATE);
    return !value_is(value, OP_POINTER_ADD) && value_never_wraps(value, true) && is_exact(loop, operand(value, 0)) &&
           is_exact(loop, operand(value, 1));
}

static bool is_limit(const Loop *loop, const Value *value, bool may_be_loaded) {
    if (loop_is_invariant(loop, value)) return true;
    return may_be_loaded && value_is(value, OP_LOAD) && is_plain_access(value) &&
           loop_is_invariant(loop, operand(value, 0)) && loop_always_runs(loop, value->block);
}

static bool match_test(const Loop *loop, Value *test, bool may_load_limit, Counter *counter) {
    Opcode relation = value_opcode(test);
    if (relation < OP_EQ || relation > OP_LE_U) return false;
    bool swap = false;
    counter->relation = counter->stays_if ? relation : comparison_inverse(relation, &swap);
    uint32_t moving = is_limit(loop, operand(test, 0), may_load_limit);
    counter->tested = operand(test, moving);
    counter->limit = operand(test, !moving);
    counter->limit_is_first = moving != swap;
    return counter->relation != OP_EQ && is_limit(loop, counter->limit, may_load_limit) &&
           !loop_is_invariant(loop, counter->tested) && is_affine(loop, counter->tested);
}

static bool match_counter(const Loop *loop, bool may_load_limit, Counter *counter) {
    const Block *latch = loop_latch(loop);
    if (!loop_exit_of(loop, latch)) return false;
    Value *condition = operand(latch->last, 0);
    *counter = (Counter){.stays_if = latch->successors[0] == loop->header};
    if (!value_is(condition, counter->stays_if ? OP_AND : OP_OR))
        return match_test(loop, condition, may_load_limit, counter);
    for (uint32_t i = 0; i < 2; i++) {
        counter->other = operand(condition, !i);
        if (match_test(loop, operand(condition, i), may_load_limit, counter)) return true;
    }
    return false;
}

bool find_counter(const Loop *loop, Counter *counter) {
    return match_counter(loop, false, counter);
}

bool find_counter_with_loaded_limit(const Loop *loop, Counter *counter) {
    return match_counter(loop, true, counter);
}

static Value *value_in_last_trip(void *context, Value *phi) {
    const Checks *checks = context;
    Builder *builder = checks->builder;
    Value *trips = value_type(phi) == IR_I64 ? build_unary(builder, OP_EXTEND_S, checks->last_trip) : checks->last_trip;
    Value *travel = build_binary(builder, OP_MUL, trips, build_step(builder, checks->loop, phi));
    return build_binary(builder, OP_ADD, build_first(builder, checks->loop, phi), travel);
}

Value *build_last(Checks *checks, Value *value) {
    return build_in_trip(checks->builder, checks->loop, value, value_in_last_trip, checks);
}

void require(Checks *checks, Value *condition) {
    for (const Value *known = checks->holds; value_is(known, OP_AND); known = operand(known, 0))
        if (operand(known, 0) == condition || operand(known, 1) == condition) return;
    checks->holds = build_binary(checks->builder, OP_AND, checks->holds, condition);
}

void commit_checks(Checks *checks) {
    Builder *builder = checks->builder;
    if (value_is_constant(checks->holds, true)) return;
    continue_if(builder, checks->holds, checks->otherwise);
    checks->holds = build_predicate(builder, true);
}

/* Requires an i64 to be below 2^32, and returns it as an i32. */
static Value *require_narrow(Checks *checks, Value *value) {
    if (value_type(value) == IR_I32) return value;
    require(checks, build_with_constant(checks->builder, OP_LE_U, value, UINT32_MAX));
    return build_unary(checks->builder, OP_TRUNCATE, value);
}

/* The step that passes the limit must not wrap round to the near side of it. */
static void require_clean_exit(Checks *checks, const Counter *counter, Value *stride) {
    Builder *builder = checks->builder;
    bool is_signed = counter->relation == OP_LT_S || counter->relation == OP_LE_S;
    bool is_strict = counter->relation == OP_LT_S || counter->relation == OP_LT_U;
    if ((is_strict && value_is_constant(stride, 1)) || (is_signed && is_exact(checks->loop, counter->tested))) return;
    ValueType type = value_type(stride);
    uint64_t top = is_signed ? (uint64_t)type_range(type).high : UINT64_MAX;
    Value *edge = value_constant(builder->function, type, counter->limit_is_first ? ~top : top);
    Value *room = counter->limit_is_first ? build_binary(builder, OP_SUB, counter->limit, edge)
                                          : build_binary(builder, OP_SUB, edge, counter->limit);
    require(checks, build_binary(builder, OP_LE_U, stride, room));
}

static Value *count_to_limit(Checks *checks, const Counter *counter, Value *first, Value *step, uint32_t least) {
    Builder *builder = checks->builder;
    Value *low = counter->limit_is_first ? counter->limit : first,
          *high = counter->limit_is_first ? first : counter->limit;
    Value *stride = counter->limit_is_first ? build_with_constant(builder, OP_MUL, step, UINT64_MAX) : step;
    require(checks, build_binary(builder, counter->relation, low, high));
    require(checks, build_binary(builder, OP_LT_S, value_constant(builder->function, value_type(step), 0), stride));
    Value *distance = build_binary(builder, OP_SUB, high, low);
    if (counter->relation == OP_LT_S || counter->relation == OP_LT_U)
        distance = build_with_constant(builder, OP_ADD, distance, UINT64_MAX);
    if (!value_is(stride, OP_CONSTANT)) {
        /* A short loop should not pay for the division. */
        require(checks,
                build_binary(builder, OP_LE_U, stride, build_with_constant(builder, OP_SHR_U, distance, least > 3)));
        commit_checks(checks);
    }
    require_clean_exit(checks, counter, stride);
    Value *trips = build_binary(builder, OP_DIV_U, require_narrow(checks, distance), require_narrow(checks, stride));
    return build_with_constant(builder, OP_ADD, trips, 1);
}

static Value *count_to_equality(Checks *checks, const Counter *counter, Value *first, Value *step) {
    Builder *builder = checks->builder;
    Value *zero = value_constant(builder->function, value_type(step), 0),
          *is_falling = build_binary(builder, OP_LT_S, step, zero);
    Value *distance = build_select(builder, is_falling, build_binary(builder, OP_SUB, first, counter->limit),
                                   build_binary(builder, OP_SUB, counter->limit, first));
    distance = require_narrow(checks, distance);
    Value *stride = require_narrow(checks, build_unary(builder, OP_ABS, step));
    require(checks, build_with_constant(builder, OP_NE, stride, 0));
    require(checks, build_with_constant(builder, OP_EQ, build_binary(builder, OP_REM_U, distance, stride), 0));
    return build_binary(builder, OP_DIV_U, distance, stride);
}

static void count_trips(Checks *checks, const Counter *counter, uint32_t least) {
    Builder *builder = checks->builder;
    Value *first = build_first(builder, checks->loop, counter->tested),
          *step = build_step(builder, checks->loop, counter->tested);
    checks->last_trip = counter->relation == OP_NE ? count_to_equality(checks, counter, first, step)
                                                   : count_to_limit(checks, counter, first, step, least);
    require(checks, build_binary(builder, OP_LE_S, build_i32(builder, least - 1), checks->last_trip));
    checks->has_one_exit = !counter->other && loop_contents(checks->loop).exit_count == 1;
}

Checks begin_checks(Pass *pass, const Loop *loop, const Counter *counter, uint32_t least) {
    Builder *builder = &pass->builder;
    Checks checks = {.builder = builder, .loop = loop, .holds = build_predicate(builder, true)};
    checks.otherwise = split_before(pass, loop_preheader(loop)->last);
    builder->location = loop_location(loop);
    if (!counter) return checks;
    count_trips(&checks, counter, least);
    commit_checks(&checks);
    require_no_wrap(&checks, counter->tested, checks.has_one_exit);
    return checks;
}

static Value *count_inner_trips(Checks *checks, const Loop *level) {
    Checks inner = *checks;
    Counter counter;
    inner.loop = level;
    find_counter(level, &counter);
    count_trips(&inner, &counter, LEAST_COUNTED_TRIPS);
    require_no_wrap(&inner, counter.tested, false);
    checks->holds = inner.holds;
    return inner.last_trip;
}

Value *build_nest_travel(Checks *checks, const Loop *innermost, Value *value) {
    Builder *builder = checks->builder;
    Value *travel = build_i64(builder, 0);
    for (const Loop *level = innermost; level != checks->loop->parent; level = level->parent) {
        Value *last_trip = level == checks->loop ? checks->last_trip : count_inner_trips(checks, level);
        Value *step = build_step(builder, level, value);
        require(checks, build_with_constant(builder, OP_LE_U, step, MAX_NEST_STEP));
        if (value_type(step) == IR_I64) step = build_unary(builder, OP_TRUNCATE, step);
        travel = build_binary(builder, OP_ADD, travel, build_binary(builder, OP_MUL_WIDE_S, step, last_trip));
    }
    return travel;
}

static void require_in_range(Checks *checks, const Loop *innermost, Value *index, bool is_signed) {
    Builder *builder = checks->builder;
    Value *first =
        build_unary(builder, is_signed ? OP_EXTEND_S : OP_EXTEND_U, build_first(builder, checks->loop, index));
    Value *travel =
        innermost == checks->loop
            ? build_binary(builder, OP_MUL_WIDE_S, build_step(builder, checks->loop, index), checks->last_trip)
            : build_nest_travel(checks, innermost, index);
    Value *last = build_binary(builder, OP_ADD, first, travel);
    if (is_signed) last = build_with_constant(builder, OP_ADD, last, 1U << 31);
    require(checks, build_with_constant(builder, OP_LE_U, last, UINT32_MAX));
}

void require_no_wrap_in_nest(Checks *checks, const Loop *innermost, Value *value, bool is_always_used) {
    const Loop *loop = checks->loop;
    if (loop_is_invariant(loop, value)) return;
    if (value_is(value, OP_PHI)) {
        require_no_wrap_in_nest(checks, innermost, phi_operand_from(value, loop_preheader(value->block->loop)),
                                is_always_used);
        return;
    }
    bool extends = value_type(value) == IR_I64 && value->operation.source == IR_I32;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        Value *input = operand(value, i);
        require_no_wrap_in_nest(checks, innermost, input, is_always_used);
        if (!extends || loop_is_invariant(loop, input)) continue;
        bool is_proved =
            is_always_used && is_exact(loop, input) && (extends_signed(value) || value_is_non_negative(input));
        if (!is_proved) require_in_range(checks, innermost, input, extends_signed(value));
    }
}
