/* Gathers a loop's integer atomics in registers, and sends their totals when it ends.
 *
 * An atomic whose result is unused may be delayed and combined with others of its kind: integer operations give the
 * same total in any order, and in a loop that does not synchronize no thread can tell when they happened. The loop's
 * own accesses must not touch the target, which is checked beforehand.
 *
 * At a fixed address, each thread keeps its own total. A small table of counters is spread over the warp's registers,
 * one entry in 32 to each lane, and ballots of an index's bits tell each lane how many threads hit each of its entries.
 * That needs a whole warp in step, so it lasts only while all 32 threads go on; the loop as written does the rest. If
 * the table may be larger, an index beyond the counters is sent at once and ends that too. All this takes no shared
 * memory, so every launch that fits the plain kernel still fits. */
#include "ir/analysis/values/range.h"
#include "ir/ssa.h"
#include "passes/checks/streams.h"
#include "passes/edit/edges.h"
#include "passes/versions/registers.h"

enum {
    LANE_BITS = 5,
    MAX_INDEX_BITS = 8,
    MAX_COUNTERS = 1 << (MAX_INDEX_BITS - LANE_BITS),
    LEAST_TRIPS = 4,
    LEAST_TABLE_TRIPS = 8, /* sending a table takes as many atomics as these would */
    MAX_VERSIONED_SIZE = 300,
};

enum { NO_INDEX = -1, INDEX_BEYOND = -2 };

typedef struct Gatherer {
    Pass *pass;
    Copier *copier;
    const Loop *loop;
    Streams streams;
    const Stream *target;
    Stream delayed; /* the bytes whose atomics are delayed */
    Value *atomic;
    Counter counter;
    SsaBuilder ssa;

    /* For a table. */
    unsigned index_bits, element_bits;
    bool is_open;       /* its size is not known, so an index may lie beyond the counters */
    SsaVariable *index; /* of this trip's atomic, or one of the two marks */
    Value *goes_on;
} Gatherer;

static Opcode combining_opcode(const Value *atomic) {
    switch (value_opcode(atomic)) {
    case OP_ATOMIC_ADD: return OP_ADD;
    case OP_ATOMIC_MIN_S: return OP_MIN_S;
    case OP_ATOMIC_MIN_U: return OP_MIN_U;
    case OP_ATOMIC_MAX_S: return OP_MAX_S;
    case OP_ATOMIC_MAX_U: return OP_MAX_U;
    case OP_ATOMIC_AND: return OP_AND;
    case OP_ATOMIC_OR: return OP_OR;
    case OP_ATOMIC_XOR: return OP_XOR;
    default: return OP_UNDEFINED;
    }
}

static uint64_t identity_of(Opcode opcode, ValueType type) {
    if (opcode == OP_MIN_S || opcode == OP_MAX_S)
        return opcode == OP_MIN_S ? type_range(type).high : type_range(type).low;
    return opcode == OP_MIN_U || opcode == OP_AND ? UINT64_MAX : 0;
}

static Checks check_target(Gatherer *gatherer, uint32_t least_trips) {
    close_loop(gatherer->pass, gatherer->loop);
    Checks checks = begin_checks(gatherer->pass, gatherer->loop, &gatherer->counter, least_trips);
    FOR_EACH (const Stream *, other, &gatherer->streams.list)
        if (streams_conflict(gatherer->pass->function, gatherer->target, other))
            require(&checks, build_are_apart(&checks, &gatherer->delayed, other));
    return checks;
}

/* Sends the total unless it would change nothing, for then the program may never have touched the address. */
static void send_total(Gatherer *gatherer, Value *address, int64_t offset, Value *total, uint64_t identity) {
    Builder *builder = &gatherer->pass->builder;
    Block *send = block_new(builder->function, "send"), *rest = block_new(builder->function, NULL);
    build_branch(builder, build_with_constant(builder, OP_NE, total, identity), send, rest);
    builder_move(builder, send, NULL);
    build(builder, &(Recipe){gatherer->atomic->operation, gatherer->atomic->immediate + offset, NULL,
                             (Value *[]){address, total}, 2});
    build_jump(builder, rest);
    builder_move(builder, rest, NULL);
}

static void gather_in_thread(Gatherer *gatherer) {
    Pass *pass = gatherer->pass;
    Builder *builder = &pass->builder;
    Value *atomic = gatherer->atomic;
    Checks checks = check_target(gatherer, LEAST_TRIPS);
    add_fallback(&checks, gatherer->copier);

    Opcode opcode = combining_opcode(atomic);
    uint64_t identity = identity_of(opcode, value_type(atomic));
    SsaBuilder *ssa = &gatherer->ssa;
    SsaVariable *total = ssa_new_variable(ssa, value_type(atomic), NULL);
    ssa_write(ssa, total, loop_preheader(gatherer->loop), value_constant(pass->function, value_type(atomic), identity));
    builder_move(builder, atomic->block, atomic);
    ssa_write(ssa, total, atomic->block,
              build_binary(builder, opcode, ssa_read(ssa, total, atomic->block), operand(atomic, 1)));

    Block *latch = loop_latch(gatherer->loop),
          *way_out = block_split_edge(latch, successor_index(latch, loop_exit_of(gatherer->loop, latch)));
    Block *rest = split_before(pass, way_out->last);
    builder->location = atomic->location;
    send_total(gatherer, operand(atomic, 0), 0, ssa_read(ssa, total, way_out), identity);
    build_jump(builder, rest);
    value_remove(atomic);
}

static Value *whole_warp(Builder *builder) {
    return build_i32(builder, UINT32_MAX);
}

static Value *table_offset(const Gatherer *gatherer) {
    return operand(operand(gatherer->atomic, 0), 1);
}

static bool note_index(Copier *copier, Value *value) {
    Gatherer *gatherer = copier->client;
    if (value != gatherer->atomic) return false;
    Builder *builder = copier->builder;
    Value *offset = copy_of(copier, table_offset(gatherer));
    Value *index =
        build_with_constant(builder, OP_SHR_U, build_unary(builder, OP_TRUNCATE, offset), gatherer->element_bits);
    if (gatherer->is_open) {
        Value *is_beyond = build_binary(
            builder, OP_LE_U, build_i64(builder, (uint64_t)1 << (MAX_INDEX_BITS + gatherer->element_bits)), offset);
        Block *rest = block_new(builder->function, NULL);
        continue_if(builder, is_beyond, rest);
        copy_value(copier, value);
        continue_in(builder, rest);
        index = build_select(builder, is_beyond, build_i32(builder, INDEX_BEYOND), index);
    }
    ssa_write(&gatherer->ssa, gatherer->index, builder->block, index);
    return true;
}

static Block *stay_in_loop(Copier *copier, const Block *block) {
    const Gatherer *gatherer = copier->client;
    return block == loop_latch(gatherer->loop) ? gatherer->loop->header : NULL;
}

/* Tested as a sign. ptxas turns masks of one value into a single instruction that sets all seven predicate registers,
 * and then fails to allocate any other. */
static Value *build_has_bit(Builder *builder, Value *value, unsigned bit) {
    return build_with_constant(builder, OP_LT_S, build_with_constant(builder, OP_SHL, value, 31 - bit), 0);
}

/* Counter r of lane l counts the entry 32 * r + l. */
static void count_hits(Gatherer *gatherer, SsaVariable *const *counters) {
    Builder *builder = &gatherer->pass->builder;
    Value *index = ssa_read(&gatherer->ssa, gatherer->index, builder->block), *lane = build_nullary(builder, OP_LANE);
    Value *hits[MAX_COUNTERS] = {build_binary(
        builder, OP_BALLOT, build_binary(builder, OP_LE_S, build_i32(builder, 0), index), whole_warp(builder))};
    unsigned count = 1;
    for (unsigned bit = 0; bit < gatherer->index_bits; bit++) {
        Value *set = build_binary(builder, OP_BALLOT, build_has_bit(builder, index, bit), whole_warp(builder));
        if (bit < LANE_BITS) {
            Value *own = build_with_constant(builder, OP_AND, build_with_constant(builder, OP_SHR_U, lane, bit), 1);
            Value *flip = build_with_constant(builder, OP_ADD, own, UINT64_MAX);
            hits[0] = build_binary(builder, OP_AND, hits[0], build_binary(builder, OP_XOR, set, flip));
            continue;
        }
        for (unsigned i = 0; i < count; i++) {
            hits[count + i] = build_binary(builder, OP_AND, hits[i], set);
            hits[i] = build_binary(builder, OP_AND, hits[i], build_not(builder, set));
        }
        count *= 2;
    }
    for (unsigned i = 0; i < count; i++) {
        Value *before = ssa_read(&gatherer->ssa, counters[i], builder->block);
        ssa_write(&gatherer->ssa, counters[i], builder->block,
                  build_binary(builder, OP_ADD, before, build_unary(builder, OP_POPCOUNT, hits[i])));
    }
}

static void require_warp_in_step(Checks *checks, Value *table) {
    Builder *builder = checks->builder;
    /* A counter then stays below 2^32. */
    require(checks, build_with_constant(builder, OP_LT_U, checks->last_trip, 1 << 26));
    commit_checks(checks);
    require(checks, build_binary(builder, OP_EQ, build_nullary(builder, OP_ACTIVE_MASK), whole_warp(builder)));
    commit_checks(checks);
    require(checks,
            build_with_constant(builder, OP_NE, build_binary(builder, OP_MATCH_ALL, table, whole_warp(builder)), 0));
    commit_checks(checks);
}

static void send_counters(Gatherer *gatherer, SsaVariable *const *counters, unsigned count) {
    Builder *builder = &gatherer->pass->builder;
    Value *amount = operand(gatherer->atomic, 1), *totals[MAX_COUNTERS];
    builder->location = gatherer->atomic->location;
    Value *offset =
        build_with_constant(builder, OP_MUL_WIDE_U, build_nullary(builder, OP_LANE), 1U << gatherer->element_bits);
    Value *address = build_binary(builder, OP_POINTER_ADD, operand(operand(gatherer->atomic, 0), 0), offset);
    for (unsigned i = 0; i < count; i++) {
        Value *hits = ssa_read(&gatherer->ssa, counters[i], builder->block);
        totals[i] = build_binary(builder, OP_MUL,
                                 value_type(amount) == IR_I64 ? build_unary(builder, OP_EXTEND_U, hits) : hits, amount);
    }
    for (unsigned i = 0; i < count; i++)
        send_total(gatherer, address, (int64_t)i << (LANE_BITS + gatherer->element_bits), totals[i], 0);
    /* Whatever a thread does next comes after the atomics that others sent for it. */
    build_unary(builder, OP_WARP_SYNC, whole_warp(builder));
}

/* Hands a thread that has just finished a trip back to the loop as written, or to its exit. */
static void rejoin_loop(Gatherer *gatherer, Block *as_written) {
    Copier *copier = gatherer->copier;
    Builder *builder = copier->builder;
    const Loop *loop = gatherer->loop;
    Block *latch = loop_latch(loop), *exit = loop_exit_of(loop, latch), *entrance = block_split_edge(as_written, 0);
    FOR_EACH_PHI (phi, exit)
        value_append_operand(builder->function, phi, copy_of(copier, phi_operand_from(phi, latch)));
    FOR_EACH_PHI (phi, loop->header) {
        Value *merged =
            join_values(entrance, phi_operand_from(phi, entrance), copy_of(copier, phi_operand_from(phi, latch)));
        value_set_operand(phi, block_predecessor_index(loop->header, entrance), merged);
    }
    build_branch(builder, gatherer->goes_on, entrance, exit);
}

static void gather_in_warp(Gatherer *gatherer) {
    Builder *builder = &gatherer->pass->builder;
    Copier *copier = gatherer->copier;
    const Loop *loop = gatherer->loop;
    SsaBuilder *ssa = &gatherer->ssa;
    Checks checks = check_target(gatherer, LEAST_TABLE_TRIPS);
    require_warp_in_step(&checks, operand(operand(gatherer->atomic, 0), 0));

    unsigned count = 1U << (gatherer->index_bits - LANE_BITS);
    SsaVariable *counters[MAX_COUNTERS];
    for (unsigned i = 0; i < count; i++)
        ssa_write(ssa, counters[i] = ssa_new_variable(ssa, IR_I32, NULL), builder->block, build_i32(builder, 0));
    gatherer->index = ssa_new_variable(ssa, IR_I32, NULL);
    copier_begin(copier, &loop->blocks);
    copier_enter_loop(copier, loop, checks.otherwise);
    Block *header = copier_open_loop(copier, loop, "count"), *done = block_new(builder->function, NULL);
    header->unroll = UNROLL_NEVER;
    ssa_write(ssa, gatherer->index, header, build_i32(builder, NO_INDEX));
    copier->client = gatherer;
    copier->choose = stay_in_loop;
    copier->intercept = note_index;
    copy_blocks(copier, &loop->blocks);
    copier->choose = NULL;
    copier->intercept = NULL;

    builder_advance(builder, copier->continuation, NULL);
    count_hits(gatherer, counters);
    gatherer->goes_on = copy_of(copier, operand(loop_latch(loop)->last, 0));
    if (!gatherer->counter.stays_if) gatherer->goes_on = build_not(builder, gatherer->goes_on);
    Value *is_within =
        build_binary(builder, OP_NE, ssa_read(ssa, gatherer->index, builder->block), build_i32(builder, INDEX_BEYOND));
    Value *counts_on =
        gatherer->is_open ? build_binary(builder, OP_AND, gatherer->goes_on, is_within) : gatherer->goes_on;
    build_branch(builder, build_binary(builder, OP_VOTE_ALL, counts_on, whole_warp(builder)), header, done);
    builder_move(builder, done, NULL);
    send_counters(gatherer, counters, count);
    rejoin_loop(gatherer, checks.otherwise);
    copier_enter_loop(copier, loop, loop_latch(loop));
    copier_close_loop(copier, loop, header);
    loop->header->unroll = UNROLL_NEVER;
}

static bool is_table(Gatherer *gatherer) {
    const Value *atomic = gatherer->atomic, *address = operand(atomic, 0);
    Motion motion = gatherer->target->motion;
    if (motion < MOTION_BOUNDED || !value_is(address, OP_POINTER_ADD) ||
        !loop_is_invariant(gatherer->loop, operand(address, 0)))
        return false;
    if (!value_is(atomic, OP_ATOMIC_ADD) || !value_is(operand(atomic, 1), OP_CONSTANT) ||
        atomic->operation.space != SPACE_GLOBAL)
        return false;
    unsigned size = access_size(&atomic->operation);
    if (value_possible_bits(table_offset(gatherer)) & (size - 1)) return false;

    gatherer->element_bits = (unsigned)__builtin_ctz(size);
    Range offsets = value_range(table_offset(gatherer));
    gatherer->is_open = motion == MOTION_UNKNOWN || offsets.low < 0;
    gatherer->index_bits = gatherer->is_open ? MAX_INDEX_BITS : LANE_BITS;
    while (!gatherer->is_open && offsets.high >> (gatherer->element_bits + gatherer->index_bits))
        gatherer->index_bits++;
    if (gatherer->is_open) {
        gatherer->delayed.motion = MOTION_FIXED;
        gatherer->delayed.place.address = operand(address, 0);
        gatherer->delayed.place.size = size << MAX_INDEX_BITS;
    }
    return gatherer->index_bits <= MAX_INDEX_BITS;
}

static bool can_gather(Gatherer *gatherer) {
    const Stream *target = gatherer->target;
    gatherer->delayed = *target;
    if (target->accesses.count != 1 || combining_opcode(gatherer->atomic) == OP_UNDEFINED) return false;
    if (target->motion != MOTION_FIXED && !is_table(gatherer)) return false;
    FOR_EACH (const Stream *, other, &gatherer->streams.list)
        if (streams_conflict(gatherer->pass->function, target, other) && !can_check_apart(&gatherer->delayed, other))
            return false;
    return true;
}

static bool gather_atomics_in(Pass *pass, Copier *copier, const Loop *loop) {
    LoopContents contents = loop_contents(loop);
    Gatherer gatherer = {.pass = pass, .copier = copier, .loop = loop};
    if (!(contents.properties & IS_ATOMIC) || contents.exit_count != 1 || loop->header->unroll == UNROLL_NEVER)
        return false;
    if (!can_version(pass, loop, MAX_VERSIONED_SIZE) || !find_counter(loop, &gatherer.counter)) return false;
    gatherer.streams = find_streams(pass, loop, &loop->blocks);
    if (!gatherer.streams.is_complete || gatherer.streams.others.count) return false;
    FOR_EACH (const Stream *, stream, &gatherer.streams.list) {
        gatherer.target = stream;
        gatherer.atomic = gatherer.target->accesses.items[0];
        if (!can_gather(&gatherer)) continue;
        bool is_spread = gatherer.target->motion != MOTION_FIXED;
        if (is_spread && !reserve_registers(pass, 2 * MAX_COUNTERS + LANE_BITS)) return false;
        remark(pass->function, true, gatherer.atomic->location, NULL,
               "these atomics are totalled in each %s, and sent after the loop", is_spread ? "warp" : "thread");
        ssa_initialize(&gatherer.ssa, pass->function, pass->arena);
        (is_spread ? gather_in_warp : gather_in_thread)(&gatherer);
        ssa_finish(&gatherer.ssa);
        return true;
    }
    return false;
}

bool gather_atomics(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena, .keeps_paths = true};
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) changed |= loop->is_innermost && gather_atomics_in(pass, &copier, loop);
    return changed;
}
