/* The verifier: edges, use lists, types by the opcode table, and dominance of definitions. */
#include "ir/verify.h"

#include "ir/analysis/flow/dominance.h"
#include "ir/builder.h"

typedef struct Verifier {
    Function *function;
    bool is_input;
    Value **members; /* by id: the values met so far in block order, with the parameters and slots */
} Verifier;

static void require(const Verifier *verifier, bool holds, const Value *value, const char *rule) {
    if (holds) return;
    const Function *function = verifier->function;
    Buffer what = {.arena = function->module->arena};
    if (value) operation_print(&what, &value->operation);
    (verifier->is_input ? fail : fail_internal)(
        function->module->context, value && value->location ? value->location : function->location, "in '%s', %s%s%s",
        function->name->text, buffer_string(&what), value ? ": " : "", rule);
}

static bool in_class(ValueType type, TypeClass types) {
    switch (types) {
    case CLASS_INTEGER: return type_is_integer(type);
    case CLASS_BITWISE: return type_is_integer(type) || type == IR_PREDICATE;
    case CLASS_FLOAT: return type_is_float(type);
    default: return type != IR_VOID && type != IR_TUPLE;
    }
}

static void verify_pieces(const Verifier *verifier, const Value *value, uint32_t first, const PieceList *pieces) {
    require(verifier, value->operand_count == first + pieces->count, value, "operands do not match the signature");
    FOR_EACH (Piece, piece, pieces)
        require(verifier, value_type(operand(value, first + piece_index)) == piece.type, value,
                "an operand's type is not the signature's");
}

static void verify_access(const Verifier *verifier, const Value *value) {
    const Operation *access = &value->operation;
    require(verifier, value->immediate == (int32_t)value->immediate, value, "the offset does not fit 32 bits");
    if (access->opcode == OP_PREFETCH) return;
    require(verifier, type_is_integer(access->source) || type_is_float(access->source), value,
            "memory holds only numbers");
    require(verifier, !access->narrowing || access->source == IR_I32, value, "only an i32 is narrowed");
    require(verifier, access->lanes != 1 && access->lanes != 3 && access_size(access) <= 16, value, "no such vector");
    if (access->opcode == OP_LOAD)
        require(verifier, access->type == (access->lanes ? IR_TUPLE : access->source), value, "wrong result type");
    if (access->opcode == OP_STORE)
        require(verifier, value->operand_count == 1 + access_lanes(access), value, "one value for each lane");
}

static bool can_be_tuple(const Value *value) {
    return value_type(value) == IR_TUPLE && opcode_table[value_opcode(value)].shape[0] == '*';
}

static void verify_extract(const Verifier *verifier, const Value *value) {
    const Value *tuple = value->operand_count == 1 ? operand(value, 0) : NULL, *previous = value->previous;
    require(verifier, tuple && can_be_tuple(tuple) && value->bits < tuple_size(tuple), value, "no such element");
    require(verifier, value_type(value) == tuple_element_type(tuple, (uint32_t)value->bits), value,
            "not the element's type");
    require(verifier,
            previous == tuple || (previous && value_is(previous, OP_EXTRACT) && operand(previous, 0) == tuple), value,
            "apart from its tuple");
}

static void verify_particulars(const Verifier *verifier, const Value *value) {
    ValueType type = value_type(value), source = value->operation.source;
    switch (value_opcode(value)) {
    case OP_PHI:
        require(verifier, value->operand_count == value->block->predecessors.count, value,
                "one operand for each predecessor");
        require(verifier, !value->previous || value_is(value->previous, OP_PHI), value, "phis come first");
        break;
    case OP_EXTRACT: verify_extract(verifier, value); break;
    case OP_CALL:
    case OP_CALL_INDIRECT:
        verify_pieces(verifier, value, value_is(value, OP_CALL_INDIRECT), &call_signature(value)->pieces);
        require(verifier, type == signature_result_type(call_signature(value)), value,
                "not the signature's result type");
        break;
    case OP_RETURN: verify_pieces(verifier, value, 0, &verifier->function->signature.result_pieces); break;
    case OP_ASSEMBLY:
        require(verifier, value->operand_count == strlen(value->assembly->inputs), value, "one operand for each input");
        require(verifier, type == (tuple_size(value) ? IR_TUPLE : IR_VOID), value, "wrong result type");
        break;
    case OP_BITCAST:
        require(verifier, value_type_bits(type) == value_type_bits(source), value, "the sizes differ");
        break;
    case OP_FLOAT_TO_S:
    case OP_FLOAT_TO_U: require(verifier, type_is_integer(type), value, "the result is an integer"); break;
    case OP_FLOAT_CONVERT:
    case OP_S_TO_FLOAT:
    case OP_U_TO_FLOAT: require(verifier, type_is_float(type), value, "the result is a float"); break;
    case OP_TO_GENERIC:
    case OP_FROM_GENERIC:
        require(verifier, value->operation.space > SPACE_GLOBAL, value, "needs a space with a window");
        break;
    default: break;
    }
}

static void verify_types(const Verifier *verifier, const Value *value) {
    const Operation *operation = &value->operation;
    const OpcodeInfo *info = &opcode_table[operation->opcode];
    const char *letters = info->shape + 2;
    size_t fixed = strcspn(letters, "*");
    require(verifier, letters[fixed] ? value->operand_count >= fixed : value->operand_count == fixed, value,
            "wrong number of operands");
    require(verifier, info->shape[0] == '*' || operation->type == operation_shape_type(operation, info->shape[0]),
            value, "wrong result type");
    for (uint32_t i = 0; i < value->operand_count; i++) {
        ValueType wanted = operation_operand_type(operation, i);
        require(verifier, !wanted || wanted == value_type(operand(value, i)), value, "an operand has the wrong type");
    }
    if (strchr(letters, 's'))
        require(verifier, in_class(operation->source, info->types), value, "not defined on this type");
    else if (info->shape[0] == 't')
        require(verifier, in_class(operation->type, info->types), value, "not defined on this type");
    if (info->properties & IS_ACCESS) verify_access(verifier, value);
    verify_particulars(verifier, value);
}

static void verify_operand(const Verifier *verifier, const Use *use) {
    const Value *value = use->value, *user = use->user;
    require(verifier, *use->link == use, user, "an operand is not in its value's use list");
    require(verifier, value->id < verifier->function->value_count, user, "an operand belongs to another function");
    bool is_member = verifier->members[value->id] == value;
    if (value_is_floating(value)) {
        require(verifier, is_member || (!value_is(value, OP_PARAMETER) && !value_is(value, OP_SLOT_ADDRESS)), user,
                "uses a parameter or slot that is not the function's");
        return;
    }
    require(verifier, value->block && value->block->function == verifier->function, user,
            "an operand was removed or belongs to another function");
    require(verifier, (is_member || value_is(user, OP_PHI)) && block_dominates(value->block, use_block(use)), user,
            "an operand does not dominate its use");
}

static void verify_edges(const Verifier *verifier, const Block *block) {
    require(verifier, block_is_terminated(block), block->last, "a block has no terminator");
    uint32_t wanted = value_is(block->last, OP_BRANCH) ? 2 : value_is(block->last, OP_JUMP);
    require(verifier, block->successor_count == wanted, block->last, "wrong number of successors");
    require(verifier, wanted < 2 || block->successors[0] != block->successors[1], block->last,
            "both successors are one block");
    for (uint32_t i = 0; i < wanted; i++) {
        const BlockList *predecessors = &block->successors[i]->predecessors;
        require(verifier, block->places[i] < predecessors->count && predecessors->items[block->places[i]] == block,
                block->last, "an edge is missing from its target");
    }
    FOR_EACH (Block *, from, &block->predecessors)
        require(verifier, block_leads_to(from, block), block->last, "a predecessor does not lead to its block");
}

static void verify_value(const Verifier *verifier, const Block *block, Value *value) {
    require(verifier, value->block == block && !value_is_floating(value), value, "does not belong in its block");
    require(verifier, value == block->last || !opcode_has(value_opcode(value), IS_TERMINATOR), value,
            "a terminator is not last");
    for (uint32_t i = 0; i < value->operand_count; i++)
        require(verifier, operand(value, i), value, "an operand is missing");
    verify_types(verifier, value);
    for (uint32_t i = 0; i < value->operand_count; i++) verify_operand(verifier, &value->operands[i]);
    FOR_EACH_USE (use, value)
        require(verifier, use->value == value && use->user->block, value, "used by a value that is in no block");
    verifier->members[value->id] = value;
}

static void verify(Function *function, bool is_input) {
    Arena *scratch = &function->module->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Verifier verifier = {.function = function, .is_input = is_input};
    require(&verifier, !function_entry(function)->predecessors.count, NULL, "the entry has a predecessor");
    function_find_dominators(function);
    verifier.members = NEW_ARRAY(scratch, Value *, function->value_count);
    FOR_EACH (Value *, parameter, &function->parameters) verifier.members[parameter->id] = parameter;
    FOR_EACH (Slot *, slot, &function->slots) verifier.members[slot->address->id] = slot->address;
    FOR_EACH (Block *, block, &function->blocks) {
        verify_edges(&verifier, block);
        FOR_EACH_VALUE (value, block) verify_value(&verifier, block, value);
    }
    arena_rewind(scratch, mark);
}

void verify_function(Function *function) {
    verify(function, false);
}

void verify_input(Function *function) {
    verify(function, true);
}

void verify_module(Module *module) {
    FOR_EACH (Function *, function, &module->functions) {
        if (function_is_defined(function)) verify_function(function);
    }
}
