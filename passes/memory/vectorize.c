/* Joins a block's neighbouring loads, or stores, into one access of up to 128 bits, where the address is known to be
 * aligned for it. Loads meet at the first of them and stores at the last. */
#include "ir/analysis/values/alias.h"
#include "ir/analysis/values/range.h"
#include "passes/edit/access.h"

enum { WINDOW = 48 }; /* how many operations on memory a group may span */

typedef struct Entry {
    Value *value; /* NULL once joined */
    Place place;  /* of a plain access */
} Entry;

typedef VECTOR(Entry) EntryList;

typedef struct Group {
    int64_t offset;
    unsigned size, element_size;
    uint32_t members[MAX_ACCESS_SIZE]; /* entries, by their place in memory */
    uint32_t first, last;
} Group;

static bool is_candidate(const Value *value) {
    return value && is_plain_access(value) && !value->operation.lanes && value->operation.space != SPACE_PARAMETER;
}

static bool are_alike(const Entry *a, const Entry *b) {
    const Operation *x = &a->value->operation, *y = &b->value->operation;
    return a->place.address == b->place.address && x->opcode == y->opcode && x->space == y->space &&
           x->flags == y->flags && x->cache == y->cache && x->owner == y->owner && a->place.size == b->place.size;
}

/* The entries that may join the one at `start`. */
typedef struct Window {
    const EntryList *entries;
    uint32_t start, end;
} Window;

/* Whether the address plus `offset` is a multiple of `size`, by its bits or by what an access nearby promises. */
static bool is_aligned(Window window, const Value *address, int64_t offset, unsigned size) {
    for (uint32_t i = window.start; i < window.end; i++) {
        const Entry *entry = &window.entries->items[i];
        if (!entry->value || entry->place.address != address) continue;
        bool promises = entry->value->operation.alignment >= size || entry->place.size >= size;
        if (promises) return (offset - entry->place.offset) % size == 0;
    }
    return alignment_of(value_possible_bits(address) | (uint64_t)offset) >= size;
}

static bool find_members(Window window, Group *group) {
    const EntryList *entries = window.entries;
    uint32_t start = window.start;
    uint32_t found = 0, all = (1U << group->size / group->element_size) - 1;
    group->first = start;
    for (uint32_t i = start; i < window.end && found != all; i++) {
        const Entry *entry = &entries->items[i];
        if (!is_candidate(entry->value) || !are_alike(&entries->items[start], entry)) continue;
        int64_t inside = entry->place.offset - group->offset;
        if (inside < 0 || inside >= group->size || inside % group->element_size) continue;
        unsigned index = (unsigned)inside / group->element_size;
        if (found >> index & 1) return false;
        found |= 1U << index;
        group->members[index] = group->last = i;
    }
    return found == all;
}

static bool is_member(const Group *group, uint32_t index) {
    for (unsigned i = 0; i < group->size / group->element_size; i++)
        if (group->members[i] == index) return true;
    return false;
}

/* Different fields of two aligned structures are apart, whether or not the structures are. */
static bool is_other_field(Window window, const Group *group, const Place *member, const Place *other) {
    int64_t field = member->offset - group->offset;
    for (int64_t inside = 0; inside + other->size <= group->size; inside += other->size)
        if (inside + other->size <= field || field + member->size <= inside)
            if (is_aligned(window, other->address, other->offset - inside, group->size)) return true;
    return false;
}

static bool can_meet(const Function *function, Window window, const Group *group) {
    const Entry *entries = window.entries->items;
    bool is_load = value_is(entries[group->first].value, OP_LOAD);
    for (uint32_t i = group->first + 1; i < group->last; i++) {
        const Entry *other = &entries[i];
        if (!other->value || is_member(group, i)) continue;
        if (!is_plain_access(other->value)) return false;
        if (is_load && value_is(other->value, OP_LOAD)) continue;
        for (const uint32_t *member = group->members; member < group->members + group->size / group->element_size;
             member++) {
            const Place *place = &entries[*member].place;
            bool crosses = is_load == (*member > i);
            if (crosses && places_may_overlap(function, place, &other->place) &&
                !is_other_field(window, group, place, &other->place))
                return false;
        }
    }
    return true;
}

/* Elements narrower than a word travel packed in words. */
static Operation wide_access(const Value *model, const Group *group) {
    Operation wide = model->operation;
    unsigned lane_size = group->element_size;
    if (lane_size < WORD_SIZE) {
        lane_size = group->size < WORD_SIZE ? group->size : WORD_SIZE;
        wide.narrowing = integer_access(wide.space, lane_size).narrowing;
    }
    wide.lanes = group->size > lane_size ? group->size / lane_size : 0;
    wide.alignment = 0;
    return wide;
}

static void join(Builder *builder, EntryList *entries, const Group *group) {
    bool is_load = value_is(entries->items[group->first].value, OP_LOAD);
    Entry *meeting = &entries->items[is_load ? group->first : group->last];
    Operation wide = wide_access(meeting->value, group);
    unsigned lane_size = access_element_size(&wide), count = group->size / group->element_size;
    builder_move(builder, meeting->value->block, meeting->value);
    builder->location = meeting->value->location;

    Value *address = operand(meeting->value, 0), *results[MAX_ACCESS_SIZE] = {0}, *lanes[MAX_LANES] = {0};
    Value *joined = is_load ? build_load(builder, wide, address, group->offset) : NULL;
    for (unsigned i = 0; i < count; i++) {
        Value *member = entries->items[group->members[i]].value;
        unsigned lane = i * group->element_size / lane_size, inside = i * group->element_size % lane_size;
        if (is_load)
            results[i] = build_bytes_as(builder, &member->operation, build_extract(builder, joined, lane), inside);
        else if (lane_size == group->element_size)
            lanes[lane] = build_bitcast(builder, wide.source, operand(member, 1));
        else
            lanes[lane] = build_insert_bytes(builder, inside ? lanes[lane] : build_i32(builder, 0), operand(member, 1),
                                             group->element_size, inside);
    }
    if (!is_load) joined = build_lanes_store(builder, wide, address, group->offset, lanes);
    for (unsigned i = 0; i < count; i++) {
        Entry *member = &entries->items[group->members[i]];
        if (is_load)
            value_replace(member->value, results[i]);
        else
            value_remove(member->value);
        member->value = NULL;
    }
    if (is_plain_access(joined)) *meeting = (Entry){joined, access_place(joined)};
}

/* Where kcc places an array itself, it may as well align it. One that is whole vectors long adds no padding after it.
 */
static void align_object(const Value *object) {
    if (value_is(object, OP_SLOT_ADDRESS) && object->slot->size % MAX_ACCESS_SIZE == 0 &&
        object->slot->alignment < MAX_ACCESS_SIZE)
        object->slot->alignment = MAX_ACCESS_SIZE;
}

static bool vectorize_from(Pass *pass, EntryList *entries, uint32_t start) {
    const Place *place = &entries->items[start].place;
    uint32_t end = start + 1, alike = 0;
    for (; end < entries->count && end < start + WINDOW; end++)
        alike += is_candidate(entries->items[end].value) && are_alike(&entries->items[start], &entries->items[end]);
    if (alike) align_object(place->object);
    for (unsigned size = MAX_ACCESS_SIZE; size > place->size; size /= 2) {
        if (size / place->size > alike + 1) continue;
        for (unsigned before = 0; before < size; before += place->size) {
            Group group = {.offset = place->offset - before, .size = size, .element_size = place->size};
            Window window = {entries, start, end};
            if (!is_aligned(window, place->address, group.offset, size) || !find_members(window, &group)) continue;
            if (!can_meet(pass->function, window, &group)) continue;
            join(&pass->builder, entries, &group);
            return true;
        }
    }
    return false;
}

bool vectorize_accesses(Pass *pass) {
    bool changed = false;
    EntryList entries = {0};
    FOR_EACH (Block *, block, &pass->function->blocks) {
        entries.count = 0;
        FOR_EACH_VALUE (value, block) {
            if (is_plain_access(value))
                vector_push(pass->arena, &entries, (Entry){value, access_place(value)});
            else if (!opcode_has(value_opcode(value), IS_PURE) &&
                     value_properties(value) & (READS_MEMORY | WRITES_MEMORY | ORDERS_MEMORY | HAS_EFFECT))
                vector_push(pass->arena, &entries, (Entry){.value = value});
        }
        for (uint32_t i = 0; i < entries.count; i++)
            if (is_candidate(entries.items[i].value)) changed |= vectorize_from(pass, &entries, i);
    }
    return changed;
}
