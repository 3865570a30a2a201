/* Moves a pure value down into the one arm of a branch that needs it. It never crosses a join or enters a loop, so it
 * runs no more often than before. */
#include "passes/pass.h"

enum { MAX_DESCENT = 8, MAX_USES = 8 };

/* The block nearest the uses that they all share on chains of single predecessors from `home`, or NULL. */
static Block *meeting_point(const Block *home, Block *a, Block *b) {
    for (unsigned i = 0; i < MAX_DESCENT && a != b; i++) {
        Block **later = a->index > b->index ? &a : &b;
        if ((*later)->predecessors.count != 1) return NULL;
        *later = (*later)->predecessors.items[0];
    }
    return a == b && a != home ? a : NULL;
}

static Block *destination(const Value *value) {
    Block *home = value->block, *target = NULL;
    unsigned count = 0;
    for (const Use *use = value->uses; use; use = use->next) {
        target = meeting_point(home, target ? target : use_block(use), use_block(use));
        if (!target || ++count > MAX_USES) return NULL;
    }
    const Block *above = target;
    for (unsigned i = 0; above && above != home && i < MAX_DESCENT; i++)
        above = above->predecessors.count == 1 ? above->predecessors.items[0] : NULL;
    return above == home ? target : NULL;
}

/* Past a loop's last branch, a value would keep its operands alive beside their successors. */
static bool ends_loop(const Block *block) {
    return block->successors[0]->index <= block->index || block->successors[1]->index <= block->index;
}

bool sink_values(Pass *pass) {
    bool changed = false;
    for (uint32_t i = pass->function->blocks.count; i--;) {
        Block *block = pass->function->blocks.items[i];
        if (block->successor_count != 2 || ends_loop(block)) continue;
        for (Value *value = block->last->previous, *previous; value; value = previous) {
            previous = value->previous;
            Block *target = opcode_has(value_opcode(value), IS_PURE) ? destination(value) : NULL;
            if (!target) continue;
            value_insert(value, target, block_first_after_phis(target));
            changed = true;
        }
    }
    return changed;
}
