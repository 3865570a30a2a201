/* Calls: finding what is called, and passing the arguments. */
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

Expression *promote_variadic(Checker *checker, Expression *argument) {
    if (is_record(argument->type)) return convert(checker, argument, argument->type->bare);
    Expression *value = promote(checker, rvalue(checker, argument));
    return value->type->kind == CTYPE_FLOAT ? scalar_cast(checker, value, basic_type(checker, CTYPE_DOUBLE)) : value;
}

bool has_identity(const CType *type) {
    return is_record(type) && !(type->record->copies_trivially && type->record->destroys_trivially);
}

static Expression *pass(Checker *checker, Expression *argument, CType *type) {
    if (is_record(type)) require_complete(checker, type, argument->location);
    Expression *value = convert(checker, argument, type);
    return has_identity(type) ? address_of(checker, materialize(checker, value)) : value;
}

/* `self` may be NULL, and so may `routine`, which has the default arguments. */
static Expression *new_call(Checker *checker, Expression *function, const Routine *routine, Expression *self,
                            Expressions arguments, Location location) {
    const CType *type = function->type->target;
    const CTypes *parameters = &type->prototype->parameters;

    if (!routine &&
        (arguments.count < parameters->count || (arguments.count > parameters->count && !type->prototype->is_variadic)))
        reject(checker, location, "too %s arguments for a function that takes %u",
               arguments.count < parameters->count ? "few" : "many", parameters->count);
    if (is_record(type->target) && !is_complete(checker, type->target) && !checker->body->unevaluated)
        require_complete(checker, type->target, location);

    Expression *call = new_expression(checker, EXPRESSION_CALL, held_as(checker, type->target), function, location);
    call->arguments = NEW(checker->arena, Expressions);
    *call->arguments = (Expressions){.items = NEW_ARRAY(checker->arena, Expression *, parameters->count + 1),
                                     .capacity = parameters->count + 1};
    if (self) vector_push(checker->arena, call->arguments, self);
    descend(checker, location);
    FOR_EACH (CType *, parameter, parameters) {
        const Deferred *fallback =
            parameter_index < arguments.count ? NULL : &routine->default_arguments.items[parameter_index];
        Expression *argument =
            fallback ? read_expression(checker, fallback->scope, fallback->tokens) : arguments.items[parameter_index];
        vector_push(checker->arena, call->arguments, pass(checker, argument, parameter));
    }
    ascend(checker);
    call->has_self = self;
    /* Device code has no va_list, so what is passed for `...` is only evaluated. */
    for (uint32_t i = parameters->count; i < arguments.count; i++)
        call->left = sequence(checker, discarded(checker, arguments.items[i]), call->left);
    return is_reference(type->target) ? referent(checker, call, type->target) : call;
}

static Expression *self_argument(Checker *checker, const Routine *routine, Expression *object) {
    return address_of(checker, base_of(checker, materialize(checker, object), routine->record->type));
}

/* The trivial special members have no code to call. */
static Expression *call_trivially(Checker *checker, const Routine *routine, Expression *object, Expressions arguments,
                                  Location location) {
    const Record *record = routine->record;
    if (!object || !routine->is_defaulted) return NULL;
    if (routine->kind == ROUTINE_DESTRUCTOR && record->destroys_trivially)
        return apply_cast(checker, TOKEN_STATIC_CAST, basic_type(checker, CTYPE_VOID), object, location);
    if (routine->name != checker->assignment_name || !record->assigns_trivially) return NULL;
    Expression *source =
        dereference(checker, convert(checker, arguments.items[0], routine->type->prototype->parameters.items[0]));
    Expression *place = with_category(checker, base_of(checker, materialize(checker, object), record->type), LVALUE);
    note_address_taken(place);
    return assignment(checker, place, trivial_copy(checker, source), location);
}

static bool is_in_host_device_function(const Checker *checker) {
    return checker->body->routine && checker->body->routine->is_also_host && !checker->body->unevaluated;
}

/* nvcc only warns when a __host__ __device__ function calls a host function, and programs do so on paths that the
 * device never takes. `result` is what the call would give. */
static Expression *trap_instead(Checker *checker, const char *name, CType *result, Location location) {
    if (!is_system_token(checker, checker->body->routine->token))
        report(checker->context, SEVERITY_WARNING, location,
               "'%s' is a host function, so a thread that reaches this call traps", name);
    Expression *trap = operation(checker, "trap", basic_type(checker, CTYPE_VOID), location);
    if (!is_void(result)) require_complete(checker, held_as(checker, result), location);
    Expression *value = is_record(result) ? new_aggregate(checker, result, false, location)
                                          : constant(checker, held_as(checker, result), 0, location);
    return sequence(checker, trap, is_reference(result) ? referent(checker, value, result) : value);
}

Expression *call_to_fail_on_host(Checker *checker, Scope *scope, const Syntax *name) {
    static const char names[][8] = {"exit", "abort", "perror"};
    const Token *last = name->end - 1;
    for (size_t i = 0; i < COUNT_OF(names) && is_in_host_device_function(checker) && last->kind == TOKEN_IDENTIFIER;
         i++)
        if (name_is(last->name, names[i]) && !look_up(checker, scope, (Query){.name = last->name, .from = last}).count)
            return trap_instead(checker, names[i], basic_type(checker, CTYPE_VOID), last->location);
    return NULL;
}

Expression *call_routine(Checker *checker, Routine *routine, Expression *object, Expressions arguments,
                         Location location) {
    if (routine->is_kernel)
        reject(checker, location, "the kernel '%s' can only be launched, not called", spell_routine(checker, routine));
    if (routine->type->prototype->is_variadic && is_library_token(checker, routine->token) &&
        name_is(routine->name, "printf"))
        return call_printf(checker, routine, arguments, location);
    if (routine->has_self && !object && routine->kind != ROUTINE_CONSTRUCTOR)
        reject(checker, location, "the member function '%s' needs an object", spell_routine(checker, routine));
    if (routine->kind == ROUTINE_ORDINARY && is_in_host_device_function(checker) &&
        (is_host_only(checker, routine) ||
         (is_system_token(checker, routine->token) && !has_definition(checker, routine))))
        return trap_instead(checker, spell_routine(checker, routine), routine->type->target, location);
    Expression *trivial = call_trivially(checker, routine, object, arguments, location);
    if (trivial) return trivial;
    Expression *function = address_of(checker, routine_expression(checker, routine, location));
    Expression *call =
        new_call(checker, function, routine,
                 routine->has_self && object ? self_argument(checker, routine, object) : NULL, arguments, location);
    return object && !routine->has_self && has_effects(object) ? sequence(checker, object, call) : call;
}

Expression *call_member(Checker *checker, Routine *routine, Expression *object, Expressions arguments,
                        Location location) {
    if (object && routine->has_self) require_complete(checker, object->type, location);
    if (!object || !routine->is_virtual) return call_routine(checker, routine, object, arguments, location);
    bool is_exact =
        object->category == PRVALUE || object->kind == EXPRESSION_OBJECT || object->kind == EXPRESSION_TEMPORARY;
    if (is_exact && routine->record == object->type->record)
        return call_routine(checker, routine, object, arguments, location);

    Expression *setup = NULL, *self = evaluate_once(checker, self_argument(checker, routine, object), &setup);
    Expression *function = virtual_table_entry(checker, self, FIRST_VIRTUAL_SLOT + routine->virtual_slot,
                                               pointer_to(checker, routine->type));
    return sequence(checker, setup, new_call(checker, function, routine, self, arguments, location));
}

Expression *call_library(Checker *checker, const char *name, Expressions arguments, Location location) {
    Call call = {.candidates =
                     look_up_member(checker, checker->global, (Query){.name = intern_string(checker->context, name)}),
                 .arguments = arguments,
                 .location = location};
    return call_routine(checker, resolve_or_reject(checker, &call, name), NULL, arguments, location);
}

static bool is_in_template(const Checker *checker) {
    const Routine *routine = checker->body->routine;
    for (const Scope *scope = routine ? routine->parameter_scope : NULL; scope; scope = scope->parent)
        if (scope->kind == SCOPE_TEMPLATE && scope->names.count) return true;
    return !routine;
}

static bool has_fixed_operands(Checker *checker, Scope *scope, const Token *at) {
    const Syntax *operation = checker->body->operation;
    return operation && operation->begin <= at && at < operation->end &&
           has_fixed_meaning(checker, scope, syntax_tokens(operation));
}

/* The type whose namespaces and classes are searched for the argument's sake, or NULL. */
static CType *associated_type(const Expression *argument) {
    const Entity *first = argument->kind == EXPRESSION_OVERLOADS ? first_entity(argument->overloads->candidates) : NULL;
    CType *type = first && first->kind == ENTITY_ROUTINE ? first->routine->type : argument->type;
    return innermost_pointee(type)->tag || is_function(innermost_pointee(type)) ? type : NULL;
}

/* For dependent arguments, this lookup happens where the template is instantiated, which may be anywhere in the file.
 */
static void add_associated(Checker *checker, Scope *scope, Call *call, Name *name, const Token *at) {
    Query query = {.name = name, .from = at, .sees_all = is_in_template(checker)};
    uint32_t ordinary = call->candidates.count, earlier = ordinary;
    FOR_EACH (Expression *, argument, &call->arguments)
        if (associated_type(argument)) look_up_associated(checker, associated_type(argument), query, &call->candidates);
    if (!query.sees_all || call->candidates.count == ordinary || is_library_token(checker, at) ||
        !has_fixed_operands(checker, scope, at))
        return;
    for (uint32_t i = ordinary; i < call->candidates.count; i++) {
        Entity *entity = call->candidates.items[i];
        if (entity->is_library || entity->token < at) call->candidates.items[earlier++] = entity;
    }
    if (earlier) call->candidates.count = earlier;
}

/* Host functions take part where they would never run. */
static void add_host_functions(Checker *checker, Call *call) {
    bool has_any = false;
    FOR_EACH (Entity *, entity, &call->candidates) has_any |= entity->kind == ENTITY_HOST_ROUTINE;
    if (!has_any ||
        (!checker->body->unevaluated && (!is_in_host_device_function(checker) || resolve(checker, call).best)))
        return;
    FOR_EACH (Entity *, entity, &call->candidates) {
        Entities parsed = entity->kind == ENTITY_HOST_ROUTINE ? parse_host_function(checker, entity) : (Entities){0};
        FOR_EACH (Entity *, function, &parsed)
            if (is_callable_entity(function)) vector_push(checker->arena, &call->candidates, function);
    }
}

static Expression *call_by_name(Checker *checker, Scope *scope, const Token *at, const Overloads *overloads,
                                Call *call) {
    if (overloads->name == checker->destructor_name && !overloads->candidates.count)
        return apply_cast(checker, TOKEN_STATIC_CAST, basic_type(checker, CTYPE_VOID), overloads->object,
                          call->location);
    if (overloads->allows_argument_lookup) add_associated(checker, scope, call, overloads->name, at);
    /* nvcc also lets a template call what is declared only after it. */
    if (!call->candidates.count && is_in_template(checker) && !is_library_token(checker, at))
        call->candidates = look_up(checker, scope, (Query){.name = overloads->name, .from = at, .sees_all = true});
    if (!call->candidates.count) {
        Expression *builtin = builtin_call(checker, at, call->arguments);
        if (builtin) return builtin;
        reject_undeclared(checker,
                          &(NameUse){.scope = scope, .begin = at, .token = at, .end = at + 1, .name = overloads->name});
    }
    add_host_functions(checker, call);
    Routine *routine = resolve_or_reject(checker, call, overloads->name->text);
    require_access(checker, scope, NULL, entity_of_routine(call->candidates, routine), call->location);
    return (overloads->is_qualified ? call_routine : call_member)(checker, routine, call->object, call->arguments,
                                                                  call->location);
}

Expression *apply_call(Checker *checker, Scope *scope, const Token *at, Expression *callee, Expressions arguments) {
    Call call = {.arguments = arguments, .location = at->location};
    if (callee->kind == EXPRESSION_OVERLOADS) {
        call.overloads = callee->overloads;
        call.candidates =
            (Entities){.items = call.overloads->candidates.items, .count = call.overloads->candidates.count};
        call.object = call.overloads->object;
        call.location = callee->location;
        return call_by_name(checker, scope, at, call.overloads, &call);
    }
    if (callee->kind == EXPRESSION_BOUND)
        return new_call(checker, callee->right, NULL, callee->left, arguments, at->location);
    if (is_record(callee->type)) {
        call.candidates = look_up_member(checker, callee->type->tag->members,
                                         (Query){.name = operator_name(checker, TOKEN_LEFT_PAREN), .from = at});
        call.object = callee;
        add_host_functions(checker, &call);
        if (call.candidates.count)
            return call_member(checker, resolve_or_reject(checker, &call, "operator()"), callee, arguments,
                               at->location);
    }
    Expression *function = convert_to_scalar(checker, callee, NULL);
    if (!is_pointer(function->type) || !is_function(function->type->target))
        reject(checker, at->location, "something of type '%s' cannot be called", spell_type(checker, callee->type));
    return new_call(checker, function, NULL, NULL, arguments, at->location);
}

static void add_operator_candidates(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Call *call) {
    Query query = {.name = operator_name(checker, punctuator), .from = at};
    Record *record = call->arguments.items[0]->type->record;
    if (record)
        call->candidates = punctuator == TOKEN_ASSIGN ? special_members(checker, record, query.name)
                                                      : look_up_member(checker, record->tag.members, query);
    if (punctuator == TOKEN_ASSIGN || punctuator == TOKEN_LEFT_BRACKET || punctuator == TOKEN_ARROW) {
        if (checker->body->unevaluated) add_host_functions(checker, call);
        return;
    }
    Entities found = look_up(checker, scope, query);
    if (found.count && (instance_member_of(found) || found.items[0]->kind == ENTITY_HOST_ROUTINE))
        found = look_up(checker, enclosing_namespace(scope), query);
    FOR_EACH (Entity *, entity, &found) vector_push(checker->arena, &call->candidates, entity);
    add_associated(checker, scope, call, query.name, at);
    if (checker->body->unevaluated) add_host_functions(checker, call);
}

static bool converts_to_builtin(Checker *checker, Expressions operands) {
    FOR_EACH (Expression *, operand, &operands)
        if (is_record(operand->type) && !conversion_functions(checker, operand->type->record).count) return false;
    return true;
}

/* Fills in the call as it is written, and any other forms of it. Returns their number. */
static uint32_t list_forms(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expressions operands,
                           Call *calls) {
    Call plain = {.arguments = operands, .is_operator = true, .location = at->location};
    plain.forbids_user_conversions = !is_record(operands.items[0]->type) && !is_record(vector_last(&operands)->type);
    calls[FORM_WRITTEN] = plain;
    add_operator_candidates(checker, scope, punctuator, at, &calls[FORM_WRITTEN]);
    TokenKind primary = checker->has_cxx20 ? primary_comparison(punctuator) : TOKEN_END;
    if (!primary) return 1;
    calls[FORM_REWRITTEN] = calls[FORM_REVERSED] = plain;
    if (primary != punctuator) add_operator_candidates(checker, scope, primary, at, &calls[FORM_REWRITTEN]);
    Expression *reversed[] = {operands.items[1], operands.items[0]};
    calls[FORM_REVERSED].arguments =
        (Expressions){.items = arena_copy(checker->arena, reversed, sizeof reversed), .count = 2};
    add_operator_candidates(checker, scope, primary, at, &calls[FORM_REVERSED]);
    return FORM_COUNT;
}

static Expression *call_chosen_operator(Checker *checker, const Call *call, Routine *chosen) {
    Expressions operands = call->arguments;
    accessible_choice(checker, call, chosen);
    if (!chosen->has_self) return call_routine(checker, chosen, NULL, operands, call->location);
    return call_member(checker, chosen, operands.items[0],
                       (Expressions){.items = operands.items + 1, .count = operands.count - 1}, call->location);
}

Expression *call_operator(Checker *checker, Scope *scope, TokenKind punctuator, const Token *at, Expressions operands) {
    Call calls[FORM_COUNT];
    Resolution resolution = resolve_forms(checker, calls, list_forms(checker, scope, punctuator, at, operands, calls));
    bool loses_to_builtin = (resolution.rival || resolution.best_rank >= RANK_USER) && punctuator != TOKEN_ASSIGN &&
                            converts_to_builtin(checker, operands);
    if (loses_to_builtin) return NULL;
    if (!resolution.best) {
        FOR_EACH (Entity *, entity, &calls->candidates)
            if (entity->kind == ENTITY_HOST_ROUTINE && punctuator != TOKEN_AMPERSAND && punctuator != TOKEN_COMMA)
                reject_host_call(checker, entity->token, entity->name->text, at->location);
        return NULL;
    }
    if (resolution.rival) reject_ambiguous(checker, calls, resolution, resolution.best->name->text);
    Expression *result = call_chosen_operator(checker, &calls[resolution.form], resolution.best);
    return resolution.form ? finish_rewritten(checker, scope, punctuator, at, result, resolution.form) : result;
}
