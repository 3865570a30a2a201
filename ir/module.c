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

typedef struct Reached {
    Arena *arena;
    Map seen;
    Reach list;
} Reached;

static bool is_new(Reached *reached, const void *item) {
    if (!item || map_get_pointer(&reached->seen, item)) return false;
    map_put_pointer(reached->arena, &reached->seen, item, item);
    return true;
}

static void reach_function(Reached *reached, Function *function) {
    if (is_new(reached, function)) vector_push(reached->arena, &reached->list.functions, function);
}

static void reach_global(Reached *reached, Global *global) {
    if (is_new(reached, global)) vector_push(reached->arena, &reached->list.globals, global);
}

/* Inline assembly may name a function or a variable in its text. */
static void search_assembly(Reached *reached, Module *module, const char *text) {
    static const char word_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
    while (*(text += strcspn(text, word_characters))) {
        const Name *name = intern(module->context, text, strspn(text, word_characters));
        reach_function(reached, module_find_function(module, name));
        reach_global(reached, module_find_global(module, name));
        text += name->length;
    }
}

static void search_function(Reached *reached, const Function *function) {
    FOR_EACH (Block *, block, &function->blocks) {
        FOR_EACH_VALUE (value, block) {
            if (value_is(value, OP_CALL)) reach_function(reached, value->function);
            if (value_is(value, OP_ASSEMBLY)) search_assembly(reached, function->module, value->assembly->text);
            for (uint32_t i = 0; i < value->operand_count; i++) {
                const Value *used = operand(value, i);
                if (value_is(used, OP_GLOBAL_ADDRESS)) reach_global(reached, used->global);
                if (value_is(used, OP_FUNCTION_ADDRESS)) reach_function(reached, used->function);
            }
        }
    }
}

static void search_all(Reached *reached) {
    const Reach *list = &reached->list;
    for (uint32_t functions = 0, globals = 0; functions < list->functions.count || globals < list->globals.count;) {
        if (functions < list->functions.count) search_function(reached, list->functions.items[functions++]);
        if (globals == list->globals.count) continue;
        const Global *global = list->globals.items[globals++];
        FOR_EACH (DataAddress, address, &global->addresses) {
            reach_global(reached, address.global);
            reach_function(reached, address.function);
        }
    }
}

Reach function_reach(Function *function, Arena *arena) {
    Reached reached = {.arena = arena};
    reach_function(&reached, function);
    search_all(&reached);
    return reached.list;
}

static void reach_from_roots(Reached *reached, Module *module) {
    FOR_EACH (Function *, function, &module->functions) {
        bool exported = module->is_relocatable && function->linkage != LINKAGE_INTERNAL;
        if (function_is_defined(function) && (function->is_kernel || exported)) reach_function(reached, function);
    }
    FOR_EACH (Global *, global, &module->globals) {
        bool exported = module->is_relocatable && global->linkage == LINKAGE_EXTERNAL && global->is_defined;
        if (global->is_host_visible || exported) reach_global(reached, global);
    }
    search_all(reached);
}

void module_remove_unused(Module *module) {
    Arena *scratch = &module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Reached reached = {.arena = scratch};
    reach_from_roots(&reached, module);
    uint32_t functions = 0, globals = 0;
    FOR_EACH (Function *, function, &module->functions) {
        if (map_get_pointer(&reached.seen, function))
            module->functions.items[functions++] = function;
        else
            map_put_pointer(module->arena, &module->functions_by_name, function->name, NULL);
    }
    FOR_EACH (Global *, global, &module->globals) {
        if (map_get_pointer(&reached.seen, global))
            module->globals.items[globals++] = global;
        else
            map_put_pointer(module->arena, &module->globals_by_name, global->name, NULL);
    }
    module->functions.count = functions;
    module->globals.count = globals;
    arena_rewind(scratch, mark);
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
