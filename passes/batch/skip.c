/* All-pairs loops leave out one trip: `if (j != i)`. A batch can tell beforehand whether that trip is among its own,
 * and if it is not, the body is as good as unconditional. */
#include "ir/analysis/flow/dominance.h"
#include "passes/batch/batch.h"
#include "passes/edit/edges.h"

static bool match_skip(const Batch *batch, const Block *block, Skip *skip) {
    const Loop *loop = batch->loop;
    Value *test = operand(block->last, 0);
    if ((!value_is(test, OP_EQ) && !value_is(test, OP_NE)) || !block_dominates(block, loop_latch(loop))) return false;
    uint32_t moving = loop_is_invariant(loop, operand(test, 0));
    Block *join = block->successors[value_is(test, OP_NE)];
    *skip =
        (Skip){block, block->successors[value_is(test, OP_EQ)], NULL, operand(test, moving), operand(test, !moving)};
    if (!value_is(skip->tested, OP_PHI) || !loop_is_invariant(loop, skip->avoided) || !is_affine(loop, skip->tested))
        return false;
    if (!value_is_constant(build_step(&batch->pass->builder, loop, skip->tested), 1)) return false;
    if (join == loop->header || join->loop != loop || !block_dominates(join, loop_latch(loop)) ||
        skip->body->predecessors.count != 1 || skip->body->is_cold)
        return false;

    Block *end = NULL;
    FOR_EACH (Block *, predecessor, &join->predecessors)
        if (predecessor != block) end = end ? common_dominator(end, predecessor) : predecessor;
    skip->body_end = end;
    return end && block_dominates(skip->body, end);
}

void find_skipped_trip(Batch *batch) {
    FOR_EACH (Block *, block, &batch->loop->blocks) {
        Skip skip;
        if (block->loop != batch->loop || block->successor_count != 2 || !match_skip(batch, block, &skip)) continue;
        batch->skip = skip;
        return;
    }
}

bool runs_in_batch(const Batch *batch, const Block *block) {
    if (block->loop != batch->loop) return false;
    return block_dominates(block, loop_latch(batch->loop)) ||
           (batch->skip.block && block_dominates(block, batch->skip.body_end));
}

Value *build_has_no_skip(Batch *batch, uint32_t trips) {
    Builder *builder = &batch->pass->builder;
    Value *ahead =
        build_binary(builder, OP_SUB, batch->skip.avoided, copy_of(batch->emitted.copier, batch->skip.tested));
    return build_binary(builder, OP_LE_U, value_constant(builder->function, value_type(ahead), trips), ahead);
}
