/* The forms of initialization, and destruction. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"

Expression *construct(Checker *checker, CType *type, Routine *constructor, Expressions arguments, Location location) {
    const Record *record = constructor->record;
    if (record != type->record)
        return construct_from_base(checker, type->bare,
                                   construct(checker, record->type, constructor, arguments, location));
    if (constructor->is_defaulted && !arguments.count && record->constructs_trivially)
        return new_aggregate(checker, type, false, location);
    if (constructor->is_defaulted && arguments.count && record->copies_trivially)
        return trivial_copy(checker,
                            part_of(checker,
                                    dereference(checker, convert(checker, arguments.items[0],
                                                                 constructor->type->prototype->parameters.items[0])),
                                    type->bare, 0));
    Expression *call = call_routine(checker, constructor, NULL, arguments, location);
    call->constructs = true;
    call->type = type->bare;
    return call;
}

static Routine *choose_constructor(Checker *checker, CType *type, Call call) {
    require_complete(checker, type, call.location);
    call.candidates = special_members(checker, type->record, checker->constructor_name);
    return resolve_or_reject(checker, &call, type->tag->name ? type->tag->name->text : "the constructor");
}

Expression *copy_construct(Checker *checker, CType *type, Expression *source, bool is_direct) {
    const Record *record = type->record;
    if (source->category == PRVALUE && source->type->record == record) return source;
    require_complete(checker, type, source->location);
    bool is_plain_copy = source->type->record == record ? !record->has_template_constructors || is_const(source->type)
                                                        : !record->has_constructors;
    if (record->copies_trivially && is_plain_copy && !checker->body->substitutes)
        return trivial_copy(checker, base_of(checker, materialize(checker, source), type));
    Expressions arguments = one_expression(checker, source);
    return construct(
        checker, type,
        choose_constructor(checker, type,
                           (Call){.arguments = arguments, .skips_explicit = !is_direct, .location = source->location}),
        arguments, source->location);
}

static Expression *each_element(Checker *checker, Expression *aggregate, Object *index, uint64_t first) {
    Location location = aggregate->location;
    Expression *self = rvalue(checker, object_expression(checker, aggregate_self(checker, aggregate), location));
    Expression *position = binary_expression(checker, TOKEN_PLUS, index->type,
                                             rvalue(checker, object_expression(checker, index, location)),
                                             constant(checker, index->type, first, location));
    return element_of(checker, scalar_cast(checker, self, pointer_to(checker, aggregate->type->target)), position);
}

static void repeat_elements(Checker *checker, Expression *aggregate, Object *index, uint64_t first, Expression *value) {
    Expression *count = constant(checker, index->type, aggregate->type->length - first, aggregate->location);
    aggregate->aggregate->finish = repetition(
        checker, index, count, initialization(checker, each_element(checker, aggregate, index, first), value));
}

void fill_elements(Checker *checker, Expression *aggregate, uint64_t first, Expression *value) {
    repeat_elements(checker, aggregate, new_temporary(checker, size_type(checker), aggregate->location), first, value);
}

Expression *default_initialize(Checker *checker, CType *type, Location location) {
    if (is_reference(type)) reject(checker, location, "a reference must be initialized");
    const Record *record = innermost_element(type)->record;
    if (record) require_complete(checker, record->type, location);
    if (record && record->constructs_trivially && checker->body->substitutes)
        choose_constructor(checker, record->type, (Call){.location = location});
    if (!record || record->constructs_trivially) return NULL;
    if (is_record(type))
        return construct(checker, type, choose_constructor(checker, type, (Call){.location = location}),
                         (Expressions){0}, location);
    if (type->length == UNKNOWN_LENGTH) return NULL;
    Expression *array = new_aggregate(checker, type, false, location);
    fill_elements(checker, array, 0, default_initialize(checker, type->target, location));
    return array;
}

Expression *value_initialize(Checker *checker, CType *type, Location location) {
    if (is_scalar(type) || is_void(type)) return constant(checker, type, 0, location);
    require_complete(checker, type, location);
    Expression *rest = default_initialize(checker, type, location);
    bool has_own_constructor = rest && rest->kind == EXPRESSION_CALL && !rest->left->left->routine->is_defaulted;
    if (has_own_constructor) return rest;
    Expression *zeros = new_aggregate(checker, type, true, location);
    if (rest) add_element(checker, zeros, 0, NULL, rest);
    return zeros;
}

static Expression *aggregate_in_parentheses(Checker *checker, CType *type, Expressions arguments, Location location) {
    Expression list = {.kind = EXPRESSION_BRACES,
                       .braces = &(Braces){.items = arguments, .is_parenthesized = true},
                       .location = location};
    return initialize_aggregate(checker, type, &list);
}

static Expression *construct_directly(Checker *checker, CType *type, Expressions arguments, Location location) {
    Expression *first = arguments.items[0];
    if (arguments.count == 1 && first->type->record == type->record) return copy_construct(checker, type, first, true);
    require_complete(checker, type, location);
    /* Only if no constructor takes the argument as it is does a conversion to the class itself come into it. */
    Call call = {.candidates = special_members(checker, type->record, checker->constructor_name),
                 .arguments = arguments,
                 .copied = type->record,
                 .location = location};
    Resolution resolution = resolve(checker, &call);
    if (resolution.best && !resolution.rival)
        return construct(checker, type, accessible_choice(checker, &call, resolution.best), arguments, location);
    if (arguments.count == 1 && classify_conversion(checker, first, type, ALLOW_EXPLICIT).rank != RANK_NONE)
        return convert_allowing(checker, first, type, ALLOW_EXPLICIT);
    if (checker->has_cxx20 && type->record->is_aggregate && !resolution.best)
        return aggregate_in_parentheses(checker, type, arguments, location);
    return construct(checker, type, choose_constructor(checker, type, call), arguments, location);
}

Expression *direct_initialize(Checker *checker, CType *type, Expressions arguments, Location location) {
    if (!arguments.count) return value_initialize(checker, type, location);
    if (is_record(type)) return construct_directly(checker, type, arguments, location);
    const Expression *first = arguments.items[0];
    bool lists_elements = arguments.count > 1 || (first->kind != EXPRESSION_BRACES && !is_array(first->type));
    if (checker->has_cxx20 && is_array(type) && lists_elements)
        return aggregate_in_parentheses(checker, type, arguments, location);
    if (arguments.count > 1)
        reject(checker, location, "'%s' takes one initializer, not %u", spell_type(checker, type), arguments.count);
    return convert_allowing(checker, arguments.items[0], type, ALLOW_EXPLICIT);
}

/* A constructor that takes a std::initializer_list comes before all others. */
static Routine *list_constructor(Checker *checker, Record *record, Expression *braces) {
    Entities constructors = special_members(checker, record, checker->constructor_name);
    Call call = {.arguments = {.items = &braces, .count = 1}, .location = braces->location};
    FOR_EACH (Entity *, entity, &constructors) {
        const Routine *routine = declared_routine(entity);
        const CTypes *parameters = routine ? &routine->type->prototype->parameters : NULL;
        if (parameters && parameters->count && list_element_type(without_reference(parameters->items[0])))
            vector_push(checker->arena, &call.candidates, entity);
    }
    return resolve(checker, &call).best;
}

Expression *list_initialize(Checker *checker, CType *type, Expression *braces, bool is_direct) {
    Expressions items = braces->braces->items;
    Expression *only = items.count == 1 && !braces->braces->designators.count ? items.items[0] : NULL;
    CType *target = without_reference(type);
    bool copies = only && (only->type->bare == target->bare || (is_record(target) && is_record(only->type) &&
                                                                find_base(checker, only->type, target, NULL)));
    if (is_reference(type))
        return convert(checker, copies ? only : list_initialize(checker, target, braces, is_direct), type);
    if (is_array(type)) {
        Expression *string = only ? initialize_from_string(checker, type, only) : NULL;
        return string ? string : initialize_aggregate(checker, type, braces);
    }
    if (is_record(type)) require_complete(checker, type, braces->location);
    if (is_record(type) && type->record->is_aggregate && !copies) return initialize_aggregate(checker, type, braces);
    if (list_element_type(type) && !copies) return make_initializer_list(checker, type, braces);
    Routine *constructor =
        is_record(type) && items.count && !copies ? list_constructor(checker, type->record, braces) : NULL;
    if (constructor) return construct(checker, type, constructor, one_expression(checker, braces), braces->location);
    if (only && is_direct && type->kind == CTYPE_ENUM && type->tag->is_fixed && is_integer(only->type))
        return scalar_cast(checker, rvalue(checker, only), type);
    if (only && is_scalar(type)) forbid_narrowing(checker, only, type);
    if (only && !is_direct && (copies || !is_record(type))) return convert(checker, only, type);
    Expression *value = direct_initialize(checker, type, items, braces->location);
    if (!is_direct && checker->body->substitutes && value->constructs && value->left->left->routine->is_explicit)
        reject(checker, braces->location, "the constructor of '%s' is explicit", spell_type(checker, type));
    for (uint32_t i = 0; value->constructs && i < items.count && i < value->arguments->count; i++)
        forbid_narrowing(checker, items.items[i], value->arguments->items[i]->type);
    return value;
}

Expression *copy_initialize_whole(Checker *checker, CType *type, Expression *source) {
    if (!is_array(type)) return convert_allowing(checker, source, type->bare, ALLOW_EXPLICIT);
    const Record *record = innermost_element(type)->record;
    if (!record || record->copies_trivially) return trivial_copy(checker, source);
    Expression *array = new_aggregate(checker, type, false, source->location);
    Object *index = new_temporary(checker, size_type(checker), source->location);
    Expression *element = element_of(checker, rvalue(checker, source),
                                     rvalue(checker, object_expression(checker, index, source->location)));
    repeat_elements(checker, array, index, 0,
                    copy_initialize_whole(checker, type->target, with_category(checker, element, source->category)));
    return array;
}

Expression *default_member_value(Checker *checker, const Field *field, Object *self) {
    Scope *scope = new_scope(checker, SCOPE_BLOCK, field->initializer.scope);
    scope->self = self;
    descend(checker, field->location);
    Expression *value = read_expression(checker, scope, field->initializer.tokens);
    value = value->kind == EXPRESSION_BRACES ? list_initialize(checker, field->type, value, true)
                                             : convert(checker, value, field->type);
    ascend(checker);
    return value;
}

Expression *destroy_elements(Checker *checker, Expression *first, Expression *count) {
    Object *index = new_temporary(checker, count->type, first->location);
    Expression *last =
        binary_expression(checker, TOKEN_MINUS, count->type, count, constant(checker, count->type, 1, first->location));
    Expression *position = binary_expression(checker, TOKEN_MINUS, count->type, last,
                                             rvalue(checker, object_expression(checker, index, first->location)));
    return repetition(checker, index, count, destroy(checker, element_of(checker, first, position)));
}

Routine *destructor_of(Checker *checker, const Expression *object) {
    const Entity *entity = first_entity(special_members(checker, object->type->record, checker->destructor_name));
    if (!entity || entity->kind != ENTITY_ROUTINE)
        reject_host_call(checker, object->type->tag->token,
                         arena_format(checker->arena, "~%s", spell_type(checker, object->type->bare)),
                         object->location);
    return entity->routine;
}

Expression *destroy(Checker *checker, Expression *place) {
    const Record *record = innermost_element(place->type)->record;
    if (!record || record->destroys_trivially) return NULL;
    if (is_array(place->type))
        return destroy_elements(checker, rvalue(checker, place),
                                constant(checker, size_type(checker), place->type->length, place->location));
    return call_routine(checker, destructor_of(checker, place), place, (Expressions){0}, place->location);
}

void require_concrete(Checker *checker, CType *type, Location location) {
    require_complete(checker, type, location);
    Record *record = innermost_element(type)->record;
    if (record && is_abstract(checker, record))
        reject(checker, location, "'%s' is abstract, since '%s' is pure", spell_type(checker, record->type),
               spell_routine(checker, record->pure_virtual));
}
