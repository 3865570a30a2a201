/* An affine value is exact in modular arithmetic. Only an extension needs more: its operand must not wrap, which
 * overflow flags prove or a check of its last value confirms. */
#include "passes/checks/checks.h"

#include "ir/analysis/values/range.h"
#include "passes/edit/edges.h"

enum { MAX_NEST_STEP = 1 << 28 };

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
    /* A grid-stride loop often has one trip only, and should pay for nothing more. */
    if (!value_is(stride, OP_CONSTANT)) commit_checks(checks);
    require(checks, build_binary(builder, OP_LT_S, value_constant(builder->function, value_type(step), 0), stride));
    Value *distance = build_binary(builder, OP_SUB, high, low);
    if (counter->relation == OP_LT_S || counter->relation == OP_LT_U)
        distance = build_with_constant(builder, OP_ADD, distance, UINT64_MAX);
    if (!value_is(stride, OP_CONSTANT)) {
        /* A short loop should not pay for the division. */
        uint32_t halvings = 31 - (uint32_t)__builtin_clz(least - 2);
        require(checks,
                build_binary(builder, OP_LE_U, stride, build_with_constant(builder, OP_SHR_U, distance, halvings)));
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

/* For a counter that goes up by ones from a constant, one test of the limit says it all. */
static bool require_trips_by_limit(Checks *checks, const Counter *counter, Value *first, Value *step, uint32_t least) {
    Builder *builder = checks->builder;
    if (counter->relation != OP_LT_S || counter->limit_is_first || value_type(first) != IR_I32 ||
        !value_is_constant(step, 1) || !value_is(first, OP_CONSTANT) || first->bits > INT16_MAX)
        return false;
    checks->last_trip = build_binary(builder, OP_SUB, counter->limit, first);
    require(checks,
            build_binary(builder, OP_LT_S, build_i32(builder, (uint32_t)first->bits + least - 2), counter->limit));
    return true;
}

static void count_trips(Checks *checks, const Counter *counter, uint32_t least) {
    Builder *builder = checks->builder;
    Value *first = build_first(builder, checks->loop, counter->tested),
          *step = build_step(builder, checks->loop, counter->tested);
    if (!require_trips_by_limit(checks, counter, first, step, least)) {
        checks->last_trip = counter->relation == OP_NE ? count_to_equality(checks, counter, first, step)
                                                       : count_to_limit(checks, counter, first, step, least);
        require(checks, build_binary(builder, OP_LE_S, build_i32(builder, least - 1), checks->last_trip));
    }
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

static bool extends_index(const Value *value) {
    return value_type(value) == IR_I64 && value->operation.source == IR_I32;
}

static bool is_exactly_extended(const Loop *loop, const Value *extension, const Value *index) {
    return is_exact(loop, index) && (extends_signed(extension) || value_is_non_negative(index));
}

bool cannot_wrap(const Loop *loop, const Value *value) {
    if (loop_is_invariant(loop, value) || value_is(value, OP_PHI)) return true;
    for (uint32_t i = 0; i < value->operand_count; i++) {
        const Value *input = operand(value, i);
        if (loop_is_invariant(loop, input)) continue;
        if (!cannot_wrap(loop, input) || (extends_index(value) && !is_exactly_extended(loop, value, input)))
            return false;
    }
    return true;
}

void require_no_wrap_in_nest(Checks *checks, const Loop *innermost, Value *value, bool is_always_used) {
    const Loop *loop = checks->loop;
    if (loop_is_invariant(loop, value)) return;
    if (value_is(value, OP_PHI)) {
        require_no_wrap_in_nest(checks, innermost, phi_operand_from(value, loop_preheader(value->block->loop)),
                                is_always_used);
        return;
    }
    for (uint32_t i = 0; i < value->operand_count; i++) {
        Value *input = operand(value, i);
        require_no_wrap_in_nest(checks, innermost, input, is_always_used);
        if (!extends_index(value) || loop_is_invariant(loop, input)) continue;
        if (!is_always_used || !is_exactly_extended(loop, value, input))
            require_in_range(checks, innermost, input, extends_signed(value));
    }
}

bool can_version(const Pass *pass, const Loop *loop, uint32_t max_size) {
    if (pass->options->level < 3 || loop->header->is_cold || !may_grow(pass)) return false;
    LoopContents contents = loop_contents(loop);
    return contents.size <= max_size && !contents.is_tangled && !(contents.properties & IS_CONVERGENT);
}

/* The copy becomes the fallback, so that what a pass knows of the loop stays true of the version that it improves. */
Block *add_alternative(Checks *checks, Copier *copier, const char *label) {
    Builder *builder = checks->builder;
    Block *entrance = block_split_edge(checks->otherwise, 0);
    entrance->is_cold = builder->block->is_cold;
    build_branch(builder, checks->holds, entrance, checks->otherwise);
    block_drop_terminator(checks->otherwise);
    builder_move(builder, checks->otherwise, NULL);
    return copy_loop(copier, checks->loop, entrance, label);
}

void add_fallback(Checks *checks, Copier *copier) {
    checks->otherwise->is_cold = true;
    add_alternative(checks, copier, "as_written")->unroll = UNROLL_NEVER;
}
