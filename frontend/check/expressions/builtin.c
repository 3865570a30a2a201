/* What the device headers cannot express: the built-in variables, printf, GNU built-ins and type traits. */
#include <math.h>

#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"
#include "support/bits.h"

enum { WARP_SIZE = 32 };

static const struct {
    char name[10], type[6], mnemonics[3][13];
} coordinates[] = {
    {"threadIdx", "uint3", {"thread_x", "thread_y", "thread_z"}},
    {"blockIdx", "uint3", {"block_x", "block_y", "block_z"}},
    {"blockDim", "dim3", {"block_size_x", "block_size_y", "block_size_z"}},
    {"gridDim", "dim3", {"grid_size_x", "grid_size_y", "grid_size_z"}},
};

static Expression *coordinate(Checker *checker, size_t which, const Token *name, const Token *member) {
    CType *component = basic_type(checker, CTYPE_UNSIGNED);
    if (member) {
        unsigned axis = member->kind == TOKEN_IDENTIFIER && member->length == 1 ? member->name->text[0] - 'x' : 3;
        return axis < 3 ? operation(checker, coordinates[which].mnemonics[axis], component, name->location) : NULL;
    }
    NameUse use = {.begin = name,
                   .token = name,
                   .end = name + 1,
                   .name = intern_string(checker->context, coordinates[which].type)};
    use.found = look_up_member(checker, checker->global, (Query){.name = use.name});
    CType *type = named_type(checker, checker->global, &use);
    require_complete(checker, type, name->location);
    Expression *whole = new_aggregate(checker, type, false, name->location);
    for (unsigned axis = 0; axis < 3; axis++)
        add_element(checker, whole, axis * size_of(component), NULL,
                    operation(checker, coordinates[which].mnemonics[axis], component, name->location));
    return whole;
}

static Expression *function_name(Checker *checker, const Token *name, bool is_pretty) {
    const Routine *routine = checker->body->routine;
    const char *text = !routine                                          ? ""
                       : routine->kind == ROUTINE_ORDINARY && !is_pretty ? routine->name->text
                                                                         : spell_routine(checker, routine);
    if (routine && is_pretty) {
        const char *result = spell_type(checker, routine->type->target);
        const char *type = spell_type(
            checker, function_returning(checker, basic_type(checker, CTYPE_VOID), *routine->type->prototype));
        text = arena_format(checker->arena, "%s %s%s", result, text, strchr(type, '('));
    }
    return string_expression(checker, text, strlen(text), name->location);
}

Expression *builtin_variable(Checker *checker, const Token *name, const Token *member) {
    if (name->kind != TOKEN_IDENTIFIER) return NULL;
    for (size_t i = 0; i < COUNT_OF(coordinates); i++)
        if (name_is(name->name, coordinates[i].name)) return coordinate(checker, i, name, member);
    if (member) return NULL;
    if (name_is(name->name, "warpSize"))
        return constant(checker, basic_type(checker, CTYPE_INT), WARP_SIZE, name->location);
    if (name_is(name->name, "__func__") || name_is(name->name, "__FUNCTION__"))
        return function_name(checker, name, false);
    if (name_is(name->name, "__PRETTY_FUNCTION__")) return function_name(checker, name, true);
    if (!name_is(name->name, "__null")) return NULL;
    Expression *null = constant(checker, basic_type(checker, CTYPE_LONG), 0, name->location);
    null->is_null_literal = true;
    return null;
}

/* The runtime's vprintf takes the arguments in a buffer, each aligned to its size. */
Expression *call_printf(Checker *checker, const Routine *printf, Expressions arguments, Location location) {
    CType *word = basic_type(checker, CTYPE_UNSIGNED_LONG), *pointer = printf->type->prototype->parameters.items[0];
    if (!checker->vprintf) {
        Prototype prototype = {0};
        for (unsigned i = 0; i < 2; i++) vector_push(checker->arena, &prototype.parameters, pointer);
        Declarator declarator = {.type = function_returning(checker, printf->type->target, prototype),
                                 .flags = DECLARED_EXTERN_C};
        checker->vprintf = new_routine(checker, checker->global, intern_string(checker->context, "vprintf"),
                                       printf->token, &declarator);
    }
    Expression *buffer = new_aggregate(checker, word, false, location);
    uint64_t size = 0;
    for (uint32_t i = 1; i < arguments.count; i++) {
        Expression *value = promote_variadic(checker, arguments.items[i]);
        require_complete(checker, value->type, value->location);
        size = align_up(size, alignment_of(value->type));
        add_element(checker, buffer, size, NULL, value);
        size += size_of(value->type);
    }
    buffer->type = array_of(checker, word, (size + size_of(word) - 1) / size_of(word));
    Expression *operands[] = {arguments.items[0], size ? scalar_cast(checker, rvalue(checker, buffer), pointer)
                                                       : constant(checker, pointer, 0, location)};
    return call_routine(checker, checker->vprintf, NULL, (Expressions){.items = operands, .count = 2}, location);
}

static Expression *floating_constant(Checker *checker, const char *name, Location location) {
    static const struct {
        char name[11];
        bool is_float, is_nan;
    } constants[] = {{"huge_val", false, false}, {"huge_valf", true, false}, {"inf", false, false},
                     {"inff", true, false},      {"nan", false, true},       {"nanf", true, true}};
    for (size_t i = 0; i < COUNT_OF(constants); i++) {
        if (strcmp(name, constants[i].name) != 0) continue;
        float number = constants[i].is_nan ? NAN : INFINITY;
        return constant(checker, basic_type(checker, constants[i].is_float ? CTYPE_FLOAT : CTYPE_DOUBLE),
                        constants[i].is_float ? float_to_bits(number) : double_to_bits(number), location);
    }
    return NULL;
}

static Expression *expected_value(Checker *checker, Expression *value, Expression *expectation) {
    CType *type = basic_type(checker, CTYPE_LONG);
    Expression *result = new_expression(
        checker, EXPRESSION_CONVERT, type,
        value->type->kind == CTYPE_BOOL ? rvalue(checker, value) : convert(checker, value, type), value->location);
    uint64_t bits;
    if (!evaluate_scalar(checker, convert(checker, expectation, type), &bits)) return result;
    result->is_likely = bits;
    result->is_unlikely = !bits;
    return result;
}

Expression *builtin_call(Checker *checker, const Token *token, Expressions arguments) {
    static const char prefix[] = "__builtin_";
    Location location = token->location;
    if (token->kind != TOKEN_IDENTIFIER || strncmp(token->name->text, prefix, strlen(prefix)) != 0) return NULL;
    const char *name = token->name->text + strlen(prefix);
    Expression *number = floating_constant(checker, name, location);
    if (number) return number;
    if (strcmp(name, "unreachable") == 0 || strcmp(name, "trap") == 0)
        return operation(checker, name, basic_type(checker, CTYPE_VOID), location);
    if (arguments.count) {
        Expression *first = arguments.items[0];
        if (strcmp(name, "assume") == 0) return value_initialize(checker, basic_type(checker, CTYPE_VOID), location);
        if (strcmp(name, "expect") == 0) return expected_value(checker, first, vector_last(&arguments));
        if (strcmp(name, "assume_aligned") == 0)
            return apply_cast(checker, TOKEN_LEFT_PAREN, pointer_to(checker, basic_type(checker, CTYPE_VOID)), first,
                              location);
        if (strcmp(name, "addressof") == 0 && first->category == LVALUE && !bit_field_of(first))
            return address_of(checker, first);
        uint64_t bits;
        if (strcmp(name, "constant_p") == 0)
            return constant(checker, basic_type(checker, CTYPE_INT),
                            is_scalar(first->type) && evaluate_scalar(checker, rvalue(checker, first), &bits),
                            location);
    }
    /* The rest are the library's functions under another name. */
    if (!look_up_member(checker, checker->global, (Query){.name = intern_string(checker->context, name)}).count)
        refuse(checker, location, "'%s'", token->name->text);
    return call_library(checker, name, arguments, location);
}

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

static void try_construction(Checker *checker, void *data) {
    const Arguments *types = data;
    Expressions arguments = {0};
    for (uint32_t i = 1; i < types->count; i++)
        vector_push(checker->arena, &arguments, imagined_value(checker, types->items[i].type));
    checker->body->unevaluated++;
    direct_initialize(checker, types->items[0].type, arguments, 0);
    checker->body->unevaluated--;
}

static bool has_trait(Checker *checker, Intrinsic trait, Arguments types) {
    CType *type = types.items[0].type, *other = vector_last(&types).type;
    const Record *record =
        trait >= IS_UNION && is_complete(checker, innermost_element(type)) ? innermost_element(type)->record : NULL;
    bool is_simple = is_scalar(innermost_element(type));
    switch (trait) {
    case IS_SAME: return type == other;
    case IS_BASE_OF:
        return is_record(type) && is_record(other) &&
               (type->bare == other->bare || find_base(checker, other, type, NULL));
    case IS_CONVERTIBLE:
        if (is_void(type) || is_void(other)) return is_void(type) && is_void(other);
        return classify_conversion(checker, imagined_value(checker, type), other, ALLOW_USER).rank != RANK_NONE;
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
    CType *type =
        innermost_element(value ? value->type : without_reference(read_type_descriptor(checker, scope, syntax)));
    require_complete(checker, type, keyword->location);
    uint32_t asked = value && value->kind == EXPRESSION_OBJECT ? value->object->alignment : 0;
    return constant(checker, size_type(checker), asked > alignment_of(type) ? asked : alignment_of(type),
                    keyword->location);
}

Expression *check_intrinsic(Checker *checker, Scope *scope, const Token *token) {
    if (token->kind == TOKEN_NOEXCEPT) refuse(checker, token->location, "the noexcept operator");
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
