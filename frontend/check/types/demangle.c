/* Reads the template arguments out of a kernel instance's mangled name, which is how the host compiler tells which
 * instances the program uses. The names in it are looked up as the source would. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

/* Whatever a name or a substitution stands for: one member is set. */
typedef struct {
    CType *type;
    Scope *scope;
    Entities templates;  /* or functions */
    Arguments arguments; /* of those functions */
    bool is_closure;     /* the template that the host's lambdas are instances of */
} Component;

typedef struct {
    Checker *checker;
    const char *name, *at;
    Location location;
    VECTOR(Component) substitutions;
    CTypes signature;
} Demangler;

static CType *read_mangled_type(Demangler *demangler);
static Arguments read_mangled_arguments(Demangler *demangler);

static _Noreturn void give_up(const Demangler *demangler, const char *what) {
    refuse(demangler->checker, demangler->location, "%s as an argument of a kernel template (in %s)", what,
           demangler->name);
}

static bool take(Demangler *demangler, const char *text) {
    size_t length = strlen(text);
    if (strncmp(demangler->at, text, length) != 0) return false;
    demangler->at += length;
    return true;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static uint64_t read_number(Demangler *demangler) {
    uint64_t number = 0;
    while (is_digit(*demangler->at)) number = number * 10 + (*demangler->at++ - '0');
    return number;
}

/* `_` is 0, and `0_` is 1, counting on in base 36. */
static uint32_t read_sequence_number(Demangler *demangler) {
    uint32_t number = 0;
    if (take(demangler, "_")) return 0;
    for (char digit; !take(demangler, "_"); demangler->at++) {
        digit = *demangler->at;
        if (!is_digit(digit) && (digit < 'A' || digit > 'Z'))
            give_up(demangler, "a type of the host's standard library");
        number = number * 36 + (is_digit(digit) ? digit - '0' : digit - 'A' + 10);
    }
    return number + 1;
}

static Component remember(Demangler *demangler, Component component) {
    vector_push(demangler->checker->arena, &demangler->substitutions, component);
    return component;
}

static Component find_component(Demangler *demangler, Scope *scope, Name *name) {
    Checker *checker = demangler->checker;
    if (name_is(name, "_GLOBAL__N_1"))
        FOR_EACH (Directive, directive, &scope->directives)
            if (!directive.members->name) return (Component){.scope = directive.members};
    if (name_is(name, "__kcc_closure")) return (Component){.is_closure = true};
    Query query = {.name = name, .from = checker->unit->tokens.end, .types_only = true};
    Entities found = look_up_member(checker, scope, query);
    query.types_only = false;
    if (!found.count) found = look_up_member(checker, scope, query);
    if (!found.count)
        give_up(demangler, arena_format(checker->arena, "'%s', which only the host declares,", name->text));
    if (found.items[0]->kind == ENTITY_NAMESPACE) return (Component){.scope = found.items[0]->members};
    return found.items[0]->kind == ENTITY_TYPE ? (Component){.type = found.items[0]->type}
                                               : (Component){.templates = found};
}

static Component read_source_name(Demangler *demangler, Component prefix) {
    take(demangler, "L");
    uint64_t length = read_number(demangler);
    if (!length || strnlen(demangler->at, length) < length)
        give_up(demangler, "a lambda or a type that is local to a host function");
    Name *name = intern(demangler->checker->context, demangler->at, length);
    demangler->at += length;
    while (take(demangler, "B")) demangler->at += strnlen(demangler->at, read_number(demangler));
    Scope *scope = prefix.type && prefix.type->tag ? prefix.type->tag->members : prefix.scope;
    if (!scope) give_up(demangler, "a member of a dependent type");
    Component component = find_component(demangler, scope, name);
    const Entity *first = first_entity(component.templates);
    if (first && !demangler->location) demangler->location = first->token->location;
    return component;
}

static Component apply_mangled_arguments(Demangler *demangler, Component name) {
    const Entity *first = first_entity(name.templates);
    if (!first && !name.is_closure) give_up(demangler, "this template");
    name.arguments = read_mangled_arguments(demangler);
    if (!first)
        return (Component){.type =
                               host_closure(demangler->checker, flatten_arguments(demangler->checker, name.arguments))};
    if (first->kind != ENTITY_TEMPLATE || first->generic->kind != TEMPLATE_CLASS) return name;
    Arguments flat = flatten_arguments(demangler->checker, name.arguments);
    return (Component){.type = instantiate_type(demangler->checker, first->generic, flat, demangler->location)};
}

static Component read_mangled_name(Demangler *demangler) {
    Checker *checker = demangler->checker;
    bool is_nested = take(demangler, "N"), has_name = false;
    Component component = {.scope = checker->global};
    if (take(demangler, "St")) {
        component = find_component(demangler, checker->global, intern_string(checker->context, "std"));
    } else if (take(demangler, "S")) {
        uint32_t index = read_sequence_number(demangler);
        if (index >= demangler->substitutions.count) give_up(demangler, "this type");
        component = demangler->substitutions.items[index];
        has_name = true;
    }
    while (is_nested ? !take(demangler, "E")
                     : !has_name || (*demangler->at == 'I' && (component.templates.count || component.is_closure))) {
        component = take(demangler, "I") ? apply_mangled_arguments(demangler, component)
                                         : read_source_name(demangler, component);
        const Entity *first = first_entity(component.templates);
        bool is_function = first && (first->kind != ENTITY_TEMPLATE || first->generic->kind != TEMPLATE_CLASS);
        if (!is_function || *demangler->at == 'I') remember(demangler, component);
        has_name = true;
    }
    return component;
}

static Prototype read_mangled_parameters(Demangler *demangler) {
    Prototype prototype = {0};
    while (*demangler->at && *demangler->at != 'E') {
        CType *type = read_mangled_type(demangler);
        if (!is_void(type)) vector_push(demangler->checker->arena, &prototype.parameters, type);
    }
    return prototype;
}

static CType *read_compound_type(Demangler *demangler) {
    Checker *checker = demangler->checker;
    bool is_restrict = take(demangler, "r");
    unsigned qualifiers = take(demangler, "V") ? QUALIFIER_VOLATILE : 0;
    qualifiers |= take(demangler, "K") ? QUALIFIER_CONST : 0;
    if (qualifiers || is_restrict) return qualified(checker, read_mangled_type(demangler), qualifiers);
    if (take(demangler, "P")) return pointer_to(checker, read_mangled_type(demangler));
    if (take(demangler, "R")) return reference_to(checker, read_mangled_type(demangler), CTYPE_REFERENCE);
    if (take(demangler, "O")) return reference_to(checker, read_mangled_type(demangler), CTYPE_RVALUE_REFERENCE);
    if (take(demangler, "Dp")) return expansion_of(checker, read_mangled_type(demangler));
    if (take(demangler, "T")) return parameter_type(checker, read_sequence_number(demangler));
    if (take(demangler, "A")) {
        uint64_t length = is_digit(*demangler->at) ? read_number(demangler) : UNKNOWN_LENGTH;
        if (!take(demangler, "_")) give_up(demangler, "this array");
        return array_of(checker, read_mangled_type(demangler), length);
    }
    bool is_noexcept = take(demangler, "Do");
    if (!take(demangler, "F"))
        give_up(demangler, *demangler->at == 'Z' ? "a lambda or a type that is local to a host function" : "this type");
    CType *result = read_mangled_type(demangler);
    Prototype prototype = read_mangled_parameters(demangler);
    prototype.is_noexcept = is_noexcept;
    take(demangler, "E");
    return function_returning(checker, result, prototype);
}

static bool starts_mangled_name(const Demangler *demangler) {
    return *demangler->at == 'N' || *demangler->at == 'S' || is_digit(*demangler->at);
}

static CType *read_mangled_type(Demangler *demangler) {
#define BASIC_TYPE(kind, spelling, mangling, size, is_signed)                                                          \
    if (take(demangler, mangling)) return basic_type(demangler->checker, CTYPE_##kind);
#include "frontend/check/types/basic.def"
#undef BASIC_TYPE
    if (take(demangler, "n") || take(demangler, "o"))
        return int128_type(demangler->checker, demangler->at[-1] == 'n', demangler->location);
    descend(demangler->checker, demangler->location);
    CType *type = starts_mangled_name(demangler)
                      ? read_mangled_name(demangler).type
                      : remember(demangler, (Component){.type = read_compound_type(demangler)}).type;
    if (!type) give_up(demangler, "this type");
    ascend(demangler->checker);
    return type;
}

static Routine *choose_routine(Demangler *demangler, Component name);

/* After `L`: a number of some type, or a function. */
static Argument read_mangled_value(Demangler *demangler) {
    Checker *checker = demangler->checker;
    Argument argument = {.kind = ARGUMENT_VALUE};
    if (take(demangler, "_Z")) {
        Routine *routine = choose_routine(demangler, read_mangled_name(demangler));
        if (!routine) give_up(demangler, "the address of a variable or a host function");
        Expression *address = address_of(checker, routine_expression(checker, routine, demangler->location));
        evaluate_scalar(checker, address, &argument.value);
        argument.type = address->type;
    } else {
        argument.type = read_mangled_type(demangler);
        argument.value = take(demangler, "n") ? -read_number(demangler) : read_number(demangler);
    }
    if (!take(demangler, "E")) give_up(demangler, "this value");
    return argument;
}

static Argument read_mangled_argument(Demangler *demangler) {
    if (take(demangler, "J")) return (Argument){.kind = ARGUMENT_PACK, .pack = read_mangled_arguments(demangler)};
    if (take(demangler, "L")) return read_mangled_value(demangler);
    if (take(demangler, "XadL")) {
        Argument address = read_mangled_value(demangler);
        take(demangler, "E");
        return address;
    }
    if (take(demangler, "XT")) {
        Argument parameter = {.kind = ARGUMENT_PARAMETER, .value = read_sequence_number(demangler)};
        take(demangler, "E");
        return parameter;
    }
    if (!starts_mangled_name(demangler)) return (Argument){.kind = ARGUMENT_TYPE, .type = read_mangled_type(demangler)};
    Component name = read_mangled_name(demangler);
    if (name.type) return (Argument){.kind = ARGUMENT_TYPE, .type = name.type};
    if (!name.templates.count || name.templates.items[0]->kind != ENTITY_TEMPLATE) give_up(demangler, "this name");
    return (Argument){.kind = ARGUMENT_TEMPLATE, .generic = name.templates.items[0]->generic};
}

static Arguments read_mangled_arguments(Demangler *demangler) {
    Arguments arguments = {0};
    while (!take(demangler, "E")) vector_push(demangler->checker->arena, &arguments, read_mangled_argument(demangler));
    return arguments;
}

/* A template's result type comes first. This stops at a type that is computed from template parameters. */
static void read_signature(Checker *checker, void *data) {
    Demangler *demangler = data;
    while (*demangler->at && *demangler->at != 'E')
        vector_push(checker->arena, &demangler->signature, read_mangled_type(demangler));
}

static bool fits_signature(const Demangler *demangler, const Routine *routine, bool is_whole) {
    const CType *type = (routine->generic ? routine->generic->pattern : routine)->type;
    const CTypes *declared = &type->prototype->parameters;
    uint32_t skipped = routine->generic != NULL, count = 0;
    if (demangler->signature.count < skipped) return !can_mangle(type->target);
    for (; count + skipped < demangler->signature.count && !is_void(demangler->signature.items[count + skipped]);
         count++)
        if (count == declared->count || declared->items[count] != demangler->signature.items[count + skipped])
            return false;
    return is_whole ? count == declared->count : count < declared->count && !can_mangle(declared->items[count]);
}

/* Among overloads that all take these arguments, the types that follow the name decide. */
static Routine *choose_routine(Demangler *demangler, Component name) {
    Checker *checker = demangler->checker;
    demangler->signature = (CTypes){0};
    bool is_whole = attempt(checker, ATTEMPT_HOST_CODE, read_signature, demangler), fits = false;
    Routine *chosen = NULL, *rival = NULL;
    FOR_EACH (Entity *, entity, &name.templates) {
        Routine *routine = entity->kind == ENTITY_ROUTINE && !name.arguments.count ? entity->routine : NULL;
        if (entity->kind == ENTITY_TEMPLATE && entity->generic->kind == TEMPLATE_FUNCTION &&
            entity->generic->parameters.count == name.arguments.count)
            routine = instantiate_routine(checker, entity->generic, name.arguments, entity->token->location);
        if (!routine || (fits && !fits_signature(demangler, routine, is_whole))) continue;
        if (!chosen || (!fits && fits_signature(demangler, routine, is_whole))) {
            chosen = routine;
            rival = NULL;
            fits = fits_signature(demangler, routine, is_whole);
        } else if (chosen->type != routine->type) {
            rival = routine;
        }
    }
    if (rival)
        refuse(checker, rival->token->location, "overloads of a kernel template that differ only in dependent types");
    return chosen;
}

Routine *demangle_kernel(Checker *checker, const char *name) {
    Demangler demangler = {.checker = checker, .name = name, .at = name};
    if (!take(&demangler, "_Z")) return NULL;
    Component component = read_mangled_name(&demangler);
    Routine *routine = choose_routine(&demangler, component);
    if (routine || !component.templates.count) return routine;
    Entity *first = component.templates.items[0];
    if (first->kind == ENTITY_TEMPLATE)
        explain_substitution(checker, first->generic, component.arguments, demangler.location);
    return NULL;
}
