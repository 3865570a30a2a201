/* Spells address arithmetic as indexing, wherever the byte offset is visibly a multiple of the element's size. */
#include "codegen/cuda/printer.h"

static const CType INT_TYPE = {.scalar = C_INT}, LONG_TYPE = {.scalar = C_LONG_LONG};

static int64_t element_size(CType pointer) {
    return scalar_table[pointer.scalar].size;
}

static Expression integer_literal(Printer *printer, int64_t number) {
    return literal(printer, (uint64_t)number, number == (int32_t)number ? INT_TYPE : LONG_TYPE);
}

static Expression plus_constant(Printer *printer, Expression base, int64_t number) {
    return number ? binary(printer, base, number < 0 ? "-" : "+",
                           integer_literal(printer, number < 0 ? (int64_t) - (uint64_t)number : number), base.type)
                  : base;
}

static CType byte_pointer(CType pointer) {
    pointer.scalar = C_CHAR;
    return pointer;
}

Expression displaced(Printer *printer, Expression pointer, int64_t bytes) {
    if (bytes % element_size(pointer.type) == 0)
        return plus_constant(printer, pointer, bytes / element_size(pointer.type));
    return plus_constant(printer, converted(printer, pointer, byte_pointer(pointer.type)), bytes);
}

/* Indices. */

/* What the value multiplies its first operand by, if that is a constant and it may be taken apart; otherwise 0. */
static int64_t scale_of(const Printer *printer, const Value *value) {
    if (value_is_floating(value) || !printer->is_inlined[value->id]) return 0;
    if (value_is(value, OP_EXTEND_S) || value_is(value, OP_EXTEND_U)) return 1;
    if (value->operand_count != 2 || !value_is(operand(value, 1), OP_CONSTANT)) return 0;
    const Value *factor = operand(value, 1);
    switch (value_opcode(value)) {
    case OP_SHL: return factor->bits < 31 ? (int64_t)1 << factor->bits : 0;
    case OP_MUL_WIDE_U: return (int64_t)factor->bits;
    case OP_MUL_WIDE_S:
    case OP_MUL: return constant_signed(factor);
    default: return 0;
    }
}

static bool is_inlined_sum(const Printer *printer, const Value *value) {
    return value_is(value, OP_ADD) && printer->is_inlined[value->id];
}

static bool is_multiple(const Printer *printer, const Value *offset, int64_t size) {
    if (value_is(offset, OP_CONSTANT)) return constant_signed(offset) % size == 0;
    if (size == 1 || (scale_of(printer, offset) && scale_of(printer, offset) % size == 0)) return true;
    return is_inlined_sum(printer, offset) && is_multiple(printer, operand(offset, 0), size) &&
           is_multiple(printer, operand(offset, 1), size);
}

static bool is_never_negative(const Value *value) {
    Opcode opcode = value_opcode(value);
    if (opcode >= OP_THREAD_X && opcode <= OP_LANE) return true;
    if (value->operand_count != 2 || !value_is(operand(value, 1), OP_CONSTANT)) return false;
    return (opcode == OP_AND || opcode == OP_SHR_U || opcode == OP_REM_U) && constant_signed(operand(value, 1)) > 0;
}

/* A 64-bit index means the same with either sign, but a 32-bit one must have the sign that it is extended by. */
static Expression read_index(Printer *printer, const Value *value, Sign sign) {
    Expression index = read_value(printer, value);
    if (!index.type.is_pointer && (value_type(value) == IR_I64 || is_never_negative(value))) return index;
    return converted(printer, index, number_type(value_type(value), sign));
}

/* The offset, in elements. */
static Expression index_of(Printer *printer, const Value *offset, int64_t size) {
    if (value_is(offset, OP_CONSTANT)) return integer_literal(printer, constant_signed(offset) / size);
    bool is_wide = value_type(offset) == IR_I64;
    CType type = is_wide ? LONG_TYPE : INT_TYPE;
    int64_t scale = scale_of(printer, offset);
    if (scale && scale % size == 0) {
        Sign sign = value_is(offset, OP_MUL_WIDE_U) || value_is(offset, OP_EXTEND_U) ? UNSIGNED : SIGNED;
        Expression index = read_index(printer, operand(offset, 0), sign);
        return scale == size ? index
                             : binary(printer, converted(printer, index, type), "*",
                                      integer_literal(printer, scale / size), type);
    }
    if (size == 1) return read_index(printer, offset, SIGNED);
    Expression left = converted(printer, index_of(printer, operand(offset, 0), size), type);
    Expression right = index_of(printer, operand(offset, 1), size);
    return binary(printer, left, "+",
                  is_wide && scalar_table[right.type.scalar].size < 8 ? right : converted(printer, right, type), type);
}

Expression pointer_sum(Printer *printer, const Value *sum) {
    const Value *offset = operand(sum, 1);
    CType type = printer->types[sum->id];
    Expression base = read_value(printer, operand(sum, 0));
    if (!base.type.is_pointer) base = converted(printer, base, type);
    if (value_is(offset, OP_CONSTANT)) return displaced(printer, base, constant_signed(offset));
    if (!is_multiple(printer, offset, element_size(base.type)))
        base = converted(printer, base, byte_pointer(base.type));
    Expression index = index_of(printer, offset, element_size(base.type));
    Expression result = binary(printer, base, "+", index, base.type);
    result.text = FORMAT("&%s[%s]", parenthesized(printer, base, PRIMARY), index.text);
    result.precedence = UNARY;
    result.index = arena_copy(printer->arena, (Expression[]){base, index}, 2 * sizeof(Expression));
    return result;
}

/* Accesses. */

static Expression base_pointer(Printer *printer, const Value *access) {
    Expression base = read_value(printer, operand(access, 0));
    if (base.type.is_pointer) return base;
    return converted(printer, base, (CType){accessed_scalar(&access->operation), true, false, access->operation.space});
}

/* Adding a constant to an unsigned 32-bit index could wrap, so that one is added to the pointer. */
static Expression subscript(Printer *printer, Expression pointer, int64_t elements) {
    CType type = {.scalar = pointer.type.scalar};
    const Expression *parts = pointer.index;
    if (parts && (!elements || parts[1].type.scalar != C_UNSIGNED))
        return primary(FORMAT("%s[%s]", parenthesized(printer, parts[0], PRIMARY),
                              plus_constant(printer, parts[1], elements).text),
                       type);
    return primary(FORMAT("%s[%s]", parenthesized(printer, pointer, PRIMARY), integer_literal(printer, elements).text),
                   type);
}

Expression access_pointer(Printer *printer, const Value *access, Scalar scalar) {
    Expression pointer = displaced(printer, base_pointer(printer, access), access->immediate);
    return converted(printer, pointer, (CType){scalar, true, value_is(access, OP_LOAD), pointer.type.space});
}

/* Whether an element of the pointer's own type is what the access needs. Only a narrow load cares for the sign. */
static bool suits(const Value *access, CType pointer) {
    const ScalarInfo *own = &scalar_table[pointer.scalar], *wanted = &scalar_table[accessed_scalar(&access->operation)];
    bool is_load = value_is(access, OP_LOAD);
    return own->size == wanted->size && own->is_float == wanted->is_float && (is_load || !pointer.is_const) &&
           (own->size >= 4 || !is_load || own->is_unsigned == wanted->is_unsigned);
}

static const char *hint_function(const Value *access) {
    static const char loads[][7] = {"", "__ldca", "__ldcg", "__ldcs", "__ldlu", "__ldcv", "", ""};
    static const char stores[][7] = {"", "", "__stcg", "__stcs", "", "", "__stwb", "__stwt"};
    if (access->operation.space != SPACE_GLOBAL || value_has_flag(access, FLAG_VOLATILE)) return "";
    if (value_has_flag(access, FLAG_READ_ONLY)) return "__ldg";
    return (value_is(access, OP_LOAD) ? loads : stores)[access->operation.cache];
}

/* The accessed object, or a pointer to it for a function that takes one. Its type is that of an element. */
static Expression target_of(Printer *printer, const Value *access, bool wants_pointer) {
    const Operation *operation = &access->operation;
    Expression base = base_pointer(printer, access);
    int64_t size = element_size(base.type);
    bool is_volatile = operation->flags & FLAG_VOLATILE;
    if (!operation->lanes && !is_volatile && suits(access, base.type) && access->immediate % size == 0) {
        Expression element = subscript(printer, base, access->immediate / size);
        return wants_pointer ? unary(printer, "&", element, element.type) : element;
    }
    CType type = {.scalar = accessed_scalar(operation)};
    const char *qualifier = is_volatile ? "volatile " : value_is(access, OP_LOAD) ? "const " : "";
    const char *name = operation->lanes ? vector_type_text(printer, operation) : scalar_table[type.scalar].name;
    Expression address = base.index && access->immediate % size == 0
                             ? unary(printer, "&", subscript(printer, base, access->immediate / size), type)
                             : displaced(printer, base, access->immediate);
    return unary(printer, FORMAT("%s(%s%s *)", wants_pointer ? "" : "*", qualifier, name), address, type);
}

Expression load_expression(Printer *printer, const Value *load) {
    const char *function = hint_function(load);
    Expression loaded = target_of(printer, load, *function);
    if (*function) loaded = primary(FORMAT("%s(%s)", function, loaded.text), loaded.type);
    if (scalar_table[loaded.type.scalar].size < 4) loaded.type = INT_TYPE; /* as C promotes it */
    return loaded;
}

const char *store_text(Printer *printer, const Value *store) {
    const char *function = hint_function(store);
    Expression target = target_of(printer, store, *function);
    CType type = target.type;
    Expression data = read_assignable(printer, operand(store, 1), type);
    if (store->operation.lanes) {
        for (uint32_t i = 2; i < store->operand_count; i++)
            data.text = FORMAT("%s, %s", data.text, read_assignable(printer, operand(store, i), type).text);
        data = primary(FORMAT("make_%s(%s)", vector_type_text(printer, &store->operation), data.text), type);
    } else if (*function) {
        data = cast(printer, data, type);
    }
    return *function ? FORMAT("%s(%s, %s)", function, target.text, data.text)
                     : assignment_text(printer, target.text, data);
}
