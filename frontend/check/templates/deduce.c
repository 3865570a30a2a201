/* Template argument deduction: matches a pattern, a type made with placeholders, against a type. What cannot be deduced
 * from matches anything, and substituting the result then shows whether it really fits. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

Arguments undeduced_arguments(Checker *checker, uint32_t count) {
    return (Arguments){.items = NEW_ARRAY(checker->arena, Argument, count), .count = count};
}

static Arguments copy_arguments(Checker *checker, Arguments arguments) {
    return (Arguments){.items = arena_copy(checker->arena, arguments.items, arguments.count * sizeof(Argument)),
                       .count = arguments.count};
}

/* Values may differ in type, since they are converted afterwards. */
static bool agree(const Argument *left, const Argument *right) {
    if (left->kind != right->kind || left->pack.count != right->pack.count) return false;
    for (uint32_t i = 0; i < left->pack.count; i++)
        if (!agree(&left->pack.items[i], &right->pack.items[i])) return false;
    return left->value == right->value && left->generic == right->generic &&
           (left->kind != ARGUMENT_TYPE || left->type == right->type);
}

bool begins_with_arguments(Arguments all, Arguments first) {
    if (first.count > all.count) return false;
    for (uint32_t i = 0; i < first.count; i++)
        if (!agree(&all.items[i], &first.items[i])) return false;
    return true;
}

static bool settle(Arguments *deduced, uint64_t index, Argument argument) {
    if (index >= deduced->count) return false;
    Argument *slot = &deduced->items[index];
    if (slot->is_written) return true;
    argument.expands = argument.is_written = false;
    argument.is_pack_slot = slot->is_pack_slot;
    if (!slot->kind) *slot = argument;
    return agree(slot, &argument);
}

static Argument type_argument(CType *type) {
    return (Argument){.kind = ARGUMENT_TYPE, .type = type};
}

static bool deduce_from_argument(Checker *checker, Argument pattern, Argument argument, Arguments *deduced) {
    if (pattern.kind == ARGUMENT_PARAMETER) return settle(deduced, pattern.value, argument);
    if (pattern.kind == ARGUMENT_TYPE)
        return argument.kind == ARGUMENT_TYPE && deduce_from_type(checker, pattern.type, argument.type, deduced);
    return pattern.kind == ARGUMENT_DEPENDENT || agree(&pattern, &argument);
}

/* Gathers what each element of an expansion deduces. A slot is a pack's if it is marked so. */
typedef struct {
    Arguments *deduced;
    Arguments packs, trial;
} PackDeduction;

static PackDeduction begin_packs(Checker *checker, Arguments *deduced) {
    return (PackDeduction){deduced, undeduced_arguments(checker, deduced->count),
                           undeduced_arguments(checker, deduced->count)};
}

static Arguments *begin_element(PackDeduction *deduction) {
    for (uint32_t i = 0; i < deduction->trial.count; i++)
        deduction->trial.items[i] =
            deduction->deduced->items[i].is_pack_slot ? (Argument){0} : deduction->deduced->items[i];
    return &deduction->trial;
}

static void end_element(Checker *checker, PackDeduction *deduction) {
    FOR_EACH (Argument, found, &deduction->trial) {
        Argument *slot = &deduction->deduced->items[found_index];
        if (!slot->is_pack_slot)
            *slot = found;
        else if (found.kind)
            vector_push(checker->arena, &deduction->packs.items[found_index].pack, found);
    }
}

static bool end_packs(PackDeduction *deduction) {
    FOR_EACH (Argument, found, &deduction->packs) {
        Argument *slot = &deduction->deduced->items[found_index];
        if (!found.pack.count) continue;
        /* Written arguments begin a pack, and deduction may extend it. */
        for (uint32_t i = 0; slot->is_written && i < slot->pack.count && i < found.pack.count; i++)
            found.pack.items[i] = slot->pack.items[i];
        if (slot->kind && !slot->is_written &&
            (slot->pack.count != found.pack.count || !begins_with_arguments(slot->pack, found.pack)))
            return false;
        slot->kind = ARGUMENT_PACK;
        if (found.pack.count > slot->pack.count) slot->pack = found.pack;
    }
    return true;
}

bool deduce_from_arguments(Checker *checker, Arguments patterns, Arguments arguments, Arguments *deduced) {
    FOR_EACH (Argument, pattern, &patterns) {
        if (pattern.expands) {
            PackDeduction deduction = begin_packs(checker, deduced);
            for (uint32_t i = pattern_index; i < arguments.count; i++) {
                if (!deduce_from_argument(checker, pattern, arguments.items[i], begin_element(&deduction)))
                    return false;
                end_element(checker, &deduction);
            }
            return end_packs(&deduction);
        }
        if (pattern_index >= arguments.count || arguments.items[pattern_index].expands) return false;
        if (!deduce_from_argument(checker, pattern, arguments.items[pattern_index], deduced)) return false;
    }
    return patterns.count == arguments.count;
}

static Arguments as_arguments(Checker *checker, CTypes types, uint32_t count) {
    Arguments arguments = {0};
    for (uint32_t i = 0; i < types.count && i < count; i++) {
        bool expands = types.items[i]->kind == CTYPE_EXPANSION;
        vector_push(checker->arena, &arguments,
                    ((Argument){.kind = ARGUMENT_TYPE,
                                .type = expands ? types.items[i]->target : types.items[i],
                                .expands = expands}));
    }
    return arguments;
}

/* An argument that is written takes no part in deduction, but it does tell which of several bases is meant. */
static bool fits_written(Arguments patterns, Arguments arguments, const Arguments *deduced) {
    for (uint32_t i = 0; i < patterns.count && i < arguments.count && !patterns.items[i].expands; i++) {
        const Argument *pattern = &patterns.items[i];
        bool is_type =
            pattern->kind == ARGUMENT_TYPE && pattern->type->kind == CTYPE_PARAMETER && !pattern->type->qualifiers;
        uint64_t index = is_type                               ? pattern->type->index
                         : pattern->kind == ARGUMENT_PARAMETER ? pattern->value
                                                               : UINT64_MAX;
        if (index < deduced->count && deduced->items[index].is_written && !deduced->items[index].is_pack_slot &&
            !agree(&deduced->items[index], &arguments.items[i]))
            return false;
    }
    return true;
}

static bool deduce_from_instance(Checker *checker, const CType *pattern, const CType *type, Arguments *deduced) {
    const Record *record = type->record;
    if (type->kind == CTYPE_INSTANCE)
        return deduce_from_arguments(checker, *pattern->arguments, *type->arguments, deduced);
    if (!record || !record->generic) return false;
    Arguments patterns = {.items = pattern->arguments->items + 1, .count = pattern->arguments->count - 1};
    if (!fits_written(patterns, record->arguments, deduced)) return false;
    return deduce_from_argument(checker, pattern->arguments->items[0],
                                (Argument){.kind = ARGUMENT_TEMPLATE, .generic = record->generic}, deduced) &&
           deduce_from_arguments(checker, patterns, record->arguments, deduced);
}

static bool deduce_length(Checker *checker, const CType *pattern, const CType *type, Arguments *deduced) {
    if (!pattern->arguments) return !type->arguments && pattern->length == type->length;
    Argument length = type->arguments
                          ? type->arguments->items[0]
                          : (Argument){.kind = ARGUMENT_VALUE, .type = size_type(checker), .value = type->length};
    return type->length != UNKNOWN_LENGTH &&
           deduce_from_argument(checker, pattern->arguments->items[0], length, deduced);
}

bool deduce_from_type(Checker *checker, CType *pattern, CType *type, Arguments *deduced) {
    if (!pattern->is_dependent) return pattern == type;
    if (pattern->kind == CTYPE_DEPENDENT) return true;
    if (pattern->kind == CTYPE_PARAMETER)
        return has_qualifiers_of(type, pattern) &&
               settle(deduced, pattern->index,
                      type_argument(qualified(checker, type->bare, type->qualifiers & ~pattern->qualifiers)));
    if (is_array(pattern))
        return is_array(type) && deduce_length(checker, pattern, type, deduced) &&
               deduce_from_type(checker, pattern->target, type->target, deduced);
    if (pattern->qualifiers != type->qualifiers) return false;
    if (pattern->kind == CTYPE_INSTANCE) return deduce_from_instance(checker, pattern, type, deduced);
    if (pattern->kind != type->kind || !deduce_from_type(checker, pattern->target, type->target, deduced)) return false;
    if (pattern->kind == CTYPE_MEMBER_POINTER)
        return deduce_from_arguments(checker, *pattern->arguments, *type->arguments, deduced);
    if (!is_function(pattern)) return true;
    Argument promise = {
        .kind = ARGUMENT_VALUE, .type = basic_type(checker, CTYPE_BOOL), .value = type->prototype->is_noexcept};
    if (pattern->prototype->promise_parameter && !settle(deduced, pattern->prototype->promise_parameter - 1, promise))
        return false;
    return deduce_from_arguments(checker, as_arguments(checker, pattern->prototype->parameters, UINT32_MAX),
                                 as_arguments(checker, type->prototype->parameters, UINT32_MAX), deduced);
}

/* A call may add qualifiers, at any level of a pointer, and may take a class as one of its bases. */
static bool deduce_loosely(Checker *checker, CType *pattern, CType *type, Arguments *deduced) {
    if (!pattern->is_dependent) return true;
    type = qualified(checker, type, pattern->qualifiers);
    if (is_pointer(pattern) && is_pointer(type)) return deduce_loosely(checker, pattern->target, type->target, deduced);
    if (pattern->kind == CTYPE_PARAMETER && is_function(type)) pattern = pattern->bare;
    if (pattern->kind != CTYPE_INSTANCE || !is_record(type)) return deduce_from_type(checker, pattern, type, deduced);

    Arguments trial = copy_arguments(checker, *deduced);
    if (deduce_from_instance(checker, pattern, type, &trial)) {
        memcpy(deduced->items, trial.items, trial.count * sizeof(Argument));
        return true;
    }
    declare_members(checker, type->record);
    FOR_EACH (Base, base, &type->record->bases)
        if (deduce_loosely(checker, pattern, base.type, deduced)) return true;
    return false;
}

static bool is_open(const Arguments *deduced, uint64_t index) {
    return index >= deduced->count || !deduced->items[index].is_written || deduced->items[index].is_pack_slot;
}

/* Whether anything is left to deduce from the pattern. If not, its argument may be converted like any other. */
static bool can_deduce(const CType *pattern, const Arguments *deduced) {
    if (!pattern->is_dependent) return false;
    if (pattern->kind == CTYPE_PARAMETER) return is_open(deduced, pattern->index);
    for (uint32_t i = 0; pattern->arguments && i < pattern->arguments->count; i++) {
        const Argument *argument = &pattern->arguments->items[i];
        if (argument->kind == ARGUMENT_PARAMETER
                ? is_open(deduced, argument->value)
                : argument->kind == ARGUMENT_TYPE && can_deduce(argument->type, deduced))
            return true;
    }
    for (uint32_t i = 0; is_function(pattern) && i < pattern->prototype->parameters.count; i++)
        if (can_deduce(pattern->prototype->parameters.items[i], deduced)) return true;
    return pattern->target && can_deduce(pattern->target, deduced);
}

/* An overloaded function tells something only if just one of its overloads fits the pattern. */
static bool deduce_from_overloads(Checker *checker, CType *pattern, const Expression *value, Arguments *deduced) {
    Arguments chosen = {0};
    CType *function = without_reference(pattern);
    if (holds_address(function)) function = function->target;
    FOR_EACH (Entity *, entity, &value->overloads->candidates) {
        if (entity->kind == ENTITY_TEMPLATE || !is_function(function)) return true;
        if (entity->kind != ENTITY_ROUTINE) continue;
        Routine *routine = entity->routine;
        Arguments trial = copy_arguments(checker, *deduced);
        bool fits = routine->type->prototype->qualifiers == function->prototype->qualifiers &&
                    (routine->has_self
                         ? deduce_from_type(checker, pattern->bare,
                                            member_pointer_to(checker, routine->type, routine->record->type), &trial)
                         : deduce_from_type(checker, function, routine->type, &trial));
        if (fits && chosen.count) return true;
        if (fits) chosen = trial;
    }
    if (chosen.count) memcpy(deduced->items, chosen.items, chosen.count * sizeof(Argument));
    return true;
}

static bool deduce_from_value(Checker *checker, CType *pattern, Expression *value, Arguments *deduced) {
    if (!can_deduce(pattern, deduced)) return true;
    CType *type = value->type;
    if (value->kind == EXPRESSION_OVERLOADS) {
        Routine *only = select_overload(checker, value, NULL);
        if (!only) return deduce_from_overloads(checker, pattern, value, deduced);
        type = full_type_of(checker, only);
    }
    if (value->kind == EXPRESSION_BRACES) {
        pattern = without_reference(pattern);
        CType *element = is_array(pattern) ? pattern->target : list_element_type(pattern);
        if (!element) return true;
        FOR_EACH (Expression *, item, &value->braces->items)
            if (!deduce_from_value(checker, element, item, deduced)) return false;
        return !is_array(pattern) || !pattern->arguments ||
               deduce_length(checker, pattern, array_of(checker, type, value->braces->items.count), deduced);
    }
    if (!is_reference(pattern)) return deduce_loosely(checker, pattern->bare, decayed(checker, type), deduced);
    bool forwards = pattern->kind == CTYPE_RVALUE_REFERENCE && pattern->target->kind == CTYPE_PARAMETER &&
                    !pattern->target->qualifiers;
    if (forwards && (value->category == LVALUE || is_function(type)))
        type = reference_to(checker, type, CTYPE_REFERENCE);
    return deduce_loosely(checker, pattern->target, type, deduced);
}

bool deduce_from_call(Checker *checker, CTypes parameters, Expressions arguments, Arguments *deduced) {
    for (uint32_t i = 0; i < parameters.count && i < arguments.count; i++) {
        CType *pattern = parameters.items[i];
        if (pattern->kind != CTYPE_EXPANSION) {
            if (!deduce_from_value(checker, pattern, arguments.items[i], deduced)) return false;
            continue;
        }
        PackDeduction deduction = begin_packs(checker, deduced);
        for (; i < arguments.count; i++) {
            if (!deduce_from_value(checker, pattern->target, arguments.items[i], begin_element(&deduction)))
                return false;
            end_element(checker, &deduction);
        }
        return end_packs(&deduction);
    }
    return true;
}

bool begin_deduction(Checker *checker, const Template *generic, Arguments written, Arguments *deduced) {
    if (!distribute_arguments(checker, generic, written, deduced)) return false;
    for (uint32_t i = 0; i < deduced->count; i++) {
        deduced->items[i].is_written = deduced->items[i].kind;
        deduced->items[i].is_pack_slot = generic->parameters.items[i].is_pack;
    }
    return true;
}

static Arguments ordering_parameters(Checker *checker, const Template *generic, uint32_t count) {
    Arguments parameters = as_arguments(checker, generic->pattern->type->prototype->parameters, count);
    for (uint32_t i = 0; i < parameters.count; i++)
        parameters.items[i].type = without_reference(parameters.items[i].type)->bare;
    return parameters;
}

static bool accepts_all_of(Checker *checker, const Template *general, const Template *special, uint32_t count) {
    Arguments deduced, patterns = ordering_parameters(checker, general, count),
                       arguments = ordering_parameters(checker, special, count);
    /* A member operator's first operand has no parameter. */
    Arguments *longer = general->pattern->has_self ? &arguments : &patterns;
    if (general->pattern->has_self != special->pattern->has_self && longer->count)
        *longer = (Arguments){.items = longer->items + 1, .count = longer->count - 1};
    begin_deduction(checker, general, (Arguments){0}, &deduced);
    return deduce_from_arguments(checker, patterns, arguments, &deduced);
}

/* Positive if the left is the more special: `T &` before `T &&`, `const T &` before `T &`, and no pack before a pack.
 */
static int break_ordering_tie(const CTypes *left, const CTypes *right) {
    for (uint32_t i = 0; i < left->count && i < right->count; i++) {
        const CType *one = left->items[i], *other = right->items[i];
        if (!is_reference(one) || !is_reference(other)) continue;
        if (one->kind != other->kind) return one->kind == CTYPE_REFERENCE ? 1 : -1;
        if (one->target->qualifiers != other->target->qualifiers)
            return has_qualifiers_of(one->target, other->target) ? 1 : -1;
    }
    return (right->count && vector_last(right)->kind == CTYPE_EXPANSION) -
           (left->count && vector_last(left)->kind == CTYPE_EXPANSION);
}

bool is_more_specialized_function(Checker *checker, const Template *left, const Template *right, uint32_t count) {
    if (!accepts_all_of(checker, right, left, count)) return false;
    if (!accepts_all_of(checker, left, right, count)) return true;
    return break_ordering_tie(&left->pattern->type->prototype->parameters,
                              &right->pattern->type->prototype->parameters) > 0;
}
