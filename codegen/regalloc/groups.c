/* Coalesces values into groups: the members of a vector side by side, a phi and its operands in one lane. Two values
 * share a lane only if their live ranges do not meet. The blocks that run most often have the first pick. */
#include "codegen/regalloc/groups.h"

#include <stdlib.h>
/* Each merge walks the segments of both groups, so their size is bounded. That costs a rare copy. */
enum { LARGEST_GROUP = 400 };

typedef struct Coalescer {
    Code *code;
    VECTOR(Group *) groups;
    NodeList copies; /* for the block at hand, in order */
} Coalescer;

bool segments_overlap(const Segment *a, const Segment *b) {
    while (a && b) {
        if (a->end <= b->start)
            a = a->next;
        else if (b->end <= a->start)
            b = b->next;
        else
            return true;
    }
    return false;
}

Segment *segments_unite(Segment *a, Segment *b) {
    Segment head = {.end = UINT32_MAX}, *last = &head;
    while (a && b) {
        Segment **earlier = a->start < b->start ? &a : &b, *segment = *earlier;
        *earlier = segment->next;
        if (last->end == segment->start)
            last->end = segment->end;
        else
            last = last->next = segment;
    }
    last->next = a ? a : b;
    return head.next;
}

static Group *new_group(Code *code, unsigned width) {
    Group *group = arena_allocate(code->arena, sizeof *group + width * sizeof(Segment *));
    *group = (Group){.lanes = (Segment **)(group + 1), .width = width, .base = NO_PLACE};
    return group;
}

static void add_value(Coalescer *coalescer, Segment *segments) {
    Group *group = segments ? new_group(coalescer->code, 1) : NULL;
    if (group) group->lanes[0] = segments;
    vector_push(coalescer->code->arena, &coalescer->groups, group);
}

/* Points the value straight at its root, which keeps long chains of merges cheap to follow. */
static Lane find(const Coalescer *coalescer, Virtual value) {
    Lane lane = lane_of(coalescer->groups.items, value);
    Group *own = coalescer->groups.items[value];
    if (own->parent) {
        own->parent = lane.group;
        own->offset = lane.index;
    }
    return lane;
}

/* Makes two lanes one, if their groups can lie that way. Unless they `must`, the group may also be too large. */
static bool unify(Lane wide, Lane narrow, bool must) {
    if (wide.group == narrow.group) return wide.index == narrow.index;
    Group *host = wide.group, *guest = narrow.group;
    if (host->width != guest->width ? host->width < guest->width : host->size < guest->size)
        return unify(narrow, wide, must);
    if (wide.index % guest->width != narrow.index || (!must && host->size > LARGEST_GROUP)) return false;
    unsigned offset = wide.index - narrow.index;
    for (unsigned i = 0; i < guest->width; i++)
        if (segments_overlap(host->lanes[offset + i], guest->lanes[i])) return false;
    for (unsigned i = 0; i < guest->width; i++)
        host->lanes[offset + i] = segments_unite(host->lanes[offset + i], guest->lanes[i]);
    host->odd_bias += guest->odd_bias;
    host->size += guest->size + 1;
    guest->parent = host;
    guest->offset = offset;
    return true;
}

/* The lane `index` places after one that may since have joined another group. */
static Lane lane_after(Group *first, unsigned index) {
    Lane lane = lane_of(&first, 0);
    lane.index += index;
    return lane;
}

/* Makes a use read a copy of its value that lives only from just before the node. */
static void copy_operand(Coalescer *coalescer, CodeBlock *block, Node *node, Reference *use) {
    Code *code = coalescer->code;
    Reference source = {.value = use->value, .width = 1, .is_last = use->is_last};
    use->value = code_new_value(code, value_info(code, source.value)->file);
    use->is_last = true;
    FOR_EACH_OPERAND (other, node) source.is_last &= other->value != source.value;

    Node *copy = node_new(code, NODE_COPY, 1, 1);
    copy->references[0] = (Reference){.value = use->value, .width = 1};
    copy->references[1] = source;
    copy->position = node->position;
    node_define(code, copy, block);
    vector_push(code->arena, &coalescer->copies, copy);

    VirtualInfo *info = value_info(code, use->value);
    info->segments = NEW(code->arena, Segment);
    info->start = info->segments->start = node->position;
    info->end = info->segments->end = node->position + 1;
    add_value(coalescer, info->segments);
}

static bool is_lined_up(const Coalescer *coalescer, const Reference *vector) {
    Lane first = find(coalescer, vector->value);
    for (unsigned i = 1; i < vector->width; i++) {
        Lane lane = find(coalescer, vector[i].value);
        if (lane.group != first.group || lane.index != first.index + i) return false;
    }
    return first.index % vector->width == 0;
}

/* Copies are cheaper than lanes in the wrong bank, if the vector is used far less often than its members. It is all
 * of them or none, since a vector with only some of its lanes filled wastes the others. */
static bool suits_banks(const Coalescer *coalescer, const Reference *vector, const CodeBlock *block) {
    int64_t loss = 0;
    for (unsigned i = 0; i < vector->width; i++) {
        const Group *group = find(coalescer, vector[i].value).group;
        if (group->width == 1) loss += i % 2 ? -(int64_t)group->odd_bias : group->odd_bias;
    }
    return loss <= 2 * (int64_t)block->weight * vector->width;
}

static void group_used_vector(Coalescer *coalescer, CodeBlock *block, Node *node, Reference *vector) {
    if (is_lined_up(coalescer, vector)) return;
    Group *group = new_group(coalescer->code, vector->width);
    unsigned misfits = suits_banks(coalescer, vector, block) ? 0 : ~0U;
    for (unsigned i = 0; i < vector->width; i++)
        if (!(misfits >> i & 1) && !unify(lane_after(group, i), find(coalescer, vector[i].value), false))
            misfits |= 1U << i;
    Segment moment = {node->position, node->position + 1, NULL};
    for (unsigned i = 0; i < vector->width; i++) {
        Lane lane = lane_after(group, i);
        if (!(misfits >> i & 1) || !segments_overlap(lane.group->lanes[lane.index], &moment)) continue;
        group = new_group(coalescer->code, vector->width); /* a lane is taken, so the whole vector goes elsewhere */
        misfits = ~0U;
        break;
    }
    for (unsigned i = 0; i < vector->width; i++) {
        if (!(misfits >> i & 1)) continue;
        copy_operand(coalescer, block, node, &vector[i]);
        unify(lane_after(group, i), find(coalescer, vector[i].value), true);
    }
}

static void insert_copies(Coalescer *coalescer, CodeBlock *block) {
    NodeList *nodes = &block->nodes, *copies = &coalescer->copies;
    uint32_t from = nodes->count;
    vector_reserve(coalescer->code->arena, nodes, nodes->count + copies->count);
    uint32_t to = nodes->count += copies->count;
    while (copies->count) {
        bool is_copy_next = !from || vector_last(copies)->position > nodes->items[from - 1]->position;
        nodes->items[--to] = is_copy_next ? vector_pop(copies) : nodes->items[--from];
    }
}

static void group_operands(Coalescer *coalescer, CodeBlock *block) {
    FOR_EACH (Node *, node, &block->nodes) {
        if (node->kind == NODE_FIXED) continue;
        Reference *tied = tied_uses(node);
        for (unsigned i = 0; tied && i < node->definition_count; i++)
            if (!tied[i].is_last) copy_operand(coalescer, block, node, &tied[i]);
        FOR_EACH_OPERAND (use, node)
            if (use->width > 1) group_used_vector(coalescer, block, node, use);
        if (tied) unify(find(coalescer, node->references->value), find(coalescer, tied->value), false);
    }
    insert_copies(coalescer, block);
}

static void group_results(Coalescer *coalescer, const CodeBlock *block) {
    FOR_EACH (Node *, node, &block->nodes)
        FOR_EACH_DEFINITION (vector, node) {
            if (vector->width < 2) continue;
            Group *group = new_group(coalescer->code, vector->width);
            for (unsigned i = 0; i < vector->width; i++)
                unify((Lane){group, i}, find(coalescer, vector[i].value), true);
        }
}

static void group_phi_operands(Coalescer *coalescer, const CodeBlock *block) {
    if (block->successor_count != 1) return;
    FOR_EACH (Node *, phi, &block->successors[0]->phis) {
        Virtual value = node_uses(phi)[block->edge].value;
        if (coalescer->groups.items[value])
            unify(find(coalescer, value), find(coalescer, phi->references->value), false);
    }
}

/* The bank of a lane in a wide group is known already. That of a lone value is known once it is planned. */
static void add_rival(Coalescer *coalescer, Virtual value, Virtual other, uint32_t weight) {
    Group *group = find(coalescer, value).group;
    Lane rival = find(coalescer, other);
    if (group->width > 1 || group == rival.group) return;
    if (rival.group->width > 1) {
        group->odd_bias += rival.index % 2 ? -(int32_t)weight : (int32_t)weight;
        return;
    }
    Rival *entry = arena_reserve(coalescer->code->arena, sizeof *entry);
    *entry = (Rival){other, weight, group->rivals};
    group->rivals = entry;
}

static void find_rivals(Coalescer *coalescer, const CodeBlock *block) {
    FOR_EACH (Node *, node, &block->nodes) {
        Virtual previous = 0;
        FOR_EACH_OPERAND (use, node) {
            if (!use->uses_bank) continue;
            if (previous) {
                add_rival(coalescer, previous, use->value, block->weight);
                add_rival(coalescer, use->value, previous, block->weight);
            }
            previous = use->value;
        }
    }
}

static int compare_heat(const void *left, const void *right) {
    const CodeBlock *a = *(CodeBlock *const *)left, *b = *(CodeBlock *const *)right;
    if (a->weight != b->weight) return a->weight > b->weight ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

Group **form_groups(Code *code) {
    Coalescer coalescer = {.code = code};
    vector_reserve(code->arena, &coalescer.groups, code->values.count);
    for (Virtual value = 0; value < code->values.count; value++)
        add_value(&coalescer, value_info(code, value)->segments);

    uint32_t count = code->blocks.count;
    CodeBlock **blocks = arena_copy(code->arena, code->blocks.items, count * sizeof *blocks);
    qsort(blocks, count, sizeof *blocks, compare_heat);
    for (uint32_t i = 0; i < count; i++) group_results(&coalescer, blocks[i]);
    for (uint32_t i = 0; i < count; i++) group_phi_operands(&coalescer, blocks[i]);
    for (uint32_t i = 0; i < count; i++) find_rivals(&coalescer, blocks[i]);
    for (uint32_t i = 0; i < count; i++) group_operands(&coalescer, blocks[i]);
    for (Virtual value = 0; value < code->values.count; value++)
        if (coalescer.groups.items[value]) find(&coalescer, value);
    return coalescer.groups.items;
}
