/* Names and members as expressions. */
#include "frontend/check/constants/constants.h"
#include "frontend/check/declarations/declarations.h"
#include "frontend/check/expressions/expressions.h"
#include "frontend/check/templates/templates.h"

static Expression *captured(Checker *checker, const Object *object, Location location) {
    const Routine *routine = checker->body->routine;
    const Closure *closure = routine && routine->record ? routine->record->closure : NULL;
    if (!closure) return NULL;
    FOR_EACH (Capture, capture, &closure->captures) {
        if (capture.object != object) continue;
        Expression *self = dereference(checker, rvalue(checker, object_expression(checker, routine->self, location)));
        Expression *field = field_of(checker, self, capture.field);
        return capture.copies_pointee ? address_of(checker, field) : field;
    }
    return NULL;
}

/* A copy of an enclosing function's constant. An empty object, such as a std::integral_constant, counts as one. */
static Expression *uncaptured_constant(Checker *checker, Object *object, Location location) {
    static const uint8_t nothing[1];
    bool is_stateless = is_record(object->type) && size_of(object->type) == 1 && object->type->record->is_empty &&
                        !has_identity(object->type);
    const uint8_t *bytes = is_stateless ? nothing : is_const(object->type) ? constant_bytes(checker, object) : NULL;
    if (!bytes)
        reject(checker, location, "'%s' is local to an enclosing function, and is neither captured nor a constant",
               object->name ? object->name->text : "this");
    Expression *copy = with_category(
        checker, materialize(checker, constant_from_bytes(checker, object->type, bytes, location)), LVALUE);
    copy->type = object->type;
    return copy;
}

void reject_host_variable(Checker *checker, const Object *object, Location location) {
    reject(checker, location, "device code cannot use the host variable '%s'%s",
           object->name ? object->name->text : "(unnamed)",
           is_system_token(checker, object->token) ? ""
                                                   : "; declare it __device__ or __constant__, or make it a constant");
}

Expression *use_object(Checker *checker, Object *object, Location location) {
    /* Before its class, such as std::ostream, gives a stranger error. */
    if (object->is_extern && !is_const(object->type) && is_system_token(checker, object->token) &&
        !checker->body->unevaluated)
        reject_host_variable(checker, object, location);
    bool awaits_type = mentions_auto(object->type) || is_class_placeholder(object->type) ||
                       (is_array(object->type) && object->type->length == UNKNOWN_LENGTH);
    if (awaits_type && object->storage != STORAGE_AUTOMATIC) check_initializer(checker, object);
    if (object->checked == UNDER_WAY && (awaits_type || is_const(object->type)))
        pass_over_if_distrusted(checker, object->name);
    if (mentions_auto(object->type))
        reject(checker, location, "'%s' is used before its type is deduced", object->name->text);
    if (object->storage != STORAGE_AUTOMATIC || object->routine == checker->body->routine || checker->body->unevaluated)
        return object_expression(checker, object, location);

    Expression *field = captured(checker, object, location);
    return field ? field : uncaptured_constant(checker, object, location);
}

Object *find_self(const Scope *scope) {
    while (!scope->self && scope->kind != SCOPE_CLASS && scope->parent) scope = scope->parent;
    return scope->self;
}

Expression *check_this(Checker *checker, Scope *scope, Location location) {
    Object *self = find_self(scope);
    if (self) return rvalue(checker, use_object(checker, self, location));
    while (!scope->record && scope->parent) scope = scope->parent;
    if (!scope->record || !checker->body->unevaluated)
        reject(checker, location, "'this' exists only in a non-static member function");
    return constant(checker, pointer_to(checker, scope->record->type), 0, location);
}

/* `*this`, if it has the members of `record`. */
static Expression *implicit_object(Checker *checker, Scope *scope, const Record *record, Location location) {
    const Object *self = find_self(scope);
    CType *own = self ? self->type->target : NULL;
    if (own && (own->record == record || find_base(checker, own, record->type, NULL)))
        return dereference(checker, check_this(checker, scope, location));
    return checker->body->unevaluated
               ? dereference(checker, constant(checker, pointer_to(checker, record->type), 0, location))
               : NULL;
}

const Routine *declared_routine(const Entity *entity) {
    if (entity->kind == ENTITY_TEMPLATE) return entity->generic->pattern;
    return entity->kind == ENTITY_ROUTINE ? entity->routine : NULL;
}

const Record *instance_member_of(Entities found) {
    FOR_EACH (Entity *, entity, &found) {
        const Routine *routine = declared_routine(entity);
        if (routine && routine->has_self) return routine->record;
        if (entity->kind != ENTITY_FIELD) continue;
        const Field *field = entity->field;
        while (field->holder) field = field->holder;
        return field->record;
    }
    return NULL;
}

Expression *overloads_expression(Checker *checker, Scope *scope, const NameUse *use, Expression *object) {
    Expression *result =
        new_expression(checker, EXPRESSION_OVERLOADS, basic_type(checker, CTYPE_UNTYPED), NULL, use->token->location);
    const Routine *first = use->found.count ? declared_routine(use->found.items[0]) : NULL;
    result->category = LVALUE;
    result->overloads = NEW(checker->arena, Overloads);
    *result->overloads = (Overloads){
        .name = use->name,
        .candidates = use->found,
        .object = object,
        .has_arguments = use->less,
        .is_qualified = use->qualifier,
        .arguments = use->less ? read_arguments(checker, scope, use->less, use->end - 1) : (Arguments){0},
        .allows_argument_lookup = !use->qualifier && !object && !(first && first->record),
    };
    return result;
}

static Expression *value_entity(Checker *checker, const Entity *entity, Location location) {
    if (entity->user && entity->user != checker->body->routine && !checker->body->unevaluated)
        reject(checker, location, "the structured binding or anonymous member '%s' cannot be captured",
               entity->name->text);
    Expression *value = with_category(checker, entity->value, entity->value->category);
    value->location = location;
    return value;
}

/* All conversion functions have one name. Those that give the type that is written after `operator`. */
static Entities conversions_to(Checker *checker, const NameUse *use) {
    Entities plain = {0}, instances = {0};
    FOR_EACH (Entity *, entity, &use->found) {
        Routine *routine = conversion_candidate(checker, entity, use->type, use->token->location);
        if (routine && routine->type->target == use->type)
            vector_push(checker->arena, routine->generic ? &instances : &plain,
                        declare_entity(checker, NULL, ENTITY_ROUTINE, entity->name, entity->token, routine));
    }
    if (!plain.count && !instances.count)
        reject(checker, use->token->location, "there is no conversion function to '%s'",
               spell_type(checker, use->type));
    return plain.count ? plain : instances;
}

/* What is neither a function nor a field. */
static Expression *named_value(Checker *checker, Scope *scope, const NameUse *use) {
    const Entity *entity = use->found.items[0];
    Location location = use->token->location;
    if (entity->kind == ENTITY_OBJECT) return use_object(checker, entity->object, location);
    if (entity->kind == ENTITY_VALUE) return value_entity(checker, entity, location);
    bool is_variable = entity->kind == ENTITY_TEMPLATE && entity->generic->kind == TEMPLATE_VARIABLE;
    if (!use->less || (!is_variable && !named_concept(use)))
        reject(checker, location,
               entity->kind == ENTITY_PACK ? "the pack '%s' must be expanded with '...'" : "'%s' is not a value",
               use->name->text);
    Arguments arguments = read_arguments(checker, scope, use->less, use->end - 1);
    if (is_variable)
        return use_object(checker, instantiate_variable(checker, entity->generic, arguments, location), location);
    return constant(checker, basic_type(checker, CTYPE_BOOL),
                    instantiate_concept(checker, entity->generic, arguments, location), location);
}

/* `object` is NULL unless a member was selected from one. */
static Expression *entity_expression(Checker *checker, Scope *scope, const NameUse *use, Expression *object) {
    const Entity *entity = use->found.items[0];
    Location location = use->token->location;
    const Record *record = instance_member_of(use->found);
    const Record *naming = use->qualifier ? use->qualifier->record : object ? object->type->record : NULL;
    if (!is_callable_entity(entity)) require_access(checker, scope, naming, entity, location);
    if (record && !object) object = implicit_object(checker, scope, record, location);
    if (object && use->qualifier && use->qualifier->record)
        object = base_of(checker, object, use->qualifier->record->type);
    if (is_callable_entity(entity)) {
        Expression *functions = overloads_expression(checker, scope, use, object);
        if (use->name == checker->conversion_name) functions->overloads->candidates = conversions_to(checker, use);
        return functions;
    }

    if (entity->kind == ENTITY_HOST_FIELD) explain_host_field(checker, entity);
    if (entity->kind == ENTITY_FIELD) {
        if (!object) reject(checker, location, "the field '%s' needs an object", use->name->text);
        if (!is_complete(checker, object->type) && !checker->body->unevaluated)
            require_complete(checker, object->type, location);
        Expression *field = field_of(checker, object, entity->field);
        field->location = location;
        return field;
    }
    Expression *result = named_value(checker, scope, use);
    return object && has_effects(object) ? sequence(checker, object, result) : result;
}

/* Assignment operators and destructors exist without being declared. */
static void add_special_members(Checker *checker, NameUse *use, Record *record) {
    if (use->qualifier) record = use->qualifier->record;
    if (record && (use->name == checker->assignment_name || use->name == checker->destructor_name))
        use->found = special_members(checker, record, use->name);
}

Expression *check_name(Checker *checker, Scope *scope, const Syntax *syntax, bool is_called) {
    NameUse use = read_qualified_name(checker, scope, syntax_tokens(syntax), NAME_USED);
    if (use.end != syntax->end || !use.name || use.is_dependent)
        reject(checker, use.token->location, "'%s' cannot be used as a value here",
               spell_range(checker, syntax_tokens(syntax)));
    add_special_members(checker, &use, NULL);
    if (use.found.count) return entity_expression(checker, scope, &use, NULL);
    Expression *builtin = builtin_variable(checker, use.token, NULL);
    if (builtin) return builtin;
    if (!is_called || use.qualifier) reject_undeclared(checker, &use);
    return overloads_expression(checker, scope, &use, NULL);
}

Expression *select_member(Checker *checker, Scope *scope, Expression *object, const NameUse *use) {
    if (!use->found.count && is_library_token(checker, object->type->tag->token)) excuse_unused_code(checker);
    if (!use->found.count)
        reject(checker, use->token->location, "'%s' has no member named '%s'%s",
               spell_type(checker, object->type->bare), spell_range(checker, (TokenRange){use->token, use->end}),
               use->name ? suggest_name(checker, object->type->tag->members, use->name, false) : "");
    const Record *record = instance_member_of(use->found);
    if (record && record != object->type->record && !find_base(checker, object->type, record->type, NULL))
        reject(checker, use->token->location, "'%s' is not a base of '%s'", spell_type(checker, record->type),
               spell_type(checker, object->type));
    return entity_expression(checker, scope, use, materialize(checker, object));
}

static Expression *accessed_object(Checker *checker, Scope *scope, Expression *object, const Token *access) {
    if (access->kind == TOKEN_DOT) return object;
    uint32_t nesting = checker->nesting;
    for (Expression *next; is_record(object->type) &&
                           (next = call_operator(checker, scope, TOKEN_ARROW, access, one_expression(checker, object)));
         object = next)
        descend(checker, access->location);
    checker->nesting = nesting;
    object = rvalue(checker, object);
    if (!is_pointer(object->type))
        reject(checker, access->location, "'->' needs a pointer, not '%s'", spell_type(checker, object->type));
    return dereference(checker, object);
}

Expression *check_member(Checker *checker, Scope *scope, const Syntax *syntax) {
    const Syntax *base = syntax->child, *name = base->next;
    if (base->kind == SYNTAX_IDENTIFIER && base->end == base->begin + 1 && base->end->kind == TOKEN_DOT) {
        Expression *builtin = builtin_variable(checker, base->begin, name->begin);
        if (builtin && !look_up(checker, scope, (Query){.name = base->begin->name, .from = base->begin}).count)
            return builtin;
    }
    Expression *object = accessed_object(checker, scope, check_expression(checker, scope, base), base->end);
    if (!is_record(object->type) && name->begin->kind == TOKEN_TILDE) {
        /* The destructor of a scalar: a call of it only evaluates the object. */
        return overloads_expression(checker, scope, &(NameUse){.token = name->begin, .name = checker->destructor_name},
                                    object);
    }
    if (!is_record(object->type))
        reject(checker, base->end->location, "'%s' is not a class, so it has no member '%s'",
               spell_type(checker, object->type), spell_range(checker, syntax_tokens(name)));
    if (!declare_members(checker, object->type->record)) require_complete(checker, object->type, name->begin->location);
    NameUse use = read_member_name(checker, scope, syntax_tokens(name), object->type->record);
    add_special_members(checker, &use, object->type->record);
    return select_member(checker, scope, object, &use);
}

typedef struct {
    Scope *scope;
    TokenRange object;
    const Token *name;
    bool is_template;
} MemberQuestion;

static void ask_member(Checker *checker, void *data) {
    MemberQuestion *question = data;
    checker->body->unevaluated++;
    const Expression *object = accessed_object(
        checker, question->scope, read_expression(checker, question->scope, question->object), question->object.end);
    checker->body->unevaluated--;
    Query query = {.name = question->name->name, .from = question->name};
    question->is_template =
        is_record(object->type) && names_template(look_up_member(checker, object->type->tag->members, query));
}

bool is_member_template(Checker *checker, Scope *scope, TokenRange object, const Token *name, bool guess) {
    MemberQuestion question = {scope, object, name, false};
    return attempt(checker, ATTEMPT_SUBSTITUTION, ask_member, &question) ? question.is_template : guess;
}
