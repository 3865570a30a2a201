/* Turns a kernel's IR into Code. Phis become moves on edges, and a value that never leaves its block borrows a row only
 * until its last use, which keeps a warp's rows in the cache. */
#include "emulator/execute/code.h"
#include "ir/analysis/flow/loops.h"
#include "support/bits.h"
#include "support/strings.h"

enum { UNPLACED = 0, NO_LABEL = UINT32_MAX };

typedef struct Translator {
    Code *code;
    Arena *arena, *scratch;
    VECTOR(Routine *) routines;
    VECTOR(const Global *) shared_globals;
    uint32_t *shared_addresses; /* by a global's index */
    uint32_t frame_alignment;

    /* For the current function. Jumps name labels until it is done: a block's index, or one added later. */
    Routine *routine;
    Place *places;          /* by a value's id */
    uint32_t *pending_uses; /* likewise, of the values that borrow their rows */
    VECTOR(Place) free_rows;
    VECTOR(uint32_t) labels;
    uint32_t *backward_labels; /* by a header's index */
} Translator;

/* What the kernel reaches. */

static void reach_function(Translator *translator, Function *function) {
    Routine **routine = &translator->code->routines[function->index];
    if (*routine || !function_is_defined(function)) return;
    *routine = NEW(translator->arena, Routine);
    (*routine)->function = function;
    vector_push(translator->scratch, &translator->routines, *routine);
}

static void reach_global(Translator *translator, const Global *global) {
    if (global->space != SPACE_SHARED || translator->shared_addresses[global->index]) return;
    translator->shared_addresses[global->index] = SHARED_START;
    vector_push(translator->scratch, &translator->shared_globals, global);
}

static void reach_from_value(Translator *translator, const Value *value) {
    if (value_is(value, OP_CALL)) reach_function(translator, value->function);
    if (value_is(value, OP_CALL_INDIRECT))
        FOR_EACH (Function *, function, &translator->code->program->module->functions)
            if (!function->is_kernel) reach_function(translator, function);
    for (uint32_t i = 0; i < value->operand_count; i++)
        if (value_is(operand(value, i), OP_GLOBAL_ADDRESS)) reach_global(translator, operand(value, i)->global);
}

static void reach_everything(Translator *translator, Function *kernel) {
    reach_function(translator, kernel);
    FOR_EACH (Routine *, routine, &translator->routines) {
        FOR_EACH (Block *, block, &routine->function->blocks)
            FOR_EACH_VALUE (value, block) reach_from_value(translator, value);
        FOR_EACH (Slot *, slot, &routine->function->slots)
            if (slot->alignment > translator->frame_alignment) translator->frame_alignment = slot->alignment;
    }
}

/* All the undefined variables start where the dynamic memory does. */
static void lay_out_shared_memory(Translator *translator) {
    Code *code = translator->code;
    uint32_t end = SHARED_START;
    FOR_EACH (const Global *, global, &translator->shared_globals)
        if (global->is_defined)
            translator->shared_addresses[global->index] =
                add_region(translator->arena, &code->shared_regions, &end, global);
    FOR_EACH (const Global *, global, &translator->shared_globals)
        if (!global->is_defined) end = (uint32_t)align_up(end, global->alignment);
    code->dynamic_shared_start = end;
    FOR_EACH (const Global *, global, &translator->shared_globals)
        if (!global->is_defined) translator->shared_addresses[global->index] = end;
}

/* Places. */

static Place constant_row(Translator *translator, uint64_t bits) {
    Code *code = translator->code;
    Place place = code->constants.count + BANK_CONSTANT;
    vector_reserve(translator->arena, &code->constants, code->constants.count + WARP_SIZE);
    for (unsigned lane = 0; lane < WARP_SIZE; lane++) code->constants.items[code->constants.count++] = bits;
    return place;
}

static Place frame_row(Translator *translator) {
    return place_in(BANK_FRAME, translator->routine->row_count++);
}

static Place transfer_row(Translator *translator, uint32_t index) {
    if (index >= translator->code->transfer_row_count) translator->code->transfer_row_count = index + 1;
    return place_in(BANK_TRANSFER, index);
}

static uint64_t global_address(const Translator *translator, const Value *value) {
    const Program *program = translator->code->program;
    const Global *global = value->global;
    uint64_t address = program->addresses[global->index];
    if (global->space == SPACE_SHARED) address = translator->shared_addresses[global->index];
    if (global->space == SPACE_CONSTANT) address -= (uintptr_t)program->constants;
    return (address + (uint64_t)value->immediate) & low_mask(value_type_bits(value_type(value)));
}

static Place new_place(Translator *translator, const Value *value) {
    switch (value_opcode(value)) {
    case OP_CONSTANT: return constant_row(translator, value->bits);
    case OP_UNDEFINED:
        return constant_row(translator,
                            UINT64_MAX / 0xff * GARBAGE_BYTE & low_mask(value_type_bits(value_type(value))));
    case OP_GLOBAL_ADDRESS: return constant_row(translator, global_address(translator, value));
    case OP_FUNCTION_ADDRESS: return constant_row(translator, function_address(value->function));
    default: return frame_row(translator);
    }
}

static Place place_of(Translator *translator, const Value *value) {
    Place *place = &translator->places[value->id];
    if (*place == UNPLACED) *place = new_place(translator, value);
    return *place;
}

static Place result_place(Translator *translator, const Value *value) {
    if (value_type(value) == IR_VOID || value_type(value) == IR_TUPLE || !value->uses)
        return transfer_row(translator, 0);
    uint32_t use_count = 0;
    FOR_EACH_USE (use, value) {
        if (use->user->block != value->block || value_is(use->user, OP_PHI)) return place_of(translator, value);
        use_count++;
    }
    translator->pending_uses[value->id] = use_count;
    if (translator->free_rows.count) translator->places[value->id] = vector_pop(&translator->free_rows);
    return place_of(translator, value);
}

static void release_operands(Translator *translator, const Value *value) {
    for (uint32_t i = 0; i < value->operand_count; i++) {
        uint32_t id = operand(value, i)->id;
        if (translator->pending_uses[id] && --translator->pending_uses[id] == 0)
            vector_push(translator->scratch, &translator->free_rows, translator->places[id]);
    }
}

/* Instructions. */

static Instruction *emit(Translator *translator, Action action, const Value *value) {
    Code *code = translator->code;
    vector_push(
        translator->arena, &code->instructions,
        (Instruction){.operation = value->operation, .action = action, .routine = translator->routine, .value = value});
    return &vector_last(&code->instructions);
}

static void emit_move(Translator *translator, const Value *value, Place to, Place from) {
    Instruction *move = emit(translator, ACTION_EVALUATE, value);
    move->operation = (Operation){.opcode = OP_BITCAST};
    move->result = to;
    move->operands[0] = from;
}

static void emit_transfer(Translator *translator, const Value *value, uint32_t first_operand) {
    for (uint32_t i = first_operand; i < value->operand_count; i++)
        emit_move(translator, value, transfer_row(translator, i - first_operand),
                  place_of(translator, operand(value, i)));
}

static void emit_call(Translator *translator, const Value *call) {
    bool is_indirect = value_is(call, OP_CALL_INDIRECT);
    const Signature *signature = is_indirect ? call->signature : &call->function->signature;
    Place target = is_indirect ? place_of(translator, operand(call, 0))
                               : constant_row(translator, function_address(call->function));
    emit_transfer(translator, call, is_indirect);
    transfer_row(translator, signature->result_pieces.count);
    Action action = is_indirect || function_is_defined(call->function) ? ACTION_CALL : ACTION_SYSTEM_CALL;
    emit(translator, action, call)->operands[0] = target;
    if (call->uses && value_type(call) != IR_TUPLE)
        emit_move(translator, call, result_place(translator, call), transfer_row(translator, 0));
}

static Action action_of(const Value *value) {
    Opcode opcode = value_opcode(value);
    switch (opcode) {
    case OP_LOAD: return ACTION_LOAD;
    case OP_STORE: return ACTION_STORE;
    case OP_FENCE:
    case OP_SLEEP: return ACTION_PAUSE;
    case OP_BARRIER:
    case OP_BARRIER_COUNT:
    case OP_BARRIER_ALL:
    case OP_BARRIER_ANY:
    case OP_NAMED_BARRIER:
    case OP_BARRIER_ARRIVE: return ACTION_BARRIER;
    case OP_ACTIVE_MASK: return ACTION_QUERY;
    case OP_ASSEMBLY: return environment_register(value) ? ACTION_QUERY : ACTION_FAULT;
    case OP_COPY:
    case OP_FILL: return ACTION_FAULT;
    default: break;
    }
    if (opcode_has(opcode, IS_ATOMIC)) return ACTION_ATOMIC;
    if (opcode_has(opcode, IS_CONVERGENT)) return ACTION_COLLECTIVE;
    return opcode_has(opcode, IS_PURE) && !opcode_has(opcode, IS_ON_DEVICE) ? ACTION_EVALUATE : ACTION_QUERY;
}

static void emit_plain(Translator *translator, const Value *value) {
    Instruction *instruction = emit(translator, action_of(value), value);
    instruction->result = result_place(translator, value);
    if (instruction->action == ACTION_FAULT) return;
    for (uint32_t i = 0; i < value->operand_count; i++)
        instruction->operands[i] = place_of(translator, operand(value, i));
    if (!opcode_has(value_opcode(value), IS_ACCESS)) return;

    const Operation *access = &value->operation;
    instruction->offset = (int32_t)value->immediate;
    transfer_row(translator, access->lanes);
    bool may_be_shared = access->space == SPACE_SHARED || access->space == SPACE_GENERIC;
    if (may_be_shared && access_size(access) < translator->code->shared_grain)
        translator->code->shared_grain = access_size(access);
}

/* Kernels run one after another, so none has to wait for the one before. */
static bool does_nothing(const Assembly *assembly) {
    return !*assembly->text || starts_with(assembly->text, "griddepcontrol.");
}

static void emit_value(Translator *translator, const Value *value) {
    switch (value_opcode(value)) {
    case OP_PREFETCH: break;
    case OP_ASSEMBLY:
        if (!does_nothing(value->assembly)) emit_plain(translator, value);
        break;
    case OP_CALL:
    case OP_CALL_INDIRECT: emit_call(translator, value); break;
    case OP_EXTRACT:
        if (value->uses)
            emit_move(translator, value, result_place(translator, value),
                      transfer_row(translator, (uint32_t)value->immediate));
        return;
    default: emit_plain(translator, value);
    }
    release_operands(translator, value);
}

/* Control flow. */

static uint32_t new_label(Translator *translator) {
    vector_push(translator->scratch, &translator->labels, translator->code->instructions.count);
    return translator->labels.count - 1;
}

/* A header that has been placed is reached by going backward. */
static uint32_t label_of(const Translator *translator, const Block *block) {
    uint32_t backward = translator->backward_labels[block->index];
    return backward && translator->labels.items[block->index] != NO_LABEL ? backward : block->index;
}

/* The phis all read before any writes, so one that reads another's row goes through the transfer bank. */
static void emit_phi_moves(Translator *translator, const Block *from, const Block *to) {
    uint32_t edge = block_predecessor_index(to, from), saved = 0, restored = 0;
    FOR_EACH_PHI (phi, to) {
        const Value *source = operand(phi, edge);
        if (source != phi && source->block == to && value_is(source, OP_PHI))
            emit_move(translator, phi, transfer_row(translator, saved++), place_of(translator, source));
    }
    FOR_EACH_PHI (phi, to) {
        const Value *source = operand(phi, edge);
        if (source == phi) continue;
        bool was_saved = source->block == to && value_is(source, OP_PHI);
        Place place = was_saved ? transfer_row(translator, restored++) : place_of(translator, source);
        emit_move(translator, phi, place_of(translator, phi), place);
    }
}

static void emit_edge(Translator *translator, const Block *from, const Block *to) {
    emit_phi_moves(translator, from, to);
    emit(translator, ACTION_JUMP, from->last)->targets[0] = label_of(translator, to);
}

/* Of two edges with moves, a backward one comes last, like every backward jump. */
static void emit_branch(Translator *translator, const Block *block, uint32_t weight) {
    uint32_t position = translator->code->instructions.count;
    Instruction *branch = emit(translator, ACTION_BRANCH, block->last);
    branch->operands[0] = place_of(translator, operand(block->last, 0));
    branch->weight = weight;
    uint32_t first = block->successors[0]->index <= block->index;
    for (uint32_t i = 0; i < 2; i++) {
        const Block *successor = block->successors[i ^ first];
        bool has_phis = value_is(successor->first, OP_PHI);
        uint32_t label = has_phis ? new_label(translator) : label_of(translator, successor);
        translator->code->instructions.items[position].targets[i ^ first] = label;
        if (has_phis) emit_edge(translator, block, successor);
    }
}

static void emit_block(Translator *translator, const Block *block) {
    translator->labels.items[block->index] = translator->code->instructions.count;
    uint32_t weight = 1;
    const Value *value = block_first_after_phis(block);
    for (; value != block->last; value = value->next) {
        emit_value(translator, value);
        weight += !value_is(value, OP_EXTRACT);
    }
    switch (value_opcode(value)) {
    case OP_BRANCH: emit_branch(translator, block, weight); break;
    case OP_JUMP: emit_edge(translator, block, block->successors[0]); break;
    case OP_RETURN:
        emit_transfer(translator, value, 0);
        emit(translator, block->function->is_kernel ? ACTION_EXIT : ACTION_RETURN, value);
        break;
    default: emit(translator, value_is(value, OP_EXIT) ? ACTION_EXIT : ACTION_FAULT, value);
    }
    if (!value_is(value, OP_BRANCH)) vector_last(&translator->code->instructions).weight = weight;
    release_operands(translator, value);
}

/* Gathers the backward jumps of the loops that end here, so that an iteration ends for all lanes together. */
static void close_loops(Translator *translator, const Block *last, const Block *next) {
    for (const Loop *loop = last->loop; loop && !(next && loop_contains(loop, next)); loop = loop->parent) {
        uint32_t label = translator->backward_labels[loop->header->index];
        if (!label) continue;
        translator->labels.items[label] = translator->code->instructions.count;
        emit(translator, ACTION_JUMP, last->last)->targets[0] = loop->header->index;
    }
}

static void emit_blocks(Translator *translator, const BlockList *layout) {
    translator->backward_labels = NEW_ARRAY(translator->scratch, uint32_t, layout->count);
    translator->labels.count = 0;
    while (translator->labels.count < layout->count) vector_push(translator->scratch, &translator->labels, NO_LABEL);
    FOR_EACH (Block *, block, layout) {
        const Loop *loop = block->loop;
        if (loop && loop->header == block && (loop->latches.count > 1 || loop->latches.items[0]->loop != loop))
            translator->backward_labels[block->index] = new_label(translator);
        emit_block(translator, block);
        close_loops(translator, block, block_index + 1 < layout->count ? layout->items[block_index + 1] : NULL);
    }
}

/* Slots hang from the top of the stack, so that an overrun of the first one leaves it. */
static void emit_prologue(Translator *translator) {
    const Function *function = translator->routine->function;
    FOR_EACH (Value *, parameter, &function->parameters) {
        if (function->is_kernel)
            translator->places[parameter->id] = translator->code->parameters[parameter_index] =
                constant_row(translator, 0);
        else
            emit_move(translator, parameter, place_of(translator, parameter),
                      transfer_row(translator, parameter_index));
    }
    uint64_t depth = 0;
    FOR_EACH (Slot *, slot, &function->slots) {
        if (!slot->address || !slot->address->uses) continue;
        depth = align_up(depth + slot->size, slot->alignment);
        Instruction *instruction = emit(translator, ACTION_QUERY, slot->address);
        instruction->result = place_of(translator, slot->address);
        instruction->offset = (int32_t)depth;
    }
    depth = align_up(depth, translator->frame_alignment);
    translator->routine->local_size = depth < INT32_MAX ? (uint32_t)depth : INT32_MAX;
}

static void translate_routine(Translator *translator, Routine *routine) {
    Code *code = translator->code;
    FOR_EACH (Block *, block, &routine->function->blocks) block->is_cold = false; /* it would be moved out of order */
    BlockList layout = function_layout(routine->function, translator->scratch);
    routine->entry = code->instructions.count;
    routine->row_count = 1;
    translator->routine = routine;
    translator->places = NEW_ARRAY(translator->scratch, Place, routine->function->value_count);
    translator->pending_uses = NEW_ARRAY(translator->scratch, uint32_t, routine->function->value_count);
    translator->free_rows.count = 0;
    emit_prologue(translator);
    emit_blocks(translator, &layout);
    for (uint32_t i = routine->entry; i < code->instructions.count; i++) {
        Instruction *instruction = &code->instructions.items[i];
        if (instruction->action != ACTION_JUMP && instruction->action != ACTION_BRANCH) continue;
        for (unsigned side = 0; side < 2; side++)
            instruction->targets[side] = translator->labels.items[instruction->targets[side]];
    }
}

static Kernel *describe_kernel(Arena *arena, Code *code) {
    const Function *function = code->kernel->function;
    const Signature *signature = &function->signature;
    uint32_t count = signature->parameters.count;
    KernelParameter *parameters = NEW_ARRAY(arena, KernelParameter, count);
    for (uint32_t i = 0; i < count; i++)
        parameters[i] =
            (KernelParameter){signature_parameter_offset(signature, i), signature->parameters.items[i].size};
    Kernel kernel = {.name = function->name->text,
                     .parameters = parameters,
                     .parameter_count = count,
                     .parameter_size = signature_parameter_offset(signature, count),
                     .shared_size = packed_size(&code->shared_regions),
                     .local_size = code->kernel->local_size,
                     .constant_size = packed_size(&code->program->constant_regions),
                     .max_threads = function->max_threads,
                     .code = code};
    return arena_copy(arena, &kernel, sizeof kernel);
}

const Kernel *translate_kernel(Program *program, Function *function) {
    Context *context = program->device->context;
    Arena *arena = &context->arena, *scratch = &context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Code *code = NEW(arena, Code);
    *code = (Code){.program = program,
                   .routines = NEW_ARRAY(arena, Routine *, program->module->function_count),
                   .parameters = NEW_ARRAY(arena, Place, function->parameters.count),
                   .shared_grain = 4};
    Translator translator = {.code = code,
                             .arena = arena,
                             .scratch = scratch,
                             .shared_addresses = NEW_ARRAY(scratch, uint32_t, program->module->global_count),
                             .frame_alignment = 16};
    reach_everything(&translator, function);
    lay_out_shared_memory(&translator);
    FOR_EACH (Routine *, routine, &translator.routines) translate_routine(&translator, routine);
    code->kernel = code->routines[function->index];
    arena_rewind(scratch, mark);
    return describe_kernel(arena, code);
}
