/* Interned types. Each type lists those that are made from it, and a new one is looked for there first. */
#include "frontend/check/templates/templates.h"
#include "frontend/check/types/types.h"

static const struct {
    uint8_t size;
    bool is_signed;
} basics[] = {
#define BASIC_TYPE(kind, spelling, mangling, size, is_signed) {size, is_signed},
#include "frontend/check/types/basic.def"
#undef BASIC_TYPE
};

static bool argument_equal(const Argument *left, const Argument *right) {
    return left->kind == right->kind && left->expands == right->expands && left->value == right->value &&
           left->type == right->type && left->generic == right->generic && arguments_equal(left->pack, right->pack);
}

bool arguments_equal(Arguments left, Arguments right) {
    if (left.count != right.count) return false;
    for (uint32_t i = 0; i < left.count; i++)
        if (!argument_equal(&left.items[i], &right.items[i])) return false;
    return true;
}

bool arguments_are_dependent(Arguments arguments) {
    FOR_EACH (Argument, argument, &arguments) {
        if (argument.kind >= ARGUMENT_PARAMETER || argument.expands) return true;
        if (argument.kind == ARGUMENT_TYPE ? argument.type->is_dependent : arguments_are_dependent(argument.pack))
            return true;
    }
    return false;
}

bool prototypes_equal(const Prototype *left, const Prototype *right) {
    uint32_t count = left->parameters.count;
    return count == right->parameters.count && left->is_variadic == right->is_variadic &&
           left->qualifiers == right->qualifiers && left->reference == right->reference &&
           (!count || memcmp(left->parameters.items, right->parameters.items, count * sizeof(CType *)) == 0);
}

static bool matches(const CType *type, const CType *model) {
    if (type->kind != model->kind || type->qualifiers != model->qualifiers || type->target != model->target)
        return false;
    if (is_function(type))
        return prototypes_equal(type->prototype, model->prototype) &&
               type->prototype->is_noexcept == model->prototype->is_noexcept &&
               type->prototype->promise_parameter == model->prototype->promise_parameter;
    if (type->length != model->length || !type->arguments != !model->arguments) return false;
    return !type->arguments || arguments_equal(*type->arguments, *model->arguments);
}

/* `model.bare` is NULL if the type is to be its own. */
static CType *derive(Checker *checker, CType *origin, CType model) {
    for (CType *type = origin->derived; type; type = type->sibling)
        if (matches(type, &model)) return type;
    CType *type = arena_copy(checker->arena, &model, sizeof model);
    if (is_function(type)) type->prototype = arena_copy(checker->arena, model.prototype, sizeof *model.prototype);
    if (model.arguments) type->arguments = arena_copy(checker->arena, model.arguments, sizeof *model.arguments);
    if (!type->bare) type->bare = type;
    type->derived = NULL;
    type->sibling = origin->derived;
    return origin->derived = type;
}

static CType *derive_array(Checker *checker, CType *element, uint64_t length, const Arguments *dependent_length) {
    CType *bare = element->qualifiers ? derive_array(checker, element->bare, length, dependent_length) : NULL;
    return derive(checker, element,
                  (CType){.kind = CTYPE_ARRAY,
                          .qualifiers = element->qualifiers,
                          .bare = bare,
                          .target = element,
                          .length = length,
                          .arguments = dependent_length,
                          .is_dependent = element->is_dependent || dependent_length});
}

CType *qualified(Checker *checker, CType *type, unsigned qualifiers) {
    if (!(qualifiers & ~type->qualifiers) || is_reference(type) || is_function(type)) return type;
    if (is_array(type))
        return derive_array(checker, qualified(checker, type->target, qualifiers), type->length, type->arguments);
    CType model = *type;
    model.qualifiers |= qualifiers;
    return derive(checker, type->bare, model);
}

static CType *derive_simply(Checker *checker, CTypeKind kind, CType *target) {
    return derive(checker, target, (CType){.kind = kind, .target = target, .is_dependent = target->is_dependent});
}

CType *pointer_to(Checker *checker, CType *target) {
    return derive_simply(checker, CTYPE_POINTER, target);
}

CType *expansion_of(Checker *checker, CType *pattern) {
    return derive_simply(checker, CTYPE_EXPANSION, pattern);
}

CType *reference_to(Checker *checker, CType *target, CTypeKind kind) {
    return derive_simply(checker, target->kind == CTYPE_REFERENCE ? CTYPE_REFERENCE : kind, without_reference(target));
}

CType *member_pointer_to(Checker *checker, CType *target, CType *owner) {
    Arguments owners = {0};
    vector_push(checker->arena, &owners, ((Argument){.kind = ARGUMENT_TYPE, .type = owner->bare}));
    return derive(checker, target,
                  (CType){.kind = CTYPE_MEMBER_POINTER,
                          .target = target,
                          .arguments = &owners,
                          .is_dependent = target->is_dependent || owner->is_dependent});
}

CType *array_of(Checker *checker, CType *element, uint64_t length) {
    return derive_array(checker, element, length, NULL);
}

CType *dependent_array_of(Checker *checker, CType *element, Argument length) {
    Arguments arguments = {0};
    vector_push(checker->arena, &arguments, length);
    return derive_array(checker, element, 0, &arguments);
}

CType *function_returning(Checker *checker, CType *result, Prototype prototype) {
    bool is_dependent = result->is_dependent || prototype.promise_parameter;
    FOR_EACH (CType *, parameter, &prototype.parameters) is_dependent |= parameter->is_dependent;
    return derive(
        checker, result,
        (CType){.kind = CTYPE_FUNCTION, .target = result, .prototype = &prototype, .is_dependent = is_dependent});
}

CType *with_promise(Checker *checker, CType *function, bool is_noexcept) {
    if (function->prototype->is_noexcept == is_noexcept) return function;
    Prototype prototype = *function->prototype;
    prototype.is_noexcept = is_noexcept;
    return function_returning(checker, function->target, prototype);
}

CType *parameter_type(Checker *checker, uint32_t index) {
    return derive(checker, basic_type(checker, CTYPE_DEPENDENT),
                  (CType){.kind = CTYPE_PARAMETER, .index = index, .is_dependent = true});
}

CType *dependent_instance(Checker *checker, Argument generic, Arguments arguments) {
    Arguments all = {0};
    vector_push(checker->arena, &all, generic);
    FOR_EACH (Argument, argument, &arguments) vector_push(checker->arena, &all, argument);
    return derive(checker, basic_type(checker, CTYPE_DEPENDENT),
                  (CType){.kind = CTYPE_INSTANCE, .arguments = &all, .is_dependent = true});
}

CType *new_tagged_type(Checker *checker, CTypeKind kind, Tag *tag) {
    CType *type = NEW(checker->arena, CType);
    *type = (CType){.kind = kind, .bare = type, .tag = tag};
    return type;
}

static const char int128_name[] = "__kcc_int128";

CType *int128_type(Checker *checker, bool is_signed, Location location) {
    const Entity *entity = first_entity(
        look_up_member(checker, checker->global, (Query){.name = intern_string(checker->context, int128_name)}));
    if (!entity) refuse(checker, location, "'__int128'");
    Arguments arguments = undeduced_arguments(checker, 1);
    arguments.items[0] =
        (Argument){.kind = ARGUMENT_VALUE, .type = basic_type(checker, CTYPE_BOOL), .value = is_signed};
    return instantiate_type(checker, entity->generic, arguments, location);
}

bool is_int128(const CType *type) {
    return type->record && type->record->generic && name_is(type->tag->name, int128_name);
}

CType *decayed(Checker *checker, CType *type) {
    if (is_array(type)) return pointer_to(checker, type->target);
    return is_function(type) ? pointer_to(checker, type) : type->bare;
}

CType *held_as(Checker *checker, CType *type) {
    if (is_long_double(type)) return qualified(checker, basic_type(checker, CTYPE_DOUBLE), type->qualifiers);
    return is_reference(type) ? pointer_to(checker, type->target) : type;
}

CType *promoted(Checker *checker, CType *type) {
    if (is_unscoped_enum(type)) {
        /* Without a fixed underlying type, it promotes to the first type that holds all its values. */
        return type->tag->promotes_to_int ? basic_type(checker, CTYPE_INT) : promoted(checker, type->bare->target);
    }
    if (type->kind == CTYPE_CHAR32) return basic_type(checker, CTYPE_UNSIGNED);
    return is_integer(type) && type->kind < CTYPE_INT ? basic_type(checker, CTYPE_INT) : type->bare;
}

CType *common_arithmetic_type(Checker *checker, CType *left, CType *right) {
    left = promoted(checker, left);
    right = promoted(checker, right);
    CType *higher = left->kind > right->kind ? left : right, *lower = higher == left ? right : left;
    bool loses_values =
        is_integer(higher) && is_signed(higher) && !is_signed(lower) && size_of(higher) == size_of(lower);
    return loses_values ? basic_type(checker, higher->kind + 1) : higher;
}

bool is_signed(const CType *type) {
    if (type->kind == CTYPE_ENUM) type = type->bare->target;
    return type->kind < CTYPE_BASIC_COUNT && basics[type->kind].is_signed;
}

bool mentions_auto(const CType *type) {
    while (is_pointer(type) || is_reference(type) || is_array(type)) type = type->target;
    return type->kind == CTYPE_AUTO || type->kind == CTYPE_DECLTYPE_AUTO;
}

bool is_complete(Checker *checker, CType *type) {
    if (is_array(type)) return type->length != UNKNOWN_LENGTH && is_complete(checker, type->target);
    if (!is_record(type)) return is_scalar(type) || is_reference(type);
    if (type->record->laid_out == NOT_STARTED) lay_out(checker, type->record);
    return type->record->laid_out == DONE;
}

void require_complete(Checker *checker, CType *type, Location location) {
    if (is_record(type) && !type->record->first_use) type->record->first_use = location;
    if (is_long_double(innermost_element(type))) refuse(checker, location, "a long double in memory");
    if (!is_complete(checker, type))
        reject(checker, location, "'%s' is an incomplete type here", spell_type(checker, type));
}

uint64_t size_of(const CType *type) {
    switch (type->kind) {
    case CTYPE_ENUM: return size_of(type->bare->target);
    case CTYPE_RECORD: return type->record->size;
    case CTYPE_ARRAY: return type->length == UNKNOWN_LENGTH ? 0 : type->length * size_of(type->target);
    default: return type->kind < CTYPE_BASIC_COUNT ? basics[type->kind].size : sizeof(uint64_t);
    }
}

uint32_t alignment_of(const CType *type) {
    if (is_array(type)) return alignment_of(type->target);
    uint32_t alignment = is_record(type) ? type->record->alignment : size_of(type);
    return alignment ? alignment : 1;
}

uint64_t data_size_of(const CType *type) {
    return is_record(type) ? type->record->data_size : size_of(type);
}
