/* Template parameters and arguments, and the scopes that bind one to the other. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

Name *invented_name(Checker *checker, const Token *token) {
    char text[sizeof "auto " + sizeof token] = "auto ";
    memcpy(text + strlen(text), &token, sizeof token);
    return intern(checker->context, text, sizeof text - 1);
}

void invent_parameters(Checker *checker, Template *generic, TokenRange list) {
    uint32_t known = generic->parameters.count;
    const Token *start = list.begin; /* of what may be a concept's name */
    for (const Token *at = list.begin; at < list.end; at = token_skip(at)) {
        if (at->kind == TOKEN_AUTO) {
            TemplateParameter parameter = {.token = at, .name = invented_name(checker, at), .kind = ARGUMENT_TYPE};
            if (starts_name(start)) parameter.constraint = (TokenRange){start, at};
            vector_push(checker->arena, &generic->parameters, parameter);
        }
        if (at->kind == TOKEN_COMMA) known = generic->parameters.count;
        if (at->kind == TOKEN_COMMA || (at == start && !starts_name(at))) start = at + 1;
        if (at->kind == TOKEN_ELLIPSIS && generic->parameters.count > known)
            vector_last(&generic->parameters).is_pack = true;
    }
}

static Entity *argument_entity(Checker *checker, Scope *scope, const TemplateParameter *parameter, Argument argument) {
    Entity entity = {.is_template_parameter = true};
    if (argument.kind == ARGUMENT_TYPE) {
        entity.kind = ENTITY_TYPE;
        entity.type = argument.type;
    } else if (argument.kind == ARGUMENT_VALUE) {
        entity.kind = ENTITY_VALUE;
        entity.value = constant(checker, held_as(checker, argument.type), argument.value, parameter->token->location);
        if (is_reference(argument.type)) entity.value = dereference(checker, entity.value);
    } else if (argument.kind == ARGUMENT_TEMPLATE) {
        entity.kind = ENTITY_TEMPLATE;
        entity.generic = argument.generic;
    } else if (argument.kind == ARGUMENT_PACK) {
        entity.kind = ENTITY_PACK;
        entity.elements = NEW(checker->arena, Entities);
        entity.is_type_pack = parameter->kind == ARGUMENT_TYPE;
        FOR_EACH (Argument, element, &argument.pack) {
            vector_push(checker->arena, entity.elements, argument_entity(checker, NULL, parameter, element));
            entity.is_placeholder_pack |= element.expands;
            vector_last(entity.elements)->stands_for_many = element.expands;
        }
    } else {
        argument.expands = false;
        entity.kind = ENTITY_PLACEHOLDER;
        entity.placeholder = arena_copy(checker->arena, &argument, sizeof argument);
        entity.is_type_pack = parameter->kind == ARGUMENT_TEMPLATE;
    }
    return declare_again(checker, scope, &entity, parameter->name, parameter->token);
}

static void bind_placeholder(Checker *checker, Scope *scope, const TemplateParameter *parameter, uint32_t index) {
    Argument argument = {.kind = ARGUMENT_PARAMETER, .value = index};
    if (parameter->kind == ARGUMENT_TYPE)
        argument = (Argument){.kind = ARGUMENT_TYPE, .type = parameter_type(checker, index)};
    argument.expands = parameter->is_pack;
    Argument pack = {.kind = ARGUMENT_PACK, .pack = {.items = &argument, .count = 1}};
    argument_entity(checker, scope, parameter, parameter->is_pack ? pack : argument);
}

Scope *bind_placeholders(Checker *checker, const Template *generic) {
    Scope *scope = new_scope(checker, SCOPE_TEMPLATE, generic->scope);
    for (uint32_t i = 0; i < generic->parameters.count; i++)
        bind_placeholder(checker, scope, &generic->parameters.items[i], i);
    return scope;
}

Scope *bind_arguments(Checker *checker, const Template *generic, Scope *parent, Arguments arguments) {
    Scope *scope = new_scope(checker, SCOPE_TEMPLATE, parent);
    for (uint32_t i = 0; i < arguments.count && arguments.items[i].kind; i++)
        argument_entity(checker, scope, &generic->parameters.items[i], arguments.items[i]);
    return scope;
}

/* Unlike `typename T::type value`, `typename T` is followed by nothing of a name. */
static bool is_type_parameter(const Token *at) {
    if (at->kind != TOKEN_TYPENAME && at->kind != TOKEN_CLASS) return false;
    at += 1 + (at[1].kind == TOKEN_IDENTIFIER);
    return at->kind != TOKEN_SCOPE && at->kind != TOKEN_LESS;
}

static TemplateParameter read_template_parameter(Checker *checker, Scope *scope, const Token **cursor,
                                                 const Token *limit) {
    const Token *at = *cursor;
    TemplateParameter parameter = {.token = at, .kind = ARGUMENT_TYPE};
    if (at->kind == TOKEN_TEMPLATE) {
        read_template_header(checker, scope, &at, limit);
        parameter.kind = ARGUMENT_TEMPLATE;
    }
    NameUse use = at->kind == TOKEN_IDENTIFIER ? read_qualified_name(checker, scope, (TokenRange){at, limit}, NAME_USED)
                                               : (NameUse){0};
    if (named_concept(&use) && use.end->kind != TOKEN_AUTO) parameter.constraint = (TokenRange){at, use.end};
    if (is_type_parameter(at) || parameter.constraint.end) {
        at = parameter.constraint.end ? parameter.constraint.end : at + 1;
        parameter.is_pack = at->kind == TOKEN_ELLIPSIS;
        at += parameter.is_pack;
        if (at->kind == TOKEN_IDENTIFIER) parameter.name = at++->name;
    } else {
        const Token *start = at;
        at = find_either(checker, scope, (TokenRange){at, limit}, TOKEN_COMMA, TOKEN_GREATER);
        at = find_separator(checker, scope, (TokenRange){start, at}, TOKEN_ASSIGN);
        parameter.kind = ARGUMENT_VALUE;
        parameter.declaration = parse(checker, scope, (TokenRange){start, at}, READ_PARAMETER);
        parameter.is_pack = pack_ellipsis(parameter.declaration);
        const Syntax *name = declarator_name(parameter.declaration->child->next);
        parameter.name = name ? name->begin->name : NULL;
    }
    if (at->kind == TOKEN_ASSIGN) {
        parameter.default_argument.begin = at + 1;
        parameter.default_argument.end = at =
            find_either(checker, scope, (TokenRange){at + 1, limit}, TOKEN_COMMA, TOKEN_GREATER);
    }
    *cursor = at;
    return parameter;
}

Template *read_template_header(Checker *checker, Scope *scope, const Token **cursor, const Token *limit) {
    Template *generic = NEW(checker->arena, Template);
    generic->scope = scope;
    descend(checker, (*cursor)->location);
    scope = new_scope(checker, SCOPE_TEMPLATE, scope);
    for (*cursor = expect(checker, *cursor + 1, TOKEN_LESS); (*cursor)->kind != TOKEN_GREATER;) {
        if (generic->parameters.count) *cursor = expect(checker, *cursor, TOKEN_COMMA);
        TemplateParameter parameter = read_template_parameter(checker, scope, cursor, limit);
        parameter.default_owner = generic;
        bind_placeholder(checker, scope, &parameter, generic->parameters.count);
        vector_push(checker->arena, &generic->parameters, parameter);
    }
    const Token *after = *cursor + 1;
    *cursor = token_is(after, "requires") ? skip_requires_clause(after, limit) : after;
    if (*cursor > after) generic->constraint = (TokenRange){after + 1, *cursor};
    ascend(checker);
    return generic;
}

/* A template, or a placeholder, that is named without arguments. */
static Argument bare_name_argument(Checker *checker, Scope *scope, TokenRange tokens) {
    if (!starts_name(tokens.begin) || tokens.end[-1].kind != TOKEN_IDENTIFIER) return (Argument){0};
    NameUse use = read_qualified_name(checker, scope, tokens, NAME_USED);
    const Entity *entity = use.end == tokens.end ? first_entity(use.found) : NULL;
    if (entity && use.qualifier) require_access(checker, scope, use.qualifier->record, entity, use.token->location);
    if (entity && entity->kind == ENTITY_PLACEHOLDER) return *entity->placeholder;
    if (entity && entity->kind == ENTITY_TYPE) return (Argument){.kind = ARGUMENT_TYPE, .type = entity->type};
    if (entity && entity->kind == ENTITY_TEMPLATE && names_type(&use))
        return (Argument){.kind = ARGUMENT_TEMPLATE, .generic = entity->generic};
    return (Argument){0};
}

/* An object without a constant scalar value can only be for a parameter of reference type. */
static Argument value_argument(Checker *checker, Expression *written) {
    if (written->kind == EXPRESSION_OVERLOADS && !select_overload(checker, written, NULL))
        return (Argument){.kind = ARGUMENT_VALUE, .type = written->type, .value = (uintptr_t)written};
    Expression *value = convert_to_scalar(checker, written, NULL);
    Argument argument = {.kind = ARGUMENT_VALUE, .type = value->type->bare};
    if (is_scalar(value->type) && evaluate_scalar(checker, value, &argument.value)) return argument;
    const Object *object = written->kind == EXPRESSION_OBJECT ? written->object : NULL;
    if (!object || object->storage == STORAGE_AUTOMATIC ||
        !evaluate_scalar(checker, address_of(checker, written), &argument.value))
        reject_not_constant(checker, written->location, "a template argument that is not a type");
    argument.type = reference_to(checker, written->type, CTYPE_REFERENCE);
    return argument;
}

static Argument read_argument_as(Checker *checker, Scope *scope, TokenRange tokens, Reading reading) {
    Argument argument = bare_name_argument(checker, scope, tokens);
    if (argument.kind) return argument;
    const Syntax *syntax = parse(checker, scope, tokens, reading);
    if (syntax->kind == SYNTAX_TYPE_DESCRIPTOR)
        return (Argument){.kind = ARGUMENT_TYPE, .type = read_type_descriptor(checker, scope, syntax)};
    if (tokens_are_dependent(checker, scope, tokens)) return (Argument){.kind = ARGUMENT_DEPENDENT};
    return value_argument(checker, check_unevaluated(checker, scope, syntax));
}

Argument read_argument(Checker *checker, Scope *scope, TokenRange tokens) {
    return read_argument_as(checker, scope, tokens, READ_ARGUMENT);
}

/* g++'s `__integer_pack(n)...`, which is the numbers below n. */
static void add_integers(Checker *checker, Scope *scope, TokenRange item, Arguments *arguments) {
    enum { LONGEST_SEQUENCE = 1 << 16 };
    TokenRange operand = inside_brackets(expect(checker, item.begin + 1, TOKEN_LEFT_PAREN) - 1);
    if (tokens_are_dependent(checker, scope, operand)) {
        vector_push(checker->arena, arguments, ((Argument){.kind = ARGUMENT_DEPENDENT, .expands = true}));
        return;
    }
    const Expression *count =
        require_integer(checker, read_expression(checker, scope, operand), "the length of a sequence");
    if (count->bits > LONGEST_SEQUENCE)
        refuse(checker, item.begin->location, "an integer sequence longer than the limit of %d", LONGEST_SEQUENCE);
    for (uint64_t i = 0; i < count->bits; i++)
        vector_push(checker->arena, arguments, ((Argument){.kind = ARGUMENT_VALUE, .type = count->type, .value = i}));
}

typedef struct {
    const Scope *scope;
    Arguments arguments;
} ReadArguments;

/* Marking reads a qualifier's arguments before the checker does; without this memory, nesting would cost exponentially.
 */
Arguments read_arguments(Checker *checker, Scope *scope, const Token *less, const Token *greater) {
    ReadArguments *last = map_get_pointer(&checker->template_brackets, less);
    if (last && last->scope == scope) return last->arguments;
    Arguments arguments = {0};
    descend(checker, less->location);
    for (TokenRange list = {less + 1, greater}; !range_is_empty(list);) {
        if (token_is(list.begin, "__integer_pack")) {
            add_integers(checker, scope, take_item(checker, scope, &list), &arguments);
            continue;
        }
        ItemExpansion item = take_expansion(checker, scope, &list);
        for (uint32_t i = 0; i < item.expansion.count; i++) {
            Argument argument =
                read_argument(checker, expansion_scope(checker, scope, &item.expansion, i), item.pattern);
            argument.expands = stands_for_many(&item.expansion, i);
            vector_push(checker->arena, &arguments, argument);
        }
    }
    ascend(checker);
    if (!last)
        map_put_pointer(checker->arena, &checker->template_brackets, less, last = NEW(checker->arena, ReadArguments));
    *last = (ReadArguments){scope, arguments};
    return arguments;
}

bool distribute_arguments(Checker *checker, const Template *generic, Arguments written, Arguments *arguments) {
    *arguments = undeduced_arguments(checker, generic->parameters.count);
    for (uint32_t i = 0; i < written.count; i++) {
        if (i == arguments->count) return false;
        if (generic->parameters.items[i].is_pack) {
            arguments->items[i] =
                (Argument){.kind = ARGUMENT_PACK, .pack = {.items = written.items + i, .count = written.count - i}};
            break;
        }
        arguments->items[i] = written.items[i];
    }
    return true;
}

static void convert_value(Checker *checker, Scope *scope, const TemplateParameter *parameter, Argument *argument,
                          Location location) {
    CType *from = argument->type, *to = read_parameter(checker, scope, parameter->declaration).type->bare;
    if (from->kind == CTYPE_UNTYPED && !to->is_dependent) {
        /* An overloaded function, which only the parameter's type can choose from. */
        Expression *overloads = (Expression *)(uintptr_t)argument->value,
                   *address = holds_address(to) ? convert(checker, overloads, to) : rvalue(checker, overloads);
        evaluate_scalar(checker, address, &argument->value);
        from = argument->type = address->type;
    }
    if (is_reference(from) && !is_reference(to) && !to->is_dependent) {
        if (is_record(from->target)) refuse(checker, location, "a template parameter of class type");
        reject_not_constant(checker, location, "a template argument that is not a type");
    }
    if (to->is_dependent || (mentions_auto(to) && is_reference(to) == is_reference(from)) || to == from) return;
    if (is_reference(to)) {
        bool has_decayed = is_pointer(from) && (is_array(to->target) || is_function(to->target));
        if (!has_decayed && (!is_reference(from) || from->target->bare != to->target->bare))
            refuse(checker, location, "this argument for a template parameter of reference type");
        argument->type = to;
        return;
    }
    bool is_null = is_pointer(to) && !argument->value && !is_pointer(from);
    bool fits = is_integer(to) && is_integral(from) && normalize_bits(to, argument->value) == argument->value;
    bool is_truth = to->kind == CTYPE_BOOL && is_integral(from);
    if (!is_null && !fits && !is_truth &&
        !(holds_address(to) && holds_address(from) &&
          classify_conversion(checker, constant(checker, from, 0, location), to, ALLOW_STANDARD).rank == RANK_EXACT))
        reject(checker, location, "this template argument, of type '%s', does not fit a parameter of type '%s'",
               spell_type(checker, from), spell_type(checker, to));
    if (is_truth) argument->value = argument->value != 0;
    argument->type = to;
}

static Argument fit_argument(Checker *checker, Scope *scope, const TemplateParameter *parameter, Argument argument,
                             Location location) {
    static const char *const kinds[] = {
        [ARGUMENT_TYPE] = "a type", [ARGUMENT_VALUE] = "a value", [ARGUMENT_TEMPLATE] = "a template"};
    if (argument.kind == ARGUMENT_PACK) {
        Arguments elements = {0};
        FOR_EACH (Argument, element, &argument.pack)
            vector_push(checker->arena, &elements, fit_argument(checker, scope, parameter, element, location));
        return (Argument){.kind = ARGUMENT_PACK, .pack = elements};
    }
    if (argument.kind >= ARGUMENT_PARAMETER) return argument;
    if (parameter->kind == ARGUMENT_TEMPLATE && argument.kind == ARGUMENT_TYPE && argument.type->record &&
        argument.type->record->generic)
        return (Argument){.kind = ARGUMENT_TEMPLATE, .generic = argument.type->record->generic};
    if (argument.kind != parameter->kind)
        reject(checker, location, "the template wants %s where it is given %s", kinds[parameter->kind],
               kinds[argument.kind]);
    if (argument.kind == ARGUMENT_VALUE) convert_value(checker, scope, parameter, &argument, location);
    return argument;
}

Scope *complete_arguments(Checker *checker, const Template *generic, Arguments *arguments, Location location) {
    Scope *scope = new_scope(checker, SCOPE_TEMPLATE, generic->scope);
    Arguments complete = undeduced_arguments(checker, arguments->count);
    for (uint32_t i = 0; i < complete.count; i++) {
        const TemplateParameter *parameter = &generic->parameters.items[i];
        Argument argument = arguments->items[i];
        if (!argument.kind && parameter->is_pack) argument.kind = ARGUMENT_PACK;
        if (!argument.kind) {
            const Template *owner = parameter->default_owner;
            if (range_is_empty(parameter->default_argument))
                reject(checker, location, "the template's parameter number %u is neither given nor deduced", i + 1);
            argument = read_argument_as(
                checker, owner == generic ? scope : bind_arguments(checker, owner, owner->scope, complete),
                parameter->default_argument, parameter->kind == ARGUMENT_VALUE ? READ_EXPRESSION : READ_ARGUMENT);
        }
        complete.items[i] = fit_argument(checker, scope, parameter, argument, location);
        argument_entity(checker, scope, parameter, complete.items[i]);
    }
    if (generic->kind != TEMPLATE_CONCEPT && !arguments_are_dependent(complete))
        require_constraints(checker, generic, scope, complete, location);
    *arguments = complete;
    return scope;
}

Arguments flatten_arguments(Checker *checker, Arguments arguments) {
    Arguments flat = {0};
    FOR_EACH (Argument, argument, &arguments) {
        if (argument.kind != ARGUMENT_PACK) vector_push(checker->arena, &flat, argument);
        FOR_EACH (Argument, element, &argument.pack) vector_push(checker->arena, &flat, element);
    }
    return flat;
}
