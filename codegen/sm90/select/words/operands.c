/* Operands and the making of instructions. Whoever selects an instruction may hand it any words at all: those that the
 * table does not allow in their place are moved into registers here. */
#include "codegen/sm90/select/selector.h"

static MachineOperand vector_operand(const Selector *selector, unsigned width) {
    return (MachineOperand){
        .kind = SM_REGISTER, .flags = SM_VIRTUAL, .width = width, .value = selector->members.count - width};
}

MachineOperand fresh_register(Selector *selector, unsigned width) {
    if (width == 1) return virtual_operand(SM_REGISTER, code_new_value(selector->code, FILE_GENERAL));
    for (unsigned i = 0; i < width; i++)
        vector_push(selector->arena, &selector->members, code_new_value(selector->code, FILE_GENERAL));
    return vector_operand(selector, width);
}

MachineOperand fresh_predicate(Selector *selector) {
    return virtual_operand(SM_PREDICATE, code_new_value(selector->code, FILE_PREDICATE));
}

uint32_t fresh_label(Selector *selector) {
    return selector->placement->kernel->label_count++;
}

static unsigned add_references(Reference *references, MachineOperand operand, const Virtual *members, unsigned slot) {
    if (!(operand.flags & SM_VIRTUAL)) return 0;
    for (unsigned i = 0; i < operand.width; i++)
        references[i] = (Reference){.value = operand.width > 1 ? members[operand.value + i] : operand.value,
                                    .width = i ? 0 : operand.width,
                                    .slot = slot,
                                    .is_tied = slot == NO_SLOT};
    return operand.width;
}

static Instruction *new_tied_instruction(Code *code, const MachineInstruction *model, const Virtual *members,
                                         MachineOperand tied) {
    Reference references[(SM_OPERANDS + 1) * MAX_VECTOR];
    unsigned count = 0, definition_count = 0;
    for (unsigned slot = 0; slot < SM_OPERANDS; slot++) {
        count += add_references(references + count, model->operands[slot], members, slot);
        if (slot < SM_RESULTS) definition_count = count;
    }
    count += add_references(references + count, tied, members, NO_SLOT);

    Instruction *instruction = arena_reserve(code->arena, sizeof *instruction);
    instruction->node = (Node){.references = arena_copy(code->arena, references, count * sizeof *references),
                               .use_count = count - definition_count,
                               .definition_count = definition_count};
    instruction->machine = *model;
    instruction->is_above_frame = instruction->reaches_driver = false;
    return instruction;
}

Instruction *instruction_new(Code *code, const MachineInstruction *model) {
    return new_tied_instruction(code, model, NULL, (MachineOperand){0});
}

void append_instruction(Selector *selector, Instruction *instruction) {
    instruction->machine.location = selector->location;
    node_define(selector->code, &instruction->node, selector->block);
    vector_push(selector->arena, &selector->block->nodes, &instruction->node);
}

/* `block` is NULL for a floating value. */
static Virtual make_constant(Selector *selector, MachineOperand word, CodeBlock *block) {
    bool is_predicate = word.kind == SM_PREDICATE;
    MachineInstruction model = {.opcode = is_predicate ? SM_PLOP3 : SM_MOV, .location = selector->location};
    model.results[0] = virtual_operand(is_predicate ? SM_PREDICATE : SM_REGISTER,
                                       code_new_value(selector->code, is_predicate ? FILE_PREDICATE : FILE_GENERAL));
    if (is_predicate)
        model.sources[3] = sm_immediate(word.flags & SM_NEGATED ? 0 : 0xff);
    else if (!is_immediate(word, 0))
        model.sources[0] = word;
    Node *node = &instruction_new(selector->code, &model)->node;
    node_define(selector->code, node, block);
    if (block) vector_push(selector->arena, &block->nodes, node);
    value_info(selector->code, node->references->value)->can_remake = true;
    return node->references->value;
}

/* What has been made of some words in some block. A vector's members are shared only as a whole, so that each can lie
 * next to its neighbours. */
typedef struct Known {
    struct KnownKey {
        uint32_t block;
        uint16_t opcode, count;
        MachineOperand words[MAX_VECTOR];
    } key;
    MachineOperand result; /* absent until the caller has made it */
} Known;

static Known *look_up(Selector *selector, const CodeBlock *home, unsigned opcode, const MachineOperand *words,
                      unsigned count) {
    struct KnownKey key = {home->index, opcode, count, {{0}}};
    uint64_t hash = home->index;
    for (unsigned i = 0; i < count; i++) {
        key.words[i] = words[i];
        hash = hash_mix(hash, (uint64_t)words[i].kind << 32 | words[i].value);
    }
    Known *known = map_get(&selector->known, hash >> 1);
    if (known && memcmp(&known->key, &key, sizeof key) == 0) return known;
    known = arena_copy(selector->arena, &(Known){.key = key}, sizeof *known);
    map_put(selector->arena, &selector->known, hash >> 1, known);
    return known;
}

MachineOperand register_vector(Selector *selector, const MachineOperand *words, unsigned count) {
    unsigned virtuals = 0;
    for (unsigned i = 0; i < count; i++) virtuals += !!(words[i].flags & SM_VIRTUAL);
    if (count == 1 && virtuals) return words[0];
    CodeBlock *home = virtuals ? selector->block : selector->constant_block;
    Known *known = virtuals < count ? look_up(selector, home, SM_MOV, words, count) : NULL;
    if (known && known->result.kind) return known->result;
    Virtual last = 0;
    for (unsigned i = 0; i < count; i++) {
        last = words[i].flags & SM_VIRTUAL ? words[i].value : make_constant(selector, words[i], home);
        if (count > 1) vector_push(selector->arena, &selector->members, last);
    }
    MachineOperand result = count > 1 ? vector_operand(selector, count) : virtual_operand(SM_REGISTER, last);
    if (known) known->result = result;
    return result;
}

MachineOperand in_register(Selector *selector, MachineOperand word) {
    if (word.kind != SM_PREDICATE) return register_vector(selector, &word, 1);
    if (word.flags == SM_VIRTUAL) return word;
    return COMPUTE(selector, SM_PLOP3, .sources = {word, [3] = sm_immediate(TABLE_A)});
}

Virtual as_virtual(Selector *selector, MachineOperand word) {
    return word.flags & SM_VIRTUAL ? in_register(selector, word).value : make_constant(selector, word, NULL);
}

MachineOperand whole(Selector *selector, Words words) {
    MachineOperand low = words.low, high = words.high;
    if (!high.kind) return low;
    if (is_immediate(low, 0) && is_immediate(high, 0)) return sm_register(SM_RZ, 2);
    bool is_in_bank = low.kind == SM_CONSTANT && high.kind == SM_CONSTANT && low.bank == high.bank &&
                      low.value % 8 == 0 && high.value == low.value + 4;
    low.width = 2;
    return is_in_bank ? low : register_vector(selector, (MachineOperand[]){words.low, high}, 2);
}

MachineOperand member(const Selector *selector, MachineOperand vector, unsigned index) {
    return vector.width == 1 ? vector : virtual_operand(SM_REGISTER, selector->members.items[vector.value + index]);
}

Words split(const Selector *selector, MachineOperand vector) {
    return vector.width == 1 ? one_word(vector) : (Words){member(selector, vector, 0), member(selector, vector, 1)};
}

bool put_register_first(MachineOperand *a, MachineOperand *b) {
    if (a->kind == SM_REGISTER || (b->kind != SM_REGISTER && !is_immediate(*b, 0))) return false;
    MachineOperand first = *a;
    *a = *b;
    *b = first;
    return true;
}

/* A wide immediate is the high word of a double. */
static MachineOperand load_source(Selector *selector, MachineOperand source, unsigned width) {
    MachineOperand words[2] = {{.kind = source.kind, .bank = source.bank, .value = source.value}};
    words[1] = words[0];
    if (width == 2 && source.kind == SM_IMMEDIATE)
        words[0].value = 0;
    else
        words[1].value += 4;
    MachineOperand loaded = register_vector(selector, words, width);
    loaded.flags |= source.flags;
    return loaded;
}

static bool is_literal(MachineOperand operand) {
    return operand.kind == SM_IMMEDIATE || operand.kind == SM_CONSTANT;
}

/* The last source has the first claim on the one place that an instruction has for something else than a register. */
static void legalize(Selector *selector, MachineInstruction *model) {
    const MachineOpcodeInfo *info = machine_info(model);
    const OperandSlot *slot = info->slots;
    while (slot->kind) slot++;
    bool is_taken = false;
    while (slot-- > info->slots) {
        MachineOperand *source = &model->operands[slot->operand];
        if (!is_literal(*source)) continue;
        bool stays = true;
        if (slot->kind == SLOT_SMALL) {
            stays = source->kind == SM_IMMEDIATE && source->value <= low_mask(slot->number_bits);
        } else if (slot->kind <= SLOT_B_AS_C || slot->kind == SLOT_ADDRESS) {
            if (is_immediate(*source, 0)) {
                *source = (MachineOperand){
                    .kind = SM_REGISTER, .flags = source->flags, .width = slot_width(model, slot), .value = SM_RZ};
                continue;
            }
            stays =
                !is_taken && slot_accepts(info, slot, source->kind) && !(source->kind == SM_IMMEDIATE && source->flags);
            is_taken |= stays;
        }
        if (!stays) *source = load_source(selector, *source, slot_width(model, slot));
    }
}

Instruction *emit_over(Selector *selector, MachineInstruction *model, MachineOperand old) {
    for (unsigned i = 0; i < SM_SOURCES; i++) {
        if (!is_literal(model->sources[i])) continue;
        legalize(selector, model);
        break;
    }
    Instruction *instruction = new_tied_instruction(selector->code, model, selector->members.items, old);
    append_instruction(selector, instruction);
    return instruction;
}

Instruction *emit(Selector *selector, MachineInstruction *model) {
    return emit_over(selector, model, (MachineOperand){0});
}

MachineOperand compute(Selector *selector, MachineInstruction *model) {
    const OperandSlot *slot = machine_info(model)->slots;
    while (slot->operand) slot++;
    model->results[0] =
        slot->kind == SLOT_PREDICATE ? fresh_predicate(selector) : fresh_register(selector, slot_width(model, slot));
    emit(selector, model);
    return model->results[0];
}

MachineOperand compute_once(Selector *selector, MachineInstruction *model) {
    Known *known = look_up(selector, selector->block, model->opcode, model->sources, 2);
    return known->result.kind ? known->result : (known->result = compute(selector, model));
}

MachineOperand compute_invariant(Selector *selector, MachineInstruction *model) {
    CodeBlock *block = selector->block;
    Known *known = look_up(selector, selector->constant_block, model->opcode, model->sources, 2);
    if (known->result.kind) return known->result;
    selector->block = selector->constant_block;
    known->result = compute(selector, model);
    selector->block = block;
    VirtualInfo *info = value_info(selector->code, known->result.value);
    info->can_remake = model->opcode != SM_S2R && !info->definition->use_count;
    return known->result;
}

Instruction *perform(Selector *selector, MachineInstruction *model) {
    Instruction *instruction = emit(selector, model);
    instruction->node.has_effect = true;
    return instruction;
}
