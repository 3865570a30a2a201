/* A stream's span runs from its address in the first trip to that in the last, whichever way it moves. */
#include "passes/checks/streams.h"

#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/values/range.h"

enum { MAX_STREAMS = 32, MAX_ACCESSES = 64, MAX_TABLE_SIZE = 1 << 20 };

static Motion motion_of(const Loop *loop, const Value *access) {
    const Value *address = operand(access, 0);
    if (loop_is_invariant(loop, address)) return MOTION_FIXED;
    if (is_affine(loop, address)) return MOTION_AFFINE;
    if (access->block->loop != loop && value_type(address) == IR_I64 &&
        is_affine_in_nest(loop, access->block->loop, address))
        return MOTION_NESTED;
    bool is_indexed = value_is(address, OP_POINTER_ADD) && loop_is_invariant(loop, operand(address, 0));
    return is_indexed && range_is_within(value_range(operand(address, 1)), -MAX_TABLE_SIZE, MAX_TABLE_SIZE)
               ? MOTION_BOUNDED
               : MOTION_UNKNOWN;
}

static bool elements_line_up(const Value *a, const Value *b) {
    int64_t distance = b->immediate - a->immediate;
    if (distance >= access_size(&a->operation) || -distance >= access_size(&b->operation)) return true;
    int64_t size = access_element_size(&a->operation);
    return size == access_element_size(&b->operation) && distance % size == 0;
}

static void add_access(Arena *arena, Stream *stream, Value *access) {
    Place place = access_place(access);
    place_include(&stream->place, &place);
    stream->loads |= !value_is(access, OP_STORE);
    stream->stores |= !value_is(access, OP_LOAD);
    if (stream->element_size != access_element_size(&access->operation)) stream->element_size = 0;
    stream->is_regular &= is_plain_access(access) && stream->accesses.count < MAX_ACCESSES;
    for (uint32_t i = 0; i < stream->accesses.count && stream->is_regular; i++)
        stream->is_regular = elements_line_up(stream->accesses.items[i], access);
    vector_push(arena, &stream->accesses, access);
}

static Stream *stream_for(Arena *arena, StreamList *list, const Loop *loop, const Value *access) {
    FOR_EACH (Stream *, stream, list)
        if (stream->place.address == operand(access, 0) && stream->place.space == access->operation.space)
            return stream;
    if (list->count == MAX_STREAMS) return NULL;
    Stream *stream = NEW(arena, Stream);
    *stream = (Stream){.place = access_place(access),
                       .motion = motion_of(loop, access),
                       .is_regular = true,
                       .always_runs = true,
                       .element_size = access_element_size(&access->operation)};
    vector_push(arena, list, stream);
    return stream;
}

/* An atomic whose result is unused tells the thread nothing, so it orders nothing. One of system scope is left as it
 * is, since the host may be watching it. */
static bool is_reduction(const Value *value) {
    return opcode_has(value_opcode(value), IS_ATOMIC) && !value->uses && value->operation.ordering <= ORDER_RELAXED &&
           value->operation.scope != MEMORY_SCOPE_SYSTEM && !value_is(value, OP_ATOMIC_EXCHANGE) &&
           !value_is(value, OP_ATOMIC_COMPARE_EXCHANGE);
}

static Streams collect_streams(Pass *pass, const Loop *loop, const BlockList *blocks, bool takes_read_only) {
    Streams streams = {0};
    FOR_EACH (Block *, block, blocks) {
        bool always_runs = block->loop == loop && block_dominates(block, loop_latch(loop));
        FOR_EACH_VALUE (value, block) {
            if (opcode_has(value_opcode(value), IS_PURE)) continue;
            if (!is_plain_access(value) && !is_reduction(value)) {
                if (value_properties(value) & (READS_MEMORY | WRITES_MEMORY | ORDERS_MEMORY) ||
                    value_may_end_thread(value))
                    vector_push(pass->arena, &streams.others, value);
                continue;
            }
            if (!takes_read_only && value_is(value, OP_LOAD) && access_place(value).is_read_only) continue;
            Stream *stream = stream_for(pass->arena, &streams.list, loop, value);
            if (!stream) return streams;
            add_access(pass->arena, stream, value);
            stream->always_runs &= always_runs;
        }
    }
    streams.is_complete = true;
    return streams;
}

Streams find_streams(Pass *pass, const Loop *loop, const BlockList *blocks) {
    return collect_streams(pass, loop, blocks, true);
}

Streams find_writable_streams(Pass *pass, const Loop *loop) {
    return collect_streams(pass, loop, &loop->blocks, false);
}

bool streams_conflict(const Function *function, const Stream *a, const Stream *b) {
    return a != b && (a->stores || b->stores) && places_may_share_object(function, &a->place, &b->place);
}

bool stream_is_disturbed(const Function *function, const Streams *streams, const Stream *stream) {
    FOR_EACH (Value *, other, &streams->others)
        if (value_may_end_thread(other) || value_may_disturb(function, other, &stream->place)) return true;
    return false;
}

bool can_check_apart(const Stream *a, const Stream *b) {
    return a->motion != MOTION_UNKNOWN && b->motion != MOTION_UNKNOWN &&
           value_type(a->place.address) == value_type(b->place.address);
}

Span build_stream_span(Checks *checks, const Stream *stream, unsigned granule) {
    Builder *builder = checks->builder;
    Value *address = stream->place.address, *low = address, *high = address;
    Range reach = {stream->place.offset, stream->place.offset + stream->place.size - granule};
    if (stream->motion == MOTION_BOUNDED) {
        Range offset = value_range(operand(address, 1));
        reach = (Range){reach.low + offset.low, reach.high + offset.high};
        low = high = operand(address, 0);
    } else if (stream->motion == MOTION_NESTED) {
        const Loop *innermost = stream->accesses.items[0]->block->loop;
        require_no_wrap_in_nest(checks, innermost, address, false);
        low = build_first(builder, checks->loop, address);
        high = build_binary(builder, OP_POINTER_ADD, low, build_nest_travel(checks, innermost, address));
    } else if (stream->motion == MOTION_AFFINE) {
        bool is_reached = stream->always_runs && checks->has_one_exit, is_wide = value_type(address) == IR_I64;
        require_no_wrap(checks, address, is_reached);
        Value *step = build_step(builder, checks->loop, address);
        bool is_falling = value_range(step).high < 0;
        low = build_first(builder, checks->loop, address);
        high = build_last(checks, address);
        if (is_falling) low = high, high = build_first(builder, checks->loop, address);
        if (!is_falling)
            require(checks,
                    build_binary(builder, OP_LE_S, value_constant(builder->function, value_type(step), 0), step));
        /* An end that the loop may never reach could lie beyond the end of the address space. */
        if (!is_reached)
            require(checks, build_with_constant(builder, OP_LE_U, build_unary(builder, OP_ABS, step),
                                                is_wide ? INT32_MAX : INT16_MAX));
        if (!is_reached && !is_wide)
            require(checks, build_with_constant(builder, OP_LE_U, checks->last_trip, INT16_MAX));
    }
    return (Span){build_with_constant(builder, OP_POINTER_ADD, low, (uint64_t)reach.low),
                  build_with_constant(builder, OP_POINTER_ADD, high, (uint64_t)reach.high)};
}

/* Elements are aligned to their size, so two of one size are the same or apart. The comparison is signed, as a span
 * that is only a bound may start below address zero. */
Value *build_are_apart(Checks *checks, const Stream *a, const Stream *b) {
    Builder *builder = checks->builder;
    unsigned granule = a->element_size && a->element_size == b->element_size ? a->element_size : 1;
    Span first = build_stream_span(checks, a, granule), second = build_stream_span(checks, b, granule);
    Value *is_below = build_binary(builder, OP_LT_S, first.high, second.low);
    return build_binary(builder, OP_OR, is_below, build_binary(builder, OP_LT_S, second.high, first.low));
}

void require_moves_on(Checks *checks, const Stream *stream) {
    Builder *builder = checks->builder;
    Value *step = build_step(builder, checks->loop, stream->place.address);
    Value *size = value_constant(builder->function, value_type(step), stream->place.size);
    require(checks, build_binary(builder, OP_LE_U, size, build_unary(builder, OP_ABS, step)));
}
