/* Decides where the lanes of a warp meet again after they have parted. The hardware does not rejoin them by itself.
 *
 * Each join gets a convergence barrier. It is opened at the end of the join's immediate dominator, or before the loops
 * that lie between them. The join's region is the blocks on the ways from there to the join, and a lane that leaves the
 * region by another way breaks from the barrier. Every block of a region comes before its join in block order, so no
 * two joins can wait for each other. A barrier is shared by all the lanes that open it, wherever they are, so an inner
 * join always has a lower number than an outer one, and a callee's lower than its caller's: waits cannot form a cycle.
 *
 * A lane that spins on memory may be waiting for one that waits at a join. Such a loop yields, which lets the others
 * go on. After that, as after a call and in irreducible flow, the warp is never assumed to be whole. */
#include "codegen/sm90/flow/flow.h"

#include "codegen/sm90/expand/expand.h"
#include "support/bits.h"

enum { FEW_VALUES = 12, FEW_DEPENDANTS = 48 };

typedef struct Join {
    const Block *start, *block;
    unsigned barrier;
} Join;

typedef struct Planner {
    Convergence result;
    Arena *arena;
    uint32_t *positions;                /* by block index, in the order */
    uint32_t last_joins[SPARE_BARRIER]; /* the position up to which each barrier is taken */
    const Block **regions;              /* by block index: the latest join whose region it is in */
} Planner;

static void order_loop(Planner *planner, const BlockList *blocks, const Loop *loop) {
    FOR_EACH (Block *, block, blocks) {
        if (block->loop == loop) {
            planner->positions[block->index] = planner->result.order.count;
            vector_push(planner->arena, &planner->result.order, block);
        } else if (block->loop->header == block && block->loop->parent == loop) {
            order_loop(planner, &block->loop->blocks, block->loop);
        }
    }
}

static bool may_part_in_call(const Value *value) {
    return value_is(value, OP_CALL) && (!is_helper(value->function) || value->function->properties);
}

/* What is stored to a frame may come back through a plain load. */
static bool is_dead_end(const Use *use) {
    const Operation *user = &use->user->operation;
    return user->opcode == OP_STORE && (!use_index(use) || user->space == SPACE_GLOBAL || user->space == SPACE_SHARED ||
                                        user->flags & FLAG_VOLATILE);
}

/* Whether control flow may depend on the value. Past a few dependants, it is taken to. */
static bool may_steer(const Value *value) {
    const Value *found[FEW_DEPENDANTS] = {value};
    for (unsigned i = 0, count = 1; i < count; i++)
        FOR_EACH_USE (use, found[i]) {
            Opcode opcode = value_opcode(use->user);
            bool is_known = is_dead_end(use);
            for (unsigned j = 0; j < count; j++) is_known |= found[j] == use->user;
            if (is_known) continue;
            bool passes_on =
                opcode_has(opcode, IS_PURE) || opcode == OP_LOAD || opcode == OP_EXTRACT || opcode == OP_PHI;
            if (!passes_on || count == FEW_DEPENDANTS) return true;
            found[count++] = use->user;
        }
    return false;
}

static bool may_poll(const Value *value) {
    const Operation *operation = &value->operation;
    if (value_is(value, OP_CALL)) return value->function->properties & (ORDERS_MEMORY | HAS_EFFECT);
    if (value_is(value, OP_SLEEP) || value_is(value, OP_FENCE)) return true;
    bool is_fresh = operation->flags & FLAG_VOLATILE || operation->ordering || operation->cache == CACHE_VOLATILE ||
                    operation->cache == CACHE_GLOBAL;
    bool sees_others = opcode_has(value_opcode(value), IS_ATOMIC) || (value_is(value, OP_LOAD) && is_fresh);
    return sees_others && !(operation->flags & FLAG_LOCK_FREE) && may_steer(value);
}

/* No lane needs to yield if the whole warp is in every loop that polls. They do so at its head, since a lane
 * that yields within a round is not waited for at the next join. */
static void find_waiting_loops(Planner *planner, const Function *function) {
    BlockList polling = {0};
    FOR_EACH (Block *, block, &function->blocks) {
        bool polls = false;
        FOR_EACH_VALUE (value, block) {
            planner->result.may_stay_apart |= may_part_in_call(value) && !block_ends_lanes(block);
            polls |= may_poll(value);
        }
        if (!polls || (!block->loop && !planner->result.uniformity.is_irreducible)) continue;
        vector_push(planner->arena, &polling, planner->result.uniformity.is_irreducible ? block : block->loop->header);
        planner->result.may_stay_apart |=
            !function->is_kernel || bits_test(planner->result.uniformity.split_blocks, block->index);
    }
    FOR_EACH (Block *, block, &polling) planner->result.blocks[block->index].yields = planner->result.may_stay_apart;
}

/* A few instructions on the way to another join, or out, are not worth a barrier. */
static bool is_worth_joining(const Planner *planner, const Block *block) {
    if (block_ends_lanes(block)) return false;
    if (block->successor_count != 1 || !bits_test(planner->result.uniformity.split_blocks, block->index)) return true;
    const Block *next = block->successors[0];
    if (!bits_test(planner->result.uniformity.joins, next->index) || next->predecessors.count < 2) return true;
    unsigned count = 0;
    for (const Value *value = block_first_after_phis(block); value; value = value->next)
        if (++count > FEW_VALUES || value_properties(value) & IS_CONVERGENT) return true;
    return false;
}

static void break_at_ways_out(Planner *planner, const Join *join) {
    BlockList region = {0};
    vector_push(planner->arena, &region, (Block *)join->block);
    FOR_EACH (Block *, block, &region) {
        if (block == join->start) continue;
        FOR_EACH (Block *, predecessor, &block->predecessors) {
            if (planner->regions[predecessor->index] == join->block) continue;
            planner->regions[predecessor->index] = join->block;
            vector_push(planner->arena, &region, predecessor);
        }
    }
    FOR_EACH (Block *, block, &region)
        for (uint32_t i = 0; block != join->block && i < block->successor_count; i++) {
            const Block *target = block->successors[i];
            if (target != join->block && planner->regions[target->index] != join->block && !block_ends_lanes(target))
                planner->result.blocks[target->index].breaks |= 1U << join->barrier;
        }
}

/* A barrier is taken from where it is opened until its join. */
static void add_join(Planner *planner, const Block *block) {
    const Loop *left = loop_left_before(block);
    Join join = {left ? preheader_of(left) : block->dominator, block, planner->result.first_barrier};
    while (join.barrier < SPARE_BARRIER && planner->last_joins[join.barrier] > planner->positions[join.start->index])
        join.barrier++;
    if (join.barrier == SPARE_BARRIER) {
        planner->result.may_stay_apart = true;
        return;
    }
    planner->last_joins[join.barrier] = planner->positions[block->index];
    if (join.barrier >= planner->result.end_barrier) planner->result.end_barrier = join.barrier + 1;
    planner->result.blocks[join.start->index].opens |= 1U << join.barrier;
    planner->result.blocks[block->index].waits = 1U << join.barrier;
    break_at_ways_out(planner, &join);
}

Convergence plan_convergence(Function *function, uint32_t first_barrier, Arena *arena) {
    Planner planner = {.result.uniformity = function_find_uniformity(function, arena), .arena = arena};
    planner.result.first_barrier = planner.result.end_barrier = first_barrier;
    uint32_t count = function->blocks.count;
    planner.result.blocks = NEW_ARRAY(arena, BlockConvergence, count);
    planner.positions = NEW_ARRAY(arena, uint32_t, count);
    planner.regions = NEW_ARRAY(arena, const Block *, count);
    order_loop(&planner, &function->blocks, NULL);
    find_waiting_loops(&planner, function);
    FOR_EACH (Block *, block, &planner.result.order)
        if (bits_test(planner.result.uniformity.joins, block->index) && is_worth_joining(&planner, block))
            add_join(&planner, block);
    for (uint32_t i = 0; i < count; i++)
        planner.result.blocks[i].is_whole = function->is_kernel && !planner.result.may_stay_apart &&
                                            !bits_test(planner.result.uniformity.split_blocks, i);
    return planner.result;
}
