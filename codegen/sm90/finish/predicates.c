/* There are only seven predicate registers, and they cannot be stored. Where more are live, those that last longest
 * are kept in general registers: converted right after their definition, and back before each use. */
#include "codegen/sm90/finish/finish.h"

/* Some registers are set aside for converted predicates: as many as any instruction has, or as most have. */
enum { MOST_OPERANDS = 4, USUAL_OPERANDS = 2, SHARING_DISTANCE = 12 };

typedef struct Demoter {
    Code *code;
    Virtual *homes; /* by predicate: the general register that holds it, or 0 */
    uint32_t value_count;
    Virtual active[PREDICATE_COUNT + 1];
    uint32_t active_count;
    bool is_thorough;
    CodeBlock *block;
    Virtual latest, latest_home; /* a converted predicate that the next few nodes may use again */
    uint32_t latest_index;
} Demoter;

static bool is_predicate(const Demoter *demoter, Virtual value) {
    return value && value_info(demoter->code, value)->file == FILE_PREDICATE;
}

static Virtual home_of(const Demoter *demoter, Virtual value) {
    return value < demoter->value_count ? demoter->homes[value] : 0;
}

/* Keeps at most `room` of the predicates that live past `position`. */
static void limit_active(Demoter *demoter, uint32_t position, uint32_t room) {
    Code *code = demoter->code;
    for (uint32_t i = demoter->active_count; i--;)
        if (value_info(code, demoter->active[i])->end <= position)
            demoter->active[i] = demoter->active[--demoter->active_count];
    while (demoter->active_count > room) {
        Virtual *last = demoter->active;
        for (uint32_t i = 1; i < demoter->active_count; i++)
            if (value_info(code, demoter->active[i])->end > value_info(code, *last)->end) last = &demoter->active[i];
        demoter->homes[*last] = code_new_value(code, FILE_GENERAL);
        value_info(code, demoter->homes[*last])->variable = value_info(code, *last)->variable;
        *last = demoter->active[--demoter->active_count];
    }
}

static void choose_in_node(Demoter *demoter, const Node *node, uint32_t position) {
    if (node->clobbers[FILE_PREDICATE])
        limit_active(demoter, position, PREDICATE_COUNT - node->clobbers[FILE_PREDICATE]);
    FOR_EACH_DEFINITION (result, node) {
        if (!is_predicate(demoter, result->value)) continue;
        demoter->active[demoter->active_count++] = result->value;
        limit_active(demoter, position, PREDICATE_COUNT - (demoter->is_thorough ? MOST_OPERANDS : USUAL_OPERANDS));
    }
}

static void append(Demoter *demoter, const MachineInstruction *model) {
    Node *node = &instruction_new(demoter->code, model)->node;
    node_define(demoter->code, node, demoter->block);
    vector_push(demoter->code->arena, &demoter->block->nodes, node);
}

static Virtual remember(Demoter *demoter, Virtual predicate, Virtual home) {
    demoter->latest_home = demoter->is_thorough ? 0 : home;
    demoter->latest_index = demoter->block->nodes.count;
    return demoter->latest = predicate;
}

static void save_predicate(Demoter *demoter, Virtual home, MachineOperand predicate, Location location) {
    append(demoter, &(MachineInstruction){.opcode = SM_SEL,
                                          .results = {virtual_operand(SM_REGISTER, home)},
                                          .sources = {[1] = sm_immediate(1), sm_negate(predicate)},
                                          .location = location});
}

static Virtual restore_predicate(Demoter *demoter, Virtual home, Location location) {
    if (home == demoter->latest_home && demoter->block->nodes.count < demoter->latest_index + SHARING_DISTANCE)
        return demoter->latest;
    Virtual predicate = code_new_value(demoter->code, FILE_PREDICATE);
    append(demoter, &(MachineInstruction){.opcode = SM_ISETP,
                                          .modifiers.function = FN_NE,
                                          .results = {virtual_operand(SM_PREDICATE, predicate)},
                                          .sources = {virtual_operand(SM_REGISTER, home)},
                                          .location = location});
    return remember(demoter, predicate, home);
}

/* A floating predicate is a PLOP3 with a table of all zeros or all ones. */
static MachineOperand predicate_operand(const Demoter *demoter, Virtual value) {
    const VirtualInfo *info = value_info(demoter->code, value);
    if (info->block) return virtual_operand(SM_PREDICATE, value);
    return instruction_of(info->definition)->machine.sources[3].value ? sm_predicate(SM_PT)
                                                                      : sm_negate(sm_predicate(SM_PT));
}

static void rewrite_phi_operands(Demoter *demoter, const CodeBlock *block) {
    FOR_EACH (Node *, phi, &block->successors[0]->phis) {
        Virtual *input = &node_uses(phi)[block->edge].value, result = phi->references->value;
        if (!is_predicate(demoter, *input)) continue;
        Virtual home = home_of(demoter, *input);
        if (is_predicate(demoter, result)) {
            if (home) *input = restore_predicate(demoter, home, 0);
            continue;
        }
        if (!home)
            save_predicate(demoter, home = code_new_value(demoter->code, FILE_GENERAL),
                           predicate_operand(demoter, *input), 0);
        *input = home;
    }
}

static void rewrite_block(Demoter *demoter, CodeBlock *block) {
    NodeList nodes = block->nodes;
    block->nodes = (NodeList){0};
    demoter->block = block;
    demoter->latest_home = 0;
    FOR_EACH (Node *, node, &nodes) {
        Location location = instruction_of(node)->machine.location;
        FOR_EACH_OPERAND (use, node)
            if (home_of(demoter, use->value))
                use->value = restore_predicate(demoter, home_of(demoter, use->value), location);
        vector_push(demoter->code->arena, &block->nodes, node);
        if (node->kind == NODE_FIXED) demoter->latest_home = 0;
        FOR_EACH_DEFINITION (result, node) {
            Virtual home = home_of(demoter, result->value);
            if (home)
                save_predicate(demoter, home, virtual_operand(SM_PREDICATE, remember(demoter, result->value, home)),
                               location);
        }
    }
    if (block->successor_count == 1) rewrite_phi_operands(demoter, block);
}

void demote_predicates(Code *code, bool is_thorough) {
    Demoter demoter = {.code = code,
                       .is_thorough = is_thorough,
                       .homes = NEW_ARRAY(code->arena, Virtual, code->values.count),
                       .value_count = code->values.count};
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        FOR_EACH (Node *, phi, &block->phis) choose_in_node(&demoter, phi, block->start);
        FOR_EACH (Node *, node, &block->nodes) choose_in_node(&demoter, node, node->position + 1);
    }
    FOR_EACH (CodeBlock *, block, &code->blocks)
        FOR_EACH (Node *, phi, &block->phis) {
            if (!home_of(&demoter, phi->references->value)) continue;
            phi->references->value = home_of(&demoter, phi->references->value);
            node_define(code, phi, block);
        }
    FOR_EACH (CodeBlock *, block, &code->blocks) rewrite_block(&demoter, block);
}
