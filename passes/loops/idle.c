/* Removes a counted loop that has no effect and whose results nothing uses. */
#include "passes/edit/edges.h"
#include "passes/loops/induction.h"

static bool is_idle(const Loop *loop) {
    LoopContents contents = loop_contents(loop);
    Counter counter;
    if (!loop->is_innermost || contents.exit_count != 1 ||
        contents.properties & (WRITES_MEMORY | HAS_EFFECT | IS_CONVERGENT))
        return false;
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block)
            FOR_EACH_USE (use, value)
                if (!loop_contains(loop, use->user->block)) return false;
    return find_counter(loop, &counter);
}

bool remove_idle_loops(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) {
        if (!is_idle(loop)) continue;
        Block *latch = loop_latch(loop);
        redirect_edge_like(loop_preheader(loop), 0, loop_exit_of(loop, latch), latch);
        changed = true;
    }
    return changed;
}
