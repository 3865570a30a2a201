/* Overload resolution. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

typedef struct {
    Routine *routine;
    Conversion *conversions; /* the object's first, then one for each argument that is not the object */
    uint32_t count;
    CallForm form;
} Candidate;

static bool takes_count(const Routine *routine, uint32_t count) {
    const Prototype *prototype = routine->type->prototype;
    uint32_t declared = prototype->parameters.count;
    if (count >= declared) return count == declared || prototype->is_variadic;
    while (count < declared && !range_is_empty(routine->default_arguments.items[count].tokens)) count++;
    return count == declared;
}

/* A definition outside the class may add default arguments. */
static bool takes_count_once_defined(Checker *checker, Routine *routine, uint32_t count) {
    if (takes_count(routine, count)) return true;
    bool may_add = count < routine->type->prototype->parameters.count && !routine->body_brace && !routine->generic &&
                   !is_library_token(checker, routine->token);
    return may_add && has_definition(checker, routine) && takes_count(routine, count);
}

static bool has_pack(const Routine *pattern) {
    FOR_EACH (CType *, parameter, &pattern->type->prototype->parameters)
        if (parameter->kind == CTYPE_EXPANSION) return true;
    return false;
}

static Expressions explicit_arguments(const Call *call, const Routine *routine) {
    bool takes_object = call->is_operator && routine->has_self;
    return (Expressions){.items = call->arguments.items + takes_object, .count = call->arguments.count - takes_object};
}

static bool deduce_candidate(Checker *checker, const Call *call, const Template *generic, Arguments *deduced) {
    const Routine *pattern = generic->pattern;
    Expressions arguments = explicit_arguments(call, pattern);
    if (!has_pack(pattern) && !takes_count(pattern, arguments.count)) return false;
    return begin_deduction(checker, generic, call->overloads ? call->overloads->arguments : (Arguments){0}, deduced) &&
           deduce_from_call(checker, pattern->type->prototype->parameters, arguments, deduced);
}

static Routine *candidate_routine(Checker *checker, const Call *call, const Entity *entity) {
    if (entity->kind == ENTITY_ROUTINE) {
        Routine *routine = entity->routine;
        bool fits = !(call->overloads && call->overloads->has_arguments) &&
                    is_satisfied(checker, routine->parameter_scope, routine->attributes.constraint);
        return fits ? routine : NULL;
    }
    Arguments deduced;
    if (entity->kind != ENTITY_TEMPLATE || !deduce_candidate(checker, call, entity->generic, &deduced)) return NULL;
    return instantiate_routine(checker, entity->generic, deduced, call->location);
}

static bool rank_candidate(Checker *checker, const Call *call, Candidate *candidate) {
    const Routine *routine = candidate->routine;
    const CTypes *parameters = &routine->type->prototype->parameters;
    Expressions arguments = explicit_arguments(call, routine);
    if (!takes_count_once_defined(checker, candidate->routine, arguments.count) ||
        (call->skips_explicit && routine->is_explicit))
        return false;
    if (routine->kind == ROUTINE_CONSTRUCTOR && parameters->count == 1 &&
        parameters->items[0]->record == routine->record)
        return false;

    Conversion *next = candidate->conversions = NEW_ARRAY(&checker->context->scratch, Conversion, arguments.count + 1);
    Expression *object = call->is_operator ? call->arguments.items[0] : call->object;
    if (routine->has_self && object) *next = classify_object(checker, object, routine);
    if (next->rank == RANK_NONE) return false;
    next += !call->is_operator || routine->has_self;
    FOR_EACH (Expression *, argument, &arguments) {
        CType *type = argument_index < parameters->count ? parameters->items[argument_index] : NULL;
        bool copies = type && call->copied && arguments.count == 1 && without_reference(type)->record == call->copied;
        *next = type ? classify_conversion(checker, argument, type,
                                           call->forbids_user_conversions || copies ? ALLOW_STANDARD : ALLOW_USER)
                     : (Conversion){.rank = RANK_ELLIPSIS};
        if (next++->rank == RANK_NONE) return false;
    }
    candidate->count = next - candidate->conversions;
    if (candidate->form == FORM_REVERSED) {
        Conversion first = candidate->conversions[0];
        candidate->conversions[0] = candidate->conversions[1];
        candidate->conversions[1] = first;
    }
    return true;
}

static bool are_redeclarations(const Routine *left, const Routine *right) {
    if (!prototypes_equal(left->type->prototype, right->type->prototype) || left->record != right->record) return false;
    return !left->generic || left->generic->pattern->type == right->generic->pattern->type;
}

/* Of two declarations of one function, the user's definition is taken before the library's, and that before a mere
 * prototype. Two definitions by the user, in two namespaces, tie. */
static int standing(Checker *checker, Routine *routine) {
    if (routine->is_host_only) return 0;
    if (is_system_token(checker, routine->token)) return 1;
    return is_library_token(checker, routine->token) ? 3 : has_definition(checker, routine) ? 4 : 2;
}

static int authority(const Checker *checker, const Routine *routine) {
    return !is_library_token(checker, routine->token) + !is_system_token(checker, routine->token);
}

static bool wins_tie(Checker *checker, const Call *call, Routine *left, Routine *right) {
    if (!left->generic != !right->generic) return !left->generic;
    uint32_t count = call->arguments.count;
    if (left->generic && is_more_specialized_function(checker, left->generic, right->generic, count)) return true;
    if (left->generic && is_more_specialized_function(checker, right->generic, left->generic, count)) return false;
    Constrained one = {left->generic, left}, other = {right->generic, right};
    if (is_more_constrained(checker, one, other)) return true;
    if (is_more_constrained(checker, other, one)) return false;
    if (left->record && right->record && left->record != right->record)
        return find_base(checker, left->record->type, right->record->type, NULL);
    if (!are_redeclarations(left, right)) return authority(checker, left) > authority(checker, right);
    int difference = standing(checker, left) - standing(checker, right);
    /* A template's declaration finds the body of its definition, so the two are equally good. */
    bool is_same = left->body_brace == right->body_brace || is_library_token(checker, left->token);
    return difference ? difference > 0 : is_same && left->order < right->order;
}

static bool wins_by_form(Checker *checker, const Candidate *left, const Candidate *right) {
    const Template *one = left->routine->generic, *other = right->routine->generic;
    if (!one != !other) return !one;
    bool can_order = one && left->form != FORM_REVERSED && right->form != FORM_REVERSED;
    if (can_order && is_more_specialized_function(checker, one, other, 2)) return true;
    return left->form < right->form && !(can_order && is_more_specialized_function(checker, other, one, 2));
}

static bool is_better(Checker *checker, const Call *call, const Candidate *left, const Candidate *right) {
    bool wins_somewhere = false;
    for (uint32_t i = 0; i < left->count; i++) {
        int order = compare_conversions(&left->conversions[i], &right->conversions[i]);
        if (order > 0) return false;
        wins_somewhere |= order < 0;
    }
    if (wins_somewhere) return true;
    return left->form == right->form ? wins_tie(checker, call, left->routine, right->routine)
                                     : wins_by_form(checker, left, right);
}

/* No template can beat a function that takes every argument by value just as it is, so none need be tried. */
static bool is_perfect(const Candidate *candidate) {
    for (const Conversion *each = candidate->conversions; each < candidate->conversions + candidate->count; each++)
        if (each->rank != RANK_EXACT || each->binds_reference || each->adds_qualifiers) return false;
    return true;
}

typedef struct {
    Candidate *begin, *end, *best;
} Viable;

static void add_viable(Checker *checker, const Call *call, CallForm form, bool templates, Viable *viable) {
    FOR_EACH (Entity *, entity, &call->candidates) {
        Candidate *next = viable->end;
        next->form = form;
        next->routine =
            (entity->kind == ENTITY_TEMPLATE) == templates ? candidate_routine(checker, call, entity) : NULL;
        if (!next->routine || !rank_candidate(checker, call, next)) continue;
        if (next != viable->best && is_better(checker, call, next, viable->best)) viable->best = next;
        viable->end++;
    }
}

Resolution resolve_forms(Checker *checker, const Call *calls, uint32_t count) {
    Arena *scratch = &checker->context->scratch;
    ArenaMark start = arena_mark(scratch);
    uint32_t room = 1;
    for (CallForm form = 0; form < count; form++) room += calls[form].candidates.count;
    Viable viable;
    viable.begin = viable.end = viable.best = NEW_ARRAY(scratch, Candidate, room);
    descend(checker, calls->location);
    for (int templates = 0; templates < 2 && !(viable.end > viable.begin && is_perfect(viable.best)); templates++)
        for (CallForm form = 0; form < count; form++) add_viable(checker, &calls[form], form, templates, &viable);
    const Candidate *best = viable.best;
    Resolution resolution = {
        .best = viable.end == viable.begin ? NULL : best->routine, .best_rank = RANK_NONE, .form = best->form};
    /* As with g++, a later form does not make a call ambiguous that was not so in C++17. */
    for (const Candidate *other = viable.begin; other < viable.end; other++)
        if (other->routine != best->routine && other->form <= best->form && !is_better(checker, calls, best, other))
            resolution.rival = other->routine;
    for (uint32_t i = 0; resolution.best && i < best->count; i++)
        if (best->conversions[i].rank < resolution.best_rank) resolution.best_rank = best->conversions[i].rank;
    ascend(checker);
    arena_rewind(scratch, start);
    return resolution;
}

Resolution resolve(Checker *checker, const Call *call) {
    return resolve_forms(checker, call, 1);
}

void reject_host_call(Checker *checker, const Token *declared, const char *name, Location location) {
    reject(checker, location, "device code cannot use the host function '%s'%s", name,
           is_system_token(checker, declared) ? "" : "; declare it __device__ or __host__ __device__");
}

static const char *spell_argument(Checker *checker, const Expression *argument) {
    if (argument->kind == EXPRESSION_OVERLOADS) return argument->overloads->name->text;
    return argument->kind == EXPRESSION_BRACES ? "{...}" : spell_type(checker, argument->type);
}

static const char *spell_call(Checker *checker, const Call *call, const char *name) {
    Buffer text = {.arena = checker->arena};
    buffer_format(&text, "%s(", name);
    FOR_EACH (Expression *, argument, &call->arguments)
        buffer_format(&text, "%s%s", argument_index ? ", " : "", spell_argument(checker, argument));
    buffer_char(&text, ')');
    return buffer_string(&text);
}

static const char *spell_candidates(Checker *checker, const Call *call) {
    enum { SHOWN_CANDIDATES = 8 };
    Buffer text = {.arena = checker->arena};
    FOR_EACH (Entity *, entity, &call->candidates) {
        const Routine *routine = declared_routine(entity);
        if (!routine || checker->attempt) continue;
        if (entity_index >= SHOWN_CANDIDATES) return arena_format(checker->arena, "%s, and more", buffer_string(&text));
        buffer_format(&text, "%s(%s)", text.count ? ", " : "; the candidates take ",
                      routine->type->is_dependent ? "a template's parameters"
                                                  : spell_parameters(checker, routine->type->prototype));
    }
    return buffer_string(&text);
}

/* With one candidate, the reason that it does not fit can be told. */
static void explain_mismatch(Checker *checker, const Call *call, const Entity *only) {
    Arguments deduced;
    if (only->kind == ENTITY_TEMPLATE && deduce_candidate(checker, call, only->generic, &deduced))
        explain_substitution(checker, only->generic, deduced, call->location);
    const Routine *routine = candidate_routine(checker, call, only);
    if (!routine) return;
    const CTypes *parameters = &routine->type->prototype->parameters;
    Expressions arguments = explicit_arguments(call, routine);
    if (!takes_count(routine, arguments.count))
        reject(checker, call->location, "too %s arguments for '%s', which takes %u",
               arguments.count < parameters->count ? "few" : "many", spell_routine(checker, routine),
               parameters->count);
    if (call->object && routine->has_self && classify_object(checker, call->object, routine).rank == RANK_NONE)
        reject(checker, call->location, "'%s' cannot be called on a '%s'", spell_routine(checker, routine),
               spell_type(checker, call->object->type));
    for (uint32_t i = 0; i < arguments.count && i < parameters->count; i++)
        convert(checker, arguments.items[i], parameters->items[i]);
}

Routine *accessible_choice(Checker *checker, const Call *call, Routine *chosen) {
    const Expression *object = call->is_operator ? call->arguments.items[0] : call->object;
    if (checker->body->substitutes)
        require_access(checker, checker->body->scope, object ? object->type->record : NULL,
                       entity_of_routine(call->candidates, chosen), call->location);
    return chosen;
}

void reject_ambiguous(Checker *checker, const Call *call, Resolution resolution, const char *name) {
    reject(checker, call->location, "the call '%s' is ambiguous: '%s' and '%s' fit equally well",
           spell_call(checker, call, name), spell_type(checker, resolution.best->type),
           spell_type(checker, resolution.rival->type));
}

Routine *resolve_or_reject(Checker *checker, const Call *call, const char *name) {
    Resolution resolution = resolve(checker, call);
    if (resolution.rival) reject_ambiguous(checker, call, resolution, name);
    if (resolution.best) return accessible_choice(checker, call, resolution.best);
    FOR_EACH (Entity *, entity, &call->candidates)
        if (entity->kind == ENTITY_HOST_ROUTINE) reject_host_call(checker, entity->token, name, call->location);
    FOR_EACH (Entity *, entity, &call->candidates)
        if (entity->is_library) excuse_unused_code(checker);
    if (call->candidates.count == 1 && !checker->attempt) explain_mismatch(checker, call, call->candidates.items[0]);
    reject(checker, call->location, "no function fits the call '%s'%s", spell_call(checker, call, name),
           spell_candidates(checker, call));
}

Routine *select_overload(Checker *checker, const Expression *expression, CType *type) {
    const Overloads *overloads = expression->overloads;
    bool needs_promise = type && type->prototype->is_noexcept;
    if (needs_promise) type = with_promise(checker, type, false);
    Routine *best = NULL;
    FOR_EACH (Entity *, entity, &overloads->candidates) {
        Routine *routine = entity->kind == ENTITY_ROUTINE && !overloads->has_arguments ? entity->routine : NULL;
        if (routine && !is_eligible(checker, routine)) continue;
        if (entity->kind == ENTITY_TEMPLATE && !type && !overloads->has_arguments) return NULL;
        if (entity->kind == ENTITY_TEMPLATE)
            routine =
                instantiate_routine_as(checker, entity->generic, overloads->arguments, type, expression->location);
        if (routine && mentions_auto(routine->type->target)) define_routine(checker, routine);
        if (!routine || routine->has_self != overloads->is_member_address || (type && routine->type != type)) continue;
        if (needs_promise && full_type_of(checker, routine) == type) continue;
        if (best && best->type != routine->type) return NULL;
        if (!best || wins_tie(checker, &(Call){.arguments.count = UINT32_MAX}, routine, best)) best = routine;
    }
    return best;
}

Expression *designate_routine(Checker *checker, const Expression *overloads, Routine *routine) {
    Expression *function = routine_expression(checker, routine, overloads->location);
    function->type = full_type_of(checker, routine);
    Expression *object = overloads->overloads->object;
    if (routine->has_self) return member_function_pointer(checker, function);
    return object && has_effects(object) ? sequence(checker, object, function) : function;
}

Expression *only_overload(Checker *checker, const Expression *expression) {
    const Overloads *overloads = expression->overloads;
    Routine *routine = select_overload(checker, expression, NULL);
    if (routine) return designate_routine(checker, expression, routine);
    if (overloads->candidates.count && overloads->candidates.items[0]->kind == ENTITY_HOST_ROUTINE)
        reject_host_call(checker, overloads->candidates.items[0]->token, overloads->name->text, expression->location);
    reject(checker, expression->location, "'%s' must be called here: it is overloaded, a template or a member function",
           overloads->name->text);
}
