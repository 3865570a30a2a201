/* The compiler's type traits, on which the standard library's are built. */
#include "frontend/check/build.h"
#include "frontend/check/conversions/conversions.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"

typedef enum {
#define TRAIT(kind, name) kind,
#include "frontend/check/expressions/builtins/traits.def"
#undef TRAIT
    TRAIT_COUNT,
} Trait;

static Trait trait_named(const Name *name) {
    static const char names[][60] = {
#define TRAIT(kind, name) name,
#include "frontend/check/expressions/builtins/traits.def"
#undef TRAIT
    };
    Trait trait =
        starts_with(name->text, "__is_") || starts_with(name->text, "__has_") || starts_with(name->text, "__nv_is_")
            ? 0
            : TRAIT_COUNT;
    while (trait < TRAIT_COUNT && !name_is(name, names[trait])) trait++;
    return trait;
}

bool is_trait(const Name *name) {
    return trait_named(name) < TRAIT_COUNT;
}

/* Stands for some value of the type, as std::declval does. */
static Expression *imagined_value(Checker *checker, CType *type) {
    if (is_void(type)) reject(checker, 0, "there is no value of type 'void'");
    CType *reference = reference_to(checker, type, CTYPE_RVALUE_REFERENCE);
    return referent(checker, constant(checker, held_as(checker, reference), 0, 0), reference);
}

static Expression *imagined_part(Checker *checker, CType *type, const Expression *whole) {
    return with_category(checker, imagined_value(checker, qualified(checker, type, whole->type->qualifiers)),
                         whole->category);
}

static Expression *construction(Checker *checker, CType *type, Expressions arguments);

static void construct_part(Checker *checker, const Record *record, CType *part, const Expression *source) {
    const Scope *outside = checker->body->scope;
    checker->body->scope = part->record->tag.members;
    Expressions arguments = source ? one_expression(checker, imagined_part(checker, part, source)) : (Expressions){0};
    if (!find_base(checker, record->type, part, NULL)) checker->body->scope = record->tag.members;
    construction(checker, part->bare, arguments);
    checker->body->scope = outside;
}

/* A defaulted constructor is deleted if some part cannot be constructed from the same part of the source. */
static void require_constructible_parts(Checker *checker, const Record *record, const Expression *source) {
    FOR_EACH (Base, base, &record->bases)
        if (!base.type->record->is_polymorphic) /* which may be abstract */
            construct_part(checker, record, base.type, source);
    FOR_EACH (Field *, field, &record->fields) {
        if (!source && !range_is_empty(field->initializer.tokens)) continue;
        if (!source && is_reference(field->type)) reject(checker, field->location, "a reference must be initialized");
        if (is_record(innermost_element(field->type)))
            construct_part(checker, record, innermost_element(field->type), source);
    }
}

/* Initialization takes short cuts past trivial constructors, which a trait must not. */
static Expression *construction(Checker *checker, CType *type, Expressions arguments) {
    if (!is_record(type)) return direct_initialize(checker, type, arguments, 0);
    require_concrete(checker, type, 0);
    Call call = {.candidates = special_members(checker, type->record, checker->constructor_name),
                 .arguments = arguments};
    const Routine *constructor = resolve(checker, &call).best;
    const Entity *destructor = first_entity(destructors(checker, type->record));
    bool lacks_destructor = destructor && destructor->kind == ENTITY_ROUTINE && destructor->routine->is_deleted;
    bool is_own = arguments.count == 1 && arguments.items[0]->type->record == type->record;
    if (lacks_destructor || (constructor ? constructor->is_deleted : is_own))
        reject(checker, 0, "'%s' cannot be constructed", spell_type(checker, type));
    if (constructor && constructor->is_defaulted && (is_own || !arguments.count))
        require_constructible_parts(checker, type->record, is_own ? arguments.items[0] : NULL);
    return direct_initialize(checker, type, arguments, 0);
}

/* A defaulted assignment is deleted if some part cannot be assigned. */
static Expression *assignment_from(Checker *checker, Expression *place, Expression *source) {
    Expression *result =
        apply_assignment(checker, checker->global, TOKEN_ASSIGN, checker->unit->tokens.end, place, source);
    Record *record = place->type->record;
    if (!record || source->type->record != record) return result;
    Expression *operands[] = {place, source};
    Call call = {.candidates = special_members(checker, record, checker->assignment_name),
                 .arguments = {.items = operands, .count = 2},
                 .is_operator = true};
    const Routine *routine = resolve_or_reject(checker, &call, "operator=");
    if (routine->is_deleted) reject(checker, 0, "'%s' cannot be assigned", spell_type(checker, record->type));
    if (!routine->is_defaulted) return result;
    checker->body->scope = record->tag.members;
    FOR_EACH (Base, base, &record->bases)
        assignment_from(checker, base_of(checker, place, base.type), base_of(checker, source, base.type));
    FOR_EACH (Field *, field, &record->fields) {
        CType *part = innermost_element(field->type);
        if (is_reference(part)) reject(checker, 0, "a class with a reference member cannot be assigned");
        assignment_from(checker, with_category(checker, imagined_value(checker, part), LVALUE),
                        imagined_part(checker, part, source));
    }
    return result;
}

typedef struct {
    Trait trait;
    Arguments types;
    Expression *result;
} Experiment;

static void try_operation(Checker *checker, void *data) {
    Experiment *experiment = data;
    CType *type = experiment->types.items[0].type;
    Body body = {.unevaluated = 1, .substitutes = true, .scope = checker->global};
    Frame frame = {0};
    enter_frame(checker, &frame, &body);
    Expressions arguments = {0};
    for (uint32_t i = 1; i < experiment->types.count; i++)
        vector_push(checker->arena, &arguments, imagined_value(checker, experiment->types.items[i].type));
    if (experiment->trait == IS_CONVERTIBLE) {
        CType *target = experiment->types.items[1].type;
        Expression *value = imagined_value(checker, type);
        if (is_record(target) && value->type->record == target->record)
            construction(checker, target, one_expression(checker, value));
        experiment->result = convert(checker, value, target);
    } else if (experiment->trait <= IS_NOTHROW_ASSIGNABLE) {
        experiment->result = assignment_from(checker, imagined_value(checker, type), arguments.items[0]);
    } else {
        experiment->result = construction(checker, type, arguments);
    }
    leave_frame(checker);
}

static bool makes_call(const Expression *expression) {
    while (expression->kind == EXPRESSION_DEREFERENCE || expression->kind == EXPRESSION_CONVERT ||
           expression->kind == EXPRESSION_ADDRESS || expression->kind == EXPRESSION_TEMPORARY)
        expression = expression->left;
    if (expression->kind == EXPRESSION_ASSIGN) return makes_call(expression->right);
    if (expression->kind != EXPRESSION_AGGREGATE) return expression->kind == EXPRESSION_CALL;
    return expression->aggregate->elements.count || expression->aggregate->finish;
}

/* The traits that ask whether a conversion, an assignment or a construction would compile. */
static bool is_possible(Checker *checker, Trait trait, Arguments types) {
    CType *type = types.items[0].type, *other = vector_last(&types).type;
    if (is_void(type) || is_void(other)) return trait == IS_CONVERTIBLE && is_void(type) && is_void(other);
    Experiment experiment = {trait, types, NULL};
    if (!attempt(checker, ATTEMPT_SUBSTITUTION, try_operation, &experiment)) return false;
    if (trait == IS_NOTHROW_ASSIGNABLE || trait == IS_NOTHROW_CONSTRUCTIBLE)
        return !may_throw(checker, experiment.result);
    const Record *record = innermost_element(trait == IS_TRIVIALLY_ASSIGNABLE ? without_reference(type) : type)->record;
    if (trait == IS_TRIVIALLY_ASSIGNABLE)
        return !makes_call(experiment.result) && !(record && record->host_parts & HOST_ASSIGNS);
    return trait != IS_TRIVIALLY_CONSTRUCTIBLE ||
           (!makes_call(experiment.result) &&
            (!record || (record->destroys_trivially && !(record->host_parts & (HOST_COPIES | HOST_DESTROYS)))));
}

static bool has_standard_layout(const Record *record) {
    uint32_t holders = record->fields.count > 0;
    FOR_EACH (Base, base, &record->bases) {
        holders += !base.type->record->is_empty;
        if (!has_standard_layout(base.type->record)) return false;
    }
    FOR_EACH (Field *, field, &record->fields) {
        const Record *inner = innermost_element(field->type)->record;
        if (is_reference(field->type) || field->access != record->fields.items[0]->access ||
            (inner && !has_standard_layout(inner)))
            return false;
    }
    return !record->is_polymorphic && holders <= 1;
}

static bool is_final(const Record *record) {
    const Syntax *name = record->definition ? find_child(record->definition, SYNTAX_IDENTIFIER) : NULL;
    return name && name->end > name->begin + 1 && token_is(name->end - 1, "final");
}

/* Whether a host function passed the lambda, and its head has this token. */
static bool is_extended_with(const Record *record, TokenKind kind) {
    if (!record->closure || !record->closure->is_extended) return false;
    for (const Token *at = record->tag.token; at < record->closure->body; at = token_skip(at))
        if (at->kind == kind) return true;
    return false;
}

static bool has_class_trait(Checker *checker, Trait trait, Record *record) {
    bool is_copyable =
        record->copies_trivially && record->assigns_trivially && record->destroys_trivially && !record->host_parts;
    switch (trait) {
    case IS_DEVICE_LAMBDA: return is_extended_with(record, TOKEN_DEVICE) && !is_extended_with(record, TOKEN_HOST);
    case IS_HOST_DEVICE_LAMBDA: return is_extended_with(record, TOKEN_HOST);
    case IS_DEVICE_LAMBDA_WITH_RESULT:
        return is_extended_with(record, TOKEN_ARROW) && !is_extended_with(record, TOKEN_HOST);
    case IS_UNION: return record->is_union;
    case IS_EMPTY: return record->is_empty && !record->is_union;
    case IS_FINAL: return is_final(record);
    case IS_POLYMORPHIC: return record->is_polymorphic;
    case IS_ABSTRACT: return is_abstract(checker, record);
    case IS_AGGREGATE: return record->is_aggregate;
    case IS_TRIVIALLY_DESTRUCTIBLE:
    case HAS_TRIVIAL_DESTRUCTOR: return record->destroys_trivially && !(record->host_parts & HOST_DESTROYS);
    case IS_TRIVIALLY_COPYABLE: return is_copyable;
    case IS_TRIVIAL: return is_copyable && record->constructs_trivially;
    case IS_STANDARD_LAYOUT: return has_standard_layout(record);
    default: return is_copyable && record->constructs_trivially && has_standard_layout(record);
    }
}

static bool has_trait(Checker *checker, Trait trait, Arguments types) {
    CType *type = types.items[0].type, *other = vector_last(&types).type, *element = innermost_element(type);
    if (trait >= IS_CONVERTIBLE && trait <= IS_NOTHROW_CONSTRUCTIBLE) return is_possible(checker, trait, types);
    switch (trait) {
    case IS_SAME: return type == other;
    case IS_BASE_OF:
        return is_record(type) && is_record(other) &&
               (type->bare == other->bare || find_base(checker, other, type, NULL));
    case IS_INTEGRAL: return is_integer(type);
    case IS_FLOATING_POINT: return is_floating(type) || is_long_double(type);
    case IS_ARITHMETIC: return is_integer(type) || is_floating(type) || is_long_double(type);
    case IS_ENUM: return type->kind == CTYPE_ENUM;
    case IS_CLASS:
        return is_record(type) && !is_int128(type) &&
               !(declare_members(checker, type->record) && type->record->is_union);
    default: break;
    }
    if (is_array(type) && trait <= IS_AGGREGATE) return trait == IS_AGGREGATE;
    if (is_record(element)) return is_complete(checker, element) && has_class_trait(checker, trait, element->record);
    if (is_reference(type)) return trait == IS_TRIVIALLY_DESTRUCTIBLE || trait == HAS_TRIVIAL_DESTRUCTOR;
    return trait > IS_AGGREGATE && (is_scalar(element) || is_long_double(element));
}

Expression *check_trait(Checker *checker, Scope *scope, const Token *name) {
    Trait trait = trait_named(name->name);
    Arguments types = read_arguments(checker, scope, name + 1, inside_brackets(name + 1).end);
    bool takes_any = trait >= IS_CONSTRUCTIBLE && trait <= IS_NOTHROW_CONSTRUCTIBLE;
    bool fits = takes_any ? types.count > 0 : types.count == (trait < IS_CONSTRUCTIBLE ? 2 : 1);
    FOR_EACH (Argument, argument, &types) fits &= argument.kind == ARGUMENT_TYPE;
    if (!fits) reject(checker, name->location, "'%s' is given the wrong number of types", name->name->text);
    return constant(checker, basic_type(checker, CTYPE_BOOL), has_trait(checker, trait, types), name->location);
}
