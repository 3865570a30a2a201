/* The noexcept operator. Device code never throws, but templates choose by what functions promise. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"

bool read_promise(Checker *checker, Scope *scope, const Token *word) {
    if (word[1].kind != TOKEN_LEFT_PAREN) return true;
    if (word->kind == TOKEN_THROW) return word[1].partner == 1;
    return require_truth(checker, read_expression(checker, scope, inside_brackets(word + 1)),
                         "an exception specification");
}

static bool promises_not_to_throw(Checker *checker, Routine *routine) {
    const Token *word = routine->attributes.exceptions;
    if (routine->kind == ROUTINE_DESTRUCTOR && !word) return true;
    if (!word && !routine->is_defaulted) return false;
    Body body = {.unevaluated = 1};
    Frame frame = {.location = routine->first_use};
    enter_frame(checker, &frame, &body);
    bool promises = word ? read_promise(checker, routine->parameter_scope, word)
                         : !may_throw(checker, implicit_steps(checker, routine));
    leave_frame(checker);
    return promises;
}

CType *full_type_of(Checker *checker, Routine *routine) {
    return with_promise(checker, routine->type, promises_not_to_throw(checker, routine));
}

static bool call_may_throw(Checker *checker, const Expression *call) {
    FOR_EACH (Expression *, argument, call->arguments)
        if (may_throw(checker, argument)) return true;
    const Expression *callee = call->left;
    if (callee->kind != EXPRESSION_ADDRESS || callee->left->kind != EXPRESSION_ROUTINE)
        return may_throw(checker, callee) || !callee->type->target->prototype->is_noexcept;
    Routine *routine = callee->left->routine;
    bool is_ours = is_library_token(checker, routine->token) && !is_system_token(checker, routine->token);
    if (is_ours && !routine->attributes.exceptions && !routine->is_defaulted)
        refuse(checker, call->location, "the noexcept operator on the library's '%s'", spell_routine(checker, routine));
    return !promises_not_to_throw(checker, routine);
}

bool may_throw(Checker *checker, const Expression *expression) {
    if (!expression) return false;
    switch (expression->kind) {
    case EXPRESSION_CALL: return call_may_throw(checker, expression);
    case EXPRESSION_AGGREGATE:
        FOR_EACH (Element, element, &expression->aggregate->elements)
            if (may_throw(checker, element.value)) return true;
        return may_throw(checker, expression->aggregate->finish);
    case EXPRESSION_TEMPORARY:
        return may_throw(checker, expression->left) || may_throw(checker, expression->object->destruction);
    case EXPRESSION_MEMBER: return may_throw(checker, expression->left);
    case EXPRESSION_OPERATION:
    case EXPRESSION_STATEMENTS:
        refuse(checker, expression->location, "the noexcept operator on a built-in operation or a statement");
    case EXPRESSION_CONDITIONAL:
    case EXPRESSION_MODIFY:
        if (may_throw(checker, expression->condition)) return true;
        break;
    default: break;
    }
    return may_throw(checker, expression->left) || may_throw(checker, expression->right);
}

Expression *check_noexcept(Checker *checker, Scope *scope, const Token *keyword) {
    const Token *open = expect(checker, keyword + 1, TOKEN_LEFT_PAREN) - 1;
    const Expression *operand =
        check_unevaluated(checker, scope, parse(checker, scope, inside_brackets(open), READ_EXPRESSION));
    return constant(checker, basic_type(checker, CTYPE_BOOL), !may_throw(checker, operand), keyword->location);
}
