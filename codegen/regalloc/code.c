/* Makes values and nodes, and removes dead ones. */
#include "codegen/regalloc/code.h"

#include "support/bits.h"

void code_initialize(Code *code, Context *context, Arena *arena) {
    *code = (Code){.context = context, .arena = arena};
    code_new_value(code, MAIN_FILE);
}

Virtual code_new_value(Code *code, unsigned file) {
    vector_push(code->arena, &code->values, (VirtualInfo){.file = file});
    return code->values.count - 1;
}

void node_initialize(Code *code, Node *node, NodeKind kind, uint32_t definition_count, uint32_t use_count) {
    *node = (Node){.kind = kind, .definition_count = definition_count, .use_count = use_count};
    node->references = NEW_ARRAY(code->arena, Reference, definition_count + use_count);
}

Node *node_new(Code *code, NodeKind kind, uint32_t definition_count, uint32_t use_count) {
    Node *node = NEW(code->arena, Node);
    node_initialize(code, node, kind, definition_count, use_count);
    return node;
}

void node_define(Code *code, Node *node, CodeBlock *block) {
    FOR_EACH_DEFINITION (definition, node) {
        value_info(code, definition->value)->definition = node;
        value_info(code, definition->value)->block = block;
    }
}

typedef struct Marker {
    uint64_t *needed;
    Virtual *pending;
    uint32_t pending_count;
} Marker;

static void need_operands(Marker *marker, const Node *node) {
    FOR_EACH_OPERAND (use, node) {
        if (!use->value || bits_test(marker->needed, use->value)) continue;
        bits_set(marker->needed, use->value);
        marker->pending[marker->pending_count++] = use->value;
    }
}

static void keep_needed(NodeList *nodes, const uint64_t *needed) {
    uint32_t kept = 0;
    FOR_EACH (Node *, node, nodes) {
        bool is_needed = node->has_effect;
        FOR_EACH_DEFINITION (definition, node) is_needed |= bits_test(needed, definition->value);
        if (is_needed) nodes->items[kept++] = node;
    }
    nodes->count = kept;
}

void code_remove_dead(Code *code) {
    ArenaMark mark = arena_mark(code->arena);
    Marker marker = {.needed = bits_new(code->arena, code->values.count),
                     .pending = arena_reserve(code->arena, code->values.count * sizeof(Virtual))};
    FOR_EACH (CodeBlock *, block, &code->blocks)
        FOR_EACH (Node *, node, &block->nodes)
            if (node->has_effect) need_operands(&marker, node);
    while (marker.pending_count)
        need_operands(&marker, value_info(code, marker.pending[--marker.pending_count])->definition);
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        keep_needed(&block->phis, marker.needed);
        keep_needed(&block->nodes, marker.needed);
    }
    arena_rewind(code->arena, mark);
}
