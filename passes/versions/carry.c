/* Hands what one trip stores or loads to the next in a register, where the next would load it again. The first trip's
 * load moves before the loop.
 *
 * Along one stream, as in v[k] = v[k] + v[k + 1], or where one index trails another, the addresses tell which access
 * that is, and nothing is checked: no other store of the loop may reach the stream at all. For a recurrence down a
 * column, x[i * n + j] += x[(i - 1) * n + j], a check before the loop shows that the addresses match and that no other
 * store hits them. */
#include "ir/analysis/values/linear.h"
#include "passes/checks/streams.h"
#include "passes/edit/access.h"
#include "passes/edit/edges.h"

#include <stdlib.h>

enum { MAX_VERSIONED_SIZE = 300, MAX_STREAMS = 12, MAX_CARRIED = 4, MAX_ADDRESS_DEPTH = 6 };

typedef struct Recurrence {
    const Stream *reader, *writer;
    Value *load, *store;
} Recurrence;

typedef VECTOR(Recurrence) RecurrenceList;

static bool are_same_address(const Value *a, const Value *b, int64_t distance) {
    Linear first, second;
    linear_form(a, &first);
    linear_form(b, &second);
    return linear_is_parallel(&first, &second) && first.constant + (uint64_t)distance == second.constant;
}

static Value *value_in_second_trip(void *context, Value *phi) {
    Builder *builder = context;
    const Loop *loop = phi->block->loop;
    return build_binary(builder, OP_ADD, build_first(builder, loop, phi), build_step(builder, loop, phi));
}

/* Compares the second load with the first store. That is tried in two spellings, as products are not multiplied out. */
static bool reads_previous_store(Builder *builder, const Loop *loop, const Recurrence *recurrence) {
    Value *from = operand(recurrence->load, 0), *to = operand(recurrence->store, 0),
          *step = build_step(builder, loop, from);
    if (step != build_step(builder, loop, to)) return false;
    int64_t distance = recurrence->load->immediate - recurrence->store->immediate;
    Value *stored = build_first(builder, loop, to);
    return are_same_address(build_binary(builder, OP_POINTER_ADD, build_first(builder, loop, from), step), stored,
                            distance) ||
           are_same_address(build_in_trip(builder, loop, from, value_in_second_trip, builder), stored, distance);
}

static Value *only_store(const Stream *stream) {
    Value *store = NULL;
    FOR_EACH (Value *, access, &stream->accesses) {
        if (value_is(access, OP_LOAD)) continue;
        if (store) return NULL;
        store = access;
    }
    return store;
}

static bool is_simple(const Function *function, const Streams *streams, const Stream *stream) {
    return stream->motion == MOTION_AFFINE && stream->always_runs && stream->is_regular &&
           stream->place.size == stream->element_size && !stream_is_disturbed(function, streams, stream);
}

static bool other_stores_can_be_checked(const Function *function, const StreamList *all, const Recurrence *recurrence) {
    FOR_EACH (const Stream *, other, all)
        if (other != recurrence->writer && streams_conflict(function, recurrence->reader, other) &&
            !can_check_apart(recurrence->reader, other))
            return false;
    return true;
}

static RecurrenceList find_recurrences(Pass *pass, const Loop *loop, const Streams *streams) {
    RecurrenceList found = {0};
    const StreamList *all = &streams->list;
    builder_move(&pass->builder, loop_preheader(loop), loop_preheader(loop)->last);
    FOR_EACH (const Stream *, reader, all)
        FOR_EACH (const Stream *, writer, all) {
            if (reader->stores || reader->accesses.count != 1 || !writer->stores ||
                reader->place.object != writer->place.object)
                continue;
            Recurrence recurrence = {reader, writer, reader->accesses.items[0], only_store(writer)};
            if (!recurrence.store || !is_simple(pass->function, streams, reader) ||
                !is_simple(pass->function, streams, writer))
                continue;
            if (reader->element_size == writer->element_size && reader->place.space == writer->place.space &&
                reads_previous_store(&pass->builder, loop, &recurrence) &&
                other_stores_can_be_checked(pass->function, all, &recurrence))
                vector_push(pass->arena, &found, recurrence);
        }
    return found;
}

/* The addresses matched for all that the compiler can tell; the check makes sure, whatever overflows. */
static void check_recurrence(Checks *checks, const StreamList *all, const Recurrence *recurrence) {
    Builder *builder = checks->builder;
    Value *from = operand(recurrence->load, 0), *to = operand(recurrence->store, 0);
    require_no_wrap(checks, from, true);
    require_no_wrap(checks, to, true);
    require_moves_on(checks, recurrence->writer);
    Value *second = build_binary(builder, OP_POINTER_ADD, build_first(builder, checks->loop, from),
                                 build_step(builder, checks->loop, from));
    second = build_with_constant(builder, OP_POINTER_ADD, second,
                                 (uint64_t)(recurrence->load->immediate - recurrence->store->immediate));
    require(checks, build_binary(builder, OP_EQ, second, build_first(builder, checks->loop, to)));
    FOR_EACH (const Stream *, other, all)
        if (other != recurrence->writer && streams_conflict(builder->function, recurrence->reader, other))
            require(checks, build_are_apart(checks, recurrence->reader, other));
}

/* `source` is the access whose data the load finds in the next trip. */
static void carry_in_register(Builder *builder, const Loop *loop, Value *load, Value *source) {
    Block *preheader = loop_preheader(loop), *latch = loop_latch(loop);
    builder_move(builder, preheader, preheader->last);
    builder->location = load->location;
    Value *first = build_load(builder, load->operation, build_first(builder, loop, operand(load, 0)), load->immediate);
    builder_move(builder, latch, latch->last);
    Value *phis[MAX_LANES];
    for (unsigned lane = 0; lane < access_lanes(&load->operation); lane++) {
        Value *data = value_is(source, OP_STORE) ? operand(source, 1 + lane) : build_extract(builder, source, lane);
        Value *incoming[] = {build_bytes_as(builder, &load->operation, data, 0), build_extract(builder, first, lane)};
        bool is_entered_first = loop->header->predecessors.items[0] == preheader;
        phis[lane] = join_values(loop->header, incoming[is_entered_first], incoming[!is_entered_first]);
    }
    replace_load(load, phis);
}

/* Whether every trip does all the stream's accesses, and nothing else in the loop can change its bytes. */
static bool is_left_alone(const Function *function, const Streams *streams, const Stream *stream) {
    FOR_EACH (const Stream *, other, &streams->list)
        if (other->stores && streams_conflict(function, stream, other)) return false;
    return stream->always_runs && stream->is_regular && !stream_is_disturbed(function, streams, stream);
}

static bool walks_by_elements(const Loop *loop, const Stream *stream) {
    FOR_EACH (const Value *, access, &stream->accesses)
        if (access->operation.lanes) return false;
    return stream->motion == MOTION_AFFINE && stream->element_size && stream->accesses.count > 1 &&
           cannot_wrap(loop, stream->place.address);
}

static void remark_carried(const Value *load) {
    remark(load->block->function, true, load->location, NULL, "this value comes from the previous trip in a register");
}

/* The last access of a trip to the bytes that this load reads in the next, unless its own trip stores them first. */
static Value *earlier_access(const Stream *stream, const Value *load, int64_t step) {
    Value *source = NULL;
    bool is_past = false;
    FOR_EACH (Value *, access, &stream->accesses) {
        is_past |= access == load;
        if (!is_past && access->immediate == load->immediate) return NULL;
        if (access->immediate == load->immediate + step) source = access;
    }
    return source;
}

/* Loads go in the order of the walk, so that each is handed on before it is replaced itself. */
static bool carry_along_stream(Builder *builder, const Loop *loop, const Stream *stream) {
    builder_move(builder, loop_preheader(loop), loop_preheader(loop)->last);
    const Value *step = build_step(builder, loop, stream->place.address);
    if (!value_is(step, OP_CONSTANT) || !step->bits || llabs(constant_signed(step)) >= stream->place.size) return false;
    for (unsigned carried = 0;; carried++) {
        Value *load = NULL;
        FOR_EACH (Value *, access, &stream->accesses)
            if (access->block && value_is(access, OP_LOAD) && earlier_access(stream, access, constant_signed(step)) &&
                (!load || (access->immediate < load->immediate) == (constant_signed(step) > 0)))
                load = access;
        if (!load || carried == MAX_CARRIED) return carried;
        remark_carried(load);
        carry_in_register(builder, loop, load, earlier_access(stream, load, constant_signed(step)));
    }
}

/* Whether `later` is, in the next trip, what `now` is in this one. */
static bool lags_behind(const Loop *loop, const Value *later, const Value *now, unsigned depth) {
    if (loop_is_invariant(loop, later)) return later == now;
    if (value_is(later, OP_PHI))
        return later->block == loop->header && phi_operand_from(later, loop_latch(loop)) == now;
    if (!depth || !opcode_has(value_opcode(later), IS_PURE) || later->operand_count > 2 ||
        !operation_equal(&later->operation, &now->operation))
        return false;
    for (uint32_t i = 0; i < later->operand_count; i++)
        if (!lags_behind(loop, operand(later, i), operand(now, i), depth - 1)) return false;
    return true;
}

/* For an index that trails another, as around a polygon: for (i = 0, k = n - 1; i < n; k = i++). */
static bool carry_to_trailing_stream(Builder *builder, const Loop *loop, const Stream *trailing,
                                     const Stream *leading) {
    if (trailing->stores || leading->stores ||
        !lags_behind(loop, trailing->place.address, leading->place.address, MAX_ADDRESS_DEPTH))
        return false;
    bool changed = false;
    FOR_EACH (Value *, load, &trailing->accesses)
        FOR_EACH (Value *, source, &leading->accesses) {
            if (!load->block || !source->block || load->immediate != source->immediate ||
                !operation_equal(&load->operation, &source->operation))
                continue;
            remark_carried(load);
            carry_in_register(builder, loop, load, source);
            changed = true;
        }
    return changed;
}

static bool carry_without_checks(Pass *pass, const Loop *loop, const Streams *streams) {
    StreamList unshared = {0};
    FOR_EACH (Stream *, stream, &streams->list)
        if (stream->motion != MOTION_FIXED && is_left_alone(pass->function, streams, stream))
            vector_push(pass->arena, &unshared, stream);
    bool changed = false;
    FOR_EACH (const Stream *, stream, &unshared) {
        FOR_EACH (const Stream *, leading, &unshared)
            if (leading != stream) changed |= carry_to_trailing_stream(&pass->builder, loop, stream, leading);
    }
    if (changed) return true;
    FOR_EACH (const Stream *, stream, &unshared)
        if (walks_by_elements(loop, stream)) changed |= carry_along_stream(&pass->builder, loop, stream);
    return changed;
}

static bool carry_between_streams(Pass *pass, Copier *copier, const Loop *loop, const Counter *counter,
                                  const Streams *streams) {
    RecurrenceList found = find_recurrences(pass, loop, streams);
    if (!found.count) return false;
    close_loop(pass, loop);
    Checks checks = begin_checks(pass, loop, counter, LEAST_COUNTED_TRIPS);
    FOR_EACH (Recurrence, recurrence, &found) check_recurrence(&checks, &streams->list, &recurrence);
    add_fallback(&checks, copier);
    FOR_EACH (Recurrence, recurrence, &found) {
        if (!recurrence.load->block) continue;
        remark(pass->function, true, recurrence.load->location, NULL,
               "this value comes from the previous trip in a register, after a check for overlap");
        carry_in_register(&pass->builder, loop, recurrence.load, recurrence.store);
    }
    return true;
}

static bool carry_stores_in(Pass *pass, Copier *copier, const Loop *loop) {
    Counter counter;
    if (!loop->is_innermost || !can_version(pass, loop, MAX_VERSIONED_SIZE) || !find_counter(loop, &counter))
        return false;
    Streams streams = find_streams(pass, loop, &loop->blocks);
    if (counter.other || loop_contents(loop).exit_count != 1 || !streams.is_complete ||
        streams.list.count > MAX_STREAMS)
        return false;
    return carry_between_streams(pass, copier, loop, &counter, &streams) || carry_without_checks(pass, loop, &streams);
}

bool carry_stores(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena};
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) changed |= carry_stores_in(pass, &copier, loop);
    return changed;
}
