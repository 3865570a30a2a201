/* The calling convention. A small class travels as its scalars. A large one, or one whose address matters, travels
 * as a pointer to the caller's copy; as a result, that pointer is the first argument. A kernel's class parameter stays
 * in parameter space, and is copied only if the kernel may change it. */
#include "frontend/lower/lower.h"

enum { LARGEST_IN_PIECES = 128, LARGEST_KERNEL_PARAMETERS = 32764 };

static bool travels_by_address(const CType *type) {
    return is_record(type) && (has_identity(type) || size_of(type) > LARGEST_IN_PIECES);
}

static ValueType piece_type(const CType *type) {
    return type->kind == CTYPE_BOOL ? IR_I32 : lowered_type(type);
}

static bool has_plain_fields(const Record *record) {
    FOR_EACH (Field *, field, &record->fields)
        if (field->is_bit_field || field->offset % alignment_of(field->type) ||
            alignment_of(field->type) > record->alignment)
            return false;
    return !record->is_union;
}

static void add_pieces(Lowerer *lowerer, PieceList *pieces, uint32_t parameter, const CType *type, uint32_t offset) {
    Arena *arena = lowerer->module->arena;
    const Record *record = type->record;
    if (is_array(type)) {
        for (uint64_t at = 0; at < size_of(type); at += size_of(type->target))
            add_pieces(lowerer, pieces, parameter, type->target, offset + at);
    } else if (!record) {
        vector_push(arena, pieces, ((Piece){parameter, offset, piece_type(type), lowered_narrowing(type)}));
    } else if (has_plain_fields(record)) {
        FOR_EACH (Base, base, &record->bases) add_pieces(lowerer, pieces, parameter, base.type, offset + base.offset);
        FOR_EACH (Field *, field, &record->fields)
            add_pieces(lowerer, pieces, parameter, field->type, offset + field->offset);
    } else {
        /* ptxas may lose one half of a 64-bit piece when a function changes the other half and returns it. */
        static const CTypeKind words[] = {CTYPE_UNSIGNED_CHAR, CTYPE_UNSIGNED_SHORT, CTYPE_UNSIGNED};
        for (uint64_t at = 0, size; at < record->data_size; at += size) {
            unsigned order = __builtin_ctz(record->alignment | at | sizeof(uint32_t));
            while (at + (size = 1U << order) > record->data_size) order--;
            add_pieces(lowerer, pieces, parameter, basic_type(lowerer->checker, words[order]), offset + at);
        }
    }
}

static Parameter describe(const CType *type) {
    return (Parameter){.size = size_of(type),
                       .alignment = alignment_of(type),
                       .is_aggregate = is_record(type),
                       .is_pointer = is_pointer(type) || is_reference(type)};
}

static void add_parameter(Lowerer *lowerer, Signature *signature, CType *type, bool is_kernel) {
    uint32_t index = signature->parameters.count;
    if (!is_kernel && travels_by_address(type)) type = pointer_to(lowerer->checker, type);
    vector_push(lowerer->module->arena, &signature->parameters, describe(type));
    add_pieces(lowerer, &signature->pieces, index,
               is_kernel && is_record(type) ? basic_type(lowerer->checker, CTYPE_UNSIGNED) : type, 0);
}

void lower_signature(Lowerer *lowerer, Signature *signature, const CType *type, bool has_self, bool is_kernel) {
    CType *result = held_as(lowerer->checker, type->target),
          *pointer = pointer_to(lowerer->checker, basic_type(lowerer->checker, CTYPE_VOID));
    if (travels_by_address(result)) {
        add_parameter(lowerer, signature, pointer, false);
    } else if (!is_void(result)) {
        add_pieces(lowerer, &signature->result_pieces, 0, result, 0);
        if (signature->result_pieces.count) signature->result = describe(result);
    }
    if (has_self) add_parameter(lowerer, signature, pointer, false);
    FOR_EACH (CType *, parameter, &type->prototype->parameters)
        add_parameter(lowerer, signature, held_as(lowerer->checker, parameter), is_kernel);
}

static void receive_kernel_aggregate(Lowerer *lowerer, Object *object, Value *address) {
    Lvalue given = {.address = address, .space = SPACE_PARAMETER, .alignment = alignment_of(object->type)};
    if (object->is_address_taken && !object->is_grid_constant) {
        copy_bytes(lowerer, object_place(lowerer, object, object->location), given, size_of(object->type));
    } else {
        home_of(lowerer, object)->address = address;
        object->home->space = SPACE_PARAMETER;
    }
}

/* `*next` counts the pieces. */
static void receive_parameter(Lowerer *lowerer, Object *object, uint32_t index, uint32_t *next) {
    const Function *function = lowerer->builder->function;
    const PieceList *pieces = &function->signature.pieces;
    const CType *type = held_as(lowerer->checker, object->type);
    Parameter *parameter = &function->signature.parameters.items[index];
    parameter->variable = source_variable(lowerer, object);
    parameter->is_restrict = parameter->is_pointer &&
                             (object->is_restrict || (function->is_kernel && lowerer->options->restrict_parameters));
    if (!is_record(type)) {
        store_scalar(lowerer, object_place(lowerer, object, object->location), type,
                     from_bits(lowerer, function->parameters.items[(*next)++], type));
    } else if (function->is_kernel) {
        receive_kernel_aggregate(lowerer, object, function->parameters.items[(*next)++]);
    } else if (travels_by_address(type)) {
        home_of(lowerer, object)->address = function->parameters.items[(*next)++];
    } else {
        for (; *next < pieces->count && pieces->items[*next].parameter == index; ++*next) {
            Piece piece = pieces->items[*next];
            store_bits(lowerer, part_at(object_place(lowerer, object, object->location), piece.offset, NULL),
                       piece.narrowing, function->parameters.items[*next]);
        }
    }
}

void receive_parameters(Lowerer *lowerer) {
    const Routine *routine = lowerer->routine;
    const Function *function = lowerer->builder->function;
    const CType *result = routine->type->target;
    uint32_t size = signature_parameter_offset(&function->signature, function->signature.parameters.count);
    if (routine->is_kernel && size > LARGEST_KERNEL_PARAMETERS)
        reject(lowerer->checker, routine->token->location, "the kernel's parameters take %u bytes, and the limit is %d",
               size, LARGEST_KERNEL_PARAMETERS);
    uint32_t index = travels_by_address(result), next = index;
    if (is_record(result))
        lowerer->result =
            index ? pointed_place(function->parameters.items[0], result) : new_stack_place(lowerer, result, 0, NULL);
    if (routine->self) receive_parameter(lowerer, routine->self, index++, &next);
    FOR_EACH (Object *, parameter, &routine->parameters) receive_parameter(lowerer, parameter, index++, &next);
}

void lower_return(Lowerer *lowerer, Value *value) {
    Builder *builder = lowerer->builder;
    const PieceList *pieces = &builder->function->signature.result_pieces;
    Value *values[LARGEST_IN_PIECES];
    FOR_EACH (Piece, piece, pieces) {
        if (is_record(lowerer->routine->type->target))
            values[piece_index] =
                load_bits(lowerer, part_at(lowerer->result, piece.offset, NULL), piece.type, piece.narrowing);
        else
            values[piece_index] = value ? as_bits(lowerer, value) : value_undefined(builder->function, piece.type);
    }
    build_return(builder, values, pieces->count);
}

void lower_thunk(Lowerer *lowerer) {
    const Routine *thunk = lowerer->routine;
    Builder *builder = lowerer->builder;
    const ValueList *parameters = &builder->function->parameters;
    Value **arguments = arena_copy(lowerer->checker->arena, parameters->items, parameters->count * sizeof(Value *));
    Value **self = &arguments[travels_by_address(thunk->type->target)], *results[LARGEST_IN_PIECES];
    *self = build_with_constant(builder, OP_POINTER_ADD, *self, -thunk->self_distance);
    Value *call = build_call(builder, lower_reference(lowerer, thunk->forwards_to, thunk->token->location), arguments);
    uint32_t count = builder->function->signature.result_pieces.count;
    for (uint32_t i = 0; i < count; i++) results[i] = build_extract(builder, call, i);
    build_return(builder, results, count);
}

static void pass_argument(Lowerer *lowerer, const Expression *argument, ValueList *values) {
    Arena *arena = lowerer->checker->arena;
    if (!is_record(argument->type)) {
        vector_push(arena, values, as_bits(lowerer, lower_value(lowerer, argument)));
        return;
    }
    bool reads_in_place = argument->kind == EXPRESSION_LOAD && !travels_by_address(argument->type);
    Lvalue place =
        reads_in_place ? lower_place(lowerer, argument->left) : new_stack_place(lowerer, argument->type, 0, NULL);
    if (!reads_in_place) lower_into(lowerer, argument, place);
    PieceList pieces = {0};
    if (travels_by_address(argument->type))
        vector_push(arena, values, generic_address(lowerer, place));
    else
        add_pieces(lowerer, &pieces, 0, argument->type, 0);
    FOR_EACH (Piece, piece, &pieces)
        vector_push(arena, values, load_bits(lowerer, part_at(place, piece.offset, NULL), piece.type, piece.narrowing));
}

const char *bound_operation(Lowerer *lowerer, const Routine *routine) {
    Buffer text = read_string(lowerer->checker, inside_brackets(routine->attributes.operation));
    return buffer_string(&text);
}

static Value *call_operation(Lowerer *lowerer, const Expression *call, const Routine *routine) {
    Value **operands = NEW_ARRAY(lowerer->checker->arena, Value *, call->arguments->count);
    FOR_EACH (Expression *, argument, call->arguments) operands[argument_index] = lower_value(lowerer, argument);
    lowerer->builder->location = call->location;
    return lower_operation(lowerer, bound_operation(lowerer, routine), call->type, operands, call->arguments->count);
}

static void pass_arguments(Lowerer *lowerer, const Expression *call, ValueList *values) {
    ValueList assigned = {0};
    if (call->is_assignment) pass_argument(lowerer, call->arguments->items[1], &assigned);
    for (uint32_t i = 0; i < call->arguments->count - call->is_assignment; i++)
        pass_argument(lowerer, call->arguments->items[i], values);
    FOR_EACH (Value *, value, &assigned) vector_push(lowerer->checker->arena, values, value);
}

Value *lower_call(Lowerer *lowerer, const Expression *call, Lvalue destination) {
    Builder *builder = lowerer->builder;
    const Expression *callee = call->left;
    for (; callee->kind == EXPRESSION_COMMA; callee = callee->right) lower_effects(lowerer, callee->left);
    const Routine *routine =
        callee->kind == EXPRESSION_ADDRESS && callee->left->kind == EXPRESSION_ROUTINE ? callee->left->routine : NULL;
    if (routine && routine->attributes.operation) return call_operation(lowerer, call, routine);

    ValueList values = {0};
    vector_push(lowerer->checker->arena, &values, lower_value(lowerer, callee));
    if (call->constructs || travels_by_address(call->type))
        vector_push(lowerer->checker->arena, &values, generic_address(lowerer, destination));
    pass_arguments(lowerer, call, &values);
    builder->location = call->location;

    Signature *signature = routine ? &routine->lowered->signature : NEW(lowerer->module->arena, Signature);
    if (!routine) lower_signature(lowerer, signature, callee->type->target, call->has_self, false);
    Recipe indirect = {.operation = {.opcode = OP_CALL_INDIRECT, .type = signature_result_type(signature)},
                       .target = signature,
                       .operands = values.items,
                       .operand_count = values.count};
    Value *result = routine ? build_call(builder, routine->lowered, values.items + 1) : build(builder, &indirect);
    if (!is_record(call->type)) return is_void(call->type) ? NULL : from_bits(lowerer, result, call->type);
    FOR_EACH (Piece, piece, &signature->result_pieces)
        store_bits(lowerer, part_at(destination, piece.offset, NULL), piece.narrowing,
                   build_extract(builder, result, piece_index));
    return NULL;
}
