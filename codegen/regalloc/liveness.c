/* Liveness on SSA form: each value is followed from its uses back to its definition, so the cost is the size of the
 * answer. */
#include "codegen/regalloc/liveness.h"

typedef struct RemoteUse {
    CodeBlock *block;
    struct RemoteUse *next;
} RemoteUse;

static void note_use(Code *code, RemoteUse **uses, Virtual value, CodeBlock *block) {
    const CodeBlock *home = value_info(code, value)->block;
    if (!home || home == block || (uses[value] && uses[value]->block == block)) return;
    RemoteUse *use = arena_reserve(code->arena, sizeof *use);
    *use = (RemoteUse){block, uses[value]};
    uses[value] = use;
}

static RemoteUse **find_remote_uses(Code *code) {
    RemoteUse **uses = NEW_ARRAY(code->arena, RemoteUse *, code->values.count);
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        block->live_in.count = 0;
        FOR_EACH (Node *, phi, &block->phis)
            for (uint32_t i = 0; i < phi->use_count; i++)
                note_use(code, uses, node_uses(phi)[i].value, block->predecessors.items[i]);
        FOR_EACH (Node *, node, &block->nodes)
            FOR_EACH_OPERAND (use, node) note_use(code, uses, use->value, block);
    }
    return uses;
}

/* Returns whether that is news. */
static bool make_live_in(Code *code, Virtual value, CodeBlock *block) {
    if (block == value_info(code, value)->block) return false;
    if (block->live_in.count && vector_last(&block->live_in) == value) return false;
    vector_push(code->arena, &block->live_in, value);
    return true;
}

void find_live_values(Code *code) {
    RemoteUse **uses = find_remote_uses(code);
    CodeBlock **pending = NEW_ARRAY(code->arena, CodeBlock *, code->blocks.count);
    for (Virtual value = 1; value < code->values.count; value++) {
        uint32_t count = 0;
        for (const RemoteUse *use = uses[value]; use; use = use->next)
            if (make_live_in(code, value, use->block)) pending[count++] = use->block;
        while (count) {
            const CodeBlock *block = pending[--count];
            FOR_EACH (CodeBlock *, predecessor, &block->predecessors)
                if (make_live_in(code, value, predecessor)) pending[count++] = predecessor;
        }
    }
}

void live_set_initialize(LiveSet *set, const Code *code) {
    *set = (LiveSet){.code = code,
                     .members = arena_reserve(code->arena, code->values.count * sizeof(Virtual)),
                     .indices = NEW_ARRAY(code->arena, uint32_t, code->values.count)};
}

void live_set_start_at_end(LiveSet *set, const CodeBlock *block) {
    for (uint32_t i = 0; i < set->count; i++) set->indices[set->members[i]] = 0;
    *set = (LiveSet){.code = set->code, .members = set->members, .indices = set->indices};
    for (uint32_t i = 0; i < block->successor_count; i++) {
        FOR_EACH (Virtual, value, &block->successors[i]->live_in) live_set_add(set, value);
        FOR_EACH (Node *, phi, &block->successors[i]->phis) live_set_add(set, node_uses(phi)[block->edge].value);
    }
}

void live_set_step_back(LiveSet *set, const Node *node) {
    FOR_EACH_DEFINITION (definition, node) live_set_remove(set, definition->value);
    FOR_EACH_OPERAND (use, node) live_set_add(set, use->value);
}

static void number_nodes(Code *code) {
    uint32_t position = 0;
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        block->start = position;
        FOR_EACH (Node *, node, &block->nodes) node->position = position += 2;
        block->end = position += 2;
    }
}

/* The walk goes backwards, so a segment first reaches to the start of its block and is cut at the definition. */
static void open_segment(Code *code, Virtual value, uint32_t start, uint32_t end) {
    VirtualInfo *info = value_info(code, value);
    if (!info->segments) info->end = end;
    info->start = start;
    if (info->segments && info->segments->start == end) {
        info->segments->start = start;
        return;
    }
    Segment *segment = arena_reserve(code->arena, sizeof *segment);
    *segment = (Segment){start, end, info->segments};
    info->segments = segment;
}

static void note_pressure(Code *code, CodeBlock *block, const LiveSet *live, const Node *call) {
    for (unsigned file = 0; file < FILE_COUNT; file++) {
        uint32_t clobbers = call ? call->clobbers[file] : 0, pressure = live->pressure[file] + clobbers;
        if (pressure > code->pressure[file]) code->pressure[file] = pressure;
        if (file != MAIN_FILE) continue;
        if (pressure > block->pressure) block->pressure = pressure;
        if (pressure - live->remakeable > block->demand) block->demand = pressure - live->remakeable;
        uint32_t *demand = call ? &code->call_demand : &code->demand;
        if (clobbers != CLOBBERS_ALL && pressure - live->remakeable > *demand) *demand = pressure - live->remakeable;
    }
}

static void measure_node(Code *code, CodeBlock *block, LiveSet *live, Node *node) {
    FOR_EACH_DEFINITION (definition, node) {
        definition->is_last = !live_set_has(live, definition->value);
        if (definition->is_last) open_segment(code, definition->value, block->start, node->position + 2);
        live_set_add(live, definition->value);
        VirtualInfo *info = value_info(code, definition->value);
        info->start = info->segments->start = node->position + 1;
    }
    note_pressure(code, block, live, NULL);
    FOR_EACH_DEFINITION (definition, node) live_set_remove(live, definition->value);
    if (node->kind == NODE_FIXED) note_pressure(code, block, live, node);
    FOR_EACH_OPERAND (use, node) use->is_last = !live_set_has(live, use->value);
    FOR_EACH_OPERAND (use, node) {
        if (live_set_has(live, use->value) || !value_info(code, use->value)->block) continue;
        open_segment(code, use->value, block->start, node->position + 1);
        live_set_add(live, use->value);
    }
}

void measure_live_ranges(Code *code) {
    number_nodes(code);
    for (Virtual value = 1; value < code->values.count; value++) value_info(code, value)->segments = NULL;
    memset(code->pressure, 0, sizeof code->pressure);
    code->demand = code->call_demand = 0;
    LiveSet live;
    live_set_initialize(&live, code);
    for (uint32_t i = code->blocks.count; i--;) {
        CodeBlock *block = code->blocks.items[i];
        block->pressure = block->demand = 0;
        live_set_start_at_end(&live, block);
        for (uint32_t j = 0; j < live.count; j++) open_segment(code, live.members[j], block->start, block->end);
        for (uint32_t j = block->nodes.count; j--;) measure_node(code, block, &live, block->nodes.items[j]);
        note_pressure(code, block, &live, NULL);
    }
}
