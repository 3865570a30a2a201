/* Modules, with their functions, globals, signatures and remarks. */
#include "ir/ir.h"

Module *module_new(Context *context, uint32_t architecture) {
    Module *module = NEW(&context->arena, Module);
    *module = (Module){.context = context, .arena = &context->arena, .architecture = architecture};
    return module;
}

Function *module_add_function(Module *module, const Name *name) {
    Function *function = NEW(module->arena, Function);
    function->module = module;
    function->name = name;
    function->source_name = name->text;
    function->index = module->function_count++;
    function->properties = opcode_table[OP_CALL].properties;
    vector_push(module->arena, &module->functions, function);
    map_put_pointer(module->arena, &module->functions_by_name, name, function);
    return function;
}

Global *module_add_global(Module *module, const Name *name, Space space) {
    Global *global = NEW(module->arena, Global);
    *global = (Global){.name = name, .index = module->global_count++, .space = space, .alignment = 1};
    module->has_constants |= space == SPACE_CONSTANT;
    vector_push(module->arena, &module->globals, global);
    map_put_pointer(module->arena, &module->globals_by_name, name, global);
    return global;
}

Function *module_find_function(const Module *module, const Name *name) {
    return map_get_pointer(&module->functions_by_name, name);
}

Global *module_find_global(const Module *module, const Name *name) {
    return map_get_pointer(&module->globals_by_name, name);
}

static Parameter scalar_parameter(ValueType type, Narrowing narrowing) {
    return (Parameter){.size = stored_size(type, narrowing), .alignment = stored_size(type, narrowing)};
}

void signature_add_scalar(Arena *arena, Signature *signature, ValueType type, Narrowing narrowing) {
    vector_push(arena, &signature->pieces, (Piece){signature->parameters.count, 0, type, narrowing});
    vector_push(arena, &signature->parameters, scalar_parameter(type, narrowing));
}

void signature_set_scalar_result(Arena *arena, Signature *signature, ValueType type, Narrowing narrowing) {
    vector_push(arena, &signature->result_pieces, (Piece){0, 0, type, narrowing});
    signature->result = scalar_parameter(type, narrowing);
}

static bool pieces_match(const PieceList *a, const PieceList *b) {
    if (a->count != b->count) return false;
    FOR_EACH (Piece, piece, a) {
        const Piece *other = &b->items[piece_index];
        if (piece.parameter != other->parameter || piece.offset != other->offset || piece.type != other->type ||
            piece.narrowing != other->narrowing)
            return false;
    }
    return true;
}

bool signatures_match(const Signature *a, const Signature *b) {
    return pieces_match(&a->pieces, &b->pieces) && pieces_match(&a->result_pieces, &b->result_pieces);
}

ValueType signature_result_type(const Signature *signature) {
    const PieceList *pieces = &signature->result_pieces;
    return pieces->count == 0 ? IR_VOID : pieces->count == 1 ? pieces->items[0].type : IR_TUPLE;
}

uint32_t signature_parameter_offset(const Signature *signature, uint32_t parameter) {
    uint32_t offset = 0;
    FOR_EACH (Parameter, each, &signature->parameters) {
        offset = align_up(offset, each.alignment);
        if (each_index == parameter) break;
        offset += each.size;
    }
    return offset;
}

Block *function_define(Function *function) {
    FOR_EACH (Piece, piece, &function->signature.pieces) {
        Value *value = value_new(function, (Operation){.opcode = OP_PARAMETER, .type = piece.type}, 0);
        value->immediate = piece_index;
        value->variable = function->signature.parameters.items[piece.parameter].variable;
        vector_push(function->module->arena, &function->parameters, value);
    }
    return block_new(function, "entry");
}

Slot *function_add_slot(Function *function, uint32_t size, uint32_t alignment, const Variable *variable) {
    Slot *slot = NEW(function->module->arena, Slot);
    *slot = (Slot){variable, size, alignment,
                   value_new(function, (Operation){.opcode = OP_SLOT_ADDRESS, .type = IR_I32}, 0)};
    slot->address->slot = slot;
    vector_push(function->module->arena, &function->slots, slot);
    return slot;
}

void remark(const Function *function, bool done, Location location, const Variable *variable, const char *format, ...) {
    Module *module = function->module;
    if (!module->keeps_remarks) return;
    Buffer text = {.arena = module->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&text, format, arguments);
    va_end(arguments);
    vector_push(module->arena, &module->remarks,
                (Remark){module->context->phase, function, variable, location, done, buffer_string(&text), false});
}

RemarkList *remarks_by_function(const Module *module, Arena *arena) {
    RemarkList *lists = NEW_ARRAY(arena, RemarkList, module->function_count);
    FOR_EACH (Remark, made, &module->remarks) vector_push(arena, &lists[made.function->index], made);
    return lists;
}
