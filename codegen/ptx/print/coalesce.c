/* Coalescing by exact live ranges. Instructions are numbered along the layout; a range is a sorted list of spans that
 * end where the last reader starts, so a result may take over its operand's register. Two groups join if their ranges
 * are disjoint. Copies in inner loops are tried first. */
#include "codegen/ptx/print/coalesce.h"

#include <stdlib.h>

#include "ir/analysis/flow/loops.h"

typedef struct Span {
    uint32_t start, end;
} Span;

typedef struct Group {
    struct Group *joined; /* the group that absorbed it */
    const Value *leader;
    VECTOR(Span) spans;
} Group;

typedef struct Copy {
    const Value *to, *from;
    uint32_t depth, order;
} Copy;

struct Coalescing {
    Arena *arena;
    uint32_t *position;     /* by value id */
    Group **groups;         /* likewise */
    Span *extent;           /* by block index */
    const Value **live_out; /* by block index: the latest value found to be live there */
    BlockList work;
    VECTOR(Span) spans;
    VECTOR(Copy) copies;
};

static void note_copy(Coalescing *coalescing, const Value *to, const Value *from, const Block *where) {
    if (value_is_floating(from) && (!value_is(from, OP_PARAMETER) || is_kernel_aggregate(where->function, from)))
        return;
    /* Only a copy on a back edge runs on every pass of its loop. */
    uint32_t depth = 2 * block_loop_depth(where) + (where->index >= to->block->index);
    vector_push(coalescing->arena, &coalescing->copies, (Copy){to, from, depth, coalescing->copies.count});
}

static void note_copies_into(Coalescing *coalescing, const Value *value) {
    if (value_is(value, OP_PHI)) {
        FOR_EACH (Block *, predecessor, &value->block->predecessors)
            note_copy(coalescing, value, operand(value, predecessor_index), predecessor);
    } else if (value_is(value, OP_EXTRACT) && value_is(operand(value, 0), OP_ASSEMBLY)) {
        const Value *statement = operand(value, 0);
        for (uint32_t i = 0; statement->assembly->tied && i < statement->operand_count; i++)
            if (statement->assembly->tied[i] == value->immediate)
                note_copy(coalescing, value, operand(statement, i), value->block);
    }
}

/* Phis share their block's first position, and extracts their tuple's. Parameters are at 0. */
static void number_values(Coalescing *coalescing, const BlockList *layout) {
    uint32_t position = 0;
    FOR_EACH (Block *, block, layout) {
        coalescing->extent[block->index].start = position;
        FOR_EACH_VALUE (value, block) {
            if (!value_is(value, OP_PHI) && !value_is(value, OP_EXTRACT)) position += 2;
            coalescing->position[value->id] = position;
            note_copies_into(coalescing, value);
        }
        coalescing->extent[block->index].end = position += 2;
    }
}

/* Makes the value live from the top of a block, or from its definition there, up to `end`. */
static void add_span(Coalescing *coalescing, const Value *value, Block *block, uint32_t end) {
    bool is_home = value->block == block;
    uint32_t start = is_home ? coalescing->position[value->id] : coalescing->extent[block->index].start;
    vector_push(coalescing->arena, &coalescing->spans, (Span){start, end});
    if (is_home) return;
    FOR_EACH (Block *, predecessor, &block->predecessors) {
        if (coalescing->live_out[predecessor->index] == value) continue;
        coalescing->live_out[predecessor->index] = value;
        vector_push(coalescing->arena, &coalescing->work, predecessor);
    }
}

/* Assembly may write an output before it has read its inputs. */
static uint32_t use_end(const Coalescing *coalescing, const Use *use) {
    const Value *user = use->user;
    if (value_is(user, OP_PHI)) return coalescing->extent[use_block(use)->index].end;
    bool outlives = value_is(user, OP_ASSEMBLY) && (!user->assembly->tied || user->assembly->tied[use_index(use)] < 0);
    return coalescing->position[user->id] + outlives;
}

static int compare_spans(const void *a, const void *b) {
    uint32_t left = ((const Span *)a)->start, right = ((const Span *)b)->start;
    return (left > right) - (left < right);
}

/* Spans must come by ascending start. */
static void append_span(Arena *arena, Group *group, Span span) {
    Span *last = group->spans.count ? &vector_last(&group->spans) : NULL;
    if (!last || last->end < span.start)
        vector_push(arena, &group->spans, span);
    else if (last->end < span.end)
        last->end = span.end;
}

static Group *new_group(Coalescing *coalescing, const Value *value) {
    uint32_t defined = coalescing->position[value->id];
    coalescing->spans.count = 0;
    vector_push(coalescing->arena, &coalescing->spans, (Span){defined, defined + 1});
    FOR_EACH_USE (use, value) add_span(coalescing, value, use_block(use), use_end(coalescing, use));
    while (coalescing->work.count) {
        Block *block = vector_pop(&coalescing->work);
        add_span(coalescing, value, block, coalescing->extent[block->index].end);
    }
    qsort(coalescing->spans.items, coalescing->spans.count, sizeof(Span), compare_spans);
    Group *group = NEW(coalescing->arena, Group);
    group->leader = value;
    FOR_EACH (Span, span, &coalescing->spans) append_span(coalescing->arena, group, span);
    return group;
}

static Group *current_group(const Coalescing *coalescing, const Value *value) {
    Group *group = coalescing->groups[value->id];
    for (; group && group->joined; group = group->joined)
        if (group->joined->joined) group->joined = group->joined->joined; /* halves the way for next time */
    return group;
}

static Group *group_for(Coalescing *coalescing, const Value *value) {
    if (!coalescing->groups[value->id]) coalescing->groups[value->id] = new_group(coalescing, value);
    return current_group(coalescing, value);
}

/* How many of the group's spans end at or before the position. */
static uint32_t spans_before(const Group *group, uint32_t position) {
    return vector_rank(&group->spans, end, position);
}

static bool overlaps(const Group *group, Span span) {
    uint32_t at = spans_before(group, span.start);
    return at < group->spans.count && group->spans.items[at].start < span.end;
}

/* Only the spans of `into` from the other group's start on are touched, which is few when groups grow forwards. */
static void absorb(Coalescing *coalescing, Group *into, Group *other) {
    uint32_t kept = spans_before(into, other->spans.items[0].start);
    coalescing->spans.count = 0;
    for (uint32_t i = kept; i < into->spans.count; i++)
        vector_push(coalescing->arena, &coalescing->spans, into->spans.items[i]);
    into->spans.count = kept;
    const Span *a = coalescing->spans.items, *a_end = a + coalescing->spans.count, *b = other->spans.items,
               *b_end = b + other->spans.count;
    while (a < a_end || b < b_end)
        append_span(coalescing->arena, into, b == b_end || (a < a_end && a->start < b->start) ? *a++ : *b++);
    other->joined = into;
}

static void try_to_join(Coalescing *coalescing, Copy copy) {
    Group *to = group_for(coalescing, copy.to), *from = group_for(coalescing, copy.from);
    if (to == from) return;
    Group *larger = to->spans.count > from->spans.count ? to : from, *smaller = larger == to ? from : to;
    FOR_EACH (Span, span, &smaller->spans) {
        if (overlaps(larger, span)) return;
    }
    larger->leader = to->leader->variable ? to->leader : from->leader;
    absorb(coalescing, larger, smaller);
}

static int compare_copies(const void *a, const void *b) {
    const Copy *left = a, *right = b;
    return left->depth != right->depth ? (int)(right->depth - left->depth) : (int)(left->order - right->order);
}

Coalescing *coalesce_values(Function *function, const BlockList *layout, Arena *arena) {
    Coalescing *coalescing = NEW(arena, Coalescing);
    *coalescing = (Coalescing){.arena = arena,
                               .position = NEW_ARRAY(arena, uint32_t, function->value_count),
                               .groups = NEW_ARRAY(arena, Group *, function->value_count),
                               .extent = NEW_ARRAY(arena, Span, layout->count),
                               .live_out = NEW_ARRAY(arena, const Value *, layout->count)};
    number_values(coalescing, layout);
    if (coalescing->copies.count)
        qsort(coalescing->copies.items, coalescing->copies.count, sizeof(Copy), compare_copies);
    FOR_EACH (Copy, copy, &coalescing->copies) try_to_join(coalescing, copy);
    FOR_EACH (Block *, block, layout) {
        FOR_EACH_PHI (phi, block) group_for(coalescing, phi);
    }
    return coalescing;
}

const Value *group_leader(const Coalescing *coalescing, const Value *value) {
    const Group *group = current_group(coalescing, value);
    return group ? group->leader : value;
}

bool group_is_live_into(const Coalescing *coalescing, const Value *phi, const Block *block) {
    uint32_t start = coalescing->extent[block->index].start;
    return overlaps(current_group(coalescing, phi), (Span){start, start + 1});
}

void coalesce_pair(Coalescing *coalescing, const Value *to, const Value *from) {
    try_to_join(coalescing, (Copy){to, from, 0, 0});
}
