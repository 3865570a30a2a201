/* The expressions that take types for operands: alignof, offsetof, bit casts and the type traits. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

typedef enum {
    OFFSET_OF,
    BIT_CAST,
    IS_SAME,
    IS_BASE_OF,
    IS_CONVERTIBLE,
    IS_CONSTRUCTIBLE,
    IS_INTEGRAL,
    IS_FLOATING_POINT,
    IS_ARITHMETIC,
    IS_ENUM,
    IS_CLASS,
    IS_UNION,
    IS_EMPTY,
    IS_POLYMORPHIC,
    IS_AGGREGATE,
    IS_TRIVIALLY_COPYABLE,
    IS_TRIVIALLY_DESTRUCTIBLE,
    IS_TRIVIAL,
    INTRINSIC_COUNT,
} Intrinsic;

static Intrinsic intrinsic_named(const Name *name) {
    static const char names[INTRINSIC_COUNT][28] = {
        "__builtin_offsetof",
        "__builtin_bit_cast",
        "__is_same",
        "__is_base_of",
        "__is_convertible",
        "__is_constructible",
        "__is_integral",
        "__is_floating_point",
        "__is_arithmetic",
        "__is_enum",
        "__is_class",
        "__is_union",
        "__is_empty",
        "__is_polymorphic",
        "__is_aggregate",
        "__is_trivially_copyable",
        "__is_trivially_destructible",
        "__is_trivial",
    };
    Intrinsic intrinsic = name->text[0] == '_' && name->length >= strlen("__is_same") ? 0 : INTRINSIC_COUNT;
    while (intrinsic < INTRINSIC_COUNT && !name_is(name, names[intrinsic])) intrinsic++;
    return intrinsic;
}

bool is_intrinsic(const Token *token) {
    return token->kind == TOKEN_IDENTIFIER && intrinsic_named(token->name) < INTRINSIC_COUNT;
}

static Expression *offset_of(Checker *checker, Scope *scope, CType *type, TokenRange path) {
    Expression *place = dereference(checker, constant(checker, pointer_to(checker, type), 0, path.begin->location));
    for (const Token *at = path.begin; at < path.end; at = token_skip(at)) {
        if (at->kind == TOKEN_LEFT_BRACKET) {
            place = apply_subscript(checker, scope, at, place, read_expression(checker, scope, inside_brackets(at)));
        } else if (at->kind != TOKEN_DOT) {
            require_complete(checker, place->type, at->location);
            if (!is_record(place->type))
                reject(checker, at->location, "'%s' is not a class", spell_type(checker, place->type));
            NameUse use = read_member_name(checker, scope, (TokenRange){at, at + 1}, place->type->record);
            place = select_member(checker, scope, place, &use);
        }
    }
    if (place->category != LVALUE || bit_field_of(place))
        reject(checker, place->location, "offsetof needs a field that is not a bit-field");
    return scalar_cast(checker, address_of(checker, place), size_type(checker));
}

static Expression *bit_cast(Checker *checker, CType *type, Expression *value) {
    require_complete(checker, type, value->location);
    require_complete(checker, value->type, value->location);
    if (size_of(type) != size_of(value->type))
        reject(checker, value->location, "a bit cast needs two types of one size");
    Expression *buffer = new_aggregate(checker, alignment_of(type) > alignment_of(value->type) ? type : value->type,
                                       false, value->location);
    buffer->type = array_of(checker, buffer->type, 1);
    add_element(checker, buffer, 0, NULL, copy_initialize_whole(checker, value->type->bare, value));
    return trivial_copy(checker, part_of(checker, materialize(checker, buffer), type, 0));
}

/* Stands for some value of the type, as std::declval does. */
static Expression *imagined_value(Checker *checker, CType *type) {
    CType *reference = reference_to(checker, type, CTYPE_RVALUE_REFERENCE);
    return referent(checker, constant(checker, held_as(checker, reference), 0, 0), reference);
}

static void require_constructible(Checker *checker, CType *type, Expressions arguments);

/* A defaulted constructor is deleted if some part cannot be constructed from the same part of the source. */
static void require_constructible_parts(Checker *checker, const Record *record, Expression *source) {
    FOR_EACH (Base, base, &record->bases)
        if (!base.type->record->is_polymorphic) /* which may be abstract */
            require_constructible(checker, base.type,
                                  source ? one_expression(checker, base_of(checker, source, base.type))
                                         : (Expressions){0});
    FOR_EACH (Field *, field, &record->fields) {
        if (!source && !range_is_empty(field->initializer.tokens)) continue;
        if (!source && is_reference(field->type)) reject(checker, field->location, "a reference must be initialized");
        CType *part = innermost_element(field->type);
        if (!is_record(part)) continue;
        Expressions arguments = {0};
        if (source) {
            Expression *value = imagined_value(checker, qualified(checker, part, source->type->qualifiers));
            arguments = one_expression(checker, with_category(checker, value, source->category));
        }
        require_constructible(checker, part->bare, arguments);
    }
}

/* Initialization takes short cuts past trivial constructors, which a trait must not. */
static void require_constructible(Checker *checker, CType *type, Expressions arguments) {
    if (!is_record(type)) {
        direct_initialize(checker, type, arguments, 0);
        return;
    }
    require_concrete(checker, type, 0);
    Call call = {.candidates = special_members(checker, type->record, checker->constructor_name),
                 .arguments = arguments};
    const Routine *constructor = resolve(checker, &call).best;
    const Entity *destructor = first_entity(destructors(checker, type->record));
    bool lacks_destructor = destructor && destructor->kind == ENTITY_ROUTINE && destructor->routine->is_deleted;
    bool is_own = arguments.count == 1 && arguments.items[0]->type->record == type->record;
    if (lacks_destructor || (constructor ? constructor->is_deleted || constructor->is_private : is_own))
        reject(checker, 0, "'%s' cannot be constructed", spell_type(checker, type));
    if (constructor && constructor->is_defaulted && (is_own || !arguments.count))
        require_constructible_parts(checker, type->record, is_own ? arguments.items[0] : NULL);
    else
        direct_initialize(checker, type, arguments, 0);
}

static void try_construction(Checker *checker, void *data) {
    const Arguments *types = data;
    Expressions arguments = {0};
    for (uint32_t i = 1; i < types->count; i++)
        vector_push(checker->arena, &arguments, imagined_value(checker, types->items[i].type));
    checker->body->unevaluated++;
    require_constructible(checker, types->items[0].type, arguments);
    checker->body->unevaluated--;
}

static void parse_host_functions(Checker *checker, Entities functions) {
    FOR_EACH (Entity *, entity, &functions)
        if (entity->kind == ENTITY_HOST_ROUTINE) parse_host_function(checker, entity);
}

/* A trait calls nothing, so the host's constructors and conversion functions count too. */
static void parse_host_conversions(Checker *checker, Arguments types) {
    FOR_EACH (Argument, argument, &types) {
        Record *record = without_reference(argument.type)->record;
        if (!record || !is_complete(checker, record->type)) continue;
        parse_host_functions(checker, special_members(checker, record, checker->constructor_name));
        parse_host_functions(checker, conversion_functions(checker, record));
    }
}

static bool has_trait(Checker *checker, Intrinsic trait, Arguments types) {
    CType *type = types.items[0].type, *other = vector_last(&types).type;
    const Record *record =
        trait >= IS_UNION && is_complete(checker, innermost_element(type)) ? innermost_element(type)->record : NULL;
    bool is_simple = is_scalar(innermost_element(type));
    if (trait == IS_CONVERTIBLE || trait == IS_CONSTRUCTIBLE) parse_host_conversions(checker, types);
    switch (trait) {
    case IS_SAME: return type == other;
    case IS_BASE_OF:
        return is_record(type) && is_record(other) &&
               (type->bare == other->bare || find_base(checker, other, type, NULL));
    case IS_CONVERTIBLE:
        if (is_void(type) || is_void(other)) return is_void(type) && is_void(other);
        return classify_conversion(checker, imagined_value(checker, type), other, ALLOW_USER).rank != RANK_NONE &&
               (!is_record(other) || without_reference(type)->record != other->record ||
                has_trait(checker, IS_CONSTRUCTIBLE,
                          (Arguments){.items = (Argument[]){types.items[1], types.items[0]}, .count = 2}));
    case IS_CONSTRUCTIBLE: return !is_void(type) && attempt(checker, ATTEMPT_SUBSTITUTION, try_construction, &types);
    case IS_INTEGRAL: return is_integer(type);
    case IS_FLOATING_POINT: return is_floating(type);
    case IS_ARITHMETIC: return is_integer(type) || is_floating(type);
    case IS_ENUM: return type->kind == CTYPE_ENUM;
    case IS_CLASS: return is_record(type) && !(declare_members(checker, type->record) && type->record->is_union);
    case IS_UNION: return type->record && record && record->is_union;
    case IS_EMPTY: return type->record && record && record->is_empty && !record->is_union;
    case IS_POLYMORPHIC: return type->record && record && record->is_polymorphic;
    case IS_AGGREGATE: return is_array(type) || (record && record->is_aggregate);
    case IS_TRIVIALLY_DESTRUCTIBLE: return is_simple || is_reference(type) || (record && record->destroys_trivially);
    default:
        return is_simple || (record && record->copies_trivially && record->assigns_trivially &&
                             record->destroys_trivially && (trait != IS_TRIVIAL || record->constructs_trivially));
    }
}

static Expression *check_alignof(Checker *checker, Scope *scope, const Token *keyword) {
    const Syntax *syntax = parse(checker, scope, inside_brackets(keyword + 1), READ_ARGUMENT);
    const Expression *value = syntax->kind == SYNTAX_TYPE_DESCRIPTOR ? NULL : check_unevaluated(checker, scope, syntax);
    Declarator described = value ? (Declarator){.type = value->type} : read_described(checker, scope, syntax);
    CType *type = innermost_element(without_reference(described.type));
    require_complete(checker, type, keyword->location);
    uint32_t asked =
        value && value->kind == EXPRESSION_OBJECT ? value->object->alignment : described.attributes.alignment;
    return constant(checker, size_type(checker), asked > alignment_of(type) ? asked : alignment_of(type),
                    keyword->location);
}

Expression *check_intrinsic(Checker *checker, Scope *scope, const Token *token) {
    if (token->kind == TOKEN_NOEXCEPT) return check_noexcept(checker, scope, token);
    if (token->kind == TOKEN_ALIGNOF) return check_alignof(checker, scope, token);
    if (token->kind == TOKEN_SIZEOF) {
        const Entity *pack = find_pack(checker, scope, token + 3);
        if (!pack) reject(checker, token[3].location, "'sizeof...' needs the name of a pack");
        return constant(checker, size_type(checker), pack->elements->count, token->location);
    }
    Intrinsic intrinsic = intrinsic_named(token->name);
    TokenRange list = inside_brackets(token + 1);
    if (intrinsic <= BIT_CAST) {
        CType *type = read_type(checker, scope, take_item(checker, scope, &list));
        return intrinsic == OFFSET_OF ? offset_of(checker, scope, type, list)
                                      : bit_cast(checker, type, read_expression(checker, scope, list));
    }
    Arguments types = read_arguments(checker, scope, token + 1, list.end);
    bool fits = intrinsic == IS_CONSTRUCTIBLE ? types.count > 0 : types.count == (intrinsic < IS_CONSTRUCTIBLE ? 2 : 1);
    FOR_EACH (Argument, argument, &types) fits &= argument.kind == ARGUMENT_TYPE;
    if (!fits) reject(checker, token->location, "'%s' is given the wrong number of types", token->name->text);
    return constant(checker, basic_type(checker, CTYPE_BOOL), has_trait(checker, intrinsic, types), token->location);
}
