/* Takes a branch that goes the same way in every trip out of its loop: each way gets a loop of its own. Accesses that
 * were under the branch then run in every trip, so `promote` and `batch` can move them.
 *
 * Each thread runs the loop that matches its condition, so it computes what it did. The loop has no barrier or warp
 * operation, at which threads in different loops could not meet. */
#include "ir/analysis/flow/dominance.h"
#include "passes/checks/checks.h"
#include "passes/edit/edges.h"
#include "passes/loops/bounds.h"

enum { MAX_LOOP_SIZE = 100, FUNCTION_BUDGET = 400, SMALL_SHARED_SIZE = 12 };

static Block *find_invariant_branch(const Loop *loop) {
    FOR_EACH (Block *, block, &loop->blocks)
        if (block->successor_count == 2 && loop_is_invariant(loop, operand(block->last, 0)) &&
            !loop_exit_of(loop, block) && block_dominates(block, loop_latch(loop)) && !block->successors[0]->is_cold &&
            !block->successors[1]->is_cold)
            return block;
    return NULL;
}

/* A warp whose threads disagree runs both loops, and so runs twice what is under no branch. */
static bool is_cheap_to_run_both(const Loop *loop) {
    uint32_t shared_size = 0;
    FOR_EACH (Block *, block, &loop->blocks)
        if (block_dominates(block, loop_latch(loop))) shared_size += blocks_size(&(BlockList){&block, 1, 0});
    return shared_size <= SMALL_SHARED_SIZE;
}

static Block *take_second_way(Copier *copier, const Block *block) {
    return block == copier->client ? block->successors[1] : NULL;
}

static void unswitch(Pass *pass, Copier *copier, const Loop *loop, Block *fork) {
    Builder *builder = &pass->builder;
    close_loop(pass, loop);
    Block *first_way = split_before(pass, loop_preheader(loop)->last), *second_way = block_new(pass->function, NULL);
    builder->location = fork->last->location;
    build_branch(builder, operand(fork->last, 0), first_way, second_way);
    builder_move(builder, second_way, NULL);
    copier->client = fork;
    copy_loop(copier, loop, first_way, loop->header->label);
    value_set_operand(fork->last, 0, build_predicate(builder, true));
}

bool unswitch_loops(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena, .choose = take_second_way};
    uint32_t copied = 0;
    FOR_EACH (const Loop *, loop, &loops) {
        Block *fork = loop->is_innermost && !loop->header->is_cold ? find_invariant_branch(loop) : NULL;
        if (!fork) continue;
        const char *reason = NULL;
        if (copied > FUNCTION_BUDGET || !can_version(pass, loop, MAX_LOOP_SIZE))
            reason = "the loop is too large to copy, or synchronizes";
        else if (!is_steady(operand(fork->last, 0)) && !is_cheap_to_run_both(loop))
            reason = "threads may disagree on it";
        if (reason) {
            remark(pass->function, false, fork->last->location, NULL, "this test stays in its loop: %s", reason);
            continue;
        }
        remark(pass->function, true, fork->last->location, NULL,
               "this test is made once, and chooses between two loops");
        copied += blocks_size(&loop->blocks);
        unswitch(pass, &copier, loop, fork);
    }
    return copied;
}
