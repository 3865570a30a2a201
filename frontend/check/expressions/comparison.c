/* C++20's comparisons: `<=>`, the rewritten forms of the others, and the bodies of defaulted ones. */
#include "frontend/check/expressions/expressions.h"

static Expression *zero(Checker *checker, const Token *at) {
    return constant(checker, basic_type(checker, CTYPE_INT), 0, at->location);
}

TokenKind primary_comparison(TokenKind punctuator) {
    if (punctuator == TOKEN_EQUAL || punctuator == TOKEN_NOT_EQUAL) return TOKEN_EQUAL;
    return punctuator >= TOKEN_THREE_WAY && punctuator <= TOKEN_GREATER_EQUAL ? TOKEN_THREE_WAY : TOKEN_END;
}

/* `a != b` is `!(a == b)`, and `a < b` is `(a <=> b) < 0` or `0 < (b <=> a)`. */
Expression *finish_rewritten(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expression *call,
                             CallForm form) {
    if (punctuator == TOKEN_EQUAL) return call;
    if (punctuator == TOKEN_NOT_EQUAL) return apply_unary(checker, scope, TOKEN_NOT, at, call, false);
    descend(checker, at->location);
    Expression *result = form == FORM_REVERSED ? apply_binary(checker, scope, punctuator, at, zero(checker, at), call)
                                               : apply_binary(checker, scope, punctuator, at, call, zero(checker, at));
    ascend(checker);
    return result;
}

/* An enumeration becomes a number, so that the library's comparison finds no overloads. */
static Expression *plain_operand(Checker *checker, Expression *value) {
    return value->type->kind == CTYPE_ENUM ? scalar_cast(checker, value, value->type->target) : value;
}

Expression *builtin_three_way(Checker *checker, Scope *scope, const Token *at, Expression *left, Expression *right) {
    if (!is_int128(left->type)) left = convert_to_scalar(checker, left, right->type);
    if (!is_int128(right->type)) right = convert_to_scalar(checker, right, left->type);
    apply_binary(checker, scope, TOKEN_LESS, at, left, right); /* which takes the same operands */
    Expression *operands[] = {plain_operand(checker, left), plain_operand(checker, right)};
    return call_library(checker, "__kcc_three_way", (Expressions){.items = operands, .count = 2}, at->location);
}

typedef struct {
    Checker *checker;
    Scope *scope;
    const Token *at;
    TokenKind punctuator;
    Expression *result; /* of the parts that are compared after the current one */
} Memberwise;

/* Puts the comparison of two parts before the others. */
static void compare_first(Memberwise *all, Expression *left, Expression *right) {
    Checker *checker = all->checker;
    descend(checker, all->at->location);
    if (is_array(left->type)) {
        for (uint64_t i = left->type->length; i--;) {
            Expression *index = constant(checker, size_type(checker), i, all->at->location);
            compare_first(all, element_of(checker, rvalue(checker, left), index),
                          element_of(checker, rvalue(checker, right), index));
        }
        return;
    }
    Expression *outcome = apply_binary(checker, all->scope, all->punctuator, all->at, left, right), *setup = NULL;
    if (all->punctuator == TOKEN_EQUAL) {
        all->result =
            apply_binary(checker, all->scope, TOKEN_AND, all->at, convert_to_bool(checker, outcome), all->result);
        return;
    }
    outcome = evaluate_once(checker, outcome, &setup);
    Expression *ties = apply_binary(checker, all->scope, TOKEN_EQUAL, all->at, outcome, zero(checker, all->at));
    /* The conditional takes the weaker of two orderings, which is the rule for the whole. */
    all->result =
        sequence(checker, setup, apply_conditional(checker, convert_to_bool(checker, ties), all->result, outcome));
}

Expression *compare_memberwise(Checker *checker, Routine *routine, Expression *left, Expression *right) {
    const Token *at = routine->token;
    bool orders = routine->name == operator_name(checker, TOKEN_THREE_WAY);
    if (!orders && routine->name != operator_name(checker, TOKEN_EQUAL))
        refuse(checker, at->location, "a defaulted comparison other than '==' and '<=>'");
    if (!is_record(left->type) || left->type->bare != right->type->bare)
        reject(checker, at->location, "a defaulted comparison must take two objects of its class");
    require_complete(checker, left->type, at->location);
    Memberwise all = {checker, routine->parameter_scope, at, orders ? TOKEN_THREE_WAY : TOKEN_EQUAL, NULL};
    all.result = apply_binary(checker, all.scope, all.punctuator, at, zero(checker, at), zero(checker, at));
    const Record *record = left->type->record;
    uint32_t nesting = checker->nesting;
    for (uint32_t i = record->fields.count; i--;) {
        const Field *field = record->fields.items[i];
        if (field->name) compare_first(&all, field_of(checker, left, field), field_of(checker, right, field));
    }
    for (uint32_t i = record->bases.count; i--;) {
        CType *base = record->bases.items[i].type;
        compare_first(&all, base_of(checker, left, base), base_of(checker, right, base));
    }
    checker->nesting = nesting;
    if (mentions_auto(routine->type->target))
        routine->type = function_returning(checker, all.result->type->bare, *routine->type->prototype);
    return full_expression(checker, convert(checker, all.result, routine->type->target));
}
