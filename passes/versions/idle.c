/* Removes a counted loop that has no effect. If its results are used, they must be affine, and are then computed
 * directly whenever the trips can be counted. That includes a loop that counts the bits of a word by clearing them. */
#include "ir/analysis/values/range.h"
#include "passes/checks/checks.h"
#include "passes/edit/edges.h"

static bool has_no_effect(const Loop *loop) {
    LoopContents contents = loop_contents(loop);
    return loop->is_innermost && contents.exit_count == 1 &&
           !(contents.properties & (WRITES_MEMORY | HAS_EFFECT | IS_CONVERGENT));
}

static bool has_only_affine_results(const Loop *loop, bool *has_results) {
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block)
            FOR_EACH_USE (use, value) {
                if (loop_contains(loop, use->user->block)) continue;
                if (!is_affine(loop, value)) return false;
                *has_results = true;
            }
    return true;
}

/* For `do x &= x - 1; while (x);`, the first x. Each trip clears one of its bits. */
static Value *find_cleared_bits(const Loop *loop) {
    const Block *latch = loop_latch(loop);
    if (!loop_exit_of(loop, latch)) return NULL;
    const Value *test = operand(latch->last, 0);
    if (!value_is(test, latch->successors[0] == loop->header ? OP_NE : OP_EQ) ||
        !value_is_constant(operand(test, 1), 0))
        return NULL;
    const Value *next = operand(test, 0);
    for (uint32_t i = 0; i < 2 && value_is(next, OP_AND); i++) {
        const Value *phi = operand(next, i), *less = operand(next, !i);
        if (value_is(phi, OP_PHI) && phi->block == loop->header && phi_operand_from(phi, latch) == next &&
            value_is(less, OP_ADD) && operand(less, 0) == phi &&
            value_is_constant(operand(less, 1), type_mask(value_type(phi))))
            return phi_operand_from(phi, loop_preheader(loop));
    }
    return NULL;
}

/* Takes either a counter or the bits that the loop clears. */
static void compute_results(Pass *pass, const Loop *loop, const Counter *counter, Value *bits) {
    Builder *builder = &pass->builder;
    Block *latch = loop_latch(loop), *exit = loop_exit_of(loop, latch);
    close_loop(pass, loop);
    Checks checks = begin_checks(pass, loop, bits ? NULL : counter, LEAST_COUNTED_TRIPS);
    if (bits) {
        Value *trips = build_with_constant(builder, OP_MAX_U, build_unary(builder, OP_POPCOUNT, bits), 1);
        checks.last_trip = build_with_constant(builder, OP_ADD, trips, UINT64_MAX);
    }
    FOR_EACH_PHI (phi, exit) {
        Value *result = phi_operand_from(phi, latch);
        require_no_wrap(&checks, result, true);
        value_append_operand(pass->function, phi, build_last(&checks, result));
    }
    build_branch(builder, checks.holds, exit, checks.otherwise);
    loop->header->unroll = UNROLL_NEVER;
}

bool remove_idle_loops(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) {
        if (!has_no_effect(loop)) continue;
        Counter counter = {0};
        Value *bits = find_cleared_bits(loop);
        bool has_results = false;
        if ((!bits && !find_counter(loop, &counter)) || !has_only_affine_results(loop, &has_results)) continue;
        if (has_results && (counter.other || loop->header->unroll == UNROLL_NEVER || !may_grow(pass))) continue;
        remark(pass->function, true, loop_location(loop), NULL, "loop removed: %s",
               has_results ? "its results follow from its trip count" : "it has no effect");
        if (has_results)
            compute_results(pass, loop, &counter, bits);
        else
            redirect_edge_like(loop_preheader(loop), 0, loop_exit_of(loop, loop_latch(loop)), loop_latch(loop));
        changed = true;
    }
    return changed;
}
