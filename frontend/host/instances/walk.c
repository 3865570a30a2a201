/* Walks the body of a host function: defers its declarations, and notes its uses of carriers. A block is a scope of the
 * kind SCOPE_NAMESPACE, since only there are declarations read on demand. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/statements/statements.h"
#include "frontend/host/instances/finder.h"
#include "frontend/split/declarator.h"

/* Whether the statements are part of this instance of the function. */
typedef enum { DISCARDED, IN_DOUBT, PRESENT } Presence;

typedef struct {
    Finder *finder;
    Scope *scope;
    Presence presence;
} Place;

static void walk_braces(Place outer, const Token *brace);
static const Token *walk_statement(Place place, const Token *at);

static Place inner_place(Place outer) {
    outer.scope = new_scope(outer.finder->checker, SCOPE_NAMESPACE, outer.scope);
    return outer;
}

/* `f(x);` has the form of a declaration of x, and is one only if f is a type. */
static bool is_call(Place place, TokenRange tokens) {
    Checker *checker = place.finder->checker;
    Scanner scanner = {.context = checker->context, .at = tokens.begin, .end = tokens.end};
    DeclaredName callee = scan_name(&scanner);
    for (const Token *at = scanner.at; at < tokens.end; at = token_skip(at))
        if (at->kind == TOKEN_LAUNCH) return true;
    if (!callee.name || scanner_kind(&scanner) != TOKEN_LEFT_PAREN) return false;
    TokenKind next = token_skip(scanner.at)->kind;
    return next != TOKEN_LEFT_BRACKET && next != TOKEN_LEFT_PAREN && next != TOKEN_ASSIGN &&
           !look_up(checker, place.scope, (Query){.name = callee.name, .from = callee.token, .types_only = true}).count;
}

static bool binds_parts(TokenRange tokens) {
    const Token *at = tokens.begin;
    while (at->kind == TOKEN_CONST || at->kind == TOKEN_AUTO || at->kind == TOKEN_AMPERSAND || at->kind == TOKEN_AND)
        at++;
    return at > tokens.begin && at->kind == TOKEN_LEFT_BRACKET;
}

static void declare_variable(Checker *checker, Scope *scope, const Token *name, CType *type) {
    declare_entity(checker, scope, ENTITY_OBJECT, name->name, name,
                   new_object(checker, name->name, type, name->location));
}

typedef struct {
    Scope *scope;
    const Declaration *declaration;
} AutoVariable;

/* If it were deferred, its initializer would be checked as device code, which cannot call a host function. */
static void declare_auto_variable(Checker *checker, void *data) {
    const AutoVariable *variable = data;
    Scope *scope = variable->scope;
    const DeclaredName *name = variable->declaration->names;
    const Syntax *item, *syntax = parse(checker, scope, variable->declaration->tokens, READ_DECLARATION);
    Specifiers specifiers = begin_declaration(checker, scope, syntax, &item);
    CType *declared = read_declarator(checker, scope, &specifiers, item->child).type;
    Expression *value =
        read_expression(checker, scope, (TokenRange){name->initializer.begin + 1, name->initializer.end});
    declare_variable(checker, scope, name->token, deduce_auto(checker, declared, value));
}

static bool is_auto_variable(const Declaration *declaration) {
    if (declaration->tokens.begin->kind != TOKEN_AUTO || declaration->name_count != 1) return false;
    TokenRange value = declaration->names->initializer;
    return declaration->names->role == ROLE_OBJECT && declaration->tokens.begin[1].kind != TOKEN_CONST &&
           !(declaration->flags & DECLARED_CONSTEXPR) && value.end > value.begin + 1 &&
           value.begin->kind == TOKEN_ASSIGN && value.begin[1].kind != TOKEN_LEFT_BRACKET;
}

/* The outline may take an expression for a declaration. Reading that then fails, if it is ever needed. */
static void defer_locals(Place place, TokenRange tokens) {
    Checker *checker = place.finder->checker;
    if (range_is_empty(tokens) || place.presence == DISCARDED) return;
    TokenKind first = tokens.begin->kind;
    bool may_declare = tokens.begin->flags & TOKEN_IS_WORD || first == TOKEN_SCOPE || first == TOKEN_LEFT_BRACKET;
    if (!may_declare || first == TOKEN_RETURN || first == TOKEN_DELETE || is_call(place, tokens)) return;
    if (binds_parts(tokens)) give_up(place.finder, tokens.begin);
    Outline outline = outline_namespace(checker->context, tokens);
    if (outline.count == 1 && is_auto_variable(outline.items) &&
        attempt(checker, ATTEMPT_HOST_CODE, declare_auto_variable, &(AutoVariable){place.scope, outline.items}))
        return;
    for (const Declaration *item = outline.items; item < outline.items + outline.count; item++) {
        bool is_anonymous_union = !range_is_empty(item->class_body) && !item->name_count;
        if (is_anonymous_union || range_names_carrier(place.finder, item->class_body))
            give_up(place.finder, item->tokens.begin);
        for (DeclaredName *name = item->names; name < item->names + item->name_count; name++)
            if (name->role == ROLE_FUNCTION)
                name->role = ROLE_OBJECT; /* so that the parser decides what `T x(n);` is */
    }
    defer_namespace(checker, place.scope, outline);
}

static void declare_parameter(Checker *checker, void *data) {
    const Deferred *parameter = data;
    Scope *scope = parameter->scope;
    Declarator declarator = read_parameter(checker, scope, parse(checker, scope, parameter->tokens, READ_PARAMETER));
    if (!declarator.name) return;
    CType *type =
        is_array(declarator.type) || is_function(declarator.type) ? decayed(checker, declarator.type) : declarator.type;
    declare_variable(checker, scope, declarator.name->begin, type);
}

/* One whose type only the host knows must still hide the names outside. */
static void declare_parameters(Place place, const Token *open) {
    Checker *checker = place.finder->checker;
    for (Scanner list = {.context = checker->context, .at = open + 1, .end = open + open->partner}; list.at < list.end;
         list.at++) {
        const Token *begin = list.at;
        scan_to_separator(&list);
        Deferred parameter = {{begin, list.at}, place.scope};
        if (!attempt(checker, ATTEMPT_HOST_CODE, declare_parameter, &parameter))
            defer_namespace(checker, place.scope, outline_namespace(checker->context, parameter.tokens));
    }
}

/* The brace of the lambda that starts here, or NULL. */
static const Token *lambda_body(const Token *open) {
    TokenKind before = open[-1].kind;
    bool follows_operand = before == TOKEN_IDENTIFIER || before == TOKEN_RIGHT_BRACKET || before == TOKEN_GREATER;
    if (open->kind != TOKEN_LEFT_BRACKET || follows_operand) return NULL;
    const Token *at = token_skip(open);
    while (at->kind != TOKEN_END && at->kind != TOKEN_LEFT_BRACE && at->kind != TOKEN_LEFT_BRACKET &&
           at->kind != TOKEN_SEMICOLON && at->partner >= 0)
        at = token_skip_attribute(at) > at ? token_skip_attribute(at) : token_skip(at);
    return at->kind == TOKEN_LEFT_BRACE ? at : NULL;
}

/* A generic lambda is a template, and a capture with an initializer is a declaration. */
static void walk_lambda(Place outer, const Token *open, const Token *brace) {
    if (!range_names_carrier(outer.finder, (TokenRange){open, token_skip(brace)})) return;
    const Token *parameters = token_skip(open);
    for (const Token *at = open; at < brace; at++)
        if (at->kind == TOKEN_AUTO || carrier_at(outer.finder, at) || (at->kind == TOKEN_ASSIGN && at > open + 1))
            give_up(outer.finder, at);
    if (parameters->kind == TOKEN_LESS) give_up(outer.finder, parameters);
    Place place = inner_place(outer);
    if (parameters->kind == TOKEN_LEFT_PAREN) declare_parameters(place, parameters);
    bool was_copying = outer.finder->is_in_copying_lambda;
    for (const Token *at = open + 1; at < open + open->partner; at++)
        outer.finder->is_in_copying_lambda |= at->kind == TOKEN_ASSIGN || at->kind == TOKEN_STAR ||
                                              (at->kind == TOKEN_IDENTIFIER && at[-1].kind != TOKEN_AMPERSAND);
    walk_braces(place, brace);
    outer.finder->is_in_copying_lambda = was_copying;
}

static bool holds_statements(const Token *brace) {
    return find_semicolon(inside_brackets(brace))->kind == TOKEN_SEMICOLON;
}

static void walk_expression(Place place, TokenRange tokens) {
    for (const Token *at = tokens.begin, *brace; at < tokens.end && place.presence != DISCARDED; at++) {
        bool is_unevaluated = at->kind == TOKEN_DECLTYPE || at->kind == TOKEN_TYPEOF || at->kind == TOKEN_SIZEOF;
        if (is_unevaluated && token_opens(at + 1)) {
            at = token_skip(at + 1) - 1;
        } else if ((brace = lambda_body(at))) {
            walk_lambda(place, at, brace);
            at = brace + brace->partner;
        } else if (at->kind == TOKEN_LEFT_BRACE && holds_statements(at)) {
            walk_braces(place, at);
            at += at->partner;
        } else if (carrier_at(place.finder, at)) {
            if (place.presence == IN_DOUBT) give_up(place.finder, at);
            note_use(place.finder, place.scope, at, tokens.end);
        }
    }
}

/* Returns what follows the semicolon. */
static const Token *walk_simple_statement(Place place, const Token *at) {
    TokenRange tokens = {at, find_semicolon((TokenRange){at, NULL})};
    defer_locals(place, tokens);
    if (at->kind != TOKEN_USING) walk_expression(place, tokens);
    return tokens.end + (tokens.end->kind == TOKEN_SEMICOLON);
}

typedef struct {
    Scope *scope;
    TokenRange tokens;
    bool holds;
} Condition;

static void evaluate_condition(Checker *checker, void *data) {
    Condition *condition = data;
    condition->holds =
        require_truth(checker, read_expression(checker, condition->scope, condition->tokens), "a condition");
}

/* What a branch of `if constexpr` is in: the one that is taken if the condition comes to `wanted`. */
static Place branch_place(Place place, const Token *open, bool wanted) {
    if (open[-1].kind != TOKEN_CONSTEXPR || place.presence != PRESENT) return inner_place(place);
    Condition condition = {place.scope, inside_brackets(open), false};
    if (!attempt(place.finder->checker, ATTEMPT_HOST_CODE, evaluate_condition, &condition))
        place.presence = IN_DOUBT;
    else if (condition.holds != wanted)
        place.presence = DISCARDED;
    return inner_place(place);
}

/* A condition declares a name only if it has an initializer: `a & b` does not. */
static bool initializes(TokenRange tokens) {
    for (const Token *at = tokens.begin; at < tokens.end; at = token_skip(at))
        if (at->kind == TOKEN_ASSIGN || at->kind == TOKEN_LEFT_BRACE) return true;
    return false;
}

/* if, for, while, switch or catch. */
static const Token *walk_control(Place outer, const Token *keyword) {
    Place place = inner_place(outer);
    const Token *open = keyword + 1 + (keyword[1].kind == TOKEN_CONSTEXPR);
    const Token *at = expect(outer.finder->checker, open, TOKEN_LEFT_PAREN), *close = open + open->partner;
    bool declares = keyword->kind == TOKEN_FOR || keyword->kind == TOKEN_CATCH;
    for (; at < close; declares = false) {
        TokenRange clause = {at, find_semicolon((TokenRange){at, close})};
        if (declares || initializes(clause) || (at == open + 1 && clause.end < close)) defer_locals(place, clause);
        walk_expression(place, clause);
        at = clause.end + 1;
    }
    at = walk_statement(branch_place(place, open, true), close + 1);
    return keyword->kind == TOKEN_IF && at->kind == TOKEN_ELSE
               ? walk_statement(branch_place(place, open, false), at + 1)
               : at;
}

static const Token *skip_labels(const Token *at) {
    for (;;) {
        if (token_skip_attribute(at) != at) {
            at = token_skip_attribute(at);
            continue;
        }
        if (at->kind != TOKEN_CASE && !(at->flags & TOKEN_IS_WORD && at[1].kind == TOKEN_COLON)) return at;
        while (at->kind != TOKEN_COLON && at->partner >= 0) at = token_skip(at);
        at += at->kind == TOKEN_COLON;
    }
}

/* Returns what follows the statement. */
static const Token *walk_statement(Place place, const Token *at) {
    descend(place.finder->checker, at->location);
    at = skip_labels(at);
    switch (at->kind) {
    case TOKEN_LEFT_BRACE:
        walk_braces(place, at);
        at = token_skip(at);
        break;
    case TOKEN_IF:
    case TOKEN_FOR:
    case TOKEN_WHILE:
    case TOKEN_SWITCH:
    case TOKEN_CATCH: at = walk_control(place, at); break;
    case TOKEN_PRAGMA_UNROLL: at = walk_statement(place, token_skip(at + 1)); break;
    case TOKEN_DO: at = walk_statement(place, walk_statement(inner_place(place), at + 1)); break;
    case TOKEN_TRY:
        at = walk_statement(place, at + 1);
        while (at->kind == TOKEN_CATCH) at = walk_control(place, at);
        break;
    default: at = walk_simple_statement(place, at);
    }
    ascend(place.finder->checker);
    return at;
}

static void walk_braces(Place outer, const Token *brace) {
    Place place = inner_place(outer);
    for (const Token *at = brace + 1; at < brace + brace->partner;) at = walk_statement(place, at);
}

void walk_function(Finder *finder, Visit visit) {
    const Declaration *function = visit.declaration;
    /* The host compiler names the types of device lambdas. */
    for (const Token *at = function->body.begin; at < function->tokens.end; at++)
        if (at->kind == TOKEN_DEVICE || at == function->body.end) give_up(finder, at);
    Place place = inner_place((Place){finder, visit.scope, PRESENT});
    if (!visit.has_parameters) declare_parameters(place, declared_function(function)->parameters.begin);
    walk_braces(place, function->body.begin);
}

void walk_initializer(Finder *finder, Scope *scope, TokenRange tokens) {
    walk_expression((Place){finder, scope, PRESENT}, tokens);
}
