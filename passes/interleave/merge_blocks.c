/* Lets one thread do the work of its namesakes in several blocks, instruction by instruction, while they return at
 * once. What they have in common is then computed and loaded once, and a thread has several loads in flight.
 *
 * This is legal because the kernel has no barrier, warp operation, atomic, fence, volatile access or shared memory: its
 * threads cannot communicate, so in a program without data races any interleaving of them gives the same result.
 *
 * Threads of a group must take the same path. So the block index may decide only the guards at the start of the kernel,
 * which have no effects. Every thread evaluates its whole group's guards, and so all of them reach the same verdict: if
 * each would pass, the first does all the work; if not, or if the grid is too small to spare the blocks, each runs the
 * kernel as written. This holds for every launch shape. */
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/flow/pressure.h"
#include "ir/analysis/values/alias.h"
#include "passes/edit/copier.h"
#include "passes/edit/edges.h"
#include "passes/interleave/repeat.h"
#include "passes/loops/bounds.h"
#include "passes/versions/registers.h"

enum {
    GROUP_SIZE = INSTANCE_COUNT,
    MAX_PRESSURE = 18,
    MAX_STRAIGHT_SIZE = 64,
    MAX_STRAIGHT_LOADS = 6, /* more are enough in flight already */
    MAX_LOOPING_SIZE = 120,
    /* The threads that each multiprocessor must still have afterwards. */
    STRAIGHT_THREADS = 2048,
    LOOPING_THREADS = 384,
    MANY_ROUNDS_THREADS = 4096, /* enough for the multiprocessors to even out their loads */
    FEW_TRIPS = 4,
};

typedef struct Merger {
    Pass *pass;
    Opcode index; /* OP_BLOCK_X or OP_BLOCK_Y */
    bool has_loops;
    Bound bound;   /* of the first innermost loop */
    Block *body;   /* the first block after the guards */
    Value *member; /* stands for the block index in the copy */
    Value *passes; /* whether that block's thread passes the guards */
    Block *as_written;
    Value *is_first;
} Merger;

static bool is_independent(const Value *value) {
    Space space = value->operation.space;
    return can_repeat(value) && (!is_plain_access(value) || space == SPACE_GLOBAL || space >= SPACE_CONSTANT);
}

static bool just_returns(const Block *block) {
    return value_is(block->first, OP_RETURN);
}

static bool is_guard(const Block *block) {
    if (block->successor_count != 2 || just_returns(block->successors[0]) == just_returns(block->successors[1]))
        return false;
    for (const Value *value = block->first; value != block->last; value = value->next) {
        bool reads_parameter =
            value_is(value, OP_LOAD) && value->operation.space == SPACE_PARAMETER && !operand(value, 0)->block;
        if (!opcode_has(value_opcode(value), IS_PURE) && !reads_parameter) return false;
    }
    return block->successors[just_returns(block->successors[0])]->predecessors.count == 1;
}

static Block *past_guard(const Block *guard) {
    return guard->successors[just_returns(guard->successors[0])];
}

/* Straight code gains from more loads in flight, and a loop from a load that the group shares. */
static bool gains_along(const Merger *merger, Opcode index) {
    ValueList varying = {0};
    const BlockList *blocks = &merger->pass->function->blocks;
    FOR_EACH (Block *, block, blocks)
        FOR_EACH_VALUE (value, block)
            if (value_is(value, index)) vector_push(merger->pass->arena, &varying, value);
    Map varies = find_dependents(merger->pass->arena, &varying);
    bool gains = false;
    FOR_EACH (Block *, block, blocks)
        FOR_EACH_VALUE (value, block) {
            bool differs = map_get_pointer(&varies, value);
            if (value_is(value, OP_BRANCH) && differs && block_dominates(merger->body, block)) return false;
            if (value_is(value, OP_LOAD) && value->operation.space == SPACE_GLOBAL)
                gains |= merger->has_loops ? !differs && block->loop && block->loop->is_innermost : differs;
        }
    return gains && varying.count;
}

static bool choose_direction(Merger *merger) {
    Function *function = merger->pass->function;
    if (!function->is_kernel || function->slots.count || function->max_threads || function->cluster_size[0])
        return false;
    if (function->blocks.count > MAX_STRAIGHT_SIZE || register_limit(merger->pass) < FULL_BLOCK_REGISTERS) return false;
    LoopList loops = prepare_loops(merger->pass);
    merger->has_loops = loops.count;
    if (loops.count) merger->bound = find_bound(loops.items[0]);
    if (blocks_size(&function->blocks) > (merger->has_loops ? MAX_LOOPING_SIZE : MAX_STRAIGHT_SIZE)) return false;
    uint32_t loads = 0;
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (!is_independent(value)) return false;
            loads += value_is(value, OP_LOAD) && value->operation.space == SPACE_GLOBAL;
        }
    if (!merger->has_loops && loads > MAX_STRAIGHT_LOADS) return false;
    for (merger->body = function_entry(function); is_guard(merger->body);) merger->body = past_guard(merger->body);

    /* Along x, a loop's threads mostly walk rows of their own, and more of those at once would overflow the cache. */
    merger->index = gains_along(merger, OP_BLOCK_Y) ? OP_BLOCK_Y : OP_BLOCK_X;
    if (merger->index == OP_BLOCK_X && (merger->has_loops || !gains_along(merger, OP_BLOCK_X))) return false;
    return function_pressure(function, merger->pass->arena).peak <= MAX_PRESSURE;
}

static Value *build_leaves_threads(Builder *builder, Value *threads, uint32_t each) {
    return build_binary(builder, OP_LE_U, build_i32(builder, GROUP_SIZE * MULTIPROCESSORS * each), threads);
}

/* A group's blocks have the indices first + i * distance. */
typedef struct Group {
    Value *first, *distance;
} Group;

/* Neighbours put the blocks that return between those that work, which hides the cost of starting them. But in a grid
 * of a few rounds, that leaves some multiprocessors with more work than others. So if the work is long, the groups
 * there take a block from each quarter, and all start together. */
static Group spread_if_long(const Merger *merger, Group close, Value *threads, Value *index, Value *count) {
    Builder *builder = &merger->pass->builder;
    Value *stays_close = build_leaves_threads(builder, threads, MANY_ROUNDS_THREADS), *bound = merger->bound.value;
    if (bound && value_is_floating(bound)) {
        uint64_t long_from = (uint64_t)bound_for_trips(&merger->bound, FEW_TRIPS + 1);
        stays_close =
            build_binary(builder, OP_OR, stays_close, build_with_constant(builder, OP_LT_S, bound, long_from));
    }
    Block *join = block_new(builder->function, NULL);
    continue_if(builder, build_not(builder, stays_close), join);
    builder->block->is_cold = true; /* out of the way of short work */
    Group spread = {index, build_with_constant(builder, OP_DIV_U, count, GROUP_SIZE)};
    for (unsigned part = GROUP_SIZE / 2; part; part /= 2) {
        Value *earlier =
            build_binary(builder, OP_SUB, spread.first, build_with_constant(builder, OP_MUL, spread.distance, part));
        spread.first = build_binary(builder, OP_MIN_U, spread.first, earlier);
    }
    continue_in(builder, join);
    Value *first = join_values(join, close.first, spread.first);
    return (Group){first, join_values(join, close.distance, spread.distance)};
}

/* Leaves a small grid to the kernel as written. Sets the block indices of this block's group, and returns whether they
 * are all in the grid. */
static Value *build_group(Merger *merger, Value **members) {
    Builder *builder = &merger->pass->builder;
    Value *threads = build_thread_count(builder);
    continue_if(builder, build_leaves_threads(builder, threads, merger->has_loops ? LOOPING_THREADS : STRAIGHT_THREADS),
                merger->as_written);
    Value *index = build_nullary(builder, merger->index);
    Value *count = build_nullary(builder, merger->index == OP_BLOCK_X ? OP_GRID_SIZE_X : OP_GRID_SIZE_Y);
    Group group = {build_with_constant(builder, OP_AND, index, -(uint64_t)GROUP_SIZE), build_i32(builder, 1)};
    if (merger->has_loops) group = spread_if_long(merger, group, threads, index, count);
    for (unsigned i = 0; i < GROUP_SIZE; i++)
        members[i] = i ? build_binary(builder, OP_ADD, members[i - 1], group.distance) : group.first;
    merger->is_first = build_binary(builder, OP_EQ, index, group.first);
    return build_binary(builder, OP_LT_U, index, build_with_constant(builder, OP_AND, count, -(uint64_t)GROUP_SIZE));
}

static void branch_on_verdict(Merger *merger) {
    Builder *builder = &merger->pass->builder;
    Block *idle = block_new(builder->function, "idle");
    continue_if(builder, merger->passes, merger->as_written);
    continue_if(builder, merger->is_first, idle);
    Block *work = builder->block;
    work->label = "merged";
    builder_advance(builder, idle, NULL);
    build_return(builder, NULL, 0);
    builder_advance(builder, work, NULL);
}

static Block *pass_guard(Copier *copier, const Block *block) {
    Merger *merger = copier->client;
    if (!merger->body) return NULL;
    Value *condition = copy_of(copier, operand(block->last, 0));
    if (just_returns(block->successors[0])) condition = build_not(copier->builder, condition);
    merger->passes = build_binary(copier->builder, OP_AND, merger->passes, condition);
    if (past_guard(block) == merger->body) branch_on_verdict(merger), merger->body = NULL;
    return past_guard(block);
}

static bool replace_index(Copier *copier, Value *value) {
    const Merger *merger = copier->client;
    if (value_is(value, merger->index)) copier_bind(copier, value, merger->member);
    return value_is(value, merger->index);
}

bool merge_blocks(Pass *pass) {
    Merger merger = {.pass = pass};
    if (!choose_direction(&merger)) return false;
    Function *function = pass->function;
    Builder *builder = &pass->builder;
    remark(function, true, function->location, NULL, "in a large grid, one block does the work of %d", GROUP_SIZE);

    Block *entry = function_entry(function);
    merger.as_written = split_before(pass, entry->first);
    if (merger.body == entry) merger.body = NULL;
    build_jump(builder, merger.as_written);
    function_find_dominators(function);
    block_drop_terminator(entry);
    BlockList kernel = {.count = function->blocks.count - 1};
    kernel.items = arena_copy(pass->arena, function->blocks.items + 1, kernel.count * sizeof *kernel.items);

    Instances members;
    Value *is_whole = build_group(&merger, members.of);
    continue_in(builder, block_new(function, "group"));
    Map instances = {0};
    ValueList seeds = {0};
    merger.member = add_seed(pass, &instances, &seeds, &members);
    merger.passes = is_whole;
    if (!merger.body) branch_on_verdict(&merger);

    Copier copier = {
        .builder = builder, .arena = pass->arena, .choose = pass_guard, .intercept = replace_index, .client = &merger};
    copier_begin(&copier, &kernel);
    copy_blocks(&copier, &kernel);
    repeat_dependents(pass, &instances, &seeds, true);
    keep_launchable(pass);
    return true;
}
