/* Decides what a batch buffers, and whether it speculates. */
#include "passes/batch/batch.h"

enum { MAX_LOOP_SIZE = 1000, MAX_CHECKS = 24, MAX_CONSTANT_STEP = 1 << 18, MAX_EXITING_SIZE = 24 };

/* Leaves out the rare blocks, and those that only they lead to. */
static BlockList find_hot_blocks(const Batch *batch) {
    BlockList hot = {0};
    Map is_hot = {0};
    FOR_EACH (Block *, block, &batch->loop->blocks) {
        bool is_reached = block == batch->loop->header;
        FOR_EACH (Block *, predecessor, &block->predecessors)
            is_reached |= map_get_pointer(&is_hot, predecessor) != NULL;
        if (!is_reached || block->is_cold) continue;
        map_put_pointer(batch->pass->arena, &is_hot, block, block);
        vector_push(batch->pass->arena, &hot, block);
    }
    return hot;
}

/* Whether the blocks hold no loop, and every one of them leads on to the latch. */
static bool is_one_trace(const Batch *batch) {
    FOR_EACH (Block *, block, &batch->hot) {
        bool goes_on = false;
        for (uint32_t i = 0; i < block->successor_count; i++) {
            const Block *next = block->successors[i];
            if (next->index <= block->index && block != loop_latch(batch->loop)) return false;
            goes_on |= loop_contains(batch->loop, next) && (!batch->has_cold_paths || !next->is_cold);
        }
        if (block->loop != batch->loop || !goes_on) return false;
    }
    return true;
}

/* Of a stream with conditional accesses, the loads that every trip does before any store. */
static ValueList find_leading_loads(const Batch *batch, const Stream *stream) {
    ValueList loads = {0};
    FOR_EACH (Value *, access, &stream->accesses) {
        if (value_is(access, OP_STORE)) break;
        if (runs_in_batch(batch, access->block)) vector_push(batch->pass->arena, &loads, access);
    }
    return loads;
}

static bool can_buffer(const Batch *batch, Window *window) {
    const Stream *stream = window->stream;
    if (!window->step || !stream->is_regular || stream->place.space > SPACE_LOCAL) return false;
    if (stream_is_disturbed(batch->pass->function, &batch->streams, stream)) return false;
    if (!stream->always_runs) window->leading_loads = find_leading_loads(batch, stream);
    if (!stream->always_runs && !window->leading_loads.count) return false;
    if (!value_is(window->step, OP_CONSTANT)) return true;
    int64_t step = constant_signed(window->step), stride = step < 0 ? -step : step;
    if (step < -MAX_CONSTANT_STEP || step > MAX_CONSTANT_STEP) return false;
    if (stride >= stream->place.size) return true;
    /* The trips' elements overlap. They must line up, and no store may bypass the window. */
    if (stream->stores && !stream->always_runs) return false;
    return !step || (stream->element_size && stride % stream->element_size == 0);
}

/* Two columns of one array interleave, so a check of their spans is bound to fail. */
static bool is_check_hopeless(const Window *a, const Window *b) {
    return a->stream->place.object == b->stream->place.object && a->step == b->step &&
           a->stream->motion == MOTION_AFFINE && !is_dense(a);
}

/* Every conflict of a buffered stream needs a check before the loop, or a guard on each load within it. */
static void choose_buffers(Batch *batch, bool may_guard) {
    bool can_check = batch->pass->options->level >= 3;
    uint32_t checks = 0;
    FOR_EACH (Window *, window, &batch->windows) {
        window->is_buffered = can_buffer(batch, window);
        FOR_EACH (Window *, other, &batch->windows) {
            if (!window->is_buffered || !streams_conflict(batch->pass->function, window->stream, other->stream))
                continue;
            bool is_comparable = value_type(window->stream->place.address) == value_type(other->stream->place.address);
            bool is_guardable = may_guard && is_comparable && !other->stream->stores;
            bool is_counted = other_index < window_index && other->is_buffered;
            window->is_buffered =
                can_check && !is_check_hopeless(window, other) &&
                (can_check_apart(window->stream, other->stream) ? is_counted || ++checks <= MAX_CHECKS : is_guardable);
        }
    }
    FOR_EACH (Window *, window, &batch->windows)
        FOR_EACH (Window *, other, &batch->windows)
            other->is_guarded |= window->is_buffered && other->stream->motion == MOTION_UNKNOWN &&
                                 streams_conflict(batch->pass->function, window->stream, other->stream);
}

static bool has_something_to_guard(const Batch *batch) {
    FOR_EACH (Window *, window, &batch->windows)
        if (window->is_guarded) return true;
    /* A branch around an operation keeps it from overlapping with others anyway. */
    FOR_EACH (Block *, block, &batch->hot)
        FOR_EACH_VALUE (value, block)
            if (has_fast_path(value) && runs_in_batch(batch, block)) return true;
    return batch->has_cold_paths || batch->has_side_exits;
}

/* Returns whether a batch can be made of these blocks. */
static bool try_blocks(Batch *batch, BlockList blocks, bool speculates) {
    Builder *builder = &batch->pass->builder;
    batch->hot = blocks;
    batch->speculates = speculates;
    batch->has_cold_paths = blocks.count < batch->loop->blocks.count;
    if (speculates && !is_one_trace(batch)) return false;
    batch->streams = find_streams(batch->pass, batch->loop, &blocks);
    if (!batch->streams.is_complete) batch->streams.list.count = 0;
    batch->windows.count = 0;
    FOR_EACH (Stream *, stream, &batch->streams.list) {
        stream->always_runs = true;
        FOR_EACH (Value *, access, &stream->accesses) stream->always_runs &= runs_in_batch(batch, access->block);
        Window *window = NEW(batch->pass->arena, Window);
        window->stream = stream;
        if (stream->motion <= MOTION_AFFINE) window->step = build_step(builder, batch->loop, stream->place.address);
        vector_push(batch->pass->arena, &batch->windows, window);
    }
    choose_buffers(batch, speculates);
    if (speculates) return has_something_to_guard(batch) && can_speculate(batch);
    /* Copying inner loops pays only if it lets loads go first. */
    bool loads_first = false;
    FOR_EACH (Window *, window, &batch->windows)
        loads_first |= window->is_buffered && window->stream->loads && window->stream->motion == MOTION_AFFINE;
    return batch->loop->is_innermost || loads_first;
}

/* A rare path that may end the thread makes what follows it conditional. */
static bool may_end_thread(const Loop *loop) {
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_may_end_thread(value)) return true;
    return false;
}

const char *plan_batch(Batch *batch, uint32_t room) {
    const Loop *loop = batch->loop;
    LoopContents contents = loop_contents(loop);
    if (contents.properties & IS_CONVERGENT) return "it holds a barrier or a warp operation";
    if (contents.size > MAX_LOOP_SIZE) return "its body is too large";
    if (contents.is_tangled || !find_counter(loop, &batch->counter)) return "its trips cannot be counted beforehand";
    batch->has_side_exits = contents.exit_count > 1 || batch->counter.other;

    Block *preheader = loop_preheader(loop);
    builder_move(&batch->pass->builder, preheader, preheader->last);
    batch->pass->builder.location = loop_location(loop);
    if (!batch->has_side_exits) find_skipped_trip(batch);
    bool may_speculate = batch->pass->options->level >= 3 && !may_end_thread(loop);
    if (!may_speculate || !try_blocks(batch, find_hot_blocks(batch), true)) {
        if (batch->has_side_exits) return "it may leave early";
        if (!try_blocks(batch, loop->blocks, false)) return "it holds another loop";
    }
    batch->size = blocks_size(&batch->hot);
    bool is_asked = loop->header->unroll != UNROLL_DEFAULT;
    if (!is_asked && !batch->speculates && !is_any_buffered(batch) &&
        !value_is(build_step(&batch->pass->builder, loop, batch->counter.tested), OP_CONSTANT))
        return "its accesses cannot be reordered";
    if (batch->has_side_exits && (batch->size > MAX_EXITING_SIZE || contents.properties & IS_EXPENSIVE))
        return "it may leave early";
    plan_stages(batch, room);
    return batch->stage_count ? NULL : "its body is too large, or registers are short";
}
