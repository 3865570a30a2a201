/* Removes a counted loop that has no effect. If its results are used, they must be affine, and are then computed
 * directly whenever the trips can be counted. */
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

static void compute_results(Pass *pass, const Loop *loop, const Counter *counter) {
    Block *latch = loop_latch(loop), *exit = loop_exit_of(loop, latch);
    close_loop(pass, loop);
    Checks checks = begin_checks(pass, loop, counter, LEAST_COUNTED_TRIPS);
    FOR_EACH_PHI (phi, exit) {
        Value *result = phi_operand_from(phi, latch);
        require_no_wrap(&checks, result, true);
        value_append_operand(pass->function, phi, build_last(&checks, result));
    }
    build_branch(&pass->builder, checks.holds, exit, checks.otherwise);
    loop->header->unroll = UNROLL_NEVER;
}

bool remove_idle_loops(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) {
        Counter counter;
        bool has_results = false;
        if (!has_no_effect(loop) || !find_counter(loop, &counter) || !has_only_affine_results(loop, &has_results))
            continue;
        if (has_results && (counter.other || loop->header->unroll == UNROLL_NEVER || !may_grow(pass))) continue;
        if (has_results)
            compute_results(pass, loop, &counter);
        else
            redirect_edge_like(loop_preheader(loop), 0, loop_exit_of(loop, loop_latch(loop)), loop_latch(loop));
        changed = true;
    }
    return changed;
}
