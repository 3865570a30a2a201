/* Implicit conversions: ranking them for overload resolution, and carrying them out. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

static const Conversion impossible = {.rank = RANK_NONE};

bool converts_by_qualification(const CType *from, const CType *to) {
    for (bool all_const = true; is_pointer(from) && is_pointer(to); all_const &= is_const(to)) {
        from = from->target;
        to = to->target;
        if (!has_qualifiers_of(to, from) || (to->qualifiers != from->qualifiers && !all_const)) return false;
    }
    return from->bare == to->bare;
}

static CType *promoted_type_of(Checker *checker, const Expression *value) {
    const Field *field = bit_field_of(value);
    if (!field || !is_integer(value->type) || field->bit_width > 32) return promoted(checker, value->type);
    return basic_type(checker, field->bit_width < 32 || is_signed(field->type) ? CTYPE_INT : CTYPE_UNSIGNED);
}

Expression *promote(Checker *checker, Expression *value) {
    return is_integral(value->type) ? scalar_cast(checker, value, promoted_type_of(checker, value)) : value;
}

static bool holds_all_of(const CType *to, const CType *from) {
    if (is_floating(from) || is_floating(to))
        return is_floating(from) && is_floating(to) && size_of(to) >= size_of(from);
    if (to->kind == CTYPE_BOOL || from->kind == CTYPE_BOOL) return from->kind == CTYPE_BOOL;
    return size_of(to) > size_of(from) ? is_signed(to) || !is_signed(from)
                                       : size_of(to) == size_of(from) && is_signed(to) == is_signed(from);
}

static bool keeps_value(const CType *from, const CType *to, uint64_t bits) {
    if (is_floating(from)) return is_floating(to);
    uint64_t converted = bits;
    if (!is_floating(to))
        return normalize_bits(to, bits) == bits && (is_signed(from) == is_signed(to) || (int64_t)bits >= 0);
    return fold_cast(from, to, &converted) && fold_cast(to, from, &converted) && converted == bits;
}

void forbid_narrowing(Checker *checker, Expression *from, const CType *to) {
    const CType *type = from->type;
    if (!checker->body->substitutes || !is_arithmetic(type) || !is_arithmetic(to) || holds_all_of(to, type)) return;
    uint64_t bits;
    if (!evaluate_scalar(checker, rvalue(checker, from), &bits) || !keeps_value(type, to, bits))
        reject(checker, from->location, "braces narrow '%s' to '%s'", spell_type(checker, type),
               spell_type(checker, to));
}

static bool drops_promise(Checker *checker, CType *from, CType *to) {
    return is_function(from) && from != to && with_promise(checker, from, false) == to;
}

static Conversion classify_pointer(Checker *checker, const Expression *value, CType *from, CType *to) {
    Conversion conversion = {.rank = RANK_CONVERSION, .target = to};
    if (value->is_null_literal || from->kind == CTYPE_NULLPTR) return conversion;
    if (from->kind == CTYPE_MEMBER_POINTER && to->kind == from->kind &&
        (from->target->bare == to->target->bare || drops_promise(checker, from->target, to->target)) &&
        has_qualifiers_of(to->target, from->target)) {
        uint64_t offset = 0;
        CType *base = from->arguments->items[0].type, *derived = to->arguments->items[0].type;
        if (base != derived && !find_base(checker, derived, base, &offset)) return impossible;
        if (offset)
            refuse(checker, value->location, "converting a pointer to a member of a base that does not come first");
        if (base == derived) conversion = (Conversion){.rank = RANK_EXACT, .target = to, .adds_qualifiers = true};
        return conversion;
    }
    if (!is_pointer(from) || !is_pointer(to)) return impossible;
    conversion.adds_qualifiers = from->target->qualifiers != to->target->qualifiers;
    if (converts_by_qualification(from, to) || drops_promise(checker, from->target, to->target))
        return (Conversion){.rank = RANK_EXACT, .target = to, .adds_qualifiers = true};
    if (value->is_string_literal && to->target == from->target->bare) return conversion;
    if (!has_qualifiers_of(to->target, from->target)) return impossible;
    if (is_void(to->target) && !is_function(from->target))
        conversion.distance = UINT32_MAX;
    else if (is_record(from->target) && is_record(to->target))
        conversion.distance = find_base(checker, from->target, to->target, NULL);
    return conversion.distance ? conversion : impossible;
}

static Conversion classify_scalar(Checker *checker, const Expression *value, CType *to) {
    CType *from = decayed(checker, value->type);
    Conversion conversion = {.rank = RANK_EXACT, .target = to};
    if (is_long_double(from)) from = held_as(checker, from);
    if (is_long_double(to) && is_arithmetic(from)) return (Conversion){.rank = RANK_CONVERSION, .target = to};
    if (from == to) return is_scalar(to) ? conversion : impossible;
    if (holds_address(to) || to->kind == CTYPE_NULLPTR) return classify_pointer(checker, value, from, to);
    conversion.makes_bool_of_pointer = to->kind == CTYPE_BOOL && (holds_address(from) || from->kind == CTYPE_NULLPTR);
    if (!conversion.makes_bool_of_pointer && (!is_arithmetic(from) || !is_arithmetic(to) || to->kind == CTYPE_ENUM))
        return impossible;
    bool is_underlying = from->kind == CTYPE_ENUM && from->tag->is_fixed && from->target == to;
    bool promotes = is_integral(from) ? promoted_type_of(checker, value) == to
                                      : from->kind == CTYPE_FLOAT && to->kind == CTYPE_DOUBLE;
    conversion.rank = promotes || is_underlying ? RANK_PROMOTION : RANK_CONVERSION;
    conversion.distance = promotes && from->kind == CTYPE_ENUM && !is_underlying;
    return conversion;
}

static bool is_hidden(const Entities *nearer, const Entity *entity) {
    FOR_EACH (Entity *, other, nearer)
        if (other->kind == ENTITY_ROUTINE && entity->kind == ENTITY_ROUTINE &&
            other->routine->type->target == entity->routine->type->target)
            return true;
    return false;
}

Entities conversion_functions(Checker *checker, Record *record) {
    if (!declare_members(checker, record)) return (Entities){0};
    Entities own = look_up_with_host_functions(checker, record->tag.members, (Query){.name = checker->conversion_name}),
             all = {0};
    FOR_EACH (Entity *, entity, &own)
        if (entity->kind != ENTITY_ROUTINE || is_eligible(checker, entity->routine))
            vector_push(checker->arena, &all, entity);
    FOR_EACH (Base, base, &record->bases) {
        Entities inherited = conversion_functions(checker, base.type->record);
        FOR_EACH (Entity *, entity, &inherited)
            if (!is_hidden(&own, entity)) vector_push(checker->arena, &all, entity);
    }
    return all;
}

/* Stands for what a call of the function gives. */
static Expression imagined_result(const Routine *routine) {
    CType *result = routine->type->target;
    Category category = result->kind == CTYPE_REFERENCE ? LVALUE : is_reference(result) ? XVALUE : PRVALUE;
    return (Expression){.kind = EXPRESSION_CALL, .category = category, .type = without_reference(result)};
}

Routine *conversion_candidate(Checker *checker, const Entity *entity, CType *to, Location location) {
    if (entity->kind != ENTITY_TEMPLATE) return entity->kind == ENTITY_ROUTINE ? entity->routine : NULL;
    Arguments deduced;
    begin_deduction(checker, entity->generic, (Arguments){0}, &deduced);
    CType *pattern = without_reference(entity->generic->pattern->type->target)->bare;
    if (pattern->is_dependent && !deduce_from_type(checker, pattern, without_reference(to)->bare, &deduced))
        return NULL;
    return instantiate_routine(checker, entity->generic, deduced, location);
}

/* `*object` gets how well the object suits the function that is chosen. */
static Conversion classify_by_function(Checker *checker, Expression *from, CType *to, unsigned allowed,
                                       Conversion *object) {
    Conversion best = impossible, best_second = impossible;
    Entities functions = conversion_functions(checker, from->type->record);
    FOR_EACH (Entity *, entity, &functions) {
        Routine *routine = conversion_candidate(checker, entity, to, from->location);
        if (!routine || (routine->is_explicit && allowed != ALLOW_EXPLICIT)) continue;
        if (mentions_auto(routine->type->target)) define_routine(checker, routine);
        Expression result = imagined_result(routine);
        Conversion binding = classify_object(checker, from, routine),
                   second = classify_conversion(checker, &result, to, ALLOW_STANDARD);
        if (binding.rank == RANK_NONE || second.rank == RANK_NONE ||
            (routine->is_explicit && second.rank != RANK_EXACT))
            continue;
        binding.rank = RANK_EXACT;
        binding.distance = 0;
        int order = best.rank == RANK_NONE ? -1 : compare_conversions(&binding, object);
        if (!order) order = compare_conversions(&second, &best_second);
        if (!order && best.through) order = (routine->generic != NULL) - (best.through->generic != NULL);
        if (order > 0) continue;
        *object = binding;
        best = best_second = second;
        best.second_rank = second.rank;
        best.rank = RANK_USER;
        best.through = order ? routine : NULL;
    }
    return best;
}

static Conversion classify_user(Checker *checker, Expression *from, CType *to, unsigned allowed) {
    Conversion object = impossible, function = is_record(from->type)
                                                   ? classify_by_function(checker, from, to, allowed, &object)
                                                   : impossible;
    Routine *lambda =
        is_record(from->type) && is_pointer(to) ? lambda_as_function(checker, from->type->record, to->target) : NULL;
    if (lambda && (lambda->type == to->target || full_type_of(checker, lambda) == to->target))
        return (Conversion){.rank = RANK_USER, .target = to, .through = lambda};
    if (!is_record(to) || !is_complete(checker, to) || to->record->is_aggregate) return function;

    Call call = {.candidates = special_members(checker, to->record, checker->constructor_name),
                 .arguments = {.items = &from, .count = 1},
                 .skips_explicit = true,
                 .forbids_user_conversions = true,
                 .location = from->location};
    Resolution resolution = resolve(checker, &call);
    if (!resolution.best) return function;
    Conversion constructor = {.rank = RANK_USER, .target = to, .through = resolution.rival ? NULL : resolution.best};
    if (function.rank == RANK_NONE) return constructor;
    Conversion argument =
        classify_conversion(checker, from, resolution.best->type->prototype->parameters.items[0], ALLOW_STANDARD);
    int order = compare_conversions(&argument, &object);
    if (!order && function.through) order = (resolution.best->generic != NULL) - (function.through->generic != NULL);
    if (!order) constructor.through = NULL;
    return order > 0 ? function : constructor;
}

/* How many steps of derivation lead to `to`, plus one; 0 if it is neither the same type nor a base. */
static uint32_t relation(Checker *checker, CType *from, CType *to) {
    if (from->bare == to->bare || drops_promise(checker, from, to)) return 1;
    uint32_t distance = is_record(from) && is_record(to) ? find_base(checker, from, to, NULL) : 0;
    return distance ? distance + 1 : 0;
}

static Conversion related_conversion(uint32_t steps, CType *target) {
    return (Conversion){.rank = steps > 1 ? RANK_CONVERSION : RANK_EXACT, .distance = steps - 1, .target = target};
}

static bool accepts_rvalues(const CType *reference) {
    return reference->kind == CTYPE_RVALUE_REFERENCE || reference->target->qualifiers == QUALIFIER_CONST;
}

static Conversion classify_reference(Checker *checker, Expression *from, CType *to, unsigned allowed) {
    uint32_t steps = relation(checker, from->type, to->target);
    Conversion conversion = impossible, object;
    if (steps) {
        bool is_lvalue = from->category == LVALUE && !is_function(from->type);
        bool fits = is_lvalue ? to->kind == CTYPE_REFERENCE : accepts_rvalues(to) || is_function(from->type);
        if (fits && has_qualifiers_of(to->target, from->type)) conversion = related_conversion(steps, to->target);
    } else if (accepts_rvalues(to) || (from->kind == EXPRESSION_OVERLOADS && is_function(to->target))) {
        conversion = classify_conversion(
            checker, from, is_function(to->target) ? pointer_to(checker, to->target) : to->target, allowed);
    } else if (is_record(from->type) && allowed) {
        conversion = classify_by_function(checker, from, to, allowed, &object);
    }
    conversion.target = to->target;
    conversion.binds_reference = true;
    conversion.binds_rvalue_reference = to->kind == CTYPE_RVALUE_REFERENCE;
    return conversion;
}

bool suits_object(const Prototype *prototype, const Expression *object) {
    bool is_lvalue = object->category == LVALUE;
    if (object->type->qualifiers & ~prototype->qualifiers) return false;
    return prototype->reference == TOKEN_AND
               ? !is_lvalue
               : !prototype->reference || is_lvalue || prototype->qualifiers & QUALIFIER_CONST;
}

Conversion classify_object(Checker *checker, Expression *object, const Routine *routine) {
    const Prototype *prototype = routine->type->prototype;
    uint32_t steps = relation(checker, object->type, routine->record->type);
    if (!steps || (routine->kind != ROUTINE_DESTRUCTOR && !suits_object(prototype, object))) return impossible;
    return (Conversion){.rank = RANK_EXACT,
                        .target = qualified(checker, object->type->bare, prototype->qualifiers),
                        .binds_reference = true,
                        .binds_rvalue_reference = prototype->reference == TOKEN_AND};
}

typedef struct {
    Expression *braces;
    CType *type;
} ListTrial;

static void try_list(Checker *checker, void *data) {
    const ListTrial *trial = data;
    Body body = {.routine = checker->body->routine, .scope = checker->body->scope, .unevaluated = 1};
    Frame frame = {0};
    enter_frame(checker, &frame, &body);
    list_initialize(checker, trial->type, trial->braces, false);
    leave_frame(checker);
}

static Conversion classify_list(Checker *checker, Expression *braces, CType *to, unsigned allowed) {
    const Expressions *items = &braces->braces->items;
    Expression *only = items->count == 1 && !braces->braces->designators.count ? items->items[0] : NULL;
    if (only && (is_scalar(to) || relation(checker, only->type, to)))
        return classify_conversion(checker, only, to, allowed);
    if (list_element_type(to) || is_array(to)) {
        Conversion worst = {.rank = is_array(to) && items->count > to->length ? RANK_NONE : RANK_EXACT, .target = to};
        FOR_EACH (Expression *, item, items) {
            Rank rank =
                classify_conversion(checker, item, is_array(to) ? to->target : list_element_type(to), ALLOW_USER).rank;
            if (rank > worst.rank) worst.rank = rank;
        }
        return worst;
    }
    if ((is_record(to) && !allowed) || !attempt(checker, ATTEMPT_SUBSTITUTION, try_list, &(ListTrial){braces, to}))
        return impossible;
    return (Conversion){.rank = is_record(to) ? RANK_USER : RANK_EXACT, .target = to};
}

static Conversion classify_overloads(Checker *checker, const Expression *from, CType *to) {
    CTypeKind kind = from->overloads->is_member_address ? CTYPE_MEMBER_POINTER : CTYPE_POINTER;
    if (to->kind != kind || !is_function(to->target) || !select_overload(checker, from, to->target)) return impossible;
    return (Conversion){.rank = RANK_EXACT, .target = to};
}

Conversion classify_conversion(Checker *checker, Expression *from, CType *to, unsigned allowed) {
    if (is_reference(to)) return classify_reference(checker, from, to, allowed);
    to = to->bare;
    if (from->kind == EXPRESSION_BRACES) return classify_list(checker, from, to, allowed);
    if (from->kind == EXPRESSION_OVERLOADS && !is_record(to)) return classify_overloads(checker, from, to);
    if (from->type->kind == CTYPE_NULLPTR && to->kind == CTYPE_BOOL && allowed != ALLOW_EXPLICIT) return impossible;
    if (!is_record(from->type) && !is_record(to)) return classify_scalar(checker, from, to);
    uint32_t steps = relation(checker, from->type, to);
    if (steps) return related_conversion(steps, to);
    return allowed ? classify_user(checker, from, to, allowed) : impossible;
}

static int compare_qualifiers(const CType *left, const CType *right) {
    if (left->bare != right->bare || left == right) return 0;
    return has_qualifiers_of(right, left) ? -1 : has_qualifiers_of(left, right);
}

static bool makes_list(const Conversion *conversion) {
    return conversion->rank != RANK_NONE && conversion->target && list_element_type(conversion->target);
}

static bool makes_promise(const Conversion *conversion) {
    const CType *type = holds_address(conversion->target) ? conversion->target->target : conversion->target;
    return is_function(type) && type->prototype->is_noexcept;
}

int compare_conversions(const Conversion *left, const Conversion *right) {
    if (makes_list(left) != makes_list(right)) return makes_list(left) ? -1 : 1;
    if (left->rank != right->rank) return (int)left->rank - (int)right->rank;
    if (left->rank == RANK_ELLIPSIS || !left->target || !right->target) return 0;
    if (left->rank == RANK_USER && left->through != right->through) return 0;
    if (left->second_rank != right->second_rank) return (int)left->second_rank - (int)right->second_rank;
    if (left->makes_bool_of_pointer != right->makes_bool_of_pointer) return left->makes_bool_of_pointer ? 1 : -1;
    if (left->distance != right->distance) return left->distance < right->distance ? -1 : 1;
    if (makes_promise(left) != makes_promise(right)) return makes_promise(left) ? -1 : 1;
    if (left->adds_qualifiers != right->adds_qualifiers) return left->adds_qualifiers ? 1 : -1;
    if (left->binds_reference && right->binds_reference &&
        (left->rank != RANK_USER || left->target->bare == right->target->bare)) {
        if (left->binds_rvalue_reference != right->binds_rvalue_reference) return left->binds_rvalue_reference ? -1 : 1;
        if (left->target->bare == right->target->bare) return compare_qualifiers(left->target, right->target);
    }
    if (!is_pointer(left->target) || !is_pointer(right->target)) return 0;
    return converts_by_qualification(right->target, left->target) -
           converts_by_qualification(left->target, right->target);
}

Expression *convert_class_pointer(Checker *checker, Expression *pointer, CType *to) {
    uint64_t offset = 0;
    bool is_upward = find_base(checker, pointer->type->target, to->target, &offset);
    if (!is_upward) find_base(checker, to->target, pointer->type->target, &offset);
    if (!offset) return scalar_cast(checker, pointer, to);
    Expression *setup = NULL;
    pointer = evaluate_once(checker, scalar_cast(checker, pointer, to), &setup);
    Expression *moved = offset_pointer(
        checker, pointer, constant(checker, size_type(checker), offset, pointer->location), is_upward ? 1 : -1);
    return sequence(checker, setup, conditional(checker, convert_to_bool(checker, pointer), moved, pointer));
}

static Expression *apply_user_conversion(Checker *checker, Expression *from, CType *to, Routine *through) {
    if (!through)
        reject(checker, from->location, "the conversion from '%s' to '%s' is ambiguous",
               spell_type(checker, from->type), spell_type(checker, to));
    if (through->kind == ROUTINE_CONSTRUCTOR)
        return construct(checker, without_reference(to), through, one_expression(checker, from), from->location);
    if (through->kind == ROUTINE_CONVERSION)
        return call_member(checker, through, from, (Expressions){0}, from->location);
    return scalar_cast(checker, rvalue(checker, routine_expression(checker, through, from->location)),
                       without_reference(to));
}

static Expression *bind_reference(Checker *checker, Expression *from, CType *to, unsigned allowed) {
    CType *target = to->target;
    if (is_function(target) && from->kind == EXPRESSION_OVERLOADS)
        return convert(checker, from, pointer_to(checker, target));
    if (from->category != PRVALUE && bit_field_of(from) && !accepts_rvalues(to))
        reject(checker, from->location, "a non-const reference cannot be bound to a bit-field");
    if (!relation(checker, from->type, target) || bit_field_of(from))
        from = convert_allowing(checker, from, target->bare, allowed);
    from = materialize(checker, from);
    Expression *pointer = address_of(checker, is_record(target) ? base_of(checker, from, target) : from);
    if (pointer->kind != EXPRESSION_ADDRESS) return scalar_cast(checker, pointer, pointer_to(checker, target));
    pointer->type = pointer_to(checker, target);
    return pointer;
}

static uint32_t count_subobjects(const Record *whole, const Record *base) {
    uint32_t count = whole == base;
    FOR_EACH (Base, direct, &whole->bases) count += count_subobjects(direct.type->record, base);
    return count;
}

static void require_accessible_base(Checker *checker, const Expression *from, CType *to) {
    const Record *derived = innermost_pointee(from->type)->record,
                 *base = innermost_pointee(without_reference(to))->record;
    if (derived && base && count_subobjects(derived, base) > 1)
        reject(checker, from->location, "'%s' is an ambiguous base of '%s'", spell_type(checker, base->type),
               spell_type(checker, derived->type));
    if (derived && base && !is_accessible_base(checker, checker->body->scope, derived, base))
        reject(checker, from->location, "'%s' is a private base of '%s'", spell_type(checker, base->type),
               spell_type(checker, derived->type));
}

Expression *convert_allowing(Checker *checker, Expression *from, CType *to, unsigned allowed) {
    if (from->kind == EXPRESSION_BRACES) return list_initialize(checker, to, from, false);
    if (from->type->bare == to->bare && is_scalar(to)) return rvalue(checker, from);
    Expression *string = is_array(to) ? initialize_from_string(checker, to, from) : NULL;
    if (string) return string;
    Conversion conversion = classify_conversion(checker, from, to, allowed);
    if (conversion.rank == RANK_NONE) {
        if (from->kind == EXPRESSION_OVERLOADS && from->overloads->candidates.count == 1)
            from = only_overload(checker, from);
        reject(checker, from->location,
               is_reference(to) ? "'%s' cannot be bound to the reference '%s'" : "'%s' does not convert to '%s'",
               spell_type(checker, from->type), spell_type(checker, to));
    }
    if (conversion.rank == RANK_USER)
        return convert_allowing(checker, apply_user_conversion(checker, from, to, conversion.through), to,
                                ALLOW_STANDARD);
    if (checker->body->substitutes && conversion.distance) require_accessible_base(checker, from, to);
    if (is_reference(to)) return bind_reference(checker, from, to, allowed);
    if (is_record(to)) return copy_construct(checker, to, from, allowed == ALLOW_EXPLICIT);
    if (from->kind == EXPRESSION_OVERLOADS)
        return convert_allowing(checker, designate_routine(checker, from, select_overload(checker, from, to->target)),
                                to, allowed);
    from = rvalue(checker, from);
    bool is_to_base = is_pointer(to) && is_record(to->target) && conversion.distance;
    return is_to_base ? convert_class_pointer(checker, from, to->bare) : scalar_cast(checker, from, to);
}

Expression *convert(Checker *checker, Expression *from, CType *to) {
    return convert_allowing(checker, from, to, ALLOW_USER);
}

Expression *convert_to_bool(Checker *checker, Expression *from) {
    if (from->kind == EXPRESSION_OVERLOADS) from = rvalue(checker, from);
    return convert_allowing(checker, from, basic_type(checker, CTYPE_BOOL), ALLOW_EXPLICIT);
}

Expression *convert_to_scalar(Checker *checker, Expression *from, const CType *hint) {
    if (!is_record(from->type)) return rvalue(checker, from);
    Routine *best = lambda_as_function(checker, from->type->record, NULL);
    if (best) return rvalue(checker, routine_expression(checker, best, from->location));
    Entities functions = conversion_functions(checker, from->type->record);
    int best_score = -1;
    bool is_ambiguous = false;
    FOR_EACH (Entity *, entity, &functions) {
        Routine *routine = entity->kind == ENTITY_ROUTINE ? entity->routine : NULL;
        if (!routine || routine->is_explicit || classify_object(checker, from, routine).rank == RANK_NONE) continue;
        CType *result = decayed(checker, without_reference(routine->type->target));
        int score =
            2 * (routine->type->prototype->qualifiers == from->type->qualifiers) + (hint && result == hint->bare);
        if (!is_scalar(result) || score < best_score) continue;
        is_ambiguous = score == best_score;
        best_score = score;
        best = routine;
    }
    if (is_ambiguous)
        reject(checker, from->location, "'%s' has more than one conversion that would do here",
               spell_type(checker, from->type));
    return best ? rvalue(checker, call_member(checker, best, from, (Expressions){0}, from->location)) : from;
}
