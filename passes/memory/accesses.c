/* Removes loads of what an earlier load or store has in a register, and stores that a later one overwrites.
 *
 * A walk down the dominator tree carries a bounded list of the accesses whose bytes are still current. At a join, the
 * blocks between it and its dominator strike out what they may change. */
#include "ir/analysis/flow/dominance.h"
#include "ir/analysis/values/alias.h"
#include "passes/edit/access.h"
#include "passes/edit/edges.h"

enum { MAX_KNOWN = 96, MAX_BLOCKS_BETWEEN = 48, MAX_WRITES_BETWEEN = 48, MAX_PENDING_STORES = 16 };
enum { MAX_OPENING_VALUES = 12 };

/* Lists share their tails, and are never changed. */
typedef struct Known {
    const struct Known *next;
    Value *access;
    const Place *place;
} Known;

typedef struct LatestLoad {
    Known known;
    uint32_t writes; /* of its space, at the time */
} LatestLoad;

typedef struct BlockState {
    const Known *at_end;
    ValueList writers;
    uint32_t visit;
} BlockState;

typedef struct Eliminator {
    Pass *pass;
    BlockState *blocks;                   /* by index */
    Map latest;                           /* the last load from each place, however far back */
    uint32_t writes[SPACE_PARAMETER + 1]; /* by space, a count of what may have written there */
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

static void count_write(Eliminator *eliminator, const Value *writer) {
    Space written = is_plain_access(writer) ? writer->operation.space : SPACE_GENERIC;
    for (Space space = SPACE_GENERIC; space <= SPACE_LOCAL; space++)
        eliminator->writes[space] += space == written || space == SPACE_GENERIC || written == SPACE_GENERIC;
}

/* Unrolled code has more loads than the list holds. An earlier one still serves if its memory never changes, or if it
 * is in this block and nothing has written to its space since. */
static bool forward_from_far_back(Eliminator *eliminator, Value *load, const Place *place) {
    Pass *pass = eliminator->pass;
    uint64_t key = hash_mix(place->address->id + 1, (uint64_t)place->offset) >> 1;
    LatestLoad *latest = map_get(&eliminator->latest, key);
    if (latest) {
        const Value *earlier = latest->known.access;
        bool is_current = value_has_flag(load, FLAG_READ_ONLY)
                              ? block_dominates(earlier->block, load->block)
                              : earlier->block == load->block && latest->writes == eliminator->writes[place->space];
        if (is_current && forward_to_load(&pass->builder, &latest->known, load, place)) return true;
    } else {
        map_put(pass->arena, &eliminator->latest, key, latest = NEW(pass->arena, LatestLoad));
    }
    *latest = (LatestLoad){{NULL, load, place}, eliminator->writes[place->space]};
    return false;
}

static void remove_known_loads(Eliminator *eliminator, Block *block) {
    Pass *pass = eliminator->pass;
    const Known *known = known_on_entry(eliminator, block);
    for (Value *value = block->first, *next; value; value = next) {
        for (next = value->next; next && value_is(next, OP_EXTRACT);) next = next->next;
        if (value_may_write(value)) {
            known = after_writer(pass, known, value);
            count_write(eliminator, value);
        }
        if (!is_plain_access(value)) continue;
        Place *place = NEW(pass->arena, Place);
        *place = access_place(value);
        if (value_is(value, OP_LOAD) &&
            (forward_to_load(&pass->builder, known, value, place) ||
             (place->space < SPACE_CONSTANT && forward_from_far_back(eliminator, value, place))))
            eliminator->changed = true;
        else
            known = with_access(pass->arena, known, value, place);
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

/* The next load that the block is sure to reach with memory unchanged, or NULL. */
static Value *next_opening_load(Value *value, unsigned *steps_left) {
    for (; value && *steps_left && !value_may_write(value) && !value_may_end_thread(value); value = value->next) {
        --*steps_left;
        if (value_is(value, OP_LOAD) && !value->operation.lanes) return value;
    }
    return NULL;
}

static bool opens_with_load_like(const Block *block, const Value *model) {
    unsigned steps_left = MAX_OPENING_VALUES;
    for (Value *load = block->first; (load = next_opening_load(load, &steps_left)); load = load->next)
        if (operand(load, 0) == operand(model, 0) && load->immediate == model->immediate &&
            operation_equal(&load->operation, &model->operation))
            return true;
    return false;
}

/* A load that both ways of a branch start with goes before it, where one does for both. */
static void raise_common_loads(Eliminator *eliminator, Block *fork) {
    uint32_t way = fork->successors[0]->predecessors.count != 1;
    Block *arm = fork->successors[way];
    unsigned steps_left = arm->predecessors.count == 1 ? MAX_OPENING_VALUES : 0;
    for (Value *load = arm->first, *next; (load = next_opening_load(load, &steps_left)); load = next) {
        next = load->next;
        const Block *home = operand(load, 0)->block;
        if ((home && !block_dominates(home, fork)) || !opens_with_load_like(fork->successors[!way], load) ||
            closes_cycle(fork->successors[!way]))
            continue;
        value_insert(load, fork, fork->last);
        eliminator->changed = true;
    }
}

bool remove_redundant_accesses(Pass *pass) {
    Function *function = pass->function;
    function_find_dominators(function);
    Eliminator eliminator = {.pass = pass, .blocks = NEW_ARRAY(pass->arena, BlockState, function->blocks.count)};
    FOR_EACH (Block *, block, &function->blocks)
        FOR_EACH_VALUE (value, block)
            if (value_may_write(value)) vector_push(pass->arena, &eliminator.blocks[block->index].writers, value);
    FOR_EACH (Block *, block, &function->blocks)
        if (block->successor_count == 2) raise_common_loads(&eliminator, block);
    FOR_EACH (Block *, block, &function->blocks) remove_known_loads(&eliminator, block);
    FOR_EACH (Block *, block, &function->blocks) remove_overwritten_stores(&eliminator, block);
    return eliminator.changed;
}
