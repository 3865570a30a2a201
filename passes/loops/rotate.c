/* Turns `while (c) body` into `if (c) do body while (c)`. The loop then has one branch a trip, and its preheader runs
 * only when the body does, so that loads can be hoisted into it. */
#include "passes/edit/edges.h"
#include "passes/loops/shape.h"

enum { MAX_HEADER_SIZE = 32 };

static bool can_duplicate(const Block *header) {
    uint32_t size = 0;
    for (const Value *value = block_first_after_phis(header); value; value = value->next)
        if (++size > MAX_HEADER_SIZE || value_properties(value) & (IS_CONVERGENT | HAS_EFFECT)) return false;
    return true;
}

/* A latch with nothing to do counts as the branch before it. */
static bool tests_at_end(const Loop *loop) {
    const Block *latch = loop_latch(loop);
    if (value_is(latch->first, OP_JUMP) && latch->predecessors.count == 1) latch = latch->predecessors.items[0];
    return latch->successor_count == 2 && (latch == loop->header || latch == loop_latch(loop));
}

bool rotate_loops(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) {
        Block *header = loop->header, *exit = loop_exit_of(loop, header);
        /* The header may be the preheader of an inner loop, whose first test has just been decided to leave both. */
        if (!exit || header->successor_count != 2 || tests_at_end(loop) || !can_duplicate(header)) continue;
        Block *body = header->successors[!successor_index(header, exit)];
        if (body->loop != loop || body->predecessors.count != 1) continue;
        /* What the header computes besides its test now stands twice. */
        pass->is_untidy |= block_first_after_phis(header)->next != header->last;
        duplicate_into_predecessor(pass, header, loop_preheader(loop));
        body->unroll = header->unroll;
        header->unroll = UNROLL_DEFAULT;
        changed = true;
    }
    return changed;
}
