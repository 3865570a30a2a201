/* The shape that loop passes expect, and the questions that they all ask. */
#pragma once

#include "ir/analysis/flow/loops.h"
#include "passes/pass.h"

/* Lists the loops, inner first, having given each a preheader, one latch, and exit blocks that only it reaches. */
LoopList prepare_loops(Pass *pass);

/* Makes every use after the loop go through a phi in an exit block, so that a copy of the loop can supply it too. */
void close_loop(Pass *pass, const Loop *loop);

static inline Block *loop_latch(const Loop *loop) {
    return loop->latches.items[0];
}
static inline Block *loop_preheader(const Loop *loop) {
    Block *const *predecessors = loop->header->predecessors.items;
    return predecessors[predecessors[0] == loop_latch(loop)];
}
static inline bool loop_is_invariant(const Loop *loop, const Value *value) {
    return !value->block || !loop_contains(loop, value->block);
}

/* Where the source has the loop's condition. */
Location loop_location(const Loop *loop);

/* The successor through which the block leaves the loop, or NULL. */
Block *loop_exit_of(const Loop *loop, const Block *block);

/* The values that cost an instruction, expensive ones weighing more. */
uint32_t blocks_size(const BlockList *blocks);

typedef struct LoopContents {
    uint32_t size;
    uint32_t properties; /* of all its values together */
    uint32_t exit_count;
    bool is_tangled; /* it holds a cycle with two entries, whose blocks may run many times a trip */
} LoopContents;

LoopContents loop_contents(const Loop *loop);

/* Whether the block runs in every trip, the last one included. */
bool loop_always_runs(const Loop *loop, const Block *block);

/* A pass that copies blocks changes each nest at one place only, as its loops are out of date afterwards. */
void mark_nest_changed(Pass *pass, Map *changed, const Loop *loop);
