/* Hoists the pointers and limits that a loop loads again in every trip:
 *
 *     for (i = 0; i < v->size; i++) v->data[i] = 0;
 *
 * Whether the loop's stores miss them depends on their own values. So they are assumed not to change, which makes the
 * stores' spans known, and those are checked against them. If they miss, no trip is the first to change one. */

#include "passes/checks/streams.h"

enum { MAX_VERSIONED_SIZE = 400, MAX_LOADS = 12, MAX_CHECKS = 24 };

/* A value that is hoisted on trust, and where it came from. */
typedef struct Move {
    Value *value, *before;
} Move;

typedef struct Assumption {
    Pass *pass;
    const Loop *loop;
    VECTOR(Move) moves;
    StreamList loads;
    Map is_moved;
} Assumption;

static bool depends_on_moved(const Assumption *assumption, const Value *value) {
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (map_get_pointer(&assumption->is_moved, operand(value, i))) return true;
    return false;
}

/* A pointer that is loaded early must not be followed if a store before it might have set it. */
static bool can_assume(const Assumption *assumption, const Value *value, bool has_stored) {
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!loop_is_invariant(assumption->loop, operand(value, i))) return false;
    if (opcode_has(value_opcode(value), IS_PURE)) return depends_on_moved(assumption, value);
    return value_is(value, OP_LOAD) && is_plain_access(value) && type_is_integer(value_type(value)) &&
           assumption->loads.count < MAX_LOADS && !(has_stored && depends_on_moved(assumption, value)) &&
           loop_always_runs(assumption->loop, value->block);
}

static bool is_stored_in_loop(const Loop *loop, const Value *load) {
    const Place place = access_place(load);
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (store, block) {
            if (!value_is(store, OP_STORE) || operand(store, 0) != place.address) continue;
            Place written = access_place(store);
            if (places_may_overlap(block->function, &place, &written)) return true;
        }
    return false;
}

static void hoist_on_trust(Assumption *assumption) {
    Arena *arena = assumption->pass->arena;
    Block *preheader = loop_preheader(assumption->loop);
    bool has_stored = false;
    FOR_EACH (Block *, block, &assumption->loop->blocks)
        FOR_EACH_VALUE (value, block) {
            has_stored |= value_may_write(value);
            if (!can_assume(assumption, value, has_stored) ||
                (value_is(value, OP_LOAD) && is_stored_in_loop(assumption->loop, value))) {
                continue;
            }
            if (value_is(value, OP_LOAD)) {
                Stream *load = NEW(arena, Stream);
                *load = (Stream){
                    .place = access_place(value), .loads = true, .element_size = access_size(&value->operation)};
                vector_push(arena, &assumption->loads, load);
            }
            vector_push(arena, &assumption->moves, (Move){value, value->next});
            map_put_pointer(arena, &assumption->is_moved, value, value);
            value_insert(value, preheader, preheader->last);
        }
}

static void move_back(const Assumption *assumption) {
    for (uint32_t i = assumption->moves.count; i--;) {
        Move move = assumption->moves.items[i];
        value_insert(move.value, move.before->block, move.before);
    }
}

static bool can_check(const Assumption *assumption, const Streams *streams, bool is_counted) {
    const Function *function = assumption->pass->function;
    uint32_t count = 0;
    FOR_EACH (const Stream *, load, &assumption->loads) {
        if (stream_is_disturbed(function, streams, load)) return false;
        FOR_EACH (const Stream *, other, &streams->list) {
            if (!streams_conflict(function, load, other)) continue;
            if (!can_check_apart(load, other) || (!is_counted && needs_trip_count(other))) return false;
            count++;
        }
    }
    return streams->is_complete && count && count <= MAX_CHECKS;
}

/* `promote` hoists other loads, and makes all its checks at once. This is for those that it cannot see past. */
static bool is_needed(const Loop *loop, const Streams *streams, bool is_counted) {
    Counter counter;
    FOR_EACH (const Stream *, stream, &streams->list)
        if (stream->motion <= MOTION_AFFINE && !is_affine(loop, stream->place.address)) return true;
    return is_counted && !find_counter(loop, &counter);
}

/* The assumed values get their places before the checks, which use them. The fallback is copied with them in the loop.
 */
static void version_loop(Assumption *assumption, Copier *copier, const Streams *streams, const Counter *counter) {
    Pass *pass = assumption->pass;
    Checks checks = begin_checks(pass, assumption->loop, counter, LEAST_COUNTED_TRIPS);
    FOR_EACH (const Stream *, load, &assumption->loads)
        FOR_EACH (const Stream *, other, &streams->list)
            if (streams_conflict(pass->function, load, other)) require(&checks, build_are_apart(&checks, load, other));

    const Value *last = vector_last(&assumption->moves).value;
    const Block *home = last->block;
    Value *anchor = last->next; /* none if every check has folded to a constant */
    move_back(assumption);
    add_fallback(&checks, copier);
    if (!anchor) anchor = home->last;
    FOR_EACH (Move, move, &assumption->moves) value_insert(move.value, anchor->block, anchor);
}

static bool hoist_reloads_in(Pass *pass, Copier *copier, const Loop *loop) {
    Assumption assumption = {.pass = pass, .loop = loop};
    if (!loop->is_innermost || !can_version(pass, loop, MAX_VERSIONED_SIZE)) return false;
    hoist_on_trust(&assumption);
    if (!assumption.moves.count) return false;
    Counter counter;
    bool is_counted = find_counter(loop, &counter);
    Streams streams = find_streams(pass, loop, &loop->blocks);
    bool is_possible = can_check(&assumption, &streams, is_counted);
    move_back(&assumption);
    if (!is_possible || !is_needed(loop, &streams, is_counted)) return false;

    remark(pass->function, true, loop_location(loop), NULL,
           "loop loads its pointers and limits once, after a check for overlap");
    close_loop(pass, loop);
    Block *preheader = loop_preheader(loop);
    FOR_EACH (Move, move, &assumption.moves) value_insert(move.value, preheader, preheader->last);
    version_loop(&assumption, copier, &streams, is_counted ? &counter : NULL);
    return true;
}

bool hoist_reloads(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena};
    bool changed = false;
    FOR_EACH (Loop *, loop, &loops) changed |= hoist_reloads_in(pass, &copier, loop);
    return changed;
}
