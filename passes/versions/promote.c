/* Keeps memory at a fixed address in registers while a loop runs: accumulators, and state behind a pointer.
 *
 * That is right if nothing else in the loop touches those bytes and the loop does not synchronize, since another thread
 * that touched them meanwhile would be in a data race. What cannot be proved is checked before the loop, and a copy of
 * it as written runs when the check fails. Where another access may read the bytes and no check can tell, the
 * stores stay and only the loads go. */
#include "ir/analysis/flow/dominance.h"
#include "ir/ssa.h"
#include "passes/checks/streams.h"
#include "passes/edit/access.h"
#include "passes/edit/edges.h"
#include "passes/versions/registers.h"

enum { MAX_CHECKS = 40, MAX_REGISTERS = 24, MAX_VERSIONED_SIZE = 600, MAX_USES_SEARCHED = 32 };

typedef struct Cell {
    int64_t offset;
    Operation access; /* of this one element */
    SsaVariable *variable;
    SsaVariable *is_dirty; /* unless every trip stores it */
    bool is_stored, is_always_stored;
} Cell;

typedef struct Candidate {
    const Stream *stream;
    VECTOR(Cell) cells;
    bool keeps_stores;
} Candidate;

typedef struct StreamPair {
    const Stream *a, *b;
} StreamPair;

typedef struct Promoter {
    Pass *pass;
    const Loop *loop;
    Streams streams;
    Counter counter;
    bool can_check, is_counted;
    VECTOR(Candidate) candidates;
    VECTOR(StreamPair) pairs;
    uint32_t registers;
} Promoter;

static Cell *find_cell(const Candidate *candidate, int64_t offset) {
    for (uint32_t i = 0; i < candidate->cells.count; i++)
        if (candidate->cells.items[i].offset == offset) return &candidate->cells.items[i];
    return NULL;
}

/* An access before the loop counts only if nothing can have handed the bytes to another thread since. */
static bool is_sure_to_run(const Loop *loop, const Block *block) {
    if (loop_contains(loop, block)) return loop_always_runs(loop, block);
    bool is_new = block->index && !block->dominator;
    return !is_new && !(block->function->properties & (ORDERS_MEMORY | HAS_EFFECT)) &&
           block_dominates(block, loop->header);
}

/* Whether the program is sure to have touched these bytes by the end of the first trip, so that loading them is safe.
 */
static bool is_safe_to_load(const Loop *loop, const Stream *stream, int64_t offset) {
    const Use *use = stream->place.address->uses;
    for (unsigned i = 0; use && i < MAX_USES_SEARCHED; use = use->next, i++) {
        const Value *access = use->user;
        if (!is_plain_access(access) || use_index(use) || offset < access->immediate) continue;
        if (offset < access->immediate + access_size(&access->operation) && is_sure_to_run(loop, access->block))
            return true;
    }
    return false;
}

static bool find_cells(const Promoter *promoter, Candidate *candidate) {
    FOR_EACH (Value *, access, &candidate->stream->accesses) {
        bool is_store = value_is(access, OP_STORE), always_runs = loop_always_runs(promoter->loop, access->block);
        for (unsigned lane = 0; lane < access_lanes(&access->operation); lane++) {
            int64_t offset = access->immediate + lane * access_element_size(&access->operation);
            if (!find_cell(candidate, offset)) {
                if (!always_runs && !is_safe_to_load(promoter->loop, candidate->stream, offset)) return false;
                vector_push(promoter->pass->arena, &candidate->cells,
                            (Cell){offset, element_access(access, lane), .variable = NULL});
            }
            Cell *cell = find_cell(candidate, offset);
            cell->is_stored |= is_store;
            cell->is_always_stored |= is_store && always_runs;
        }
    }
    return true;
}

static bool is_paired(const Promoter *promoter, const Stream *a, const Stream *b) {
    FOR_EACH (StreamPair, pair, &promoter->pairs)
        if (pair.a == b && pair.b == a) return true;
    return false;
}

static bool can_check_against(const Promoter *promoter, const Stream *stream, const Stream *other) {
    /* A copy of a whole nest is not worth saving an access that runs between its inner loops. */
    bool is_hot = false;
    FOR_EACH (Value *, access, &stream->accesses) is_hot |= access->block->loop->is_innermost;
    return promoter->can_check && is_hot && can_check_apart(stream, other) &&
           (promoter->is_counted || !needs_trip_count(other));
}

/* Returns why the stream stays in memory, or NULL. */
static const char *examine(Promoter *promoter, Candidate *candidate) {
    const Stream *stream = candidate->stream;
    const Function *function = promoter->pass->function;
    if (stream_is_disturbed(function, &promoter->streams, stream)) return "the loop synchronizes or calls a function";
    if (!stream->is_regular) return "it is atomic, or accessed in pieces of different sizes";
    if (!find_cells(promoter, candidate)) return "the loop may never access it";
    if (promoter->registers + candidate->cells.count > MAX_REGISTERS) return "it would take too many registers";
    FOR_EACH (const Stream *, other, &promoter->streams.list) {
        if (!streams_conflict(function, stream, other) || can_check_against(promoter, stream, other)) continue;
        if (other->stores) return "a store in the loop may overlap it, and no check can tell";
        candidate->keeps_stores = true;
    }
    FOR_EACH (const Stream *, other, &promoter->streams.list)
        if (streams_conflict(function, stream, other) && (other->stores || !candidate->keeps_stores) &&
            !is_paired(promoter, stream, other))
            vector_push(promoter->pass->arena, &promoter->pairs, (StreamPair){stream, other});
    return promoter->pairs.count > MAX_CHECKS ? "it would take too many checks" : NULL;
}

static void choose_candidates(Promoter *promoter) {
    FOR_EACH (const Stream *, stream, &promoter->streams.list) {
        if (stream->motion != MOTION_FIXED || stream->place.is_read_only) continue;
        Candidate candidate = {.stream = stream};
        uint32_t pair_count = promoter->pairs.count;
        const char *reason = examine(promoter, &candidate);
        if (reason && stream->loads && stream->stores && !promoter->loop->header->is_cold)
            remark(promoter->pass->function, false, stream->accesses.items[0]->location, NULL,
                   "this location stays in memory during the loop: %s", reason);
        if (reason || (candidate.keeps_stores && !stream->loads)) {
            promoter->pairs.count = pair_count;
            continue;
        }
        promoter->registers += candidate.cells.count;
        vector_push(promoter->pass->arena, &promoter->candidates, candidate);
    }
}

/* Leaves the loop itself as the version that runs when the checks hold. */
static void version_loop(Promoter *promoter, Copier *copier) {
    Pass *pass = promoter->pass;
    const Loop *loop = promoter->loop;
    close_loop(pass, loop);
    Checks checks = begin_checks(pass, loop, promoter->is_counted ? &promoter->counter : NULL, LEAST_COUNTED_TRIPS);
    FOR_EACH (StreamPair, pair, &promoter->pairs) require(&checks, build_are_apart(&checks, pair.a, pair.b));
    add_fallback(&checks, copier);
}

static void rewrite_access(Builder *builder, SsaBuilder *ssa, const Candidate *candidate, Value *access) {
    builder_move(builder, access->block, access);
    builder->location = access->location;
    Value *lanes[MAX_LANES];
    for (unsigned lane = 0; lane < access_lanes(&access->operation); lane++) {
        const Cell *cell = find_cell(candidate, access->immediate + lane * access_element_size(&access->operation));
        if (value_is(access, OP_STORE) && cell->is_dirty)
            ssa_write(ssa, cell->is_dirty, access->block, build_predicate(builder, true));
        if (value_is(access, OP_LOAD))
            lanes[lane] = build_bytes_as(builder, &access->operation, ssa_read(ssa, cell->variable, access->block), 0);
        else
            ssa_write(ssa, cell->variable, access->block,
                      build_bitcast(builder, cell->access.source, operand(access, 1 + lane)));
    }
    if (value_is(access, OP_LOAD))
        replace_load(access, lanes);
    else if (!candidate->keeps_stores)
        value_remove(access);
}

static void load_cells(Promoter *promoter, SsaBuilder *ssa, const Candidate *candidate) {
    Builder *builder = &promoter->pass->builder;
    Block *preheader = loop_preheader(promoter->loop);
    Location location = candidate->stream->accesses.items[0]->location;
    if (!promoter->loop->header->is_cold)
        remark(builder->function, true, location, NULL, "this location is kept in a register during the loop%s%s",
               candidate->keeps_stores ? ", though still stored" : "",
               promoter->pairs.count ? ", after a check for overlap" : "");
    builder_move(builder, preheader, preheader->last);
    builder->location = location;
    for (Cell *cell = candidate->cells.items; cell < candidate->cells.items + candidate->cells.count; cell++) {
        cell->variable = ssa_new_variable(ssa, cell->access.source, NULL);
        ssa_write(ssa, cell->variable, preheader,
                  build_load(builder, cell->access, candidate->stream->place.address, cell->offset));
        if (candidate->keeps_stores || !cell->is_stored || cell->is_always_stored) continue;
        cell->is_dirty = ssa_new_variable(ssa, IR_PREDICATE, NULL);
        ssa_write(ssa, cell->is_dirty, preheader, build_predicate(builder, false));
    }
}

/* In program order, so that a load has been replaced before a store hands its value to a cell. */
static void rewrite_accesses(const Promoter *promoter, SsaBuilder *ssa) {
    Arena *arena = promoter->pass->arena;
    Map owners = {0};
    ValueList accesses = {0};
    for (const Candidate *candidate = promoter->candidates.items;
         candidate < promoter->candidates.items + promoter->candidates.count; candidate++)
        FOR_EACH (Value *, access, &candidate->stream->accesses) map_put_pointer(arena, &owners, access, candidate);
    FOR_EACH (Block *, block, &promoter->loop->blocks)
        FOR_EACH_VALUE (value, block)
            if (map_get_pointer(&owners, value)) vector_push(arena, &accesses, value);
    FOR_EACH (Value *, access, &accesses)
        rewrite_access(&promoter->pass->builder, ssa, map_get_pointer(&owners, access), access);
}

/* A store that the program would not have made could undo another thread's. */
static void store_cells(Builder *builder, SsaBuilder *ssa, const Candidate *candidate, Block *exit) {
    FOR_EACH (Cell, cell, &candidate->cells) {
        if (!cell.is_stored || candidate->keeps_stores) continue;
        Block *rest = cell.is_dirty ? block_new(builder->function, NULL) : NULL;
        if (rest) continue_if(builder, ssa_read(ssa, cell.is_dirty, exit), rest);
        build_store(builder, cell.access, candidate->stream->place.address, cell.offset,
                    ssa_read(ssa, cell.variable, exit));
        if (rest) continue_in(builder, rest);
    }
}

static bool promote_in(Pass *pass, Copier *copier, const Loop *loop) {
    Promoter promoter = {.pass = pass, .loop = loop, .streams = find_writable_streams(pass, loop)};
    if (!promoter.streams.is_complete) return false;
    promoter.can_check = can_version(pass, loop, MAX_VERSIONED_SIZE);
    promoter.is_counted = find_counter(loop, &promoter.counter);
    choose_candidates(&promoter);
    if (!promoter.candidates.count || (!loop->header->is_cold && !reserve_registers(pass, promoter.registers)))
        return false;
    if (promoter.pairs.count) version_loop(&promoter, copier);

    SsaBuilder ssa;
    ssa_initialize(&ssa, pass->function, pass->arena);
    FOR_EACH (Candidate, candidate, &promoter.candidates) load_cells(&promoter, &ssa, &candidate);
    rewrite_accesses(&promoter, &ssa);
    FOR_EACH (Block *, block, &loop->blocks) {
        const Block *target = loop_exit_of(loop, block);
        if (!target) continue;
        Block *exit = block_split_edge(block, successor_index(block, target)), *rest = split_before(pass, exit->last);
        FOR_EACH (Candidate, candidate, &promoter.candidates) store_cells(&pass->builder, &ssa, &candidate, exit);
        build_jump(&pass->builder, rest);
    }
    ssa_finish(&ssa);
    return true;
}

/* Outer loops come first, where a check is made least often. The loops inside one that changed wait for the next round.
 */
bool promote_memory(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena};
    Map changed = {0};
    while (loops.count) {
        const Loop *loop = vector_pop(&loops);
        if ((loop->parent && map_get_pointer(&changed, loop->parent)) || promote_in(pass, &copier, loop))
            map_put_pointer(pass->arena, &changed, loop, loop);
    }
    return changed.count;
}
