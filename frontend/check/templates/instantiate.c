/* Declares templates and makes their instances. An instance is the template's syntax checked again, in a scope that
 * binds the parameters; for a class or a function, only as much of it as is then used. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"

typedef struct Instance {
    Arguments arguments;
    void *meaning; /* NULL if substitution failed */
    struct Instance *next;
} Instance;

static uint64_t hash_arguments(Arguments arguments) {
    uint64_t hash = arguments.count;
    FOR_EACH (Argument, argument, &arguments)
        hash = hash_mix(hash_mix(hash, (uintptr_t)argument.type), argument.value + hash_arguments(argument.pack));
    return hash >> 1;
}

static const Instance *find_instance(const Template *generic, Arguments arguments) {
    const Instance *instance = map_get(&generic->instances, hash_arguments(arguments));
    while (instance && !arguments_equal(instance->arguments, arguments)) instance = instance->next;
    return instance;
}

static void *add_instance(Checker *checker, Template *generic, Arguments arguments, void *meaning) {
    enum { INSTANCE_LIMIT = 400000 };
    if (++checker->instance_count > INSTANCE_LIMIT)
        refuse(checker, generic->entity->token->location, "more than the limit of %d instances of templates",
               INSTANCE_LIMIT);
    uint64_t hash = hash_arguments(arguments);
    Instance *instance = NEW(checker->arena, Instance);
    *instance = (Instance){arguments, meaning, map_get(&generic->instances, hash)};
    map_put(checker->arena, &generic->instances, hash, instance);
    return meaning;
}

static const Syntax *first_item(const Template *generic) {
    const Syntax *child = generic->syntax->child;
    return child->kind == SYNTAX_SPECIAL_DECLARATOR ? child : child->next;
}

static Routine *read_template_routine(Checker *checker, const Template *generic, Scope *scope) {
    if (generic->is_guide) return read_guide(checker, generic, scope);
    if (generic->closure) return read_lambda_operator(checker, scope, generic->closure);
    const Syntax *item;
    Specifiers specifiers = begin_declaration(checker, scope, generic->syntax, &item);
    return read_routine(checker, scope, &specifiers, item);
}

static void redeclare(Template *first, Template *again, bool defines) {
    for (uint32_t i = 0; i < first->parameters.count && i < again->parameters.count; i++) {
        const TemplateParameter *parameter = &again->parameters.items[i];
        if (range_is_empty(parameter->default_argument)) continue;
        first->parameters.items[i].default_argument = parameter->default_argument;
        first->parameters.items[i].default_owner = again;
    }
    if (defines) first->definition = again;
}

/* A class or variable template: the first declaration, another one, or a specialization. */
static void declare_specializable(Checker *checker, Template *generic, Scope *scope, const Syntax *name, bool defines) {
    NameUse use = read_qualified_name(checker, scope, syntax_tokens(name), NAME_DECLARED);
    Scope *owner = owning_scope(generic->scope);
    Query query = {.name = use.name, .from = use.token};
    Entity *first =
        first_entity(use.less || use.qualifier ? look_up_member(checker, owner, query) : declared_in(owner, use.name));
    if (first && (first->kind != ENTITY_TEMPLATE || first->generic->kind != generic->kind)) first = NULL;
    /* A template that the user defines is not the library's. */
    if (first && !use.less && first->is_library && !is_library_token(checker, use.token) && defines) first = NULL;
    if (first && !use.less && !first->is_library && is_library_token(checker, use.token) && first->generic->definition)
        first = NULL;
    if (!first && use.less)
        reject(checker, use.token->location, "'%s' is not a template that can be specialized here", use.name->text);
    generic->entity = first ? first : declare_entity(checker, owner, ENTITY_TEMPLATE, use.name, use.token, generic);
    if (use.less) {
        generic->less = use.less;
        generic->greater = use.end - 1 - (use.end[-1].kind == TOKEN_IDENTIFIER);
        if (defines) vector_push(checker->arena, &first->generic->specializations, generic);
    } else {
        redeclare(generic->entity->generic, generic, defines);
    }
}

bool has_auto_parameters(const Declaration *declaration) {
    if (declaration->name_count != 1 || declaration->names[0].role != ROLE_FUNCTION ||
        declaration->flags & DECLARED_GLOBAL)
        return false;
    TokenRange list = inside_brackets(declaration->names[0].parameters.begin);
    for (const Token *at = list.begin; at < list.end; at = token_skip(at))
        if (at->kind == TOKEN_AUTO) return true;
    return false;
}

static Template *declare_concept(Checker *checker, Template *generic, TokenRange tokens) {
    const Token *name = tokens.begin + 1;
    generic->kind = TEMPLATE_CONCEPT;
    generic->constraint =
        (TokenRange){expect(checker, expect(checker, name, TOKEN_IDENTIFIER), TOKEN_ASSIGN), tokens.end};
    generic->entity = declare_entity(checker, generic->scope, ENTITY_TEMPLATE, name->name, name, generic);
    return generic;
}

Template *declare_template(Checker *checker, Scope *outer, const Declaration *declaration, const Token *header) {
    TokenRange tokens = declaration_proper(declaration);
    Template *generic = header->kind == TOKEN_TEMPLATE ? read_template_header(checker, outer, &header, tokens.end)
                                                       : NEW(checker->arena, Template);
    generic->scope = outer;
    if (has_auto_parameters(declaration))
        invent_parameters(checker, generic, inside_brackets(declaration->names[0].parameters.begin));
    if (token_is(tokens.begin, "concept")) return declare_concept(checker, generic, tokens);
    Scope *scope = bind_placeholders(checker, generic);
    if (declaration->kind == DECLARATION_ALIAS) {
        const Token *name = tokens.begin + 1;
        generic->kind = TEMPLATE_ALIAS;
        tokens.begin = expect(checker, find_separator(checker, scope, tokens, TOKEN_ASSIGN), TOKEN_ASSIGN);
        generic->syntax = parse(checker, scope, tokens, READ_TYPE);
        generic->entity = declare_entity(checker, outer, ENTITY_TEMPLATE, name->name, name, generic);
        return generic;
    }
    generic->syntax = parse(checker, scope, tokens, READ_DECLARATION);
    if (generic->syntax->kind != SYNTAX_DECLARATION) reject(checker, tokens.begin->location, "expected a declaration");
    const Syntax *item = first_item(generic), *tag = find_child(generic->syntax->child, SYNTAX_STRUCT_SPECIFIER);
    if (!item) {
        if (!tag || !find_child(tag, SYNTAX_IDENTIFIER))
            reject(checker, tokens.begin->location, "this template declares nothing");
        generic->syntax = tag;
        declare_specializable(checker, generic, scope, find_child(tag, SYNTAX_IDENTIFIER),
                              find_child(tag, SYNTAX_BRACES));
    } else if (item->kind == SYNTAX_SPECIAL_DECLARATOR || declares_function(item->child)) {
        generic->kind = TEMPLATE_FUNCTION;
        Routine *pattern = generic->pattern = read_template_routine(checker, generic, scope);
        generic->entity =
            declare_entity(checker, pattern->scope, ENTITY_TEMPLATE, pattern->name, pattern->token, generic);
    } else {
        generic->kind = TEMPLATE_VARIABLE;
        declare_specializable(checker, generic, scope, declarator_name(item->child), true);
    }
    return generic;
}

/* Completes `*arguments` from those written, and binds them. */
static Scope *bind_written(Checker *checker, const Template *generic, Arguments written, Arguments *arguments,
                           Location location) {
    if (!distribute_arguments(checker, generic, written, arguments))
        reject(checker, location, "too many arguments for the template '%s'", generic->entity->name->text);
    return complete_arguments(checker, generic, arguments, location);
}

/* Which parameter an argument is for cannot be told once a pack of unknown length comes before it. */
static bool can_distribute(const Template *generic, Arguments written) {
    bool has_pack = generic->parameters.count && vector_last(&generic->parameters).is_pack;
    FOR_EACH (Argument, argument, &written)
        if (argument.expands && (!has_pack || argument_index + 1 < generic->parameters.count)) return false;
    return true;
}

static Arguments normalize_arguments(Checker *checker, const Template *generic, Arguments written, Location location) {
    if (!can_distribute(generic, written)) return written;
    Arguments arguments;
    bind_written(checker, generic, written, &arguments, location);
    return flatten_arguments(checker, arguments);
}

static CType *instantiate_alias(Checker *checker, Template *generic, Arguments written, Location location) {
    if (!can_distribute(generic, written)) return basic_type(checker, CTYPE_DEPENDENT);
    Body body = {.substitutes = checker->body->substitutes};
    Frame frame = {.instantiated = generic->entity->name->text, .arguments = written, .location = location};
    enter_frame(checker, &frame, &body);
    Arguments arguments;
    CType *type =
        read_type_descriptor(checker, bind_written(checker, generic, written, &arguments, location), generic->syntax);
    leave_frame(checker);
    return type;
}

static CType *instantiate_class(Checker *checker, Template *generic, Arguments written, Location location) {
    Arguments arguments = normalize_arguments(checker, generic, written, location);
    if (arguments_are_dependent(arguments))
        return dependent_instance(checker, (Argument){.kind = ARGUMENT_TEMPLATE, .generic = generic}, arguments);
    const Instance *instance = find_instance(generic, arguments);
    if (instance) return instance->meaning;
    Record *record = new_record(checker, generic->scope, generic->entity->name, generic->entity->token);
    record->generic = generic;
    record->arguments = arguments;
    record->first_use = location;
    return add_instance(checker, generic, arguments, record->type);
}

CType *instantiate_type(Checker *checker, Template *generic, Arguments written, Location location) {
    const Instance *instance = find_instance(generic, written);
    if (instance) return instance->meaning;
    CType *type =
        (generic->kind == TEMPLATE_ALIAS ? instantiate_alias : instantiate_class)(checker, generic, written, location);
    return find_instance(generic, written) ? type : add_instance(checker, generic, written, type);
}

typedef struct {
    const Template *primary;
    Template *generic;
    Arguments wanted; /* the primary's arguments */
    Arguments bound;
    Scope *scope; /* NULL if the specialization does not apply */
} Choice;

static Arguments specialized_arguments(Checker *checker, const Choice *choice, Scope *scope) {
    const Template *special = choice->generic;
    if (special->argument_scope) {
        scope = arena_copy(checker->arena, scope, sizeof *scope);
        scope->parent = special->argument_scope;
    }
    return normalize_arguments(checker, choice->primary,
                               read_arguments(checker, scope, special->less, special->greater),
                               special->less->location);
}

static void read_specialization(Checker *checker, void *data) {
    Choice *choice = data;
    choice->generic->specialized_for =
        specialized_arguments(checker, choice, bind_placeholders(checker, choice->generic));
    choice->generic->is_read = true;
}

static bool matches(Checker *checker, const Template *special, Arguments arguments, Arguments *deduced) {
    begin_deduction(checker, special, (Arguments){0}, deduced);
    return deduce_from_arguments(checker, special->specialized_for, arguments, deduced);
}

static void try_specialization(Checker *checker, void *data) {
    Choice *choice = data;
    Body body = {.substitutes = true};
    Frame frame = {0};
    enter_frame(checker, &frame, &body);
    Scope *scope = complete_arguments(checker, choice->generic, &choice->bound, choice->generic->less->location);
    if (arguments_equal(specialized_arguments(checker, choice, scope), choice->wanted)) choice->scope = scope;
    leave_frame(checker);
}

static bool is_more_specialized(Checker *checker, const Template *left, const Template *right) {
    Arguments deduced;
    if (!left->parameters.count) return true;
    return matches(checker, right, left->specialized_for, &deduced) &&
           (!matches(checker, left, right->specialized_for, &deduced) ||
            is_more_constrained(checker, (Constrained){.generic = left}, (Constrained){.generic = right}));
}

static Choice choose_definition(Checker *checker, Template *primary, Arguments arguments, Location location) {
    find_specializations(checker, primary);
    VECTOR(Choice) viable = {0};
    Choice best = {0};
    FOR_EACH (Template *, special, &primary->specializations) {
        Choice choice = {.primary = primary, .generic = special, .wanted = arguments};
        if (!special->is_read && !attempt_specialization(checker, read_specialization, &choice, special->less))
            continue;
        if (!matches(checker, special, arguments, &choice.bound) ||
            !attempt(checker, ATTEMPT_SUBSTITUTION, try_specialization, &choice) || !choice.scope)
            continue;
        vector_push(checker->arena, &viable, choice);
        if (!best.scope || is_more_specialized(checker, special, best.generic)) best = choice;
    }
    FOR_EACH (Choice, other, &viable)
        if (other.generic != best.generic && !is_more_specialized(checker, best.generic, other.generic))
            reject(checker, location, "more than one specialization of '%s' fits %s", primary->entity->name->text,
                   spell_arguments(checker, arguments));
    if (best.scope || !primary->definition) return best;
    best.generic = primary->definition;
    distribute_arguments(checker, best.generic, arguments, &best.bound);
    if (best.bound.count && !vector_last(&best.bound).kind) vector_last(&best.bound).kind = ARGUMENT_PACK;
    best.scope = bind_arguments(checker, best.generic, best.generic->scope, best.bound);
    return best;
}

void choose_class_definition(Checker *checker, Record *record) {
    if (record->definition) return;
    Body body = {0};
    Frame frame = class_frame(record, NULL);
    enter_frame(checker, &frame, &body);
    Choice choice = choose_definition(checker, record->generic, record->arguments, record->first_use);
    leave_frame(checker);
    if (!choice.scope || record->definition) return;
    record->definition = choice.generic->syntax;
    record->definition_scope = choice.scope;
    record->bound = choice.bound;
}

Object *instantiate_variable(Checker *checker, Template *generic, Arguments written, Location location) {
    Arguments arguments = normalize_arguments(checker, generic, written, location);
    const Instance *instance = find_instance(generic, arguments);
    if (instance) return instance->meaning;
    Body body = {0};
    Frame frame = {.instantiated = generic->entity->name->text, .arguments = arguments, .location = location};
    enter_frame(checker, &frame, &body);
    Choice choice = choose_definition(checker, generic, arguments, location);
    const Syntax *item;
    Specifiers specifiers = begin_declaration(checker, choice.scope, choice.generic->syntax, &item);
    Object *object = read_object(checker, choice.scope, &specifiers, item);
    object->arguments = arguments;
    leave_frame(checker);
    return add_instance(checker, generic, arguments, object);
}

bool instantiate_concept(Checker *checker, Template *generic, Arguments written, Location location) {
    const Instance *instance = find_instance(generic, written);
    if (instance) return instance->meaning;
    Arguments arguments;
    bool holds =
        is_satisfied(checker, bind_written(checker, generic, written, &arguments, location), generic->constraint);
    return add_instance(checker, generic, written, holds ? generic : NULL);
}

typedef struct {
    Template *generic;
    Arguments arguments;
    Location location;
    Routine *routine;
} Substitution;

static void substitute(Checker *checker, void *data) {
    Substitution *substitution = data;
    Template *generic = substitution->generic;
    Body body = {.substitutes = true};
    Frame frame = {
        .instantiated = generic->entity->name->text, .substituted = generic, .location = substitution->location};
    enter_frame(checker, &frame, &body);
    Scope *scope = complete_arguments(checker, generic, &substitution->arguments, substitution->location);
    frame.arguments = substitution->arguments;
    const Instance *instance = find_instance(generic, substitution->arguments);
    Routine *routine = instance ? instance->meaning : NULL;
    if (!routine) {
        routine = read_template_routine(checker, generic, scope);
        if (!is_satisfied(checker, routine->parameter_scope, routine->attributes.constraint))
            reject(checker, substitution->location, "the constraint '%s' is not satisfied",
                   spell_range(checker, routine->attributes.constraint));
        routine->generic = generic;
        routine->arguments = substitution->arguments;
        add_instance(checker, generic, routine->arguments, routine);
    }
    substitution->routine = routine;
    leave_frame(checker);
}

Routine *instantiate_routine(Checker *checker, Template *generic, Arguments arguments, Location location) {
    const Instance *instance = find_instance(generic, arguments);
    if (instance) return instance->meaning;
    Substitution substitution = {generic, arguments, location, NULL};
    attempt(checker, ATTEMPT_SUBSTITUTION, substitute, &substitution);
    return find_instance(generic, arguments) ? substitution.routine
                                             : add_instance(checker, generic, arguments, substitution.routine);
}

void explain_substitution(Checker *checker, Template *generic, Arguments arguments, Location location) {
    if (arguments.count == generic->parameters.count)
        substitute(checker, &(Substitution){generic, arguments, location, NULL});
}

Routine *instantiate_routine_as(Checker *checker, Template *generic, Arguments written, CType *type,
                                Location location) {
    Arguments deduced;
    if (!begin_deduction(checker, generic, written, &deduced)) return NULL;
    CType *pattern = generic->pattern->type;
    if (type && mentions_auto(pattern->target))
        pattern = function_returning(checker, type->target, *pattern->prototype);
    if (type && !deduce_from_type(checker, pattern, type, &deduced)) return NULL;
    return instantiate_routine(checker, generic, deduced, location);
}
