/* Uniform registers, one to a warp, hold what is the same in all lanes and lives through other blocks. Most
 * instructions can read one in place of a general register, so each value that moves there frees one.
 *
 * They are written only where the whole warp is together, and there are few enough that none is ever moved. */
#include "codegen/sm90/finish/finish.h"

enum { MOST_PROMOTED = UNIFORM_COUNT / 2 };

typedef struct Reader {
    Node *node;
    struct Reader *next;
} Reader;

/* The sources that commute are the first two. */
static bool commutes(const MachineInstruction *machine) {
    switch (machine->opcode) {
    case SM_IADD3:
    case SM_IMAD:
    case SM_IMAD_WIDE:
    case SM_IMAD_HI:
    case SM_VIMNMX:
    case SM_FADD:
    case SM_FMUL:
    case SM_FFMA:
    case SM_FMNMX:
    case SM_DADD:
    case SM_DMUL:
    case SM_DFMA: return true;
    default: return false;
    }
}

static bool can_swap(const MachineInstruction *machine) {
    return commutes(machine) || machine->opcode == SM_ISETP || machine->opcode == SM_FSETP || machine->opcode == SM_SEL;
}

static void swap_sources(Node *node) {
    MachineInstruction *machine = &instruction_of(node)->machine;
    MachineOperand first = machine->sources[0];
    machine->sources[0] = machine->sources[1];
    machine->sources[1] = first;
    if (machine->opcode == SM_SEL)
        machine->sources[2] = sm_negate(machine->sources[2]);
    else if (!commutes(machine))
        machine->modifiers.function = mirrored_condition(machine->modifiers.function);
    FOR_EACH_OPERAND (use, node)
        if (use->slot == SM_RESULTS || use->slot == SM_RESULTS + 1) use->slot = 2 * SM_RESULTS + 1 - use->slot;
}

/* The node's one use of exactly these values, if it could be of a uniform register; else NULL. */
static Reference *convertible_use(const Node *node, const Reference *vector) {
    if (node->kind != NODE_INSTRUCTION) return NULL;
    const MachineInstruction *machine = &instruction_of(node)->machine;
    Reference *found = NULL;
    unsigned count = 0;
    FOR_EACH_OPERAND (use, node)
        for (unsigned i = 0; i < vector->width; i++) {
            if (use->value != vector[i].value) continue;
            if (!count++) found = use;
        }
    if (count != vector->width || found->width != vector->width || found->is_tied) return NULL;
    for (unsigned i = 0; i < vector->width; i++)
        if (found[i].value != vector[i].value) return NULL;
    for (const OperandSlot *slot = machine_info(machine)->slots; slot->kind; slot++) {
        MachineOperandKind kind = machine->operands[slot->operand].kind;
        if (slot->kind >= SLOT_B && slot->kind <= SLOT_B_AS_C && kind && kind != SM_REGISTER) return NULL;
    }
    unsigned source = found->slot - SM_RESULTS;
    bool needs_swap = source == 0 && can_swap(machine);
    return machine_accepts(machine->opcode, needs_swap ? 1 : source, SM_UNIFORM) ? found : NULL;
}

static Virtual add_uniform_copy(Code *code, Virtual value, CodeBlock *block) {
    Virtual copy = code_new_value(code, FILE_UNIFORM);
    value_info(code, copy)->variable = value_info(code, value)->variable;
    MachineInstruction model = {.opcode = SM_R2UR,
                                .results = {virtual_operand(SM_UNIFORM, copy)},
                                .sources = {virtual_operand(SM_REGISTER, value)}};
    Node *node = &instruction_new(code, &model)->node;
    node_define(code, node, block);
    vector_push(code->arena, &block->nodes, node);
    Node **last = &vector_last(&block->nodes);
    if (block->successor_count == 2) last[0] = last[-1], last[-1] = node; /* the branch stays last */
    return copy;
}

/* Returns how many registers it has moved. */
static unsigned promote(Code *code, Reader *const *readers, Reference vector[2]) {
    CodeBlock *home = value_info(code, vector->value)->block;
    for (unsigned i = 0; i < vector->width; i++) {
        const VirtualInfo *info = value_info(code, vector[i].value);
        if (!info->is_uniform || info->block != home) return 0;
        for (const Reader *reader = readers[vector[i].value]; reader; reader = reader->next)
            if (!convertible_use(reader->node, vector)) return 0;
    }
    Virtual copies[2];
    for (unsigned i = 0; i < vector->width; i++) {
        copies[i] = add_uniform_copy(code, vector[i].value, home);
        value_info(code, vector[i].value)->is_uniform = false;
    }
    for (const Reader *reader = readers[vector->value]; reader; reader = reader->next) {
        Reference *use = convertible_use(reader->node, vector);
        MachineInstruction *machine = &instruction_of(reader->node)->machine;
        if (use->slot == SM_RESULTS && can_swap(machine)) swap_sources(reader->node);
        machine->operands[use->slot].kind = SM_UNIFORM;
        for (unsigned i = 0; i < vector->width; i++) use[i].value = copies[i];
    }
    return vector->width;
}

static void note_readers(Code *code, Reader **readers, Node *node, const CodeBlock *block) {
    FOR_EACH_OPERAND (use, node) {
        const VirtualInfo *info = value_info(code, use->value);
        if (!info->is_uniform || (info->block == block && node->kind != NODE_PHI)) continue;
        Reader *reader = arena_reserve(code->arena, sizeof *reader);
        *reader = (Reader){node, readers[use->value]};
        readers[use->value] = reader;
    }
}

void promote_uniform_values(Code *code) {
    Reader **readers = NEW_ARRAY(code->arena, Reader *, code->values.count);
    uint32_t count = code->values.count, promoted = 0;
    FOR_EACH (CodeBlock *, block, &code->blocks) {
        FOR_EACH (Node *, phi, &block->phis) note_readers(code, readers, phi, block);
        FOR_EACH (Node *, node, &block->nodes) note_readers(code, readers, node, block);
    }
    FOR_EACH (CodeBlock *, block, &code->blocks)
        for (uint32_t i = 0; block->loop && !block->is_cold && i < block->nodes.count; i++)
            FOR_EACH_OPERAND (use, block->nodes.items[i]) {
                if (use->value >= count || !readers[use->value] || !use->width || use->width > 2 ||
                    promoted >= MOST_PROMOTED - 1)
                    continue;
                if (value_info(code, use->value)->block->weight >= block->weight) continue;
                Reference vector[2] = {use[0], use[use->width - 1]};
                promoted += promote(code, readers, vector);
                value_info(code, vector->value)->is_uniform = false;
            }
}
