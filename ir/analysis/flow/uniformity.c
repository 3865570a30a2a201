/* Divergence spreads from values to their users through a worklist, and through control flow by sweeps in block order.
 *
 * A sweep carries along each edge the latest split that is still open: a divergent branch, or a loop that lanes leave
 * at different times. A block is a join if a split at or after its immediate dominator reaches it, and closes the
 * splits since then if every path from there leads to it. Splits are numbered in block order: 2i + 1 for the loop that
 * block i heads, 2i + 2 for the branch that ends it, and 0 for none. */
#include "ir/analysis/flow/uniformity.h"

#include "ir/analysis/flow/dominance.h"
#include "support/bits.h"

enum { MOST_SWEEPS = 12 };

typedef struct Analysis {
    Uniformity result;
    Function *function;
    Arena *arena;
    Block **post_dominators;
    uint32_t *entered, *open; /* by block index: the open split before and after a header's own is added */
    uint64_t *divergent_loops;
    ValueList pending;
    uint32_t visited; /* how many blocks the sweep has passed */
    bool has_changed; /* in those */
} Analysis;

bool value_is_divergent(const Uniformity *uniformity, const Value *value) {
    return bits_test(uniformity->divergent_values, value->id);
}

const Loop *loop_left_before(const Block *block) {
    const Loop *left = NULL;
    for (const Loop *loop = block->dominator->loop; loop && !loop_contains(loop, block); loop = loop->parent)
        left = loop;
    return left;
}

bool block_ends_lanes(const Block *block) {
    if (value_is(block->last, OP_TRAP) || value_is(block->last, OP_UNREACHABLE)) return true;
    return block->first == block->last && !block->successor_count &&
           (block->function->is_kernel || !value_is(block->last, OP_RETURN));
}

static void mark(Analysis *analysis, Value *value) {
    if (value_is_divergent(&analysis->result, value)) return;
    bits_set(analysis->result.divergent_values, value->id);
    vector_push(analysis->arena, &analysis->pending, value);
    analysis->has_changed |= value_is(value, OP_BRANCH) && value->block->index < analysis->visited;
}

/* All the lanes that ask together get one answer, if they ask about the same lanes. */
static bool is_pooled(Opcode opcode) {
    return opcode == OP_ACTIVE_MASK || (opcode >= OP_VOTE_ALL && opcode <= OP_BALLOT);
}

static void spread(Analysis *analysis) {
    while (analysis->pending.count) {
        const Value *value = vector_pop(&analysis->pending);
        FOR_EACH_USE (use, value)
            if (!is_pooled(value_opcode(use->user)) || use_index(use) == 1) mark(analysis, use->user);
    }
}

static bool is_source(const Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode == OP_LOAD) return value->operation.space == SPACE_GENERIC || value->operation.space == SPACE_LOCAL;
    return opcode_has(opcode, IS_PER_THREAD | IS_ATOMIC) && !is_pooled(opcode);
}

static uint32_t split_leaving(const Analysis *analysis, const Block *block) {
    bool parts = block->successor_count == 2 && value_is_divergent(&analysis->result, block->last) &&
                 !block_ends_lanes(block->successors[0]) && !block_ends_lanes(block->successors[1]);
    return parts ? 2 * block->index + 2 : analysis->open[block->index];
}

static void mark_phis(Analysis *analysis, const Block *block) {
    FOR_EACH_PHI (phi, block) mark(analysis, phi);
    spread(analysis);
}

static bool post_dominates(const Analysis *analysis, const Block *join, const Block *start) {
    while (start && start->index < join->index) start = analysis->post_dominators[start->index];
    return start == join;
}

static void visit_block(Analysis *analysis, const Block *block) {
    const Loop *left = loop_left_before(block);
    const Block *start = left ? left->header : block->dominator;
    uint32_t first_inside = 2 * start->index + (left ? 1 : 2), latest = 0, ways = 0;
    FOR_EACH (Block *, predecessor, &block->predecessors) {
        if (predecessor->index >= block->index) continue;
        uint32_t split = split_leaving(analysis, predecessor);
        if (split > latest) latest = split;
        ways++;
    }
    if (latest >= first_inside && (ways > 1 || left)) {
        bits_set(analysis->result.joins, block->index);
        if (ways > 1) mark_phis(analysis, block);
        uint32_t before = left ? analysis->entered[start->index] : analysis->open[start->index];
        latest = post_dominates(analysis, block, start) ? before : first_inside;
    }
    analysis->entered[block->index] = latest;
    if (bits_test(analysis->divergent_loops, block->index)) latest = 2 * block->index + 1;
    analysis->open[block->index] = latest;
    if (latest) bits_set(analysis->result.split_blocks, block->index);
}

/* What is uniform in each round differs outside, between lanes that left in different rounds. */
static void visit_loop(Analysis *analysis, const Loop *loop) {
    uint32_t header = loop->header->index;
    bool is_divergent = false;
    FOR_EACH (Block *, latch, &loop->latches) is_divergent |= split_leaving(analysis, latch) >= 2 * header + 2;
    if (!is_divergent || bits_test(analysis->divergent_loops, header)) return;
    bits_set(analysis->divergent_loops, header);
    analysis->has_changed = true;
    if (loop->latches.count > 1) mark_phis(analysis, loop->header);
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block)
            FOR_EACH_USE (use, value)
                if (use->user->block && !loop_contains(loop, use->user->block)) mark(analysis, use->user);
    spread(analysis);
}

static void sweep(Analysis *analysis, const LoopList *loops) {
    analysis->has_changed = false;
    for (analysis->visited = 1; analysis->visited < analysis->function->blocks.count; analysis->visited++)
        visit_block(analysis, analysis->function->blocks.items[analysis->visited]);
    FOR_EACH (Loop *, loop, loops) visit_loop(analysis, loop);
}

static bool is_irreducible(const Function *function) {
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH (Block *, predecessor, &block->predecessors)
            if (predecessor->index >= block->index && !block_dominates(block, predecessor)) return true;
    return false;
}

static void mark_all(uint64_t *set, uint32_t count) {
    memset(set, 0xff, bits_words(count) * sizeof *set);
}

Uniformity function_find_uniformity(Function *function, Arena *arena) {
    LoopList loops = function_find_loops(function, arena);
    uint32_t count = function->blocks.count;
    Analysis analysis = {.result = {bits_new(arena, function->value_count), bits_new(arena, count),
                                    bits_new(arena, count), is_irreducible(function)},
                         .function = function,
                         .arena = arena,
                         .post_dominators = function_find_post_dominators(function, arena),
                         .entered = NEW_ARRAY(arena, uint32_t, count),
                         .open = NEW_ARRAY(arena, uint32_t, count),
                         .divergent_loops = bits_new(arena, count),
                         .has_changed = true};
    if (analysis.result.is_irreducible) {
        mark_all(analysis.result.divergent_values, function->value_count);
        mark_all(analysis.result.split_blocks, count);
        return analysis.result;
    }
    if (!function->is_kernel)
        FOR_EACH (Value *, parameter, &function->parameters) mark(&analysis, parameter);
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (is_source(value)) mark(&analysis, value);
    spread(&analysis);
    for (unsigned sweeps = 0; analysis.has_changed; sweeps++) {
        if (sweeps == MOST_SWEEPS) mark_all(analysis.result.divergent_values, function->value_count);
        sweep(&analysis, &loops);
    }
    return analysis.result;
}
