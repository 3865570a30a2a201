/* What the device headers cannot express: the built-in variables, printf and the GNU built-in functions. */
#include <math.h>

#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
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

bool is_coordinate(const Name *name) {
    for (size_t i = 0; i < COUNT_OF(coordinates); i++)
        if (name_is(name, coordinates[i].name)) return true;
    return false;
}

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
    Expression *variable = with_category(checker, materialize(checker, whole), LVALUE);
    variable->type = qualified(checker, type, QUALIFIER_CONST);
    return variable;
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
    return string_expression(checker, text, name->location);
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
    if (strcmp(name, "is_constant_evaluated") == 0) {
        CType *truth = basic_type(checker, CTYPE_BOOL);
        Expression *test =
            new_expression(checker, EXPRESSION_CONVERT, truth, constant(checker, truth, false, location), location);
        test->is_true_in_constants = true;
        return test;
    }
    if (arguments.count) {
        Expression *first = arguments.items[0];
        if (strcmp(name, "assume") == 0) return value_initialize(checker, basic_type(checker, CTYPE_VOID), location);
        if (strcmp(name, "expect") == 0) return expected_value(checker, first, vector_last(&arguments));
        if (strcmp(name, "assume_aligned") == 0)
            return apply_cast(checker, TOKEN_LEFT_PAREN, pointer_to(checker, basic_type(checker, CTYPE_VOID)), first,
                              location);
        if (strcmp(name, "launder") == 0) return rvalue(checker, first);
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
