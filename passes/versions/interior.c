/* Gives a loop that guards or clamps an index, as a filter does at the border of an image, a version for the interior:
 *
 *     for (t = 0; t < length; t++) if (i + t >= 0 && i + t < n) sum += in[i + t] * taps[t];
 *
 * An index that moves by a constant step and does not wrap passes a test against a fixed limit in every trip if it does
 * so in the worst, which is the first or the last. That is checked before the loop. The version then has neither test
 * nor clamp, so its loads run in every trip and lie a fixed distance apart, which is what `batch` needs.
 *
 * A warp takes it only if all its active threads may, so that a warp on the border runs one loop and not both. */
#include "ir/analysis/flow/dominance.h"
#include "passes/checks/checks.h"
#include "passes/edit/edges.h"
#include "passes/loops/bounds.h"
#include "passes/versions/registers.h"

#include <stdlib.h>

enum { MAX_LOOP_SIZE = 80, FUNCTION_BUDGET = 200, MAX_DEPTH = 6, MAX_STEP = 1 << 15, MAX_STRIDED_TRIPS = 1 << 16 };

enum {
    LEAST_NESTED_TRIPS = 5, /* most of the checks leave a nest */
    LEAST_TRIPS = 12,
    LEAST_THREADS = 1024 * MULTIPROCESSORS, /* a smaller grid waits for its warps on the border anyway */
    BATCH_TRIPS = 4,                        /* filters are short, and longer batches would cost occupancy */
};

/* `low relation high` is to hold in every trip. One of them moves. */
typedef struct Limit {
    Opcode relation;
    Value *low, *high;
} Limit;

/* A branch and the outcome that it has in the interior, or a clamp and the index that it gives there. */
typedef struct Rewrite {
    Value *old, *known;
} Rewrite;

typedef struct Interior {
    Pass *pass;
    const Loop *loop;
    VECTOR(Limit) limits;
    ValueList conditions; /* invariant ones that are to hold too */
    VECTOR(Rewrite) rewrites;
    Map unclamped; /* what each clamp gives in the interior */
} Interior;

static Value *unclamped(const Interior *interior, Value *value) {
    Value *index = map_get_pointer(&interior->unclamped, value);
    return index ? index : value;
}

/* Returns 0 unless the value is an i32 that moves by a small constant. */
static int64_t index_step(const Interior *interior, Value *value) {
    if (value_type(value) != IR_I32 || !is_affine(interior->loop, value)) return 0;
    const Value *step = build_step(&interior->pass->builder, interior->loop, value);
    return value_is(step, OP_CONSTANT) && llabs(constant_signed(step)) <= MAX_STEP ? constant_signed(step) : 0;
}

static bool add_limit(Interior *interior, Opcode relation, Value *low, Value *high) {
    Limit limit = {relation, unclamped(interior, low), unclamped(interior, high)};
    bool low_moves = !loop_is_invariant(interior->loop, limit.low);
    if (!loop_is_invariant(interior->loop, low_moves ? limit.high : limit.low)) return false;
    if (!index_step(interior, low_moves ? limit.low : limit.high)) return false;
    vector_push(interior->pass->arena, &interior->limits, limit);
    return true;
}

/* Returns whether checks before the loop can show the condition to have this outcome in every trip. */
static bool assume(Interior *interior, Value *condition, bool outcome, unsigned depth) {
    Opcode opcode = value_opcode(condition);
    if (loop_is_invariant(interior->loop, condition)) {
        Value *wanted = outcome ? condition : build_not(&interior->pass->builder, condition);
        vector_push(interior->pass->arena, &interior->conditions, wanted);
        return true;
    }
    if (depth && opcode == (outcome ? OP_AND : OP_OR))
        return assume(interior, operand(condition, 0), outcome, depth - 1) &&
               assume(interior, operand(condition, 1), outcome, depth - 1);
    if (opcode < OP_LT_S || opcode > OP_LE_U) return false;
    bool swap = false;
    if (!outcome) opcode = comparison_inverse(opcode, &swap);
    return add_limit(interior, opcode, operand(condition, swap), operand(condition, !swap));
}

/* The same for the whole of a condition, or else for none of it. */
static bool try_to_assume(Interior *interior, Value *condition, bool outcome) {
    uint32_t limit_count = interior->limits.count, condition_count = interior->conditions.count;
    if (assume(interior, condition, outcome, MAX_DEPTH) && interior->limits.count > limit_count) return true;
    interior->limits.count = limit_count;
    interior->conditions.count = condition_count;
    return false;
}

/* The operand that a minimum, maximum or select gives in the interior, or NULL. */
static Value *assume_unclamped(Interior *interior, const Value *clamp) {
    Opcode opcode = value_opcode(clamp);
    if (opcode == OP_SELECT) {
        Value *test = operand(clamp, 0);
        for (uint32_t arm = 1; arm <= 2 && opcode_has(value_opcode(test), IS_COMPARISON); arm++) {
            Value *index = operand(clamp, arm);
            bool is_tested = operand(test, 0) == index || operand(test, 1) == index;
            if (is_tested && !loop_is_invariant(interior->loop, index) && try_to_assume(interior, test, arm == 1))
                return index;
        }
        return NULL;
    }
    if (opcode < OP_MIN_S || opcode > OP_MAX_U) return NULL;
    bool is_second = loop_is_invariant(interior->loop, operand(clamp, 0));
    bool is_maximum = opcode == OP_MAX_S || opcode == OP_MAX_U;
    Opcode relation = opcode == OP_MIN_S || opcode == OP_MAX_S ? OP_LE_S : OP_LE_U;
    bool can_check =
        add_limit(interior, relation, operand(clamp, is_second != is_maximum), operand(clamp, is_second == is_maximum));
    return can_check ? operand(clamp, is_second) : NULL;
}

/* Looks through what an address is made of, inner clamps first. */
static void find_clamps(Interior *interior, Value *value, unsigned depth) {
    if (!depth || loop_is_invariant(interior->loop, value) || !opcode_has(value_opcode(value), IS_PURE)) return;
    if (map_get_pointer(&interior->unclamped, value)) return;
    for (uint32_t i = value_is(value, OP_SELECT); i < value->operand_count; i++)
        find_clamps(interior, operand(value, i), depth - 1);
    /* Overflow flags, which the checks inherit, hold only for what every trip computes. */
    if (!block_dominates(value->block, loop_latch(interior->loop))) return;
    Value *index = assume_unclamped(interior, value);
    if (!index) return;
    index = unclamped(interior, index);
    map_put_pointer(interior->pass->arena, &interior->unclamped, value, index);
    vector_push(interior->pass->arena, &interior->rewrites, (Rewrite){value, index});
}

static bool has_load(const Block *block) {
    FOR_EACH_VALUE (value, block)
        if (value_is(value, OP_LOAD) && value->operation.space < SPACE_LOCAL) return true;
    return false;
}

/* A branch around a load, with nothing on its other side. */
static void find_guard(Interior *interior, Block *block) {
    if (block->successor_count != 2 || !block_dominates(block, loop_latch(interior->loop))) return;
    for (uint32_t way = 0; way < 2; way++) {
        const Block *guarded = block->successors[way], *other = block->successors[!way];
        if (guarded->predecessors.count != 1 || other->predecessors.count == 1 || guarded->is_cold) continue;
        if (block == loop_latch(interior->loop) || !has_load(guarded)) continue;
        if (!try_to_assume(interior, operand(block->last, 0), !way)) continue;
        Rewrite taken = {block->last, build_predicate(&interior->pass->builder, !way)};
        vector_push(interior->pass->arena, &interior->rewrites, taken);
    }
}

static void require_limit(const Interior *interior, Checks *checks, Limit limit) {
    Builder *builder = checks->builder;
    bool low_moves = !loop_is_invariant(checks->loop, limit.low);
    Value *index = low_moves ? limit.low : limit.high;
    int64_t step = index_step(interior, index);
    Value *first = build_first(builder, checks->loop, index), *last = build_last(checks, index);
    Value *least = step > 0 ? first : last, *most = step > 0 ? last : first;
    /* It travels less than 2^32, so it has wrapped only if its ends are out of order. */
    if (llabs(step) > 1) require(checks, build_with_constant(builder, OP_LT_U, checks->last_trip, MAX_STRIDED_TRIPS));
    bool is_signed = limit.relation == OP_LT_S || limit.relation == OP_LE_S;
    require(checks, build_binary(builder, is_signed ? OP_LE_S : OP_LE_U, least, most));
    require(checks,
            build_binary(builder, limit.relation, low_moves ? most : limit.low, low_moves ? limit.high : least));
}

/* Merged blocks have enough loads in flight for the borders. */
static bool is_interleaved(const Loop *loop) {
    FOR_EACH_VALUE (value, loop->header)
        if (value_is(value, OP_LOAD) && value->operation.owner) return true;
    return false;
}

static void add_version(const Interior *interior, Copier *copier, const Counter *counter) {
    Builder *builder = &interior->pass->builder;
    const Loop *loop = interior->loop;
    Checks checks = begin_checks(interior->pass, loop, counter, loop->parent ? LEAST_NESTED_TRIPS : LEAST_TRIPS);
    require(&checks, build_binary(builder, OP_LE_U, build_i32(builder, LEAST_THREADS), build_thread_count(builder)));
    commit_checks(&checks);
    FOR_EACH (Limit, limit, &interior->limits) require_limit(interior, &checks, limit);
    FOR_EACH (Value *, condition, &interior->conditions) require(&checks, condition);
    if (!is_steady(checks.holds))
        checks.holds = build_binary(builder, OP_VOTE_ALL, checks.holds, build_nullary(builder, OP_ACTIVE_MASK));
    Block *border = add_alternative(&checks, copier, "border");
    if (is_interleaved(loop)) border->unroll = UNROLL_NEVER;
    if (!loop->parent && !loop->header->unroll) loop->header->unroll = BATCH_TRIPS;
    FOR_EACH (Rewrite, rewrite, &interior->rewrites) {
        if (value_is(rewrite.old, OP_BRANCH))
            value_set_operand(rewrite.old, 0, rewrite.known);
        else
            value_replace(rewrite.old, rewrite.known);
    }
}

static bool find_interior(Interior *interior) {
    const Loop *loop = interior->loop;
    builder_move(&interior->pass->builder, loop_preheader(loop), loop_preheader(loop)->last);
    FOR_EACH (Block *, block, &loop->blocks) {
        find_guard(interior, block);
        FOR_EACH_VALUE (value, block)
            if (value_is(value, OP_LOAD) && value->operation.space < SPACE_LOCAL)
                find_clamps(interior, operand(value, 0), MAX_DEPTH);
    }
    return interior->limits.count;
}

bool split_off_interiors(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena};
    uint32_t copied = 0;
    FOR_EACH (const Loop *, loop, &loops) {
        Interior interior = {.pass = pass, .loop = loop};
        Counter counter;
        if (!loop->is_innermost || loop->header->unroll == UNROLL_NEVER || loop->header->is_cold) continue;
        if (!find_counter(loop, &counter) || counter.other || !find_interior(&interior)) continue;
        /* A loop with atomics waits for those, not for its tests. */
        if (loop_contents(loop).properties & IS_ATOMIC) continue;
        if (copied > FUNCTION_BUDGET || loop_contents(loop).exit_count != 1 ||
            !can_version(pass, loop, MAX_LOOP_SIZE)) {
            remark(pass->function, false, loop_location(loop), NULL,
                   "loop tests its index in every trip: it is too large to copy, may leave early or synchronizes");
            continue;
        }
        remark(pass->function, true, loop_location(loop), NULL,
               "loop has a version that does not test or clamp its index, for where it stays within limits");
        copied += blocks_size(&loop->blocks);
        close_loop(pass, loop);
        add_version(&interior, &copier, &counter);
    }
    return copied;
}
