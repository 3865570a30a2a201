/* Removes loads of what an earlier load or store has in a register, and stores that a later one overwrites.
 *
 * A walk down the dominator tree carries a bounded list of the accesses whose bytes are still current. At a join, the
 * blocks between it and its dominator strike out what they may change. */
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/values/alias.h"
#include "passes/edit/access.h"

enum { MAX_KNOWN = 96, MAX_BLOCKS_BETWEEN = 48, MAX_WRITES_BETWEEN = 48, MAX_PENDING_STORES = 16 };

/* Lists share their tails, and are never changed. */
typedef struct Known {
    const struct Known *next;
    Value *access;
    const Place *place;
} Known;

typedef struct BlockState {
    const Known *at_end;
    ValueList writers;
    uint32_t visit;
} BlockState;

typedef struct Eliminator {
    Pass *pass;
    BlockState *blocks; /* by index */
    Map read_only;      /* the latest load from each place that never changes, however far back */
    bool changed;
} Eliminator;

static const Known *with_access(Arena *arena, const Known *known, Value *access, const Place *place) {
    Known *added = arena_reserve(arena, sizeof *added);
    *added = (Known){known, access, place};
    return added;
}

static const Known *after_writer(Pass *pass, const Known *known, const Value *writer) {
    if (!known) return NULL;
    bool is_store = is_plain_access(writer);
    Place written = is_store ? access_place(writer) : (Place){0};
    const Known *kept[MAX_KNOWN], *tail = known;
    uint32_t count = 0, before_tail = 0, seen = 0;
    for (; known && seen < MAX_KNOWN; known = known->next, seen++) {
        if (is_store ? places_may_overlap(pass->function, &written, known->place)
                     : value_may_disturb(pass->function, writer, known->place))
            tail = known->next, before_tail = count;
        else
            kept[count++] = known;
    }
    /* What lies beyond the bound was not examined. Cutting well short of it makes room for a while. */
    if (known) tail = NULL, before_tail = count < MAX_KNOWN / 2 ? count : MAX_KNOWN / 2;
    while (before_tail--) tail = with_access(pass->arena, tail, kept[before_tail]->access, kept[before_tail]->place);
    return tail;
}

static const Known *known_on_entry(Eliminator *eliminator, Block *block) {
    const Known *known = block->dominator && block->index ? eliminator->blocks[block->dominator->index].at_end : NULL;
    if (block->predecessors.count == 1) return known;
    Block *between[MAX_BLOCKS_BETWEEN + 1] = {block};
    uint32_t count = 1, writes = 0;
    for (uint32_t i = 0; i < count && known; i++)
        FOR_EACH (Block *, predecessor, &between[i]->predecessors) {
            BlockState *state = &eliminator->blocks[predecessor->index];
            if (predecessor == block->dominator || state->visit == block->index) continue;
            state->visit = block->index;
            writes += state->writers.count;
            if (count > MAX_BLOCKS_BETWEEN || writes > MAX_WRITES_BETWEEN) return NULL;
            between[count++] = predecessor;
            FOR_EACH (Value *, writer, &state->writers) known = after_writer(eliminator->pass, known, writer);
        }
    return known;
}

/* One lane of the load, if it lies within one lane of an access that is known. */
static const Known *find_source(const Known *known, const Place *place, int64_t offset, unsigned size) {
    for (uint32_t seen = 0; known && seen < MAX_KNOWN; known = known->next, seen++) {
        const Place *source = known->place;
        if (source->address != place->address || source->space != place->space) continue;
        int64_t inside = offset - source->offset;
        unsigned element_size = access_element_size(&known->access->operation);
        if (inside >= 0 && inside < source->size && inside % element_size + size <= element_size) return known;
    }
    return NULL;
}

static bool forward_to_load(Builder *builder, const Known *known, Value *load, const Place *place) {
    unsigned size = access_element_size(&load->operation), count = access_lanes(&load->operation);
    const Known *sources[MAX_LANES];
    for (unsigned i = 0; i < count; i++) {
        sources[i] = find_source(known, place, place->offset + i * size, size);
        if (!sources[i]) return false;
    }
    builder_move(builder, load->block, load);
    builder->location = load->location;
    Value *lanes[MAX_LANES];
    for (unsigned i = 0; i < count; i++) {
        Value *source = sources[i]->access;
        unsigned inside = (unsigned)(place->offset + i * size - source->immediate);
        unsigned element_size = access_element_size(&source->operation), lane = inside / element_size;
        Value *bits = value_is(source, OP_STORE) ? operand(source, 1 + lane) : build_extract(builder, source, lane);
        lanes[i] = build_bytes_as(builder, &load->operation, bits, inside % element_size);
    }
    replace_load(load, lanes);
    return true;
}

static bool forward_read_only(Eliminator *eliminator, Value *load, const Place *place) {
    Pass *pass = eliminator->pass;
    uint64_t key = hash_mix(place->address->id + 1, (uint64_t)place->offset) >> 1;
    const Known *earlier = map_get(&eliminator->read_only, key);
    if (earlier && block_dominates(earlier->access->block, load->block) &&
        forward_to_load(&pass->builder, earlier, load, place))
        return true;
    map_put(pass->arena, &eliminator->read_only, key,
            (void *)with_access(pass->arena, NULL, load, arena_copy(pass->arena, place, sizeof *place)));
    return false;
}

static void remove_known_loads(Eliminator *eliminator, Block *block) {
    Pass *pass = eliminator->pass;
    const Known *known = known_on_entry(eliminator, block);
    for (Value *value = block->first, *next; value; value = next) {
        for (next = value->next; next && value_is(next, OP_EXTRACT);) next = next->next;
        if (value_may_write(value)) known = after_writer(pass, known, value);
        if (!is_plain_access(value)) continue;
        Place place = access_place(value);
        if (value_is(value, OP_LOAD) &&
            (forward_to_load(&pass->builder, known, value, &place) ||
             (value_has_flag(value, FLAG_READ_ONLY) && forward_read_only(eliminator, value, &place))))
            eliminator->changed = true;
        else
            known = with_access(pass->arena, known, value, arena_copy(pass->arena, &place, sizeof place));
    }
    eliminator->blocks[block->index].at_end = known;
}

static bool covers(const Place *outer, const Place *inner) {
    return outer->address == inner->address && outer->space == inner->space && outer->offset <= inner->offset &&
           inner->offset + inner->size <= outer->offset + outer->size;
}

static void remove_overwritten_stores(Eliminator *eliminator, Block *block) {
    Place later[MAX_PENDING_STORES];
    uint32_t count = 0;
    for (Value *value = block->last, *previous; value; value = previous) {
        previous = value->previous;
        if (!is_plain_access(value)) {
            if (count && value_properties(value) & (READS_MEMORY | WRITES_MEMORY | ORDERS_MEMORY | HAS_EFFECT))
                count = 0;
            continue;
        }
        if (value_is(value, OP_LOAD) && !count) continue;
        Place place = access_place(value);
        uint32_t kept = 0;
        bool is_dead = false;
        for (uint32_t i = 0; i < count; i++) {
            is_dead |= value_is(value, OP_STORE) && covers(&later[i], &place);
            if (value_is(value, OP_STORE) || !places_may_overlap(eliminator->pass->function, &later[i], &place))
                later[kept++] = later[i];
        }
        count = kept;
        if (is_dead) value_remove(value), eliminator->changed = true;
        if (!is_dead && value_is(value, OP_STORE) && count < MAX_PENDING_STORES) later[count++] = place;
    }
}

bool remove_redundant_accesses(Pass *pass) {
    Function *function = pass->function;
    function_find_dominators(function);
    Eliminator eliminator = {.pass = pass, .blocks = NEW_ARRAY(pass->arena, BlockState, function->blocks.count)};
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_may_write(value)) vector_push(pass->arena, &eliminator.blocks[block->index].writers, value);
    FOR_EACH (Block *, block, &function->blocks) remove_known_loads(&eliminator, block);
    FOR_EACH (Block *, block, &function->blocks) remove_overwritten_stores(&eliminator, block);
    return eliminator.changed;
}
