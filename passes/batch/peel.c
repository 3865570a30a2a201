/* Rows of odd length start at any alignment. So where each thread walks a long row of its own, it takes single trips up
 * to the next multiple of 16 bytes, and wide batches from there. Rows that move in step are widened together.
 *
 * The count of those trips is only a guess as far as legality goes: the stage tests each row's address before it
 * starts.
 */
#include "passes/batch/batch.h"
#include "passes/edit/access.h"

#include <stdlib.h>

enum { MAX_DEPTH = 8, FAR_FACTOR = 16 };

/* How far apart the values of neighbouring threads are. */
typedef enum Spacing { SPACING_NONE, SPACING_NEAR, SPACING_FAR } Spacing;

static Spacing find_spacing(const Value *value, unsigned depth) {
    if (value_is(value, OP_THREAD_X)) return SPACING_NEAR;
    Spacing spacing = SPACING_NONE;
    for (uint32_t i = 0;
         depth && !value_is(value, OP_LOAD) && i < value->operand_count && i < 2 && spacing != SPACING_FAR; i++) {
        Spacing inner = find_spacing(operand(value, i), depth - 1);
        if (inner > spacing) spacing = inner;
    }
    if (spacing != SPACING_NEAR) return spacing;
    bool multiplies = value_is(value, OP_MUL) || value_is(value, OP_MUL_WIDE_S) || value_is(value, OP_MUL_WIDE_U);
    if (!multiplies && !value_is(value, OP_SHL)) return SPACING_NEAR;
    const Value *by = operand(value, 1);
    bool is_small = value_is(by, OP_CONSTANT) && by->bits < (multiplies ? FAR_FACTOR : __builtin_ctz(FAR_FACTOR));
    return is_small ? SPACING_NEAR : SPACING_FAR;
}

static bool is_own_row(const Batch *batch, const Window *window) {
    const Stream *stream = window->stream;
    if (!window->is_buffered || stream->place.space != SPACE_GLOBAL || !value_is(window->step, OP_CONSTANT))
        return false;
    if (!stream->element_size || llabs(constant_signed(window->step)) != stream->element_size) return false;
    Value *first = build_first(&batch->pass->builder, batch->loop, stream->place.address);
    return find_spacing(first, MAX_DEPTH) == SPACING_FAR;
}

static const Window *leading_row(const Batch *batch) {
    FOR_EACH (const Window *, window, &batch->windows)
        if (window->is_peeled) return window;
    return NULL;
}

uint32_t find_peeled_rows(Batch *batch) {
    if (batch->loop->parent || batch->has_side_exits || batch->pass->options->level < 3) return 0;
    const Window *lead = NULL;
    FOR_EACH (Window *, window, &batch->windows) {
        window->is_peeled = (!lead || window->step == lead->step) && is_own_row(batch, window);
        if (window->is_peeled && !lead) lead = window;
    }
    return lead ? MAX_ACCESS_SIZE / lead->stream->element_size : 0;
}

int64_t peeled_edge(const Window *window) {
    const Place *place = &window->stream->place;
    return place->offset + (constant_signed(window->step) < 0 ? place->size : 0);
}

/* The low bits of the edge's address in the trip that comes next. */
static Value *build_edge(Batch *batch, const Window *window) {
    Builder *builder = &batch->pass->builder;
    Value *address = build_in_copy(batch->emitted.copier, builder, batch->loop, window->stream->place.address);
    return build_with_constant(builder, OP_ADD, build_unary(builder, OP_TRUNCATE, address),
                               (uint64_t)peeled_edge(window));
}

Value *build_trips_to_peel(Batch *batch) {
    Builder *builder = &batch->pass->builder;
    const Window *lead = leading_row(batch);
    read_carried(&batch->emitted);
    Value *bytes = build_edge(batch, lead);
    if (constant_signed(lead->step) > 0) bytes = build_with_constant(builder, OP_MUL, bytes, UINT64_MAX);
    bytes = build_with_constant(builder, OP_AND, bytes, MAX_ACCESS_SIZE - 1);
    return build_with_constant(builder, OP_DIV_U, bytes, lead->stream->element_size);
}

Value *build_peeled_stray_bits(Batch *batch) {
    Builder *builder = &batch->pass->builder;
    Value *stray_bits = build_i32(builder, 0);
    read_carried(&batch->emitted);
    FOR_EACH (const Window *, window, &batch->windows)
        if (window->is_peeled) stray_bits = build_binary(builder, OP_OR, stray_bits, build_edge(batch, window));
    return stray_bits;
}
