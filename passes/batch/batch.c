/* Runs several trips of a counted loop at once: all their loads first, then their arithmetic in its own order, then all
 * their stores. A thread then waits for memory once a batch, and consecutive elements can travel 128 bits at a time.
 *
 *     if (enough trips, no index wraps, no stream overlaps another that is stored) {
 *         if (aligned) while (16 trips are left) a wide batch;
 *         while (4 trips are left) a batch;
 *     }
 *     the loop as written, for the trips that are left
 *
 * A batch touches exactly the bytes that its trips would have. plan.c chooses the stages, windows.c moves the accesses,
 * and guards.c lets a batch take fast paths without branching. */
#include "passes/batch/batch.h"

#include "ir/analysis/pressure.h"
#include "passes/batch/registers.h"
#include "passes/edit/dead.h"
#include "passes/edit/edges.h"

enum {
    RESERVED_REGISTERS = 12, /* for the stack pointer, addresses and passing results */
    CALLED_FUNCTION_ROOM = 12,
};

/* A value that passes from stage to stage: what a header's phi gets next, or what the loop leaves behind. */
typedef struct Carried {
    Value *source; /* in the loop */
    Value *phi;    /* of the header, or NULL */
    SsaVariable *variable;
} Carried;

typedef struct Emitter {
    Batch *batch;
    Builder *builder;
    Copier *copier;
    VECTOR(Carried) carried;
    SsaVariable *trips_left;
    Block *exit, *as_written;
} Emitter;

static SsaVariable *variable_carrying(const Emitter *emitter, const Value *source) {
    FOR_EACH (Carried, carried, &emitter->carried)
        if (carried.source == source) return carried.variable;
    return NULL;
}

static void carry(Emitter *emitter, Value *source, Value *phi) {
    SsaVariable *variable = ssa_new_variable(&emitter->batch->ssa, value_type(source), (phi ? phi : source)->variable);
    vector_push(emitter->batch->pass->arena, &emitter->carried, (Carried){source, phi, variable});
}

static void declare_variables(Emitter *emitter, Block *preheader) {
    Batch *batch = emitter->batch;
    const Block *latch = loop_latch(batch->loop);
    ssa_initialize(&batch->ssa, batch->pass->function, batch->pass->arena);
    FOR_EACH_PHI (phi, batch->loop->header) carry(emitter, phi_operand_from(phi, latch), phi);
    FOR_EACH_PHI (phi, emitter->exit)
        if (!variable_carrying(emitter, phi_operand_from(phi, latch)))
            carry(emitter, phi_operand_from(phi, latch), NULL);
    FOR_EACH (Carried, carried, &emitter->carried)
        ssa_write(&batch->ssa, carried.variable, preheader,
                  carried.phi ? phi_operand_from(carried.phi, preheader)
                              : value_undefined(batch->pass->function, carried.variable->type));
    emitter->trips_left = ssa_new_variable(&batch->ssa, IR_I32, NULL);
    batch->is_right = ssa_new_variable(&batch->ssa, IR_PREDICATE, NULL);
    batch->goes_on = ssa_new_variable(&batch->ssa, IR_PREDICATE, NULL);
}

static Value *read_here(const Emitter *emitter, SsaVariable *variable) {
    return ssa_read(&emitter->batch->ssa, variable, emitter->builder->block);
}

static Block *new_block(const Emitter *emitter, const char *label) {
    return block_new(emitter->builder->function, label);
}

static void jump_and_follow(const Emitter *emitter, Block *block) {
    build_jump(emitter->builder, block);
    builder_advance(emitter->builder, block, NULL);
}

/* Goes on in a new block where the condition holds. */
static void continue_if(const Emitter *emitter, Value *condition, Block *otherwise) {
    Block *next = new_block(emitter, NULL);
    build_branch(emitter->builder, condition, next, otherwise);
    builder_advance(emitter->builder, next, NULL);
}

static void bind_carried(const Emitter *emitter) {
    FOR_EACH (Carried, carried, &emitter->carried)
        if (carried.phi) copier_bind(emitter->copier, carried.phi, read_here(emitter, carried.variable));
}

/* Copies a trip, short of binding the phis for the next. */
static void copy_body(const Emitter *emitter) {
    copy_blocks(emitter->copier, &emitter->batch->loop->blocks);
    builder_advance(emitter->builder, emitter->copier->continuation, NULL);
}

static void write_carried(const Emitter *emitter) {
    FOR_EACH (Carried, carried, &emitter->carried)
        ssa_write(&emitter->batch->ssa, carried.variable, emitter->builder->block,
                  copy_of(emitter->copier, carried.source));
}

static Value *with_sense(Builder *builder, Value *condition, bool sense) {
    return sense ? condition : build_not(builder, condition);
}

static Block *choose_in_batch(Copier *copier, const Block *block) {
    Batch *batch = copier->client;
    const Loop *loop = batch->loop;
    if (block == loop_latch(loop)) {
        const Counter *counter = &batch->counter;
        if (counter->other)
            add_guard(batch, batch->goes_on,
                      with_sense(copier->builder, copy_of(copier, counter->other), counter->stays_if));
        return loop->header;
    }
    for (uint32_t way = 0; way < 2; way++) {
        const Block *avoided = block->successors[!way];
        bool leaves = !loop_contains(loop, avoided);
        if (!leaves && !(batch->has_cold_paths && avoided->is_cold)) continue;
        add_guard(batch, leaves ? batch->goes_on : batch->is_right,
                  with_sense(copier->builder, copy_of(copier, operand(block->last, 0)), !way));
        return block->successors[way];
    }
    return NULL;
}

static bool intercept_in_batch(Copier *copier, Value *value) {
    Batch *batch = copier->client;
    if (value_is(value, OP_EXTRACT)) {
        const Window *window = window_of(batch, operand(value, 0));
        return window && window->is_buffered;
    }
    if (!batch->speculates || !has_fast_path(value)) return access_through_window(batch, copier, value);
    Value *second = value->operand_count > 1 ? copy_of(copier, operand(value, 1)) : NULL;
    Value *result = build_fast_path(batch, value, copy_of(copier, operand(value, 0)), second);
    if (result->block) result->variable = value->variable;
    copier_bind(copier, value, result);
    return true;
}

/* The counter's own test is known to pass; any other exit is real. */
static Block *choose_in_replay(Copier *copier, const Block *block) {
    const Batch *batch = copier->client;
    return block == loop_latch(batch->loop) ? batch->loop->header : NULL;
}

/* Runs a failed batch's trips one at a time, as written. */
static void emit_replay(const Emitter *emitter, Block *start, uint32_t trips, Block *done) {
    Builder *builder = emitter->builder;
    SsaBuilder *ssa = &emitter->batch->ssa;
    SsaVariable *count = ssa_new_variable(ssa, IR_I32, NULL);
    Block *header = new_block(emitter, "replay");
    start->is_cold = header->is_cold = true;
    header->unroll = UNROLL_NEVER;
    builder_advance(builder, start, NULL);
    ssa_write(ssa, count, start, build_i32(builder, trips));
    jump_and_follow(emitter, header);
    Value *next = build_with_constant(builder, OP_ADD, read_here(emitter, count), UINT64_MAX);
    bind_carried(emitter);
    emitter->copier->choose = choose_in_replay;
    emitter->copier->intercept = NULL;
    copy_body(emitter);
    write_carried(emitter);
    ssa_write(ssa, count, builder->block, next);
    build_branch(builder, build_with_constant(builder, OP_NE, next, 0), header, done);
}

static void emit_batch(const Emitter *emitter, Stage stage) {
    Batch *batch = emitter->batch;
    Builder *builder = emitter->builder;
    Block *top = builder->block;
    bind_carried(emitter);
    ssa_write(&batch->ssa, batch->is_right, top, build_predicate(builder, true));
    ssa_write(&batch->ssa, batch->goes_on, top, build_predicate(builder, true));
    jump_and_follow(emitter, new_block(emitter, NULL));
    ssa_seal(&batch->ssa, builder->block);
    builder_move(&batch->top, top, top->last);
    batch->top.location = builder->location;
    batch->trip = 0;
    batch->is_wide = stage.is_wide;
    emitter->copier->choose = choose_in_batch;
    emitter->copier->intercept = intercept_in_batch;
    open_windows(batch, emitter->copier);
    copy_body(emitter);
    while (batch->trip + 1 < stage.trips) {
        copier_enter_loop(emitter->copier, batch->loop, loop_latch(batch->loop));
        advance_windows(batch);
        copy_body(emitter);
    }

    builder->location = loop_location(batch->loop);
    Value *is_right = read_here(emitter, batch->is_right), *goes_on = read_here(emitter, batch->goes_on);
    /* A batch that meets an exit, or fails where one may be near, is left to the loop as written. */
    if (batch->has_side_exits)
        continue_if(emitter, build_binary(builder, OP_AND, is_right, goes_on), emitter->as_written);
    Block *replay = batch->speculates && !batch->has_side_exits ? new_block(emitter, NULL) : NULL;
    if (replay) continue_if(emitter, is_right, replay);
    store_windows(batch);
    write_carried(emitter);
    if (!replay) return;
    Block *done = new_block(emitter, NULL);
    build_jump(builder, done);
    emit_replay(emitter, replay, stage.trips, done);
    builder_advance(builder, done, NULL);
}

static Value *build_is_aligned(Batch *batch) {
    Builder *builder = &batch->pass->builder;
    Value *stray_bits = build_i32(builder, 0);
    FOR_EACH_WINDOW(window, batch)
    if (window->stray_bits) stray_bits = build_binary(builder, OP_OR, stray_bits, window->stray_bits);
    return build_with_constant(builder, OP_EQ, build_with_constant(builder, OP_AND, stray_bits, 15), 0);
}

static void leave_if_done(const Emitter *emitter, Value *left, Block *otherwise) {
    Builder *builder = emitter->builder;
    FOR_EACH_PHI (phi, emitter->exit) {
        SsaVariable *variable = variable_carrying(emitter, phi_operand_from(phi, loop_latch(emitter->batch->loop)));
        value_append_operand(builder->function, phi, read_here(emitter, variable));
    }
    build_branch(builder, build_with_constant(builder, OP_NE, left, 0), otherwise, emitter->exit);
}

static void emit_stage(const Emitter *emitter, Stage stage, Value *is_aligned) {
    Builder *builder = emitter->builder;
    SsaBuilder *ssa = &emitter->batch->ssa;
    Block *header = new_block(emitter, stage.is_wide ? "wide_batch" : "batch"), *next_stage = new_block(emitter, NULL);
    header->unroll = UNROLL_NEVER;
    Value *trips = build_i32(builder, stage.trips), *left_before = read_here(emitter, emitter->trips_left);
    Value *can_start = build_binary(builder, OP_LE_U, trips, left_before);
    continue_if(emitter, stage.is_wide ? build_binary(builder, OP_AND, can_start, is_aligned) : can_start, next_stage);
    jump_and_follow(emitter, header);
    Value *left = read_here(emitter, emitter->trips_left);
    emit_batch(emitter, stage);

    builder->location = loop_location(emitter->batch->loop);
    left = build_binary(builder, OP_SUB, left, trips);
    ssa_write(ssa, emitter->trips_left, builder->block, left);
    continue_if(emitter, build_binary(builder, OP_LT_U, left, trips), header);
    if (value_is(left_before, OP_CONSTANT)) left = build_binary(builder, OP_REM_U, left_before, trips);
    ssa_write(ssa, emitter->trips_left, builder->block, left);
    leave_if_done(emitter, left, next_stage);
    builder_advance(builder, next_stage, NULL);
}

static void emit_stages(Batch *batch, Copier *copier) {
    Pass *pass = batch->pass;
    const Loop *loop = batch->loop;
    Emitter emitter = {
        .batch = batch, .builder = &pass->builder, .copier = copier, .exit = loop_exit_of(loop, loop_latch(loop))};
    Value *is_aligned = build_is_aligned(batch);
    close_loop(pass, loop);
    declare_variables(&emitter, loop_preheader(loop));
    uint32_t least = batch->stages[batch->stage_count - 1].trips;
    Checks checks = begin_checks(pass, loop, &batch->counter, least < 3 ? 3 : least);
    emitter.as_written = checks.otherwise;
    require_windows_apart(batch, &checks);
    commit_checks(&checks);
    ssa_write(&batch->ssa, emitter.trips_left, pass->builder.block,
              build_with_constant(&pass->builder, OP_ADD, checks.last_trip, 1));

    builder_initialize(&batch->top, pass->function, pass->arena);
    copier->client = batch;
    copier_begin(copier, &loop->blocks);
    for (uint32_t i = 0; i < batch->stage_count; i++) emit_stage(&emitter, batch->stages[i], is_aligned);
    build_jump(&pass->builder, emitter.as_written);
    uint32_t entrance = block_predecessor_index(loop->header, emitter.as_written);
    FOR_EACH (Carried, carried, &emitter.carried)
        if (carried.phi)
            value_set_operand(carried.phi, entrance, ssa_read(&batch->ssa, carried.variable, emitter.as_written));
    ssa_finish(&batch->ssa);
    loop->header->unroll = UNROLL_NEVER;
}

static void explain(const Batch *batch) {
    uint32_t buffered = 0;
    FOR_EACH_WINDOW(window, batch) buffered += window->is_buffered;
    remark(batch->pass->function, true, loop_location(batch->loop), NULL, "loop runs %u trips at a time%s%s%s",
           batch->stages[0].trips, buffered ? ", loads first" : "",
           batch->stages[0].is_wide ? ", 128 bits wide where aligned" : "",
           batch->speculates ? ", with one test for its rare cases" : "");
}

bool batch_loops(Pass *pass) {
    Function *function = pass->function;
    LoopList loops = prepare_loops(pass);
    Pressure pressure = function_pressure(function, pass->arena);
    uint32_t limit = register_limit(pass);
    /* A function that may not fit the limit as it is gets no higher peak than it has. */
    bool fits = pressure.peak + RESERVED_REGISTERS / 2 <= limit;
    uint32_t ceiling = fits ? limit : pressure.peak == UINT16_MAX ? 0 : pressure.peak;
    Copier copier = {.builder = &pass->builder, .arena = pass->arena, .keeps_paths = true};
    Map changed = {0};
    FOR_EACH (Loop *, loop, &loops) {
        if (map_get_pointer(&changed, loop) || loop->header->unroll == UNROLL_NEVER || loop->header->is_cold) continue;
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
