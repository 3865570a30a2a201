/* The operators: an overload if one fits, and otherwise the language's own. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/expressions/expressions.h"

static bool may_overload(const Expression *operand) {
    return operand->type->tag;
}

static Expression *call_binary(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *left,
                               Expression *right) {
    if (!may_overload(left) && !may_overload(right)) return NULL;
    Expression *operands[] = {left, right};
    return call_operator(checker, scope, punctuator, at, (Expressions){.items = operands, .count = 2});
}

static _Noreturn void reject_operands(Checker *checker, TokenKind punctuator, const Token *at, const CType *left,
                                      const CType *right) {
    reject(checker, at->location, "the operator '%s' does not take '%s' and '%s'",
           punctuator == TOKEN_LEFT_BRACKET ? "[]" : token_kind_text(punctuator), spell_type(checker, left),
           spell_type(checker, right));
}

static int64_t pointee_size(Checker *checker, const Expression *pointer) {
    CType *target = pointer->type->target;
    if (is_void(target) && !checker->body->substitutes) return 1;
    require_complete(checker, target, pointer->location);
    return (int64_t)size_of(target);
}

static bool is_null(const Expression *value) {
    return value->is_null_literal || value->type->kind == CTYPE_NULLPTR;
}

/* For types that differ only in qualifiers: each level gets those of both, and const if one below it changes. */
static CType *combine_qualifiers(Checker *checker, CType *one, CType *other) {
    unsigned qualifiers = one->qualifiers | other->qualifiers;
    if (one->bare == other->bare) return qualified(checker, one, qualifiers);
    CType *target =
        is_pointer(one) && is_pointer(other) ? combine_qualifiers(checker, one->target, other->target) : NULL;
    return target ? qualified(checker, pointer_to(checker, target), qualifiers | QUALIFIER_CONST) : NULL;
}

/* The pointer type that both operands convert to, or NULL. */
static CType *composite_pointer_type(Checker *checker, Expression *left, Expression *right) {
    if (left->type->kind == CTYPE_MEMBER_POINTER)
        return left->type == right->type || is_null(right) ? left->type : NULL;
    if (!is_pointer(left->type) || !is_pointer(right->type)) {
        if (is_pointer(left->type) || left->type->kind == CTYPE_NULLPTR)
            return is_null(right) ? left->type : is_null(left) && is_pointer(right->type) ? right->type : NULL;
        return is_null(left) && (is_pointer(right->type) || right->type->kind == CTYPE_NULLPTR) ? right->type : NULL;
    }
    CType *combined = combine_qualifiers(checker, left->type, right->type);
    if (combined) return combined->bare;
    unsigned qualifiers = left->type->target->qualifiers | right->type->target->qualifiers;
    CType *as_left = pointer_to(checker, qualified(checker, left->type->target, qualifiers));
    if (classify_conversion(checker, right, as_left, ALLOW_STANDARD).rank != RANK_NONE) return as_left;
    CType *as_right = pointer_to(checker, qualified(checker, right->type->target, qualifiers));
    return classify_conversion(checker, left, as_right, ALLOW_STANDARD).rank != RANK_NONE ? as_right : NULL;
}

static bool is_comparison(TokenKind punctuator) {
    return punctuator >= TOKEN_LESS && punctuator <= TOKEN_NOT_EQUAL;
}

static Expression *pointer_difference(Checker *checker, Expression *left, Expression *right) {
    CType *type = basic_type(checker, CTYPE_LONG);
    uint64_t size = pointee_size(checker, left);
    Expression *bytes = binary_expression(checker, TOKEN_MINUS, type, left, scalar_cast(checker, right, left->type));
    if (size <= 1) return bytes;
    bool shifts = is_power_of_two(size);
    return binary_expression(checker, shifts ? TOKEN_SHIFT_RIGHT : TOKEN_SLASH, type, bytes,
                             constant(checker, type, shifts ? (uint64_t)__builtin_ctzll(size) : size, left->location));
}

/* NULL if the operator does not take such operands. */
static Expression *other_binary(Checker *checker, TokenKind punctuator, Expression *left, Expression *right) {
    CType *truth = basic_type(checker, CTYPE_BOOL);
    if (is_comparison(punctuator)) {
        CType *common = left->type->kind == CTYPE_ENUM && left->type == right->type
                            ? left->type
                            : composite_pointer_type(checker, left, right);
        return common ? binary_expression(checker, punctuator, truth, convert(checker, left, common),
                                          convert(checker, right, common))
                      : NULL;
    }
    if (punctuator == TOKEN_PLUS && is_integral(left->type) && is_pointer(right->type))
        return other_binary(checker, punctuator, right, left);
    if (!is_pointer(left->type) || (punctuator != TOKEN_PLUS && punctuator != TOKEN_MINUS)) return NULL;
    if (is_integral(right->type))
        return offset_pointer(checker, left, promote(checker, right),
                              pointee_size(checker, left) * (punctuator == TOKEN_MINUS ? -1 : 1));
    bool subtracts =
        punctuator == TOKEN_MINUS && is_pointer(right->type) && left->type->target->bare == right->type->target->bare;
    return subtracts ? pointer_difference(checker, left, right) : NULL;
}

static Expression *arithmetic_binary(Checker *checker, TokenKind punctuator, Expression *left, Expression *right) {
    bool shifts = punctuator == TOKEN_SHIFT_LEFT || punctuator == TOKEN_SHIFT_RIGHT;
    bool needs_integers = shifts || (punctuator >= TOKEN_PERCENT && punctuator <= TOKEN_CARET);
    if (needs_integers && (!is_integral(left->type) || !is_integral(right->type))) return NULL;
    left = promote(checker, left);
    right = promote(checker, right);
    if (shifts) return binary_expression(checker, punctuator, left->type, left, right);
    CType *type = common_arithmetic_type(checker, left->type, right->type);
    return binary_expression(checker, punctuator, is_comparison(punctuator) ? basic_type(checker, CTYPE_BOOL) : type,
                             scalar_cast(checker, left, type), scalar_cast(checker, right, type));
}

static Expression *builtin_binary(Checker *checker, TokenKind punctuator, const Token *at, Expression *left,
                                  Expression *right) {
    if (punctuator == TOKEN_AND || punctuator == TOKEN_OR) {
        Expression *first = convert_to_bool(checker, left), *second = convert_to_bool(checker, right);
        Expression *settled = constant(checker, first->type, punctuator == TOKEN_OR, at->location);
        return punctuator == TOKEN_AND ? conditional(checker, first, second, settled)
                                       : conditional(checker, first, settled, second);
    }
    left = convert_to_scalar(checker, left, right->type);
    right = convert_to_scalar(checker, right, left->type);
    bool are_numbers = is_arithmetic(left->type) && is_arithmetic(right->type);
    Expression *result = (are_numbers ? arithmetic_binary : other_binary)(checker, punctuator, left, right);
    if (!result) reject_operands(checker, punctuator, at, left->type, right->type);
    result->location = at->location;
    result->is_library = is_library_token(checker, at);
    return result;
}

Expression *apply_binary(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *left,
                         Expression *right) {
    Expression *call = call_binary(checker, scope, punctuator, at, left, right);
    if (call) return call;
    if (punctuator == TOKEN_THREE_WAY) return builtin_three_way(checker, scope, at, left, right);
    if (punctuator == TOKEN_DOT_STAR || punctuator == TOKEN_ARROW_STAR)
        return apply_member_pointer(checker, at, left, right);
    if (punctuator != TOKEN_COMMA) return builtin_binary(checker, punctuator, at, left, right);
    return sequence(checker, discarded(checker, left),
                    right->type->kind == CTYPE_UNTYPED ? rvalue(checker, right) : right);
}

void require_modifiable(Checker *checker, Expression *place, const char *what) {
    if (place->category != LVALUE || place->type->kind == CTYPE_UNTYPED)
        reject(checker, place->location, "%s needs an lvalue", what);
    if (is_const(place->type) || is_array(place->type) || is_function(place->type) || is_void(place->type))
        reject(checker, place->location, "%s cannot modify something of type '%s'", what,
               spell_type(checker, place->type));
    /* A variable can be stored to without an address, but not a part of one, nor a choice between two. */
    const Object *root = root_object(place);
    if (!root || is_composite(root->type)) note_address_taken(place);
}

Expression *assignment(Checker *checker, Expression *place, Expression *value, Location location) {
    Expression *result = new_expression(checker, EXPRESSION_ASSIGN, place->type, place, location);
    result->category = LVALUE;
    result->right = value;
    return result;
}

static Expression *old_value(Checker *checker, CType *type, unsigned which, Location location) {
    Expression *value = new_expression(checker, EXPRESSION_OLD_VALUE, type->bare, NULL, location);
    value->bits = which;
    return value;
}

/* A class may convert to a reference that can be modified. */
static Expression *modified_place(Checker *checker, Expression *place, const char *what) {
    Entities conversions = is_record(place->type) ? conversion_functions(checker, place->type->record) : (Entities){0};
    FOR_EACH (Entity *, entity, &conversions) {
        CType *result = entity->kind == ENTITY_ROUTINE ? entity->routine->type->target : NULL;
        if (result && result->kind == CTYPE_REFERENCE && !is_const(result->target) && is_record(place->type))
            place = dereference(checker, convert(checker, place, result));
    }
    require_modifiable(checker, place, what);
    return place;
}

static Expression *modification(Checker *checker, TokenKind punctuator, const Token *at, Expression *place,
                                Expression *amount) {
    amount = promote(checker, convert_to_scalar(checker, amount, place->type));
    if (!is_scalar(place->type) || place->type->kind == CTYPE_ENUM)
        reject_operands(checker, at->kind, at, place->type, amount->type);
    bool is_constant = amount->kind == EXPRESSION_CONSTANT;
    Expression *old = old_value(checker, place->type, OLD_PLACE, at->location);
    if (bit_field_of(place)) old = scalar_cast(checker, old, promote(checker, rvalue(checker, place))->type);
    Expression *value =
        builtin_binary(checker, punctuator, at, old,
                       is_constant ? amount : old_value(checker, amount->type, OLD_OPERAND, at->location));
    Expression *result = assignment(checker, place, convert(checker, value, place->type->bare), at->location);
    result->kind = EXPRESSION_MODIFY;
    result->condition = is_constant ? NULL : amount;
    return result;
}

static Expression *assign_trivially(Checker *checker, const Token *at, Expression *left, Expression *right) {
    const Record *record = left->type->record;
    if (!is_complete(checker, left->type) || !record->assigns_trivially || checker->body->substitutes ||
        record->has_template_assignments || right->type->record != record)
        return NULL;
    left = with_category(checker, materialize(checker, left), LVALUE);
    require_modifiable(checker, left, "an assignment");
    bool is_direct = right->category == PRVALUE && record->destroys_trivially;
    return assignment(checker, left, is_direct ? right : trivial_copy(checker, materialize(checker, right)),
                      at->location);
}

static Expression *call_assignment(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at,
                                   Expression *left, Expression *right) {
    Expression *result = call_binary(checker, scope, punctuator, at, left, right);
    Expression *call = result && result->kind == EXPRESSION_DEREFERENCE ? result->left : result;
    if (call && call->kind == EXPRESSION_CALL) call->is_assignment = call->arguments->count == 2;
    return result;
}

static Expression *unloaded(Expression *arm) {
    return arm->kind == EXPRESSION_LOAD ? arm->left : arm;
}

/* (c ? a : b) = x  =>  t = x, c ? a = t : b = t */
static Expression *assign_to_choice(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at,
                                    const Expression *choice, Expression *right) {
    Expression *setup = NULL, *arms[] = {choice->left, choice->right};
    right = evaluate_once(checker,
                          punctuator == TOKEN_ASSIGN ? convert(checker, right, choice->type)
                                                     : convert_to_scalar(checker, right, choice->type),
                          &setup);
    for (size_t i = 0; i < COUNT_OF(arms); i++)
        arms[i] = rvalue(checker, apply_assignment(checker, scope, punctuator, at, unloaded(arms[i]), right));
    return sequence(checker, setup, conditional(checker, choice->condition, arms[0], arms[1]));
}

Expression *apply_assignment(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *left,
                             Expression *right) {
    if (left->chooses_bit_field) return assign_to_choice(checker, scope, punctuator, at, left, right);
    static const uint8_t operations[] = {TOKEN_PLUS,       TOKEN_MINUS,      TOKEN_STAR, TOKEN_SLASH,
                                         TOKEN_PERCENT,    TOKEN_AMPERSAND,  TOKEN_PIPE, TOKEN_CARET,
                                         TOKEN_SHIFT_LEFT, TOKEN_SHIFT_RIGHT};
    if (punctuator != TOKEN_ASSIGN) {
        Expression *call = call_assignment(checker, scope, punctuator, at, left, right);
        return call ? call
                    : modification(checker, operations[punctuator - TOKEN_PLUS_ASSIGN], at,
                                   modified_place(checker, left, "an assignment"), right);
    }
    if (is_record(left->type)) {
        Expression *result = assign_trivially(checker, at, left, right);
        if (!result) result = call_assignment(checker, scope, punctuator, at, left, right);
        if (!result) reject_operands(checker, punctuator, at, left->type, right->type);
        return result;
    }
    require_modifiable(checker, left, "an assignment");
    return assignment(checker, left, convert(checker, right, left->type->bare), at->location);
}

static Expression *step(Checker *checker, TokenKind punctuator, const Token *at, Expression *place, bool is_postfix) {
    if (place->chooses_bit_field) {
        Expression *first = rvalue(checker, step(checker, punctuator, at, unloaded(place->left), is_postfix));
        return conditional(checker, place->condition, first,
                           rvalue(checker, step(checker, punctuator, at, unloaded(place->right), is_postfix)));
    }
    place = modified_place(checker, place, punctuator == TOKEN_INCREMENT ? "'++'" : "'--'");
    if (place->type->kind == CTYPE_BOOL && checker->body->substitutes)
        reject(checker, at->location, "a bool cannot be incremented or decremented");
    Expression *one = constant(checker, basic_type(checker, CTYPE_INT), 1, at->location);
    Expression *result =
        modification(checker, punctuator == TOKEN_INCREMENT ? TOKEN_PLUS : TOKEN_MINUS, at, place, one);
    if (is_postfix) {
        result->is_postfix = true;
        result->category = PRVALUE;
        result->type = result->type->bare;
    }
    return result;
}

static Expression *take_address(Checker *checker, const Token *at, Expression *operand) {
    if (operand->kind == EXPRESSION_OVERLOADS) {
        return select_overload(checker, operand, NULL) ? rvalue(checker, operand) : operand;
    }
    if (operand->category != LVALUE) reject(checker, at->location, "'&' needs an lvalue");
    if (bit_field_of(operand)) reject(checker, at->location, "a bit-field has no address");
    return address_of(checker, operand);
}

Expression *apply_unary(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *operand,
                        bool is_postfix) {
    if (may_overload(operand)) {
        Expression *operands[] = {operand, constant(checker, basic_type(checker, CTYPE_INT), 0, at->location)};
        Expression *call =
            call_operator(checker, scope, punctuator, at, (Expressions){.items = operands, .count = 1 + is_postfix});
        if (call) return call;
    }
    if (punctuator == TOKEN_AMPERSAND) return take_address(checker, at, operand);
    if (punctuator == TOKEN_INCREMENT || punctuator == TOKEN_DECREMENT)
        return step(checker, punctuator, at, operand, is_postfix);

    Expression *value = punctuator == TOKEN_NOT ? convert_to_bool(checker, operand)
                                                : promote(checker, convert_to_scalar(checker, operand, NULL));
    CType *type = value->type;
    bool fits = punctuator == TOKEN_STAR    ? is_pointer(type) && !is_void(type->target)
                : punctuator == TOKEN_TILDE ? is_integral(type)
                                            : is_arithmetic(type) || (punctuator == TOKEN_PLUS && is_pointer(type));
    if (!fits)
        reject(checker, at->location, "the operator '%s' does not take '%s'", token_kind_text(punctuator),
               spell_type(checker, type));
    if (punctuator == TOKEN_STAR) return dereference(checker, value);
    if (punctuator == TOKEN_PLUS) return value;
    if (value->kind == EXPRESSION_CONSTANT)
        return constant(checker, type, fold_unary(punctuator, type, value->bits), at->location);
    Expression *result = new_expression(checker, EXPRESSION_UNARY, type, value, at->location);
    result->punctuator = punctuator;
    return result;
}

Expression *apply_subscript(Checker *checker, Scope *scope, const Token *bracket, Expression *left, Expression *right) {
    Expression *call =
        is_record(left->type) ? call_binary(checker, scope, TOKEN_LEFT_BRACKET, bracket, left, right) : NULL;
    if (call) return call;
    /* Indexing an array lets its address go nowhere. */
    Object *root = is_array(left->type) ? root_object(left) : NULL;
    bool was_taken = root && root->is_address_taken;
    Expression *pointer = convert_to_scalar(checker, left, NULL),
               *index = convert_to_scalar(checker, right, basic_type(checker, CTYPE_LONG));
    if (root) root->is_address_taken = was_taken;

    Expression *sum = other_binary(checker, TOKEN_PLUS, pointer, index);
    if (!sum || is_void(sum->type->target))
        reject_operands(checker, TOKEN_LEFT_BRACKET, bracket, pointer->type, index->type);
    Expression *element = dereference(checker, sum);
    if (is_array(left->type) && left->category != LVALUE) element->category = XVALUE;
    return element;
}

static Expression *choose_between_classes(Checker *checker, Expression *condition, Expression *left,
                                          Expression *right) {
    CType *one = decayed(checker, left->type), *other = decayed(checker, right->type), *type = one;
    if (one != other && (is_int128(one) || is_int128(other))) {
        bool takes_other =
            is_floating(other) ||
            (is_int128(other) && (is_integral(one) || (is_int128(one) && one->record->arguments.items[0].value)));
        type = takes_other ? other : one;
    } else if (one != other) {
        bool to_one = classify_conversion(checker, right, one, ALLOW_USER).rank != RANK_NONE;
        bool to_other = classify_conversion(checker, left, other, ALLOW_USER).rank != RANK_NONE;
        if (to_one == to_other)
            reject(checker, condition->location, "exactly one of '%s' and '%s' must convert to the other for '?:'",
                   spell_type(checker, one), spell_type(checker, other));
        type = to_one ? one : other;
    }
    unsigned qualifiers = is_record(type) ? (left->type->qualifiers | right->type->qualifiers) & QUALIFIER_CONST : 0;
    left = convert(checker, left, type);
    Expression *choice = conditional(checker, condition, left, convert(checker, right, type));
    choice->type = qualified(checker, type, qualifiers);
    return choice;
}

Expression *apply_conditional(Checker *checker, Expression *condition, Expression *left, Expression *right) {
    if (left->category != PRVALUE && left->category == right->category && is_record(left->type) &&
        is_record(right->type)) {
        left = base_of(checker, left, right->type);
        right = base_of(checker, right, left->type);
    }
    if (left->category != PRVALUE && left->category == right->category && left->type->bare == right->type->bare &&
        left->type->kind != CTYPE_UNTYPED && !bit_field_of(left) && !bit_field_of(right)) {
        Expression *choice = conditional(checker, condition, left, right);
        choice->type = qualified(checker, left->type, right->type->qualifiers);
        if (is_composite(choice->type)) note_address_taken(choice);
        return choice;
    }
    if (is_record(left->type) || is_record(right->type)) return choose_between_classes(checker, condition, left, right);
    bool are_places = (left->category == LVALUE || left->chooses_bit_field) &&
                      (right->category == LVALUE || right->chooses_bit_field) && is_integer(left->type);
    left = rvalue(checker, left);
    right = rvalue(checker, right);
    if (left->type == right->type) {
        Expression *choice = conditional(checker, condition, left, right);
        choice->chooses_bit_field = are_places;
        return choice;
    }
    bool are_numbers = is_arithmetic(left->type) && is_arithmetic(right->type);
    CType *type = are_numbers
                      ? common_arithmetic_type(checker, promote(checker, left)->type, promote(checker, right)->type)
                      : composite_pointer_type(checker, left, right);
    if (!type)
        reject(checker, condition->location, "'%s' and '%s' have no common type for '?:'",
               spell_type(checker, left->type), spell_type(checker, right->type));
    return conditional(checker, condition, convert(checker, left, type), convert(checker, right, type));
}
