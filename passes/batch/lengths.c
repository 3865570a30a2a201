/* Decides how many trips each stage takes at once. A longer batch has more loads in flight and fewer branches, and
 * costs registers and code. */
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
    MAX_TRIPS = 16,
    MAX_BYTE_TRIPS = 32,
    SHORT_TRIPS = 4,
    SPECULATED_TRIPS = 8,
    WARP_STEP = 32,
    AMPLE_BYTES = 80, /* for one of many threads to have in flight */
};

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
        /* Elements that are written back also keep their addresses, or some of them. */
        if (window->is_buffered && window->stream->loads && window->stream->stores &&
            !value_is(window->step, OP_CONSTANT))
            bytes += WORD_SIZE;
        /* A gathered element replaces the index that found it. */
        if (window->is_buffered || window->stream->motion == MOTION_UNKNOWN)
            total += window->is_buffered ? bytes : bytes / 2;
    }
    return total;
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
    if (trips > 1) batch->stages[batch->stage_count++] = (Stage){trips, width, false};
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

static bool add_peeled_stage(Batch *batch, uint32_t room) {
    uint32_t least = find_peeled_rows(batch), trips = least ? most_trips(batch, true, room, MAX_TRIPS) : 0;
    if (trips < least || trips <= SHORT_TRIPS) return false;
    batch->stages[batch->stage_count++] = (Stage){trips, MAX_ACCESS_SIZE, true};
    return true;
}

static void plan_asked_stages(Batch *batch, uint32_t room, uint32_t least_wide) {
    uint32_t trips = batch->loop->header->unroll;
    if ((uint64_t)trips * batch->size > MAX_PRAGMA_SIZE) return;
    while (trips > SHORT_TRIPS && trips * held_bytes(batch, false) > 4 * room) trips /= 2;
    if (least_wide && trips % least_wide == 0) add_stage(batch, trips, MAX_ACCESS_SIZE);
    add_stage(batch, trips, 0);
}

void plan_stages(Batch *batch, uint32_t room) {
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
    bool is_peeled = limit > SHORT_TRIPS && add_peeled_stage(batch, room);
    /* Rows of bytes are often aligned to a word only. */
    bool has_words = widest >= MAX_TRIPS && least_wide == MAX_TRIPS && !loop->parent && !is_peeled;
    if (has_words) add_stage(batch, MAX_TRIPS, WORD_SIZE);
    uint32_t trips =
        most_trips(batch, false, room, widest > 1 && (loop->parent || least_wide == MAX_TRIPS) ? SHORT_TRIPS : limit);
    /* The stage for misaligned data is worth less code. */
    while (widest > 1 && trips * batch->size > MAX_MISALIGNED_SIZE) trips /= 2;
    add_stage(batch, trips, 0);
    if (trips > 2 * SHORT_TRIPS) add_stage(batch, SHORT_TRIPS, 0);
    /* Long batches cost occupancy, which a loop of a few trips makes up for by overlapping two of them. */
    if (!loop->parent && trips > 2 && batch->stages[0].trips > SHORT_TRIPS && !batch->speculates &&
        has_buffered_loads(batch, SPACE_GLOBAL))
        add_stage(batch, 2, 0);
}
