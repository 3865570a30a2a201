/* Finds natural loops by walking back from each latch to its header, inner headers first. */
#include "ir/analysis/flow/loops.h"

#include "ir/analysis/flow/dominance.h"

static Loop *outermost(Loop *loop) {
    while (loop->parent) loop = loop->parent;
    return loop;
}

/* Claims the blocks that reach a latch, stepping over the inner loops that are known already. */
static void claim_body(Loop *loop, Arena *arena, BlockList *work) {
    loop->header->loop = loop;
    FOR_EACH (Block *, latch, &loop->latches) vector_push(arena, work, latch);
    while (work->count) {
        Block *block = vector_pop(work);
        if (block->loop) {
            Loop *inner = outermost(block->loop);
            if (inner == loop) continue;
            inner->parent = loop;
            loop->is_innermost = false;
            block = inner->header;
        } else {
            block->loop = loop;
        }
        FOR_EACH (Block *, predecessor, &block->predecessors) vector_push(arena, work, predecessor);
    }
}

/* Each loop takes a run of numbers: its own, and then those of the loops inside it. */
static void number_loops(const LoopList *loops) {
    uint32_t total = 0;
    FOR_EACH (Loop *, loop, loops) {
        uint32_t *around = loop->parent ? &loop->parent->nest_size : &total;
        loop->number = *around; /* for now, within its parent's run */
        *around += loop->nest_size;
    }
    for (uint32_t i = loops->count; i-- > 0;)
        if (loops->items[i]->parent) loops->items[i]->number += loops->items[i]->parent->number;
}

LoopList function_find_loops(Function *function, Arena *arena) {
    function_find_dominators(function);
    LoopList loops = {0};
    BlockList work = {0};
    FOR_EACH (Block *, block, &function->blocks) block->loop = NULL;
    for (uint32_t i = function->blocks.count; i-- > 0;) {
        Block *header = function->blocks.items[i];
        BlockList latches = {0};
        FOR_EACH (Block *, predecessor, &header->predecessors) {
            if (block_dominates(header, predecessor)) vector_push(arena, &latches, predecessor);
        }
        if (!latches.count) continue;
        Loop *loop = NEW(arena, Loop);
        *loop = (Loop){.header = header, .latches = latches, .nest_size = 1, .is_innermost = true};
        claim_body(loop, arena, &work);
        vector_push(arena, &loops, loop);
    }
    FOR_EACH (Block *, block, &function->blocks) {
        Loop *loop = block->loop;
        if (loop && loop->header == block) loop->depth = loop->parent ? loop->parent->depth + 1 : 1;
        for (; loop; loop = loop->parent) vector_push(arena, &loop->blocks, block);
    }
    number_loops(&loops);
    return loops;
}

static void lay_out(const BlockList *blocks, const Loop *region, BlockList *layout) {
    FOR_EACH (Block *, block, blocks) {
        const Loop *loop = block->loop;
        if (loop == region)
            layout->items[layout->count++] = block;
        else if (loop->parent == region && loop->header == block)
            lay_out(&loop->blocks, loop, layout);
    }
}

BlockList function_layout(Function *function, Arena *arena) {
    function_find_loops(function, arena);
    BlockList nested = {0}, layout = {0};
    vector_reserve(arena, &nested, function->blocks.count);
    lay_out(&function->blocks, NULL, &nested);
    for (int cold = 0; cold < 2; cold++) {
        FOR_EACH (Block *, block, &nested) {
            if ((block->is_cold && block_index > 0) == cold) vector_push(arena, &layout, block);
        }
    }
    return layout;
}
