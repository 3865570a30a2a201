/* Walks an expression's syntax, and hands each form to the file that knows its rules. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/statements/statements.h"
#include "frontend/check/templates/templates.h"

Expression *read_expression(Checker *checker, Scope *scope, TokenRange tokens) {
    return check_expression(checker, scope, parse(checker, scope, tokens, READ_EXPRESSION));
}

Expression *check_unevaluated(Checker *checker, Scope *scope, const Syntax *syntax) {
    checker->body->unevaluated++;
    Expression *expression = check_expression(checker, scope, syntax);
    checker->body->unevaluated--;
    return expression;
}

static void expand(Checker *checker, Scope *scope, const Syntax *pattern, Expressions *into) {
    Expansion expansion = begin_expansion(checker, scope, syntax_tokens(pattern));
    for (uint32_t i = 0; i < expansion.count; i++)
        vector_push(checker->arena, into,
                    check_expression(checker, expansion_scope(checker, scope, &expansion, i), pattern));
}

Expressions check_arguments(Checker *checker, Scope *scope, const Syntax *list) {
    Expressions arguments = {0};
    FOR_EACH_CHILD(item, list) {
        if (item->kind == SYNTAX_PACK_EXPANSION)
            expand(checker, scope, item->child, &arguments);
        else
            vector_push(checker->arena, &arguments, check_expression(checker, scope, item));
    }
    return arguments;
}

static Designator take_designator(Checker *checker, Scope *scope, TokenRange *item) {
    const Token *first = item->begin;
    if (first->kind == TOKEN_LEFT_BRACKET && token_skip(first)->kind == TOKEN_ASSIGN) {
        item->begin = token_skip(first) + 1;
        return (Designator){
            .index = require_integer(checker, read_expression(checker, scope, inside_brackets(first)), "a designator")};
    }
    if (first->kind != TOKEN_DOT) return (Designator){0};
    const Token *after = expect(checker, first + 1, TOKEN_IDENTIFIER);
    item->begin = after->kind == TOKEN_LEFT_BRACE ? after : expect(checker, after, TOKEN_ASSIGN);
    return (Designator){.field = first[1].name};
}

static Braces read_list(Checker *checker, Scope *scope, const Token *open) {
    Braces braces = {0};
    for (TokenRange list = inside_brackets(open); !range_is_empty(list);) {
        TokenRange item = take_item(checker, scope, &list);
        Designator designator = take_designator(checker, scope, &item);
        while ((designator.field || designator.index) && braces.designators.count <= braces.items.count)
            vector_push(checker->arena, &braces.designators,
                        braces.designators.count < braces.items.count ? (Designator){0} : designator);
        if (!range_is_empty(item) && item.end[-1].kind == TOKEN_ELLIPSIS)
            expand(checker, scope, parse(checker, scope, (TokenRange){item.begin, item.end - 1}, READ_EXPRESSION),
                   &braces.items);
        else if (item.end == item.begin + 1 && item.begin->kind == TOKEN_NUMBER)
            vector_push(checker->arena, &braces.items, check_literal(checker, scope, item));
        else
            vector_push(checker->arena, &braces.items, read_expression(checker, scope, item));
    }
    return braces;
}

Expressions read_items(Checker *checker, Scope *scope, const Token *open) {
    return read_list(checker, scope, open).items;
}

static Expression *check_braces(Checker *checker, Scope *scope, const Token *open) {
    Braces braces = read_list(checker, scope, open);
    Expression *list =
        new_expression(checker, EXPRESSION_BRACES, basic_type(checker, CTYPE_UNTYPED), NULL, open->location);
    list->braces = arena_copy(checker->arena, &braces, sizeof braces);
    return list;
}

static Expression *check_call(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *name = syntax->child, *list = name->next;
    Expression *trap = name->kind == SYNTAX_IDENTIFIER ? call_to_fail_on_host(checker, scope, name) : NULL;
    if (trap) return trap;
    Expression *callee = name->kind == SYNTAX_IDENTIFIER ? check_name(checker, scope, name, true)
                                                         : check_expression(checker, scope, name);
    Expressions arguments = check_arguments(checker, scope, list);
    checker->body->operation = syntax;
    return apply_call(checker, scope, name->kind == SYNTAX_IDENTIFIER ? name->begin : list->begin, callee, arguments);
}

static Expression *check_construct(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *list = syntax->child->next;
    Location location = syntax->begin->location;
    Syntax name = *syntax->child;
    name.next = NULL;
    CType *type = read_specifiers(checker, scope, &(Syntax){.child = &name}).type;
    Expression *braces = list->kind == SYNTAX_BRACES ? check_expression(checker, scope, list) : NULL;
    Expressions arguments = braces ? braces->braces->items : check_arguments(checker, scope, list);
    if (is_class_placeholder(type)) type = deduce_class(checker, type, arguments, location);
    if (!braces && arguments.count == 1 && !(is_record(type) && arguments.items[0]->kind == EXPRESSION_BRACES))
        return apply_cast(checker, TOKEN_LEFT_PAREN, type, arguments.items[0], location);
    Expression *result =
        braces ? list_initialize(checker, type, braces, true) : direct_initialize(checker, type, arguments, location);
    return is_reference(type) ? referent(checker, result, type) : result;
}

static Expression *check_sizeof(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *child = syntax->child;
    Location location = syntax->begin->location;
    Expression *value = child->kind == SYNTAX_TYPE_DESCRIPTOR ? NULL : check_unevaluated(checker, scope, child);
    if (value && value->category != PRVALUE && bit_field_of(value))
        reject(checker, location, "a bit-field has no size in bytes");
    CType *type = value ? value->type : without_reference(read_type_descriptor(checker, scope, child));
    require_complete(checker, type, location);
    if (type->kind == CTYPE_MEMBER_POINTER && is_function(type->target))
        refuse(checker, location, "the size of a pointer to a member function");
    return constant(checker, size_type(checker), size_of(type), location);
}

static Expression *combine(Checker *checker, Scope *scope, const Token *symbol, Expression *left, Expression *right) {
    TokenKind punctuator = operator_at(symbol);
    bool assigns = punctuator >= TOKEN_ASSIGN && punctuator <= TOKEN_SHIFT_RIGHT_ASSIGN;
    return (assigns ? apply_assignment : apply_binary)(checker, scope, punctuator, symbol, left, right);
}

static Expression *empty_fold(Checker *checker, const Token *symbol) {
    if (symbol->kind == TOKEN_COMMA)
        return value_initialize(checker, basic_type(checker, CTYPE_VOID), symbol->location);
    if (symbol->kind != TOKEN_AND && symbol->kind != TOKEN_OR)
        reject(checker, symbol->location, "an empty pack can be folded only with '&&', '||' or ','");
    return constant(checker, basic_type(checker, CTYPE_BOOL), symbol->kind == TOKEN_AND, symbol->location);
}

static Expression *check_fold(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *first = syntax->child, *dots = find_child(syntax, SYNTAX_VARIADIC_PARAMETER);
    bool goes_right = first != dots && (!dots->next || has_unexpanded_pack(checker, scope, syntax_tokens(first)));
    Expressions items = {0};
    if (!goes_right && first != dots) vector_push(checker->arena, &items, check_expression(checker, scope, first));
    expand(checker, scope, goes_right ? first : dots->next, &items);
    if (goes_right && dots->next) vector_push(checker->arena, &items, check_expression(checker, scope, dots->next));
    if (!items.count) return empty_fold(checker, first->end);

    Expression *result = goes_right ? vector_last(&items) : items.items[0];
    for (uint32_t i = 1; i < items.count; i++) {
        descend(checker, dots->begin->location);
        result = goes_right ? combine(checker, scope, first->end, items.items[items.count - 1 - i], result)
                            : combine(checker, scope, first->end, result, items.items[i]);
    }
    checker->nesting -= items.count - 1;
    return result;
}

static Expression *check_conditional(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *second = syntax->child->next;
    Expression *first = check_expression(checker, scope, syntax->child), *setup = NULL;
    if (!second->next) {
        /* GNU's `a ?: b`. */
        first = convert_to_scalar(checker, first, NULL);
        if (!is_scalar(first->type)) refuse(checker, first->location, "'?:' on a class, without its middle operand");
        first = evaluate_once(checker, first, &setup);
        return sequence(checker, setup,
                        apply_conditional(checker, convert_to_bool(checker, first), first,
                                          check_expression(checker, scope, second)));
    }
    Expression *condition = convert_to_bool(checker, first);
    Expression *left = check_expression(checker, scope, second);
    return apply_conditional(checker, condition, left, check_expression(checker, scope, second->next));
}

static Expression *check_cast(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *child = syntax->child;
    const Token *start = syntax->begin;
    if (syntax->kind == SYNTAX_NAMED_CAST_EXPRESSION) {
        CType *type = read_type(checker, scope, (TokenRange){start + 2, child->begin - 1});
        return apply_cast(checker, start->kind, type, check_expression(checker, scope, child), start->location);
    }
    CType *type = read_type_descriptor(checker, scope, child);
    return apply_cast(checker, TOKEN_LEFT_PAREN, type, check_expression(checker, scope, child->next), start->location);
}

static Expression *check_operands(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *child = syntax->child;
    bool takes_address = syntax->kind == SYNTAX_UNARY_EXPRESSION && syntax->begin->kind == TOKEN_AMPERSAND;
    Expression *member = takes_address ? check_member_address(checker, scope, child) : NULL;
    if (member) return member;
    Expression *left = check_expression(checker, scope, child);
    checker->body->operation = syntax;
    if (syntax->kind == SYNTAX_UNARY_EXPRESSION)
        return apply_unary(checker, scope, syntax->begin->kind, syntax->begin, left, false);
    if (syntax->kind == SYNTAX_UPDATE_EXPRESSION)
        return apply_unary(checker, scope, child->end->kind, child->end, left, true);
    Expression *right = check_expression(checker, scope, child->next);
    checker->body->operation = syntax;
    if (syntax->kind == SYNTAX_SUBSCRIPT_EXPRESSION) return apply_subscript(checker, scope, child->end, left, right);
    /* The grammar gives `<=>` the precedence of `<`, though it binds more tightly. */
    TokenKind before = child->kind == SYNTAX_BINARY_EXPRESSION ? operator_at(child->child->end) : TOKEN_END;
    if (child->end->kind == TOKEN_THREE_WAY && before >= TOKEN_LESS && before <= TOKEN_GREATER_EQUAL)
        refuse(checker, child->end->location, "'<=>' after another comparison, without parentheses");
    return combine(checker, scope, child->end, left, right);
}

static Expression *check_parenthesized(Checker *checker, Scope *scope, const Syntax *syntax) {
    Expression *inner = check_expression(checker, scope, syntax->child);
    if (inner->kind == EXPRESSION_OVERLOADS) inner->overloads->allows_argument_lookup = false;
    return inner;
}

static Expression *check_form(Checker *checker, Scope *scope, const Syntax *syntax) {
    switch (syntax->kind) {
    case SYNTAX_IDENTIFIER: return check_name(checker, scope, syntax, false);
    case SYNTAX_LITERAL: return check_literal(checker, scope, syntax_tokens(syntax));
    case SYNTAX_DEFERRED: return read_expression(checker, scope, syntax_tokens(syntax));
    case SYNTAX_BRACES: return check_braces(checker, scope, syntax->begin);
    case SYNTAX_PARENTHESIZED_EXPRESSION: return check_parenthesized(checker, scope, syntax);
    case SYNTAX_STATEMENT_EXPRESSION: return check_statement_expression(checker, scope, syntax->child->begin);
    case SYNTAX_LAMBDA_EXPRESSION: return check_lambda(checker, scope, syntax_tokens(syntax));
    case SYNTAX_INTRINSIC_EXPRESSION: return check_intrinsic(checker, scope, syntax->begin);
    case SYNTAX_FOLD_EXPRESSION: return check_fold(checker, scope, syntax);
    case SYNTAX_CALL_EXPRESSION: return check_call(checker, scope, syntax);
    case SYNTAX_FIELD_EXPRESSION: return check_member(checker, scope, syntax);
    case SYNTAX_CONSTRUCT_EXPRESSION: return check_construct(checker, scope, syntax);
    case SYNTAX_CAST_EXPRESSION:
    case SYNTAX_NAMED_CAST_EXPRESSION:
    case SYNTAX_COMPOUND_LITERAL_EXPRESSION: return check_cast(checker, scope, syntax);
    case SYNTAX_SIZEOF_EXPRESSION: return check_sizeof(checker, scope, syntax);
    case SYNTAX_NEW_EXPRESSION: return check_new(checker, scope, syntax);
    case SYNTAX_DELETE_EXPRESSION: return check_delete(checker, scope, syntax);
    case SYNTAX_CONDITIONAL_EXPRESSION: return check_conditional(checker, scope, syntax);
    default: return check_operands(checker, scope, syntax);
    }
}

Expression *check_expression(Checker *checker, Scope *scope, const Syntax *syntax) {
    descend(checker, syntax->begin->location);
    const Scope *outer = checker->body->scope;
    checker->body->scope = scope;
    Expression *expression = check_form(checker, scope, syntax);
    checker->body->scope = outer;
    if (syntax->kind != SYNTAX_DEFERRED)
        expression->is_named = syntax->kind == SYNTAX_IDENTIFIER || syntax->kind == SYNTAX_FIELD_EXPRESSION;
    ascend(checker);
    return expression;
}

CType *declared_type_of(Checker *checker, const Expression *expression) {
    const Expression *held = expression->kind == EXPRESSION_DEREFERENCE && expression->left->kind == EXPRESSION_LOAD
                                 ? expression->left->left
                                 : expression;
    if (expression->is_named && held->kind == EXPRESSION_OBJECT)
        return held->object->bound_type ? held->object->bound_type : held->object->type;
    if (expression->is_named && held->kind == EXPRESSION_MEMBER && held->field) return held->field->type;
    if (expression->is_named || expression->category == PRVALUE) return expression->type;
    return reference_to(checker, expression->type,
                        expression->category == LVALUE ? CTYPE_REFERENCE : CTYPE_RVALUE_REFERENCE);
}

CType *read_decltype(Checker *checker, Scope *scope, const Token *keyword) {
    TokenRange tokens = inside_brackets(keyword + 1);
    if (tokens.begin->kind == TOKEN_AUTO && tokens.end == tokens.begin + 1)
        return basic_type(checker, CTYPE_DECLTYPE_AUTO);
    if (tokens_are_dependent(checker, scope, tokens)) return basic_type(checker, CTYPE_DEPENDENT);
    const Syntax *syntax =
        parse(checker, scope, tokens, keyword->kind == TOKEN_DECLTYPE ? READ_EXPRESSION : READ_ARGUMENT);
    if (keyword->kind == TOKEN_IDENTIFIER) {
        CType *type = read_type(checker, scope, tokens);
        if (type->kind != CTYPE_ENUM)
            reject(checker, keyword->location, "'%s' is not an enumeration", spell_type(checker, type));
        return type->bare->target;
    }
    if (syntax->kind == SYNTAX_TYPE_DESCRIPTOR) return read_type_descriptor(checker, scope, syntax);
    checker->body->unevaluated++;
    Expression *expression = check_expression(checker, scope, syntax);
    if (expression->kind == EXPRESSION_OVERLOADS) {
        bool is_named = expression->is_named;
        expression = only_overload(checker, expression);
        expression->is_named = is_named;
    }
    checker->body->unevaluated--;
    return keyword->kind == TOKEN_TYPEOF ? expression->type : declared_type_of(checker, expression);
}
