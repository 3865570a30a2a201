/* Lambdas. What one captures by default is decided from the names in its body, so that the closure is complete before
 * the body is checked, which for a generic lambda is only at each call. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

typedef VECTOR(const Name *) Names;

typedef struct {
    Checker *checker;
    Scope *outer;
    Record *record;
    Expressions values; /* one for each capture */
    TokenRange head;
    Names declared; /* within the body, at the point that is being searched for captures */
} Lambda;

Record *new_closure(Checker *checker, Scope *scope, const Token *open) {
    Record *record = new_record(checker, new_scope(checker, SCOPE_BLOCK, scope), NULL, open);
    record->closure = NEW(checker->arena, Closure);
    record->declared = DONE;
    return record;
}

void add_capture(Checker *checker, Record *record, Object *object, CType *type, bool copies_pointee) {
    Field *field = NEW(checker->arena, Field);
    *field = (Field){.name = object->name, .type = type, .record = record, .location = object->location};
    if (!copies_pointee && !is_reference(object->type) && !has_identity(object->type)) field->original = object;
    vector_push(checker->arena, &record->fields, field);
    vector_push(checker->arena, &record->closure->captures, ((Capture){object, field, copies_pointee}));
}

static void capture(Lambda *lambda, Object *object, bool by_reference, bool copies_pointee, Location location) {
    Checker *checker = lambda->checker;
    FOR_EACH (Capture, known, &lambda->record->closure->captures)
        if (known.object == object) return;
    Expression *source = use_object(checker, object, location);
    if (copies_pointee) source = dereference(checker, rvalue(checker, source));
    by_reference |= is_function(source->type);
    CType *type = by_reference ? reference_to(checker, source->type, CTYPE_REFERENCE) : source->type;
    add_capture(checker, lambda->record, object, type, copies_pointee);
    vector_push(checker->arena, &lambda->values,
                by_reference ? address_of(checker, source) : copy_initialize_whole(checker, type, source));
}

static void capture_this(Lambda *lambda, bool copies, Location location) {
    Object *self = find_self(lambda->outer);
    if (!self) reject(lambda->checker, location, "there is no 'this' to capture");
    capture(lambda, self, false, copies, location);
}

static bool is_local_variable(const Entity *entity) {
    return entity->kind == ENTITY_OBJECT && entity->object->storage == STORAGE_AUTOMATIC &&
           !mentions_auto(entity->object->type);
}

static void capture_entity(Lambda *lambda, const Entity *entity, bool by_reference, Location location) {
    if (is_local_variable(entity)) capture(lambda, entity->object, by_reference, false, location);
    if (entity->kind == ENTITY_PACK)
        FOR_EACH (Entity *, element, entity->elements) capture_entity(lambda, element, by_reference, location);
}

static void capture_with_initializer(Lambda *lambda, const Token *name, TokenRange tokens, bool by_reference) {
    Checker *checker = lambda->checker;
    Expression *value = read_expression(checker, lambda->outer, tokens);
    CType *declared = basic_type(checker, CTYPE_AUTO);
    CType *type =
        deduce_auto(checker, by_reference ? reference_to(checker, declared, CTYPE_REFERENCE) : declared, value);
    Object *object = new_object(checker, name->name, type, name->location);
    declare_entity(checker, lambda->record->tag.scope, ENTITY_OBJECT, name->name, name, object);
    add_capture(checker, lambda->record, object, type, false);
    vector_push(checker->arena, &lambda->values, convert(checker, value, type));
}

static void read_capture(Lambda *lambda, TokenRange item) {
    Checker *checker = lambda->checker;
    if (item.begin[item.begin->kind == TOKEN_AMPERSAND].kind == TOKEN_ELLIPSIS)
        refuse(checker, item.begin->location, "a captured pack with an initializer");
    if (item.end[-1].kind == TOKEN_THIS && item.end - item.begin <= 2) {
        capture_this(lambda, item.begin->kind == TOKEN_STAR, item.begin->location);
        return;
    }
    bool by_reference = item.begin->kind == TOKEN_AMPERSAND;
    const Token *name = item.begin + by_reference, *after = expect(checker, name, TOKEN_IDENTIFIER);
    if (after < item.end && after->kind != TOKEN_ELLIPSIS) {
        capture_with_initializer(lambda, name,
                                 token_opens(after) ? inside_brackets(after)
                                                    : (TokenRange){expect(checker, after, TOKEN_ASSIGN), item.end},
                                 by_reference);
        return;
    }
    const Entity *entity = first_entity(look_up(checker, lambda->outer, (Query){.name = name->name, .from = name}));
    if (!entity || (entity->kind != ENTITY_PACK && !is_local_variable(entity)))
        reject(checker, name->location, "'%s' is not a local variable, so it cannot be captured", name->name->text);
    capture_entity(lambda, entity, by_reference, name->location);
}

static bool names_parameter(TokenRange head, const Name *name) {
    for (const Token *at = head.begin; at < head.end; at++)
        if (at->kind == TOKEN_IDENTIFIER && at->name == name &&
            (at[1].kind == TOKEN_COMMA || at + 1 == head.begin + head.begin->partner))
            return true;
    return false;
}

/* Whether a closure within a function's body initializes a constexpr or static variable, and so cannot refer to a local
 * one. */
static bool must_be_constant(const Token *open) {
    const Token *at = open - 1;
    while (at->kind != TOKEN_CONSTEXPR && at->kind != TOKEN_STATIC && at->kind != TOKEN_SEMICOLON &&
           at->kind != TOKEN_LEFT_BRACE && at->kind != TOKEN_RIGHT_BRACE)
        at--;
    return at->kind == TOKEN_CONSTEXPR || at->kind == TOKEN_STATIC;
}

/* Constants are captured too, as the names alone do not tell whether a reference is bound to one. */
static void capture_by_default(Lambda *lambda, const Token *token, bool by_reference) {
    Checker *checker = lambda->checker;
    TokenKind before = token[-1].kind;
    if (token->kind == TOKEN_THIS && find_self(lambda->outer)) capture_this(lambda, false, token->location);
    if (token->kind != TOKEN_IDENTIFIER || before == TOKEN_DOT || before == TOKEN_ARROW) return;
    Query query = {.name = token->name, .from = token};
    for (Scope *scope = lambda->record->tag.scope; scope->kind != SCOPE_NAMESPACE; scope = scope->parent) {
        Entities found =
            scope->kind == SCOPE_CLASS ? look_up_member(checker, scope, query) : declared_in(scope, token->name);
        if (!found.count) continue;
        const Entity *entity = found.items[0];
        if (names_parameter(lambda->head, token->name)) return;
        if (instance_member_of(found) && find_self(lambda->outer)) capture_this(lambda, false, token->location);
        bool needs_value_only = by_reference && is_local_variable(entity) && is_const(entity->object->type) &&
                                constant_bytes(checker, entity->object) && must_be_constant(lambda->record->tag.token);
        if (!needs_value_only && before != TOKEN_SCOPE) capture_entity(lambda, entity, by_reference, token->location);
        return;
    }
}

static bool takes_unevaluated_operand(const Token *token) {
    TokenKind kind = token->kind;
    return kind == TOKEN_SIZEOF || kind == TOKEN_ALIGNOF || kind == TOKEN_DECLTYPE || kind == TOKEN_TYPEOF ||
           kind == TOKEN_NOEXCEPT;
}

/* The token after the operand, or after as much of it as is plainly part of it. */
static const Token *skip_operand(const Token *at) {
    while (at->kind == TOKEN_STAR || at->kind == TOKEN_ELLIPSIS) at++;
    return at->kind == TOKEN_LEFT_PAREN || at->kind == TOKEN_IDENTIFIER ? token_skip(at) : at;
}

/* Whether the name stands after a type, where it can only be declared. */
static bool is_being_declared(const Token *name) {
    const Token *before = name - 1;
    if (before->kind == TOKEN_IDENTIFIER) return true;
    while (before->kind == TOKEN_STAR || before->kind == TOKEN_AMPERSAND || before->kind == TOKEN_AND ||
           before->kind == TOKEN_CONST)
        before--;
    return is_primitive_word(before->kind);
}

static bool is_among(const Names *names, const Name *name) {
    FOR_EACH (const Name *, other, names)
        if (other == name) return true;
    return false;
}

/* Captures what the tokens use, but for the names that they declare themselves. Those of a `for` or a parameter list
 * last through the block that follows. */
static void capture_used(Lambda *lambda, TokenRange tokens, bool by_reference) {
    Checker *checker = lambda->checker;
    uint32_t outer = lambda->declared.count, before_parentheses = UINT32_MAX;
    descend(checker, tokens.begin->location);
    for (const Token *at = tokens.begin; at < tokens.end;) {
        if (takes_unevaluated_operand(at)) {
            at = skip_operand(at + 1);
            continue;
        }
        if (at->kind == TOKEN_LEFT_PAREN && before_parentheses == UINT32_MAX)
            before_parentheses = lambda->declared.count;
        if (token_opens(at))
            capture_used(lambda, inside_brackets(at), by_reference);
        else if (at->kind == TOKEN_IDENTIFIER && is_being_declared(at))
            vector_push(checker->arena, &lambda->declared, at->name);
        else if (at->kind == TOKEN_THIS || (at->kind == TOKEN_IDENTIFIER && !is_among(&lambda->declared, at->name)))
            capture_by_default(lambda, at, by_reference);
        if (before_parentheses != UINT32_MAX &&
            (at->kind != TOKEN_LEFT_PAREN || token_skip(at)->kind != TOKEN_LEFT_BRACE)) {
            lambda->declared.count = before_parentheses;
            before_parentheses = UINT32_MAX;
        }
        at = token_skip(at);
    }
    if (tokens.end->kind != TOKEN_RIGHT_PAREN) lambda->declared.count = outer;
    ascend(checker);
}

static Routine *read_call_operator(Checker *checker, Scope *scope, Record *record, uint32_t flags) {
    const Closure *closure = record->closure;
    Declarator declarator = {.type = basic_type(checker, CTYPE_AUTO), .flags = flags | DECLARED_CONSTEXPR};
    apply_parameters(checker, scope, &declarator, closure->declarator ? closure->declarator->child : NULL);
    Prototype prototype = *declarator.type->prototype;
    prototype.qualifiers = declarator.flags & (DECLARED_MUTABLE | DECLARED_STATIC) ? 0 : QUALIFIER_CONST;
    declarator.type = function_returning(checker, declarator.type->target, prototype);
    Routine *routine = new_routine(checker, record->tag.members, operator_name(checker, TOKEN_LEFT_PAREN),
                                   record->tag.token, &declarator);
    routine->parameter_scope->self = NULL;
    routine->body_brace = closure->body;
    routine->has_searched = true;
    return routine;
}

Routine *read_lambda_operator(Checker *checker, Scope *scope, Record *record) {
    return read_call_operator(checker, scope, record, 0);
}

/* The instance whose parameters are those of `wanted`, as a static function. */
static Routine *generic_lambda_as_function(Checker *checker, Record *record, CType *wanted) {
    Template *generic =
        first_entity(declared_in(record->tag.members, operator_name(checker, TOKEN_LEFT_PAREN)))->generic;
    const Routine *instance =
        instantiate_routine_as(checker, generic, (Arguments){0}, wanted, record->tag.token->location);
    if (!instance) return NULL;
    FOR_EACH (Routine *, known, &record->closure->static_instances)
        if (arguments_equal(known->arguments, instance->arguments)) return known;
    Routine *function = read_call_operator(checker, instance->parameter_scope->parent, record, DECLARED_STATIC);
    function->arguments = instance->arguments;
    vector_push(checker->arena, &record->closure->static_instances, function);
    if (mentions_auto(function->type->target)) define_routine(checker, function);
    return function;
}

Routine *lambda_as_function(Checker *checker, Record *record, CType *wanted) {
    Closure *closure = record->closure;
    if (!closure || closure->may_capture) return NULL;
    if (closure->is_generic)
        return wanted && is_function(wanted) ? generic_lambda_as_function(checker, record, wanted) : NULL;
    if (!closure->as_function)
        closure->as_function = read_call_operator(checker, record->tag.scope, record, DECLARED_STATIC);
    if (mentions_auto(closure->as_function->type->target)) define_routine(checker, closure->as_function);
    return closure->as_function;
}

/* What lies between the captures and the body, less the execution spaces that may lead it. */
static TokenRange lambda_head(TokenRange tokens) {
    TokenRange head = {token_skip(tokens.begin), tokens.end - 1 + tokens.end[-1].partner};
    while (head.begin->kind == TOKEN_DEVICE || head.begin->kind == TOKEN_HOST) head.begin++;
    return head;
}

void finish_closure(Checker *checker, Record *record, TokenRange tokens) {
    Closure *closure = record->closure;
    TokenRange head = lambda_head(tokens);
    Template *generic = NEW(checker->arena, Template);
    if (head.begin->kind == TOKEN_LESS) {
        const Token *cursor = head.begin - 1; /* stands where `template` would */
        generic = read_template_header(checker, record->tag.scope, &cursor, head.end);
        head.begin = cursor;
    }
    generic->kind = TEMPLATE_FUNCTION;
    generic->scope = record->tag.scope;
    generic->closure = record;
    if (head.begin->kind == TOKEN_LEFT_PAREN) invent_parameters(checker, generic, inside_brackets(head.begin));
    Scope *scope = bind_placeholders(checker, generic);
    closure->declarator = range_is_empty(head) ? NULL : parse(checker, scope, head, READ_LAMBDA);
    closure->body = head.end;
    closure->is_generic = generic->parameters.count;
    closure->may_capture = tokens.begin->partner > 1;
    Routine *routine = generic->pattern = read_lambda_operator(checker, scope, record);
    generic->entity =
        closure->is_generic
            ? declare_entity(checker, record->tag.members, ENTITY_TEMPLATE, routine->name, tokens.begin, generic)
            : declare_entity(checker, record->tag.members, ENTITY_ROUTINE, routine->name, tokens.begin, routine);
    require_complete(checker, record->type, tokens.begin->location);
}

Expression *check_lambda(Checker *checker, Scope *scope, TokenRange tokens) {
    Lambda lambda = {.checker = checker,
                     .outer = scope,
                     .record = new_closure(checker, scope, tokens.begin),
                     .head = lambda_head(tokens)};
    TokenKind by_default = TOKEN_END;
    for (TokenRange list = inside_brackets(tokens.begin); !range_is_empty(list);) {
        TokenRange item = take_item(checker, scope, &list);
        if (item.end == item.begin + 1 && (item.begin->kind == TOKEN_ASSIGN || item.begin->kind == TOKEN_AMPERSAND))
            by_default = item.begin->kind;
        else
            read_capture(&lambda, item);
    }
    if (by_default) capture_used(&lambda, inside_brackets(lambda.head.end), by_default == TOKEN_AMPERSAND);
    finish_closure(checker, lambda.record, tokens);

    Expression *closure = new_aggregate(checker, lambda.record->type, false, tokens.begin->location);
    FOR_EACH (Field *, field, &lambda.record->fields)
        add_element(checker, closure, field->offset, field, lambda.values.items[field_index]);
    return closure;
}
