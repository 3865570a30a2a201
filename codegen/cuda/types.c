/* C's types, and which values are pointers to what. Pointers that derive from one another form a family, which takes
 * the element type that the source declared for one of them, or else that of its first access. */
#include "codegen/cuda/printer.h"

const ScalarInfo scalar_table[SCALAR_COUNT] = {
    [C_UNKNOWN] = {"void", "", 0, false, false},
    [C_BOOL] = {"bool", "", 1, true, false},
    [C_CHAR] = {"char", "char", 1, false, false},
    [C_SIGNED_CHAR] = {"signed char", "char", 1, false, false},
    [C_UNSIGNED_CHAR] = {"unsigned char", "uchar", 1, true, false},
    [C_SHORT] = {"short", "short", 2, false, false},
    [C_UNSIGNED_SHORT] = {"unsigned short", "ushort", 2, true, false},
    [C_INT] = {"int", "int", 4, false, false},
    [C_UNSIGNED] = {"unsigned", "uint", 4, true, false},
    [C_LONG] = {"long", "long", 8, false, false},
    [C_UNSIGNED_LONG] = {"unsigned long", "ulong", 8, true, false},
    [C_LONG_LONG] = {"long long", "longlong", 8, false, false},
    [C_UNSIGNED_LONG_LONG] = {"unsigned long long", "ulonglong", 8, true, false},
    [C_FLOAT] = {"float", "float", 4, false, true},
    [C_DOUBLE] = {"double", "double", 8, false, true},
};

CType number_type(ValueType type, Sign sign) {
    static const uint8_t scalars[IR_TUPLE + 1][2] = {[IR_PREDICATE] = {C_BOOL, C_BOOL},
                                                     [IR_I32] = {C_INT, C_UNSIGNED},
                                                     [IR_I64] = {C_LONG_LONG, C_UNSIGNED_LONG_LONG},
                                                     [IR_F32] = {C_FLOAT, C_FLOAT},
                                                     [IR_F64] = {C_DOUBLE, C_DOUBLE}};
    return (CType){.scalar = scalars[type][sign]};
}

Scalar accessed_scalar(const Operation *access) {
    static const uint8_t narrow[] = {[NARROW_U8] = C_UNSIGNED_CHAR,
                                     [NARROW_S8] = C_SIGNED_CHAR,
                                     [NARROW_U16] = C_UNSIGNED_SHORT,
                                     [NARROW_S16] = C_SHORT};
    return access->narrowing ? narrow[access->narrowing] : number_type(access->source, SIGNED).scalar;
}

CType declared_type(const Variable *variable) {
    const char *text = variable && variable->type ? variable->type : "";
    CType type = {.is_const = starts_with(text, "const ")};
    text += type.is_const ? strlen("const ") : 0;
    size_t length = strcspn(text, "*[");
    const char *rest = text + length;
    type.is_pointer = *rest;
    type.is_const &= type.is_pointer;
    if (type.is_pointer && strpbrk(rest + 1, "*[(&")) return type;
    while (length && text[length - 1] == ' ') length--;
    if (length == strlen("unsigned int") && starts_with(text, "unsigned int")) length = strlen("unsigned");
    for (Scalar scalar = type.is_pointer ? C_CHAR : C_BOOL; scalar < SCALAR_COUNT; scalar++)
        if (strlen(scalar_table[scalar].name) == length && starts_with(text, scalar_table[scalar].name))
            type.scalar = scalar;
    return type;
}

const char *type_text(Arena *arena, CType type) {
    const char *name = scalar_table[type.scalar].name;
    return type.is_pointer ? arena_format(arena, "%s%s *", type.is_const ? "const " : "", name) : name;
}

const char *declaration_text(Arena *arena, CType type, const char *name) {
    return arena_format(arena, "%s%s%s", type_text(arena, type), type.is_pointer ? "" : " ", name);
}

const char *vector_type_text(Printer *printer, const Operation *access) {
    return FORMAT("%s%u", scalar_table[accessed_scalar(access)].vector_name, access->lanes);
}

CType piece_type(const Signature *signature, uint32_t index) {
    Piece piece = signature->pieces.items[index];
    const Parameter *parameter = &signature->parameters.items[piece.parameter];
    CType declared = declared_type(parameter->variable), plain = number_type(piece.type, SIGNED);
    if (parameter->is_aggregate) return plain;
    if (parameter->is_pointer)
        return (CType){declared.is_pointer && declared.scalar ? declared.scalar : C_CHAR, true, declared.is_const,
                       SPACE_GENERIC};
    return !declared.is_pointer && scalar_table[declared.scalar].size == scalar_table[plain.scalar].size ? declared
                                                                                                         : plain;
}

typedef struct Family {
    struct Family *joined;
    Scalar declared, accessed;
    bool is_written, is_declared_const;
} Family;

typedef struct Inference {
    CType *types;
    Family *families; /* by a value's id */
    ValueList pointers;
    Arena *arena;
} Inference;

static Family *family_of(const Inference *inference, const Value *value) {
    Family *family = &inference->families[value->id];
    while (family->joined) {
        if (family->joined->joined) family->joined = family->joined->joined;
        family = family->joined;
    }
    return family;
}

static void make_pointer(Inference *inference, Value *value, Space space) {
    CType *type = &inference->types[value->id];
    if (type->is_pointer) return;
    *type = (CType){.is_pointer = true, .space = value_type(value) == IR_I64 ? SPACE_GENERIC : space};
    vector_push(inference->arena, &inference->pointers, value);
}

/* Whether the user's result is the operand, perhaps displaced. */
static bool passes_on(const Use *use) {
    switch (value_opcode(use->user)) {
    case OP_PHI:
    case OP_TO_GENERIC:
    case OP_FROM_GENERIC: return true;
    case OP_BITCAST: return value_type(use->user) == value_type(use->value);
    case OP_POINTER_ADD: return use_index(use) == 0;
    case OP_SELECT: return use_index(use) > 0;
    default: return false;
    }
}

static void find_seeds(Inference *inference, const Function *function, Value *value) {
    for (uint32_t i = 0; i < value->operand_count; i++) {
        Value *input = operand(value, i);
        if (value_is(input, OP_GLOBAL_ADDRESS)) make_pointer(inference, input, input->global->space);
        if (value_is(input, OP_SLOT_ADDRESS)) make_pointer(inference, input, SPACE_LOCAL);
        if (is_kernel_aggregate(function, input)) make_pointer(inference, input, SPACE_PARAMETER);
    }
    if (value_is(value, OP_TO_GENERIC) || value_is(value, OP_FROM_GENERIC))
        make_pointer(inference, value, value->operation.space);
    if (!opcode_has(value_opcode(value), IS_ACCESS) && !value_is(value, OP_POINTER_ADD)) return;
    Value *base = operand(value, 0);
    bool is_opaque = !opcode_has(value_opcode(base), IS_PURE) || value_is(base, OP_SELECT);
    if (value_type(base) == IR_I64 && is_opaque && !value_is_floating(base))
        make_pointer(inference, base, SPACE_GENERIC);
    if (value_is(value, OP_POINTER_ADD) && value_type(value) == IR_I64) make_pointer(inference, value, SPACE_GENERIC);
}

static void describe_family(const Inference *inference, const Value *pointer) {
    Family *family = family_of(inference, pointer);
    const Variable *variable = value_is(pointer, OP_GLOBAL_ADDRESS) ? pointer->global->variable
                               : value_is(pointer, OP_SLOT_ADDRESS) ? pointer->slot->variable
                                                                    : pointer->variable;
    CType declared = declared_type(variable);
    if (!family->declared && declared.is_pointer) family->declared = declared.scalar;
    family->is_declared_const |= declared.is_const;
    FOR_EACH_USE (use, pointer) {
        if (!opcode_has(value_opcode(use->user), IS_ACCESS) || use_index(use) || value_is(use->user, OP_PREFETCH))
            continue;
        if (!family->accessed) family->accessed = accessed_scalar(&use->user->operation);
        family->is_written |= !value_is(use->user, OP_LOAD);
    }
}

void infer_pointers(Printer *printer) {
    Function *function = printer->function;
    printer->types = NEW_ARRAY(printer->arena, CType, function->value_count);
    Inference inference = {
        printer->types, NEW_ARRAY(printer->arena, Family, function->value_count), {0}, printer->arena};
    FOR_EACH (Value *, parameter, &function->parameters)
        if (piece_type(&function->signature, parameter_index).is_pointer)
            make_pointer(&inference, parameter, SPACE_GENERIC);
    FOR_EACH (Block *, block, &printer->layout)
        FOR_EACH_VALUE (value, block) find_seeds(&inference, function, value);

    FOR_EACH (Value *, pointer, &inference.pointers) {
        FOR_EACH_USE (use, pointer) {
            if (!passes_on(use)) continue;
            make_pointer(&inference, use->user, printer->types[pointer->id].space);
            Family *from = family_of(&inference, pointer), *to = family_of(&inference, use->user);
            if (from != to) to->joined = from;
        }
    }
    FOR_EACH (Value *, pointer, &inference.pointers) describe_family(&inference, pointer);
    FOR_EACH (Value *, pointer, &inference.pointers) {
        const Family *family = family_of(&inference, pointer);
        CType *type = &printer->types[pointer->id];
        type->scalar = family->declared ? family->declared : family->accessed ? family->accessed : C_CHAR;
        type->is_const = family->is_declared_const && !family->is_written;
    }
}
