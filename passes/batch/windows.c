/* A buffered stream's elements live in registers for the length of a batch. An element is loaded at the top of the
 * batch if a trip reads it before any writes it, and stored at the end if any writes it. `vectorize` joins those
 * accesses later, by the alignment that they are given here. */
#include "ir/analysis/values/range.h"
#include "passes/batch/batch.h"
#include "passes/edit/access.h"

#include <stdlib.h>

enum { MAX_DENSE_STEP = 64 };

Window *window_of(const Batch *batch, const Value *access) {
    if (!opcode_has(value_opcode(access), IS_ACCESS)) return NULL;
    FOR_EACH (Window *, window, &batch->windows) {
        const Place *place = &window->stream->place;
        if (place->address == operand(access, 0) && place->space == access->operation.space) return window;
    }
    return NULL;
}

bool is_dense(const Window *window) {
    return value_is(window->step, OP_CONSTANT) && llabs(constant_signed(window->step)) <= MAX_DENSE_STEP;
}

bool is_any_buffered(const Batch *batch) {
    FOR_EACH (Window *, window, &batch->windows)
        if (window->is_buffered) return true;
    return false;
}

bool is_buffered_access(const Batch *batch, const Value *access) {
    const Window *window = window_of(batch, access);
    if (!window || !window->is_buffered) return false;
    FOR_EACH (Value *, load, &window->leading_loads)
        if (load == access) return true;
    return !window->leading_loads.count;
}

static bool comes_before(const Value *a, const Value *b) {
    if (a->block != b->block) return a->block->index < b->block->index;
    while (a && a != b) a = a->next;
    return a;
}

/* Whether the two may also be the very same array, as in out[i] = f(in[i]) called in place. */
static bool may_coincide(const Window *reader, const Window *writer) {
    const Stream *in = reader->stream, *out = writer->stream;
    if (!reader->is_buffered || !writer->is_buffered || !in->always_runs || !out->always_runs || in->stores ||
        out->loads || reader->step != writer->step)
        return false;
    return out->motion == MOTION_AFFINE && in->place.offset == out->place.offset && in->place.size == out->place.size &&
           (!value_is(writer->step, OP_CONSTANT) || constant_signed(writer->step) >= out->place.size) &&
           comes_before(vector_last(&in->accesses), out->accesses.items[0]);
}

static void require_pair_apart(Checks *checks, const Window *a, const Window *b) {
    Builder *builder = checks->builder;
    Value *is_safe = build_are_apart(checks, a->stream, b->stream);
    if (may_coincide(a, b) || may_coincide(b, a)) {
        Value *first = build_first(builder, checks->loop, a->stream->place.address);
        Value *is_same =
            build_binary(builder, OP_EQ, first, build_first(builder, checks->loop, b->stream->place.address));
        is_safe = build_binary(builder, OP_OR, is_safe, is_same);
    }
    require(checks, is_safe);
}

void require_windows_apart(Batch *batch, Checks *checks) {
    Builder *builder = checks->builder;
    const Function *function = builder->function;
    FOR_EACH (Window *, window, &batch->windows) {
        const Stream *stream = window->stream;
        if (!window->is_buffered) continue;
        require_no_wrap(checks, stream->place.address, true);
        /* With a step that is not constant, each trip has its own elements. */
        if (stream->stores && !value_is(window->step, OP_CONSTANT)) require_moves_on(checks, stream);
        FOR_EACH (Window *, other, &batch->windows) {
            if (!streams_conflict(function, stream, other->stream) ||
                (other->is_buffered && other_index < window_index))
                continue;
            if (other->is_guarded)
                window->span = build_stream_span(checks, stream, 1);
            else
                require_pair_apart(checks, window, other);
        }
    }
}

void open_windows(Batch *batch, Copier *copier) {
    FOR_EACH (Window *, window, &batch->windows) {
        if (!window->is_buffered) continue;
        window->cells.count = 0;
        window->address = build_in_copy(copier, &batch->top, batch->loop, window->stream->place.address);
    }
}

void advance_windows(Batch *batch) {
    batch->trip++;
    FOR_EACH (Window *, window, &batch->windows)
        if (window->is_buffered && !value_is(window->step, OP_CONSTANT))
            window->address = build_binary(&batch->top, OP_POINTER_ADD, window->address, window->step);
}

/* Of the bytes at this offset from the window's address; 0 if the stage does not widen it. */
static unsigned known_alignment(Stage stage, const Window *window, int64_t offset) {
    if (stage.is_peeled) return window->is_peeled ? alignment_of((uint64_t)(offset - peeled_edge(window))) : 0;
    if (!stage.width || !window->alignment.stray_bits) return 0;
    return alignment_of((window->alignment.offset + (uint64_t)offset) | stage.width);
}

static WindowCell *cell_for(Batch *batch, Window *window, const Value *access, unsigned lane) {
    int64_t offset = access->immediate + lane * access_element_size(&access->operation);
    if (value_is(window->step, OP_CONSTANT)) offset += batch->trip * constant_signed(window->step);
    for (uint32_t i = window->cells.count; i-- && window->cells.items[i].address == window->address;)
        if (window->cells.items[i].offset == offset) return &window->cells.items[i];

    WindowCell cell = {window->address, offset, element_access(access, lane), .location = access->location};
    unsigned alignment = known_alignment(batch->stage, window, offset);
    if (alignment > cell.access.alignment) cell.access.alignment = alignment;
    vector_push(batch->pass->arena, &window->cells, cell);
    return &vector_last(&window->cells);
}

/* A load from anywhere sees stale memory if it hits a stream whose stores are held back. */
static void guard_load(Batch *batch, Copier *copier, const Window *window, const Value *load) {
    Builder *builder = copier->builder;
    Value *address = copy_of(copier, operand(load, 0));
    FOR_EACH (Window *, other, &batch->windows) {
        if (!other->is_buffered || !streams_conflict(builder->function, window->stream, other->stream)) continue;
        /* The load hits the span if it starts less than its own size before it, or within it. */
        int64_t size = access_size(&load->operation);
        Value *low =
            build_with_constant(&batch->top, OP_POINTER_ADD, other->span.low, (uint64_t)(1 - size - load->immediate));
        Value *length = build_with_constant(
            &batch->top, OP_ADD, build_binary(&batch->top, OP_SUB, other->span.high, other->span.low), (uint64_t)size);
        add_guard(batch, build_binary(builder, OP_LE_U, length, build_binary(builder, OP_SUB, address, low)));
    }
}

bool access_through_window(Batch *batch, Copier *copier, Value *access) {
    Window *window = window_of(batch, access);
    if (window && window->is_guarded) guard_load(batch, copier, window, access);
    if (!is_buffered_access(batch, access)) return false;
    Value *lanes[MAX_LANES];
    copier->builder->location = batch->top.location = access->location;
    for (unsigned lane = 0; lane < access_lanes(&access->operation); lane++) {
        WindowCell *cell = cell_for(batch, window, access, lane);
        if (value_is(access, OP_STORE)) {
            cell->value =
                build_bitcast(copier->builder, cell->access.source, copy_of(copier, operand(access, 1 + lane)));
            cell->location = access->location;
            cell->is_dirty = true;
            continue;
        }
        if (!cell->value) cell->value = build_load(&batch->top, cell->access, cell->address, cell->offset);
        lanes[lane] = build_bytes_as(copier->builder, &access->operation, cell->value, 0);
        if (lanes[lane]->block && !lanes[lane]->variable) lanes[lane]->variable = access->variable;
    }
    if (value_is(access, OP_STORE)) return true;
    if (!access->operation.lanes) copier_bind(copier, access, lanes[0]);
    FOR_EACH_USE (use, access)
        if (access->operation.lanes) copier_bind(copier, use->user, lanes[use->user->immediate]);
    return true;
}

void store_windows(Batch *batch) {
    Builder *builder = &batch->pass->builder;
    FOR_EACH (Window *, window, &batch->windows)
        FOR_EACH (WindowCell, cell, &window->cells) {
            builder->location = cell.location;
            if (cell.is_dirty) build_store(builder, cell.access, cell.address, cell.offset, cell.value);
        }
}
