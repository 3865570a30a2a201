/* Explicit conversions. A C cast is the first of static_cast and reinterpret_cast that fits, whatever the qualifiers.
 */
#include "frontend/check/expressions/expressions.h"

static bool are_related(Checker *checker, CType *one, CType *other) {
    return is_record(one) && is_record(other) &&
           (find_base(checker, one, other, NULL) || find_base(checker, other, one, NULL));
}

static Expression *static_reference_cast(Checker *checker, CType *type, Expression *operand, bool drops_qualifiers) {
    CType *target = type->target, *from = operand->type;
    bool binds = operand->category == LVALUE ||
                 (operand->category == XVALUE && (type->kind == CTYPE_RVALUE_REFERENCE || drops_qualifiers));
    if (binds && (target->bare == from->bare || are_related(checker, target, from)) &&
        (drops_qualifiers || has_qualifiers_of(target, from)) && !bit_field_of(operand)) {
        uint64_t offset = 0;
        if (is_record(from) && find_base(checker, target, from, &offset))
            operand = part_of(checker, operand, target, -offset);
        else if (is_record(from))
            operand = base_of(checker, operand, target);
        return referent(checker, scalar_cast(checker, address_of(checker, operand), pointer_to(checker, target)), type);
    }
    if (classify_conversion(checker, operand, type, ALLOW_EXPLICIT).rank == RANK_NONE) return NULL;
    return referent(checker, convert_allowing(checker, operand, type, ALLOW_EXPLICIT), type);
}

static Expression *static_scalar_cast(Checker *checker, CType *type, Expression *operand, bool drops_qualifiers) {
    if (classify_conversion(checker, operand, type, ALLOW_EXPLICIT).rank != RANK_NONE)
        return convert_allowing(checker, operand, type, ALLOW_EXPLICIT);
    if (is_record(operand->type)) return NULL;
    Expression *value = rvalue(checker, operand);
    CType *from = value->type;
    bool is_number = is_arithmetic(from) || from->kind == CTYPE_ENUM;
    if (is_number && (is_arithmetic(type) || type->kind == CTYPE_ENUM)) return scalar_cast(checker, value, type);
    if (!is_pointer(from) || !is_pointer(type) || (!drops_qualifiers && !has_qualifiers_of(type->target, from->target)))
        return NULL;
    if (is_void(from->target)) return scalar_cast(checker, value, type);
    return are_related(checker, from->target, type->target) ? convert_class_pointer(checker, value, type) : NULL;
}

static Expression *cast_statically(Checker *checker, CType *type, Expression *operand, bool drops_qualifiers,
                                   Location location) {
    if (is_void(type))
        return new_expression(checker, EXPRESSION_CONVERT, type->bare, discarded(checker, operand), location);
    if (operand->kind == EXPRESSION_BRACES && !is_reference(type)) return list_initialize(checker, type, operand, true);
    if (is_reference(type)) return static_reference_cast(checker, type, operand, drops_qualifiers);
    if (is_record(type)) return direct_initialize(checker, type, one_expression(checker, operand), location);
    return is_scalar(type) || is_long_double(type) ? static_scalar_cast(checker, type->bare, operand, drops_qualifiers)
                                                   : NULL;
}

static bool differ_only_in_qualifiers(const CType *one, const CType *other) {
    while (one->kind == other->kind && (is_pointer(one) || is_array(one))) one = one->target, other = other->target;
    return one->bare == other->bare;
}

static Expression *reinterpret(Checker *checker, TokenKind cast, CType *type, Expression *operand) {
    if (is_reference(type)) {
        if (operand->category == PRVALUE || bit_field_of(operand) || operand->kind == EXPRESSION_OVERLOADS) return NULL;
        Expression *pointer =
            reinterpret(checker, cast, pointer_to(checker, type->target), address_of(checker, operand));
        return pointer ? referent(checker, pointer, type) : NULL;
    }
    Expression *value = rvalue(checker, operand);
    CType *from = value->type;
    bool fits;
    if (cast == TOKEN_CONST_CAST)
        fits = is_pointer(type) && differ_only_in_qualifiers(from, type);
    else if (is_pointer(from) && is_pointer(type))
        fits = cast != TOKEN_REINTERPRET_CAST || has_qualifiers_of(type->target, from->target);
    else if (is_pointer(type))
        fits = is_integer(from) || from->kind == CTYPE_ENUM;
    else
        fits = is_integer(type) && (is_pointer(from) || from->kind == CTYPE_NULLPTR || from == type->bare);
    return fits ? scalar_cast(checker, value, type) : NULL;
}

Expression *apply_cast(Checker *checker, TokenKind cast, CType *type, Expression *operand, Location location) {
    bool is_c_style = cast == TOKEN_LEFT_PAREN;
    Expression *result =
        is_c_style || cast == TOKEN_STATIC_CAST ? cast_statically(checker, type, operand, is_c_style, location) : NULL;
    if (!result && cast != TOKEN_STATIC_CAST) result = reinterpret(checker, cast, type, operand);
    if (!result)
        reject(checker, location, "%s cannot convert '%s' to '%s'", is_c_style ? "a cast" : token_kind_text(cast),
               spell_type(checker, operand->type), spell_type(checker, type));
    /* The result is no longer a bit-field, which would promote by its width, nor a literal 0. */
    bool hides_origin = result->category == PRVALUE && is_scalar(type) &&
                        (bit_field_of(result) || result->is_null_literal || result->chooses_bit_field);
    return hides_origin ? new_expression(checker, EXPRESSION_CONVERT, result->type, result, location) : result;
}
