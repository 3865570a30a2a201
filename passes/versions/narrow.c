/* Gives a loop that divides 64-bit indices a version that divides in 32 bits, for when its counter and divisors fit. */
#include "passes/checks/checks.h"

enum { MAX_VERSIONED_SIZE = 400, MAX_DEPTH = 8 };

static bool is_division(const Value *value) {
    return value_opcode(value) >= OP_DIV_S && value_opcode(value) <= OP_REM_U && value_type(value) == IR_I64;
}

/* Whether checks before the loop can show the value to be below 2^32. */
static bool can_narrow(const Loop *loop, const Value *value, unsigned depth) {
    if (is_affine(loop, value)) return true;
    return depth && is_division(value) && loop_is_invariant(loop, operand(value, 1)) &&
           can_narrow(loop, operand(value, 0), depth - 1);
}

static void require_fits(Checks *checks, Value *value) {
    require(checks, build_with_constant(checks->builder, OP_LE_U, value, UINT32_MAX));
}

static void require_narrow_division(Checks *checks, Value *division) {
    Builder *builder = checks->builder;
    Value *dividend = operand(division, 0);
    require_fits(checks, operand(division, 1));
    if (is_division(dividend) && !loop_is_invariant(checks->loop, dividend)) return;
    require_no_wrap(checks, dividend, false);
    require_fits(checks, build_first(builder, checks->loop, dividend));
    require_fits(checks, build_unary(builder, OP_ABS, build_step(builder, checks->loop, dividend)));
    require_fits(checks, build_last(checks, dividend));
}

static void narrow_division(Builder *builder, Value *division) {
    builder_move(builder, division->block, division);
    builder->location = division->location;
    Opcode opcode = value_is(division, OP_DIV_S) || value_is(division, OP_DIV_U) ? OP_DIV_U : OP_REM_U;
    Value *dividend = build_unary(builder, OP_TRUNCATE, operand(division, 0));
    Value *narrow = build_binary(builder, opcode, dividend, build_unary(builder, OP_TRUNCATE, operand(division, 1)));
    value_replace(division, build_unary(builder, OP_EXTEND_U, narrow));
}

bool narrow_loop_divisions(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena};
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) {
        if (!loop->is_innermost) continue;
        ValueList divisions = {0};
        FOR_EACH (Block *, block, &loop->blocks)
            FOR_EACH_VALUE (value, block)
                if (is_division(value) && can_narrow(loop, value, MAX_DEPTH))
                    vector_push(pass->arena, &divisions, value);
        Counter counter;
        if (!divisions.count || !can_version(pass, loop, MAX_VERSIONED_SIZE) || !find_counter(loop, &counter)) continue;

        remark(pass->function, true, loop_location(loop), NULL, "loop divides in 32 bits when its indices fit");
        close_loop(pass, loop);
        Checks checks = begin_checks(pass, loop, &counter, LEAST_COUNTED_TRIPS);
        FOR_EACH (Value *, division, &divisions) require_narrow_division(&checks, division);
        add_fallback(&checks, &copier);
        FOR_EACH (Value *, division, &divisions) narrow_division(&pass->builder, division);
        changed = true;
    }
    return changed;
}
