/* Constants, conversions and operators on scalars. */
#include "frontend/check/constants/constants.h"
#include "frontend/lower/lower.h"

Value *as_bits(Lowerer *lowerer, Value *value) {
    Builder *builder = lowerer->builder;
    if (value_type(value) != IR_PREDICATE) return value;
    Value *one = build_i32(builder, 1);
    return build_select(builder, value, one, build_i32(builder, 0));
}

Value *from_bits(Lowerer *lowerer, Value *value, const CType *type) {
    return type->kind == CTYPE_BOOL ? build_with_constant(lowerer->builder, OP_NE, value, 0) : value;
}

Value *lower_constant(Lowerer *lowerer, const Expression *constant) {
    Function *function = lowerer->builder->function;
    int64_t offset;
    const Entity *entity =
        holds_address(constant->type) ? constant_pointee(lowerer->checker, constant->bits, &offset) : NULL;
    if (entity && entity->kind == ENTITY_ROUTINE)
        return value_function_address(function, lower_reference(lowerer, entity->routine, constant->location));
    if (entity)
        return generic_address(lowerer,
                               part_at(object_place(lowerer, entity->object, constant->location), offset, NULL));
    ValueType type = lowered_type(constant->type);
    return type == IR_VOID ? NULL
                           : value_constant(function, type,
                                            value_type_bits(type) == 64 ? constant->bits : (uint32_t)constant->bits);
}

/* Under -ftz, whatever works on or makes an f32 flushes. */
static Operation with_flush(const Lowerer *lowerer, Operation operation, const Value *first) {
    bool is_single = operation.type == IR_F32 || (first && value_type(first) == IR_F32);
    if (lowerer->options->flush_denormals && is_single && opcode_has(operation.opcode, TAKES_FLUSH))
        operation.flags |= FLAG_FLUSH;
    return operation;
}

static Value *build_floating(Lowerer *lowerer, Operation operation, Value *left, Value *right) {
    return build_operation(lowerer->builder, with_flush(lowerer, operation, left), left, right, NULL);
}

static Value *convert_integer(Lowerer *lowerer, Value *value, const CType *from, const CType *to) {
    Builder *builder = lowerer->builder;
    if (lowered_type(to) == IR_I64)
        return value_type(value) == IR_I64 ? value
                                           : build_unary(builder, is_signed(from) ? OP_EXTEND_S : OP_EXTEND_U, value);
    if (value_type(value) == IR_I64) value = build_unary(builder, OP_TRUNCATE, value);
    bool keeps_value = size_of(from) < size_of(to) ? is_signed(to) || !is_signed(from)
                                                   : lowered_narrowing(from) == lowered_narrowing(to);
    return keeps_value ? value : build_narrowed(builder, lowered_narrowing(to), value);
}

Value *lower_conversion(Lowerer *lowerer, Value *value, const CType *from, const CType *to) {
    Builder *builder = lowerer->builder;
    ValueType type = lowered_type(to);
    if (from->kind == to->kind && from->kind != CTYPE_ENUM) return value;
    if (to->kind == CTYPE_BOOL) {
        Value *zero = value_constant(builder->function, value_type(value), 0);
        return build_floating(lowerer, (Operation){.opcode = is_floating(from) ? OP_FNE_UNORDERED : OP_NE}, value,
                              zero);
    }
    value = as_bits(lowerer, value);
    if (is_floating(to))
        return build_floating(lowerer,
                              (Operation){.opcode = is_floating(from) ? OP_FLOAT_CONVERT
                                                    : is_signed(from) ? OP_S_TO_FLOAT
                                                                      : OP_U_TO_FLOAT,
                                          .type = type},
                              value, NULL);
    if (!is_floating(from)) return convert_integer(lowerer, value, from, to);
    Operation truncation = {
        .opcode = is_signed(to) ? OP_FLOAT_TO_S : OP_FLOAT_TO_U, .type = type, .rounding = ROUND_ZERO};
    return build_narrowed(builder, lowered_narrowing(to), build_floating(lowerer, truncation, value, NULL));
}

Value *lower_unary(Lowerer *lowerer, const Expression *expression, Value *value) {
    Builder *builder = lowerer->builder;
    if (expression->punctuator != TOKEN_MINUS) return build_not(builder, value);
    if (is_floating(expression->type)) return build_floating(lowerer, (Operation){.opcode = OP_FNEG}, value, NULL);
    return build_flagged(builder, OP_SUB, is_signed(expression->type) ? FLAG_NO_SIGNED_WRAP : 0,
                         value_constant(builder->function, value_type(value), 0), value);
}

Value *lower_binary(Lowerer *lowerer, const Expression *expression, Value *left, Value *right) {
    static const struct {
        uint8_t for_signed, for_unsigned, for_floating;
        bool swaps;
    } opcodes[TOKEN_ASSIGN] = {
        [TOKEN_PLUS] = {OP_ADD, OP_ADD, OP_FADD, false},
        [TOKEN_MINUS] = {OP_SUB, OP_SUB, OP_FSUB, false},
        [TOKEN_STAR] = {OP_MUL, OP_MUL, OP_FMUL, false},
        [TOKEN_SLASH] = {OP_DIV_S, OP_DIV_U, OP_FDIV, false},
        [TOKEN_PERCENT] = {OP_REM_S, OP_REM_U, 0, false},
        [TOKEN_AMPERSAND] = {OP_AND, OP_AND, 0, false},
        [TOKEN_PIPE] = {OP_OR, OP_OR, 0, false},
        [TOKEN_CARET] = {OP_XOR, OP_XOR, 0, false},
        [TOKEN_SHIFT_LEFT] = {OP_SHL, OP_SHL, 0, false},
        [TOKEN_SHIFT_RIGHT] = {OP_SHR_S, OP_SHR_U, 0, false},
        [TOKEN_LESS] = {OP_LT_S, OP_LT_U, OP_FLT, false},
        [TOKEN_GREATER] = {OP_LT_S, OP_LT_U, OP_FLT, true},
        [TOKEN_LESS_EQUAL] = {OP_LE_S, OP_LE_U, OP_FLE, false},
        [TOKEN_GREATER_EQUAL] = {OP_LE_S, OP_LE_U, OP_FLE, true},
        [TOKEN_EQUAL] = {OP_EQ, OP_EQ, OP_FEQ, false},
        [TOKEN_NOT_EQUAL] = {OP_NE, OP_NE, OP_FNE_UNORDERED, false},
    };
    const CType *type = expression->left->type;
    const FrontendOptions *options = lowerer->options;
    TokenKind punctuator = expression->punctuator;
    Operation operation = {.opcode = is_floating(type) ? opcodes[punctuator].for_floating
                                     : is_signed(type) ? opcodes[punctuator].for_signed
                                                       : opcodes[punctuator].for_unsigned};
    if (punctuator <= TOKEN_STAR && is_signed(type))
        operation.flags = !is_floating(type)                             ? FLAG_NO_SIGNED_WRAP
                          : options->contract && !expression->is_library ? FLAG_CONTRACT
                                                                         : 0;
    if (operation.opcode == OP_FDIV && type->kind == CTYPE_FLOAT && options->approximate_division &&
        !expression->is_library)
        operation.opcode = options->fast_math ? OP_FDIV_APPROX : OP_FDIV_FULL;
    if ((punctuator == TOKEN_SHIFT_LEFT || punctuator == TOKEN_SHIFT_RIGHT) && value_type(right) == IR_I64)
        right = build_unary(lowerer->builder, OP_TRUNCATE, right);
    return opcodes[punctuator].swaps ? build_floating(lowerer, operation, right, left)
                                     : build_floating(lowerer, operation, left, right);
}

Value *lower_offset(Lowerer *lowerer, Value *address, Value *index, const CType *index_type, int64_t scale) {
    Builder *builder = lowerer->builder;
    ValueType type = value_type(address);
    index = convert_integer(lowerer, index, index_type,
                            basic_type(lowerer->checker, type == IR_I64 ? CTYPE_LONG : CTYPE_INT));
    if (scale != 1)
        index =
            build_flagged(builder, OP_MUL, FLAG_NO_SIGNED_WRAP, index,
                          value_constant(builder->function, type, type == IR_I64 ? (uint64_t)scale : (uint32_t)scale));
    return build_binary(builder, OP_POINTER_ADD, address, index);
}

Value *lower_operation(Lowerer *lowerer, const char *mnemonic, const CType *result, Value **operands, uint32_t count) {
    Recipe recipe = {.operands = operands, .operand_count = count};
    if (!operation_parse(mnemonic, strlen(mnemonic), &recipe.operation))
        reject(lowerer->checker, lowerer->builder->location, "there is no operation '%s'", mnemonic);
    recipe.operation.type = lowered_type(result);
    if (recipe.operation.opcode == OP_LOAD) recipe.operation.source = recipe.operation.type;
    recipe.operation = with_flush(lowerer, recipe.operation, count ? operands[0] : NULL);
    Value *value = build(lowerer->builder, &recipe);
    if (opcode_has(recipe.operation.opcode, IS_TERMINATOR)) resume_in(lowerer, new_block(lowerer, NULL));
    return is_void(result) ? NULL : value;
}
