/* Decides what a batch buffers, whether it speculates, and how many trips each stage takes at once. */

#include "ir/analysis/values/range.h"
#include "passes/batch/batch.h"
#include "passes/edit/access.h"

#include <stdlib.h>

enum {
    MAX_BATCH_SIZE = 320, /* values in a stage that buffers or speculates */
    MAX_PLAIN_SIZE = 200, /* in one that only saves branches */
    MAX_TINY_SIZE = 7,
    MAX_MISALIGNED_SIZE = 100,
    MAX_PRAGMA_SIZE = 8000,
    MAX_LOOP_SIZE = 1000,
    MAX_TRIPS = 16,
    MAX_BYTE_TRIPS = 32,
    SHORT_TRIPS = 4,
    SPECULATED_TRIPS = 8,
    MAX_CHECKS = 24,
    MAX_CONSTANT_STEP = 1 << 18,
    MAX_DENSE_STEP = 64,
    WARP_STEP = 32,
    AMPLE_BYTES = 80, /* for one of many threads to have in flight */
    MAX_EXITING_SIZE = 24,
};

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

static bool is_dense(const Window *window) {
    return value_is(window->step, OP_CONSTANT) && llabs(constant_signed(window->step)) <= MAX_DENSE_STEP;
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

static uint32_t stream_bytes(const Window *window) {
    uint32_t counted[2] = {0, 0};
    FOR_EACH (Value *, access, &window->stream->accesses)
        counted[value_is(access, OP_LOAD)] += access_size(&access->operation);
    uint32_t bytes = counted[0] > counted[1] ? counted[0] : counted[1];
    if (!window->is_buffered || !value_is(window->step, OP_CONSTANT)) return bytes;
    int64_t step = constant_signed(window->step), stride = step < 0 ? -step : step;
    return stride < bytes ? (uint32_t)stride : bytes;
}

/* The bytes of registers that each further trip of a batch holds. */
static uint32_t held_bytes(const Batch *batch, bool is_wide) {
    uint32_t total = 0;
    FOR_EACH (Window *, window, &batch->windows) {
        uint32_t bytes = stream_bytes(window), element_size = window->stream->element_size;
        if (element_size && element_size < 4 && !(is_wide && window->alignment.stray_bits)) bytes *= 4 / element_size;
        /* Where the elements are written back, so that their addresses have to be kept too. */
        if (window->is_buffered && window->stream->loads && window->stream->stores &&
            !value_is(window->step, OP_CONSTANT))
            bytes += value_type_bits(value_type(window->step)) / 8;
        /* A gathered element replaces the index that found it. */
        if (window->is_buffered || window->stream->motion == MOTION_UNKNOWN)
            total += window->is_buffered ? bytes : bytes / 2;
    }
    return total;
}

static bool is_any_buffered(const Batch *batch) {
    FOR_EACH (Window *, window, &batch->windows)
        if (window->is_buffered) return true;
    return false;
}

/* From any space up to this one. */
static bool has_buffered_loads(const Batch *batch, Space last) {
    FOR_EACH (Window *, window, &batch->windows)
        if (window->is_buffered && window->stream->loads && window->stream->place.space <= last) return true;
    return false;
}

static uint32_t most_trips(const Batch *batch, bool is_wide, uint32_t room, uint32_t limit) {
    uint32_t held = held_bytes(batch, is_wide), max_size = held || batch->speculates ? MAX_BATCH_SIZE : MAX_PLAIN_SIZE;
    if (!held && batch->speculates) limit = SPECULATED_TRIPS;
    /* With no loads to overlap, a longer batch only saves branches, which counts in the smallest loops alone. */
    if (!is_wide && !batch->speculates && !has_buffered_loads(batch, SPACE_LOCAL) && batch->size > MAX_TINY_SIZE &&
        limit > SHORT_TRIPS)
        limit = SHORT_TRIPS;
    if (!batch->speculates && !batch->loop->is_innermost) limit = SHORT_TRIPS;
    while (limit > 1 && (limit * batch->size > max_size || limit * held > 4 * room)) limit /= 2;
    /* Saving every second branch of a long body is not worth its copy. */
    return limit >= SHORT_TRIPS || is_any_buffered(batch) || batch->speculates ? limit : 1;
}

static bool has_neighbours(const Stream *stream) {
    FOR_EACH (Value *, a, &stream->accesses)
        FOR_EACH (Value *, b, &stream->accesses)
            if (value_opcode(a) == value_opcode(b) && a->immediate + access_size(&a->operation) == b->immediate)
                return true;
    return false;
}

static bool gains_from_widening(const Window *window) {
    const Stream *stream = window->stream;
    FOR_EACH (Value *, access, &stream->accesses)
        if (access_size(&access->operation) == MAX_ACCESS_SIZE) return false;
    if (stream->motion != MOTION_AFFINE || !stream->element_size) return false;
    /* Local memory interleaves a warp's threads word by word, so a wide access saves no traffic. */
    if (stream->place.space == SPACE_LOCAL) return false;
    if (!value_is(window->step, OP_CONSTANT))
        return alignment_of(value_possible_bits(window->step)) == MAX_ACCESS_SIZE && has_neighbours(stream);
    int64_t stride = llabs(constant_signed(window->step));
    return stride == stream->place.size || stride == stream->element_size || has_neighbours(stream);
}

/* The fewest trips that keep every widened stream aligned from one batch to the next; 0 if none is widened. */
static uint32_t plan_wide_trips(Batch *batch, bool *is_all_wide) {
    uint32_t trips = 0;
    *is_all_wide = true;
    FOR_EACH (Window *, window, &batch->windows) {
        Builder *builder = &batch->pass->builder;
        if (window->is_buffered && gains_from_widening(window))
            find_alignment(builder, build_first(builder, batch->loop, window->stream->place.address), MAX_ACCESS_SIZE,
                           &window->alignment);
        *is_all_wide &= window->alignment.stray_bits || window->stream->motion == MOTION_FIXED;
        if (!window->alignment.stray_bits) continue;
        uint32_t needed = MAX_ACCESS_SIZE / alignment_of(value_possible_bits(window->step));
        if (needed > trips) trips = needed;
    }
    return trips;
}

static void add_stage(Batch *batch, uint32_t trips, unsigned width) {
    if (trips > 1) batch->stages[batch->stage_count++] = (Stage){trips, width};
}

/* An inner loop along a row, as over a filter's taps, is often short, and long batches would only cost registers. One
 * over a local array waits for that memory all the time. */
static bool is_likely_short(const Batch *batch) {
    bool has_row = false;
    FOR_EACH (Window *, window, &batch->windows) {
        if (window->is_buffered && window->stream->place.space == SPACE_LOCAL) return false;
        has_row |= window->stream->motion != MOTION_FIXED && (!window->step || is_dense(window));
    }
    return has_row && batch->loop->parent;
}

/* Threads that take turns at an array, as in a grid-stride loop, are many and often run few trips each. Full occupancy
 * is then worth more than long batches. */
static bool is_shared_out(const Batch *batch) {
    const Value *step = build_step(&batch->pass->builder, batch->loop, batch->counter.tested);
    return !value_is(step, OP_CONSTANT) || llabs(constant_signed(step)) >= WARP_STEP;
}

static void plan_asked_stages(Batch *batch, uint32_t room, uint32_t least_wide) {
    uint32_t trips = batch->loop->header->unroll;
    if ((uint64_t)trips * batch->size > MAX_PRAGMA_SIZE) return;
    while (trips > SHORT_TRIPS && trips * held_bytes(batch, false) > 4 * room) trips /= 2;
    if (least_wide && trips % least_wide == 0) add_stage(batch, trips, MAX_ACCESS_SIZE);
    add_stage(batch, trips, 0);
}

static void plan_stages(Batch *batch, uint32_t room) {
    const Loop *loop = batch->loop;
    bool is_all_wide = false, is_bold = batch->pass->options->level >= 3;
    uint32_t least_wide = is_bold ? plan_wide_trips(batch, &is_all_wide) : 0, widest = 0;
    if (loop->header->unroll != UNROLL_DEFAULT && loop->header->unroll != UNROLL_FULLY) {
        plan_asked_stages(batch, room, least_wide);
        return;
    }
    bool may_be_short = !is_all_wide && is_likely_short(batch);
    uint32_t limit = !is_bold || may_be_short || is_shared_out(batch) ? SHORT_TRIPS : MAX_TRIPS;
    while (is_shared_out(batch) && !batch->speculates && limit > 1 && limit * held_bytes(batch, false) > AMPLE_BYTES)
        limit /= 2;
    if (least_wide && !may_be_short)
        widest = most_trips(batch, true, room, least_wide >= MAX_TRIPS ? MAX_BYTE_TRIPS : limit);
    if (widest < least_wide) widest = 0;
    add_stage(batch, widest, MAX_ACCESS_SIZE);

    /* In a nest, every run of the loop has a remainder. */
    uint32_t short_wide = least_wide > SHORT_TRIPS ? least_wide : SHORT_TRIPS;
    if (loop->parent && is_all_wide && widest > 2 * short_wide) add_stage(batch, short_wide, MAX_ACCESS_SIZE);
    /* Rows of bytes are often aligned to a word only. */
    bool has_words = widest >= MAX_TRIPS && least_wide == MAX_TRIPS && !loop->parent;
    if (has_words) add_stage(batch, MAX_TRIPS, WORD_SIZE);
    uint32_t trips = most_trips(batch, false, room, widest > 1 && (loop->parent || has_words) ? SHORT_TRIPS : limit);
    /* The stage for misaligned data is worth less code. */
    while (widest > 1 && trips * batch->size > MAX_MISALIGNED_SIZE) trips /= 2;
    add_stage(batch, trips, 0);
    if (trips > 2 * SHORT_TRIPS) add_stage(batch, SHORT_TRIPS, 0);
    /* Long batches cost occupancy, which a loop of a few trips makes up for by overlapping two of them. */
    if (!loop->parent && trips > 2 && batch->stages[0].trips > SHORT_TRIPS && !batch->speculates &&
        has_buffered_loads(batch, SPACE_GLOBAL))
        add_stage(batch, 2, 0);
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
