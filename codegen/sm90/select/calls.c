/* Frames, parameters, calls and returns. routine.h states the calling convention. */
#include "codegen/sm90/select/selector.h"

/* The words of a list of pieces, in the order in which they are passed. A 64-bit piece starts at an even word, and
 * the word that this skips is absent. */
typedef VECTOR(MachineOperand) WordList;

static uint32_t take_words(uint32_t *next, ValueType type) {
    uint32_t width = value_type_bits(type) / 32, index = align_up(*next, width);
    *next = index + width;
    return index;
}

static uint32_t stack_bytes(const PieceList *pieces) {
    uint32_t count = 0;
    FOR_EACH (Piece, piece, pieces) take_words(&count, piece.type);
    return count > ARGUMENT_REGISTERS ? 4 * (count - ARGUMENT_REGISTERS) : 0;
}

static void list_words(Selector *selector, WordList *list, ValueType type, Words words) {
    uint32_t next = list->count;
    if (take_words(&next, type) > list->count) vector_push(selector->arena, list, (MachineOperand){0});
    vector_push(selector->arena, list, words.low);
    if (words.high.kind) vector_push(selector->arena, list, words.high);
}

static MachineInstruction stack_access(MachineOpcode opcode, uint32_t word) {
    return (MachineInstruction){
        .opcode = opcode, .sources = {sm_register(STACK_POINTER, 1), sm_immediate(4 * (word - ARGUMENT_REGISTERS))}};
}

typedef VECTOR(Reference) ReferenceList;

static void add_reference(Selector *selector, ReferenceList *list, Virtual value, unsigned number) {
    vector_push(selector->arena, list, (Reference){.value = value, .place = FIRST_GENERAL + number, .width = 1});
}

/* Stores the operands that go on the stack, and returns the uses of the others. */
static ReferenceList send(Selector *selector, const Value *user, bool is_above_frame) {
    WordList words = {0};
    for (uint32_t i = 0; i < user->operand_count; i++)
        list_words(selector, &words, value_type(operand(user, i)), operand_words(selector, user, i));
    ReferenceList uses = {0};
    FOR_EACH (MachineOperand, word, &words) {
        if (!word.kind) continue;
        if (word_index < ARGUMENT_REGISTERS) {
            add_reference(selector, &uses, as_virtual(selector, word), FIRST_ARGUMENT + word_index);
            continue;
        }
        MachineInstruction store = stack_access(SM_STL, word_index);
        store.sources[3] = word;
        perform(selector, &store)->is_above_frame = is_above_frame;
    }
    return uses;
}

static Instruction *add_fixed(Selector *selector, unsigned opcode, const ReferenceList *results,
                              const ReferenceList *uses) {
    Instruction *instruction = NEW(selector->arena, Instruction);
    Node *node = &instruction->node;
    node_initialize(selector->code, node, NODE_FIXED, results->count, uses->count);
    FOR_EACH (Reference, result, results) node->references[result_index] = result;
    FOR_EACH (Reference, source, uses) node_uses(node)[source_index] = source;
    node->has_effect = true;
    instruction->machine.opcode = opcode;
    append_instruction(selector, instruction);
    return instruction;
}

/* Adds a fixed node that defines the pieces, after any `results` that there are already, and then loads those that
 * come on the stack. */
static Instruction *receive(Selector *selector, unsigned opcode, ReferenceList results, const ReferenceList *uses,
                            const PieceList *pieces, Words *values) {
    WordList words = {0};
    FOR_EACH (Piece, piece, pieces) {
        values[piece_index] = split(selector, fresh_register(selector, value_type_bits(piece.type) / 32));
        list_words(selector, &words, piece.type, values[piece_index]);
    }
    FOR_EACH (MachineOperand, word, &words)
        if (word.kind && word_index < ARGUMENT_REGISTERS)
            add_reference(selector, &results, word.value, FIRST_ARGUMENT + word_index);
    Instruction *fixed = add_fixed(selector, opcode, &results, uses);
    for (uint32_t i = ARGUMENT_REGISTERS; i < words.count; i++) {
        if (!words.items[i].kind) continue;
        MachineInstruction load = stack_access(SM_LDL, i);
        load.results[0] = words.items[i];
        emit(selector, &load)->is_above_frame = opcode == SM_ENTER;
    }
    return fixed;
}

static MachineOperand driver_function(Selector *selector, const Function *callee) {
    return sm_constant(CUBIN_ADDRESS_BANK, cubin_address_offset(symbol_in_driver(selector->placement->banks, callee)));
}

Words select_call(Selector *selector, Value *value) {
    const Routine *callee = routine_of(selector->placement, value->function);
    const PieceList *pieces = &value->function->signature.result_pieces;
    Words *results = NEW_ARRAY(selector->arena, Words, pieces->count + 1);
    ReferenceList uses = send(selector, value, false);
    Instruction *call =
        receive(selector, callee ? SM_CALL_ROUTINE : SM_CALL_DRIVER, (ReferenceList){0}, &uses, pieces, results);
    call->machine.sources[0] = callee ? sm_target(callee->label) : driver_function(selector, value->function);
    memcpy(call->node.clobbers,
           callee ? callee->clobbers : (uint8_t[FILE_COUNT]){DRIVER_CLOBBERS, PREDICATE_COUNT, UNIFORM_COUNT},
           FILE_COUNT);
    call->reaches_driver = !callee || callee->reaches_driver;
    selector->routine->reaches_driver |= call->reaches_driver;
    selector->synchronized_mask = NULL;
    if (value_type(value) == IR_TUPLE) define_extracts(selector, value, results);
    return results[0];
}

void select_return(Selector *selector, const Value *value) {
    for (uint32_t i = 0; i < SM_BARRIER_COUNT; i++)
        if (selector->saved_barriers[i].kind)
            PERFORM(selector, SM_BMOV_RESTORE, .sources = {sm_barrier(i), selector->saved_barriers[i]});
    ReferenceList uses = send(selector, value, true);
    add_reference(selector, &uses, selector->return_address, RETURN_ADDRESS);
    add_fixed(selector, SM_RETURN, &(ReferenceList){0}, &uses);
}

static void receive_kernel_parameters(Selector *selector) {
    const Signature *signature = &selector->function->signature;
    FOR_EACH (Piece, piece, &signature->pieces) {
        uint32_t offset = selector->placement->kernel->description.parameters.items[piece.parameter].offset;
        Words *words = &selector->words[selector->function->parameters.items[piece_index]->id];
        if (signature->parameters.items[piece.parameter].is_aggregate)
            *words = one_word(sm_immediate(offset));
        else
            *words =
                read_constant(selector, sm_constant(CUBIN_DRIVER_BANK, CUBIN_PARAMETERS + offset), (MachineOperand){0},
                              stored_size(piece.type, piece.narrowing), piece.narrowing, (MachineOperand){0});
    }
}

static void receive_parameters(Selector *selector) {
    const Function *function = selector->function;
    Words *values = NEW_ARRAY(selector->arena, Words, function->parameters.count);
    ReferenceList results = {0};
    selector->return_address = fresh_register(selector, 1).value;
    add_reference(selector, &results, selector->return_address, RETURN_ADDRESS);
    receive(selector, SM_ENTER, results, &(ReferenceList){0}, &function->signature.pieces, values);
    FOR_EACH (Value *, parameter, &function->parameters) selector->words[parameter->id] = values[parameter_index];
    const Convergence *convergence = selector->routine->convergence;
    for (uint32_t i = convergence->first_barrier; convergence->saves_barriers && i < convergence->end_barrier; i++) {
        selector->saved_barriers[i] = fresh_register(selector, 1);
        PERFORM(selector, SM_BMOV_SAVE, .results = {selector->saved_barriers[i]}, .sources = {sm_barrier(i)});
    }
}

/* A slot that wants more alignment than the stack has gets room to spare, and rounds its address down. */
static void place_slot(Selector *selector, const Slot *slot) {
    uint32_t excess = slot->alignment > STACK_ALIGNMENT ? slot->alignment - STACK_ALIGNMENT : 0;
    uint32_t offset = align_up(selector->routine->variable_size, slot->alignment - excess);
    selector->routine->variable_size = offset + excess + slot->size;
    selector->slot_offsets[slot->address->id] = offset + excess;
}

void select_entry(Selector *selector) {
    Routine *routine = selector->routine;
    FOR_EACH (Block *, block, &selector->function->blocks)
        FOR_EACH_VALUE (value, block) {
            if (!value_is(value, OP_CALL)) continue;
            const Signature *signature = &value->function->signature;
            uint32_t arguments = stack_bytes(&signature->pieces), results = stack_bytes(&signature->result_pieces);
            if (arguments > routine->variable_size) routine->variable_size = arguments;
            if (results > routine->variable_size) routine->variable_size = results;
        }
    if (selector->function->is_kernel)
        receive_kernel_parameters(selector);
    else
        receive_parameters(selector);
    FOR_EACH (Slot *, slot, &selector->function->slots)
        if (slot->address->uses) place_slot(selector, slot);
}
