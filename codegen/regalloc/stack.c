/* Spilled values. Each is stored once, where it is defined, which comes before every reload. Slots whose lifetimes do
 * not meet then share their memory. */
#include "codegen/regalloc/allocator.h"

#include <stdlib.h>

static void store_results(Allocator *allocator, const Node *node) {
    FOR_EACH_DEFINITION (result, node)
        if (value_info(allocator->code, result->value)->is_spilled && result->place != NO_PLACE)
            add_stack_access(allocator, NODE_SPILL, result->value, result->place, result->value);
}

void store_spilled_values(Allocator *allocator) {
    FOR_EACH (CodeBlock *, block, &allocator->code->blocks) {
        NodeList nodes = block->nodes;
        block->nodes = (NodeList){0};
        allocator->output = &block->nodes;
        FOR_EACH (Node *, phi, &block->phis) store_results(allocator, phi);
        FOR_EACH (Node *, node, &nodes) {
            vector_push(allocator->code->arena, &block->nodes, node);
            if (node->kind <= NODE_COPY) store_results(allocator, node);
        }
    }
}

/* A slot's lifetime begins or ends. */
typedef struct Event {
    uint32_t position;
    bool is_start;
    Virtual owner;
} Event;

static int compare_events(const void *left, const void *right) {
    const Event *a = left, *b = right;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    if (a->is_start != b->is_start) return a->is_start ? -1 : 1;
    return a->owner < b->owner ? -1 : 1;
}

static void cover(Segment *lifetime, uint32_t start, uint32_t end) {
    if (!lifetime->end || start < lifetime->start) lifetime->start = start;
    if (end > lifetime->end) lifetime->end = end;
}

/* Values that were added for edges come after those that `slot_sharers` knows, and have no block. */
static Virtual slot_owner(const Allocator *allocator, Virtual value) {
    return value_info(allocator->code, value)->block && allocator->slot_sharers[value] ? allocator->slot_sharers[value]
                                                                                       : value;
}

/* A phi in memory is written on its edges, before it is defined and after it has died. */
static Segment *find_slot_lifetimes(const Allocator *allocator) {
    const Code *code = allocator->code;
    Segment *lifetimes = NEW_ARRAY(code->arena, Segment, code->values.count);
    for (Virtual value = 1; value < code->values.count; value++) {
        const VirtualInfo *info = value_info(code, value);
        if (!info->is_spilled) continue;
        Segment *lifetime = &lifetimes[slot_owner(allocator, value)];
        cover(lifetime, info->start, info->end);
        if (!info->block || info->definition->kind != NODE_PHI) continue;
        FOR_EACH (CodeBlock *, predecessor, &info->block->predecessors)
            cover(lifetime, predecessor->end - 1, predecessor->end);
    }
    return lifetimes;
}

void share_stack_slots(Allocator *allocator) {
    Code *code = allocator->code;
    const Segment *lifetimes = find_slot_lifetimes(allocator);
    VECTOR(Event) events = {0};
    for (Virtual owner = 1; owner < code->values.count; owner++) {
        if (!lifetimes[owner].end) continue;
        vector_push(code->arena, &events, (Event){lifetimes[owner].start, true, owner});
        vector_push(code->arena, &events, (Event){lifetimes[owner].end, false, owner});
    }
    qsort(events.items, events.count, sizeof(Event), compare_events);
    VECTOR(uint32_t) unused = {0};
    FOR_EACH (Event, event, &events) {
        VirtualInfo *info = value_info(code, event.owner);
        if (event.is_start)
            info->stack_slot = unused.count ? vector_pop(&unused) : code->stack_slot_count++;
        else
            vector_push(code->arena, &unused, info->stack_slot);
    }
    for (Virtual value = 1; value < code->values.count; value++)
        value_info(code, value)->stack_slot = value_info(code, slot_owner(allocator, value))->stack_slot;
    FOR_EACH (CodeBlock *, block, &code->blocks)
        FOR_EACH (Node *, node, &block->nodes)
            if (node->kind == NODE_SPILL || node->kind == NODE_RELOAD)
                node->stack_slot = value_info(code, node->stack_slot)->stack_slot;
}
