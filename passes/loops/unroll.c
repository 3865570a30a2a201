/* Replaces a loop whose trip count is constant by that many copies of its body. Every thread runs the same copy in the
 * same trip, so barriers and warp operations may be among what is copied. */
#include "ir/analysis/values/alias.h"
#include "passes/edit/copier.h"
#include "passes/edit/edges.h"
#include "passes/loops/simulate.h"

/* Bounds on the size of all the copies together. */
enum { PLAIN_BUDGET = 400, TILE_BUDGET = 2600, SLOT_BUDGET = 2000, PRAGMA_BUDGET = 60000, FUNCTION_BUDGET = 400000 };
enum { CACHE_BUDGET = 16000 }; /* for a bare #pragma unroll: larger code overflows the instruction caches */
enum { SMALL_TRIP = 64, MAX_PLAIN_TRIPS = 64, MAX_SLOT_TRIPS = 128, MAX_TABLE_TRIPS = 256, MAX_PRAGMA_TRIPS = 8192 };
enum { LEAST_RELOADED_TRIPS = 4, MAX_ADDRESS_DEPTH = 4 };

typedef struct Unroller {
    const Loop *loop;
    Simulation simulation;
    uint32_t trip;
} Unroller;

static Block *choose_by_trip(Copier *copier, const Block *block) {
    const Unroller *unroller = copier->client;
    bool is_last = unroller->trip == unroller->simulation.trips;
    if (block != unroller->simulation.exiting || !(is_last || unroller->simulation.is_exact)) return NULL;
    Block *exit = loop_exit_of(unroller->loop, block);
    return is_last ? exit : block->successors[!successor_index(block, exit)];
}

/* The trips that run the body: when the header holds the test, the last visit to it is not one. */
static uint32_t full_trips(const Loop *loop, const Simulation *simulation) {
    return simulation->trips - (simulation->exiting == loop->header && loop->header != loop_latch(loop));
}

/* Whether the loop loads from the space, and does nothing so slow that it would hide the gain from unrolling. */
static bool works_in(const Loop *loop, Space space) {
    bool loads = false;
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block) {
            if (opcode_has(value_opcode(value), IS_EXPENSIVE) || value->operation.space == SPACE_GLOBAL) return false;
            loads |= value_is(value, OP_LOAD) && value->operation.space == space;
        }
    return loads;
}

/* Over a tile in shared memory, constant offsets let neighbouring trips share wide loads. */
static bool works_on_tile(const Loop *loop) {
    return works_in(loop, SPACE_SHARED);
}

/* At a constant address, constant memory is an operand of the instruction that uses it, and takes no load. */
static bool works_on_table(const Loop *loop, const Simulation *simulation) {
    return simulation->indexes_table && loop->is_innermost && works_in(loop, SPACE_CONSTANT);
}

/* Nothing has been hoisted yet. */
static bool is_same_in_every_trip(const Loop *loop, const Value *value, unsigned depth) {
    if (loop_is_invariant(loop, value)) return true;
    if (!depth || value_is(value, OP_PHI) || !opcode_has(value_opcode(value), IS_PURE)) return false;
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (!is_same_in_every_trip(loop, operand(value, i), depth - 1)) return false;
    return true;
}

/* Whether the address comes from a pointer that every trip loads from the same place, as in `rows[r][i]`. */
static bool follows_reloaded_pointer(const Loop *loop, const Value *address) {
    for (unsigned depth = 0; depth < MAX_ADDRESS_DEPTH && value_is(address, OP_POINTER_ADD); depth++)
        address = operand(address, 0);
    return value_is(address, OP_LOAD) && is_plain_access(address) && address->operation.space <= SPACE_GLOBAL &&
           !loop_is_invariant(loop, address) && is_same_in_every_trip(loop, operand(address, 0), MAX_ADDRESS_DEPTH);
}

/* Straight code would load the pointer again after each store through it. In a loop, `reloads` loads it once. */
static bool is_better_as_loop(const Pass *pass, const Loop *loop, uint32_t trips) {
    if (pass->options->level < 3 || trips < LEAST_RELOADED_TRIPS) return false;
    FOR_EACH (Block *, block, &loop->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_is(value, OP_STORE) && follows_reloaded_pointer(loop, operand(value, 0))) return true;
    return false;
}

static bool is_worth_unrolling(const Pass *pass, const Loop *loop, const Simulation *simulation) {
    uint32_t trips = full_trips(loop, simulation), wish = loop->header->unroll;
    uint64_t size = (uint64_t)trips * simulation->size;
    if (trips <= 1) return true;
    if (pass->function->value_count > FUNCTION_BUDGET) return false;
    if (wish == UNROLL_FULLY && !simulation->indexes_slot) return size <= CACHE_BUDGET;
    if (wish != UNROLL_DEFAULT) return wish >= trips && size <= PRAGMA_BUDGET;
    if (simulation->indexes_slot && trips <= MAX_SLOT_TRIPS && size <= SLOT_BUDGET) return true;
    if (trips <= MAX_TABLE_TRIPS && size <= TILE_BUDGET && works_on_table(loop, simulation)) return true;
    /* The stages of a sorting network or a transform, whose inner loops unroll in turn. */
    if (simulation->starts_inner_loop && size * trips <= TILE_BUDGET * 2 && works_on_tile(loop)) return true;
    return loop->is_innermost && trips <= MAX_PLAIN_TRIPS && !is_better_as_loop(pass, loop, trips) &&
           (size <= PLAIN_BUDGET || (size <= TILE_BUDGET && works_on_tile(loop)));
}

static void unroll_fully(Pass *pass, Copier *copier, const Loop *loop, Simulation simulation) {
    Block *preheader = loop_preheader(loop);
    close_loop(pass, loop);
    Unroller unroller = {.loop = loop, .simulation = simulation, .trip = 1};
    copier->client = &unroller;
    copier_begin(copier, &loop->blocks);
    copier_enter_loop(copier, loop, preheader);
    block_drop_terminator(preheader);
    builder_move(&pass->builder, preheader, NULL);
    while (copy_trip(copier, loop)) unroller.trip++;
    /* Later loops must not meet the original's edges at their preheaders. */
    FOR_EACH (Block *, block, &loop->blocks) block_drop_terminator(block);
}

/* Each copy keeps its exits, and trip n always runs copy n modulo the factor, so this suits any loop at all. */
static void unroll_with_exits(Pass *pass, Copier *copier, const Loop *loop, uint32_t factor) {
    Block *preheader = loop_preheader(loop);
    close_loop(pass, loop);
    copier_begin(copier, &loop->blocks);
    copier_enter_loop(copier, loop, preheader);
    block_drop_terminator(preheader);
    builder_move(&pass->builder, preheader, NULL);
    Block *header = copier_open_loop(copier, loop, loop->header->label);
    header->unroll = UNROLL_NEVER;
    while (factor && copy_trip(copier, loop)) factor--;
    if (!factor) {
        build_jump(&pass->builder, header);
        copier_close_loop(copier, loop, header);
    }
    FOR_EACH (Block *, block, &loop->blocks) block_drop_terminator(block);
}

bool unroll_as_asked(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    Copier copier = {.builder = &pass->builder, .arena = pass->arena};
    Map changed = {0};
    FOR_EACH (Loop *, loop, &loops) {
        uint32_t factor = loop->header->unroll;
        if (map_get_pointer(&changed, loop) || factor <= UNROLL_NEVER || factor == UNROLL_FULLY) continue;
        if ((uint64_t)factor * blocks_size(&loop->blocks) > PRAGMA_BUDGET ||
            pass->function->value_count > FUNCTION_BUDGET)
            continue;
        remark(pass->function, true, loop_location(loop), NULL, "loop unrolled %u times, each copy with its own exits",
               factor);
        unroll_with_exits(pass, &copier, loop, factor);
        mark_nest_changed(pass, &changed, loop);
    }
    return changed.count;
}

typedef struct Choice {
    const Loop *loop;
    Simulation simulation;
} Choice;

/* Loops that index a local array go in a round of their own, so that large ones are copied with it in registers. */
bool unroll_loops(Pass *pass) {
    LoopList loops = prepare_loops(pass);
    VECTOR(Choice) choices = {0};
    Map changed = {0};
    bool frees_slot = false;
    FOR_EACH (Loop *, loop, &loops) {
        uint32_t wish = loop->header->unroll;
        if (map_get_pointer(&changed, loop) || wish == UNROLL_NEVER) continue;
        Simulation simulation = simulate_loop(pass, loop, wish ? MAX_PRAGMA_TRIPS : MAX_TABLE_TRIPS + 1);
        if (!simulation.exiting || !is_worth_unrolling(pass, loop, &simulation)) continue;
        vector_push(pass->arena, &choices, (Choice){loop, simulation});
        mark_nest_changed(pass, &changed, loop);
        frees_slot |= simulation.indexes_slot;
    }

    Copier copier = {.builder = &pass->builder, .arena = pass->arena, .choose = choose_by_trip};
    FOR_EACH (Choice, choice, &choices) {
        bool can_wait = frees_slot && !choice.simulation.indexes_slot && choice.simulation.size > SMALL_TRIP;
        if (can_wait || !is_worth_unrolling(pass, choice.loop, &choice.simulation)) continue;
        remark(pass->function, true, loop_location(choice.loop), NULL, "loop unrolled fully: %u trips",
               full_trips(choice.loop, &choice.simulation));
        unroll_fully(pass, &copier, choice.loop, choice.simulation);
    }
    return choices.count;
}
