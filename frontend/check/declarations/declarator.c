/* Declarators: each layer, from the outside in, derives a type from the one so far. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

#define LARGEST_ARRAY ((uint64_t)1 << 47)

static bool is_modifier(const Syntax *syntax) {
    return syntax->kind == SYNTAX_TYPE_QUALIFIER || syntax->kind == SYNTAX_STORAGE_CLASS_SPECIFIER ||
           syntax->kind == SYNTAX_ATTRIBUTE_SPECIFIER;
}

static bool is_abstract_layer(const Syntax *syntax) {
    return syntax->kind == SYNTAX_ABSTRACT_POINTER_DECLARATOR || syntax->kind == SYNTAX_ABSTRACT_ARRAY_DECLARATOR ||
           syntax->kind == SYNTAX_ABSTRACT_FUNCTION_DECLARATOR || syntax->kind == SYNTAX_ABSTRACT_PACK_DECLARATOR;
}

static const Syntax *inner_declarator(const Syntax *syntax) {
    const Syntax *child = syntax->child;
    while (child && is_modifier(child)) child = child->next;
    return child && (!is_abstract_layer(syntax) || is_abstract_layer(child)) ? child : NULL;
}

static bool is_name(const Syntax *syntax) {
    return syntax->kind == SYNTAX_IDENTIFIER || syntax->kind == SYNTAX_TYPE_NAME || syntax->kind == SYNTAX_BINDINGS;
}

const Syntax *declarator_name(const Syntax *declarator) {
    while (declarator && !is_name(declarator)) declarator = inner_declarator(declarator);
    return declarator;
}

bool declares_function(const Syntax *declarator) {
    for (const Syntax *inner; (inner = inner_declarator(declarator)); declarator = inner)
        if (is_name(inner)) return declarator->kind == SYNTAX_FUNCTION_DECLARATOR;
    return false;
}

static const Syntax *parameter_declarator(const Syntax *parameter) {
    const Syntax *declarator = parameter->child->next;
    return declarator && declarator->kind != SYNTAX_DEFERRED ? declarator : NULL;
}

const Token *pack_ellipsis(const Syntax *parameter) {
    for (const Syntax *layer = parameter_declarator(parameter); layer; layer = inner_declarator(layer))
        if (layer->kind == SYNTAX_PACK_DECLARATOR || layer->kind == SYNTAX_ABSTRACT_PACK_DECLARATOR)
            return layer->begin;
    return NULL;
}

static CType *pointing_type(Checker *checker, Scope *scope, CType *target, const Syntax *syntax) {
    TokenKind symbol = syntax->begin->kind;
    Location location = syntax->begin->location;
    bool refers = symbol == TOKEN_AMPERSAND || symbol == TOKEN_AND;
    if (refers ? is_void(target) : is_reference(target))
        reject(checker, location, "there is no %s to '%s'", refers ? "reference" : "pointer",
               spell_type(checker, target));
    if (refers) return reference_to(checker, target, symbol == TOKEN_AND ? CTYPE_RVALUE_REFERENCE : CTYPE_REFERENCE);
    if (symbol == TOKEN_STAR) return pointer_to(checker, target);
    NameUse use = read_qualified_name(checker, scope, syntax_tokens(syntax), NAME_TAG);
    CType *owner = named_type(checker, scope, &use);
    if (!is_record(owner) && !owner->is_dependent)
        reject(checker, location, "'%s' has no members to point at", spell_type(checker, owner));
    return member_pointer_to(checker, target, owner);
}

static void apply_pointer(Checker *checker, Scope *scope, Declarator *declarator, const Syntax *syntax) {
    CType *type = pointing_type(checker, scope, declarator->type, syntax);
    for (const Syntax *item = syntax->child; item && is_modifier(item); item = item->next)
        type =
            qualified(checker, type, read_modifier(checker, scope, item, &declarator->flags, &declarator->attributes));
    declarator->type = type;
}

static CType *apply_array(Checker *checker, Scope *scope, CType *element, const Syntax *syntax) {
    const Syntax *inner = inner_declarator(syntax), *size = inner ? inner->next : syntax->child;
    Location location = syntax->end[-1].location;
    if (is_void(element) || is_reference(element) || is_function(element) ||
        (is_array(element) && element->length == UNKNOWN_LENGTH))
        reject(checker, location, "there is no array of '%s'", spell_type(checker, element));
    if (!size) return array_of(checker, element, UNKNOWN_LENGTH);
    if (tokens_are_dependent(checker, scope, syntax_tokens(size)))
        return dependent_array_of(checker, element, read_argument(checker, scope, syntax_tokens(size)));

    const Expression *length =
        require_integer(checker, check_expression(checker, scope, size), "the length of an array");
    if (is_signed(length->type) && (int64_t)length->bits < 0)
        reject(checker, location, "the length of an array cannot be negative");
    if (!length->bits && checker->body->substitutes) reject(checker, location, "the length of an array cannot be 0");
    uint64_t element_size = size_of(element) ? size_of(element) : 1;
    if (length->bits > LARGEST_ARRAY / element_size) reject(checker, location, "this array is too large");
    return array_of(checker, element, length->bits);
}

Declarator read_parameter(Checker *checker, Scope *scope, const Syntax *parameter) {
    Specifiers specifiers = read_specifiers(checker, scope, parameter->child);
    Declarator declarator = read_declarator(checker, scope, &specifiers, parameter_declarator(parameter));
    if (is_array(declarator.type) || is_function(declarator.type)) declarator.type = decayed(checker, declarator.type);
    return declarator;
}

/* `scope` is the function's parameter scope or, for one element of a pack, a scope within it. */
static Entity *add_parameter(Checker *checker, Scope *scope, Declarator *function, const Syntax *syntax,
                             Prototype *prototype, bool is_element) {
    Declarator parameter = read_parameter(checker, scope, syntax);
    const Token *token = parameter.name ? parameter.name->begin : syntax->begin;
    if (is_void(parameter.type)) {
        if (syntax->begin[-1].partner == syntax->end - syntax->begin + 1 && !parameter.name) return NULL;
        reject(checker, token->location, "a parameter cannot have the type 'void'");
    }
    if (mentions_auto(parameter.type)) refuse(checker, token->location, "an 'auto' parameter here");
    Object *object = new_object(checker, parameter.name ? token->name : NULL, parameter.type, token->location);
    object->is_parameter = true;
    object->written = syntax_tokens(syntax);
    object->is_restrict = parameter.flags & DECLARED_RESTRICT;
    object->is_register = parameter.flags & DECLARED_REGISTER;
    object->is_grid_constant = parameter.flags & DECLARED_GRID_CONSTANT;
    const Syntax *value = find_child(syntax, SYNTAX_DEFERRED);
    if (value) object->default_argument = syntax_tokens(value);
    vector_push(checker->arena, &function->parameters, object);
    vector_push(checker->arena, &prototype->parameters, parameter.type->bare);
    if (parameter.name && !is_element) require_fresh_name(checker, scope, token);
    return declare_entity(checker, is_element ? NULL : scope, ENTITY_OBJECT, object->name, token, object);
}

static void add_parameter_pack(Checker *checker, Declarator *function, const Syntax *syntax, Prototype *prototype) {
    Scope *scope = function->parameter_scope;
    Expansion expansion = begin_expansion(checker, scope, (TokenRange){syntax->begin, pack_ellipsis(syntax)});
    Entities *elements = NEW(checker->arena, Entities);
    for (uint32_t i = 0; i < expansion.count; i++) {
        Entity *element =
            add_parameter(checker, expansion_scope(checker, scope, &expansion, i), function, syntax, prototype, true);
        if (!element) reject(checker, syntax->begin->location, "a parameter cannot have the type 'void'");
        vector_push(checker->arena, elements, element);
        if ((element->stands_for_many = stands_for_many(&expansion, i)))
            vector_last(&prototype->parameters) = expansion_of(checker, vector_last(&prototype->parameters));
    }
    const Syntax *name = declarator_name(parameter_declarator(syntax));
    if (name)
        declare_entity(checker, scope, ENTITY_PACK, name->begin->name, name->begin, elements)->is_placeholder_pack =
            expansion.is_dependent;
}

void apply_parameters(Checker *checker, Scope *scope, Declarator *declarator, const Syntax *list) {
    Prototype prototype = {0};
    scope = declarator->parameter_scope = new_scope(checker, SCOPE_BLOCK, scope);
    declarator->parameters = (Objects){0};
    for (const Syntax *item = list ? list->child : NULL; item; item = item->next) {
        if (item->kind == SYNTAX_VARIADIC_PARAMETER)
            prototype.is_variadic = true;
        else if (pack_ellipsis(item))
            add_parameter_pack(checker, declarator, item, &prototype);
        else
            add_parameter(checker, scope, declarator, item, &prototype, false);
    }
    for (const Syntax *item = list ? list->next : NULL; item; item = item->next) {
        if (is_modifier(item))
            prototype.qualifiers |= read_modifier(checker, scope, item, &declarator->flags, &declarator->attributes);
        if (item->kind == SYNTAX_REFERENCE_QUALIFIER) prototype.reference = item->begin->kind;
        if (item->kind == SYNTAX_TRAILING_RETURN)
            declarator->type = read_type(checker, scope, (TokenRange){item->begin + 1, item->end});
    }
    if (is_array(declarator->type) || is_function(declarator->type))
        reject(checker, list->begin->location, "a function cannot return '%s'", spell_type(checker, declarator->type));
    declarator->type =
        function_returning(checker, is_scalar(declarator->type) ? declarator->type->bare : declarator->type, prototype);
}

static void apply_promise(Checker *checker, Declarator *declarator) {
    const Token *word = declarator->attributes.exceptions;
    Scope *scope = declarator->parameter_scope;
    Prototype prototype = *declarator->type->prototype;
    declarator->attributes.exceptions = NULL;
    if (word[1].kind == TOKEN_LEFT_PAREN && tokens_are_dependent(checker, scope, inside_brackets(word + 1))) {
        Argument operand = read_argument(checker, scope, inside_brackets(word + 1));
        prototype.promise_parameter = operand.kind == ARGUMENT_PARAMETER ? operand.value + 1 : 0;
    } else {
        prototype.is_noexcept = read_promise(checker, scope, word);
    }
    declarator->type = function_returning(checker, declarator->type->target, prototype);
}

Declarator read_declarator(Checker *checker, Scope *scope, const Specifiers *specifiers, const Syntax *syntax) {
    enum { LAYER_LIMIT = 256 };
    Declarator declarator = {
        .type = specifiers->type, .flags = specifiers->flags, .attributes = specifiers->attributes};
    for (const Syntax *item = syntax ? syntax->next : NULL; item && item->kind == SYNTAX_ATTRIBUTE_SPECIFIER;
         item = item->next)
        read_modifier(checker, scope, item, &declarator.flags, &declarator.attributes);
    for (uint32_t layers = 0; syntax && !is_name(syntax); syntax = inner_declarator(syntax)) {
        if (syntax->kind == SYNTAX_PACK_DECLARATOR || syntax->kind == SYNTAX_ABSTRACT_PACK_DECLARATOR) continue;
        if (++layers > LAYER_LIMIT)
            refuse(checker, syntax->begin->location, "a declarator with more than %d layers", LAYER_LIMIT);
        descend(checker, syntax->begin->location);
        declarator.flags &= ~DECLARED_RESTRICT;
        declarator.parameter_scope = NULL;
        if (syntax->kind == SYNTAX_POINTER_DECLARATOR || syntax->kind == SYNTAX_ABSTRACT_POINTER_DECLARATOR)
            apply_pointer(checker, scope, &declarator, syntax);
        else if (syntax->kind == SYNTAX_ARRAY_DECLARATOR || syntax->kind == SYNTAX_ABSTRACT_ARRAY_DECLARATOR)
            declarator.type = apply_array(checker, scope, declarator.type, syntax);
        else
            apply_parameters(checker, scope, &declarator, find_child(syntax, SYNTAX_PARAMETER_LIST));
        if (declarator.parameter_scope && declarator.attributes.exceptions &&
            !(declarator.flags & DECLARED_ROUTINE && is_name(inner_declarator(syntax))))
            apply_promise(checker, &declarator);
        ascend(checker);
    }
    if (specifiers->type_alignment > declarator.attributes.alignment &&
        innermost_element(declarator.type) == innermost_element(specifiers->type))
        declarator.attributes.alignment = specifiers->type_alignment;
    declarator.name = syntax;
    return declarator;
}

Declarator read_described(Checker *checker, Scope *scope, const Syntax *descriptor) {
    Specifiers specifiers = read_specifiers(checker, scope, descriptor->child);
    return read_declarator(checker, scope, &specifiers, descriptor->child->next);
}

CType *read_type(Checker *checker, Scope *scope, TokenRange tokens) {
    return read_type_descriptor(checker, scope, parse(checker, scope, tokens, READ_TYPE));
}
