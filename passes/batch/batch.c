/* Runs several trips of a counted loop at once: all their loads first, then their arithmetic in its own order, then all
 * their stores. A thread then waits for memory once a batch, and consecutive elements can travel 128 bits at a time.
 *
 *     if (enough trips, no index wraps, no stream overlaps another that is stored) {
 *         if (aligned) while (16 trips are left) a wide batch;
 *         while (4 trips are left) a batch;
 *     }
 *     the loop as written, for the trips that are left
 *
 * A batch touches exactly the bytes that its trips would have. plan.c and lengths.c choose the stages, windows.c moves
 * the accesses, and guards.c lets a batch take fast paths without branching. */
#include "passes/batch/batch.h"

#include "ir/analysis/flow/pressure.h"
#include "passes/edit/dead.h"
#include "passes/edit/edges.h"
#include "passes/versions/registers.h"

enum {
    RESERVED_REGISTERS = 12, /* for the stack pointer, addresses and passing results */
    CALLED_FUNCTION_ROOM = 12,
    WARM_UP_TRIPS = 12,
    LEAST_PEELED_TRIPS = 32,
};

static Value *with_sense(Builder *builder, Value *condition, bool sense) {
    return sense ? condition : build_not(builder, condition);
}

static Block *choose_in_batch(Copier *copier, const Block *block) {
    Batch *batch = copier->client;
    const Loop *loop = batch->loop;
    if (block == loop_latch(loop)) {
        const Counter *counter = &batch->counter;
        if (counter->other)
            add_guard(batch, with_sense(copier->builder, copy_of(copier, counter->other), counter->stays_if));
        return loop->header;
    }
    if (block == batch->skip.block) return batch->skip.body;
    for (uint32_t way = 0; way < 2; way++) {
        const Block *avoided = block->successors[!way];
        bool leaves = !loop_contains(loop, avoided);
        if (!leaves && !(batch->has_cold_paths && avoided->is_cold)) continue;
        add_guard(batch, with_sense(copier->builder, copy_of(copier, operand(block->last, 0)), !way));
        return block->successors[way];
    }
    return NULL;
}

static void mark_needed(Batch *batch, ValueList *work, Value *value) {
    if (loop_is_invariant(batch->loop, value) || map_get_pointer(&batch->is_needed, value)) return;
    map_put_pointer(batch->pass->arena, &batch->is_needed, value, value);
    vector_push(batch->pass->arena, work, value);
}

/* A trip of a batch needs neither the counter's test nor the addresses of what is buffered. */
static void find_needed_values(Batch *batch) {
    ValueList work = {0};
    FOR_EACH (Carried, carried, &batch->emitted.carried) mark_needed(batch, &work, carried.source);
    if (batch->counter.other) mark_needed(batch, &work, batch->counter.other);
    FOR_EACH (Block *, block, &batch->loop->blocks)
        FOR_EACH_VALUE (value, block)
            if (!opcode_has(value_opcode(value), IS_PURE) && value != loop_latch(batch->loop)->last &&
                !(block == batch->skip.block && value == block->last))
                mark_needed(batch, &work, value);
    while (work.count) {
        const Value *value = vector_pop(&work);
        for (uint32_t i = is_buffered_access(batch, value); i < value->operand_count; i++)
            mark_needed(batch, &work, operand(value, i));
    }
}

static bool intercept_in_batch(Copier *copier, Value *value) {
    Batch *batch = copier->client;
    if (!map_get_pointer(&batch->is_needed, value)) return true;
    if (value_is(value, OP_EXTRACT)) return is_buffered_access(batch, operand(value, 0));
    if (!batch->speculates || !has_fast_path(value)) return access_through_window(batch, copier, value);
    Value *second = value->operand_count > 1 ? copy_of(copier, operand(value, 1)) : NULL;
    Value *result = build_fast_path(batch, value, copy_of(copier, operand(value, 0)), second);
    if (result->block) result->variable = value->variable;
    copier_bind(copier, value, result);
    return true;
}

static Block *choose_in_replay(Copier *copier, const Block *block) {
    const Batch *batch = copier->client;
    return stay_at_latch(batch->loop, block);
}

/* Copies a trip, short of binding the phis for the next. */
static void copy_body(Batch *batch) {
    Copier *copier = batch->emitted.copier;
    copy_blocks(copier, &batch->loop->blocks);
    builder_advance(copier->builder, copier->continuation, NULL);
}

/* Copies the loop as it is, for at most `count` trips, and goes on in `done`. */
static void emit_single_trips(Batch *batch, const char *label, Value *count, Block *done) {
    Builder *builder = &batch->pass->builder;
    Stages *stages = &batch->emitted;
    SsaVariable *trips = ssa_new_variable(&stages->ssa, IR_I32, NULL);
    Block *header = block_new(builder->function, label);
    header->is_cold = builder->block->is_cold;
    header->unroll = UNROLL_NEVER;
    ssa_write(&stages->ssa, trips, builder->block, count);
    continue_in(builder, header);
    Value *next = build_with_constant(builder, OP_ADD, read_here(stages, trips), UINT64_MAX);
    read_carried(stages);
    stages->copier->choose = choose_in_replay;
    stages->copier->intercept = NULL;
    copy_body(batch);
    write_carried(stages);
    ssa_write(&stages->ssa, trips, builder->block, next);
    const Counter *counter = &batch->counter;
    Value *stays = counter->other ? with_sense(builder, copy_of(stages->copier, counter->other), counter->stays_if)
                                  : build_predicate(builder, true);
    build_branch(builder, build_binary(builder, OP_AND, build_with_constant(builder, OP_NE, next, 0), stays), header,
                 done);
    builder_advance(builder, done, NULL);
    if (counter->other) leave_unless(stages, stays, block_new(builder->function, NULL));
}

/* Takes some of the trips that are left, though never all, as written. */
static void emit_first_trips(Batch *batch, const char *label, Value *count) {
    Builder *builder = &batch->pass->builder;
    Stages *stages = &batch->emitted;
    ssa_write(&stages->ssa, stages->trips_left, builder->block,
              build_binary(builder, OP_SUB, read_here(stages, stages->trips_left), count));
    stages->sure_trips = 0;
    emit_single_trips(batch, label, count, block_new(builder->function, NULL));
}

/* Returns the rows' stray bits afterwards. Only a long row makes up for its single trips. */
static Value *emit_peeling(Batch *batch, Block *too_short) {
    Builder *builder = &batch->pass->builder;
    Stages *stages = &batch->emitted;
    Value *left = read_here(stages, stages->trips_left);
    continue_if(builder, build_binary(builder, OP_LE_U, build_i32(builder, LEAST_PEELED_TRIPS), left), too_short);
    Value *count = build_trips_to_peel(batch);
    Block *aligned = block_new(builder->function, NULL);
    continue_if(builder, build_with_constant(builder, OP_NE, count, 0), aligned);
    emit_first_trips(batch, "peel", count);
    continue_in(builder, aligned);
    return build_peeled_stray_bits(batch);
}

static void copy_trips(Batch *batch, Stage stage, Value *wants_prefetch) {
    Builder *builder = &batch->pass->builder;
    Stages *stages = &batch->emitted;
    Block *top = builder->block;
    ssa_write(&stages->ssa, batch->is_right, top, build_predicate(builder, true));
    continue_in(builder, block_new(builder->function, NULL));
    ssa_seal(&stages->ssa, builder->block);
    builder_move(&batch->top, top, top->last);
    batch->top.location = builder->location;
    batch->trip = 0;
    batch->stage = stage;
    stages->copier->choose = choose_in_batch;
    stages->copier->intercept = intercept_in_batch;
    open_windows(batch, stages->copier);
    if (wants_prefetch) prefetch_rows(batch, wants_prefetch, stage.trips);
    copy_body(batch);
    while (batch->trip + 1 < stage.trips) {
        copier_enter_loop(stages->copier, batch->loop, loop_latch(batch->loop));
        advance_windows(batch);
        copy_body(batch);
    }
}

/* A batch that fails has its trips run again as written, or is left to the loop itself if an exit may be near. */
static void emit_batch(Batch *batch, Stage stage, Value *wants_prefetch) {
    Builder *builder = &batch->pass->builder;
    Stages *stages = &batch->emitted;
    bool can_fail = batch->speculates || batch->skip.block;
    Block *replay = can_fail && !batch->has_side_exits ? block_new(builder->function, NULL) : NULL;
    read_carried(stages);
    if (batch->skip.block) continue_if(builder, build_has_no_skip(batch, stage.trips), replay);
    copy_trips(batch, stage, wants_prefetch);

    builder->location = loop_location(batch->loop);
    if (batch->speculates)
        continue_if(builder, read_here(stages, batch->is_right), replay ? replay : stages->checks.otherwise);
    store_windows(batch);
    write_carried(stages);
    if (!replay) return;
    Block *done = block_new(builder->function, NULL);
    build_jump(builder, done);
    replay->is_cold = true;
    builder_advance(builder, replay, NULL);
    emit_single_trips(batch, "replay", build_i32(builder, stage.trips), done);
}

static Value *build_stray_bits(Batch *batch) {
    Builder *builder = &batch->pass->builder;
    Value *stray_bits = build_i32(builder, 0);
    FOR_EACH (Window *, window, &batch->windows)
        if (window->alignment.stray_bits)
            stray_bits = build_binary(builder, OP_OR, stray_bits, window->alignment.stray_bits);
    return stray_bits;
}

static void emit_stage(Batch *batch, Stage stage, Value *stray_bits, Value *wants_prefetch) {
    Builder *builder = &batch->pass->builder;
    Block *too_short = stage.is_peeled ? block_new(builder->function, NULL) : NULL;
    if (too_short) stray_bits = emit_peeling(batch, too_short);
    Value *in_the_way = build_with_constant(builder, OP_AND, stray_bits, stage.width ? stage.width - 1 : 0);
    open_stage(&batch->emitted, stage.width ? "wide_batch" : "batch", stage.trips,
               build_with_constant(builder, OP_EQ, in_the_way, 0));
    emit_batch(batch, stage, wants_prefetch);
    close_stage(&batch->emitted);
    if (too_short) continue_in(builder, too_short);
}

static void emit_stages(Batch *batch, Copier *copier) {
    Pass *pass = batch->pass;
    Stages *stages = &batch->emitted;
    Value *stray_bits = build_stray_bits(batch), *wants_prefetch = build_wants_prefetch(batch);
    uint32_t least = batch->stages[batch->stage_count - 1].trips + (batch->has_side_exits ? WARM_UP_TRIPS : 0);
    begin_stages(stages, pass, copier, batch->loop, &batch->counter,
                 least < LEAST_COUNTED_TRIPS ? LEAST_COUNTED_TRIPS : least);
    /* Overflow flags say nothing of a trip that is left out. */
    stages->checks.has_one_exit &= !batch->skip.block;
    require_windows_apart(batch, &stages->checks);
    find_needed_values(batch);
    batch->is_right = ssa_new_variable(&stages->ssa, IR_PREDICATE, NULL);
    builder_initialize(&batch->top, pass->function, pass->arena);
    copier->client = batch;
    commit_checks(&stages->checks);
    /* The batch that meets an exit is wasted, so a loop that may leave early first has to show that it is long. */
    if (batch->has_side_exits) emit_first_trips(batch, "warm_up", build_i32(&pass->builder, WARM_UP_TRIPS));
    for (const Stage *stage = batch->stages; stage < batch->stages + batch->stage_count; stage++)
        emit_stage(batch, *stage, stray_bits, stage == batch->stages || stage->is_peeled ? wants_prefetch : NULL);
    end_stages(stages);
}

static void explain(const Batch *batch) {
    uint32_t buffered = 0;
    FOR_EACH (Window *, window, &batch->windows) buffered += window->is_buffered;
    remark(batch->pass->function, true, loop_location(batch->loop), NULL, "loop runs %u trips at a time%s%s%s",
           batch->stages[0].trips, buffered ? ", loads first" : "",
           batch->stages[0].width ? ", 128 bits wide where aligned" : "",
           batch->speculates ? ", with one test for its rare cases" : "");
    for (uint32_t i = 0; i < batch->stage_count; i++)
        if (batch->stages[i].is_peeled)
            remark(batch->pass->function, true, loop_location(batch->loop), NULL,
                   "a long row that is not aligned takes single trips until it is");
}

bool batch_loops(Pass *pass) {
    Function *function = pass->function;
    LoopList loops = prepare_loops(pass);
    Pressure pressure = function_pressure(function, pass->arena);
    uint32_t limit = register_limit(pass);
    /* A function that may not fit the limit as it is gets no higher peak than it has. */
    bool fits = pressure.peak + UNCOUNTED_REGISTERS <= limit;
    uint32_t ceiling = fits ? limit : pressure.peak == UINT16_MAX ? 0 : pressure.peak;
    Copier copier = {.builder = &pass->builder, .arena = pass->arena, .keeps_paths = true};
    Map changed = {0};
    FOR_EACH (Loop *, loop, &loops) {
        if (map_get_pointer(&changed, loop) || loop->header->unroll == UNROLL_NEVER || loop->header->is_cold) continue;
        if (!may_grow(pass)) break;
        uint32_t used = pressure.on_entry[loop->header->index] + RESERVED_REGISTERS,
                 room = ceiling > used ? ceiling - used : 0;
        Batch batch = {.pass = pass, .loop = loop};
        const char *reason =
            plan_batch(&batch, !function->is_kernel && room > CALLED_FUNCTION_ROOM ? CALLED_FUNCTION_ROOM : room);
        if (reason && loop->is_innermost)
            remark(function, false, loop_location(loop), NULL, "loop runs one trip at a time: %s", reason);
        if (reason) continue;
        explain(&batch);
        emit_stages(&batch, &copier);
        mark_nest_changed(pass, &changed, loop);
    }
    if (changed.count && fits) keep_launchable(pass);
    return changed.count || remove_dead_values(pass);
}
